"""A cache for a method's results. Unlike `lru_cache`, it can be copied and pickled with its owner."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")
_MOST = 4096


class Memo(dict[K, V]):
    """`memo[key]` is `function(key)`. It starts again when it is full."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= _MOST:
            self.clear()
        return self.setdefault(key, self._function(key))
