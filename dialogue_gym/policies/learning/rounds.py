"""Spending a budget in rounds of whole dialogues, as the POMDP managers and `raw_ppo` do."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle

import numpy as np

from dialogue_gym.compiled.jit import SKIP, TALK
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.policies.learning.algorithms import Budget
from dialogue_gym.policies.learning.settings import USUAL_TURNS
from dialogue_gym.policies.policy import Policy

_REPORTS = 10
_FEWEST_DIALOGUES = 4  # in a round

# Takes the number of a batch, the share of the budget that is spent, how many dialogues to play and the most steps to
# take. Gives the steps taken, and whether the dialogues all ended. If they did not, nothing is learnt from them.
Round = Callable[[int, float, int, float], tuple[int, bool]]


def round_batches(
    domains: Sequence[Options], budget: Budget, rounds: int, most_dialogues: int, rng: np.random.Generator
) -> list[Dialogues]:
    """A seeded batch for each domain, of a size that spends the budget in about so many rounds."""
    planned = budget.dialogues or budget.steps // USUAL_TURNS
    size = int(np.clip(planned // rounds, _FEWEST_DIALOGUES, most_dialogues))
    batches = [Dialogues(options, size) for options in domains]
    for batch in batches:
        batch.seeds.reseed(rng.integers(2**63, size=size).tolist())
    return batches


class Steps:
    """Starts `count` dialogues. Iterating gives the rows that are still talking, and the caller then plays their turn.

    `taken` counts those turns. If the next step would exceed `most`, it stops early, and `finished` stays False.
    """

    def __init__(self, batch: Dialogues, count: int, most: float) -> None:
        batch.start(np.arange(batch.size) < count)
        self._batch, self._count, self._most = batch, count, most
        self.taken, self.finished = 0, False

    def __iter__(self) -> Iterator[np.ndarray]:
        batch, rows = self._batch, np.arange(self._count)
        while len(rows) and self.taken + len(rows) <= self._most:
            batch.phase.fill(SKIP)
            batch.phase[rows] = TALK
            yield rows
            self.taken += len(rows)
            rows = rows[~batch.results["done"][rows]]
        self.finished = not len(rows)


def spend(budget: Budget, batches: Sequence[Dialogues], learn_round: Round, policy: Callable[[], Policy]) -> None:
    """The batches take the rounds in turn. `policy` gives the policy so far, for the learning curve."""
    steps = dialogues = reports = 0
    done, turns = 0.0, cycle(enumerate(batches))
    while done < 1:
        number, batch = next(turns)
        count = min(batch.size, budget.dialogues - dialogues) if budget.dialogues else batch.size
        taken, finished = learn_round(number, done, count, np.inf if budget.dialogues else budget.steps - steps)
        steps, dialogues = steps + taken, dialogues + count * finished
        done = dialogues / budget.dialogues if budget.dialogues else steps / budget.steps if finished else 1.0
        if done * _REPORTS >= reports + 1:
            reports = int(done * _REPORTS)
            budget.report(policy(), steps, dialogues)
