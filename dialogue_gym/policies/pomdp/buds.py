"""The learner of the BUDS manager: a natural actor-critic, whose policy is a softmax that is linear in the features."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax

from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.policies.learning.advantages import dialogue_advantages
from dialogue_gym.policies.learning.algorithms import Budget
from dialogue_gym.policies.pomdp.policy import PomdpPolicy, restore_manager
from dialogue_gym.policies.pomdp.training import Turns, train_manager
from dialogue_gym.policies.pomdp.view import BY_SLOT, OVERALL, View

ROUNDS = 100
STEP = (0.03, 0.002)  # the Kullback-Leibler divergence between one policy and the next, at the start and at the end
TRACE = 0.85  # the lambda of the critic's returns
DAMPING = 1e-3  # added to the Fisher matrix, so that what a round says little about moves little
CRITIC_MEMORY = 0.7  # what is left of a turn's weight in the critic's fit after each round


class Actor(NamedTuple):
    """The preference for an act adds up a bias, the overall features and those of its slot. All slots share weights."""

    overall: Floats  # (kinds, 1 + features)
    by_slot: Floats  # (kinds, features)

    def preferences(self, view: View) -> Floats:
        """By row, kind and slot. An act that is not allowed has minus infinity."""
        of_kinds = _with_bias(view.overall) @ self.overall.T
        return np.where(view.allowed, of_kinds[..., None] + self.by_slot @ view.by_slot.transpose(0, 2, 1), -np.inf)

    def choose(self, view: View) -> tuple[Ints, Ints]:
        """The likeliest kind for each row, and its likeliest slot."""
        chances = softmax(self.preferences(view), axis=(1, 2))
        kinds = chances.sum(axis=2).argmax(axis=1)
        return kinds, chances[np.arange(len(kinds)), kinds].argmax(axis=1)

    def shapes(self, kinds: int) -> list[tuple[int, ...]]:
        """Those that its arrays must have."""
        return [(kinds, 1 + len(OVERALL)), (kinds, len(BY_SLOT))]

    def scores(self, view: View, kinds: Ints, slots: Ints) -> Floats:
        """For each row, the gradient of the log-probability of its act: by `overall`, then by `by_slot`."""
        surprise = -softmax(self.preferences(view), axis=(1, 2))
        surprise[np.arange(len(kinds)), kinds, slots] += 1
        by_overall = surprise.sum(axis=2)[..., None] * _with_bias(view.overall)[:, None]
        return np.hstack([part.reshape(len(kinds), -1) for part in (by_overall, surprise @ view.by_slot)])


class NaturalActorCritic:
    """The weights that best predict the critic's advantages from the policy's scores are the natural gradient."""

    def __init__(self, overall: int, by_slot: int, kinds: int, rng: np.random.Generator) -> None:
        self._actor = Actor(np.zeros((kinds, 1 + overall), np.float32), np.zeros((kinds, by_slot), np.float32))
        self._rng, self._products, self._targets = rng, np.zeros((1 + overall,) * 2), np.zeros(1 + overall)

    def explore(self, view: View, done: float) -> tuple[Ints, Ints]:
        """Draw from the softmax."""
        preferences = self._actor.preferences(view)
        chances = softmax(preferences.reshape(len(preferences), -1), axis=1).cumsum(axis=1, dtype=float)
        drawn = (chances > self._rng.random((len(chances), 1)) * chances[:, -1:]).argmax(axis=1)
        return np.divmod(drawn, preferences.shape[2])

    def update(self, turns: Turns, done: float) -> None:
        """Take one step of a fixed divergence along the natural gradient."""
        advantages, scores = self._advantages(turns), self._actor.scores(turns.view, turns.kinds, turns.slots)
        fisher = (scores.T @ scores).astype(float) / len(scores) + DAMPING * np.eye(scores.shape[1])
        gradient = advantages.astype(np.float32) @ scores / len(scores)
        natural = solve(fisher, gradient, assume_a="pos")
        step = natural * np.sqrt(2 * np.interp(done, (0, 1), STEP) / (natural @ gradient + 1e-12))
        parts = np.split(step.astype(np.float32), [self._actor.overall.size])
        self._actor = Actor(*(old + part.reshape(old.shape) for old, part in zip(self._actor, parts, strict=True)))

    def chooser(self) -> Actor:
        """The actor."""
        return self._actor

    def _advantages(self, turns: Turns) -> Floats:
        """The critic is linear in the overall features, and is fitted to the returns of this and recent rounds."""
        features = _with_bias(turns.view.overall).astype(float)
        self._products = CRITIC_MEMORY * self._products + features.T @ features
        self._targets = CRITIC_MEMORY * self._targets + turns.returns() @ features
        values = features @ solve(self._products + np.eye(features.shape[1]), self._targets, assume_a="pos")
        return dialogue_advantages(turns.rows, turns.rewards, values, decay=TRACE)


def _with_bias(features: Floats) -> Floats:
    return np.hstack([np.ones((len(features), 1), np.float32), features])


def learn(options: dict[str, Any], seed: int, budget: Budget) -> PomdpPolicy:
    """The algorithm `buds`."""
    return train_manager(partial(NaturalActorCritic, len(OVERALL), len(BY_SLOT)), ROUNDS, options, seed, budget)


restore = partial(restore_manager, Actor)
