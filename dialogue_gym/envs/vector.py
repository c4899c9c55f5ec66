"""The native Gymnasium vector environment."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from dialogue_gym.compiled.records import Bools, Floats
from dialogue_gym.envs.attributes import METADATA, OptionAttributes
from dialogue_gym.envs.batch import Batch, unbatch
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import FIRST_ID
from dialogue_gym.envs.episodes.generator import GeneratorWatch
from dialogue_gym.envs.spaces import maskable
from dialogue_gym.envs.state import State
from dialogue_gym.errors import InputError, unknown, whole_number

_MODES = {spelling: mode for mode in AutoresetMode for spelling in (mode, mode.value, mode.name, mode.name.lower())}
_RESET_OPTIONS = ("goal", "reset_mask")


class DialogueVectorEnv(OptionAttributes, VectorEnv[Any, Any, Any]):
    """`num_envs` dialogues stepped at once. Row i behaves as a single environment seeded with `seed + i`."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: Any = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        **options: Any,
    ) -> None:
        if autoreset_mode not in _MODES:
            raise unknown("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = _MODES[autoreset_mode]
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._batch: Batch = Batch(Options.of(FIRST_ID, **options), num_envs, max_episode_steps, threads=threads)
        system, self._watch = self._batch.system, GeneratorWatch()
        self.num_envs, self.single_observation_space = system.size, system.observation.space
        self.single_action_space = maskable(system.actions.space)
        self.action_space = maskable(system.actions.space, self.num_envs)

    @cached_property
    def observation_space(self) -> Any:  # type: ignore[override]
        """Made when first asked for: its bounds take half as much memory as the dialogues themselves."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start dialogues: in all rows, or in those of `options["reset_mask"]`. `options["goal"]` gives their goals."""
        options = options or {}
        for name in options:
            if name not in _RESET_OPTIONS:
                raise unknown("reset option", name, _RESET_OPTIONS)
        rows = np.array(options["reset_mask"]) if "reset_mask" in options else np.ones(self.num_envs, np.bool_)
        if rows.shape != (self.num_envs,) or rows.dtype != np.bool_:
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans")
        observations, masks = self._batch.reset(self._seeds(seed), rows, options.get("goal"))
        return _as_batched(observations), self._info(masks, rows)

    def step(self, actions: Any) -> tuple[Any, Floats, Bools, Bools, dict[str, Any]]:
        """Take one turn in each row."""
        batch, mode = self._batch, self.autoreset_mode
        observations, masks = batch.advance(actions, restart=mode is AutoresetMode.NEXT_STEP)
        rewards, done, truncated = batch.results["reward"].copy(), batch.results["done"].copy(), batch.truncated()
        final = {}
        if mode is AutoresetMode.SAME_STEP and (ended := done | truncated).any():
            final = {"final_info": self._info(masks & ended[:, None], ended), "_final_info": ended.copy()}
            last = np.full(self.num_envs, None, object)
            for row, observation in zip(
                np.flatnonzero(ended), unbatch(batch.restart(ended, observations, masks)), strict=True
            ):
                last[row] = observation
            final |= {"final_obs": last, "_final_obs": ended.copy()}
        return _as_batched(observations), rewards, done, truncated, self._info(masks) | final

    def action_masks(self) -> Bools:
        """Which actions make sense now, by row."""
        return self._batch.look()[1]

    def get_state(self) -> State:
        """All that the future of each row depends on, the hidden goals included."""
        return self._keeper.save()

    def set_state(self, state: State, seed: int | None = None, rows: Any = None) -> tuple[Any, dict[str, Any]]:
        """Restore all rows, or those listed, and return the observations and infos of all.

        The state of one dialogue goes into each of them. With a seed, row i gets the future of `seed + i`.
        """
        self._keeper.restore(state, seed, rows)
        self._watch.draw(self.np_random)  # so that the next reset follows the state, and not a fresh `np_random`
        observations, masks = self._batch.look()
        return _as_batched(observations), self._info(masks)

    def render(self) -> Any:
        return tuple(self._batch.render(row) for row in range(self.num_envs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """One value for each row. As in `SyncVectorEnv`, the methods `action_masks` and `render` are called."""
        if name in ("action_masks", "render"):
            return tuple(getattr(self, name)())
        return tuple(self._get_rows(name, range(self.num_envs)))

    call = get_attr

    def set_attr(self, name: str, values: Any) -> None:
        """Set the error rate. As in `SyncVectorEnv`, a list or tuple of `num_envs` values gives one to each row."""
        by_row = isinstance(values, list | tuple | np.ndarray) and len(values) == self.num_envs
        self._set_rows(name, dict(enumerate(values if by_row else [values] * self.num_envs)))

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        """The seeds that a reset gives to the rows. Those without one follow `np_random`."""
        if seed is not None and not isinstance(seed, Sequence):
            first = whole_number("seed", seed, 0)
            super().reset(seed=first)
            self._watch.draw(self.np_random)
            return list(range(first, first + self.num_envs))
        if place := self._watch.draw(self.np_random):
            self._batch.seeds.reseed_rows(place[0], range(self.num_envs), place[1])
        return list(seed or [None] * self.num_envs)

    def _info(self, masks: Bools, rows: Bools | None = None) -> dict[str, Any]:
        success, score = self._batch.results["success"].copy(), self._batch.results["score"].copy()
        present = np.empty((3, self.num_envs), np.bool_)
        present[:] = True if rows is None else rows
        if rows is not None:
            success[~rows], score[~rows] = False, 0
        info = {"is_success": success, "score": score, "action_mask": masks}
        info |= {"_is_success": present[0], "_score": present[1], "_action_mask": present[2]}
        for name, values in self._batch.further_infos().items():
            values[~present[0]] = None if values.dtype == object else 0
            info |= {name: values, f"_{name}": present[0].copy()}
        return info


def _as_batched(observations: Any) -> Any:
    """Gymnasium batches text as a tuple."""
    return tuple(observations) if type(observations) is np.ndarray and observations.dtype == object else observations
