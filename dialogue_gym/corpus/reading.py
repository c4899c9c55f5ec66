"""Reading a corpus file, one dialogue at a time."""

import os
import shutil
import tempfile
import weakref
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import BinaryIO

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus import records
from dialogue_gym.corpus.ontology import gather_domain
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.loading import BUILT_IN_NAMES, load_domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.domains.sets.storing import any_from_data
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.files import PARTIAL, note_input, user_path, writing
from dialogue_gym.reading.layouts import refuse_dialogues


class Corpus:
    """A corpus file. Each loop over it reads the file again, and holds one dialogue at a time.

    A pipe can be read only once, so what comes through one is kept in a temporary file.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = self._file = Path(path)
        is_pipe = self.path.is_fifo()
        if not (is_pipe or self.path.is_file()):
            refuse_dialogues(path)
            raise InputError(f"{path} is not a corpus file" if self.path.exists() else f"{path} does not exist")
        if self.path.name.startswith(PARTIAL):
            raise InputError(f"{path} is only the beginning of a corpus, whose writing did not finish")
        note_input(self.path)
        with self.path.open("rb") as file:
            number, line = next(self._lines(file), (0, b""))
            if not line:
                raise InputError(f"{path} is empty")
            try:
                header = records.read_header(line)
            except InputError as error:
                refuse_dialogues(path)
                raise self._fault(number, error) from None
            if is_pipe:
                self._file = self._copy_of(file, b"\n" * (number - 1) + line + b"\n")
        self._opened = self._file.stat()
        self.version = header["version"]
        self.name = header.get("name") or self.path.stem
        self.source = header.get("source")
        self._stated_domain = header.get("domain")

    @property
    def states_domain(self) -> bool:
        """False where the ontology has to be gathered from the acts."""
        return self._stated_domain is not None

    @cached_property
    def domain(self) -> Domain | DomainSet:
        """The domain or the set of domains that the header gives, or else one gathered from the acts and goals."""
        stated = self._stated_domain
        if stated is None:
            return gather_domain(self.name, self)
        if not isinstance(stated, str):
            return any_from_data(stated, f"the header of {self.path}", needs_tables=False)
        beside = self.path.parent / user_path(stated)
        try:
            if stated.lower() in BUILT_IN_NAMES:
                return load_domain(stated)
            if not (beside.suffix or beside.exists()):
                raise unknown("domain", stated, BUILT_IN_NAMES)
            return load_domain(beside)
        except InputError as error:
            raise InputError(f"the header of {self.path}: {error}") from None

    @property
    def one_domain(self) -> Domain:
        """The same, for all that cannot take several."""
        if isinstance(self.domain, DomainSet):
            raise InputError(f"{self.path} holds dialogues of several domains, and this works with only one")
        return self.domain

    def __iter__(self) -> Iterator[Transcript]:
        self._refuse_changed()
        with self._file.open("rb") as file:
            for number, line in islice(self._lines(file), 1, None):
                try:
                    transcript = records.read_dialogue(line)
                except InputError as error:
                    raise self._fault(number, error) from None
                yield transcript

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r})"

    def _lines(self, file: BinaryIO) -> Iterator[tuple[int, bytes]]:
        """The lines that hold something, with their numbers."""
        limit = records.MAX_HEADER_BYTES
        for number in count(1):
            if not (line := file.readline(limit + 1)):
                return
            try:
                records.check_length(line, limit)
            except InputError as error:
                refuse_dialogues(self.path)
                raise self._fault(number, error) from None
            if line := line.removeprefix(BOM_UTF8).strip():
                yield number, line
                limit = records.MAX_DIALOGUE_BYTES

    def _copy_of(self, pipe: BinaryIO, beginning: bytes) -> Path:
        """A file with the lines that have been read and all the rest. It lasts as long as this corpus."""
        handle, name = tempfile.mkstemp(prefix="dialogue-gym-", suffix=".jsonl")
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        with writing(name), os.fdopen(handle, "wb") as copy:
            copy.write(beginning)
            shutil.copyfileobj(pipe, copy)
        return Path(name)

    def _refuse_changed(self) -> None:
        """The header was read once, so the file may only have grown since."""
        now, then = self._file.stat(), self._opened
        appended = now.st_ino == then.st_ino and now.st_size > then.st_size
        if not appended and (now.st_size, now.st_mtime_ns) != (then.st_size, then.st_mtime_ns):
            raise InputError(f"{self.path} was changed after it had been opened; open it again")

    def _fault(self, number: int, error: InputError) -> InputError:
        return InputError(f"{self.path}, line {number}: {error}")
