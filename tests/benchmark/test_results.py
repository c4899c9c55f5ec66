"""Comparisons, on cells whose dialogues are written by hand."""

import errno
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dialogue_gym as dg
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark import scorecard
from dialogue_gym.evaluation.benchmark.folder import Folder
from dialogue_gym.evaluation.benchmark.job import Delivery
from dialogue_gym.evaluation.benchmark.planning.plan import make_plan
from dialogue_gym.evaluation.benchmark.ranking import Standing, mean_score, rankings
from dialogue_gym.evaluation.benchmark.report.panels import panels
from dialogue_gym.evaluation.benchmark.report.tables import findings, ranking_tables, summary_tables
from dialogue_gym.evaluation.benchmark.results import collect
from dialogue_gym.evaluation.benchmark.running import rebuild

FORMATS = Path(__file__).parents[1] / "formats"
# By the user trained on: failures in 100 dialogues, turns saved, and the validation score.
CELLS = {None: (10, 0, None), "agenda": (1, 2, 12), "mixed": (4, 1, 13), "crowd": (5, 1, 13)}


def results_without(tmp_path, *left_out, mixture="mixed"):
    config = tmp_path / "suite.yaml"
    config.write_text(f"baselines: handcrafted\nusers: agenda\ntrain_users: [agenda, {mixture}]\ndialogues: 100")
    plan, folder = make_plan(config)[0], Folder(tmp_path)
    folder.begin(plan)
    for cell in plan.cells:
        failures, saved, validation = CELLS[cell.train_user]
        dialogues = np.zeros((1, 1, 100), scorecard.DIALOGUE)
        dialogues["reason"] = np.arange(100) < failures
        dialogues["success"], dialogues["turns"] = 1 - dialogues["reason"], 5 + np.arange(100) % 10 - saved
        dialogues["score"] = 20 * dialogues["success"] - dialogues["turns"]
        notes = scorecard.Notes(
            reasons=[None, "lost"], curve=[], tests=[[scorecard.Test(validation=validation, samples=[])]]
        )
        if (cell.train_user, cell.seed) not in left_out:
            folder.keep(cell, Delivery(scorecard.Scorecard(notes, dialogues).to_bytes()))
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
    ]


def test_policies_are_ranked_by_their_mean_score(tmp_path):
    # Without savings a dialogue takes 9.5 turns on average, and each failure in 100 costs 0.2.
    [table] = ranking_tables(results_without(tmp_path))
    assert [[cell.partition(" ±")[0] for cell in row] for row in table.rows] == [
        ["1", "maskable_ppo on agenda", "12.30", "99.0%", "+3.80", "+1.60"],
        ["2", "maskable_ppo on mixed", "10.70", "96.0%", "+2.20", "+2.20"],
        ["3", "handcrafted", "8.50", "90.0%", "", ""],
    ]


def test_tests_that_repeat_the_same_dialogues_do_not_narrow_an_interval(tmp_path):
    results = results_without(tmp_path)
    row = results.rows[-1]
    assert Standing([row, row, row]).overall.score == pytest.approx(row.score)
    # A policy that is missing from one task must not be compared across both.
    elsewhere = replace(results.rows[0], cells=[results.rows[0].cell.model_copy(update={"domain": "other"})])
    assert [len(ranking) for ranking in rankings(replace(results, rows=[*results.rows, elsewhere]))] == [3, 1]


def test_tests_are_averaged_seed_by_seed_in_whatever_order_they_list_their_seeds(tmp_path):
    row = results_without(tmp_path).rows[-1]
    row.dialogues["score"] += np.array([[0], [1], [5]])
    backwards = replace(row, cells=row.cells[::-1], dialogues=row.dialogues[::-1])
    assert Standing([row, backwards]).overall.score == pytest.approx(row.score)


def test_the_worst_test_is_at_one_error_rate_and_the_worst_user_at_all(tmp_path):
    row = results_without(tmp_path).rows[0]

    def scoring(score, user, error_rate):
        dialogues = row.dialogues.copy()
        dialogues["score"] = score
        return replace(row, user=user, error_rate=error_rate, dialogues=dialogues)

    standing = Standing([scoring(15, "bn", 0), scoring(3, "bn", 0.3), scoring(9, "mlp", 0), scoring(7, "mlp", 0.3)])
    assert [mean_score(standing.worst(way)) for way in ("worst_test", "worst_user", "mean")] == [3, 8, 8.5]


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


def test_a_config_keeps_the_ids_of_its_version_and_a_folder_those_that_it_began_with():
    def version(config, earlier=None):
        [env_id] = {job.env_id for job in make_plan(config, None, earlier)[1].values()}
        return env_id[-2:]

    stored = Folder(FORMATS / "benchmark-v1").plan()
    assert version(FORMATS / "benchmark-v1.yaml") == version({}, stored) == version({"defaults": "v0"}) == "v0"
    assert version({"version": 2}, stored) == "v0"
    assert version({"version": 2}) == version({"defaults": "v1"}, stored) == "v1"
    assert version({}) == version({"version": 3}) == version({"version": 2, "defaults": "v2"}) == "v2"


def test_a_benchmark_that_began_on_the_v1_ids_keeps_its_user_and_its_cells():
    began = make_plan({"version": 2})[0]
    assert {(*cell.users, cell.train_user) for cell in began.cells} == {("agenda", None), ("agenda", "agenda")}
    assert make_plan({}, None, began)[0].cells == began.cells
    assert {user for cell in make_plan({})[0].cells for user in cell.users} == {"crowd"}


def test_a_config_and_a_folder_of_version_3_open(tmp_path):
    [cell] = make_plan(FORMATS / "benchmark-v3.yaml")[0].cells
    assert cell.options == {"open_slots": False, "interface": 1}
    results = rebuild(shutil.copytree(FORMATS / "benchmark-v3", tmp_path / "old"))
    assert results.plan.defaults == {"": "v2"} and results.rows[0].dialogues.shape == (1, 20)


def test_a_config_and_a_folder_of_version_2_open(tmp_path):
    assert [cell.policy for cell in make_plan(FORMATS / "benchmark-v2.yaml")[0].cells] == ["handcrafted"]
    results = rebuild(shutil.copytree(FORMATS / "benchmark-v2", tmp_path / "old"))
    assert results.plan.defaults == {"": "v0"} and results.rows[0].dialogues.shape == (1, 20)


def test_a_folder_of_version_1_opens(tmp_path):
    folder = shutil.copytree(FORMATS / "benchmark-v1", tmp_path / "old")
    results = rebuild(folder)
    [row] = results.rows
    assert (row.label, row.dialogues.shape) == ("handcrafted", (1, 20))
    assert row.score.mean == pytest.approx(20 * row.success.mean - row.turns.mean)
    assert "1 of 2 cells are missing" in (folder / "report.html").read_text(encoding="utf-8")
    (folder / "plan.json").write_text('{"version": 99}')
    with pytest.raises(InputError, match="version 99 is newer"):
        rebuild(folder)


def test_a_full_disk_leaves_no_half_of_an_earlier_benchmark(tmp_path, monkeypatch):
    folder = Folder(shutil.copytree(FORMATS / "benchmark-v2", tmp_path / "old"))
    (folder.path / "summary.md").write_text("kept")
    before, plan = folder.plan(), make_plan({})[0]

    def full(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        with pytest.raises(OSError, match=r"cannot write .*earlier.1.plan\.json"):
            folder.begin(plan)
    assert folder.plan() == before and not list(folder.path.glob("earlier/*/*"))
    earlier = folder.begin(plan)
    assert earlier.name == "1" and Folder(earlier).plan() == before and (earlier / "summary.md").read_text() == "kept"


def test_training_on_the_crowd_is_compared_as_that_on_mixed_is(tmp_path):
    table = summary_tables(results_without(tmp_path, mixture="crowd"))[-1]
    assert table.title.startswith("Trained on crowd,") and table.rows[0][-1].startswith("-4.0")


def test_old_cells_show_no_lapses_and_not_zeros(tmp_path):
    folder = shutil.copytree(FORMATS / "benchmark-v2", tmp_path / "old")
    rebuild(folder)
    [row] = json.loads((folder / "results.json").read_text("utf-8"))["results"]
    assert (row["scoring"], row["total_lapses"], row["lapses_repeat"]) == ("turns", None, None)
    assert row["classic_score"] == row["score"]
    assert not any("lapses" in (folder / name).read_text("utf-8").lower() for name in ("report.html", "tables.md"))


def test_parts_with_different_scorings_are_kept_apart(tmp_path):
    config = {"baselines": ["handcrafted", "random"], "algorithms": [], "users": "agenda", "error_rates": "own"}
    parts = [{"name": scoring, "options": {"scoring": scoring}} for scoring in ("caller", "turns")]
    results = dg.benchmark(config | {"defaults": "v2", "dialogues": 30, "parts": parts}, tmp_path, workers=1)
    rankings = json.loads((tmp_path / "results.json").read_text("utf-8"))["rankings"]
    for (_, last), scoring in zip(rankings, ("caller", "turns"), strict=True):
        expected = dg.evaluate("random", "TownInfo-Agenda-v2", 30, results.rows[0].cell.test_seed, scoring=scoring)
        assert last["scoring"] == scoring and last["score"] == pytest.approx(expected.score)
        assert last["classic_score"] == pytest.approx(expected.classic_score)
        assert {kind: last[f"lapses_{kind}"] for kind in expected.lapses} == expected.lapses
    assert [panel.scoring for panel in panels(results.rows)] == ["caller", "turns"]
