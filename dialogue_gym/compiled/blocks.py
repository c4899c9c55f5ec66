"""Running several stages on one small block of rows after another, so that a block stays in the processor's cache.

Each thread begins on its own share of the rows, and then takes blocks from the shares of others. So a thread that wakes
late, or whose core is busy, holds nobody up.
"""

import inspect
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from dialogue_gym.compiled.binding import Bound, bind
from dialogue_gym.compiled.counters import add_to, set_to
from dialogue_gym.compiled.entries import enter, words_of
from dialogue_gym.compiled.jit import kernel, unlocked_stage
from dialogue_gym.compiled.records import Array, Ints, Record
from dialogue_gym.compiled.vectors import aligned

_BLOCK = 256  # rows
_LEAST_SHARE = 128  # of rows for a thread; fewer take less time than waking it does
_LEAST_BLOCKS = 8  # in a share, so that the threads end at nearly the same time
_MOST_LOOKS = 50_000  # at whether the others have ended, before sleeping; that is about as long as a block takes
_FINISHED, _FAILED, _NEXT_ROW = range(3)  # counters: rows, a call that raised, and from there on one for each share


class _Call(Record):
    entry: int
    first_word: int


# An argument with a row for each dialogue: the place of its address among the words, and which of the arrays it is
class _ByRow(Record):
    word: int
    array: int


class _RowArray(Record):
    address: int
    row_bytes: int


class BlockRun:
    """Bound stages, as `Chain` describes them."""

    def __init__(self, stages: Sequence[Any], threads: int, outputs: Sequence[np.ndarray]) -> None:
        by_row = {id(array): array for stage in stages for array in _split(stage)[1] if len(array)}
        arrays, numbers = list(by_row.values()), {key: number for number, key in enumerate(by_row)}
        size = len(arrays[0])
        assert all(len(array) == size for array in arrays), "all arguments from `phase` on need a row for each dialogue"
        self._arrays = np.array([(array.ctypes.data, array.nbytes // size) for array in arrays], _RowArray)
        self._addresses = self._arrays["address"]
        self._outputs = [(at, numbers[id(array)]) for at, array in enumerate(outputs) if id(array) in numbers]
        shares = max(1, min(threads, size // _LEAST_SHARE))
        block = _BLOCK if shares == 1 else min(_BLOCK, size // (shares * _LEAST_BLOCKS))
        bounds = np.linspace(0, size, shares + 1).astype(np.int64)
        self._counters = np.zeros(_NEXT_ROW + shares, np.int64)
        self._counters[_NEXT_ROW:] = size
        self._stages = stages
        self._copies: list[dict[int, np.ndarray]] = []  # the words hold addresses, which keep nothing alive
        common = self._arrays, self._counters, bounds, block
        self._lead, *self._helpers = (
            bind(_take_part, *self._program(stages, numbers, copied=own > 0), *common, own) for own in range(shares)
        )

    def __call__(self, *outputs: np.ndarray) -> None:
        for at, number in self._outputs:
            self._addresses[number] = outputs[at].ctypes.data
        if not (self._with_helpers(outputs) if self._helpers else self._lead()) and self._counters[_FAILED]:
            stage = self._stages[self._counters[_FAILED] - 1].stage
            raise IndexError(f"an index is out of bounds in {stage.__module__}.{stage.__name__}, or that stage raised")

    def _with_helpers(self, outputs: Sequence[np.ndarray]) -> bool:
        """As `_lead`, but all rows are finished when it returns, even after Ctrl-C."""
        helping = []
        with suppress(RuntimeError):  # Python takes no work for threads while it exits
            for number, helper in enumerate(self._helpers):
                helping.append(_thread(os.getpid(), number).submit(_holding, helper, self, outputs))
        try:
            if self._lead():
                return True
            wait(helping)
        except BaseException:
            wait(helping)
            raise
        return False

    def _program(
        self, stages: Sequence[Bound], numbers: dict[int, int], copied: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The calls that one thread makes, their arguments, and which of those have rows."""
        calls, by_row = [], []
        words: list[int] = []
        copies: dict[int, np.ndarray] = {}
        self._copies.append(copies)
        for stage in stages:
            calls.append((stage.entry, len(words)))
            shared, arrays = _split(stage)
            for argument in shared:
                if copied and isinstance(argument, np.ndarray) and id(argument) not in copies:
                    copies[id(argument)] = aligned(argument)
                words += words_of(copies.get(id(argument), argument))
            for array in arrays:
                by_row += [(len(words), numbers[id(array)])] if len(array) else []
                words += words_of(array)
        return np.array(calls, _Call), np.array(words, np.int64), np.array(by_row, _ByRow)


@unlocked_stage
def _take_part(
    calls: Array[_Call],
    words: Ints,
    by_row: Array[_ByRow],
    arrays: Array[_RowArray],
    counters: Ints,
    bounds: Ints,
    block: int,
    own: int,
) -> bool:
    """Work until no block is left. Thread 0 opens the shares first, and says whether it saw all of them end well."""
    shares = len(bounds) - 1
    if own == 0:
        counters[_FINISHED] = counters[_FAILED] = 0
        for share in range(shares):
            set_to(counters, _NEXT_ROW + share, bounds[share])
    for distance in range(shares):
        share = (own + distance) % shares
        first = add_to(counters, _NEXT_ROW + share, block)
        while first < bounds[share + 1]:
            rows = min(block, bounds[share + 1] - first)
            failed = _run_block(calls, words, by_row, arrays, first, rows)
            if failed:
                set_to(counters, _FAILED, failed)
            add_to(counters, _FINISHED, rows)
            first = add_to(counters, _NEXT_ROW + share, block)
    for _ in range(_MOST_LOOKS if own == 0 else 0):
        if add_to(counters, _FINISHED, 0) == bounds[shares]:
            return not counters[_FAILED]
    return False


@kernel
def _run_block(
    calls: Array[_Call], words: Ints, by_row: Array[_ByRow], arrays: Array[_RowArray], first: int, rows: int
) -> int:
    """Make all the calls for these rows. Return 0, or the number of the call that raised, counted from 1."""
    for argument in by_row:
        array = arrays[argument.array]
        words[argument.word] = array.address + first * array.row_bytes
        words[argument.word + 1] = rows
    for at in range(len(calls)):
        if enter(calls[at].entry, words, calls[at].first_word):
            return at + 1
    return 0


def _holding(helper: Bound, *memory: Any) -> None:
    """What a helper writes to must outlive it, whatever becomes of the caller."""
    helper()


@cache
def _thread(process: int, number: int) -> ThreadPoolExecutor:
    """A helper always runs on the same thread, so never twice at once. A forked process needs threads of its own."""
    return ThreadPoolExecutor(1, "dialogue_gym")


def _split(stage: Bound) -> tuple[list[Any], list[np.ndarray]]:
    """The arguments before `phase`, and the rest, with those in tuples taken out."""
    at = list(inspect.signature(stage.stage.py_func).parameters).index("phase")
    return list(_leaves(stage.args[:at])), list(_leaves(stage.args[at:]))


def _leaves(arguments: tuple[Any, ...]) -> Iterator[Any]:
    for argument in arguments:
        yield from _leaves(argument) if isinstance(argument, tuple) else [argument]
