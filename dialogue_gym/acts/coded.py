"""Acts as records of integers.

Every item does one thing: `negate(food=thai)` is NEGATE and INFORM(food, thai); `deny(a=x,a=y)` is DENY(a, x) and
INFORM(a, y); `confreq(a=x,b)` is CONFREQ(a, x) and REQUEST(b). `null()` has no items.
"""

import numpy as np

from dialogue_gym.acts.act import ACT_TYPES
from dialogue_gym.compiled.bits import mask_of
from dialogue_gym.compiled.jit import Record, kernel, record
from dialogue_gym.compiled.rng import scramble

TYPE_NAMES = ACT_TYPES[:-1]
(INFORM, REQUEST, CONFIRM, DENY, SELECT, CONFREQ) = range(6)
(HELLO, BYE, THANKYOU, ACK, AFFIRM, NEGATE, REQALTS, REQMORE, REPEAT, HELP, RESTART, SILENCE) = range(6, 18)
TYPE_COUNT = len(TYPE_NAMES)
AGREEING = mask_of([AFFIRM, ACK])
# By act type, the slotless acts that a user puts beside a reply's content. 0 stands for none, and a blank is no marker.
MARKER_NAMES = ("none", *(name * (kind >= HELLO and kind != BYE) for kind, name in enumerate(TYPE_NAMES) if kind))

NO_SLOT, NAME = -1, 0
# Values from 0 up index the slot's own. UNKNOWN is an empty cell, or a corpus's value that the ontology lacks.
UNKNOWN, NO_VALUE, DONTCARE, NONE = -1, -2, -3, -4

MAX_USER_ITEMS = 16
MAX_SYSTEM_ITEMS = 72  # a name and every slot, with room to spare
MAX_HYPOTHESES = 10

ITEM = record(type="i2", slot="i2", value="i4")
# An n-best list is an array of user acts, best first, that ends at the first score of zero.
USER_ACT = record(count="i8", score="f8", items=(ITEM, MAX_USER_ITEMS))
SYSTEM_ACT = record(count="i8", items=(ITEM, MAX_SYSTEM_ITEMS))


@kernel
def add(act: Record, kind: int, slot: int, value: int) -> None:
    if act.count < len(act.items):
        item = act.items[act.count]
        item.type, item.slot, item.value = kind, slot, value
        act.count += 1


@kernel
def copy_items(source: Record, target: Record) -> None:
    target.count = source.count
    for index in range(source.count):
        target.items[index] = source.items[index]


@kernel
def item_key(item: Record) -> int:
    """Orders items by type, slot and value, and is equal only for equal items."""
    return (int(item.type) * 128 + int(item.slot) + 1) * 2**32 + int(item.value) - NONE


@kernel
def same_items(first: Record, second: Record) -> bool:
    """Whether two acts hold the same items in the same order."""
    if first.count != second.count:
        return False
    index = 0
    while index < first.count and item_key(first.items[index]) == item_key(second.items[index]):
        index += 1
    return index == first.count


@kernel
def signature(act: Record) -> np.uint64:
    """A hash of the act's set of items."""
    total = np.uint64(1)
    for index in range(act.count):
        total += scramble(np.uint64(0), item_key(act.items[index]))
    return total
