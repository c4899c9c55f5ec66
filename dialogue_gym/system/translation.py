"""The full action, or the action of another interface, that says what a summary action would."""

import numpy as np

from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, allocate
from dialogue_gym.domains.coded.database import Ontology
from dialogue_gym.domains.coded.plain import code_of
from dialogue_gym.system import acting
from dialogue_gym.system.acting import ActCommand
from dialogue_gym.system.full import FIRST_WANTED, KIND, SECOND, SLOT, VALUE
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.state import SlotState, SystemState
from dialogue_gym.system.summary import SummaryAction, SummaryActions, fill_command


def to_full_actions(system: SystemSide, actions: Ints) -> Ints:
    """For a side with summary actions, and one of them for each row. The values come from its belief.

    Full actions cannot say everything: an answer gives only the two surest requests, `describe` becomes an `offer`,
    and `mixed` about a `dontcare` becomes a plain `confirm`.
    """
    assert isinstance(system.actions, SummaryActions)
    constraints = np.flatnonzero([slot.constraint for slot in system.domain.slots])
    full, command = np.zeros((system.size, FIRST_WANTED + len(constraints)), np.int64), allocate(acting.ActCommand, 1)
    chosen = system.actions.table[actions]
    _translate(system.db.boxed_ontology, constraints, command, system.phase, system.systems, system.slots, chosen, full)
    full[:, KIND] = np.searchsorted(acting.task_kinds(system.domain.traits), full[:, KIND])
    return full


def to_summary_actions(system: SystemSide, actions: Ints, others: SummaryActions) -> Ints:
    """The same summary actions, as `others` number them. Where those have no `describe`, it becomes an `offer`."""
    assert isinstance(system.actions, SummaryActions)
    chosen = system.actions.table[actions]
    numbers = others.numbers[chosen["kind"], chosen["slot"].clip(0)]
    return np.where(numbers < 0, others.numbers[acting.OFFER, 0], numbers)


@stage
def _translate(
    box: Array[Ontology],
    constraints: Ints,
    scratch: Array[ActCommand],
    phase: Ints,
    systems: Array[SystemState],
    slots: Grid[SlotState],
    chosen: Array[SummaryAction],
    full: Ints,
) -> None:
    """Every action holds what is wanted, also where its kind makes no use of that, as there is more to learn from."""
    command = scratch[0]
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, action = systems[row], full[row]
        fill_command(box[0], system, slots[row], chosen[row], command)
        action[KIND] = acting.OFFER if command.kind == acting.DESCRIBE else command.kind
        if has(acting.ABOUT_A_SLOT, command.kind):
            _write_question(command, action)
        elif command.kind == acting.ANSWER:
            action[SLOT] = _surest_request(slots[row], command.answers)
            action[SECOND] = _surest_request(slots[row], command.answers & ~bit(action[SLOT]))
        for at in range(len(constraints)):
            slot: int = constraints[at]
            if action[KIND] == acting.MIXED and slot == command.slot:
                action[FIRST_WANTED + at] = code_of(command.value)
            elif has(system.wanted.slots | system.settled & ~system.valued, slot):
                action[FIRST_WANTED + at] = code_of(slots[row, slot].belief.value[0])


@kernel
def _write_question(command: ActCommand, action: Ints) -> None:
    kind = command.kind
    if has(acting.IMPLYING, kind):
        if command.implied_slot != NO_SLOT and not (kind == acting.MIXED and command.value == DONTCARE):
            action[SLOT], action[VALUE] = command.implied_slot, code_of(command.implied_value)
            action[SECOND] = command.slot
            return
        kind = acting.REQUEST if kind == acting.CONFREQ else acting.CONFIRM
    action[KIND], action[SLOT] = kind, command.slot
    action[VALUE] = code_of(command.value) if kind == acting.CONFIRM or kind == acting.SELECT else 0
    action[SECOND] = code_of(command.other_value) if kind == acting.SELECT else 0


@kernel
def _surest_request(slots: Array[SlotState], among: int) -> int:
    """NAME, which stands for none in an answer, if the set is empty."""
    surest = NAME
    while among:
        slot = lowest(among)
        among ^= bit(slot)
        if surest == NAME or slots[slot].requested > slots[surest].requested:
            surest = slot
    return surest
