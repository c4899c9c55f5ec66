"""Large arrays to give out, in the memory of earlier ones that nobody holds any more.

The system takes large blocks back when they are freed, and has to clear them before each new use.
"""

import math
import weakref
from collections import deque

import numpy as np

_LARGE = 2**18  # bytes
_MOST_KEPT = 3


class Recycler:
    """Arrays of one shape and type."""

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._shape, self._dtype, self._bytes = shape, dtype, math.prod(shape) * dtype.itemsize
        self._lent: deque[tuple[np.ndarray, weakref.ref[np.ndarray]]] = deque(
            maxlen=_MOST_KEPT
        )  # memory, and who has it

    def take(self) -> np.ndarray:
        """As `np.empty`."""
        if self._bytes < _LARGE:
            return np.empty(self._shape, self._dtype)
        idle = next((at for at, (_, holder) in enumerate(self._lent) if holder() is None), None)
        if idle is None:
            memory = np.empty(self._bytes, np.uint8)
        else:
            memory = self._lent[idle][0]
            del self._lent[idle]
        # Through a memoryview, so that all views keep `array` alive. NumPy would else have them hold `memory` alone.
        array = np.frombuffer(memory.data, self._dtype)
        self._lent.append((memory, weakref.ref(array)))
        return array.reshape(self._shape)
