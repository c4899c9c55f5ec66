"""Where each group of a flat observation's features begins. It follows from their names, whatever stands between."""

from typing import Annotated

from dialogue_gym.acts.coded import MAX_HYPOTHESES
from dialogue_gym.acts.kinds import MAX_SLOTS
from dialogue_gym.compiled.records import Array, Grid, Int32, Record, allocate

_BySlot = Annotated[Array[Int32], MAX_SLOTS]
_ByRankAndSlot = Annotated[Grid[Int32], MAX_HYPOTHESES, MAX_SLOTS]


class Layout(Record):
    system: Int32
    progress: Int32
    calendar: Int32
    booking: Int32
    risks: Int32
    hypothesis: Annotated[Array[Int32], MAX_HYPOTHESES]
    system_slot: _BySlot
    belief: _BySlot
    pending: _BySlot
    slot_risks: _BySlot
    mention: _ByRankAndSlot
    requested: _ByRankAndSlot


# A field of the layout, the place within it, and the names of that group's features
Group = tuple[str, tuple[int, ...], list[str]]


def lay_out(groups: list[Group], names: list[str]) -> Array[Layout]:
    """As an array of one. Each group's features stand together among the `names`."""
    layout, places = allocate(Layout, 1), {name: at for at, name in enumerate(names)}
    for field, index, own in groups:
        layout[field][0, *index] = first = places[own[0]]
        assert names[first : first + len(own)] == own
    return layout
