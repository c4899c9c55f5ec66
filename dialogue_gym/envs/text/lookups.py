"""What the system's lookups found, as text."""

from typing import Any

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.act import Act, Item
from dialogue_gym.acts.coded import NAME, NONE, SystemAct
from dialogue_gym.compiled.bits import bit, has, members_of
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Ints, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import NO_ENTITY, Database, Ontology, Wanted, find
from dialogue_gym.domains.sets.acts import WHICH_DOMAIN, under
from dialogue_gym.domains.sets.coded import NO_LANE, WHICH_LANE
from dialogue_gym.system.routing.side import RoutedSystem
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.state import SystemState

MOST_COUNTED = 100
_NO_SEARCH = -1
_REMEMBERED = 10_000


class Lookups:
    """Keeps how many entities fit each row's latest act, and describes the entity on offer."""

    def __init__(self, side: SystemSide) -> None:
        self._side, self.codec = side, Codec(side.domain)
        self._counts = np.zeros(side.size, np.int64)
        self._wanted, self._found = allocate(Wanted, 1), np.zeros(MOST_COUNTED + 1, np.int32)
        self._described: dict[tuple[int, int], str] = {}
        self.state = (self._counts,)

    def count(self, resumed: bool = False) -> None:
        """Call between acting and listening, while the system still has the offer before.

        In a `resumed` dialogue that offer is lost, so any that states a constraint counts as new.
        """
        side, scratch = self._side, (self._wanted, self._found)
        _count(tuple(side.db), resumed, side.phase, side.calendars, side.systems, side.acts, *scratch, self._counts)

    def lines(self, row: int) -> list[str]:
        """The system's act, the number of matches after a search, and all that is known of the latest offer."""
        start = int(self._side.calendars["start"][row])
        return [
            f"System: {self.codec.decode(self._side.acts[row], False, start)}",
            *self.matches(row),
            *self.last_offer(row, start),
        ]

    def matches(self, row: int) -> list[str]:
        if (count := int(self._counts[row])) == _NO_SEARCH:
            return []
        return [f"Matches: {count}" if count <= MOST_COUNTED else f"Matches: more than {MOST_COUNTED}"]

    def last_offer(self, row: int, start: int = 0, label: str = "Last offer") -> list[str]:
        if (offered := int(self._side.systems["offered"][row])) == NO_ENTITY:
            return []
        if (offered, start) not in self._described:
            if len(self._described) == _REMEMBERED:
                self._described.clear()
            self._described[offered, start] = self._describe(row, offered)
        return [f"{label}: {self._described[offered, start]}"]

    def _describe(self, row: int, entity: int) -> str:
        return ", ".join(argument(*fact) for fact in facts_of(self.codec, self._side.calendars[row], entity))


class RoutedLookups:
    """The same for several domains. The last offer in each stays in view, as a user may come back to it."""

    def __init__(self, system: RoutedSystem) -> None:
        self._system, self._names = system, list(system.domain.domains)
        self._lanes = [Lookups(lane) for lane in system.lanes]
        self.state = tuple(member for lane in self._lanes for member in lane.state)

    def count(self, resumed: bool = False) -> None:
        system = self._system
        for number in set(system.topics[system.phase != SKIP].tolist()) - {NO_LANE, WHICH_LANE}:
            if resumed:
                system.lanes[number].phase[:] = system.phase * (system.topics == number)
            self._lanes[number].count(resumed)

    def lines(self, row: int) -> list[str]:
        system, topic = self._system, int(self._system.topics[row])
        act = WHICH_DOMAIN if topic == WHICH_LANE else self._lanes[max(topic, 0)].codec.decode(system.acts[row], False)
        lines = [f"System: {under(self._names[topic], act) if topic >= 0 else act}"]
        lines += self._lanes[topic].matches(row) if topic >= 0 else []
        for lane in members_of(system.routers["started"][row]):
            lines += self._lanes[lane].last_offer(row, label=f"Last offer ({self._names[lane]})")
        return lines


def facts_of(codec: Codec, calendar: CodedCalendar, entity: int) -> list[tuple[str, str]]:
    """Each slot in which the entity has a value, with that value. A slot comes once for each of its values."""
    domain = codec.domain
    cells = calendar["cells"] if domain.traits.has_calendar else domain.cells
    more = domain.more_cells[domain.more_cells[:, 0] == entity, 1:].tolist()
    facts = sorted([[NAME, entity], *more, *([n, v] for n, v in enumerate(cells[entity].tolist()) if n != NAME)])
    return [
        (domain.slots[slot].name, str(codec.value_text(slot, value, int(calendar["start"]))))
        for slot, value in facts
        if value >= 0 and slot not in (domain.booking_slot, domain.reference_slot, domain.named_slot)
    ]


def argument(slot: str | None, value: str | None = None) -> str:
    """`food=thai` or `food`, quoted where the notation needs it."""
    return str(Act([Item("inform", slot, value)])).removeprefix("inform(").removesuffix(")")


@stage
def _count(
    arrays: tuple[Any, ...],
    resumed: bool,
    phase: Ints,
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    acts: Array[SystemAct],
    scratch: Array[Wanted],
    found: Ints,
    counts: Ints,
) -> None:
    """Where an act makes a new offer or says that there is none, count the entities with all the values it states."""
    db, wanted = Database(*arrays), scratch[0]
    for row in range(len(phase)):
        if phase[row] != SKIP:
            named = _stated(db.ontology, acts[row], wanted)
            is_new = wanted.slots != 0 if resumed else named != systems[row].offered
            searched = named == NONE or (named >= 0 and is_new)
            searched &= named == NONE or not wanted.slots & db.ontology.bounded  # an offer does not repeat a bound
            counts[row] = find(db, calendars[row], wanted, 0, found) if searched else _NO_SEARCH


@kernel
def _stated(ontology: Ontology, act: SystemAct, wanted: Wanted) -> int:
    """Fill `wanted` with the act's values for constraints, and return the name that it gives."""
    wanted.slots, named = 0, NO_ENTITY
    for index in range(act.count):
        item = act.items[index]
        if item.type == coded.INFORM and item.slot == NAME:
            named = item.value
        elif item.type == coded.INFORM and item.value >= 0 and has(ontology.constraints, item.slot):
            wanted.slots |= bit(item.slot)
            wanted.value[item.slot] = item.value
    return named
