"""Making an environment's dialogues follow its `np_random`, as episodes do in Gymnasium's own environments.

Dialogues have their own generators, so that a batch needs no NumPy one. But the n-th reset after a seed takes the n-th
number from `np_random`, and so the state of `np_random` says which dialogue of which seed comes next.
"""

import numpy as np

_POSITION_BITS = 40


class GeneratorWatch:
    """Notices when `np_random` has been replaced, restored or drawn from between two resets."""

    def __init__(self) -> None:
        self._twin: np.random.PCG64 | None = None  # in step with `np_random` for as long as only resets touch that

    def draw(self, generator: np.random.Generator) -> tuple[int, int] | None:
        """Take one number. Return the seed and number of the next dialogue, or None if it is simply the next."""
        bits = generator.bit_generator
        drawn = bits.random_raw()
        if self._twin is not None and drawn == self._twin.random_raw():
            return None
        self._twin = None
        seed = getattr(bits.seed_seq, "entropy", None)
        if isinstance(bits, np.random.PCG64) and isinstance(seed, int | np.integer):
            twin = np.random.PCG64(int(seed))
            number = 0 if twin.random_raw() == drawn else _catch_up(twin, bits)
            if number is not None:
                self._twin = twin
                return int(seed), number
        return int(drawn), 0


def _catch_up(twin: np.random.PCG64, leader: np.random.PCG64) -> int | None:
    """Advance the twin to the leader's state and return by how far, or None if it is not ahead on the same sequence.

    A jump of 2^k leaves the lowest k bits of the state as they are and flips the next, so they are matched in turn.
    """
    target, distance = leader.state["state"], 0
    for power in range(_POSITION_BITS):
        if (twin.state["state"]["state"] ^ target["state"]) >> power & 1:
            twin.advance(2**power)
            distance += 2**power
    return distance if twin.state["state"] == target else None
