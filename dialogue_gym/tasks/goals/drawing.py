"""What the tasks share in drawing a goal from an entity, and in revising it toward another."""

from dialogue_gym.acts.coded import DONTCARE
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.rng import Rng, any_member, below, uniform, weighted_member
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Database, Ontology, Wanted, find, is_bound, ruled_out
from dialogue_gym.tasks.goals.bounds import changes_nothing, loosened, tighten, wish_for
from dialogue_gym.tasks.state import CodedGoal, Mind, Rules

_ENTITY_TRIES = 128
_NO_MATCH_TRIES = 8


@kernel
def note_slot(goal: CodedGoal, slot: int) -> int:
    """Put the slot next in the goal's order, and return it as a set."""
    goal.order[goal.length] = slot
    goal.length += 1
    return bit(slot)


@kernel
def copy_goal(db: Database, mind: Mind) -> None:
    """Make `mind.probe` the goal's constraints."""
    mind.probe.slots = mind.goal.wanted.slots
    for slot in range(db.ontology.slot_count):
        mind.probe.value[slot] = mind.goal.wanted.value[slot]


@kernel
def new_value(db: Database, rules: Rules, calendar: CodedCalendar, mind: Mind, slot: int) -> int:
    """Give the slot another value in `mind.probe`, which then matches an entity or has one constraint fewer."""
    rng, probe = mind.goal.rng, mind.probe
    old, required = probe.value[slot], has(db.ontology.required, slot)
    new = old if required else DONTCARE
    probe.slots &= ~bit(slot)
    wants_value = old == DONTCARE or required or uniform(rng) >= rules.relax
    if wants_value and has(mind.unmatched, slot) and is_bound(db, slot, old):
        looser = loosened(db, calendar, probe, slot, mind.found[:1])
        new = looser if looser >= 0 else new
    elif wants_value:
        for start in (below(rng, db.ontology.entity_count), 0):
            for index in range(find(db, calendar, probe, start, mind.found)):
                value = wish_for(db, rng, mind.found[index], slot)
                undecided = new == old or new == DONTCARE
                if undecided and value >= 0 and value != old and not changes_nothing(db, calendar, mind, slot, value):
                    new = value
            if new >= 0 and new != old:
                break
    probe.value[slot] = new
    probe.slots |= bit_if(new >= 0, slot)
    return int(new)


@kernel
def draw_entity(db: Database, rules: Rules, rng: Rng) -> int:
    """Any entity that can make a goal. In each slot with a default, it has that as often as the rules say."""
    ontology = db.ontology
    holding, rest = 0, ontology.defaulted
    while rest:
        if uniform(rng) < rules.default_holds:
            holding |= bit(lowest(rest))
        rest ^= bit(lowest(rest))
    entity = 0
    for _ in range(_ENTITY_TRIES):
        entity = db.postings[ontology.first_goal_entity + below(rng, ontology.goal_entity_count)]
        if _holding_defaults(db, entity) == holding:
            break
    return entity


@kernel
def wantable(db: Database, probe: Wanted, entity: int) -> int:
    """The entity's filled slots, less those that apply only through a second value of their parent's cell."""
    probe.slots = 0
    for slot in range(1, db.ontology.slot_count):
        probe.value[slot] = db.cells[entity, slot]
        probe.slots |= bit_if(probe.value[slot] >= 0, slot)
    return probe.slots & ~ruled_out(db, probe)


@kernel
def between(rng: Rng, fewest: int, most: int) -> int:
    """A uniform draw, both ends included."""
    return fewest + below(rng, most - fewest + 1)


@kernel
def draw_slots(ontology: Ontology, goal: CodedGoal, among: int, count: int) -> int:
    """Draw up to `count` slots by their weights, and put them next in the goal's order."""
    drawn = 0
    for _ in range(min(count, size(among))):
        drawn |= note_slot(goal, weighted_member(goal.rng, among & ~drawn, ontology.weight))
    return drawn


@kernel
def draw_constraints(db: Database, rules: Rules, goal: CodedGoal, entity: int, among: int, optional: int) -> None:
    """Want the entity's values in the required slots, and in up to `optional` others that it will not ask about."""
    ontology = db.ontology
    required = among & ontology.required
    for _ in range(size(required)):
        goal.constraints |= note_slot(goal, lowest(required & ~goal.constraints))
    others = among & ontology.constraints & ~required & ~goal.requests
    count = min(optional, size(others))
    if rules.drop > 0:
        for _ in range(count if required else count - 1):  # a goal keeps one constraint
            count -= uniform(goal.rng) < rules.drop
    elif rules.easy_going > 0 and uniform(goal.rng) < rules.easy_going:
        count = min(count, 0 if required else 1)
    goal.constraints |= draw_slots(ontology, goal, others, count)
    goal.wanted.slots = rest = goal.constraints
    while rest:
        goal.wanted.value[lowest(rest)] = wish_for(db, goal.rng, entity, lowest(rest))
        rest ^= bit(lowest(rest))


@kernel
def spoil(db: Database, calendar: CodedCalendar, mind: Mind) -> None:
    """Change one constraint so that nothing matches, if a few tries find a way."""
    goal = mind.goal
    loose = goal.constraints & ~db.ontology.required & ~db.ontology.parents
    for _ in range(_NO_MATCH_TRIES if loose else 0):
        slot = any_member(goal.rng, loose)
        old = goal.wanted.value[slot]
        if has(db.ontology.bounded, slot):
            tighten(db, calendar, goal.wanted, slot, mind.found[:1])
        else:
            goal.wanted.value[slot] = below(goal.rng, db.ontology.value_count[slot])
        if not find(db, calendar, goal.wanted, 0, mind.found[:1]):
            return
        goal.wanted.value[slot] = old


@kernel
def _holding_defaults(db: Database, entity: int) -> int:
    holding, rest = 0, db.ontology.defaulted
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        holding |= bit_if(db.cells[entity, slot] == db.ontology.default[slot], slot)
    return holding
