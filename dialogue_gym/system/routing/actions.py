"""The actions of a system for several domains. The lane in focus carries them out."""

from typing import Any, cast

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts.coded import NAME, NO_SLOT
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.bits import bit, has, lowest, size
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.jit import SKIP, TALK, kernel, stage
from dialogue_gym.compiled.records import Array, Bools, Ints
from dialogue_gym.domains.coded.database import Ontology
from dialogue_gym.domains.coded.plain import FIRST_VALUE_CODE, code_of
from dialogue_gym.domains.sets.coded import WHICH_LANE, Crossings, Lane, skip_lanes
from dialogue_gym.system import acting
from dialogue_gym.system.full import FIRST_WANTED, KIND, SECOND, SLOT, VALUE, FullActions
from dialogue_gym.system.routing.lanes import Lanes, merged
from dialogue_gym.system.routing.stages import Router, meant_value
from dialogue_gym.system.summary import SummaryActions

ASK_DOMAIN = "ask_domain"  # it says `request(domain)`


def _own_numbers(system: Lanes, names: list[str]) -> Ints:
    """By lane, its own number for each of the names, or -1."""
    numbers = [{name: at for at, name in enumerate(lane.actions.names)} for lane in system.lanes]
    return np.array([[own.get(name, -1) for name in names] for own in numbers], np.int64)


class RoutedActions:
    """The summary actions of all lanes, and last ASK_DOMAIN. `places[lane]` has the place of each of the lane's own."""

    def __init__(self, system: Lanes) -> None:
        self._system, self.names = system, [*merged(lane.actions.names for lane in system.lanes), ASK_DOMAIN]
        self.mask_size = count = len(self.names)
        self.space, self.limits = spaces.Discrete(count), np.int64(count)
        self.own = _own_numbers(system, self.names)
        self.places = np.zeros((len(self.own), self.own.max() + 1), np.int64)
        for places, own in zip(self.places, self.own, strict=True):
            places[own[own >= 0]] = np.flatnonzero(own >= 0)

    def handing_over(self, chosen: Ints) -> Step:
        """A step that gives the lanes their actions and their phases."""
        system = self._system
        lanes = system.of_lanes("phase"), system.of_lanes("chosen")
        return bind(_hand_over, self.own, system.phase, system.routers, chosen, *lanes)

    @property
    def prepare(self) -> Step:
        """The step that has to come before a `masker`."""
        return self._system.show_focus

    def masker(self, masks: Bools) -> Step:
        """A step that fills the rows of `masks` that are not skipped."""
        steps = [bind(_allow_only_the_last, self._system.phase, masks)]
        for lane, places in zip(self._system.lanes, self.places, strict=True):
            own = cast(SummaryActions, lane.actions)
            steps.append(bind(*own.masking(lane.phase, lane.systems, lane.slots, masks, places)))
        return Chain(*steps)


class RoutedFullActions(FullActions):
    """In the codes of the shared vocabulary. The first wanted value is the domain, and none stands for the focus."""

    def __init__(self, system: Lanes) -> None:
        super().__init__(system.vocabulary, system.mirror.db)
        self._system = system

    def handing_over(self, chosen: Ints) -> Step:
        """As for summary actions."""
        system = self._system
        fixed = system.tables, self._ontology, self._kinds, _own_numbers(system, self.names)
        by_row = system.phase, system.routers, system.settled, chosen, *map(system.of_lanes, ("phase", "chosen"))
        return Chain(system.turner(system.phase, chosen, FIRST_WANTED), bind(_hand_over_full, *fixed, *by_row))

    @property
    def prepare(self) -> Step:
        """The step that has to come before a `masker`."""
        return self._system.reflect

    def masker(self, masks: Bools) -> Step:
        """A step that fills the rows of `masks` that are not skipped."""
        mirror = self._system.mirror
        return bind(*self.masking(mirror.phase, mirror.systems, mirror.slots, masks))


@stage
def _hand_over(
    own_actions: Ints,
    phase: Ints,
    routers: Array[Router],
    actions: Ints,
    phases: tuple[Ints, ...],
    lane_actions: tuple[Ints, ...],
) -> None:
    """Give each action to the lane in focus. One that the lane lacks becomes `request(domain)`."""
    skip_lanes(len(own_actions), phases)
    for row in range(len(phase)):
        router = routers[row]
        if phase[row] == TALK:
            action = own_actions[router.focus, actions[row]]
            router.speaker = WHICH_LANE if action < 0 else router.focus
            if action >= 0:
                phases[router.focus][row], lane_actions[router.focus][row] = TALK, action


@stage
def _allow_only_the_last(phase: Ints, masks: Bools) -> None:
    for row in range(len(phase)):
        if phase[row] != SKIP:
            mask = masks[row]
            for at in range(len(mask)):
                mask[at] = False
            mask[len(mask) - 1] = True


@stage
def _hand_over_full(
    tables: tuple[Any, ...],
    box: Array[Ontology],
    kinds: Ints,
    own_kinds: Ints,
    phase: Ints,
    routers: Array[Router],
    settled: Ints,
    actions: Ints,
    phases: tuple[Ints, ...],
    lane_actions: tuple[Ints, ...],
) -> None:
    """A kind that the lane lacks, or a question about such a slot, becomes `request(domain)`. Such a value is none."""
    crossings, shared = Crossings(*tables), box[0]
    skip_lanes(len(own_kinds), phases)
    for row in range(len(phase)):
        if phase[row] != TALK:
            continue
        router, action = routers[row], actions[row]
        lane, own, kind = crossings.lanes[router.focus], lane_actions[router.focus][row], kinds[action[KIND]]
        own[KIND], slot = own_kinds[router.focus, action[KIND]], action[SLOT]
        if own[KIND] < 0 or (has(acting.ABOUT_A_SLOT, kind) and lane.own_slot[slot] == NO_SLOT):
            router.speaker = WHICH_LANE
            continue
        router.speaker, phases[router.focus][row] = router.focus, TALK
        own[SLOT] = max(NAME, lane.own_slot[slot])
        own[VALUE] = _own_code(crossings, shared, lane, settled[row], slot, action[VALUE])
        own[SECOND] = max(NAME, lane.own_slot[action[SECOND] % shared.slot_count])
        if kind == acting.SELECT:
            own[SECOND] = _own_code(crossings, shared, lane, settled[row], slot, action[SECOND])
        field, rest = FIRST_WANTED, lane.constraints
        while rest:
            place = lane.shared_slot[lowest(rest)]
            code = action[FIRST_WANTED + size(shared.constraints & bit(place) - 1)]
            own[field] = _own_code(crossings, shared, lane, settled[row], place, code)
            field, rest = field + 1, rest ^ bit(lowest(rest))


@kernel
def _own_code(crossings: Crossings, shared: Ontology, lane: Lane, settled: Ints, slot: int, code: int) -> int:
    """A code past the slot's last value goes round to its first."""
    if code < FIRST_VALUE_CODE:
        return code
    value = (code - FIRST_VALUE_CODE) % max(1, shared.value_count[slot])
    return code_of(meant_value(crossings, lane, settled, slot, value))
