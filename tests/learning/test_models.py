import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.distributions import MaskableCategorical
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import dialogue_gym as dg
from dialogue_gym.envs.options import Options
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.policies.learning.network import SlotNetwork, _Choice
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


def test_a_model_without_its_environment_is_checked_by_its_spaces(trained, tmp_path):
    trained.model.save(tmp_path / "model.zip")
    model = MaskablePPO.load(tmp_path / "model.zip")
    with pytest.raises(dg.InputError, match="observation space"):
        dg.evaluate(model, ID)
    loaded, saved = dg.evaluate(model, dialogues=50, **vars(trained.options)), dg.evaluate(trained.folder, dialogues=50)
    assert np.array_equal(loaded.scores, saved.scores)


@pytest.mark.parametrize("domain", ["towninfo", "appointment", "railway"])
def test_swapping_two_slots_features_swaps_their_actions(domain):
    system = system_side(Options(domain=domain))
    features, actions = system.observation.names, system.actions.names
    one, other = [slot.name for slot in system.domain.slots if slot.constraint][-2:]
    network = SlotNetwork(system.observation.space, features, actions, [16], 8)
    network.slot_identity.data.zero_()
    seen = torch.zeros(2, len(features))
    seen[0, features.index(f"belief.{one}.top")] = seen[1, features.index(f"belief.{other}.top")] = 1
    first, second = (dict(zip(actions, scores, strict=False)) for scores in network(seen).tolist())
    for kind in ("request", "confirm", "select", "confreq"):
        assert first[f"{kind}({one})"] == pytest.approx(second[f"{kind}({other})"], abs=1e-7)
        assert first[f"{kind}({one})"] != first[f"{kind}({other})"]
    assert first["offer"] == pytest.approx(second["offer"], abs=1e-7)


def test_the_quick_distribution_is_sb3s():
    torch.manual_seed(0)
    scores, masks = torch.randn(1, 6).expand(20_000, 6), np.tile([False, True, True, False, True, False], (20_000, 1))
    quick, reference = _Choice(scores), MaskableCategorical(logits=scores, masks=masks)
    quick.apply_masking(masks)
    actions = quick.get_actions()
    assert torch.allclose(torch.bincount(actions, minlength=6) / len(actions), reference.probs[0], atol=0.01)
    assert masks[0][actions].all()
    assert torch.allclose(quick.log_prob(actions), reference.log_prob(actions), atol=1e-6)
    assert torch.allclose(quick.entropy(), reference.entropy(), atol=1e-6)
