"""Telling from a file's first lines that it holds dialogues, so that a message can name their importer."""

import os
import re
import shlex
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dialogue_gym.errors import InputError
from dialogue_gym.reading.archives import DAMAGED

Member = Path | zipfile.Path

# What a table of turns may call its columns and its speakers, in lower case and with nothing between words.
TURN_COLUMNS = {
    "dialogue_id": re.compile(r"(dialog(ue)?|conv(ersation)?|call|session|chat)(id|no|number)?"),
    "turn": re.compile(r"turn(id|no|number|index|idx)?"),
    "speaker": re.compile(r"speaker|role|who|party|sender"),
    "text": re.compile(r"text|utterance|words|message|transcript(ion)?|content"),
    "act": re.compile(r"(dialog(ue)?)?acts?"),
    "success": re.compile(r"success(ful)?"),
    "rating": re.compile(r"rating"),
}
USERS = ("user", "usr", "u", "caller", "customer", "client")
SYSTEMS = ("system", "sys", "s", "agent", "assistant", "bot", "wizard", "operator")

_HEAD_BYTES = 2**16
_MOST_MEMBERS = 50
_MULTIWOZ = re.compile(r'\s*\{\s*"[^"]+"\s*:\s*\{\s*"(?:(?:new_)?goal"\s*:\s*\{|log"\s*:\s*\[)')
_UNIFIED_KEYS = ('"turns"', '"speaker"', '"utterance"', '"dialogue_id"', '"data_split"')
_CALLED = {
    "csv": "a table of turns",
    "unified": "a corpus in ConvLab's unified format",
    "multiwoz": "MultiWOZ in its original layout",
}


def refuse_dialogues(path: str | os.PathLike[str], importer: str | None = None) -> None:
    """Refuse a file that one of the importers reads, unless that is `importer`."""
    with suppress(OSError, *DAMAGED), files_in(Path(path)) as members:  # the reader itself reports such faults
        layouts = set(map(layout_of, members[:_MOST_MEMBERS])) - {None, None if members == [Path(path)] else "csv"}
        if layouts and importer not in layouts:
            layout = min(map(str, layouts))
            arguments = shlex.quote(str(path)) + " --database DB_FOLDER" * (layout == "multiwoz")
            command = f"dialogue-gym corpus import {layout} {arguments} --out FILE.jsonl"
            raise InputError(f"{path} is {_CALLED[layout]}; import it with: {command}")


@contextmanager
def files_in(path: Path) -> Iterator[list[Member]]:
    """The files of a zip archive, or those in a folder and its `data`, or else the file itself."""
    if path.is_dir():
        yield [file for file in sorted([*path.glob("*"), *path.glob("data/*")]) if file.is_file()]
    elif path.is_file() and (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)):
        with zipfile.ZipFile(path) as archive:
            yield [zipfile.Path(archive, name) for name in archive.namelist() if not name.endswith("/")]
    else:
        yield [path] * path.is_file()


def layout_of(file: Member) -> str | None:
    """The name of the importer that reads this file, if there is one."""
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES).decode("ascii", "ignore").replace("\0", "")  # the signs are all ASCII
    if _MULTIWOZ.match(head) and '"log"' in head:
        return "multiwoz"
    if head.lstrip().startswith("[") and all(key in head for key in _UNIFIED_KEYS):
        return "unified"
    return "csv" if _is_table_of_turns(head) else None


def _is_table_of_turns(head: str) -> bool:
    rows = [list(map(squeezed, re.split("[,;\t|]", line[:1000]))) for line in head.splitlines()[:20]]
    for number, row in enumerate(rows):
        columns = {column: at for at, cell in enumerate(row) for column in TURN_COLUMNS if is_called(cell, column)}
        if columns.keys() > {"dialogue_id", "speaker"}:
            return any(set(below[columns["speaker"] :][:1]) & {*USERS, *SYSTEMS} for below in rows[number + 1 :])
    return False


def is_called(header: str, column: str) -> bool:
    """Whether a header is one of the names for this column of a table of turns."""
    return bool(TURN_COLUMNS[column].fullmatch(squeezed(header)))


def squeezed(text: str) -> str:
    """Only its letters and digits, in lower case."""
    return "".join(filter(str.isalnum, text.casefold()))
