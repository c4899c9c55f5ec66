"""The Gymnasium environment: a batch of one."""

from typing import Any

import gymnasium as gym
import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.jit import TALK, Array
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.envs.options import RENDER_MODES, Options
from dialogue_gym.envs.rendering import render
from dialogue_gym.errors import InputError, NotRunning, unknown, whole_number

_INTEGERS = (int, np.int64)


class DialogueEnv(gym.Env[Any, Any]):
    """The policy is the system, and each step is one system turn with the simulated user's reply."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(self, **options: Any) -> None:
        self.options = Options.of(**options)
        self._dialogues = Dialogues(self.options, 1, logged=True)
        self._system = system = self._dialogues.system
        self.domain, self.render_mode = system.domain, self.options.render_mode
        self.observation_space, self.action_space = system.observation.space, system.actions.space
        self.action_names, self.observation_names = system.actions.names, system.observation.names
        self._action = np.zeros(system.action_shape, np.int64)
        self._plain_actions = len(self.action_names) if self.options.actions == "summary" else 0
        self._started = self._running = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """With `options={"evaluation_dialogue": k}`, start dialogue k of `evaluate(..., seed=seed)`."""
        for name in options or ():
            if name != "evaluation_dialogue":
                raise unknown("reset option", name, ["evaluation_dialogue"])
        super().reset(seed=seed)
        if options:
            self._dialogues.seeds.evaluate(seed or 0, whole_number(name, options[name], 0, 2**62))
        elif seed is not None:
            self._dialogues.seeds.reseed([seed])
        self._running = False
        self._dialogues.start()
        self._dialogues.phase[0] = TALK
        self._started = True
        observation, _, _, _, info = self._report()
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise NotRunning("the dialogue has ended; call reset()" if self._started else "call reset() before step()")
        if type(action) in _INTEGERS and 0 <= action < self._plain_actions:
            self._action[0] = action
            self._dialogues.turn(self._action)
        else:
            if np.shape(np.asarray(action, object)) != self.action_space.shape:
                raise InputError(f"expected an action of {self.action_space}, not {action!r}")
            self._dialogues.turn(self._system.checked([action]))
        return self._report()

    def action_masks(self) -> Array:
        self._require_start()
        return self._system.masks()[0]

    @property
    def transcript(self) -> Transcript:
        self._require_start()
        assert self._dialogues.log
        return self._dialogues.log.transcript(0)

    def render(self) -> Any:
        return render(self.transcript, self.render_mode) if self.render_mode else None

    def _report(self) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        reward, score, done, success = self._dialogues.results.item()
        self._running = not done
        if done and self.render_mode == "human":
            self.render()
        batch = self._system.observe()
        observation = {name: values[0] for name, values in batch.items()} if type(batch) is dict else batch[0]
        return (
            observation,
            reward,
            done,
            False,
            {"is_success": success, "score": score, "action_mask": self._system.masks()[0]},
        )

    def _require_start(self) -> None:
        if not self._started:
            raise NotRunning("call reset() first")
