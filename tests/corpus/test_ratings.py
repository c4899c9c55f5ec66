"""Callers' ratings: the prices that they give, and how the scores agree with them."""

import json
import subprocess
import sys

import numpy as np
import pytest

import dialogue_gym as dg
from dialogue_gym.estimation.prices import fit_prices
from dialogue_gym.tasks.prices import SCORINGS


def call(asks, rating):
    """It fails after so many turns. Each but the first is a repeat."""
    turns = [("hello()", "inform(type=hotel)")] + [("request(area)", "inform(type=hotel)")] * asks
    notes = {} if rating is None else {"rating": rating}
    return dg.Transcript([dg.Turn(*map(dg.Act.parse, turn)) for turn in turns], notes=notes)


def stats(*calls):
    return dg.corpus_stats(dg.load_domain("towninfo"), iter(calls))


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_each_score_is_correlated_with_the_ratings_of_the_calls_that_have_one(scale):
    figures = stats(call(0, 6 * scale), call(1, 5.5 * scale), call(9, None), call(3, 0))
    assert (figures["dialogues"], figures["rated_dialogues"]) == (4, 3)
    assert figures["rating_correlation"] == pytest.approx(np.corrcoef([0, -1, -9], [6, 5.5, 0])[0, 1])
    assert figures["classic_rating_correlation"] == pytest.approx(np.corrcoef([0, -1, -3], [6, 5.5, 0])[0, 1])


@pytest.mark.parametrize("calls", [[], [(1, None)], [(1, 4)], [(1, 4), (2, 4)], [(1, 4), (1, 5)]])
def test_there_is_no_correlation_unless_both_vary(calls):
    figures = stats(*(call(*each) for each in calls))
    assert figures["rating_correlation"] is figures["classic_rating_correlation"] is None


@pytest.mark.parametrize("rating", ["good", "4", True, float("nan"), float("inf"), 10**400, [4]])
def test_a_rating_that_is_no_number_is_named(rating):
    with pytest.raises(dg.InputError, match=r"dialogue 2 has the rating .*a rating is a number"):
        stats(call(1, 3), call(1, rating))


def test_the_command_gives_both(tmp_path, run_main):
    dg.write_corpus(file := tmp_path / "rated.jsonl", dg.load_domain("towninfo"), [call(0, 6), call(1, 5), call(3, 1)])
    figures, text = json.loads(run_main("corpus", "stats", file, "--json")[1]), run_main("corpus", "stats", file)[1]
    assert all(f" {figures[name]:.3f}\n" in text for name in ("rating_correlation", "classic_rating_correlation"))


def test_a_corpus_without_ratings_needs_no_compiler(tmp_path):
    dg.write_corpus(file := tmp_path / "plain.jsonl", dg.load_domain("towninfo"), [call(1, None)])
    code = "import sys, dialogue_gym as dg; c = dg.Corpus(sys.argv[1]); dg.corpus_stats(c.domain, c)"
    code += "; print(*sys.modules)"
    assert "numba" not in subprocess.check_output([sys.executable, "-c", code, file], text=True).split()


def test_the_training_calls_give_the_shipped_prices(real_data):
    download = real_data / "dstc2_traindev.tar.xz"
    domain, calls = dg.read_dstc2(download, "train", real_data / "pydial/CamRestaurants-dbase.db")
    assert np.bincount([each.notes["rating"] for each in calls]).tolist() == [0, 49, 0, 104, 204, 520, 735]
    assert fit_prices(download, domain, calls)[0] == SCORINGS["caller"]
