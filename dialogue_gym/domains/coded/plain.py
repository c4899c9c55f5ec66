"""Acts, slots and values as the caller's own code sees them. The codes are those of the `acts` observation.

0 is always "none". Act types and slots count from 1. Value 1 is `dontcare`, and the slot's own values follow.
"""

from functools import cached_property
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import DONTCARE, MAX_SYSTEM_ITEMS, MAX_USER_ITEMS, NO_VALUE, TYPE_NAMES, AnyAct, SystemAct
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Bools, Grid, Ints
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import encode_domain
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import unknown

DONTCARE_CODE, FIRST_VALUE_CODE = 1, 2
TYPE, SLOT, VALUE = range(3)  # the last axis of `Items`
EXTRA_SYSTEM_ITEMS = 2  # beyond one for each slot


def _part(index: int) -> property:
    def put(items: np.ndarray, values: Any) -> None:
        np.asarray(items)[..., index] = values

    return property(lambda items: np.asarray(items)[..., index], put)


class Items(np.ndarray):
    """Acts as integers, whose last two axes are the item and its three parts. A record array would copy far slower."""

    type, slot, value = _part(TYPE), _part(SLOT), _part(VALUE)


class Codes:
    """Looks up the codes of one domain."""

    def __init__(self, domain: Domain) -> None:
        self._codec = Codec(domain)
        counts = encode_domain(domain).ontology["value_count"][: len(domain.slots)]
        self.value_counts = np.concatenate([[0], counts])  # by slot code
        self.constraints = np.flatnonzero([False, *(slot.constraint for slot in domain.slots)])  # their slot codes
        self.value_counts.flags.writeable = self.constraints.flags.writeable = False

    def type(self, name: str) -> int:
        """The code of an act type, such as "inform"."""
        if name not in TYPE_NAMES:
            raise unknown("act type", name, TYPE_NAMES)
        return TYPE_NAMES.index(name) + 1

    def slot(self, name: str) -> int:
        """The code of a slot."""
        return self._codec.slot_number(name) + 1

    def value(self, slot: str, value: str) -> int:
        """The code of one of a slot's values."""
        number = self._codec.value_number(self._codec.slot_number(slot), value)
        return number + FIRST_VALUE_CODE if number >= 0 else int(number == DONTCARE)


class PlainTurn:
    """What every own stage is given. Each array has one row for each dialogue that takes this turn.

    Most are made only when they are read, so read them during the call. Changing one changes no dialogue.
    """

    def __init__(self, domain: Domain, codes: Codes, rows: Ints, system_acts: Array[SystemAct]) -> None:
        self.domain, self.codes = domain, codes
        self._rows, self._system_acts = rows, system_acts

    @cached_property
    def rows(self) -> Ints:
        """Where these dialogues are in the batch."""
        return self._rows.copy()

    @cached_property
    def system(self) -> Ints:
        """The system's act, by item."""
        longest = int(self._system_acts["count"][self._rows].max(initial=0))  # only a caller's text can be longer
        width = min(MAX_SYSTEM_ITEMS, max(longest, len(self.domain.slots) + EXTRA_SYSTEM_ITEMS))
        return _plain_acts(self._system_acts[:, None], self._rows, width)[:, 0]


def plain_user_acts(acts: Array[Any], rows: Ints) -> Ints:
    """The items of some rows' user acts, or of their n-best lists."""
    if acts.ndim == 1:
        return _plain_acts(acts[:, None], rows, MAX_USER_ITEMS)[:, 0]
    return _plain_acts(acts, rows, MAX_USER_ITEMS)


def by_slot(values: np.ndarray) -> np.ndarray:
    """An array by row and slot number, as one by row and slot code."""
    coded = np.zeros((len(values), 1 + values.shape[1], *values.shape[2:]), values.dtype)
    coded[:, 1:] = values
    return coded


def slot_flags(slot_sets: np.ndarray, domain: Domain) -> Bools:
    """Sets of slots, as booleans by row and slot code."""
    return by_slot((slot_sets[:, None] >> np.arange(len(domain.slots)) & 1).astype(np.bool_))


@kernel
def code_of(value: int) -> int:
    """The code of a value's number."""
    return value + FIRST_VALUE_CODE if value >= 0 else DONTCARE_CODE if value == DONTCARE else 0


@kernel
def value_of(code: int) -> int:
    """The number of a value's code."""
    return code - FIRST_VALUE_CODE if code >= FIRST_VALUE_CODE else DONTCARE if code == DONTCARE_CODE else NO_VALUE


@kernel
def write_items(act: AnyAct, items: Ints) -> None:
    """Write the act into an array of zeros that has room for it."""
    for index in range(act.count):
        item, parts = act.items[index], items[index]
        parts[TYPE], parts[SLOT], parts[VALUE] = item.type + 1, item.slot + 1, code_of(item.value)


def _plain_acts(acts: Grid[AnyAct], rows: Ints, width: int) -> Ints:
    items = np.zeros((len(rows), acts.shape[1], width, 3), np.int32)
    _write_acts(acts, rows, items)
    return items.view(Items)


@stage
def _write_acts(acts: Grid[AnyAct], rows: Ints, items: Ints) -> None:
    """Copy the acts of `rows` into the plain arrays that the caller's code reads."""
    for at in range(len(rows)):
        for rank in range(acts.shape[1]):
            write_items(acts[rows[at], rank], items[at, rank])
