"""A trained HIS, BUDS or GP-SARSA manager as a policy, and as the arrays that a run folder keeps."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from dialogue_gym.acts.coded import NO_SLOT
from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.runs.stored_arrays import DAMAGED, labelled, unlabelled
from dialogue_gym.policies.policy import Policy
from dialogue_gym.policies.pomdp.view import BY_SLOT, OVERALL, View, Viewer
from dialogue_gym.system.side import SystemSide

VERSION = 1


class Chooser(Protocol):
    """A named tuple of arrays of numbers."""

    def choose(self, view: View) -> tuple[Ints, Ints]:
        """The best kind and slot for each row."""

    def shapes(self, kinds: int) -> list[tuple[int, ...]]:
        """Those that its arrays must have."""

    def _asdict(self) -> dict[str, Any]: ...


class PomdpPolicy(Policy):
    """It names no slot, so it can play in any domain of the task that it was trained in."""

    def __init__(self, chooser: Chooser, kinds: list[str], trained: dict[str, Any]) -> None:
        self.chooser, self._kinds, self.trained = chooser, kinds, trained

    def start(self, system: SystemSide, seeds: Ints) -> None:
        self._viewer = Viewer(system)
        if self._viewer.kind_names != self._kinds:
            raise InputError(f"this manager was trained in another task than that of {system.domain.name!r}")

    def act(self, system: SystemSide) -> Ints:
        actions, rows = np.zeros(system.size, np.int64), np.flatnonzero(system.phase)
        if len(rows):
            actions[rows] = self._viewer.actions(*self.chooser.choose(self._viewer.view(rows)))
        return actions

    def arrays(self) -> dict[str, np.ndarray]:
        """All that `restore_manager` needs."""
        return labelled({"kinds": np.array(self._kinds)} | self.chooser._asdict(), VERSION, OVERALL + BY_SLOT)


def restore_manager(form: Any, arrays: Mapping[str, np.ndarray], options: Options) -> PomdpPolicy:
    """From stored arrays, which may be damaged. `form` is the chooser's class."""
    numbers = unlabelled(arrays, VERSION, OVERALL + BY_SLOT)
    kinds = numbers.pop("kinds", np.array(None)).tolist()
    is_whole = isinstance(kinds, list) and numbers.keys() == set(form._fields)
    if is_whole and all(
        array.dtype.kind == "f" and array.ndim and np.isfinite(array).all() for array in numbers.values()
    ):
        chooser = form(**numbers)
        if [array.shape for array in chooser] == chooser.shapes(len(kinds)):
            return PomdpPolicy(chooser, kinds, dict(vars(options)))
    raise InputError(DAMAGED)


def best_kinds(values: Floats, view: View) -> tuple[Ints, Ints]:
    """For a manager that values only kinds: the best that makes sense in each row, with the slot that suits it."""
    kinds = np.where(view.suggested == NO_SLOT, -np.inf, values).argmax(axis=1)
    return kinds, view.suggested[np.arange(len(kinds)), kinds]


def squared_distances(some: Floats, others: Floats) -> Floats:
    """Between each row of `some` and each of `others`."""
    distances = some @ (-2 * others.T)
    distances += np.square(others).sum(axis=1)
    distances += np.square(some).sum(axis=1, keepdims=True)
    return distances
