"""Tables of entities, from CSV, JSON, YAML or SQLite, as columns of text."""

import csv
import io
import os
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT
from dialogue_gym.domains.domain import MAX_ENTITIES
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.safe_yaml import MAX_DEPTH, check_file, read_json, read_text, read_yaml

MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
_SAMPLE_ROWS = 50
_NO_VALUE = frozenset({"", MISSING_TEXT, DONTCARE_TEXT, "n/a", "#n/a"})

Cell = str | tuple[str, ...]  # as typed; "" where there is none


@dataclass(frozen=True)
class Table:
    source: str
    columns: dict[str, Sequence[Cell]]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def find(self, name: str) -> str | None:
        """The header that `name` means, whatever its letter case and spacing."""
        if name in self.columns:
            return name
        return next((header for header in self.columns if word(header) == word(name)), None)


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def word(header: str) -> str:
    """A header as one lower-case word, which an act can print without quotes."""
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in tidy(header).lower())
    return "_".join("".join(kept).split()) or tidy(header)


def cell_values(cell: Cell, separator: str | None = None) -> list[str]:
    parts: Iterable[str] = (cell,) if isinstance(cell, str) else cell
    if separator:
        parts = [piece for part in parts if tidy(part).lower() not in _NO_VALUE for piece in part.split(separator)]
    return [value for value in map(tidy, parts) if value.lower() not in _NO_VALUE]


def read_table(path: str | os.PathLike[str], table: str | None = None) -> Table:
    """`table` chooses among the tables of a SQLite file, or the lists of a JSON file."""
    file = check_file(path)
    match file.suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            result = _read_csv(file)
        case ".json":
            result = table_from_records(_unwrap(read_json(file), table, file), str(file))
        case ".yaml" | ".yml":
            result = table_from_records(_unwrap(read_yaml(file), table, file), str(file))
        case ".db" | ".sqlite" | ".sqlite3":
            result = _read_sqlite(file, table)
        case _:
            raise InputError(f"{file}: a table must be a .csv, .tsv, .json, .yaml, .db or .sqlite file; save it as CSV")
    if not len(result):
        raise InputError(f"{file}: the table has no rows; it needs a header and one row per entity")
    return result


def _check_size(rows: int, columns: int, source: object) -> None:
    if rows > MAX_ENTITIES:
        raise InputError(f"{source}: more than {MAX_ENTITIES:,} rows, which is the limit; keep fewer")
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(f"{source}: more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells; keep fewer columns")


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _read_csv(file: Path) -> Table:
    text = io.StringIO(read_text(file))
    head = list(islice(filter(str.strip, text), _SAMPLE_ROWS))
    text.seek(0)
    try:
        reader = csv.reader(text, delimiter=_delimiter(head), skipinitialspace=True)
        numbered = ((reader.line_num, row) for row in reader if "".join(row).strip())
        sample = list(islice(numbered, _SAMPLE_ROWS))
        if not sample:
            return Table(str(file), {})
        start = _header_position([row for _, row in sample])
        return _csv_table(sample[start][1], chain(sample[start + 1 :], numbered), file)
    except csv.Error as error:
        raise InputError(f"{file}: not valid CSV: {error}; look for a quote that is never closed") from None


def _delimiter(lines: list[str]) -> str:
    """The one that cuts most lines into the same number of cells. csv.Sniffer is misled by titles and list cells."""

    def agreement(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))

    return max(",;\t|", key=agreement)


def _header_position(rows: list[list[str]]) -> int:
    """Titles and notes above the header fill fewer cells than the table does."""
    widest = max(map(_filled, rows))
    return next(index for index, row in enumerate(rows) if _filled(row) >= min(widest, max(2, 0.7 * widest)))


def _csv_table(header: list[str], numbered: Iterator[tuple[int, list[str]]], file: Path) -> Table:
    width = len(header)
    rows = []
    shared: dict[str, str] = {}  # one object per distinct text keeps a long table small
    for line, row in numbered:
        if len(row) != width:
            if _filled(row[width:]):
                raise InputError(
                    f"{file}, line {line}: {len(row)} cells, but the header has {width}; quote cells that hold the "
                    "separator"
                )
            row = (row + [""] * width)[:width]
        if row != header:
            rows.append(tuple(map(shared.setdefault, row, row)))
            _check_size(len(rows), width, file)
    return _from_rows(header, rows, file)


def _from_rows(header: Sequence[str], rows: Sequence[Sequence[str]], source: object) -> Table:
    columns: dict[str, Sequence[Cell]] = {}
    for position, title in enumerate(map(tidy, header)):
        cells = [row[position] for row in rows]
        if title in columns:
            raise InputError(f"{source}: two columns are called {title!r}; rename one")
        if title or any(map(str.strip, cells)):
            columns[title or f"column {position + 1}"] = cells
    return Table(str(source), columns)


def _choose(names: list[str], wanted: str | None, file: Path) -> str:
    if wanted in names:
        return wanted
    if not names:
        raise InputError(f"{file}: holds no table; expected a list of rows, each with 'column: value' fields")
    if wanted is not None:
        raise InputError(f"{file}: {unknown('table', wanted, names)}")
    if len(names) > 1:
        raise InputError(f"{file}: holds several tables ({', '.join(names[:12])}); choose with --table or 'table:'")
    return names[0]


def _read_sqlite(file: Path, table: str | None) -> Table:
    def quoted(name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            # Views are left out: they are queries, and could run for ever.
            listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
            chosen = quoted(_choose([name for (name,) in database.execute(listing)], table, file))
            header = [column[0] for column in database.execute(f"SELECT * FROM {chosen} LIMIT 0").description]
            _check_size(database.execute(f"SELECT count(*) FROM {chosen}").fetchone()[0], len(header), file)
            as_text = ", ".join(
                f"CASE WHEN typeof({name}) IN ('null', 'blob') THEN '' ELSE CAST({name} AS TEXT) END"
                for name in map(quoted, header)
            )
            rows = [row for row in database.execute(f"SELECT {as_text} FROM {chosen}") if "".join(row).strip()]
    except sqlite3.Error as error:
        raise InputError(f"{file}: cannot be read as a SQLite database: {error}") from None
    return _from_rows(header, rows, file)


def _unwrap(data: Any, table: str | None, file: Path) -> list[Any]:
    """The rows of a document: a list, a list under some key, or a mapping from names to rows."""
    if isinstance(data, list):
        return data
    fields = data if isinstance(data, dict) else {}
    lists = [key for key, value in fields.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if not lists and fields and all(isinstance(value, dict) for value in fields.values()):
        if len(fields) > 1:
            return [{"name": key} | row for key, row in fields.items()]
        for _ in range(MAX_DEPTH):
            if not (len(fields) == 1 and isinstance(inner := next(iter(fields.values())), dict)):
                return _unwrap(fields, table, file)
            fields = inner
    return fields[_choose(lists, table, file)]


def table_from_records(records: list[Any], source: str) -> Table:
    """Nested fields become columns such as `address.street`, and lists become cells with several values."""
    _check_size(len(records), 1, source)
    columns: dict[str, list[Cell]] = {}
    count = 0
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict | None):
            raise InputError(f"{source}: row {number} should have 'column: value' fields")
        cells: dict[str, Cell] = {}
        _flatten(record or {}, "", cells, 0, source)
        for header, cell in cells.items():
            if header not in columns:
                _check_size(len(records), len(columns) + 1, source)
                columns[header] = [""] * len(records)
            columns[header][count] = cell
        count += any(cells.values())
    return Table(source, _merge_spellings(columns, count, source))


def _flatten(value: Any, header: str, cells: dict[str, Cell], depth: int, source: str) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"{source}: nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        for key, inner in value.items():
            _flatten(inner, f"{header}.{key}" if header else key, cells, depth + 1, source)
    elif isinstance(value, list):
        _check_size(1, len(value), f"{source}: the list in {header!r}")
        for inner in value:
            _flatten(inner, header, cells, depth + 1, source)
    else:
        text = value if isinstance(value, str) else "" if value is None else str(value).lower()
        if before := cells.get(header):
            cells[header] = (before, text) if isinstance(before, str) else (*before, text)
        else:
            cells[header] = text


def _merge_spellings(columns: dict[str, list[Cell]], count: int, source: str) -> dict[str, Sequence[Cell]]:
    """Rows typed one by one may spell a key differently. Keys that meet in one row are different columns."""
    merged: dict[str, Sequence[Cell]] = {}
    first: dict[str, str] = {}
    for header, cells in columns.items():
        twin = first.setdefault(word(header), header)
        if twin != header and not any(a and b for a, b in zip(merged[twin], cells, strict=False)):
            merged[twin] = [a or b for a, b in zip(merged[twin], cells, strict=False)]
        else:
            merged[header] = cells[:count]
    return merged
