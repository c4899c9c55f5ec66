"""Finding the wrappers around an environment, and which of them stand between a dialogue and a model."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self
from unittest.mock import MagicMock

import gymnasium as gym
import numpy as np
import torch
from gymnasium import wrappers as gym_wrappers
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorEnv, VectorRewardWrapper, VectorWrapper
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecCheckNan,
    VecEnv,
    VecEnvWrapper,
    VecMonitor,
    VecNormalize,
    VecVideoRecorder,
)

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.single import DialogueEnv
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.models.environments import TrainingEnv, VectorAsVecEnv

NORMALISERS = (VecNormalize, gym_wrappers.NormalizeObservation, gym_wrappers.vector.NormalizeObservation)
_REWARD_NORMALISERS = (gym_wrappers.NormalizeReward, gym_wrappers.vector.NormalizeReward)
_AUTOMATIC = (gym_wrappers.OrderEnforcing, gym_wrappers.PassiveEnvChecker, TrainingEnv)  # the caller added none
_PASSING = (
    *_AUTOMATIC,
    *_REWARD_NORMALISERS,
    *(Monitor, VecMonitor, VecCheckNan, VecVideoRecorder),
    *(gym_wrappers.TimeLimit, gym_wrappers.Autoreset, gym_wrappers.TransformReward, gym_wrappers.ClipReward),
    *(gym_wrappers.RecordEpisodeStatistics, gym_wrappers.RecordVideo, gym_wrappers.RenderCollection),
    *(gym_wrappers.HumanRendering, gym_wrappers.vector.RecordEpisodeStatistics),
)
_TRIAL_TURNS = 200
_SHARED = (gym.Space, gym.envs.registration.EnvSpec)  # large, and never changed


@dataclass(frozen=True)
class Layer:
    """One wrapper. A batch of single environments has a copy of it around each, and those are its `peers`."""

    peers: list[Any]
    passes: bool  # whether observations, masks and actions go through it unchanged

    @property
    def wrapper(self) -> Any:
        return self.peers[0]

    @property
    def name(self) -> str:
        return type(self.wrapper).__name__


@dataclass(frozen=True)
class Wrappers:
    """The caller's wrappers around an environment, innermost first. `options` is None if it is not one of ours."""

    layers: tuple[Layer, ...] = ()
    options: Options | None = None
    unreachable: tuple[str, ...] = ()  # the names of those in other processes that may change something

    @classmethod
    def of(cls, env: Any) -> Self:
        """Those of a Gymnasium environment, single or vector, or of an SB3 `VecEnv`."""
        if not isinstance(env, gym.Env | VectorEnv | VecEnv):
            raise InputError(f"expected an id or an environment, not {type(env).__name__}")
        peers, found = [env], []
        while below := _below(peers):
            if isinstance(peers[0], gym.Wrapper | VectorWrapper | VecEnvWrapper):
                found.append(peers)
            peers = [one for one in below if type(one) is type(below[0])]
        options, unreachable = _core(peers[0])
        added = (each for each in reversed(found) if not isinstance(each[0], _AUTOMATIC))
        return cls(tuple(Layer(each, _passes(each[0], options)) for each in added), options, unreachable)

    @property
    def changing(self) -> list[Layer]:
        """The layers that a model's inputs depend on."""
        return [layer for layer in self.layers if not layer.passes]

    @property
    def names(self) -> list[str]:
        """The names of those layers."""
        return [*self.unreachable, *(layer.name for layer in self.changing)]

    @property
    def keep_features(self) -> bool:
        """Whether each feature and action still means what its name says."""
        return all(isinstance(layer.wrapper, NORMALISERS) for layer in self.changing)

    @property
    def normalise_rewards(self) -> bool:
        """Whether any of the wrappers rescales the rewards."""
        return any(
            layer.wrapper.norm_reward
            if isinstance(layer.wrapper, VecNormalize)
            else isinstance(layer.wrapper, _REWARD_NORMALISERS)
            for layer in self.layers
        )

    @property
    def replace_rewards(self) -> bool:
        """Whether any of them is plainly there to change the rewards."""
        kinds = gym.RewardWrapper | VectorRewardWrapper
        return self.normalise_rewards or any(isinstance(layer.wrapper, kinds) for layer in self.layers)

    def require_reachable(self) -> None:
        """Wrappers in other processes cannot be applied here."""
        if self.unreachable:
            raise InputError(
                f"the wrapper {self.unreachable[0]} is in another process, so what it does to observations is unknown; "
                "give an environment with the same wrappers in this process, as in evaluate(model, env)"
            )

    def statistics(self) -> dict[str, list[torch.Tensor]]:
        """The running means, variances and counts of the wrappers that keep such."""
        return {
            place: [torch.tensor(np.asarray(part)) for part in (running.mean, running.var, running.count)]
            for place, running in self._running()
        }

    def set_statistics(self, statistics: dict[str, Any]) -> None:
        """Put back what `statistics` gave."""
        for place, running in self._running():
            if place in statistics:
                mean, variance, count = (np.array(part.numpy()) for part in statistics[place])
                running.mean, running.var, running.count = mean, variance, float(count)

    def copied(self) -> Self:
        """Only the layers that change something, as copies whose state is their own."""
        copies = (Layer([copy_of(layer.wrapper, inner_of(layer.wrapper))], False) for layer in self.changing)
        return replace(self, layers=tuple(copies))

    def _running(self) -> Iterator[tuple[str, Any]]:
        for depth, layer in enumerate(self.layers):
            earlier = sum(other.name == layer.name for other in self.layers[:depth])
            for row, wrapper in enumerate(layer.peers):
                for attribute, value in vars(wrapper).items():
                    for key, running in value.items() if isinstance(value, dict) else [("", value)]:
                        if type(running).__name__ == "RunningMeanStd":  # Gymnasium and SB3 each have one
                            yield f"{layer.name}.{earlier}.{row}.{attribute}.{key}", running


def inner_of(wrapper: Any) -> Any:
    """The environment that it wraps."""
    return wrapper.venv if isinstance(wrapper, VecEnvWrapper) else wrapper.env


def copy_of(wrapper: Any, inner: Any) -> Any:
    """The wrapper around another environment. What cannot be copied, such as an open log, is one that does nothing."""
    copy = object.__new__(type(wrapper))
    done = {id(wrapper): copy, id(inner_of(wrapper)): inner}
    for name, value in vars(wrapper).items():
        try:
            shared = isinstance(value, _SHARED) or name in ("class_attributes", "_saved_kwargs")
            vars(copy)[name] = value if shared else deepcopy(value, done)
        except (TypeError, ValueError, RuntimeError):
            vars(copy)[name] = MagicMock()
    return copy


def _below(peers: list[Any]) -> list[Any]:
    if isinstance(peers[0], DummyVecEnv | SyncVectorEnv):
        return list(peers[0].envs)
    is_wrapper = isinstance(peers[0], gym.Wrapper | VectorWrapper | VecEnvWrapper | VectorAsVecEnv)
    return [inner_of(one) for one in peers] if is_wrapper else []


def _core(env: Any) -> tuple[Options | None, tuple[str, ...]]:
    """The options of the innermost environment that can be reached, and the wrappers in its worker processes."""
    if isinstance(env, SubprocVecEnv):
        options = env.get_attr("options", 0)[0] if env.has_attr("options") else None
        described = env.env_method("__str__", indices=0)[0]
    elif isinstance(env, AsyncVectorEnv):
        described = env.call("__str__")[0]
        options = env.get_attr("options")[0] if DialogueEnv.__name__ in described else None
    else:
        options, described = getattr(env, "options", None), ""
    if not isinstance(options, Options):
        return None, ()
    if not described and not isinstance(env.error_rate, list):  # it may have been set since
        options = replace(options, error_rate=env.error_rate)
    names = described.partition(f"<{DialogueEnv.__name__}")[0].split("<")[:0:-1]
    return options, tuple(name for name in names if name not in {kind.__name__ for kind in _PASSING})


def _passes(wrapper: Any, options: Options | None) -> bool:
    if type(wrapper) is VecNormalize:
        return not wrapper.norm_obs
    if type(wrapper) in _PASSING or type(wrapper).step is VectorRewardWrapper.step:
        return True
    declared = isinstance(wrapper, gym.ObservationWrapper | gym.ActionWrapper) or hasattr(wrapper, "action_masks")
    if declared or not isinstance(wrapper, gym.Wrapper) or options is None:
        return False
    return _passes_in_trial(wrapper, options)


def _passes_in_trial(wrapper: Any, options: Options) -> bool:
    """A plain `gym.Wrapper` may do anything, so a copy of it plays some dialogues while we watch both its ends."""
    inner = wrapper.env
    if (wrapper.observation_space, wrapper.action_space) != (inner.observation_space, inner.action_space):
        return False
    watched = _Watched(DialogueEnv(**vars(options) | {"render_mode": None}))
    env, actions = copy_of(wrapper, watched), deepcopy(watched.action_space)
    actions.seed(0)
    try:
        observation, ended = env.reset(seed=0)[0], False
        for _ in range(_TRIAL_TURNS):
            if not data_equivalence(observation, watched.seen, exact=True):
                return False
            if ended:
                observation, ended = env.reset()[0], False
                continue
            action, watched.taken = actions.sample(), []
            observation, _, terminated, truncated, _ = env.step(action)
            if not np.array_equal(watched.taken, [action]):
                return False
            ended = terminated or truncated
    except Exception:  # whatever it needs and lacks here, it is not known to be harmless
        return False
    return True


class _Watched(gym.Wrapper[Any, Any, Any, Any]):
    """Notes the last observation that it gave, and the actions that it got."""

    seen: Any = None
    taken: list[Any]

    def reset(self, **arguments: Any) -> Any:
        observation, info = self.env.reset(**arguments)
        self.seen, self.taken = deepcopy(observation), []
        return observation, info

    def step(self, action: Any) -> Any:
        observation, *rest = self.env.step(action)
        self.seen, self.taken = deepcopy(observation), [*self.taken, action]
        return observation, *rest
