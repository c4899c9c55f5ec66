"""The public names, and their reference page."""

import ast
import inspect
import pkgutil
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import dialogue_gym as dg

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/api.md").read_text("utf-8")


def test_the_page_lists_every_public_name_and_no_other():
    assert sorted(re.findall(r"^\.\. \w+:: dialogue_gym\.(\w+)", PAGE, re.M)) == dg.__all__


@pytest.mark.parametrize("name", [name for name in dg.__all__ if not name.isupper()])
def test_a_public_name_has_a_docstring_of_its_own(name):
    text = getattr(dg, name).__doc__
    assert text and not text.startswith(f"{name}(")  # which is what a dataclass makes up


def test_every_name_loads_and_is_known_to_type_checkers():
    assert all(callable(getattr(dg, name)) for name in dg.__all__ if not name.isupper())
    [block] = (node for node in ast.parse(inspect.getsource(dg)).body if isinstance(node, ast.If))
    assert sorted(alias.asname for node in block.body for alias in node.names) == dg.__all__
    assert dg.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def test_no_submodule_can_replace_a_name():
    assert not {module.name for module in pkgutil.iter_modules(dg.__path__)} & set(dg.__all__)


def test_the_import_is_light_and_only_a_call_needs_the_extra():
    program = """
import sys, dialogue_gym as dg
assert not {"numba", "pydantic", "torch"} & sys.modules.keys()
sys.modules.update(torch=None, stable_baselines3=None, sb3_contrib=None, matplotlib=None)
from dialogue_gym import *
make_vec_env()
"""
    assert '".[train]"' in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr


@pytest.fixture(scope="module")
def calls():
    return dg.simulate("wizard", dialogues=40, error_rate=0.3)


def test_a_corpus_in_memory_is_the_one_in_the_file(calls, tmp_path):
    stored = dg.simulate("wizard", dialogues=40, error_rate=0.3, out=tmp_path / "calls.jsonl")
    assert [each.turns[-1].system for each in stored] == [each.turns[-1].system for each in calls]
    assert stored.source == calls.source


@pytest.mark.parametrize(
    "kind, settings",
    [
        ("agenda", {"iterations": 2}),
        ("bn", {"method": "map"}),
        ("mlp", {"epochs": 1, "units": 4}),
        ("errors", {}),
        ("tracker", {}),
        ("manager", {"method": "nearest"}),
    ],
)
def test_every_kind_is_fitted_by_the_same_call(calls, kind, settings, tmp_path):
    notes, pair = [], (calls.domain, iter(calls))
    fitted = dg.fit(kind, pair, calls, out=tmp_path / "fit.json", progress=notes.append, **settings)
    assert (fitted.kind, fitted.corpus.dialogues) == (kind, 40) and fitted.held_out and isinstance(notes[0], str)
    assert f'"kind": "{kind}"' in (tmp_path / "fit.json").read_text()


def test_a_mistake_in_a_fit_is_named(calls):
    for arguments, settings, message in [
        (("agneda", calls), {}, "did you mean 'agenda'"),
        ((calls, "agenda"), {}, "kind of model first"),
        (("bn", list(calls)), {}, "a pair"),
        (("bn", calls), {"iteration": 2}, "did you mean 'iterations'"),
        (("tracker", calls), {"epochs": 2}, "no settings|unknown setting"),
    ]:
        with pytest.raises(dg.InputError, match=message):
            dg.fit(*arguments, **settings)
