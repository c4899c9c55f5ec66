import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import dialogue_gym as dg
from dialogue_gym.sb3 import make_vec_env

ID = "DialogueGym/TownInfo-Agenda-v0"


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
        dg.evaluate(model, ID)
    with pytest.raises(dg.InputError, match="observation space"):
        dg.evaluate(model, n_best=2)  # only a domain that is asked for takes the place of its own
    for policy in (model, trained.policy):
        with pytest.raises(dg.InputError, match="tracker=focus"):
            dg.evaluate(policy, **vars(trained.options) | {"tracker": "bayes"})
    assert np.array_equal(*(dg.evaluate(one, dialogues=20).scores for one in (trained.policy, trained.model)))
    loaded, saved = dg.evaluate(model, dialogues=50, **vars(trained.options)), dg.evaluate(trained.folder, dialogues=50)
    assert np.array_equal(loaded.scores, saved.scores)
