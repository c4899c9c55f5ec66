"""Running a stage that the caller wrote: making it, calling it, checking what it returns, and saving its state."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialogue_gym.errors import InputError, NotRunning


class OwnCode:
    """A function of a turn, or a class whose instances are such functions.

    A class is made once for the batch, as `Class(domain, size)`, or as `Class()` if it needs no arguments.
    """

    def __init__(self, option: str, given: Callable[..., Any], domain: Any, size: int) -> None:
        inner = given.func if isinstance(given, partial) else given
        self.name = f"{option}={getattr(inner, '__name__', type(inner).__name__)}"
        if isinstance(inner, type):
            fitting = [arguments for arguments in ((), (domain, size)) if takes(given, arguments)]
            if not fitting:
                raise InputError(f"{self.name} needs __init__(self, domain, size), or one that takes no arguments")
            given = given(*fitting[0])
            if not callable(given):
                raise InputError(f"{self.name} needs a method __call__(self, turn)")
        elif hasattr(given, "state"):
            raise InputError(f"{self.name} has state, so give its class: each environment needs an instance of its own")
        self.code, self.size = given, size
        self.interrupted = np.zeros(size, np.bool_)

    def begin(self, rows: NDArray[np.int64], starting: NDArray[np.bool_] | np.bool_) -> None:
        """Call before the code. If `finish` never follows, these dialogues are half way through a turn for good."""
        broken = self.interrupted[rows] & ~starting
        self.interrupted[rows] = True
        if broken.any():
            raise NotRunning(f"{self.name} failed in an earlier turn of this dialogue; start a new one")

    def finish(self, rows: NDArray[np.int64]) -> None:
        """Call once the code has returned and its result has been taken in."""
        self.interrupted[rows] = False

    def numbers(self, what: str, returned: Any, shape: tuple[int, ...], dtype: Any = np.float64) -> NDArray[Any]:
        """What the code returned, as an array that compiled code can take."""
        try:
            array = np.asarray(returned)
        except ValueError:
            array = np.asarray(None)
        if array.dtype.kind not in "biuf":
            raise self.mistake(f"must return {what} as an array of numbers, not {type(returned).__name__}")
        if array.shape != shape:
            raise self.mistake(f"must return {what} with the shape {shape}, not {array.shape}")
        if array.dtype.kind == "f" and np.dtype(dtype).kind != "f":
            raise self.mistake(f"must return {what} as whole numbers, not {array.dtype}")
        return np.require(array, dtype, ["C", "W", "A", "E"])

    def mistake(self, problem: str) -> InputError:
        """An error to raise, which names the option and the caller's code."""
        return InputError(f"{self.name} {problem}")

    def memory(self) -> dict[str, NDArray[Any]]:
        """The arrays of the code's `state`, which is one array or a dict of them, with a row for each dialogue."""
        state = getattr(self.code, "state", None)
        if state is None:
            for name, value in getattr(self.code, "__dict__", {}).items():
                rows = len(value) if isinstance(value, list) else _rows(value)
                if name != "names" and rows == self.size:
                    raise self.mistake(
                        f"seems to remember dialogues in `{name}`. To have that saved, call it `state`, or put it in "
                        "a dict of that name; if there is nothing to save, set state = {}"
                    )
            return {}
        arrays = state if isinstance(state, dict) else {"state": state}
        if not all(_rows(array) == self.size and not array.dtype.hasobject for array in arrays.values()):
            raise self.mistake(f"must keep `state` as an array of numbers, or a dict of such, with {self.size} rows")
        return arrays


def _rows(value: Any) -> int | None:
    return len(value) if isinstance(value, np.ndarray) and value.ndim else None


def takes(function: Callable[..., Any], arguments: tuple[Any, ...]) -> bool:
    """Whether it can be called with these."""
    try:
        signature(function).bind(*arguments)
    except TypeError:
        return False
    return True
