"""From rows as a spreadsheet shows them to a table: where the header is, and what each column is called."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path

from dialogue_gym.domains.tables.notes import quoted, rows_called, some
from dialogue_gym.domains.tables.odd_rows import is_marked_as_note, without_odd_rows
from dialogue_gym.domains.tables.regions import columns_beside, columns_past_a_gap, start_of_next_table
from dialogue_gym.domains.tables.table import Grid, Layout, Row, Table, check_size, is_numeric, table_from_rows, tidy
from dialogue_gym.domains.tables.vocabulary import SEARCHED_BY, VAGUE, is_usual_header
from dialogue_gym.errors import InputError

SAMPLE_ROWS = 50


@dataclass(frozen=True)
class Markup:
    """What a workbook says of its cells, beyond their text. Columns are counted from 0."""

    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    merged: Sequence[tuple[int, int, int, int]] = ()  # top, left, bottom, right
    uncalculated: Sequence[int] = ()  # columns with formulas that have no saved value
    respelt: Sequence[dict[str, str]] = ()  # by column, how stored values are shown


def table_from_grid(grid: Grid, layout: Layout, file: Path, markup: Markup | None = None) -> Table:
    """Find the header among a sheet's rows, and leave out what is hidden, stands apart or is no entity."""
    markup = markup or Markup()
    grid = {number: row for number, row in grid.items() if number not in layout.skip_rows} if layout.skip_rows else grid
    if len(grid) < 2:
        return Table(str(file), {})
    check_size(1, max(map(len, grid.values())), file)
    top = _top_of(grid, markup.hidden_rows)
    chosen = top.header_rows() if layout.header_rows is None else sorted(set(layout.header_rows) - {0})
    if missing := [number for number in chosen if number not in grid]:
        raise InputError(f"{file}: row {missing[0]} is empty or skipped, so it cannot be the header")
    headers = [grid[number] for number in chosen] or [[""] * max(map(len, grid.values()))]
    header, last = _joined(headers), max(chosen, default=0)
    check_size(len(grid) - SAMPLE_ROWS, len(header), file)
    called = [name or f"column {at + 1}" for at, name in enumerate([*header, *[""] * max(map(len, grid.values()))])]
    whole = {number: row for number, row in grid.items() if number > last}
    in_use = [at for at in range(len(header)) if any("".join(row[at : at + 1]).strip() for row in whole.values())]

    above = {number: row for number, row in grid.items() if number < last and number not in markup.hidden_rows}
    notes = _header_notes(_without(markup.hidden_columns, above), chosen, _blanked(markup.hidden_columns, header))
    if layout.header_rows is None and len(chosen) == 1 and top.reads_as_entity(chosen[0]):
        notes.append(
            f"Row {last} is the header, but reads like an entity. If there is none, draft with --header-row 0."
        )
    body = _without(markup.hidden_columns, _unmerged(whole, header, markup, notes))
    body, beside = _own_region(body, header, markup, layout, notes)
    if apart := [quoted(called[at]) for at in columns_past_a_gap(header, body, markup.hidden_columns, beside)]:
        notes.append(
            f"Took the columns past an empty one for part of the table: {some(apart, shown=8)}. If they are another "
            "table, remove their slots."
        )
    body = _without(frozenset(beside), body)
    gone = markup.hidden_columns.union(beside)
    rows = {number: _fitted(row, len(header), number, file) for number, row in body.items()}
    table = table_from_rows(_blanked(gone, header), list(rows.values()), file)
    aliases = _aliases(header, [*headers, *(grid[number] for number in top.full[:1] if number not in chosen)], table)
    table = replace(table, row_numbers=list(rows), aliases=aliases)
    repeats = {tuple(_fitted(_blanked(gone, row), len(header), 0, file)) for row in headers}
    repeated = [number for number, row in rows.items() if tuple(row) in repeats]
    banners = _banners(body, header, markup)
    table = without_odd_rows(table.noting(*notes), layout, repeated, markup.hidden_rows, banners, laid_out=True)

    # A domain file may still name a column that stands beside the table, but never a hidden one.
    spare = {called[at]: at for at in beside if at not in markup.hidden_columns and called[at] not in table.columns}
    cells = {name: ["".join(whole[n][at : at + 1]) for n in table.row_numbers] for name, at in spare.items()}
    columns = table.columns | cells
    emptied = [called[at] for at in in_use if not any(columns.get(called[at], ())) and at not in gone]
    hidden = [called[at] for at in in_use if at in markup.hidden_columns and called[at] not in columns]
    uncalculated = [called[at] for at in markup.uncalculated if at not in gone]
    table = replace(
        table,
        columns=columns,
        aside=dict.fromkeys(spare, "beside the table")
        | {name: "formulas with no saved values" for name in uncalculated if not any(columns.get(name, ()))},
        withheld=dict.fromkeys(emptied, "filled only in rows that were skipped") | dict.fromkeys(hidden, "hidden"),
        respelt={called[at]: shown for at, shown in enumerate(markup.respelt) if shown and at not in gone},
    )
    return table.noting(*_markup_notes(hidden, uncalculated))


def _top_of(grid: Grid, hidden: frozenset[int]) -> "_Top":
    """Hidden rows count only if the header seems to be among them."""
    top = _Top(dict(islice(((number, row) for number, row in grid.items() if number not in hidden), SAMPLE_ROWS)))
    if hidden and (len(top.rows) < 2 or top.reads_as_entity(top.header_rows()[0])):
        return _Top(dict(islice(grid.items(), SAMPLE_ROWS)))
    return top


def _blanked(columns: frozenset[int], row: Row) -> Row:
    return ["" if at in columns else cell for at, cell in enumerate(row)]


def _without(columns: frozenset[int], grid: Grid) -> Grid:
    """The other columns keep their places, as one that has no header is called by its position."""
    if not columns:
        return grid
    return {number: rest for number, row in grid.items() if any(map(str.strip, rest := _blanked(columns, row)))}


def _unmerged(body: Grid, header: Row, markup: Markup, notes: list[str]) -> Grid:
    """Each merged cell's value in all the cells that it covers. A title that fills its row stays one cell."""
    numbers = list(body)
    spread: dict[str, None] = {}
    changed: dict[int, list[str]] = {}
    for top, left, bottom, right in markup.merged:
        if top not in body or not (value := body[top][left]):
            continue
        for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            if not any(body[number][:left]) and not any(body[number][right + 1 :]):
                continue
            row = changed.setdefault(number, list(body[number]))
            for at in range(left, min(right + 1, len(row))):
                row[at] = value if at == left or header[at] or not any(header) else ""
                is_seen = at not in markup.hidden_columns and number not in markup.hidden_rows
                if row[at] and is_seen and (number, at) != (top, left):
                    spread[value] = None
    if spread:
        values = some([quoted(value) for value in spread])
        notes.append(
            f"Gave each merged cell's value to all the cells that it covers: {values}. Unmerge it to stop that."
        )
    return body | changed if changed else body


def _banners(body: Grid, header: Row, markup: Markup) -> set[int]:
    """The rows that hold nothing but one cell, which is merged across several columns."""
    return {
        top
        for top, left, _, right in markup.merged
        if top in body
        and [at for at, cell in enumerate(body[top]) if cell.strip()] == [left]
        and (sum(map(bool, header[left : right + 1])) if any(header) else right + 1 - left) > 1
    }


def _own_region(body: Grid, header: Row, markup: Markup, layout: Layout, notes: list[str]) -> tuple[Grid, list[int]]:
    """The rows above any second table, and the columns that stand beside the first."""
    hidden = markup.hidden_columns

    def above(start: int | None) -> Grid:
        return body if start is None else {number: row for number, row in body.items() if number < start}

    beside = columns_beside(header, above(start := start_of_next_table(_blanked(hidden, header), body)), hidden)
    if beside:  # a legend may fill the empty row between two tables
        start = start_of_next_table(_blanked(hidden.union(beside), header), _without(frozenset(beside), body))
    if start is None or start in layout.keep_rows or layout.all_rows:
        return body, beside
    rest = [number for number in body if number >= start]
    first = next((" ".join(body[number]) for number in rest if number not in markup.hidden_rows), "")
    notes.append(
        f"Skipped {rows_called(rest)} as another table, which begins {quoted(first)}. If they belong to this one, "
        f"write 'keep_rows: [{start}]'. To read that table instead, draft with --header-row."
    )
    return above(start), beside


def _markup_notes(hidden: list[str], uncalculated: list[str]) -> Iterator[str]:
    if hidden:
        names = some([quoted(name) for name in hidden], shown=8)
        yield f"Left out what is in hidden columns: {names}. To use one, unhide it in the workbook and draft again."
    if uncalculated:
        names = some([quoted(name) for name in uncalculated], shown=8)
        advice = "Open the workbook in a spreadsheet, save it, and draft again."
        yield f"Formulas in {names} have no saved values, so their cells count as empty. {advice}"


class _Top:
    """The first rows of a grid, among which the header is sought."""

    def __init__(self, grid: Grid) -> None:
        self.rows = {number: [tidy(cell) for cell in row] for number, row in grid.items()}
        self.filled = {number: {at for at, cell in enumerate(row) if cell} for number, row in self.rows.items()}
        self.wide = [number for number, filled in self.filled.items() if len(filled) > 1]
        usage = Counter(chain.from_iterable(self.filled[number] for number in self.wide))
        self.in_use = {at for at, count in usage.items() if count > len(self.wide) / 2}
        # The rows that fill nearly all of them. A column of row numbers often has no name.
        self.full = [n for n in self.wide if len(self.in_use - self.filled[n] - {0}) <= len(self.in_use) // 5]

    def header_rows(self) -> list[int]:
        main = self._main_header()
        if self._is_under(main, main + 1):
            return [main, main + 1]
        return [main - 1, main] if self._is_under(main - 1, main) or self._has_groups_above(main) else [main]

    def reads_as_entity(self, number: int) -> bool:
        return not self._header_cells(number) and self._entity_cells(number) >= max(1, len(self.filled[number]) / 2)

    def _main_header(self) -> int:
        """The first row that names the columns in use, unless a row near it reads more like a header."""
        if not self.full:
            return next(iter(self.rows))
        first = self.full[0]
        with_gaps = [n for n in self.wide if n < first and len(self.filled[n] & self.in_use) >= len(self.in_use) / 2]
        below_title = [n for n in self.full[1:4] if self._header_cells(n) > 1 and not self._header_cells(first)]
        below_title = [number for number in below_title if not self._entity_cells(number)]
        return max([first, *reversed(with_gaps), *below_title], key=self._header_likeness)

    def _header_likeness(self, number: int) -> int:
        usual = self._header_cells(number)
        return usual or -self._entity_cells(number)

    def _header_cells(self, number: int) -> int:
        row = self.rows[number]
        return sum(is_usual_header(cell) and cell not in self._below(number, at) for at, cell in enumerate(row))

    def _entity_cells(self, number: int) -> int:
        """How many cells are like those under them: the same text, or a number among numbers."""
        count = 0
        for at in self.filled[number]:
            cell, below = self.rows[number][at], self._below(number, at)
            count += cell in below or (is_numeric(cell) and sum(map(is_numeric, below)) > len(below) / 2)
        return count

    def _below(self, number: int, at: int) -> list[str]:
        own = self.rows[number]
        # The next row may be the rest of the header, and a later one may repeat it.
        later = (row for n, row in self.rows.items() if n > number and row != own and at in self.filled[n])
        return [row[at] for row in later]

    def _is_under(self, upper: int, lower: int) -> bool:
        """Whether each of two rows names columns that the other does not, as where header cells were merged."""
        if upper not in self.rows or lower not in self.rows or self._entity_cells(lower) or self._entity_cells(upper):
            return False
        above, below = self.filled[upper], self.filled[lower]
        spanned = {at for at in below - above if at - 1 in below and at > min(above, default=at)}
        return bool(spanned) and min(above) not in below and len(above) > 1 and self.in_use <= above | below

    def _has_groups_above(self, main: int) -> bool:
        """Whether the row above names groups of columns, and is no title."""
        starts, names = sorted(self.filled.get(main - 1, ())), [cell for cell in self.rows[main] if cell]
        if not starts or starts == [0]:
            return False
        if len(set(names)) < len(names):
            return True
        # Names that are clear alone need no group, and what stands above them may as well be a title.
        under_groups = self.rows[main][starts[0] :]
        is_short = all(len(self.rows[main - 1][start].split()) <= 3 for start in starts)
        return is_short and starts[0] > 0 and any(map(VAGUE.cover, under_groups))


def _joined(headers: list[Row]) -> list[str]:
    """One name for each column. A group's name goes before each name under it that is unclear alone."""
    names = [tidy(cell) for cell in headers[-1]]
    for upper in reversed(headers[:-1]):
        counts, group, joined = Counter(names), "", []
        for above, name in zip_longest(map(tidy, upper), names, fillvalue=""):
            group = above or group
            is_clear = counts[name] == 1 and is_usual_header(name) and not SEARCHED_BY.cover(name)
            joined.append(above if not name else name if is_clear or name == group else f"{group} {name}".strip())
            group = group if name else ""
        names = joined
    return names


def _aliases(header: list[str], headers: list[Row], table: Table) -> dict[str, str]:
    """Where several rows could be the header, a column answers to its cell in each, and to its position.

    A domain file may have been written with any one of them in mind.
    """
    if len(headers) < 2:
        return {}
    aliases: dict[str, str] = {}
    for at, name in reversed(list(enumerate(header))):
        parts = [f"column {at + 1}", *(tidy(row[at]) for row in headers if at < len(row))]
        column = name or parts[0]
        aliases |= {part: column for part in parts if part and column in table.columns}
    return aliases


def _fitted(row: Row, width: int, number: int, file: Path) -> Row:
    if len(row) == width:
        return row
    if any(map(str.strip, row[width:])):
        if not is_marked_as_note(row[0]):
            problem = f"{len(row)} cells, but the header has {width}; quote cells that hold the separator"
            problem += ", unless this is not a table at all" * (file.suffix.lower() == ".txt")
            raise InputError(f"{file}, row {number}: {problem}")
        row = [", ".join(row)]
    return [*row, *[""] * width][:width]


def _header_notes(grid: Grid, chosen: list[int], header: Row) -> list[str]:
    notes = []
    if above := [number for number in grid if number not in chosen]:
        texts = some([quoted(" ".join(grid[number])) for number in above])
        advice = "For another header, draft again with --header-row."
        notes.append(f"Skipped {rows_called(above)}, above the header in row {chosen[0]}: {texts}. {advice}")
    if len(chosen) > 1:
        names = some([quoted(name) for name in header if name], shown=8)
        notes.append(f"Merged {rows_called(chosen)} into one header: {names}. To use one, draft with --header-row.")
    return notes
