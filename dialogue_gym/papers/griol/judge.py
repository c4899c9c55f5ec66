"""The rules that stand in for the person who judged the manager's answers in section 7."""

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.domains.coded.database import Ontology
from dialogue_gym.errors import InputError
from dialogue_gym.policies.wizard import doubts, mixable, recommend, wants_to_end
from dialogue_gym.system import acting
from dialogue_gym.system.observations.register import ABSENT, THRESHOLD, level
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.state import SlotState, SystemState
from dialogue_gym.system.summary import SummaryAction, SummaryActions

STRATEGY, OTHERWISE_COHERENT, ERROR = range(3)


def judge_actions(system: SystemSide) -> Ints:
    """The verdict on every summary action, for each row."""
    if not system.domain.traits.confirms_requests:
        raise InputError(f"the judge's rules are for query tasks such as DIHANA's, not for a {system.domain.task} task")
    assert isinstance(system.actions, SummaryActions)
    verdicts = np.zeros((system.size, len(system.actions.table)), np.uint8)
    _judge(system.db.ontology, system.actions.table, system.phase, system.systems, system.slots, verdicts)
    return verdicts


def shares(verdicts: Ints) -> dict[str, float]:
    """As in the paper's tables, coherent answers include those that follow the strategy."""
    error = float(np.mean(verdicts == ERROR))
    return {"strategy": float(np.mean(verdicts == STRATEGY)), "coherent": 1 - error, "error": error}


@stage
def _judge(
    ontology: Ontology,
    table: Array[SummaryAction],
    phase: Ints,
    systems: Array[SystemState],
    slots: Grid[SlotState],
    verdicts: Ints,
) -> None:
    """Class every action in each row: the wizard's strategy, otherwise coherent, or an error."""
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system = systems[row]
        kind, slot = recommend(ontology, THRESHOLD, system, slots[row])
        mixed = mixable(ontology, system, kind, slot)
        _, uncertain, safe = doubts(ontology, THRESHOLD, system, slots[row])
        for number in range(len(table)):
            action = table[number]
            if (action.kind == kind and action.slot == slot) or (
                action.kind == acting.MIXED and has(mixed, action.slot)
            ):
                verdicts[row, number] = STRATEGY
            else:
                verdicts[row, number] = (
                    ERROR if _fails(ontology, system, uncertain | safe, action) else OTHERWISE_COHERENT
                )


@kernel
def _fails(ontology: Ontology, system: SystemState, held: int, action: SummaryAction) -> bool:
    kind, goodbye = action.kind, system.heard[coded.BYE]
    if kind == acting.BYE:
        return level(goodbye) == ABSENT and not wants_to_end(THRESHOLD, system)
    if goodbye > THRESHOLD and wants_to_end(THRESHOLD, system):
        return True
    if has(acting.LOOKING_UP, kind):
        return (ontology.required & system.applicable & ~held) != 0
    return (kind == acting.CONFIRM or kind == acting.SELECT or kind == acting.MIXED) and not has(held, action.slot)
