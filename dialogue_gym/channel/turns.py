"""Each dialogue's stream of noise and its error rate."""

from numbers import Real
from typing import Any

import numpy as np

from dialogue_gym.acts.kinds import Hash
from dialogue_gym.compiled.jit import START, kernel
from dialogue_gym.compiled.records import Record
from dialogue_gym.compiled.rng import NOISE_STREAM, Rng, fraction, scramble
from dialogue_gym.errors import InputError

ErrorRate = float | tuple[float, float] | None


# What a row's next dialogue draws its error rate from. `own` means that the model's own rate was asked for.
class Rates(Record):
    low: float
    high: float
    own: bool


# The dialogue under way.
class Noise(Record):
    stream: Hash
    error_rate: float
    own_rate: bool


# The numbers that a dialogue takes from a key of its stream.
_THIS_TURN, _NEXT_KEY, _RATE = range(3)


@kernel
def begin_turn(rng: Rng, noise: Noise, rates: Rates, phase: int, seed: np.uint64) -> None:
    """Give the turn its own generator, so that the draws it uses up, which vary with `n_best`, change no later turn.

    A dialogue that starts first gets its stream and its error rate.
    """
    if phase == START:
        noise.stream = scramble(seed, NOISE_STREAM)
        noise.error_rate = rates.low + (rates.high - rates.low) * fraction(noise.stream, _RATE)
        noise.own_rate = rates.own
    rng.state, noise.stream = scramble(noise.stream, _THIS_TURN), scramble(noise.stream, _NEXT_KEY)


def checked_error_rate(given: Any) -> ErrorRate:
    """The `error_rate` option as None, a float or a pair of floats. Anything else is refused."""
    if given is None:
        return None
    if _is_share(given):
        return float(given)
    if isinstance(given, tuple | list) and len(given) == 2 and all(map(_is_share, given)) and given[0] <= given[1]:
        return float(given[0]), float(given[1])
    raise InputError(f"error_rate must be a number from 0 to 1, a range (low, high) of such, or None, not {given!r}")


def _is_share(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1
