"""Dialogue acts and their Cambridge notation."""

import json
import re
import unicodedata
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

_DOUBLE_QUOTED = r'''"(?:[^"\\]|\\.)*+"'''
_PLAIN = re.compile(r"\w+")
_PRINTED_SLOT = re.compile(r"\w++(?:-\w++)?")  # without quotes
_BARE_SLOT = re.compile(r"\w++(?:[-./' ]++\w++)*+")  # `price range`, `hotel-area`
_BOUND = re.compile(r"([<>]=?)([^\s\d=<>]{0,4}\d.*)", re.S)
_BARE_AMOUNT = re.compile(r"[\w.:-]+")
_WITHIN_WORDS = ("Mn", "Mc", "Cf")  # Unicode's categories for accents and joiners, which \w leaves out


class _Notation(NamedTuple):
    opening: re.Pattern[str]  # `inform(`
    argument: re.Pattern[str]  # `food=thai,`
    joiners: str  # the marks that may stand between two groups
    types: dict[str, str]  # our act type for each of its own
    values: dict[str, str]


def _argument(word: str, ends: str) -> re.Pattern[str]:
    """`word` has STOPS where it lists the marks that end a bare one."""
    slot, value = word.replace("STOPS", "=!<>"), word.replace("STOPS", "=!")
    sign = "(?P<sign>!?=|[<>]=?)"
    return re.compile(rf"(?P<slot>{slot})?\s*+(?:{sign}\s*+(?P<value>{value}))?\s*+(?P<end>[{ends}])\s*+", re.S)


_CAMBRIDGE = _Notation(
    re.compile(r"\s*+(\w++)\s*+\(\s*+"),
    _argument(rf"""(?:{_DOUBLE_QUOTED}|'[^']*+'|[^\s"'STOPS,()|][^"STOPS,()|]*+)""", ",)"),
    joiners="|",
    types={},
    values={},
)
_NO_MATCH = "inform_no_match"
# RNNLG writes `?confirm(a='Rosa's';b=y)`, and Alex writes `inform(a="x")&request(b)`.
_RNNLG_AND_ALEX = _Notation(
    re.compile(r"\s*+\??(\w++)\s*+\(\s*+"),
    _argument(rf"""(?>{_DOUBLE_QUOTED}|'.*?'(?=\s*+(?:[;,)]|!?=))|[^\s"'STOPS,;()|][^"STOPS,;()|]*+)""", ",;)"),
    joiners="|&",
    types=dict.fromkeys((_NO_MATCH, "inform_only_match", "inform_count", "recommend"), "inform")
    | {"goodbye": "bye", "iconfirm": "confreq"},
    values={"dont_care": DONTCARE_TEXT},
)


class Item(NamedTuple):
    """One piece of a turn. `equal` is false for `slot!=value` and for the value that a `deny` rejects.

    A bound is a value that begins with its sign: `inform(price<=20)` is `Item("inform", "price", "<=20")`.
    """

    type: str
    slot: str | None = None
    value: str | None = None
    equal: bool = True


class Act:
    """One turn: a short list of items. Turns with the same set of items are equal; `null()` has none."""

    __slots__ = ("_types", "items")

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self.items = tuple(dict.fromkeys(_printable([item for item in items if item.type != "null"])))
        self._types: tuple[str, ...] | None = None
        for item in self.items:
            if item.type not in ACT_TYPES:
                raise unknown("act type", item.type, ACT_TYPES)

    @classmethod
    def parse(cls, text: "str | Act") -> "Act":
        """Read Cambridge notation, such as `negate(food=thai)`, `inform(price<=20)` or `thankyou()|bye()`.

        An `Act` passes through.
        Text that is not Cambridge notation is read as RNNLG's or Alex's: `?request(a)`, `inform(a='x';b=y)&bye()`.
        """
        if isinstance(text, Act):
            return text
        if not isinstance(text, str):
            raise InputError(f"an act must be text such as 'inform(food=thai)', not {type(text).__name__}")
        if len(text) > MAX_TEXT_LENGTH:
            raise InputError(f"an act may have at most {MAX_TEXT_LENGTH:,} characters")
        try:
            return cls(_parse(text, _CAMBRIDGE))
        except InputError:
            return cls(_parse(text, _RNNLG_AND_ALEX))

    @property
    def types(self) -> tuple[str, ...]:
        """The act types that it holds, each once and in order."""
        if self._types is None:
            self._types = tuple(dict.fromkeys(item.type for item in self.items))
        return self._types

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Act):
            return NotImplemented
        return self.items == other.items or set(self.items) == set(other.items)

    def __hash__(self) -> int:
        return hash(frozenset(self.items))

    def __str__(self) -> str:
        groups: dict[tuple[str, bool], list[Item]] = {}
        for item in self.items:
            groups.setdefault((item.type, item.slot is None and item.value is None), []).append(item)
        return "|".join(_print_group(kind, items) for (kind, _), items in groups.items()) or "null()"

    def __repr__(self) -> str:
        return f"Act.parse({str(self)!r})"


def split_bound(value: str) -> tuple[str, str]:
    """A value's sign and the rest: `<=20` gives ("<=", "20"). The sign is empty unless the value is a bound."""
    found = _BOUND.fullmatch(value)
    return (found[1], found[2]) if found else ("", value)


def pair_text(slot: str, value: str) -> str:
    """`food=thai` or `price<=20`, with nothing quoted."""
    return slot + ("" if split_bound(value)[0] else "=") + value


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


def _parse(text: str, notation: _Notation) -> list[Item]:
    items: list[Item] = []
    position = _parse_group(text, 0, notation, items)
    while position < len(text):
        if text[position] not in notation.joiners:
            raise _malformed(text, position, "'|' or the end")
        position = _parse_group(text, position + 1, notation, items)
    return items


def _parse_group(text: str, position: int, notation: _Notation, items: list[Item]) -> int:
    """Append the items of one `type(...)` group, and return where it ends."""
    opening = notation.opening.match(text, position)
    if not opening:
        raise _malformed(text, position, "an act such as inform(food=thai)")
    written, position = opening[1].lower(), opening.end()
    kind = notation.types.get(written, written)
    if written == _NO_MATCH:
        items.append(Item(kind, "name", NONE_TEXT))
    first, rejects = True, kind == "deny"
    while True:
        argument = notation.argument.match(text, position)
        if not argument:
            raise _malformed(text, position, "slot, slot=value or ')'; quote text that holds = ! , | ( or )")
        slot, value = _slot_name(argument["slot"]), _unquote(argument["value"])
        value = value and notation.values.get(value, value)
        if argument["sign"] not in (None, "=", "!=") and not split_bound(value := f"{argument['sign']}{value}")[0]:
            raise _malformed(text, argument.start("value"), f"a number or a time after {argument['sign']}")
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


def _slot_name(word: str | None) -> str | None:
    """Without quotes it has to be words, or `price~20` and `food:thai` would pass for slots."""
    name = _unquote(word)
    if word is None or name is None or word[0] in "\"'" or _PLAIN.fullmatch(name):
        return name
    if not _BARE_SLOT.fullmatch("".join(sign for sign in name if unicodedata.category(sign) not in _WITHIN_WORDS)):
        problem = "the only operators are =, !=, <=, >=, < and >; quote a slot that has signs in its name"
        raise InputError(f"malformed slot {name[:80]!r}: {problem}")
    return name


def _unquote(word: str | None) -> str | None:
    if word is None:
        return None
    if word[0] == '"':
        try:
            return json.loads(word, strict=False)
        except json.JSONDecodeError as error:
            raise InputError(f"malformed text {word[:80]}: {error.msg}; write a backslash as \\\\") from None
    return word[1:-1] if word[0] == "'" else word.strip()


def _quote(word: str | None, bare: re.Pattern[str] = _PLAIN) -> str:
    if word is None:
        return ""
    return word if bare.fullmatch(word) else json.dumps(word, ensure_ascii=False)


def _print_group(kind: str, items: list[Item]) -> str:
    arguments = []
    rejects = kind == "deny"
    for item in sorted(items, key=lambda item: item.equal) if rejects else items:
        if item.value is None:
            arguments.append(_quote(item.slot, _PRINTED_SLOT))
        else:
            arguments.append(_quote(item.slot, _PRINTED_SLOT) + _print_value(item.value, item.equal or rejects))
            rejects = False
    return f"{kind}({','.join(arguments)})"


def _print_value(value: str, equal: bool) -> str:
    sign, amount = split_bound(value)
    if sign and equal:
        return sign + (amount if _BARE_AMOUNT.fullmatch(amount) else _quote(amount))
    return ("=" if equal else "!=") + _quote(value)


def _malformed(text: str, position: int, expected: str) -> InputError:
    return InputError(f"malformed act {text[:200]!r}: at character {position + 1}, expected {expected}")
