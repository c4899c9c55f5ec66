import json

import pytest

from dialogue_gym.channel.fitting import fit_errors
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.realism.errors import compare_errors


def turn(said, heard):
    return {"system": "hello()", "user": said, "nbest": [[heard, 1]]}


THAI, NORTH = "inform(food=thai)", "inform(area=north)"
DIALOGUES = [
    {"notes": {"line": 1}, "turns": [turn(THAI, "null()"), turn(THAI, "null()"), turn(THAI, THAI), turn(NORTH, NORTH)]},
    {"notes": {"line": 2}, "turns": [turn(THAI, THAI), {"system": "hello()", "user": "ack()"}, turn("bye()", "ack()")]},
    {"turns": [{"system": "hello()", "user": "bye()"}]},
]


@pytest.fixture
def calls(tmp_path):
    (tmp_path / "calls.jsonl").write_text("\n".join(map(json.dumps, [{"version": 1}, *DIALOGUES])))
    return tmp_path / "calls.jsonl"


def test_the_figures_of_a_worked_example(calls):
    found = compare_errors(calls, error_rate=0)
    assert (found["lists"], found["cases"]) == (6, {"inform": 5, "bye": 1})
    assert found["real"] == {
        "turn_error_rate": 3 / 6,
        "missed_first": 1 / 3,
        "missed_again": 1 / 2,
        "again_over_first": 1.5,
        "miss_rates": {"bye": 1, "inform": 2 / 5},
        "joint_goal_accuracy": {"focus": 4 / 6, "bayes": 4 / 6},
    }
    perfect = found["simulated"]
    assert (perfect["turn_error_rate"], perfect["missed_again"]) == (0, None)
    assert perfect["joint_goal_accuracy"]["focus"] == 1


def test_a_part_of_a_corpus_can_be_fitted(calls):
    fitted = fit_errors(calls, where={"line": "1"})
    assert (fitted.corpus.dialogues, fitted.training["lists"], fitted.settings["where"]) == (1, 4, {"line": "1"})
    real = fitted.training["real"]
    assert (real["top_accuracy"], real["empty_top"], real["edits_per_turn"]) == (0.5, 0.5, 0.5)
    with pytest.raises(InputError, match="did you mean 'line'"):
        fit_errors(calls, where={"lines": 1})
    with pytest.raises(InputError, match="line in calls: '3'"):
        fit_errors(calls, where={"line": 3})


def test_speech_errs_as_the_calls_of_dstc2_do(dstc2):
    train = MemoryCorpus(*dstc2("train"), "train")
    found = compare_errors(train)
    real, simulated = found["real"], found["simulated"]
    assert simulated["again_over_first"] == pytest.approx(real["again_over_first"], abs=0.4)
    for kind in (kind for kind, cases in found["cases"].items() if cases >= 200):
        assert simulated["miss_rates"][kind] == pytest.approx(real["miss_rates"][kind], abs=0.05), kind
    assert simulated["joint_goal_accuracy"] == pytest.approx(real["joint_goal_accuracy"], abs=0.05)
