"""How a booking with details stands, and whether the system told the truth about it, from a transcript."""

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.domains.coded.database import FINAL, OPTION, REFUSED
from dialogue_gym.tasks.inference.goals import Content, GoalInference

_Key = tuple[str, frozenset[tuple[str, str]]]


class Reservation:
    """Where the transcript has no record of its `bookings`, the system is taken at its word."""

    def __init__(self, inference: GoalInference, transcript: Transcript) -> None:
        domain = inference.domain
        self._details, (self._reference, self._booking) = domain.booking.details, domain.slots[-2:]
        self._has_record = transcript.bookings is not None
        self._record: dict[_Key, set[str | None]] = {}
        for name, details, reference in transcript.bookings or ():
            spelt = frozenset(inference.spelling(*pair) for pair in details.items())
            key = inference.spelling(domain.slots[0].name, name)[1], spelt
            self._record.setdefault(key, set()).add(reference and reference.casefold())
        self.terms: dict[str, str] = {}
        self.stage: str | None = None
        self.as_agreed = self.has_reference = self.misled = False
        self.false: _Key | None = None  # the booking about which a falsehood stands

    @property
    def is_made(self) -> bool:
        return self.stage == self._booking.values[FINAL]

    def hear(self, name: str, is_new: bool, system: Content, accepted: bool) -> None:
        """Take in a turn about the entity `name`."""
        stated, (slot, stages) = system.stated, (self._booking.name, self._booking.values)
        terms = self.terms | {detail: stated[detail] for detail in self._details if detail in stated}
        terms = {detail: value for detail, value in terms.items() if value not in (DONTCARE_TEXT, MISSING_TEXT)}
        starts_afresh = is_new or terms != self.terms
        stage = stated.get(slot, None if starts_afresh else self.stage)
        if stage == stages[FINAL] and (slot, stage, False) in system.claims:
            stage = None
        if starts_afresh or stage != self.stage:
            self.as_agreed = self.has_reference = False
        self.terms, self.stage = terms, stage
        self.as_agreed |= accepted and slot in stated
        claims = [
            (about, value)
            for about, value, is_so in system.claims
            if is_so and (about == self._reference.name or (about == slot and value != stages[OPTION]))
        ]
        key = name, frozenset(terms.items())
        if not all(self._is_true(key, *claim) for claim in claims):
            self.misled, self.false = self.misled or self.false not in (None, key), key
        elif any(claim != (slot, stages[FINAL]) for claim in claims):
            self.has_reference, self.false = True, None if self.false == key else self.false

    def _is_true(self, key: _Key, slot: str, value: str) -> bool:
        if len(self.terms) < len(self._details) or (slot == self._reference.name and not self.is_made):
            return False
        answers = self._record.get(key, set())
        if slot == self._reference.name:
            return not self._has_record or value.casefold() in answers
        return not self._has_record or (None in answers if value == self._booking.values[REFUSED] else any(answers))
