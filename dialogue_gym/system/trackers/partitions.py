"""The partitions of the HIS tracker, and keeping the likeliest of them.

A partition is the set of goals that agree with it in the slots where it has a value. Each has a `Partition` record
and a row of `Branch` records, one for each slot.
"""

import numpy as np

from dialogue_gym.acts.coded import NO_VALUE, UNKNOWN
from dialogue_gym.acts.kinds import Hash, Index, Names, Probability, SlotSet, Value
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Grid, Int32, Record
from dialogue_gym.compiled.rng import scramble

OPEN = NO_VALUE  # the user has said nothing of the slot
ANOTHER = UNKNOWN  # the user has denied the slot's value, and has not been heard to give the right one

GROUNDING = Names()
INITIAL = GROUNDING.add("initial")
INFORMED = GROUNDING.add("informed")  # the user has given the value once
QUERIED = GROUNDING.add("queried")  # the system has asked whether it is right
GROUNDED = GROUNDING.add("grounded")  # the user has said it again, agreed to it, or let it pass
DENIED = GROUNDING.add("denied")


class Branch(Record):
    value: Value
    grounding: Int32


# They are kept best first, up to the first probability of zero. `key` is the sum of `key_of` over the slots.
class Partition(Record):
    p: Probability
    key: Hash


# What becomes of partition `parent` if hypothesis `reading` is right. Where several pairs lead to the same partition,
# their weights add up in `p`, and the heaviest pair stands for them all.
class Successor(Record):
    p: Probability
    key: Hash
    heaviest: Probability
    parent: Index
    reading: Index
    ended: SlotSet


@kernel
def key_of(slot: int, value: int) -> np.uint64:
    """A random number for the slot's value, and 0 for an open slot."""
    return np.uint64(0) if value == OPEN else scramble(scramble(np.uint64(0), slot), value + 2**16)


@kernel
def begin(partitions: Array[Partition], branches: Grid[Branch]) -> None:
    """One partition holds every goal."""
    for at in range(len(partitions)):
        partitions[at].p = 0.0
    partitions[0].p, partitions[0].key = 1.0, Hash(0)
    for slot in range(branches.shape[1]):
        branches[0, slot].value, branches[0, slot].grounding = OPEN, INITIAL


@kernel
def count_of(partitions: Array[Partition]) -> int:
    """How many are in use."""
    count = 0
    while count < len(partitions) and partitions[count].p > 0:
        count += 1
    return count


@kernel
def merge_last(successors: Array[Successor], count: int) -> int:
    """Take in `successors[count]`, joining it to an earlier one of the same partition. Return the new count."""
    new = successors[count]
    new.heaviest = new.p
    for at in range(count):
        if successors[at].key == new.key:
            total = successors[at].p + new.p
            if new.p > successors[at].heaviest:
                successors[at] = new
            successors[at].p = total
            return count
    return count + 1


@kernel
def take_best(successors: Array[Successor], count: int) -> Successor:
    """Remove the likeliest of the first `count`, and return it. It is kept in the place after them."""
    best = 0
    for at in range(1, count):
        if successors[at].p > successors[best].p:
            best = at
    successors[count] = successors[best]
    successors[best] = successors[count - 1]
    return successors[count]
