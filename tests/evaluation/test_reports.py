"""Every report gives the classic score and the lapses beside the score, and names the scoring."""

import json

import gymnasium as gym
import numpy as np
import pytest
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.acts.transcript import Outcome, lapses_in_words, score_in_words
from dialogue_gym.cli.main import app

ID = "DialogueGym/TownInfo-Agenda-v2"


def printed(*arguments, typed=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=typed, catch_exceptions=False)
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def play(actions, **options):
    env = gym.make(ID, actions="text", error_rate=0, patience=100, **options)
    info = env.reset(seed=0)[1]
    for action in actions:
        env.step(action)
    return env.unwrapped.transcript, info["instructions"]


def test_a_transcript_marks_the_lapses_that_were_charged():
    actions = ["nonsense", "reqmore()", "reqmore()", "bye()"]
    transcript, instructions = play(actions)
    assert [turn.lapse for turn in transcript.turns] == [None, "silence", None, "repeat", None]
    assert "Sys> reqmore()\nBad> lapse: repeat\n" in str(transcript)
    assert str(transcript).endswith("score -10 (classic score -4; lapses: silence 1, repeat 1)")
    assert "costs 3 more" in instructions and "0.18" in instructions and "0.38" in instructions
    transcript, instructions = play(actions, scoring="turns")
    assert str(transcript).endswith("score -4") and "lapse" not in str(transcript) + instructions


def test_a_restored_dialogue_keeps_its_marks():
    first, second = (gym.make(ID, actions="text").unwrapped for _ in range(2))
    first.reset(seed=0), second.reset(seed=1)
    first.step("nonsense")
    second.set_state(first.get_state())
    assert [turn.lapse for turn in second.transcript.turns] == [None, "silence"]


def test_the_marks_are_those_of_the_scorer_of_acts():
    corpus = dg.simulate("random", ID, 30)
    assert corpus.source.endswith("scoring caller")
    assert all([turn.lapse for turn in each.turns] == dg.ActScorer(corpus.domain).lapses(each) for each in corpus)


def test_figures_that_round_to_zero():
    assert score_in_words(Outcome(True, -1e-15)) == "0"
    assert lapses_in_words({"switch": 0.001, "silence": 0, "repeat": 10.0}) == "repeat 10.00, switch <0.01"


def test_an_own_reward_is_given_the_lapse_and_the_classic_score():
    seen = []

    def reward(turn):
        seen.append((turn.lapse[0], turn.classic_score[0], turn.score[0]))
        return turn.reward

    play(["nonsense", "reqmore()", "reqmore()"], reward=reward)
    assert seen == [("silence", -1, -4), ("", -2, -5), ("repeat", -3, -9)]


def test_evaluate():
    result, flags = dg.evaluate("random", ID, 50), (ID, "--policy", "random", "--dialogues", 50)
    classic = dg.evaluate("random", ID, 50, scoring="turns")
    assert result.classic_score == pytest.approx(classic.score) and result.lapses == classic.lapses
    figures, text = printed("evaluate", *flags, "--json"), printed("evaluate", *flags)
    assert (figures["scoring"], figures["lapses"]) == ("caller", result.lapses)
    assert 0 < figures["dialogues_with_repeat"] == np.count_nonzero(result.repeats) / 50 < 1
    for shown in text, repr(result), result._repr_html_():
        assert all(part in shown for part in ("caller", f"{classic.score:.2f}", f"{sum(result.lapses.values()):.2f}"))


def test_simulate_corpus_score_and_realism(tmp_path):
    file, flags = tmp_path / "made.jsonl", ("--policy", "random", "--dialogues", 20, "--json")
    made, judged = printed("simulate", ID, "--out", file, *flags), printed("corpus", "score", file, "--json")
    outcomes = [each.outcome for each in dg.Corpus(file)]
    assert made["score"] == pytest.approx(np.mean([each.score for each in outcomes]))
    assert made["classic_score"] == pytest.approx(np.mean([20 * each.success - each.turns for each in outcomes]))
    assert made["lapses"] == judged["lapses"] and made["scoring"] == judged["scoring"] == "caller"
    for scoring, name in ("caller", "score"), ("turns", "classic_score"):
        whole = printed("realism", file, "--samples", 2, "--scoring", scoring, *flags)["whole_dialogues"]
        assert whole["scoring"] == scoring and whole["real"]["score"] == pytest.approx(judged[name])
        assert (whole["simulated"]["score"] == whole["simulated"]["classic_score"]) == (scoring == "turns")
        assert whole["real"]["total_lapses"] == pytest.approx(sum(judged["lapses"].values()))


def test_in_a_chat_help_and_an_unknown_value_are_not_charged_as_silence():
    text = printed("chat", ID, "--seed", 1, typed="help()\nhelp()\ninform(food=martian)\nbye()")
    assert "help(" in text and "name=none" in text and text.endswith("Score: -3 (classic score -3; lapses: none)\n")
