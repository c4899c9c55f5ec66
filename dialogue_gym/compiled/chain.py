"""Steps that always follow one another, such as those of a turn."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from dialogue_gym.compiled.binding import Bound
from dialogue_gym.compiled.blocks import BlockRun

Step = Callable[[], Any]


class Chain:
    """Calls its steps in order. Each is a bound stage, another chain or any Python function.

    Stages that follow one another run in one call, a block of rows at a time, and on as many `threads`. So a stage's
    `phase` and all its arguments after that must have a row for each dialogue, or no rows. The arguments before it are
    parameters and scratch space, of which each further thread gets a copy.

    Each call names arrays to be filled in place of the `outputs`, which have the same types and shapes. Of a
    chain among the steps, only its own steps count.
    """

    def __init__(self, *steps: Step, threads: int = 1, outputs: Sequence[np.ndarray] = ()) -> None:
        self._steps, self._threads, self._outputs = list(_flattened(steps)), threads, outputs

    def __getstate__(self) -> dict[str, Any]:
        """A copy has its arrays at other addresses."""
        return {name: value for name, value in vars(self).items() if name != "_runs"}

    def __call__(self, *outputs: np.ndarray) -> None:
        for run in self._runs:
            run(*outputs)

    @cached_property
    def _runs(self) -> list[Callable[..., Any]]:
        runs: list[Callable[..., Any]] = []
        for compiled, group in groupby(self._steps, lambda step: isinstance(step, Bound) and step.entry != 0):
            steps = list(group)
            runs += [BlockRun(steps, self._threads, self._outputs)] if compiled else map(self._alone, steps)
        return runs

    def _alone(self, step: Step) -> Callable[..., Any]:
        if not self._outputs:
            return step
        if not isinstance(step, Bound):
            return lambda *outputs: step()
        usual = list(map(id, self._outputs))
        return lambda *outputs: step.func(*_replaced(step.args, dict(zip(usual, outputs, strict=True))))


def _flattened(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield from step._steps if isinstance(step, Chain) else [step]


def _replaced(argument: Any, by_id: dict[int, np.ndarray]) -> Any:
    if isinstance(argument, tuple):
        return tuple(_replaced(part, by_id) for part in argument)
    return by_id.get(id(argument), argument)
