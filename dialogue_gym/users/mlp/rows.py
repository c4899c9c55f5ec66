"""Adding up chosen rows of a weight table, which is all that a layer with a sparse input does.

The rows are added one by one, so a sum has the same bits on any processor, in any batch and with the JIT off.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from dialogue_gym.compiled.jit import Array

WIDE, NARROW = 112, 32  # columns; a wide row just fits the vector registers of AVX2
_CACHE_LINE = 64


def weight_table(rows: int, width: int) -> Array:
    """Zeros that begin on a cache line, so that no load straddles two."""
    room = np.zeros(rows * width + _CACHE_LINE, np.float32)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start : start + rows * width].reshape(rows, width)


def _row_adder(width: int) -> Callable[..., None]:
    def add_rows(total: Array, table: Array, rows: Array, scales: Array, count: int) -> None:
        for index in range(count):
            total[:] += scales[index] * table[rows[index]]

    # numba would store the total after every row, which takes three times as long.
    def emit(context: Any, code: Any, signature: Any, args: Any) -> Any:
        total, table, rows, scales = (
            context.make_array(kind)(context, code, array).data
            for kind, array in zip(signature.args[:4], args[:4], strict=True)
        )
        row = ir.VectorType(ir.FloatType(), width)
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), width), None)
        total, table = code.bitcast(total, row.as_pointer()), code.bitcast(table, ir.FloatType().as_pointer())
        running = cgutils.alloca_once_value(code, code.load(total, align=4))
        with cgutils.for_range(code, args[4]) as loop:
            scale = code.insert_element(row(None), code.load(code.gep(scales, [loop.index])), ir.IntType(32)(0))
            offset = code.mul(code.load(code.gep(rows, [loop.index])), loop.index.type(width))
            weights = code.load(code.bitcast(code.gep(table, [offset]), row.as_pointer()), align=4)
            scaled = code.fmul(code.shuffle_vector(scale, scale, first_lane), weights)
            code.store(code.fadd(code.load(running), scaled), running)
        code.store(code.load(running), total, align=4)
        return context.get_dummy_value()

    type_callable(add_rows)(
        lambda context: lambda total, table, rows, scales, count: types.none(total, table, rows, scales, types.int64)
    )
    lower_builtin(add_rows, *[types.Array] * 4, types.int64)(emit)
    return add_rows


# total += scales[i] * table[rows[i]] for i below count. All are contiguous: `rows` int64, the others float32.
add_wide_rows, add_narrow_rows = _row_adder(WIDE), _row_adder(NARROW)
