"""Python objects in a config, such as a training function from a script or a notebook."""

import dis
import hashlib
import io
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

_CLASS_BOOKKEEPING = ("__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl")


class Fingerprint(cloudpickle.Pickler):
    """A `digest` of an object and all that it uses, which is the same in the next run of the same program.

    An ordinary pickle will not do: it holds line numbers, a notebook's process id and the chance order of sets. So
    `dask.tokenize` can differ from run to run, while `joblib.hash` takes a function's name and misses a changed body.
    Code that can be imported counts only by its name, and its module is listed in `modules`.
    """

    def __init__(self, value: Any) -> None:
        super().__init__(file := io.BytesIO())
        self.modules: set[str] = set()
        self._met: dict[int, Any] = {}
        self.dump(value)
        self.digest = hashlib.sha256(file.getvalue()).hexdigest()

    def persistent_id(self, value: Any) -> Any:
        """What stands for a part in the pickle, or None where the part itself does."""
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return ["module", value.__name__]
        if isinstance(value, CodeType):
            self.modules.update(_arguments(value, "IMPORT_NAME"))
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        if not isinstance(value, FunctionType | type):
            return None
        if is_importable(value):
            self.modules.add(value.__module__)
            return None
        if id(value) in self._met:
            return [value.__qualname__]
        self._met[id(value)] = value
        if isinstance(value, type):
            return [value.__bases__, {k: v for k, v in vars(value).items() if k not in _CLASS_BOOKKEEPING}]
        names = sorted(value.__globals__.keys() & _arguments(value.__code__, "LOAD_GLOBAL", "LOAD_NAME"))
        used = [value.__globals__[name] for name in names]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value), used]


def is_importable(value: Any) -> bool:
    """Whether another process would find this function or class under its name."""
    found = sys.modules.get(value.__module__) if value.__module__ != "__main__" else None
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value or value.__module__ == "builtins"


def own_root(module: str) -> Path | None:
    """The folder from which one of the caller's own modules is imported. None for Python's and installed ones."""
    top = module.partition(".")[0]
    places = (sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    libraries = [Path(place).resolve() for place in places]
    for folder in (Path(entry).resolve() for entry in sys.path):
        if (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file():
            installed = folder.name.endswith("-packages") or any(map(folder.is_relative_to, libraries))
            return None if installed else folder
    file = getattr(sys.modules.get(module), "__file__", None)  # as in a folder that has no __init__.py
    if file and not any(map(Path(file).resolve().is_relative_to, libraries)) and "-packages" not in file:
        return Path(file).resolve().parents[module.count(".") + file.endswith("__init__.py")]
    return None


def _arguments(code: CodeType, *operations: str) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            yield from _arguments(nested, *operations)
