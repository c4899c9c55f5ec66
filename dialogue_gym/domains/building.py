"""From a domain file's fields and a table of text to a `Domain`."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT
from dialogue_gym.domains.checks import check_domain, check_goals_possible, check_slot_count, check_value_count
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, Domain, Slot
from dialogue_gym.domains.spec import DomainSpec, SlotSpec
from dialogue_gym.domains.tables.notes import quoted, some
from dialogue_gym.domains.tables.table import Cell, Table, cell_values, spelling_key, tidy, value_key
from dialogue_gym.domains.tables.vocabulary import VERSION
from dialogue_gym.domains.traits import TASKS
from dialogue_gym.errors import InputError, unknown

Column = list[tuple[int, ...]]  # for each entity, the indices of its values


def build_domain(
    spec: DomainSpec, table: Table | None, source: str, fallback_name: str, notes: list[str] | None = None
) -> Domain:
    """`notes` gains a line for each thing that was skipped, split or merged, here or in reading the table."""
    if notes is not None and table is not None:
        notes += table.notes
    specs = {NAME_SLOT: SlotSpec()} | spec.slots
    check_slot_count(len(specs), source)
    rows, traits = 0 if table is None else len(table), TASKS[spec.task]
    slots: list[Slot] = []
    columns: list[Column] = []
    for name, slot_spec in specs.items():
        place = f"{source}: slots.{name}"
        is_booking = traits.books and len(slots) == len(specs) - 1
        cells = () if table is None else [""] * rows if is_booking else _cells_of(name, slot_spec, table, place)
        column: Column
        if name == NAME_SLOT and rows:
            values, column = _unique_names(cells), [(row,) for row in range(rows)]
        else:
            values, column = _encode(name, cells, slot_spec, place)
        if notes is not None and rows:
            notes += _name_notes(cells, values) if name == NAME_SLOT else _value_notes(name, cells, slot_spec, values)
        if name != NAME_SLOT and not (
            slot_spec.constraint or slot_spec.requestable or is_booking or traits.has_calendar
        ):
            raise InputError(f"{place}: has no role; add 'constraint: true' or 'requestable: true', or remove it")
        roles = slot_spec.model_dump(include={"constraint", "requestable", "required", "weight"})
        default = None if slot_spec.default is None else _spelt([slot_spec.default], values)[0]
        slots.append(Slot(name, values, default=default, **roles))
        columns.append(column)
    slots = [_with_dependency(slot, specs[slot.name], slots) for slot in slots]
    cells_array, more_cells = _arrays(columns, rows)
    synonyms = {slot.name: words for slot in slots if (words := _other_words(slot, specs[slot.name]))}
    fields = spec.domain_fields(fallback_name)
    domain = Domain(slots=tuple(slots), cells=cells_array, more_cells=more_cells, synonyms=synonyms, **fields)
    check_domain(domain, source)
    domain = _without_inapplicable_cells(domain)
    if rows:
        check_goals_possible(domain, source, listed=[name for name, slot in specs.items() if slot.values])
    return domain


def _cells_of(name: str, spec: SlotSpec, table: Table, place: str) -> Sequence[Cell]:
    header = table.find(name if spec.column is None else spec.column)
    if header is not None:
        return table.columns[header]
    if name == NAME_SLOT and spec.column is None:
        return [""] * len(table)
    raise InputError(f"{place}: in {table.source}, {unknown('column', spec.column or name, table.columns)}")


def _unique_names(cells: Sequence[Cell]) -> tuple[str, ...]:
    typed = [", ".join(cell_values(cell)) or f"entity {row}" for row, cell in enumerate(cells, 1)]
    reserved = {name.casefold() for name in typed}
    copies = Counter({NONE_TEXT: 1, DONTCARE_TEXT: 1})
    names = []
    for name in typed:
        key = name.casefold()
        copies[key] += 1
        while copies[key] > 1 and f"{key} ({copies[key]})" in reserved:
            copies[key] += 1
        names.append(name if copies[key] == 1 else f"{name} ({copies[key]})")
    return tuple(names)


def _encode(name: str, cells: Sequence[Cell], spec: SlotSpec, place: str) -> tuple[tuple[str, ...], Column]:
    """A slot's values, and each entity's. The work on text is done once per distinct cell."""
    counts = Counter(cells)
    parts = {cell: cell_values(cell, spec.separator) for cell in counts}
    if not spec.constraint:
        parts = {cell: [", ".join(values)] if values else [] for cell, values in parts.items()}
    key = _key(name, spec)
    spellings: Counter[str] = Counter()
    for cell, values in parts.items():
        for value in values:
            spellings[value] += counts[cell]
    if spec.values:
        known = [tidy(value) for value in spec.values]
        if len(set(map(key, known)) - {""}) < len(known):
            repeated = Counter(map(key, known)).most_common(1)[0][0] if all(known) else ""
            raise InputError(f"{place}.values: {repeated!r} is empty or appears twice; remove it")
    else:
        commonest = {key(value): value for value, _ in reversed(spellings.most_common())}
        known = [commonest[folded] for folded in dict.fromkeys(map(key, spellings))]
    if spec.constraint:
        check_value_count(len(known), place)
    index = {key(value): position for position, value in enumerate(known)}
    for value in spellings:
        if key(value) not in index:
            row = next(row for row, cell in enumerate(cells, 1) if value in parts[cell])
            raise InputError(f"{place}.values: in entity {row}, {unknown('value', value, known)}")
    codes = {cell: tuple(dict.fromkeys(index[key(value)] for value in values)) for cell, values in parts.items()}
    return tuple(known), [codes[cell] for cell in cells]


def _key(name: str, spec: SlotSpec) -> Callable[[str], str]:
    """What is equal for the spellings that are one value of this slot."""
    if spec.exact or not (spec.constraint or spec.values):
        return str
    listed = [tidy(value) for value in spec.values]
    lists_both = len(set(map(value_key, listed))) < len(listed)
    return spelling_key if lists_both or VERSION.occur_in(spec.column or name) else value_key  # 3.1 is not 3.10


def _name_notes(cells: Sequence[Cell], names: tuple[str, ...]) -> list[str]:
    made = [
        name for cell, name in zip(cells, names, strict=True) if cell != name and ", ".join(cell_values(cell)) != name
    ]
    if not made or not any(cells):
        return []
    advice = "To choose others, edit the table, or name another column as in 'name: {column: ...}'."
    return [f"Numbered the names that are repeated or missing: {some([quoted(name) for name in made])}. {advice}"]


def _value_notes(slot: str, cells: Sequence[Cell], spec: SlotSpec, values: tuple[str, ...]) -> list[str]:
    """What became of a slot's cells, where they are not its values as they stand."""
    key, unchanged = _key(slot, spec), set(values)
    items = {cell: cell_values(cell, spec.separator) for cell in dict.fromkeys(cells) if cell not in unchanged}
    notes = []
    if split := next((cell for cell in items if isinstance(cell, str) and len(items[cell]) > 1), None):
        example = f"{quoted(split)} is {some([quoted(item) for item in items[split]], ' + ')}"
        notes.append(f"Split {slot} at {spec.separator!r}: {example}. To keep cells whole, remove its 'separator'.")
    if key is not str:
        spelt = {key(value): value for value in values}
        others = dict.fromkeys(item for listed in items.values() for item in listed if item not in unchanged)
        if merged := [f"{quoted(item)} into {quoted(spelt[key(item)])}" for item in others if key(item) in spelt]:
            notes.append(f"Merged spellings in {slot}: {some(merged)}. To keep them apart, give it 'exact: true'.")
    if blank := [quoted(cell) for cell in items if isinstance(cell, str) and tidy(cell) and not items[cell]]:
        notes.append(f"Took {some(blank)} in {slot} for an empty cell. If it is a value, reword it in the table.")
    return notes


def _spelt(texts: Iterable[str], values: Sequence[str]) -> tuple[str, ...]:
    """The texts as the slot spells them. What is unknown stays, for the checks to report."""
    exact, spelling = set(values), {value_key(value): value for value in values}
    return tuple(text if text in exact else spelling.get(value_key(tidy(text)), text) for text in texts)


def _other_words(slot: Slot, spec: SlotSpec) -> dict[str, tuple[str, ...]]:
    typed = spec.other_words()
    words: dict[str, tuple[str, ...]] = {}
    for value, listed in zip(_spelt(typed, slot.values) if typed else (), typed.values(), strict=True):
        words[value] = (*words.get(value, ()), *listed)
    return words


def _with_dependency(slot: Slot, spec: SlotSpec, slots: list[Slot]) -> Slot:
    if not spec.only_with:
        return slot
    ((parent, wanted),) = spec.only_with.items()
    known = next((other.values for other in slots if other.name == parent), ())
    return replace(slot, only_with=(parent, _spelt(wanted, known)))


def _arrays(columns: list[Column], rows: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    cells = np.empty((rows, len(columns)), np.int32)
    more: list[tuple[int, int, int]] = []
    for slot, column in enumerate(columns):
        cells[:, slot] = [codes[0] if codes else EMPTY_CELL for codes in column]
        more += [(row, slot, code) for row, codes in enumerate(column) if len(codes) > 1 for code in codes[1:]]
    return cells, np.array(sorted(more), np.int32).reshape(-1, 3)


def _without_inapplicable_cells(domain: Domain) -> Domain:
    """Empty the cells of slots that do not apply to an entity, parents before the slots that depend on them."""
    cells, more = domain.cells, domain.more_cells
    waiting = {slot.name: slot.only_with for slot in domain.slots if slot.only_with}
    while waiting:
        name = next(name for name, (parent, _) in waiting.items() if parent not in waiting)
        parent_name, wanted = waiting.pop(name)
        child, parent = domain.slot_names.index(name), domain.slot_names.index(parent_name)
        codes = np.flatnonzero(np.isin(domain.slots[parent].values, wanted))
        applies = np.isin(cells[:, parent], codes)
        applies[more[(more[:, 1] == parent) & np.isin(more[:, 2], codes), 0]] = True
        cells[~applies, child] = EMPTY_CELL
        more = more[(more[:, 1] != child) | applies[more[:, 0]]]
    return replace(domain, cells=cells, more_cells=more)
