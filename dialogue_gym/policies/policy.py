"""What every policy offers, and the two simplest: random, and a caller's function."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from dialogue_gym.compiled.jit import SKIP, stage
from dialogue_gym.compiled.records import Array, Bools, Ints, allocate
from dialogue_gym.compiled.rng import POLICY_STREAM, Rng, below, scramble
from dialogue_gym.system.side import SystemSide

if TYPE_CHECKING:
    from dialogue_gym.envs.configuration.options import Options


class Policy(ABC):
    """Chooses actions for a batch of dialogues, from the system side alone.

    A subclass implements `act`. There, `system.observe()` and `system.masks()` give the observations and the masks,
    with a row for each dialogue. A policy that remembers earlier turns resets its memory in `start`.
    """

    trained: dict[str, Any] | None = None  # the options of its training, where it brings them with it
    tie: str | None = None  # why it fits only the slots that it was trained on, and what to do about that

    def in_domain(self, options: "Options") -> "Policy":
        """The policy to play with these options, whose domain may be another than that of its training."""
        return self

    def start(self, system: SystemSide, seeds: Ints) -> None:  # noqa: B027
        """New dialogues begin in all rows. `seeds` has one number per row, for any random choices."""

    @abstractmethod
    def act(self, system: SystemSide) -> np.ndarray:
        """Actions within bounds for all rows; those of skipped rows are not used."""


class RandomPolicy(Policy):
    """Uniform over the actions that the mask allows."""

    def start(self, system: SystemSide, seeds: Ints) -> None:
        self._rngs = allocate(Rng, system.size)
        _seed(self._rngs, seeds)

    def act(self, system: SystemSide) -> Ints:
        actions = np.zeros(system.action_shape, np.int64)
        limits = np.atleast_1d(system.actions.limits)
        masks = system.masks()
        _draw(system.phase, self._rngs, limits, masks, actions.reshape(system.size, -1))
        return actions


class FunctionPolicy(Policy):
    """`f(observations, masks) -> actions` on a batch. A dialogue keeps its row, so `f` may keep state by row."""

    def __init__(self, function: Callable[[Any, np.ndarray], Any]) -> None:
        self._function = function

    def act(self, system: SystemSide) -> np.ndarray:
        running = system.phase.copy()
        system.phase.fill(running.max())  # finished rows show their last observation
        observations, masks = system.observe(), system.masks()
        system.phase[:] = running
        return system.checked(self._function(observations, masks))


@stage
def _seed(rngs: Array[Rng], seeds: Ints) -> None:
    """Start each row's generator on the policy's own stream of its dialogue's seed."""
    for row in range(len(rngs)):
        rngs[row].state = scramble(seeds[row], POLICY_STREAM)


@stage
def _draw(phase: Ints, rngs: Array[Rng], limits: Ints, masks: Bools, actions: Ints) -> None:
    """Draw each part of each row's action from those that its mask allows."""
    for row in range(len(phase)):
        start = 0  # of the part's own mask
        for part in range(len(limits) if phase[row] != SKIP else 0):
            actions[row, part] = below(rngs[row], limits[part])
            while not masks[row, start + actions[row, part]]:
                actions[row, part] = below(rngs[row], limits[part])
            start += limits[part]
