"""The `register` observation: the dialogue register of Griol et al."""

from typing import Any

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, boxed
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Ontology
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.observations.compiled import CompiledObservation
from dialogue_gym.system.state import FAINT, SlotState, SystemState

ABSENT, SURE, UNSURE = range(3)
THRESHOLD = 0.5


class RegisterObservation(CompiledObservation):
    """A field for each request, then one for each constraint."""

    def __init__(self, domain: Domain, ontology: Ontology) -> None:
        self.names = [f"request.{slot.name}" for slot in domain.slots if slot.requestable]
        self.names += [f"request.{domain.slots[-1].name}"] if domain.traits.books else []
        self.names += [slot.name for slot in domain.slots if slot.constraint]
        self.space = spaces.MultiDiscrete([3] * len(self.names))
        self._ontology = boxed(ontology)

    def empty(self, count: int) -> Ints:
        """Room for `count` observations."""
        return np.empty((count, len(self.names)), np.int64)

    def call(
        self,
        phase: Ints,
        calendars: Array[CodedCalendar],
        systems: Array[SystemState],
        slots: Grid[SlotState],
        acts: Array[SystemAct],
        nbest: Grid[UserAct],
        out: Ints,
    ) -> tuple[Any, ...]:
        return _write, self._ontology, phase, systems, slots, out

    def text(self, fields: Ints) -> str:
        """As the paper prints it: `10000-1100001000`."""
        requests = sum(name.startswith("request.") for name in self.names)
        digits = "".join(map(str, fields))
        return f"{digits[:requests]}-{digits[requests:]}"


@kernel
def level(confidence: float) -> int:
    """A confidence as one of the register's three values."""
    return SURE if confidence > THRESHOLD else UNSURE if confidence >= FAINT else ABSENT


@stage
def _write(box: Array[Ontology], phase: Ints, systems: Array[SystemState], slots: Grid[SlotState], out: Ints) -> None:
    """Write the requests, and then the constraints."""
    ontology = box[0]
    requests = ontology.requestable | ontology.booking
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        at = 0
        for slot in range(ontology.slot_count):
            if has(requests, slot):
                out[row, at] = ABSENT if has(systems[row].given, slot) else level(slots[row, slot].requested)
                at += 1
        for slot in range(ontology.slot_count):
            if has(ontology.constraints, slot):
                out[row, at] = level(slots[row, slot].score)
                at += 1
