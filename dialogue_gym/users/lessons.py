"""What a simulator is fitted to: the replayed turns of one domain, or those of each domain of a set."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import BYE, HELLO
from dialogue_gym.acts.kinds import MAX_SLOTS
from dialogue_gym.acts.transcript import YES_LABELLED, Transcript
from dialogue_gym.compiled.records import Array, Bools, Ints
from dialogue_gym.corpus import Corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError
from dialogue_gym.tasks import state
from dialogue_gym.tasks.inference.several import SetInference
from dialogue_gym.tasks.state import CodedReply, Mind
from dialogue_gym.users.legs import ASIDE, split_call
from dialogue_gym.users.replay import Replayed, replay
from dialogue_gym.users.simulator import Simulator, as_spoken_of

# What these call for is a yes, a no, "anything else?" or a correction. Labels that lack a yes show none of that.
UNLABELLED_SITUATIONS = (
    state.CHECKED_RIGHT,
    state.CHECKED_WRONG,
    state.CHECKED_UNSURE,
    state.MISHEARD,
    state.SAME_OFFER,
    state.REPEATING,
)
_CALLS_AT_ONCE = 1000


@dataclass(frozen=True)
class Lesson(Replayed):
    """Some dialogues in one domain. A fit learns only from the turns that are `shown`."""

    domain: Domain
    places: Ints  # of its slots, among those of `fitted_slots`
    shown: Bools


def fitted_slots(domain: Domain | DomainSet) -> list[str]:
    """Those that a fit has weights for. The domains of a set share the weights of slots that are called alike."""
    if isinstance(domain, Domain):
        return domain.slot_names
    names = [*dict.fromkeys(name for member in domain.domains.values() for name in as_spoken_of(member).slot_names)]
    if len(names) > MAX_SLOTS:
        raise InputError(f"{domain.name}: its domains have {len(names)} different slots, but a fit takes {MAX_SLOTS}")
    return names


class Lessons:
    """Goes through a corpus once, in parts. It has then counted the `dialogues` and the `user_turns`."""

    def __init__(self, domain: Domain | DomainSet, transcripts: Iterable[Transcript], attention: str) -> None:
        self._domain, self._transcripts, self._attention = domain, transcripts, attention
        self.dialogues = self.user_turns = 0

    def __iter__(self) -> Iterator[Lesson]:
        domain = self._domain
        if isinstance(domain, Domain):
            for part in replay(domain, self._counted(), attention=self._attention):
                everything = np.arange(len(domain.slots)), np.ones(len(part.minds), bool)
                yield Lesson(part.minds, part.replies, part.transcripts, domain, *everything)
            return
        inference, slots, remaining = SetInference(domain), fitted_slots(domain), self._counted()
        while calls := [split_call(inference, transcript) for transcript in islice(remaining, _CALLS_AT_ONCE)]:
            for name, member in domain.domains.items():
                places = np.array([slots.index(slot) for slot in as_spoken_of(member).slot_names])
                legs = [call.legs[name] for call in calls if name in call.legs]
                for part in replay(member, legs, _CALLS_AT_ONCE, attention=self._attention):
                    replies = _within_reach(part.minds, part.replies)
                    shown = _shown(legs, part.minds, replies)
                    replies["types"] &= ~(1 << HELLO)  # or users would greet in the middle of a call
                    yield Lesson(part.minds, replies, legs, member, places, shown)

    def _counted(self) -> Iterator[Transcript]:
        for transcript in self._transcripts:
            self.dialogues, self.user_turns = self.dialogues + 1, self.user_turns + transcript.user_turns
            yield transcript


def held_out_figures(make: Callable[[Domain], Simulator], corpus: Corpus, attention: str) -> dict[str, Any]:
    """`likelihood_figures` on a corpus, of the simulator that `make` gives for a domain."""
    named = as_spoken_of if isinstance(corpus.domain, DomainSet) else lambda domain: domain
    parts = Lessons(corpus.domain, corpus, attention)
    return likelihood_figures(
        make(named(part.domain)).probability(part.minds, part.replies)[part.shown] for part in parts
    )


def likelihood_figures(parts: Iterable[np.ndarray]) -> dict[str, Any]:
    """From the chance of each reply: `coverage` is the share above zero, and `log_likelihood` the mean over those."""
    chances = np.concatenate([[], *parts])
    covered = chances[chances > 0]
    return {
        "user_turns": len(chances),
        "coverage": len(covered) / max(len(chances), 1),
        "log_likelihood": float(np.log(covered).sum()) / max(len(covered), 1),
    }


def _within_reach(minds: Array[Mind], said: Array[CodedReply]) -> Array[CodedReply]:
    """Without the items that no simulated user may say, so that one stray label does not cost its whole turn."""
    replies, may, goal = said.copy(), minds["may"], minds["goal"]
    involved = minds["focus"] | minds["pending"] | minds["told"] | goal["constraints"]
    replies["inform"] &= may["inform"] & (involved | may["change"])
    replies["change"] &= may["change"] & replies["inform"]
    for field in "request", "confirm", "deny":
        replies[field] &= may[field]
    has_content = (replies["inform"] | replies["request"]) != 0
    replies["types"][has_content] &= ~(1 << BYE)
    return replies


def _shown(legs: list[Transcript], minds: Array[Mind], replies: Array[CodedReply]) -> Bools:
    turns = [(turn.label != ASIDE, leg.notes.get(YES_LABELLED) is not False) for leg in legs for turn in leg.turns]
    prompted, has_yes = np.array(turns, bool).T
    has_act = np.any([replies[field] != 0 for field in CodedReply.field_names], 0)
    return prompted & (has_yes | has_act & ~np.isin(minds["situation"], UNLABELLED_SITUATIONS))
