"""What each column is good for: naming an entity, being searched by, being asked for, or nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from dialogue_gym.domains.domain import MAX_VALUES
from dialogue_gym.domains.tables import vocabulary as says
from dialogue_gym.domains.tables.lists import list_separator
from dialogue_gym.domains.tables.spellings import YES_OR_NO, alike_spellings
from dialogue_gym.domains.tables.table import Cell, cell_values, is_numeric, placeholders_among, value_key
from dialogue_gym.domains.tables.vocabulary import naming_rank, words_of

MAX_DRAFT_CONSTRAINTS = 8  # the system may ask for each, so more make dialogues long
_FEW_VALUES = 12
_LONGEST_SPOKEN = 40  # characters
_SAMPLE = 2000  # distinct cells
_CONTACT_DETAIL = re.compile(r"https?://|www\.|\S+@\S+\.\w+$|(?!\d\d-\d\d-\d+$)(?:\+|\(?0)[\d ()-]{8,}$")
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
    flag: tuple[str, ...]  # the marks for yes, where some rows have one such as `x` and the others nothing
    is_yes_or_no: bool
    wildcard: tuple[str, ...]  # values such as `any`
    merge: dict[str, tuple[str, ...]]  # by value, its other spellings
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
    listed = {cell: cell_values(cell, separator) for cell in counts}
    unknown = placeholders_among({item for items in listed.values() for item in items})
    filled, has_lists = 0, False
    values: dict[str, str] = {}
    spellings: Counter[str] = Counter()
    for cell, count in counts.items():
        if items := [item for item in listed[cell] if item not in unknown] if unknown else listed[cell]:
            filled += count
            has_lists = has_lists or len(items) > 1
            for item in items:
                values.setdefault(value_key(item), item)
                spellings[item] += count
    blank = sum(count for cell, count in counts.items() if isinstance(cell, str) and is_blank(cell))
    if flag := () if has_lists else _marks_for_yes(header, values, filled, blank):
        filled, values = filled + blank, {"yes": "yes", "no": "no"}
    wildcard = _wildcards(header, list(values.values()))
    for mark in wildcard:
        del spellings[mark]
    merge = {} if flag or len(values) > MAX_VALUES else alike_spellings(spellings)
    for others in merge.values():
        for other in others:
            del values[value_key(other)]
    sample = list(islice(values, _SAMPLE))
    numbers = [int(value) for value in sample if value.isdecimal() and len(value) < 10]
    contact_details = sum(bool(_CONTACT_DETAIL.match(value)) for value in sample)
    said_detail = says.CONTACT.occur_in(header) or says.PROSE.occur_in(header)
    # "Phone type" and "Has website" are things to search by.
    is_choice = any(word in says.SEARCHED_BY for word in words_of(header)[-1:]) or set(sample) <= YES_OR_NO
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
        flag=flag,
        is_yes_or_no=set(sample) <= YES_OR_NO,
        wildcard=wildcard,
        merge=merge,
        is_detail=(said_detail and not is_choice) or contact_details > len(sample) / 2,
        mean_length=sum(map(len, sample)) / max(1, len(sample)),
    )


def is_blank(text: str) -> bool:
    """Whether a cell in a column of marks has none. A dash is none, but `?` and `n/a` leave it open."""
    return not text.strip().strip("-\u2013\u2014")


def _marks_for_yes(header: str, values: dict[str, str], filled: int, blank: int) -> tuple[str, ...]:
    """`values` has the spelling of each, by its key."""
    if not 0 < len(values) <= _FEW_VALUES:
        return ()
    if values.keys() == {"1"} and (says.GRADED.occur_in(header) or says.SEARCHED_BY.occur_in(header)):
        return ()
    ticks = values.keys() & says.TICKS
    if "x" in ticks and len(ticks) > 1:  # beside a tick it is a cross, unless blanks already say no
        ticks = set() if blank else ticks - {"x"}
    if ticks and values.keys() - ticks <= says.CROSSES | {"x"}:
        # Where some cells say "no" in a word, a blank is an answer that is not known. So it is if nearly all say "yes".
        has_blanks = blank > (filled / 9 if ticks <= {"yes", "true"} else 0)
        is_flag = has_blanks if ticks == values.keys() else not any(map(str.isalnum, ticks))
        return tuple(mark for key, mark in values.items() if key in ticks and is_flag)
    (key, mark), *more = values.items()
    holds_values = (says.SEARCHED_BY, says.CONTACT, says.PROSE, says.OTHER_PARTY, says.GRADED)
    if more or not blank or key in says.CROSSES or any(map(str.isdigit, key)):
        return ()
    if not any(map(str.isalnum, key)) or set(words_of(key)) <= set(words_of(header)):
        return (mark,)
    if key in tuple("abcdef") and not any(word.startswith(key) for word in words_of(header)):
        return ()  # more likely a grade, or the letter of a block
    is_mark = len(key) == 1 or (" " not in key and filled > 1 and filled <= 3 * blank)
    return (mark,) if is_mark and not any(words.occur_in(header) for words in holds_values) else ()


def _wildcards(header: str, values: list[str]) -> tuple[str, ...]:
    """Such as `any`, or `all seasons` under `Season`."""
    if not 2 < len(values) <= 4 * _FEW_VALUES:
        return ()
    own = {word.removesuffix("s") for word in words_of(header)}

    def is_wildcard(words: tuple[str, ...]) -> bool:
        is_any = bool(words) and (words[0] in says.ANY or (words[0] == "both" and len(values) == 3))
        return is_any and all(word.removesuffix("s") in own for word in words[1:])

    found = tuple(value for value in values if is_wildcard(words_of(value)))
    return found if len(found) < len(values) else ()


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
        and not _is_category(column, is_first=[column] == texts[:1])
    ]
    return min(
        possible,
        key=lambda c: (c.is_identifier, c.is_detail or _is_machinery(c), _is_searched_by(c), c.coded),
        default=None,
    )


def _is_category(column: Column, is_first: bool) -> bool:
    """In a short table, colours or areas are nearly all different, and yet they name nothing."""
    repeats = column.distinct < column.filled
    if _is_searched_by(column):
        return repeats or not is_first or says.QUALITY.occur_in(column.header)
    return repeats and not is_first and column.distinct <= _FEW_VALUES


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
    if column.distinct == 1 and column.filled > 1 and not (column.is_yes_or_no and column.filled < column.rows):
        return "one value only"
    return "not something to say" if _is_machinery(column) else None


def constraints_among(columns: list[Column], beside: int = 0) -> list[Column]:
    """The columns that a person would search by, in the table's order, `beside` so many that are already chosen.

    If there is none at all, the least unsuitable.
    """
    ranked = sorted((column for column in columns if column.distinct <= MAX_VALUES), key=_unsuitability)
    best = [column for column in ranked if _suits(column)][: MAX_DRAFT_CONSTRAINTS - beside] or ranked[
        : 0 if beside else 1
    ]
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
