"""Dialogue acts and their Cambridge notation."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dialogue_gym.errors import InputError, unknown

ACT_TYPES = (
    *("inform", "request", "confirm", "deny", "select", "confreq"),
    *("hello", "bye", "thankyou", "ack", "affirm", "negate", "reqalts", "reqmore"),
    *("repeat", "help", "restart", "silence", "null"),
)
DONTCARE_TEXT = "dontcare"
NONE_TEXT = "none"
MISSING_TEXT = "not available"
MAX_TEXT_LENGTH = 100_000

_WORD = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^\s"'=!,()|][^"=!,()|]*+)"""
_OPENING = re.compile(r"\s*+(\w++)\s*+\(\s*+")
_ARGUMENT = re.compile(rf"(?P<slot>{_WORD})?\s*+(?:(?P<sign>!?=)\s*+(?P<value>{_WORD}))?\s*+(?P<end>[,)])\s*+", re.S)
_PLAIN = re.compile(r"\w+")


class Item(NamedTuple):
    """One piece of a turn. `equal` is false for `slot!=value` and for the value that a `deny` rejects."""

    type: str
    slot: str | None = None
    value: str | None = None
    equal: bool = True


class Act:
    """One turn: a short list of items. Turns with the same set of items are equal; `null()` has none."""

    __slots__ = ("items",)

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self.items = tuple(dict.fromkeys(_printable([item for item in items if item.type != "null"])))
        for item in self.items:
            if item.type not in ACT_TYPES:
                raise unknown("act type", item.type, ACT_TYPES)

    @classmethod
    def parse(cls, text: "str | Act") -> "Act":
        """Read Cambridge notation, such as `negate(food=thai)` or `thankyou()|bye()`. An `Act` passes through."""
        if isinstance(text, Act):
            return text
        if not isinstance(text, str):
            raise InputError(f"an act must be text such as 'inform(food=thai)', not {type(text).__name__}")
        if len(text) > MAX_TEXT_LENGTH:
            raise InputError(f"an act may have at most {MAX_TEXT_LENGTH:,} characters")
        items: list[Item] = []
        position = 0
        while True:
            position = _parse_group(text, position, items)
            if position == len(text):
                return cls(items)
            if text[position] != "|":
                raise _malformed(text, position, "'|' or the end")
            position += 1

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item.type for item in self.items))

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __eq__(self, other: object) -> bool:
        return set(self.items) == set(other.items) if isinstance(other, Act) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self.items))

    def __str__(self) -> str:
        groups: dict[tuple[str, bool], list[Item]] = {}
        for item in self.items:
            groups.setdefault((item.type, item.slot is None and item.value is None), []).append(item)
        return "|".join(_print_group(kind, items) for (kind, _), items in groups.items()) or "null()"

    def __repr__(self) -> str:
        return f"Act.parse({str(self)!r})"


def _printable(items: list[Item]) -> Iterator[Item]:
    """Give the items that the notation cannot write the form that it can, so that every act reads back equal."""
    denies = any(item.type == "deny" and item.value is not None and not item.equal for item in items)
    for item in items:
        if item.value is None:
            yield item if item.equal else item._replace(equal=True)
        elif item.type == "deny" and item.equal and not denies:
            yield item._replace(type="inform")  # deny(a=y) would reject the value that it states
        else:
            yield item


def _parse_group(text: str, position: int, items: list[Item]) -> int:
    """Append the items of one `type(...)` group, and return where it ends."""
    opening = _OPENING.match(text, position)
    if not opening:
        raise _malformed(text, position, "an act such as inform(food=thai)")
    kind, position = opening[1].lower(), opening.end()
    first, rejects = True, kind == "deny"
    while True:
        argument = _ARGUMENT.match(text, position)
        if not argument:
            raise _malformed(text, position, "slot, slot=value or ')'; quote text that holds = ! , | ( or )")
        slot, value = _unquote(argument["slot"]), _unquote(argument["value"])
        closed = argument["end"] == ")"
        if slot is None and value is None:
            if not (first and closed):
                raise _malformed(text, position, "slot or slot=value")
        elif kind == "null":
            raise _malformed(text, position, "')', as null() holds nothing")
        # deny(a=x,a=y) rejects its first value and states the others.
        items.append(Item(kind, slot, value, value is None or not (rejects or argument["sign"] == "!=")))
        first, rejects, position = False, rejects and value is None, argument.end()
        if closed:
            return position


def _unquote(word: str | None) -> str | None:
    if word is None:
        return None
    if word[0] == '"':
        try:
            return json.loads(word, strict=False)
        except json.JSONDecodeError as error:
            raise InputError(f"malformed text {word[:80]}: {error.msg}; write a backslash as \\\\") from None
    return word[1:-1] if word[0] == "'" else word.strip()


def _quote(word: str | None) -> str:
    if word is None:
        return ""
    return word if _PLAIN.fullmatch(word) else json.dumps(word, ensure_ascii=False)


def _print_group(kind: str, items: list[Item]) -> str:
    arguments = []
    rejects = kind == "deny"
    for item in sorted(items, key=lambda item: item.equal) if rejects else items:
        if item.value is None:
            arguments.append(_quote(item.slot))
        else:
            arguments.append(_quote(item.slot) + ("=" if item.equal or rejects else "!=") + _quote(item.value))
            rejects = False
    return f"{kind}({','.join(arguments)})"


def _malformed(text: str, position: int, expected: str) -> InputError:
    return InputError(f"malformed act {text[:200]!r}: at character {position + 1}, expected {expected}")
