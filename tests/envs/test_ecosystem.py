"""Where Gymnasium's and Stable-Baselines3's own environments set the example, these follow it."""

import copy
from dataclasses import fields

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from invented import IDS, random_actions, same
from stable_baselines3.common import env_util

import dialogue_gym as dg
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.episodes.rendering import render
from dialogue_gym.sb3 import make_vec_env

TOWN = IDS[0]


def make(env_id, size, **options):
    return gym.make(env_id, **options) if size is None else gym.make_vec(env_id, size, **options)


@pytest.mark.parametrize("size", [None, 3])
@pytest.mark.parametrize("actions", ["summary", "full"])
def test_the_mask_in_info_can_be_sampled_with_and_indexed_with(size, actions):
    env = make(TOWN, size, actions=actions)
    mask = env.reset(seed=0)[1]["action_mask"]
    assert mask.dtype == np.bool_
    mask[..., 0] = False
    env.action_space.seed(0)
    drawn = np.array([env.action_space.sample(mask) for _ in range(150)])
    assert all(action in env.action_space for action in drawn)
    first_parts = (drawn[..., 0] if actions == "full" else drawn).reshape(150, -1)[:, 0]
    allowed = np.flatnonzero(mask.reshape(size or 1, -1)[0, : len(env.unwrapped.action_names)])
    assert set(first_parts) == set(allowed)
    assert env.action_space.sample(mask.astype(np.int8)) in env.action_space


@pytest.mark.parametrize("size", [None, 3])
@pytest.mark.parametrize("env_id", ["CartPole-v1", IDS[4]])
def test_episodes_follow_np_random(env_id, size):
    def resets(env, count=3):
        return [env.reset()[0] for _ in range(count)]

    env, other = make(env_id, size), make(env_id, size)
    unseeded = resets(env)
    assert same(unseeded, [other.reset(seed=env.np_random_seed)[0], *resets(other, 2)])
    assert not same(unseeded[0], unseeded[1])

    env.np_random = np.random.default_rng(5)
    assert same(resets(env), [other.reset(seed=5)[0], *resets(other, 2)])
    assert same(other.reset(seed=5)[0], other.reset(seed=5)[0])

    for generator in env.np_random, np.random.Generator(np.random.MT19937(1)), np.random.default_rng(1).spawn(1)[0]:
        env.np_random = generator
        resets(env, 5)
        twin, state, expected = copy.deepcopy(generator), generator.bit_generator.state, resets(env)
        generator.bit_generator.state = state
        assert same(resets(env), expected)
        other.np_random = twin
        assert same(resets(other), expected)


def misheard(transcript):
    return any(turn.nbest[0][0] != turn.user for turn in transcript.turns if turn.user)


def test_a_new_error_rate_holds_from_the_next_dialogue():
    env, noisy = gym.make(TOWN, error_rate=0), gym.make(TOWN, error_rate=1)
    env.reset(seed=0)
    assert env.set_wrapper_attr("error_rate", 1)
    env.step(0), env.step(4)
    assert not misheard(env.unwrapped.transcript)
    assert same(env.reset(seed=1), noisy.reset(seed=1))
    assert env.get_wrapper_attr("error_rate") == 1
    with pytest.raises(dg.InputError, match="from 0 to 1"):
        env.unwrapped.error_rate = 15


def test_both_batches_set_the_error_rate_of_all_rows_or_of_some():
    envs, venv = gym.make_vec(TOWN, 3, render_mode="ansi"), make_vec_env(TOWN, 3, seed=0, error_rate=0)
    envs.set_attr("error_rate", [0, 1, 0])
    venv.set_attr("error_rate", 1, indices=1)
    envs.reset(seed=0), venv.reset()
    for batch in envs, venv:
        assert list(batch.get_attr("error_rate")) == batch.error_rate == [0, 1, 0]
        assert list(map(misheard, batch.get_attr("transcript"))) == [False, True, False]
        batch.set_attr("error_rate", (0.1, 0.2))
        assert batch.error_rate == (0.1, 0.2)
        batch.error_rate = 0.3
        assert list(batch.get_attr("error_rate")) == [0.3] * 3
    venv.env_method("set_wrapper_attr", "error_rate", 0.4)
    assert venv.env_method("get_wrapper_attr", "error_rate") == [0.4] * 3


@pytest.mark.parametrize("name", [f.name for f in fields(Options) if f.name not in ("error_rate", "render_mode")])
def test_setting_any_other_option_raises(name):
    for setter in gym.make(TOWN).set_wrapper_attr, gym.make_vec(TOWN, 2).set_attr, make_vec_env(TOWN, 2).set_attr:
        with pytest.raises(AttributeError, match=f"cannot set '{name}'"):
            setter(name, getattr(Options(), name))


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_step_limit_truncates_as_time_limit_does(mode):
    native = gym.make_vec(TOWN, 3, autoreset_mode=mode, max_episode_steps=3)
    singles = SyncVectorEnv([lambda: gym.make(TOWN, max_episode_steps=3)] * 3, autoreset_mode=mode)
    assert same(native.reset(seed=0), singles.reset(seed=0))
    truncations = 0
    for action in random_actions(native, 0, 20):
        step = native.step(action)
        assert same(step, singles.step(action))
        truncations += step[3].sum()
        if mode is AutoresetMode.DISABLED and (ended := step[2] | step[3]).any():
            assert same(*(env.reset(options={"reset_mask": ended.copy()})[0] for env in (native, singles)))
    assert truncations > 3


def test_the_sb3_batch_truncates_and_keeps_reset_infos_as_dummy_vec_env_does():
    options = {"max_episode_steps": 3, "render_mode": None}
    native, singles = make_vec_env(IDS[4], 3, 5, **options), env_util.make_vec_env(IDS[4], 3, 5, env_kwargs=options)
    assert native.has_attr("transcript") == singles.has_attr("transcript")
    assert same(native.reset(), singles.reset())
    for action in random_actions(gym.make_vec(IDS[4], 3), 0, 20):
        steps = native.step(action), singles.step(action)
        for info in (*steps[0][3], *steps[1][3]):
            info.get("episode", {}).pop("t", None)
        assert same(*steps)
        assert same(native.reset_infos, singles.reset_infos)
    assert native.has_attr("transcript") and not native.has_attr("colour")
    assert native.get_attr("transcript") == singles.get_attr("transcript")
    assert all(native.metadata[key] == singles.metadata[key] for key in ("render_fps", "render_modes"))


def test_human_rendering_prints_each_finished_dialogue_in_every_interface(capsys):
    singles = SyncVectorEnv([lambda: gym.make(TOWN, render_mode="human")] * 2)
    native, venv = gym.make_vec(TOWN, 2, render_mode="human"), make_vec_env(TOWN, 2, seed=0, render_mode="human")
    singles.reset(seed=0), native.reset(seed=0), venv.reset()
    printed = []
    for env in singles, native, venv:
        env.step(np.array([0, 0]))
        env.step(np.array([native.action_names.index("bye")] * 2))
        printed.append(capsys.readouterr().out)
    assert printed[0].count("End>") == 2
    assert printed[0] == printed[1] == printed[2]


def test_a_picture_tells_letters_apart():
    def picture(letter):
        return render(
            dg.Transcript([dg.Turn(dg.Act.parse("hello()"))], dg.Goal({"food": letter})), "rgb_array"
        ).tobytes()

    letters = "eéß€ñΩж寿司"
    assert len(set(map(picture, letters))) == len(letters)
