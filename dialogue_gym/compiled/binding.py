"""Calling a stage with arguments that never change, at a fraction of the cost.

For a batch of one, most of a stage's time goes on finding out the types of its arguments. Here that is done once.
"""

from functools import partial
from pkgutil import resolve_name
from typing import Any

import numba

from dialogue_gym.compiled.entries import entry_address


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
        signature = tuple(map(numba.typeof, arguments))
        bound = Bound(stage.compile(signature), *arguments)
        bound.entry = entry_address(stage.overloads[signature])
    bound.stage = stage
    return bound


def _bind_named(stage_name: str, *arguments: Any) -> Bound:
    return bind(resolve_name(stage_name), *arguments)
