"""Giving each dialogue its seed."""

import secrets
from collections.abc import Sequence

import numpy as np

from dialogue_gym.compiled.jit import START, stage
from dialogue_gym.compiled.records import Bools, Ints
from dialogue_gym.compiled.rng import scramble
from dialogue_gym.errors import whole_number

_LARGEST_PRIME = 2**64 - 59  # folds a seed of any size into 64 bits
_ONE, _HELD_OUT = np.uint64(1), np.uint64(2**63)


class Seeds:
    """Each row runs through the dialogues of a sequence, which a seed names.

    The top bit of a dialogue's seed is set in evaluations and nowhere else, so training never meets those dialogues.
    """

    def __init__(self, size: int) -> None:
        self._keys = np.frombuffer(bytearray(secrets.token_bytes(8 * size)), np.uint64).copy()
        self._numbers = np.zeros(size, np.int64)
        self._held_out = np.zeros(size, np.bool_)
        self.dialogue = np.zeros(size, np.uint64)
        self.state = self._keys, self._numbers, self._held_out, self.dialogue

    def reseed(self, seeds: Sequence[int | None], first: int = 0) -> None:
        """Start each row's sequence afresh, at dialogue number `first`; None leaves a row as it is."""
        keys = {row: _key(seed) for row, seed in enumerate(seeds) if seed is not None}
        rows = list(keys)
        self._keys[rows] = np.array(list(keys.values()), np.uint64)
        self._numbers[rows], self._held_out[rows] = first, False

    def reseed_rows(self, seed: int, rows: Sequence[int], first: int = 0) -> None:
        """The same for some rows, where row i gets seed + i."""
        key = _key(seed)
        self._keys[rows] = np.array([(key + row) % _LARGEST_PRIME for row in rows], np.uint64)
        self._numbers[rows], self._held_out[rows] = first, False

    def evaluate(self, seed: int, first: int) -> None:
        """Make row i's next dialogue, and no later one, number `first` + i of the evaluation with this seed."""
        self._keys[:], self._held_out[:] = _key(seed), True
        self._numbers[:] = first + np.arange(len(self._numbers))

    def draw(self, phase: Ints) -> None:
        """Give each row that starts the seed of its next dialogue."""
        _draw(phase, self._keys, self._numbers, self._held_out, self.dialogue)


def _key(seed: int) -> int:
    return whole_number("seed", seed, 0) % _LARGEST_PRIME


@stage
def _draw(phase: Ints, keys: Ints, numbers: Ints, held_out: Bools, seeds: Ints) -> None:
    """Give each row that starts the seed of its next dialogue. One bit keeps evaluation's seeds apart."""
    for row in range(len(phase)):
        if phase[row] == START:
            seeds[row] = scramble(scramble(keys[row], 0), numbers[row]) >> _ONE
            if held_out[row]:
                seeds[row] |= _HELD_OUT
                held_out[row] = False
            numbers[row] += 1
