"""All that a system for several domains knows: a system side for each, and the router."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.records import Array, Grid, Ints, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.sets.coded import by_lane, encode_set
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.system.routing import stages
from dialogue_gym.system.routing.mirror import reflect
from dialogue_gym.system.side import SystemSide


class Lanes:
    """`phase`, `calendars`, `nbest`, `acts` and `topics` belong to the caller."""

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
        self.domain, self.phase, self.calendars, self.size = domains, phase, calendars, len(phase)
        self.nbest, self.acts, self.topics = nbest, acts, topics
        self.vocabulary, self.crossings = encode_set(domains)
        self.tables, self.routers = tuple(self.crossings), allocate(stages.Router, self.size)
        self.settled = np.zeros((self.size, max(1, len(self.crossings.links))), np.int32)
        forms |= {"observation": "belief", "in_set": True}
        self.lanes = [
            SystemSide(domain, np.zeros_like(phase), calendars, np.zeros_like(nbest), **forms)
            for domain in domains.domains.values()
        ]
        self.interface = self.lanes[0].interface

    @property
    def state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues: see envs/state.py."""
        in_lanes = (member for lane in self.lanes for member in (lane.nbest, *lane.state))
        return self.routers, self.settled, self.acts, self.topics, *in_lanes

    @property
    def focus(self) -> Ints:
        """By row, the lane in focus."""
        return self.routers["focus"]

    @property
    def speakers(self) -> Ints:
        """By row, the lane that makes the system's act, or WHICH_LANE."""
        return self.routers["speaker"]

    def of_lanes(self, name: str) -> tuple[Any, ...]:
        """That array of each lane, as stages take them."""
        return by_lane([getattr(lane, name) for lane in self.lanes])

    @cached_property
    def show_focus(self) -> Step:
        """Set the lanes' phases, so that each has only the dialogues in which it is in focus."""
        return bind(stages.show_focus, len(self.lanes), self.phase, self.routers, self.of_lanes("phase"))

    @cached_property
    def mirror(self) -> SystemSide:
        """The lane in focus, in the shared vocabulary, after `reflect`. It is only ever read."""
        arrays = self.phase, self.calendars, self.nbest
        return SystemSide(self.vocabulary, *arrays, observation="acts", actions="full", tracker="focus")

    @cached_property
    def reflect(self) -> Step:
        """Bring the `mirror` up to date."""
        own = self.routers, self.topics, self.acts, self.of_lanes("systems"), self.of_lanes("slots")
        return bind(reflect, self.tables, self.phase, *own, self.mirror.acts, self.mirror.systems, self.mirror.slots)

    def turner(self, phase: Ints, codes: Ints, column: int) -> Step:
        """A step that puts in focus the domains whose codes stand in that column, and starts their lanes if need be."""
        by_row = phase, codes, self.routers, *map(self.of_lanes, ("phase", "acts", "nbest"))
        return Chain(bind(stages.turn_to, len(self.lanes), column, *by_row), *(lane.listen for lane in self.lanes))


def merged(lists: Iterable[list[str]]) -> list[str]:
    """Every name that some lane has, once."""
    return list(dict.fromkeys(name for names in lists for name in names))
