"""What a caller holds against a system: lapses, and facts that nobody asked for. docs/tasks.md defines them.

They are counted from the acts and the database alone, so a real call is judged as a simulated one is.
"""

from typing import Annotated

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, NONE, SystemAct, UserAct
from dialogue_gym.acts.digest import Digest, accepting, refusing
from dialogue_gym.acts.kinds import Code, Entity, Flag, Hash, Names, SlotSet
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, mask_of, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Int32, Record
from dialogue_gym.compiled.rng import scramble
from dialogue_gym.domains.coded.booking import Reservation, clear_reservation, differing, note_reservation, wanted_terms
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import (
    FINAL,
    NO_ENTITY,
    OPTION,
    REFUSED,
    Database,
    Ontology,
    Wanted,
    implies,
    unmet,
)

# A turn is one lapse at most: the first of these that applies.
LAPSES = Names()
SILENCE = LAPSES.add("silence")
REPEAT = LAPSES.add("repeat")
EARLY_OFFER = LAPSES.add("early_offer")
WRONG_OFFER = LAPSES.add("wrong_offer")
SWITCH = LAPSES.add("switch")
IGNORED_REQUEST = LAPSES.add("ignored_request")
THIRD_ASK = LAPSES.add("third_ask")
NO_LAPSE = -1

# Without a slot, only these make a turn. A bare `confirm()` checks the topic of the call.
_MOVES = mask_of([coded.HELLO, coded.BYE, coded.REQMORE, coded.REPEAT, coded.HELP, coded.RESTART, coded.CONFIRM])
_YES_OR_NO = mask_of([coded.AFFIRM, coded.NEGATE])


class Conduct(Record):
    """The tallies, and all of the dialogue so far that they depend on."""

    lapse: Code  # that of the latest turn, or NO_LAPSE
    lapses: Annotated[Array[Int32], len(LAPSES)]
    unasked_values: Int32  # of constraint slots
    unasked_details: Int32  # of any other, such as a phone number
    # The system's turns
    last_act: Hash  # its gist
    entity: Entity  # the one named last
    on_offer: Flag  # no "nothing matches" has followed it
    just_named: Flag
    asked_to_repeat: Flag
    given: SlotSet  # about that entity, since the user last asked for it
    asked_once: SlotSet
    asked_twice: SlotSet
    checked_once: SlotSet
    checked_twice: SlotSet
    reservation: Reservation
    # The user's last turn
    spoke: Flag
    wants_repeat: Flag
    objected: Flag  # it gave or denied a value, or turned the offer down
    stated: SlotSet
    requests: SlotSet
    checks: SlotSet  # "is it in the north?"
    # All of the user's turns
    declined: Flag  # it has turned the entity down, and not asked about it or accepted it since
    agreed: Flag  # it has said yes since the entity was first named, and since any option or refusal
    superseded: Flag  # since the entity was last named, there has been a reason to look again
    spoken_of: SlotSet
    cared_for: SlotSet  # asked about, or given a value other than dontcare
    called_for: SlotSet  # of those, the ones that are free to say now
    wishes: Wanted


def lapses_by_name(conduct: Conduct) -> dict[str, int]:
    """How many of each kind there have been."""
    return dict(zip(LAPSES, conduct["lapses"].tolist(), strict=True))


@kernel
def open_conduct(greeting: SystemAct, conduct: Conduct) -> None:
    """Forget the last dialogue. The greeting is free."""
    for kind in range(len(conduct.lapses)):
        conduct.lapses[kind] = 0
    conduct.lapse, conduct.last_act, conduct.entity = NO_LAPSE, _gist(greeting), NO_ENTITY
    conduct.unasked_values = conduct.unasked_details = conduct.given = conduct.wishes.slots = 0
    conduct.asked_once = conduct.asked_twice = conduct.checked_once = conduct.checked_twice = 0
    conduct.spoken_of = conduct.cared_for = conduct.called_for = 0
    conduct.on_offer = conduct.just_named = conduct.asked_to_repeat = conduct.declined = conduct.superseded = (
        conduct.agreed
    ) = False
    clear_reservation(conduct.reservation)


@kernel
def judge_turn(
    db: Database, calendar: CodedCalendar, act: SystemAct, said: Digest, conduct: Conduct
) -> tuple[int, int]:
    """Tally a system turn. Return how many constraint values, and how many other facts, it gives unasked."""
    names_entity = has(said.stated, NAME) and said.name != NONE
    is_new = names_entity and said.name != conduct.entity
    broken = _broken_wishes(db, calendar, said, conduct.wishes) if names_entity else 0
    gist = _gist(act)
    is_same = gist == conduct.last_act or (names_entity and not is_new and _adds_nothing(db, said, conduct))
    conduct.lapse, conduct.just_named = _lapse(act, said, is_same, is_new, broken, conduct), names_entity
    if db.ontology.details:
        _judge_booking(db.ontology, act, said, is_new, conduct)
    if conduct.lapse != NO_LAPSE:
        conduct.lapses[conduct.lapse] += 1
    conduct.last_act, conduct.asked_to_repeat = gist, said.is_repeat
    if not (said.is_repeat or conduct.wants_repeat):
        conduct.asked_twice |= conduct.asked_once & said.asked
        conduct.checked_twice |= conduct.checked_once & (said.checked | said.checked_requests)
        conduct.asked_once |= said.asked
        conduct.checked_once |= said.checked | said.checked_requests
    if said.name == NONE:  # a new search begins, and in a calendar any other date is then a fair offer
        conduct.asked_once = conduct.asked_twice = conduct.checked_once = conduct.checked_twice = 0
        conduct.on_offer, conduct.superseded = conduct.on_offer and has(said.types, coded.DENY), True
        conduct.wishes.slots = 0 if db.ontology.traits.has_calendar else conduct.wishes.slots
        return 0, 0
    if is_new:
        conduct.entity, conduct.given, conduct.declined = said.name, 0, False
        conduct.called_for = conduct.cared_for
    if names_entity:
        conduct.on_offer, conduct.superseded = True, broken != 0
    if db.ontology.details and conduct.reservation.stage == REFUSED:  # as after "nothing matches"
        conduct.superseded = True
        if conduct.reservation.is_new:
            conduct.asked_once = conduct.asked_twice = conduct.checked_once = conduct.checked_twice = 0
    of_booking = db.ontology.booking | db.ontology.details | db.ontology.reference
    unasked = said.shown & ~(conduct.called_for | of_booking | (conduct.given if conduct.wants_repeat else 0))
    conduct.called_for &= ~said.shown
    conduct.given |= said.shown
    values, details = size(unasked & db.ontology.constraints), size(unasked & ~db.ontology.constraints)
    conduct.unasked_values += values
    conduct.unasked_details += details
    return values, details


@kernel
def note_reply(db: Database, said: Digest, act: UserAct, conduct: Conduct) -> None:
    """Take in what the user really said to the system turn `said`."""
    wishes, question = conduct.wishes, said.asked | said.checked
    types = stated = denied = requests = checks = 0
    is_news = False
    for index in range(act.count):
        if act.items[index].type == coded.RESTART:
            wishes.slots = conduct.asked_once = conduct.asked_twice = conduct.checked_once = conduct.checked_twice = 0
    for index in range(act.count):
        item = act.items[index]
        is_bare = item.value == DONTCARE and item.slot == NO_SLOT
        slot = lowest(question) if is_bare and size(question) == 1 else item.slot
        types |= bit(item.type)
        if slot == NO_SLOT:
            continue
        if item.type == coded.REQUEST:
            requests |= bit(slot)
        elif item.type == coded.CONFIRM:
            checks |= bit(slot)
        elif item.type == coded.DENY:
            denied |= bit(slot)
            wishes.slots &= ~bit_if(wishes.value[slot] == item.value, slot)
        elif item.value != NO_VALUE:
            stated |= bit(slot)
            is_news |= _wish(db, wishes, slot, item.value)
    answered = said.checked & ~stated & ~denied if types & _YES_OR_NO else 0
    while answered:
        slot = lowest(answered)
        answered ^= bit(slot)
        if not has(types, coded.NEGATE):
            is_news |= _wish(db, wishes, slot, said.value[slot])
            stated |= bit(slot)
        elif size(said.checked) == 1 and wishes.value[slot] == said.value[slot]:
            wishes.slots &= ~bit(slot)
    requests |= said.checked_requests if has(types, coded.AFFIRM) else 0
    refuses = (types & refusing(said)) != 0 or has(denied, NAME)
    conduct.declined = refuses or (conduct.declined and not (requests or types & accepting(said)))
    conduct.agreed = not refuses and (conduct.agreed or (types & accepting(said)) != 0)
    conduct.superseded |= is_news or denied != 0 or has(types, coded.RESTART)
    conduct.spoke, conduct.wants_repeat = (types & ~bit(coded.SILENCE)) != 0, has(types, coded.REPEAT)
    conduct.objected = refuses or is_news or denied != 0
    conduct.stated, conduct.requests, conduct.checks = stated, requests, checks
    conduct.spoken_of |= stated | denied
    waved_off, raised = stated & ~wishes.slots, stated | denied | requests | checks
    conduct.cared_for = (conduct.cared_for | raised) & ~(waved_off & ~requests)
    conduct.called_for = (conduct.called_for | raised | (wishes.slots if is_news else 0)) & conduct.cared_for
    conduct.given &= ~(requests | checks)


@kernel
def _judge_booking(ontology: Ontology, act: SystemAct, said: Digest, is_new: bool, conduct: Conduct) -> None:
    """To try a booking without a yes is an early offer, and to make one against a stated detail is a wrong one."""
    reservation, wishes = conduct.reservation, conduct.wishes
    note_reservation(ontology, act, said, is_new, reservation)
    conduct.agreed &= not is_new
    if not (said.shown & ontology.booking and said.about_offer):
        return
    wrong = differing(ontology, reservation.terms, wanted_terms(ontology, wishes)) & wishes.slots
    is_tried = reservation.is_new and reservation.stage != OPTION
    lapse = EARLY_OFFER if is_tried and not conduct.agreed else WRONG_OFFER if is_tried and wrong else NO_LAPSE
    if lapse != NO_LAPSE and not NO_LAPSE < conduct.lapse < lapse:
        conduct.lapse = lapse
    conduct.agreed &= reservation.stage == FINAL


@kernel
def _wish(db: Database, wishes: Wanted, slot: int, value: int) -> bool:
    """Note a value that the user states, and return whether it changes what the user has asked for."""
    if not has(db.ontology.constraints, slot):
        return slot == NAME
    before = wishes.value[slot] if has(wishes.slots, slot) else DONTCARE
    wishes.value[slot] = value
    wishes.slots = wishes.slots & ~bit(slot) | bit_if(value >= 0, slot)
    return value != before


@kernel
def _broken_wishes(db: Database, calendar: CodedCalendar, said: Digest, wishes: Wanted) -> int:
    """By the database, so that hiding a value gains nothing. Where it lacks the entity, by what the turn shows."""
    if said.name < db.ontology.entity_count:
        return unmet(db, calendar, said.name, wishes)
    broken, rest = 0, said.shown & wishes.slots
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        broken |= bit_if(said.value[slot] >= 0 and not implies(db, slot, said.value[slot], wishes.value[slot]), slot)
    return broken


@kernel
def _lapse(act: SystemAct, said: Digest, is_same: bool, is_new: bool, broken: int, conduct: Conduct) -> int:
    """An acceptable turn is always open: `repeat()` or, straight after that, `reqmore()`."""
    questions = conduct.requests | conduct.checks
    answers = (conduct.checks != 0 and (said.types & _YES_OR_NO) != 0) or _tells(act, questions, conduct.checks)
    if not (answers or _gist(act)):
        return SILENCE
    if is_same and conduct.spoke and not conduct.wants_repeat and not answers:
        return REPEAT
    if is_new and not conduct.spoken_of:
        return EARLY_OFFER
    if broken and (is_new or (broken & conduct.stated and not answers)):
        return WRONG_OFFER
    may_move_on = conduct.declined or conduct.superseded
    if is_new and conduct.entity != NO_ENTITY and not may_move_on:
        return SWITCH
    prompts = conduct.asked_to_repeat and said.types == bit(coded.REQMORE)
    asks_again = said.is_repeat or prompts or said.checked_requests != 0
    moves_on = conduct.objected or (may_move_on and (is_new or said.name == NONE))
    if questions and conduct.on_offer and not (answers or asks_again or moves_on):
        return IGNORED_REQUEST
    worn_out = said.asked & conduct.asked_twice | (said.checked | said.checked_requests) & conduct.checked_twice
    return THIRD_ASK if worn_out and not (said.is_repeat or conduct.wants_repeat) else NO_LAPSE


@kernel
def _adds_nothing(db: Database, said: Digest, conduct: Conduct) -> bool:
    """Whether a turn about the entity on offer only puts the last turn's offer in other words."""
    goes_on = said.asked or said.checked or said.checked_requests or has(said.types, coded.BYE)
    has_news = said.shown & (~conduct.given | db.ontology.booking)
    return conduct.just_named and not (conduct.superseded or goes_on or has_news)


@kernel
def _gist(act: SystemAct) -> Hash:
    """A hash of the turn without its filler, such as `thankyou()` or a bare `inform()`. It is 0 where that is all."""
    content = moves = np.uint64(0)
    for index in range(act.count):
        item = act.items[index]
        if item.slot == NO_SLOT and has(_MOVES, item.type):
            moves += scramble(np.uint64(0), coded.item_key(item))
        elif item.slot != NO_SLOT and not (item.type == coded.INFORM and item.value == NO_VALUE):
            content += scramble(np.uint64(0), coded.item_key(item))
    return content if content else moves


@kernel
def _tells(act: SystemAct, questions: int, checks: int) -> bool:
    """Whether the turn gives a value that was asked for, or rules one out in a slot that the user has checked."""
    tells = False
    for index in range(act.count if questions else 0):
        item = act.items[index]
        if item.slot != NO_SLOT and item.value != NO_VALUE and item.value != DONTCARE:
            tells |= has(
                questions if item.type == coded.INFORM else checks if item.type == coded.DENY else 0, item.slot
            )
    return tells
