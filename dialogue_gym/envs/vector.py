"""The native Gymnasium vector environment."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from dialogue_gym.compiled.jit import Array
from dialogue_gym.envs.batch import Batch, unbatch
from dialogue_gym.envs.options import RENDER_MODES, Options
from dialogue_gym.errors import InputError, unknown, whole_number

_MODES = {spelling: mode for mode in AutoresetMode for spelling in (mode, mode.value, mode.name, mode.name.lower())}


class DialogueVectorEnv(VectorEnv[Any, Any, Any]):
    """`num_envs` dialogues stepped at once. Row i behaves as a single environment seeded with `seed + i`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, autoreset_mode: Any = AutoresetMode.NEXT_STEP, **options: Any) -> None:
        if autoreset_mode not in _MODES:
            raise unknown("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = _MODES[autoreset_mode]
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.options = Options.of(**options)
        self._batch = Batch(self.options, num_envs)
        system = self._batch.system
        self.num_envs, self.domain, self.render_mode = system.size, system.domain, self.options.render_mode
        self.action_names, self.observation_names = system.actions.names, system.observation.names
        self.single_observation_space, self.single_action_space = system.observation.space, system.actions.space
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @cached_property
    def observation_space(self) -> Any:  # type: ignore[override]
        """Made when first asked for: its bounds take half as much memory as the dialogues themselves."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        for name in options or ():
            if name != "reset_mask":
                raise unknown("reset option", name, ["reset_mask"])
        rows = np.array(options["reset_mask"]) if options else np.ones(self.num_envs, np.bool_)
        if rows.shape != (self.num_envs,) or rows.dtype != np.bool_:
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans")
        if seed is None or isinstance(seed, Sequence):
            seeds = list(seed or [None] * self.num_envs)
        else:
            first = whole_number("seed", seed, 0)
            super().reset(seed=first)
            seeds = list(range(first, first + self.num_envs))
        observations, masks = self._batch.reset(seeds, rows)
        return observations, self._info(masks, rows)

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        batch, mode = self._batch, self.autoreset_mode
        observations, masks = batch.advance(actions, restart=mode is AutoresetMode.NEXT_STEP)
        rewards, ended = batch.results["reward"].copy(), batch.results["done"].copy()
        final = {}
        if mode is AutoresetMode.SAME_STEP and ended.any():
            final = {"final_info": self._info(masks & ended[:, None], ended), "_final_info": ended.copy()}
            last = np.full(self.num_envs, None, object)
            for row, observation in zip(
                np.flatnonzero(ended), unbatch(batch.restart(ended, observations, masks)), strict=True
            ):
                last[row] = observation
            final |= {"final_obs": last, "_final_obs": ended.copy()}
        return observations, rewards, ended, np.zeros(self.num_envs, np.bool_), self._info(masks) | final

    def action_masks(self) -> Array:
        return self._batch.look()[1]

    def render(self) -> Any:
        return tuple(self._batch.render(row) for row in range(self.num_envs))

    def _info(self, masks: Array, rows: Array = None) -> dict[str, Any]:
        success, score = self._batch.results["success"].copy(), self._batch.results["score"].copy()
        present = np.empty((3, self.num_envs), np.bool_)
        present[:] = True if rows is None else rows
        if rows is not None:
            success[~rows], score[~rows] = False, 0
        return {
            **{"is_success": success, "score": score, "action_mask": masks},
            **{"_is_success": present[0], "_score": present[1], "_action_mask": present[2]},
        }
