"""How likely a user is to want a value, going by the entities that meet the rest of the goal."""

from functools import lru_cache

import numpy as np

from dialogue_gym.compiled.bits import bit_if, members_of, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Ints
from dialogue_gym.domains.coded.calendar import HALF_DAYS, CodedCalendar
from dialogue_gym.domains.coded.database import Ontology, encode_domain
from dialogue_gym.domains.domain import Domain

COUNTED_ENTITIES = 4096  # of a larger table, an even sample of this size is counted
UNINFORMED = 0.5  # the share of a prior that is even over the values, as users also want what the table lacks


@lru_cache(maxsize=8)
def holders_of(domain: Domain) -> Ints:
    """A set of entities as words of bits, for each row of `Database.rows`: all of them, then each value's."""
    db = encode_domain(domain)
    entities = int(db.ontology["entity_count"])
    stride = max(1, -(-entities // COUNTED_ENTITIES))
    rows = np.repeat(np.arange(len(db.rows)), np.where(db.rows["is_bound"], 0, db.rows["end"] - db.rows["start"]))
    places, skipped = np.divmod(db.postings[: len(rows)].astype(np.int64), stride)
    rows, places = rows[skipped == 0], places[skipped == 0]
    holders = np.zeros((len(db.rows), places.max(initial=0) // 64 + 1), np.int64)
    np.bitwise_or.at(holders, (rows, places // 64), 1 << places % 64)
    for slot in members_of(db.ontology["bounded"]):  # an entity has one amount, so a bound's are a difference of sums
        first, count = db.ontology["first_row"][slot], db.ontology["value_count"][slot]
        own, sums = db.rows[first : first + count], np.bitwise_xor.accumulate(holders[first : first + count])
        holders[first : first + count] = sums[own["high"]] ^ sums[own["low"] - 1]
    return holders


@kernel
def keep_all(holders: Ints, entities: Ints) -> int:
    """Make `entities` the set of all, and return their number."""
    count = 0
    for word in range(len(entities)):
        entities[word] = holders[0, word]
        count += size(entities[word])
    return count


@kernel
def keep_holders(
    ontology: Ontology, calendar: CodedCalendar, holders: Ints, slot: int, value: int, entities: Ints
) -> int:
    """Keep those of `entities` that have the value, and return their number."""
    if ontology.traits.has_calendar:
        for half_day in range(HALF_DAYS):
            entities[0] &= ~bit_if(calendar.cells[half_day, slot] != value, half_day)
        return size(entities[0])
    count, row = 0, ontology.first_row[slot] + value
    for word in range(len(entities)):
        entities[word] &= holders[row, word]
        count += size(entities[word])
    return count


@kernel
def lift_of(having: int, among: int, values: int) -> float:
    """The prior of a value that `having` of `among` entities have, over an even share of the slot's `values`.

    One more entity, as likely to have any value, smooths small counts.
    """
    return UNINFORMED + (1 - UNINFORMED) * (having * values + 1) / (among + 1)
