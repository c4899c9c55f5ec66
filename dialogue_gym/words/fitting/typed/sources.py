"""The real turns that the shipped reader learns from."""

from pathlib import Path
from typing import NamedTuple

from dialogue_gym.corpus import read_dstc2, read_multiwoz, read_unified
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.words.typed.labelled import TypedTurn, typed_turns


class Source(NamedTuple):
    """A corpus's turns in one domain. `halves` has those of every other dialogue, and those of the rest."""

    corpus: str
    subject: str
    domain: Domain | DomainSet
    halves: tuple[list[TypedTurn], list[TypedTurn]]
    is_complete: bool = False  # it labels every type of act

    @property
    def turns(self) -> list[TypedTurn]:
        return self.halves[0] + self.halves[1]


def read_sources(folder: Path, dstc2: Path, calls: int | None = None) -> list[Source]:
    """The folder has `multiwoz/` and `unified/camrest.zip`. With `calls`, only so many of each corpus are read."""
    domains, dialogues = read_multiwoz(folder / "multiwoz" / "val.json.zip", folder / "multiwoz" / "db")
    assert isinstance(domains, DomainSet)
    first, second = (list(typed_turns(domains, dialogues[start:calls:2])) for start in (0, 1))
    sources = [
        Source(
            "MultiWOZ", name, domains, ([t for t in first if t.topic == name], [t for t in second if t.topic == name])
        )
        for name in domains.domains
    ]
    others = {"CamRest676": read_unified(folder / "unified" / "camrest.zip"), "DSTC2": read_dstc2(dstc2, "train")}
    for name, (domain, dialogues) in others.items():
        first, second = (list(typed_turns(domain, dialogues[start:calls:2])) for start in (0, 1))
        sources.append(Source(name, "restaurant", domain, (first, second), is_complete=name == "DSTC2"))
    return [source for source in sources if all(source.halves)]
