"""Finding the dialogues and the database of a download, and reading one split."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus.convlab.labels import Dialogue
from dialogue_gym.corpus.convlab.multiwoz import multiwoz_dialogues
from dialogue_gym.corpus.convlab.ontology import labelled_domain, labels_by_domain
from dialogue_gym.corpus.convlab.taxi import book_taxi
from dialogue_gym.corpus.convlab.translation import Translator
from dialogue_gym.corpus.convlab.unified import unified_dialogues
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.sets.model import MAX_DOMAINS, DomainSet, check_set
from dialogue_gym.domains.tables.files import read_table
from dialogue_gym.domains.tables.records import table_from_records
from dialogue_gym.domains.tables.table import Table
from dialogue_gym.errors import InputError
from dialogue_gym.files import note_input, user_path
from dialogue_gym.reading.archives import DAMAGED
from dialogue_gym.reading.json_streams import read_entries
from dialogue_gym.reading.layouts import Member, files_in, layout_of, refuse_dialogues

MULTIWOZ_SOURCE = "MultiWOZ (Budzianowski et al. 2018, Eric et al. 2020), github.com/budzianowski/multiwoz"
ALL = "all"
_SPLITS = {"val": "validation", "dev": "validation", "valid": "validation"}

_Path = str | os.PathLike[str]


def read_multiwoz(
    path: _Path, database: _Path, split: str = ALL, *, notes: list[str] | None = None
) -> tuple[Domain | DomainSet, list[Transcript]]:
    """Read MultiWOZ 2.1's original files, from their zip, folder or JSON file, as a pair `(domains, transcripts)`.

    `database` is the folder of its databases. `split` is `train`, `validation`, `test` or `all`.
    A list given as `notes` gains a line for each kind of thing that was filled in or left out.
    """
    file, notes = user_path(path), [] if notes is None else notes
    with _download(file, "multiwoz") as (found, others):
        if found == [file]:
            others = list(file.parent.glob("*[Ll]ist[Ff]ile*"))
        for listed in others:
            note_input(listed)
        translator = Translator(domains := _databases(database))
        dialogues = (dialogue for one in found for dialogue in multiwoz_dialogues(one, others))
        transcripts = list(map(translator.transcript, _chosen(dialogues, split, file, notes)))
    notes += translator.finish(transcripts)
    return domains, transcripts


def read_unified(
    path: _Path, split: str = ALL, database: _Path | None = None, *, notes: list[str] | None = None
) -> tuple[Domain | DomainSet, list[Transcript]]:
    """Read a corpus in ConvLab's unified format, from its zip, folder or JSON file, as a pair `(domain, transcripts)`.

    `database` is a table of the entities, a zip that holds one, or for several domains MultiWOZ's folder.
    `split` and `notes` are as for `read_multiwoz`.
    """
    file, notes = user_path(path), [] if notes is None else notes
    with _download(file, "unified") as (found, others):
        found = [one for one in found if one.name == "dialogues.json"] or found
        given = None if database is None else _databases(database) if user_path(database).is_dir() else _table(database)
        dialogues = list(
            _chosen((dialogue for one in found for dialogue in unified_dialogues(one)), split, file, notes)
        )
        if database is None and len(_tables_among(others)) == 1:
            notes.append(f"To check offers against the database that comes with it, add: --database {file}")
    domain = given if isinstance(given, DomainSet) else _gathered(dialogues, given, file)
    translator = Translator(domain)
    translator.add_farewells(dialogues)
    transcripts = list(map(translator.transcript, dialogues))
    notes += translator.finish(transcripts)
    return domain, transcripts


@contextmanager
def _download(path: Path, layout: str) -> Iterator[tuple[list[Member], list[Member]]]:
    """The files that hold dialogues, and all the files."""
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is not a regular file" if path.exists() else f"{path} does not exist")
    refuse_dialogues(path, layout)
    try:
        with files_in(path) as files:
            candidates = (file for file in files if file.name.lower().endswith(".json"))
            found = files if files == [path] else [file for file in candidates if layout_of(file) == layout]
            if not found:
                raise InputError(f"{path} holds no JSON file of dialogues in the layout that `{layout}` imports")
            for file in (path, *found):
                note_input(file)
            yield found, files
    except DAMAGED as error:
        raise InputError(f"{path} is damaged or incomplete ({error}); download it again") from None


def _chosen(dialogues: Iterable[Dialogue], split: str, path: Path, notes: list[str]) -> Iterator[Dialogue]:
    split, seen, has_acts = _SPLITS.get(split.lower(), split.lower()), set(), False
    counts: Counter[str | None] = Counter()
    for dialogue in dialogues:
        if dialogue.id in seen:
            raise InputError(f"{path} has the dialogue {dialogue.id!r:.80} twice; give only one file of dialogues")
        seen.add(dialogue.id)
        dialogue.split = dialogue.split and _SPLITS.get(dialogue.split.lower(), dialogue.split.lower())
        counts[dialogue.split] += 1
        if split in (ALL, dialogue.split):
            has_acts |= any(utterance.acts for utterance in dialogue.utterances if utterance.by_user)
            book_taxi(dialogue)
            yield dialogue
    listed = ", ".join(f"{name or 'no split'} ({count:,})" for name, count in counts.items())
    if split != ALL and not counts[split]:
        advice = "; for MultiWOZ, keep valListFile and testListFile beside data.json" * (None in counts)
        raise InputError(f"{path} has no dialogues of the split {split!r}; it has {listed or 'none at all'}{advice}")
    if not has_acts:
        problem = "no user turn is labelled with acts, as they are from MultiWOZ 2.1 on" if counts else "no dialogues"
        raise InputError(f"{path}: {problem}")
    if split == ALL and len(counts) > 1:
        notes.append(f"Read every split: {listed}. To fit on one and test on another, choose with --split.")


def _databases(folder: _Path) -> DomainSet:
    path = user_path(folder)
    if not (path.is_dir() and any(path.glob("*_db.json")) and isinstance(domains := load_domain(path), DomainSet)):
        raise InputError(f"{folder} is not MultiWOZ's folder of databases, with hotel_db.json and the others")
    return domains


def _table(database: _Path) -> Table:
    path = user_path(database)
    if path.suffix.lower() != ".zip":
        return read_table(path)
    with _download(path, "unified") as (_, files):
        if len(tables := _tables_among(files)) != 1:
            raise InputError(f"{path} holds {len(tables)} databases, and not one; unpack it, and give a file or folder")
        return table_from_records([row for _, row in read_entries(tables[0])], str(tables[0]))


def _tables_among(files: list[Member]) -> list[Member]:
    return [file for file in files if file.name.lower().endswith("db.json") and not file.name.startswith(".")]


def _gathered(dialogues: list[Dialogue], table: Table | None, path: Path) -> Domain | DomainSet:
    labels = labels_by_domain(dialogues)
    if len(labels) == 1:
        return labelled_domain(*labels.popitem(), table)
    if not 0 < len(labels) <= MAX_DOMAINS:
        raise InputError(f"{path} has labels of {len(labels)} domains, and a corpus may have 1 to {MAX_DOMAINS}")
    if table is not None:
        raise InputError(f"{path} has the domains {', '.join(labels)}; for those, the database is MultiWOZ's folder")
    domains = DomainSet(path.stem, {name: labelled_domain(name, own, None) for name, own in labels.items()})
    check_set(domains, str(path), needs_tables=False)
    return domains
