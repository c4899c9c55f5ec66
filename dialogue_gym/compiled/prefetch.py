"""Asking the processor for the state of a dialogue a little before a stage gets to it.

A large batch does not fit in the cache, and the processor cannot guess which parts of the next records will be read.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from dialogue_gym.compiled.records import CACHE_LINE

# How much of a row to fetch: the busy start of some state, the first few items of a list, or a wide row
FEW_BYTES, LIST_BYTES, ROW_BYTES = 128, 512, 3072
_MOST_RECORDS = 16  # of a row
_USUAL_BYTES = 64  # of a field with room for all slots or items; few dialogues get further into it
_WORD, _FLAG, _BYTES = ir.IntType(64), ir.IntType(32), ir.IntType(8).as_pointer()
_PREFETCH = ir.FunctionType(ir.VoidType(), [_BYTES, _FLAG, _FLAG, _FLAG])
_FOR_READING, _INTO_ALL_LEVELS, _AS_DATA = _FLAG(0), _FLAG(3), _FLAG(1)


def fetch(records: np.ndarray, row: int) -> None:
    """Fetch the busy parts of a later row's record or, if a row has many records, the beginning of each."""


def fetch_bytes(array: np.ndarray, row: int, most: int) -> None:
    """Fetch a later row from its beginning, up to so many bytes."""


type_callable(fetch)(lambda context: lambda records, row: types.none(records, types.int64))
type_callable(fetch_bytes)(lambda context: lambda array, row, most: types.none(array, types.int64, types.int64))


@lower_builtin(fetch, types.Array, types.int64)
def _emit_records(context: Any, code: Any, signature: Any, args: Any) -> Any:
    row, record = _Row(context, code, signature, args), signature.args[0].dtype.dtype
    if signature.args[0].ndim == 1:
        for offset in _busy_lines(record):
            row.fetch(_WORD(offset))
    else:
        row.fetch_every(record.itemsize, _WORD(record.itemsize * _MOST_RECORDS))
    return context.get_dummy_value()


@lower_builtin(fetch_bytes, types.Array, types.int64, types.int64)
def _emit_bytes(context: Any, code: Any, signature: Any, args: Any) -> Any:
    _Row(context, code, signature, args).fetch_every(CACHE_LINE, args[2])
    return context.get_dummy_value()


class _Row:
    """Writes the instructions for one row. It may lie past the end of the array, which does no harm."""

    def __init__(self, context: Any, code: Any, signature: Any, args: Any) -> None:
        array = context.make_array(signature.args[0])(context, code, args[0])
        self._code, self._bytes = code, code.extract_value(array.strides, 0)
        ahead = code.mul(args[1], self._bytes)
        self._start = code.add(code.ptrtoint(array.data, _WORD), ahead)

    def fetch(self, offset: Any) -> None:
        code = self._code
        address = code.inttoptr(code.add(self._start, offset), _BYTES)
        prefetch = code.module.declare_intrinsic("llvm.prefetch", [_BYTES], _PREFETCH)
        code.call(prefetch, [address, _FOR_READING, _INTO_ALL_LEVELS, _AS_DATA])

    def fetch_every(self, step: int, most: Any) -> None:
        end = self._code.select(self._code.icmp_signed("<", self._bytes, most), self._bytes, most)
        with cgutils.for_range_slice(self._code, _WORD(0), end, _WORD(step)) as (offset, _):
            self.fetch(offset)


def _busy_lines(record: np.dtype) -> list[int]:
    """An offset for each cache line that a turn is likely to use."""
    lines = {offset // CACHE_LINE for offset in _busy_bytes(record)}
    return [CACHE_LINE * line for line in sorted(lines)]


def _busy_bytes(kind: Any, start: int = 0) -> Iterator[int]:
    if kind.fields:
        for field, offset in kind.fields.values():
            yield from _busy_bytes(field, start + offset)
    else:
        yield from range(start, start + min(kind.itemsize, _USUAL_BYTES))
