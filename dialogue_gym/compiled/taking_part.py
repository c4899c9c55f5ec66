"""Going through the rows that are not skipped, without a test for each row.

In a lane, or for one of several kinds of user, most rows are skipped, in an order that the processor cannot guess.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.core.types.common import SimpleIteratorType
from numba.core.types.containers import UniTuple
from numba.core.types.misc import CPointer, EphemeralPointer
from numba.extending import lower_builtin, models, register_model, type_callable

_RUN = 64  # rows, whose phases become the bits of one word
_AHEAD = 2  # rows that take part
_WORD, _NO = ir.IntType(_RUN), ir.IntType(1)(0)
_PHASES = ir.VectorType(ir.IntType(8), _RUN)


def taking_part(phase: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each such row, and a later one that is worth fetching, which may lie past the end. `phase` holds `int8`."""
    return ((row, row) for row in np.flatnonzero(phase).tolist())


class _Rows(SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("rows_taking_part", UniTuple(types.int64, 2))


@register_model(_Rows)
class _RowsModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        word = EphemeralPointer(types.int64)
        fields = [("phases", CPointer(types.int8)), ("size", types.int64), ("end", word), ("left", word)]
        super().__init__(manager, kind, fields)


@type_callable(taking_part)
def _typer(context: Any) -> Any:
    return lambda phase: _Rows() if (phase.dtype, phase.ndim, phase.layout) == (types.int8, 1, "C") else None


@lower_builtin(taking_part, types.Array)
def _emit_start(context: Any, code: Any, signature: Any, args: Any) -> Any:
    phase, rows = context.make_array(signature.args[0])(context, code, args[0]), context.make_helper(code, _Rows())
    rows.phases, rows.size = phase.data, code.extract_value(phase.shape, 0)
    rows.end, rows.left = (cgutils.alloca_once_value(code, _WORD(0)) for _ in range(2))
    return rows._getvalue()


@lower_builtin("iternext", _Rows)
@iternext_impl(RefType.UNTRACKED)
def _emit_next(context: Any, code: Any, signature: Any, args: Any, result: Any) -> None:
    """`left` has the rows still to come of the run that goes up to `end`."""
    rows = context.make_helper(code, _Rows(), args[0])
    test, refill, found = (code.append_basic_block() for _ in range(3))
    code.branch(test)
    with code.goto_block(test):
        is_spent = code.icmp_signed("==", code.load(rows.left), _WORD(0))
        code.cbranch(code.and_(is_spent, code.icmp_signed("<", code.load(rows.end), rows.size)), refill, found)
    code.position_at_end(refill)
    _read_run(code, rows)
    code.branch(test)
    code.position_at_end(found)
    first, sets = code.sub(code.load(rows.end), _WORD(_RUN)), [code.load(rows.left)]
    for _ in range(_AHEAD):
        sets.append(code.and_(sets[-1], code.sub(sets[-1], _WORD(1))))
    code.store(sets[1], rows.left)
    result.set_valid(code.icmp_signed("!=", sets[0], _WORD(0)))
    result.yield_(cgutils.pack_array(code, [code.add(first, code.cttz(left, _NO)) for left in (sets[0], sets[-1])]))


def _read_run(code: Any, rows: Any) -> None:
    first = code.load(rows.end)
    phases, count = code.gep(rows.phases, [first]), code.sub(rows.size, first)
    with code.if_else(code.icmp_signed(">=", count, _WORD(_RUN))) as (whole, partial):
        with whole:
            run = code.load(code.bitcast(phases, _PHASES.as_pointer()), align=1)
            code.store(code.bitcast(code.icmp_signed("!=", run, _PHASES(None)), _WORD), rows.left)
        with partial, cgutils.for_range(code, count) as loop:
            takes_part = code.icmp_signed("!=", code.load(code.gep(phases, [loop.index])), _PHASES.element(0))
            code.store(code.or_(code.load(rows.left), code.shl(code.zext(takes_part, _WORD), loop.index)), rows.left)
    code.store(code.add(first, _WORD(_RUN)), rows.end)
