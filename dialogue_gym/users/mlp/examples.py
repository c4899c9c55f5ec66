"""A corpus as training examples, made by the kernels that the simulator itself runs."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dialogue_gym.acts.coded import REQALTS
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.bits import bit
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Array, Bools, Ints, allocate
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.tasks.state import WRONG_OFFER, CodedReply, Mind
from dialogue_gym.users.lessons import Lesson, Lessons, fitted_slots
from dialogue_gym.users.mlp.choices import DECISION_COUNT, OPTIONS, Draft, feasible_options, open_draft, read_reply
from dialogue_gym.users.mlp.inputs import FLAGS, FLAGS_OF_ONE_DOMAIN, INPUTS, NAMED_FLAGS, InputView, look
from dialogue_gym.users.mlp.prior import borrow_turns, invent_turns, with_hindsight
from dialogue_gym.users.replay import replay

_EVERY_SLOT = -1


class TurnExamples(NamedTuple):
    """Arrays of bool, with a row for each user turn that was feasible."""

    inputs: Bools
    flags: Bools  # by slot and flag
    feasible: Bools  # by option, like `taken`
    taken: Bools
    candidates: Bools  # by kind and slot, like `idle` and `slots`
    idle: Bools
    slots: Bools

    def take(self, rows: np.ndarray | slice) -> "TurnExamples":
        """These rows alone."""
        return TurnExamples(*(column[rows] for column in self))

    def spread(self, places: Ints, slots: int) -> "TurnExamples":
        """With slot n in place `places[n]`, among so many."""

        def moved(column: Bools, axis: int) -> Bools:
            wider = np.zeros((*column.shape[:axis], slots, *column.shape[axis + 1 :]), bool)
            np.moveaxis(wider, axis, 0)[places] = np.moveaxis(column, axis, 0)
            return wider

        shared, named = np.split(self.inputs, [len(INPUTS)], 1)
        named = moved(named.reshape(len(named), len(places), len(NAMED_FLAGS)), 1)
        inputs = np.hstack([shared, named.reshape(len(named), slots * len(NAMED_FLAGS))])
        by_kind = (moved(column, 2) for column in (self.candidates, self.idle, self.slots))
        return TurnExamples(inputs, moved(self.flags, 1), self.feasible, self.taken, *by_kind)


class Gathered(NamedTuple):
    """A corpus's examples, with where each comes from."""

    examples: TurnExamples
    dialogue: np.ndarray  # the number of each example's dialogue
    real: np.ndarray  # false for a turn that is invented, or seen again in hindsight
    credible: np.ndarray  # false where the reply belies the goal that the turn was replayed with
    dialogues: int
    user_turns: int
    shown: int  # the turns that the fit could learn from, feasible or not


def gather(
    domain: Domain | DomainSet,
    transcripts: Iterable[Transcript],
    prior_turns: int,
    seed: int,
    attention: str = "fitted",
) -> Gathered:
    """The feasible turns and the prior's. In a set, each leg of a call counts as a dialogue."""
    lessons, parts, done, shown, met = Lessons(domain, transcripts, attention), [], 0, 0, set()
    slots, is_set = len(fitted_slots(domain)), isinstance(domain, DomainSet)
    for lesson in lessons:
        lengths = [transcript.user_turns for transcript in lesson.transcripts]
        dialogue = done + np.repeat(np.arange(len(lengths)), lengths)
        credible = (lesson.minds["situation"] != WRONG_OFFER) | _objects(lesson.minds, lesson.replies)
        batches = [_Batch(lesson.minds, lesson.replies, dialogue, credible, True).take(lesson.shown)]
        if not is_set:
            batches.append(_in_hindsight(lesson, dialogue, attention))
        if id(lesson.domain) not in met:  # the prior does not grow with the corpus
            met.add(id(lesson.domain))
            invent = borrow_turns if is_set else invent_turns
            minds, replies, source = invent(lesson.domain, lesson.transcripts, prior_turns, seed)
            batches.append(_Batch(minds, replies, done + source, np.ones(len(source), bool), False))
        for batch in batches:
            examples, covered = describe(lesson.domain, batch.minds, batch.replies)
            real = np.full(covered.sum(), batch.is_real)
            parts.append(
                (*examples.spread(lesson.places, slots), batch.dialogue[covered], real, batch.credible[covered])
            )
        done, shown = done + len(lesson.transcripts), shown + int(lesson.shown.sum())
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    *fields, dialogue, real, credible = columns or [np.zeros(0, bool)] * (len(TurnExamples._fields) + 3)
    examples = TurnExamples(*fields)
    examples = examples if is_set else examples._replace(flags=examples.flags[..., :FLAGS_OF_ONE_DOMAIN])
    return Gathered(examples, dialogue, real, credible, lessons.dialogues, lessons.user_turns, shown)


class _Batch(NamedTuple):
    minds: Array[Mind]
    replies: Array[CodedReply]
    dialogue: np.ndarray
    credible: np.ndarray
    is_real: bool

    def take(self, rows: np.ndarray) -> "_Batch":
        return _Batch(self.minds[rows], self.replies[rows], self.dialogue[rows], self.credible[rows], self.is_real)


def _in_hindsight(lesson: Lesson, dialogue: np.ndarray, attention: str) -> _Batch:
    """Once more, the turns in which hindsight gives the caller another goal.

    A corpus may leave values out of its goals. Its callers then seem to think of them as they speak, and never to see
    one of them wrong, whereas a simulated user has its values from the start.
    """
    completed = [with_hindsight(lesson.domain, transcript) for transcript in lesson.transcripts]
    (again,) = replay(lesson.domain, completed, attention=attention)
    credible = (again.minds["wrong"] == 0) | _objects(again.minds, again.replies)
    differs = again.minds["goal"]["wanted"]["slots"] != lesson.minds["goal"]["wanted"]["slots"]
    return _Batch(again.minds, again.replies, dialogue, credible, False).take(differs)


def _objects(minds: Array[Mind], replies: Array[CodedReply]) -> np.ndarray:
    """A caller who goes along with a wrong value most likely saw none: it was near enough, or not yet wanted."""
    corrects = minds["wrong"] & (replies["inform"] | replies["deny"]) != 0
    return corrects | (replies["types"] & bit(REQALTS) != 0)


def describe(domain: Domain, minds: Array[Mind], replies: Array[CodedReply]) -> tuple[TurnExamples, np.ndarray]:
    """The examples among some replayed turns, and which turns those are."""
    turns, slots = len(minds), len(domain.slots)
    inputs = np.zeros((turns, len(INPUTS) + slots * len(NAMED_FLAGS)), bool)
    flagged, drafts, covered = np.zeros((turns, len(FLAGS)), np.int64), allocate(Draft, turns), np.zeros(turns, bool)
    _describe(minds, replies, allocate(InputView, 1), inputs, flagged, drafts, covered)
    examples = TurnExamples(
        inputs,
        _members(flagged, slots).transpose(0, 2, 1),
        *(_members(drafts[name], len(OPTIONS)) for name in ("feasible", "taken")),
        *(_members(drafts[name], slots) for name in ("candidates", "idle", "slots")),
    )
    return examples.take(covered), covered


def _members(sets: np.ndarray, limit: int) -> np.ndarray:
    return sets[..., None] >> np.arange(limit) & 1 == 1


@stage
def _describe(
    minds: Array[Mind],
    replies: Array[CodedReply],
    views: Array[InputView],
    inputs: Bools,
    flagged: Ints,
    drafts: Array[Draft],
    covered: Bools,
) -> None:
    """Write each turn's inputs, and the choices that its reply made."""
    view = views[0]
    for turn in range(len(minds)):
        mind, draft = minds[turn], drafts[turn]
        look(mind, _EVERY_SLOT, view)
        for index in range(view.count):
            inputs[turn, view.active[index]] = True
        for flag in range(flagged.shape[1]):
            flagged[turn, flag] = view.flagged[flag]
        open_draft(mind, draft)
        covered[turn] = read_reply(mind, replies[turn], draft)
        feasible = 0
        for decision in range(DECISION_COUNT):
            feasible |= feasible_options(draft, decision)
        draft.feasible = feasible
