"""Both native batches equal n single environments, step for step."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from invented import IDS, V2_IDS, random_actions, same
from stable_baselines3.common import env_util

import dialogue_gym as dg
from dialogue_gym.sb3 import make_vec_env

CASES = [(env_id, {}) for env_id in (*V2_IDS, IDS[3], IDS[19], IDS[23])] + [
    (IDS[4], {"observation": "acts", "actions": "full"}),
    (IDS[8], {"observation": "register"}),
]


@pytest.mark.parametrize(("env_id", "options"), CASES)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_gymnasium_batch(env_id, options, mode):
    native = gym.make_vec(env_id, 3, autoreset_mode=mode, **options)
    singles = SyncVectorEnv([lambda: gym.make(env_id, **options)] * 3, autoreset_mode=mode)
    assert native.metadata["autoreset_mode"] is mode
    assert same(native.reset(seed=5), singles.reset(seed=5))
    endings = 0
    for action in random_actions(native, 0, 60):
        step = native.step(action)
        assert same(step, singles.step(action))
        endings += step[2].sum()
        if mode is AutoresetMode.DISABLED and step[2].any():
            assert same(*(env.reset(options={"reset_mask": step[2].copy()})[0] for env in (native, singles)))
    assert endings > 3


@pytest.mark.parametrize(("env_id", "options"), CASES)
def test_sb3_batch(env_id, options):
    native, singles = (
        make_vec_env(env_id, 3, seed=5, **options),
        env_util.make_vec_env(env_id, 3, 5, env_kwargs=options),
    )
    assert same(native.reset(), singles.reset())
    for action in random_actions(gym.make_vec(env_id, 3, **options), 0, 60):
        steps = native.step(action), singles.step(action)
        for info in (*steps[0][3], *steps[1][3]):
            info.get("episode", {}).pop("t", None)
        assert same(*steps)
        assert same(native.env_method("action_masks"), np.stack(singles.env_method("action_masks")))


def test_arrays_are_not_reused():
    env = gym.make_vec(IDS[0], 4)
    kept = env.reset(seed=0)[0]
    before = kept.copy()
    env.step([0] * 4), env.step([4] * 4)
    assert same(kept, before)


def test_an_evaluation_does_not_depend_on_its_size_and_any_dialogue_replays_alone():
    offer = gym.make(IDS[3]).unwrapped.action_names.index("answer")
    few, many = (dg.evaluate(lambda obs, masks: [offer] * len(masks), IDS[3], count, seed=4) for count in (7, 1030))
    assert same(few.scores, many.scores[:7])
    env = gym.make(IDS[3])
    for number in (0, 6, 1029):
        env.reset(seed=4, options={"evaluation_dialogue": number})
        while not (step := env.step(offer))[2]:
            pass
        assert step[4]["score"] == many.scores[number]


def test_a_seed_gives_the_same_goal_to_every_simulator_and_another_in_evaluation():
    def goal(user, error_rate, **reset):
        env = gym.make(IDS[0], user=user, error_rate=error_rate)
        env.reset(seed=11, **reset)
        return env.unwrapped.transcript.first_goal

    assert goal("agenda", 0) == goal("bn", 0.3) == goal("mlp", 0.15) == goal("mixed", 1)
    assert goal("agenda", 0) != goal("agenda", 0, options={"evaluation_dialogue": 0})


def test_the_dialogue_after_a_replayed_one_is_not_from_the_evaluation():
    env = gym.make(IDS[0])
    env.reset(seed=0, options={"evaluation_dialogue": 1})
    held_out = env.unwrapped.transcript
    env.reset(seed=0, options={"evaluation_dialogue": 0})
    env.reset()
    assert env.unwrapped.transcript.first_goal != held_out.first_goal
