"""What Gymnasium and Stable-Baselines3 require."""

import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from invented import IDS, V2_IDS, same
from stable_baselines3.common import env_checker, env_util
from stable_baselines3.common.vec_env import SubprocVecEnv

from dialogue_gym.sb3 import make_vec_env


@pytest.mark.parametrize("env_id", [*V2_IDS, *IDS[::8], "DialogueGym/Dialogue-v2"])
@pytest.mark.parametrize("observation", ["belief", "nbest", "register", "acts"])
def test_both_checkers_pass_without_warnings(env_id, observation):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*-v[01] is out of date")
        env = gym.make(env_id, observation=observation, actions="full" if observation == "acts" else "summary")
        check_env(env.unwrapped)
        env_checker.check_env(env)


@pytest.mark.parametrize("env_id", [*V2_IDS, *IDS[::3]])
def test_an_env_pickles_mid_dialogue(env_id):
    env = gym.make(env_id)
    env.reset(seed=2**80)
    env.step(0)
    for twin in (pickle.loads(pickle.dumps(env)), copy.deepcopy(env)):
        original = copy.deepcopy(env)
        assert same(twin.step(4), original.step(4))
        assert twin.unwrapped.transcript == original.unwrapped.transcript
        assert same(twin.reset(), original.reset())
    assert same(pickle.loads(pickle.dumps(env)).step(4), env.step(4))


@pytest.mark.parametrize("env_id", [*V2_IDS, *IDS[::3]])
def test_a_batch_pickles_mid_dialogue(env_id):
    env = gym.make_vec(env_id, 5)
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    assert all(same(env.step([action] * 5), twin.step([action] * 5)) for action in range(25))


def test_subprocesses_agree_with_the_native_batch():
    workers = env_util.make_vec_env(f"dialogue_gym:{IDS[0]}", 2, seed=3, vec_env_cls=SubprocVecEnv)
    native = make_vec_env(IDS[0], 2, seed=3)
    try:
        assert same(workers.reset(), native.reset())
        assert same(workers.step(np.array([0, 4]))[0], native.step(np.array([0, 4]))[0])
        assert same(np.stack(workers.env_method("action_masks")), native.env_method("action_masks"))
    finally:
        workers.close()


def test_spaces_do_not_depend_on_the_simulator_or_the_noise():
    for first in range(0, len(IDS), 4):
        envs = [gym.make(env_id, error_rate=0.1 * n) for n, env_id in enumerate(IDS[first : first + 4])]
        assert all(
            (env.observation_space, env.action_space) == (envs[0].observation_space, envs[0].action_space)
            for env in envs
        )


def test_rendering_shows_goal_acts_lists_and_outcome():
    env = gym.make("DialogueGym/Appointment-Agenda-v0", render_mode="ansi")
    env.reset(seed=0)
    env.step(env.unwrapped.action_names.index("bye"))
    text = env.render()
    assert all(part in text for part in ("G_C>", "Sys> hello()", "Usr>", "Rec>", "End> failure (no offer), score -1"))
    assert text.count("user free:") == text.count("system free:") == 14


def test_a_picture_changes_with_the_dialogue_and_keeps_its_size():
    env = gym.make(IDS[0], render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(0)
    assert before.shape == env.render().shape == (608, 800, 3)
    assert (before != env.render()).any()
