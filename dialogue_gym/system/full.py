"""Full actions: the policy chooses the values too, and no tracker helps."""

from typing import Any

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, SystemAct
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, mask_of
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import SKIP, START, kernel, stage
from dialogue_gym.compiled.prefetch import fetch
from dialogue_gym.compiled.records import Array, Bools, Grid, Ints, allocate
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import NO_ENTITY, Database, Ontology
from dialogue_gym.domains.coded.plain import FIRST_VALUE_CODE, code_of
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system import acting
from dialogue_gym.system.acting import KINDS, ActCommand, greet, perform, task_kinds
from dialogue_gym.system.state import KEPT_VALUES, SlotState, Sparse, SystemState

# The parts of an action. From the last on, there is a wanted value for each constraint slot.
KIND, SLOT, VALUE, SECOND, FIRST_WANTED = range(5)

_ALWAYS = mask_of([acting.REQUEST, acting.OFFER, acting.REPEAT, acting.REQMORE])
_WITH_A_VALUE = mask_of([acting.CONFIRM, acting.SELECT, acting.CONFREQ, acting.MIXED])
_AFTER_A_REQUEST = mask_of([acting.ANSWER, acting.CONFIRM_REQUEST])
_AFTER_AN_OFFER = mask_of([acting.ALTERNATIVE, acting.BYE])


class FullActions:
    """A `MultiDiscrete` of kind, slot, value, second, and a wanted value for each constraint slot."""

    def __init__(self, domain: Domain, db: Database) -> None:
        kinds = task_kinds(domain.traits)
        wanted = [FIRST_VALUE_CODE + len(slot.values) for slot in domain.slots if slot.constraint]
        slots, values = len(domain.slots), max(wanted)
        self.names = [KINDS[kind] for kind in kinds]
        self.limits = np.array([len(kinds), slots, values, max(slots, values), *wanted])
        self.space = spaces.MultiDiscrete(self.limits)
        self.mask_size = int(self.limits.sum())
        self._ontology, self._starts = db.boxed_ontology, self.limits.cumsum() - self.limits  # of the parts in a mask
        self._db, self._kinds, self._command = tuple(db), np.array(kinds), allocate(ActCommand, 1)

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
        return bind(_expand, self._db, self._kinds, self._command, phase, calendars, systems, actions, acts)

    def masking(
        self, phase: Ints, systems: Array[SystemState], slots: Grid[SlotState], masks: Bools
    ) -> tuple[Any, ...]:
        """The stage that fills `masks`, followed by its arguments. A row has the masks of all parts in turn."""
        return _write_masks, self._ontology, self._kinds, self._starts, phase, systems, slots, masks


@stage
def _expand(
    arrays: tuple[Any, ...],
    kinds: Ints,
    scratch: Array[ActCommand],
    phase: Ints,
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    actions: Ints,
    acts: Array[SystemAct],
) -> None:
    """Greet where a dialogue starts, and elsewhere carry out the action."""
    db = Database(*arrays)
    command = scratch[0]
    for row, ahead in taking_part(phase):
        fetch(systems, ahead)
        fetch(acts, ahead)
        if phase[row] == START:
            greet(acts[row])
        else:
            _fill(db.ontology, kinds[actions[row, KIND]], actions[row], command)
            perform(db, calendars[row], systems[row], command, command.wanted, acts[row])


@kernel
def _fill(ontology: Ontology, kind: int, action: Ints, command: ActCommand) -> None:
    slot, code, second = action[SLOT], action[VALUE], action[SECOND]
    second_slot = second % ontology.slot_count
    command.kind, command.wanted.slots, command.implied_slot = kind, 0, NO_SLOT
    command.answers = (bit(slot) | bit(second_slot)) & (ontology.requestable | ontology.constraints)
    field, rest = FIRST_WANTED, ontology.constraints
    while rest:
        wanted = lowest(rest)
        rest ^= bit(wanted)
        if action[field] >= FIRST_VALUE_CODE:
            command.wanted.slots |= bit(wanted)
            command.wanted.value[wanted] = action[field] - FIRST_VALUE_CODE
        field += 1
    if not has(acting.ABOUT_A_SLOT, kind):
        return
    if slot == NAME or not has(ontology.requestable if kind == acting.CONFIRM_REQUEST else ontology.constraints, slot):
        command.kind = acting.REQMORE
        return
    command.slot, command.value, command.other_value = (
        slot,
        _value(ontology, slot, code),
        _value(ontology, slot, second),
    )
    if has(acting.IMPLYING, kind) and has(ontology.constraints & ~bit(slot), second_slot):
        if command.value != NO_VALUE:
            command.implied_slot, command.implied_value = slot, command.value
        command.slot = second_slot
        command.value = command.wanted.value[second_slot] if has(command.wanted.slots, second_slot) else NO_VALUE


@kernel
def _value(ontology: Ontology, slot: int, code: int) -> int:
    """A code past the slot's last value goes round to its first."""
    if code < FIRST_VALUE_CODE or not ontology.value_count[slot]:
        return DONTCARE if code else NO_VALUE
    return int((code - FIRST_VALUE_CODE) % ontology.value_count[slot])


@stage
def _write_masks(
    box: Array[Ontology],
    kinds: Ints,
    starts: Ints,
    phase: Ints,
    systems: Array[SystemState],
    slots: Grid[SlotState],
    masks: Bools,
) -> None:
    """Allow the kinds that can make sense by now, the slots that can be spoken of, and the values that were heard."""
    ontology = box[0]
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, mask = systems[row], masks[row]
        for at in range(len(mask)):
            mask[at] = False
        allowed = _allowed_kinds(system)
        for at in range(len(kinds)):
            mask[starts[KIND] + at] = has(allowed, kinds[at])
        for part in range(SLOT, len(starts)):
            mask[starts[part]] = True  # none
        part, rest = FIRST_WANTED, ontology.constraints | system.requested & ontology.requestable
        while rest:
            slot = lowest(rest)
            rest ^= bit(slot)
            mask[starts[SLOT] + slot] = mask[starts[SECOND] + slot] = True
            if has(ontology.constraints, slot):
                _allow_values(slots[row, slot].belief, starts, part, mask)
                if has(system.informed, slot):
                    _allow_values(slots[row, slot].evidence, starts, part, mask)
                part += 1


@kernel
def _allowed_kinds(system: SystemState) -> int:
    """These go by the acts alone, whichever the tracker."""
    kinds = _ALWAYS | (_WITH_A_VALUE if system.known else 0) | (_AFTER_A_REQUEST if system.requested else 0)
    if system.offered != NO_ENTITY:
        kinds |= _AFTER_AN_OFFER | bit_if(not system.declined, acting.BOOK)
    return kinds


@kernel
def _allow_values(sparse: Sparse, starts: Ints, wanted_part: int, mask: Bools) -> None:
    for at in range(KEPT_VALUES):
        if sparse.p[at] > 0:
            code = code_of(sparse.value[at])
            mask[starts[VALUE] + code] = mask[starts[SECOND] + code] = mask[starts[wanted_part] + code] = True
