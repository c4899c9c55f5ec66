"""What the three managers share: playing dialogues in rounds within a budget, and learning after each round."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from dialogue_gym.compiled.jit import Array
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.policies.learning.algorithms import Budget
from dialogue_gym.policies.learning.domains import each_domain
from dialogue_gym.policies.learning.rounds import Steps, round_batches, spend
from dialogue_gym.policies.pomdp.policy import Chooser, PomdpPolicy
from dialogue_gym.policies.pomdp.view import View, Viewer

_MOST_DIALOGUES_PER_ROUND = 2048
_ENDED = -1


class Turns(NamedTuple):
    """The turns of finished dialogues: all first turns, then all second turns, and so on."""

    view: View
    kinds: Array
    slots: Array
    rewards: Array
    following: Array  # the index of the dialogue's next turn
    bounds: Array  # where each of those groups begins, and the last ends

    @classmethod
    def of(cls, steps: list[tuple[Array, View, Array, Array, Array]]) -> "Turns":
        """From (rows, view, kinds, slots, rewards) of each step. Rows are in rising order, and drop out as they end."""
        rows, views, *columns = zip(*steps, strict=True)
        bounds = np.cumsum([0, *map(len, rows)])
        following = np.full(bounds[-1], _ENDED)
        for step in range(1, len(rows)):
            earlier = bounds[step - 1] + np.searchsorted(rows[step - 1], rows[step])
            following[earlier] = np.arange(bounds[step], bounds[step + 1])
        kinds, slots, rewards = map(np.concatenate, columns)
        return cls(View(*map(np.concatenate, zip(*views, strict=True))), kinds, slots, rewards, following, bounds)

    def next_of(self, values: Array) -> Array:
        """For each turn the value of the next, which is 0 after the last."""
        return np.where(self.following == _ENDED, 0, values[self.following])

    def summed(self, amounts: Array, decay: float = 1.0) -> Array:
        """Each turn's amount, plus those of the rest of its dialogue times powers of `decay`."""
        sums = np.append(amounts, 0.0)  # where _ENDED points
        for start, end in zip(self.bounds[-2::-1], self.bounds[:0:-1], strict=True):
            sums[start:end] += decay * sums[self.following[start:end]]
        return sums[:-1]


class Learner(Protocol):
    """`done` is the share of the budget that has been spent."""

    def explore(self, view: View, done: float) -> tuple[Array, Array]:
        """A kind and a slot for each row."""

    def update(self, turns: Turns, done: float) -> None:
        """Learn from these turns. `done` is the share of the budget that is spent."""

    def chooser(self) -> Chooser:
        """The policy so far, without exploration."""


def train_manager(
    make: Callable[[int, np.random.Generator], Learner],
    rounds: int,
    options: dict[str, Any],
    seed: int,
    budget: Budget,
) -> PomdpPolicy:
    """Spend the budget in about `rounds` rounds. `make` gives a learner for a number of kinds of act."""
    domains, rng = each_domain(options), np.random.default_rng(seed)
    batches = round_batches(domains, budget, rounds, _MOST_DIALOGUES_PER_ROUND, rng)
    viewers = [Viewer(batch.system) for batch in batches]
    learner = make(len(viewers[0].kind_names), rng)

    def learn_round(number: int, done: float, count: int, most_steps: float) -> tuple[int, bool]:
        played, taken = _play(batches[number], viewers[number], learner, done, count, most_steps)
        if played:
            learner.update(played, done)
        return taken, bool(played)

    def policy() -> PomdpPolicy:
        return PomdpPolicy(learner.chooser(), viewers[0].kind_names, dict(vars(domains[0])))

    spend(budget, batches, learn_round, policy)
    return policy()


def _play(
    batch: Dialogues, viewer: Viewer, learner: Learner, done: float, count: int, most_steps: float
) -> tuple[Turns | None, int]:
    """Play `count` dialogues to their ends, and count the steps. If those run out first, nothing comes of it."""
    steps, actions, played = Steps(batch, count, most_steps), np.zeros(batch.size, np.int64), []
    for rows in steps:
        view = viewer.view(rows)
        kinds, slots = learner.explore(view, done)
        actions[rows] = viewer.actions(kinds, slots)
        batch.turn(actions)
        played.append((rows, view, kinds, slots, batch.results["reward"][rows]))
    return Turns.of(played) if steps.finished else None, steps.taken
