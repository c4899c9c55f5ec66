"""The results as tidy rows, for CSV and JSON."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from dialogue_gym.evaluation.benchmark.planning.plan import Cell
from dialogue_gym.evaluation.benchmark.ranking import Standing, mean_score, rankings
from dialogue_gym.evaluation.benchmark.report.tables import findings
from dialogue_gym.evaluation.benchmark.results import MEASURES, Result, Results, classic_scores
from dialogue_gym.evaluation.benchmark.statistics import Estimate
from dialogue_gym.tasks.conduct import LAPSES

Row = dict[str, Any]
_COMPARISONS = ("score_gain", "success_gain", "failure_ratio")
_FORMULA_STARTS = ("=", "+", "-", "@")


def to_dict(results: Results) -> dict[str, Any]:
    """The content of results.json."""
    plan = results.plan
    transfers = [
        _test(each.mixed) | _estimate("success_gap", each.success_gap) | {"own_success": each.own.success.mean}
        for each in results.transfers
    ]
    return {
        **plan.model_dump(exclude={"format", "cells"}),
        "rankings": [list(map(_standing, ranking)) for ranking in rankings(results)],
        "findings": findings(results),
        "results": [summary_row(row) | {"failures": row.failures} for row in results.rows],
        "best": list(map(summary_row, results.best)),
        "mixed_against_own": transfers,
        "cells": [cell.model_dump() for cell in plan.cells],
        "missing": [_policy(cell) | _seed(cell) | {"cell": cell.key, "error": why} for cell, why in results.missing],
    }


def summary_row(result: Result) -> Row:
    """A row of results.csv."""
    cell = result.cell
    row = _test(result) | {"seeds": len(result.cells), "dialogues": cell.dialogues, "test_seed": cell.test_seed}
    for name in MEASURES:
        row |= _estimate(name, getattr(result, name))
    row["baseline"] = cell.baseline
    for name in _COMPARISONS:
        row |= _estimate(name, getattr(result, name))
    return row | _ceiling(result) | _beside_the_score(result.scoring, result.classic_score.mean, result.lapses)


def seed_rows(results: Results) -> Iterator[Row]:
    """The rows of seeds.csv."""
    for result in results.rows + results.ceilings:
        for cell, dialogues, test in zip(result.cells, result.dialogues, result.tests, strict=True):
            row = _test(result) | _seed(cell) | {"dialogues": cell.dialogues, "test_seed": cell.test_seed}
            row |= {name: float(dialogues[name].mean()) for name in MEASURES}
            for code, reason in enumerate(result.reasons):
                if reason:
                    row["failed_" + reason.replace(" ", "_")] = int((dialogues["reason"] == code).sum())
            run = f"runs/{cell.run}" if cell.run in results.kept_runs else None
            beside = _beside_the_score(result.scoring, float(classic_scores(dialogues).mean()), test.lapses)
            yield row | {"cell": cell.key, "run": run} | results.plan.versions | beside


def curve_rows(results: Results) -> Iterator[Row]:
    """The rows of curves.csv."""
    scorings = {row.task: row.scoring for row in results.rows + results.ceilings}
    for _, cell, curve in results.curves:
        for point in curve:
            yield _policy(cell) | _seed(cell) | point | {"scoring": scorings[cell.task]}


def to_csv(rows: list[Row]) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(list(row) for row in rows[:1])
    for row in rows:
        writer.writerow(map(_field, row.values()))
    return text.getvalue()


def _field(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return "'" + value
    return round(value, 6) if isinstance(value, float) else value


def _standing(standing: Standing) -> Row:
    overall, worst = standing.overall, standing.worst("worst_user")
    row: Row = {"label": overall.label, "tasks": list(dict.fromkeys(test.task for test in standing.tests))}
    for name in "score", "success", "score_gain":
        row |= _estimate(name, getattr(overall, name))
    row |= _beside_the_score(overall.scoring, overall.classic_score.mean, overall.lapses)
    row |= {"rank_by": standing.rank_by, "mean_score": mean_score(standing.tests)}
    return row | {"worst_user": worst[0].user, "worst_user_score": mean_score(worst)} | _ceiling(overall)


def _beside_the_score(scoring: str, classic_score: float, lapses: dict[str, float] | None) -> Row:
    row: Row = {"scoring": scoring, "classic_score": classic_score, "total_lapses": lapses and sum(lapses.values())}
    return row | {f"lapses_{kind}": (lapses or {}).get(kind) for kind in LAPSES}


def _ceiling(result: Result) -> Row:
    ceiling = result.ceiling
    score, success = (ceiling.score, ceiling.success) if ceiling else (None, None)
    figures = _estimate("ceiling_score", score) | _estimate("ceiling_success", success)
    return figures | _estimate("ceiling_gap", result.ceiling_gap)


def _policy(cell: Cell) -> Row:
    row = {name: getattr(cell, name) for name in ("part", "domain", "policy", "train_user", "train_error_rate")}
    return row | {"train_domains": "+".join(cell.train_domains) or None}


def _seed(cell: Cell) -> Row:
    """Tables with a row for each seed also hold the ceilings."""
    return {"seed": cell.seed, "ceiling": cell.true_acts}


def _test(result: Result) -> Row:
    return _policy(result.cell) | {"user": result.user, "error_rate": result.error_rate}


def _estimate(name: str, estimate: Estimate | None) -> Row:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or (None,) * 3, strict=True))
