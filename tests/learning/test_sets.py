"""Learning where one dialogue has several domains."""

from pathlib import Path

import numpy as np
import pytest

import dialogue_gym as dg
from dialogue_gym.errors import InputError

OUTING = {"domain": Path(__file__).parents[1] / "formats" / "domains-v1.yaml", "user": "agenda", "error_rate": 0}
pytestmark = pytest.mark.usefixtures("short_curves")


def quiet(*_):
    pass


def test_a_warm_start_begins_near_its_teacher(training_seed):
    config = {"imitation_dialogues": 3000, "learning_rate": 0, "steps": 1, "seed": training_seed}
    training = dg.train(config=config, warm_start="handcrafted", progress=quiet, **OUTING)
    learnt, taught = (dg.evaluate(one, None, 300, **vars(training.options)) for one in (training.policy, "handcrafted"))
    assert learnt.success > taught.success - 0.15 > 0.5


def test_a_teacher_needs_the_learner_s_actions_but_not_its_observation():
    short = {"config": {"imitation_dialogues": 32, "steps": 1}, "progress": quiet, **OUTING}
    teacher = dg.train(warm_start="handcrafted", observation="nbest", **short).policy
    assert dg.train(warm_start=teacher, **short).options.observation == "belief"
    with pytest.raises(InputError, match="only with its own actions"):
        dg.train(warm_start="handcrafted", actions="full", **short)


def test_a_slot_s_weights_for_one_domain_count_only_while_that_is_in_focus():
    training = dg.train(steps=1, progress=quiet, **OUTING)
    network, env = (
        training.model.policy.features_extractor,
        dg.make_vec_env(n_envs=32, seed=0, **vars(training.options)),
    )
    observations = env.reset()
    in_park = observations[:, env.observation_names.index("focus.park")] == 1
    before = network.scores_of(observations)
    network.slot_in_domain.data[..., 1] += 1
    assert np.array_equal((network.scores_of(observations) != before).any(1), in_park)
    assert 0 < in_park.sum() < 32
