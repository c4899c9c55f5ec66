"""The native Stable-Baselines3 VecEnv."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from dialogue_gym.compiled.records import Bools, Ints
from dialogue_gym.envs.attributes import METADATA, OptionAttributes
from dialogue_gym.envs.batch import Batch, select, unbatch
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import DEFAULT_ID
from dialogue_gym.envs.spaces import maskable
from dialogue_gym.envs.state import State
from dialogue_gym.errors import needs_extra, unknown, whole_number

with needs_extra("train"):
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

_MOST_LOGGED_TURNS = 2**17  # about 150 MB; a larger batch keeps transcripts only for a render mode


def make_vec_env(
    env_id: str = DEFAULT_ID,
    n_envs: int = 256,
    seed: int | None = None,
    max_episode_steps: int | None = None,
    threads: int = 1,
    **options: Any,
) -> "DialogueVecEnv":
    """Make a batch of `n_envs` dialogues as a Stable-Baselines3 `VecEnv`. For Gymnasium's interface, use
    `gym.make_vec`.

    Row i behaves as a single environment seeded with `seed + i`.
    """
    venv = DialogueVecEnv(Options.of(env_id, **options), n_envs, max_episode_steps, threads)
    if seed is not None:
        venv.seed(seed)
    return venv


class DialogueVecEnv(OptionAttributes, VecEnv):
    """It reports finished episodes as `Monitor` does, so it needs no such wrapper."""

    def __init__(self, options: Options, n_envs: int, max_episode_steps: int | None = None, threads: int = 1) -> None:
        turns = whole_number("the number of environments", n_envs, 1) * options.load_domains().max_turns
        options.refuse_text("Stable-Baselines3")
        self._batch: Batch = Batch(options, n_envs, max_episode_steps, turns <= _MOST_LOGGED_TURNS, threads)
        system = self._batch.system
        super().__init__(system.size, system.observation.space, maskable(system.actions.space))
        self.metadata = dict(METADATA)
        self._returns, self._created = np.zeros(self.num_envs), time.time()
        self._actions: Ints | None = None
        self._masks: Bools | None = None

    def reset(self) -> Any:
        """Start a dialogue in each row. `set_options({"goal": ...})` beforehand gives the goals."""
        strange = [name for options in self._options for name in options if name != "goal"]
        goals = [options.get("goal") for options in self._options]
        self._reset_options()
        if strange:
            raise unknown("reset option", strange[0], ["goal"])
        observations, self._masks = self._batch.reset(self._seeds, goals=goals)
        self._reset_seeds()
        self._returns[:] = 0
        self._note_resets(np.arange(self.num_envs), self._masks)
        return observations

    def step_async(self, actions: Ints) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        batch = self._batch
        observations, masks = batch.advance(self._actions)
        rewards, ended = batch.results["reward"].astype(np.float32), batch.ended().copy()
        infos = self._infos(masks)
        self._returns += batch.results["reward"]
        self._masks = masks.copy()
        if len(rows := np.flatnonzero(ended)):
            elapsed = round(time.time() - self._created, 6)
            returns, lengths = self._returns[rows].tolist(), batch.users.verdicts["turns"][rows].tolist()
            for row in rows[~batch.results["done"][rows]].tolist():
                infos[row]["TimeLimit.truncated"] = True
            last = unbatch(batch.restart(ended, observations, self._masks))
            self._note_resets(rows, self._masks)
            for row, observation, total, length in zip(rows.tolist(), last, returns, lengths, strict=True):
                info = infos[row]
                info["terminal_observation"] = observation
                info["episode"] = {"r": round(total, 6), "l": length, "t": elapsed}  # as SB3's Monitor rounds it
            self._returns[rows] = 0
        return observations, rewards, ended, infos

    def action_masks(self) -> Bools:
        """The masks that go with the latest observations, for MaskablePPO."""
        return self._batch.look()[1] if self._masks is None else self._masks.copy()

    def get_state(self) -> State:
        """All that the future of each row depends on, the hidden goals included."""
        return self._keeper.save()

    def set_state(self, state: State, seed: int | None = None, rows: Any = None) -> Any:
        """As in the Gymnasium batch, but it returns the observations alone. Episode returns count from here."""
        self._keeper.restore(state, seed, rows)
        self._returns[... if rows is None else rows] = 0
        observations, self._masks = self._batch.look()
        return observations

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        """The methods of the single environment that make sense for one row."""
        if method_name == "action_masks":
            masks = self.action_masks()
            return masks if indices is None else masks[list(self._get_indices(indices))]
        if method_name == "render":
            return [self._batch.render(row) for row in self._get_indices(indices)]
        if method_name == "get_state":
            state = self.get_state()
            return [state[row] for row in self._get_indices(indices)]
        if method_name == "set_state":
            rows = list(self._get_indices(indices))
            observations = partial(self.set_state, rows=rows)(*args, **kwargs)
            infos = self._infos(self.action_masks())
            return [(select(observations, row), infos[row]) for row in rows]
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0], indices)
        if method_name == "set_wrapper_attr":
            self.set_attr(args[0], args[1], indices)
            return [True for _ in self._get_indices(indices)]
        raise AttributeError(f"these environments have no method {method_name!r}")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return self._get_rows(attr_name, self._get_indices(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._set_rows(attr_name, dict.fromkeys(self._get_indices(indices), value))

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[np.ndarray]:
        return self.env_method("render")

    def close(self) -> None:
        pass

    def _note_resets(self, rows: Ints, masks: Bools) -> None:
        for row, mask in zip(rows.tolist(), masks[rows], strict=True):
            self.reset_infos[row] = {"is_success": False, "score": 0.0, "action_mask": mask}
        self._reveal(self.reset_infos, rows.tolist())

    def _reveal(self, infos: list[dict[str, Any]], rows: Sequence[int]) -> None:
        for name, values in self._batch.further_infos().items():
            for row in rows:
                infos[row][name] = values[row]

    def _infos(self, masks: Bools) -> list[dict[str, Any]]:
        results = self._batch.results
        infos = [
            {"is_success": success, "score": score, "action_mask": mask, "TimeLimit.truncated": False}
            for success, score, mask in zip(results["success"].tolist(), results["score"].tolist(), masks, strict=True)
        ]
        self._reveal(infos, range(self.num_envs))
        return infos
