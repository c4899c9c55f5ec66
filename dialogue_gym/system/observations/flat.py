"""The two flat observations: `nbest`, and `belief`, which adds the tracker's summary to it."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NONE, TYPE_COUNT, TYPE_NAMES, SystemAct, UserAct
from dialogue_gym.acts.digest import Digest
from dialogue_gym.compiled.bits import bit, has, lowest, size
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.prefetch import ROW_BYTES, fetch_bytes
from dialogue_gym.compiled.records import Array, Float32, Floats, Grid, Ints, Record, overlay
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.coded.calendar import HALF_DAYS, CodedCalendar
from dialogue_gym.domains.coded.database import NO_ENTITY, Database, Ontology
from dialogue_gym.domains.domain import Domain, Slot
from dialogue_gym.system.observations.booking import BOOKING_NAMES, write_booking
from dialogue_gym.system.observations.compiled import CompiledObservation
from dialogue_gym.system.observations.layout import Group, Layout, lay_out
from dialogue_gym.system.observations.risks import RISK_NAMES, SLOT_RISK_NAMES, write_risks
from dialogue_gym.system.state import COUNTED_MATCHES, SlotState, SystemState


# Each group of features is a record of floats laid over the observation, so a feature is written by its name.
class _MentionFeatures(Record):
    mentioned: Float32
    denied: Float32
    dontcare: Float32
    agrees_top: Float32
    agrees_system: Float32
    agrees_last_heard: Float32


class _SystemSlotFeatures(Record):
    asked: Float32
    stated: Float32


class _BeliefFeatures(Record):
    top: Float32
    second: Float32
    dontcare: Float32
    wanted: Float32
    grounded: Float32
    doubt: Float32
    asked: Float32
    useful: Float32


class _ProgressFeatures(Record):
    matches_is_0: Float32
    matches_is_1: Float32
    matches_is_2_to_4: Float32
    matches_is_5_to_8: Float32
    matches_over_8: Float32
    offered: Float32
    offer_fits: Float32
    looked_up: Float32
    booked: Float32
    alternative: Float32
    top_request: Float32
    least_sure: Float32
    least_sure_unshown: Float32
    settled_slots: Float32
    useful_slots: Float32
    required_missing: Float32
    assumed: Float32
    objections_over_0: Float32
    objections_over_1: Float32
    offers_over_1: Float32
    offers_over_2: Float32
    no_matches_over_0: Float32
    no_matches_over_1: Float32
    no_matches: Float32
    questions: Float32
    prompts: Float32
    repeats: Float32
    turn: Float32


_mention_at, _system_slot_at = overlay(_MentionFeatures), overlay(_SystemSlotFeatures)
_slot_belief_at, _progress_at = overlay(_BeliefFeatures), overlay(_ProgressFeatures)
_MENTION, _SYSTEM_SLOT = _MentionFeatures.field_names, _SystemSlotFeatures.field_names
_SLOT_BELIEF = _BeliefFeatures.field_names
_PROGRESS = [
    name.replace("_is_", "=").replace("_over_", ">").replace("_to_", "-") for name in _ProgressFeatures.field_names
]


class FlatObservation(CompiledObservation):
    """A `Box` of features in [0, 1], which `names` lists."""

    def __init__(self, domain: Domain, db: Database, n_best: int, with_belief: bool, with_risks: bool) -> None:
        self._groups = _heard_groups(domain, n_best) + (_belief_groups(domain, with_risks) if with_belief else [])
        self.names = [name for _, _, names in self._groups for name in names]
        self.space = spaces.Box(0.0, 1.0, (len(self.names),), np.float32)
        self._parameters, self._width = (tuple(db), with_belief, with_risks), len(self.names)
        self._layout = lay_out(self._groups, self.names)

    def among(self, names: list[str]) -> "FlatObservation":
        """The same, written into rows that have all these features. Those that it lacks are zero."""
        wider = copy(self)
        wider._layout = lay_out(self._groups, names)
        return wider

    def empty(self, count: int) -> Floats:
        """Room for `count` observations."""
        return np.empty((count, self._width), np.float32)

    def call(
        self,
        phase: Ints,
        calendars: Array[CodedCalendar],
        systems: Array[SystemState],
        slots: Grid[SlotState],
        acts: Array[SystemAct],
        nbest: Grid[UserAct],
        out: Floats,
    ) -> tuple[Any, ...]:
        return _write, self._layout, *self._parameters, phase, calendars, systems, slots, nbest, out


def _heard_groups(domain: Domain, n_best: int) -> list[Group]:
    groups: list[Group] = []
    for rank in range(n_best):
        groups.append(("hypothesis", (rank,), [f"nbest{rank}.{feature}" for feature in ("score", *TYPE_NAMES)]))
        groups += _by_slot(domain, "mention", f"nbest{rank}", _MENTION, lambda slot: slot.constraint, rank)
        groups += _by_slot(domain, "requested", f"nbest{rank}", ["requested"], lambda slot: slot.requestable, rank)
    groups.append(("system", (), [f"system.{feature}" for feature in (*TYPE_NAMES, "no_match")]))
    return groups + _by_slot(domain, "system_slot", "system", _SYSTEM_SLOT, lambda slot: True)


def _belief_groups(domain: Domain, with_risks: bool) -> list[Group]:
    groups = _by_slot(domain, "belief", "belief", _SLOT_BELIEF, lambda slot: slot.constraint)
    groups += _by_slot(domain, "pending", "belief", ["pending"], lambda slot: True)[1:]  # the name has no such feature
    groups.append(("progress", (), _PROGRESS))
    if domain.traits.has_calendar:
        groups.append(("calendar", (), [f"calendar.{half_day}" for half_day in range(HALF_DAYS)]))
    if domain.traits.has_details:
        groups.append(("booking", (), list(BOOKING_NAMES)))
    if with_risks:
        groups += _by_slot(domain, "slot_risks", "belief", SLOT_RISK_NAMES, lambda slot: slot.constraint)
        groups.append(("risks", (), list(RISK_NAMES)))
    return groups


def _by_slot(
    domain: Domain, field: str, prefix: str, features: Sequence[str], has_them: Callable[[Slot], bool], *rank: int
) -> list[Group]:
    return [
        (field, (*rank, number), [f"{prefix}.{slot.name}.{feature}" for feature in features])
        for number, slot in enumerate(domain.slots)
        if has_them(slot)
    ]


@stage
def _write(
    box: Array[Layout],
    arrays: tuple[Any, ...],
    with_belief: bool,
    with_risks: bool,
    phase: Ints,
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    nbest: Grid[UserAct],
    out: Floats,
) -> None:
    """Write each hypothesis, the system's last act, and then the belief."""
    db = Database(*arrays)
    ontology, layout = db.ontology, box[0]
    half_days = HALF_DAYS if ontology.traits.has_calendar else 0
    for row, ahead in taking_part(phase):
        fetch_bytes(out, ahead, ROW_BYTES)
        system, states, features = systems[row], slots[row], out[row]
        for at in range(len(features)):
            features[at] = 0
        for rank in range(nbest.shape[1]):
            if nbest[row, rank].score > 0:
                _hypothesis(ontology, layout, system, states, nbest[row, rank], rank, features)
        _system_act(layout, system.said, features)
        if with_belief:
            _belief(ontology, layout, system, states, features)
            for half_day in range(half_days):
                features[layout.calendar + half_day] = has(calendars[row].free, half_day)
            if ontology.details:
                write_booking(ontology, system, states[lowest(ontology.booking)].requested, features, layout.booking)
            if with_risks:
                write_risks(db, layout, calendars[row], system, states, features)


@kernel
def _hypothesis(
    ontology: Ontology,
    layout: Layout,
    system: SystemState,
    slots: Array[SlotState],
    act: UserAct,
    rank: int,
    features: Floats,
) -> None:
    features[layout.hypothesis[rank]] = act.score
    types, said = layout.hypothesis[rank] + 1, system.said
    for index in range(act.count):
        item = act.items[index]
        features[types + item.type] = 1
        if item.slot == coded.NO_SLOT or item.slot == NAME:
            continue
        if item.type == coded.REQUEST or item.type == coded.CONFIRM:
            if has(ontology.requestable, item.slot):
                features[layout.requested[rank, item.slot]] = 1
        elif has(ontology.constraints, item.slot):
            mention = _mention_at(features, layout.mention[rank, item.slot])
            if item.type == coded.DENY:
                mention.denied = 1
                continue
            state = slots[item.slot]
            mention.mentioned, mention.dontcare = 1, item.value == DONTCARE
            mention.agrees_top = has(system.informed_by_top, item.slot) and state.heard == item.value
            mention.agrees_system = has(said.stated | said.checked, item.slot) and said.value[item.slot] == item.value
            mention.agrees_last_heard = state.heard_before == item.value


@kernel
def _system_act(layout: Layout, said: Digest, features: Floats) -> None:
    at, types, questioned = layout.system, said.types, said.asked | said.checked | said.checked_requests
    while types:
        features[at + lowest(types)] = 1
        types ^= bit(lowest(types))
    features[at + TYPE_COUNT] = said.name == NONE
    rest = questioned | said.stated
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        about = _system_slot_at(features, layout.system_slot[slot])
        about.asked, about.stated = has(questioned, slot), has(said.stated, slot)


@kernel
def _belief(ontology: Ontology, layout: Layout, system: SystemState, slots: Array[SlotState], features: Floats) -> None:
    progress = _progress_at(features, layout.progress)
    least_sure = least_unshown = 1.0
    settled, rest = 0, (system.known | system.questioned | system.useful) & ontology.constraints
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        belief = _slot_belief_at(features, layout.belief[slot])
        belief.useful = has(system.useful, slot)
        if has(system.known | system.questioned, slot):
            top = _slot_belief(system, slots[slot], slot, belief)
            settled += top > 0.5
            if has(system.wanted.slots, slot):
                least_sure = min(least_sure, top)
                least_unshown = least_unshown if has(system.grounded, slot) else min(least_unshown, top)
    top_request, rest = 0.0, system.pending
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        features[layout.pending[slot]] = slots[slot].requested
        top_request = max(top_request, slots[slot].requested)
    progress.least_sure, progress.least_sure_unshown, progress.top_request = least_sure, least_unshown, top_request
    progress.settled_slots = min(1.0, settled / 5)
    _progress(ontology, system, progress)


@kernel
def _slot_belief(system: SystemState, state: SlotState, slot: int, belief: _BeliefFeatures) -> float:
    """Return the probability of the top value."""
    top = min(1.0, state.belief.p[0])
    belief.top, belief.second, belief.doubt = top, state.belief.p[1], state.doubt
    belief.dontcare = top * (state.belief.value[0] == DONTCARE)
    belief.wanted, belief.grounded = has(system.wanted.slots, slot), has(system.grounded, slot)
    belief.asked = min(1.0, state.questions / 2)
    return top


@kernel
def _progress(ontology: Ontology, system: SystemState, progress: _ProgressFeatures) -> None:
    count = system.match_count
    progress.matches_is_0 = count == 0
    progress.matches_is_1 = count == 1
    progress.matches_is_2_to_4 = (count > 1) & (count <= 4)
    progress.matches_is_5_to_8 = (count > 4) & (count < COUNTED_MATCHES)
    progress.matches_over_8 = count == COUNTED_MATCHES
    progress.offered, progress.offer_fits = system.offered != NO_ENTITY, system.offer_fits
    progress.looked_up, progress.booked, progress.alternative = system.looked_up, system.booked, system.alternative
    progress.useful_slots = min(1.0, size(system.useful) / 5)
    progress.required_missing = (ontology.required & ~system.wanted.slots) != 0
    progress.assumed = system.assumed != 0
    progress.objections_over_0 = min(1.0, system.objections)
    progress.objections_over_1 = min(1.0, max(0.0, system.objections - 1))
    progress.offers_over_1 = system.offers > 1
    progress.offers_over_2 = system.offers > 2
    progress.no_matches_over_0 = system.no_matches > 0
    progress.no_matches_over_1 = system.no_matches > 1
    progress.no_matches = min(1.0, system.no_matches / 4)
    progress.questions = min(1.0, system.questions / 6)
    progress.prompts = min(1.0, system.prompts / 3)
    progress.repeats = min(1.0, system.repeats / 4)
    progress.turn = min(1.0, system.turn / ontology.max_turns)
