"""A corpus's true acts paired with their n-best lists."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.coded import MAX_HYPOTHESES, UserAct
from dialogue_gym.acts.transcript import Transcript, Turn
from dialogue_gym.compiled.records import allocate
from dialogue_gym.corpus.ontology import gather_domain
from dialogue_gym.corpus.reading import Corpus
from dialogue_gym.domains.coded.codec import Codec, Items, store
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.fitted import CorpusNote


class Sample(NamedTuple):
    """One turn: what the user said, the hypotheses and their scores, and the system act that came before."""

    truth: Items
    acts: tuple[Items, ...]
    scores: tuple[float, ...]
    system: Items = ()

    @property
    def truth_rank(self) -> int | None:
        """Where the truth is in the list, from 0, if it is there."""
        return self.acts.index(self.truth) if self.truth in self.acts else None


@dataclass(frozen=True)
class Samples:
    """The dialogues of a corpus that have lists, in the codes of `domain`."""

    corpus: CorpusNote
    domain: Domain
    dialogues: list[list[Sample]]

    @cached_property
    def turns(self) -> list[Sample]:
        """The turns of all the dialogues."""
        return [turn for dialogue in self.dialogues for turn in dialogue]


class _Uncoded(NamedTuple):
    """A sample that waits for the ontology, which only the end of the corpus completes."""

    truth: Act
    acts: tuple[Act, ...]
    scores: tuple[float, ...]
    system: Act


def read_samples(corpus: Corpus, where: Mapping[str, Any] | None = None) -> Samples:
    """The turns that have a list, of the dialogues whose notes match. A list keeps its ten best distinct hypotheses."""
    wanted = {(note, _text(value)) for note, value in (where or {}).items()}
    noted: set[tuple[str, str]] = set()
    sizes: list[int] = []
    waiting: deque[list[_Uncoded]] = deque()

    def sampled() -> Iterator[Transcript]:
        for transcript in corpus:
            notes = {(note, _text(value)) for note, value in transcript.notes.items()} if where else set()
            noted.update(notes)
            if wanted <= notes:
                sizes.append(transcript.user_turns)
                if turns := [_uncoded(turn) for turn in transcript.turns if has_sample(turn)]:
                    waiting.append(turns)
            yield transcript

    # With the ontology of the acts themselves, two values that the stated one lacks still differ.
    domain = gather_domain(corpus.name, sampled())
    codec, dialogues = Codec(domain, strict=False), []
    while waiting:  # each dialogue is let go as it is coded, so the corpus is never held twice
        dialogues.append([_coded(turn, codec) for turn in waiting.popleft()])
    if where and not sizes:
        raise _no_match(corpus.name, where, noted)
    if not dialogues:
        raise InputError(
            f"{corpus.name} has no turn with an n-best list, and an error model is fitted to such lists; "
            "without them, use the error model 'speech', 'dstc2', 'handcrafted' or 'griol'"
        )
    return Samples(CorpusNote(name=corpus.name, dialogues=len(sizes), user_turns=sum(sizes)), domain, dialogues)


def has_sample(turn: Turn) -> bool:
    """Whether the turn has both a true act and a list."""
    return turn.user is not None and any(score > 0 for _, score in turn.nbest)


def decoder(domain: Domain) -> Callable[[Items], Act]:
    """A function from a sample's items back to a user's act."""
    codec, scratch = Codec(domain), allocate(UserAct)

    @cache
    def decoded(items: Items) -> Act:
        store(items, scratch)
        return codec.decode(scratch, True)

    return decoded


def _uncoded(turn: Turn) -> _Uncoded:
    assert turn.user is not None
    acts, scores = zip(*turn.nbest, strict=True)
    return _Uncoded(turn.user, acts, scores, turn.system)


def _coded(turn: _Uncoded, codec: Codec) -> Sample:
    scores: dict[Items, float] = {}
    for act, score in codec.encode_nbest([*zip(turn.acts, turn.scores, strict=True)]):
        if len(scores) < MAX_HYPOTHESES:
            scores.setdefault(act, score)
    return Sample(
        codec.encode(turn.truth, True), tuple(scores), tuple(scores.values()), codec.encode(turn.system, False)
    )


def _text(value: Any) -> str:
    """As a command line would give it: 1, 1.0 and "1" are the same."""
    return (str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)).casefold()


def _no_match(corpus: str, where: Mapping[str, Any], noted: set[tuple[str, str]]) -> InputError:
    for note, value in where.items():
        if not (values := sorted(text for name, text in noted if name == note)):
            return unknown(f"note in {corpus}:", note, sorted({name for name, _ in noted}))
        if _text(value) not in values:
            return unknown(f"{note} in {corpus}:", str(value), values)
    return InputError(f"no dialogue in {corpus} has all of the notes {dict(where)}")
