"""One sheet of an Excel or OpenDocument workbook."""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from dialogue_gym.domains.tables.grids import Markup, table_from_grid
from dialogue_gym.domains.tables.notes import quoted, some
from dialogue_gym.domains.tables.table import MAX_CELLS, MAX_COLUMNS, Layout, Table, check_size, choose_table, tidy
from dialogue_gym.errors import InputError
from dialogue_gym.reading.archives import DAMAGED
from dialogue_gym.reading.text import check_file

MAX_WORKBOOK_BYTES = 250_000_000  # as stored, and unpacked
MAX_WORKBOOK_MEMORY = 2_000_000_000
MAX_WORKBOOK_SECONDS = 120
_PROGRAM = Path(__file__).with_name("workbook_process.py")


def read_workbook(file: Path, table: str | None, layout: Layout) -> Table:
    """The sheet named `table`, or else the only visible one that holds a table."""
    book = _opened(check_file(file, MAX_WORKBOOK_BYTES), table)
    if not book["tables"] and table is None:
        raise InputError(f"{file}: no visible sheet holds a table; it needs a header and one row per entity")
    sheet = choose_table(book["tables"] if table is None else book["sheets"], table, file)
    check_size(1, book["width"], f"{file} (look for stray cells far from the table)", book["height"] * book["width"])
    markup = Markup(
        frozenset(book["hidden_rows"]),
        frozenset(book["hidden_columns"]),
        book["merged"],
        book["uncalculated"],
        book["respelt"],
    )
    result = table_from_grid(dict(book["rows"]), layout, file, markup)
    hidden = book["hidden_sheets"]
    others = [quoted(name) + " (hidden)" * (name in hidden) for name in book["sheets"] if name != sheet]
    if table is None and others:
        result = result.noting(f"Read the sheet {quoted(sheet)}, not {some(others)}. For another, draft with --table.")
    if sheet in hidden:
        result = result.noting(f"The sheet {quoted(sheet)} is hidden. It was read because it was asked for by name.")
    return replace(result, part=sheet)


def _opened(file: Path, sheet: str | None) -> dict[str, Any]:
    with suppress(*DAMAGED), ZipFile(file) as archive:  # .xls is no archive
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            limit = f"{MAX_WORKBOOK_BYTES // 1_000_000} MB"
            raise InputError(f"{file}: unpacks to more than the limit of {limit}; save the sheet as CSV")
    arguments = [
        file,
        [MAX_WORKBOOK_MEMORY, MAX_COLUMNS, MAX_CELLS],
        *([] if sheet is None else [sheet.replace("\0", "")]),
    ]
    command = [sys.executable, "-P", str(_PROGRAM), *map(str, arguments)]
    advice = "delete any stray cells far from the table, or save the sheet as CSV"
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_WORKBOOK_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(f"{file}: takes more than the limit of {MAX_WORKBOOK_SECONDS} s to read; {advice}") from None
    if missing := done.stderr.decode(errors="replace").partition("ModuleNotFoundError: ")[2]:
        raise InputError(f"{file}: a library for workbooks is missing ({tidy(missing)}); install dialogue-gym again")
    if done.returncode:
        raise InputError(f"{file}: needs more than the limit of {MAX_WORKBOOK_MEMORY // 10**9} GB to read; {advice}")
    book: dict[str, Any] = json.loads(done.stdout)
    if "error" in book:
        raise InputError(f"{file}: cannot be read as a workbook ({tidy(book['error'])}); open it and save it as CSV")
    return book
