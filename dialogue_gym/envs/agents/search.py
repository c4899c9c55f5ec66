"""The tool `search`."""

from typing import Any

import numpy as np

from dialogue_gym.acts.coded import DONTCARE, NAME
from dialogue_gym.compiled.bits import mask_of
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Array, Ints, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import NO_ENTITY, Database, Wanted, find, next_match
from dialogue_gym.envs.agents.speaking import ActWriter, Pairs
from dialogue_gym.envs.agents.tools import MATCHES_SHOWN
from dialogue_gym.envs.text.lookups import MOST_COUNTED, facts_of
from dialogue_gym.errors import InputError


class Search:
    """Finds what the built-in actions would offer, in the same order. It reaches the first `MOST_COUNTED` matches."""

    def __init__(self, writer: ActWriter, db: Database) -> None:
        self._writer, self._db = writer, tuple(db)
        self._wanted, self._found = allocate(Wanted, 1), np.zeros(MOST_COUNTED + 1, np.int32)

    def entities(self, wishes: Pairs) -> list[int]:
        """One more than `MOST_COUNTED` at most. A wish may also be a name."""
        numbered = {self._writer.wish(slot, value, or_name=True) for slot, value in wishes}
        if len(dict(numbered)) < len(numbered):
            raise InputError("a search takes one value for each slot")
        wanted = {slot: value for slot, value in numbered if value != DONTCARE}
        named = wanted.pop(NAME, NO_ENTITY)
        self._wanted["slots"][0] = mask_of(wanted)
        self._wanted["value"][0, list(wanted)] = list(wanted.values())
        count = _list_matches(self._db, named, self._writer.calendars, self._wanted, self._found)
        return self._found[:count].tolist()

    def result(self, wishes: Pairs, skip: int = 0) -> dict[str, Any]:
        """How many there are, and all that is known of a few."""
        entities = self.entities(wishes)
        count = len(entities) if len(entities) <= MOST_COUNTED else f"more than {MOST_COUNTED}"
        shown = entities[:MOST_COUNTED][skip : skip + MATCHES_SHOWN]
        codec, calendar = self._writer.codec, self._writer.calendars[0]
        return {"count": count, "matches": [by_slot(facts_of(codec, calendar, entity)) for entity in shown]}


def by_slot(pairs: Pairs) -> dict[str, Any]:
    """Each slot's value, or a list where it has several."""
    listed: dict[str, list[str]] = {}
    for slot, value in pairs:
        listed.setdefault(slot, []).append(value)
    return {slot: values if values[1:] else values[0] for slot, values in listed.items()}


@stage
def _list_matches(
    arrays: tuple[Any, ...], named: int, calendars: Array[CodedCalendar], scratch: Array[Wanted], found: Ints
) -> int:
    db, calendar, wanted = Database(*arrays), calendars[0], scratch[0]
    if named != NO_ENTITY:
        is_listed = named < db.ontology.entity_count
        return 1 if is_listed and find(db, calendar, wanted, named, found[:1]) and found[0] == named else 0
    entity = NO_ENTITY
    for count in range(len(found)):
        entity = next_match(db, calendar, wanted, entity + 1, found[count : count + 1])
        if entity == NO_ENTITY or (count > 0 and entity == found[0]):
            return count
        found[count] = entity
    return len(found)
