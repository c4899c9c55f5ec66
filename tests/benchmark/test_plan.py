import shutil
from pathlib import Path

import pytest

import dialogue_gym
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark.job import behaviour
from dialogue_gym.evaluation.benchmark.planning.plan import make_plan
from dialogue_gym.users.loading import shipped_file

ROOT = Path(__file__).parents[2]


@pytest.fixture
def plan(tmp_path):
    def make(text):
        (tmp_path / "suite.yaml").write_text(text)
        return make_plan(tmp_path / "suite.yaml")[0]

    return make


def test_the_suites_have_their_stated_sizes():
    assert len(make_plan(ROOT / "configs/quick.yaml")[0].cells) == 3 + 4 * 3
    cells = make_plan(ROOT / "configs/standard.yaml")[0].cells
    assert len({(cell.domain, cell.train_user, cell.seed) for cell in cells if cell.run}) == 3 * 5 * 3
    assert {(len(cell.users), *cell.error_rates) for cell in cells} == {(5, 0, 0.15, 0.3)}


def test_the_pydial_suite_asks_for_its_domains(monkeypatch):
    monkeypatch.delenv("PYDIAL_DOMAINS", raising=False)
    with pytest.raises(InputError, match="set the environment variable PYDIAL_DOMAINS"):
        make_plan(ROOT / "configs/pydial.yaml")


def test_the_pydial_suite_has_its_eighteen_tasks(monkeypatch, real_data):
    monkeypatch.setenv("PYDIAL_DOMAINS", str(real_data / "pydial"))
    plan, _ = make_plan(ROOT / "configs/pydial.yaml")
    trained = [cell for cell in plan.cells if cell.run]
    assert len({(cell.part, cell.domain) for cell in trained}) == 18 and len(trained) == 180
    assert all(cell.settings["dialogues"] == 4000 and cell.error_rates == [cell.train_error_rate] for cell in trained)
    assert {cell.part for cell in trained if cell.policy == "ppo"} == {"env2", "env4"}
    assert {cell.part for cell in trained if cell.users == ["unfriendly"]} == {"env5"}
    assert "not interchangeable" in plan.note


@pytest.mark.parametrize(
    "line, same_cell, same_policy",
    [
        ("name: other\nnote: words", True, True),
        ("algorithms: {name: mine, use: MaskablePPO}", True, True),
        ("note:\npolicies:\noptions:\nsettings:\nparts:", True, True),
        ("dialogues: 50", False, True),
        ("test_seed: 1", False, True),
        ("error_rates: [0, 0.15, 0.3]", False, True),
        ("users: [crowd, bn]", False, True),
        ("train_users: bn", False, False),
        ("train_error_rates: 0.3", False, False),
        ("settings: {gamma: 0.9}", False, False),
        ("options: {max_turns: 20}", False, False),
        ("options: {scoring: turns}", False, False),
        ("defaults: v1\nusers: crowd", False, False),
        ("options: {error_model: griol}", False, False),
        ("algorithms: {use: maskable_ppo, warm_start: handcrafted}", False, False),
        ("seeds: [7]", False, False),
    ],
)
def test_keys_follow_what_decides_the_figures(plan, line, same_cell, same_policy):
    before, after = plan("version: 3").cells[3], plan(line).cells[3]
    assert (before.key == after.key, before.run == after.run) == (same_cell, same_policy)


@pytest.mark.parametrize("file", ["pets.yaml", "fit.json", "mine.py", "lib/deep.py", "weights/a.txt"])
def test_a_key_covers_the_content_of_each_file(plan, tmp_path, file):
    shutil.copy(ROOT / "configs/example-domain.yaml", tmp_path / "pets.yaml")
    shutil.copy(shipped_file("agenda", "dstc2"), tmp_path / "fit.json")
    files = {
        "mine.py": "from lib import top",
        "lib/top.py": "from . import deep",
        "lib/deep.py": "",
        "weights/a.txt": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    config = "domains: pets.yaml\nusers: fit.json\nalgorithms: []\npolicies: {use: 'mine.py:act', files: weights}"
    before = plan(config).cells[-1].key
    (tmp_path / "unrelated.py").write_text("x = 1")
    assert plan(config).cells[-1].key == before
    (tmp_path / file).write_text(
        (tmp_path / file).read_text().replace("Biscuit", "Bun").replace('"thanks": 0.', '"thanks": 0.0') + "\n"
    )
    assert plan(config).cells[-1].key != before


def test_behaviour_covers_rules_and_fits_but_not_the_report(tmp_path):
    package = shutil.copytree(Path(dialogue_gym.__file__).parent, tmp_path / "p", ignore=lambda *_: ["__pycache__"])
    for name, counts in {
        "evaluation/benchmark/report/figures.py": False,
        "cli/benchmark.py": False,
        "evaluation/benchmark/cell.py": True,
        "evaluation/benchmark/rates.py": True,
        "evaluation/scores.py": True,
        "tasks/scorer.py": True,
        "users/bn/fits/dstc2.json": True,
        "words/builtin/reader.npz": True,
    }.items():
        before = behaviour(package)
        (package / name).write_bytes((package / name).read_bytes() + b"\n")
        assert (behaviour(package) != before) == counts, name


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "expected 'field: value' lines"),
        ("version: 99\nnovel: 1", "version 99 is newer"),
        ("domain: towninfo", "did you mean 'domains'"),
        ("domains: towninf", "did you mean 'towninfo'"),
        ("domains: []", "at least 1 item"),
        ("users: [agenda, agenda]", "agenda is listed twice"),
        ("users: [{use: bn, name: agenda}]\ntrain_users: agenda", "both called 'agenda'"),
        ("users: nowhere.json", "no such file"),
        ("users: nowhere.py:User", "no such file"),
        ("users: nowhere:User", "no module nowhere"),
        ("policies: {use: random, name: maskable_ppo}", "both called 'maskable_ppo'"),
        ("policies: {use: random, name: r, domains: railway}", "unknown domain 'railway'"),
        ("policies: {use: random, name: r, options: {max_turns: 99}}", "unknown field 'max_turns'"),
        ("policies: .", "not a run folder"),
        ("error_rates: [15]", "a number from 0 to 1, or own"),
        ("rank_by: worst", "worst_user"),
        ("users: {name: nobody}", "give either `use`"),
        ("users: {use: bn, mix: [bn, mlp]}", "give either `use`"),
        ("users: {mix: [bn, bn]}", "bn is listed twice"),
        ("users: {mix: {bn: 0}}", "greater than 0"),
        ("users: {mix: [bn, 'json:dump']}", "only names and fitted files"),
        ("train_domains: [towninfo, railway]", "railway a query task"),
        ("train_domains: appointment", "one kind of task"),
        ("users: {mix: [{bn: 3}, {mlp: 1}]}", "names with weights, as in"),
        ("algorithms: his\nsettings: {stpes: 5}", "did you mean 'steps'"),
        ("seeds: 0", "a number of seeds"),
        ("seeds: []", "at least 1 item"),
        ("algorithms: sarsa", "unknown algorithm"),
        ("algorithms: mine.py", "add the name of the training function"),
        ("algorithms: nowhere.py:train", "no such file"),
        ("algorithms: {use: 'json:dump', warm_start: wizard}", "only a built-in algorithm"),
        ("algorithms: {use: 'json:dump', settings: {gamma: 1}}", "gamma"),
        ("options: {tracker: bays}", "did you mean 'bayes'"),
        ("settings: {step: 5}", "did you mean 'steps'"),
        ("settings: {seed: 5}", "set by the lists"),
        ("options: {observation: beleif}", "did you mean 'belief'"),
        ("options: {scenario: S1}", "scenarios belong to query tasks"),
        ("parts: [{seeds: 1}]", "a name of its own"),
        ("seeds: 100\nparts: [" + ",".join(f"{{name: p{n}}}" for n in range(100)) + "]", "the limit is 10,000"),
    ],
)
def test_a_mistake_is_named_before_any_work(plan, text, message):
    with pytest.raises(InputError, match=message):
        plan(text)
