"""Reading YAML and JSON that anyone may have written: bounded, free of code, and with one-line errors."""

import json
import os
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from dialogue_gym.errors import InputError, unknown

MAX_YAML_BYTES = 16_000_000
MAX_YAML_NODES = 2_000_000  # an alias counts as all that it stands for
MAX_DEPTH = 32
MAX_DATA_BYTES = 1_000_000_000

Model = TypeVar("Model", bound=BaseModel)
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def check_file(path: str | os.PathLike[str], max_bytes: int = MAX_DATA_BYTES) -> Path:
    file = Path(path)
    if not file.is_file():
        raise InputError(f"{file}: " + ("not a regular file" if file.exists() else "no such file"))
    if file.stat().st_size > max_bytes:
        raise InputError(f"{file}: larger than the limit of {max_bytes // 1_000_000:,} MB")
    return file


def read_text(path: str | os.PathLike[str], max_bytes: int = MAX_DATA_BYTES) -> str:
    try:
        return check_file(path, max_bytes).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def read_json(path: str | os.PathLike[str]) -> Any:
    """As in `read_yaml`, numbers stay the text that was typed."""
    try:
        return json.loads(read_text(path), parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{path}: nested more than {MAX_DEPTH} levels deep") from None


def read_record(
    path: str | os.PathLike[str], model: type[Model], newest: int, max_bytes: int = MAX_DATA_BYTES
) -> Model:
    """A JSON file that this package wrote, in a format whose latest version is `newest`."""
    text = read_text(path, max_bytes)
    try:
        data = from_json(text)
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    refuse_newer(data, newest, path)
    return validate(model, data, path)


def refuse_newer(data: object, newest: int, source: str | os.PathLike[str]) -> None:
    """Call before validating, as a later version may have fields that this one does not know."""
    version = str(data.get("version"))[:9] if isinstance(data, dict) else ""
    if version.isdecimal() and int(version) > newest:
        raise InputError(f"{source}: format version {version} is newer than {newest}; upgrade dialogue-gym")


def read_yaml(path: str | os.PathLike[str]) -> Any:
    """Dicts, lists and text. `no`, `007` and `12:30` stay as typed; only a bare `null`, `~` or nothing is None."""
    loader = _Loader(read_text(path, MAX_YAML_BYTES))
    try:
        return _Reader(loader, str(path)).document()
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}; check indentation and quotes") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None


class _Reader:
    """Builds data from parser events, so that a limit stops the work as soon as it is passed."""

    def __init__(self, loader: Any, source: str) -> None:
        self.next_event = loader.get_event
        self.source = source
        self.nodes = 0
        self.deepest = 0
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # the data, its nodes and its height

    def document(self) -> Any:
        self.next_event()
        if isinstance(self.next_event(), yaml.StreamEndEvent):
            return None
        data = self.node(self.next_event(), 0)
        self.next_event()
        if not isinstance(event := self.next_event(), yaml.StreamEndEvent):
            raise self.error(event, "a second document starts here; remove the '---'")
        return data

    def node(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(event, f"the alias *{event.anchor} has no finished anchor above it")
            data, nodes, height = self.anchors[event.anchor]
            self.count(event, nodes, depth + height)
            return data
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self.error(event, f"the tag {event.tag} is not supported; remove it, or quote the text")
        nodes_before, deepest_before, self.deepest = self.nodes, self.deepest, 0
        self.count(event, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            data = None if not (event.style or event.tag) and event.value in ("", "~", "null") else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            data = []
            while not isinstance(child := self.next_event(), yaml.SequenceEndEvent):
                data.append(self.node(child, depth + 1))
        else:
            data = self.mapping(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = data, self.nodes - nodes_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return data

    def mapping(self, depth: int) -> dict[str, Any]:
        data: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := self.next_event(), yaml.MappingEndEvent):
            key = self.node(event, depth)
            key = getattr(event, "value", key)
            if not isinstance(key, str):
                raise self.error(event, "a key must be text")
            if key in data:
                raise self.error(event, f"the key {key!r} appears twice; remove or rename one")
            value = self.node(self.next_event(), depth)
            if key != "<<" or getattr(event, "style", None):
                data[key] = value
                continue
            for part in value if isinstance(value, list) else [value]:
                if not isinstance(part, dict):
                    raise self.error(event, "'<<' can only merge mappings")
                merged = part | merged
        return merged | data

    def count(self, event: Any, nodes: int, depth: int) -> None:
        self.nodes += nodes
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise self.error(event, f"nested more than {MAX_DEPTH} levels deep")
        if self.nodes > MAX_YAML_NODES:
            raise self.error(event, f"more than {MAX_YAML_NODES:,} items, counting what aliases stand for")

    def error(self, event: Any, problem: str) -> InputError:
        return InputError(f"{self.source}, line {event.start_mark.line + 1}: {problem}")


def validate(model: type[Model], data: object, source: str | os.PathLike[str]) -> Model:
    """Check `data` against a pydantic model. The first mistake becomes an error that names the file and the field."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        # A misspelt field is also a missing one, and the spelling is the better hint.
        error = min(failure.errors(include_url=False), key=lambda error: error["type"] != "extra_forbidden")
    place = error["loc"]
    if error["type"] == "extra_forbidden":
        place, problem = place[:-1], str(unknown("field", place[-1], _fields_at(model, place[:-1])))
    elif error["type"] == "missing":
        problem = "this field is missing; add it"
    elif error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    else:
        wants_mapping = error["type"] in ("model_type", "dict_type", "dataclass_type")
        expected = "expected 'field: value' lines" if wants_mapping else error["msg"].replace("Input should", "should")
        given = error["input"]
        shown = {dict: "a mapping", list: "a list", type(None): "nothing"}.get(type(given)) or repr(given)[:80]
        problem = f"{expected}, but found {shown}"
    field = ".".join(map(str, place))
    raise InputError(" ".join((f"{source}: {field}: {problem}" if field else f"{source}: {problem}").splitlines()))


def _fields_at(model: type[BaseModel], place: tuple[int | str, ...]) -> list[str]:
    for step in place:
        field = model.model_fields.get(str(step))
        model = (field and _model_within(field.annotation)) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if not get_args(annotation):
        return annotation if isinstance(annotation, type) and issubclass(annotation, BaseModel) else None
    return next(filter(None, map(_model_within, get_args(annotation))), None)
