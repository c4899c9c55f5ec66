"""The environments that the SB3 algorithms train on."""

import time
from copy import deepcopy
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.envs.batch import Batch, select
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.models.shaping import Shaping
from dialogue_gym.policies.learning.settings import TrainingSettings
from dialogue_gym.sb3 import DialogueVecEnv

_MOST_COPIES = 64  # of a single environment; more would be no quicker, as each is stepped by itself
_NO_INFO: dict[str, Any] = {}


class TrainingEnv(VecEnvWrapper):
    """Applies the settings that change rewards. It counts dialogues and their plain rewards, as `Monitor` does."""

    def __init__(self, venv: VecEnv, settings: TrainingSettings) -> None:
        super().__init__(venv)
        self._settings = settings
        self.dialogues, self.successes, self.rewards = 0, 0, 0.0

    def reset(self) -> Any:
        (self._returns, self._lengths), self._began = np.zeros((2, self.num_envs)), time.time()
        return self.venv.reset()

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [found or wrapper_class is Monitor for found in self.venv.env_is_wrapped(wrapper_class, indices)]

    def step_wait(self) -> VecEnvStepReturn:
        settings = self._settings
        observations, rewards, ended, infos = self.venv.step_wait()
        self.rewards += float(rewards.sum())
        rows = [row for row in np.flatnonzero(ended).tolist() if not infos[row].get("between_dialogues")]
        self._returns += rewards
        self._lengths += 1
        elapsed = time.time() - self._began
        for row, total, length in zip(rows, self._returns[rows].tolist(), self._lengths[rows].tolist(), strict=True):
            infos[row].setdefault("episode", {"r": total, "l": int(length), "t": elapsed})
        self._returns[ended] = self._lengths[ended] = 0
        failed = [row for row in rows if not infos[row].get("is_success")]
        self.dialogues, self.successes = self.dialogues + len(rows), self.successes + len(rows) - len(failed)
        rewards = (rewards + (self.venv.shaped if isinstance(self.venv, LeanBatch) else 0)).astype(np.float32)
        rewards[[row for row in failed if not infos[row].get("TimeLimit.truncated")]] -= settings.failure_penalty
        return observations, rewards * settings.reward_scale, ended, infos


class LeanBatch(DialogueVecEnv):
    """The native batch, with infos only for the dialogues that end. A learner reads no others."""

    def __init__(self, options: Options, n_envs: int, settings: TrainingSettings) -> None:
        if settings.train_error_rate:
            options = replace(options, error_rate=settings.train_error_rate)
        super().__init__(options, n_envs)
        self._batch = Batch(options, n_envs)  # without transcripts
        self._shaping = Shaping(self._batch, settings)
        self.shaped: Floats | float = 0  # what shaping adds to the last step's rewards

    def step_wait(self) -> VecEnvStepReturn:
        batch, infos = self._batch, [_NO_INFO] * self.num_envs
        self._shaping.before()
        observations, self._masks = batch.advance(self._actions)
        self.shaped = self._shaping.after()
        rewards, ended = batch.results["reward"].astype(np.float32), batch.results["done"].copy()
        rows = np.flatnonzero(ended)
        for row, success in zip(rows.tolist(), batch.results["success"][rows].tolist(), strict=True):
            infos[row] = {"is_success": success}
        batch.restart(ended, observations, self._masks)
        return observations, rewards, ended, infos


class VectorAsVecEnv(VecEnv):
    """A Gymnasium vector environment as SB3 takes it.

    In the `NextStep` mode, the step that only restarts a row is passed on as an episode of its own with no reward.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        self.env, self._mode = env, env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        if self._mode is AutoresetMode.DISABLED:
            raise InputError("train needs a vector environment that restarts by itself; choose another autoreset_mode")
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self._restarting = np.zeros(self.num_envs, np.bool_)

    def reset(self) -> Any:
        observations, self._info = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        self._restarting[:] = False
        return observations

    def step_async(self, actions: Ints) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, self._info = self.env.step(self._actions)
        ended, same_step = terminated | truncated, self._mode is AutoresetMode.SAME_STEP
        infos: list[dict[str, Any]] = [{"between_dialogues": idle} for idle in self._restarting.tolist()]
        for row in np.flatnonzero(ended).tolist():
            infos[row]["is_success"] = bool((self._info["final_info"] if same_step else self._info)["is_success"][row])
            if not terminated[row]:
                last = self._info["final_obs"][row] if same_step else select(observations, row)
                infos[row] |= {"TimeLimit.truncated": True, "terminal_observation": last}
        dones, self._restarting = ended | self._restarting, ended & (not same_step)
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        return self._info["action_mask"]

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        return getattr(self, method_name)(*args, **kwargs)[list(self._get_indices(indices))]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        owner = self if attr_name == "action_masks" else self.env.unwrapped
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"set {attr_name!r} on the vector environment that was given to train")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self.env.close()


def as_vec_env(env: Any, options: Options, n_envs: int, settings: TrainingSettings) -> VecEnv:
    """The caller's batch as it is, copies of the caller's single environment, or without either the native batch."""
    if env is None:
        return LeanBatch(options, n_envs, settings)
    if not isinstance(env, gym.Env):
        return VectorAsVecEnv(env) if isinstance(env, VectorEnv) else env
    shared = {id(part): part for part in (options, options.load_domains())}
    try:
        envs = [env, *(deepcopy(env, dict(shared)) for _ in range(min(n_envs, _MOST_COPIES) - 1))]
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot copy {env} for parallel dialogues ({error}); give train a batch of them") from None
    return DummyVecEnv([lambda one=one: one for one in envs])  # type: ignore[misc]
