"""Calling a stage with arguments that never change, at a fraction of the cost.

For a batch of one, most of a stage's time goes on finding out the types of its arguments. Here that is done once.
"""

from functools import partial
from pkgutil import resolve_name
from typing import Any

import numba
import numpy as np
from numba.core.types.containers import BaseTuple

from dialogue_gym.compiled.entries import entry_address

_ARRAY_TYPES: dict[tuple[Any, ...], Any] = {}


class Bound(partial[Any]):
    """Machine code cannot be pickled or copied, so a copy is bound anew to the copies of the arguments."""

    stage: Any
    entry: int = 0  # see entries.py

    def __reduce__(self) -> tuple[Any, ...]:
        return _bind_named, (f"{self.stage.__module__}:{self.stage.__name__}", *self.args)


def bind(stage: Any, *arguments: Any) -> Bound:
    """`partial(stage, *arguments)`. It compiles the stage now. The arrays must from then on be changed in place."""
    if numba.config.DISABLE_JIT:
        bound = Bound(stage, *arguments)
    else:
        signature = tuple(map(_type_of, arguments))
        bound = Bound(stage.compile(signature), *arguments)
        bound.entry = entry_address(stage.overloads[signature])
    bound.stage = stage
    return bound


def _type_of(argument: Any) -> Any:
    """numba takes a millisecond over a type of record, and every environment has the same ones."""
    if type(argument) is tuple:
        return BaseTuple.from_types(tuple(map(_type_of, argument)))
    if not isinstance(argument, np.ndarray):
        return numba.typeof(argument)
    key = argument.dtype, argument.ndim, argument.flags.num
    if key not in _ARRAY_TYPES:
        _ARRAY_TYPES[key] = numba.typeof(argument)
    return _ARRAY_TYPES[key]


def _bind_named(stage_name: str, *arguments: Any) -> Bound:
    return bind(resolve_name(stage_name), *arguments)
