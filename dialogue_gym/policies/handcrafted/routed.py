"""A policy of rules for several domains."""

import numpy as np

from dialogue_gym.compiled.records import Ints
from dialogue_gym.domains.sets.coded import WHICH_LANE
from dialogue_gym.policies.policy import Policy
from dialogue_gym.system.routing.side import RoutedSystem

_SURE_OF_DOMAIN = 0.5


class RoutedPolicy(Policy):
    """Each domain has a policy of its own. Unless one domain is likelier than all others together, it asks which."""

    def __init__(self, policies: list[Policy]) -> None:
        self._policies = policies

    def start(self, system: RoutedSystem, seeds: Ints) -> None:  # type: ignore[override]
        for policy, lane in zip(self._policies, system.lanes, strict=True):
            policy.start(lane, seeds)

    def act(self, system: RoutedSystem) -> Ints:  # type: ignore[override]
        system.show_focus()
        routers, actions = system.routers, np.zeros(system.size, np.int64)
        for policy, lane, places in zip(self._policies, system.lanes, system.actions.places, strict=True):
            np.copyto(actions, places[policy.act(lane)], where=lane.phase != 0)
        is_unsure = (routers["belief"].max(1) <= _SURE_OF_DOMAIN) & (routers["speaker"] != WHICH_LANE)
        return np.where(is_unsure, system.actions.mask_size - 1, actions)
