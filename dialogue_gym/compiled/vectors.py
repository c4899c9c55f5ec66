"""Arithmetic on short rows of floats, as vector instructions. numba would unroll such a loop into single ones."""

from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, type_callable

from dialogue_gym.compiled.records import Floats, aligned_zeros

WIDTH = 16
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)
_Array = TypeVar("_Array", bound=np.ndarray)


def aligned(array: _Array) -> _Array:
    """A copy that begins on a cache line, so that no row of WIDTH floats lies across two."""
    copy = aligned_zeros(array.shape, array.dtype)
    copy[...] = array
    return copy


def add_scaled(target: Floats, source: Floats, factor: float) -> None:
    """`target += factor * source`, for contiguous rows of WIDTH float32 numbers."""
    target[:] += np.float32(factor) * source


@type_callable(add_scaled)
def _type_add_scaled(context: Any) -> Any:
    def is_row(kind: Any) -> bool:
        return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 1, "C")

    def typer(target: Any, source: Any, factor: Any) -> Any:
        return types.void if is_row(target) and is_row(source) and factor == types.float32 else None

    return typer


@lower_builtin(add_scaled, types.Array, types.Array, types.float32)
def _lower_add_scaled(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    target, source = (
        builder.bitcast(context.make_array(kind)(context, builder, array).data, _VECTOR.as_pointer())
        for kind, array in zip(signature.args[:2], arguments[:2], strict=True)
    )
    first = builder.insert_element(_VECTOR(ir.Undefined), arguments[2], _INDEX(0))
    factors = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)([0] * WIDTH))
    scaled = builder.fmul(factors, builder.load(source, align=4))
    builder.store(builder.fadd(builder.load(target, align=4), scaled), target, align=4)
    return context.get_dummy_value()
