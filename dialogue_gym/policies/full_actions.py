"""A policy that plays where the actions or the interface are not its own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dialogue_gym.compiled.records import Ints
from dialogue_gym.errors import InputError
from dialogue_gym.policies.policy import FunctionPolicy, Policy
from dialogue_gym.system.full import FullActions
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.translation import to_full_actions, to_summary_actions


class TranslatedPolicy(Policy):
    """Shows a policy the dialogues in its own forms, and translates its actions. Full ones cannot become summary ones.

    With None as `interface`, it sees that of the dialogues.
    """

    def __init__(self, policy: Policy, observation: Any, actions: str, interface: int | None) -> None:
        self._policy, self._observation, self._actions, self._interface = policy, observation, actions, interface
        self._system: SystemSide | None = None

    def start(self, system: SystemSide, seeds: Ints) -> None:
        """New dialogues begin in all rows."""
        if system is not self._system:
            self._own = system.with_interface(self._observation, self._actions, self._interface or system.interface)
            self._system = system
        self._policy.start(self._own, seeds)

    def act(self, system: SystemSide) -> Ints:
        """Actions of the kind that the dialogues take."""
        actions = self._policy.act(self._own)
        if self._actions == "full":
            return actions
        if isinstance(system.actions, FullActions):
            return to_full_actions(self._own, actions)
        return to_summary_actions(self._own, actions, system.actions)


class FullActionPolicy(TranslatedPolicy):
    """Makes a policy of summary actions give full ones, so that it can teach a learner of full actions.

    `policy` is a `Policy` or a function. It sees `observation` and the summary masks, and the values in its actions
    come from the tracker. A trained policy keeps its `interface`.
    """

    def __init__(self, policy: Policy | Callable[[Any, np.ndarray], Any], observation: Any = "belief") -> None:
        if not (isinstance(policy, Policy) or callable(policy)):
            raise InputError(f"expected a Policy or a function of observations and masks, not {type(policy).__name__}")
        policy = policy if isinstance(policy, Policy) else FunctionPolicy(policy)
        super().__init__(policy, observation, "summary", (policy.trained or {}).get("interface"))

    def start(self, system: SystemSide, seeds: Ints) -> None:
        """New dialogues begin in all rows."""
        if not isinstance(system.actions, FullActions):
            raise InputError('a FullActionPolicy needs actions="full"')
        super().start(system, seeds)
