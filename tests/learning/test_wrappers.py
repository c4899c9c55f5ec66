"""A model is scored and taught on the inputs that its wrappers give it, or is refused."""

import json
from copy import deepcopy

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecFrameStack, VecNormalize

import dialogue_gym as dg

ID = "DialogueGym/TownInfo-Agenda-v0"
SMALL = {"policy_kwargs": {"net_arch": [16]}, "seed": 0}

pytestmark = pytest.mark.usefixtures("short_curves")


class WithLastAction(gym.Wrapper):
    """Changes the observation within the same space."""

    def step(self, action):
        observation, *rest = self.env.step(action)
        observation[:20] = np.arange(20) == action % 20
        return observation, *rest


class ShapedByTranscript(gym.Wrapper):
    def __init__(self, env, log):
        super().__init__(env)
        self.log = log

    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        self.log.write("turn\n")
        return observation, reward - len(self.unwrapped.transcript.turns), *rest


class WithReward(gym.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        observation[0] = abs(reward) / 30
        return observation, reward, *rest


class WithTranscript(gym.ObservationWrapper):
    def observation(self, observation):
        return observation / len(self.unwrapped.transcript.turns or "1")


class Twice(gym.Wrapper):
    def step(self, action):
        result = self.env.step(action)
        return result if result[2] else self.env.step(action)


def never_goodbye(env):
    return env.unwrapped.action_masks() & (np.array(env.unwrapped.action_names) != "bye")


def reversed_actions(env):
    return wrappers.TransformAction(env, lambda action: env.action_space.n - 1 - action, env.action_space)


def skewed(normaliser):
    normaliser.obs_rms.update(np.random.default_rng(0).random((50, *normaliser.obs_rms.mean.shape), np.float32))
    normaliser.training = normaliser.update_running_mean = False
    return normaliser


class Numbered(gym.Wrapper):
    """Plays the dialogues of an evaluation, one after another."""

    number = -1

    def reset(self, **_):
        self.number += 1
        return self.env.reset(seed=0, options={"evaluation_dialogue": self.number})


def unchanged(env):
    return env


STACKS = {
    "flatten": (PPO, {"observation": "acts"}, wrappers.FlattenObservation, unchanged),
    "normalise": (PPO, {}, lambda env: skewed(wrappers.NormalizeObservation(env)), unchanged),
    "frames": (PPO, {}, lambda env: wrappers.FrameStackObservation(env, 3), unchanged),
    "transform": (DQN, {}, lambda env: wrappers.TransformObservation(env, np.flip, env.observation_space), unchanged),
    "plain wrapper": (PPO, {}, WithLastAction, unchanged),
    "actions": (PPO, {}, reversed_actions, unchanged),
    "masks": (MaskablePPO, {}, lambda env: ActionMasker(env, never_goodbye), unchanged),
    "vec frames": (MaskablePPO, {}, unchanged, lambda venv: VecFrameStack(venv, 3)),
    "all kinds": (PPO, {}, WithLastAction, lambda venv: VecFrameStack(skewed(VecNormalize(venv)), 2)),
}


@pytest.mark.parametrize("stack", STACKS)
def test_evaluate_equals_sb3s_own_loop_under_the_wrappers(stack):
    algorithm, options, wrap, wrap_batch = STACKS[stack]
    more = {"buffer_size": 10} if algorithm is DQN else {"n_steps": 64}
    trained_on = wrap_batch(DummyVecEnv([lambda: wrap(gym.make(ID, **options))] * 3))
    model = algorithm("MlpPolicy", trained_on, **SMALL, **more)
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights, 0, 0.3)
    env, lengths = wrap_batch(DummyVecEnv([lambda: wrap(Numbered(gym.make(ID, **options)))])), [0]
    seen = env.reset()
    while len(lengths) <= 20:
        masks = {"action_masks": np.stack(env.env_method("action_masks"))} if algorithm is MaskablePPO else {}
        seen, _, ended, _ = env.step(model.predict(seen, deterministic=True, **masks)[0])
        lengths[-1] += 1
        lengths += [0] * int(ended[0])
    assert dg.evaluate(model, dialogues=20).lengths.tolist() == lengths[:-1]
    assert len(set(lengths)) > 3


@pytest.mark.parametrize("wrapper", [WithReward, WithTranscript, Twice])
def test_a_wrapper_that_needs_more_than_a_policy_is_given_is_named(wrapper):
    with pytest.raises(dg.InputError, match=f"wrapper {wrapper.__name__}"):
        dg.evaluate(PPO("MlpPolicy", wrapper(gym.make(ID)), **SMALL), dialogues=20)


def test_a_wrapper_of_rewards_changes_no_score_and_writes_no_log(tmp_path):
    with (tmp_path / "log").open("w") as log:
        shaped, plain = (PPO("MlpPolicy", e, **SMALL) for e in (ShapedByTranscript(gym.make(ID), log), gym.make(ID)))
        assert np.array_equal(dg.evaluate(shaped, dialogues=20).scores, dg.evaluate(plain, dialogues=20).scores)
    assert not (tmp_path / "log").read_text()


def test_a_wrapper_in_another_process_is_named():
    venv = SubprocVecEnv([lambda: WithLastAction(gym.make(ID))], start_method="fork")
    model = PPO("MlpPolicy", venv, **SMALL)
    with pytest.raises(dg.InputError, match="WithLastAction is in another process"):
        dg.evaluate(model, dialogues=5)
    assert dg.evaluate(model, WithLastAction(gym.make(ID)), dialogues=5).dialogues == 5
    venv.close()


@pytest.mark.parametrize("norm_obs", [True, False, None])
@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_model_saved_without_its_statistics_is_refused(algorithm, norm_obs, tmp_path):
    env = dg.make_vec_env(ID, 4)
    env = env if norm_obs is None else VecNormalize(env, norm_obs=norm_obs)
    more = {"buffer_size": 100} if algorithm is DQN else {"n_steps": 16, "n_epochs": 1}
    model = algorithm("MlpPolicy", env, **SMALL, **more).learn(64)
    model.save(tmp_path / "model.zip")
    alone, expected = algorithm.load(tmp_path / "model.zip"), dg.evaluate(model, dialogues=20).scores
    if norm_obs:
        with pytest.raises(dg.InputError, match="VecNormalize, whose statistics"):
            dg.evaluate(alone, dialogues=20)
    assert np.array_equal(dg.evaluate(alone, env if norm_obs else ID, dialogues=20).scores, expected)


@pytest.mark.parametrize("wrap", [VecNormalize, lambda venv: VecFrameStack(venv, 2)], ids=["normalise", "frames"])
def test_what_is_imitated_under_wrappers_survives_training_at_rate_zero(wrap, shelter, training_seed, tmp_path):
    model = MaskablePPO("MlpPolicy", wrap(dg.make_vec_env(ID, 16, domain=shelter)), 0, 64, 1024, 1, seed=training_seed)
    dg.imitate(model, "handcrafted", 2500, training_seed)
    model.save(tmp_path / "model.zip")
    with pytest.raises(dg.InputError, match=type(model.env).__name__):
        dg.evaluate(MaskablePPO.load(tmp_path / "model.zip"), domain=shelter)
    before = dg.evaluate(model, ID, 300, domain=shelter)
    assert before.success > 0.7
    assert abs(dg.evaluate(model.learn(2000), ID, 300, domain=shelter).score - before.score) < 1.5


def test_a_recurrent_model_imitates_under_a_wrapper():
    env = wrappers.FlattenObservation(gym.make(ID, observation="acts"))
    model = RecurrentPPO("MlpLstmPolicy", env, policy_kwargs={"lstm_hidden_size": 4, "net_arch": []})
    assert np.isfinite(dg.imitate(model, "handcrafted", 32))


def vector(**options):
    return gym.make_vec(ID, 8, **options)


ENVIRONMENTS = {
    "single": (lambda: wrappers.FrameStackObservation(gym.make(ID, error_rate=0.3), 2), ["FrameStackObservation"]),
    "SB3": (lambda: VecNormalize(dg.make_vec_env(ID, 8, error_rate=0.3)), ["VecNormalize"]),
    "vector": (lambda: wrappers.vector.NormalizeObservation(vector(error_rate=0.3)), ["NormalizeObservation"]),
    "vector of singles": (
        lambda: vector(error_rate=0.3, vectorization_mode="sync", wrappers=[WithLastAction]),
        ["WithLastAction"],
    ),
    "vector, converted": (
        lambda: wrappers.vector.DtypeObservation(vector(error_rate=0.3), np.float64),
        ["DtypeObservation"],
    ),
    "same step": (lambda: vector(error_rate=0.3, autoreset_mode="SameStep", max_episode_steps=3), []),
    "rewards": (lambda: wrappers.TransformReward(gym.make(ID, error_rate=0.3, max_episode_steps=3), np.sign), []),
    "bare": (lambda: gym.make(ID, error_rate=0.3), []),
}


@pytest.mark.parametrize("kind", ENVIRONMENTS)
def test_train_takes_an_environment_and_its_run_needs_the_same_wrappers(kind, tmp_path):
    make, needed = ENVIRONMENTS[kind]
    training = dg.train(make(), steps=1024, out=tmp_path)
    record, expected = json.loads((tmp_path / "run.json").read_text()), dg.evaluate(training.model, make(), 30).scores
    assert (record["input_wrappers"], record["options"]["error_rate"], training.stored) == (needed, 0.3, not needed)
    assert 8 * (128 // 26) <= training.curve[-1].dialogues < 1024 / 2  # each of 8 rows restarts within 26 steps
    if needed:
        with pytest.raises(dg.InputError, match=f"trained under {needed[0]}"):
            dg.evaluate(tmp_path)
    fresh = make()
    untouched = deepcopy(getattr(fresh, "obs_rms", None))
    assert np.array_equal(dg.evaluate(tmp_path, fresh if needed else None, 30).scores, expected)
    manager = dg.DialogueManager(tmp_path, env_id=fresh)
    manager.start()
    assert manager.respond("inform(type=bar)").items
    assert untouched is None or fresh.obs_rms.count == untouched.count


def test_the_learner_gets_the_reward_of_the_wrapper(training_seed):
    """From the same first weights, it learns to keep the user talking if turns pay, and to stop if they cost."""
    paid, charged = (
        dg.train(
            wrappers.vector.TransformReward(vector(autoreset_mode="SameStep"), pay), steps=3000, seed=training_seed
        )
        for pay in (np.ones_like, lambda rewards: -np.ones_like(rewards))
    )
    assert paid.settings.failure_penalty == 0
    assert (
        np.mean([point.turns for point in paid.curve[1:]]) > np.mean([point.turns for point in charged.curve[1:]]) + 5
    )


def test_a_run_under_vecnormalize_resumes_exactly(stop_at, tmp_path):
    make = ENVIRONMENTS["SB3"][0]
    with pytest.raises(KeyboardInterrupt):
        dg.train(make(), steps=1024, out=tmp_path, progress=stop_at(2))
    with pytest.raises(dg.InputError, match="trained under VecNormalize"):
        dg.resume(tmp_path)
    resumed, unbroken = (one.model.policy for one in (dg.resume(tmp_path, env=make()), dg.train(make(), steps=1024)))
    assert np.array_equal(resumed.parameters_to_vector(), unbroken.parameters_to_vector())
