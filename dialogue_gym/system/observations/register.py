"""The `register` observation: the dialogue register of Griol et al."""

import numpy as np
from gymnasium import spaces

from dialogue_gym.compiled.bits import bit_if, has
from dialogue_gym.compiled.jit import SKIP, Array, Record, boxed, kernel, stage
from dialogue_gym.domains.coded.calendar import BOOKING
from dialogue_gym.domains.coded.database import SCHEDULE
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.state import FAINT

ABSENT, SURE, UNSURE = range(3)
THRESHOLD = 0.5


class RegisterObservation:
    """A field for each request, then one for each constraint."""

    def __init__(self, domain: Domain, ontology: Record) -> None:
        self.names = [f"request.{slot.name}" for slot in domain.slots if slot.requestable]
        self.names += [f"request.{domain.slots[BOOKING].name}"] if domain.task == "schedule" else []
        self.names += [slot.name for slot in domain.slots if slot.constraint]
        self.space = spaces.MultiDiscrete([3] * len(self.names))
        self._ontology = boxed(ontology)

    def empty(self, count: int) -> Array:
        return np.empty((count, len(self.names)), np.int64)

    def write(
        self, phase: Array, calendars: Array, systems: Array, slots: Array, acts: Array, nbest: Array, out: Array
    ) -> None:
        _write(self._ontology, phase, systems, slots, out)

    def text(self, fields: Array) -> str:
        """As the paper prints it: `10000-1100001000`."""
        requests = sum(name.startswith("request.") for name in self.names)
        digits = "".join(map(str, fields))
        return f"{digits[:requests]}-{digits[requests:]}"


@kernel
def level(confidence: float) -> int:
    return SURE if confidence > THRESHOLD else UNSURE if confidence >= FAINT else ABSENT


@stage
def _write(box: Array, phase: Array, systems: Array, slots: Array, out: Array) -> None:
    ontology = box[0]
    requests = ontology.requestable | bit_if(ontology.task == SCHEDULE, BOOKING)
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
