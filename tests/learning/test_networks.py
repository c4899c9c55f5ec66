import io
from copy import deepcopy

import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from stable_baselines3.common.distributions import Distribution
from stable_baselines3.common.vec_env import VecNormalize

import dialogue_gym as dg
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.policies.learning.models import ppo
from dialogue_gym.policies.learning.models.building import build_network
from dialogue_gym.policies.learning.models.learner import Learner
from dialogue_gym.policies.learning.settings import SHAPING, load_settings

UNSHAPED = dict.fromkeys(SHAPING, 0)
DOMAINS = ["towninfo", "appointment", "railway"]


def network_for(domain="towninfo", network="slots", **settings):
    """With random weights, so that the best action differs between observations."""
    system = system_side(Options(domain=domain))
    chosen = load_settings(settings).model_copy(update={"network": network})
    network = build_network(chosen, system, system.observation.space, system.actions.space)
    torch.manual_seed(0)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, 0, 0.2)
    return network, system


def observations(system, count):
    return (torch.rand(count, len(system.observation.names)) < 0.1).float()


class Greedy(torch.nn.Module):
    """What SB3's docs export."""

    def __init__(self, policy):
        super().__init__()
        self.policy = policy

    def forward(self, seen):
        chosen = self.policy(seen, deterministic=True)
        return chosen[0] if isinstance(chosen, tuple) else chosen


@pytest.mark.parametrize("kind", ["slots", "named_slots"])
@pytest.mark.parametrize("domain", DOMAINS)
def test_swapping_two_slots_features_swaps_their_actions(domain, kind):
    policy, system = network_for(domain, network=kind)
    network, features, actions = policy.features_extractor, system.observation.names, system.actions.names
    one, other = [slot.name for slot in system.domain.slots if slot.constraint][-2:]
    (network.read_description.weight if kind == "slots" else network.slot_identity).data.zero_()
    seen = torch.zeros(2, len(features))
    seen[0, features.index(f"belief.{one}.top")] = seen[1, features.index(f"belief.{other}.top")] = 1
    first, second = (dict(zip(actions, scores, strict=False)) for scores in network(seen).tolist())
    for action in ("request", "confirm", "select", "confreq"):
        assert first[f"{action}({one})"] == pytest.approx(second[f"{action}({other})"], abs=1e-6)
        assert first[f"{action}({one})"] != first[f"{action}({other})"]
    assert first["offer"] == pytest.approx(second["offer"], abs=1e-6)


def test_a_request_moves_the_score_of_confirming_that_request():
    policy, system = network_for("railway")
    features, actions = system.observation.names, system.actions.names
    seen = torch.zeros(2, len(features))
    seen[0, features.index("belief.hour.pending")] = seen[1, features.index("belief.price.pending")] = 1
    first, second = (dict(zip(actions, scores, strict=False)) for scores in policy.features_extractor(seen).tolist())
    assert first["confirm_request(hour)"] == pytest.approx(second["confirm_request(price)"], abs=1e-6)
    assert first["confirm_request(hour)"] != first["confirm_request(price)"]


def test_the_weights_of_one_domain_fit_another_of_its_task(trained):
    policy, system = network_for("towninfo")
    sheltered = Learner(load_settings(), [Options(domain=trained.options.domain)]).model.policy
    assert sheltered.action_space != policy.action_space
    policy.load_state_dict(sheltered.state_dict())
    assert policy.features_extractor(observations(system, 3)).shape == (3, len(system.actions.names) + 1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "settings", [{}, {"network": "named_slots"}, {"algo": "dqn"}, {"algo": "ppo", "domain": "railway"}], ids=str
)
def test_an_exported_policy_takes_a_batch_of_any_size(settings):
    import onnxruntime

    policy, system = network_for(**settings)
    example, batch, file = observations(system, 1), observations(system, 40), io.BytesIO()
    expected = policy.predict(batch.numpy(), deterministic=True)[0]
    assert len(set(expected)) > 1
    assert np.array_equal(torch.jit.trace(Greedy(policy), example)(batch), expected)
    torch.onnx.export(Greedy(policy), example, file, input_names=["in"], dynamic_axes={"in": [0]}, dynamo=False)
    assert np.array_equal(onnxruntime.InferenceSession(file.getvalue()).run(None, {"in": batch.numpy()})[0], expected)


@pytest.mark.parametrize("algo", ["maskable_ppo", "ppo"])
def test_the_distribution_is_sb3s(algo):
    policy, system = network_for(algo=algo)
    seen = observations(system, 5)
    choice = policy.get_distribution(seen)
    assert isinstance(choice, MaskableDistribution if algo == "maskable_ppo" else Distribution)
    assert torch.allclose(choice.distribution.probs, policy.features_extractor(seen)[:, :-1].softmax(1), atol=1e-6)
    assert choice.mode().shape == choice.sample().shape == (5,)


@pytest.mark.parametrize("algo", ["maskable_ppo", "ppo", "a2c"])
def test_our_rollout_and_update_equal_sb3s_on_the_same_turns(algo):
    """SB3 collects a rollout, with dialogues cut short among it. Its actions are then replayed for our loop."""
    config = {"algo": algo, "n_envs": 8, "n_steps": 12, "hidden": [8], "gamma": 0.9} | UNSHAPED
    config |= {"normalize_advantage": False} | ({} if algo == "a2c" else {"batch_size": 96, "n_epochs": 3})
    ours, theirs = (
        Learner(load_settings(config), [Options()], dg.make_vec_env(n_envs=8, seed=0, max_episode_steps=4))
        for _ in "ab"
    )
    start = deepcopy(ours.model.policy.state_dict())
    steps, _ = ppo.collect(ours.model, ours.envs[0], ours.envs[0].reset())
    ppo.update([ours.model], [steps], ours.settings)

    taken, policy = iter(steps), theirs.model.policy

    def replay(seen, **masks):
        actions = next(taken).actions[0]
        return actions, *policy.evaluate_actions(seen, actions, **masks)[:2]

    policy.forward = replay
    theirs.model.learn(96)
    if algo != "a2c":  # which has reordered its buffer
        advantages = torch.cat([step.advantages for step in steps]).T.flatten()
        assert np.allclose(advantages, theirs.model.rollout_buffer.advantages.flatten(), atol=1e-5)
    for name, weights in policy.state_dict().items():
        assert torch.allclose(weights, ours.model.policy.state_dict()[name], atol=2e-4), name
    assert not all(torch.allclose(weights, start[name], atol=1e-3) for name, weights in policy.state_dict().items())


def test_advantages_are_normalised_over_the_rollout_and_returns_are_not():
    rollouts = []
    for normalise in (False, True):
        learner = Learner(load_settings({"n_envs": 8, "normalize_advantage": normalise}), [Options()])
        learner.envs[0].seed(0)
        steps = ppo.collect(learner.model, learner.envs[0], learner.envs[0].reset())[0]
        rollouts.append(ppo.Turns(*(torch.cat(parts, 1) for parts in zip(*steps, strict=True))))
    plain, scaled = rollouts
    expected = (plain.advantages - plain.advantages.mean()) / plain.advantages.std(correction=0)
    assert torch.allclose(scaled.advantages, expected, atol=1e-4)
    assert torch.equal(scaled.returns, plain.returns)


def test_actions_are_drawn_by_their_probabilities_within_the_mask():
    env = VecNormalize(dg.make_vec_env(n_envs=256, seed=0), norm_obs=False)
    learner = Learner(load_settings({"n_envs": 256, "n_steps": 30} | UNSHAPED), [Options()], env)
    learner.model.policy.features_extractor.score_slot.bias.data[:] = torch.tensor([1.0, 0, -1, 0])
    steps = ppo.collect(learner.model, learner.envs[0], learner.envs[0].reset())[0]
    inputs, penalties, actions = (torch.cat(parts, 1) for parts in list(zip(*steps, strict=True))[:3])
    expected = (learner.model.policy.features_extractor.score(inputs)[0] + penalties).softmax(0).mean(1)
    assert not penalties.gather(0, actions).any()
    assert torch.allclose(actions[0].bincount(minlength=len(expected)) / actions.numel(), expected, atol=0.012)
