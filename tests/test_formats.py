"""`formats/` has a file of each version of each stored format, and each opens with nothing left out.

The corpora and the benchmarks are opened beside their other tests.
"""

import json
import shutil
from pathlib import Path

import pytest

import dialogue_gym as dg
from dialogue_gym import fitted
from dialogue_gym.corpus import records
from dialogue_gym.domains import spec
from dialogue_gym.domains.sets import storing as sets
from dialogue_gym.domains.sets.goal_fit import GoalFit
from dialogue_gym.domains.storing import domain_to_data
from dialogue_gym.envs.configuration.sources import _parameters
from dialogue_gym.evaluation.benchmark import scorecard
from dialogue_gym.evaluation.benchmark.planning import plan
from dialogue_gym.policies.deployment import record
from dialogue_gym.policies.learning.runs import folder as run
from dialogue_gym.policies.learning.settings import ALGORITHMS
from dialogue_gym.policies.statistical.model import Manager

FORMATS = Path(__file__).with_name("formats")
NEWEST = dict.fromkeys(fitted.KINDS, fitted.FORMAT_VERSION) | {
    "domain": spec.FORMAT_VERSION,
    "domains": sets.FORMAT_VERSION,
    "corpus": records.VERSION,
    "run": run.FORMAT_VERSION,
    "benchmark": plan.FORMAT_VERSION,
    "cell": scorecard.FORMAT_VERSION,
    "policy": record.FORMAT_VERSION,
}
OPTION = {"errors": "error_model", "words": "error_model", "tracker": "tracker", "manager": "policy"}


def each(*patterns):
    paths = sorted(path for pattern in patterns for path in FORMATS.glob(pattern))
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def read(path):
    return json.loads(path.read_text("utf-8"))


def assert_holds(now, stored, place=""):
    if isinstance(stored, dict):
        for key, part in stored.items():
            assert_holds(now[key], part, f"{place}.{key}")
    elif isinstance(stored, list) and isinstance(now, list):
        for pair in zip(now, stored, strict=True):
            assert_holds(*pair, place)
    else:
        assert now == stored, place


def test_every_version_and_every_algorithm_has_a_file():
    wanted = {f"{name}-v{version}" for name, newest in NEWEST.items() for version in range(1, newest + 1)}
    assert wanted - {path.stem for path in FORMATS.iterdir()} == {
        "words-v1",
        "goals-v1",
    }  # those kinds came with version 2
    assert {read(path)["settings"]["algo"] for path in FORMATS.glob("run-*/run.json")} == set(ALGORITHMS)


@each("goals-v*.json")
def test_a_fit_of_goals(path):
    model = fitted.load_fitted(path, "goals", GoalFit)
    assert_holds(json.loads(model.model_dump_json()), read(path))


@each(*(f"{kind}-v*.json" for kind in fitted.KINDS if kind != "goals"))
def test_a_fitted_model(path):
    kind, stored = fitted.kind_of(path), read(path)
    model = fitted.load_fitted(path, kind, Manager if kind == "manager" else _parameters(kind))
    assert path.stem == f"{kind}-v{model.version}"
    stored["parameters"].pop("extends", None)  # loading fills in what it stands for
    now = json.loads(json.dumps(model.model_dump(by_alias=True)))
    assert_holds(now, stored)
    domain = "railway" if path.name == "manager-v1.json" else FORMATS / "domain-v1.yaml"
    given = {"policy": "handcrafted"} | {OPTION.get(kind, "user"): path}
    assert dg.evaluate(**given, domain=domain, dialogues=5).dialogues == 5


@each("cell-*.npz")
def test_a_benchmarks_cell(path):
    cell = scorecard.Scorecard.read(path)
    dialogues, lapses = cell.dialogues, cell.notes.tests[0][0].lapses
    charges = 20.0 * dialogues["success"] - dialogues["turns"] - dialogues["score"]
    assert path.stem == f"cell-v{cell.notes.version}"
    if cell.notes.version == 1:
        assert (cell.notes.scoring, lapses, charges.any()) == ("turns", None, False)
    else:
        assert cell.notes.scoring == "caller" and charges.mean() > 3 * sum(lapses.values()) > 0


@each("domains-*.json")
def test_a_set_of_domains(path):
    assert_holds(sets.set_to_data(dg.load_domain(path)), read(path))
    assert_holds(sets.set_to_data(dg.load_domain(path.with_suffix(".yaml"))), read(path))


@each("domain-*.json")
def test_a_domain(path):
    assert_holds(domain_to_data(dg.load_domain(path)), read(path))
    assert dg.load_domain(path.with_suffix(".yaml")).synonyms == dg.load_domain(path).synonyms


@each("run-*", "policy-*")
def test_a_run_plays(path, tmp_path):
    copy = (shutil.copytree if path.is_dir() else shutil.copy)(path, tmp_path / path.name)
    assert dg.evaluate(copy, dialogues=5).dialogues == 5
