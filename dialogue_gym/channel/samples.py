"""A corpus's true acts paired with their n-best lists."""

from dataclasses import dataclass
from typing import NamedTuple

from dialogue_gym.acts.coded import MAX_HYPOTHESES
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus.ontology import gather_domain
from dialogue_gym.corpus.reading import Corpus
from dialogue_gym.domains.coded.codec import Codec, Items
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError
from dialogue_gym.fitted import CorpusNote


class Sample(NamedTuple):
    truth: Items
    acts: tuple[Items, ...]
    scores: tuple[float, ...]

    @property
    def truth_rank(self) -> int | None:
        return self.acts.index(self.truth) if self.truth in self.acts else None


@dataclass(frozen=True)
class Samples:
    corpus: CorpusNote
    domain: Domain
    turns: list[Sample]


def read_samples(corpus: Corpus) -> Samples:
    """The turns that have a list. A list keeps its ten best hypotheses, and each only once."""
    # With the ontology of the acts themselves, two values that the stated one lacks still differ.
    domain = gather_domain(corpus.name, corpus)
    codec, dialogues, user_turns = Codec(domain, strict=False), 0, 0
    turns: list[Sample] = []
    for transcript in corpus:
        dialogues += 1
        user_turns += transcript.user_turns
        turns += _samples_of(transcript, codec)
    if not turns:
        raise InputError(
            f"{corpus.path} has no turn with an n-best list, and an error model is fitted to such lists; "
            "without them, use the error model 'griol', 'handcrafted' or 'dstc2'"
        )
    return Samples(CorpusNote(name=corpus.name, dialogues=dialogues, user_turns=user_turns), domain, turns)


def _samples_of(transcript: Transcript, codec: Codec) -> list[Sample]:
    samples = []
    for turn in transcript.turns:
        scores: dict[Items, float] = {}
        for act, score in codec.encode_nbest(turn.nbest):
            if len(scores) < MAX_HYPOTHESES:
                scores.setdefault(act, score)
        if scores and turn.user is not None:
            samples.append(Sample(codec.encode(turn.user, True), tuple(scores), tuple(scores.values())))
    return samples
