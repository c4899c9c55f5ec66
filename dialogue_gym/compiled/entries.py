"""A second way into each stage, through which compiled code can call it without knowing its types.

An entry takes the address of a row of integers, the stage's arguments as `words_of` lists them. It returns 0 unless the
stage raised.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.types.containers import BaseTuple
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

_WORD, _STATUS = ir.IntType(64), ir.IntType(32)
_ENTRY = ir.FunctionType(_STATUS, [_WORD.as_pointer()])


def words_of(argument: Any) -> list[int]:
    """A whole number as it is, and a contiguous array as its address and its shape."""
    return [argument.ctypes.data, *argument.shape] if isinstance(argument, np.ndarray) else [int(argument)]


def entry_address(compiled: Any) -> int:
    """Where the entry of a compiled form of a stage is, or 0 if it has none."""
    return int(compiled.library.get_pointer_to_function(_name(compiled.fndesc)))


def add_entry(context: Any, library: Any, stage: Any) -> None:
    """Give a stage its entry, if it works on rows and takes only what `words_of` can list."""
    if "phase" not in stage.args or not all(map(_is_listable, stage.argtypes)):
        return
    module = context.create_module("entry")
    callee = ir.Function(module, context.call_conv.get_function_type(stage.restype, stage.argtypes), stage.mangled_name)
    entry = ir.Function(module, _ENTRY, _name(stage))
    code = ir.IRBuilder(entry.append_basic_block())
    words = (code.load(code.gep(entry.args[0], [_WORD(at)])) for at in range(2**31))
    arguments = [_read(context, code, kind, words) for kind in stage.argtypes]
    status, _ = context.call_conv.call_function(
        code, callee, stage.restype, stage.argtypes, arguments, attrs=("noinline",)
    )
    code.ret(code.zext(status.is_error, _STATUS))
    library.add_ir_module(module)


@intrinsic
def enter(typing: Any, entry: Any, words: Any, first: Any) -> Any:
    """`enter(entry, words, first)` calls the entry at that address, with the arguments from `words[first]` on."""

    def emit(context: Any, code: Any, signature: Any, args: Any) -> Any:
        start = code.gep(context.make_array(words)(context, code, args[1]).data, [args[2]])
        return code.call(code.inttoptr(args[0], _ENTRY.as_pointer()), [start])

    return types.int32(types.int64, words, types.int64), emit


def _name(stage: Any) -> str:
    return f"entry.{stage.mangled_name}"


def _is_listable(kind: Any) -> bool:
    if isinstance(kind, BaseTuple):
        return all(map(_is_listable, kind))
    return kind.layout == "C" if isinstance(kind, types.Array) else isinstance(kind, types.Integer | types.Boolean)


def _read(context: Any, code: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, BaseTuple):
        return context.make_tuple(code, kind, [_read(context, code, part, words) for part in kind])
    if not isinstance(kind, types.Array):
        return context.cast(code, next(words), types.int64, kind)
    array = context.make_array(kind)(context, code)
    data, shape = code.inttoptr(next(words), array.data.type), [next(words) for _ in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in reversed(shape[1:]):
        strides.insert(0, code.mul(strides[0], length))
    return populate_array(array, data, shape, strides, strides[-1], meminfo=None)._getvalue()
