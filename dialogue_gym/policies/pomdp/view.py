"""What the managers see of a dialogue: a summary of the belief, features of each slot, and the acts that are open."""

from typing import NamedTuple

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NO_SLOT, NONE
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, members_of, size
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Bools, Float32, Floats, Grid, Ints, Record, allocate
from dialogue_gym.domains.coded.database import NO_ENTITY, Ontology
from dialogue_gym.errors import InputError
from dialogue_gym.system import acting
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.state import COUNTED_MATCHES, FAINT, SlotState, SystemState
from dialogue_gym.system.summary import SummaryActions, least_sure
from dialogue_gym.system.trackers.his import HisTracker

CLEAR = 0.8  # the score of an act type that was heard clearly
PLAUSIBLE = 0.3  # and that of a no which is reason enough to leave an offer


# All lie in [0, 1]. A run stores these names, and reads its features by them.
class _Overall(Record):
    best: Float32
    second: Float32
    ungrounded: Float32
    least_sure: Float32
    doubt: Float32
    wanted: Float32
    required_missing: Float32
    assumed: Float32
    no_match: Float32
    few_matches: Float32
    many_matches: Float32
    looked_up: Float32
    on_offer: Float32
    accepted: Float32
    booked: Float32
    refused: Float32
    pending: Float32
    heard_value: Float32
    heard_yes: Float32
    heard_no: Float32
    said_offer: Float32
    said_question: Float32
    said_repeat: Float32
    said_reqmore: Float32
    objections: Float32
    questions: Float32


class _BySlot(Record):
    unknown: Float32
    unsure: Float32
    likely: Float32
    sure: Float32
    second: Float32
    doubt: Float32
    dontcare: Float32
    ungrounded: Float32
    assumed: Float32
    useful: Float32
    required_missing: Float32
    weight: Float32
    asked_before: Float32
    just_asked: Float32
    pending: Float32


OVERALL, BY_SLOT = _Overall.field_names, _BySlot.field_names


class View(NamedTuple):
    """Some dialogues, a row each. An act is a kind and a slot, and a kind that needs no slot goes with slot 0."""

    overall: Floats  # (rows, features)
    by_slot: Floats  # (rows, slots, features)
    allowed: Bools  # (rows, kinds, slots)
    suggested: Ints  # (rows, kinds): the slot that suits the kind best, or NO_SLOT where the kind makes no sense


class Viewer:
    """Makes views of one system side. Its kinds are those of the task, but for `bye`: the user ends the call."""

    def __init__(self, system: SystemSide) -> None:
        if not isinstance(system.actions, SummaryActions):
            raise InputError('the HIS, BUDS and GP-SARSA managers need actions="summary"')
        self._system = system
        self._kinds = np.array([kind for kind in acting.task_kinds(system.domain.traits) if kind != acting.BYE])
        self.kind_names = [acting.KINDS[kind] for kind in self._kinds]
        self._numbers = system.actions.numbers[self._kinds]
        self._exists = self._numbers >= 0
        self._exists[~np.isin(self._kinds, members_of(acting.ABOUT_A_SLOT)), 1:] = False

    def view(self, rows: Ints) -> View:
        """Of these rows, which must not be skipped."""
        system, count = self._system, len(rows)
        overall, by_slot = (
            allocate(_Overall, count, 1),
            allocate(_BySlot, count, len(system.domain.slots), 1),
        )
        allowed = np.ascontiguousarray(system.masks()[rows][:, self._numbers] & self._exists)
        suggested = np.empty((count, len(self._kinds)), np.int64)
        box, state = system.db.boxed_ontology, (system.systems, system.slots)
        _describe(box, self._kinds, rows, *state, overall, by_slot, allowed, suggested)
        if isinstance(system.tracker, HisTracker):
            overall["best"][:, 0], overall["second"][:, 0], overall["ungrounded"][:, 0] = system.tracker.leaders(rows)
        return View(overall.view(np.float32), by_slot.view(np.float32), allowed, suggested)

    def actions(self, kinds: Ints, slots: Ints) -> Ints:
        """The summary action of each act."""
        return self._numbers[kinds, slots]


@stage
def _describe(
    box: Array[Ontology],
    kinds: Ints,
    rows: Ints,
    systems: Array[SystemState],
    slots: Grid[SlotState],
    overall: Grid[_Overall],
    by_slot: Array[Grid[_BySlot]],
    allowed: Bools,
    suggested: Ints,
) -> None:
    """Write the features, and narrow `allowed`, which comes as the environment's mask."""
    ontology = box[0]
    for at in range(len(rows)):
        row: int = rows[at]
        system, states = systems[row], slots[row]
        _belief(ontology, system, states, overall[at, 0])
        _progress(ontology, system, overall[at, 0])
        for slot in range(1, len(states)):
            _slot(ontology, system, states[slot], slot, by_slot[at, slot, 0])
        for place in range(len(kinds)):
            among = 0
            for slot in range(len(states)):
                allowed[at, place, slot] &= _is_called_for(ontology, system, states, kinds[place], slot)
                among |= bit_if(allowed[at, place, slot], slot)
            suggested[at, place] = _suggest(ontology, system, states, kinds[place], among)


@kernel
def _belief(ontology: Ontology, system: SystemState, slots: Array[SlotState], overall: _Overall) -> None:
    """`best` and `second` are the two likeliest joint goals, if slots are independent."""
    best, runner_up, weakest, doubt, rest = 1.0, 0.0, 1.0, 0.0, system.known & system.applicable
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        state = slots[slot]
        top = max(state.belief.p[0], state.unstated, 1e-6)
        best *= top
        runner_up = max(runner_up, max(state.belief.p[1], min(state.belief.p[0], state.unstated)) / top)
        doubt = max(doubt, state.doubt)
        if has(system.wanted.slots & ~system.grounded & ~system.assumed, slot):
            weakest = min(weakest, state.confidence)
    overall.best, overall.second, overall.least_sure, overall.doubt = best, best * runner_up, weakest, doubt
    overall.ungrounded = (system.wanted.slots & ~system.grounded & ~system.assumed) != 0
    overall.wanted = min(1.0, size(system.wanted.slots & ~ontology.required & ~system.assumed) / 3)
    overall.required_missing = (ontology.required & system.applicable & ~system.settled) != 0
    overall.assumed = (system.assumed & ~system.grounded) != 0
    request, rest = 0.0, system.pending & ~ontology.booking
    while rest:
        request = max(request, slots[lowest(rest)].requested)
        rest ^= bit(lowest(rest))
    overall.pending = (1 + request) / 2 if request else 0.0
    overall.accepted = (1 + slots[lowest(ontology.booking)].requested) / 2 if system.pending & ontology.booking else 0.0


@kernel
def _progress(ontology: Ontology, system: SystemState, overall: _Overall) -> None:
    said, heard = system.said, system.heard
    overall.no_match, overall.many_matches = system.match_count == 0, system.match_count == COUNTED_MATCHES
    overall.few_matches = 0 < system.match_count < 3
    overall.looked_up, overall.booked = system.looked_up, system.booked
    overall.on_offer = system.offered != NO_ENTITY and system.offer_fits != 0
    overall.refused = 1.0 if system.must_move_on else system.alternative
    overall.objections, overall.questions = min(1.0, system.objections / 2), min(1.0, system.questions / 6)
    overall.heard_value = min(1.0, heard[coded.INFORM])
    overall.heard_yes = min(1.0, heard[coded.AFFIRM] + heard[coded.ACK])
    overall.heard_no = min(1.0, heard[coded.NEGATE] + heard[coded.DENY])
    overall.said_offer = said.name >= 0 or said.name == NONE
    overall.said_question = (said.asked | said.checked | said.checked_requests) != 0 and not said.is_repeat
    overall.said_repeat, overall.said_reqmore = said.is_repeat, said.types == bit(coded.REQMORE)


@kernel
def _slot(ontology: Ontology, system: SystemState, state: SlotState, slot: int, features: _BySlot) -> None:
    """`unsure`, `likely` and `sure` share the slot's confidence out between the marks 0, 0.7 and 1."""
    features.pending = state.requested * has(system.pending, slot)
    if not has(ontology.constraints, slot):
        return
    if has(system.known, slot):
        features.unsure, features.sure = max(0.0, 1 - state.confidence / 0.7), max(0.0, (state.confidence - 0.7) / 0.3)
        features.likely = 1 - features.unsure - features.sure
        features.second, features.doubt = state.belief.p[1], state.doubt
        features.dontcare = state.confidence * (state.belief.value[0] == DONTCARE)
    else:
        features.unknown = 1
    features.ungrounded = has(system.wanted.slots & ~system.grounded, slot)
    features.assumed, features.useful = has(system.assumed, slot), has(system.useful, slot)
    features.required_missing = has(ontology.required & ~system.settled, slot)
    features.weight = ontology.weight[slot] / (1 + ontology.weight[slot]) * has(system.useful, slot)
    features.asked_before = min(1.0, state.questions / 2)
    features.just_asked = has(system.said.asked | system.said.checked | system.said.checked_requests, slot)


@kernel
def _is_called_for(ontology: Ontology, system: SystemState, slots: Array[SlotState], kind: int, slot: int) -> bool:
    """Rule out the acts that cost little score, but that a person would find rude or pointless."""
    heard = system.heard
    is_clear = max(heard[coded.INFORM], heard[coded.REQUEST], heard[coded.REQALTS]) >= CLEAR
    has_accepted = (system.pending & ontology.booking) != 0
    is_clear = is_clear or (has_accepted and heard[coded.ACK] + heard[coded.AFFIRM] >= CLEAR)
    if kind == acting.REPEAT:
        return not is_clear
    if kind == acting.REQMORE:  # before the first offer it is an open question
        return not (is_clear and system.offers > 0 and (system.pending != 0 or not system.looked_up))
    if kind == acting.ALTERNATIVE:
        return system.must_move_on or system.declined or system.alternative + heard[coded.NEGATE] > PLAUSIBLE
    if kind == acting.BOOK:
        return has_accepted
    if kind == acting.SELECT and slots[slot].belief.p[1] <= FAINT:
        return False
    return not has(acting.ABOUT_A_CONSTRAINT, kind) or has(system.applicable, slot)


@kernel
def _suggest(ontology: Ontology, system: SystemState, slots: Array[SlotState], kind: int, among: int) -> int:
    """For the managers that choose only a kind, the slot of the set that it should be about."""
    if kind == acting.CONFIRM or kind == acting.MIXED:
        return least_sure(slots, among & system.settled & ~system.grounded)
    best, most = NO_SLOT, 0.0
    while among:
        slot = lowest(among)
        among ^= bit(slot)
        if kind == acting.SELECT:
            merit = slots[slot].belief.p[1]
        elif kind == acting.CONFIRM_REQUEST:
            merit = 1 - slots[slot].requested
        elif kind == acting.REQUEST or kind == acting.CONFREQ:
            merit = _need_to_ask(ontology, system, slots[slot], slot)
        else:
            merit = 1.0
        if merit > most:
            best, most = slot, merit
    return best


@kernel
def _need_to_ask(ontology: Ontology, system: SystemState, state: SlotState, slot: int) -> float:
    """A missing required value comes first, then one in doubt, then the slots that goals most often have."""
    if has(ontology.required & ~system.settled, slot):
        return 3.0
    if state.doubt > 0.5:
        return 1 + state.doubt
    weight = ontology.weight[slot] / (1 + ontology.weight[slot])
    return weight / (1 + state.questions) * has(system.useful, slot)
