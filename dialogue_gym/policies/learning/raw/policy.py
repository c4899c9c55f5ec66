"""A trained `raw_ppo` network as a policy, and as the arrays that a run folder keeps."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch

from dialogue_gym.compiled.records import Bools, Ints
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.raw.choosing import Choices, Chooser
from dialogue_gym.policies.learning.raw.network import DESCRIPTION, Memories, RawNetwork, Scores
from dialogue_gym.policies.learning.raw.reading import SLOT_FEATURES, TURN_FEATURES, VALUE_FEATURES, Inputs, Reader
from dialogue_gym.policies.learning.runs.stored_arrays import DAMAGED, labelled, unlabelled
from dialogue_gym.policies.learning.slot_descriptions import describe_slots
from dialogue_gym.policies.policy import Policy
from dialogue_gym.system.side import SystemSide

VERSION = 1
_FEATURES = [*TURN_FEATURES, *SLOT_FEATURES, *VALUE_FEATURES]


class Decision(NamedTuple):
    """One step of play, for the rows that are still talking."""

    inputs: Inputs
    is_open: Bools
    scores: Scores
    choices: Choices
    actions: Ints


class RawPolicy(Policy):
    """It reads the `acts` observation and the mask of kinds, and nothing of the tracker's belief."""

    def __init__(self, network: RawNetwork, trained: dict[str, Any]) -> None:
        self.network, self.trained = network, trained

    def start(self, system: SystemSide, seeds: Ints) -> None:
        """Forget the last dialogues."""
        self.chooser = Chooser(system)
        self.descriptions = torch.tensor(list(describe_slots(system.domain, DESCRIPTION).values()), dtype=torch.float32)
        self._view, self._reader, self._kept = system.observer("acts"), Reader(system.db, system.size), Memories()

    def act(self, system: SystemSide) -> Ints:
        """The best full actions."""
        actions, rows = np.zeros(system.action_shape, np.int64), np.flatnonzero(system.phase)
        if len(rows):
            actions[rows] = self.decide(system, rows).actions
        return actions

    @torch.no_grad()
    def decide(self, system: SystemSide, rows: Ints, rng: np.random.Generator | None = None) -> Decision:
        """Take in the latest exchange of these rows, and choose: the best, or with `rng` a sample."""
        inputs = self._reader.read(system.observe(view=self._view), rows)
        scores, self._kept = self.network(inputs, self.descriptions, self._kept)
        is_open = self.chooser.open_moves(inputs, system.masks()[rows])
        choices = self.chooser.choose(scores, inputs, is_open, rng)
        return Decision(inputs, is_open, scores, choices, self.chooser.actions(scores, inputs, choices))

    def arrays(self) -> dict[str, np.ndarray]:
        """All that `restore` needs."""
        weights = {name: values.numpy() for name, values in self.network.state_dict().items()}
        return labelled(weights, VERSION, _FEATURES)


def restore(arrays: Mapping[str, np.ndarray], options: Options) -> RawPolicy:
    """From stored arrays, which may be damaged."""
    weights = unlabelled(arrays, VERSION, _FEATURES)
    with torch.random.fork_rng([]):
        network = RawNetwork()
    shapes = {name: tuple(values.shape) for name, values in network.state_dict().items()}
    is_whole = shapes == {name: values.shape for name, values in weights.items()}
    if not (is_whole and all(values.dtype == np.float32 and np.isfinite(values).all() for values in weights.values())):
        raise InputError(DAMAGED)
    network.load_state_dict({name: torch.from_numpy(values) for name, values in weights.items()})
    return RawPolicy(network, dict(vars(options)))
