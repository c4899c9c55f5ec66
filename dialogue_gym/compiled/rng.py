"""SplitMix64: a generator small enough for every dialogue to own three."""

import numpy as np

from dialogue_gym.compiled.bits import bit, bit_if, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Floats, Record


class Rng(Record):
    state: np.uint64


GOAL_STREAM, USER_STREAM, NOISE_STREAM, POLICY_STREAM, BOOKING_STREAM = range(5)

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_11, _27, _30, _31 = (np.uint64(shift) for shift in (11, 27, 30, 31))


@kernel
def scramble(key: np.uint64, index: int) -> np.uint64:
    """Number `index` of the sequence that `key` names."""
    mixed = key + np.uint64(index + 1) * _GAMMA
    mixed = (mixed ^ (mixed >> _30)) * _FIRST
    mixed = (mixed ^ (mixed >> _27)) * _SECOND
    return mixed ^ (mixed >> _31)


@kernel
def fraction(key: np.uint64, index: int) -> float:
    """The same number, as a float in [0, 1)."""
    return int(scramble(key, index) >> _11) * 2.0**-53


@kernel
def uniform(rng: Rng) -> float:
    """The generator's next number, from 0 up to but not including 1."""
    drawn = fraction(rng.state, 0)
    rng.state += _GAMMA
    return drawn


@kernel
def below(rng: Rng, limit: int) -> int:
    """A whole number from 0 to `limit` - 1, each as likely."""
    return int(uniform(rng) * limit)


@kernel
def any_member(rng: Rng, mask: int) -> int:
    """A uniform draw from a set that is not empty."""
    for _ in range(below(rng, size(mask))):
        mask ^= bit(lowest(mask))
    return lowest(mask)


@kernel
def weighted_member(rng: Rng, mask: int, weights: Floats) -> int:
    """A draw from a set that is not empty, in proportion to `weights`; the lowest member if all of them are zero."""
    total, rest = 0.0, mask
    while rest:
        total += weights[lowest(rest)]
        rest ^= bit(lowest(rest))
    left, rest, reached = uniform(rng) * total, mask, 0
    while rest:  # to the end, as the processor could not guess where to stop
        member = lowest(rest)
        left -= weights[member]
        reached |= bit_if(left < 0, member)
        rest ^= bit(member)
    return lowest(reached if reached else mask)
