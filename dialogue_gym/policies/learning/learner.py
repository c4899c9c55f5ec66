"""Training one model, a stretch at a time."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from dialogue_gym.compiled.jit import Array
from dialogue_gym.envs.options import Options
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.curve import Point, measure
from dialogue_gym.policies.learning.model_policy import ModelPolicy
from dialogue_gym.policies.learning.models import apply_ramps, build_model
from dialogue_gym.policies.learning.settings import Settings
from dialogue_gym.sb3 import DialogueVecEnv

_STRETCHES = 20
_FEWEST_STEPS_PER_ENV = 2000  # a short budget gets fewer environments, so that there are still enough updates
_USUAL_TURNS = 8
_NO_INFO: dict[str, Any] = {}


class TrainingEnv(DialogueVecEnv):
    """Reshapes the rewards, and counts dialogues and its own time. Logged returns stay as they were."""

    def __init__(self, options: Options, n_envs: int, settings: Settings) -> None:
        super().__init__(options, n_envs)
        self._settings, self.dialogues, self.cpu_seconds = settings, 0, 0.0

    def step_wait(self) -> VecEnvStepReturn:
        began = time.thread_time()
        before = self._potential()
        observations, rewards, ended, infos = super().step_wait()
        rewards[ended & (rewards <= 0)] -= self._settings.failure_penalty  # only success ends with a gain
        rewards += self._settings.gamma * self._potential() - before
        rewards *= self._settings.reward_scale
        self.dialogues += int(ended.sum())
        self.cpu_seconds += time.thread_time() - began
        return observations, rewards, ended, infos

    def _infos(self, masks: Array) -> list[dict[str, Any]]:
        """SB3 reads only those of the dialogues that end."""
        results, infos = self._batch.results, [_NO_INFO] * self.num_envs
        for row in np.flatnonzero(results["done"]).tolist():
            infos[row] = {"is_success": bool(results["success"][row])}
        return infos

    def _potential(self) -> Array:
        """Zero in a new dialogue. Its changes add up to nothing over a dialogue, so they move no optimum."""
        lost = 1 - self._batch.users.verdicts["patience"] / self.domain.patience.points
        return -self._settings.patience_shaping * lost**2


class Learner:
    """Each stretch begins new dialogues from a seed of its own, so a resumed run goes on as an unbroken one would."""

    def __init__(self, settings: Settings, options: Options) -> None:
        steps = settings.dialogues * _USUAL_TURNS if settings.dialogues else settings.steps
        n_envs = min(settings.n_envs, 2 ** int(math.log2(max(8, steps / _FEWEST_STEPS_PER_ENV))))
        if settings.batch_size and settings.n_epochs:
            batch_size = max(2, settings.batch_size * n_envs // settings.n_envs)
            settings = settings.model_copy(update={"batch_size": batch_size})
        self.settings, self.options = settings, options
        self.curve: list[Point] = []
        self.env = TrainingEnv(options, n_envs, settings)
        set_random_seed(self.seed_for(0) % 2**32)
        self.model = build_model(settings, system_side(options), self.env)
        self.model.set_logger(Logger(None, []))
        self.policy = ModelPolicy(self.model.policy)
        self._rollout = n_envs * (settings.n_steps or settings.train_freq or 1)
        self._stretch = self._rollout * math.ceil(max(steps / _STRETCHES, 64 * n_envs) / self._rollout)

    def seed_for(self, stretch: int) -> int:
        """Environment i gets this seed plus i, so neighbouring seeds must be far apart."""
        return int(np.random.SeedSequence([stretch, self.settings.seed]).generate_state(1, np.uint64)[0])

    @property
    def done(self) -> float:
        """The share of the budget that is spent. Steps stop at the last whole rollout within it."""
        if self.settings.dialogues:
            return self.env.dialogues / self.settings.dialogues
        return self.model.num_timesteps / self._steps

    @property
    def _steps(self) -> int:
        return max(1, self.settings.steps // self._rollout) * self._rollout

    def resume(self, curve: list[Point], optimiser: dict[str, Any]) -> None:
        self.curve = list(curve)
        self.model.num_timesteps, self.env.dialogues = curve[-1].steps, curve[-1].dialogues
        self.model.policy.optimizer.load_state_dict(optimiser)
        if self.settings.learning_starts is not None:  # the replay buffer is not kept, so it must fill again
            self.model.learning_starts += curve[-1].steps  # type: ignore[attr-defined]

    def learn_stretch(self, progress: Callable[[float], None]) -> None:
        began, model, seed = time.perf_counter(), self.model, self.seed_for(len(self.curve))
        model.set_random_seed(seed % 2**32)
        model.set_env(self.env)  # makes `learn` reset it
        self.env.seed(seed)
        steps = self._stretch if self.settings.dialogues else min(self._stretch, self._steps - model.num_timesteps)
        model.learn(steps, _EachRollout(self, progress), log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        if not all(weights.isfinite().all() for weights in model.policy.parameters()):
            raise InputError(f"training diverged by step {model.num_timesteps:,}; lower learning_rate or reward_scale")
        model.dump_logs()
        self.add_point(time.perf_counter() - began)

    def add_point(self, seconds: float) -> None:
        seconds += self.curve[-1].seconds if self.curve else 0
        figures, steps = measure(self.policy, self.options), self.model.num_timesteps
        self.curve.append(Point(steps=steps, dialogues=self.env.dialogues, seconds=round(seconds, 2), **figures))
        for name, value in figures.items():
            self.model.logger.record(f"eval/{name}", value)
        self.model.logger.dump(steps)


class _EachRollout(BaseCallback):
    def __init__(self, learner: Learner, progress: Callable[[float], None]) -> None:
        super().__init__()
        self._learner, self._progress, self._spent = learner, progress, False

    def _on_rollout_start(self) -> None:
        done = self._learner.done
        apply_ramps(self.model, self._learner.settings, done)
        self._progress(done)
        self._spent = done >= 1

    def _on_step(self) -> bool:
        return not self._spent
