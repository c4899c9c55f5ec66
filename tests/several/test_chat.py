"""`chat` with several domains."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.cli.main import app

OUTING = Path(__file__).parents[1] / "formats" / "domains-v1.yaml"


def chat(replies, *arguments, seed=1):
    command = ["chat", "--seed", str(seed), "--json", *map(str, arguments)]
    return CliRunner().invoke(app, command, input="\n".join(replies))


@pytest.mark.parametrize("domain", ["city", OUTING], ids=["city", "own"])
def test_the_first_suggestions_lead_to_success_and_into_a_corpus(domain, tmp_path):
    file = tmp_path / "people.jsonl"
    outcomes = [json.loads(chat(["1"] * 60, "--domain", domain, "--corpus", file, seed=n).stdout) for n in range(3)]
    corpus = dg.Corpus(file)
    assert all(outcome["success"] for outcome in outcomes) and any(len(one.goal.domains) > 1 for one in corpus)
    for outcome, dialogue in zip(outcomes, corpus, strict=True):
        assert outcome["score"] == pytest.approx(dg.ActScorer(corpus.domain).score(dialogue).score)
        assert set(outcome["by_domain"]) == set(dialogue.first_goal.domains)


def test_a_domain_of_the_card_that_is_left_out_fails(tmp_path):
    file = tmp_path / "people.jsonl"
    for seed in range(9):
        chat(["1"] * 60, "--domain", "city", "--corpus", file, seed=seed)
        if len((whole := list(dg.Corpus(file))[-1]).goal.domains) > 1:
            break
    first, second = whole.goal.domains[:2]
    turns = next(at for at, turn in enumerate(whole.turns) if second in str(turn.user))
    outcome = json.loads(chat(["1"] * turns + ["bye"], "--domain", "city", seed=seed).stdout)
    assert not outcome["success"] and outcome["by_domain"][first] and not outcome["by_domain"][second]


def test_plain_slots_are_of_the_domain_that_is_spoken_of_and_errors_are_shown(tmp_path):
    replies = ["inform(area=north)", "inform(domain=hotel,area=north)", "inform(stars=4)"]
    assert "say which domain" in chat(replies, "--domain", "city", "--corpus", tmp_path / "c.jsonl").stderr
    (dialogue,) = dg.Corpus(tmp_path / "c.jsonl")
    assert dialogue.turns[1].user == dg.Act.parse("inform(hotel-stars=4)")
    assert dialogue.turns[1].nbest == [(dg.Act.parse("inform(stars=4)"), 1)]
    assert chat(["1"] * 4, "--domain", "city", "--error-rate", 0.5).stderr.count("Heard:") >= 4
