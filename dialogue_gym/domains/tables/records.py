"""Tables in JSON and YAML: rows of `column: value` fields, and the other shapes in which programs export them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.domains.tables.grids import table_from_grid
from dialogue_gym.domains.tables.notes import quoted, some
from dialogue_gym.domains.tables.odd_rows import without_odd_rows
from dialogue_gym.domains.tables.table import Cell, Layout, Table, check_size, choose_table, is_numeric, word
from dialogue_gym.domains.tables.vocabulary import VARIANT, is_usual_header, naming_rank
from dialogue_gym.errors import InputError
from dialogue_gym.reading.text import MAX_DEPTH

_KEY_COLUMN = "key"
_ENTRIES = "entries"  # the name for a map that is a whole row, or the whole file
_SAMPLE = 200  # rows in which maps are sought
_DATE = re.compile(r"\d{4}[-/.]\d\d?\b.*|\d\d?[-/.]\d\d?[-/.]\d{2,4}|20\d\d[01]\d[0-3]\d")
_TIME = re.compile(r"\d\d?:\d\d.*")


def table_from_data(data: Any, table: str | None, layout: Layout, file: Path) -> Table:
    """`table` is the keys that lead to the rows, joined by dots, where the data holds several tables."""
    if table is None and layout.row_for_each != () and _holds_lists_by_key(data):
        data = [{_ENTRIES: data}]
    if not isinstance(data, list):
        found = dict(_row_lists(data, ())) or dict(_other_shapes(data, ()))
        data = found[choose_table(list(found), table, file)]
    if isinstance(data, list) and data and all(map(_is_named_row, data)):
        return without_odd_rows(_keyed_table([(_text(key), row) for key, row in data], layout, file), layout)
    if isinstance(data, dict):
        return without_odd_rows(_keyed_table(list(data.items()), layout, file), layout)
    if data and all(isinstance(row, list) for row in data):
        grid = {number: [_joined(cell, file) for cell in row] for number, row in enumerate(data, 1)}
        return table_from_grid({n: row for n, row in grid.items() if any(map(str.strip, row))}, layout, file)
    return without_odd_rows(_table_of_entries(data, layout, file), layout)


def _holds_lists_by_key(data: Any) -> bool:
    """Such as a list of departures for each date."""
    is_map = isinstance(data, dict) and len(data) > 1 and all(isinstance(rows, list) for rows in data.values())
    return is_map and all(map(is_numeric, data)) and _are_maps([data])


def _row_lists(data: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """Each list of rows, or mapping from names to rows, with the keys that lead to it."""
    if isinstance(data, list) and any(isinstance(row, dict) for row in data):
        yield ".".join(keys), data
    elif isinstance(data, dict) and len(keys) < MAX_DEPTH:
        rows = list(data.values())
        if len(rows) > 1 and all(isinstance(row, dict) for row in rows) and rows[0].keys() & rows[1].keys():
            yield ".".join(keys), _by_row(data) if _is_by_column(data) else data
        else:
            for key, inner in data.items():
                yield from _row_lists(inner, (*keys, key))


def _is_by_column(data: dict[str, dict[str, Any]]) -> bool:
    """As pandas writes by default: each column maps row numbers to cells."""
    numbered = all(key.isdecimal() for column in data.values() for key in column)
    return numbered and any(map(is_usual_header, data))


def _by_row(columns: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for header, cells in columns.items():
        for key, cell in cells.items():
            rows.setdefault(key, {})[header] = cell
    return list(rows.values())


def _other_shapes(data: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """Lists of lists, with or without their header beside them, and mappings from headers to whole columns."""
    if not isinstance(data, dict) or len(keys) >= MAX_DEPTH:
        return
    lists = {key: inner for key, inner in data.items() if isinstance(inner, list) and inner}
    grids = {key: inner for key, inner in lists.items() if all(isinstance(row, list) for row in inner)}
    header = next((lists[key] for key in ("columns", "header", "headers", "fields") if key in lists), None)
    if not header and len(lists) == len(data) > max(1, len(grids)) and len(set(map(len, lists.values()))) == 1:
        yield ".".join(keys), [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
        return
    for key, inner in data.items():
        if key in grids and inner is not header:
            yield ".".join((*keys, key)), [header, *inner] if header else inner
        else:
            yield from _other_shapes(inner, (*keys, key))


def _is_named_row(pair: Any) -> bool:
    return isinstance(pair, list) and len(pair) == 2 and isinstance(pair[0], str) and isinstance(pair[1], dict)


def _keyed_table(pairs: list[tuple[str, dict[str, Any]]], layout: Layout, file: Path) -> Table:
    """The keys are the names, unless they are identifiers such as `17` or `ash-inn` beside a better name."""
    if layout.row_for_each != () and all(is_numeric(field) for _, row in pairs for field in row):
        pairs = [(key, {_ENTRIES: row}) for key, row in pairs] if _are_maps([row for _, row in pairs]) else pairs
    fields = {field for _, row in pairs for field in row}
    one_word = not any(" " in key for key, _ in pairs)
    numbered = all(any(map(str.isdigit, key)) for key, _ in pairs)
    slugs = all(key.islower() for key, _ in pairs) and any(map(naming_rank, fields))
    if not (one_word and (numbered or slugs)) or NAME_SLOT in map(word, fields):
        return _table_of_entries([{NAME_SLOT: key} | row for key, row in pairs], layout, file)
    column = _KEY_COLUMN
    while column in fields:
        column += "_"
    table = _table_of_entries([{column: key} | row for key, row in pairs], layout, file)
    return replace(table, aliases={NAME_SLOT: column})


def _table_of_entries(records: list[Any], layout: Layout, file: Path) -> Table:
    """Where rows hold a map from ids or dates to entries, or a list of variants, each entry is a row."""
    is_draft, paths = layout.row_for_each is None, list(layout.row_for_each or ())
    if not (is_draft or paths) or not all(isinstance(record, dict | None) for record in records):
        return table_from_records(records, str(file))
    rows, outer = [record or {} for record in records], None
    keys: dict[str, str] = {}
    others: list[str] = []
    for depth in range(MAX_DEPTH):
        if is_draft and (found := [path for path in _maps_in(rows[:_SAMPLE], "", 0) if path not in others]):
            paths, others = paths + found[:1], others + found[1:]
        if depth == len(paths):
            break
        parts = [_taken_from(row, paths[depth]) for row in rows]
        if not any(entries for _, entries in parts):
            raise InputError(f"{file}: row_for_each: no row has a map or list {paths[depth]!r}; correct or remove it")
        outer = outer or table_from_records([rest for rest, _ in parts], str(file))
        keys[paths[depth]], rows = _rows_of_entries(parts, paths[depth], file)
    table = table_from_records(rows, str(file))
    aside = {name: f"one of many in {path}" for path in others for name in table.columns if name.startswith(path + ".")}
    notes = [
        f"Made a row for each entry of {quoted(path)}{column and f', with its key in the column {quoted(column)}'}. "
        "To keep the rows as they are in the file, remove 'row_for_each'."
        for path, column in keys.items()
    ]
    return replace(table, row_for_each=keys, outer=outer, aside=aside).noting(*notes)


def _maps_in(rows: list[dict[str, Any]], prefix: str, depth: int) -> Iterator[str]:
    """The paths of the lists of variants, and of the fields whose keys are data and no names of columns."""
    fields: dict[str, list[dict[str, Any]]] = {}
    lists: dict[str, list[list[dict[str, Any]]]] = {}
    for row in rows:
        for name, value in row.items():
            if isinstance(value, dict) and value:
                fields.setdefault(name, []).append(value)
            elif _is_rows(value):
                lists.setdefault(name, []).append(value)
    yield from (prefix + name for name, held in lists.items() if _are_variants(name, held))
    for name, values in fields.items():
        if _are_maps(values):
            yield prefix + name
        elif depth < MAX_DEPTH:
            yield from _maps_in(values, f"{prefix}{name}.", depth + 1)


def _are_maps(values: list[dict[str, Any]]) -> bool:
    keys = [key for value in values for key in value]
    entries = [entry for value in values for _, entry in _entries(value)]
    if len(set(keys)) < 2:
        return False
    if not all(isinstance(entry, dict) for entry in entries):  # `line1` and the stars 1 to 5 are names of columns
        return all(is_numeric(key) and len(key) > 2 for key in keys)
    are_alike = sum(bool(entry.keys() & entries[0].keys()) for entry in entries) > max(1, len(entries) / 2)
    are_own = len(values) > 1 and len(set(keys)) > len(keys) / 2
    return are_alike and (are_own or all(any(map(str.isdigit, key)) for key in keys))


def _are_variants(name: str, lists: list[list[dict[str, Any]]]) -> bool:
    """Things to choose among, each with its own price, say. Reviews, images and authors only describe their row."""
    fields = {field for entries in lists for entry in entries for field in entry}
    is_choice = VARIANT.occur_in(name) or any(word(field) in ("price", "sku") for field in fields)
    return is_choice and len(fields) > 1 and max(map(len, lists)) > 1


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def _entries(held: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in held.items():
        yield from ((key, entry) for entry in (value if _is_rows(value) else [value]) if entry is not None)


def _taken_from(row: dict[str, Any], path: str) -> tuple[dict[str, Any], list[tuple[str, Any]]]:
    """The row without the map at `path`, and that map's entries. Those of a list have empty keys."""
    for name, value in row.items():
        if name == path and (isinstance(value, dict) or _is_rows(value)):
            entries = list(_entries(value if isinstance(value, dict) else {"": value}))
            return {other: row[other] for other in row if other != name}, entries
        if isinstance(value, dict) and path.startswith(name + "."):
            rest, entries = _taken_from(value, path[len(name) + 1 :])
            return row | {name: rest}, entries
    return row, []


def _rows_of_entries(
    parts: list[tuple[dict[str, Any], list[tuple[str, Any]]]], path: str, file: Path
) -> tuple[str, list[dict[str, Any]]]:
    """The column of the keys, and the rows. An entry's field keeps its own name, unless the outer row has it too."""
    keys = [key for _, entries in parts for key, _ in entries]
    taken = {name for rest, _ in parts for name in rest}
    check_size(len(keys), len(taken), file)
    inner = {name for _, entries in parts for _, entry in entries if isinstance(entry, dict) for name in entry}
    column = "date" if all(map(_DATE.fullmatch, keys)) else "time" if all(map(_TIME.fullmatch, keys)) else f"{path}.id"
    while column in taken | inner:
        column = f"{path}.{column}"
    column = column if any(keys) else ""
    rows = []
    for rest, entries in parts:
        for key, entry in entries:
            own = entry if isinstance(entry, dict) else {path: entry}
            keyed = rest | {column: key} if column else rest
            rows.append(keyed | {f"{path}.{n}" if n in taken else n: cell for n, cell in own.items()})
        rows += [] if entries else [rest]
    return column, rows


def table_from_records(records: list[Any], source: str) -> Table:
    """Nested fields become columns such as `address.street`, and lists become cells with several values."""
    check_size(len(records), 1, source)
    columns: dict[str, list[Cell]] = {}
    numbers: list[int] = []
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict | None):
            raise InputError(f"{source}: row {number} should have 'column: value' fields")
        cells: dict[str, list[str]] = {}
        _flatten(record or {}, "", cells, 0, source)
        for header, texts in cells.items():
            if header not in columns:
                check_size(len(records), len(columns) + 1, source)
                columns[header] = [""] * len(records)
            columns[header][len(numbers)] = tuple(texts) if len(texts) > 1 else "".join(texts)
        if any(text.strip() for texts in cells.values() for text in texts):
            numbers.append(number)
    merged, twins = _merge_spellings(columns, len(numbers))
    note = f"Merged fields that differ only in spelling: {some(twins)}. To keep them apart, rename one."
    return Table(source, merged, row_numbers=numbers, notes=(note,) if twins else ())


def _flatten(value: Any, header: str, cells: dict[str, list[str]], depth: int, source: str) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"{source}: nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        for key, inner in value.items():
            _flatten(inner, f"{header}.{key}" if header else key, cells, depth + 1, source)
    elif isinstance(value, list):
        for inner in value:
            _flatten(inner, header, cells, depth + 1, source)
    elif value is not None:
        cells.setdefault(header, []).append(_text(value))
    else:
        cells.setdefault(header, [])


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _joined(value: Any, file: Path) -> str:
    cells: dict[str, list[str]] = {}
    _flatten(value, "", cells, 0, str(file))
    return "; ".join(text for texts in cells.values() for text in texts)


def _merge_spellings(columns: dict[str, list[Cell]], count: int) -> tuple[dict[str, Sequence[Cell]], list[str]]:
    """Rows typed one by one may spell a key differently. Keys that meet in one row are different columns."""
    merged: dict[str, Sequence[Cell]] = {}
    first: dict[str, str] = {}
    twins = []
    for header, cells in columns.items():
        twin = first.setdefault(word(header), header)
        if twin != header and not any(a and b for a, b in zip(merged[twin], cells, strict=False)):
            merged[twin] = [a or b for a, b in zip(merged[twin], cells, strict=False)]
            twins.append(f"{quoted(header)} into {quoted(twin)}")
        else:
            merged[header] = cells[:count]
    return merged, twins
