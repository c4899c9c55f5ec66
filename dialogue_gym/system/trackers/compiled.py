"""The built-in trackers behind one face. Each is a stage that takes in a whole exchange, as `listening.listen` does."""

from typing import Any, Protocol

import numpy as np

from dialogue_gym.compiled.records import Array
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.trackers.bayes import TrackerTables
from dialogue_gym.system.trackers.buds import BudsTracker
from dialogue_gym.system.trackers.his import HisTracker
from dialogue_gym.system.trackers.listening import listen, listen_by_bayes
from dialogue_gym.system.trackers.model import load_tracker

_JOINT = {"his": HisTracker, "buds": BudsTracker}


class CompiledTracker(Protocol):
    """It is run as `stage(database, *arguments, phase, *state, calendars, systems, slots, acts, nbest)`."""

    @property
    def stage(self) -> Any:
        """The compiled function."""

    @property
    def arguments(self) -> tuple[Any, ...]:
        """Its parameters and its scratch space, which all rows share."""

    @property
    def state(self) -> tuple[np.ndarray, ...]:
        """What it remembers, in arrays with a row for each dialogue."""


class _SlotTracker:
    """`focus` and `bayes` remember nothing beyond each slot's belief."""

    state = ()

    def __init__(self, model: Array[TrackerTables]) -> None:
        self.stage = listen_by_bayes if model[0]["bayes"] else listen
        self.arguments = (model,) if model[0]["bayes"] else ()


def compiled_tracker(source: Any, domain: Domain, rows: int) -> CompiledTracker:
    """From a name, a `Fitted`, or what `load_tracker` gave. A stage is compiled only once it is run."""
    if isinstance(source, str) and source in _JOINT:
        return _JOINT[source](load_tracker(source), domain, rows)
    return _SlotTracker(source if hasattr(source, "dtype") else load_tracker(source))
