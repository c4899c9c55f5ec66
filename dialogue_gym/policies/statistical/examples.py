"""A corpus as examples: each situation that the system was in, and the class of its answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import MAX_HYPOTHESES, NAME, NO_SLOT, SystemAct, UserAct
from dialogue_gym.acts.digest import Digest, digest
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.bits import has, lowest
from dialogue_gym.compiled.jit import SKIP, START, TALK, kernel, stage
from dialogue_gym.compiled.records import Array, Ints, allocate, as_records
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import OPTION, Ontology
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError
from dialogue_gym.policies.statistical.situations import Situation, situations_of
from dialogue_gym.system import acting
from dialogue_gym.system.recording import Exchanges
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.state import SystemState
from dialogue_gym.system.summary import SummaryActions

TRACKER = "focus"  # the register holds the confidences as they were heard
_DIALOGUES_AT_ONCE = 1000
_NO_KIND = -1


class Answer(NamedTuple):
    """A class: the corpus's label for a system turn, and the summary action that says the same, if one does."""

    label: str
    action: str | None


@dataclass(frozen=True)
class Examples:
    """Every system turn but the greeting. `classes` indexes `answers`, and `dialogues` counts from 0."""

    domain: Domain
    answers: Sequence[Answer]
    situations: Array[Situation]
    classes: Ints
    actions: Ints  # the summary action of each, or -1
    dialogues: Ints
    notes: Ints  # what `read_examples` was asked to note
    in_set: bool = False

    def __len__(self) -> int:
        return len(self.classes)

    def where(self, chosen: np.ndarray) -> Self:
        """The turns that a mask or an array of indices picks."""
        columns = ("situations", "classes", "actions", "dialogues", "notes")
        return replace(self, **{name: getattr(self, name)[chosen] for name in columns})


def read_examples(
    domain: Domain,
    transcripts: Iterable[Transcript],
    note: Callable[[SystemSide], np.ndarray] | None = None,
    in_set: bool = False,
) -> Examples:
    """A turn without an n-best list is heard right, for sure. `note(system)` gives a row to keep with each example.

    In a domain of a set, answers are also classed as `describe` and `answer_ask`.
    """
    answers: dict[Answer, int] = {}
    parts = []
    for system, numbers, labels in _decisions(domain, transcripts, in_set):
        assert isinstance(system.actions, SummaryActions)
        actions, names, count = np.zeros(len(numbers), np.int64), [*system.actions.names, None], len(numbers)
        said = allocate(Digest, 1)
        _recognise(system.db.ontology, system.actions.numbers, system.systems, system.acts, said, actions)
        classes = [
            answers.setdefault(Answer(label or names[action] or "other", names[action]), len(answers))
            for label, action in zip(labels, actions.tolist(), strict=True)
        ]
        notes = note(system)[:count].copy() if note else np.empty((count, 0), np.uint8)
        parts.append((situations_of(system)[:count].copy(), np.array(classes), actions, numbers, notes))
    if not parts:
        raise InputError("the corpus has no system turn after a greeting, so there is no answer to learn")
    situations, classes_met, actions, numbers, notes = map(np.concatenate, zip(*parts, strict=True))
    return Examples(
        domain, list(answers), as_records(situations, Situation), classes_met, actions, numbers, notes, in_set
    )


def _decisions(
    domain: Domain, transcripts: Iterable[Transcript], in_set: bool
) -> Iterator[tuple[SystemSide, np.ndarray, list[Any]]]:
    """The system side, whose first rows have just chosen `acts`; each row's dialogue number; the acts' labels."""
    codec, remaining, done = Codec(domain, strict=False), iter(transcripts), 0
    while part := list(islice(remaining, _DIALOGUES_AT_ONCE)):
        exchanges, size = Exchanges(codec, part, MAX_HYPOTHESES, truth=True), len(part)
        shared = np.zeros(size, np.int8), allocate(CodedCalendar, size), allocate(UserAct, size, MAX_HYPOTHESES)
        system = SystemSide(
            domain,
            *shared,
            observation="register",
            actions="summary",
            tracker=TRACKER,
            interface=1 + in_set,
            in_set=in_set,
        )
        for turn, step in enumerate(exchanges.steps()):
            count = step.stop - step.start
            system.phase[:count], system.phase[count:] = TALK if turn else START, SKIP
            system.acts[:count], system.nbest[:count] = exchanges.acts[step], exchanges.nbest[step]
            if turn:
                labels = [transcript.turns[turn].label for transcript in exchanges.transcripts[:count]]
                yield system, done + exchanges.order[:count], labels
            system.listen()
        done += size


@stage
def _recognise(
    ontology: Ontology,
    numbers: Ints,
    systems: Array[SystemState],
    acts: Array[SystemAct],
    said: Array[Digest],
    actions: Ints,
) -> None:
    """The summary action nearest to each act, or -1. `systems` has not taken the acts in yet."""
    for row in range(len(actions)):
        digest(acts[row], False, said[0])
        kind, slot = _action_of(ontology, systems[row], said[0])
        if kind == acting.OFFER or kind == acting.ANSWER:
            kind, slot = _fuller_action(ontology, numbers, systems[row], said[0], kind)
        actions[row] = -1 if kind == _NO_KIND else numbers[kind, max(slot, 0)]


@kernel
def _fuller_action(ontology: Ontology, numbers: Ints, system: SystemState, said: Digest, kind: int) -> tuple[int, int]:
    """For an offer or answer that also asks, or tells more than was wanted, where there is an action for that.

    There, `answer` can also offer, so it stands for any turn that informs while a request is open: labels miss facts.
    """
    if numbers[acting.DESCRIBE, 0] < 0:
        return kind, NO_SLOT
    asked = said.asked & ontology.constraints & ~system.settled if has(said.types, coded.REQUEST) else 0
    if asked and numbers[acting.ANSWER_ASK, lowest(asked)] >= 0:
        return acting.ANSWER_ASK, lowest(asked)
    attributes = said.shown & ontology.constraints & ~ontology.details & ~system.wanted.slots & ~system.pending
    return acting.DESCRIBE if attributes else acting.ANSWER if system.pending & ~ontology.booking else kind, NO_SLOT


@kernel
def _action_of(ontology: Ontology, system: SystemState, said: Digest) -> tuple[int, int]:
    types, traits = said.types, ontology.traits
    proposes, implied = (said.shown & ontology.booking) != 0, has(types, coded.CONFREQ)
    if proposes and said.value[lowest(ontology.booking)] != OPTION:
        return acting.BOOK, NO_SLOT
    if said.shown or has(said.stated, NAME):
        another = has(said.stated, NAME) and said.value[NAME] != system.offered
        if has(types, coded.DENY) or (another and (system.alternative > 0.5 or system.must_move_on)):
            return acting.ALTERNATIVE, NO_SLOT
        # A query that finds nothing was still made for the sake of an answer.
        facts = 0 if said.name == coded.NONE else said.shown & ontology.requestable
        answers = system.pending if traits.objectives_first else system.pending & facts
        return acting.ANSWER if answers and not proposes else acting.OFFER, NO_SLOT
    if said.asked:
        kind = acting.SELECT if has(types, coded.SELECT) else acting.CONFREQ if implied else acting.REQUEST
        return kind, lowest(said.asked)
    if said.checked:
        return acting.MIXED if implied and traits.confirms_requests else acting.CONFIRM, lowest(said.checked)
    if said.checked_requests:
        return acting.CONFIRM_REQUEST, lowest(said.checked_requests)
    if has(types, coded.BYE):
        return acting.BYE, NO_SLOT
    if has(types, coded.REPEAT):
        return acting.REPEAT, NO_SLOT
    return acting.REQMORE if has(types, coded.REQMORE) else _NO_KIND, NO_SLOT
