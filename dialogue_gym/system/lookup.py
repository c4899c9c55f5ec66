"""What the user is taken to want, and what the database holds for it."""

from dialogue_gym.acts.coded import NAME
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import NO_ENTITY, Database, Ontology, cell, find, ruled_out, unmet
from dialogue_gym.system.acting import attributes
from dialogue_gym.system.booking import wants_booking
from dialogue_gym.system.state import COUNTED_MATCHES, SlotState, SystemState

LOOKUP_THRESHOLD = 0.35  # a top value with less confidence than this does not constrain the search


@kernel
def look_up(
    db: Database, calendar: CodedCalendar, system: SystemState, slots: Array[SlotState], starting: bool
) -> None:
    """Turn the beliefs into wanted values, and search again if those have changed."""
    ontology, wanted = db.ontology, system.wanted
    recheck = has(system.said.stated, NAME)
    if recheck and 0 <= system.said.name < ontology.entity_count and system.said.shown & ~wanted.slots:
        system.described_last = not attributes(db, calendar, system.said.name) & ~system.said.shown
        system.described = system.said.name if system.described_last else system.described
    if starting or system.mentioned:
        before = wanted.slots
        changed = _settle(system, slots, system.mentioned | (ontology.defaulted if starting else 0))
        wanted.slots = system.valued
        system.applicable = ontology.constraints & ~ruled_out(db, wanted)
        wanted.slots &= system.applicable
        if starting or changed or wanted.slots != before:
            system.looked_up, system.must_move_on, recheck = False, False, True
            system.booked_as_agreed &= not ontology.details  # a user whose wishes changed has to say yes again
            system.given = 0 if ontology.traits.answers_carry_constraints else system.given
            system.match_count = find(db, calendar, wanted, 0, system.matches)
            system.varying = _varying(db, calendar, system)
        system.useful = system.applicable & ~system.settled & system.varying & ~ontology.named
    if ontology.details:
        _note_missing_details(ontology, system)
    if recheck and system.offered != NO_ENTITY:
        system.offer_fits = system.offered < ontology.entity_count and not unmet(db, calendar, system.offered, wanted)
        if system.offer_fits and system.said.name == system.offered:  # its own amounts stand for the bounds they meet
            system.grounded |= system.said.shown & wanted.slots & ontology.bounded & ~system.mentioned
    system.pending = system.requested & ~system.given


@kernel
def _note_missing_details(ontology: Ontology, system: SystemState) -> None:
    """They are worth asking for once the user wants a booking. One who has no wish about them meant no such thing."""
    if system.settled & system.mentioned & ontology.details and not system.valued & ontology.details:
        system.requested &= ~ontology.booking
    system.requested &= system.valued | ~ontology.details  # a detail that was never given cannot be read back
    system.useful &= ~ontology.details
    system.useful |= ontology.details & ~system.valued if wants_booking(ontology, system) else 0


@kernel
def _settle(system: SystemState, slots: Array[SlotState], updated: int) -> bool:
    """Take up the new beliefs of these slots, and return whether a value that was wanted has changed."""
    wanted, changed = system.wanted, False
    system.settled &= ~updated
    system.valued &= ~updated
    while updated:
        slot = lowest(updated)
        updated ^= bit(slot)
        value = slots[slot].belief.value[0]
        if slots[slot].confidence > LOOKUP_THRESHOLD:
            system.settled |= bit(slot)
            if value >= 0:
                system.valued |= bit(slot)
                changed |= has(wanted.slots, slot) and wanted.value[slot] != value
                wanted.value[slot] = value
    return changed


@kernel
def _varying(db: Database, calendar: CodedCalendar, system: SystemState) -> int:
    """The slots in which the matches differ; all of them where there are too many matches to list."""
    if system.match_count == COUNTED_MATCHES:
        return db.ontology.constraints
    varying, rest = 0, db.ontology.constraints & ~system.wanted.slots
    while rest and system.match_count > 1:
        slot = lowest(rest)
        rest ^= bit(slot)
        first = cell(db, calendar, system.matches[0], slot)
        for index in range(1, system.match_count):
            if cell(db, calendar, system.matches[index], slot) != first:
                varying |= bit(slot)
                break
    return varying
