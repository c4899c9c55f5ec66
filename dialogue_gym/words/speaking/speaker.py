"""Saying users' acts, as a recogniser would hear them or as they would be written."""

from collections.abc import Callable
from typing import cast

import numpy as np

from dialogue_gym.acts.coded import UserAct
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.jit import TALK
from dialogue_gym.compiled.records import Array, Grid, Ints, R, allocate
from dialogue_gym.compiled.rng import Rng
from dialogue_gym.words.coded import CodedUtterance, words_of
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.prompts import Prompt
from dialogue_gym.words.speaking.building import Builder
from dialogue_gym.words.speaking.saying import say
from dialogue_gym.words.speaking.tables import Turn

_MARKS = (",", ".", "?")


class Speaker:
    """Puts users' acts into words, a batch at a time. For `teaching` the decoder, half of its turns are rough ones.

    `callers` has each dialogue's seed, which fixes that caller's style; without them, each turn has a new caller.
    The generators are read and not advanced, so the same arguments give the same turn in either form.
    """

    def __init__(self, lexicon: Lexicon, teaching: bool = False) -> None:
        builder = Builder(lexicon)
        self._fixed = tuple(builder.grammar()), allocate(Turn, 1), allocate(Rng, 2), teaching
        self.texts = builder.rules.texts
        self._spaced = [text if _is_attached(text) else f" {text}" for text in self.texts]

    def run(
        self,
        rngs: Array[Rng],
        phase: Ints,
        prompts: Array[Prompt],
        acts: Array[UserAct],
        said: Array[CodedUtterance],
        callers: Ints | None = None,
        written: bool = False,
    ) -> None:
        """Fill each unskipped row of `said` with the lexicon's words for `acts`, or with `written` tokens."""
        say(*self._fixed, written, phase, rngs, _or_new(callers, rngs), prompts, _column(acts), _column(said))

    def word(
        self, rngs: Array[Rng], prompts: Array[Prompt], acts: Array[UserAct], callers: Ints | None = None
    ) -> Array[CodedUtterance]:
        """New utterances, for all rows."""
        said = allocate(CodedUtterance, len(acts))
        self.run(rngs, np.full(len(acts), TALK, np.int8), prompts, acts, said, callers)
        return said

    def sentences(
        self, rngs: Array[Rng], prompts: Array[Prompt], acts: Array[UserAct], callers: Ints | None = None
    ) -> list[str]:
        """The same as text, with apostrophes and punctuation."""
        said = allocate(CodedUtterance, len(acts))
        self.run(rngs, np.full(len(acts), TALK, np.int8), prompts, acts, said, callers, written=True)
        return list(map(self.text, words_of(said)))

    def writer(
        self,
        rngs: Array[Rng],
        phase: Ints,
        prompts: Array[Prompt],
        nbest: Grid[UserAct],
        written: Grid[CodedUtterance],
        callers: Ints,
    ) -> Callable[[], object]:
        """A function that fills `written` with the tokens and the scores of n-best lists."""
        return bind(say, *self._fixed, True, phase, rngs, callers, prompts, nbest, written)

    def text(self, tokens: list[int]) -> str:
        """What was written."""
        spaced = self._spaced
        return "".join([spaced[token] for token in tokens]).lstrip()


def _is_attached(text: str) -> bool:
    return text in _MARKS or (text[:1] in "-'" and text[1:].isalpha())


def _column(rows: Array[R]) -> Grid[R]:
    return cast("Grid[R]", rows.reshape(len(rows), 1))


def _or_new(callers: Ints | None, rngs: Array[Rng]) -> Ints:
    return np.ascontiguousarray(rngs["state"]) if callers is None else callers
