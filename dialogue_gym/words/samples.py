"""A corpus's user turns, in the form that the stages take."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dialogue_gym.acts.coded import MAX_HYPOTHESES, SystemAct, UserAct
from dialogue_gym.acts.transcript import Transcript, Turn, WordNBest
from dialogue_gym.compiled.records import Array, Bools, Grid, allocate
from dialogue_gym.compiled.rng import Rng
from dialogue_gym.domains.coded.calendar import first_day
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.words.coded import CodedUtterance, store_words
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.prompts import Prompt, note_prompts


class Samples(NamedTuple):
    """One row a turn: what the system had said, a list of words, and the true act."""

    prompts: Array[Prompt]
    word_lists: Grid[CodedUtterance]
    acts: Array[UserAct]

    def rows(self, chosen: np.ndarray) -> "Samples":
        """The turns that a mask or an array of indices picks."""
        return Samples(self.prompts[chosen], self.word_lists[chosen], self.acts[chosen])


class Spoken(NamedTuple):
    """The turns that have a reply, with their transcripts and with their recogniser's lists.

    A row of either has no hypothesis where the corpus has none.
    """

    turns: list[Turn]
    written: Samples
    heard: Samples


def spoken_turns(lexicon: Lexicon, transcripts: Iterable[Transcript]) -> Spoken:
    """Encode dialogues. What a list has beyond MAX_HYPOTHESES, or an utterance beyond MAX_WORDS, is not used."""
    codec = Codec(lexicon.domain, strict=False)
    replies = list(_replies(transcripts))
    system, acts = allocate(SystemAct, len(replies)), allocate(UserAct, len(replies))
    prompts, written = allocate(Prompt, len(replies)), allocate(CodedUtterance, len(replies), 1)
    width = min(max((len(turn.word_nbest) for turn, _, _ in replies), default=1), MAX_HYPOTHESES)
    heard = allocate(CodedUtterance, len(replies), max(width, 1))
    for row, (turn, start, _) in enumerate(replies):
        assert turn.user is not None
        store(codec.encode(turn.system, False, start), system[row])
        store(codec.encode(turn.user, True, start), acts[row])
        if turn.words is not None:
            store_texts(lexicon, [(turn.words, 1.0)], written[row])
        store_texts(lexicon, turn.word_nbest, heard[row])
    note_prompts(lexicon.booking_slot, system, prompts)
    for row in np.flatnonzero(prompts["repeated"]).tolist():
        if not replies[row][2]:
            prompts[row] = prompts[row - 1]
            prompts["repeated"][row] = True
    return Spoken([turn for turn, _, _ in replies], Samples(prompts, written, acts), Samples(prompts, heard, acts))


def store_texts(lexicon: Lexicon, texts: WordNBest, hypotheses: Array[CodedUtterance]) -> None:
    """Put (text, score) pairs, best first, into an array of utterances; what does not fit is cut off."""
    hypotheses["score"] = 0
    for (text, score), utterance in zip(texts, hypotheses, strict=False):
        store_words(lexicon.read(text), utterance)
        utterance["score"] = score


def filled(samples: Samples) -> Bools:
    """The mask of the rows that have words."""
    return samples.word_lists["score"][:, 0] > 0


def generators(rng: np.random.Generator, count: int) -> Array[Rng]:
    """One for each row, for the stages that draw."""
    rngs = allocate(Rng, count)
    rngs["state"] = rng.integers(2**64, size=count, dtype=np.uint64)
    return rngs


def _replies(transcripts: Iterable[Transcript]) -> Iterator[tuple[Turn, int, bool]]:
    """Each turn with its calendar's start, and whether it is its dialogue's first."""
    for transcript in transcripts:
        for index, turn in enumerate(transcript.turns):
            if turn.user is not None:
                yield turn, first_day(transcript), index == 0
