"""The round bounds that users want, and how they give way when nothing matches."""

from dialogue_gym.acts.coded import NO_VALUE
from dialogue_gym.compiled.bits import bit, has
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Ints
from dialogue_gym.compiled.rng import Rng, uniform
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Database, Wanted, find, holds, is_bound
from dialogue_gym.tasks.state import Mind

_SLACK = 0.5  # the chance that a bound is yet another round step away from the entity's amount


@kernel
def wish_for(db: Database, rng: Rng, entity: int, slot: int) -> int:
    """What a user who is after this entity asks for: its value, or a round bound that it meets."""
    value = int(db.cells[entity, slot])
    if value < 0 or not has(db.ontology.bounded, slot):
        return value
    own = db.rows[db.ontology.first_row[slot] + value]
    if own.ceiling < 0 and own.floor < 0:
        return value
    from_above = own.floor < 0 or (own.ceiling >= 0 and uniform(rng) < 0.5)
    if own.ceiling >= 0 and own.floor >= 0 and _is_idle(db, slot, own.ceiling) != _is_idle(db, slot, own.floor):
        from_above = _is_idle(db, slot, own.floor)
    value = int(own.ceiling if from_above else own.floor)
    while not _is_idle(db, slot, value) and not _is_idle(db, slot, _looser(db, slot, value)) and uniform(rng) < _SLACK:
        value = _looser(db, slot, value)
    return value


@kernel
def loosened(db: Database, calendar: CodedCalendar, wanted: Wanted, slot: int, found: Ints) -> int:
    """The nearest round bound past the one in `wanted` with which something matches, or NO_VALUE."""
    wanted.slots |= bit(slot)
    value = _looser(db, slot, wanted.value[slot])
    while value != NO_VALUE:
        wanted.value[slot] = value
        if find(db, calendar, wanted, 0, found):
            break
        value = _looser(db, slot, value)
    wanted.slots &= ~bit(slot)
    return value


@kernel
def tighten(db: Database, calendar: CodedCalendar, wanted: Wanted, slot: int, found: Ints) -> None:
    """Move a round bound until nothing matches, and no further, or a train might have to arrive before it leaves."""
    while find(db, calendar, wanted, 0, found):
        old = wanted.value[slot]
        for value in range(max(old - 1, 0), min(old + 2, db.ontology.wish_count[slot])):
            if _looser(db, slot, value) == old:
                wanted.value[slot] = value
        if wanted.value[slot] == old:
            return


@kernel
def changes_nothing(db: Database, calendar: CodedCalendar, mind: Mind, slot: int, value: int) -> bool:
    """Whether it is a bound that the offer meets. Who changes a bound wants something cheaper, say, or later."""
    is_on_offer = mind.fits and 0 <= mind.entity < db.ontology.entity_count
    return is_on_offer and is_bound(db, slot, value) and holds(db, calendar, mind.entity, slot, value)


@kernel
def _looser(db: Database, slot: int, bound: int) -> int:
    row = db.rows[db.ontology.first_row[slot] + bound]
    return int(max(row.ceiling, row.floor))


@kernel
def _is_idle(db: Database, slot: int, bound: int) -> bool:
    """Whether it is the loosest, which every amount meets."""
    return _looser(db, slot, bound) == NO_VALUE
