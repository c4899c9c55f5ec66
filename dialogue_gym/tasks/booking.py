"""The user's side of a booking with details: hearing how it stands, and what to try once it is refused."""

from dialogue_gym.acts.coded import SystemAct
from dialogue_gym.compiled.bits import has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.rng import fraction
from dialogue_gym.domains.coded.booking import (
    NOT_FREE,
    Terms,
    booking_key,
    detail,
    differing,
    nearest_listed,
    note_reservation,
    reference_for,
    wanted_terms,
    with_detail,
)
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import FINAL, REFUSED, Database, Ontology, find
from dialogue_gym.tasks.outlook import give_way
from dialogue_gym.tasks.state import Mind

OTHER_ENTITY = 0.25  # a prior: the chance of asking for another entity, where another detail would do as well


@kernel
def hear_booking(ontology: Ontology, mind: Mind, act: SystemAct) -> None:
    """Before the rest of the turn is taken in. An option is a question, so it needs a yes of its own."""
    heard, reservation = mind.heard, mind.reservation
    mind.booking = ontology.booking if mind.goal.wanted.slots & ontology.details else 0
    mind.goal.requests = mind.goal.requests & ~ontology.booking | mind.booking
    note_reservation(ontology, act, heard, heard.name != mind.entity, reservation)
    if reservation.stage != FINAL:
        mind.answered &= ~ontology.booking
        mind.accepted &= not (heard.shown & ontology.booking and heard.about_offer)


@kernel
def wrong_details(ontology: Ontology, mind: Mind) -> int:
    """The details of the goal that the system's latest terms have wrong or lack."""
    wanted = mind.goal.wanted
    return differing(ontology, mind.reservation.terms, wanted_terms(ontology, wanted)) & wanted.slots


@kernel
def hear_refusal(db: Database, calendar: CodedCalendar, mind: Mind) -> None:
    """If the very booking that the user wants is refused, settle on other details or on another entity.

    As after "nothing matches", the next wish is one that can be met, so that the dialogue can be won.
    """
    ontology, entity, terms = db.ontology, mind.entity, mind.reservation.terms
    is_refused = mind.reservation.stage == REFUSED and (mind.heard.shown & mind.booking) != 0
    if not is_refused or not mind.fits or wrong_details(ontology, mind) or entity >= ontology.entity_count:
        return
    mind.fallback = _other_terms(db, calendar, entity, terms)
    changes = differing(ontology, terms, mind.fallback) if mind.fallback else 0
    would_move = not changes or (changes & ~ontology.flexible) != 0
    would_move |= fraction(booking_key(calendar, entity, terms), 2) < OTHER_ENTITY
    if would_move and _another_will_do(db, calendar, mind, terms, not changes):
        mind.must_decline = True
    else:
        mind.fits, mind.unmatched = False, changes if changes else give_way(mind, mind.goal.wanted.slots)


@kernel
def _other_terms(db: Database, calendar: CodedCalendar, entity: int, terms: Terms) -> Terms:
    """Free terms that differ by as little as can be in one flexible detail, or else any from the table, or 0."""
    ontology, key = db.ontology, booking_key(calendar, entity, terms)
    first, count = lowest(ontology.details), size(ontology.details)
    start, sign = int(fraction(key, 3) * count), 1 if fraction(key, 4) < 0.5 else -1
    for turn in range(count):
        slot = first + (start + turn) % count
        values = ontology.value_count[slot] if has(ontology.flexible, slot) else 0
        for step in range(2, 2 * values):
            value = detail(ontology, terms, slot) + step // 2 * (sign if step % 2 else -sign)
            other = with_detail(ontology, terms, slot, value)
            if 0 <= value < values and reference_for(db, calendar, entity, other) != NOT_FREE:
                return other
    return nearest_listed(db, entity, terms) if ontology.first_free else 0


@kernel
def _another_will_do(db: Database, calendar: CodedCalendar, mind: Mind, terms: Terms, on_any_terms: bool) -> bool:
    """Whether another entity that meets the goal is free."""
    found, start = mind.found[:1], 0
    while find(db, calendar, mind.goal.wanted, start, found):
        entity = int(found[0])
        start = entity + 1
        if entity == mind.entity:
            continue
        if reference_for(db, calendar, entity, terms) != NOT_FREE:
            return True
        if on_any_terms and _other_terms(db, calendar, entity, terms):
            return True
    return False
