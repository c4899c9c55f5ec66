"""What the three managers share: playing dialogues in rounds within a budget, and learning after each round."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from dialogue_gym.compiled.records import Ints
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.policies.learning.advantages import dialogue_advantages
from dialogue_gym.policies.learning.algorithms import Budget
from dialogue_gym.policies.learning.domains import each_domain
from dialogue_gym.policies.learning.rounds import Steps, round_batches, spend
from dialogue_gym.policies.pomdp.policy import Chooser, PomdpPolicy
from dialogue_gym.policies.pomdp.view import View, Viewer

_MOST_DIALOGUES_PER_ROUND = 2048


class Turns(NamedTuple):
    """The turns of finished dialogues: all first turns, then all second turns, and so on."""

    view: View
    kinds: Ints
    slots: Ints
    rewards: np.ndarray
    rows: tuple[np.ndarray, ...]  # those that took each step

    @classmethod
    def of(cls, steps: list[tuple[Ints, View, Ints, Ints, np.ndarray]]) -> "Turns":
        """From (rows, view, kinds, slots, rewards) of each step. Rows are in rising order, and drop out as they end."""
        rows, views, *columns = zip(*steps, strict=True)
        kinds, slots, rewards = map(np.concatenate, columns)
        return cls(View(*map(np.concatenate, zip(*views, strict=True))), kinds, slots, rewards, rows)

    def returns(self) -> np.ndarray:
        """Each turn's reward, with those of the rest of its dialogue."""
        return dialogue_advantages(self.rows, self.rewards)


class Learner(Protocol):
    """`done` is the share of the budget that has been spent."""

    def explore(self, view: View, done: float) -> tuple[np.ndarray, np.ndarray]:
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
