"""The system's side of a booking with details. Only `state_booking` learns what is free, and only by trying."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import SystemAct, add
from dialogue_gym.compiled.bits import bit, lowest
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.domains.coded.booking import NO_STAGE, NOT_FREE, Terms, detail, reference_for, wanted_terms
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import FINAL, OPTION, REFUSED, Database, Ontology, Wanted
from dialogue_gym.system.state import SystemState


@kernel
def wants_booking(ontology: Ontology, system: SystemState) -> bool:
    """Whether the user has been heard to give a detail, or to say yes to an offer."""
    return (system.wanted.slots & ontology.details | system.requested & ontology.booking) != 0


@kernel
def stage_reached(ontology: Ontology, system: SystemState, wanted: Wanted) -> int:
    """How far a booking with these details has got at the entity on offer, or NO_STAGE."""
    reservation = system.reservation
    return reservation.stage if reservation.terms == wanted_terms(ontology, wanted) else NO_STAGE


@kernel
def state_booking(
    db: Database, calendar: CodedCalendar, system: SystemState, entity: int, wanted: Wanted, books: bool, act: SystemAct
) -> None:
    """Add the booking to an offer, once all details are known. It is tried only after it has been proposed."""
    ontology, slot = db.ontology, lowest(db.ontology.booking)
    if ontology.details & ~wanted.slots:
        if entity == system.offered and system.reservation.stage == FINAL:
            add(act, coded.DENY, slot, FINAL)
        return
    terms = wanted_terms(ontology, wanted)
    stage = stage_reached(ontology, system, wanted) if entity == system.offered else NO_STAGE
    _state_details(ontology, terms, ontology.details, act)
    if stage == NO_STAGE or (stage == OPTION and not books):
        add(act, coded.INFORM, slot, OPTION)
        return
    reference = reference_for(db, calendar, entity, terms)
    is_refused = stage == REFUSED or (stage == OPTION and reference == NOT_FREE)
    add(act, coded.INFORM, slot, REFUSED if is_refused else FINAL)
    if not is_refused:
        add(act, coded.INFORM, lowest(ontology.reference), reference)


@kernel
def read_back(ontology: Ontology, system: SystemState, wanted: Wanted, slots: int, act: SystemAct) -> None:
    """Answer a question about details. Stating others than those of the booking in hand would cancel it."""
    in_hand = system.reservation.stage != NO_STAGE
    _state_details(ontology, system.reservation.terms if in_hand else wanted_terms(ontology, wanted), slots, act)


@kernel
def _state_details(ontology: Ontology, terms: Terms, slots: int, act: SystemAct) -> None:
    """Add the values that the terms have for any details among `slots`."""
    rest = slots & ontology.details
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        if detail(ontology, terms, slot) >= 0:
            add(act, coded.INFORM, slot, detail(ontology, terms, slot))
