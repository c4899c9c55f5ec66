"""A table as columns of text, and how its headers and cells are read."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT
from dialogue_gym.domains.domain import MAX_ENTITIES
from dialogue_gym.errors import InputError

MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
_NO_VALUE = frozenset({"", MISSING_TEXT, DONTCARE_TEXT, "n/a", "#n/a", "null", "-"})
# Control characters, halves of surrogate pairs, zero-width spaces and stray byte-order marks.
_INVISIBLE = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000), 0x200B, 0xFEFF])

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
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(text.translate(_INVISIBLE).split())
    return unicodedata.normalize("NFC", text)


def value_key(value: str) -> str:
    """Equal for two spellings of one value: Thai and THAI, 4 and 4.0, straight and curly apostrophes."""
    key = unicodedata.normalize("NFKC", value).casefold().replace("\u2019", "'")
    return key[:-2] if key.endswith(".0") and key[:-2].isdecimal() else key.removesuffix(".") or key


def is_numeric(text: str) -> bool:
    """Digits with nothing but punctuation: a price, a date, a phone number."""
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))


def word(header: str) -> str:
    """A header as one lower-case word, which an act can print without quotes."""
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in tidy(header).lower())
    return "_".join("".join(kept).split()) or tidy(header)


def cell_values(cell: Cell, separator: str | None = None) -> list[str]:
    parts: Iterable[str] = (cell,) if isinstance(cell, str) else cell
    if separator:
        parts = [piece for part in parts if tidy(part).lower() not in _NO_VALUE for piece in part.split(separator)]
    return [value for value in map(tidy, parts) if value.lower() not in _NO_VALUE]


def check_size(rows: int, columns: int, source: object) -> None:
    if rows > MAX_ENTITIES:
        raise InputError(f"{source}: more than {MAX_ENTITIES:,} rows, which is the limit; keep fewer")
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(f"{source}: more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells; keep fewer columns")


def table_from_rows(header: Sequence[str], rows: Sequence[Sequence[str]], source: object) -> Table:
    columns: dict[str, Sequence[Cell]] = {}
    for position, title in enumerate(map(tidy, header)):
        cells = [row[position] for row in rows]
        if title in columns:
            raise InputError(f"{source}: two columns are called {title!r}; rename one")
        if title or any(map(str.strip, cells)):
            columns[title or f"column {position + 1}"] = cells
    return Table(str(source), columns)
