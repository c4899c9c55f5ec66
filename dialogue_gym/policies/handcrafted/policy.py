"""The handcrafted policy, with the thresholds searched for its domain and error rate."""

import json
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.records import Ints, allocate
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS, load_one_domain
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.policies.handcrafted.rules import Thresholds, choose_actions
from dialogue_gym.policies.policy import Policy
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.summary import SummaryActions
from dialogue_gym.tasks.goals.openness import chance_to_drop

SEARCHED = Path(__file__).with_name("thresholds.json")
OTHER_SEARCH = "other search domains"
_chance_to_drop = lru_cache(8)(chance_to_drop)  # it reads the whole table


class HandcraftedPolicy(Policy):
    """The rules of `rules.py`, with these thresholds."""

    def __init__(self, thresholds: dict[str, Any], open_slots: bool = False) -> None:
        self._open_slots = open_slots
        self._system: SystemSide | None = None  # that the rules are bound to
        self._limits = allocate(Thresholds, 1)
        for name, value in thresholds.items():
            self._limits[name] = value

    def start(self, system: SystemSide, seeds: Ints) -> None:
        """Take the sizes of goals from the domain."""
        domain = system.domain
        sizes = (3, 3) if domain.traits.has_calendar else domain.goals.constraints  # three slots name a half day
        kept = 1 - _chance_to_drop(domain) if self._open_slots else 1
        self._limits["fewest_constraints"], self._limits["most_constraints"] = (kept * size for size in sizes)

    def act(self, system: SystemSide) -> Ints:
        """Summary actions."""
        if system is not self._system:
            assert isinstance(system.actions, SummaryActions)
            self._system, self._actions = system, np.zeros(system.size, np.int64)
            state = system.phase, system.systems, system.slots
            self._choose = bind(choose_actions, system.db, self._limits, system.actions.numbers, *state, self._actions)
        self._actions.fill(0)
        self._choose()
        return self._actions.copy()


def searched_thresholds(options: Options) -> dict[str, Any]:
    """Those for the scoring, or else for the attention, at the nearest error rate. A domain's name plays no part."""
    conditions, error_rate = "caller" if options.scoring == "caller" else options.attention, options.mean_error_rate()
    by_rate = _searched()[thresholds_key(_searched_domain(options.load_domain()), conditions)]
    return by_rate[min(by_rate, key=lambda rate: abs(float(rate) - error_rate))]


def thresholds_key(searched_domain: str, conditions: str) -> str:
    """Where `thresholds.json` keeps those for this domain and these conditions."""
    return f"{searched_domain}, {conditions}"


def _searched_domain(domain: Domain) -> str:
    """The built-in domain whose thresholds serve. Those of a search serve only the same slots."""
    for name in BUILT_IN_DOMAINS:
        built_in = load_one_domain(name)
        if built_in.traits == domain.traits and (any(domain.traits) or built_in.slots == domain.slots):
            return name
    return OTHER_SEARCH


@cache
def _searched() -> dict[str, dict[str, Any]]:
    return json.loads(SEARCHED.read_text(encoding="utf-8"))
