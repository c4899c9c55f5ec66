"""Acts as records of integers.

Every item does one thing: `negate(food=thai)` is NEGATE and INFORM(food, thai); `deny(a=x,a=y)` is DENY(a, x) and
INFORM(a, y); `confreq(a=x,b)` is CONFREQ(a, x) and REQUEST(b). `null()` has no items.
"""

from typing import Annotated

import numpy as np

from dialogue_gym.acts.act import ACT_TYPES
from dialogue_gym.acts.kinds import MAX_SLOTS, Count, Probability, Value
from dialogue_gym.compiled.bits import has, mask_of
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Int16, Record
from dialogue_gym.compiled.rng import scramble

TYPE_NAMES = ACT_TYPES[:-1]
INFORM, REQUEST, CONFIRM, DENY = map(TYPE_NAMES.index, ("inform", "request", "confirm", "deny"))
SELECT, CONFREQ, HELLO, BYE, THANKYOU = map(TYPE_NAMES.index, ("select", "confreq", "hello", "bye", "thankyou"))
ACK, AFFIRM, NEGATE, REQALTS, REQMORE = map(TYPE_NAMES.index, ("ack", "affirm", "negate", "reqalts", "reqmore"))
REPEAT, HELP, RESTART, SILENCE = map(TYPE_NAMES.index, ("repeat", "help", "restart", "silence"))
TYPE_COUNT = len(TYPE_NAMES)
SLOTLESS = mask_of(range(TYPE_COUNT)) & ~mask_of([INFORM, REQUEST, CONFIRM, DENY, SELECT, CONFREQ])
AGREEING = mask_of([AFFIRM, ACK])
# By act type, the slotless acts that a user puts beside a reply's content. 0 stands for none, and a blank is no marker.
MARKER_NAMES = ("none", *(name * (has(SLOTLESS, kind) and kind != BYE) for kind, name in enumerate(TYPE_NAMES) if kind))

NO_SLOT, NAME = -1, 0
# Values from 0 up index the slot's own. UNKNOWN is an empty cell, or a corpus's value that the ontology lacks.
UNKNOWN, NO_VALUE, DONTCARE, NONE = -1, -2, -3, -4

MAX_USER_ITEMS = 16
MAX_SYSTEM_ITEMS = MAX_SLOTS + 8  # a name and every slot, with room to spare
MAX_HYPOTHESES = 10


class CodedItem(Record):
    type: Int16
    slot: Int16
    value: Value


# An n-best list is an array of user acts, best first, that ends at the first score of zero.
class UserAct(Record):
    count: Count
    score: Probability
    items: Annotated[Array[CodedItem], MAX_USER_ITEMS]


class SystemAct(Record):
    count: Count
    items: Annotated[Array[CodedItem], MAX_SYSTEM_ITEMS]


AnyAct = UserAct | SystemAct


@kernel
def add(act: AnyAct, kind: int, slot: int, value: int) -> None:
    """Append an item, if there is room."""
    if act.count < len(act.items):
        item = act.items[act.count]
        item.type, item.slot, item.value = kind, slot, value
        act.count += 1


@kernel
def copy_items(source: AnyAct, target: AnyAct) -> None:
    """Make `target` hold the items of `source`."""
    target.count = source.count
    for index in range(source.count):
        target.items[index] = source.items[index]


@kernel
def item_key(item: CodedItem) -> int:
    """Orders items by type, slot and value, and is equal only for equal items."""
    return (int(item.type) * 128 + int(item.slot) + 1) * 2**32 + int(item.value) - NONE


@kernel
def same_items(first: UserAct, second: UserAct) -> bool:
    """Whether two acts hold the same items in the same order."""
    if first.count != second.count:
        return False
    index = 0
    while index < first.count and item_key(first.items[index]) == item_key(second.items[index]):
        index += 1
    return index == first.count


@kernel
def signature(act: SystemAct) -> np.uint64:
    """A hash of the act's set of items."""
    total = np.uint64(1)
    for index in range(act.count):
        total += scramble(np.uint64(0), item_key(act.items[index]))
    return total
