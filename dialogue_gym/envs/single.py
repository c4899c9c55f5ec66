"""The Gymnasium environment: a batch of one."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.jit import TALK
from dialogue_gym.compiled.records import Array, Bools
from dialogue_gym.envs.attributes import METADATA, OptionAttributes
from dialogue_gym.envs.batch import select
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import FIRST_ID
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.envs.episodes.generator import GeneratorWatch
from dialogue_gym.envs.spaces import maskable
from dialogue_gym.envs.state import State
from dialogue_gym.envs.turn_and_observation import ObservedTurns
from dialogue_gym.errors import InputError, NotRunning, unknown, whole_number
from dialogue_gym.tasks.goals.given import GivenGoal

_INTEGERS = (int, np.int64)
_RESET_OPTIONS = ("goal", "evaluation_dialogue")


class DialogueEnv(OptionAttributes, gym.Env[Any, Any]):
    """The policy is the system, and each step is one system turn with the simulated user's reply."""

    metadata = dict(METADATA)  # noqa: RUF012

    def __init__(self, **options: Any) -> None:
        # An id gives every option in which the versions differ. Only a spec stored by an earlier release lacks one.
        self._batch = Dialogues(Options.of(FIRST_ID, **options), 1, logged=True)
        self._system = system = self._batch.system
        self.observation_space, self.action_space = system.observation.space, maskable(system.actions.space)
        self._action, self._observed = system.chosen, ObservedTurns(self._batch)
        self._plain_actions = int(self.action_space.n) if isinstance(self.action_space, gym.spaces.Discrete) else 0
        self._full_shape = self.action_space.shape or None
        self._watch, self._running = GeneratorWatch(), False
        self._has_further_infos = self.options.reveal or self.options.has_text

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start a dialogue. `options` can give its `goal`, and `evaluation_dialogue`, its number in `evaluate`."""
        batch = self._batch
        goals, number = self._reset_options(options) if options else (None, None)
        if seed is not None:
            super().reset(seed=seed)
            self._watch = GeneratorWatch()
        if place := self._watch.draw(self.np_random):
            batch.seeds.reseed([place[0]], place[1])
        if number is not None:
            batch.seeds.evaluate(seed or 0, number)
        self._running = False
        batch.prepare_start(True, goals)
        seen = self._observed.take_alone()
        batch.started = True
        return self._present(*seen)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take one system turn."""
        if not self._running:
            started = self._batch.started
            raise NotRunning("the dialogue has ended; call reset()" if started else "call reset() before step()")
        if type(action) in _INTEGERS and 0 <= action < self._plain_actions:
            self._action[0] = action
        elif type(action) is not np.ndarray or not self._takes_full_action(action):
            if np.shape(np.asarray(action, object)) != self._action.shape[1:]:
                raise InputError(f"expected an action of {self.action_space}, not {action!r}")
            self._system.choose(self._system.checked([action]))
        step = self._report(*self._observed.take_alone())
        if step[2] and self._batch.render_mode == "human":
            self.render()
        return step

    def action_masks(self) -> Bools:
        """Which actions make sense now."""
        if not self._batch.started:
            raise NotRunning("call reset() first")
        return self._system.masks()[0]

    def get_state(self) -> State:
        """All that the dialogue's future depends on, the hidden goal included."""
        return self._keeper.save()

    def set_state(self, state: State, seed: int | None = None) -> tuple[Any, dict[str, Any]]:
        """Go back to a saved state, and return its observation and info. A seed gives it another future."""
        self._keeper.restore(state, seed)
        self._watch.draw(self.np_random)  # so that the next reset follows the state, and not a fresh `np_random`
        self._batch.phase[0] = TALK
        return self._present(select(self._system.observe(), 0), self._system.masks()[0])

    @property
    def transcript(self) -> Transcript:
        """The dialogue so far."""
        return self._batch.transcript(0)

    def render(self) -> Any:
        return self._batch.render(0)

    def _reset_options(self, options: dict[str, Any]) -> tuple[Array[GivenGoal] | None, int | None]:
        for name in options:
            if name not in _RESET_OPTIONS:
                raise unknown("reset option", name, _RESET_OPTIONS)
        goals = self._batch.users.encode_goals([options.get("goal")])
        if "evaluation_dialogue" not in options:
            return goals, None
        return goals, whole_number("evaluation_dialogue", options["evaluation_dialogue"], 0, 2**62)

    def _takes_full_action(self, action: np.ndarray) -> bool:
        """Copy it in, and say whether it is a right one. If not, `checked` will say what is wrong."""
        if action.shape != self._full_shape or action.dtype.kind != "i":
            return False
        self._action[0] = action
        return self._first_outside() < 0

    @cached_property
    def _first_outside(self) -> Callable[[], int]:
        return self._system.bounds_check(self._action)

    def _present(self, observation: Any, mask: Bools) -> tuple[Any, dict[str, Any]]:
        self._batch.phase[0] = TALK
        return observation, self._report(observation, mask)[-1]

    def _report(self, observation: Any, mask: Bools) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        reward, score, done, success = self._batch.results.item()
        self._running = not done
        info = {"is_success": success, "score": score, "action_mask": mask}
        if self._has_further_infos:
            info |= {name: values[0] for name, values in self._batch.further_infos().items()}
        return observation, reward, done, False, info
