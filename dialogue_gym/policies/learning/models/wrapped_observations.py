"""Passing a batch's observations through a model's wrappers, away from the environment that they wrap.

A policy is given the system side alone, so each wrapper is copied onto a stand-in that hands it the observations and
masks of the batch. The stand-in knows no rewards and no goals, and a wrapper that needs them is refused by name.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize

from dialogue_gym.compiled.records import Bools, Ints
from dialogue_gym.envs.batch import select
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.models.wrappers import NORMALISERS, Layer, Wrappers, copy_of, inner_of

_OF_THE_INNER = (
    *("observation_space", "action_space", "single_observation_space", "single_action_space"),
    *("num_envs", "metadata", "spec", "render_mode"),
)
_OF_THE_CORE = ("options", "domain", "action_names", "observation_names")
Seen = tuple[Any, np.ndarray]  # one row's observation and mask


class Relay:
    """For one batch of dialogues that begin together. Call `show` and `take` in turn, with the rows still talking.

    Running statistics stay as they are, unless `learning` is set and the wrapper itself would update them.
    """

    def __init__(self, wrappers: Wrappers, seeds: Ints, learning: bool = False) -> None:
        self._stages = [
            _Normalising(layer, learning) if type(layer.wrapper) in NORMALISERS else _Copies(layer, seeds)
            for layer in wrappers.changing
        ]

    def show(self, observations: Any, masks: Bools, rows: Ints) -> tuple[Any, Bools]:
        """The observations and masks of these rows, as the model saw such in training."""
        if not self._stages:
            return observations, masks
        seen = {row: (select(observations, at), masks[at]) for at, row in enumerate(rows.tolist())}
        for stage in self._stages:
            with _naming(stage.wrapper):
                seen = stage.show(seen)
        with _naming(stage.wrapper):
            return _together(stage.wrapper, list(seen.values()))

    def take(self, actions: Ints, rows: Ints) -> Ints:
        """The model's actions for these rows, as the dialogues get them."""
        for stage in reversed(self._stages):
            with _naming(stage.wrapper):
                actions = stage.take(actions, rows.tolist())
        return actions


class _Normalising:
    """The libraries' normalisers remember nothing of a dialogue, so one call serves the whole batch."""

    def __init__(self, layer: Layer, learning: bool) -> None:
        self.wrapper, self._learners = layer.wrapper, layer.peers if learning else []

    def show(self, seen: dict[int, Seen]) -> dict[int, Seen]:
        batch, masks = _together(inner_of(self.wrapper), list(seen.values()))
        for wrapper in self._learners:
            if wrapper.training if isinstance(wrapper, VecNormalize) else wrapper.update_running_mean:
                by_key = isinstance(wrapper.obs_rms, dict)
                for key, running in wrapper.obs_rms.items() if by_key else [(None, wrapper.obs_rms)]:
                    running.update(batch[key] if by_key else batch)
        if isinstance(self.wrapper, VecNormalize):
            batch = self.wrapper.normalize_obs(batch)
        else:
            frozen = _freeze(copy(self.wrapper))
            batch = (frozen.observations if hasattr(frozen, "observations") else frozen.observation)(batch)
        return {row: (select(batch, at), masks[at]) for at, row in enumerate(seen)}

    def take(self, actions: Ints, rows: list[int]) -> Ints:
        return actions


class _Copies:
    """Any other wrapper. Each copy serves as many rows as the wrapper did in training."""

    def __init__(self, layer: Layer, seeds: Ints) -> None:
        self.wrapper, self._seeds = layer.wrapper, seeds
        self._width = 1 if isinstance(self.wrapper, gym.Wrapper) else self.wrapper.num_envs
        self._lanes: dict[int, _Lane] = {}

    def show(self, seen: dict[int, Seen]) -> dict[int, Seen]:
        by_lane: dict[int, dict[int, Seen]] = {}
        for row, one in seen.items():
            by_lane.setdefault(row // self._width, {})[row % self._width] = one
        shown: dict[int, Seen] = {}
        for number, part in by_lane.items():
            if number not in self._lanes:
                self._lanes[number] = _Lane(self.wrapper, self._width, int(self._seeds[number * self._width]))
            shown |= {number * self._width + place: one for place, one in self._lanes[number].show(part).items()}
        return shown

    def take(self, actions: Ints, rows: list[int]) -> Ints:
        places = (divmod(row, self._width) for row in rows)
        return np.array([self._lanes[lane].take(at, one) for (lane, at), one in zip(places, actions, strict=True)])


class _Lane:
    """One copy of a wrapper. It is stepped only once the batch has played the turn, and knows the next observation."""

    def __init__(self, wrapper: Any, width: int, seed: int) -> None:
        self._source, self._width = _StandIn(wrapper, seed), width
        self._wrapper = _freeze(copy_of(wrapper, self._source))
        self._converts_actions = type(wrapper).step is gym.ActionWrapper.step
        self._seen: list[Seen] = []
        self._actions: list[Any] = []

    def show(self, seen: dict[int, Seen]) -> dict[int, Seen]:
        wrapper, source, first = self._wrapper, self._source, not self._seen
        self._seen = self._seen or [next(iter(seen.values()))] * self._width  # unused places show any observation
        for place, one in seen.items():
            self._seen[place] = one
        if isinstance(wrapper, gym.Wrapper):
            source.observations, source.masks = self._seen[0]
            if first or not self._converts_actions:
                observation = (wrapper.reset() if first else self._step(self._actions[0]))[0]
            else:
                observation = source.observations
            return {0: (observation, wrapper.get_wrapper_attr("action_masks")())}
        source.observations, source.masks = _together(source, self._seen)
        if isinstance(wrapper, VecEnvWrapper):
            observations = wrapper.reset() if first else self._step(np.array(self._actions))[0]
            masks = wrapper.env_method("action_masks")
        else:
            observations, *_, info = wrapper.reset() if first else self._step(np.array(self._actions))
            masks = info["action_mask"]
        return {place: (select(observations, place), masks[place]) for place in seen}

    def take(self, place: int, action: Any) -> Any:
        self._actions = self._actions or [action] * self._width
        self._actions[place] = action
        return self._wrapper.action(action) if self._converts_actions else action

    def _step(self, actions: Any) -> Any:
        self._source.taken = []
        result = self._wrapper.step(actions)
        if not np.array_equal(self._source.taken, [actions]):
            raise ValueError("it changes actions in `step`; only the `action` of a gym.ActionWrapper can be followed")
        return result


class _StandIn:
    """Takes the place of the environment in a wrapper of any of the three kinds. Its rewards are NaN."""

    observations: Any
    masks: Bools
    taken: list[Any]

    def __init__(self, wrapper: Any, seed: int) -> None:
        self._inner, self._seed, self.unwrapped = inner_of(wrapper), seed, self
        self._shape = () if isinstance(wrapper, gym.Wrapper) else (wrapper.num_envs,)
        self._is_sb3 = isinstance(wrapper, VecEnvWrapper)

    def __getattr__(self, name: str) -> Any:
        if name == "np_random":
            self.np_random: Any = np.random.default_rng(self._seed)
            return self.np_random
        if name in _OF_THE_INNER or name in _OF_THE_CORE:
            return getattr(self._inner if name in _OF_THE_INNER else self._inner.unwrapped, name)
        raise AttributeError(f"it reads the environment's {name!r}, which a policy is not given")

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def action_masks(self) -> np.ndarray:
        return self.masks

    def env_method(self, name: str, **_: Any) -> Any:
        return getattr(self, name)()

    def reset(self, **_: Any) -> Any:
        return self.observations if self._is_sb3 else (self.observations, self._info(self.masks, self._shape))

    def step(self, actions: Any) -> Any:
        self.step_async(actions)
        return self.step_wait()

    def step_async(self, actions: Any) -> None:
        self.taken.append(actions)

    def step_wait(self) -> Any:
        rewards, ended = np.full(self._shape, np.nan)[()], np.zeros(self._shape, np.bool_)[()]
        if self._is_sb3:
            return self.observations, rewards, ended, [self._info(mask, ()) for mask in self.masks]
        return self.observations, rewards, ended, ended.copy(), self._info(self.masks, self._shape)

    @staticmethod
    def _info(masks: Bools, shape: tuple[int, ...]) -> dict[str, Any]:
        return {"is_success": np.zeros(shape, np.bool_)[()], "score": np.full(shape, np.nan)[()], "action_mask": masks}


def _freeze(wrapper: Any) -> Any:
    if isinstance(wrapper, NORMALISERS):
        setattr(wrapper, "training" if isinstance(wrapper, VecNormalize) else "update_running_mean", False)
    return wrapper


def _together(env: Any, seen: list[Seen]) -> tuple[Any, np.ndarray]:
    """Rows as one batch, in the observation space of `env`."""
    observations, masks = zip(*seen, strict=True)
    space = single_spaces(env)[0]
    empty: Any = create_empty_array(space, len(seen))
    batch = concatenate(space, observations, empty)
    if any(np.isnan(part).any() for part in (batch.values() if isinstance(batch, dict) else [batch])):
        raise ValueError("it shows the reward or the score, which a policy is not given")
    return batch, np.array(masks, np.bool_)


def single_spaces(env: Any) -> tuple[Any, Any]:
    """The observation and action spaces of one dialogue, in any kind of environment."""
    if hasattr(env, "single_observation_space"):
        return env.single_observation_space, env.single_action_space
    return env.observation_space, env.action_space


@contextmanager
def _naming(wrapper: Any) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = f"it reads info[{error}], which a policy is not given" if isinstance(error, KeyError) else error
        raise InputError(
            f"cannot apply the model's wrapper {type(wrapper).__name__} outside training: {cause}"
        ) from error
