"""A person's own bounds. A tracker holds one for each slot, as the listed bound that the same entities meet."""

from collections.abc import Iterable

import numpy as np

from dialogue_gym.acts.act import NONE_TEXT, Act, Item, split_bound
from dialogue_gym.acts.coded import NAME, NO_SLOT
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import Wanted
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.domains.sentences import offer_in

_WISHING = frozenset(("inform", "negate", "affirm", "reqalts", "hello", "deny", "ack", "thankyou"))


class OwnBounds:
    """Gives the system's acts the bounds as the person said them, and keeps its offers within both ends of a range."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._codec = domain, Codec(domain, strict=False)
        self._scales = {number: scale for number, slot in enumerate(domain.slots) if (scale := scale_of(slot))}
        self._said: dict[tuple[int, int], list[str]] = {}  # by slot and the tracker's value: it, and any other end

    def forget(self) -> None:
        """Begin a dialogue."""
        self._said = {}

    def note(self, acts: list[Act]) -> list[Act]:
        """Take in the hypotheses, best first, and return them with only the lower end of each range."""
        return [self._note(act) for act in reversed(acts)][::-1]

    def as_said(self, act: Act) -> Act:
        """The same act with the person's own bounds."""
        is_denial = offer_in(act) == NONE_TEXT
        if not self._said or not (is_denial or offer_in(act) is None):
            return act
        return Act(item._replace(value=text) for item in act for text in self._texts(item)[: None if is_denial else 1])

    def belief_as_said(self, belief: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
        """The same for a belief."""
        return {
            name: {str(self._texts(Item("inform", name, value))[0]): p for value, p in values.items()}
            for name, values in belief.items()
        }

    def within_ranges(self, act: Act, wanted: Wanted, offers: list[str]) -> Act | None:
        """In place of an offer that is past the upper end of a range: a match not yet offered, or word of none."""
        wishes = {slot: int(wanted["value"][slot]) for slot in members_of(wanted["slots"])}
        ends = [(slot, text) for slot in wishes for text in self._said.get((slot, wishes[slot]), ())[1:]]
        if not ends or (name := offer_in(act)) in (None, NONE_TEXT):
            return None
        numbered = [*wishes.items(), *((slot, self._codec.value_number(slot, text)) for slot, text in ends)]
        if self._meeting(numbered[len(wishes) :])[self._codec.value_number(NAME, name)]:
            return None
        slots, cells, rows = self._domain.slots, self._domain.cells, np.flatnonzero(self._meeting(numbered))
        names = [slots[NAME].values[row] for row in rows[np.argsort(cells[rows, ends[0][0]], kind="stable")]]
        facts = {slot: slots[slot].values[value] for slot, value in wishes.items()}
        if new := next((name for name in names if name not in offers), names[0] if len(names) > 1 else None):
            row = self._codec.value_number(NAME, new)
            facts |= {slot: slots[slot].values[cells[row, slot]] for slot in facts.keys() & self._scales}
        lead = [
            Item("inform", NAME_SLOT, new or NONE_TEXT),
            *(Item("inform", NAME_SLOT, only, False) for only in names if not new),
        ]
        return Act([*lead, *(Item("inform", slots[slot].name, text) for slot, text in facts.items())])

    def _note(self, act: Act) -> Act:
        by_slot: dict[int, list[Item]] = {}
        for item in act:
            slot = self._codec.slot_number(item.slot) if item.slot else NO_SLOT
            if (
                slot in self._scales
                and item.type in _WISHING
                and item.equal
                and self._scales[slot].read(item.value or "")
            ):
                by_slot.setdefault(slot, []).append(item)
        upper_ends = []
        for slot, items in by_slot.items():
            bounds = sorted(
                (item for item in items if split_bound(str(item.value))[0]), key=lambda item: str(item.value)[0] == "<"
            )
            if bounds:
                texts = [self._scales[slot].spelt(str(item.value)) for item in bounds]
                self._said[slot, self._codec.value_number(slot, texts[0])] = texts
                upper_ends += bounds[1:]
        return Act(item for item in act if item not in upper_ends) if upper_ends else act

    def _texts(self, item: Item) -> list[str | None]:
        slot = self._codec.slot_number(item.slot) if item.slot else NO_SLOT
        said = self._said.get((slot, self._codec.value_number(slot, item.value))) if slot in self._scales else None
        return [*said] if said else [item.value]

    def _meeting(self, wishes: Iterable[tuple[int, int]]) -> np.ndarray:
        """Whether each entity meets them all."""
        cells, more = self._domain.cells, self._domain.more_cells
        meeting = np.ones(len(cells), np.bool_)
        for slot, value in wishes:
            scale = self._scales.get(slot)
            span = scale.span(scale.limits[value]) if scale else range(value, value + 1)
            holding = (cells[:, slot] >= span.start) & (cells[:, slot] < span.stop)
            holding[more[(more[:, 1] == slot) & (more[:, 2] == value), 0]] = True
            meeting &= holding
        return meeting
