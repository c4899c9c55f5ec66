"""Whether what a system act claims is true. Each claim is read as it was stated, and the goal plays no part."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, AnyAct, CodedItem, SystemAct
from dialogue_gym.compiled.bits import bit, bit_if, has
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.domains.coded.booking import NOT_FREE, Reservation, differing, reference_for
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import FINAL, OPTION, REFUSED, Database, find, holds, is_bound
from dialogue_gym.tasks.state import Mind


@kernel
def truth_of_facts(db: Database, calendar: CodedCalendar, act: SystemAct, entity: int) -> tuple[int, int]:
    """The slots of the entity that the act gives a true value, and those of which it says what is false."""
    true = false = 0
    of_booking = db.ontology.details | db.ontology.reference | (db.ontology.booking if db.ontology.details else 0)
    for index in range(act.count):
        item = act.items[index]
        if not _has_value(item) or has(of_booking, item.slot):
            continue
        is_booking, holding = has(db.ontology.booking, item.slot), _is_so(db, calendar, entity, item)
        if item.type == coded.INFORM:
            true |= bit_if(holding, item.slot)
            false |= bit_if(not holding, item.slot)
        elif item.type == coded.DENY and is_booking:  # taking an option back puts a false one right
            true |= bit_if(not holding, item.slot)
            false |= bit_if(holding and item.value == OPTION, item.slot)
        elif item.type == coded.DENY:
            false |= bit_if(holding, item.slot)
    return true, false


@kernel
def truth_of_booking(
    db: Database, calendar: CodedCalendar, act: SystemAct, entity: int, reservation: Reservation
) -> tuple[bool, bool]:
    """Whether the act truly gives the booking's reference or its refusal, and whether it says what is false of it."""
    ontology, reference = db.ontology, reference_for(db, calendar, entity, reservation.terms)
    is_whole = differing(ontology, reservation.terms, 0) == ontology.details
    true = false = False
    for index in range(act.count):
        item = act.items[index]
        if item.type != coded.INFORM or not _has_value(item):
            continue
        if has(ontology.reference, item.slot):
            true = True
            false |= reservation.stage != FINAL or reference == NOT_FREE or item.value != reference
        elif has(ontology.booking, item.slot):
            true |= item.value == REFUSED
            false |= reference == NOT_FREE if item.value == FINAL else False
            false |= reference != NOT_FREE or not is_whole if item.value == REFUSED else False
    return true and not false, false


@kernel
def truth_of_yes_or_no(
    db: Database, calendar: CodedCalendar, types: int, question: AnyAct, entity: int
) -> tuple[int, int]:
    """The same for the system's `affirm()` or `negate()`, in answer to the user's `confirm` about the entity."""
    asked = untrue = 0
    of_booking = db.ontology.booking | db.ontology.details | db.ontology.reference
    for index in range(question.count):
        item = question.items[index]
        if item.type == coded.CONFIRM and _has_value(item) and not has(of_booking, item.slot):
            asked |= bit(item.slot)
            untrue |= bit_if(not _is_so(db, calendar, entity, item), item.slot)
    yes, no = has(types, coded.AFFIRM), has(types, coded.NEGATE)
    false = untrue if yes and untrue else asked if no and not untrue else 0
    return asked if yes and not no and not untrue else 0, false


@kernel
def something_matches(db: Database, calendar: CodedCalendar, mind: Mind, act: SystemAct) -> bool:
    """Whether a "nothing matches" is false. It uses the mind only for its scratch space."""
    probe, found, named = mind.probe, mind.found[:1], 0
    probe.slots = 0
    for index in range(act.count):
        item = act.items[index]
        if item.type == coded.INFORM and item.slot > NAME and has(db.ontology.constraints, item.slot):
            probe.slots = probe.slots & ~bit(item.slot) | bit_if(item.value >= 0, item.slot) & ~named
            probe.value[item.slot] = item.value
            named |= bit(item.slot)
    start = 0
    while find(db, calendar, probe, start, found):
        if disproves(db, calendar, act, found[0]):
            return True
        start = found[0] + 1
    return False


@kernel
def disproves(db: Database, calendar: CodedCalendar, act: SystemAct, entity: int) -> bool:
    """Whether a "nothing matches" denies the entity. It needs every bound, and any one of a slot's other values."""
    named, met, excepted = 0, 0, False
    for index in range(act.count):
        item = act.items[index]
        if item.slot == NO_SLOT or item.value == NO_VALUE or has(db.ontology.booking, item.slot):
            continue
        holding = item.value != DONTCARE and _is_so(db, calendar, entity, item)
        excepted |= item.type == coded.DENY and holding
        excepted |= item.type == coded.INFORM and not holding and is_bound(db, item.slot, item.value)
        if item.type == coded.INFORM and item.slot != NAME:
            named |= bit(item.slot)
            met |= bit_if(holding or item.value == DONTCARE, item.slot)
    return _is_available(db, calendar, entity) and not excepted and not named & ~met


@kernel
def _has_value(item: CodedItem) -> bool:
    return item.slot != NO_SLOT and item.value != NO_VALUE and item.value != DONTCARE


@kernel
def _is_so(db: Database, calendar: CodedCalendar, entity: int, item: CodedItem) -> bool:
    """To offer or make a booking is to claim that the entity is available."""
    if item.slot == NAME:
        return item.value == entity
    if has(db.ontology.booking, item.slot):
        return _is_available(db, calendar, entity)
    return holds(db, calendar, entity, item.slot, item.value)


@kernel
def _is_available(db: Database, calendar: CodedCalendar, entity: int) -> bool:
    return not db.ontology.traits.has_calendar or has(calendar.free, entity)
