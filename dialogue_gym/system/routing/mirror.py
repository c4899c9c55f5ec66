"""What the lane in focus knows, in the shared vocabulary. The router's belief is that of the slot `domain` there.

So whatever reads one domain's slots and values, as an own observation does, can read those of a set.
"""

from typing import Any

from dialogue_gym.acts.coded import SystemAct
from dialogue_gym.compiled.bits import bit, has
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.domains.sets.coded import DOMAIN, Crossings, Lane, share_act, shared_slots, shared_value
from dialogue_gym.system.routing.stages import Router
from dialogue_gym.system.state import KEPT_VALUES, SlotState, Sparse, SystemState, accumulate, scale


@stage
def reflect(
    tables: tuple[Any, ...],
    phase: Ints,
    routers: Array[Router],
    topics: Ints,
    own_acts: Array[SystemAct],
    lane_systems: tuple[Array[SystemState], ...],
    lane_slots: tuple[Grid[SlotState], ...],
    acts: Array[SystemAct],
    systems: Array[SystemState],
    slots: Grid[SlotState],
) -> None:
    """Fill the last three, as far as observations and the masks of full actions read them."""
    crossings = Crossings(*tables)
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        router, system, states = routers[row], systems[row], slots[row]
        lane, own, own_states = crossings.lanes[router.focus], lane_systems[router.focus][row], lane_slots[router.focus]
        share_act(crossings, int(topics[row]), own_acts[row], acts[row])
        _reflect_sets(lane, own, system)
        system.turn, system.wanted.value[DOMAIN] = router.turn, router.focus
        for state in states:
            scale(state.belief, 0.0)
            state.doubt = state.requested = state.score = 0
        for slot in range(own_states.shape[1]):
            place = lane.shared_slot[slot]
            states[place] = own_states[row, slot]
            _share_values(crossings, lane, slot, states[place].belief)
            _share_values(crossings, lane, slot, states[place].evidence)
            if has(own.wanted.slots, slot):
                system.wanted.value[place] = shared_value(crossings, lane, slot, own.wanted.value[slot])
        states[DOMAIN].score = router.belief[router.focus]
        accumulate(states[DOMAIN].belief, router.focus, states[DOMAIN].score)  # first among equals
        for other in range(len(crossings.lanes)):
            if other != router.focus:
                accumulate(states[DOMAIN].belief, other, router.belief[other])


@stage
def write_focus(phase: Ints, routers: Array[Router], out: Ints) -> None:
    """In the last column."""
    for row in range(len(phase)):
        if phase[row] != SKIP:
            out[row, out.shape[1] - 1] = routers[row].focus


@kernel
def _reflect_sets(lane: Lane, own: SystemState, system: SystemState) -> None:
    system.offered, system.declined, system.match_count = own.offered, own.declined, own.match_count
    system.known = shared_slots(lane, own.known) | bit(DOMAIN)
    system.wanted.slots = shared_slots(lane, own.wanted.slots) | bit(DOMAIN)
    system.informed, system.grounded = shared_slots(lane, own.informed), shared_slots(lane, own.grounded)
    system.requested, system.pending = shared_slots(lane, own.requested), shared_slots(lane, own.pending)
    system.given = shared_slots(lane, own.given)


@kernel
def _share_values(crossings: Crossings, lane: Lane, slot: int, sparse: Sparse) -> None:
    for at in range(KEPT_VALUES):
        if sparse.p[at] > 0:
            sparse.value[at] = shared_value(crossings, lane, slot, sparse.value[at])
