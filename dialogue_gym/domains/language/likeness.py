"""How alike two words or phrases are, in spelling and in English sound."""

from collections.abc import Sequence

import numpy as np
from jellyfish import metaphone
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

_MAX_LETTERS = 64  # of a longer text, only the beginning is compared
_BLOCK, _REACH = 64, 32  # `nearest` compares a block of sorted words with itself and so many on either side
_ALL_PAIRS_UP_TO = 512


def likeness(words: Sequence[str], others: Sequence[str]) -> NDArray[np.float32]:
    """A row for each of `words` and a column for each of `others`, from 0 (nothing in common) to 1 (the same).

    It is the mean of two edit similarities: that of the spellings, and that of their Metaphone codes.
    """
    return _compare(_forms(words), _forms(others))


def nearest(words: Sequence[str], count: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """For each word, the numbers of the `count` others that are most like it, best first, and their likeness.

    Up to 512 words, all pairs are compared. Beyond that, time grows only in step with the number of words, as each is
    compared with those that begin like it, end like it or sound like it.
    """
    forms, count = _forms(words), min(count, max(len(words) - 1, 0))
    if len(words) <= _ALL_PAIRS_UP_TO:
        scores = _compare(forms, forms)
        np.fill_diagonal(scores, -1)
        return _best(np.broadcast_to(np.arange(len(words)), scores.shape), scores, count)
    spellings, sounds = forms
    keys = spellings, np.array([spelling[::-1] for spelling in spellings], object), sounds
    found = [_nearest_in_order(forms, np.argsort(key, kind="stable"), count) for key in keys]
    numbers, scores = (np.hstack(parts) for parts in zip(*found, strict=True))
    order = np.argsort(numbers, kind="stable")
    numbers, scores = np.take_along_axis(numbers, order, 1), np.take_along_axis(scores, order, 1)
    scores[:, 1:][numbers[:, 1:] == numbers[:, :-1]] = -1  # found in more than one order
    return _best(numbers, scores, count)


def _nearest_in_order(forms: np.ndarray, order: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    numbers, scores = np.empty((len(order), count), np.intp), np.empty((len(order), count), np.float32)
    reach = max(_REACH, count)
    for start in range(0, len(order), _BLOCK):
        block, around = order[start : start + _BLOCK], order[max(start - reach, 0) : start + _BLOCK + reach]
        compared = _compare(forms[:, block], forms[:, around])
        compared[block[:, None] == around] = -1
        numbers[block], scores[block] = _best(np.broadcast_to(around, compared.shape), compared, count)
    return numbers, scores


def _best(numbers: np.ndarray, scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Ties go to the earlier column, on every machine. Sorting distinct integers does so far faster than `argsort`."""
    width = max(scores.shape[1], 1)
    keys = ((1 - scores) * 2**16).astype(np.int32) * width + np.arange(scores.shape[1], dtype=np.int32)
    columns = np.sort(keys)[:, :count] % width
    return np.take_along_axis(numbers, columns, 1), np.take_along_axis(scores, columns, 1)


def _forms(words: Sequence[str]) -> np.ndarray:
    """A row of spellings and a row of sounds. What Metaphone cannot say, such as a number, stands for itself."""
    spellings = [word.casefold()[:_MAX_LETTERS] for word in words]
    sounds = [" ".join((part.isalpha() and metaphone(part)) or part for part in word.split()) for word in spellings]
    return np.array([spellings, sounds], object)


def _compare(forms: np.ndarray, others: np.ndarray) -> NDArray[np.float32]:
    spelling, sound = (
        cdist(mine.tolist(), theirs.tolist(), scorer=Levenshtein.normalized_similarity, dtype=np.float32)
        for mine, theirs in zip(forms, others, strict=True)
    )
    return (spelling + sound) / 2
