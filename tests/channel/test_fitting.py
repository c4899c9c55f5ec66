import json
from pathlib import Path

import numpy as np
import pytest
from channel.hearing import TOWN, Hearing

from dialogue_gym.channel.alignment import align
from dialogue_gym.channel.fitting import estimate, fit_errors
from dialogue_gym.channel.model import load_error_model
from dialogue_gym.channel.samples import Sample
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.domains.coded.codec import Codec

TURNS = [
    {"system": "hello()", "user": "inform(food=thai)", "nbest": [["inform(food=thai)", 0.9], ["null()", 0.1]]},
    {
        "system": "hello()",
        "user": "inform(food=thai)",
        "nbest": [["inform(food=x)", 0.6], ["inform(food=thai)", 0.3]],
    },
    {"system": "hello()", "user": "request(phone)", "nbest": [["null()", 0.5]]},
    {"system": "hello()", "user": "affirm()", "nbest": [["affirm()", 1]]},
    {"system": "hello()", "user": "bye()"},
]


@pytest.fixture
def fit(run_main, tmp_path, monkeypatch):
    """Runs `fit errors` on a corpus of these turns, and gives the exit status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(turns, *arguments):
        Path("calls.jsonl").write_text('{"version": 1}\n' + json.dumps({"turns": turns}))
        return run_main("fit", "errors", "calls.jsonl", *arguments)

    return run


def test_acts_align_by_their_likeliest_edits():
    encode = Codec(TOWN).encode
    source, target = encode("affirm(food=f1,area=east)", True), encode("inform(food=f2,price=low)", True)
    (food, area, affirm), (other_food, price) = source, target
    assert align(source, target) == [(food, other_food), (area, price), (affirm, None)]
    assert align((), target) == [(None, other_food), (None, price)]


def test_known_parameters_are_recovered():
    known = load_error_model("handcrafted").model_copy(deep=True)
    known.nbest.errors.more = 0  # two edits can pass for one
    hearing = Hearing(["inform(food=f1)", "request(phone)", "null()"], 30_000, known, 0.6, 10)
    pairs = zip(hearing.truths, hearing.turn(), strict=True)
    found = estimate([Sample(truth, *zip(*nbest, strict=True)) for truth, nbest in pairs])
    assert found.error_rate == pytest.approx(0.6, abs=0.01)
    assert found.misheard.listed_share == pytest.approx(0.5, abs=0.02)
    assert found.errors.dontcare == pytest.approx(0.05, abs=0.01)
    assert found.right.lengths[:5] == pytest.approx([0.25, 0.3, 0.25, 0.12, 0.08], abs=0.02)
    assert found.truth_rank[3] == pytest.approx([0.6, 0.25, 0.1, 0.05], abs=0.04)
    assert found.right.top_score[1][::8] == pytest.approx([0.35, 0.75, 0.86, 0.94, 0.99], abs=0.02)
    for row in ("inform", "request", "null_act"):
        weights = {name: weight / 100 for name, weight in known.nbest.errors.edits[row].items()}
        assert found.errors.edits[row] == pytest.approx(weights, abs=0.03)


def test_the_command_fits_a_small_corpus(fit):
    status, output, _ = fit(TURNS, "--out", "errors.json", "--held-out", "calls.jsonl", "--json")
    report = json.loads(output)
    assert status == 0 and report["corpus"] == {"name": "calls", "dialogues": 1, "user_turns": 5}
    real, simulated = report["held_out"]["real"], report["held_out"]["simulated"]
    assert (real["top_accuracy"], real["oracle_accuracy"], real["mean_top_score"]) == (0.5, 0.75, 0.75)
    assert simulated["top_accuracy"] == pytest.approx(0.5, abs=0.1)
    assert json.loads(Path("errors.json").read_text())["held_out"] == report["held_out"]
    assert load_error_model("errors.json").speech.error_rate == 0.5
    assert "already exists" in fit(TURNS, "--out", "errors.json")[2]


@pytest.mark.parametrize(
    ("turns", "out", "message"),
    [
        (TURNS[4:], "errors.json", "no turn with an n-best list"),
        (TURNS[:1], "errors.json", "no errors to fit"),
        (TURNS, "calls.jsonl", "the corpus itself"),
        (TURNS, ".", "is a folder"),
    ],
)
def test_the_command_names_what_it_cannot_do(fit, turns, out, message):
    status, _, error = fit(turns, "--out", out, "--overwrite")
    assert status == 2 and message in error and not Path("errors.json").exists()


def test_the_default_is_the_fit_to_dstc2_and_draws_lists_like_its(dstc2):
    fitted = fit_errors(MemoryCorpus(*dstc2("train"), "train"), form="nbest")
    assert fitted.parameters == load_error_model()
    for name in ("top_accuracy", "oracle_accuracy", "mean_top_score", "calibration_error"):
        assert np.isclose(fitted.training["simulated"][name], fitted.training["real"][name], rtol=0, atol=0.02)
