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
from dialogue_gym.tasks.state import WRONG_OFFER, CodedReply, Mind
from dialogue_gym.users.mlp.choices import DECISION_COUNT, OPTIONS, Draft, feasible_options, open_draft, read_reply
from dialogue_gym.users.mlp.inputs import FLAGS, INPUTS, NAMED_FLAGS, InputView, look
from dialogue_gym.users.mlp.prior import invent_turns, with_hindsight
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


class Gathered(NamedTuple):
    """A corpus's examples, with where each comes from."""

    examples: TurnExamples
    dialogue: np.ndarray  # the number of each example's dialogue
    real: np.ndarray  # false for a turn that is invented, or seen again in hindsight
    credible: np.ndarray  # false where the reply belies the goal that the turn was replayed with
    dialogues: int
    user_turns: int


def gather(
    domain: Domain, transcripts: Iterable[Transcript], prior_turns: int, seed: int, attention: str = "fitted"
) -> Gathered:
    """The feasible turns; again, with hindsight, those in which that gives the caller another goal; and the prior's.

    A corpus may leave values out of its goals. Its callers then seem to think of them as they speak, and never to see
    one of them wrong, whereas a simulated user has its values from the start.
    """
    parts, dialogues, user_turns = [], 0, 0
    for part in replay(domain, transcripts, attention=attention):
        lengths = [transcript.user_turns for transcript in part.transcripts]
        minds, dialogue = part.minds, dialogues + np.repeat(np.arange(len(lengths)), lengths)
        examples, covered = describe(domain, minds, part.replies)
        credible = (minds["situation"] != WRONG_OFFER) | _objects(minds, part.replies)
        parts.append((*examples, dialogue[covered], np.ones(covered.sum(), bool), credible[covered]))
        (again,) = replay(
            domain, [with_hindsight(domain, transcript) for transcript in part.transcripts], attention=attention
        )
        rows = np.flatnonzero(again.minds["goal"]["wanted"]["slots"] != minds["goal"]["wanted"]["slots"])
        examples, covered = describe(domain, again.minds[rows], again.replies[rows])
        rows, credible = rows[covered], (again.minds["wrong"] == 0) | _objects(again.minds, again.replies)
        parts.append((*examples, dialogue[rows], np.zeros(len(rows), bool), credible[rows]))
        if dialogues == 0:  # the prior does not grow with the corpus
            invented, replies, source = invent_turns(domain, part.transcripts, prior_turns, seed)
            examples, covered = describe(domain, invented, replies)
            parts.append((*examples, source[covered], np.zeros(covered.sum(), bool), np.ones(covered.sum(), bool)))
        dialogues, user_turns = dialogues + len(part.transcripts), user_turns + len(minds)
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    *fields, dialogue, real, credible = columns or [np.zeros(0, bool)] * (len(TurnExamples._fields) + 3)
    return Gathered(TurnExamples(*fields), dialogue, real, credible, dialogues, user_turns)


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
