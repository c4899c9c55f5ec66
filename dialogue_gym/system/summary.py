"""Summary actions: the policy picks a kind and a slot, and values come from the belief."""

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts.coded import NO_SLOT, NO_VALUE
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest
from dialogue_gym.compiled.jit import SKIP, START, TALK, Array, Record, allocate, kernel, record, stage
from dialogue_gym.domains.coded.calendar import BOOKING
from dialogue_gym.domains.coded.database import NO_ENTITY, QUERY, SCHEDULE, Database
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system import acting
from dialogue_gym.system.acting import COMMAND, KINDS, greet, perform
from dialogue_gym.system.lookup import LOOKUP_THRESHOLD

ACTION = record(kind="i8", slot="i8")


def task_kinds(domain: Domain) -> list[int]:
    """The kinds of action that the domain's task supplies."""
    absent = {acting.BOOK} if domain.task != "schedule" else set()
    absent |= {acting.MIXED, acting.CONFIRM_REQUEST} if domain.task != "query" else set()
    return [kind for kind in range(len(KINDS)) if kind not in absent]


class SummaryActions:
    def __init__(self, domain: Domain, db: Database) -> None:
        constraints = [number for number, slot in enumerate(domain.slots) if slot.constraint]
        requestable = [number for number, slot in enumerate(domain.slots) if slot.requestable]
        kinds = task_kinds(domain)
        pairs = [(kind, slot) for slot in constraints for kind in kinds if kind < acting.CONFIRM_REQUEST]
        pairs += [(acting.CONFIRM_REQUEST, slot) for slot in requestable if acting.CONFIRM_REQUEST in kinds]
        pairs += [(kind, NO_SLOT) for kind in kinds if kind >= acting.OFFER]
        self.names = [KINDS[kind] + (f"({domain.slots[slot].name})" if slot != NO_SLOT else "") for kind, slot in pairs]
        self.space = spaces.Discrete(len(pairs))
        self.limits = np.int64(len(pairs))
        self.mask_size = len(pairs)
        self.table = allocate(ACTION, len(pairs))
        self.table[:] = pairs
        # numbers[kind, slot] is an action; for a kind without a slot, whatever the slot
        self.numbers = np.full((len(KINDS), len(domain.slots)), -1, np.int64)
        for number, (kind, slot) in enumerate(pairs):
            self.numbers[kind, ... if slot == NO_SLOT else slot] = number
        self._ontology = db.boxed_ontology
        self._db, self._command = tuple(db), allocate(COMMAND, 1)

    def expand(self, phase: Array, calendars: Array, systems: Array, slots: Array, actions: Array, acts: Array) -> None:
        _expand(self._db, self.table, self._command, phase, calendars, systems, slots, actions, acts)

    def write_masks(self, phase: Array, systems: Array, slots: Array, masks: Array) -> None:
        _write_masks(self._ontology, phase, systems, slots, masks)


@stage
def _expand(
    arrays: tuple[Array, ...],
    table: Array,
    scratch: Array,
    phase: Array,
    calendars: Array,
    systems: Array,
    slots: Array,
    actions: Array,
    acts: Array,
) -> None:
    db = Database(*arrays)
    command = scratch[0]
    for row in range(len(phase)):
        if phase[row] == START:
            greet(acts[row])
        elif phase[row] == TALK:
            system = systems[row]
            _fill(db.ontology, system, slots[row], table[actions[row]], command)
            perform(db, calendars[row], system.offered, command, system.wanted, acts[row])


@kernel
def _fill(ontology: Record, system: Record, slots: Array, action: Record, command: Record) -> None:
    command.kind, command.slot = action.kind, action.slot
    command.answers = system.pending & ~(bit_if(ontology.task == SCHEDULE, BOOKING))
    # In a query, the value of a constraint slot that nobody asked for reads as a constraint that nobody set.
    risky = command.answers & ontology.constraints if ontology.task == QUERY else 0
    while risky:
        slot = lowest(risky)
        risky ^= bit(slot)
        if slots[slot].requested < LOOKUP_THRESHOLD and command.answers != bit(slot):
            command.answers ^= bit(slot)
    if action.slot != NO_SLOT:
        belief = slots[action.slot].belief
        command.value = belief.value[0] if belief.p[0] > 0 else NO_VALUE
        command.other_value = belief.value[1] if belief.p[1] > 0 else NO_VALUE
        command.implied_slot = least_sure(slots, system.wanted.slots & ~system.grounded & ~bit(action.slot))
        if command.implied_slot != NO_SLOT:
            command.implied_value = slots[command.implied_slot].belief.value[0]


@kernel
def least_sure(slots: Array, among: int) -> int:
    """The slot of the set whose top value is least likely, or NO_SLOT."""
    least, lowest_p = NO_SLOT, 2.0
    while among:
        slot = lowest(among)
        among ^= bit(slot)
        if slots[slot].belief.p[0] < lowest_p:
            least, lowest_p = slot, slots[slot].belief.p[0]
    return least


@stage
def _write_masks(box: Array, phase: Array, systems: Array, slots: Array, masks: Array) -> None:
    """An action is masked where it would fall back on another, or could not make sense yet. In the table's order."""
    ontology = box[0]
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, mask, at = systems[row], masks[row], 0
        unshown, query = system.wanted.slots & ~system.grounded, ontology.task == QUERY
        for slot in range(ontology.slot_count):
            if has(ontology.constraints, slot):
                askable, known = has(system.applicable, slot), has(system.known, slot)
                implies = (unshown & ~bit(slot)) != 0
                mask[at + acting.REQUEST], mask[at + acting.CONFIRM] = askable, known
                mask[at + acting.SELECT] = slots[row, slot].belief.p[1] > 0
                mask[at + acting.CONFREQ] = askable & implies
                mask[at + acting.MIXED] = known & implies  # overwritten where the task has no such action
                at += acting.MIXED + query
        for slot in range(ontology.slot_count if query else 0):
            if has(ontology.requestable, slot):
                mask[at] = has(system.pending, slot)
                at += 1
        offered = system.offered != NO_ENTITY
        offer, alternative, answer, book = True, offered, system.pending != 0 and (offered or query), offered
        mask[at], mask[at + 1], mask[at + 2], mask[at + 3] = offer, alternative, answer, book
        repeat, reqmore, bye = True, True, offered
        mask[-3], mask[-2], mask[-1] = repeat, reqmore, bye
