"""A population of users: each dialogue draws one of several simulators."""

import numpy as np

from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.jit import SKIP, START, stage
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate
from dialogue_gym.compiled.rng import fraction
from dialogue_gym.tasks.state import CodedReply, Mind
from dialogue_gym.users.simulator import Simulator, drawn_from, posterior_by_turn

_UNREACHED = 2**40  # a place in the user's random stream that no dialogue gets to


class MixedUser(Simulator):
    """A dialogue goes exactly as it would with the drawn simulator alone. `drawn[row]` indexes `simulators`."""

    def __init__(self, simulators: list[Simulator], weights: list[float], size: int) -> None:
        scaled = np.array(weights, float) / max(weights)
        members: list[tuple[Simulator, float]] = []
        for simulator, share in zip(simulators, scaled / scaled.sum(), strict=True):
            if isinstance(simulator, MixedUser):  # it would draw by the same random number as this one
                members += zip(simulator.simulators, share * simulator.shares, strict=True)
            else:
                members.append((simulator, share))
        self.simulators: list[Simulator] = [simulator for simulator, _ in members]
        self.shares: np.ndarray = np.array([share for _, share in members])
        self.drawn = np.zeros(size, np.int64)
        self.state = (self.drawn, *(array for simulator in self.simulators for array in simulator.state))
        self._bounds = np.cumsum(self.shares)[:-1]
        # Not rows of one array, which a copy would part
        self._phases = tuple(np.zeros(size, np.int8) for _ in members)

    def responder(self, phase: Ints, minds: Array[Mind], replies: Array[CodedReply]) -> Step:
        """Each simulator answers in the rows that drew it."""
        share_out = bind(_share_out, self._bounds, phase, minds, self.drawn, self._phases)
        pairs = zip(self.simulators, self._phases, strict=True)
        return Chain(share_out, *(simulator.responder(rows, minds, replies) for simulator, rows in pairs))

    def sample(self, minds: Array[Mind], count: int, seed: int) -> Grid[CodedReply]:
        """The simulator is drawn from its posterior given the real past."""
        rng, replies = np.random.default_rng(seed), allocate(CodedReply, len(minds), count)
        drawn = drawn_from(self._posterior(minds), count, rng)
        for number, simulator in enumerate(self.simulators):
            np.copyto(replies, simulator.sample(minds, count, int(rng.integers(2**31))), where=drawn == number)
        return replies

    def probability(self, minds: Array[Mind], replies: Array[CodedReply]) -> Floats:
        """Each simulator counts by how well it explains the dialogue so far."""
        return (self._posterior(minds) * self._chances(minds, replies)).sum(0)

    def _chances(self, minds: Array[Mind], replies: Array[CodedReply]) -> np.ndarray:
        return np.stack([simulator.probability(minds, replies) for simulator in self.simulators])

    def _posterior(self, minds: Array[Mind]) -> np.ndarray:
        return posterior_by_turn(self.shares, minds, lambda said: self._chances(minds, said))


@stage
def _share_out(bounds: Floats, phase: Ints, minds: Array[Mind], drawn: Ints, phases: tuple[Ints, ...]) -> None:
    """Draw a simulator for each new dialogue, and give each simulator the phases of its own rows."""
    for row in range(len(phase)):
        if phase[row] == START:
            share, drawn[row] = fraction(minds[row].rng.state, _UNREACHED), 0
            for bound in bounds:
                drawn[row] += share >= bound
        for number in range(len(phases)):
            phases[number][row] = SKIP
        phases[drawn[row]][row] = phase[row]
