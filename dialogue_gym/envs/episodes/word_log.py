"""Keeping the words of each turn, for transcripts."""

from dataclasses import replace

import numpy as np

from dialogue_gym.acts.transcript import Turn
from dialogue_gym.channel.words import WordRecogniser
from dialogue_gym.compiled.records import Ints, allocate
from dialogue_gym.words.coded import HEARD_HYPOTHESES, CodedUtterance


class WordLog:
    """`kept[row, turn]` has what was said, and then the list of what was heard."""

    def __init__(self, recogniser: WordRecogniser, turns: int) -> None:
        self._recogniser = recogniser
        self.kept = allocate(CodedUtterance, len(recogniser.said), turns, 1 + HEARD_HYPOTHESES)

    def note(self, phase: Ints, turns: Ints) -> None:
        """Keep the latest words of each row that is not skipped, under that row's number in `turns`."""
        rows, kept = np.flatnonzero(phase), _as_bytes(self.kept)
        kept[rows, turns[rows], 0] = _as_bytes(self._recogniser.said)[rows]
        kept[rows, turns[rows], 1:] = _as_bytes(self._recogniser.word_lists)[rows]

    def with_words(self, turns: list[Turn], row: int, first: int) -> list[Turn]:
        """A row's turns, from the one of number `first` on, with their words."""
        text, text_list = self._recogniser.text, self._recogniser.text_list
        return [
            turn if turn.user is None else replace(turn, words=text(kept[0]), word_nbest=text_list(kept[1:]))
            for turn, kept in zip(turns, self.kept[row, first:], strict=False)
        ]


def _as_bytes(utterances: np.ndarray) -> np.ndarray:
    """NumPy copies records field by field, and bytes at once."""
    return utterances.view(f"V{utterances.itemsize}")
