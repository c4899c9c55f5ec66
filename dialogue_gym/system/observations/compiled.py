"""What the built-in observations have in common: one stage writes each of them."""

from abc import ABC, abstractmethod
from typing import Any

from dialogue_gym.compiled.jit import Array


class CompiledObservation(ABC):
    """A subclass also sets `names` and `space`."""

    @abstractmethod
    def empty(self, count: int) -> Any:
        """Room for `count` observations: an array, or a dict of arrays."""

    @abstractmethod
    def call(
        self, phase: Array, calendars: Array, systems: Array, slots: Array, acts: Array, nbest: Array, out: Any
    ) -> tuple[Any, ...]:
        """The stage that fills `out`, followed by its arguments."""

    def write(self, *arrays: Array) -> None:
        """Given the arguments of `call`, fill the rows of `out` that are not skipped."""
        stage, *arguments = self.call(*arrays)
        stage(*arguments)
