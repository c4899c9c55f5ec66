"""The second scorer of CLASSiC D3.4: the verdict on a dialogue whose goal is not given."""

from dataclasses import replace

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT, NONE_TEXT
from dialogue_gym.acts.transcript import SUCCESS_BONUS, YES_LABELLED, Calendar, Outcome, Transcript
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import unknown
from dialogue_gym.tasks import state
from dialogue_gym.tasks.conduct import EARLY_OFFER, LAPSES
from dialogue_gym.tasks.inference.conduct import ConductCounter
from dialogue_gym.tasks.inference.goals import GoalInference, InferredGoal
from dialogue_gym.tasks.inference.offers import Offers, follow_offers
from dialogue_gym.tasks.inference.several import Part, SetInference
from dialogue_gym.tasks.inference.truth import Truth
from dialogue_gym.tasks.prices import SCORINGS

_EARLY = LAPSES[EARLY_OFFER]


class ActScorer:
    """Judges whether a dialogue succeeded from its acts alone, so it can score a real call.

    Checks the last offer against the inferred goal: by the database, or without one by the system's own words.
    With several domains, each that the user spoke of must succeed. `scoring` is as for an environment.
    """

    def __init__(self, domain: Domain | DomainSet, scoring: str = "caller") -> None:
        if scoring not in SCORINGS:
            raise unknown("scoring", scoring, SCORINGS)
        self.scoring, self.domain = scoring, domain
        self.inference = SetInference(domain) if isinstance(domain, DomainSet) else GoalInference(domain)
        members = self.inference.members if isinstance(self.inference, SetInference) else {"": self.inference}
        self._judges = {name: _Judge(inference) for name, inference in members.items()}

    def score(self, transcript: Transcript, goal: InferredGoal | None = None) -> Outcome:
        """The outcome, with its `success`, `score`, `classic_score`, `lapses`, `turns` and `reason`.

        Reads only the acts, the system's calendar or bookings, and the note `yes_labelled`. Where that is false, the
        user is taken to have agreed to any booking. `goal` saves inferring it again.
        """
        turns, last = len(transcript.turns) - 1, transcript.turns[-1]
        goodbye = "bye" in last.system.types or (last.user is not None and "bye" in last.user.types)
        parts, is_set = self._parts(transcript), isinstance(self.domain, DomainSet)
        reasons = {name: self._judges[name].reason(part, None if is_set else goal) for name, part in parts.items()}
        by_domain = {name: reasons[name] == state.NO_REASON for name, part in parts.items() if part.is_wanted}
        failures = (reason for reason in reasons.values() if reason != state.NO_REASON)
        reason = next(failures, state.NO_REASON if by_domain else state.NO_OFFER)
        reason = state.TURN_LIMIT if not goodbye and turns >= self.domain.max_turns else reason
        success, prices = reason == state.NO_REASON, SCORINGS[self.scoring]
        named, values, details = self._conduct(parts, turns + 1)
        lapses = {lapse: named.count(lapse) for lapse in LAPSES}
        charges = prices.lapse * sum(lapses.values()) + (prices.value * values + prices.detail * details)
        score = float(SUCCESS_BONUS * len(by_domain) * success - turns - charges)
        verdict = Outcome(success, score, turns, state.REASONS[reason] or None, lapses, self.scoring)
        return replace(verdict, by_domain=by_domain) if is_set else verdict

    def lapses(self, transcript: Transcript) -> list[str | None]:
        """For each turn, the name of its lapse, or None."""
        return self._conduct(self._parts(transcript), len(transcript.turns))[0]

    def _parts(self, transcript: Transcript) -> dict[str, Part]:
        if isinstance(self.inference, SetInference):
            return self.inference.parts(transcript)
        return {"": Part(transcript, list(range(len(transcript.turns))), opening=0)}

    def _conduct(self, parts: dict[str, Part], turns: int) -> tuple[list[str | None], int, int]:
        """Each turn's lapse, and how many values and details were given unasked."""
        named: list[str | None] = [None] * turns
        values = details = 0
        for name, part in parts.items():
            judge = self._judges[name]
            conduct, lapses = judge.counter.count(part.transcript, part.numbers)
            values, details = values + int(conduct["unasked_values"]), details + int(conduct["unasked_details"])
            for number, turn, lapse in zip(part.numbers, part.transcript.turns, lapses, strict=True):
                stated = judge.inference.content(turn.system.items).stated
                if not _shows_yes(part.transcript):
                    lapse = None if lapse == _EARLY and judge.booking in stated else lapse
                elif (part.opening is None or 0 < number <= part.opening) and stated.get(
                    NAME_SLOT, NONE_TEXT
                ) != NONE_TEXT:
                    lapse = _EARLY
                named[number] = named[number] or lapse
        return named, values, details


def _shows_yes(transcript: Transcript) -> bool:
    return transcript.notes.get(YES_LABELLED) is not False


class _Judge:
    """The rules of success in one domain."""

    def __init__(self, inference: GoalInference) -> None:
        self.inference, self.domain = inference, (domain := inference.domain)
        self.counter, self._truth = ConductCounter(domain), Truth(domain)
        of_booking = domain.booking_slot, domain.reference_slot
        self._facts = {name for number, name in enumerate(domain.slot_names) if number not in of_booking}
        self._facts -= {*domain.booking.details}
        self.booking = domain.slots[-1].name if domain.traits.books else None

    def reason(self, part: Part, goal: InferredGoal | None) -> int:
        """In a domain that the user never spoke of, only a booking does harm."""
        transcript = part.transcript
        goal = goal or self.inference.infer(transcript)
        calendar = self._truth.calendar = transcript.system_calendar
        offers = follow_offers(self.inference, self._truth, transcript, goal)
        if not part.is_wanted:
            return state.NOT_AGREED if offers.booked and _shows_yes(transcript) else state.NO_REASON
        return self._shortfall(offers, goal, calendar, _shows_yes(transcript))

    def _shortfall(self, offers: Offers, goal: InferredGoal, calendar: Calendar | None, shows_yes: bool) -> int:
        traits, name = self.domain.traits, offers.name
        if name is None:
            return state.NO_OFFER
        details = {slot: value for slot, value in goal.last.constraints.items() if slot in self.domain.booking.details}
        books = bool(details) if traits.has_details else traits.books
        if books and not offers.booked:
            return state.NOT_BOOKED
        right_entity = all(self._meets(offers, name, *wanted) for wanted in goal.last.constraints.items())
        if not right_entity or self._truth.lacks(name) or (calendar and name not in calendar.free):
            return state.WRONG_ENTITY
        if offers.reservation and not details.items() <= offers.reservation.terms.items():
            return state.WRONG_DETAILS
        if offers.declined or (
            offers.booked and shows_yes and not (books and offers.booked_as_agreed and offers.accepted)
        ):
            return state.NOT_AGREED
        requests, answered = self._facts.intersection(goal.last.requests), offers.answers[name].keys()
        # A user who asked for nothing, where every goal has a request, was cut off or gave up.
        expects_request = self.domain.goals.requests[0] > 0 and not (traits.has_calendar or details or offers.booked)
        # It need not ask for what it is told anyway, which may be a slot that it had no wish about.
        wished = {slot for slot, value in goal.held[-1].items() if value != DONTCARE_TEXT}
        unasked = expects_request and not requests and not (answered & self._facts) - wished
        if unasked or requests - answered:
            return state.UNANSWERED
        if requests & offers.misanswered[name]:
            return state.WRONG_ANSWER
        if offers.is_deceived or offers.misled or any(offers.false.values()):
            return state.FALSEHOOD
        lacks_reference = books and offers.reservation and not offers.reservation.has_reference
        return state.NO_REFERENCE if lacks_reference else state.NO_REASON

    def _meets(self, offers: Offers, name: str, slot: str, value: str) -> bool:
        """A date, and whatever the database cannot tell, is judged by what the system said of it."""
        known = None if self.domain.traits.has_calendar else self._truth.holds(name, slot, value)
        said = offers.answers[name].get(slot, MISSING_TEXT)
        return (said == MISSING_TEXT or self._truth.implies(slot, said, value)) if known is None else known
