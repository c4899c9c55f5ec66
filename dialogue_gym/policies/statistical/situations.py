"""What a corpus-trained manager sees: the dialogue register, the last system act and the user's act types."""

import numpy as np

from dialogue_gym.acts.coded import AFFIRM, NAME, NEGATE, NONE, REPEAT, TYPE_COUNT, TYPE_NAMES
from dialogue_gym.compiled.bits import bit, bit_if, has, mask_of
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, Record, allocate
from dialogue_gym.domains.coded.database import Ontology
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.observations.register import ABSENT, SURE, UNSURE, level
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.state import SlotState, SystemState


# Each part is a set. Member m of part p is input unit WIDTH * p + m.
class Situation(Record):
    # The register, by slot
    request_sure: int
    request_unsure: int
    answered: int  # requests that stay in the register after their answer
    value_sure: int
    value_unsure: int
    assumed: int  # defaults that the user has not spoken of
    informed: int  # by the last user turn
    # The last system act, by slot. The name among `told` stands for "nothing matches".
    asked: int
    checked: int
    checked_request: int
    told: int
    # By act type
    system_act: int
    user_sure: int
    user_unsure: int


PARTS = Situation.field_names
WIDTH = 64
_TASK_INDEPENDENT = mask_of([AFFIRM, NEGATE, REPEAT])
_BY_TYPE = PARTS.index("system_act")


def situations_of(system: SystemSide) -> Array[Situation]:
    """The situation of each dialogue, left blank in the rows that are skipped."""
    situations = allocate(Situation, system.size)
    _describe(system.db.ontology, system.phase, system.systems, system.slots, situations)
    return situations


def as_sets(situations: Array[Situation]) -> np.ndarray:
    """The same memory, as one row of integers for each situation."""
    return situations.view(np.int64).reshape(len(situations), len(PARTS))


def as_in_paper(situations: Array[Situation]) -> Array[Situation]:
    """Only what the paper's MLP reads: the register, the last system act and three of the user's act types."""
    plain = situations.copy()
    plain["answered"] = plain["assumed"] = plain["informed"] = 0
    plain["user_sure"] &= _TASK_INDEPENDENT
    plain["user_unsure"] &= _TASK_INDEPENDENT
    return plain


def unit_names(domain: Domain) -> dict[int, str]:
    """Names such as `value_sure.origin`, by which a fitted manager carries over to another order of slots."""
    return {
        WIDTH * number + member: f"{part}.{name}"
        for number, part in enumerate(PARTS)
        for member, name in enumerate(domain.slot_names if number < _BY_TYPE else TYPE_NAMES)
    }


def unit_values(situations: Array[Situation], units: np.ndarray) -> np.ndarray:
    """Which of the units are on, as a row of zeros and ones for each situation."""
    octets = as_sets(situations).astype("<i8", copy=False).view(np.uint8)
    return octets[:, units // 8] >> (units % 8).astype(np.uint8) & 1


def units_used(situations: Array[Situation]) -> np.ndarray:
    """The bits of a situation that are set in any of these. Only they become inputs of the network."""
    anywhere = np.bitwise_or.reduce(as_sets(situations)).astype("<i8")
    return np.flatnonzero(np.unpackbits(anywhere.view(np.uint8), bitorder="little"))


@stage
def _describe(
    ontology: Ontology, phase: Ints, systems: Array[SystemState], slots: Grid[SlotState], situations: Array[Situation]
) -> None:
    """Write each row's register, and what the system and the user last said."""
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, situation = systems[row], situations[row]
        _note_register(ontology, system, slots[row], situation)
        situation.assumed = system.assumed
        situation.asked, situation.checked = system.said.asked, system.said.checked
        situation.checked_request, situation.system_act = system.said.checked_requests, system.said.types
        situation.told = system.said.stated & ontology.requestable & ~ontology.constraints & ~bit(NAME)
        situation.told |= bit_if(system.said.name == NONE, NAME)
        for kind in range(TYPE_COUNT):
            situation.user_sure |= bit_if(level(system.heard[kind]) == SURE, kind)
            situation.user_unsure |= bit_if(level(system.heard[kind]) == UNSURE, kind)


@kernel
def _note_register(ontology: Ontology, system: SystemState, slots: Array[SlotState], situation: Situation) -> None:
    for slot in range(1, len(slots)):
        state = slots[slot]
        request = level(state.requested)
        situation.request_sure |= bit_if(request == SURE, slot)
        situation.request_unsure |= bit_if(request == UNSURE, slot)
        situation.answered |= bit_if(request != ABSENT and has(system.given, slot), slot)
        if has(ontology.constraints, slot):
            value = level(state.score)
            situation.value_sure |= bit_if(value == SURE, slot)
            situation.value_unsure |= bit_if(value == UNSURE, slot)
            situation.informed |= bit_if(has(system.informed, slot) and level(state.evidence_total) != ABSENT, slot)
