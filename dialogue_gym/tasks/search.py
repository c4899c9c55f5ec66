"""Goals of the search and query tasks: drawn from an entity, and revised toward another."""

from dialogue_gym.acts.coded import DONTCARE
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, size
from dialogue_gym.compiled.jit import Record, kernel
from dialogue_gym.compiled.rng import any_member, below, uniform, weighted_member
from dialogue_gym.domains.coded.database import QUERY, Database, find, ruled_out

_ENTITY_TRIES = 128
_NO_MATCH_TRIES = 8


@kernel
def draw_goal(db: Database, rules: Record, calendar: Record, mind: Record) -> None:
    ontology, goal = db.ontology, mind.goal
    entity = _draw_entity(db, rules, goal.rng)
    known = _wantable(db, mind.probe, entity)
    requests = _between(goal.rng, rules.fewest_requests, rules.most_requests)
    optional = _between(goal.rng, rules.fewest_constraints, rules.most_constraints)
    if ontology.task == QUERY:  # the objectives come first, so that all scenarios are equally likely
        objectives = known & ontology.requestable & ~ontology.required
        for _ in range(min(requests, size(objectives))):
            goal.requests |= note_slot(goal, any_member(goal.rng, objectives & ~goal.requests))
        requests = 0
    required = known & ontology.required
    for _ in range(size(required)):
        goal.constraints |= note_slot(goal, lowest(required & ~goal.constraints))
    goal.constraints |= _draw_slots(ontology, goal, known & ontology.constraints & ~required & ~goal.requests, optional)
    goal.requests |= _draw_slots(ontology, goal, known & ontology.requestable & ~goal.constraints, requests)
    goal.wanted.slots = goal.constraints
    for slot in range(ontology.slot_count):
        if has(goal.constraints, slot):
            goal.wanted.value[slot] = db.cells[entity, slot]
    if uniform(goal.rng) < rules.no_match:
        _spoil(db, calendar, mind)


@kernel
def note_slot(goal: Record, slot: int) -> int:
    """Put the slot next in the goal's order, and return it as a set."""
    goal.order[goal.length] = slot
    goal.length += 1
    return bit(slot)


@kernel
def copy_goal(db: Database, mind: Record) -> None:
    """Make `mind.probe` the goal's constraints."""
    mind.probe.slots = mind.goal.wanted.slots
    for slot in range(db.ontology.slot_count):
        mind.probe.value[slot] = mind.goal.wanted.value[slot]


@kernel
def new_value(db: Database, rules: Record, calendar: Record, mind: Record, slot: int) -> int:
    """Give the slot another value in `mind.probe`, which then matches an entity or has one constraint fewer."""
    rng, probe = mind.goal.rng, mind.probe
    old, required = probe.value[slot], has(db.ontology.required, slot)
    new = old if required else DONTCARE
    probe.slots &= ~bit(slot)
    if old == DONTCARE or required or uniform(rng) >= rules.relax:
        for start in (below(rng, db.ontology.entity_count), 0):
            for index in range(find(db, calendar, probe, start, mind.found)):
                value = db.cells[mind.found[index], slot]
                if value >= 0 and value != old and (new == old or new == DONTCARE):
                    new = value
            if new >= 0 and new != old:
                break
    probe.value[slot] = new
    probe.slots |= bit_if(new >= 0, slot)
    return int(new)


@kernel
def _wantable(db: Database, probe: Record, entity: int) -> int:
    """The entity's filled slots, less those that apply only through a second value of their parent's cell."""
    probe.slots = 0
    for slot in range(1, db.ontology.slot_count):
        probe.value[slot] = db.cells[entity, slot]
        probe.slots |= bit(slot) if probe.value[slot] >= 0 else 0
    return probe.slots & ~ruled_out(db, probe)


@kernel
def _draw_slots(ontology: Record, goal: Record, among: int, count: int) -> int:
    drawn = 0
    for _ in range(min(count, size(among))):
        drawn |= note_slot(goal, weighted_member(goal.rng, among & ~drawn, ontology.weight))
    return drawn


@kernel
def _between(rng: Record, fewest: int, most: int) -> int:
    return fewest + below(rng, most - fewest + 1)


@kernel
def _draw_entity(db: Database, rules: Record, rng: Record) -> int:
    """Any entity; but in each slot with a default, it has the default as often as the rules say."""
    ontology = db.ontology
    holding, rest = 0, ontology.defaulted
    while rest:
        if uniform(rng) < rules.default_holds:
            holding |= bit(lowest(rest))
        rest ^= bit(lowest(rest))
    entity = 0
    for _ in range(_ENTITY_TRIES):
        entity, rest = below(rng, ontology.entity_count), ontology.defaulted
        while rest and (db.cells[entity, lowest(rest)] == ontology.default[lowest(rest)]) == has(holding, lowest(rest)):
            rest ^= bit(lowest(rest))
        if not rest:
            break
    return entity


@kernel
def _spoil(db: Database, calendar: Record, mind: Record) -> None:
    """Change one constraint so that nothing matches, if a few tries find a way."""
    goal = mind.goal
    loose = goal.constraints & ~db.ontology.required & ~db.ontology.parents
    for _ in range(_NO_MATCH_TRIES if loose else 0):
        slot = any_member(goal.rng, loose)
        old = goal.wanted.value[slot]
        goal.wanted.value[slot] = below(goal.rng, db.ontology.value_count[slot])
        if not find(db, calendar, goal.wanted, 0, mind.found[:1]):
            return
        goal.wanted.value[slot] = old
