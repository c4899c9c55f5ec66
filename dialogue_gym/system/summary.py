"""Summary actions: the policy picks a kind and a slot, and values come from the belief."""

from typing import Any

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NO_SLOT, NO_VALUE, SystemAct, add
from dialogue_gym.acts.kinds import Code, SlotNumber
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import START, kernel, stage
from dialogue_gym.compiled.prefetch import fetch
from dialogue_gym.compiled.records import Array, Bools, Grid, Ints, Record, allocate
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import NO_ENTITY, Database, Ontology
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system import acting
from dialogue_gym.system.acting import KINDS, ActCommand, greet, perform, task_kinds
from dialogue_gym.system.state import SlotState, SystemState


class SummaryAction(Record):
    kind: Code
    slot: SlotNumber


class SummaryActions:
    """A `Discrete` space. `table` gives each action's kind and slot, and `numbers[kind, slot]` is the way back."""

    def __init__(self, domain: Domain, db: Database, interface: int = 1, in_set: bool = False) -> None:
        constraints = [number for number, slot in enumerate(domain.slots) if slot.constraint]
        requestable = [number for number, slot in enumerate(domain.slots) if slot.requestable]
        kinds = task_kinds(domain.traits) + [acting.DESCRIBE, *[acting.ANSWER_ASK] * in_set] * (interface > 1)
        pairs = [(kind, slot) for slot in constraints for kind in kinds if has(acting.ABOUT_A_CONSTRAINT, kind)]
        pairs += [(acting.CONFIRM_REQUEST, slot) for slot in requestable if acting.CONFIRM_REQUEST in kinds]
        pairs += [(kind, NO_SLOT) for kind in kinds if not has(acting.ABOUT_A_SLOT, kind)]
        self.names = [KINDS[kind] + (f"({domain.slots[slot].name})" if slot != NO_SLOT else "") for kind, slot in pairs]
        self.space = spaces.Discrete(len(pairs))
        self.limits = np.int64(len(pairs))
        self.mask_size = len(pairs)
        self.table = allocate(SummaryAction, len(pairs))
        self.table[:] = pairs
        # A kind without a slot has its number under every slot, and an action that the task lacks has -1.
        self.numbers = np.full((len(KINDS), len(domain.slots)), -1, np.int64)
        for number, (kind, slot) in enumerate(pairs):
            self.numbers[kind, ... if slot == NO_SLOT else slot] = number
        self._ontology = db.boxed_ontology
        self._db, self._command = tuple(db), allocate(ActCommand, 1)

    def expander(
        self,
        phase: Ints,
        calendars: Array[CodedCalendar],
        systems: Array[SystemState],
        slots: Grid[SlotState],
        actions: Ints,
        acts: Array[SystemAct],
    ) -> Step:
        """A step that writes each row's action as a system act."""
        return bind(_expand, self._db, self.table, self._command, phase, calendars, systems, slots, actions, acts)

    def masking(
        self, phase: Ints, systems: Array[SystemState], slots: Grid[SlotState], masks: Bools, places: Ints | None = None
    ) -> tuple[Any, ...]:
        """The stage that fills `masks`, followed by its arguments. In wider masks, `places` has each action's."""
        numbers = self.numbers if places is None else np.where(self.numbers < 0, -1, places[self.numbers])
        return _write_masks, self._ontology, numbers, phase, systems, slots, masks


@stage
def _expand(
    arrays: tuple[Any, ...],
    table: Array[SummaryAction],
    scratch: Array[ActCommand],
    phase: Ints,
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    actions: Ints,
    acts: Array[SystemAct],
) -> None:
    """Greet where a dialogue starts, and elsewhere carry out the action."""
    db = Database(*arrays)
    command = scratch[0]
    for row, ahead in taking_part(phase):
        fetch(systems, ahead)
        fetch(acts, ahead)
        fetch(slots, ahead)
        if phase[row] == START:
            greet(acts[row])
        else:
            system, action = systems[row], table[actions[row]]
            fill_command(db.ontology, system, slots[row], action, command)
            perform(db, calendars[row], system, command, system.wanted, acts[row])
            if action.kind == acting.ANSWER_ASK:
                add(acts[row], coded.REQUEST, action.slot, NO_VALUE)


@kernel
def fill_command(
    ontology: Ontology, system: SystemState, slots: Array[SlotState], action: SummaryAction, command: ActCommand
) -> None:
    """Complete a summary action with values from the belief."""
    command.kind, command.slot = acting.ANSWER if action.kind == acting.ANSWER_ASK else action.kind, action.slot
    if system.must_move_on and has(acting.LOOKING_UP, command.kind):
        command.kind = acting.ALTERNATIVE
    elif system.declined and action.kind == acting.BOOK:
        command.kind = acting.OFFER
    command.answers = system.pending & ~ontology.booking
    if action.slot != NO_SLOT:
        belief = slots[action.slot].belief
        command.value = belief.value[0] if belief.p[0] > 0 else NO_VALUE
        command.other_value = belief.value[1] if belief.p[1] > 0 else NO_VALUE
        command.implied_slot = least_sure(slots, system.wanted.slots & ~system.grounded & ~bit(action.slot))
        if command.implied_slot != NO_SLOT:
            command.implied_value = slots[command.implied_slot].belief.value[0]


@kernel
def least_sure(slots: Array[SlotState], among: int) -> int:
    """The slot of the set whose top value is least likely, or NO_SLOT."""
    least, lowest_p = NO_SLOT, 2.0
    while among:
        slot = lowest(among)
        among ^= bit(slot)
        if slots[slot].belief.p[0] < lowest_p:
            least, lowest_p = slot, slots[slot].belief.p[0]
    return least


@stage
def _write_masks(
    box: Array[Ontology], numbers: Ints, phase: Ints, systems: Array[SystemState], slots: Grid[SlotState], masks: Bools
) -> None:
    """An action is masked where it would fall back on another, or could not make sense yet."""
    ontology, actions = box[0], numbers.view(np.uint64)  # unsigned, so that numba does not test for a negative index
    traits, describes = ontology.traits, numbers[acting.DESCRIBE, 0] >= 0
    for row, _ in taking_part(phase):
        system, mask = systems[row], masks[row]
        unshown, rest = system.wanted.slots & ~system.grounded, ontology.constraints
        while rest:
            slot = lowest(rest)
            rest ^= bit(slot)
            askable, known, implies = has(system.applicable, slot), has(system.known, slot), (unshown & ~bit(slot)) != 0
            mask[actions[acting.REQUEST, slot]] = askable
            mask[actions[acting.CONFIRM, slot]] = known
            mask[actions[acting.SELECT, slot]] = slots[row, slot].belief.p[1] > 0
            mask[actions[acting.CONFREQ, slot]] = askable & implies
            if traits.confirms_requests:
                mask[actions[acting.MIXED, slot]] = known & implies
            if numbers[acting.ANSWER_ASK, slot] >= 0:
                mask[actions[acting.ANSWER_ASK, slot]] = askable & (system.settled != 0) & (system.match_count > 0)
        rest = ontology.requestable if traits.confirms_requests else 0
        while rest:
            mask[actions[acting.CONFIRM_REQUEST, lowest(rest)]] = has(system.pending, lowest(rest))
            rest ^= bit(lowest(rest))
        offered = system.offered != NO_ENTITY
        mask[actions[acting.OFFER, 0]] = mask[actions[acting.REPEAT, 0]] = mask[actions[acting.REQMORE, 0]] = True
        mask[actions[acting.ALTERNATIVE, 0]] = mask[actions[acting.BYE, 0]] = offered
        mask[actions[acting.ANSWER, 0]] = system.pending != 0 and (offered or traits.objectives_first != 0)
        if describes:  # `answer` can also make the first offer, or name the entity again
            mask[actions[acting.ANSWER, 0]], mask[actions[acting.REPEAT, 0]] = True, not system.clear
            mask[actions[acting.DESCRIBE, 0]] = system.match_count > 0
        if traits.books:
            mask[actions[acting.BOOK, 0]] = (
                offered and not system.declined and not ontology.details & ~system.wanted.slots
            )
