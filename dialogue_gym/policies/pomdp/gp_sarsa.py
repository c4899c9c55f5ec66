"""Sparse GP-SARSA: a Gaussian process over the value of each kind of act, explored by sampling from its posterior.

GP-SARSA takes each reward for the difference between two successive values, with noise that is the difference between
two successive errors. Over a whole dialogue that is the same as regression on the returns with independent errors,
which is how it is computed here: a round of dialogues at a time.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag

from dialogue_gym.acts.coded import NO_SLOT
from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.policies.learning.algorithms import Budget
from dialogue_gym.policies.pomdp.policy import PomdpPolicy, best_kinds, restore_manager, squared_distances
from dialogue_gym.policies.pomdp.training import Turns, train_manager
from dialogue_gym.policies.pomdp.view import OVERALL, View

ROUNDS = 200
WIDTH = 4.0  # of the Gaussian kernel
NOISE = 6.0  # the variance of a return around its value, over the prior variance of the value
NOVELTY = 0.02  # a belief joins the dictionary if that leaves more than this share of its prior variance unexplained
MOST_POINTS = 300  # in the dictionary of each kind
BOLDNESS = (1.0, 0.3)  # exploration draws from the posterior with its deviation times this, at the start and the end


def similarities(beliefs: Floats, points: Floats) -> Floats:
    """The kernel, between beliefs and points that are both scaled already."""
    return np.exp(-0.5 * squared_distances(beliefs, points))


class PosteriorMean(NamedTuple):
    """The value of a kind is a weighted sum of the belief's similarities to the points."""

    scales: Floats
    points: Floats
    weights: Floats  # (points, kinds)

    def choose(self, view: View) -> tuple[Ints, Ints]:
        """The best kind and slot for each row."""
        return best_kinds(similarities(view.overall * self.scales, self.points) @ self.weights, view)

    def shapes(self, kinds: int) -> list[tuple[int, ...]]:
        """Those that its arrays must have."""
        return [(len(OVERALL),), (len(self.points), len(OVERALL)), (len(self.points), kinds)]


class SparseProcess:
    """Regression with a prior variance of one, on what a dictionary of points can express.

    The similarities to the points, whitened, are features whose weights have a standard normal prior. A new point adds
    a feature and leaves the others as they are, so the sums over past returns stay valid.
    """

    def __init__(self, features: int) -> None:
        self.points, self._whitener = np.empty((0, features)), np.empty((0, 0))
        self._products, self._sums = np.empty((0, 0)), np.empty((0, 2))  # of features, with returns and with ones
        self.solve(0.0)

    def add(self, beliefs: Floats, returns: Floats) -> None:
        """Take in these returns. `solve` then gives the posterior."""
        features: Floats = similarities(beliefs, self.points) @ self._whitener
        while len(self.points) < MOST_POINTS and (novel := 1 - np.square(features).sum(axis=1) > NOVELTY).any():
            features = self._add_point(beliefs, features, int(novel.argmax()))
        self._products += features.T @ features
        self._sums += features.T @ np.column_stack([returns, np.ones(len(returns))])

    def solve(self, prior_mean: float) -> None:
        """Set `weights`, by which similarities give the posterior mean less `prior_mean`."""
        identity = np.eye(len(self.points))
        root = np.linalg.inv(np.linalg.cholesky(identity + self._products / NOISE))
        covariance = root.T @ root
        self.weights = self._whitener @ (covariance @ (self._sums @ (1, -prior_mean))) / NOISE
        self._explained = self._whitener @ (identity - covariance) @ self._whitener.T

    def posterior(self, beliefs: Floats) -> tuple[Floats, Floats]:
        """The mean less the prior's, and the standard deviation."""
        similar = similarities(beliefs, self.points)
        variances = 1 - ((similar @ self._explained) * similar).sum(axis=1)
        return similar @ self.weights, np.sqrt(np.maximum(variances, 0))

    def _add_point(self, beliefs: Floats, features: Floats, at: int) -> Floats:
        """One step of a Cholesky factorisation. Return the features with the new one."""
        known = features[at]
        residue = np.sqrt(1 - known @ known)
        column = np.append(-self._whitener @ known, 1) / residue
        self._whitener, self._products = np.pad(self._whitener, (0, 1)), np.pad(self._products, (0, 1))
        self._whitener[:, -1], self._sums = column, np.pad(self._sums, ((0, 1), (0, 0)))
        self.points = np.vstack([self.points, beliefs[at]])
        new = (similarities(beliefs, self.points[-1:])[:, 0] - features @ known) / residue
        return np.column_stack([features, new])


class GpSarsa:
    """The kinds are independent. Their prior has the mean and variance of the returns so far, whatever the reward."""

    def __init__(self, scales: Floats, kinds: int, rng: np.random.Generator) -> None:
        self._scales, self._rng, self._processes = scales, rng, [SparseProcess(len(scales)) for _ in range(kinds)]
        self._moments, self._deviation = np.zeros(3), 1.0

    def explore(self, view: View, done: float) -> tuple[Ints, Ints]:
        """The kind whose value is highest in a draw from the posterior."""
        beliefs, values = view.overall * self._scales, self._rng.standard_normal(view.suggested.shape)
        values *= self._deviation * np.interp(done, (0, 1), BOLDNESS)
        for kind in np.flatnonzero((view.suggested != NO_SLOT).any(axis=0)):
            means, deviations = self._processes[kind].posterior(beliefs)
            values[:, kind] = means + deviations * values[:, kind]
        return best_kinds(values, view)

    def update(self, turns: Turns, done: float) -> None:
        """Condition each kind's process on the returns that followed it."""
        beliefs, returns = turns.view.overall * self._scales, turns.returns()
        self._moments += np.array([len(returns), returns.sum(), returns @ returns])
        mean, mean_square = self._moments[1:] / self._moments[0]
        self._deviation = np.sqrt(max(mean_square - mean**2, 1e-12))
        for kind, process in enumerate(self._processes):
            process.add(beliefs[turns.kinds == kind], returns[turns.kinds == kind])
            process.solve(mean)

    def chooser(self) -> PosteriorMean:
        """The posterior mean."""
        points = np.vstack([process.points for process in self._processes])
        return PosteriorMean(self._scales, points, block_diag(*(p.weights[:, None] for p in self._processes)))


def learn(options: dict[str, Any], seed: int, budget: Budget) -> PomdpPolicy:
    """The algorithm `gp_sarsa`."""
    return train_manager(partial(GpSarsa, np.full(len(OVERALL), 1 / WIDTH)), ROUNDS, options, seed, budget)


restore = partial(restore_manager, PosteriorMean)
