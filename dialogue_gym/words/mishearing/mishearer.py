"""Mishearing it: a model's confusions for the words of one lexicon, including those that its corpus never had."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from dialogue_gym.compiled.jit import TALK
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate
from dialogue_gym.compiled.rng import Rng
from dialogue_gym.domains.language.likeness import nearest
from dialogue_gym.words.choices import Choices
from dialogue_gym.words.coded import HEARD_HYPOTHESES, CodedUtterance, build_trie
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.mishearing.stage import (
    AS_A_RARE_WORD,
    ITSELF,
    OWN_RATE,
    Confusables,
    MishearingSettings,
    Piece,
    mishear,
)
from dialogue_gym.words.model import THE_WORD

_PRIOR_COUNT = 4.0  # what is known of rare words counts for as many hearings of each word
_NEIGHBOURS = 3
_LEAST_LIKENESS = 0.5
_SOUND_ALIKE_SHARE = 0.4  # of a rare word's errors, where it has such neighbours


class Mishearer:
    """Turns utterances into scored lists of words, a batch at a time."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._arrays = tuple(_confusables(lexicon))

    def run(
        self,
        rngs: Array[Rng],
        phase: Ints,
        rates: Floats,
        said: Array[CodedUtterance],
        word_lists: Grid[CodedUtterance],
    ) -> None:
        """Fill `word_lists` in each row that is not skipped. `rates` has a word error rate, or OWN_RATE, for each."""
        mishear(self._arrays, rngs, phase, rates, said, word_lists)

    def hear(self, rngs: Array[Rng], said: Array[CodedUtterance], rate: float = OWN_RATE) -> Grid[CodedUtterance]:
        """New lists of words, for all rows."""
        word_lists = allocate(CodedUtterance, len(said), HEARD_HYPOTHESES)
        self.run(rngs, np.full(len(said), TALK, np.int8), np.full(len(said), rate), said, word_lists)
        return word_lists


def _confusables(lexicon: Lexicon) -> Confusables:
    model, choices = lexicon.model.confusions, Choices()

    def numbers(fragment: str) -> list[int]:
        return [ITSELF if word == THE_WORD else lexicon.numbers([word])[0] for word in fragment.split()]

    rare = choices.add((numbers(fragment), count) for fragment, count in model.rare_fragments.items())
    rare_edits = _edits(THE_WORD, model.rare_fragments) / sum(model.rare_fragments.values())
    prior_errors = _PRIOR_COUNT * model.rare_error + 1e-9
    # Each word is the piece of its own number. The unknown word's place is taken by silence.
    sources = ["", *lexicon.words[1:], *(source for source in model.fragments if " " in source)]
    neighbours, likenesses = (found.tolist() for found in nearest(lexicon.words[1:], _NEIGHBOURS))
    pieces, rows = allocate(Piece, len(sources)), []
    for number, source in enumerate(sources):
        counts = model.fragments.get(source, {})
        errors = {fragment: count for fragment, count in counts.items() if fragment != source}
        alike = (
            zip(neighbours[number - 1], likenesses[number - 1], strict=True) if 0 < number < len(lexicon.words) else ()
        )
        close = [(other + 1, likeness) for other, likeness in alike if likeness >= _LEAST_LIKENESS]
        by_sound, total = _SOUND_ALIKE_SHARE * bool(close), sum(likeness for _, likeness in close)
        options = [(numbers(fragment), count) for fragment, count in errors.items()]
        options += [([other], prior_errors * by_sound * likeness / total) for other, likeness in close]
        options.append(([AS_A_RARE_WORD], prior_errors * (1 - by_sound)))
        edits = _edits(source, errors) + prior_errors * (by_sound + (1 - by_sound) * rare_edits)
        hearings = sum(counts.values()) + _PRIOR_COUNT
        rows.append(((sum(errors.values()) + prior_errors) / hearings, edits / hearings, choices.add(options)))
    pieces[:] = rows
    entries: dict[tuple[int, ...], int] = {(number,): number for number in range(len(lexicon.words))}
    entries |= {lexicon.numbers(sources[n].split()): n for n in range(len(lexicon.words), len(sources))}
    settings = allocate(MishearingSettings, 1)
    settings["clean"], settings["mend"], settings["rare"] = model.clean, model.mend, rare
    settings["scale"] = model.scale
    scores = _score_table(model.right_scores), _score_table(model.wrong_scores)
    return Confusables(*choices.arrays(), build_trie(entries, len(lexicon.words)), pieces, *scores, settings)


def _edits(source: str, fragments: dict[str, float]) -> float:
    return sum(count * Levenshtein.distance(source.split(), heard.split()) for heard, count in fragments.items())


def _score_table(profiles: list[list[float]]) -> Floats:
    """In falling order, and with a sum below one, which marks a list as heard and not as written."""
    table = np.zeros((len(profiles), HEARD_HYPOTHESES))
    for row, scores in zip(table, profiles, strict=True):
        row[: len(scores)] = sorted(scores, reverse=True)
    return table / np.maximum(table.sum(1, keepdims=True) + 1e-6, 1)
