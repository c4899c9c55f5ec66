"""The `acts` observation: the n-best list and the system's last act as integers, values included."""

from typing import Any

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts.coded import MAX_USER_ITEMS, TYPE_COUNT, AnyAct, SystemAct, UserAct
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints
from dialogue_gym.domains.coded.calendar import HALF_DAYS, CodedCalendar
from dialogue_gym.domains.coded.database import Ontology
from dialogue_gym.domains.coded.plain import EXTRA_SYSTEM_ITEMS, FIRST_VALUE_CODE, code_of
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.observations.compiled import CompiledObservation
from dialogue_gym.system.state import SlotState, SystemState

_PARTS = ("act", "slot", "value")
_NO_CALENDAR = np.empty((0, 0), np.int32)


class ActsObservation(CompiledObservation):
    """Types and slots count from 1, and 0 is padding. Hypothesis h has the items from h * MAX_USER_ITEMS on."""

    def __init__(self, domain: Domain, ontology: Ontology, n_best: int) -> None:
        slots, values = len(domain.slots), FIRST_VALUE_CODE + int(ontology["value_count"].max())
        highest = {"act": TYPE_COUNT, "slot": slots, "value": values - 1}
        lengths = {"user": n_best * MAX_USER_ITEMS, "system": slots + EXTRA_SYSTEM_ITEMS}
        boxes: dict[str, spaces.Box] = {
            f"{speaker}_{field}": spaces.Box(0, high, (length,), np.int32)
            for speaker, length in lengths.items()
            for field, high in highest.items()
        }
        boxes["score"] = spaces.Box(0.0, 1.0, (n_best,), np.float32)
        if domain.traits.has_calendar:
            boxes["calendar"] = spaces.Box(0, 1, (HALF_DAYS,), np.int32)
        self.space = spaces.Dict(dict(boxes))
        self.names = list(self.space)
        self._layout = [(name, boxes[name].shape[0], boxes[name].dtype) for name in self.names]

    def empty(self, count: int) -> dict[str, np.ndarray]:
        """Room for `count` observations."""
        return {name: np.empty((count, length), dtype) for name, length, dtype in self._layout}

    def call(
        self,
        phase: Ints,
        calendars: Array[CodedCalendar],
        systems: Array[SystemState],
        slots: Grid[SlotState],
        acts: Array[SystemAct],
        nbest: Grid[UserAct],
        out: dict[str, np.ndarray],
    ) -> tuple[Any, ...]:
        user, system = (tuple(out[f"{side}_{part}"] for part in _PARTS) for side in ("user", "system"))
        return _write, phase, calendars, acts, nbest, user, out["score"], system, out.get("calendar", _NO_CALENDAR)


@stage
def _write(
    phase: Ints,
    calendars: Array[CodedCalendar],
    acts: Array[SystemAct],
    nbest: Grid[UserAct],
    user: tuple[Ints, ...],
    scores: Floats,
    system: tuple[Ints, ...],
    free: Ints,
) -> None:
    """Write the n-best list, the system's last act, and which half days the system has free."""
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        types, slots, values = user[0][row], user[1][row], user[2][row]
        _blank(types, slots, values)
        for rank in range(nbest.shape[1]):
            scores[row, rank] = nbest[row, rank].score
            _write_items(nbest[row, rank], rank * MAX_USER_ITEMS, types, slots, values)
        types, slots, values = system[0][row], system[1][row], system[2][row]
        _blank(types, slots, values)
        _write_items(acts[row], 0, types, slots, values)
        for half_day in range(free.shape[1]):
            free[row, half_day] = has(calendars[row].free, half_day)


@kernel
def _blank(types: Ints, slots: Ints, values: Ints) -> None:
    for at in range(len(types)):
        types[at] = slots[at] = values[at] = 0


@kernel
def _write_items(act: AnyAct, at: int, types: Ints, slots: Ints, values: Ints) -> None:
    for index in range(min(act.count, len(types) - at)):
        item = act.items[index]
        types[at + index], slots[at + index] = item.type + 1, item.slot + 1
        values[at + index] = code_of(item.value)
