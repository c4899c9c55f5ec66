"""Ceilings, mixtures, the model's own error rate, and ranking by the worst."""

import csv
import json
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest

import dialogue_gym as dg
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark import scorecard
from dialogue_gym.evaluation.benchmark.cell import run_cell
from dialogue_gym.evaluation.benchmark.folder import Folder
from dialogue_gym.evaluation.benchmark.job import Delivery
from dialogue_gym.evaluation.benchmark.planning.plan import make_plan
from dialogue_gym.evaluation.benchmark.ranking import rankings
from dialogue_gym.evaluation.benchmark.report.figures import learning_curves
from dialogue_gym.evaluation.benchmark.report.tables import ranking_tables, score_tables
from dialogue_gym.evaluation.benchmark.results import collect
from dialogue_gym.evaluation.benchmark.running import rebuild
from dialogue_gym.users.loading import shipped_file

CONFIGS = Path(__file__).parents[2] / "configs"
TRACKS = {"few-dialogues": 72, "harsh-noise": 18, "raw": 9, "unseen-users": 18, "unseen-domain": 15}
TRACKS |= {"city": 12, "strangers": 18}
# By policy: its scores against agenda and bn, and then those of its ceiling.
SCORES = {"handcrafted": (8, 6, 9, 12), "his": (14, 5, 15, 13), "buds": (7, 9, 11, 10)}
TRAINED_WITH = []


def by_noise(options, seed, budget):
    TRAINED_WITH.append(options)
    return "handcrafted" if options["error_rate"] == 0 else "wizard"


@pytest.fixture
def here(monkeypatch, tmp_path):
    """Runs cells in this process, which is quicker, and lists their jobs."""
    jobs = []

    def run(due, workers):
        for key, job in due.items():
            jobs.append(job)
            with chdir(mkdtemp(dir=tmp_path)):
                delivery = run_cell(job)
            yield key, delivery

    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("dialogue_gym.evaluation.benchmark.running.run_locally", run)
    monkeypatch.setattr("dialogue_gym.evaluation.benchmark.running.write_outputs", lambda *_: None)
    TRAINED_WITH.clear()
    return jobs


def written(folder, left_out=lambda cell: False, **more):
    """Every dialogue has the score in SCORES, give or take a point."""
    config = {"users": ["agenda", "bn"], "train_users": "mlp", "algorithms": ["his", "buds"], "dialogues": 10}
    plan = make_plan(config | {"baselines": "handcrafted", "ceiling": True, "error_rates": "own"} | more)[0]
    Folder(folder).begin(plan)
    for cell in plan.cells:
        dialogues = np.zeros((2, 1, 10), scorecard.DIALOGUE)
        dialogues["score"] = np.reshape(SCORES[cell.policy], (2, 2, 1, 1))[int(cell.true_acts)] + [1, -1] * 5
        tests = [[scorecard.Test(validation=dialogues["score"][user].mean(), samples=[])] for user in range(2)]
        notes = scorecard.Notes(reasons=[None, "lost"], curve=[{"steps": 1, "dialogues": 1, "score": 1}], tests=tests)
        if not left_out(cell):
            Folder(folder).keep(cell, Delivery(scorecard.Scorecard(notes, dialogues).to_bytes()))
    return collect(Folder(folder))


def without_margins(table):
    return [[text.partition(" ±")[0] for text in row] for row in table.rows]


@pytest.mark.parametrize("track", TRACKS)
def test_each_track_has_three_seeds_ceilings_and_the_handcrafted_policy(track):
    plan, jobs = make_plan(CONFIGS / f"{track}.yaml")
    for true_acts in False, True:
        cells = [cell for cell in plan.cells if cell.true_acts == true_acts]
        assert len({cell.run for cell in cells if cell.run}) == TRACKS[track]
        assert {cell.seed for cell in cells} == {None, 0, 1, 2}
    assert {(jobs[cell.key].env_id[-2:], cell.baseline) for cell in plan.cells} == {("v2", "handcrafted")}


def test_a_ceiling_is_trained_and_tested_with_the_true_acts_and_the_same_users(here, tmp_path):
    config = {"algorithms": by_noise, "seeds": 1, "dialogues": 40, "baselines": "wizard", "ceiling": True}
    config |= {"users": "bn", "train_users": {"mix": {"standard": 3, "mlp": 1}}, "error_rates": ["own", 0.3]}
    results = dg.benchmark(config | {"options": {"error_model": "griol", "patience": 3}}, tmp_path / "out")
    assert [(each["error_rate"], each["error_model"]) for each in TRAINED_WITH] == [(0.3, "griol"), (0, "speech")]
    assert all((each["user"], each["patience"]) == ([("standard", 3), ("mlp", 1)], 3) for each in TRAINED_WITH)

    def scores(policy, rate):
        return dg.evaluate(policy, dialogues=40, user="bn", patience=3, error_model="griol", error_rate=rate).scores

    assert [row.label for row in results.rows] == ["wizard"] * 2 + ["by_noise"] * 2
    for row, rate, ceiling in zip(results.rows, [None, 0.3] * 2, ["wizard"] * 2 + ["handcrafted"] * 2, strict=True):
        assert (row.dialogues["score"] == scores("wizard", rate)).all()
        assert (row.ceiling.dialogues["score"] == scores(ceiling, 0)).all()


def test_trainings_at_several_rates_share_one_ceiling():
    cells = make_plan({"train_error_rates": [0.1, 0.2], "baselines": "random", "seeds": 1, "ceiling": True})[0].cells
    assert [(cell.train_error_rate, cell.true_acts) for cell in cells] == [
        *[(None, False), (0.1, False), (0.2, False)],
        *[(None, True), (0, True)],
    ]


def test_a_ceiling_is_shown_but_never_ranked_or_the_best(tmp_path):
    results = written(tmp_path)
    assert without_margins(ranking_tables(results)[0]) == [
        ["1", "his", "9.50", "0.0%", "+2.50", "+1.50", "5.00 (bn)", "14.00"],
        ["2", "buds", "8.00", "0.0%", "+1.00", "+1.00", "7.00 (agenda)", "10.50"],
        ["3", "handcrafted", "7.00", "0.0%", "", "", "6.00 (bn)", "10.50"],
    ]
    assert [(row.label, row.score.mean) for row in results.best] == [("his", 14), ("buds", 9)]
    assert without_margins(score_tables(results.rows)[0])[2:4] == [
        ["his", "14.00", "5.00"],
        ["his: ceiling", "15.00", "13.00"],
    ]


@pytest.mark.parametrize("rank_by", ["worst_user", "worst_test"])
def test_each_policy_and_each_ceiling_counts_at_its_own_worst(tmp_path, rank_by):
    assert without_margins(ranking_tables(written(tmp_path, rank_by=rank_by))[0]) == [
        ["1", "buds", "7.00", "0.0%", "+1.00", "+1.00", "agenda", "8.00", "10.00"],
        ["2", "handcrafted", "6.00", "0.0%", "", "+1.00", "bn", "7.00", "9.00"],
        ["3", "his", "5.00", "0.0%", "-1.00", "", "bn", "9.50", "13.00"],
    ]


def test_a_ceiling_that_is_finished_in_only_some_tasks_is_left_out_of_the_ranking(tmp_path):
    def left_out(cell):
        return cell.true_acts and cell.domain == "railway" and (cell.policy == "his" or cell.seed == 1)

    [ranking] = rankings(written(tmp_path, left_out, domains=["towninfo", "railway"]))
    assert [bool(standing.overall.ceiling) for standing in ranking] == [False, False, True]


def test_every_output_has_the_ceilings(tmp_path):
    written(tmp_path, rank_by="worst_user")
    rebuild(tmp_path)

    def column(file, name):
        return [row[name] for row in csv.DictReader((tmp_path / file).read_text().splitlines())]

    assert list(map(float, column("results.csv", "ceiling_score"))) == [9, 12, 15, 13, 11, 10]
    assert list(map(float, column("results.csv", "ceiling_gap"))) == [1, 6, 1, 8, 4, 1]
    assert column("seeds.csv", "ceiling") == ["False"] * 14 + ["True"] * 14
    assert column("curves.csv", "train_error_rate") == ["own"] * 6 + ["0.0"] * 6
    [ranking] = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))["rankings"]
    assert [(row["score"], row["mean_score"], row["ceiling_score"]) for row in ranking][-1] == (5, 9.5, 13)
    for name in "report.html", "summary.md", "tables.md", "tables.tex":
        assert "13.00 " in (tmp_path / name).read_text(encoding="utf-8"), name


def test_cells_that_share_a_training_do_it_once(here, tmp_path):
    config = {"algorithms": "gp_sarsa", "settings": {"dialogues": 8}, "seeds": 1, "baselines": "random", "dialogues": 5}
    results = dg.benchmark(config | {"parts": [{"name": "a"}, {"name": "b", "test_seed": 1}]}, tmp_path / "out")
    assert not results.missing and [bool(job.run) for job in here] == [False, False, False, True]


def test_each_file_is_read_once(tmp_path, monkeypatch):
    shutil.copy(shipped_file("agenda", "dstc2"), tmp_path / "callers.json")
    shutil.copy(CONFIGS / "example-domain.yaml", tmp_path / "pets.yaml")
    shutil.copy(Path(dg.__file__).parent / "channel/builtin/handcrafted.yaml", tmp_path / "errors.yaml")
    (tmp_path / "mine.py").write_text("")
    (tmp_path / "suite.yaml").write_text(
        "domains: [pets.yaml, towninfo]\nusers: callers.json\ntrain_users: {mix: [./callers.json, bn]}\n"
        "options: {error_model: errors.yaml}\npolicies: ['mine.py:a', 'mine.py:b']\nparts: [{name: a}, {name: b}]"
    )
    opened, real = [], Path.open
    monkeypatch.setattr(Path, "open", lambda path, *more, **named: opened.append(path) or real(path, *more, **named))
    make_plan(tmp_path / "suite.yaml")
    assert sorted(path.name for path in opened if path.parent == tmp_path) == sorted(p.name for p in tmp_path.iterdir())


def test_a_network_that_is_tied_to_its_slots_is_refused_before_training():
    books, plants = (CONFIGS / f"inputs/{name}.yaml" for name in ("books", "plants"))
    with pytest.raises(InputError, match="recurrent_ppo cannot learn several domains: an LSTM"):
        make_plan({"train_domains": [books, plants], "algorithms": ["his", "recurrent_ppo"]})
    with pytest.raises(InputError, match="cannot play in books, which has other slots: the network mlp"):
        make_plan({"train_domains": plants, "domains": [plants, books], "settings": {"network": "mlp"}})
    assert make_plan({"train_domains": plants, "domains": plants, "settings": {"network": "mlp"}})[0].cells


def test_one_training_in_several_domains_is_tested_in_each_of_the_others(here, tmp_path):
    books, cottages, plants = (CONFIGS / f"inputs/{name}.yaml" for name in ("books", "cottages", "plants"))
    config = {"algorithms": "buds", "settings": {"dialogues": 16}, "seeds": 1, "baselines": "random", "dialogues": 20}
    results = dg.benchmark(config | {"train_domains": ["towninfo", plants], "domains": [books, cottages]}, tmp_path)
    policy = dg.train(algo="buds", config={"dialogues": 16}, domain=["towninfo", plants], error_rate=0.15).model
    for row, domain in zip(results.best, (books, cottages), strict=True):
        assert (
            row.dialogues["score"] == dg.evaluate(policy, dialogues=20, domain=domain, error_rate=0.15).scores
        ).all()
    [axes] = learning_curves(results.tasks["books"], results.curves[:1]).axes
    assert len(results.kept_runs) == 1 and axes.get_title().replace("\n", " ").endswith("from towninfo and plants")


def test_a_budget_in_steps_replaces_a_shared_one_in_dialogues():
    own = {"use": "his", "settings": {"steps": 70}}
    parts = [{"name": "a", "settings": {"steps": 50}}, {"name": "b"}]
    cells = make_plan({"settings": {"dialogues": 9}, "algorithms": ["buds", own], "seeds": 1, "parts": parts})[0].cells
    budgets = [cell.settings.get("dialogues") or cell.settings["steps"] for cell in cells if cell.run]
    assert budgets == [50, 70, 9, 70]


def per_turn(*_):
    return -1.0


@pytest.mark.parametrize("own", [{}, {"reward_scale": 0.5, "steps": 900}], ids=str)
def test_in_a_set_too_the_settings_are_those_that_train_would_choose(own, monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.training._carry_out", lambda plan, *_: plan.settings)
    config = {"domains": ["towninfo", "city"], "baselines": "random", "seeds": 1, "settings": own}
    for cell in make_plan(config)[0].cells[1::2]:
        trained = dg.train(domain=cell.domain, config=own, error_rate=None)
        assert cell.settings == trained.model_dump(mode="json", exclude_none=True)


@pytest.mark.parametrize("own", [{}, {"forfeit_refund": 0.5}, {"steps": 900}, {"dialogues": 90}], ids=str)
@pytest.mark.parametrize("options", [{}, {"reward": per_turn}], ids=["plain", "own reward"])
def test_the_settings_are_those_that_train_would_choose(options, own, monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.training._carry_out", lambda plan, *_: plan.settings)
    domains = ["towninfo", CONFIGS / "inputs/plants.yaml"]
    cell = make_plan({"train_domains": domains, "seeds": 1, "options": options, "settings": own})[0].cells[-1]
    trained = dg.train(domain=domains, config=own, error_rate=None, **options)  # a benchmark always names its rate
    assert cell.settings == trained.model_dump(mode="json", exclude_none=True)
