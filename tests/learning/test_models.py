import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.vec_env import VecNormalize

import dialogue_gym as dg
from dialogue_gym.policies.learning.settings import SB3_ALGORITHMS
from dialogue_gym.sb3 import make_vec_env

ID = "DialogueGym/TownInfo-Agenda-v0"
FORMATS = Path(__file__).parents[1] / "formats"
ANSWERS = json.loads((FORMATS / "sb3-models" / "answers.json").read_text())  # those of release 0.2, which saved them


@pytest.mark.parametrize("kind", ["plain", "masked", "recurrent", "normalised"])
def test_evaluate_equals_sb3s_own_loop_over_single_dialogues(kind):
    env = gym.make(ID, observation="nbest")
    normaliser = VecNormalize(make_vec_env(ID, 4, observation="nbest")) if kind == "normalised" else None
    algorithm = {"masked": MaskablePPO, "recurrent": RecurrentPPO}.get(kind, PPO)
    model = algorithm("MlpLstmPolicy" if kind == "recurrent" else "MlpPolicy", normaliser or env, seed=0)
    if normaliser:
        normaliser.obs_rms.mean += np.random.default_rng(0).normal(0, 0.1, normaliser.obs_rms.mean.shape)
    lengths = []
    for number in range(30):
        observation, info = env.reset(seed=0, options={"evaluation_dialogue": number})
        state, done, turns = None, False, 0
        while not done:
            masks = {"action_masks": info["action_mask"]} if kind == "masked" else {}
            observation = normaliser.normalize_obs(observation) if normaliser else observation
            action, state = model.predict(observation, state, deterministic=True, **masks)
            observation, _, done, _, info = env.step(action)
            turns += 1
        lengths.append(turns)
    assert dg.evaluate(model, ID, dialogues=30).lengths.tolist() == lengths
    assert len(set(lengths)) > 2


def test_a_model_without_its_environment_is_refused_other_inputs(trained, tmp_path):
    trained.model.save(tmp_path / "model.zip")
    model = MaskablePPO.load(tmp_path / "model.zip")
    with pytest.raises(dg.InputError, match="n_best=2"):
        dg.evaluate(model, ID, n_best=3)
    with pytest.raises(dg.InputError, match="observation space"):
        dg.evaluate(model, n_best=2)  # only a domain that is asked for takes the place of its own
    for policy in (model, trained.policy):
        with pytest.raises(dg.InputError, match="tracker=focus"):
            dg.evaluate(policy, **vars(trained.options) | {"tracker": "bayes"})
    assert np.array_equal(*(dg.evaluate(one, dialogues=20).scores for one in (trained.policy, trained.model)))
    loaded, saved = dg.evaluate(model, dialogues=50, **vars(trained.options)), dg.evaluate(trained.folder, dialogues=50)
    assert np.array_equal(loaded.scores, saved.scores)


def made_up(space):
    """Twelve observations."""
    if isinstance(space, gym.spaces.Dict):
        return {name: made_up(part) for name, part in space.items()}
    return (np.arange(12 * np.prod(space.shape)) ** 2 % 11 / 10).reshape(12, *space.shape).astype(space.dtype)


@pytest.mark.filterwarnings("error:Could not deserialize")
@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_that_a_release_saved_acts_as_it_did(name):
    """The files name the modules `network`, `shared_network` and `envs.spaces`, which therefore cannot move."""
    answers, classes = ANSWERS[name], {one.__name__: one for one in (A2C, DQN, PPO, MaskablePPO, RecurrentPPO)}
    model = classes[answers["algorithm"]].load(FORMATS / "sb3-models" / f"{name}.zip")
    seen = made_up(model.observation_space)
    assert model.predict(seen, deterministic=True)[0].tolist() == answers["actions"]
    tensor = model.policy.obs_to_tensor(seen)[0]
    memory = [(torch.zeros(1, 12, 3),) * 2, torch.zeros(12)] if isinstance(model, RecurrentPPO) else []
    values = model.q_net(tensor)[:, 0] if isinstance(model, DQN) else model.policy.predict_values(tensor, *memory)
    assert values.flatten().tolist() == pytest.approx(answers["values"], abs=1e-3)
    for env_id in ("Dialogue-v0", "Dialogue-v2", None):
        assert dg.evaluate(model, env_id, 5, domain=FORMATS / "domain-v1.yaml", **answers["options"]).dialogues == 5


@pytest.mark.usefixtures("short_curves")
@pytest.mark.parametrize("reloaded", [False, True], ids=["in memory", "reloaded"])
@pytest.mark.parametrize("algo", SB3_ALGORITHMS)
def test_a_trained_model_goes_on_as_any_of_sb3_does(algo, reloaded, capsys, tmp_path):
    config = {"learning_rate": [0.002, 0], "hidden": [8]}
    config |= {"exploration": [0.4, 0], "learning_starts": 50} if algo == "dqn" else {"n_steps": 16}
    model = dg.train(ID, algo=algo, steps=256, config=config, progress=lambda *_: None).model
    if reloaded:
        model.save(tmp_path / "model.zip")
        model = type(model).load(tmp_path / "model.zip", make_vec_env(ID, 8))
    model.verbose, model.tensorboard_log = 1, str(tmp_path / "logs")
    before, watcher = model.policy.parameters_to_vector(), EvalCallback(make_vec_env(ID, 2), eval_freq=20)
    model.learn(512, watcher, log_interval=1)
    assert model.policy.optimizer.param_groups[0]["lr"] == pytest.approx(0.001)
    assert np.abs(model.policy.parameters_to_vector() - before).max() > 0.001
    assert algo != "dqn" or model.exploration_rate == pytest.approx(0.2)
    assert watcher.n_calls == 64 and np.isfinite(watcher.last_mean_reward)
    assert "ep_rew_mean" in capsys.readouterr().out
    assert list(tmp_path.glob("logs/*/events.out.*"))
    assert len(model.ep_info_buffer) == len(model.ep_success_buffer) > 10
    for episode, success in zip(model.ep_info_buffer, model.ep_success_buffer, strict=True):  # without any shaping
        assert episode["r"] == (20 - episode["l"] if success else -25) and episode["l"] <= 25


@pytest.mark.usefixtures("short_curves")
@pytest.mark.parametrize("make", [lambda: gym.make_vec(ID, 8), lambda: gym.wrappers.ClipReward(gym.make(ID), -99, 99)])
def test_a_model_reports_the_dialogues_of_the_callers_environment(make):
    model = dg.train(make(), steps=64, config={"n_steps": 16}, progress=lambda *_: None).model.learn(512)
    assert len(model.ep_info_buffer) > 10
    assert all(episode["r"] in (20 - episode["l"], -25) for episode in model.ep_info_buffer)
