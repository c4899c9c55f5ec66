"""Rows that are no entities: totals, notes, headings, units, and what a filled-down formula leaves."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, takewhile

from dialogue_gym.domains.tables.figures import Figures, amounts_in
from dialogue_gym.domains.tables.notes import quoted, rows_called, some
from dialogue_gym.domains.tables.table import Cell, Layout, Table, cell_text, is_numeric, means_nothing
from dialogue_gym.domains.tables.vocabulary import AVERAGE, EXTREME, PLAINLY_SUM, SUM, naming_rank, words_of

_SAMPLE = 200  # rows from which to learn what an entity looks like
_NOTE = re.compile(
    r"\s*(?:(?:data )?(?:sources?|notes?|nb|n\.b\.|legend|key|quellen?|stand|hinweis|anmerkung|fuente|fonte|nota|bron"
    r"|remarque|źródło|источник|примечание|出典|注|来源)\s*[:\uff1a]|(?:\*+|#|//|\(\d\)|\[\d\])\s|[†‡©※]|copyright\b"
    r"|(?:last )?(?:updated|generated|exported|printed|retrieved)\b|page \d|\(?\d+ (?:rows?|records?)\b|end of )",
    re.I,
)
_SUMMARY_SPELLING = re.compile("|".join(sorted(SUM.spelt | PLAINLY_SUM.spelt | AVERAGE.spelt | EXTREME.spelt)))
_RULE = re.compile(r"[-=_*.~+|:\u2013\u2014\s]*")
_UNSET = re.compile(r"false|falsch|faux|falso|onwaar|no|nan|none|#.*[!?]|[\W0]*", re.I)
_HIDDEN = "hidden or filtered out"
_UNIT = re.compile(r"[(\[].*[)\]]")


def is_marked_as_note(text: str) -> bool:
    """Whether it begins as `Source:` or a footnote does."""
    return bool(_NOTE.match(text))


def without_odd_rows(
    table: Table,
    layout: Layout,
    repeated_headers: Sequence[int] = (),
    hidden: Container[int] = (),
    banners: Container[int] = (),
    laid_out: bool = False,
) -> Table:
    """The entities, with a note on each kind of row that went. Only a `laid_out` table has footnotes and headings."""
    if not len(table):
        return table
    numbers = table.row_numbers or range(1, len(table) + 1)
    rows = _Rows(table, numbers)
    repeated = set(repeated_headers)
    rows.odd |= {row: "a copy of the header" for row, number in enumerate(numbers) if number in repeated}
    rows.find_filler()
    if laid_out:
        rows.find_units()
    rows.find_summaries()
    if unseen := [row for row, number in enumerate(numbers) if number in hidden]:
        rows.odd |= dict.fromkeys(unseen, _HIDDEN)
        rows.find_summaries()  # a total may count hidden rows, or not
    if laid_out:
        rows.find_notes()
        rows.find_headings()
        rows.odd = {row: "a heading" for row, number in enumerate(numbers) if number in banners} | rows.odd
    skipped: dict[str, list[int]] = {}
    for row, kind in sorted(rows.odd.items()):
        if numbers[row] in hidden if layout.all_rows else numbers[row] not in layout.keep_rows:
            skipped.setdefault(kind, []).append(row)
    gone = set().union(*skipped.values(), (row for row, number in enumerate(numbers) if number in layout.skip_rows))
    notes = []
    for kind, found in skipped.items():
        called, listed = rows_called(numbers[row] for row in found), f"list it as in 'keep_rows: [{numbers[found[0]]}]'"
        if kind == _HIDDEN:  # notes are written into the domain file, so they quote nothing of these
            notes.append(f"Skipped {called} as {kind}. To keep one, show it in the workbook, or {listed}.")
        else:
            notes.append(f"Skipped {called} as {kind}: {rows.examples(found)}. If one is an entity, {listed}.")
    lone = [] if layout.all_rows else rows.lone
    if bare := [row for row in lone if row not in gone and numbers[row] not in layout.keep_rows]:
        advice = f"If one is no entity, list it as in 'skip_rows: [{numbers[bare[0]]}]'."
        called = rows_called(numbers[row] for row in bare)
        notes.append(f"Kept {called} with only one cell filled: {rows.examples(bare)}. {advice}")
    if gone:
        kept = [row for row in range(len(table)) if row not in gone]
        columns = {header: [cells[row] for row in kept] for header, cells in table.columns.items()}
        table = replace(table, columns=dict(columns), row_numbers=[numbers[row] for row in kept])
    return table.noting(*notes)


class _Rows:
    """A table's rows by position. Each `find_` method adds to `odd`, which says what a row is instead of an entity."""

    def __init__(self, table: Table, numbers: Sequence[int]) -> None:
        self.numbers = numbers
        self.columns = [_texts(cells) for cells in table.columns.values()]
        self.rows = list(zip(*self.columns, strict=True))
        self.width = len(self.columns)
        self.odd: dict[int, str] = {}
        fullest = max(self.fill(row) for row in range(min(_SAMPLE, len(self.rows))))
        self.sample = [cells for row, cells in enumerate(self.rows[:_SAMPLE]) if self.fill(row) > fullest / 2]
        self.usual = [Counter(filter(None, (cells[at] for cells in self.sample))) for at in range(self.width)]
        self.is_text = [sum(not amounts_in(cell) for cell in usual) > len(usual) / 2 for usual in self.usual]
        ranks = [naming_rank(header) * bool(usual) for header, usual in zip(table.columns, self.usual, strict=True)]
        full = [usual.total() > len(self.sample) / 2 for usual in self.usual]
        # The column that names a row, as far as can be told before a draft chooses.
        self.key = max(range(self.width), key=lambda at: (full[at], ranks[at], self.is_text[at]))
        self.has_key = bool(ranks[self.key] or self.is_text[self.key])

    def fill(self, row: int) -> int:
        return self.width - self.rows[row].count("")

    def text(self, row: int) -> str:
        return ", ".join(filter(None, self.rows[row]))

    def examples(self, rows: list[int]) -> str:
        return some([quoted(text) for text in dict.fromkeys(map(self.text, rows))])

    @cached_property
    def lone(self) -> list[int]:
        """Rows with one cell, where entities have several."""
        return [row for row in range(len(self.rows)) if self.fill(row) == 1] if self.width > 2 else []

    @cached_property
    def is_constant(self) -> list[bool]:
        return [cells.count(cells[0]) == len(cells) > 2 for cells in self.columns]

    @cached_property
    def nameless(self) -> list[int]:
        names = self.columns[self.key] if self.has_key else []
        # A formula that looks up an empty cell gives 0, or an error.
        return [row for row, name in enumerate(names) if means_nothing(name) or name in ("0", "#REF!", "#VALUE!")]

    def find_filler(self) -> None:
        last = len(self.rows) - 1
        for row, cells in enumerate(self.rows):
            if not cells[self.key][:1].isalnum() and _RULE.fullmatch("".join(cells)):
                self.odd[row] = "filler"
        if not any(map(str.isalnum, self.text(last))):
            self.odd[last] = "filler"
        at_the_end = list(takewhile(set(self.nameless).__contains__, range(last, 0, -1)))
        uncounted = {row: self.rows[row][self.rows[row][0].isdecimal() :] for row in at_the_end}
        copies = Counter(uncounted.values())
        filled_down = {row for row in at_the_end if copies[uncounted[row]] > 1 and self.fill(row) < self.width / 2}
        for row in self.nameless:
            if row in filled_down or all(self._says_nothing(row, at) for at in range(self.width)):
                self.odd.setdefault(row, "filler")

    def _says_nothing(self, row: int, at: int) -> bool:
        cell = self.rows[row][at]
        is_counter = at == 0 and cell.isdecimal()
        return means_nothing(cell) or bool(_UNSET.fullmatch(cell)) or is_counter or self.is_constant[at]

    def find_units(self) -> None:
        """A row under the header with nothing but words above columns of numbers, or with all of it in brackets."""
        cells, below = self.rows[0], self.rows[1:50]
        over_numbers = not cells[0] and all(
            not any(map(str.isdigit, cell)) and is_numeric("".join(other[at] for other in below))
            for at, cell in enumerate(cells)
            if cell
        )
        if len(self.rows) > 2 and (over_numbers or all(_UNIT.fullmatch(cell) for cell in cells if cell)):
            self.odd[0] = "units"

    def find_summaries(self) -> None:
        labels = {row: label for row, label in self._labelled() if row not in self.odd}
        labels |= {row: "" for row in self.nameless[-1:] if row not in labels and row not in self.odd}
        if not labels:
            return
        figures = Figures(self.columns, {*labels, *self.odd})
        start = 0
        for row, label in sorted(labels.items()):
            if self._is_summary(row, label, figures, start):
                self.odd[row], start = "a total or an average", row + 1

    def _labelled(self) -> Iterator[tuple[int, str]]:
        """The rows with a word such as `Total` near their start, and that cell."""
        for at in sorted({0, 1, self.key} & set(range(self.width)), reverse=True):
            labels = set(filter(_may_label_summary, set(self.columns[at])))
            yield from ((row, cell) for row, cell in enumerate(self.columns[at]) if cell in labels)

    def _is_summary(self, row: int, label: str, figures: Figures, start: int) -> bool:
        """A label is not enough, as a shop may be called Total and a dog Max: the other cells must bear it out."""
        others = {at: cell for at, cell in enumerate(self.rows[row]) if cell != label and not means_nothing(cell)}
        amounts = {at: amounts_in(cell) for at, cell in others.items() if not self.is_text[at] and amounts_in(cell)}
        has_text = any(not is_numeric(cell) for at, cell in others.items() if at not in amounts)
        has_gap = any(
            usual.total() > len(self.sample) / 2 and means_nothing(cell)
            for cell, usual in zip(self.rows[row], self.usual, strict=True)
        )
        if PLAINLY_SUM.cover(label) or words_of(label) in (("grand", "total"), ("sub", "total"), ("sous", "total")):
            return True
        if not others:
            return SUM.cover(label) or AVERAGE.cover(label) or (SUM.occur_in(label) and _has_figure(label))
        if has_text and (not label or not amounts):
            return False
        if AVERAGE.occur_in(label) or EXTREME.cover(label):
            fits = [figures.is_statistic(at, values, start, row) for at, values in amounts.items()]
            is_plain = AVERAGE.cover(label)
            is_expected = is_plain or row - 1 in self.odd or (has_gap and (len(fits) > 1 or not EXTREME.cover(label)))
            return not has_text and ((is_plain and has_gap) or (is_expected and bool(fits) and all(fits)))
        sums = [figures.is_sum(at, values, start, row) for at, values in amounts.items()]
        if has_text or not label:
            return bool(sums) and all(sums) and (has_gap or len(sums) > 1 or SUM.cover(label))
        if has_gap:
            is_plain = SUM.cover(label)
            return any(sums) or (is_plain and (not amounts or any(map(figures.is_beyond, amounts, amounts.values()))))
        fits = [figures.is_statistic(at, values, start, row) for at, values in amounts.items()]
        stale = SUM.cover(label) and all(figures.is_beyond(at, values, 2) for at, values in amounts.items())
        return stale or (any(sums) and all(map(max, sums, fits)))

    def find_notes(self) -> None:
        longest = [max((len(cell.split()) for cell in usual), default=0) for usual in self.usual]
        for row, cells in enumerate(self.rows):
            if self.fill(row) == 1 and self.width > 1:
                text = self.text(row)
                is_sentence = sum(map(str.islower, text.split())) > max(3, longest[cells.index(text)] + 1)
                if is_sentence or is_marked_as_note(text) or text.endswith(":") or text[0] == "*":
                    self.odd.setdefault(row, "a note")
            elif is_marked_as_note(cells[0]) and self._is_unlike_entities(row):
                self.odd.setdefault(row, "a note")
        # Whatever stands apart under the table, after an empty row, a total or another note.
        tail = list(takewhile(self._may_be_footer, range(len(self.rows) - 1, 0, -1)))[::-1]
        gaps = {row + 1 for row, (above, below) in enumerate(pairwise(self.numbers)) if below > above + 1}
        double_spaced = len(gaps.difference(tail)) > (len(self.rows) - len(tail) - 1) / 2
        apart = False
        for row in tail:
            apart = apart or row in self.odd or (row in gaps and not double_spaced)
            if apart:
                self.odd.setdefault(row, "a note")

    def _may_be_footer(self, row: int) -> bool:
        is_sparse = self.fill(row) <= self.width / 2 or self.rows[row][0].endswith(":")
        return row in self.odd or (is_sparse and self._is_unlike_entities(row))

    def _is_unlike_entities(self, row: int) -> bool:
        cells = self.rows[row]
        own = cells in self.sample
        shares = any(self.usual[at][cell] > own for at, cell in enumerate(cells) if at != self.key)
        return not shares and (self.fill(row) < self.width or row == len(self.rows) - 1)

    def find_headings(self) -> None:
        """Lone cells that divide the table into sections, from its very first row."""
        lone = [row for row in self.lone if row not in self.odd]
        divides = len(lone) > 1 and lone[0] == 0 and all(b - a > 1 for a, b in pairwise([*lone, len(self.rows)]))
        if divides:
            self.odd |= dict.fromkeys(lone, "a heading")


def _texts(cells: Sequence[Cell]) -> list[str]:
    texts = {cell: cell_text(cell) for cell in set(cells)}
    return list(map(texts.__getitem__, cells))


def _may_label_summary(cell: str) -> bool:
    if len(cell) > 60 or not _SUMMARY_SPELLING.search(cell.lower()):  # a quick test, as every name comes here
        return False
    return any(words.occur_in(cell) for words in (SUM, PLAINLY_SUM, AVERAGE)) or EXTREME.cover(cell)


def _has_figure(text: str) -> bool:
    return ":" in text and any(map(str.isdigit, text))
