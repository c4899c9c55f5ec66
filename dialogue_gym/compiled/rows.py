"""Adding up chosen rows of a weight table, which is all that a layer with a sparse input does.

Compiled by numba, these loops would store the total after every row. Here it stays in vector registers. The rows are
added one by one, so a sum has the same bits on any processor, in any batch and with the JIT off.

All arrays are contiguous and hold float32, but for `rows`, which holds int64.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from dialogue_gym.compiled.records import Floats, Ints

WIDE, NARROW = 112, 32  # columns; a wide row just fits the vector registers of AVX2
_LANES, _DOT_LANES = 16, 8
_FLOAT, _INDEX, _WORD = ir.FloatType(), ir.IntType(32), ir.IntType(64)


class _Sum:
    """Writes the instructions for a running sum of rows."""

    def __init__(self, code: Any, width: int, table: Any, start: Any = None) -> None:
        self._code, self._width, self._table = code, width, table
        zeros = [ir.VectorType(_FLOAT, _LANES)(None)] * (width // _LANES)
        self._parts = [cgutils.alloca_once_value(code, part) for part in (self._load(start) if start else zeros)]

    def add(self, row: Any, scale: Any = None) -> None:
        code = self._code
        vectors = self._load(code.gep(self._table, [code.mul(row, _WORD(self._width))]))
        if scale:
            first = code.insert_element(vectors[0].type(None), scale, _INDEX(0))
            scales = code.shuffle_vector(first, first, ir.VectorType(_INDEX, _LANES)(None))
            vectors = [code.fmul(scales, vector) for vector in vectors]
        for part, vector in zip(self._parts, vectors, strict=True):
            code.store(code.fadd(code.load(part), vector), part)

    def store(self, total: Any) -> None:
        for part, place in zip(self._parts, _places(self._code, total, self._width, _LANES), strict=True):
            self._code.store(self._code.load(part), place, align=4)

    def _load(self, row: Any) -> list[Any]:
        return _vectors(self._code, row, self._width, _LANES)


def _places(code: Any, row: Any, width: int, lanes: int) -> list[Any]:
    first = code.bitcast(row, ir.VectorType(_FLOAT, lanes).as_pointer())
    return [code.gep(first, [_INDEX(index)]) for index in range(width // lanes)]


def _vectors(code: Any, row: Any, width: int, lanes: int) -> list[Any]:
    return [code.load(place, align=4) for place in _places(code, row, width, lanes)]


def _compile_as(function: Any, result: Any, kinds: list[Any], emit: Callable[..., Any]) -> None:
    """`emit` is given the builder, and each array as a pointer to its first element."""

    def typer(a: Any, b: Any, c: Any = None, d: Any = None, e: Any = None) -> Any:
        pairs = zip(kinds, (a, b, c, d, e), strict=False)
        return result(*(given if kind is types.Array else kind for kind, given in pairs))

    def lower(context: Any, code: Any, signature: Any, args: Any) -> Any:
        pairs = zip(signature.args, args, strict=True)
        plain = [it if kind == types.int64 else context.make_array(kind)(context, code, it).data for kind, it in pairs]
        return emit(code, *plain) or context.get_dummy_value()

    type_callable(function)(lambda context: typer)
    lower_builtin(function, *kinds)(lower)


def row_adder(width: int) -> Callable[..., None]:
    """For inputs that are 0 or 1: `total` becomes `start` plus the table's first `count` of `rows`."""

    def add_rows(total: Floats, start: Floats, table: Floats, rows: Ints, count: int) -> None:
        total[:] = start[:width]
        for index in range(count):
            total[:] += table[rows[index]]

    def emit(code: Any, total: Any, start: Any, table: Any, rows: Any, count: Any) -> None:
        running = _Sum(code, width, table, start)
        with cgutils.for_range(code, count) as loop:
            running.add(code.load(code.gep(rows, [loop.index])))
        running.store(total)

    _compile_as(add_rows, types.none, [types.Array] * 4 + [types.int64], emit)
    return add_rows


def rectified_layer(width: int) -> Callable[..., None]:
    """For WIDE `units`: `total` becomes the sum of each positive unit times its row, and the bias in row WIDE."""

    def run_layer(total: Floats, table: Floats, units: Floats) -> None:
        scaled = [units[unit] * table[unit] for unit in np.flatnonzero(units > 0)]
        total[:] = sum(scaled, np.float32(0)) + table[WIDE]

    def emit(code: Any, total: Any, table: Any, units: Any) -> None:
        running, positive = _Sum(code, width, table), ir.IntType(WIDE)(0)
        for number, vector in enumerate(_vectors(code, units, WIDE, _LANES)):
            bits = code.bitcast(code.fcmp_ordered(">", vector, vector.type(None)), ir.IntType(_LANES))
            positive = code.or_(positive, code.shl(code.zext(bits, positive.type), positive.type(number * _LANES)))
        for first in range(0, WIDE, _WORD.width):
            members = code.trunc(code.lshr(positive, positive.type(first)), _WORD)
            rest = cgutils.alloca_once_value(code, members)
            with cgutils.for_range(code, code.ctpop(members)):
                left = code.load(rest)
                unit = code.add(code.cttz(left, ir.IntType(1)(1)), _WORD(first))
                running.add(unit, code.load(code.gep(units, [unit])))
                code.store(code.and_(left, code.sub(left, _WORD(1))), rest)
        running.add(_WORD(WIDE))
        running.store(total)

    _compile_as(run_layer, types.none, [types.Array] * 3, emit)
    return run_layer


def rectified_dot(units: Floats, weights: Floats) -> Any:
    """The sum of each positive one of NARROW `units` times its weight."""
    a, b, c, d = (np.maximum(units, np.float32(0)) * weights[:NARROW]).reshape(-1, _DOT_LANES)
    return sum((a + b) + (c + d), np.float32(0))


def _emit_dot(code: Any, units: Any, weights: Any) -> Any:
    pairs = zip(*(_vectors(code, row, NARROW, _DOT_LANES) for row in (units, weights)), strict=True)
    zeros = ir.VectorType(_FLOAT, _DOT_LANES)(None)
    a, b, c, d = (code.fmul(code.select(code.fcmp_ordered(">", x, zeros), x, zeros), weight) for x, weight in pairs)
    lanes, total = code.fadd(code.fadd(a, b), code.fadd(c, d)), _FLOAT(0)
    for lane in range(_DOT_LANES):
        total = code.fadd(total, code.extract_element(lanes, _INDEX(lane)))
    return total


_compile_as(rectified_dot, types.float32, [types.Array] * 2, _emit_dot)
add_wide_rows, add_narrow_rows = row_adder(WIDE), row_adder(NARROW)
