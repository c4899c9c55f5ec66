"""Keeping the words of each turn, for transcripts."""

from dataclasses import replace

import numpy as np

from dialogue_gym.acts.transcript import Turn
from dialogue_gym.channel.words import WordRecogniser
from dialogue_gym.compiled.records import Ints


class WordLog:
    """`kept[row, turn]` has what was said, and the list of what was heard."""

    def __init__(self, recogniser: WordRecogniser, turns: int) -> None:
        self._recogniser, said, heard = recogniser, recogniser.said, recogniser.word_lists
        self.kept = np.zeros((len(said), turns), [("said", said.dtype), ("heard", heard.dtype, heard.shape[1:])])

    def note(self, phase: Ints, turns: Ints) -> None:
        """Keep the latest words of each row that is not skipped, under that row's number in `turns`."""
        rows = np.flatnonzero(phase)
        _as_bytes(self.kept["said"])[rows, turns[rows]] = _as_bytes(self._recogniser.said)[rows]
        _as_bytes(self.kept["heard"])[rows, turns[rows]] = _as_bytes(self._recogniser.word_lists)[rows]

    def with_words(self, turns: list[Turn], row: int, first: int) -> list[Turn]:
        """A row's turns, from the one of number `first` on, with their words."""
        text, text_list = self._recogniser.text, self._recogniser.text_list
        return [
            turn if turn.user is None else replace(turn, words=text(kept["said"]), word_nbest=text_list(kept["heard"]))
            for turn, kept in zip(turns, self.kept[row, first:], strict=False)
        ]


def _as_bytes(utterances: np.ndarray) -> np.ndarray:
    """NumPy copies records field by field, and bytes at once."""
    return utterances.view(f"V{utterances.itemsize}")
