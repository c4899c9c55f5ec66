"""The two flat observations: `nbest`, and `belief`, which adds the tracker's summary to it."""

from typing import Any

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NONE, TYPE_COUNT, TYPE_NAMES, SystemAct, UserAct
from dialogue_gym.acts.digest import Digest
from dialogue_gym.compiled.bits import bit, has, lowest, size
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.prefetch import ROW_BYTES, fetch_bytes_ahead, is_coming
from dialogue_gym.compiled.records import Array, Float32, Floats, Grid, Ints, Record, overlay
from dialogue_gym.domains.coded.calendar import HALF_DAYS, CodedCalendar
from dialogue_gym.domains.coded.database import NO_ENTITY, Database, Ontology
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.observations.booking import BOOKING_NAMES, BOOKING_WIDTH, write_booking
from dialogue_gym.system.observations.compiled import CompiledObservation
from dialogue_gym.system.observations.risks import risk_names, write_risks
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
_MENTION_WIDTH, _SYSTEM_SLOT_WIDTH, _BELIEF_WIDTH = map(len, (_MENTION, _SYSTEM_SLOT, _SLOT_BELIEF))
_PROGRESS_WIDTH = len(_PROGRESS)


class FlatObservation(CompiledObservation):
    """A `Box` of features in [0, 1], which `names` lists."""

    def __init__(self, domain: Domain, db: Database, n_best: int, with_belief: bool, with_risks: bool) -> None:
        constraints = [slot.name for slot in domain.slots if slot.constraint]
        requestable = [slot.name for slot in domain.slots if slot.requestable]
        hypothesis = ["score", *TYPE_NAMES, *(f"{slot}.{feature}" for slot in constraints for feature in _MENTION)]
        hypothesis += [f"{slot}.requested" for slot in requestable]
        self.names = [f"nbest{rank}.{feature}" for rank in range(n_best) for feature in hypothesis]
        self.names += [f"system.{feature}" for feature in (*TYPE_NAMES, "no_match")]
        self.names += [f"system.{slot}.{feature}" for slot in domain.slot_names for feature in _SYSTEM_SLOT]
        if with_belief:
            self.names += [f"belief.{slot}.{feature}" for slot in constraints for feature in _SLOT_BELIEF]
            self.names += [f"belief.{slot}.pending" for slot in domain.slot_names[1:]]
            self.names += _PROGRESS
            self.names += [f"calendar.{half_day}" for half_day in range(HALF_DAYS * domain.traits.has_calendar)]
            self.names += BOOKING_NAMES if domain.traits.has_details else []
            self.names += risk_names(constraints) if with_risks else []
        self.space = spaces.Box(0.0, 1.0, (len(self.names),), np.float32)
        self._parameters, self._width = (tuple(db), with_belief, with_risks), len(self.names)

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
        return _write, *self._parameters, phase, calendars, systems, slots, nbest, out


@stage
def _write(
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
    ontology = db.ontology
    half_days = HALF_DAYS if ontology.traits.has_calendar else 0
    width = 1 + TYPE_COUNT + _MENTION_WIDTH * size(ontology.constraints) + size(ontology.requestable)
    for row in range(len(phase)):
        if is_coming(phase, row):
            fetch_bytes_ahead(out, row, ROW_BYTES)
        if phase[row] == SKIP:
            continue
        system, states, features = systems[row], slots[row], out[row]
        for at in range(len(features)):
            features[at] = 0
        for rank in range(nbest.shape[1]):
            if nbest[row, rank].score > 0:
                _hypothesis(ontology, system, states, nbest[row, rank], features, rank * width)
        at = _system_act(ontology, system.said, features, nbest.shape[1] * width)
        if with_belief:
            at = _belief(ontology, system, states, features, at)
            for half_day in range(half_days):
                features[at + half_day] = has(calendars[row].free, half_day)
            if ontology.details:
                write_booking(ontology, system, states[lowest(ontology.booking)].requested, features, at)
                at += BOOKING_WIDTH
            if with_risks:
                write_risks(db, calendars[row], system, states, features, at + half_days)


@kernel
def _hypothesis(
    ontology: Ontology, system: SystemState, slots: Array[SlotState], act: UserAct, features: Floats, at: int
) -> None:
    features[at] = act.score
    types, said = at + 1, system.said
    mentions = types + TYPE_COUNT
    requests = mentions + _MENTION_WIDTH * size(ontology.constraints)
    for index in range(act.count):
        item = act.items[index]
        features[types + item.type] = 1
        if item.slot == coded.NO_SLOT or item.slot == NAME:
            continue
        earlier = bit(item.slot) - 1
        if item.type == coded.REQUEST or item.type == coded.CONFIRM:
            if has(ontology.requestable, item.slot):
                features[requests + size(ontology.requestable & earlier)] = 1
        elif has(ontology.constraints, item.slot):
            mention = _mention_at(features, mentions + _MENTION_WIDTH * size(ontology.constraints & earlier))
            if item.type == coded.DENY:
                mention.denied = 1
                continue
            state = slots[item.slot]
            mention.mentioned, mention.dontcare = 1, item.value == DONTCARE
            mention.agrees_top = has(system.informed_by_top, item.slot) and state.heard == item.value
            mention.agrees_system = has(said.stated | said.checked, item.slot) and said.value[item.slot] == item.value
            mention.agrees_last_heard = state.heard_before == item.value


@kernel
def _system_act(ontology: Ontology, said: Digest, features: Floats, at: int) -> int:
    types, questioned = said.types, said.asked | said.checked | said.checked_requests
    while types:
        features[at + lowest(types)] = 1
        types ^= bit(lowest(types))
    features[at + TYPE_COUNT] = said.name == NONE
    at += TYPE_COUNT + 1
    rest = questioned | said.stated
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        about = _system_slot_at(features, at + _SYSTEM_SLOT_WIDTH * slot)
        about.asked, about.stated = has(questioned, slot), has(said.stated, slot)
    return at + _SYSTEM_SLOT_WIDTH * ontology.slot_count


@kernel
def _belief(ontology: Ontology, system: SystemState, slots: Array[SlotState], features: Floats, at: int) -> int:
    pending = at + _BELIEF_WIDTH * size(ontology.constraints) - 1  # the name has no such feature
    progress = _progress_at(features, pending + len(slots))
    least_sure = least_unshown = 1.0
    settled, rest = 0, (system.known | system.questioned | system.useful) & ontology.constraints
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        belief = _slot_belief_at(features, at + _BELIEF_WIDTH * size(ontology.constraints & bit(slot) - 1))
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
        features[pending + slot] = slots[slot].requested
        top_request = max(top_request, slots[slot].requested)
    progress.least_sure, progress.least_sure_unshown, progress.top_request = least_sure, least_unshown, top_request
    progress.settled_slots = min(1.0, settled / 5)
    _progress(ontology, system, progress)
    return pending + len(slots) + _PROGRESS_WIDTH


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
