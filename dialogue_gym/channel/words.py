"""The error model `words`: each act is put into words, misheard, and decoded again."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.acts.transcript import WordNBest
from dialogue_gym.channel.turns import Noise, Rates, begin_turn
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import SKIP, stage
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate
from dialogue_gym.compiled.rng import Rng
from dialogue_gym.domains.domain import Domain
from dialogue_gym.words.coded import HEARD_HYPOTHESES, CodedUtterance
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.mishearing.mishearer import Mishearer
from dialogue_gym.words.mishearing.stage import OWN_RATE
from dialogue_gym.words.model import load_words_model
from dialogue_gym.words.prompts import Prompt, note_prompt
from dialogue_gym.words.speaking.speaker import Speaker
from dialogue_gym.words.understanding.decoder import Decoder


class WordRecogniser:
    """A `channel.Recogniser` whose error rate is a word error rate.

    `said[row]` holds the words of that dialogue's latest turn, and `word_lists[row]` how they were heard.
    """

    def __init__(self, source: Any, domain: Domain, size: int) -> None:
        model = load_words_model(source)
        self.lexicon = lexicon = Lexicon(domain, model)
        self.speaker = Speaker(lexicon)
        self.own_rate = model.confusions.word_error_rate
        self.prompts, self.said = allocate(Prompt, size), allocate(CodedUtterance, size)
        self.word_lists = allocate(CodedUtterance, size, HEARD_HYPOTHESES)
        self.state: tuple[np.ndarray, ...] = self.prompts, self.said, self.word_lists
        self._rngs, self._word_error_rates = allocate(Rng, size), np.zeros(size)

    @cached_property
    def mishearer(self) -> Mishearer:
        """The simulated recogniser."""
        return Mishearer(self.lexicon)

    @cached_property
    def decoder(self) -> Decoder:
        """From its lists of words to lists of acts."""
        return Decoder(self.lexicon)

    def hearer(self, *arrays: Any) -> Step:
        """Say, mishear and decode."""
        return partial(self._hear, *arrays)

    def _hear(
        self,
        phase: Ints,
        noise: Array[Noise],
        rates: Array[Rates],
        seeds: Ints,
        system_acts: Array[SystemAct],
        user_acts: Array[UserAct],
        nbest: Grid[UserAct],
    ) -> None:
        self._say(phase, noise, rates, seeds, system_acts, user_acts)
        self.mishearer.run(self._rngs, phase, self._word_error_rates, self.said, self.word_lists)
        self.decoder.run(phase, self.prompts, self.word_lists, nbest)

    def _say(
        self,
        phase: Ints,
        noise: Array[Noise],
        rates: Array[Rates],
        seeds: Ints,
        system_acts: Array[SystemAct],
        user_acts: Array[UserAct],
    ) -> None:
        rngs, prompts = self._rngs, self.prompts
        _begin(
            self.lexicon.booking_slot, noise, rates, phase, seeds, system_acts, prompts, rngs, self._word_error_rates
        )
        self.speaker.run(rngs, phase, prompts, user_acts, self.said, seeds)

    def text(self, utterance: CodedUtterance) -> str:
        """An utterance, such as `said[row]`, as text."""
        return self.lexicon.text(utterance["words"][: utterance["length"]].tolist())

    def text_list(self, hypotheses: Array[CodedUtterance]) -> WordNBest:
        """A list of words, such as `word_lists[row]`, as (text, score) pairs."""
        return [(self.text(heard), float(heard["score"])) for heard in hypotheses if heard["score"] > 0]


@stage
def _begin(
    booking_slot: int,
    noise: Array[Noise],
    rates: Array[Rates],
    phase: Ints,
    seeds: Ints,
    system_acts: Array[SystemAct],
    prompts: Array[Prompt],
    rngs: Array[Rng],
    word_error_rates: Floats,
) -> None:
    """Seed each row's generator for this turn, and note the system's prompt and the word error rate."""
    for row in range(len(phase)):
        if phase[row] != SKIP:
            begin_turn(rngs[row], noise[row], rates[row], phase[row], seeds[row])
            note_prompt(booking_slot, system_acts[row], prompts[row])
            word_error_rates[row] = OWN_RATE if noise[row].own_rate else noise[row].error_rate
