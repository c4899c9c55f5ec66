"""A warm start: teaching a model to act as another policy does."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.common.recurrent.type_aliases import RNNStates
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor

from dialogue_gym.compiled.jit import SKIP, TALK, Array
from dialogue_gym.envs.batch import by_dialogue, select
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.envs.options import Options
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.policy import Policy, RandomPolicy

_DIALOGUES_PER_UPDATE = 32
_LEARNING_RATE = 3e-3
_STRAYING = 0.05  # the share of turns taken at random, so that the teacher also shows how to recover
_SMOOTHING = 0.02  # the weight on keeping other actions possible, without which RL could not try them
_Q_TEMPERATURE = 0.5  # in points of reward


def imitate(
    model: BaseAlgorithm,
    teacher: Any,
    dialogues: int = 20_000,
    seed: int = 0,
    *,
    reward_scale: float = 1.0,
    progress: Callable[[float], None] | None = None,
) -> float:
    """Fit the model's actions to the teacher's, which is any policy, and its values to the teacher's returns.

    The dialogues have the options of the model's environment. Returns the last updates' loss.
    """
    env = model.get_env()
    if env is None or not env.has_attr("options"):
        raise InputError("imitation needs a model that was made with a dialogue_gym environment")
    options, network = env.get_attr("options", 0)[0], model.policy
    updates = -(-whole_number("dialogues", dialogues, 1) // _DIALOGUES_PER_UPDATE)
    optimiser, losses = torch.optim.Adam(network.parameters(), fused=True), []
    lessons = _lessons(*load_teacher(teacher, options), options, model.gamma, seed)  # type: ignore[attr-defined]
    for update, (*lesson, returns) in zip(range(updates), lessons, strict=False):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - update / updates)
        loss = _loss(network, *lesson, returns, reward_scale)  # type: ignore[call-arg]
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.item())
        if progress:
            progress((update + 1) / updates)
    if isinstance(network, DQNPolicy):
        network.q_net_target.load_state_dict(network.q_net.state_dict())
    return float(np.mean(losses[-20:]))


def load_teacher(teacher: Any, options: Options) -> tuple[Policy, Options]:
    """A trained teacher keeps its own observation, which need not be the learner's."""
    given = dict(vars(options))
    if not callable(teacher) and not isinstance(teacher, Policy):
        del given["observation"]
    policy, own = load_policy(teacher, **given)
    if own.actions != options.actions:
        raise InputError(f"the teacher takes {own.actions} actions, and the learner {options.actions} ones")
    return policy, replace(own, render_mode=None)


def _lessons(teacher: Policy, own: Options, options: Options, gamma: float, seed: int) -> Iterator[tuple[Any, ...]]:
    """Whole dialogues, as arrays by dialogue and turn: observations, masks, actions, which turns count, returns."""
    batch, view, stray = Dialogues(own, _DIALOGUES_PER_UPDATE), system_side(options).observation, RandomPolicy()
    system, rng = batch.system, np.random.default_rng(whole_number("seed", seed, 0))
    batch.seeds.reseed(rng.integers(2**62, size=batch.size).tolist())
    while True:
        batch.start()
        for policy in (teacher, stray):
            policy.start(system, batch.seeds.dialogue)
        batch.phase[:], turns = TALK, []
        while batch.phase.any():
            live, actions, seen = batch.phase != SKIP, teacher.act(system), view.empty(batch.size)
            view.write(batch.phase, system.calendars, system.systems, system.slots, system.acts, system.nbest, seen)
            masks, taken, strays = system.masks(), actions.copy(), rng.random(batch.size) < _STRAYING
            taken[strays] = stray.act(system)[strays]
            batch.turn(taken)
            turns.append((seen, masks, actions, live, batch.results["reward"] * live))
            np.putmask(batch.phase, batch.results["done"], SKIP)
        observations, masks, actions, live, returns = map(by_dialogue, zip(*turns, strict=True))
        returns = returns.astype(np.float32)
        for turn in reversed(range(len(turns) - 1)):
            returns[:, turn] += gamma * returns[:, turn + 1]
        yield observations, masks, actions, live, returns


def _loss(network: Any, seen: Any, masks: Array, actions: Array, live: Array, returns: Array, scale: float) -> Tensor:
    rows, turns = np.nonzero(live)
    counted = torch.ones(len(rows), dtype=torch.bool)
    if isinstance(network, RecurrentActorCriticPolicy):  # it needs equal lengths, so last turns are repeated
        rows, turns = np.indices(live.shape).reshape(2, -1)
        turns, counted = np.minimum(turns, live.sum(1)[rows] - 1), torch.as_tensor(live.ravel())
    observations = network.obs_to_tensor(select(seen, (rows, turns)))[0]
    chosen = torch.as_tensor(actions[rows, turns], device=network.device)
    if isinstance(network, DQNPolicy):
        q_values = network.q_net(observations)
        values = q_values.gather(1, chosen[:, None])
        choice = torch.distributions.Categorical(logits=q_values / (_Q_TEMPERATURE * scale))
        log_p, entropy = choice.log_prob(chosen), choice.entropy()
    elif isinstance(network, RecurrentActorCriticPolicy):
        depth, _, width = network.lstm_hidden_state_shape
        blank = (torch.zeros(depth, len(live), width, device=network.device),) * 2
        starts = torch.zeros(len(rows), device=network.device)
        values, log_p, entropy = network.evaluate_actions(observations, chosen, RNNStates(blank, blank), starts)
    elif isinstance(network, MaskableActorCriticPolicy):
        values, log_p, entropy = network.evaluate_actions(observations, chosen, masks[rows, turns])
        counted = log_p > -1e7  # a teacher may take an action that the mask forbids
    else:
        values, log_p, entropy = network.evaluate_actions(observations, chosen)
    targets = torch.as_tensor(returns[rows, turns], device=network.device)
    errors = (values.flatten() / scale - targets) / 10
    return ((errors**2 - log_p - _SMOOTHING * entropy) * counted.to(network.device)).mean()
