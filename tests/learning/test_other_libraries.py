"""Tianshou and rl-zoo3 need older versions of some packages, so CI runs this file in an environment of their own."""

import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from tianshou.data import Collector

import dialogue_gym as dg
from dialogue_gym.tianshou import make_vec_env

ID = "DialogueGym/TownInfo-Crowd-v2"


def test_tianshou_trains_within_the_masks_and_collects_whole_dialogues(run_agent):
    variables = run_agent("tianshou_dqn", 640)[0]
    collector = Collector(variables["dqn"], make_vec_env(ID, 8), exploration_noise=True)
    assert collector.collect(n_episode=11, reset_before_collect=True).n_collected_episodes == 11
    turns = collector.buffer.sample(0)[0]
    assert turns.obs.mask[np.arange(len(turns)), turns.act].all()


def test_a_row_of_the_tianshou_batch_is_a_single_environment():
    envs, env = make_vec_env(ID, 3, seed=5), gym.make(ID)
    envs.reset()
    env.reset(seed=7)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=60):
        observation, reward, ended, _, info = env.step(action)
        seen, rewards, dones, _, _ = envs.step([action], [2])
        assert np.array_equal(seen.obs, [observation])
        assert np.array_equal(seen.mask, [info["action_mask"]])
        assert (rewards[0], dones[0]) == (reward, ended)
        if ended:
            with pytest.raises(dg.InputError, match="reset"):
                envs.step([action], [2])
            assert np.array_equal(envs.reset(env_id=[2])[0].obs, [env.reset()[0]])


def test_rl_zoo3_trains_an_id(tmp_path):
    command = f"-m rl_zoo3.train --algo ppo --env {ID} --gym-packages dialogue_gym -n 100"
    config = Path(__file__).parents[2] / "configs" / "rl-zoo3.yaml"
    subprocess.run([sys.executable, *command.split(), "--conf-file", config, "-f", tmp_path], check=True)
    assert list(tmp_path.glob("ppo/*/*.zip"))
