"""Each dialogue's stream of noise."""

import numpy as np

from dialogue_gym.compiled.jit import START, Array, Record, kernel
from dialogue_gym.compiled.rng import NOISE_STREAM, scramble


@kernel
def begin_turn(rng: Record, streams: Array, row: int, phase: int, seed: np.uint64) -> None:
    """Give the turn its own generator, so that the draws it uses up, which vary with `n_best`, change no later turn."""
    key = scramble(seed, NOISE_STREAM) if phase == START else streams[row]
    rng.state, streams[row] = scramble(key, 0), scramble(key, 1)
