"""A corpus's wordings of whole turns, such as `inform(area)|inform(domain=hotel): [a hotel in the $value1, please]`.

A key lists the turn's items, after `first` for one that opens a call. Those of the form `inform(slot)` leave their
value open, and $value1, $value2 and so on stand for these values, in the key's order.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from dialogue_gym.acts.coded import TYPE_NAMES
from dialogue_gym.domains.domain import Slot
from dialogue_gym.domains.language.naming import yes_and_no
from dialogue_gym.domains.language.wordings import check_placeholders
from dialogue_gym.domains.sets.model import DOMAIN_SLOT
from dialogue_gym.domains.sets.references import reference_forms
from dialogue_gym.errors import InputError, unknown

FIRST = "first"
_ITEM = re.compile(r"(\w+)(?:\(([^=]+)(?:=(.+))?\))?")


class KeyItem(NamedTuple):
    """One part of a key."""

    type: str
    slot: str | None = None
    value: str | None = None

    @property
    def is_open(self) -> bool:
        return self.type == "inform" and self.slot is not None and self.value is None

    def __str__(self) -> str:
        return self.type if self.slot is None else f"{self.type}({self.slot}{f'={self.value}' if self.value else ''})"


def shapes_its_sentence(slot: Slot, value: str) -> bool:
    """Whether no other value could stand in its place: a domain, a yes or no, a reference, or the singular 1."""
    return slot.name == DOMAIN_SLOT or value == "1" or bool(yes_and_no(slot) or reference_forms(value))


def read_key(key: str) -> list[KeyItem]:
    """Its parts, `first` included."""
    items = []
    for part in key.split("|"):
        if not (found := _ITEM.fullmatch(part)):
            raise InputError(f"{key[:80]!r} is no key of a wording, such as inform(area)|request(phone)")
        if found[1] not in (FIRST, *TYPE_NAMES):
            raise unknown("act type", found[1], TYPE_NAMES)
        items.append(KeyItem(*found.groups()))
    return items


def placeholders(items: Iterable[KeyItem]) -> dict[str, KeyItem]:
    """The items whose value is open, by the name that stands for it."""
    return {f"value{number}": item for number, item in enumerate((item for item in items if item.is_open), 1)}


def check_turn_wordings(key: str, texts: Iterable[str]) -> None:
    """Refuse a malformed key, and texts that do not have just its placeholders."""
    names = tuple(placeholders(read_key(key)))
    for text in texts:
        if missing := set(names) - set(check_placeholders(text, key, names)):
            raise InputError(f"{text!r} needs ${min(missing)}, to show where the value is said")
