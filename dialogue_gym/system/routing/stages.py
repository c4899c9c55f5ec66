"""The stages around those of the lanes. The lane in focus is the likeliest, by what has been heard and nothing else."""

from typing import Annotated, Any

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NO_SLOT, NO_VALUE, SystemAct, UserAct, add, copy_items
from dialogue_gym.acts.kinds import Count, Flag, Index, Probability
from dialogue_gym.compiled.bits import bit, has, members_of, size
from dialogue_gym.compiled.jit import SKIP, START, TALK, kernel, stage
from dialogue_gym.compiled.prefetch import LIST_BYTES, fetch_bytes
from dialogue_gym.compiled.records import Array, Float32, Floats, Grid, Ints, Record, overlay
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.coded.plain import FIRST_VALUE_CODE
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.coded import (
    DOMAIN,
    FIRST_REFERENCE,
    FOREIGN,
    NO_LANE,
    WHICH_LANE,
    Crossings,
    Lane,
    note_settled,
    skip_lanes,
)
from dialogue_gym.domains.sets.model import MAX_DOMAINS, MOST_DRAWN
from dialogue_gym.system.acting import greet
from dialogue_gym.system.state import SystemState

# Two priors, under which one item that fits only another domain is taken for an error, and two for a move
_UNNAMED_MOVE = 0.1  # the chance of a move to another domain whose name is not heard
_MISFIT = 0.05  # how much less likely a hypothesis is in a domain, for each item that has no place there
_FACTORS = np.array([_MISFIT, 1.0])
_REQUESTED, _WITHOUT_VALUE, _FIRST_VALUE = range(3)  # the columns of `fitting_lanes`
_MOST_MET = MOST_DRAWN + 1  # and a taxi


class Router(Record):
    turn: Count
    focus: Index
    speaker: Index  # the lane that made the last act, NO_LANE for the greeting, or WHICH_LANE
    started: int  # the set of lanes that have been in focus
    has_moved: Flag  # the focus, in this turn
    named: Probability  # that the user has just named the domain in focus
    misfit: Probability  # that it has just said what has no place there, or referred to what the system lacks
    belief: Annotated[Array[Probability], MAX_DOMAINS]


class Scratch(Record):
    fit: Annotated[Array[float], MAX_DOMAINS]
    evidence: Annotated[Array[float], MAX_DOMAINS]
    named: Annotated[Array[float], MAX_DOMAINS]


class _RouterFeatures(Record):
    domain_top: Float32
    domain_named: Float32
    domain_moved: Float32
    domain_asked: Float32
    domain_misfit: Float32
    domains_met: Float32  # success pays for each
    dialogue_turn: Float32


ROUTER_NAMES = _RouterFeatures.field_names
_router_at, _ROUTER_WIDTH = overlay(_RouterFeatures), len(ROUTER_NAMES)


def fitting_lanes(vocabulary: Domain, crossings: Crossings) -> Ints:
    """By shared slot, counted from 1 after none: the sets of lanes in which a request, no value and each value fit."""
    counts = [len(slot.values) for slot in vocabulary.slots]
    fitting = np.zeros((1 + len(counts), _FIRST_VALUE + max(counts)), np.uint8)
    for number, lane in enumerate(crossings.lanes):
        fits = np.zeros_like(fitting)
        fits[0] = 1
        fits[1 + lane["shared_slot"][members_of(lane["requestable"])], _REQUESTED] = 1
        for slot in lane["shared_slot"][members_of(lane["constraints"])]:
            own = crossings.to_own[lane["first_shared_value"][slot] :][: counts[slot]]
            fits[1 + slot, _WITHOUT_VALUE : _FIRST_VALUE + len(own)] = [True, *(own != FOREIGN)]
        fitting |= fits << number
    return fitting


@stage
def turn_to(
    count: int,
    column: int,
    phase: Ints,
    codes: Ints,
    routers: Array[Router],
    phases: tuple[Ints, ...],
    lane_acts: tuple[Array[SystemAct], ...],
    lane_lists: tuple[Grid[UserAct], ...],
) -> None:
    """Put the lane with that code in focus. If it has not been there before, it is to start, having heard nothing."""
    skip_lanes(count, phases)
    for row in range(len(phase)):
        router, focus = routers[row], codes[row, column] - FIRST_VALUE_CODE
        if phase[row] != TALK or focus < 0 or focus == router.focus:
            continue
        router.focus = focus
        for lane in range(count):
            router.belief[lane] = lane == focus
        if not has(router.started, focus):
            router.started |= bit(focus)
            phases[focus][row] = START
            greet(lane_acts[focus][row])
            _hear_nothing(lane_lists[focus][row])


@stage
def speak(
    count: int,
    phase: Ints,
    routers: Array[Router],
    phases: tuple[Ints, ...],
    lane_acts: tuple[Array[SystemAct], ...],
    acts: Array[SystemAct],
    topics: Ints,
) -> None:
    """An act with a slot says which domain it is about, as "which area for the hotel?" does."""
    skip_lanes(count, phases)
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        if phase[row] == START:
            routers[row].speaker = NO_LANE
        speaker, act = routers[row].speaker, acts[row]
        topics[row] = speaker
        if speaker == NO_LANE:
            greet(act)
        elif speaker == WHICH_LANE:
            act.count = 0
            add(act, coded.REQUEST, DOMAIN, NO_VALUE)
        else:
            copy_items(lane_acts[speaker][row], act)
            phases[speaker][row], topics[row] = TALK, NO_LANE
            for index in range(act.count):
                if act.items[index].slot != NO_SLOT:
                    topics[row] = speaker


@stage
def route(
    tables: tuple[Any, ...],
    fitting: Ints,
    scratch: Array[Scratch],
    phase: Ints,
    routers: Array[Router],
    settled: Ints,
    nbest: Grid[UserAct],
    phases: tuple[Ints, ...],
    lane_acts: tuple[Array[SystemAct], ...],
    lane_lists: tuple[Grid[UserAct], ...],
) -> None:
    """Work out the domain, and give its lane the list. The lane that spoke takes in its own act all the same."""
    crossings = Crossings(*tables)
    for row, ahead in taking_part(phase):
        fetch_bytes(lane_lists[routers[min(ahead, len(phase) - 1)].focus], ahead, LIST_BYTES)
        router = routers[row]
        if phase[row] == START:
            _forget(crossings, router, settled[row])
        router.turn += 1
        _track(len(crossings.lanes), fitting, scratch[0], router, nbest[row])
        focus, speaker = router.focus, router.speaker
        if speaker >= 0 and speaker != focus:
            _hear_nothing(lane_lists[speaker][row])
        phases[focus][row] = TALK if has(router.started, focus) else START
        if not has(router.started, focus):
            greet(lane_acts[focus][row])
        elif speaker != focus:
            lane_acts[focus][row].count = 0
        router.started |= bit(focus)
        own_list, router.misfit = lane_lists[focus][row], 0.0
        for rank in range(len(own_list)):
            is_whole = _translate(crossings, focus, settled[row], nbest[row, rank], own_list[rank])
            router.misfit += 0.0 if is_whole else own_list[rank].score


@stage
def remember(
    tables: tuple[Any, ...],
    phase: Ints,
    routers: Array[Router],
    settled: Ints,
    systems: tuple[Array[SystemState], ...],
) -> None:
    """Keep what a reference to the lane in focus would mean."""
    crossings = Crossings(*tables)
    for row in range(len(phase)):
        if phase[row] != SKIP:
            system = systems[routers[row].focus][row]
            note_settled(crossings, crossings.lanes[routers[row].focus], system.wanted, system.offered, settled[row])


@stage
def show_focus(count: int, phase: Ints, routers: Array[Router], phases: tuple[Ints, ...]) -> None:
    """Leave each dialogue out of all lanes but that in focus."""
    skip_lanes(count, phases)
    for row in range(len(phase)):
        phases[routers[row].focus][row] = phase[row]


@stage
def write_router(count: int, max_turns: int, phase: Ints, routers: Array[Router], out: Floats) -> None:
    """Write the router's own features, which come last and are zero to begin with."""
    first = out.shape[1] - _ROUTER_WIDTH - 2 * count
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        router, features = routers[row], out[row]
        for lane in range(count):
            features[first + lane] = min(1.0, router.belief[lane])
        features[first + count + router.focus] = 1
        about = _router_at(features, first + 2 * count)
        about.domain_top, about.domain_named = features[first + router.focus], min(1.0, router.named)
        about.domain_moved, about.domain_asked = router.has_moved, router.speaker == WHICH_LANE
        about.domain_misfit, about.domains_met = min(1.0, router.misfit), min(1.0, size(router.started) / _MOST_MET)
        about.dialogue_turn = min(1.0, router.turn / max_turns)


@kernel
def _hear_nothing(nbest: Array[UserAct]) -> None:
    for act in nbest:
        act.count, act.score = 0, 0.0


@kernel
def _forget(crossings: Crossings, router: Router, settled: Ints) -> None:
    router.turn, router.focus, router.started = -1, 0, 0
    for lane in range(len(crossings.lanes)):
        router.belief[lane] = 1 / len(crossings.lanes)
    for link in range(len(settled)):
        settled[link] = NO_VALUE


@kernel
def _track(count: int, fitting: Ints, scratch: Scratch, router: Router, nbest: Array[UserAct]) -> None:
    """As the focus tracker does for a slot. A hypothesis names a domain, or favours those in which its items fit."""
    belief, before, kept = router.belief, router.focus, 1.0
    for lane in range(count):
        scratch.evidence[lane] = scratch.named[lane] = 0
    for act in nbest:
        if act.score <= 0:
            break
        named = _named_lane(act)
        if named != NO_LANE:
            scratch.evidence[named] += act.score
            scratch.named[named] += act.score
            kept -= act.score
        elif _has_slot(act):
            _share_out(count, fitting, scratch, belief, act)
            kept -= act.score
    for lane in range(count):
        belief[lane] = scratch.evidence[lane] + max(0.0, kept) * belief[lane]
    for lane in range(count):
        router.focus = lane if belief[lane] > belief[router.focus] else router.focus
    router.has_moved, router.named = router.focus != before or router.turn == 0, scratch.named[router.focus]


@kernel
def _share_out(count: int, fitting: Ints, scratch: Scratch, belief: Floats, act: UserAct) -> None:
    """Add the score of a hypothesis that names no domain to the evidence."""
    fit, total = scratch.fit, 0.0
    for lane in range(count):
        fit[lane] = (1 - _UNNAMED_MOVE) * belief[lane] + _UNNAMED_MOVE / count
    for index in range(act.count):
        item = act.items[index]
        column = _REQUESTED if item.type == coded.REQUEST else max(_WITHOUT_VALUE, _FIRST_VALUE + item.value)
        lanes = fitting[1 + item.slot, column]
        for lane in range(count):
            fit[lane] *= _FACTORS[lanes >> lane & 1]
    for lane in range(count):
        total += fit[lane]
    for lane in range(count):
        scratch.evidence[lane] += act.score * fit[lane] / total


@kernel
def _has_slot(act: UserAct) -> bool:
    found = False
    for index in range(act.count):
        found |= act.items[index].slot > DOMAIN
    return found


@kernel
def _named_lane(act: UserAct) -> int:
    for index in range(act.count):
        item = act.items[index]
        if item.slot == DOMAIN and item.type == coded.INFORM and item.value >= 0:
            return int(item.value)
    return NO_LANE


@kernel
def meant_value(crossings: Crossings, lane: Lane, settled: Ints, slot: int, value: int) -> int:
    """The lane's number for a shared value of a constraint, or for what a reference means, or else FOREIGN."""
    if lane.own_slot[slot] == NO_SLOT or not has(lane.constraints, lane.own_slot[slot]):
        return FOREIGN
    own = value if value < 0 else int(crossings.to_own[lane.first_shared_value[slot] + value])
    if own > FIRST_REFERENCE:
        return own
    return int(settled[FIRST_REFERENCE - own]) if settled[FIRST_REFERENCE - own] >= 0 else FOREIGN


@kernel
def _translate(crossings: Crossings, focus: int, settled: Ints, heard: UserAct, own: UserAct) -> bool:
    """What has no place in the lane is lost, and so is a reference to what the system lacks. Say if nothing is."""
    lane, named = crossings.lanes[focus], _named_lane(heard)
    own.count, own.score = 0, heard.score
    for index in range(heard.count if heard.score > 0 and (named == NO_LANE or named == focus) else 0):
        item = heard.items[index]
        if item.slot == NO_SLOT:
            add(own, item.type, NO_SLOT, item.value)
            continue
        slot = lane.own_slot[item.slot]
        if item.type == coded.REQUEST:
            value = NO_VALUE if slot != NO_SLOT and has(lane.requestable, slot) else FOREIGN
        else:
            value = meant_value(crossings, lane, settled, item.slot, item.value)
        if value != FOREIGN:
            add(own, item.type, slot, value)
    return own.count + (named == focus) == heard.count
