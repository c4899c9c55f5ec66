"""What each column is good for: naming an entity, being searched by, being asked for, or nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from dialogue_gym.domains.domain import MAX_VALUES
from dialogue_gym.domains.tables import vocabulary as says
from dialogue_gym.domains.tables.lists import list_separator
from dialogue_gym.domains.tables.table import Cell, cell_values, is_numeric, value_key
from dialogue_gym.domains.tables.vocabulary import naming_rank, words_of

MAX_DRAFT_CONSTRAINTS = 8  # the system may ask for each, so more make dialogues long
_FEW_VALUES = 12
_LONGEST_SPOKEN = 40  # characters
_SAMPLE = 2000  # distinct cells
_CONTACT_DETAIL = re.compile(r"https?://|www\.|\S+@\S+\.\w+$|(?!\d\d-\d\d-\d+$)(?:\+|\(?0)[\d ()-]{8,}$")
_YES_OR_NO = frozenset({"yes", "no", "true", "false", "y", "n"})
_TICKS = frozenset({"x", "yes", "y", "true", "1", "ja", "oui", "sí", "✓", "✔"})
_CODE = re.compile(r"(?=\D*\d)[\w-]+")


@dataclass(frozen=True)
class Column:
    """What a column's values look like, from which a draft chooses its role."""

    header: str
    separator: str | None
    has_lists: bool
    rows: int
    filled: int  # rows
    distinct: int  # values
    numeric: bool  # values such as `4.50`, `12 kg` and `2024-05-01`
    has_figures: bool  # values such as `from 20 to 30 euros`
    coded: bool  # values such as `A-17`
    counts_up: bool
    is_tick: bool  # some rows have a mark such as `x`, and the others nothing
    is_detail: bool  # an address, a phone number or a remark: something to ask for, and never to search by
    mean_length: float

    @property
    def is_identifier(self) -> bool:
        """Whether it only numbers or keys the rows, going by both its header and its values."""
        words = words_of(self.header)
        unique = self.distinct == self.filled
        if not words or words[0] == "column" or says.COUNTER.cover(self.header):
            return unique and self.counts_up
        if words[-1] in ("key", "index"):  # a song has a key, and a food a glycaemic index
            return unique and len(words) == 1
        return (words[-1] in says.IDENTIFIER or words[0] in ("id", "unnamed")) and (
            unique or self.numeric or self.coded
        )


def describe(header: str, cells: Sequence[Cell]) -> Column:
    """Count a column's values, and judge their kind from a sample."""
    counts = Counter(cells)
    separator = list_separator(header, list(islice((cell for cell in counts if isinstance(cell, str)), _SAMPLE)))
    filled, has_lists = 0, False
    values: dict[str, None] = {}
    for cell, count in counts.items():
        if items := cell_values(cell, separator):
            filled += count
            has_lists = has_lists or len(items) > 1
            for item in items:
                values[value_key(item)] = None
    sample = list(islice(values, _SAMPLE))
    numbers = [int(value) for value in sample if value.isdecimal() and len(value) < 10]
    contact_details = sum(bool(_CONTACT_DETAIL.match(value)) for value in sample)
    said_detail = says.CONTACT.occur_in(header) or says.PROSE.occur_in(header)
    # "Phone type" and "Has website" are things to search by.
    is_choice = any(word in says.SEARCHED_BY for word in words_of(header)[-1:]) or set(sample) <= _YES_OR_NO
    return Column(
        header,
        separator,
        has_lists,
        rows=len(cells),
        filled=filled,
        distinct=len(values),
        numeric=sum(map(_is_quantity, sample)) >= 0.9 * len(sample),
        has_figures=sum(any(map(str.isdigit, value)) for value in sample) > 0.9 * len(sample),
        coded=all(map(_CODE.fullmatch, sample)),
        counts_up=len(numbers) == len(sample) and numbers == sorted(numbers),
        is_tick=filled < len(cells) and set(sample) <= _TICKS,
        is_detail=(said_detail and not is_choice) or contact_details > len(sample) / 2,
        mean_length=sum(map(len, sample)) / max(1, len(sample)),
    )


def _is_quantity(value: str) -> bool:
    return is_numeric(value) or (value.lstrip("$£€")[:1].isdigit() and sum(map(str.isalpha, value)) <= 3)


def name_column(columns: list[Column]) -> Column | None:
    """A header that says so outranks the figures: the shops of a chain share a name, and no two share an address."""
    filled = [column for column in columns if column.filled]
    if called := [column for column in filled if _is_called_name(column)]:
        return max(called, key=lambda column: (naming_rank(own_part(column.header)), column.distinct > column.rows / 2))
    if len(filled) < 2:  # the only column that a user could search by is no use as the name
        return None
    texts = [column for column in filled if not column.numeric and not column.is_identifier]
    possible = [
        column
        for column in filled
        if column.distinct >= (0.6 if [column] == texts[:1] and not _is_searched_by(column) else 0.8) * column.rows
        and column.mean_length <= 2 * _LONGEST_SPOKEN
        and (column.is_identifier or not column.numeric)  # a price or a phone number is no name
        and not column.has_lists
    ]
    return min(
        possible,
        key=lambda c: (c.is_identifier, c.is_detail or _is_machinery(c), _is_searched_by(c), c.coded),
        default=None,
    )


def own_part(header: str) -> str:
    """Without the wrapper that some exports put around every row's fields."""
    return re.sub(r"^(?:properties|fields|attributes|_source)\.(?=.)", "", header)


def _is_called_name(column: Column) -> bool:
    if column.header.casefold() == "name":
        return True
    rank = naming_rank(own_part(column.header))
    least_share = {4: 0.0, 3: 0.1, 2: 0.5, 1: 0.4}.get(rank)  # a title may be Mr or Dr, and a shop where it is sold
    if least_share is None or (column.numeric and rank != 2) or column.filled < column.rows / 2:
        return False
    return column.distinct > least_share * column.rows


def _is_searched_by(column: Column) -> bool:
    return says.SEARCHED_BY.occur_in(column.header) or says.SEVERAL.occur_in(column.header)


def _is_machinery(column: Column) -> bool:
    words = words_of(column.header)
    return any(word in says.MACHINERY for word in words[-2:]) and (
        column.numeric or column.distinct > column.filled / 2
    )


def why_useless(column: Column) -> str | None:
    """The reason to leave the column out of a draft, or None to keep it."""
    if not column.filled:
        return "empty"
    if column.is_identifier:
        return "an identifier"
    if column.distinct == 1 and column.filled > 1 and not column.is_tick:
        return "one value only"
    return "not something to say" if _is_machinery(column) else None


def constraints_among(columns: list[Column]) -> list[Column]:
    """The columns that a person would search by, in the table's order. If none suits, the least unsuitable."""
    ranked = sorted((column for column in columns if column.distinct <= MAX_VALUES), key=_unsuitability)
    best = [column for column in ranked if _suits(column)][:MAX_DRAFT_CONSTRAINTS] or ranked[:1]
    return [column for column in columns if column in best]


def _suits(column: Column) -> bool:
    """Well filled, with short values that entities share."""
    few = column.distinct <= _FEW_VALUES
    is_category = (column.has_lists or _is_searched_by(column)) and not column.numeric
    shared = column.distinct <= column.filled / 2 or (few and column.distinct < column.filled)
    shared = shared or (is_category and (few or column.distinct <= (1 if column.has_lists else 0.75) * column.filled))
    well_filled = column.filled >= column.rows / (4 if is_category else 2)
    sayable = column.mean_length <= _LONGEST_SPOKEN and not column.is_detail
    most = _FEW_VALUES if column.numeric else 4 * _FEW_VALUES if column.has_figures else 1000  # of prices, say
    return shared and well_filled and sayable and 1 < column.distinct <= most


def _unsuitability(column: Column) -> tuple[bool, bool, bool, bool, int, bool, int]:
    is_numbered = any(map(str.isdigit, words_of(column.header)[-1:]))  # such as `Flag 3` or `column 5`
    fullness = round(4 * column.filled / column.rows)
    is_plain = _is_searched_by(column) or column.has_lists
    odd_count = not 2 < column.distinct <= 50
    return column.is_detail, column.distinct < 2, not is_plain, is_numbered, -fullness, odd_count, column.distinct
