"""Records, which hold all state, and the types of arrays. A record's class gives its dtype."""

# mypy: disable-error-code="override"
import inspect
import math
from collections.abc import Callable, Iterator
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Self,
    TypeAlias,
    TypeVar,
    cast,
    get_args,
    get_origin,
    overload,
)

import numba
import numpy as np
from numba.core import types
from numba.core.types.containers import NamedTuple as NamedTupleType
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_builtin, lower_getattr, type_callable
from numpy.typing import DTypeLike, NDArray

CACHE_LINE = 64  # bytes

# Fields narrower than `int` and `float`, which take 64 bits
Int8 = Annotated[int, "i1"]
Int16 = Annotated[int, "i2"]
Int32 = Annotated[int, "i4"]
UInt8 = Annotated[int, "u1"]
UInt32 = Annotated[int, "u4"]
Float32 = Annotated[float, "f4"]

# Plain arrays, of any shape and width
Ints: TypeAlias = NDArray[np.integer]
Floats: TypeAlias = NDArray[np.floating]
Bools: TypeAlias = NDArray[np.bool_]

T = TypeVar("T", covariant=True)
E = TypeVar("E")
R = TypeVar("R", bound="Record")
_Place: TypeAlias = int | np.integer


class Record:
    """Annotate a subclass's fields, and give each array its shape: `value: Annotated[Array[Int32], MAX_SLOTS]`.

    It is never instantiated: a record is one element of a structured array, passed by reference. Kernels read
    `mind.turn`, and Python reads `mind["turn"]`.
    """

    dtype: ClassVar[np.dtype]  # so NumPy takes the class wherever it takes a dtype
    field_names: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        fields = inspect.get_annotations(cls, eval_str=True)
        assert not any(hasattr(np.void, name) for name in fields), "with the JIT off, NumPy's own attribute would win"
        cls.dtype = np.dtype([(name, _stored_as(kind)) for name, kind in fields.items()], align=True)
        cls.field_names = tuple(fields)

    if TYPE_CHECKING:

        def __getitem__(self, field: str) -> Any: ...
        def __setitem__(self, field: str, value: object) -> None: ...


class Array(np.ndarray, Generic[T]):
    """For annotations: a NumPy array whose elements mypy knows, so that it can check `minds[row].turn`.

    An index from a plain array has no type, and nor then has the element, so declare it: `row: int = rows[at]`.
    """

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, key: _Place, /) -> T: ...
        @overload
        def __getitem__(self: "Array[Array[E]]", key: tuple[_Place, _Place], /) -> E: ...
        @overload
        def __getitem__(self: "Array[Grid[E]]", key: tuple[_Place, _Place, _Place], /) -> E: ...
        @overload
        def __getitem__(self, key: slice | list[int] | np.ndarray, /) -> Self: ...
        @overload
        def __getitem__(self, key: str | list[str] | tuple[object, ...] | None, /) -> Any: ...
        def __getitem__(self, key: object, /) -> Any: ...
        def __iter__(self) -> Iterator[T]: ...
        def repeat(self, repeats: int | Ints) -> Self: ...
        def reshape(self, *shape: int) -> "Array[Any]": ...


Grid: TypeAlias = Array[Array[T]]


def _stored_as(kind: Any) -> np.dtype:
    if get_origin(kind) is Array:
        return _stored_as(*get_args(kind))
    if get_origin(kind) is not Annotated:
        assert kind in (int, float, bool) or issubclass(kind, Record | np.generic), f"a record cannot hold {kind}"
        return np.dtype(kind)
    held, *notes = get_args(kind)
    return np.dtype((_stored_as(held), tuple(notes)) if get_origin(held) is Array else notes[0])


@overload
def allocate(kind: type[R], /) -> R: ...
@overload
def allocate(kind: type[R], rows: int, /) -> Array[R]: ...
@overload
def allocate(kind: type[R], rows: int, columns: int, /) -> Grid[R]: ...
@overload
def allocate(kind: type[R], rows: int, columns: int, depth: int, /) -> Array[Grid[R]]: ...
def allocate(kind: type[Record], /, *shape: int) -> Any:
    """Zeroed records; one record where no shape is given."""
    return aligned_zeros(shape or (1,), _element(kind.dtype))[... if shape else 0]


def boxed(one: R) -> Array[R]:
    """A copy of one record as an array of one. Passing a bare record to a stage costs 3 us a call, and this nothing."""
    box = aligned_zeros((1,), _element(one.dtype))
    box[0] = one
    return box


def as_records(array: np.ndarray, kind: type[R]) -> Array[R]:
    """The same memory as records of this kind, for what NumPy's own functions return."""
    return cast(Array[R], array.view(_element(kind.dtype)))


def _element(dtype: np.dtype) -> np.dtype:
    """Attribute access needs `np.record` only with the JIT off."""
    return np.dtype((np.record, dtype)) if numba.config.DISABLE_JIT else dtype


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Any:
    """Zeros that begin on a cache line, so that a record or a row of weights lies across as few lines as it can."""
    room = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % CACHE_LINE)


def overlay(kind: type[R]) -> Callable[[np.ndarray, int], R]:
    """A function `(numbers, at)` that gives a flat array's elements from `at` on the names of a record's fields."""

    def record_at(numbers: np.ndarray, at: int) -> R:
        return np.ndarray(1, (np.record, kind.dtype), numbers, int(at) * numbers.itemsize)[0]

    @lower_builtin(record_at, types.Array, types.int64)
    def emit(context: Any, code: Any, signature: Any, args: Any) -> Any:
        first = context.make_array(signature.args[0])(context, code, args[0]).data
        return code.bitcast(code.gep(first, [args[1]]), context.get_value_type(signature.return_type))

    type_callable(record_at)(lambda context: lambda numbers, at: numba.from_dtype(kind.dtype)(numbers, types.int64))
    return record_at


def compile_boxed_property(owner: type, name: str) -> None:
    """Compile a named tuple's property that unboxes its first field. `overload_attribute` compiles far more slowly."""

    @infer_getattr
    class Attribute(AttributeTemplate):
        key = NamedTupleType

        def generic_resolve(self, fields: Any, attribute: str) -> Any:
            return fields[0].dtype if fields.instance_class is owner and attribute == name else None

    @lower_getattr(NamedTupleType, name)
    def emit(context: Any, code: Any, kind: Any, fields: Any) -> Any:
        return context.make_array(kind[0])(context, code, code.extract_value(fields, 0)).data
