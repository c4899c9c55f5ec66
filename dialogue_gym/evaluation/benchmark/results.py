"""The cells' dialogues, gathered over seeds and compared."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from dialogue_gym.acts.transcript import SUCCESS_BONUS
from dialogue_gym.evaluation.benchmark.folder import Folder
from dialogue_gym.evaluation.benchmark.planning.plan import Cell, Plan
from dialogue_gym.evaluation.benchmark.rates import Rate, middle, short
from dialogue_gym.evaluation.benchmark.scorecard import Scorecard, Test
from dialogue_gym.evaluation.benchmark.statistics import Estimate, mean_of, ratio_of, share_of

MIXTURES = ("mixed", "crowd")
MEASURES = ("success", "score", "turns")
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(eq=False)
class Result:
    """One policy, with all its seeds, against one user at one error rate."""

    label: str
    user: str
    error_rate: Rate
    cells: list[Cell]  # a seed each, like the rows of `dialogues`, and like `tests` unless it is a mean of several
    tests: list[Test]
    dialogues: Any
    reasons: list[str | None]
    scoring: str
    baseline: "Result | None" = None
    ceiling: "Result | None" = None  # the same policy and user, trained and tested with the true acts

    @property
    def cell(self) -> Cell:
        """The first of its cells, which stands for what they have in common."""
        return self.cells[0]

    @property
    def task(self) -> str:
        return self.cell.task

    @property
    def learned(self) -> bool:
        return self.cell.run is not None

    @cached_property
    def success(self) -> Estimate:
        return share_of(self.dialogues["success"])

    @cached_property
    def score(self) -> Estimate:
        return mean_of(self.dialogues["score"])

    @cached_property
    def turns(self) -> Estimate:
        return mean_of(self.dialogues["turns"])

    @cached_property
    def classic_score(self) -> Estimate:
        return mean_of(classic_scores(self.dialogues))

    @cached_property
    def lapses(self) -> dict[str, float] | None:
        """A dialogue's mean, by kind. None for cells that were stored before lapses were counted."""
        known = [test.lapses for test in self.tests if test.lapses]
        if len(known) < len(self.tests):
            return None
        return {kind: fmean(each[kind] for each in known) for kind in known[0]}

    @property
    def total_lapses(self) -> float | None:
        return None if self.lapses is None else sum(self.lapses.values())

    @cached_property
    def score_gain(self) -> Estimate | None:
        """The score less the baseline's, or None if there is no baseline."""
        return self.minus(self.baseline, "score") if self.baseline else None

    @cached_property
    def success_gain(self) -> Estimate | None:
        """The success rate less the baseline's, or None if there is no baseline."""
        return self.minus(self.baseline, "success") if self.baseline else None

    @cached_property
    def ceiling_gap(self) -> Estimate | None:
        """The ceiling's score less its own, which is what the errors cost it. None if there is no ceiling."""
        return self.ceiling.minus(self, "score") if self.ceiling else None

    @cached_property
    def failure_ratio(self) -> Estimate | None:
        """The share of failures over the baseline's, or None if there is no baseline."""
        return (
            ratio_of(1 - self.dialogues["success"], 1 - self.baseline.dialogues["success"]) if self.baseline else None
        )

    @cached_property
    def failures(self) -> dict[str, float]:
        """The share of all dialogues that failed for each reason."""
        counts = np.bincount(self.dialogues["reason"].ravel()).tolist()
        return {
            reason: n / self.dialogues.size for reason, n in zip(self.reasons, counts, strict=False) if reason and n
        }

    def minus(self, other: "Result", measure: str) -> Estimate | None:
        """Paired by dialogue, and by seed where both were trained."""
        own, theirs = self.dialogues[measure].astype(float), other.dialogues[measure]
        if self.learned and other.learned:
            seeds = ([cell.seed for cell in result.cells] for result in (self, other))
            _, own_rows, their_rows = np.intersect1d(*seeds, return_indices=True)  # type: ignore[call-overload]
            own, theirs = own[own_rows], theirs[their_rows]
        return mean_of(own - theirs) if len(own) else None


@dataclass(frozen=True)
class Transfer:
    """The policy trained on a mixture, beside the one trained on the user that both are tested against."""

    mixed: Result
    own: Result
    success_gap: Estimate


@dataclass(frozen=True)
class Results:
    """A benchmark's figures. `rows` has one result for each policy and test. A ceiling is no row, but part of one."""

    plan: Plan
    rows: list[Result]
    curves: list[tuple[str, Cell, list[dict[str, float]]]]  # each with its policy's label
    missing: list[tuple[Cell, str]]  # each with its error
    kept_runs: frozenset[str | None]
    ceilings: list[Result]

    def __repr__(self) -> str:
        cells = len(self.plan.cells)
        return f"<{self.plan.name}: {len(self.rows)} rows, from {cells - len(self.missing)} of {cells} cells>"

    @cached_property
    def tasks(self) -> dict[str, list[Result]]:
        """The rows of each part and domain."""
        return grouped(self.rows, lambda row: row.task)

    @cached_property
    def scorings(self) -> list[str]:
        """The parts of a benchmark may differ in this, and their scores are then kept apart."""
        return list(dict.fromkeys(row.scoring for row in self.rows))

    @cached_property
    def best(self) -> list[Result]:
        """For each test, the learned policy that scored most on the validation dialogues."""
        learned = (row for row in self.rows if row.learned)
        return [
            max(rivals, key=lambda row: fmean(test.validation or 0 for test in row.tests))
            for rivals in grouped(learned, lambda row: (row.task, row.user, row.error_rate)).values()
        ]

    @cached_property
    def transfers(self) -> list[Transfer]:
        """One for each test in which both policies were trained."""

        def setting(row: Result) -> Hashable:
            return row.task, row.user, row.error_rate, row.cell.policy, row.cell.train_error_rate

        own = {setting(row): row for row in self.rows if row.cell.train_user == row.user not in MIXTURES}
        mixtures = (row for row in self.rows if row.cell.train_user in MIXTURES)
        pairs = [(row, own[setting(row)]) for row in mixtures if setting(row) in own]
        return [Transfer(mixed, other, gap) for mixed, other in pairs if (gap := mixed.minus(other, "success"))]


def classic_scores(dialogues: Any) -> Any:
    """For success, 20 for each domain of the goal; less one for each turn."""
    sizes = dialogues["goal_size"] if "goal_size" in dialogues.dtype.names else 1
    return float(SUCCESS_BONUS) * dialogues["success"] * sizes - dialogues["turns"]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def at_middle_rate(rows: list[Result]) -> list[Result]:
    """Those of one task at the error rate that short summaries show."""
    return [row for row in rows if row.error_rate == middle(row.cell.error_rates)]


def collect(folder: Folder) -> Results:
    """Read the finished cells."""
    plan = folder.plan()
    scorecards = {cell.key: scorecard for cell in plan.cells if (scorecard := folder.scorecard(cell.key))}
    rows, ceilings, curves = [], [], []
    several_users = len({cell.train_user for cell in plan.cells if cell.run}) > 1
    for cells in grouped(plan.cells, lambda cell: (cell.part, cell.domain)).values():
        several_rates = len({cell.train_error_rate for cell in cells if cell.run and not cell.true_acts}) > 1
        finished = (cell for cell in cells if cell.key in scorecards)
        found: list[Result] = []
        for seeds in grouped(finished, _all_but_the_seed).values():
            label = _label(seeds[0], several_users, several_rates)
            found += _results(label, seeds, [scorecards[cell.key] for cell in seeds])
            curves += [(label, cell, scorecards[cell.key].notes.curve) for cell in seeds if cell.run]
        entrants, theirs = ([row for row in found if row.cell.true_acts is wanted] for wanted in (False, True))
        _link(entrants, theirs)
        rows += entrants
        ceilings += theirs
    missing = [(cell, folder.error(cell.key)) for cell in plan.cells if cell.key not in scorecards]
    kept_runs = frozenset(cell.run for cell in plan.cells if folder.has_run(cell))
    return Results(plan, rows, curves, missing, kept_runs, ceilings)


def _all_but_the_seed(cell: Cell) -> Hashable:
    return cell.policy, cell.train_user, cell.train_error_rate, cell.true_acts


def _link(rows: list[Result], ceilings: list[Result]) -> None:
    """Give each row of one task its baseline and its ceiling, where those are finished."""
    baselines = {(row.user, row.error_rate): row for row in rows if row.cell.policy == row.cell.baseline}
    by_names = {(row.cell.policy, row.cell.train_user, row.user): row for row in ceilings}
    for row in rows:
        row.ceiling = by_names.get((row.cell.policy, row.cell.train_user, row.user))
        if row.cell.policy != row.cell.baseline:
            row.baseline = baselines.get((row.user, row.error_rate))


def _label(cell: Cell, with_user: bool, with_rate: bool) -> str:
    """It says only as much of the training as tells it from the others."""
    if cell.train_error_rate is None:
        return cell.policy
    return cell.policy + f" on {cell.train_user}" * with_user + f" at {short(cell.train_error_rate)}" * with_rate


def _results(label: str, cells: list[Cell], scorecards: list[Scorecard]) -> Iterator[Result]:
    for (row, user), (column, rate) in product(enumerate(cells[0].users), enumerate(cells[0].error_rates)):
        tests = [scorecard.notes.tests[row][column] for scorecard in scorecards]
        dialogues = np.stack([scorecard.dialogues[row, column] for scorecard in scorecards])
        notes = scorecards[0].notes
        yield Result(label, user, rate, cells, tests, dialogues, notes.reasons, notes.scoring)
