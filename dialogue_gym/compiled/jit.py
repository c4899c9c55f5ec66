"""How the hot path is compiled and cached. All compiler flags are here."""

import gc
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event, types
from numba.core.types.misc import unliteral
from numba.core.types.npytypes import NestedArray
from numba.extending import lower_cast

from dialogue_gym.compiled.cache import StageCache
from dialogue_gym.compiled.fingerprint import fingerprint
from dialogue_gym.compiled.pipeline import KernelCompiler, StageCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# What a stage does with each row of the batch.
SKIP, START, TALK = range(3)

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
