"""The two flat observations: `nbest`, and `belief`, which adds the tracker's summary to it."""

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NONE, TYPE_COUNT, TYPE_NAMES
from dialogue_gym.compiled.bits import bit, has, lowest, size
from dialogue_gym.compiled.jit import SKIP, Array, Record, boxed, kernel, stage
from dialogue_gym.domains.coded.calendar import HALF_DAYS
from dialogue_gym.domains.coded.database import NO_ENTITY, SCHEDULE
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.state import COUNTED_MATCHES

_MENTION = ("mentioned", "denied", "dontcare", "agrees_top", "agrees_system", "agrees_last_heard")
_SLOT_BELIEF = ("top", "second", "dontcare", "wanted", "grounded", "doubt", "asked", "useful")
_PROGRESS = (
    *("matches=0", "matches=1", "matches=2-4", "matches=5-8", "matches>8"),
    *("offered", "offer_fits", "looked_up", "booked", "alternative", "top_request"),
    *("least_sure", "least_sure_unshown", "settled_slots", "useful_slots", "required_missing", "assumed"),
    *("objections>0", "objections>1", "offers>1", "offers>2", "no_matches>0", "no_matches>1"),
    *("no_matches", "questions", "prompts", "repeats", "turn"),
)
_MENTION_WIDTH, _BELIEF_WIDTH = len(_MENTION), len(_SLOT_BELIEF)


class FlatObservation:
    def __init__(self, domain: Domain, ontology: Record, n_best: int, with_belief: bool) -> None:
        constraints = [slot.name for slot in domain.slots if slot.constraint]
        requestable = [slot.name for slot in domain.slots if slot.requestable]
        hypothesis = ["score", *TYPE_NAMES, *(f"{slot}.{feature}" for slot in constraints for feature in _MENTION)]
        hypothesis += [f"{slot}.requested" for slot in requestable]
        self.names = [f"nbest{rank}.{feature}" for rank in range(n_best) for feature in hypothesis]
        self.names += [f"system.{feature}" for feature in (*TYPE_NAMES, "no_match")]
        self.names += [f"system.{slot}.{feature}" for slot in domain.slot_names for feature in ("asked", "stated")]
        if with_belief:
            self.names += [f"belief.{slot}.{feature}" for slot in constraints for feature in _SLOT_BELIEF]
            self.names += [f"belief.{slot}.pending" for slot in domain.slot_names[1:]]
            self.names += _PROGRESS
            self.names += [f"calendar.{half_day}" for half_day in range(HALF_DAYS * (domain.task == "schedule"))]
        self.space = spaces.Box(0.0, 1.0, (len(self.names),), np.float32)
        self._ontology, self._with_belief, self._width = boxed(ontology), with_belief, len(self.names)

    def empty(self, count: int) -> Array:
        return np.empty((count, self._width), np.float32)

    def write(
        self, phase: Array, calendars: Array, systems: Array, slots: Array, acts: Array, nbest: Array, out: Array
    ) -> None:
        _write(self._ontology, self._with_belief, phase, calendars, systems, slots, nbest, out)


@stage
def _write(
    box: Array,
    with_belief: bool,
    phase: Array,
    calendars: Array,
    systems: Array,
    slots: Array,
    nbest: Array,
    out: Array,
) -> None:
    ontology = box[0]
    width = 1 + TYPE_COUNT + _MENTION_WIDTH * size(ontology.constraints) + size(ontology.requestable)
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, states, features = systems[row], slots[row], out[row]
        for at in range(len(features)):
            features[at] = 0
        for rank in range(nbest.shape[1]):
            if nbest[row, rank].score > 0:
                _hypothesis(
                    ontology, system, states, nbest[row, rank], system.informed_by_top, features[rank * width :]
                )
        at = _system_act(system, states, features, nbest.shape[1] * width)
        if with_belief:
            at = _belief(ontology, system, states, features, at)
            for half_day in range(HALF_DAYS if ontology.task == SCHEDULE else 0):
                features[at + half_day] = has(calendars[row].free, half_day)


@kernel
def _flag(condition: bool) -> float:
    return 1.0 if condition else 0.0


@kernel
def _put(features: Array, at: int, values: tuple[float, ...]) -> int:
    for index in range(len(values)):
        features[np.uint64(at + index)] = values[index]  # unsigned, so that numba does not test for a negative index
    return at + len(values)


@kernel
def _hypothesis(
    ontology: Record, system: Record, slots: Array, act: Record, in_top_hypothesis: int, features: Array
) -> None:
    features[0] = act.score
    mentions = 1 + TYPE_COUNT
    requests = mentions + _MENTION_WIDTH * size(ontology.constraints)
    for index in range(act.count):
        item = act.items[index]
        features[1 + item.type] = 1
        if item.slot <= NAME:
            continue
        earlier = bit(item.slot) - 1
        if item.type == coded.REQUEST or item.type == coded.CONFIRM:
            if has(ontology.requestable, item.slot):
                features[requests + size(ontology.requestable & earlier)] = 1
        elif has(ontology.constraints, item.slot):
            at = mentions + _MENTION_WIDTH * size(ontology.constraints & earlier)
            if item.type == coded.DENY:
                features[at + 1] = 1
                continue
            state = slots[item.slot]
            in_top = has(in_top_hypothesis, item.slot) and state.heard == item.value
            as_system = has(system.stated | system.checked, item.slot) and state.said == item.value
            features[at] = 1
            agreement = _flag(in_top), _flag(as_system), _flag(state.heard_before == item.value)
            _put(features, at + 2, (_flag(item.value == DONTCARE), *agreement))


@kernel
def _system_act(system: Record, slots: Array, features: Array, at: int) -> int:
    types, mentioned = system.types, system.asked | system.checked | system.checked_requests | system.stated
    while types:
        features[at + lowest(types)] = 1
        types ^= bit(lowest(types))
    features[at + TYPE_COUNT] = has(system.stated, NAME) and slots[NAME].said == NONE
    at += TYPE_COUNT + 1
    while mentioned:
        slot = lowest(mentioned)
        mentioned ^= bit(slot)
        features[at + 2 * slot] = has(system.asked | system.checked | system.checked_requests, slot)
        features[at + 2 * slot + 1] = has(system.stated, slot)
    return at + 2 * len(slots)


@kernel
def _belief(ontology: Record, system: Record, slots: Array, features: Array, at: int) -> int:
    least_sure = least_unshown = 1.0
    top_request, settled, rest = 0.0, 0, system.known | system.questioned & ontology.constraints
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        state = slots[slot]
        top, grounded, wanted = min(1.0, state.belief.p[0]), has(system.grounded, slot), has(system.wanted.slots, slot)
        least_sure = min(least_sure, top + (1 - wanted))
        least_unshown = min(least_unshown, top + (1 - wanted + grounded))
        settled += top > 0.5
        values = top, state.belief.p[1], top * (state.belief.value[0] == DONTCARE), _flag(wanted)
        history = _flag(grounded), state.doubt, min(1.0, 0.5 * state.questions)
        _put(features, at + _BELIEF_WIDTH * size(ontology.constraints & bit(slot) - 1), (*values, *history))
    for slot in range(len(slots)):
        if has(ontology.constraints, slot):
            at += _BELIEF_WIDTH
            features[at - 1] = has(system.useful, slot)
    rest = system.pending
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        features[at + slot - 1] = slots[slot].requested
        top_request = max(top_request, slots[slot].requested)
    at += len(slots) - 1
    count = system.match_count
    features[at + (count > 0) + (count > 1) + (count > 4) + (count == COUNTED_MATCHES)] = 1
    offer = _flag(system.offered != NO_ENTITY), _flag(system.offer_fits), _flag(system.looked_up), _flag(system.booked)
    at = _put(features, at + 5, (*offer, system.alternative, top_request, least_sure, least_unshown))
    missing = _flag((ontology.required & ~system.wanted.slots) != 0), _flag(system.assumed != 0)
    objections = min(1.0, system.objections), min(1.0, max(0.0, system.objections - 1))
    at = _put(features, at, (min(1.0, settled / 5), min(1.0, size(system.useful) / 5), *missing, *objections))
    tries = system.offers > 1, system.offers > 2, system.no_matches > 0, system.no_matches > 1
    at = _put(features, at, (_flag(tries[0]), _flag(tries[1]), _flag(tries[2]), _flag(tries[3])))
    counts = min(1.0, system.no_matches / 4), min(1.0, system.questions / 6), min(1.0, system.prompts / 3)
    return _put(features, at, (*counts, min(1.0, system.repeats / 4), min(1.0, system.turn / ontology.max_turns)))
