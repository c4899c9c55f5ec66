"""The slots that a domain gains when its goals may name an entity or book one, and what must hold of them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dialogue_gym.domains.domain import (
    EMPTY_CELL,
    MAX_DETAIL_VALUES,
    MAX_DETAILS,
    MAX_VALUES,
    NAME_SLOT,
    NAMED_SLOT,
    BookingSettings,
    Domain,
    Slot,
)
from dialogue_gym.domains.spec import BookingSpec
from dialogue_gym.domains.tables.table import Table, cell_text, tidy, value_key
from dialogue_gym.errors import InputError, unknown

STAGES = ("option", "final", "refused")
MAX_FREE_ROWS = 1_000_000
_REFERENCES = 1_000
_LETTERS = "ACDEFHJKLMNPRTVWXY"  # none that is easily taken for a figure


def with_named_slot(domain: Domain, source: str) -> Domain:
    """A name is wanted, misheard and confirmed as any value is, so it becomes a constraint of its own."""
    if not domain.goals.named:
        return domain
    if not 0 < len(domain.cells) <= MAX_VALUES:
        raise InputError(f"{source}: goals.named: it needs a table of at most {MAX_VALUES:,} entities; write 0")
    named = Slot(NAMED_SLOT, domain.slots[0].values, constraint=True, weight=0.0)
    words = {NAMED_SLOT: domain.synonyms[NAME_SLOT]} if NAME_SLOT in domain.synonyms else {}
    return _with_slots(replace(domain, synonyms=domain.synonyms | words), [named], domain.cells[:, :1], source)


def with_booking(domain: Domain, spec: BookingSpec | None, free: Table | None, source: str) -> Domain:
    """Add the details, the reference and the booking. `free` is the table that the `booking` section names."""
    if domain.traits.has_details != (spec is not None):
        raise InputError(f"{source}: booking: a domain has this section, with its details, if and only if 'task: book'")
    if spec is None:
        return domain
    details = [
        Slot(name, tuple(map(tidy, detail.values)), constraint=True, weight=0.0)
        for name, detail in spec.details.items()
    ]
    rows = np.arange(len(domain.cells))
    references = tuple(f"{row:08}" for row in rows) if spec.reference == "row" else _codes()
    cells = np.full((len(rows), len(details) + 2), EMPTY_CELL, np.int32)
    cells[:, -2] = rows if spec.reference == "row" else EMPTY_CELL
    words = {name: other for name, detail in spec.details.items() if (other := detail.other_words())}
    fixed = tuple(name for name, detail in spec.details.items() if detail.fixed)
    listed = () if free is None else _free_rows(free, [domain.slots[0], *details], f"{source}: booking.free")
    settings = BookingSettings(tuple(spec.details), fixed, spec.refused, listed)
    domain = replace(domain, booking=settings, synonyms=domain.synonyms | words)
    return _with_slots(domain, [*details, Slot("reference", references), Slot("booking", STAGES)], cells, source)


def check_booking(domain: Domain, source: str) -> None:
    """Refuse what the kernels could not run safely."""
    _check_named(domain, source)
    booking, place = domain.booking, f"{source}: booking"
    if not domain.traits.has_details:
        if booking != BookingSettings():
            raise InputError(f"{place}: only 'task: book' has this section")
        return
    if not 0 < len(booking.details) <= MAX_DETAILS:
        raise InputError(f"{place}.details: list 1 to {MAX_DETAILS}, such as day, time and people")
    *details, reference, stages = domain.slots[-len(booking.details) - 2 :]
    is_plain = not any(slot.constraint or slot.requestable for slot in (reference, stages)) and bool(reference.values)
    if tuple(slot.name for slot in details) != booking.details or not is_plain or len(stages.values) != len(STAGES):
        raise InputError(f"{source}: slots: the last are the details, a reference with values, and a booking {STAGES}")
    for slot in details:
        if not 0 < len(slot.values) <= MAX_DETAIL_VALUES or not all(slot.values):
            raise InputError(f"{place}.details.{slot.name}: list 1 to {MAX_DETAIL_VALUES:,} values, none of them empty")
        has_cells = (domain.cells[:, domain.slot_names.index(slot.name)] != EMPTY_CELL).any()
        if has_cells or slot != Slot(slot.name, slot.values, constraint=True, weight=slot.weight):
            raise InputError(f"{place}.details.{slot.name}: a detail is a constraint with no other role, and no cells")
    if strange := set(booking.fixed).difference(booking.details):
        raise InputError(f"{place}.fixed: {unknown('detail', min(strange), booking.details)}")
    if booking.free and booking.refused:
        raise InputError(f"{place}: give either the chance 'refused' or the table 'free', and remove the other")
    if booking.free:
        _check_free(booking.free, [len(domain.cells), *(len(slot.values) for slot in details)], f"{place}.free")


def _check_named(domain: Domain, source: str) -> None:
    if not domain.goals.named:
        return
    number = domain.slot_names.index(NAMED_SLOT) if NAMED_SLOT in domain.slot_names else 0
    slot, is_own = domain.slots[number], np.array_equal(domain.cells[:, number], domain.cells[:, 0])
    if not (slot.constraint and is_own and slot.values == domain.slots[0].values):
        raise InputError(f"{source}: goals.named: it needs a constraint {NAMED_SLOT!r} that holds each entity's name")


def _check_free(rows: tuple[tuple[int, ...], ...], sizes: list[int], place: str) -> None:
    if len(rows) > MAX_FREE_ROWS or any(len(row) != len(sizes) for row in rows):
        raise InputError(f"{place}: give at most {MAX_FREE_ROWS:,} rows, each with an entity and all the details")
    free = np.array(rows)
    if (free < EMPTY_CELL).any() or (free[:, 0] < 0).any() or (free >= sizes).any():
        raise InputError(f"{place}: an entity or a value is out of range")


def _with_slots(domain: Domain, slots: list[Slot], cells: NDArray[np.int32], source: str) -> Domain:
    for slot in slots:
        if [other.name.casefold() for other in (*domain.slots, *slots)].count(slot.name.casefold()) > 1:
            raise InputError(f"{source}: slots.{slot.name}: naming or booking adds a slot of this name; rename one")
    return replace(domain, slots=(*domain.slots, *slots), cells=np.hstack([domain.cells, cells]))


def _codes() -> tuple[str, ...]:
    """Such as KD482. The figures alone tell them apart."""
    count = len(_LETTERS)
    return tuple(
        f"{_LETTERS[at % count]}{_LETTERS[at * 7 // count % count]}{at * 387 % _REFERENCES:03}"
        for at in range(_REFERENCES)
    )


def _free_rows(table: Table, slots: list[Slot], place: str) -> tuple[tuple[int, ...], ...]:
    """A detail that has no column, or a blank cell, stands for any value."""
    headers = [table.find(slot.name) for slot in slots]
    if strange := [header for header in table.columns if header not in headers]:
        raise InputError(f"{place}: {unknown('column', strange[0], [slot.name for slot in slots])}")
    if headers[0] is None or len(table) > MAX_FREE_ROWS:
        raise InputError(f"{place}: it needs a column {NAME_SLOT!r}, and may have at most {MAX_FREE_ROWS:,} rows")
    columns = []
    for slot, header in zip(slots, headers, strict=True):
        texts = [""] * len(table) if header is None else list(map(cell_text, table.columns[header]))
        known = {value_key(value): number for number, value in enumerate(slot.values)}
        exact = {value: number for number, value in enumerate(slot.values)}
        exact |= {} if slot.name == NAME_SLOT else {"": EMPTY_CELL}
        codes = {text: exact.get(text, known.get(value_key(text))) for text in dict.fromkeys(texts)}
        if unlisted := [text for text, code in codes.items() if code is None]:
            row = texts.index(unlisted[0])
            row = table.row_numbers[row] if table.row_numbers else row + 1
            raise InputError(f"{place}: in row {row}, {unknown(f'value for {slot.name}:', unlisted[0], slot.values)}")
        columns.append([codes[text] for text in texts])
    return tuple(dict.fromkeys(zip(*columns, strict=True)))
