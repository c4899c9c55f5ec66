"""Writing corpus files."""

import os
import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus import records
from dialogue_gym.corpus.reading import Corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.acts import slots_by_name
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.domains.sets.storing import any_to_data
from dialogue_gym.errors import InputError
from dialogue_gym.files import atomic_path, partial_path, writing
from dialogue_gym.reading.text import check_file


def write_corpus(
    path: str | os.PathLike[str],
    domain: Domain | DomainSet,
    transcripts: Iterable[Transcript],
    name: str | None = None,
    overwrite: bool = False,
    source: str | None = None,
) -> int:
    """Write a corpus file, and return the number of its dialogues.

    They are written as they come, but the file appears only once it is whole.
    """
    written = 0
    with atomic_path(path, overwrite) as partial, partial.open("wb") as file:
        file.write(records.header_line(name or Path(path).stem, source, any_to_data(domain)))
        for written, transcript in enumerate(transcripts, 1):
            try:
                file.write(records.dialogue_line(transcript))
            except InputError as error:
                raise InputError(f"dialogue {written} for {path}: {error}") from None
    return written


def append_dialogue(path: str | os.PathLike[str], domain: Domain | DomainSet, transcript: Transcript) -> None:
    """Add a dialogue to a corpus of the same domain, or start one."""
    if not Path(path).exists():
        write_corpus(path, domain, [transcript])
        return
    check_appendable(path, domain)
    line = records.dialogue_line(transcript)
    if Corpus(path).version < records.version_needed(transcript):
        _upgrade(Path(path))
    with writing(path), Path(path).open("a+b", buffering=0) as file:
        size = file.seek(-1, os.SEEK_END) + 1
        if file.read(1) != b"\n":
            line = b"\n" + line
        if file.write(line) != len(line):
            file.truncate(size)
            raise OSError(f"no room to add a dialogue to {path}")


def _outline(domain: Domain | DomainSet) -> list[str]:
    return [domain.name, *slots_by_name(domain)]


def _upgrade(path: Path) -> None:
    """Give the header this version, and keep every dialogue's line as it is."""
    path = path.resolve()
    with partial_path(path) as partial:
        with path.open("rb") as old, partial.open("wb") as new:
            header = next(filter(None, (line.removeprefix(BOM_UTF8).strip() for line in old)))
            new.write(records.upgraded_header_line(header))
            shutil.copyfileobj(old, new)
        shutil.copymode(path, partial)
        partial.replace(path)


def check_appendable(path: str | os.PathLike[str], domain: Domain | DomainSet) -> None:
    """Call before a conversation, so that a file that cannot take it is reported at once."""
    if not Path(path).exists():
        return
    corpus = Corpus(check_file(path, sys.maxsize))  # a pipe could be read, but not added to
    if corpus.states_domain and _outline(corpus.domain) != _outline(domain):
        raise InputError(
            f"{path} holds dialogues of the domain {corpus.domain.name!r}, whose name or slots differ from those of "
            f"{domain.name!r}; choose another file"
        )
