"""Reading a table of entities from a file of any kind."""

import os
from pathlib import Path

from dialogue_gym.domains.tables.databases import read_database
from dialogue_gym.domains.tables.delimited import read_delimited
from dialogue_gym.domains.tables.notes import quoted, some
from dialogue_gym.domains.tables.records import table_from_data
from dialogue_gym.domains.tables.table import Layout, Table
from dialogue_gym.domains.tables.workbooks import read_workbook
from dialogue_gym.errors import InputError
from dialogue_gym.reading.json_files import read_json, read_json_lines
from dialogue_gym.reading.text import check_file
from dialogue_gym.reading.yaml_files import read_yaml

DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".txt")
JSON = (".json", ".geojson")
JSON_LINES = (".jsonl", ".ndjson")
YAML = (".yaml", ".yml")
DATABASES = (".db", ".sqlite", ".sqlite3")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TEXT = DELIMITED + JSON + JSON_LINES + YAML


def read_table(path: str | os.PathLike[str], table: str | None = None, layout: Layout | None = None) -> Table:
    """`table` chooses among the sheets of a workbook, the tables of a SQLite file, or the lists of a JSON file."""
    file, layout = check_file(path), layout or Layout()
    suffix = file.suffix.lower()
    if suffix in TEXT and (layout.encoding or "").startswith("cp125"):
        _refuse_utf8(file, layout.encoding)
    if suffix in DELIMITED:
        result = read_delimited(file, layout)
    elif suffix in WORKBOOKS:
        result = read_workbook(file, table, layout)
    elif suffix in DATABASES:
        result = read_database(file, table, layout)
    elif suffix in YAML:
        result = table_from_data(read_yaml(file, layout.encoding), table, layout, file)
    elif suffix in JSON + JSON_LINES:
        repeated: list[str] = []
        data = (read_json if suffix in JSON else read_json_lines)(file, layout.encoding, repeated)
        result = table_from_data(data, table, layout, file)
        if keys := [quoted(key) for key in dict.fromkeys(repeated)]:
            result = result.noting(
                f"Skipped all but the last of a repeated key: {some(keys)}. To keep both, rename one."
            )
    else:
        raise InputError(f"{file}: a table must be a .csv, .tsv, .xlsx, .ods, .json, .yaml or .db file; save it as CSV")
    if not len(result):
        raise InputError(f"{file}: not a table, as it has no rows; it needs a header and one row per entity")
    return result


def _refuse_utf8(file: Path, encoding: str | None) -> None:
    """A table that was saved again as UTF-8 would still decode in its old code page, but with wrong letters."""
    data = file.read_bytes()
    if not data.isascii() and "\ufffd" not in data.decode(errors="replace"):
        raise InputError(f"{file}: is UTF-8 text, not {encoding}; write 'encoding: utf-8' in the domain file")
