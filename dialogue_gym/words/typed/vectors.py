"""Vectors of English words, which say how alike two words are. tools/make_word_vectors.py writes their file."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from dialogue_gym.compiled.records import Floats
from dialogue_gym.words.english import BUILT_IN_FOLDER

VECTOR_SIZE = 48
_ENDINGS = ("", "s", "es", "ly", "ed", "d", "ing", "est", "er")


@cache
def _table() -> tuple[dict[str, int], Floats]:
    """Row 0 is all zero, for the words that have no vector."""
    with np.load(BUILT_IN_FOLDER / "vectors.npz") as file:
        words, vectors = file["words"].tobytes().decode().split(), file["vectors"].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return {word: row for row, word in enumerate(words, 1)}, np.vstack([np.zeros_like(vectors[:1]), vectors])


def all_vectors() -> Floats:
    """By `vector_row`."""
    return _table()[1]


@cache
def all_words() -> list[str]:
    """Those that have a vector."""
    return list(_table()[0])


def is_english(word: str) -> bool:
    """Whether it is a common word or name just as it is spelt, and so no slip of the keys."""
    return word in _table()[0]


def vector_row(word: str) -> int:
    """Of the word, or else of its stem."""
    rows = _table()[0]
    return rows.get(word) or next(filter(None, (rows.get(word.removesuffix(end)) for end in _ENDINGS)), 0)


def direction(words: Iterable[str]) -> Floats:
    """The mean of the words' vectors, at length 1. It is zero where none has a vector."""
    summed = all_vectors()[list(map(vector_row, words))].sum(axis=0)
    return summed / max(float(np.linalg.norm(summed)), 1e-6)
