"""Bookings with details: which can be made, their references, and where the one under discussion stands."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import UNKNOWN, SystemAct
from dialogue_gym.acts.digest import Digest
from dialogue_gym.acts.kinds import Code, Flag, Hash
from dialogue_gym.compiled.bits import bit, has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Ints, Record
from dialogue_gym.compiled.rng import fraction, scramble
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import FINAL, Database, Ontology, Wanted
from dialogue_gym.domains.domain import DETAIL_BITS

Terms = int  # the values of all the details, each in DETAIL_BITS bits, where 0 stands for none
NO_STAGE = -1
NOT_FREE = -1  # in place of a reference
_DETAIL = 2**DETAIL_BITS - 1


# What the system has said of a booking at the entity on offer. It goes by the system's acts alone.
class Reservation(Record):
    terms: Terms  # as last stated, for this entity or an earlier one
    stage: Code  # OPTION, FINAL, REFUSED or NO_STAGE
    is_new: Flag  # the latest turn changed the entity, the terms or the stage


@kernel
def clear_reservation(reservation: Reservation) -> None:
    """Forget the last dialogue."""
    reservation.terms, reservation.stage, reservation.is_new = 0, NO_STAGE, False


@kernel
def note_reservation(
    ontology: Ontology, act: SystemAct, said: Digest, new_entity: bool, reservation: Reservation
) -> None:
    """Take in a system turn. Another entity or other details cancel what there was, and so does `booking!=final`."""
    reservation.is_new = False
    if said.is_repeat or not said.about_offer:
        return
    terms = with_details(ontology, reservation.terms, said.shown, said.value)
    starts_afresh, slot = new_entity or terms != reservation.terms, lowest(ontology.booking)
    stage = said.value[slot] if has(said.shown, slot) else NO_STAGE if starts_afresh else reservation.stage
    for index in range(act.count):
        item = act.items[index]
        if item.type == coded.DENY and item.slot == slot and item.value == FINAL and stage == FINAL:
            stage = NO_STAGE
    reservation.is_new = starts_afresh or stage != reservation.stage
    reservation.terms, reservation.stage = terms, stage


@kernel
def detail(ontology: Ontology, terms: Terms, slot: int) -> int:
    """The value of one detail, or UNKNOWN."""
    return (terms >> DETAIL_BITS * (slot - lowest(ontology.details)) & _DETAIL) - 1


@kernel
def with_detail(ontology: Ontology, terms: Terms, slot: int, value: int) -> Terms:
    """The terms with another value for one detail."""
    shift = DETAIL_BITS * (slot - lowest(ontology.details))
    return terms & ~(_DETAIL << shift) | max(int(value) + 1, 0) << shift


@kernel
def with_details(ontology: Ontology, terms: Terms, slots: int, values: Ints) -> Terms:
    """The same for each detail among `slots`."""
    rest = slots & ontology.details
    while rest:
        terms = with_detail(ontology, terms, lowest(rest), values[lowest(rest)])
        rest ^= bit(lowest(rest))
    return terms


@kernel
def wanted_terms(ontology: Ontology, wanted: Wanted) -> Terms:
    """The details among the wanted values."""
    return with_details(ontology, 0, wanted.slots, wanted.value)


@kernel
def differing(ontology: Ontology, terms: Terms, others: Terms) -> int:
    """The set of details in which the two differ."""
    slots, rest = 0, ontology.details
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        if detail(ontology, terms, slot) != detail(ontology, others, slot):
            slots |= bit(slot)
    return slots


@kernel
def booking_key(calendar: CodedCalendar, entity: int, terms: Terms) -> Hash:
    """What decides all that is left to chance about this booking, throughout one dialogue."""
    return scramble(scramble(calendar.key, entity), terms)


@kernel
def reference_for(db: Database, calendar: CodedCalendar, entity: int, terms: Terms) -> int:
    """The reference that this booking gets, or NOT_FREE. A booking needs every detail."""
    ontology, key = db.ontology, booking_key(calendar, entity, terms)
    if differing(ontology, terms, 0) != ontology.details or fraction(key, 0) < ontology.refused:
        return NOT_FREE
    if ontology.first_free and nearest_listed(db, entity, terms) != terms:
        return NOT_FREE
    slot = lowest(ontology.reference)
    own = db.cells[entity, slot]
    return int(own) if own != UNKNOWN else int(fraction(key, 1) * ontology.value_count[slot])


@kernel
def nearest_listed(db: Database, entity: int, terms: Terms) -> Terms:
    """Of the entity's bookings in the table of what is free, the most like these terms, or 0 if it has none."""
    ontology = db.ontology
    first, width, offset = lowest(ontology.details), size(ontology.details), ontology.first_free + entity
    nearest, least = 0, 2**62
    for at in range(db.postings[offset], db.postings[offset + 1], width):
        listed = terms
        for column in range(width):
            if db.postings[at + column] >= 0:
                listed = with_detail(ontology, listed, first + column, db.postings[at + column])
        changes = differing(ontology, terms, listed)
        cost = size(changes) + width * size(changes & ~ontology.flexible)
        if cost < least:
            nearest, least = listed, cost
        if not cost:
            break
    return nearest
