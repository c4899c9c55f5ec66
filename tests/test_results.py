"""The published figures are those of the data files, and a measurement writes its file only when it should."""

import json
import re
import shutil
import sys
from importlib import import_module

import pytest

import dialogue_gym as dg
from benchmarks import recording, render, suites
from benchmarks.policies import reference
from dialogue_gym.evaluation.benchmark.running import benchmark

RERENDER = "run `python -m benchmarks.render`"
NAMES = sorted(
    path.relative_to(recording.RESULTS).with_suffix("").as_posix() for path in recording.RESULTS.rglob("*.json")
)


def test_the_page_is_what_the_data_renders():
    assert render.PAGE.read_text("utf-8") == render.fill("results.md.jinja"), RERENDER


def test_the_readme_repeats_the_data():
    assert render.HEADLINES.findall(render.README.read_text("utf-8")) == [render.fill("headlines.md.jinja")], RERENDER


@pytest.mark.parametrize("name", NAMES)
def test_each_table_is_on_the_page_and_has_its_script(name):
    data, page = recording.load(name), render.PAGE.read_text("utf-8")
    assert all(recording.markdown(table) in page for table in data["tables"].values())
    script = import_module(re.search(r"python -m (\S+)", data["command"])[1])
    assert script is suites or callable(script.measure)


@pytest.fixture
def results(tmp_path, monkeypatch):
    """Stands in for the committed folder."""
    monkeypatch.setattr(recording, "RESULTS", shutil.copytree(recording.RESULTS, tmp_path / "results"))
    monkeypatch.setattr(recording, "_commit", lambda: "commit 1234567")  # a source archive has no history
    return recording.RESULTS


def test_a_span_goes_by_value_and_leaves_margins_out(results):
    rows = [{"Who": "a", "Gain": "+10.0 ± 20"}, {"Who": "b", "Gain": "+9.5, -1.0"}, {"Who": "c", "Gain": "1,200"}]
    recording.save("made-up", recording.gather(["gains", *rows]), "", None, is_standard=True)
    assert render.span("made-up", "gains", "Gain", "a", "b") == "-1.0 to +10.0"
    assert render.span("made-up", "gains", "Gain", "c") == "1,200"
    with pytest.raises(ValueError, match="no row d"):
        render.span("made-up", "gains", "Gain", "a", "d")


def test_only_the_standard_settings_replace_the_published_figures(results, tmp_path, monkeypatch):
    def measure(sizes=(1, 2), twice=True):
        yield "sizes"
        yield from ({"Size": size * (1 + twice)} for size in sizes)

    def run(*flags):
        monkeypatch.setattr(sys, "argv", ["script", *map(str, flags)])
        recording.record(measure)
        return recording.load("policies/reference")

    measure.__module__, published = reference.__name__, recording.load("policies/reference")
    assert run("--sizes", 3) == run("--sizes", 3, "--no-twice", "--out", tmp_path) == published
    asked = json.loads((tmp_path / "policies/reference.json").read_text("utf-8"))
    assert asked["command"] == "python -m benchmarks.policies.reference --sizes 3 --no-twice"
    assert asked["tables"] == {"sizes": [["Size"], ["3"]]}
    assert run("--sizes", 1, 2)["tables"] == {"sizes": [["Size"], ["2"], ["4"]]}
    assert "| 4 |\n\n*Measured on commit 1234567" in render.table("policies/reference", "sizes")


def test_a_benchmark_gives_its_table_but_does_not_pass_for_the_track_of_its_name(results, tmp_path, monkeypatch):
    config = tmp_path / "raw.yaml"
    config.write_text(
        "version: 2\ndefaults: v1\nusers: [agenda, bn]\nerror_rates: own\ndialogues: 50\nalgorithms: []\n"
    )
    benchmark(config, tmp_path / "run", workers=1)
    published = recording.load("suites/raw")
    for flags in [], ["--out", str(tmp_path)]:
        monkeypatch.setattr(sys, "argv", ["suites", str(tmp_path / "run"), *flags])
        suites.main()
    assert recording.load("suites/raw") == published
    header, best, *_ = json.loads((tmp_path / "suites/raw.json").read_text("utf-8"))["tables"]["scores"]
    row, expected = dict(zip(header, best, strict=True)), dg.evaluate("handcrafted", "TownInfo-BN-v1", 50)
    assert row["Policy"] == "handcrafted" and row["bn"].startswith(f"{expected.score:.2f} ± ")
