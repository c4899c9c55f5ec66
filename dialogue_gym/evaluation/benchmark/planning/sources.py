"""From a config's names and paths to sources that carry their files with them."""

import ast
import json
import os
import pickle
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cloudpickle

from dialogue_gym.channel.model import BUILT_IN_ERROR_MODELS
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.loading import BUILT_IN_NAMES
from dialogue_gym.domains.sets.storing import any_to_data
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.sources import FITTED_KINDS, File, domains_of
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.evaluation.benchmark.job import Files, Source, digest, read_folder
from dialogue_gym.evaluation.benchmark.planning.objects import Fingerprint, own_root
from dialogue_gym.files import user_path
from dialogue_gym.fitted import Fitted
from dialogue_gym.policies.loading import POLICIES
from dialogue_gym.reading.text import check_file
from dialogue_gym.system.trackers import TRACKERS
from dialogue_gym.users.loading import USERS

INPUTS = ".inputs"  # the caller's modules go beside this folder, so it has a name that none of them can have
_BUILT_IN = {
    "domain": BUILT_IN_NAMES,
    "user": USERS,
    "policy": POLICIES,
    "error_model": tuple(BUILT_IN_ERROR_MODELS),
    "tracker": TRACKERS,
}


class Sources:
    """Reads each file once. Paths start at `folder`, which is the config's."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._found: dict[tuple[str, ...], tuple[str, Source]] = {}
        self._code: Files = {}
        self._objects: dict[str, Any] = {}
        self._files: dict[Path, File] = {}
        self._contents: dict[Path, bytes] = {}

    def stand_in(self, value: Any) -> str:
        """Text that names this Python object in the config."""
        for text, known in self._objects.items():
            if known is value:
                return text
        text = f"<Python object {len(self._objects) + 1}>:{_name_of(value)}"
        self._objects[text] = value
        return text

    def is_code(self, text: str) -> bool:
        """Whether it names Python code or a Python object, and not a file or something built in."""
        place, _, name = text.rpartition(":")
        return text in self._objects or bool(place and name.isidentifier() and not (self._folder / text).exists())

    def find(self, kind: str, text: str, files: Sequence[str] = ()) -> tuple[str, Source]:
        """A default name, and the source."""
        if (key := (kind, text, *files)) not in self._found:
            self._found[key] = self._read(kind, text, files)
        return self._found[key]

    def mixture(self, weights: Mapping[str, float]) -> tuple[str, Source]:
        """A default name, and the source, of a mixture of simulators."""
        for text in filter(self.is_code, weights):
            raise InputError(f"mix: {text} is Python code, and a mixture holds only names and fitted files")
        names, parts = zip(*(self.find("user", text) for text in weights), strict=True)
        pairs = [(part.reference, weight) for part, weight in zip(parts, weights.values(), strict=True)]
        files = {name: content for part in parts for name, content in part.files.items()}
        return "+".join(names), Source(json.dumps(pairs), files, mixture=pairs)

    def local(self, kind: str, text: str) -> Any:
        """What the options take for it in this process, where it is no code. A `File` keeps what was read from it."""
        given = self._objects[text] if text in self._objects else self._locate(kind, text)
        if isinstance(given, Path):
            given = self._files.setdefault(given.resolve(), File(given))
        return domains_of(given) if kind == "domain" else given

    def _content(self, path: Path) -> bytes:
        if (key := path.resolve()) not in self._contents:
            self._contents[key] = check_file(path).read_bytes()
        return self._contents[key]

    def _locate(self, kind: str, text: str) -> str | Path:
        if text.lower() in _BUILT_IN[kind]:
            return text.lower()
        path = self._path(text)
        if not (path.exists() or path.suffix or len(Path(text).parts) > 1):
            raise unknown(kind.replace("_", " "), text, _BUILT_IN[kind])
        return path

    def _path(self, text: str) -> Path:
        path = self._folder / user_path(os.path.expandvars(text))
        if not path.exists() and (variable := re.search(r"\$\{?(\w+)", os.path.expandvars(text))):
            raise InputError(f"{text}: set the environment variable {variable[1]}, or write the path out")
        return path

    def _read(self, kind: str, text: str, files: Sequence[str]) -> tuple[str, Source]:
        if kind != "domain" and self.is_code(text):
            if text in self._objects:
                return _name_of(self._objects[text]), self._read_object(self._objects[text], files)
            place, _, name = text.rpartition(":")
            return name, self._read_code(place, name, files)
        refuse_files(text, files)
        path = None if text in self._objects else self._locate(kind, text)
        if isinstance(path, str):
            return path, Source(path)
        if kind == "domain" or path is None:
            domain = self.local("domain", text)
            return domain.name, _shipped({"domain.json": json.dumps(any_to_data(domain)).encode()}, "domain.json")
        if kind == "policy" and path.is_dir():
            if not (path / "run.json").is_file():
                raise InputError(f"{path}: not a run folder, as it has no run.json; make one with `dialogue-gym train`")
            return path.resolve().name, _shipped(read_folder(path), "")
        if path.suffix == ".py":
            raise InputError(f"{text}: add the name of the class or function, as in {text}:Name")
        if kind in FITTED_KINDS:  # the workers get the very model that is checked here
            fitted = Options.of(**{kind: self.local(kind, text)}).to_data()[kind]
            return path.stem, _shipped({"fitted.json": json.dumps(fitted).encode()}, "fitted.json")
        name = "fitted" + path.suffix
        return path.stem, _shipped({name: self._content(path)}, name)

    def _read_code(self, place: str, name: str, more: Sequence[str]) -> Source:
        folder, module = self._folder, place
        if place.endswith(".py"):
            file = check_file(self._path(place))
            folder, module = file.parent, file.stem
        files = self._with_imports(folder, module)
        content = files or _installed(module)
        files |= self._data(more, folder, f"the folder of {place}")
        return Source(f"{module}:{name}", self._checked(files), True, digest(content | files))

    def _read_object(self, value: Any, more: Sequence[str]) -> Source:
        try:
            pickled, fingerprint = cloudpickle.dumps(value), Fingerprint(value)
        except (pickle.PicklingError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{_name_of(value)} cannot be sent to a worker's process: {error}") from None
        files = self._data(more, self._folder, "the config's folder")
        for module in sorted(fingerprint.modules):
            if root := own_root(module):
                files |= self._with_imports(root, module)
        content = {"pickle": fingerprint.digest.encode()}
        home = getattr(getattr(value, "func", value), "__module__", "")
        if home in fingerprint.modules and not home.startswith("dialogue_gym.") and not own_root(home):
            content |= _installed(home)
        return Source(_name_of(value), self._checked(files), True, digest(content | files), pickled)

    def _with_imports(self, folder: Path, module: str) -> Files:
        """The module, and every module under `folder` that it imports, however indirectly. None of them is run.

        `modulefinder` will not do, as it fails on a folder that has no __init__.py.
        """
        files: Files = {}
        modules = [module.split(".")]
        for parts in modules:
            for name in _file_names(parts):
                if name not in files and parts[0] != "dialogue_gym" and (folder / name).is_file():
                    files[name] = self._content(folder / name)
                    try:
                        modules += _imports(ast.parse(files[name]), name.split("/")[:-1])
                    except (SyntaxError, ValueError) as error:
                        raise InputError(f"{folder / name}: not valid Python: {error}") from None
        return files

    def _data(self, texts: Sequence[str], folder: Path, called: str) -> Files:
        files = {}
        for text in texts:
            path, root = Path(os.path.normpath(self._path(text).absolute())), os.path.normpath(folder.absolute())
            if not path.is_relative_to(root):
                raise InputError(f"files: {text} must lie in {called}, or below it")
            for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
                if "__pycache__" not in file.parts:
                    files[file.relative_to(root).as_posix()] = self._content(file)
        return files

    def _checked(self, files: Files) -> Files:
        """All the caller's code shares one folder on a worker."""
        for name, content in files.items():
            if self._code.setdefault(name, content) != content:
                raise InputError(f"two different files are both named {name}; rename one")
        return files


def refuse_files(text: str, files: Sequence[str]) -> None:
    """For an entry that names no code."""
    if files:
        raise InputError(f"{text}: only Python code, given as file.py:name, takes `files`")


def _name_of(value: Any) -> str:
    if isinstance(value, Domain):
        return value.name
    if isinstance(value, Fitted):
        return f"fitted {value.kind}"
    return getattr(getattr(value, "func", value), "__name__", type(value).__name__)  # `func` is a partial's


def _shipped(files: Files, entry: str) -> Source:
    key = digest(files)
    moved = {f"{INPUTS}/{key}/{name}": content for name, content in files.items()}
    return Source(f"{INPUTS}/{key}/{entry}", moved, digest=key)


def _file_names(parts: list[str]) -> Iterator[str]:
    for depth in range(1, len(parts) + 1):
        yield "/".join(parts[:depth]) + ".py"
        yield "/".join(parts[:depth]) + "/__init__.py"


def _imports(tree: ast.AST, package: list[str]) -> Iterator[list[str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = package[: len(package) + 1 - node.level] if node.level else []
            parent = parent + (node.module.split(".") if node.module else [])
            yield from ([*parent, alias.name] for alias in node.names)


def _installed(module: str) -> Files:
    """The Python files of an installed package. They go into the key, but the workers need their own copy."""
    top = module.partition(".")[0]
    spec = find_spec(top) if top.isidentifier() else None
    if spec is None:
        raise InputError(f"there is no module {module}, neither beside the config nor installed")
    folders: Iterable[str] = spec.submodule_search_locations or ()
    files = {
        file.relative_to(root).as_posix(): file.read_bytes() for root in folders for file in Path(root).rglob("*.py")
    }
    return files or {top: Path(spec.origin).read_bytes() if spec.origin and spec.has_location else b""}
