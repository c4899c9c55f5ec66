"""An SB3 model as a policy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.policies import BasePolicy

from dialogue_gym.compiled.jit import Array
from dialogue_gym.envs.batch import select
from dialogue_gym.errors import InputError
from dialogue_gym.policies.policy import Policy
from dialogue_gym.system.side import SystemSide


class ModelPolicy(Policy):
    """Takes the network's best action, in the rows that are still talking. `network` is a model's `.policy`."""

    def __init__(self, network: BasePolicy, normalise: Callable[[Any], Any] | None = None) -> None:
        self.network, self._normalise = network, normalise

    def start(self, system: SystemSide, seeds: Array) -> None:
        network = self.network
        for option, own, found in (
            ("observation", network.observation_space, system.observation.space),
            ("actions", network.action_space, system.actions.space),
        ):
            if own != found:
                raise InputError(
                    f"the model's {option} space is {_brief(own)}, but here it is {_brief(found)}; "
                    f"give the domain, n_best and {option} that it was trained with"
                )
        if isinstance(network, RecurrentActorCriticPolicy):
            depth, _, width = network.lstm_hidden_state_shape
            self._memory = np.zeros((2, depth, system.size, width), np.float32)

    def act(self, system: SystemSide) -> Array:
        network, rows = self.network, np.flatnonzero(system.phase)
        observations, actions = select(system.observe(), rows), np.zeros(system.action_shape, np.int64)
        if self._normalise:
            observations = self._normalise(observations)
        if isinstance(network, RecurrentActorCriticPolicy):
            memory = tuple(self._memory[:, :, rows])
            actions[rows], self._memory[:, :, rows] = network.predict(observations, memory, deterministic=True)
        elif isinstance(network, MaskableActorCriticPolicy):
            actions[rows] = network.predict(observations, deterministic=True, action_masks=system.masks()[rows])[0]
        else:
            actions[rows] = network.predict(observations, deterministic=True)[0]
        return actions


def _brief(space: Any) -> str:
    return f"a {type(space).__name__} of size {getattr(space, 'n', None) or space.shape or len(space)}"
