"""The second scorer of CLASSiC D3.4: the verdict on a dialogue whose goal is not given."""

from datetime import timedelta

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT
from dialogue_gym.acts.transcript import Calendar, Outcome, Transcript
from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH, DAY_OF_WEEK, MONTH, TIME, WEEK, half_day_of
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, Domain
from dialogue_gym.tasks import state
from dialogue_gym.tasks.inference.goals import GoalInference, InferredGoal
from dialogue_gym.tasks.inference.offers import Offers, follow_offers
from dialogue_gym.tasks.scorer import SUCCESS_BONUS


class ActScorer:
    """Judges whether a dialogue succeeded from its acts alone, so it can score a real call.

    Checks the last offer against the inferred goal: by the database, or without one by the system's own words.
    """

    def __init__(self, domain: Domain) -> None:
        self.domain, self.inference = domain, GoalInference(domain)
        self._entities = {name: row for row, name in enumerate(domain.slots[0].values[: len(domain.cells)])}
        self._slots = {slot.name: number for number, slot in enumerate(domain.slots) if number != domain.booking_slot}
        self._more: dict[tuple[int, int], list[int]] = {}
        for entity, slot, value in domain.more_cells.tolist():
            self._more.setdefault((entity, slot), []).append(value)

    def score(self, transcript: Transcript, goal: InferredGoal | None = None) -> Outcome:
        """The outcome, with its `success`, `score`, `turns` and `reason`.

        Reads only the acts and the system's calendar. `goal` saves inferring it again.
        """
        turns, last = len(transcript.turns) - 1, transcript.turns[-1]
        goodbye = "bye" in last.system.types or (last.user is not None and "bye" in last.user.types)
        if not goodbye and turns >= self.domain.max_turns:
            reason = state.TURN_LIMIT
        else:
            goal = goal or self.inference.infer(transcript)
            reason = self._shortfall(follow_offers(self.inference, transcript, goal), goal, transcript.system_calendar)
        success = reason == state.NO_REASON
        return Outcome(success, float(SUCCESS_BONUS * success - turns), turns, state.REASONS[reason] or None)

    def _shortfall(self, offers: Offers, goal: InferredGoal, calendar: Calendar | None) -> int:
        traits, name = self.domain.traits, offers.name
        if name is None:
            return state.NO_OFFER
        if traits.books and not offers.booked:
            return state.NOT_BOOKED
        requests = [slot for slot in goal.last.requests if slot in self._slots]
        answers = offers.latest if traits.answers_carry_constraints else offers.answers.get(name, {})
        counted = [answers[slot] for slot in requests if slot in answers]
        if traits.answers_carry_constraints:
            lookups = [answer.lookup for answer in counted] or [offers.lookup]
            right_entity = all(self._looked_up_for(shown, goal) for shown in lookups)
        else:
            right_entity = all(self._meets(offers, name, *wanted) for wanted in goal.last.constraints.items())
        if not right_entity or (calendar and name not in calendar.free):
            return state.WRONG_ENTITY
        if offers.declined or (traits.books and not (offers.booked_as_agreed and offers.accepted)):
            return state.NOT_AGREED
        # A user who asked for nothing, where every goal has a request, was cut off or gave up.
        expects_request = self.domain.goals.requests[0] > 0 and not traits.has_calendar
        unasked = expects_request and not requests and not (answers.keys() & self._slots.keys()) - goal.held[-1].keys()
        if unasked or len(counted) < len(requests):
            return state.UNANSWERED
        if any(self._holds(answers[slot].name, slot, answers[slot].value) is False for slot in requests):
            return state.WRONG_ANSWER
        for about in {name, *(answer.name for answer in counted)}:
            for slot, claims in offers.claims[about].items():
                if any(self._holds(about, slot, value) == (not is_so) for value, is_so in claims):
                    return state.WRONG_ANSWER if slot in requests else state.FALSEHOOD
        if calendar and traits.has_calendar and self._misdated(offers, name, calendar):
            return state.FALSEHOOD
        for wanted, excepted in offers.denials:
            others = (other for other in self._entities if other not in excepted)
            cared = [pair for pair in wanted.items() if pair[1] != DONTCARE_TEXT]
            if any(all(self._holds(other, *pair) for pair in cared) for other in others):
                return state.FALSEHOOD
        return state.NO_REASON

    def _holds(self, name: str, slot: str, value: str) -> bool | None:
        """None where the database cannot tell."""
        if (entity := self._entities.get(name)) is None or (number := self._slots.get(slot)) is None:
            return None
        cells = [int(self.domain.cells[entity, number]), *self._more.get((entity, number), ())]
        values = self.domain.slots[number].values
        return value in [MISSING_TEXT if cell == EMPTY_CELL else values[cell] for cell in cells]

    def _misdated(self, offers: Offers, name: str, calendar: Calendar) -> bool:
        """Whether something false stands about the half day."""
        days, time = divmod(half_day_of(calendar.start.toordinal(), name), 2)
        day, week = calendar.start + timedelta(days), (calendar.start.weekday() + days) // 7
        cells = {WEEK: week, DAY_OF_WEEK: day.weekday(), DAY_OF_MONTH: day.day - 1, MONTH: day.month - 1, TIME: time}
        facts = {self.domain.slots[at].name: self.domain.slots[at].values[cell] for at, cell in cells.items()}
        facts[NAME_SLOT] = name
        claims = offers.claims[name]
        return any((value == fact) != is_so for slot, fact in facts.items() for value, is_so in claims.get(slot, ()))

    def _meets(self, offers: Offers, name: str, slot: str, value: str) -> bool:
        """What cannot be checked is taken as true."""
        if (known := self._holds(name, slot, value)) is not None:
            return known
        return all(said in (value, MISSING_TEXT) for said, is_so in offers.claims[name].get(slot, ()) if is_so)

    def _looked_up_for(self, shown: dict[str, str], goal: InferredGoal) -> bool:
        """Only a system with a database is held to the goal's constraints, no more and no fewer."""
        wanted = goal.last.constraints
        for slot in self.domain.slots if self._entities else ():
            if slot.name in wanted and slot.name not in shown:
                return False
            unwanted = slot.constraint and slot.name not in wanted and slot.name not in goal.last.requests
            if unwanted and shown.get(slot.name, DONTCARE_TEXT) not in (slot.default, DONTCARE_TEXT):
                return False
        return all(shown.get(slot, value) in (value, MISSING_TEXT) for slot, value in wanted.items())
