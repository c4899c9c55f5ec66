"""PPO and A2C for the `slots` network. The model stays SB3's, but SB3's own loop is much slower.

Each observation is read once for all epochs, the batch stays on the last axis, and a minibatch is one or more steps
of the parallel dialogues, so that nothing has to be shuffled.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from dialogue_gym.policies.learning.advantages import normalised, rollout_advantages
from dialogue_gym.policies.learning.objectives import LEAST_LOG_P, descend, ppo_losses
from dialogue_gym.policies.learning.settings import TrainingSettings

_MASKED = -1e8  # added to the score of an action that the mask forbids, as in sb3-contrib


class Turns(NamedTuple):
    """What the update needs of some turns. The last axis runs over them."""

    inputs: Tensor
    penalties: Tensor  # `_MASKED` or 0, for each action
    actions: Tensor
    log_ps: Tensor
    advantages: Tensor
    returns: Tensor


@torch.no_grad()
def collect(model: Any, env: VecEnv, observations: Any) -> tuple[list[Turns], Any]:
    """Step all rows `n_steps` times. Return the turns of each step, and the observations that come next."""
    network, played, outcomes = model.policy.features_extractor, [], []

    def values_of(seen: Any) -> np.ndarray:
        return network.score(network.read(torch.as_tensor(seen, dtype=torch.float32)))[1][0].numpy()

    for _ in range(model.n_steps):
        inputs = network.read(torch.as_tensor(observations, dtype=torch.float32))
        scores, values = network.score(inputs)
        penalties = _penalties(env) if isinstance(model, MaskablePPO) else torch.zeros_like(values)
        log_ps = _log_ps(scores, penalties)
        sums = log_ps.exp().cumsum(0)
        actions = (sums < (1 - torch.rand_like(values)) * sums[-1]).sum(0, keepdim=True)
        observations, rewards, ended, infos = env.step(actions[0].numpy())
        if cut_short := [row for row in np.flatnonzero(ended).tolist() if infos[row].get("TimeLimit.truncated")]:
            last = np.stack([infos[row]["terminal_observation"] for row in cut_short])
            rewards[cut_short] += model.gamma * values_of(last)
        played.append((inputs, penalties, actions, log_ps.gather(0, actions)))
        outcomes.append((values[0].numpy(), rewards, ended))
    model.num_timesteps += model.n_steps * env.num_envs
    values, rewards, ended = map(np.stack, zip(*outcomes, strict=True))
    all_values = np.vstack([values, values_of(observations)])
    advantages = rollout_advantages(rewards, all_values, ended, model.gamma, model.gae_lambda)
    scaled = normalised(advantages) if model.normalize_advantage else advantages
    targets = torch.from_numpy(np.stack([scaled, advantages + values], 1)).unsqueeze(2)
    return [Turns(*step, *target) for step, target in zip(played, targets, strict=True)], observations


def update(models: Sequence[Any], rollouts: Sequence[list[Turns]], settings: TrainingSettings) -> None:
    """There is a model for each domain. They share their weights, and each step takes a minibatch of every domain.

    A2C is the case of one epoch and one minibatch, in which nothing is clipped.
    """
    first = models[0]
    minibatches = [_regrouped(steps, settings.batch_size or len(steps) * first.n_envs) for steps in rollouts]
    share = 1 / len(models)
    for _ in range(settings.n_epochs or 1):
        for number in torch.randperm(len(minibatches[0])).tolist():
            pairs = zip(models, minibatches, strict=True)
            losses = (share * loss(model, own[number], settings.clip_range) for model, own in pairs)
            descend(first.policy.optimizer, losses, first.learning_rate, first.max_grad_norm)


def loss(model: Any, turns: Turns, clip_range: float | None) -> Tensor:
    """PPO's clipped objective, with the value's squared error and the entropy bonus."""
    scores, values = model.policy.features_extractor.score(turns.inputs)
    log_ps = _log_ps(scores, turns.penalties)
    log_ratios = log_ps.gather(0, turns.actions) - turns.log_ps
    errors, entropies = model.vf_coef * (values - turns.returns).square(), -(log_ps.exp() * log_ps).sum(0)
    return ppo_losses(errors, turns.advantages, log_ratios, model.ent_coef * entropies, clip_range).mean()


def _regrouped(steps: list[Turns], size: int) -> list[Turns]:
    if size == steps[0].actions.shape[1]:
        return steps
    pieces = (torch.cat(parts, 1).split(size, 1) for parts in zip(*steps, strict=True))
    return [Turns(*(part.contiguous() for part in parts)) for parts in zip(*pieces, strict=True)]


def _penalties(env: VecEnv) -> Tensor:
    forbidden = ~np.asarray(env.env_method("action_masks"), np.bool_)
    return torch.from_numpy(np.ascontiguousarray(forbidden.T) * np.float32(_MASKED))


def _log_ps(scores: Tensor, penalties: Tensor) -> Tensor:
    return (scores + penalties).log_softmax(0).clamp(min=LEAST_LOG_P)
