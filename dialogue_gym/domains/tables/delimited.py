"""CSV and its relatives, as rows of text: any usual separator, and quotes as people type them."""

import csv
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from dialogue_gym.domains.domain import MAX_ENTITIES
from dialogue_gym.domains.tables.grids import SAMPLE_ROWS, table_from_grid
from dialogue_gym.domains.tables.notes import rows_called
from dialogue_gym.domains.tables.table import Grid, Layout, Table, check_size
from dialogue_gym.errors import InputError
from dialogue_gym.reading.text import read_text

_PRINTED_DATA = re.compile(r"""\s*+(?:[^\n{"]{0,80}\{\s*+(['"])[^\n'"]*+\1\s*+:|\[\s*+[\[({]|[\[{][ \t]*+\n|\{\w++:)""")
_MARKUP = re.compile(r"\s*+<(?:!doctype|\?xml|html|table)\b", re.I)


def read_delimited(file: Path, layout: Layout) -> Table:
    """A text file such as CSV. The delimiter is found from its first rows."""
    text = read_text(file, encoding=layout.encoding)
    _refuse_other_text(text, file)
    lines = text.split("\n")
    delimiter = _delimiter([line[:20_000] for line in islice(filter(str.strip, lines), SAMPLE_ROWS)])
    if len(lines) > MAX_ENTITIES + SAMPLE_ROWS:  # counting is far quicker than storing
        filled = filter(any, csv.reader((line[:20_000] for line in lines), delimiter=delimiter))
        check_size(sum(1 for _ in islice(filled, SAMPLE_ROWS, MAX_ENTITIES + SAMPLE_ROWS + 1)), 1, file)
    try:
        grid, notes = _rows(lines, delimiter, file)
    except _BadQuotes:
        grid, notes = _rows(_requoted(text, delimiter).split("\n"), delimiter, file)
    if len(grid) > 1 and all(len(row) == 1 for row in grid.values()):
        raise InputError(f"{file}: not a table, as no commas, semicolons, tabs or bars divide its lines into columns")
    return table_from_grid(grid, layout, file).noting(*notes)


class _BadQuotes(InputError):
    pass


def _refuse_other_text(text: str, file: Path) -> None:
    if _PRINTED_DATA.match(text):
        raise InputError(f"{file}: not a table, but printed Python data or JSON; save it as CSV, or as a .json file")
    if _MARKUP.match(text):
        raise InputError(f"{file}: not a table, but HTML or XML; open it in a spreadsheet and save it as CSV")
    if text.count("\0", 0, 1000) > 3:
        raise InputError(f"{file}: not a table of text; if it is UTF-16, name the encoding utf-16-le or utf-16-be")


def _rows(lines: list[str], delimiter: str, file: Path) -> tuple[Grid, list[str]]:
    # Unless strict, a quote that is never closed swallows the rows after it.
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    grid: Grid = {}
    shared: dict[str, str] = {}  # one object per distinct text keeps a long table small
    swallowing = []
    line, cells = 1, 0
    try:
        for number, row in enumerate(reader, 1):
            if any(map(str.strip, row)):
                grid[number] = tuple(map(shared.setdefault, row, row))
                cells += len(row)
                check_size(1, 1, file, cells)
            if reader.line_num > line and any("\n" in cell and cell.count(delimiter) >= len(row) - 1 for cell in row):
                swallowing.append(number)
            line = reader.line_num + 1
    except csv.Error as error:
        raise _BadQuotes(f"{file}, line {line}: not valid CSV ({error}); look for a stray or unclosed quote") from None
    advice = "If those lines are rows of their own, remove the stray quote from the table."
    return grid, [f"In {rows_called(swallowing)}, quotes join several lines into one cell. {advice}"] * bool(swallowing)


def _requoted(text: str, delimiter: str) -> str:
    """Mend cells that go on after their closing quote: `"Weird" Ash` keeps its quotes, and `"a, b" ` loses a space."""
    mark = re.escape(delimiter)

    def mended(cell: re.Match[str]) -> str:
        quote, rest = cell.groups()
        if not rest.strip():
            return quote
        return cell[0] if delimiter in quote or "\n" in quote else '"' + (quote + rest).replace('"', '""') + '"'

    return re.sub(rf'(?<![^{mark}\n]) *+("(?:[^"]++|"")*+")([^{mark}\n]*+)', mended, text)


def _delimiter(lines: list[str]) -> str:
    """The one that cuts most lines into the same number of cells. csv.Sniffer is misled by titles and list cells."""

    def agreement(delimiter: str) -> tuple[int, int]:
        rows = (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines)
        widths = [len(row) for row in rows]
        count, width = max(((count, width) for width, count in Counter(widths).items() if width > 1), default=(0, 0))
        # A separator inside cells is absent from the header, so it must not win on the data rows alone.
        return count + (len(lines) if width and widths[0] > 1 and widths.count(widths[0]) > 1 else 0), width

    return max(",;\t|", key=agreement)
