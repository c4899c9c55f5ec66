"""How the hot path is compiled, cached and given its memory. All compiler flags are here."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numba.core import event, types
from numba.core.types.misc import unliteral

from dialogue_gym.compiled.linking import LinkOnlyCompiler

Record: TypeAlias = Any  # one element of a structured array, passed by reference
Array: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

# What a stage does with each row of the batch.
SKIP, START, TALK = range(3)

# Kernels never allocate, so reference counting is off; it would cost more than most of them do.
_FLAGS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Inlined, a kernel no longer costs the passing of its arrays.
_KERNEL_FLAGS = _FLAGS | {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": LinkOnlyCompiler}
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (dialogue_gym[\w.]*) import (\([^)]*\)|.*)", re.M)


def kernel(function: Function) -> Function:
    """Compile a function that works on one dialogue and is called only from compiled code."""
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = numba.njit(**_KERNEL_FLAGS)(function)
    resolve = dispatcher.get_call_template
    # numba would compile again for each constant and each width of integer that a caller passes.
    dispatcher.get_call_template = lambda args, keywords: resolve(tuple(map(_widened, args)), keywords)
    return dispatcher


def stage(function: Function) -> Function:
    """Compile, and cache on disk, a function that Python calls on a whole batch."""
    if numba.config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # the generators wrap around on purpose
    # numba watches only the stage's own file, and names its cache after the function.
    function.__qualname__ += "_" + _fingerprint(function.__module__)
    return numba.njit(cache=True, **_FLAGS)(function)


def record(**fields: Any) -> np.dtype:
    """A record type. Each field is a dtype, or a pair of dtype and shape."""
    assert not any(hasattr(np.void, name) for name in fields), "with the JIT off, NumPy's own attribute would win"
    return np.dtype(list(fields.items()), align=True)


def allocate(dtype: np.dtype, *shape: int) -> Array:
    """Zeroed records; one record where no shape is given. Attribute access needs `np.record` only with the JIT off."""
    return np.zeros(shape or 1, (np.record, dtype) if numba.config.DISABLE_JIT else dtype)[... if shape else 0]


def boxed(one: Record) -> Array:
    """A copy of one record as an array of one. Passing a bare record to a stage costs 3 us a call, and this nothing."""
    box = allocate(one.dtype, 1)
    box[0] = one
    return box


def _widened(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else unliteral(kind)


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def _fingerprint(module: str) -> str:
    """A hash of the module's source and that of every module of this package that it imports, however indirectly."""
    modules = [module]
    for name in modules:
        for parent, members in _IMPORT.findall(_source(name)):
            found = [parent, *(f"{parent}.{member}" for member in re.findall(r"\b[a-z_]+\b", members))]
            modules += [new for new in found if new not in modules and _source(new)]
    text = "".join(map(_source, modules)) + str(bool(numba.config.BOUNDSCHECK))
    return hashlib.sha256(text.encode()).hexdigest()[:12]


class _CompileNotice(event.Listener):
    shown = False

    def on_start(self, started: Any) -> None:
        if not self.shown and started.data["dispatcher"].py_func.__module__.startswith("dialogue_gym."):
            self.shown = True
            print("dialogue_gym: compiling for this machine; later runs start at once.", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
