"""Running several stages on one small block of rows after another, so that a block stays in the processor's cache."""

import inspect
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from dialogue_gym.compiled.binding import Bound, bind
from dialogue_gym.compiled.entries import enter, words_of
from dialogue_gym.compiled.jit import Array, record, unlocked_stage
from dialogue_gym.compiled.vectors import aligned

_BLOCK = 128  # rows
_LEAST_SHARE = 128  # of rows for a thread; fewer take less time than waking it does

_CALL = record(entry="i8", first_word="i8")
# An argument with a row for each dialogue: the place of its address among the words, and which of the arrays it is
_BY_ROW = record(word="i8", array="i8")
_ARRAY = record(address="i8", row_bytes="i8")


class BlockRun:
    """Bound stages, as `Chain` describes them."""

    def __init__(self, stages: Sequence[Any], threads: int, outputs: Sequence[Array]) -> None:
        by_row = {id(array): array for stage in stages for array in _split(stage)[1] if len(array)}
        arrays, numbers = list(by_row.values()), {key: number for number, key in enumerate(by_row)}
        (size,) = set(map(len, arrays))
        self._arrays = _records(_ARRAY, [(array.ctypes.data, array.nbytes // size) for array in arrays])
        self._addresses = self._arrays["address"]
        self._outputs = [(at, numbers[id(array)]) for at, array in enumerate(outputs) if id(array) in numbers]
        bounds = np.linspace(0, size, max(1, min(threads, size // _LEAST_SHARE)) + 1).astype(int).tolist()
        self._kept: list[Any] = list(stages)  # the words hold addresses, which keep nothing alive
        self._first, *self._others = (
            bind(_run_blocks, *self._program(stages, numbers, copied=start > 0), self._arrays, start, end)
            for start, end in pairwise(bounds)
        )

    def __call__(self, *outputs: Array) -> None:
        for at, number in self._outputs:
            self._addresses[number] = outputs[at].ctypes.data
        if not self._others:
            self._first()
            return
        pool = _pool(os.getpid(), len(self._others))
        running = [pool.submit(share) for share in self._others]
        try:
            self._first()
        finally:
            wait(running)
        for share in running:
            share.result()

    def _program(self, stages: Sequence[Bound], numbers: dict[int, int], copied: bool) -> tuple[Array, Array, Array]:
        """The calls that one thread makes, their arguments, and which of those have rows."""
        calls, by_row = [], []
        words: list[int] = []
        copies: dict[int, Array] = {}
        self._kept.append(copies)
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
        return _records(_CALL, calls), np.array(words, np.int64), _records(_BY_ROW, by_row)


@unlocked_stage
def _run_blocks(calls: Array, words: Array, by_row: Array, arrays: Array, start: int, end: int) -> None:
    """Make all the calls for one block of the rows from `start` to `end`, then for the next."""
    for first in range(start, end, _BLOCK):
        for argument in by_row:
            array = arrays[argument.array]
            words[argument.word] = array.address + first * array.row_bytes
            words[argument.word + 1] = min(_BLOCK, end - first)
        for call in calls:
            if enter(call.entry, words, call.first_word):
                raise IndexError("index is out of bounds")


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it needs a pool of its own."""
    return ThreadPoolExecutor(threads, "dialogue_gym")


def _split(stage: Bound) -> tuple[list[Any], list[Array]]:
    """The arguments before `phase`, and the rest, with those in tuples taken out."""
    at = list(inspect.signature(stage.stage.py_func).parameters).index("phase")
    return list(_leaves(stage.args[:at])), list(_leaves(stage.args[at:]))


def _leaves(arguments: tuple[Any, ...]) -> Iterator[Any]:
    for argument in arguments:
        yield from _leaves(argument) if isinstance(argument, tuple) else [argument]


def _records(dtype: np.dtype, rows: Sequence[tuple[int, ...]]) -> Array:
    return np.array(rows, dtype)
