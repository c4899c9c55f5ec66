"""The handcrafted policy, with the thresholds searched for its domain and error rate."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dialogue_gym.compiled.jit import Array, allocate
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS, load_domain
from dialogue_gym.policies.handcrafted.rules import THRESHOLDS, choose_actions
from dialogue_gym.policies.policy import Policy
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.summary import SummaryActions

SEARCHED = Path(__file__).with_name("thresholds.json")
OTHER_SEARCH = "other search domains"


class HandcraftedPolicy(Policy):
    def __init__(self, thresholds: dict[str, Any]) -> None:
        self._limits = allocate(THRESHOLDS, 1)
        for name, value in thresholds.items():
            self._limits[name] = value

    def start(self, system: SystemSide, seeds: Array) -> None:
        domain = system.domain
        sizes = (3, 3) if domain.task == "schedule" else domain.goals.constraints  # three slots name a half day
        self._limits["fewest_constraints"], self._limits["most_constraints"] = sizes

    def act(self, system: SystemSide) -> Array:
        assert isinstance(system.actions, SummaryActions)
        actions, numbers = np.zeros(system.size, np.int64), system.actions.numbers
        choose_actions(system.db, self._limits, numbers, system.phase, system.systems, system.slots, actions)
        return actions


def searched_thresholds(domain: Domain, error_rate: float) -> dict[str, Any]:
    """At the nearest error rate. Another schedule or query domain takes those of the built-in one."""
    alike = [name for name in BUILT_IN_DOMAINS if load_domain(name).task == domain.task and domain.task != "search"]
    by_rate = _searched().get(domain.name) or _searched()[alike[0] if alike else OTHER_SEARCH]
    return by_rate[min(by_rate, key=lambda rate: abs(float(rate) - error_rate))]


@cache
def _searched() -> dict[str, dict[str, Any]]:
    return json.loads(SEARCHED.read_text(encoding="utf-8"))
