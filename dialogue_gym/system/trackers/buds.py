"""The tracker of BUDS: the Bayesian tracker of each slot, joined by the domain's dependencies between slots.

Each slot has a belief from its own evidence alone. The dependencies form trees, so one pass of belief propagation
from the leaves and one from the roots give each slot's belief given all the evidence. docs/managers.md has the model.
"""

from typing import Annotated, Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.acts.kinds import Probability, SlotNumber
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import SKIP, START, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, Record, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Database, Ontology
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.state import KEPT_VALUES, SlotState, Sparse, SystemState, accumulate, scale
from dialogue_gym.system.trackers.bayes import TrackerTables, bayes, context_of
from dialogue_gym.system.trackers.joint import conclude, look_up_all
from dialogue_gym.system.trackers.listening import take_in

CLASH = 0.1  # the weight of a goal that gives a value to a slot which its parent's value rules out


# Not in the order of a slot's own fields, or numba would take that record for a subtype of this one, and warn.
class _Alone(Record):
    unstated: Probability
    doubt: Probability
    belief: Sparse


class _Link(Record):
    child: SlotNumber
    parent: SlotNumber


# Scratch space for a slot: the weights of its kept values, and the message that it sent for each of its parent's.
# Those of having stated nothing, and of a value that was missed, never change.
class _Node(Record):
    weight: Annotated[Array[float], KEPT_VALUES]
    sent: Annotated[Array[float], KEPT_VALUES]
    top_before: int
    score_before: Probability


class BudsTracker:
    """`alone[row, slot]` is the belief from the slot's own evidence."""

    def __init__(self, model: Array[TrackerTables], domain: Domain, rows: int) -> None:
        self.alone = allocate(_Alone, rows, len(domain.slots))
        self.state = (self.alone,)
        self.stage = listen
        self.arguments = model, _links(domain), allocate(_Node, len(domain.slots))


def _links(domain: Domain) -> Array[_Link]:
    """The dependencies of constraint slots, those furthest from a root first."""
    names = domain.slot_names
    parents = {n: names.index(slot.only_with[0]) for n, slot in enumerate(domain.slots) if slot.only_with}

    def depth(slot: int) -> int:
        return 1 + depth(parents[slot]) if slot in parents else 0

    children = sorted((slot for slot in parents if domain.slots[slot].constraint), key=depth, reverse=True)
    links = allocate(_Link, len(children))
    links[:] = np.array([(child, parents[child]) for child in children], _Link)
    return links


@stage
def listen(
    arrays: tuple[Any, ...],
    model: Array[TrackerTables],
    links: Array[_Link],
    nodes: Array[_Node],
    phase: Ints,
    alone: Grid[_Alone],
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    acts: Array[SystemAct],
    nbest: Grid[UserAct],
) -> None:
    """Take in the exchange, update each slot alone and then by the others, and look up what is then wanted."""
    db = Database(*arrays)
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, states, starting = systems[row], slots[row], phase[row] == START
        take_in(db.ontology, system, states, acts[row], nbest[row], starting)
        for slot in range(len(states) if starting else 0):
            _copy(states[slot], alone[row, slot])
        if system.mentioned:
            _update_alone(db.ontology, model[0], system, states, alone[row], nodes)
            _propagate(db, links, system.known, alone[row], nodes)
            _adopt(system, states, alone[row], nodes)
        look_up_all(db, calendars[row], system, states, system.known if system.mentioned else 0, starting)


@kernel
def _copy(source: SlotState | _Alone, target: SlotState | _Alone) -> None:
    target.belief, target.unstated, target.doubt = source.belief, source.unstated, source.doubt


@kernel
def _update_alone(
    ontology: Ontology,
    tracker: TrackerTables,
    system: SystemState,
    slots: Array[SlotState],
    alone: Array[_Alone],
    nodes: Array[_Node],
) -> None:
    rest = system.known
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        state, node = slots[slot], nodes[slot]
        node.top_before, node.score_before = state.belief.value[0], state.score
        if has(system.mentioned, slot):
            values, assumed = max(1, ontology.wish_count[slot]), has(system.assumed, slot)
            _copy(alone[slot], state)
            bayes(tracker, context_of(system, slot), values, assumed, system.said.value[slot], state)
            _copy(state, alone[slot])
        for at in range(KEPT_VALUES):
            node.weight[at] = alone[slot].belief.p[at]


@kernel
def _propagate(db: Database, links: Array[_Link], known: int, alone: Array[_Alone], nodes: Array[_Node]) -> None:
    for link in links:
        if has(known, link.child) and has(known, link.parent):
            _tell_parent(db, link, alone, nodes)
    for at in range(len(links) - 1, -1, -1):
        if has(known, links[at].child) and has(known, links[at].parent):
            _tell_child(db, links[at], alone, nodes)


@kernel
def _tell_parent(db: Database, link: _Link, alone: Array[_Alone], nodes: Array[_Node]) -> None:
    """Weaken the parent's values that rule the child out, by the chance that the child has a value."""
    own, child = alone[link.child], nodes[link.child]
    valued, total = 0.0, own.unstated + own.doubt
    for at in range(KEPT_VALUES):
        total += child.weight[at]
        valued += child.weight[at] if own.belief.value[at] >= 0 else 0.0
    for at in range(KEPT_VALUES):
        child.sent[at] = 1 - (1 - CLASH) * valued / total if _rules_out(db, link, alone[link.parent], at) else 1.0
        nodes[link.parent].weight[at] *= child.sent[at]


@kernel
def _tell_child(db: Database, link: _Link, alone: Array[_Alone], nodes: Array[_Node]) -> None:
    """Weaken the child's values, by the chance that the parent rules it out, as all other slots have it."""
    parent, child = alone[link.parent], nodes[link.child]
    excluding, total = 0.0, parent.unstated + parent.doubt
    for at in range(KEPT_VALUES):
        weight = nodes[link.parent].weight[at] / child.sent[at]
        total += weight
        excluding += weight if _rules_out(db, link, parent, at) else 0.0
    for at in range(KEPT_VALUES):
        if alone[link.child].belief.value[at] >= 0:
            child.weight[at] *= 1 - (1 - CLASH) * excluding / total


@kernel
def _rules_out(db: Database, link: _Link, parent: _Alone, at: int) -> bool:
    value = parent.belief.value[at]
    if parent.belief.p[at] == 0 or value < 0:
        return False
    return has(db.rows[db.ontology.first_row[link.parent] + value].rules_out, link.child)


@kernel
def _adopt(system: SystemState, slots: Array[SlotState], alone: Array[_Alone], nodes: Array[_Node]) -> None:
    rest = system.known
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        state, own, node = slots[slot], alone[slot], nodes[slot]
        total = own.unstated + own.doubt
        scale(state.belief, 0.0)
        state.belief.value[0] = own.belief.value[0]
        for at in range(KEPT_VALUES):
            if node.weight[at] > 0:
                accumulate(state.belief, own.belief.value[at], node.weight[at])
                total += node.weight[at]
        scale(state.belief, 1 / total)
        state.unstated, state.score = own.unstated / total, node.score_before
        conclude(system, state, slot, node.top_before)
