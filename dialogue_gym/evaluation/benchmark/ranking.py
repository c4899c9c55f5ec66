"""Ranking policies over all the tests that they share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np

from dialogue_gym.evaluation.benchmark.planning.config import RankBy
from dialogue_gym.evaluation.benchmark.results import MEASURES, Result, Results, grouped

_MEANS = np.dtype([(measure, float) for measure in MEASURES])
# Each way of ranking divides a policy's tests into groups, and counts the group with the lowest mean score.
_GROUP_OF: dict[RankBy, Callable[[Result], Hashable]] = {
    "mean": lambda row: None,
    "worst_user": lambda row: row.user,
    "worst_test": lambda row: (row.task, row.user, row.error_rate),
}


@dataclass(frozen=True)
class Standing:
    """One policy in all the tests of a ranking."""

    tests: list[Result]

    @property
    def rank_by(self) -> RankBy:
        return self.tests[0].cell.rank_by

    @cached_property
    def overall(self) -> Result:
        """The tests that count, as one. Its baseline and its ceiling are each taken at their own worst, if it is."""
        baselines = [row.baseline for row in self.tests if row.baseline]
        ceilings = [row.ceiling for row in self.tests if row.ceiling]
        return replace(_averaged(self.worst(self.rank_by)), baseline=self._of(baselines), ceiling=self._of(ceilings))

    def worst(self, rank_by: RankBy) -> list[Result]:
        """The tests that count in this way of ranking."""
        return min(grouped(self.tests, _GROUP_OF[rank_by]).values(), key=mean_score)

    def _of(self, others: list[Result]) -> Result | None:
        """A figure over only some of the tests, or with unequal seeds, could not be compared."""
        is_whole = len(others) == len(self.tests) and len({_seeds(row) for row in others}) == 1
        return _averaged(Standing(others).worst(self.rank_by)) if is_whole else None


def rankings(results: Results) -> list[list[Standing]]:
    """Each has the highest score first. Tasks share a ranking if they have the same policies and scoring."""

    def entrants(rows: list[Result]) -> Hashable:
        policies = frozenset((row.label, _seeds(row)) for row in rows)
        return policies, rows[0].cell.baseline, rows[0].cell.dialogues, rows[0].cell.rank_by, rows[0].scoring

    found = []
    for tasks in grouped(results.tasks.values(), entrants).values():
        policies = grouped((row for rows in tasks for row in rows), lambda row: row.label)
        found.append(sorted(map(Standing, policies.values()), key=lambda each: -each.overall.score.mean))
    return found


def mean_score(tests: list[Result]) -> float:
    """Over tests that weigh the same."""
    return fmean(row.score.mean for row in tests)


def _seeds(row: Result) -> frozenset[int | None]:
    return frozenset(cell.seed for cell in row.cells)


def _averaged(tests: list[Result]) -> Result:
    """Dialogue k has the same goal in all of a domain's tests, so its mean over them is one draw."""
    means = np.zeros(tests[0].dialogues.shape, _MEANS)
    for row in tests:
        by_seed = np.argsort([cell.seed or 0 for cell in row.cells])
        for measure in MEASURES:
            means[measure] += row.dialogues[measure][by_seed]
    for measure in MEASURES:
        means[measure] /= len(tests)
    cells = sorted(tests[0].cells, key=lambda cell: cell.seed or 0)
    return replace(tests[0], cells=cells, tests=[test for row in tests for test in row.tests], dialogues=means)
