"""Weighted choices between runs of numbers, which both wordings and confusions are."""

from collections.abc import Iterable, Sequence

import numpy as np

from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Int32, Ints, Record, allocate
from dialogue_gym.compiled.rng import Rng, uniform

NO_CHOICE = -1


# A choice's options lie side by side, and `threshold` rises through them to 1. `start` and `end` index the pool.
class Choice(Record):
    first: Int32
    last: Int32


class Option(Record):
    threshold: float
    start: Int32
    end: Int32


class Choices:
    """Collects choices. `arrays()` gives them to compiled code as (choices, options, pool)."""

    def __init__(self) -> None:
        self._choices: list[tuple[int, int]] = []
        self._options: list[tuple[float, int, int]] = []
        self._pool: list[int] = []

    def add(self, weighted: Iterable[tuple[Sequence[int], float]]) -> int:
        """Add a choice between runs with these weights, and return its number; NO_CHOICE if there are none."""
        options = [(run, weight) for run, weight in weighted if weight > 0]
        if not options:
            return NO_CHOICE
        total, reached, first = sum(weight for _, weight in options), 0.0, len(self._options)
        for run, weight in options:
            reached += weight
            self._options.append((reached / total, len(self._pool), len(self._pool) + len(run)))
            self._pool += run
        self._choices.append((first, len(self._options) - 1))
        return len(self._choices) - 1

    def arrays(self) -> tuple[Array[Choice], Array[Option], Ints]:
        """The choices, their options and the pool that those point into, as the kernels read them."""
        choices, options = allocate(Choice, len(self._choices)), allocate(Option, len(self._options))
        choices[:], options[:] = self._choices, self._options
        return choices, options, np.array(self._pool, np.int32)


@kernel
def draw_option(choice: Choice, options: Array[Option], rng: Rng) -> Option:
    """One of a choice's options, in proportion to their weights."""
    low, high = int(choice.first), int(choice.last)
    drawn = uniform(rng) if low < high else 0.0
    while low < high:
        middle = (low + high) >> 1
        if options[middle].threshold <= drawn:
            low = middle + 1
        else:
            high = middle
    return options[low]
