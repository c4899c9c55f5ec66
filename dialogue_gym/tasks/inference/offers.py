"""What the system has said of each entity, and how the user took the last offer, from a transcript's acts."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT, Item
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.domains.coded.database import FINAL, OPTION
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.tasks.hearing import MOST_VOLUNTEERED
from dialogue_gym.tasks.inference.booking import Reservation
from dialogue_gym.tasks.inference.goals import Content, GoalInference, InferredGoal
from dialogue_gym.tasks.inference.truth import Claims, Truth


@dataclass
class Offers:
    """The state at the end of a dialogue."""

    name: str | None = None
    answers: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))  # as the user took them in
    false: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # slots, by entity
    misanswered: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # those not by a yes or no
    denial: Claims | None = None  # a false "nothing matches" that stands
    misled: bool = False
    withheld: list[Claims] = field(default_factory=list)  # those that were about what the user had asked for
    accepted: bool = False
    declined: bool = False
    booked: bool = False
    booked_as_agreed: bool = False
    reservation: Reservation | None = None  # where bookings have details

    @property
    def is_deceived(self) -> bool:
        """Whether a falsehood stands that a change of goal would make final."""
        return self.denial is not None or bool(self.reservation and self.reservation.false)


def follow_offers(inference: GoalInference, truth: Truth, transcript: Transcript, goal: InferredGoal) -> Offers:
    """Go through the turns in order."""
    domain, offers = inference.domain, Offers()
    offers.reservation = Reservation(inference, transcript) if domain.traits.has_details else None
    unspoken = {slot.name for slot in domain.slots if slot.requestable}
    changing = {change.turn for change in goal.changes}
    question = user = inference.content(())
    for number, turn in enumerate(transcript.turns):
        *earlier, system = map(inference.content, _by_name(turn.system.items))
        for part in earlier:
            _hear_aside(offers, truth, part)
        question = question if system.types == {"repeat"} else system
        name = system.stated.get(NAME_SLOT, offers.name)
        subject = offers.name or name
        false_answer = set() if subject in (None, NONE_TEXT) else _answer(offers, truth, str(subject), user, system)
        if name == NONE_TEXT:
            _hear_denial(offers, truth, system, goal.held[number - 1] if number else {})
        elif name is not None and name != DONTCARE_TEXT:
            is_new = name != offers.name
            _hear_offer(offers, domain, name, system)
            _hear_facts(offers, domain, truth, name, system, unspoken)
            offers.declined |= is_new and "bye" in system.types and not domain.traits.objectives_first
        offers.false[str(subject)] |= false_answer
        user = inference.content(turn.user.items if turn.user else ())
        _react(offers, truth, question, user, number in changing)
        offers.misled |= offers.is_deceived and number in changing
        unspoken -= {*user.asked, *goal.held[number]}
    if truth.calendar and offers.name:  # a user may move on to another date without a word
        offers.misled |= not all(truth.disproves(offers.name, denial) for denial in offers.withheld)
    return offers


def _by_name(items: tuple[Item, ...]) -> list[tuple[Item, ...]]:
    """A recorded turn may speak of several entities. Each fact is about the name before it, and the last is offered."""
    names = [at for at, item in enumerate(items) if item[:2] == ("inform", NAME_SLOT) and item.value and item.equal]
    return [items[start:end] for start, end in pairwise([0, *names[1:], len(items)])]


def _hear_aside(offers: Offers, truth: Truth, part: Content) -> None:
    name = part.stated[NAME_SLOT]
    if name == NONE_TEXT:
        _hear_denial(offers, truth, part, {})
    else:
        claims = (claim for claim in part.claims if claim[1] != DONTCARE_TEXT)
        offers.false[name] |= {slot for slot, value, is_so in claims if truth.holds(name, slot, value) == (not is_so)}


def _answer(offers: Offers, truth: Truth, name: str, user: Content, system: Content) -> set[str]:
    """Take in a yes or no to the user's own `confirm`, and return the slots of which it says what is false."""
    checked = {slot: value for slot, value in user.checked.items() if slot not in truth.details}
    asked = {slot: truth.holds(name, slot, value) for slot, value in checked.items() if value != DONTCARE_TEXT}
    untrue = {slot for slot, holding in asked.items() if holding is False}
    if "negate" in system.types and all(asked.values()):
        return set(asked)
    if "affirm" in system.types and not untrue:
        offers.false[name] -= asked.keys()
    return untrue if "affirm" in system.types else set()


def _hear_denial(offers: Offers, truth: Truth, system: Content, wanted: dict[str, str]) -> None:
    asked_for = {slot: value for slot, value in system.stated.items() if slot != NAME_SLOT}
    if truth.anything_disproves(system.claims):
        offers.misled |= offers.denial is not None and set(offers.denial) != set(system.claims)
        offers.denial = system.claims
        offers.withheld += [system.claims] * (asked_for.items() <= wanted.items())
    offers.declined &= not (NAME_SLOT in system.denied and asked_for.items() <= wanted.items())


def _hear_offer(offers: Offers, domain: Domain, name: str, system: Content) -> None:
    is_new, booking = name != offers.name, domain.slots[-1]
    if is_new:
        offers.name, offers.accepted, offers.declined, offers.booked = name, False, False, False
    if reservation := offers.reservation:
        reservation.hear(name, is_new, system, offers.accepted)
        offers.booked, offers.booked_as_agreed = reservation.is_made, reservation.as_agreed
        offers.accepted &= reservation.is_made or booking.name not in system.stated
        offers.misled |= reservation.misled
    elif domain.traits.books and booking.name in system.stated:
        offers.booked = not is_new and system.stated[booking.name] == booking.values[FINAL]
        offers.booked_as_agreed = offers.accepted
    if domain.traits.books and (booking.name, booking.values[FINAL], False) in system.claims:
        offers.booked = False


def _hear_facts(offers: Offers, domain: Domain, truth: Truth, name: str, system: Content, unspoken: set[str]) -> None:
    if offers.denial is not None and NAME_SLOT in system.stated and truth.disproves(name, offers.denial):
        offers.denial = None
    lost = unspoken if len(system.stated.keys() & unspoken) > MOST_VOLUNTEERED else ()
    shown = {
        slot: value for slot, value in system.stated.items() if slot not in lost and not truth.is_bound(slot, value)
    }
    booking = domain.slots[-1].name if domain.traits.books else None
    false = set()
    of_booking = domain.slot_names[-len(domain.booking.details) - 2 :] if domain.traits.has_details else ()
    for slot, value, is_so in (claim for claim in system.claims if claim[0] not in of_booking):
        holding = None if value == DONTCARE_TEXT else truth.holds(name, slot, value)
        if slot == booking and not is_so:  # taking an option back puts a false one right
            offers.false[name] -= set() if holding else {slot}
            false |= {slot} if holding and value == domain.slots[-1].values[OPTION] else set()
        elif holding == (not is_so):
            false.add(slot)
    corrected = {slot for slot, value in shown.items() if value != DONTCARE_TEXT}
    offers.false[name] = offers.false[name] - corrected | false
    offers.misanswered[name] = offers.misanswered[name] - corrected | false | (shown.keys() - corrected)
    offers.answers[name] |= {slot: value for slot, value in shown.items() if slot != NAME_SLOT}


def _react(offers: Offers, truth: Truth, question: Content, user: Content, change: bool) -> None:
    about_offer = bool(question.stated) and question.stated.get(NAME_SLOT) != NONE_TEXT
    plain = about_offer and not (question.checked or question.checked_requests or "reqmore" in question.types)
    says_no = "reqalts" in user.types or ("negate" in user.types and plain) or NAME_SLOT in user.denied
    says_yes = not says_no and (("ack" in user.types and about_offer) or ("affirm" in user.types and plain))
    offers.accepted = not (says_no or change or user.denied) and (offers.accepted or says_yes)
    shown = offers.answers[offers.name or ""]
    is_shown = all(truth.implies(slot, shown.get(slot), value) for slot, value in user.stated.items())
    corrects = user.bare_dontcare or user.denied.keys() - {NAME_SLOT} or not is_shown
    if says_yes or change or user.asked:
        offers.declined = False
    elif says_no and not corrects:
        offers.declined = offers.name is not None
