"""The system side of a batch of dialogues with several domains."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.jit import SKIP, START
from dialogue_gym.compiled.records import Array, Bools, Floats, Grid, Ints, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.sets.coded import by_lane, encode_set
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.system.routing import stages
from dialogue_gym.system.side import Actor, SystemSide

ASK_DOMAIN = "ask_domain"  # it says `request(domain)`


class _Merged:
    """Every name that some lane has, once. `places[lane]` gives the place of each of the lane's own."""

    def __init__(self, own_names: Iterable[list[str]], more: list[str]) -> None:
        listed = list(own_names)
        numbers = {name: at for at, name in enumerate(dict.fromkeys(name for names in listed for name in names))}
        self.names = [*numbers, *more]
        self.places = np.zeros((len(listed), max(map(len, listed))), np.uint32)
        for places, names in zip(self.places, listed, strict=True):
            places[: len(names)] = [numbers[name] for name in names]


class RoutedActions(_Merged):
    """The summary actions, which the lane in focus carries out, and last ASK_DOMAIN."""

    def __init__(self, lanes: list[SystemSide]) -> None:
        super().__init__((lane.actions.names for lane in lanes), [ASK_DOMAIN])
        self.mask_size = count = len(self.names)
        self.space, self.limits = spaces.Discrete(count), np.int64(count)
        self.own = np.full((len(lanes), count), -1, np.int64)  # the way back
        for own, places, lane in zip(self.own, self.places, lanes, strict=True):
            own[places[: lane.actions.mask_size]] = range(lane.actions.mask_size)


class RoutedObservation(_Merged):
    """The features of the lane in focus, with zeros for the slots that it lacks, and then the router's."""

    def __init__(self, lanes: list[SystemSide], domains: list[str]) -> None:
        about_domains = [f"{feature}.{name}" for feature in ("domain", "focus") for name in domains]
        super().__init__((lane.observation.names for lane in lanes), [*about_domains, *stages.ROUTER_NAMES])
        self.space = spaces.Box(0.0, 1.0, (len(self.names),), np.float32)

    def empty(self, count: int) -> Floats:
        """Room for `count` observations."""
        return np.empty((count, len(self.names)), np.float32)


class RoutedSystem(Actor):
    """It hears `nbest` in the shared vocabulary. It gives out `acts`, each in the numbers of the lane in `topics`."""

    def __init__(
        self,
        domains: DomainSet,
        phase: Ints,
        calendars: Array[CodedCalendar],
        nbest: Grid[UserAct],
        acts: Array[SystemAct],
        topics: Ints,
        **forms: Any,
    ) -> None:
        """`forms` are those of a `SystemSide`."""
        self.domain, self.phase, self.nbest, self.acts, self.topics = domains, phase, nbest, acts, topics
        self.size, self._tables = len(phase), tuple(encode_set(domains)[1])
        self.lanes = lanes = [
            SystemSide(domain, np.zeros_like(phase), calendars, np.zeros_like(nbest), in_set=True, **forms)
            for domain in domains.domains.values()
        ]
        self.actions, self.observation = RoutedActions(lanes), RoutedObservation(lanes, list(domains.domains))
        self.action_shape, self._limits = (self.size,), np.atleast_1d(self.actions.limits)
        self.routers = allocate(stages.Router, self.size)
        self._settled = np.zeros((self.size, max(1, len(encode_set(domains)[1].links))), np.int32)
        self._phases, self._acts = by_lane([lane.phase for lane in lanes]), by_lane([lane.acts for lane in lanes])

    @property
    def state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues: see envs/state.py."""
        in_lanes = (member for lane in self.lanes for member in (lane.nbest, *lane.state))
        return self.routers, self._settled, self.acts, self.topics, *in_lanes

    @property
    def focus(self) -> Ints:
        """By row, the lane in focus."""
        return self.routers["focus"]

    @property
    def speakers(self) -> Ints:
        """By row, the lane that makes the system's act, or WHICH_LANE."""
        return self.routers["speaker"]

    @cached_property
    def expand(self) -> Step:
        """Turn the chosen actions into `acts` and `topics`."""
        chosen = by_lane([lane.chosen for lane in self.lanes])
        return Chain(
            bind(stages.hand_over, self.actions.own, self.phase, self.routers, self.chosen, self._phases, chosen),
            *(lane.expand for lane in self.lanes),
            self.speak,
        )

    @cached_property
    def speak(self) -> Step:
        """Fill `acts` and `topics` from the acts of the lanes in `speakers`.

        For an act that no action gives, call `turn_to`, write the lane's act and `speakers`, and run this for `expand`.
        """
        lanes = self._phases, self._acts
        return bind(stages.speak, len(self.lanes), self.phase, self.routers, *lanes, self.acts, self.topics)

    def turn_to(self, row: int, lane: int) -> None:
        """Put a lane in focus, of the system's own accord. One that has not been in focus knows nothing yet."""
        router, side = self.routers[row], self.lanes[lane]
        if router["focus"] != lane:
            router["focus"], router["belief"] = lane, np.arange(len(router["belief"])) == lane
        if not router["started"] >> lane & 1:
            router["started"] |= 1 << lane
            phase, side.phase[:], side.phase[row] = side.phase.copy(), SKIP, START
            side.nbest["count"][row] = side.nbest["score"][row] = 0
            side.expand()
            side.listen()
            side.phase[:] = phase

    @cached_property
    def listen(self) -> Step:
        """Take in `acts` and the n-best lists that answer them. It follows `expand`."""
        return Chain(self.route, self.take_in)

    @cached_property
    def route(self) -> Step:
        """The first half of `listen`: choose the focus, and give that lane its list."""
        own, lists = (self.phase, self.routers, self._settled), by_lane([lane.nbest for lane in self.lanes])
        scratch = allocate(stages.Scratch, 1)
        return bind(stages.route, self._tables, scratch, *own, self.nbest, self._phases, self._acts, lists)

    @cached_property
    def take_in(self) -> Step:
        """The second half: the lanes listen."""
        systems = by_lane([lane.systems for lane in self.lanes])
        remember = bind(stages.remember, self._tables, self.phase, self.routers, self._settled, systems)
        return Chain(*(lane.listen for lane in self.lanes), remember)

    @cached_property
    def show_focus(self) -> Step:
        """Set the lanes' phases, so that each has only the dialogues in which it is in focus."""
        return bind(stages.show_focus, len(self.lanes), self.phase, self.routers, self._phases)

    def reporter(self, observations: Floats, masks: Bools) -> Step:
        """A step that does the work of `observe` and `masks`."""
        features, own_masks = zip(*self._lane_room, strict=True)
        layout = self.observation.places, self.actions.own, self.domain.max_turns
        by_row = self.phase, self.routers, by_lane(features), by_lane(own_masks), observations, masks
        return Chain(
            self.show_focus,
            *(lane.reporter(*room) for lane, room in zip(self.lanes, self._lane_room, strict=True)),
            bind(stages.gather_report, *layout, *by_row),
        )

    def observe(self, out: Floats | None = None) -> Floats:
        """Fill the rows that are not skipped, of `out` or of a new array."""
        return self._reported(0, out)

    def masks(self, out: Bools | None = None) -> Bools:
        """Which actions make sense, in the rows that are not skipped, of `out` or of a new array."""
        return self._reported(1, out)

    def _reported(self, part: int, out: Any) -> Any:
        self._report()
        if out is None:
            return self._room[part].copy()
        np.copyto(out, self._room[part], where=self.phase[:, None] != SKIP)
        return out

    @cached_property
    def _lane_room(self) -> list[tuple[Any, Bools]]:
        return [lane.room() for lane in self.lanes]

    @cached_property
    def _room(self) -> tuple[Any, Bools]:
        return self.room()

    @cached_property
    def _report(self) -> Step:
        return self.reporter(*self._room)
