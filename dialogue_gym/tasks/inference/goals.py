"""Inferring a user's goal, and its changes, from what was said."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT, Act, Item
from dialogue_gym.acts.coded import CONFIRM, DENY, INFORM, NAME, NO_SLOT, REQUEST, SELECT, TYPE_NAMES, UNKNOWN
from dialogue_gym.acts.transcript import Goal, Transcript
from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT, Domain
from dialogue_gym.domains.sets.model import one_domain

_REMEMBERED_ACTS = 2**15


class Content(NamedTuple):
    """An act in the ontology's own spelling. A value that the ontology lacks is kept, in lower case."""

    types: frozenset[str]
    stated: dict[str, str]
    checked: dict[str, str]
    denied: dict[str, str]
    asked: tuple[str, ...]
    checked_requests: tuple[str, ...]
    bare_dontcare: bool
    claims: tuple[tuple[str, str, bool], ...]  # every value stated (True) or denied (False), repeats included


class Change(NamedTuple):
    """A change of mind."""

    turn: int
    slot: str
    old: str
    new: str


@dataclass(frozen=True)
class InferredGoal:
    """`held[i]` has the constraints voiced up to and including the reply of turn i, `dontcare` among them."""

    first: Goal
    last: Goal
    held: list[dict[str, str]]
    changes: list[Change]


class GoalInference:
    """Works out users' goals from their acts, in the transcripts of one domain."""

    def __init__(self, domain: Domain) -> None:
        self.domain, self._codec = domain, Codec(one_domain(domain), strict=False)
        self._constraints = {slot.name for slot in domain.slots if slot.constraint}
        self.content = lru_cache(_REMEMBERED_ACTS)(self._content)

    def infer(self, transcript: Transcript) -> InferredGoal:
        """The user wants what it last stated or said yes to, until it denies that, and all that it asks for.

        The result has the `first` and `last` goal, the constraints `held` after each turn, and the `changes` of goal.
        """
        wanted: dict[str, str] = {}
        first: dict[str, str] = {}
        latest: dict[str, str] = {}
        requests: dict[str, None] = {}
        held, changes, question = [], [], self.content(())
        for number, turn in enumerate(transcript.turns):
            system, user = self.content(turn.system.items), self.content(turn.user.items if turn.user else ())
            if system.types != {"repeat"}:  # else the last question stands
                question = system
            voiced = _voiced(question, user)
            if self.domain.goals.named and NAME_SLOT in voiced:
                voiced[NAMED_SLOT] = voiced[NAME_SLOT]
            voiced = {slot: value for slot, value in voiced.items() if slot in self._constraints}
            changes += [
                Change(number, slot, latest[slot], new) for slot, new in voiced.items() if latest.get(slot, new) != new
            ]
            denied = _denied(question, user) | self._replaced(wanted, user)
            wanted = {slot: value for slot, value in wanted.items() if denied.get(slot) != value} | voiced
            latest |= voiced
            if not (changes and self.domain.traits.has_calendar):  # where a change means another date altogether
                first |= {slot: value for slot, value in voiced.items() if slot not in first}
            requests |= dict.fromkeys(user.asked + (question.checked_requests if "affirm" in user.types else ()))
            held.append(wanted)
        requests.pop(self.domain.slots[NAME].name, None)
        return InferredGoal(Goal(_cared(first), tuple(requests)), Goal(_cared(wanted), tuple(requests)), held, changes)

    def _replaced(self, wanted: dict[str, str], user: Content) -> dict[str, str]:
        """A user looks for an entity by its name or by its values, so stating either takes back the other."""
        if not self.domain.goals.named:
            return {}
        searched = self._constraints - {NAMED_SLOT, *self.domain.booking.details}
        stated = {slot for slot, value in user.stated.items() if value != DONTCARE_TEXT}
        gone = searched if stated & {NAME_SLOT, NAMED_SLOT} else {NAMED_SLOT} if stated & searched else set()
        return {slot: value for slot, value in wanted.items() if slot in gone and value != DONTCARE_TEXT}

    def first_goal(self, transcript: Transcript) -> Goal:
        """The corpus's own; else its final goal with each slot's first voiced value; else all from the acts."""
        if transcript.first_goal:
            return transcript.first_goal
        inferred = self.infer(transcript)
        if not transcript.goal:
            return inferred.first
        final = dict(self.spelling(*pair) for pair in transcript.goal.constraints.items())
        earliest = {slot: value for held in reversed(inferred.held) for slot, value in held.items()}
        changed = {change.slot for change in inferred.changes} & inferred.first.constraints.keys()
        earliest = {slot: value for slot, value in earliest.items() if slot in final or slot in changed}
        return Goal(final | earliest, transcript.goal.requests)

    def spelling(self, slot: str, value: str) -> tuple[str, str]:
        """The slot and value as the ontology spells them, or in lower case where it lacks them."""
        if (number := self._codec.slot_number(slot)) == NO_SLOT:
            return slot.casefold(), value.casefold()
        if (scale := scale_of(self.domain.slots[number])) and scale.read(value):
            return self.domain.slots[number].name, scale.spelt(value)
        known = self._codec.value_number(number, value)
        text = value.casefold() if known == UNKNOWN else str(self._codec.value_text(number, known))
        return self.domain.slots[number].name, text

    def _content(self, items: tuple[Item, ...]) -> Content:
        values: dict[int, dict[str, str]] = {INFORM: {}, CONFIRM: {}, DENY: {}}
        asked, checked_requests, types, bare_dontcare = [], [], set(), False
        claims: list[tuple[str, str, bool]] = []
        for item in items:
            for kind, number, _ in self._codec.encode(Act([item]), False):
                types.add(TYPE_NAMES[kind])
                if number == NO_SLOT:
                    bare_dontcare |= kind == INFORM and item.value is not None
                    continue
                slot = self.domain.slots[number].name
                if kind in (REQUEST, SELECT):
                    asked.append(slot)
                elif item.value is None:
                    checked_requests += [slot] * (kind == CONFIRM)
                elif kind in values:
                    values[kind][slot] = self.spelling(slot, item.value)[1]
                    claims += [(slot, values[kind][slot], kind == INFORM)] * (kind != CONFIRM)
        stated, checked, denied = values.values()
        return Content(
            frozenset(types),
            stated,
            checked,
            denied,
            tuple(asked),
            tuple(checked_requests),
            bare_dontcare,
            tuple(claims),
        )


def _voiced(question: Content, user: Content) -> dict[str, str]:
    voiced = {}
    if "affirm" in user.types and "negate" not in user.types:
        voiced = {slot: value for slot, value in question.checked.items() if value != MISSING_TEXT}
    if user.bare_dontcare and len(about := {*question.asked, *question.checked}) == 1:
        voiced[about.pop()] = DONTCARE_TEXT
    return voiced | user.stated


def _denied(question: Content, user: Content) -> dict[str, str]:
    """A plain no says which value is wrong only if a single one was checked."""
    refused = "negate" in user.types and len(question.checked) == 1 and not question.checked_requests
    return question.checked | user.denied if refused else user.denied


def _cared(constraints: dict[str, str]) -> dict[str, str]:
    return {slot: value for slot, value in constraints.items() if value != DONTCARE_TEXT}
