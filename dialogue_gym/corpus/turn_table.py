"""Dialogues from a table with a row for each turn."""

import os
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Outcome, Transcript
from dialogue_gym.corpus.messages import Message, paired
from dialogue_gym.corpus.ontology import gather_domain
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, split_slot
from dialogue_gym.domains.tables.files import TEXT, read_table
from dialogue_gym.domains.tables.notes import quoted, rows_called, some
from dialogue_gym.domains.tables.table import Layout, Table, cell_text, means_nothing, spelling_key, tidy
from dialogue_gym.errors import InputError
from dialogue_gym.files import user_path
from dialogue_gym.reading.layouts import SYSTEMS, TURN_COLUMNS, USERS, is_called, refuse_dialogues, squeezed
from dialogue_gym.reading.text import guess_encoding

_REQUIRED = ("dialogue_id", "speaker", "act")
_VERDICTS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+|,\d\d?)?(?:[eE][+-]?\d\d?)?")
_CURLY_VALUE = re.compile(r"(?<==)\s*[\u201c\u201e\u2018]([^\"]*?)[\u201c\u201d\u2019](?=\s*[,)])")
_ADVICE_FOR_DOMAINS = re.compile(r" (?:To|If|For|Unmerge) [^.]*(?:\.\S[^.]*)*\.$")
_EVENTS = {
    "odd": "Skipped what is no turn, such as a heading or a copy of the header, in {}.",
    "no id": "Gave the dialogue id above to {}, where there is none.",
    "no act": "Took the empty act in {} for null().",
    "sorted": "Put the dialogues that begin in {} in the order of their turn numbers.",
    "gap": "A turn number is missing before {}.",
    "apart": "A dialogue goes on in {}, after the rows of another. If it is a new one, give it an id of its own.",
    "joined": "Joined {} to the turn before, which has the same speaker.",
}


class _Row(NamedTuple):
    number: int
    turn: float | None
    message: Message
    success: bool | None
    rating: float | None


def read_turns(
    path: str | os.PathLike[str],
    domain: str | os.PathLike[str] | Domain | DomainSet | None = None,
    *,
    table: str | None = None,
    encoding: str | None = None,
    notes: list[str] | None = None,
) -> tuple[Domain | DomainSet, list[Transcript]]:
    """Read a CSV file or a workbook with a row for each turn, as a pair `(domain, transcripts)`.

    Without a `domain`, the slots and values are gathered from the acts. `table` names a workbook's sheet.
    A list given as `notes` gains a line for each thing that was skipped, joined or filled in.
    """
    file, notes = user_path(path), [] if notes is None else notes
    refuse_dialogues(file, "csv")
    stated = None if domain is None else load_domain(domain)
    reader = _Reader(file)
    dialogues = reader.dialogues(_read(file, table, encoding, notes), notes)
    transcripts = [reader.transcript(name, rows) for name, rows in dialogues.items()]
    notes += [_EVENTS[event].format(rows_called(rows)) for event, rows in reader.events.items() if rows]
    if not any(row.message.act.items for rows in dialogues.values() for row in rows):
        raise InputError(f"{file}: no row has an act; label the turns with acts such as inform(food=thai)")
    found = stated or gather_domain(file.stem, transcripts)
    if isinstance(found, Domain) and len(names := _domains_named(transcripts)) > 1:
        notes.append(
            f"Every slot begins like one of several domains ({some(names)}), but they were read as slots of one. "
            "To keep them apart, give --domain a file that lists those domains."
        )
    return found, transcripts


def _domains_named(transcripts: list[Transcript]) -> list[str]:
    """What stands before the hyphen of each slot, if all have one."""
    acts = (act for transcript in transcripts for turn in transcript.turns for act in (turn.system, turn.user or ()))
    parts = [split_slot(slot.casefold()) for slot in {item.slot for act in acts for item in act} if slot]
    parts = [part for part in parts if part != (DOMAIN_SLOT, "")]
    return sorted({name for name, _ in parts}) if all(slot for _, slot in parts) else []


def _read(file: Path, table: str | None, encoding: str | None, notes: list[str]) -> Table:
    if encoding is None and file.suffix.lower() in TEXT:
        encoding, _ = guess_encoding(file)
        if not encoding.startswith("utf"):
            notes.append(f"Read the file as {encoding}. If letters look wrong, name its encoding with --encoding.")
    data = read_table(file, table, Layout(encoding, all_rows=True))
    notes += [_ADVICE_FOR_DOMAINS.sub("", note) for note in data.notes]
    return data


class _Reader:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.events: dict[str, list[int]] = {event: [] for event in _EVENTS}  # the rows of each

    def dialogues(self, table: Table, notes: list[str]) -> dict[str, list[_Row]]:
        headers = self._headers(table)
        if unused := [quoted(header) for header in table.columns if header not in headers.values()]:
            notes.append(f"Left out the columns that a corpus has no place for: {some(unused, shown=20)}.")
        dialogues: dict[str, list[_Row]] = {}
        name = ""
        for at, number in enumerate(table.row_numbers or range(1, len(table) + 1)):
            cells = {column: cell_text(table.columns[header][at]) for column, header in headers.items()}
            is_turn = any(any(map(str.isalnum, cells.get(column, ""))) for column in ("speaker", "text", "act"))
            if not is_turn or tidy(cells["speaker"]) == headers["speaker"]:
                self.events["odd"].append(number)
                name = ""  # or the rows under a heading would join the dialogue above it
                continue
            own = tidy(cells["dialogue_id"])
            if not (own or name):
                raise self._fault(number, "it has no dialogue id; fill that in")
            self.events["no id"] += [number] * (not own)
            self.events["apart"] += [number] * (own != name and own in dialogues and "turn" not in cells)
            name = own or name
            try:
                dialogues.setdefault(name, []).append(self._row(number, cells))
            except InputError as error:
                raise self._fault(number, str(error)) from None
        return dialogues

    def transcript(self, name: str, rows: list[_Row]) -> Transcript:
        rows = rows if rows[0].turn is None else self._in_order(name, rows)
        self.events["joined"] += [b.number for a, b in pairwise(rows) if a.message.by_user == b.message.by_user]
        success, rating = (self._only(column, rows) for column in ("success", "rating"))
        return Transcript(
            paired(row.message for row in rows),
            outcome=None if success is None else Outcome(bool(success)),
            id=name,
            notes={} if rating is None else {"rating": rating},
        )

    def _headers(self, table: Table) -> dict[str, str]:
        """A column that has our own name for it wins over others that could be meant."""
        headers = {}
        for column in TURN_COLUMNS:
            found = [header for header in table.columns if is_called(header, column)]
            found = [header for header in found if squeezed(header) == squeezed(column)] or found
            if len(found) > 1:
                both = " and ".join(map(quoted, found))
                raise InputError(f"{self.file}: {both} could each be the column {column}; give one that name")
            if found:
                headers[column] = found[0]
            elif column in _REQUIRED:
                listed = some([quoted(header) for header in table.columns], shown=12)
                needs = "a table of turns needs dialogue_id, speaker and act, and may have turn and text"
                raise InputError(f"{self.file}: there is no column {column} among {listed}; {needs}")
        return headers

    def _row(self, number: int, cells: dict[str, str]) -> _Row:
        speaker = squeezed(normalize("NFKC", cells["speaker"]))
        if speaker not in USERS + SYSTEMS:
            given = f"unknown speaker {quoted(cells['speaker'])}" if speaker else "it has no speaker"
            raise InputError(f"{given}; write user or system")
        if is_empty := means_nothing(cells["act"]):
            self.events["no act"].append(number)
        act = Act() if is_empty else Act.parse(_CURLY_VALUE.sub(r'"\1"', tidy(cells["act"])))
        success, rating = (tidy(cells.get(column, "")) for column in ("success", "rating"))
        if not means_nothing(success) and spelling_key(success) not in _VERDICTS:
            raise InputError(f"success is {quoted(success)}; write yes or no")
        return _Row(
            number,
            _number("turn", tidy(cells["turn"])) if "turn" in cells else None,
            Message(speaker in USERS, act, tidy(cells.get("text", "")) or None),
            _VERDICTS.get(spelling_key(success)),
            None if means_nothing(rating) else _number("rating", rating),
        )

    def _in_order(self, name: str, rows: list[_Row]) -> list[_Row]:
        """The two sides of an exchange may share a number, as long as the rows show which came first."""
        ordered = sorted(rows, key=lambda row: row.turn or 0)
        if moved := any(a is not b for a, b in zip(rows, ordered, strict=True)):
            self.events["sorted"].append(rows[0].number)
        seen: dict[tuple[float | None, bool], int] = {}
        for row in ordered:
            if (first := seen.setdefault((row.turn, moved or row.message.by_user), row.number)) != row.number:
                problem = f"turn {row.turn:g} of {quoted(name)} is also in row {first}"
                raise self._fault(row.number, f"{problem}; give each turn and each dialogue a number of its own")
        self.events["gap"] += [b.number for a, b in pairwise(ordered) if (b.turn or 0) - (a.turn or 0) > 1]
        return ordered

    def _only(self, column: str, rows: list[_Row]) -> float | None:
        """What one row of a dialogue says of it, or several say alike."""
        given = [(row.number, value) for row in rows if (value := getattr(row, column)) is not None]
        for (before, old), (number, new) in pairwise(given):
            if new != old:
                raise self._fault(number, f"its {column} differs from that in row {before}; a dialogue has one")
        return given[0][1] if given else None

    def _fault(self, number: int, problem: str) -> InputError:
        return InputError(f"{self.file}, row {number}: {problem}")


def _number(column: str, text: str) -> float:
    if not _NUMBER.fullmatch(plain := normalize("NFKC", text)):
        raise InputError(f"its {column} is {quoted(text) if text else 'empty'}; write a number")
    return float(plain.replace(",", "."))
