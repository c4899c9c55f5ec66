"""From a domain file's fields and a table of text to a `Domain`."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import ne

import numpy as np
from numpy.typing import NDArray

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT
from dialogue_gym.domains.booking import with_booking, with_named_slot
from dialogue_gym.domains.bounds.amounts import MINUTES_A_DAY, unit_key
from dialogue_gym.domains.bounds.columns import Amounts, encode_amounts, past_midnight, read_column
from dialogue_gym.domains.checks import check_domain, check_goals_possible, check_slot_count, check_value_count
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, Domain, Slot
from dialogue_gym.domains.spec import DomainSpec, SlotSpec
from dialogue_gym.domains.tables.columns import is_blank
from dialogue_gym.domains.tables.notes import quoted, some
from dialogue_gym.domains.tables.spellings import alike_spellings
from dialogue_gym.domains.tables.table import (
    MAX_CELLS,
    Cell,
    Table,
    cell_text,
    cell_values,
    means_nothing,
    placeholders_among,
    spelling_key,
    tidy,
    value_key,
    word,
)
from dialogue_gym.domains.tables.vocabulary import CROSSES, VERSION
from dialogue_gym.domains.traits import TASKS
from dialogue_gym.errors import InputError, unknown

Column = list[tuple[int, ...]]  # for each entity, the indices of its values


def build_domain(
    spec: DomainSpec,
    table: Table | None,
    source: str,
    fallback_name: str,
    notes: list[str] | None = None,
    free: Table | None = None,
) -> Domain:
    """`notes` gains a line for each thing that was skipped, split or merged, here or in reading the table.

    `free` is the table of the bookings that are free.
    """
    if notes is not None and table is not None:
        notes += [*table.notes, *(free.notes if free else ())]
    if table is not None:
        spec = _as_shown(_without_withheld(spec, table, source), table)
    specs = {NAME_SLOT: SlotSpec()} | spec.slots
    check_slot_count(len(specs), source)
    rows, traits = 0 if table is None else len(table), TASKS[spec.task]
    slots: list[Slot] = []
    columns: list[Column] = []
    for name, slot_spec in specs.items():
        place = f"{source}: slots.{name}"
        is_booking = traits.books and not traits.has_details and len(slots) == len(specs) - 1
        cells = () if table is None else [""] * rows if is_booking else _cells_of(name, slot_spec, table, place)
        column: Column
        _check_bound_fields(name, slot_spec, table, place)
        _check_merge(slot_spec, place)
        unit, said = slot_spec.unit, []
        if name == NAME_SLOT and rows:
            values, column = _unique_names(cells), [(row,) for row in range(rows)]
            said = _name_notes(cells, values) if notes is not None else []
        elif slot_spec.bound and table is not None:
            amounts, said = _amounts(name, specs, table, source)
            values, column = encode_amounts(amounts, slot_spec.bound, slot_spec.step, place)
            unit = unit or amounts.unit
        else:
            parts, changes = _parts(name, cells, slot_spec, _named_values(name, specs), place)
            values, column = _encode(name, cells, parts, slot_spec, place)
            said = changes + _value_notes(name, parts, slot_spec, values) if notes is not None else []
        if notes is not None and rows:
            notes += said
        if name != NAME_SLOT and not (
            slot_spec.constraint or slot_spec.requestable or is_booking or traits.has_calendar
        ):
            raise InputError(f"{place}: has no role; add 'constraint: true' or 'requestable: true', or remove it")
        roles = slot_spec.model_dump(include={"constraint", "requestable", "required", "weight", "bound"})
        default = None if slot_spec.default is None else _spelt([slot_spec.default], values)[0]
        slots.append(Slot(name, values, default=default, unit=unit, **roles))
        columns.append(column)
    slots = [_with_dependency(slot, specs[slot.name], slots) for slot in slots]
    cells_array, more_cells = _arrays(columns, rows)
    synonyms = {slot.name: words for slot in slots if (words := _other_words(slot, specs[slot.name]))}
    fields = spec.domain_fields(fallback_name)
    domain = Domain(slots=tuple(slots), cells=cells_array, more_cells=more_cells, synonyms=synonyms, **fields)
    domain = with_booking(with_named_slot(domain, source), spec.booking, free, source)
    check_domain(domain, source)
    domain = _without_inapplicable_cells(domain)
    if rows:
        check_goals_possible(domain, source, listed=[name for name, slot in specs.items() if slot.values])
    return domain


def _without_withheld(spec: DomainSpec, table: Table, source: str) -> DomainSpec:
    """A file may have been written before a column was hidden. It still loads, without that slot."""
    reasons = {word(header): reason for header, reason in table.withheld.items()}
    gone = set()
    for name, slot in spec.slots.items():
        header = table.find(slot.column or name)
        reason = table.withheld.get(header) if header else reasons.get(word(slot.column or name))
        if reason and not (header and slot.values):
            gone.add(name)
            problem = f"{source}: left out the slot {name!r}, as its column in {table.source} is {reason}"
            warnings.warn(f"{problem}; change that, or remove the slot", stacklevel=2)
    if not gone:
        return spec
    slots = {
        name: slot.model_copy(update={"only_with": None}) if gone.intersection(slot.only_with or ()) else slot
        for name, slot in spec.slots.items()
        if name not in gone
    }
    mention = re.compile(rf"[({{,]\s*(?:{'|'.join(map(re.escape, gone - {NAME_SLOT})) or '$^'})\s*[)}},=!]")
    templates = {act: text for act, text in spec.templates.items() if not mention.search(act + text)}
    wordings = {act: texts for act, texts in spec.wordings.items() if not mention.search(act)}
    return spec.model_copy(update={"slots": slots, "templates": templates, "wordings": wordings})


def _as_shown(spec: DomainSpec, table: Table) -> DomainSpec:
    """A file may name a workbook's value as it is stored, such as 0.15 for 15%."""

    def shown(name: str, texts: Iterable[str]) -> tuple[str, ...]:
        header = table.find(spec.slots[name].column or name) if name in spec.slots else None
        respelt = table.respelt.get(header or "", {})
        seen = set(table.columns[header]) if header and respelt else ()
        return tuple(text if text in seen else respelt.get(text) or text for text in texts)

    def respelt_slot(name: str, slot: SlotSpec) -> SlotSpec:
        fields = {
            "values": tuple(dict.fromkeys(shown(name, slot.values))),
            "default": slot.default and shown(name, [slot.default])[0],
            "synonyms": dict(zip(shown(name, slot.synonyms), slot.synonyms.values(), strict=True)),
            "only_with": slot.only_with and {other: shown(other, texts) for other, texts in slot.only_with.items()},
        }
        return slot.model_copy(update=fields)

    slots = {name: respelt_slot(name, slot) for name, slot in spec.slots.items()} if table.respelt else spec.slots
    return spec.model_copy(update={"slots": slots})


def _cells_of(name: str, spec: SlotSpec, table: Table, place: str) -> Sequence[Cell]:
    header = table.find(name if spec.column is None else spec.column)
    if header is not None:
        return table.columns[header]
    if name == NAME_SLOT and spec.column is None:
        return [""] * len(table)
    raise InputError(f"{place}: in {table.source}, {unknown('column', spec.column or name, table.columns)}")


def _check_bound_fields(name: str, spec: SlotSpec, table: Table | None, place: str) -> None:
    given = spec.model_dump(exclude_defaults=True).keys()
    if not spec.bound and (stray := given & {"step", "decimal", "follows"}):
        raise InputError(f"{place}.{min(stray)}: only a slot with a 'bound' has this; add one, or remove it")
    if spec.bound and (stray := given & {"values", "separator", "exact", "merge", "flag", "wildcard"}):
        raise InputError(
            f"{place}.{min(stray)}: a slot with a 'bound' has one amount in each cell; remove one of the two"
        )
    if spec.bound and (table is None or name == NAME_SLOT):
        raise InputError(f"{place}.bound: only a table's column of numbers or times can have one; remove it")


def _check_merge(spec: SlotSpec, place: str) -> None:
    if spec.merge and not spec.constraint:
        raise InputError(f"{place}.merge: only a constraint's values are merged; add 'constraint: true', or remove it")
    groups = ({value_key(tidy(text)) for text in (value, *others)} for value, others in spec.merge.items())
    for key, count in Counter(key for group in groups for key in group).items():
        if count > 1 or means_nothing(key):
            raise InputError(f"{place}.merge: {quoted(key)} means an empty cell, or appears twice; remove it")


def _amounts(name: str, specs: dict[str, SlotSpec], table: Table, source: str) -> tuple[Amounts, list[str]]:
    """The column of a slot that has a bound, and notes on how it was read."""

    def read(slot: str) -> Amounts:
        place = f"{source}: slots.{slot}"
        return read_column(_cells_of(slot, specs[slot], table, place), specs[slot].decimal, place)

    spec, amounts, place, notes = specs[name], read(name), f"{source}: slots.{name}", []
    if spec.unit and amounts.is_time:
        raise InputError(f"{place}.unit: a time of day has none; remove it")
    if spec.unit and amounts.unit and unit_key(spec.unit) != unit_key(amounts.unit):
        notes.append(f"Took the cells of {name}, which say {quoted(amounts.unit)}, to be in {quoted(spec.unit)}.")
    if amounts.is_time and spec.step and spec.step % 1:
        raise InputError(f"{place}.step: for times of day it is in whole minutes, such as 30")
    cells = zip(_cells_of(name, spec, table, place), amounts.sizes, strict=True)
    if blank := [quoted(text) for text in dict.fromkeys(cell_text(c) for c, size in cells if size is None) if text]:
        notes.append(f"Took {some(blank)} in {name} for an empty cell, which meets no bound.")
    if spec.follows is None:
        return amounts, notes
    if spec.follows not in specs.keys() - {name}:
        raise InputError(f"{place}.follows: {unknown('slot', spec.follows, specs.keys() - {name})}")
    if specs[spec.follows].follows or not amounts.is_time or not (earlier := read(spec.follows)).is_time:
        raise InputError(f"{place}.follows: both slots must hold times of day, and {spec.follows} must follow none")
    later = past_midnight(amounts, earlier)
    if any(size is not None and size >= 2 * MINUTES_A_DAY for size in later.sizes):
        raise InputError(f"{place}.follows: a time would fall after the next day; remove 'follows'")
    if moved := sum(map(ne, later.sizes, amounts.sizes)):
        notes.append(
            f"Took {name} to be on the next day where it is before {spec.follows}, as in {moved:,} of the rows. "
            "To keep it on the same day, remove its 'follows'."
        )
    return later, notes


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


def _named_values(name: str, specs: dict[str, SlotSpec]) -> set[str]:
    """The values of a slot that the domain file mentions."""
    own, needed = specs[name], (value for slot in specs.values() for value in (slot.only_with or {}).get(name, ()))
    return {value_key(tidy(value)) for value in (*own.values, *own.synonyms, own.default or "", *needed)}


def _parts(
    name: str, cells: Sequence[Cell], spec: SlotSpec, named: set[str], place: str
) -> tuple[dict[Cell, list[str]], list[str]]:
    """The values in each distinct cell, and notes on the marks that were taken for something else."""
    parts = {cell: cell_values(cell, spec.separator) for cell in dict.fromkeys(cells)}
    found = dict.fromkeys(value for values in parts.values() for value in values)
    unknown = {value for value in placeholders_among(found) if value_key(value) not in named}
    if unknown and (len(unknown) < len(found) or not spec.constraint):
        parts = {cell: [value for value in values if value not in unknown] for cell, values in parts.items()}
    notes = []
    if spec.flag:
        answers = dict.fromkeys([*CROSSES, "x"], "no") | dict.fromkeys(["yes", *map(value_key, spec.flag)], "yes")
        for cell, values in parts.items():
            if strange := [value for value in values if value_key(value) not in answers]:
                raise InputError(f"{place}.flag: the column also holds {quoted(strange[0])}; list it, or remove 'flag'")
            parts[cell] = ["no"] if is_blank(cell_text(cell)) else [answers[value_key(value)] for value in values]
        marks = some([quoted(mark) for mark in spec.flag])
        notes.append(f"Read {marks} in {name} as yes, and a blank as no. To keep the marks, remove its 'flag'.")
    if spec.wildcard:
        if not spec.constraint:
            raise InputError(f"{place}.wildcard: only a constraint is matched; add 'constraint: true', or remove it")
        wild = set(map(value_key, spec.wildcard))
        listed = map(tidy, spec.values) if spec.values else (value for value in found if value not in unknown)
        every = [value for value in listed if value_key(value) not in wild]
        matching = {cell for cell, values in parts.items() if not wild.isdisjoint(map(value_key, values))}
        if len(every) * sum(cell in matching for cell in cells) > MAX_CELLS // 10:
            raise InputError(f"{place}.wildcard: stands for more than {MAX_CELLS // 10:,} values in all; remove it")
        parts |= dict.fromkeys(matching, every)
        marks = some([quoted(mark) for mark in spec.wildcard])
        notes.append(f"Took {marks} in {name} to match every value. To make it a value, remove its 'wildcard'.")
    if blank := [cell for cell, values in parts.items() if not values and isinstance(cell, str) and tidy(cell)]:
        can_list = unknown.issuperset(map(tidy, blank))
        advice = "list it with the others under the slot's 'values'" if can_list else "reword it in the table"
        notes.append(f"Took {some(list(map(quoted, blank)))} in {name} for an empty cell. If it is a value, {advice}.")
    return parts, notes


def _encode(
    name: str, cells: Sequence[Cell], parts: dict[Cell, list[str]], spec: SlotSpec, place: str
) -> tuple[tuple[str, ...], Column]:
    """A slot's values, and each entity's. The work on text is done once per distinct cell."""
    counts = Counter(cells)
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
        commonest |= {key(value): value for value in map(tidy, spec.merge)}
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
    key = spelling_key if lists_both or VERSION.occur_in(spec.column or name) else value_key  # 3.1 is not 3.10
    merged = {key(tidy(other)): key(tidy(value)) for value, others in spec.merge.items() for other in others}
    return (lambda value: merged.get(own := key(value), own)) if merged else key


def _name_notes(cells: Sequence[Cell], names: tuple[str, ...]) -> list[str]:
    made = [
        name for cell, name in zip(cells, names, strict=True) if cell != name and ", ".join(cell_values(cell)) != name
    ]
    if not made or not any(cells):
        return []
    advice = "To choose others, edit the table, or name another column as in 'name: {column: ...}'."
    return [f"Numbered the names that are repeated or missing: {some([quoted(name) for name in made])}. {advice}"]


def _value_notes(slot: str, parts: dict[Cell, list[str]], spec: SlotSpec, values: tuple[str, ...]) -> list[str]:
    """What became of a slot's cells, where they are not its values as they stand."""
    key, unchanged = _key(slot, spec), set(values)
    items = {cell: cell_values(cell, spec.separator) for cell in parts if cell not in unchanged and parts[cell]}
    notes = []
    if split := next((cell for cell in items if isinstance(cell, str) and len(items[cell]) > 1), None):
        example = f"{quoted(split)} is {some([quoted(item) for item in items[split]], ' + ')}"
        notes.append(f"Split {slot} at {spec.separator!r}: {example}. To keep cells whole, remove its 'separator'.")
    if key is not str and not spec.flag:
        spelt = {key(value): value for value in values}
        others = dict.fromkeys(item for listed in items.values() for item in listed if item not in unchanged)
        if merged := [f"{quoted(item)} into {quoted(spelt[key(item)])}" for item in others if key(item) in spelt]:
            notes.append(f"Merged spellings in {slot}: {some(merged)}. To keep them apart, give it 'exact: true'.")
        if spec.constraint and not spec.values and (alike := alike_spellings(Counter(values))):
            pairs = some([f"{quoted(value)} and {quoted(others[0])}" for value, others in alike.items()], "; ")
            notes.append(f"Kept apart in {slot}: {pairs}. If they are one value, list them under its 'merge'.")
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
