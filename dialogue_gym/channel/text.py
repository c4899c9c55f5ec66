"""Running `WordErrors`: each act is put into words, the caller's code hears them, and its text is read."""

from collections import defaultdict
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import NAME, UNKNOWN, SystemAct, UserAct, item_key
from dialogue_gym.acts.transcript import WordNBest
from dialogue_gym.channel.turns import Noise, Rates, begin_turn
from dialogue_gym.channel.word_errors import MAX_TEXT_BYTES, WordErrors
from dialogue_gym.channel.words import WordRecogniser
from dialogue_gym.compiled.jit import SKIP, START, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, allocate
from dialogue_gym.compiled.rng import Rng, fraction, scramble
from dialogue_gym.domains.coded.codec import Codec, Items, store_nbest
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError
from dialogue_gym.own_code import OwnCode
from dialogue_gym.words.coded import HEARD_HYPOTHESES, CodedUtterance
from dialogue_gym.words.prompts import Prompt, note_prompt
from dialogue_gym.words.typed.reader import TextReader

_HEARD = np.dtype([("score", float), ("text", f"S{MAX_TEXT_BYTES}")])
_NOTHING_HEARD = [("", 1.0)]
_KINDS_OF_ACT = 251  # acts are counted by a hash; two that share one still get different seeds
_SEED_SHIFT = 32  # every library takes a seed of 32 bits


class TextRecogniser(WordRecogniser):
    """Here `word_lists` holds text as it was returned, since a real recogniser keeps to no lexicon."""

    def __init__(self, errors: WordErrors, domain: Domain, size: int) -> None:
        super().__init__(None, domain, size)
        self._errors, self._own = errors, OwnCode("error_model", errors, domain, size)
        self._reader, self._codec = TextReader(domain, errors.decoder), Codec(domain, strict=False)
        self._any_start = int(domain.traits.has_calendar)  # a reading depends on no date that a half day's name holds
        self._questions = allocate(SystemAct, size)  # the latest acts that did more than ask for a repeat
        self._times_said = np.zeros((size, _KINDS_OF_ACT), np.int32)
        self.word_lists: Any = np.zeros((size, HEARD_HYPOTHESES), _HEARD)
        arrays = self.prompts, self.said, self.word_lists, self._questions, self._times_said
        self.state: tuple[Any, ...] = *arrays, self._own.interrupted, self._own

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
        rows = np.flatnonzero(phase)
        self._own.begin(rows, phase[rows] == START)
        kept = self.prompts, self._times_said, self._rngs
        _begin(self.lexicon.booking_slot, phase, noise, rates, seeds, system_acts, user_acts, *kept)
        self.speaker.run(self._rngs, phase, self.prompts, user_acts, self.said, seeds, written=True)
        asked_anew = rows[~self.prompts["repeated"][rows]]
        self._questions[asked_anew] = system_acts[asked_anew]
        sentences = [self.text(self.said[row]) for row in rows.tolist()]
        for row, heard in self._recognised(rows, sentences, noise).items():
            self.word_lists[row] = 0, b""
            self.word_lists[row, : len(heard)] = [(score, text.encode(errors="replace")) for text, score in heard]
            store_nbest(self._read(heard, self._questions[row]), nbest[row])
        self._own.finish(rows)

    def text(self, utterance: CodedUtterance) -> str:
        """The sentence just as the recogniser was given it."""
        return self.speaker.text(utterance["words"][: utterance["length"]].tolist())

    def text_list(self, hypotheses: np.ndarray) -> WordNBest:
        """A list of texts, such as `word_lists[row]`, as (text, score) pairs."""
        return [(text.decode(), score) for score, text in hypotheses.tolist() if score > 0]

    def _recognised(self, rows: Ints, sentences: list[str], noise: Array[Noise]) -> dict[int, WordNBest]:
        said = dict(zip(rows.tolist(), sentences, strict=True))
        heard = {row: [(sentence, 1.0)] for row, sentence in said.items()}
        if noisy := rows[noise["own_rate"][rows]].tolist():
            lists = self._errors([said[row] for row in noisy], (self._rngs["state"][noisy] >> _SEED_SHIFT).tolist())
            heard |= {row: one[:HEARD_HYPOTHESES] or _NOTHING_HEARD for row, one in zip(noisy, lists, strict=True)}
        return heard

    def _read(self, heard: WordNBest, question: SystemAct) -> list[tuple[Items, float]]:
        """As under any error model, a policy hears no value that the domain lacks, and no entity's name as such."""
        self._reader.note(self._codec.decode(question, False, self._any_start))
        try:
            acts = self._reader.read(heard)
        except InputError as error:
            raise self._own.mistake(f"returned what cannot be read: {error}") from None
        scores = defaultdict[Items, float](float)
        for items, score in self._codec.encode_nbest(acts):
            scores[tuple(item for item in items if _is_listed(*item[1:]))] += score
        return sorted(scores.items(), key=lambda pair: -pair[1])


@stage
def _begin(
    booking_slot: int,
    phase: Ints,
    noise: Array[Noise],
    rates: Array[Rates],
    seeds: Ints,
    system_acts: Array[SystemAct],
    user_acts: Array[UserAct],
    prompts: Array[Prompt],
    times_said: Ints,
    rngs: Array[Rng],
) -> None:
    """Note the prompt, and seed the turn by its dialogue, its act and how often that was said, not by its number.

    Policies then meet the same sentence and noise wherever they draw the same act from a caller. That makes them
    easier to compare, and lets a slow recogniser remember what it has heard.
    """
    for row in range(len(phase)):
        if phase[row] == START:
            begin_turn(rngs[row], noise[row], rates[row], START, seeds[row])
            for kind in range(_KINDS_OF_ACT):
                times_said[row, kind] = 0
        if phase[row] != SKIP:
            note_prompt(booking_slot, system_acts[row], prompts[row])
            act, stream, kind = user_acts[row], noise[row].stream, 0
            for index in range(act.count):
                kind = (kind + int(fraction(stream, item_key(act.items[index])) * _KINDS_OF_ACT)) % _KINDS_OF_ACT
            rngs[row].state = scramble(scramble(stream, kind), times_said[row, kind])
            times_said[row, kind] += 1


def _is_listed(slot: int, value: int) -> bool:
    return value != UNKNOWN and not (slot == NAME and value >= 0)
