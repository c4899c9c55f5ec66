"""Counters that several threads change at once. A thread that reads one also sees all that was written before it."""

from typing import Any

from numba.core import types
from numba.extending import intrinsic


def _atomic(operation: str) -> Any:
    @intrinsic
    def change(typing: Any, counters: Any, at: Any, amount: Any) -> Any:
        def emit(context: Any, code: Any, signature: Any, args: Any) -> Any:
            counter = code.gep(context.make_array(counters)(context, code, args[0]).data, [args[1]])
            return code.atomic_rmw(operation, counter, args[2], "seq_cst")

        return types.int64(counters, types.int64, types.int64), emit

    return change


# Each takes an array of int64, an index and a number, and returns what the counter held before.
add_to, set_to = _atomic("add"), _atomic("xchg")
