"""A corpus as training examples, made by the kernels that the simulator itself runs."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.jit import Array, allocate, stage
from dialogue_gym.domains.domain import Domain
from dialogue_gym.users.mlp.choices import DECISION_COUNT, DRAFT, OPTIONS, feasible_options, open_draft, read_reply
from dialogue_gym.users.mlp.inputs import FLAGS, INPUTS, NAMED_FLAGS, VIEW, look
from dialogue_gym.users.replay import replay

_EVERY_SLOT = -1


class Examples(NamedTuple):
    """Arrays of bool, with a row for each user turn that was feasible."""

    inputs: Array
    flags: Array  # by slot and flag
    feasible: Array  # by option, like `taken`
    taken: Array
    candidates: Array  # by kind and slot, like `idle` and `slots`
    idle: Array
    slots: Array

    def take(self, rows: Array) -> "Examples":
        return Examples(*(column[rows] for column in self))


class Gathered(NamedTuple):
    examples: Examples
    dialogue: Array  # the number of each example's dialogue
    dialogues: int
    user_turns: int


def gather(domain: Domain, transcripts: Iterable[Transcript]) -> Gathered:
    parts, openings, covered, dialogues = [], [], [], 0
    for part in replay(domain, transcripts):
        examples, feasible = describe(domain, part.minds, part.replies)
        parts.append(examples)
        openings.append(part.minds["turn"] == 0)
        covered.append(feasible)
        dialogues += len(part.transcripts)
    if not parts:
        return Gathered(Examples(*[np.zeros(0, bool)] * len(Examples._fields)), np.zeros(0, int), 0, 0)
    dialogue = np.cumsum(np.concatenate(openings)) - 1
    examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
    return Gathered(examples, dialogue[np.concatenate(covered)], dialogues, len(dialogue))


def describe(domain: Domain, minds: Array, replies: Array) -> tuple[Examples, Array]:
    """The examples among some replayed turns, and which turns those are."""
    turns, slots = len(minds), len(domain.slots)
    inputs = np.zeros((turns, len(INPUTS) + slots * len(NAMED_FLAGS)), bool)
    flagged, drafts, covered = np.zeros((turns, len(FLAGS)), np.int64), allocate(DRAFT, turns), np.zeros(turns, bool)
    _describe(domain.task == "schedule", minds, replies, allocate(VIEW, 1), inputs, flagged, drafts, covered)
    examples = Examples(
        inputs,
        _members(flagged, slots).transpose(0, 2, 1),
        *(_members(drafts[name], len(OPTIONS)) for name in ("feasible", "taken")),
        *(_members(drafts[name], slots) for name in ("candidates", "idle", "slots")),
    )
    return examples.take(covered), covered


def _members(sets: Array, limit: int) -> Array:
    return sets[..., None] >> np.arange(limit) & 1 == 1


@stage
def _describe(
    schedule: bool,
    minds: Array,
    replies: Array,
    views: Array,
    inputs: Array,
    flagged: Array,
    drafts: Array,
    covered: Array,
) -> None:
    view = views[0]
    for turn in range(len(minds)):
        mind, draft = minds[turn], drafts[turn]
        look(mind, _EVERY_SLOT, view)
        for index in range(view.count):
            inputs[turn, view.active[index]] = True
        for flag in range(flagged.shape[1]):
            flagged[turn, flag] = view.flagged[flag]
        open_draft(mind, schedule, draft)
        covered[turn] = read_reply(mind, replies[turn], draft)
        feasible = 0
        for decision in range(DECISION_COUNT):
            feasible |= feasible_options(draft, decision)
        draft.feasible = feasible
