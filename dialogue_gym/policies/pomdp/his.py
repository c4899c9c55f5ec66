"""The learner of the HIS manager: Monte Carlo control on a grid of points in summary space."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.policies.learning.algorithms import Budget
from dialogue_gym.policies.pomdp.policy import PomdpPolicy, best_kinds, restore_manager, squared_distances
from dialogue_gym.policies.pomdp.training import Turns, train_manager
from dialogue_gym.policies.pomdp.view import OVERALL, View

# How far apart two points lie if they differ by one in the feature. Features that are not here play no part.
SCALES = {
    **{"best": 1.5, "second": 1.5, "ungrounded": 0.5, "doubt": 1, "wanted": 1.5, "required_missing": 2},
    **{"no_match": 1, "many_matches": 1, "looked_up": 2, "on_offer": 2, "booked": 2, "refused": 2, "pending": 2.5},
    **{"accepted": 2.5, "heard_value": 0.7, "said_offer": 1, "said_repeat": 1, "said_reqmore": 1},
}
SPACING = 1.3  # a belief further than this from every point becomes a point itself
MOST_POINTS = 2000
ROUNDS = 100
EXPLORATION = (0.4, 0.05)  # the chance of a random act, at the start and at the end
MEMORY = 0.98  # what is left of a return's weight after each round, as it came from an older policy
CAUTION = 2.0  # standard errors, taken off a mean return


class Grid(NamedTuple):
    """A belief takes the values of the nearest point."""

    scales: Floats
    points: Floats  # already scaled
    values: Floats  # (points, kinds)

    def nearest(self, view: View) -> Ints:
        """The number of each row's point."""
        return squared_distances(view.overall * self.scales, self.points).argmin(axis=1)

    def choose(self, view: View) -> tuple[Ints, Ints]:
        """The best kind and slot for each row."""
        return best_kinds(self.values[self.nearest(view)], view)

    def shapes(self, kinds: int) -> list[tuple[int, ...]]:
        """Those that its arrays must have."""
        return [(len(OVERALL),), (max(1, len(self.points)), len(OVERALL)), (len(self.points), kinds)]


class MonteCarloControl:
    """Every-visit and epsilon-greedy. The value of a kind at a point is the mean of the returns that followed it."""

    def __init__(self, scales: Floats, kinds: int, rng: np.random.Generator) -> None:
        self._rng, self._sums, self._visits = rng, np.zeros((MOST_POINTS, kinds)), np.zeros((MOST_POINTS, kinds))
        self._grid = Grid(scales, np.zeros((1, len(scales)), np.float32), np.zeros((1, kinds)))
        self._errors = np.zeros((1, kinds))

    def explore(self, view: View, done: float) -> tuple[Ints, Ints]:
        """The best act, or now and then any."""
        values = self._grid.values[self._grid.nearest(view)]
        noise = self._rng.random(values.shape)
        at_random = self._rng.random((len(values), 1)) < np.interp(done, (0, 1), EXPLORATION)
        return best_kinds(np.where(at_random, noise, values + 1e-6 * noise), view)

    def update(self, turns: Turns, done: float) -> None:
        """Add points where the dialogues went far from the grid, and average in their returns."""
        points, nearest = self._extended(turns.view.overall * self._grid.scales)
        returns, visited = turns.returns(), (nearest, turns.kinds)
        self._sums *= MEMORY
        self._visits *= MEMORY
        np.add.at(self._sums, visited, returns)
        np.add.at(self._visits, visited, 1)
        sums, visits = self._sums[: len(points)], self._visits[: len(points)]
        usual = sums.sum(axis=1, keepdims=True) / (visits.sum(axis=1, keepdims=True) + 1e-9)
        self._grid = Grid(self._grid.scales, points, (sums + usual) / (visits + 1))  # an untried kind seems as usual
        self._errors = returns.std() / np.sqrt(visits + 1)

    def chooser(self) -> Grid:
        """It prefers an act that is known to be good to one that was lucky in a few tries."""
        return self._grid._replace(values=self._grid.values - CAUTION * self._errors)

    def _extended(self, beliefs: Floats) -> tuple[Floats, Ints]:
        """The points, with new ones among the beliefs, and the nearest to each belief."""
        points, distances = list(self._grid.points), squared_distances(beliefs, self._grid.points)
        nearest, gaps = distances.argmin(axis=1), distances.min(axis=1)
        while len(points) < MOST_POINTS and (far := gaps > SPACING**2).any():
            points.append(beliefs[far.argmax()])
            to_new = np.square(beliefs - points[-1]).sum(axis=1)
            nearest[to_new < gaps] = len(points) - 1
            np.minimum(gaps, to_new, out=gaps)
        return np.array(points), nearest


def learn(options: dict[str, Any], seed: int, budget: Budget) -> PomdpPolicy:
    """The algorithm `his`."""
    scales = np.array([SCALES.get(name, 0) for name in OVERALL], np.float32)
    return train_manager(partial(MonteCarloControl, scales), ROUNDS, options, seed, budget)


restore = partial(restore_manager, Grid)
