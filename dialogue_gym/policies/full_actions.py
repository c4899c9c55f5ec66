"""A policy of summary actions, playing where actions are full."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dialogue_gym.compiled.records import Ints
from dialogue_gym.errors import InputError
from dialogue_gym.policies.policy import FunctionPolicy, Policy
from dialogue_gym.system.full import FullActions
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.translation import to_full_actions


class FullActionPolicy(Policy):
    """Makes a policy of summary actions give full ones, so that it can teach a learner of full actions.

    `policy` is a `Policy` or a function. It sees `observation` and the summary masks, and the values in its actions
    come from the tracker.
    """

    def __init__(self, policy: Policy | Callable[[Any, np.ndarray], Any], observation: Any = "belief") -> None:
        if not (isinstance(policy, Policy) or callable(policy)):
            raise InputError(f"expected a Policy or a function of observations and masks, not {type(policy).__name__}")
        self._policy, self._observation = policy if isinstance(policy, Policy) else FunctionPolicy(policy), observation
        self._system: SystemSide | None = None

    def start(self, system: SystemSide, seeds: Ints) -> None:
        """New dialogues begin in all rows."""
        if not isinstance(system.actions, FullActions):
            raise InputError('a FullActionPolicy needs actions="full"')
        if system is not self._system:
            self._system, self._summary = system, system.with_interface(self._observation, "summary")
        self._policy.start(self._summary, seeds)

    def act(self, system: SystemSide) -> Ints:
        """Full actions."""
        return to_full_actions(self._summary, self._policy.act(self._summary))
