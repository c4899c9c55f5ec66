"""What the two batched interfaces share: observations, masks and the rows that start again."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.compiled.records import Bools
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.envs.turn_and_observation import ObservedTurns
from dialogue_gym.errors import InputError, NotRunning, whole_number


class Batch(Dialogues):
    """Every array that it gives out is new, because learners keep them."""

    def __init__(
        self, options: Options, size: int, max_episode_steps: int | None = None, logged: bool = False, threads: int = 1
    ) -> None:
        unlimited = max_episode_steps in (None, -1)  # -1 is how `gym.make` is told to set no limit
        self._step_limit = None if unlimited else whole_number("max_episode_steps", max_episode_steps, 1)
        super().__init__(options, size, logged or options.render_mode is not None, threads)
        self._observed = ObservedTurns(self)

    def reset(self, seeds: list[int | None], rows: Bools | bool = True, goals: Any = None) -> tuple[Any, Bools]:
        """Begin new dialogues where `rows` is true. Return the observations and masks of all rows.

        `goals` is one goal for all of them, or a list with a goal or None for each row.
        """
        if len(seeds) != self.size:
            raise InputError(f"expected {self.size} seeds, not {len(seeds)}")
        if isinstance(goals, list | tuple) and len(goals) != self.size:
            raise InputError(f"expected one goal, or a list of {self.size}, not of {len(goals)}")
        encoded = self.users.encode_goals(goals if isinstance(goals, list | tuple) else [goals])
        self.seeds.reseed(
            [seed if chosen else None for seed, chosen in zip(seeds, np.broadcast_to(rows, self.size), strict=True)]
        )
        self.start(rows if self.started else True, encoded)
        return self.look()

    def advance(self, actions: Any, restart: bool = False) -> tuple[Any, Bools]:
        """Take a turn. Dialogues that ended in the last one begin again instead, if `restart` allows it."""
        if not self.started:
            raise NotRunning("call reset() before step()")
        checked, ended = self.system.checked(actions), self.ended()
        if restart:
            np.subtract(np.int8(TALK), ended, out=self.phase)  # START is one less
            self.seeds.draw(self.phase)
        elif ended.any():
            raise NotRunning(f"dialogue {ended.argmax()} has ended; reset it first")
        else:
            self.phase.fill(TALK)
        self.system.choose(checked)
        seen = self._observed.take()
        if self.render_mode == "human":
            for row in np.flatnonzero(self.results["done"]).tolist():
                self.render(row)
        return seen

    def restart(self, rows: Bools, observations: Any, masks: Bools) -> Any:
        """Begin again where `rows` is true, writing into the arrays given. Return those rows' last observations."""
        last = select(observations, rows)
        self.prepare_start(rows)
        self._observed.take_into(observations, masks)
        return last

    def look(self) -> tuple[Any, Bools]:
        """The observations and masks of all rows."""
        if not self.started:
            raise NotRunning("call reset() first")
        self.phase.fill(START)
        return self.system.observe(), self.system.masks()

    def truncated(self) -> Bools:
        """The rows that have reached `max_episode_steps`. As with `TimeLimit`, a row may also have ended by itself."""
        if self._step_limit is None:
            return np.zeros(self.size, np.bool_)
        return self.users.verdicts["turns"] >= self._step_limit

    def ended(self) -> Bools:
        """The rows that have to start again. Copy it to keep it."""
        return self.results["done"] if self._step_limit is None else self.results["done"] | self.truncated()


def select(observations: Any, rows: Any) -> Any:
    """Index a batch of observations, whether it is an array or a dict of them."""
    if isinstance(observations, dict):
        return {name: values[rows] for name, values in observations.items()}
    return observations[rows]


def unbatch(observations: Any) -> Any:
    """The observations of a batch, one by one."""
    if type(observations) is dict:
        return [dict(zip(observations, values, strict=True)) for values in zip(*observations.values(), strict=True)]
    return observations


def by_dialogue(turns: Sequence[Any]) -> Any:
    """A batch for each turn, whether arrays or dicts of them, as one that is indexed by dialogue and turn."""
    if type(turns[0]) is dict:
        return {name: by_dialogue([turn[name] for turn in turns]) for name in turns[0]}
    return np.stack(turns, 1)
