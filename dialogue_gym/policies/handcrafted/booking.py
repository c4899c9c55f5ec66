"""The handcrafted policy's rules for a booking with details: ask for them, propose it, and book on a yes."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NO_SLOT
from dialogue_gym.compiled.bits import bit, has, lowest, mask_of
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array
from dialogue_gym.domains.coded.booking import NO_STAGE
from dialogue_gym.domains.coded.database import FINAL, OPTION, Ontology
from dialogue_gym.system import acting
from dialogue_gym.system.booking import stage_reached, wants_booking
from dialogue_gym.system.state import SlotState, SystemState

_YES = 0.3  # an option is booked on a yes that is this likely
_MOST_TRIES = 5
_IDLE = mask_of([acting.REPEAT, acting.REQMORE])


@kernel
def with_booking(
    ontology: Ontology, system: SystemState, slots: Array[SlotState], yes: float, kind: int, slot: int
) -> tuple[int, int]:
    """Given what the rules of a search would do. Its questions, alternatives and answers come first."""
    answers = (kind == acting.ANSWER or kind == acting.BOOK) and (system.pending & ~ontology.booking) != 0
    searches = not system.offer_fits and (has(_IDLE, kind) or slot != NO_SLOT or not system.match_count)
    if not wants_booking(ontology, system) or searches or kind == acting.ALTERNATIVE or system.must_move_on:
        return acting.OFFER if kind == acting.BOOK else kind, slot
    missing = ontology.details & ~system.wanted.slots
    stage = stage_reached(ontology, system, system.wanted) if system.offer_fits else NO_STAGE
    if answers:
        return acting.ANSWER, NO_SLOT
    if stage == OPTION and yes > _YES and not system.declined:
        return acting.BOOK, NO_SLOT
    if slot != NO_SLOT and has(system.known, slot):
        return kind, slot
    unasked = system.useful & ~ontology.details & ~system.questioned
    if unasked and not system.offer_fits and not system.settled & ~ontology.details:  # it has heard only details
        return acting.REQUEST, lowest(unasked)
    if missing:
        return acting.REQUEST, _least_asked(slots, missing)
    if stage == NO_STAGE:
        return acting.OFFER, NO_SLOT
    if stage == FINAL and system.booked and not system.informed:
        return kind, slot
    accepted = has(system.pending, lowest(ontology.booking)) and slots[lowest(ontology.booking)].requested > _YES
    return acting.BOOK if accepted and not system.declined else acting.OFFER, NO_SLOT


@kernel
def insisting(
    ontology: Ontology, system: SystemState, slots: Array[SlotState], kind: int, slot: int
) -> tuple[int, int]:
    """What nothing can be found or booked without is asked for again, even if that is a lapse."""
    said, required = system.said, ontology.required & system.applicable & ~system.wanted.slots
    details = ontology.details & ~system.wanted.slots if wants_booking(ontology, system) else 0
    is_stuck = has(_IDLE, kind) and (said.is_repeat or said.types == bit(coded.REQMORE))
    if not ((required and has(acting.LOOKING_UP, kind)) or ((required or details) and is_stuck)):
        return kind, slot
    needed = _least_asked(slots, required if required else details)
    if slots[needed].questions >= _MOST_TRIES:
        return kind, slot
    if said.types == bit(coded.REQUEST) and has(said.asked, needed):
        return acting.REQMORE if system.clear else acting.REPEAT, NO_SLOT
    return acting.REQUEST, needed


@kernel
def asking_as_well(
    ontology: Ontology, system: SystemState, slots: Array[SlotState], kind: int, slot: int
) -> tuple[int, int]:
    """An answer goes on to ask for a detail that the booking lacks."""
    missing = ontology.details & ~system.wanted.slots & ~system.asked_twice if wants_booking(ontology, system) else 0
    if kind == acting.ANSWER and missing and system.match_count and system.settled & ~ontology.details:
        return acting.ANSWER_ASK, _least_asked(slots, missing)
    return kind, slot


@kernel
def _least_asked(slots: Array[SlotState], among: int) -> int:
    least = lowest(among)
    while among:
        if slots[lowest(among)].questions < slots[least].questions:
            least = lowest(among)
        among ^= bit(lowest(among))
    return least
