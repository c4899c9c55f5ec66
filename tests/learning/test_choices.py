"""What training chooses where the caller has named nothing."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO

import dialogue_gym as dg
from dialogue_gym.policies.learning.runs.curve import Meter
from dialogue_gym.policies.learning.runs.folder import Run
from dialogue_gym.policies.loading import load_policy

CROWD = "DialogueGym/TownInfo-Crowd-v2"
FORMATS = Path(__file__).parents[1] / "formats"
RANGE = (0, 0.52)

pytestmark = pytest.mark.usefixtures("short_curves")


def briefly(env_id=CROWD, **given):
    return dg.train(env_id, **{"steps": 1, "progress": lambda *_: None} | given)


def met(training):
    """The user and the error rate of the dialogues that it learnt from, and how it listened."""
    options = training.model.get_env().get_attr("options", 0)[0]
    return options.user, options.error_rate, options.tracker, options.n_best


@pytest.mark.parametrize(
    ("env_id", "given", "expected"),
    [
        (CROWD, {}, ("crowd", RANGE, "his", 5)),
        ("TownInfo-BN-v2", {"algo": "dqn"}, ("bn", RANGE, "his", 5)),
        (CROWD, {"user": "mlp", "error_rate": 0.1}, ("mlp", 0.1, "his", 5)),
        (CROWD, {"error_rate": None, "tracker": "focus"}, ("crowd", None, "focus", 5)),
        (CROWD, {"error_model": "handcrafted", "n_best": 2}, ("crowd", (0, 0.21), "his", 2)),
        (CROWD, {"config": {"train_error_rate": None}}, ("crowd", None, "his", 5)),
        (CROWD, {"config": {"train_error_rate": [0.1, 0.2]}, "error_rate": 0.3}, ("crowd", (0.1, 0.2), "his", 5)),
        (CROWD, {"observation": "nbest"}, ("crowd", RANGE, "focus", 3)),
        ("TownInfo-Agenda-v1", {}, ("agenda", None, "focus", 3)),
        ("TownInfo-Agenda-v0", {}, ("agenda", 0.15, "focus", 3)),
    ],
    ids=str,
)
def test_only_what_is_not_named_is_chosen(env_id, given, expected):
    assert met(briefly(env_id, **given)) == expected


def test_an_environment_is_trained_on_as_it_is():
    assert met(briefly(gym.make(CROWD))) == ("crowd", None, "focus", 3)
    with pytest.raises(dg.InputError, match="train_error_rate needs train's own batch"):
        briefly(dg.make_vec_env(CROWD, 4), config={"train_error_rate": 0.2})


def test_a_run_records_the_range_but_is_scored_at_the_rate_of_its_id(stop_at, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        briefly(steps=1024, out=tmp_path, progress=stop_at(2))
    training, record = dg.resume(tmp_path), json.loads((tmp_path / "run.json").read_text())
    assert met(training) == ("crowd", RANGE, "his", 5)
    assert (record["settings"]["train_error_rate"], record["options"]["error_rate"]) == (list(RANGE), None)
    policy, options = load_policy(tmp_path)
    assert options.error_rate is None
    assert training.curve[-1].score == Meter([options]).measure(policy)["score"]


def test_a_saved_model_still_listens_as_it_learnt_to(tmp_path):
    training = briefly()
    training.model.save(tmp_path / "model.zip")
    models = training.model, MaskablePPO.load(tmp_path / "model.zip")
    assert np.array_equal(*(dg.evaluate(model, CROWD, 50).scores for model in models))


def test_a_learner_listens_as_its_trained_teacher_does():
    teacher, lessons = briefly(tracker="bayes", n_best=2), {"imitation_dialogues": 32}
    assert met(briefly(warm_start=teacher.model, config=lessons))[2:] == ("bayes", 2)
    assert met(briefly(warm_start=FORMATS / "run-v2", config=lessons))[2:] == ("focus", 1)
    assert met(briefly(warm_start="handcrafted", config=lessons))[2:] == ("his", 5)


def test_a_run_that_recorded_a_switch_penalty_resumes(tmp_path):
    folder = shutil.copytree(FORMATS / "run-v2", tmp_path / "run")
    (folder / "checkpoint.pt").unlink()
    record = json.loads((folder / "run.json").read_text())
    record["settings"] |= {"switch_penalty": 12.0, "forfeit_refund": 0.35, "steps": 64}
    (folder / "run.json").write_text(json.dumps(record))
    assert dg.resume(folder, lambda *_: None).settings.forfeit_refund == 0.35
    assert Run.open(folder).finished
