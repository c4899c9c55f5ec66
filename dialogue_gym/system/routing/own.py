"""An observation of several domains that the caller wrote. It reads the mirror, so its codes are the same in all."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from dialogue_gym.compiled.chain import Chain
from dialogue_gym.compiled.records import Bools, Floats, Ints
from dialogue_gym.system.observations.own import ObservationTurn, OwnObservation, matching
from dialogue_gym.system.routing.lanes import Lanes
from dialogue_gym.system.routing.observations import RoutedFeatures


class RoutedOwnObservation(OwnObservation):
    """As for one domain."""

    def __init__(self, given: Callable[..., Any], system: Lanes) -> None:
        self.system = system
        super().__init__(given, system.mirror, None)

    def fill(self, out: Any) -> None:
        """Fill the rows of `out` that are not skipped."""
        self.system.reflect()
        self.system.mirror.observe(out, self)

    @cached_property
    def features(self) -> tuple[Chain, Floats]:
        """A step that writes the `belief` observation, and where it does so."""
        view = RoutedFeatures(self.system, "belief")
        room = np.zeros_like(view.empty(self.system.size))
        return Chain(view.prepare, view.writer(room)), room

    def _turn(self, rows: Ints) -> ObservationTurn:
        return RoutedTurn(self, self._side, self._beliefs, self._codes, rows)


class RoutedTurn(ObservationTurn):
    """The entities are those of the domain in focus."""

    def __init__(self, observation: RoutedOwnObservation, *others: Any) -> None:
        super().__init__(*others)
        self._observation, self.domains = observation, observation.system.domain

    @cached_property
    def focus(self) -> Ints:
        """The number of the domain in focus."""
        return self._observation.system.focus[self._rows]

    @cached_property
    def matches(self) -> Bools:
        """With as many columns as the largest domain has entities."""
        lanes = self._observation.system.lanes
        matches = np.zeros((len(self._rows), max(len(lane.domain.cells) for lane in lanes)), np.bool_)
        for number, lane in enumerate(lanes):
            matches[self.focus == number, : len(lane.domain.cells)] = matching(lane, self._rows[self.focus == number])
        return matches

    @cached_property
    def offered(self) -> Ints:
        """The number of the entity on offer, or -1."""
        return self._side.systems["offered"][self._rows]

    @cached_property
    def features(self) -> Floats:
        """The built-in `belief` observation. The next turn overwrites it."""
        write, features = self._observation.features
        write()
        return features if len(self._rows) == len(features) else features[self._rows]
