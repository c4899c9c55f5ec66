"""How the hot path is compiled, cached and given its memory. All compiler flags are here."""

import gc
import math
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numba.core import event, types
from numba.core.types.misc import unliteral
from numba.core.types.npytypes import NestedArray
from numba.extending import lower_cast

from dialogue_gym.compiled.cache import StageCache
from dialogue_gym.compiled.fingerprint import fingerprint
from dialogue_gym.compiled.pipeline import KernelCompiler, StageCompiler

Record: TypeAlias = Any  # one element of a structured array, passed by reference
Array: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

# What a stage does with each row of the batch.
SKIP, START, TALK = range(3)

CACHE_LINE = 64  # bytes

# Kernels never allocate, so reference counting is off; it would cost more than most of them do.
_FLAGS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Inlined, a kernel no longer costs the passing of its arrays.
_KERNEL_FLAGS = _FLAGS | {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": KernelCompiler}


def kernel(function: Function) -> Function:
    """Compile a function that works on one dialogue and is called only from compiled code."""
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = numba.njit(**_KERNEL_FLAGS)(function)
    resolve = dispatcher.get_call_template
    # numba would compile again for each constant, each width of integer and each length of array that a caller passes.
    dispatcher.get_call_template = lambda args, keywords: resolve(tuple(map(_widened, args)), keywords)
    return dispatcher


def stage(function: Function, releases_gil: bool = False) -> Function:
    """Compile, and cache on disk, a function that Python calls on a whole batch."""
    if numba.config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # the generators wrap around on purpose
    function.__qualname__ += "_" + fingerprint(function.__module__)  # names the cached file and the machine code
    dispatcher = numba.njit(**_FLAGS, nogil=releases_gil, pipeline_class=StageCompiler)(function)
    dispatcher._cache = StageCache(function)
    return dispatcher


def unlocked_stage(function: Function) -> Function:
    """A stage that lets other threads run meanwhile."""
    return stage(function, releases_gil=True)


def record(**fields: Any) -> np.dtype:
    """A record type. Each field is a dtype, or a pair of dtype and shape."""
    assert not any(hasattr(np.void, name) for name in fields), "with the JIT off, NumPy's own attribute would win"
    return np.dtype(list(fields.items()), align=True)


def allocate(dtype: np.dtype, *shape: int) -> Array:
    """Zeroed records; one record where no shape is given. Attribute access needs `np.record` only with the JIT off."""
    kind = np.dtype((np.record, dtype)) if numba.config.DISABLE_JIT else dtype
    return aligned_zeros(shape or (1,), kind)[... if shape else 0]


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    """Zeros that begin on a cache line, so that a record or a row of weights lies across as few lines as it can."""
    room = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % CACHE_LINE)


def boxed(one: Record) -> Array:
    """A copy of one record as an array of one. Passing a bare record to a stage costs 3 us a call, and this nothing."""
    box = allocate(one.dtype, 1)
    box[0] = one
    return box


def _widened(kind: Any) -> Any:
    if isinstance(kind, NestedArray):  # a field of a record, whose type holds its length
        return types.Array(kind.dtype, kind.ndim, "C")
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else unliteral(kind)


@lower_cast(NestedArray, types.Array)
def _as_plain_array(context: Any, code: Any, nested: Any, plain: Any, array: Any) -> Any:
    return array


class _CompileNotice(event.Listener):
    shown = False

    def on_start(self, started: Any) -> None:
        if not self.shown and _is_ours(started):
            self.shown = True
            print("dialogue_gym: compiling for this machine; later runs start at once.", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass


class _CollectorPause(event.Listener):
    """A compile makes millions of objects, and would spend an eighth of its time looking for cycles among them."""

    depth, paused = 0, False

    def on_start(self, started: Any) -> None:
        self.depth += 1
        if self.depth == 1 and _is_ours(started) and gc.isenabled():
            self.paused = True
            gc.disable()

    def on_end(self, ended: Any) -> None:
        self.depth -= 1
        if self.depth == 0 and self.paused:
            self.paused = False
            gc.enable()


def _is_ours(compiling: Any) -> bool:
    return compiling.data["dispatcher"].py_func.__module__.startswith("dialogue_gym.")


event.register("numba:compile", _CompileNotice())
event.register("numba:compile", _CollectorPause())
