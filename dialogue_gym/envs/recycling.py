"""Large arrays to give out, in the memory of earlier ones that nobody holds any more.

The system takes large blocks back when they are freed, and has to clear them before each new use.
"""

import math
import weakref
from collections import deque
from typing import Any

import numpy as np

from dialogue_gym.compiled.jit import Array

_LARGE = 2**18  # bytes
_MOST_IDLE = 2


class Recycler:
    """Arrays of one shape and type."""

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._shape, self._dtype, self._bytes = shape, dtype, math.prod(shape) * dtype.itemsize
        self._idle: deque[Any] = deque(maxlen=_MOST_IDLE)

    def take(self) -> Array:
        """As `np.empty`."""
        if self._bytes < _LARGE:
            return np.empty(self._shape, self._dtype)
        memory = self._idle.pop() if self._idle else np.empty(self._bytes, np.uint8)
        # Through a memoryview, so that all views keep `lent` alive. NumPy would else have them hold `memory` alone.
        lent = np.frombuffer(memory.data, self._dtype)
        weakref.finalize(lent, self._idle.append, memory).atexit = False
        return lent.reshape(self._shape)
