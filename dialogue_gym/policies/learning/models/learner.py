"""Training one SB3 model in one or more domains, a stretch at a time."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import set_random_seed

from dialogue_gym.compiled.records import Floats
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.domains import network_tie
from dialogue_gym.policies.learning.invented import invent_domain
from dialogue_gym.policies.learning.models import ppo
from dialogue_gym.policies.learning.models.building import apply_ramps, build_model, suited_network
from dialogue_gym.policies.learning.models.environments import TrainingEnv, as_vec_env
from dialogue_gym.policies.learning.models.policy import ModelPolicy, note_inputs
from dialogue_gym.policies.learning.models.wrappers import Wrappers
from dialogue_gym.policies.learning.runs.checkpoint import Checkpoint
from dialogue_gym.policies.learning.runs.curve import Meter
from dialogue_gym.policies.learning.runs.layout import Point
from dialogue_gym.policies.learning.settings import SHAPING, TrainingSettings
from dialogue_gym.policies.learning.shared_network import SharedSlotNetwork, share_weights

_STRETCHES = 20
_ENOUGH_STEPS_PER_ENV = 2000
_FEWEST_ROLLOUTS = 24
_FULL_BUDGET = 1_200_000  # in steps; from here on any `n_envs` is taken as it is
_SHORTEST_A2C_ROLLOUT = 128  # of a short budget; on a handful of steps the policy can collapse to one bad action


class Learner:
    """Each stretch begins new dialogues from a seed of its own, so a resumed run goes on as an unbroken one would.

    `domains` has the options for each domain. `env` is the caller's environment, where there is one.
    Each domain has an environment and a model of its own, and all the models share the weights of `model`, the first.
    Those of invented domains come last, and are new in each stretch.
    """

    def __init__(self, settings: TrainingSettings, domains: list[Options], env: Any = None) -> None:
        if env is not None and (used := [name for name in (*SHAPING, "train_error_rate") if getattr(settings, name)]):
            raise InputError(f"{used[0]} needs train's own batch; give an id and options, or leave the setting out")
        if len(domains) > 1 and (tie := network_tie(settings.layers, domains[0], ())):
            raise InputError(f"this policy cannot learn several domains: {tie}")
        steps = settings.planned_steps
        planned = _rows_for(settings)
        if (count := len(domains) + (settings.invented_domains or 0)) > 1:
            settings = _for_one_of(count, _fitted_to(settings, planned, planned), planned)
            planned = settings.n_envs
        batches = [as_vec_env(env, options, planned, settings) for options in domains]
        self.settings = settings = _fitted_to(settings, planned, batches[0].num_envs)
        self.domains, self.envs = domains, [TrainingEnv(batch, settings) for batch in batches]
        self.wrappers = Wrappers.of(self.envs[0])
        self.curve: list[Point] = []
        self._meter = Meter(domains)
        set_random_seed(self.seed_for(0) % 2**32)
        suited = suited_network(settings, domains[0], self.wrappers)
        self.models = [build_model(suited, system_side(one), env) for one, env in zip(domains, self.envs, strict=True)]
        self.model = self.models[0]
        for model in self.models:
            model.set_logger(Logger(None, []))
        for twin in self.models[1:]:
            share_weights(twin.policy, self.model.policy)
        note_inputs(self.model, self.wrappers)
        self.policy = ModelPolicy(self.model.policy, domains[0], self.wrappers)
        rows = count * batches[0].num_envs
        self._rollout = rows * (settings.n_steps or settings.train_freq or 1)
        self._last_step = max(1, settings.steps // self._rollout) * self._rollout
        self._stretch = self._rollout * math.ceil(max(steps / _STRETCHES, 64 * rows) / self._rollout)

    def seed_for(self, stretch: int, domain: int = 0) -> int:
        """Environment i gets this seed plus i, so neighbouring seeds must be far apart."""
        return int(np.random.SeedSequence([stretch, self.settings.seed]).generate_state(domain + 1, np.uint64)[domain])

    @property
    def steps(self) -> int:
        """How many have been taken, in all domains."""
        return sum(model.num_timesteps for model in self.models)

    @property
    def dialogues(self) -> int:
        """How many have ended, in all domains."""
        return sum(env.dialogues for env in self.envs)

    @property
    def done(self) -> float:
        """The share of the budget that is spent. Steps stop at the last whole rollout within it."""
        if self.settings.dialogues:
            return self.dialogues / self.settings.dialogues
        return self.steps / self._last_step

    def checkpoint(self) -> Checkpoint:
        """All that `resume` needs."""
        network = self.model.policy
        return Checkpoint(
            finished=self.done >= 1,
            curve=self.curve,
            weights=network.state_dict(),
            optimiser=network.optimizer.state_dict(),
            statistics=self.wrappers.statistics(),
        )

    def resume(self, checkpoint: Checkpoint) -> None:
        """Go on from a checkpoint whose weights the network already has."""
        self.curve = list(checkpoint.curve)
        self.model.num_timesteps, self.envs[0].dialogues = self.curve[-1].steps, self.curve[-1].dialogues
        self.model.policy.optimizer.load_state_dict(checkpoint.optimiser)
        self.wrappers.set_statistics(checkpoint.statistics)
        if self.settings.learning_starts is not None:  # the replay buffer is not kept, so it must fill again
            self.model.learning_starts += self.curve[-1].steps  # type: ignore[attr-defined]

    def learn_stretch(self, progress: Callable[[float], None]) -> None:
        """Train for a twentieth of the budget, and add a point to the curve."""
        began, stretch = time.perf_counter(), len(self.curve)
        self._invent(stretch)
        before = self._totals()
        self.model.set_random_seed(self.seed_for(stretch) % 2**32)
        for number, (model, env) in enumerate(zip(self.models, self.envs, strict=True)):
            model.action_space.seed(self.seed_for(stretch, number) % 2**32)  # DQN explores by sampling it
            model.set_env(env)  # makes `learn` reset it
            env.seed(self.seed_for(stretch, number))
        steps = self._stretch if self.settings.dialogues else min(self._stretch, self._last_step - self.steps)
        end = self.steps + steps

        def begin_rollout() -> bool:
            for model in self.models:
                apply_ramps(model, self.settings, self.done)
            progress(self.done)
            return self.done < 1

        if isinstance(self.model.policy.features_extractor, SharedSlotNetwork):  # DQN's policy has none of its own
            observations = [env.reset() for env in self.envs]
            while self.steps < end and begin_rollout():
                rollouts, observations = zip(*map(ppo.collect, self.models, self.envs, observations), strict=True)
                ppo.update(self.models, rollouts, self.settings)
        else:
            turn = steps if len(self.models) == 1 else self._rollout // len(self.models)
            while self.steps < end and self.done < 1:
                for model in self.models:
                    model.learn(turn, _EachRollout(begin_rollout), log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        if not all(weights.isfinite().all() for weights in self.model.policy.parameters()):
            raise InputError(f"training diverged by step {self.steps:,}; lower learning_rate or reward_scale")
        dialogues, *totals = self._totals() - before
        for name, total in zip(("success_rate", "ep_rew_mean", "ep_len_mean"), totals, strict=True):
            self.model.logger.record(f"rollout/{name}", total / max(1, dialogues))
        self.add_point(time.perf_counter() - began)

    def hand_over(self) -> None:
        """Leave the model for SB3's own `learn` to go on with, in the middle of each ramp."""
        model: Any = self.model
        apply_ramps(model, self.settings, 0.5)
        model.set_logger(Logger(None, []))
        model._custom_logger = False  # SB3 would otherwise ignore `verbose` and `tensorboard_log`
        if self.settings.exploration:  # of which `load` makes a new schedule
            model.exploration_initial_eps = model.exploration_final_eps = model.exploration_rate
            model.exploration_rate, model.learning_starts = self.settings.exploration[1], self.settings.learning_starts

    def _invent(self, stretch: int) -> None:
        """Replace the invented domains. What the last ones have spent goes to the account of the first domain."""
        given, settings = len(self.domains), self.settings
        while len(self.models) > given:
            self.model.num_timesteps += self.models.pop().num_timesteps
            self.envs[0].dialogues += self.envs.pop().dialogues
        for number in range(given, given + (settings.invented_domains or 0)):
            rng = np.random.default_rng(self.seed_for(stretch, number))
            like = self.domains[rng.integers(given)]
            options = replace(like, domain=invent_domain(like.load_domain(), rng))
            self.envs.append(TrainingEnv(as_vec_env(None, options, settings.n_envs, settings), settings))
            self.models.append(build_model(settings, system_side(options), self.envs[-1]))
            share_weights(self.models[-1].policy, self.model.policy)

    def _totals(self) -> Floats:
        successes, rewards = np.sum([(env.successes, env.rewards) for env in self.envs], 0)
        return np.array([self.dialogues, successes, rewards, self.steps])

    def add_point(self, seconds: float) -> None:
        """Measure the policy as it is now, after so many more seconds of training."""
        seconds += self.curve[-1].seconds if self.curve else 0
        figures = self._meter.measure(self.policy)
        self.curve.append(Point(steps=self.steps, dialogues=self.dialogues, seconds=round(seconds, 2), **figures))
        for name, value in figures.items():
            self.model.logger.record(f"eval/{name}", value)
        self.model.logger.dump(self.steps)


def _rows_for(settings: TrainingSettings) -> int:
    """A short budget gets fewer environments, so that there are still enough updates.

    A small update takes nearly as long as a large one. So their number shrinks too, with the root of the budget.
    """
    steps = settings.planned_steps
    quick = min(settings.n_envs * math.sqrt(steps / _FULL_BUDGET), steps / (settings.n_steps or 1) / _FEWEST_ROLLOUTS)
    return min(settings.n_envs, 2 ** int(math.log2(max(8, steps / _ENOUGH_STEPS_PER_ENV, quick))))


def _fitted_to(settings: TrainingSettings, planned: int, n_envs: int) -> TrainingSettings:
    """Minibatches shrink with the number of rows. A caller's batch with fewer than planned gets longer rollouts."""
    longer = max(1, planned // n_envs)
    if settings.algo == "a2c" and settings.n_steps and planned < settings.n_envs:
        longer *= math.ceil(_SHORTEST_A2C_ROLLOUT / (planned * settings.n_steps))
    changes = {name: value * longer for name in ("n_steps", "train_freq") if (value := getattr(settings, name))}
    if settings.batch_size and settings.n_epochs:
        rows = min(max(planned, n_envs), settings.n_envs)
        changes["batch_size"] = max(2, settings.batch_size * rows // settings.n_envs)
    return settings.model_copy(update=changes)


def _for_one_of(domains: int, settings: TrainingSettings, rows: int) -> TrainingSettings:
    """One domain's share. PPO and A2C divide each rollout and minibatch, and DQN's domains take whole ones in turn."""
    if settings.buffer_size:
        divided = ("buffer_size", "learning_starts", "target_update_interval")
        changes = {name: -(-getattr(settings, name) // domains) for name in divided}
        return settings.model_copy(update=changes | {"n_envs": rows})
    own_rows = max(2, rows // domains)
    batch_size = settings.batch_size and max(2, settings.batch_size * own_rows // rows)
    return settings.model_copy(update={"n_envs": own_rows, "batch_size": batch_size})


class _EachRollout(BaseCallback):
    def __init__(self, begin_rollout: Callable[[], bool]) -> None:
        super().__init__()
        self._begin_rollout, self._goes_on = begin_rollout, True

    def _on_rollout_start(self) -> None:
        self._goes_on = self._begin_rollout()

    def _on_step(self) -> bool:
        return self._goes_on
