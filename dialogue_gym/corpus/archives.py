"""The files of a download, read alike from its archive or its unpacked folder. Nothing is extracted to disk."""

import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from io import FileIO
from pathlib import Path
from typing import IO

from dialogue_gym.errors import InputError
from dialogue_gym.files import note_input
from dialogue_gym.reading.archives import DAMAGED
from dialogue_gym.reading.layouts import refuse_dialogues

MAX_FILE_BYTES = 32 * 2**20
MAX_TOTAL_BYTES = 4 * 2**30

_Member = tuple[str, int, Callable[[], IO[bytes] | None]]


def read_files(path: str | os.PathLike[str], wanted: re.Pattern[str]) -> Iterator[tuple[re.Match[str], bytes]]:
    """The content of each file in whose path, written with `/`, the pattern is found."""
    refuse_dialogues(path)
    total = 0
    try:
        for name, size, open_member in _members(Path(path)):
            match = wanted.search(name)
            if not match:
                continue
            total += size
            if size > MAX_FILE_BYTES:
                raise InputError(f"{name} in {path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
            if total > MAX_TOTAL_BYTES:
                raise InputError(f"{path} holds more than the limit of {MAX_TOTAL_BYTES // 2**30} GiB of dialogues")
            if file := open_member():
                with file:
                    yield match, file.read(size)
    except DAMAGED as error:
        raise InputError(f"{path} is damaged or incomplete ({error}); download it again") from None


def _members(path: Path) -> Iterator[_Member]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    note_input(path)
    if path.is_dir():
        for file in sorted(path.resolve().rglob("*")):
            if file.is_file():
                yield file.as_posix(), file.stat().st_size, partial(FileIO, file)
    elif tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            for member in tar:
                if member.isfile():
                    yield "/" + member.name, member.size, partial(tar.extractfile, member)
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                yield "/" + entry.filename, entry.file_size, partial(archive.open, entry)
    else:
        raise InputError(f"{path} is not a folder, a tar archive or a zip archive")
