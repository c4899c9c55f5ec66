"""What must hold of any `Domain`, however it was made. Compiled code relies on it, as it checks no bounds."""

from collections import Counter
from collections.abc import Container

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT
from dialogue_gym.domains.booking import check_booking
from dialogue_gym.domains.bounds.scale import MAX_ROUND_BOUNDS, SIGNS, scale_of, scale_values
from dialogue_gym.domains.domain import EMPTY_CELL, MAX_ENTITIES, MAX_SLOTS, MAX_VALUES, NAME_SLOT, Domain, Slot
from dialogue_gym.domains.language.templates import check_templates
from dialogue_gym.domains.language.wordings import check_wordings
from dialogue_gym.errors import InputError, unknown

MAX_WORDING_LENGTH = 500
_SCHEDULE_SLOTS = {"week": 3, "day of week": 7, "day of month": 31, "month": 12, "half of the day": 2, "booking": 2}


def check_slot_count(count: int, source: str) -> None:
    """Refuse more slots than a bit set can hold."""
    if count > MAX_SLOTS:
        raise InputError(f"{source}: slots: {count} slots with the name, but the limit is {MAX_SLOTS}; remove some")


def check_value_count(count: int, place: str) -> None:
    """Refuse a constraint with too many values, and say what to do about it."""
    if count > MAX_VALUES:
        raise InputError(
            f"{place}: {count:,} values, but a constraint may have {MAX_VALUES:,}; group them, or make the slot "
            "requestable only"
        )


def check_domain(domain: Domain, source: str) -> None:
    """Refuse a domain that the kernels could not run safely. Messages begin with `source`."""
    check_slot_count(len(domain.slots), source)
    if not domain.slots or domain.slots[0].name != NAME_SLOT:
        raise InputError(f"{source}: slots: the first slot must be called {NAME_SLOT!r}")
    slots = {slot.name: slot for slot in domain.slots}
    if len(slots) < len(domain.slots) or not all(map(str.strip, slots)):
        raise InputError(f"{source}: slots: every slot needs a name of its own")
    for slot in domain.slots:
        _check_slot(slot, f"{source}: slots.{slot.name}")
        _check_dependency(slot, slots, f"{source}: slots.{slot.name}.only_with")
    names = domain.slots[0]
    if names.constraint or names.requestable or names.only_with:
        raise InputError(f"{source}: slots.{NAME_SLOT}: every offer gives the name, so it takes no role; remove it")
    _check_cells(domain, source)
    check_wordings(domain, source)
    check_templates(domain, source)
    _check_synonyms(domain, slots, source)
    for act, wordings in domain.wordings.items():
        _check_texts(wordings, f"{source}: wordings.{act}")
    if domain.traits.has_calendar:
        _check_schedule(domain, source)
    check_booking(domain, source)
    if domain.traits.books and not domain.traits.has_details:
        _check_stages(domain.slots[-1], source)


def check_goals_possible(domain: Domain, source: str, listed: Container[str] = ()) -> None:
    """Goals are drawn from entities, so a domain with a table must have something to want and someone to have it.

    A slot whose values are `listed` in the domain's file may be empty in every row, as long as another is not.
    """
    filled = domain.cells != EMPTY_CELL
    any_filled = filled[:, [slot in domain.search_slots for slot in domain.slots]].any()
    for slot, used in zip(domain.slots, filled.any(axis=0), strict=True):
        if slot in domain.search_slots and not used and not (any_filled and slot.name in listed):
            raise InputError(f"{source}: slots.{slot.name}: no entity has a value; fill its column, or remove the slot")
    if not domain.search_slots and domain.goals.named < 1:
        raise InputError(f"{source}: slots: the user has nothing to want; add 'constraint: true' to a slot")
    if domain.traits.objectives_first and not any(slot.requestable for slot in domain.slots):
        raise InputError(f"{source}: slots: a query needs something to ask for; add 'requestable: true' to a slot")
    if domain.traits.objectives_first and domain.goals.requests[0] < 1:
        raise InputError(f"{source}: goals.requests: a query asks for at least one thing; write [1, 2], for example")
    required = [slot.required and not slot.only_with for slot in domain.slots]
    if not filled[:, required].all(axis=1).any():
        raise InputError(f"{source}: slots: no entity has a value in every required slot; require fewer")


def _check_slot(slot: Slot, place: str) -> None:
    if slot.bound or slot.unit:
        _check_bound(slot, place)
    elif slot.constraint:
        check_value_count(len(slot.values), place)
    distinct = set(slot.values)
    if len(distinct) < len(slot.values):
        raise InputError(f"{place}.values: {Counter(slot.values).most_common(1)[0][0]!r} appears twice; remove one")
    if reserved := distinct & ({DONTCARE_TEXT, NONE_TEXT} if slot.name == NAME_SLOT else {DONTCARE_TEXT}):
        raise InputError(f"{place}.values: {min(reserved)!r} has its own meaning in acts; remove it")
    if (slot.required or slot.default is not None) and not slot.constraint:
        raise InputError(f"{place}: only a constraint can be required or have a default; add 'constraint: true'")
    if slot.default is not None and slot.default not in distinct:
        raise InputError(f"{place}.default: {unknown('value', slot.default, slot.values)}")


def _check_bound(slot: Slot, place: str) -> None:
    if not (scale := scale_of(slot)):
        raise InputError(f"{place}.unit: only a slot with a 'bound' has this; add one, or remove it")
    if not slot.constraint:
        raise InputError(f"{place}.bound: only a constraint is searched by; add 'constraint: true', or remove it")
    if slot.default is not None:
        raise InputError(f"{place}.default: a slot with a 'bound' has none; remove it")
    check_value_count(len(scale.amounts), place)
    bounds, amounts = scale.round_bounds, sorted(set(scale.amounts))
    signs = SIGNS.get(str(slot.bound), ())
    is_whole = amounts and len(bounds) <= MAX_ROUND_BOUNDS and {bound.sign for bound in bounds} == set(signs)
    if not is_whole or slot.values != scale_values(sorted(bounds), amounts, scale.is_time):
        raise InputError(f"{place}.values: not those of a slot with a bound; load the domain from its file and table")


def _check_dependency(slot: Slot, slots: dict[str, Slot], place: str) -> None:
    if slot.only_with is None:
        return
    parent, wanted = slot.only_with
    if parent not in slots:
        raise InputError(f"{place}: {unknown('slot', parent, slots)}")
    if not slots[parent].constraint:
        raise InputError(f"{place}: {parent!r} must be a constraint; add 'constraint: true' to it")
    if slots[parent].bound:
        raise InputError(f"{place}: {parent!r} has a 'bound', so no slot can depend on its values")
    if not wanted:
        raise InputError(f"{place}: list at least one value of {parent!r}")
    if missing := set(wanted).difference(slots[parent].values):
        raise InputError(f"{place}.{parent}: {unknown('value', min(missing), slots[parent].values)}")
    ancestor = slot
    for _ in slots:
        if ancestor.only_with is None or ancestor.only_with[0] not in slots:
            return
        ancestor = slots[ancestor.only_with[0]]
    raise InputError(f"{place}: slots depend on each other in a circle; remove one only_with")


def _check_synonyms(domain: Domain, slots: dict[str, Slot], source: str) -> None:
    for name, other_words in domain.synonyms.items():
        if name not in slots:
            raise InputError(f"{source}: synonyms: {unknown('slot', name, slots)}")
        place, values = f"{source}: slots.{name}", slots[name].values
        if missing := set(other_words).difference(values, ("", DONTCARE_TEXT)):
            raise InputError(f"{place}.synonyms: {unknown('value', min(missing), values)}")
        for value, words in other_words.items():
            _check_texts(words, f"{place}.synonyms.{value}" if value else f"{place}.called")


def _check_texts(texts: tuple[str, ...], place: str) -> None:
    if not texts or not all(0 < len(text.strip()) <= MAX_WORDING_LENGTH for text in texts):
        raise InputError(f"{place}: list one or more texts, each of 1 to {MAX_WORDING_LENGTH} characters")


def _check_cells(domain: Domain, source: str) -> None:
    cells, more = domain.cells, domain.more_cells
    for field, array, width in (("cells", cells, len(domain.slots)), ("more_cells", more, 3)):
        if not (isinstance(array, np.ndarray) and array.dtype == np.int32 and array.shape[1:] == (width,)):
            raise InputError(f"{source}: {field} must be an int32 array with {width} columns")
    if len(cells) > MAX_ENTITIES:
        raise InputError(f"{source}: {len(cells):,} entities, but the limit is {MAX_ENTITIES:,}")
    sizes = np.array([len(slot.values) for slot in domain.slots])
    if (outside := ((cells < EMPTY_CELL) | (cells >= sizes)).any(axis=0)).any():
        raise InputError(f"{source}: cells: an index is outside the values of {domain.slots[outside.argmax()].name!r}")
    if not np.array_equal(cells[:, 0], np.arange(len(cells))):
        raise InputError(f"{source}: cells: entity i must have name i")
    for number, one in enumerate(domain.slots):
        if (scale := scale_of(one)) and (
            number in more[:, 1] or not np.isin(cells[:, number], [EMPTY_CELL, *scale.own]).all()
        ):
            raise InputError(f"{source}: cells: each cell of {one.name!r} must hold one amount, and no bound")
    entity, slot, value = more.T
    if (more < 0).any() or (entity >= len(cells)).any() or (slot >= len(sizes)).any() or (value >= sizes[slot]).any():
        raise InputError(f"{source}: more_cells: an entity, slot or value is out of range")
    first = cells[entity, slot]
    if not np.array([one.constraint for one in domain.slots], bool)[slot].all() or (first == EMPTY_CELL).any():
        raise InputError(f"{source}: more_cells: only a filled cell of a constraint can hold further values")
    keys = (entity.astype(np.int64) * MAX_SLOTS + slot) * MAX_VALUES + value
    if (first == value).any() or len(np.unique(keys)) < len(keys):
        raise InputError(f"{source}: more_cells: a cell holds the same value twice")


def _check_stages(slot: Slot, source: str) -> None:
    if len(slot.values) != 2 or slot.constraint or slot.requestable:
        raise InputError(f"{source}: slots.{slot.name}: the last slot is the booking: 'values: [option, final]' alone")


def _check_schedule(domain: Domain, source: str) -> None:
    if len(domain.cells) or domain.slots[0].values:
        raise InputError(f"{source}: entities: a schedule has none, as each dialogue draws calendars; remove them")
    if len(domain.slots) != len(_SCHEDULE_SLOTS) + 1:
        raise InputError(f"{source}: slots: a schedule needs one each for {', '.join(_SCHEDULE_SLOTS)}, in that order")
    for slot, (meaning, count) in zip(domain.slots[1:], _SCHEDULE_SLOTS.items(), strict=True):
        place = f"{source}: slots.{slot.name}"
        if len(slot.values) != count:
            raise InputError(f"{place}.values: the {meaning} needs {count} values, not {len(slot.values)}")
        is_date = slot is not domain.slots[-1]
        if slot.bound or slot.constraint != is_date or slot.requestable != is_date:
            raise InputError(f"{place}: the {meaning} needs constraint and requestable both {str(is_date).lower()}")
