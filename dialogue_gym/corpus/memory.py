"""A corpus that is held in memory."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Transcript, Turn
from dialogue_gym.corpus.ontology import gather_domain
from dialogue_gym.corpus.reading import Corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.domains.sets.vocabulary import shared_vocabulary
from dialogue_gym.errors import InputError
from dialogue_gym.files import user_path

CorpusSource = str | os.PathLike[str] | Corpus | tuple[Domain | DomainSet, Iterable[Transcript]]


class MemoryCorpus(Corpus):
    """Dialogues that have no file. They are the list `transcripts`, and messages show the name in place of a path."""

    def __init__(
        self, domain: Domain | DomainSet, transcripts: Iterable[Transcript], name: str, source: str | None = None
    ) -> None:
        self.domain, self.transcripts = domain, list(transcripts)
        self.name, self.source, self.path = name, source, Path(name)

    @property
    def states_domain(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Transcript]:
        return iter(self.transcripts)

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r} of {len(self.transcripts):,} dialogues, in memory>"


def read_whole(path: str | os.PathLike[str]) -> MemoryCorpus:
    """Read a corpus file once, for work that goes through it several times."""
    corpus = Corpus(path)
    transcripts = list(corpus)
    domain = corpus.domain if corpus.states_domain else gather_domain(corpus.name, transcripts)
    held = MemoryCorpus(domain, transcripts, corpus.name, corpus.source)
    held.path = corpus.path
    return held


def as_heard(corpus: Corpus) -> Corpus:
    """One of several domains in their shared vocabulary, whose slots name no domain. Any other stays as it is."""
    if not isinstance(corpus.domain, DomainSet):
        return corpus
    shared, numbers = shared_vocabulary(corpus.domain)
    names = {name: shared.slots[number].name for name, number in numbers.items()}

    def heard(act: Act) -> Act:
        return Act(list(dict.fromkeys(item._replace(slot=names.get(item.slot or "", item.slot)) for item in act)))

    def turns(transcript: Transcript) -> list[Turn]:
        return [
            replace(turn, system=heard(turn.system), user=None if turn.user is None else heard(turn.user))
            for turn in transcript.turns
        ]

    return MemoryCorpus(shared, (replace(each, turns=turns(each)) for each in corpus), corpus.name, corpus.source)


def open_corpus(source: CorpusSource) -> Corpus:
    """A corpus from its file's path, or from a domain and transcripts such as the importers return."""
    match source:
        case Corpus():
            return source
        case str() | os.PathLike():
            return Corpus(user_path(source))
        case (Domain() | DomainSet() as domain, Iterable() as transcripts):
            return MemoryCorpus(domain, transcripts, f"{domain.name} dialogues")
    raise InputError(f"a corpus is a file, a Corpus or a pair (domain, transcripts), not {type(source).__name__}")
