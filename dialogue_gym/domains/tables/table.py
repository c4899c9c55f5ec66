"""A table as columns of text, and how its headers and cells are read."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT
from dialogue_gym.domains.domain import MAX_ENTITIES
from dialogue_gym.errors import InputError, unknown

MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
_FAILED_FORMULAS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
_NO_VALUE = frozenset({"", MISSING_TEXT, DONTCARE_TEXT, "n/a", "null", "-", *_FAILED_FORMULAS})
# These could be a name or a value, so each slot decides.
_UNKNOWN = re.compile(
    r"[?\uff1f]+|[-\u2010-\u2015\u2212_]+|\.{2,}|…|\\n|(?-i:NaN|nan|NaT)|n\. ?[ad]\.?|n/[adk]\.?|k\. ?a\.?"
    r"|unknown|not (?:known|applicable|specified|stated|given|provided|listed)|unspecified|undefined|missing|no data"
    r"|no info(?:rmation)?|to be (?:confirmed|announced|determined)|unbekannt|keine angabe|inconnue?|desconocid[oa]"
    r"|sconosciut[oa]|onbekend|неизвестно|不明|未知|#(?:spill!|calc!|nv|wert!|bezug!)|err:\d+|null"
    r"|t\.?b\.?[acd]\.?",
    re.I,
)
# Control characters, halves of surrogate pairs, zero-width spaces and stray byte-order marks.
_INVISIBLE = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000), 0x200B, 0xFEFF])
# A lone number with its sign or unit. Three decimals are left alone, as they may be thousands.
_DECIMAL = re.compile(r"(\W*\d+)([.,])(\d\d?|\d{4,})((?:\W\D*|[^\W\d]{1,3})?)")
_KEPT_WHOLE = r"&#?\w{1,8};|\([^()]*\)"  # HTML's &amp; and asides in brackets

Cell = str | tuple[str, ...]  # as typed; "" where there is none
Row = Sequence[str]
Grid = dict[int, Row]  # the rows that are not empty, by the number that a spreadsheet shows


@dataclass(frozen=True)
class Layout:
    """What a domain file says of how to read its table. Rows are numbered as a spreadsheet shows them."""

    encoding: str | None = None  # UTF-8 by default
    header_rows: tuple[int, ...] | None = None  # found by default; row 0 means that there is no header
    keep_rows: frozenset[int] = frozenset()
    skip_rows: frozenset[int] = frozenset()
    row_for_each: tuple[str, ...] | None = ()  # the maps in JSON rows whose entries are the entities; None finds them
    all_rows: bool = False  # for rows that are no entities: keep all but the hidden ones, however odd they look


@dataclass(frozen=True)
class Table:
    """A user's table by column, whatever format it came in. Cells are still as they were typed."""

    source: str
    columns: dict[str, Sequence[Cell]]
    row_numbers: Sequence[int] = ()  # where each entity stands in the file, if that is known
    aliases: dict[str, str] = field(default_factory=dict)  # other names for columns
    part: str | None = None  # the sheet that was read
    aside: dict[str, str] = field(default_factory=dict)  # why, by column, a draft should not use it
    withheld: dict[str, str] = field(default_factory=dict)  # why, by column, its cells were not read at all
    respelt: dict[str, dict[str, str]] = field(default_factory=dict)  # by column, how a workbook shows stored values
    row_for_each: dict[str, str] = field(default_factory=dict)  # by map whose entries are the rows, its keys' column
    outer: "Table | None" = None  # the rows that held those maps
    notes: tuple[str, ...] = ()  # what was skipped or merged, and how to change that

    def noting(self, *notes: str) -> "Table":
        """A copy with these notes added."""
        return replace(self, notes=(*self.notes, *notes))

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def find(self, name: str) -> str | None:
        """The header that `name` means, whatever its letter case and spacing."""
        if name in self.columns:
            return name
        known = [*zip(self.columns, self.columns, strict=True), *self.aliases.items()]
        return next((header for called, header in known if word(called) == word(name)), None)


def tidy(text: str) -> str:
    """Text on one line, with single spaces, no invisible characters, and accents in their composed form."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(text.translate(_INVISIBLE).split())
    return unicodedata.normalize("NFC", text)


def value_key(value: str) -> str:
    """Equal for two ways of writing one value: those of `spelling_key`, and £4.5 and £4.50."""
    key = spelling_key(value)
    if "0" in key and (number := _DECIMAL.fullmatch(key)):
        whole, mark, decimals, unit = number.groups()
        return whole + (mark + decimals).rstrip("0").removesuffix(mark) + unit
    return key


def spelling_key(value: str) -> str:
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
    """The tidied values in a cell, without those that stand for "empty", such as `n/a`."""
    parts: Iterable[str] = (cell,) if isinstance(cell, str) else cell
    if separator:
        parts = [piece for part in parts if tidy(part).lower() not in _NO_VALUE for piece in _split(part, separator)]
    return [value for value in map(tidy, parts) if value.lower() not in _NO_VALUE]


def _split(text: str, separator: str) -> list[str]:
    if separator == "," and (text := text.strip()).startswith(("['", '["', "[]")) and text.endswith("]"):
        return [single or double for single, double in re.findall(r"""'([^']*)'|"([^"]*)\"""", text)]  # as pandas saves
    if "(" not in text and "&" not in text:
        return text.split(separator)
    cuts = [found.span() for found in re.finditer(f"{_KEPT_WHOLE}|({re.escape(separator)})", text) if found[1]]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def cell_text(cell: Cell) -> str:
    """A cell as one text, with the items of a list joined by commas."""
    return cell.strip() if isinstance(cell, str) else ", ".join(cell).strip()


def means_nothing(text: str) -> bool:
    """Whether a cell is blank, or says something like `n/a`."""
    return text.lower() in _NO_VALUE


def placeholders_among(values: Collection[str]) -> set[str]:
    """Those of a column's values that only say that the value is not known, such as `?` and `TBC`."""
    found = {value for value in values if len(value) < 20 and _UNKNOWN.fullmatch(value.strip("()[]<>"))}
    if "NA" in values and not any(len(v) < 6 and v.isalpha() and v.isupper() for v in set(values) - found - {"NA"}):
        found.add("NA")  # as R writes it, unless it stands among codes such as EU
    return found


class SeveralTables(InputError):
    """A file holds these, and none was chosen."""

    names: list[str]


def choose_table(names: list[str], wanted: str | None, source: object) -> str:
    """The table that was asked for, or else the only one. It never guesses among several."""
    if wanted in names:
        return wanted
    if not names:
        raise InputError(f"{source}: holds no table; expected a list of rows, each with 'column: value' fields")
    if wanted is not None:
        raise InputError(f"{source}: {unknown('table', wanted, names)}")
    if len(names) > 1:
        error = SeveralTables(
            f"{source}: holds several tables ({', '.join(names[:12])}); choose with --table or 'table:'"
        )
        error.names = names
        raise error
    return names[0]


def check_size(rows: int, columns: int, source: object, cells: int = 0) -> None:
    """Refuse a table that is past the limits on rows, columns or cells."""
    if rows > MAX_ENTITIES:
        raise InputError(f"{source}: more than {MAX_ENTITIES:,} rows, which is the limit; keep fewer")
    if columns > MAX_COLUMNS or max(cells, rows * columns) > MAX_CELLS:
        raise InputError(f"{source}: more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells; keep fewer columns")


def table_from_rows(header: Sequence[str], rows: Sequence[Sequence[str]], source: object) -> Table:
    """A column without a header is named after its position, or dropped if it is empty too."""
    columns: dict[str, Sequence[Cell]] = {}
    for position, title in enumerate(map(tidy, header)):
        cells = [row[position] for row in rows]
        if title in columns:
            raise InputError(f"{source}: two columns are called {title!r}; rename one")
        if title or any(map(str.strip, cells)):
            columns[title or f"column {position + 1}"] = cells
    return Table(str(source), columns)
