"""Fitting noticing and leaving by likelihood, once the replies have been fitted.

Whether a caller noticed a flaw is hidden. A reply counts for noticing as far as the simulator makes it likelier
from a user who has noticed than from one who has not.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.records import Array, Floats
from dialogue_gym.domains.domain import Domain
from dialogue_gym.tasks.state import NO_FLAW, STAYING, CodedReply, Mind
from dialogue_gym.users.attention.callers import Callers, CallerType, tilted
from dialogue_gym.users.attention.fallible import FallibleSimulator
from dialogue_gym.users.attention.views import (
    GOODBYE,
    THANKFUL_GOODBYE,
    Views,
    both_views,
    chances_by_view,
    goodbye_chances,
)
from dialogue_gym.users.replay import replay

FEWEST_DIALOGUES = 200  # with a recorded goal; a corpus with fewer cannot show how calls fail
BORROWED = f"borrowed from DSTC2; a fit needs {FEWEST_DIALOGUES} dialogues that record their goal"
BORROWED_FOR_SETS = "borrowed from DSTC2, as in every fit to several domains"
_NOTICING_PRIOR, _LEAVING_PRIOR = 4.0, 60.0  # in turns; leaving is rare, so it takes many to learn of it
_ITERATIONS, _FOLDS, _MOST_FITTED_TYPES = 100, 4, 3
_LEAST_GAIN = 2.0  # nats over all held-out speakers, for each further type of caller


@dataclass(frozen=True)
class Trials:
    """The turns in which a caller could overlook something or leave. The last axis of each array is the turn."""

    flawed: np.ndarray
    may_leave: np.ndarray  # by view, like `replying`
    replying: np.ndarray  # the chance of the reply from a user who stays
    replies: Array[CodedReply]
    speaker: np.ndarray
    noticing_context: np.ndarray  # the simulator's own description of the turn, like `leaving_context`
    leaving_context: np.ndarray

    @property
    def thanks(self) -> float:
        """How many of the goodbyes that only an early leaver would say came with thanks."""
        early = self.replies["types"][~self.replying.any(0)]
        return float(((early == THANKFUL_GOODBYE).sum() + 1) / (np.isin(early, [GOODBYE, THANKFUL_GOODBYE]).sum() + 2))

    @property
    def goodbyes(self) -> np.ndarray:
        """The chance of each reply from a user who leaves."""
        return goodbye_chances(self.replies, self.thanks)


def gather_trials(
    user: FallibleSimulator,
    domain: Domain,
    transcripts: Iterable[Transcript],
    describe: Callable[[Array[Mind], Views], tuple[np.ndarray, np.ndarray]],
) -> Trials | None:
    """None if too few dialogues record their goal, as what a caller forgot or never told shows only against that."""
    speakers: dict[Any, int] = {}
    parts, dialogues, shown = [], 0, 0
    for part in replay(domain, filter(_records_goal, transcripts)):
        minds, views = part.minds, both_views(part.minds)
        names = [each.notes.get("speaker", (dialogues + n,)) for n, each in enumerate(part.transcripts)]
        numbers = [speakers.setdefault(name, len(speakers)) for name in names]
        replying = np.stack([user.reply_chances(seen, part.replies, with_changes=True) for seen in views.minds])
        flawed, may_leave = minds["flaw"] != NO_FLAW, views.plights["standing"] != STAYING
        explained = replying.any(0) | (may_leave.any(0) & (goodbye_chances(part.replies, 0.5) > 0))
        left_before = minds["last"]["types"] & GOODBYE != 0  # a goodbye that the system missed is said again
        speaker = np.repeat(numbers, [each.user_turns for each in part.transcripts])
        columns = flawed, may_leave, replying, part.replies, speaker, *describe(minds, views)
        telling = (flawed | may_leave.any(0)) & explained & ~left_before
        parts.append([column[..., telling] for column in columns])
        shown += int(telling.sum())
        dialogues += len(part.transcripts)
    if min(dialogues, shown) < FEWEST_DIALOGUES:
        return None
    joined: list[Any] = [np.concatenate(column, -1) for column in zip(*parts, strict=True)]
    return Trials(*joined)


def fit_tables(
    trials: Trials, noticing_shape: tuple[int, ...], leaving_shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """A table for each of the two chances, by EM.

    `noticing_context` gives each turn's weights over the first table, and `leaving_context` its cell in the second.
    """
    weights, cells, goodbyes = trials.noticing_context * trials.flawed, trials.leaving_context, trials.goodbyes
    noticing, leaving = np.full(len(weights), 0.5), np.full(np.prod(leaving_shape), 0.05)
    for _ in range(_ITERATIONS):
        notices, leaves = noticing @ weights, leaving[cells] * trials.may_leave
        views = np.stack(chances_by_view(notices, leaves, goodbyes, trials.replying))
        views /= views.sum(0)
        noticed = noticing * (weights @ (views[1] / np.maximum(notices, 1e-12)))
        overlooked = (1 - noticing) * (weights @ (views[0] / (1 - notices)))
        left = leaves * goodbyes / np.maximum(leaves * goodbyes + (1 - leaves) * trials.replying, 1e-300)
        exposed = views * trials.may_leave
        events, turns = (np.bincount(cells.ravel(), each.ravel(), len(leaving)) for each in (exposed * left, exposed))
        noticing = _smoothed(noticed, noticed + overlooked, noticing_shape, _NOTICING_PRIOR)
        leaving = _smoothed(events, turns, leaving_shape, _LEAVING_PRIOR)
    return noticing.reshape(noticing_shape), leaving.reshape(leaving_shape)


def table_stance(trials: Trials, noticing: Floats, leaving: Floats) -> tuple[np.ndarray, np.ndarray]:
    """The chances that the tables give in each trial."""
    return noticing.ravel() @ trials.noticing_context, leaving.ravel()[trials.leaving_context]


def fit_callers(trials: Trials, notices: np.ndarray, leaving: Floats) -> tuple[Callers, dict[str, Any]]:
    """The population, with as many types as raise the likelihood of held-out speakers; and the figures behind it."""
    from scipy.optimize import minimize  # slow to import
    from scipy.special import log_softmax, logsumexp

    goodbyes, leaving, speakers = trials.goodbyes, leaving * trials.may_leave, trials.speaker.max() + 1

    def by_speaker(logs: np.ndarray) -> np.ndarray:
        shares, *factors = logs.reshape(3, -1)
        chances = (
            sum(chances_by_view(tilted(notices, noticing), tilted(leaving, leaves), goodbyes, trials.replying))
            for noticing, leaves in np.exp(factors).T
        )
        totals = [np.bincount(trials.speaker, np.log(each), speakers) for each in chances]
        return logsumexp(log_softmax(shares)[:, None] + totals, 0)

    def fitted(types: int, seen: np.ndarray) -> np.ndarray:
        spread = np.linspace(-0.7, 0.7, types)
        start = np.concatenate([np.zeros(types), spread, -spread]) * (types > 1)
        loss = lambda logs: logs @ logs / 8 - by_speaker(logs)[seen].sum()  # noqa: E731
        return minimize(loss, start, method="L-BFGS-B", options={"ftol": 1e-7}).x if types > 1 else start

    fold, counts = np.arange(speakers) % _FOLDS, range(1, _MOST_FITTED_TYPES + 1)
    held_out = [sum(by_speaker(fitted(n, fold != k))[fold == k].sum() for k in range(_FOLDS)) for n in counts]
    best = max(counts, key=lambda types: held_out[types - 1] - _LEAST_GAIN * types)
    shares, *factors = fitted(best, fold >= 0).reshape(3, -1)
    rows = np.exp([log_softmax(shares), *factors]).round(4).clip(1e-4).T.tolist()
    types = [CallerType(share=share, noticing=noticing, leaving=leaves) for share, noticing, leaves in rows]
    figures = {
        "turns": len(notices),
        "speakers": int(speakers),
        "held_out_gain_by_types": np.round(np.subtract(held_out, held_out[0]), 1).tolist(),
    }
    return Callers(thanks=round(trials.thanks, 4), types=types), figures


def _records_goal(transcript: Transcript) -> bool:
    """Whether it gives the constraints that the caller began with."""
    goal = transcript.first_goal or transcript.goal
    return bool(goal and goal.constraints)


def _smoothed(events: np.ndarray, turns: np.ndarray, shape: tuple[int, ...], strength: float) -> np.ndarray:
    """Each cell's rate, drawn toward what it would be if each axis of the table multiplied the overall odds."""
    events, turns = events.reshape(shape), turns.reshape(shape)
    prior = np.full(shape, (events.sum() + 0.5) / (turns.sum() + 1))
    for axis in range(len(shape) if len(shape) > 1 else 0):
        others = tuple(other for other in range(len(shape)) if other != axis)
        seen, expected, total = (each.sum(others, keepdims=True) + 1 for each in (events, prior * turns, turns + 1))
        prior = tilted(prior, seen / (total - seen) * (total - expected) / expected)
    return ((events + strength * prior) / (turns + strength)).ravel()
