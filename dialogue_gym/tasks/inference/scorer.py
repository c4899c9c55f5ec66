"""The second scorer of CLASSiC D3.4: the verdict on a dialogue whose goal is not given."""

from dialogue_gym.acts.act import MISSING_TEXT
from dialogue_gym.acts.transcript import SUCCESS_BONUS, Calendar, Outcome, Transcript
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import unknown
from dialogue_gym.tasks import state
from dialogue_gym.tasks.conduct import lapses_by_name
from dialogue_gym.tasks.inference.conduct import ConductCounter
from dialogue_gym.tasks.inference.goals import GoalInference, InferredGoal
from dialogue_gym.tasks.inference.offers import Offers, follow_offers
from dialogue_gym.tasks.inference.truth import Truth
from dialogue_gym.tasks.prices import SCORINGS


class ActScorer:
    """Judges whether a dialogue succeeded from its acts alone, so it can score a real call.

    Checks the last offer against the inferred goal: by the database, or without one by the system's own words.
    `scoring` is as for an environment.
    """

    def __init__(self, domain: Domain, scoring: str = "caller") -> None:
        if scoring not in SCORINGS:
            raise unknown("scoring", scoring, SCORINGS)
        self.scoring, self._counter = scoring, ConductCounter(domain)
        self.domain, self.inference = domain, GoalInference(domain)
        self._truth = Truth(domain)
        of_booking = domain.booking_slot, domain.reference_slot
        self._facts = {name for number, name in enumerate(domain.slot_names) if number not in of_booking}
        self._facts -= {*domain.booking.details}

    def score(self, transcript: Transcript, goal: InferredGoal | None = None) -> Outcome:
        """The outcome, with its `success`, `score`, `classic_score`, `lapses`, `turns` and `reason`.

        Reads only the acts, and the system's calendar or bookings. `goal` saves inferring it again.
        """
        turns, last = len(transcript.turns) - 1, transcript.turns[-1]
        goodbye = "bye" in last.system.types or (last.user is not None and "bye" in last.user.types)
        if not goodbye and turns >= self.domain.max_turns:
            reason = state.TURN_LIMIT
        else:
            goal = goal or self.inference.infer(transcript)
            calendar = self._truth.calendar = transcript.system_calendar
            reason = self._shortfall(follow_offers(self.inference, self._truth, transcript, goal), goal, calendar)
        success = reason == state.NO_REASON
        conduct, prices = self._counter.count(transcript)[0], SCORINGS[self.scoring]
        charges = prices.lapse * conduct["lapses"].sum()
        charges += prices.value * conduct["unasked_values"] + prices.detail * conduct["unasked_details"]
        score = float(SUCCESS_BONUS * success - turns - charges)
        return Outcome(success, score, turns, state.REASONS[reason] or None, lapses_by_name(conduct), self.scoring)

    def lapses(self, transcript: Transcript) -> list[str | None]:
        """For each turn, the name of its lapse, or None."""
        return self._counter.count(transcript)[1]

    def _shortfall(self, offers: Offers, goal: InferredGoal, calendar: Calendar | None) -> int:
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
        if offers.declined or (offers.booked and not (books and offers.booked_as_agreed and offers.accepted)):
            return state.NOT_AGREED
        requests, answered = self._facts.intersection(goal.last.requests), offers.answers[name].keys()
        # A user who asked for nothing, where every goal has a request, was cut off or gave up.
        expects_request = self.domain.goals.requests[0] > 0 and not (traits.has_calendar or details)
        unasked = expects_request and not requests and not (answered & self._facts) - goal.held[-1].keys()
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
