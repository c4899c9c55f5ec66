"""The system side of a batch of dialogues. It takes in n-best lists and gives out system acts."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Array, Bools, Grid, Ints
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError
from dialogue_gym.system.beliefs import decode_belief
from dialogue_gym.system.full import FullActions
from dialogue_gym.system.observations.acts import ActsObservation
from dialogue_gym.system.observations.compiled import CompiledObservation
from dialogue_gym.system.observations.flat import FlatObservation
from dialogue_gym.system.observations.own import OwnObservation
from dialogue_gym.system.observations.register import RegisterObservation
from dialogue_gym.system.summary import SummaryActions
from dialogue_gym.system.trackers.compiled import compiled_tracker
from dialogue_gym.system.trackers.own import OwnTracker
from dialogue_gym.system.turn import SystemArrays

FLAT_OBSERVATIONS = ("belief", "nbest")
OBSERVATIONS = (*FLAT_OBSERVATIONS, "register", "acts")
ACTIONS = ("summary", "full")
Observer = ActsObservation | RegisterObservation | FlatObservation | OwnObservation


class Actor:
    """What takes a policy's actions, for one domain or for several."""

    size: int
    action_shape: tuple[int, ...]
    actions: Any
    observation: Any
    _limits: Ints

    def checked(self, actions: Any) -> Ints:
        """The batch of actions as the kernels need it. They check no bounds."""
        try:
            given = np.asarray(actions)
        except ValueError:
            given = np.asarray(actions, object)
        if given.dtype.kind not in "iu":
            raise InputError(f"actions must be integers, not {given.dtype}")
        if given.shape != self.action_shape:
            raise InputError(f"expected actions of shape {self.action_shape}, not {given.shape}")
        checked = np.array(given, np.int64, order="C")
        if (row := _first_outside(checked.reshape(self.size, -1), self._limits)) >= 0:
            raise InputError(f"action {given[row]} is outside {self.actions.space}")
        return checked

    def bounds_check(self, actions: Ints) -> Callable[[], int]:
        """For an int64 array that is filled again and again: a quick function that gives its first bad row, or -1."""
        return bind(_first_outside, actions, self._limits)

    def choose(self, actions: Ints) -> None:
        """Make these checked actions the ones that `expand` reads."""
        if actions is not self.chosen:
            self.chosen[:] = actions

    def act(self, actions: Ints) -> None:
        """Turn checked actions into `acts`."""
        self.choose(actions)
        self.expand()

    @cached_property
    def expand(self) -> Step:
        """Turn the chosen actions into `acts`."""
        raise NotImplementedError

    @cached_property
    def chosen(self) -> Ints:
        """The actions of this turn."""
        return np.zeros(self.action_shape, np.int64)

    def room(self) -> tuple[Any, Bools]:
        """New arrays for the observations and the masks of all rows."""
        return self.observation.empty(self.size), np.empty((self.size, self.actions.mask_size), np.bool_)


class SystemSide(SystemArrays, Actor):
    """`observation` and `tracker` are names or the caller's code, and `tracker` can be a `Fitted` too."""

    actions: SummaryActions | FullActions
    observation: Observer

    def __init__(
        self,
        domain: Domain,
        phase: Ints,
        calendars: Array[CodedCalendar],
        nbest: Grid[UserAct],
        *,
        observation: Any,
        actions: str,
        tracker: Any,
        interface: int = 1,
        acts: Array[SystemAct] | None = None,
        in_set: bool = False,
    ) -> None:
        super().__init__(domain, phase, calendars, nbest, acts, interface)
        self._in_set = in_set
        self.tracker = OwnTracker(tracker, self) if callable(tracker) else compiled_tracker(tracker, domain, self.size)
        self._set_forms(observation, actions)

    def with_interface(self, observation: Any, actions: str, interface: int) -> "SystemSide":
        """The same dialogues, for a second policy to read with its own observation and actions. It must not listen."""
        other = copy(self)
        for cached in ("chosen", "expand"):  # they are made for this side's actions
            vars(other).pop(cached, None)
        other.interface = interface
        other._set_forms(observation, actions)
        return other

    def _set_forms(self, observation: Any, actions: str) -> None:
        domain, db = self.domain, self.db
        summary = actions == "summary"
        self.actions = SummaryActions(domain, db, self.interface, self._in_set) if summary else FullActions(domain, db)
        self.observation = self.observer(observation)
        self.action_shape = (self.size, *self.actions.limits.shape)
        self._limits = np.atleast_1d(self.actions.limits)

    @property
    def state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues: see envs/state.py."""
        return self.systems, self.slots, self.acts, *self.tracker.state

    def observer(self, observation: Any) -> Observer:
        """An observation of these dialogues, by its name or the caller's code, for `observe(view=...)`."""
        domain, ontology, n_best = self.domain, self.db.ontology, self.nbest.shape[1]
        if callable(observation):
            return OwnObservation(observation, self, self.tracker if isinstance(self.tracker, OwnTracker) else None)
        if observation == "acts":
            return ActsObservation(domain, ontology, n_best)
        if observation == "register":
            return RegisterObservation(domain, ontology)
        return FlatObservation(domain, self.db, n_best, observation == "belief", self.interface > 1)

    @cached_property
    def expand(self) -> Step:
        """Turn the chosen actions into `acts`."""
        return self.actions.expander(self.phase, self.calendars, self.systems, self.slots, self.chosen, self.acts)

    @cached_property
    def listen(self) -> Step:
        """Take in `acts` and the n-best lists that answer them."""
        if isinstance(self.tracker, OwnTracker):
            return self.tracker.listen
        state = *self.tracker.state, self.calendars, self.systems, self.slots, self.acts, self.nbest
        return bind(self.tracker.stage, tuple(self.db), *self.tracker.arguments, self.phase, *state)

    def reporter(self, observations: Any, masks: Bools) -> Step:
        """A step that does the work of `observe` and `masks`, for a compiled observation and built-in actions."""
        assert isinstance(self.observation, CompiledObservation)
        masking = self.actions.masking(self.phase, self.systems, self.slots, masks)
        return Chain(self.writer(self.observation, observations), bind(*masking))

    def writer(self, view: CompiledObservation, out: Any) -> Step:
        """A step that does the work of `observe`."""
        return bind(*view.call(self.phase, self.calendars, self.systems, self.slots, self.acts, self.nbest, out))

    def observe(self, out: Any = None, view: Observer | None = None, phase: Ints | None = None) -> Any:
        """Fill the rows that are not skipped, of `out` or of new arrays."""
        view, phase = view or self.observation, self.phase if phase is None else phase
        out = view.empty(self.size) if out is None else out
        view.write(phase, self.calendars, self.systems, self.slots, self.acts, self.nbest, out)
        return out

    def belief(self, row: int) -> dict[str, dict[str, float]]:
        """For each slot that has been heard, the probabilities of the values that the tracker keeps, best first."""
        whole = self.tracker.whole_belief(row) if isinstance(self.tracker, OwnTracker) else {}
        return decode_belief(self._codec, self.slots[row], whole)

    @cached_property
    def _codec(self) -> Codec:
        return Codec(self.domain)

    def masks(self, out: Bools | None = None) -> Bools:
        """Which actions make sense, in the rows that are not skipped, of `out` or of a new array."""
        out = np.empty((self.size, self.actions.mask_size), np.bool_) if out is None else out
        if self.actions.mask_size:
            stage, *arguments = self.actions.masking(self.phase, self.systems, self.slots, out)
            stage(*arguments)
        return out


def arrays_in(observations: Any) -> list[np.ndarray]:
    """Whether they are one array or a dict of them."""
    return list(observations.values()) if type(observations) is dict else [observations]


@stage
def _first_outside(actions: Ints, limits: Ints) -> int:
    """The first row with a part of its action out of bounds, or -1."""
    for row in range(len(actions)):
        for at in range(len(limits)):
            if not 0 <= actions[row, at] < limits[at]:
                return row
    return -1
