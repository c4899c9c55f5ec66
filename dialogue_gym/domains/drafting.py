"""Drafting a domain file from a table, with a note of each choice that its reader may want to change."""

import os
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from dialogue_gym.domains.bounds.amounts import CURRENCIES, is_currency_sign, unit_key
from dialogue_gym.domains.bounds.drafting import DraftBound, bounds_among
from dialogue_gym.domains.bounds.meanings import PRICE
from dialogue_gym.domains.building import build_domain
from dialogue_gym.domains.domain import EMPTY_CELL, MAX_SLOTS, MAX_VALUES, NAME_SLOT, Domain
from dialogue_gym.domains.language.naming import spoken_name
from dialogue_gym.domains.spec import FORMAT_VERSION, DomainSpec
from dialogue_gym.domains.tables.columns import Column, constraints_among, describe, name_column, own_part, why_useless
from dialogue_gym.domains.tables.files import TEXT, read_table
from dialogue_gym.domains.tables.notes import quoted, some
from dialogue_gym.domains.tables.table import Table, cell_text, tidy, word
from dialogue_gym.errors import InputError
from dialogue_gym.files import user_path
from dialogue_gym.reading.layouts import refuse_dialogues
from dialogue_gym.reading.text import guess_encoding
from dialogue_gym.reading.validation import validate

_PREAMBLE = """\
# A draft, usable as it is. The user may want a value of a `constraint` slot, and may ask for a `requestable` one.
# After editing, run: dialogue-gym domain check FILE
"""
_PLAINLY_PRICE = ("price", "prices", "price range", "cost", "fare")


@dataclass(frozen=True)
class Draft:
    """A domain file that was guessed from a table, with an account of the guesses."""

    text: str  # the domain file
    domain: Domain
    name_column: str | None
    left_out: dict[str, str]  # why, by column
    notes: tuple[str, ...]  # what was guessed, skipped, split or merged, and how to change it


def draft_domain(
    table_path: str | os.PathLike[str],
    out: str | os.PathLike[str] = "domain.yaml",
    table: str | None = None,
    *,
    encoding: str | None = None,
    header_row: int | Sequence[int] | None = None,
) -> Draft:
    """Draft a domain file from a table, as `dialogue-gym domain init` does.

    The result has the file's `text`, the `domain`, and `notes` on what was guessed, skipped, split or merged.

    Nothing is written. `out` is where the file will stand, as it names its table by a relative path.

    `table`, `encoding` and `header_row` are the domain file's fields, for where the draft's own choice will not do.

    The draft goes by the headers first, in English and several other languages, and then by the values.

    - The name is a column such as `Name`, `Title` or `Product`, or else one of short and nearly unique text.
    - The constraints are up to 8 well-filled columns of short values that rows share. Up to 4 of them are bounds: times
      of day, and numbers whose header or unit says what they measure. Phone numbers, postcodes, years and ids stay
      text.
    - Ids, coordinates, images, timestamps, columns with a single value and any legend or second table beside the table
      are left out. Every other column is requestable.
    - A column is split only if it is plainly a list, such as `Tags`. A value such as `Paris, France` stays whole.
    - A column of blanks and one mark, such as `x`, becomes a `flag`. In a constraint, `any` or `all` becomes a
      `wildcard`.
    - Spellings such as `Y` and `Yes`, or `St Ives` and `St. Ives`, are listed under `merge`.
    - The only column of money is also `called` the price.
    - Where each JSON row holds a list of variants, or a map from ids or dates to entries, the draft writes
      `row_for_each`. A map's keys become a column.

    These rows are skipped, here and whenever a table is loaded:

    - Titles, which are anything above the header, and units just under it, such as `,,EUR`.
    - Totals and averages, such as `Subtotal,,30`. The other cells must agree with the label, so a petrol station called
      Total stays.
    - Notes, such as `Source: city council`, and footnotes.
    - Headings, such as `NORTH,,` where such rows divide the whole table into sections, or a row that is one merged
      cell.
    - Filler: empty rows, lines of dashes, and copies of the header.
    - Rows that a workbook hides, folds or filters out.
    - A second table, which is everything from another header downwards. To keep it, list its first row in `keep_rows`.

    In SQLite, and in JSON rows that have fields, only totals and filler are skipped. Rows in the domain file itself are
    skipped only if they are empty.
    """
    file, out = user_path(table_path), user_path(out)
    refuse_dialogues(file)
    guessed = encoding is None and file.suffix.lower() in TEXT
    encoding, is_sure = guess_encoding(file) if guessed else (encoding, True)
    reading: dict[str, object] = {"table": table, "encoding": encoding, "header_row": header_row}
    layout = validate(DomainSpec, {"version": FORMAT_VERSION, "slots": {}} | reading, file).layout()
    data = read_table(file, table, replace(layout, row_for_each=None))
    reading["row_for_each"] = list(data.row_for_each) or None
    reading |= {"table": table or data.part, "header_row": layout.header_rows and list(layout.header_rows)}
    name, slots, left_out, on_bounds = _choose_columns(data)
    fields: dict[str, object] = {
        "version": FORMAT_VERSION if any(slot.keys() & {"bound", "merge"} for slot in slots.values()) else 1,
        "name": out.stem,
        "task": "search",
        "entities": _relative(file, out.parent),
        **{field: value for field, value in reading.items() if value is not None},
        "slots": slots,
    }
    notes = _encoding_notes(data, encoding, is_sure) if guessed else []
    domain = build_domain(validate(DomainSpec, fields, file), data, str(file), out.stem, notes)
    constraints, requests = _goal_sizes(domain)
    fields["goals"] = {"constraints": list(constraints), "requests": list(requests)}
    domain = replace(domain, goals=replace(domain.goals, constraints=constraints, requests=requests))
    notes += on_bounds
    if left_out:
        columns = some([f"{quoted(column)} ({reason})" for column, reason in left_out.items()], shown=MAX_SLOTS)
        notes.append(f"Left out: {columns}. To use a column, add a slot such as 'x: {{requestable: true, column: X}}'.")
    left_out |= {column: reason for column, reason in data.withheld.items() if column not in data.columns}
    text = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, default_flow_style=None, width=1000)
    return Draft(_PREAMBLE + as_comments(notes) + text, domain, name, left_out, tuple(notes))


def _choose_columns(data: Table) -> tuple[str | None, dict[str, dict[str, object]], dict[str, str], list[str]]:
    """The header of the names, the file's `slots`, why each other column is left out, and notes on the bounds."""
    described = {header: describe(header, cells) for header, cells in data.columns.items()}
    columns = [column for header, column in described.items() if header not in data.aside]
    # What names or numbers a product is repeated for each of its variants, so it is judged on the products.
    outer = [describe(header, cells) for header, cells in data.outer.columns.items()] if data.outer else []
    outer = [column for column in outer if column.header in described and column.header not in data.aside]
    named = name_column(outer) or name_column(columns)
    name = described[named.header] if named else None
    others = [column for column in described.values() if column is not name]
    useless = {column.header: reason for column in others if (reason := why_useless(column))}
    useless |= {column.header: "an identifier" for column in outer if column.is_identifier}
    useless |= {header: reason for header, reason in data.withheld.items() if header in described} | data.aside
    kept = [column for column in others if column.header not in useless]
    kept = kept or [column for column in others if column.filled and column.header not in data.aside]
    notes: list[str] = []
    bounds, keys = bounds_among(kept, data, notes), data.row_for_each.values()
    suited = constraints_among([column for column in kept if column.header not in bounds], len(bounds))
    constraints = [
        c for c in kept if c in suited or c.header in bounds or (c.header in keys and c.distinct <= MAX_VALUES)
    ]
    if not constraints:
        raise InputError(
            f"{data.source}: no column can be searched by; beside the name, a domain needs a filled column with at "
            f"most {MAX_VALUES:,} different values (the columns found: {', '.join(list(data.columns)[:12])})"
            + "".join(f". {note.removesuffix('.')}" for note in data.notes)
        )
    chosen = [*constraints, *(column for column in kept if column not in constraints)][: MAX_SLOTS - 1]
    left_out = {c.header: useless.get(c.header, f"past {MAX_SLOTS} slots") for c in others if c not in chosen}
    slots = _slots(name, chosen, constraints, data)
    names = dict(zip((column.header for column in chosen), list(slots)[-len(chosen) :], strict=True))
    notes += _add_bounds(bounds, names, slots)
    if (price := _only_price(chosen, bounds)) and spoken_name(names[price]) not in _PLAINLY_PRICE:
        slots[names[price]]["called"] = ["price"]  # which brings "cost" and "how much is" with it
    return name.header if name else None, slots, left_out, notes


def _only_price(columns: list[Column], bounds: dict[str, DraftBound]) -> str | None:
    """The header of the one column of money, unless there are several or none."""

    def is_money(column: Column) -> bool:
        if (bound := bounds.get(column.header)) and bound.unit:
            return is_currency_sign(bound.unit) or unit_key(bound.unit) in CURRENCIES
        return PRICE.names.occur_in(column.header) and not column.is_yes_or_no

    money = [column.header for column in columns if is_money(column)]
    return money[0] if len(money) == 1 else None


def _add_bounds(bounds: dict[str, DraftBound], names: dict[str, str], slots: dict[str, dict[str, object]]) -> list[str]:
    """Give the slots their bounds, and return the note that says so. `names` has the slot of each header."""
    for header, bound in bounds.items():
        fields = {"bound": bound.bound, "unit": bound.unit, "follows": bound.follows and names[bound.follows]}
        slots[names[header]].pop("merge", None)  # amounts are read, however they are spelt
        slots[names[header]] |= {field: value for field, value in fields.items() if value}
    listed = ", ".join(bound.note(names[header]) for header, bound in bounds.items())
    advice = "To change one, set its 'bound' to at_most, at_least or either, or remove 'bound' and 'unit'."
    return [f"Searched by a bound: {listed}. {advice}"] if bounds else []


def _slots(
    name: Column | None, chosen: list[Column], constraints: list[Column], table: Table
) -> dict[str, dict[str, object]]:
    slots: dict[str, dict[str, object]] = {}
    if name and table.find(NAME_SLOT) != name.header:
        slots[NAME_SLOT] = {"column": name.header}
    for column in chosen:
        slot = word(own_part(column.header)) if tidy(own_part(column.header)) else "column"
        while slot in slots or slot == NAME_SLOT:
            slot += "_2"
        fields: dict[str, object] = {"constraint": True} if column in constraints else {}
        fields["requestable"] = True
        if table.find(slot) != column.header:
            fields["column"] = column.header
        if column.separator:
            fields["separator"] = column.separator
        if column.flag:
            fields["flag"] = list(column.flag)
        if column.merge and column in constraints:
            fields["merge"] = {value: list(others) for value, others in column.merge.items()}
        if column.wildcard and column in constraints:
            fields["wildcard"] = list(column.wildcard)
        slots[slot] = fields
    return slots


def _goal_sizes(domain: Domain) -> tuple[tuple[int, int], tuple[int, int]]:
    """The fewest and most constraints, and the same for requests, within what the entities have to offer."""
    filled = domain.cells[:, 1:] != EMPTY_CELL
    constraints = int(filled[:, [slot.constraint for slot in domain.slots[1:]]].sum(axis=1).max())
    return (1, min(3, constraints)), (1, min(3, int(filled.sum(axis=1).max())))


def _encoding_notes(data: Table, encoding: str | None, is_sure: bool) -> list[str]:
    if encoding == "utf-8":
        return []
    texts = (cell_text(cell) for header, cells in data.columns.items() for cell in (header, *cells))
    accented = [quoted(text) for text in dict.fromkeys(text for text in texts if not text.isascii())]
    examples = f": {some(accented)}" if accented else ""
    how = "Read the text" if is_sure else "The file is not UTF-8, and its encoding is uncertain. Read it"
    return [f"{how} as {encoding}{examples}. If letters look wrong, draft again with, say, --encoding cp1250."]


def as_comments(notes: list[str]) -> str:
    printable = ("".join(filter(str.isprintable, note)) for note in notes)  # YAML allows no others, even in comments
    wrapped = (textwrap.fill(note, 120, initial_indent="# - ", subsequent_indent="#   ") for note in printable)
    return "#\n# How the table was read:\n" + "".join(f"{note}\n" for note in wrapped) if notes else ""


def _relative(file: Path, folder: Path) -> str:
    """Relative where the two could move together, which they cannot if they share only the root."""
    file, folder = file.parent.resolve() / file.name, folder.resolve()
    together = file.parts[:2] == folder.parts[:2]
    return Path(os.path.relpath(file, folder) if together else file).as_posix()
