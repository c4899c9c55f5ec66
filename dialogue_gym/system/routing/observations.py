"""The built-in observations of a system for several domains."""

from typing import Any, cast

import numpy as np
from gymnasium import spaces

from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.system.observations.compiled import CompiledObservation
from dialogue_gym.system.observations.flat import FlatObservation
from dialogue_gym.system.routing import stages
from dialogue_gym.system.routing.lanes import Lanes, merged
from dialogue_gym.system.routing.mirror import write_focus

_FOCUS = "focus"


class RoutedObservation:
    """`prepare` is the step that has to come before a `writer`."""

    names: list[str]
    space: Any

    def __init__(self, system: Lanes) -> None:
        self._system = system

    @property
    def prepare(self) -> Step:
        raise NotImplementedError

    def writer(self, out: Any) -> Step:
        """A step that fills the rows of `out` that are not skipped."""
        raise NotImplementedError

    def empty(self, count: int) -> Any:
        """Room for `count` observations."""
        if isinstance(self.space, spaces.Dict):
            return {name: np.empty((count, *cast(Any, box.shape)), box.dtype) for name, box in self.space.items()}
        return np.empty((count, *self.space.shape), self.space.dtype)


class RoutedFeatures(RoutedObservation):
    """The features of the lane in focus, with zeros for the slots that it lacks, and then the router's."""

    def __init__(self, system: Lanes, name: str) -> None:
        super().__init__(system)
        views = [cast(FlatObservation, lane.observer(name)) for lane in system.lanes]
        about_domains = [f"{feature}.{domain}" for feature in ("domain", _FOCUS) for domain in system.domain.domains]
        self.names = [*merged(view.names for view in views), *about_domains, *stages.ROUTER_NAMES]
        self.space = spaces.Box(0.0, 1.0, (len(self.names),), np.float32)
        self._views = [view.among(self.names) for view in views]

    @property
    def prepare(self) -> Step:
        return self._system.show_focus

    def writer(self, out: Any) -> Step:
        system = self._system
        sizes = len(system.lanes), system.domain.max_turns
        return Chain(
            *(lane.writer(view, out) for lane, view in zip(system.lanes, self._views, strict=True)),
            bind(stages.write_router, *sizes, system.phase, system.routers, out),
        )


class MirroredObservation(RoutedObservation):
    """`register` or `acts`, in the shared vocabulary, and last the number of the domain in focus."""

    def __init__(self, system: Lanes, name: str) -> None:
        super().__init__(system)
        self._view, count = cast(CompiledObservation, system.mirror.observer(name)), len(system.lanes)
        if isinstance(plain := self._view.space, spaces.Dict):
            self.space = spaces.Dict({**plain, _FOCUS: spaces.Box(0, count - 1, (1,), np.int32)})
            self.names = list(self.space)
        else:
            self.names, self.space = [*self._view.names, _FOCUS], spaces.MultiDiscrete([*plain.nvec, count])

    @property
    def prepare(self) -> Step:
        return self._system.reflect

    def writer(self, out: Any) -> Step:
        system, last = self._system, out[_FOCUS] if isinstance(out, dict) else out
        return Chain(system.mirror.writer(self._view, out), bind(write_focus, system.phase, system.routers, last))
