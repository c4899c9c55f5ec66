"""What the built-in observations have in common: one stage writes each of them."""

from abc import ABC, abstractmethod
from typing import Any

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.system.state import SlotState, SystemState


class CompiledObservation(ABC):
    """A subclass also sets `names` and `space`."""

    names: list[str]
    space: Any

    @abstractmethod
    def empty(self, count: int) -> Any:
        """Room for `count` observations: an array, or a dict of arrays."""

    @abstractmethod
    def call(
        self,
        phase: Ints,
        calendars: Array[CodedCalendar],
        systems: Array[SystemState],
        slots: Grid[SlotState],
        acts: Array[SystemAct],
        nbest: Grid[UserAct],
        out: Any,
    ) -> tuple[Any, ...]:
        """The stage that fills `out`, followed by its arguments."""

    def write(self, *arrays: Any) -> None:
        """Given the arguments of `call`, fill the rows of `out` that are not skipped."""
        stage, *arguments = self.call(*arrays)
        stage(*arguments)
