"""The system side of a batch of dialogues with several domains."""

from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.jit import SKIP, TALK
from dialogue_gym.compiled.records import Array, Bools, Grid, Ints, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.plain import FIRST_VALUE_CODE
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError
from dialogue_gym.system.routing import stages
from dialogue_gym.system.routing.actions import RoutedActions, RoutedFullActions
from dialogue_gym.system.routing.lanes import Lanes
from dialogue_gym.system.routing.observations import MirroredObservation, RoutedFeatures, RoutedObservation
from dialogue_gym.system.routing.own import RoutedOwnObservation
from dialogue_gym.system.side import FLAT_OBSERVATIONS, Actor, arrays_in


class RoutedSystem(Lanes, Actor):
    """It hears `nbest` in the shared vocabulary. It gives out `acts`, each in the numbers of the lane in `topics`."""

    def __init__(
        self,
        domains: DomainSet,
        phase: Ints,
        calendars: Array[CodedCalendar],
        nbest: Grid[UserAct],
        acts: Array[SystemAct],
        topics: Ints,
        *,
        observation: Any,
        **forms: Any,
    ) -> None:
        """`observation` and `forms` are those of a `SystemSide`."""
        super().__init__(domains, phase, calendars, nbest, acts, topics, **forms)
        self.actions = RoutedActions(self) if forms["actions"] == "summary" else RoutedFullActions(self)
        self.observation = self.observer(observation)
        self.action_shape, self._limits = (self.size, *self.actions.limits.shape), np.atleast_1d(self.actions.limits)
        self._writers: dict[RoutedObservation, Chain] = {}

    def observer(self, observation: Any) -> RoutedObservation | RoutedOwnObservation:
        """An observation of these dialogues, by its name or the caller's code, for `observe(view=...)`."""
        if callable(observation):
            return RoutedOwnObservation(observation, self)
        return (RoutedFeatures if observation in FLAT_OBSERVATIONS else MirroredObservation)(self, observation)

    def with_interface(self, observation: Any, actions: str, interface: int) -> NoReturn:
        """Refuse."""
        raise InputError(f"{self.domain.name!r} has several domains, so a policy plays only with its own actions")

    @cached_property
    def expand(self) -> Step:
        """Turn the chosen actions into `acts` and `topics`."""
        return Chain(self.actions.handing_over(self.chosen), *(lane.expand for lane in self.lanes), self.speak)

    @cached_property
    def speak(self) -> Step:
        """Fill `acts` and `topics` from the acts of the lanes in `speakers`.

        For an act that no action gives, call `turn_to`, write the lane's act and `speakers`, and run this for `expand`.
        """
        lanes = self.of_lanes("phase"), self.of_lanes("acts")
        return bind(stages.speak, len(self.lanes), self.phase, self.routers, *lanes, self.acts, self.topics)

    def turn_to(self, row: int, lane: int) -> None:
        """Put a lane in focus, of the system's own accord. One that has not been in focus knows nothing yet."""
        if self.focus[row] != lane:
            phase, codes, turn = self._turning
            phase[:], phase[row], codes[row] = SKIP, TALK, FIRST_VALUE_CODE + lane
            turn()

    @cached_property
    def _turning(self) -> tuple[Ints, Ints, Step]:
        phase, codes = np.zeros_like(self.phase), np.zeros((self.size, 1), np.int64)
        return phase, codes, self.turner(phase, codes, 0)

    @cached_property
    def listen(self) -> Step:
        """Take in `acts` and the n-best lists that answer them. It follows `expand`."""
        return Chain(self.route, self.take_in)

    @cached_property
    def route(self) -> Step:
        """The first half of `listen`: choose the focus, and give that lane its list."""
        by_row = self.phase, self.routers, self.settled, self.nbest, *map(self.of_lanes, ("phase", "acts", "nbest"))
        fitting = stages.fitting_lanes(self.vocabulary, self.crossings)
        return bind(stages.route, self.tables, fitting, allocate(stages.Scratch, 1), *by_row)

    @cached_property
    def take_in(self) -> Step:
        """The second half: the lanes listen."""
        remember = bind(stages.remember, self.tables, self.phase, self.routers, self.settled, self.of_lanes("systems"))
        return Chain(*(lane.listen for lane in self.lanes), remember)

    def reporter(self, observations: Any, masks: Bools) -> Step:
        """A step that does the work of `observe` and `masks`, for a built-in observation."""
        view, actions = self.observation, self.actions
        return Chain(*dict.fromkeys([view.prepare, actions.prepare]), view.writer(observations), actions.masker(masks))

    def observe(self, out: Any = None, view: Any = None) -> Any:
        """Fill the rows that are not skipped, of `out` or of new arrays."""
        view = view or self.observation
        out = view.empty(self.size) if out is None else out
        if isinstance(view, RoutedOwnObservation):
            view.fill(out)
            return out
        if view not in self._writers:
            room = view.empty(self.size)
            self._writers[view] = Chain(view.prepare, view.writer(room), outputs=arrays_in(room))
        self._writers[view](*arrays_in(out))
        return out

    def masks(self, out: Bools | None = None) -> Bools:
        """Which actions make sense, in the rows that are not skipped, of `out` or of a new array."""
        out = np.empty((self.size, self.actions.mask_size), np.bool_) if out is None else out
        self._write_masks(out)
        return out

    @cached_property
    def _write_masks(self) -> Chain:
        room = np.empty((self.size, self.actions.mask_size), np.bool_)
        return Chain(self.actions.prepare, self.actions.masker(room), outputs=[room])
