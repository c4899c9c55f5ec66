"""A set of domains as arrays: the way between each domain's numbers and the shared vocabulary's, and the links.

Each domain runs in a lane of its own, with the stages of a single domain. Lanes are numbered in the set's order.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Annotated, NamedTuple, TypeVar

import numpy as np

from dialogue_gym.acts.coded import NAME, NO_SLOT, NO_VALUE, SystemAct, add
from dialogue_gym.acts.kinds import MAX_SLOTS, Count, Index, Probability, SlotNumber, SlotSet
from dialogue_gym.compiled.bits import bit, has, lowest, mask_of
from dialogue_gym.compiled.jit import SKIP, kernel
from dialogue_gym.compiled.records import Array, Int16, Int32, Ints, Record, allocate
from dialogue_gym.domains.coded.database import Wanted
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import MAX_DOMAINS, DomainSet, qualified, reference_to, split_slot
from dialogue_gym.domains.sets.vocabulary import directed_links, shared_vocabulary

T = TypeVar("T")

DOMAIN = 1  # the shared slot whose values are the lanes
# What a system turn is about, where that is not one lane
NO_LANE, WHICH_LANE = -1, -2  # it has no slot, as `repeat()`; it is `request(domain)`
# In `Crossings.to_own`: a value that the lane lacks, and from there down a reference by link 0, 1 and so on
FOREIGN = -9
FIRST_REFERENCE = -10


class Lane(Record):
    constraints: SlotSet
    requestable: SlotSet
    booking: SlotNumber
    is_place: Count  # a flag, wide enough to leave no padding, as saved states hash these bytes
    first_link: Index  # of those that it is the source of
    end_link: Index
    shared_slot: Annotated[Array[Int16], MAX_SLOTS]
    first_value: Annotated[Array[Int32], MAX_SLOTS]  # in `Crossings.to_shared`
    # By shared slot
    own_slot: Annotated[Array[Int16], MAX_SLOTS]  # or NO_SLOT
    first_shared_value: Annotated[Array[Int32], MAX_SLOTS]  # in `Crossings.to_own`


class CodedLink(Record):
    source_lane: Index
    source_slot: SlotNumber
    lane: Index
    slot: SlotNumber
    position: Count  # that the source must have in the goal, or ANYWHERE
    chance: Probability
    first_value: Index  # in `Crossings.carried`
    reference: Index  # the shared value that stands for it, or NO_VALUE


class Crossings(NamedTuple):
    """Stages take it as a plain tuple, as they do a `Database`."""

    lanes: Array[Lane]
    links: Array[CodedLink]
    to_shared: Ints
    to_own: Ints
    carried: Ints  # for each value of a link's source, the same in its slot, or NO_VALUE


@lru_cache(maxsize=8)
def encode_set(domains: DomainSet) -> tuple[Domain, Crossings]:
    """The shared vocabulary, and the tables."""
    (shared, numbers), names = shared_vocabulary(domains), list(domains.domains)
    listed = sorted(directed_links(domains), key=lambda link: names.index(split_slot(link[1])[0]))
    lanes, links = allocate(Lane, len(names)), allocate(CodedLink, len(listed))
    to_shared: list[int] = []
    to_own: list[int] = []
    carried: list[int] = []
    for lane, (name, domain) in zip(lanes, domains.domains.items(), strict=True):
        lane["constraints"] = mask_of(number for number, slot in enumerate(domain.slots) if slot.constraint)
        lane["requestable"] = mask_of(number for number, slot in enumerate(domain.slots) if slot.requestable)
        lane["booking"], lane["own_slot"] = domain.booking_slot or NO_SLOT, NO_SLOT
        lane["is_place"] = name in domains.places
        for number, slot in enumerate(domain.slots):
            place = numbers[qualified(name, slot.name)]
            lane["shared_slot"][number], lane["own_slot"][place] = place, number
            lane["first_value"][number], lane["first_shared_value"][place] = len(to_shared), len(to_own)
            if slot.constraint:
                to_shared += _numbers_in(shared.slots[place].values, slot.values, NO_VALUE)
                to_own += _numbers_in(slot.values, shared.slots[place].values, FOREIGN)
    for number, (link, (full_name, source, chance, position)) in enumerate(zip(links, listed, strict=True)):
        values = {}
        for prefix, end in (("", full_name), ("source_", source)):
            name, slot_name = split_slot(end)
            link[f"{prefix}lane"], domain = names.index(name), domains.domains[name]
            link[f"{prefix}slot"] = domain.slot_names.index(slot_name)
            values[end] = domain.slots[link[f"{prefix}slot"]].values
        link["position"], link["chance"], link["first_value"] = position, chance, len(carried)
        carried += _numbers_in(values[full_name], values[source], NO_VALUE)
        (link["reference"],) = _numbers_in(shared.slots[numbers[full_name]].values, [reference_to(source)], NO_VALUE)
        if link["reference"] != NO_VALUE:
            first = lanes[link["lane"]]["first_shared_value"][numbers[full_name]]
            to_own[first + link["reference"]] = FIRST_REFERENCE - number
    bounds = list(accumulate(np.bincount(links["source_lane"], minlength=len(names)).tolist(), initial=0))
    lanes["first_link"], lanes["end_link"] = bounds[:-1], bounds[1:]
    return shared, Crossings(lanes, links, *(np.array(table, np.int32) for table in (to_shared, to_own, carried)))


def link_names(domains: DomainSet) -> list[tuple[str, str]]:
    """For each of `Crossings.links`, its slot and its source, as goals write them."""
    slots = [[qualified(name, slot) for slot in domain.slot_names] for name, domain in domains.domains.items()]
    ends = encode_set(domains)[1].links[["lane", "slot", "source_lane", "source_slot"]].tolist()
    return [(slots[lane][slot], slots[source_lane][source]) for lane, slot, source_lane, source in ends]


def by_lane(parts: Sequence[T]) -> tuple[T, ...]:
    """One for each lane, filled up to MAX_DOMAINS, so that no number of domains needs a compile of its own."""
    return (*parts, *[parts[0]] * (MAX_DOMAINS - len(parts)))


def _numbers_in(values: Sequence[str], texts: Sequence[str], missing: int) -> list[int]:
    exact = {value: number for number, value in enumerate(values)}
    folded = {value.casefold(): number for value, number in exact.items()}
    return [exact.get(text, folded.get(text.casefold(), missing)) for text in texts]


@kernel
def skip_lanes(count: int, phases: tuple[Ints, ...]) -> None:
    """Leave all dialogues out of every lane."""
    for lane in range(count):
        phase = phases[lane]
        for row in range(len(phase)):
            phase[row] = SKIP


@kernel
def shared_value(crossings: Crossings, lane: Lane, slot: int, value: int) -> int:
    """Only constraints have values in the shared vocabulary, so any other fact is 0 there."""
    if value < 0:
        return value
    return int(crossings.to_shared[lane.first_value[slot] + value]) if has(lane.constraints, slot) else 0


@kernel
def shared_slots(lane: Lane, slots: int) -> int:
    """A set of the lane's slots, as one of shared slots."""
    shared = 0
    while slots:
        shared |= bit(lane.shared_slot[lowest(slots)])
        slots ^= bit(lowest(slots))
    return shared


@kernel
def share_act(crossings: Crossings, topic: int, act: SystemAct, shared: SystemAct) -> int:
    """Write the act of the lane `topic` in the shared vocabulary, and return its types."""
    types = shared.count = 0
    for index in range(act.count):
        item = act.items[index]
        types |= bit(item.type)
        if item.slot == NO_SLOT or topic == WHICH_LANE:
            add(shared, item.type, item.slot, item.value)
        else:
            lane = crossings.lanes[topic]
            add(shared, item.type, lane.shared_slot[item.slot], shared_value(crossings, lane, item.slot, item.value))
    return types


@kernel
def note_settled(crossings: Crossings, lane: Lane, wanted: Wanted, entity: int, settled: Ints) -> None:
    """By link, keep the value that would carry over from this lane now. Each side does so from what it knows."""
    for number in range(lane.first_link, lane.end_link):
        link = crossings.links[number]
        slot = link.source_slot
        value = entity if slot == NAME else wanted.value[slot] if has(wanted.slots, slot) else NO_VALUE
        settled[number] = crossings.carried[link.first_value + value] if value >= 0 else NO_VALUE
