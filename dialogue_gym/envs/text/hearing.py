"""The words that the system heard, under any error model."""

from typing import Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.acts.transcript import WordNBest
from dialogue_gym.compiled.jit import SKIP, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, allocate
from dialogue_gym.compiled.rng import Rng, scramble
from dialogue_gym.domains.domain import Domain
from dialogue_gym.words.coded import CodedUtterance
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.model import load_words_model
from dialogue_gym.words.prompts import Prompt, note_prompt
from dialogue_gym.words.speaking.speaker import Speaker

_FIRST_WORDING_STREAM = 2**32  # one for each turn, far from a dialogue's other streams


class HeardWords:
    """The error model `words` has lists of words. Any other has only acts, so each hypothesis is put into words here.

    Either way the dialogue itself is the same as under any other observation.
    """

    def __init__(self, domain: Domain, nbest: Grid[UserAct], recogniser: Any, seeds: Ints) -> None:
        self._nbest, self._seeds = nbest, seeds
        self._speaker: Speaker | None = None
        self.state: tuple[np.ndarray, ...] = ()
        if hasattr(recogniser, "word_lists"):
            self.lexicon, self._lists = recogniser.lexicon, recogniser.word_lists
            self._recogniser, self.texts = recogniser, self.lexicon.words
        else:
            self.lexicon = Lexicon(domain, load_words_model(None))
            self._speaker, self._prompts = Speaker(self.lexicon), allocate(Prompt, len(nbest))
            self._lists = allocate(CodedUtterance, *nbest.shape)
            self.state, self.texts = (self._prompts, self._lists), self._speaker.texts
            self._rngs, self._phase = allocate(Rng, len(nbest)), np.zeros(len(nbest), np.int8)
            self._write = self._speaker.writer(self._rngs, self._phase, self._prompts, nbest, self._lists, seeds)

    def listen(self, phase: Ints, turns: Ints, acts: Array[SystemAct]) -> None:
        """Word the new n-best lists. A list's hypotheses share their random numbers, so that they read alike."""
        if self._speaker is None:
            return
        self._phase[:] = phase
        _prepare(self.lexicon.booking_slot, phase, self._seeds, turns.copy(), acts, self._prompts, self._rngs)
        self._write()

    def of(self, row: int) -> WordNBest:
        """The row's latest list, best first, with at most `n_best` entries."""
        if self._speaker is None:
            return self._recogniser.text_list(self._lists[row, : self._nbest.shape[1]])
        listed = self._lists[row, : self._nbest.shape[1]].tolist()
        return [(self._speaker.text(words[:length].tolist()), score) for length, score, words in listed if score > 0]


@stage
def _prepare(
    booking_slot: int,
    phase: Ints,
    seeds: Ints,
    turns: Ints,
    acts: Array[SystemAct],
    prompts: Array[Prompt],
    rngs: Array[Rng],
) -> None:
    """Note what the system has said, and seed the turn's wordings."""
    for row in range(len(phase)):
        if phase[row] != SKIP:
            note_prompt(booking_slot, acts[row], prompts[row])
            rngs[row].state = scramble(seeds[row], _FIRST_WORDING_STREAM + turns[row])
