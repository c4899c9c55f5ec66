"""Comparisons, on cells whose dialogues are written by hand."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark import record
from dialogue_gym.evaluation.benchmark.folder import Folder
from dialogue_gym.evaluation.benchmark.job import Outcome
from dialogue_gym.evaluation.benchmark.plan import make_plan
from dialogue_gym.evaluation.benchmark.results import collect
from dialogue_gym.evaluation.benchmark.running import rebuild
from dialogue_gym.evaluation.benchmark.tables import findings

FORMATS = Path(__file__).parents[1] / "formats"
# By the user trained on: failures in 100 dialogues, turns saved, and the validation score.
CELLS = {None: (10, 0, None), "agenda": (1, 2, 12), "mixed": (4, 1, 13)}


def results_without(tmp_path, *left_out):
    config = tmp_path / "suite.yaml"
    config.write_text("baselines: handcrafted\ntrain_users: [agenda, mixed]\ndialogues: 100")
    plan, folder = make_plan(config)[0], Folder(tmp_path)
    folder.begin(plan)
    for cell in plan.cells:
        failures, saved, validation = CELLS[cell.train_user]
        dialogues = np.zeros((1, 1, 100), record.DIALOGUE)
        dialogues["reason"] = np.arange(100) < failures
        dialogues["success"], dialogues["turns"] = 1 - dialogues["reason"], 5 + np.arange(100) % 10 - saved
        dialogues["score"] = 20 * dialogues["success"] - dialogues["turns"]
        notes = record.Notes(reasons=[None, "lost"], curve=[], tests=[[record.Test(validation=validation, samples=[])]])
        if (cell.train_user, cell.seed) not in left_out:
            folder.keep(cell, Outcome(record.Record(notes, dialogues).to_bytes()))
    return collect(folder)


def test_the_best_policy_is_chosen_on_validation_and_compared_in_pairs(tmp_path):
    results = results_without(tmp_path)
    [best], [transfer] = results.best, results.transfers
    assert best.label == "maskable_ppo on mixed" and best.score.mean < transfer.own.score.mean
    assert best.failures == {"lost": 0.04} and best.failure_ratio.mean == pytest.approx(0.4)
    turns = best.minus(best.baseline, "turns")
    assert turns == pytest.approx((-1, -1, -1)) and best.turns.high - best.turns.low > 1
    assert findings(results) == [
        "At error rate 0.15, the best learned policy outscores handcrafted, outside the interval, on 1 of 1 tests "
        "(difference +2.20).",
        "At error rate 0.15, it has at most half the failures of handcrafted on 1 of 1 tests (ratio 0.40).",
        "At error rate 0.15, training on mixed loses at most 2 points of success to training on the tested user on "
        "0 of 1 tests (difference -3.0).",
    ]


def test_missing_cells_leave_the_other_comparisons(tmp_path):
    results = results_without(tmp_path, (None, None), ("agenda", 0), ("mixed", 2))
    assert [len(row.cells) for row in results.rows] == [2, 2] and len(results.missing) == 3
    assert results.best[0].score_gain is None
    assert results.transfers[0].success_gap.mean == pytest.approx(-0.03)


def test_a_benchmark_with_no_finished_cell_still_has_a_report(tmp_path):
    Folder(tmp_path).begin(make_plan(FORMATS / "benchmark-v1.yaml")[0])
    assert not rebuild(tmp_path).rows
    assert "2 of 2 cells are missing" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_config_of_version_1_opens():
    assert [cell.policy for cell in make_plan(FORMATS / "benchmark-v1.yaml")[0].cells] == ["handcrafted", "lstm"]


def test_a_folder_of_version_1_opens(tmp_path):
    folder = shutil.copytree(FORMATS / "benchmark-v1", tmp_path / "old")
    results = rebuild(folder)
    [row] = results.rows
    assert (row.label, row.dialogues.shape) == ("handcrafted", (1, 20))
    assert row.score.mean == pytest.approx(20 * row.success.mean - row.turns.mean)
    assert "1 of 2 cells are missing" in (folder / "report.html").read_text(encoding="utf-8")
    (folder / "plan.json").write_text('{"version": 2}')
    with pytest.raises(InputError, match="version 2 is newer"):
        rebuild(folder)
