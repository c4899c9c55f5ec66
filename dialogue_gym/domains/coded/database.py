"""A domain as arrays, and finding the entities that meet some constraints."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from dialogue_gym.acts.coded import NO_VALUE
from dialogue_gym.acts.kinds import Count, Index, SlotSet, Value
from dialogue_gym.compiled.bits import bit, has, lowest, mask_of, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Int32, Ints, Record, allocate, boxed, compile_boxed_property
from dialogue_gym.domains.bounds.scale import Scale, scale_of, wished_values
from dialogue_gym.domains.coded.calendar import HALF_DAYS, CodedCalendar, half_days_with
from dialogue_gym.domains.domain import MAX_SLOTS, Domain
from dialogue_gym.domains.traits import Traits

NO_ENTITY = -1
OPTION, FINAL, REFUSED = range(3)  # the values of a booking slot; only a booking with details can be refused
_BITSET_SHARE = 256  # a value gets a bitset if one entity in this many has it, which bounds their memory


class Ontology(Record):
    traits: Annotated[Traits, [(name, "u1") for name in Traits._fields]]
    slot_count: Count
    entity_count: Count
    max_turns: Count
    first_goal_entity: Index  # `Database.postings` ends with the entities that goals are drawn from
    goal_entity_count: Count
    constraints: SlotSet
    requestable: SlotSet
    required: SlotSet
    defaulted: SlotSet
    parents: SlotSet  # others depend on their values
    multivalued: SlotSet  # an entity can hold a value that is not its cell's: a further one, or a bound
    bounded: SlotSet  # searched by a bound
    times: SlotSet  # those of them that hold times of day
    booking: SlotSet  # the booking slot, in a task that books
    named: SlotSet  # the constraint that names an entity, if there is one
    # Of a booking with details
    details: SlotSet  # constraints that every entity meets
    flexible: SlotSet
    reference: SlotSet
    refused: float
    first_free: Index  # of the table of what is free in `Database.postings`, or 0 if there is none
    # Per slot
    value_count: Annotated[Array[Count], MAX_SLOTS]
    wish_count: Annotated[Array[Count], MAX_SLOTS]  # of its first values, which simulated users want
    first_row: Annotated[Array[Index], MAX_SLOTS]  # of its values in `Database.rows`
    default: Annotated[Array[Value], MAX_SLOTS]
    weight: Annotated[Array[float], MAX_SLOTS]


# One value of a constraint slot: the range of `postings` that lists its entities, and the slots that it rules out.
# A bound lists every entity, as row 0 does. Its bitset has those that meet it or, unless it is round, all.
class IndexRow(Record):
    start: Index
    end: Index
    bitset: Index
    first_word: Int32
    end_word: Int32
    rules_out: SlotSet
    # In a slot that is searched by a bound
    low: Value  # the entities' own values from `low` to `high` meet it
    high: Value
    ceiling: Value  # the tightest round bound from above that is looser than this value, or NO_VALUE
    floor: Value  # the same from below
    is_bound: Int32  # these two flags are wide enough to leave no padding, as saved states hash the index's bytes
    latest_first: Int32  # it bounds a time from above


# Wanted values, for the set `slots`. `bitsets` is scratch space for `find`.
class Wanted(Record):
    slots: SlotSet
    value: Annotated[Array[Value], MAX_SLOTS]
    bitsets: Annotated[Array[Int32], MAX_SLOTS]


class Database(NamedTuple):
    """The stages of a turn take it as a plain tuple, which numba reads a microsecond sooner."""

    boxed_ontology: Array[Ontology]
    cells: Ints  # (entities, slots)
    rows: Array[IndexRow]  # row 0 lists every entity
    postings: Ints
    bitsets: Ints  # (common values, words)

    @property
    def ontology(self) -> Ontology:
        return self.boxed_ontology[0]


compile_boxed_property(Database, "ontology")


@lru_cache(maxsize=8)
def encode_domain(domain: Domain) -> Database:
    """The ontology as a record, and the table with an index of each constraint value's entities."""
    ontology = _encode_ontology(domain)
    entities, names = int(ontology["entity_count"]), domain.slot_names
    index = allocate(IndexRow, 1 + sum(len(slot.values) for slot in domain.slots if slot.constraint))
    rows, holders = [np.zeros(entities, np.int64)], [np.arange(entities)]
    for number, slot in enumerate(domain.slots):
        if slot.constraint:
            filled = np.flatnonzero(domain.cells[:, number] >= 0)
            more = domain.more_cells[domain.more_cells[:, 1] == number]
            rows.append(ontology["first_row"][number] + np.concatenate([domain.cells[filled, number], more[:, 2]]))
            holders.append(np.concatenate([filled, more[:, 0]]))
        if slot.only_with and domain.slots[parent := names.index(slot.only_with[0])].constraint:
            others = np.flatnonzero([value not in slot.only_with[1] for value in domain.slots[parent].values])
            index["rules_out"][ontology["first_row"][parent] + others] |= bit(number)
            ontology["parents"] |= bit(parent)
    row, holder = np.concatenate(rows), np.concatenate(holders)
    counts = np.bincount(row, minlength=len(index))
    index["end"] = np.cumsum(counts)
    index["start"] = index["end"] - counts
    common = (counts * _BITSET_SHARE >= max(entities, 1)) & (not domain.traits.has_calendar)
    common[0] = False
    index["bitset"] = np.where(common, np.cumsum(common) - 1, -1)
    bitsets = np.zeros((common.sum(), (entities + 63) // 64), np.int64)
    dense = common[row]
    np.bitwise_or.at(bitsets, (index["bitset"][row[dense]], holder[dense] // 64), 1 << (holder[dense] % 64))
    postings = (np.sort(row << 32 | holder) & 0xFFFFFFFF).astype(np.int32)
    index["first_word"][common] = postings[index["start"][common]] // 64
    index["end_word"][common] = postings[index["end"][common] - 1] // 64 + 1
    for number, slot in enumerate(domain.slots):
        if scale := scale_of(slot):
            own_rows = index[ontology["first_row"][number] :][: len(slot.values)]
            bitsets = np.concatenate([bitsets, _index_bounds(scale, domain.cells[:, number], len(bitsets), own_rows)])
    drawable = goal_entities(domain)
    ontology["first_goal_entity"], ontology["goal_entity_count"] = len(postings), len(drawable)
    postings = np.concatenate([postings, drawable])
    if domain.booking.free:
        ontology["first_free"] = len(postings)
        postings = np.concatenate([postings, _free_table(domain, len(postings))])
    return Database(boxed(ontology), np.array(domain.cells, np.int32, order="C"), index, postings, bitsets)


def _index_bounds(scale: Scale, cells: Ints, first_bitset: int, rows: Array[IndexRow]) -> Ints:
    """Fill in the rows of a slot that is searched by a bound, and return the bitsets that they need."""
    spans, rounds, words = list(map(scale.span, scale.limits)), scale.round_bounds, (len(cells) + 63) // 64
    rows["low"], rows["high"] = [span.start for span in spans], [span.stop - 1 for span in spans]
    signs = np.array([limit.sign[:1] for limit in scale.limits])
    bounds = np.flatnonzero(signs != "")
    rows["is_bound"], rows["latest_first"] = signs != "", (signs == "<") & scale.is_time
    rows["start"][bounds], rows["end"][bounds], rows["end_word"][bounds] = 0, len(cells), words
    rows["bitset"][bounds] = first_bitset + np.minimum(bounds, len(rounds))
    upper = sum(bound.sign == "<=" for bound in rounds)  # these come first, and both runs rise
    sizes = [bound.size for bound in rounds]
    ceilings, floors = [], []
    for sign, amount in scale.limits:
        above = (bisect_right if sign == "<=" else bisect_left)(sizes, amount, 0, upper)
        below = (bisect_left if sign == ">=" else bisect_right)(sizes, amount, upper) - 1
        ceilings.append(above if above < upper and sign[:1] != ">" else NO_VALUE)
        floors.append(below if below >= upper and sign[:1] != "<" else NO_VALUE)
    rows["ceiling"], rows["floor"] = ceilings, floors
    bitsets, meeting = np.zeros((len(rounds) + 1, words), np.int64), np.zeros(64 * words, np.bool_)
    for bitset, span in zip(bitsets, [*spans[: len(rounds)], scale.own], strict=True):
        meeting[: len(cells)] = (cells >= span.start) & (cells < span.stop)
        bitset[:] = np.packbits(meeting, bitorder="little").view("<i8")
    return bitsets


def _free_table(domain: Domain, start: int) -> Ints:
    """Where each entity's rows begin, where the last one's end, and then the details of all rows."""
    free, entities = np.array(sorted(domain.booking.free)), len(domain.cells)
    rows_before = np.searchsorted(free[:, 0], np.arange(entities + 1))
    offsets = start + entities + 1 + rows_before * len(domain.booking.details)
    return np.concatenate([offsets, free[:, 1:].ravel()]).astype(np.int32)


def goal_entities(domain: Domain) -> Ints:
    """Those with values enough for the smallest goal. Where none has, those that come nearest."""
    filled, slots = domain.cells >= 0, domain.slots
    complete = filled[:, [slot.required and not slot.only_with for slot in slots]].all(1)
    optional = filled[:, [slot in domain.search_slots and not slot.required for slot in slots]].sum(1)
    merit = np.minimum(optional, domain.goals.constraints[0]) + MAX_SLOTS * complete
    merit[[row[0] for row in domain.booking.free]] += 2 * MAX_SLOTS  # nobody can book the others
    return np.flatnonzero(merit == merit.max(initial=0)).astype(np.int32)


def _encode_ontology(domain: Domain) -> Ontology:
    ontology, slots = allocate(Ontology), domain.slots
    ontology["traits"] = tuple(domain.traits)
    ontology["booking"] = 0 if domain.booking_slot is None else bit(domain.booking_slot)
    ontology["named"] = 0 if domain.named_slot is None else bit(domain.named_slot)
    ontology["reference"] = 0 if domain.reference_slot is None else bit(domain.reference_slot)
    details = {name: domain.slot_names.index(name) for name in domain.booking.details}
    ontology["details"], ontology["refused"] = mask_of(details.values()), domain.booking.refused
    ontology["flexible"] = mask_of(slot for name, slot in details.items() if name not in domain.booking.fixed)
    ontology["slot_count"], ontology["max_turns"] = len(slots), domain.max_turns
    ontology["entity_count"] = HALF_DAYS if domain.traits.has_calendar else len(domain.cells)
    ontology["constraints"] = mask_of(number for number, slot in enumerate(slots) if slot.constraint)
    ontology["requestable"] = mask_of(number for number, slot in enumerate(slots) if slot.requestable)
    ontology["required"] = mask_of(number for number, slot in enumerate(slots) if slot.required)
    ontology["defaulted"] = mask_of(number for number, slot in enumerate(slots) if slot.default is not None)
    scales = {number: scale for number, slot in enumerate(slots) if (scale := scale_of(slot))}
    ontology["bounded"], ontology["times"] = mask_of(scales), mask_of(n for n in scales if scales[n].is_time)
    ontology["multivalued"] = mask_of(np.unique(domain.more_cells[:, 1])) | ontology["bounded"]
    row = 1
    for number, slot in enumerate(slots):
        ontology["value_count"][number], ontology["weight"][number] = len(slot.values), slot.weight
        ontology["default"][number] = NO_VALUE if slot.default is None else slot.values.index(slot.default)
        ontology["first_row"][number], ontology["wish_count"][number] = row, len(wished_values(slot))
        row += len(slot.values) * slot.constraint
    ontology["value_count"][0] = max(len(slots[0].values), ontology["entity_count"])
    return ontology


@kernel
def cell(db: Database, calendar: CodedCalendar, entity: int, slot: int) -> int:
    """The entity's value, or its first where it has several."""
    if db.ontology.traits.has_calendar:
        return int(calendar.cells[entity, slot])
    return int(db.cells[entity, slot])


@kernel
def holds(db: Database, calendar: CodedCalendar, entity: int, slot: int, value: int) -> bool:
    """Whether the value is the entity's, or one of them, or a bound that it meets."""
    if cell(db, calendar, entity, slot) == value:
        return True
    if value < 0 or not has(db.ontology.multivalued, slot):
        return has(db.ontology.details, slot)
    row = db.rows[db.ontology.first_row[slot] + value]
    if row.is_bound:
        return row.low <= cell(db, calendar, entity, slot) <= row.high
    if row.bitset >= 0:
        return has(db.bitsets[row.bitset, entity >> 6], entity & 63)
    at = _first_posting(db.postings, row, entity)
    return at < row.end and db.postings[at] == entity


@kernel
def is_bound(db: Database, slot: int, value: int) -> bool:
    """Whether the value is a bound, such as `<=20`."""
    return value >= 0 and has(db.ontology.bounded, slot) and db.rows[db.ontology.first_row[slot] + value].is_bound != 0


@kernel
def implies(db: Database, slot: int, said: int, wanted: int) -> bool:
    """Whether an entity of which the first value is true has the second, as 18 meets `<=20`."""
    if said == wanted or said < 0 or wanted < 0 or not has(db.ontology.bounded, slot):
        return said == wanted
    inner, outer = db.rows[db.ontology.first_row[slot] + said], db.rows[db.ontology.first_row[slot] + wanted]
    return outer.low <= inner.low <= inner.high <= outer.high


@kernel
def unmet(db: Database, calendar: CodedCalendar, entity: int, wanted: Wanted) -> int:
    """The set of wanted slots whose value the entity lacks."""
    missed, rest = 0, wanted.slots
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        if not holds(db, calendar, entity, slot, wanted.value[slot]):
            missed |= bit(slot)
    return missed


@kernel
def ruled_out(db: Database, wanted: Wanted) -> int:
    """The slots that do not apply to what is wanted, as stars do not to a bar."""
    slots, rest = 0, wanted.slots & db.ontology.parents
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        if wanted.value[slot] >= 0:
            slots |= db.rows[db.ontology.first_row[slot] + wanted.value[slot]].rules_out
    return slots


@kernel
def find(db: Database, calendar: CodedCalendar, wanted: Wanted, start: int, found: Ints) -> int:
    """Fill `found` with the available entities from `start` on that meet `wanted`, and return how many there are."""
    if db.ontology.traits.has_calendar:
        return _find_half_days(calendar, wanted, start, found)
    rarest, constraints, rest = db.rows[0], 0, wanted.slots & ~db.ontology.details
    first_word, end_word = start >> 6, db.bitsets.shape[1]  # a sorted table keeps each value to a few words
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        row = db.rows[db.ontology.first_row[slot] + wanted.value[slot]]
        if row.end - row.start <= rarest.end - rarest.start:
            rarest = row
        wanted.bitsets[constraints] = row.bitset
        constraints += 1
        first_word, end_word = max(first_word, int(row.first_word)), min(end_word, int(row.end_word))
    count = 0
    if rarest.bitset < 0:
        for at in range(_first_posting(db.postings, rarest, start), rarest.end):
            entity = db.postings[at]
            if not unmet(db, calendar, entity, wanted):
                found[count] = entity
                count += 1
                if count == len(found):
                    break
        return count
    # The rarest value has a bitset, so all of them have.
    compares = (wanted.slots & db.ontology.bounded) != 0
    for word in range(first_word, end_word):
        entities = db.bitsets[rarest.bitset, word]
        for constraint in range(constraints if entities else 0):
            entities &= db.bitsets[np.uint32(wanted.bitsets[constraint]), np.uint64(word)]  # unsigned is quicker
        while entities:
            entity = 64 * word + lowest(entities)
            entities ^= bit(lowest(entities))
            if entity >= start and not (compares and unmet(db, calendar, entity, wanted)):
                found[count] = entity
                count += 1
                if count == len(found):
                    return count
    return count


@kernel
def next_match(db: Database, calendar: CodedCalendar, wanted: Wanted, start: int, found: Ints) -> int:
    """The first match, or else NO_ENTITY. Where `start` is not 0, it is the one that follows entity `start - 1`.

    Matches go round in the table's order or, if a bound is wanted, in that of its slot. A time goes before any other
    such slot. `found` is scratch for one.
    """
    if not (find(db, calendar, wanted, start, found) or (start > 0 and find(db, calendar, wanted, 0, found))):
        return NO_ENTITY
    bounded = wanted.slots & db.ontology.bounded
    if bounded:
        times = bounded & db.ontology.times
        return _next_in_order(db, calendar, wanted, lowest(times if times else bounded), start - 1)
    return int(found[0])


@kernel
def _next_in_order(db: Database, calendar: CodedCalendar, wanted: Wanted, slot: int, last: int) -> int:
    """From the least amount up, or back from a time that must not be passed. Postings list entities by amount."""
    first_row = db.ontology.first_row[slot]
    bound = db.rows[first_row + wanted.value[slot]]
    begin, end = db.rows[first_row + bound.low].start, db.rows[first_row + bound.high].end
    step, at = (-1, begin) if bound.latest_first else (1, end - 1)
    if 0 <= last < db.ontology.entity_count and not unmet(db, calendar, last, wanted):
        at = _first_posting(db.postings, db.rows[first_row + db.cells[last, slot]], last)
    for _ in range(end - begin):
        at += step
        at = begin if at == end else end - 1 if at < begin else at
        if not unmet(db, calendar, db.postings[at], wanted):
            return int(db.postings[at])
    return NO_ENTITY


@kernel
def _find_half_days(calendar: CodedCalendar, wanted: Wanted, start: int, found: Ints) -> int:
    matching, rest = calendar.free & -bit(min(start, HALF_DAYS)), wanted.slots
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        matching &= half_days_with(calendar, slot, wanted.value[slot])
    count = min(size(matching), len(found))
    for at in range(count):
        found[at] = lowest(matching)
        matching ^= bit(lowest(matching))
    return count


@kernel
def _first_posting(postings: Ints, row: IndexRow, entity: int) -> int:
    low, high = row.start, row.end
    while entity > 0 and low < high:
        middle = (low + high) >> 1
        if postings[middle] < entity:
            low = middle + 1
        else:
            high = middle
    return low
