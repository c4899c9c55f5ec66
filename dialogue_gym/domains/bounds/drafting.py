"""Which columns a draft searches by a bound. A number that only labels its row, as a postcode does, stays text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dialogue_gym.domains.bounds.amounts import CURRENCIES, is_currency_sign, read_amount, unit_key
from dialogue_gym.domains.bounds.columns import Amounts, past_midnight, read_column
from dialogue_gym.domains.bounds.meanings import CLOSING, DURATION, END, MEASURES, PRICE, Meaning, meaning_of
from dialogue_gym.domains.tables.columns import Column
from dialogue_gym.domains.tables.notes import quoted
from dialogue_gym.domains.tables.table import Cell, Table, cell_text
from dialogue_gym.domains.tables.vocabulary import IDENTIFIER, Words, words_of
from dialogue_gym.errors import InputError

_MOST_BOUNDS = 4
_FEWEST_AMOUNTS = 3
_LABELS = Words("code no nr number ref reference year version zone class band category level type group tier")
_PADDED = re.compile(r"0\d+")
_LAST_WORD = re.compile(r"(?<=\w)[\s_(\[]+([^\W\d_]+|[€$£¥₹%])[)\]]?$")
_DAWN = 5 * 60
_SIDES = {"at_most": "at most", "at_least": "at least", "either": "at most or at least"}


class DraftBound(NamedTuple):
    """`follows` is the header of the column of times that this one's come after."""

    bound: str
    unit: str | None
    amounts: Amounts
    meaning: Meaning | None
    follows: str | None = None

    def note(self, slot: str) -> str:
        """What a draft says of it."""
        kind = "times of day" if self.amounts.is_time else f"amounts in {self.unit}" if self.unit else "numbers"
        return f"{slot} ({kind}, {_SIDES[self.bound]})"


def bounds_among(columns: list[Column], table: Table, notes: list[str]) -> dict[str, DraftBound]:
    """By header. Where there are many, those whose header says what they measure go first.

    `notes` gains a line for each column that would have had a bound, but for some of its cells.
    """
    found = {c.header: bound for c in columns if (bound := _bound(c, table.columns[c.header], notes))}
    best = sorted(found, key=lambda header: (found[header].meaning is not PRICE, found[header].meaning is None))
    found = {header: bound for header, bound in found.items() if header in best[:_MOST_BOUNDS]}
    times = [header for header, bound in found.items() if bound.amounts.is_time]
    ends = [header for header in times if found[header].meaning in (END, CLOSING)]
    if len(times) == 2 and len(ends) == 1:
        (start,), end = set(times) - set(ends), found[ends[0]]
        if past_midnight(end.amounts, found[start].amounts) != end.amounts:
            found[ends[0]] = end._replace(follows=start)
    return found


def _bound(column: Column, cells: Sequence[Cell], notes: list[str]) -> DraftBound | None:
    header, words = column.header, words_of(column.header)
    is_label = column.is_detail or any(word in _LABELS or word in IDENTIFIER for word in words[-1:])
    is_fit = column.distinct >= _FEWEST_AMOUNTS and column.filled >= column.rows / 2
    if is_label or column.has_lists or column.separator or column.flag or not is_fit:
        return None
    try:
        amounts = read_column(cells, None, quoted(header))
    except InputError as error:
        is_nearly = sum(read_amount(cell_text(cell)) is not None for cell in cells[:1000]) > min(len(cells), 1000) / 2
        if is_nearly and (meaning_of(header, is_time=False) or meaning_of(header, is_time=True)):
            notes.append(f"Kept as text the column {error}.")
        return None
    meaning = meaning_of(header, amounts.is_time)
    unit = amounts.unit or (None if amounts.is_time else _unit_in(header))
    if amounts.is_time:
        early = sum(size is not None and size < _DAWN for size in amounts.sizes)
        is_length = meaning_of(header.casefold().replace("time", ""), False) is not None or early > column.filled / 2
        if meaning is None and is_length:  # such as a song's 3:45
            return None
    elif unit and (is_currency_sign(unit) or unit_key(unit) in CURRENCIES):
        meaning, unit = meaning or PRICE, unit_key(unit) if unit.casefold() in ("eur", "usd", "gbp") else unit
    elif any(_PADDED.fullmatch(cell_text(cell)) for cell in set(cells)) or not (meaning or _is_measure(unit)):
        return None
    elif meaning is DURATION and not unit and not DURATION.names.cover(header.casefold().replace("time", "")):
        return None  # a bare "time" may be a timestamp, or 1015 for 10:15
    return DraftBound(meaning.bound if meaning else "either", unit, amounts, meaning)


def _unit_in(header: str) -> str | None:
    """As in `Weight (kg)` and `price_eur`."""
    found = _LAST_WORD.search(header)
    is_rate = "per" in words_of(header)  # the day in "price per day" is no unit of the price
    is_unit = found and (unit_key(found[1]) in (*CURRENCIES, "%") or (found[1].casefold() in MEASURES and not is_rate))
    return found[1] if found and is_unit else None


def _is_measure(unit: str | None) -> bool:
    """A plural such as "pages" is one. The ends of `1080p`, `4th` and `1990s` are not."""
    return unit is not None and (unit == "%" or unit.casefold() in MEASURES or (len(unit) > 3 and unit.endswith("s")))
