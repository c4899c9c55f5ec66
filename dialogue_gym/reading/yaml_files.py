"""YAML as dicts, lists and text, within limits of size and depth."""

import os
import re
from typing import Any

import yaml

from dialogue_gym.errors import InputError
from dialogue_gym.reading.text import MAX_DEPTH, read_text

MAX_YAML_BYTES = 16_000_000
MAX_YAML_NODES = 2_000_000  # an alias counts as all that it stands for

_LOOKS_LIKE_A_SPACE = re.compile(r"^ *[\t\xa0]|:\xa0", re.MULTILINE)
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_yaml(path: str | os.PathLike[str], encoding: str | None = None) -> Any:
    """Dicts, lists and text. `no`, `007` and `12:30` stay as typed; only a bare `null`, `~` or nothing is None."""
    text = read_text(path, MAX_YAML_BYTES, encoding)
    try:
        return _Reader(_Loader(text), str(path)).document()
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}; {_advice(text)}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None


def _advice(text: str) -> str:
    """An editor shows neither of these two, and the parser may stumble only on a later line."""
    if found := _LOOKS_LIKE_A_SPACE.search(text):
        line, what = text.count("\n", 0, found.end()) + 1, "a tab" if found[0][-1] == "\t" else "a no-break space"
        return f"line {line} has {what}, so try plain spaces there"
    return "check indentation and quotes"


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
