"""A warm start: teaching a model to act as another policy does."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.common.recurrent.type_aliases import RNNStates
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor

from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.envs.batch import select
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.policies.learning.advantages import dialogue_advantages
from dialogue_gym.policies.learning.models.policy import note_inputs, refuse_other_inputs
from dialogue_gym.policies.learning.models.wrapped_observations import Relay
from dialogue_gym.policies.learning.models.wrappers import Wrappers
from dialogue_gym.policies.learning.objectives import descend, imitation_losses
from dialogue_gym.policies.learning.rounds import Steps
from dialogue_gym.policies.learning.teachers import Teacher, load_teacher
from dialogue_gym.policies.policy import RandomPolicy

_DIALOGUES_PER_UPDATE = 32
_MOST_AT_ONCE = 16  # updates whose dialogues are played together, which is far quicker
_LEARNING_RATE = 3e-3
_STRAYING = 0.05  # the share of turns taken at random, so that the teacher also shows how to recover
_SMOOTHING = 0.02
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

    The dialogues have the options of the model's environment, and the model sees them through its wrappers. Those that
    normalise learn their statistics meanwhile, as they would in training. Returns the last updates' loss.
    """
    return imitate_each([model], [teacher], dialogues, seed, reward_scale, progress)


def imitate_each(
    models: Sequence[BaseAlgorithm],
    teachers: Sequence[Any],
    dialogues: int,
    seed: int,
    reward_scale: float,
    progress: Callable[[float], None] | None,
) -> float:
    """As `imitate`, for models of several domains that share their weights. They take their lessons in turn."""
    seed = whole_number("seed", seed, 0)
    updates = -(-whole_number("dialogues", dialogues, 1) // _DIALOGUES_PER_UPDATE)
    pairs = enumerate(zip(models, teachers, strict=True))
    at_once = min(_MOST_AT_ONCE, -(-updates // len(models)))
    courses = [(model.policy, _course(model, teacher, seed + number, at_once)) for number, (model, teacher) in pairs]
    first = models[0].policy
    optimiser, losses = torch.optim.Adam(first.parameters(), fused=True), []
    for update, (network, lessons) in zip(range(updates), cycle(courses)):
        loss = _loss(network, *next(lessons), reward_scale)  # type: ignore[call-arg]
        descend(optimiser, [loss], _LEARNING_RATE * (1 - update / updates), 1.0)
        losses.append(loss.item())
        if progress:
            progress((update + 1) / updates)
    if isinstance(first, DQNPolicy):
        first.q_net_target.load_state_dict(first.q_net.state_dict())
    return float(np.mean(losses[-20:]))


def _course(model: BaseAlgorithm, teacher: Any, seed: int, at_once: int) -> Iterator[tuple[Any, ...]]:
    """The lessons for one model, once it is clear that the teacher can be shown to it."""
    env = model.get_env()
    wrappers = Wrappers() if env is None else Wrappers.of(env)
    if not (options := wrappers.options):
        raise InputError("imitation needs a model that was made with a dialogue_gym environment")
    wrappers.require_reachable()
    refuse_other_inputs(model, wrappers)
    if converters := [layer.name for layer in wrappers.changing if isinstance(layer.wrapper, gym.ActionWrapper)]:
        raise InputError(f"the wrapper {converters[0]} changes actions, so the teacher's cannot be shown to the model")
    teacher = teacher if isinstance(teacher, Teacher) else load_teacher(teacher, options)
    note_inputs(model, wrappers)
    return _lessons(teacher, options, wrappers, model.gamma, seed, at_once)  # type: ignore[attr-defined]


def _lessons(
    teacher: Teacher, options: Options, wrappers: Wrappers, gamma: float, seed: int, at_once: int
) -> Iterator[tuple[Any, ...]]:
    """The observations, masks, actions and returns of whole dialogues, and each dialogue's places in them."""
    batch = Dialogues(teacher.options, at_once * _DIALOGUES_PER_UPDATE)
    is_shared = teacher.options.observation == options.observation
    view: dict[str, Any] = {} if is_shared else {"view": batch.system.observer(options.observation)}
    system, stray, rng = batch.system, RandomPolicy(), np.random.default_rng(seed)
    batch.seeds.reseed(rng.integers(2**62, size=batch.size).tolist())
    while True:
        steps, turns = Steps(batch, batch.size, np.inf), []
        for policy in (teacher.policy, stray):
            policy.start(system, batch.seeds.dialogue)
        relay = Relay(wrappers, batch.seeds.dialogue, learning=True)
        for rows in steps:
            actions, seen = teacher.policy.act(system), system.observe(**view)
            taken, strays = actions.copy(), rng.random(batch.size) < _STRAYING
            shown = relay.show(select(seen, rows), system.masks()[rows], rows)
            taken[strays] = stray.act(system)[strays]
            relay.take(taken[rows], rows)
            batch.turn(taken)
            turns.append((*shown, actions[rows], rows, batch.results["reward"][rows].astype(np.float32)))
        observations, masks, chosen, dialogues, rewards = map(_joined, zip(*turns, strict=True))
        returns = dialogue_advantages([turn[3] for turn in turns], rewards, gamma=gamma)
        numbers = np.repeat(range(len(turns)), [len(turn[3]) for turn in turns])
        for lesson in range(at_once):
            own = np.flatnonzero(dialogues // _DIALOGUES_PER_UPDATE == lesson)
            places = np.full((_DIALOGUES_PER_UPDATE, numbers[own[-1]] + 1), -1)  # -1 once the dialogue has ended
            places[dialogues[own] % _DIALOGUES_PER_UPDATE, numbers[own]] = range(len(own))
            yield select(observations, own), masks[own], chosen[own], places, returns[own]


def _joined(batches: Sequence[Any]) -> Any:
    if isinstance(batches[0], dict):
        return {name: _joined([batch[name] for batch in batches]) for name in batches[0]}
    return np.concatenate(batches)


def _loss(
    network: Any, seen: Any, masks: Any, actions: Ints, places: np.ndarray, returns: Floats, scale: float
) -> Tensor:
    rows, counted = np.arange(len(actions)), torch.ones(len(actions), dtype=torch.bool)
    if isinstance(network, RecurrentActorCriticPolicy):  # it needs equal lengths, so last turns are repeated
        rows, counted = np.maximum.accumulate(places, 1).ravel(), torch.as_tensor(places.ravel() >= 0)
    observations = network.obs_to_tensor(select(seen, rows))[0]
    chosen = torch.as_tensor(actions[rows], device=network.device)
    if isinstance(network, DQNPolicy):
        q_values = network.q_net(observations)
        values = q_values.gather(1, chosen[:, None])
        choice = torch.distributions.Categorical(logits=q_values / (_Q_TEMPERATURE * scale))
        log_p, entropy = choice.log_prob(chosen), choice.entropy()
    elif isinstance(network, RecurrentActorCriticPolicy):
        depth, _, width = network.lstm_hidden_state_shape
        blank = (torch.zeros(depth, len(places), width, device=network.device),) * 2
        starts = torch.zeros(len(rows), device=network.device)
        values, log_p, entropy = network.evaluate_actions(observations, chosen, RNNStates(blank, blank), starts)
    elif isinstance(network, MaskableActorCriticPolicy):
        values, log_p, entropy = network.evaluate_actions(observations, chosen, masks[rows])
        counted = log_p > -1e7  # a teacher may take an action that the mask forbids
    else:
        values, log_p, entropy = network.evaluate_actions(observations, chosen)
    targets = torch.as_tensor(returns[rows], device=network.device)
    errors = (values.flatten() / scale - targets) / 10
    return (imitation_losses(errors**2, log_p, entropy, _SMOOTHING) * counted.to(network.device)).mean()
