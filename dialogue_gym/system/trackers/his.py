"""The Hidden Information State tracker: a belief over partitions of the joint goal. docs/managers.md states the model.

Each hypothesis of a list is weighed as a whole, against each partition. The habits of users and the worth of scores
are those of the Bayesian tracker.
"""

from typing import Annotated, Any

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import MAX_HYPOTHESES, NO_SLOT, NO_VALUE, SystemAct, UserAct
from dialogue_gym.acts.digest import Digest
from dialogue_gym.acts.kinds import MAX_SLOTS, Probability, SlotSet, Value
from dialogue_gym.compiled.bits import bit, has, lowest, size
from dialogue_gym.compiled.jit import SKIP, START, kernel, stage
from dialogue_gym.compiled.records import Array, Bools, Floats, Grid, Ints, Record, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Database, Ontology
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.state import SlotState, SystemState, accumulate, probability_of, scale
from dialogue_gym.system.trackers import partitions as parts
from dialogue_gym.system.trackers.bayes import TrackerTables, context_of, prior_and_gain, tempered
from dialogue_gym.system.trackers.joint import conclude, look_up_all
from dialogue_gym.system.trackers.listening import DEFAULT_BELIEF, take_in
from dialogue_gym.system.trackers.partitions import ANOTHER, OPEN, Branch, Partition, Successor, key_of
from dialogue_gym.system.trackers.priors import holders_of, keep_all, keep_holders, lift_of

KEPT_PARTITIONS = 32


# What one hypothesis says of the goal, and the likelihood of its score
class _Reading(Record):
    weight: Probability
    informed: SlotSet
    denied: SlotSet
    value: Annotated[Array[Value], MAX_SLOTS]


class HisTracker:
    """`partitions[row]` holds the likeliest partitions, best first, and `branches[row, partition]` their slots."""

    def __init__(self, model: Array[TrackerTables], domain: Domain, rows: int, kept: int = KEPT_PARTITIONS) -> None:
        self.partitions, self.branches = (
            allocate(Partition, rows, kept),
            allocate(Branch, rows, kept, len(domain.slots)),
        )
        self.state = self.partitions, self.branches
        holders, readings = holders_of(domain), allocate(_Reading, MAX_HYPOTHESES + 1)
        successors, parents = allocate(Successor, kept * len(readings) + 1), allocate(Branch, kept, len(domain.slots))
        self.stage = listen
        self.arguments = model, holders, (readings, successors, parents, holders[0].copy())

    def leaders(self, rows: Ints) -> tuple[Floats, Floats, Bools]:
        """The probabilities of the two likeliest partitions, and whether the first has a value yet to be grounded."""
        chances, first = self.partitions["p"][rows, :2], self.branches[rows, 0]
        ungrounded = (first["value"] >= 0) & (first["grounding"] != parts.GROUNDED)
        return chances[:, 0], chances[:, 1], ungrounded.any(axis=1)


@stage
def listen(
    arrays: tuple[Any, ...],
    model: Array[TrackerTables],
    holders: Ints,
    scratch: tuple[Array[_Reading], Array[Successor], Grid[Branch], Ints],
    phase: Ints,
    partitions: Grid[Partition],
    branches: Array[Grid[Branch]],
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    acts: Array[SystemAct],
    nbest: Grid[UserAct],
) -> None:
    """Take in the exchange, split and prune the partitions, and look up what is wanted by their sums over each slot."""
    db, tracker = Database(*arrays), model[0]
    ontology, (readings, successors, parents, entities) = db.ontology, scratch
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, states, starting = systems[row], slots[row], phase[row] == START
        take_in(ontology, system, states, acts[row], nbest[row], starting)
        if starting:
            parts.begin(partitions[row], branches[row])
        _ground(ontology, system.said, partitions[row], branches[row])
        if system.mentioned:
            count, heard = 0, _read_list(tracker, system, states, nbest[row], readings)
            for parent in range(parts.count_of(partitions[row])):
                for at in range(heard):
                    goal, reading, new = branches[row, parent], readings[at], successors[count]
                    new.parent, new.reading = parent, at
                    _follow(ontology, partitions[row, parent], goal, reading, new)
                    new.p *= _stating(ontology, tracker, calendars[row], system, goal, reading, holders, entities)
                    new.p *= _withholding(tracker, system, goal, reading)
                    count = parts.merge_last(successors, count)
            _prune(successors, count, readings, parents, partitions[row], branches[row])
            _sum_by_slot(ontology, system, states, partitions[row], branches[row])
        look_up_all(db, calendars[row], system, states, system.known if system.mentioned else 0, starting)


@kernel
def _ground(ontology: Ontology, said: Digest, partitions: Array[Partition], branches: Grid[Branch]) -> None:
    """A value that the system states is grounded, unless the user now objects. One that it checks awaits a yes."""
    rest = said.stated & ontology.constraints
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        for at in range(parts.count_of(partitions)):
            branch = branches[at, slot]
            if branch.value == said.value[slot] and branch.value != ANOTHER:
                branch.grounding = parts.QUERIED if has(said.checked, slot) else parts.GROUNDED


@kernel
def _read_list(
    tracker: TrackerTables,
    system: SystemState,
    slots: Array[SlotState],
    nbest: Array[UserAct],
    readings: Array[_Reading],
) -> int:
    """Fill `readings`, and return their number. Hypotheses that say nothing of the goal join the rest of the score."""
    count, silence = 0, 1.0
    for rank in range(len(nbest)):
        act, reading = nbest[rank], readings[count]
        if act.score <= 0:
            break
        _read(system, slots, act, reading)
        if reading.informed | reading.denied:
            reading.weight = tempered(act.score, tracker.power)
            count += reading.weight > 0
            silence -= act.score
    nothing = readings[count]
    nothing.informed = nothing.denied = 0
    nothing.weight = tempered(silence, tracker.silence_power)
    return count + (nothing.weight > 0)


@kernel
def _read(system: SystemState, slots: Array[SlotState], act: UserAct, reading: _Reading) -> None:
    """Find this hypothesis's share of the evidence that has been gathered from the whole list."""
    said = system.said
    question, types = said.asked | said.checked, 0
    reading.informed = reading.denied = 0
    for index in range(act.count):
        item = act.items[index]
        types |= bit(item.type)
        slot = lowest(question) if item.slot == NO_SLOT and size(question) == 1 else int(item.slot)
        asks = item.type == coded.REQUEST or item.type == coded.CONFIRM
        if slot != NO_SLOT and item.value != NO_VALUE and not asks:
            _note(system, slots, slot, item.value, item.type == coded.DENY, reading)
    answers = has(types, coded.AFFIRM) or has(types, coded.NEGATE)
    rest = said.checked & ~(reading.informed | reading.denied) if answers else 0
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        _note(system, slots, slot, said.value[slot], not has(types, coded.AFFIRM), reading)


@kernel
def _note(system: SystemState, slots: Array[SlotState], slot: int, value: int, denies: bool, reading: _Reading) -> None:
    """The first value that a hypothesis gives a slot counts, and takes the place of a denial."""
    if not has(system.mentioned & ~reading.informed, slot):
        return
    if denies and value == slots[slot].denied:
        reading.denied |= bit(slot)
        reading.value[slot] = value
    elif not denies and probability_of(slots[slot].evidence, value) > 0:
        reading.informed |= bit(slot)
        reading.denied &= ~bit(slot)
        reading.value[slot] = value


@kernel
def _follow(ontology: Ontology, partition: Partition, goal: Array[Branch], reading: _Reading, new: Successor) -> None:
    """Find the partition that the reading leads to, and the slots whose value it ends by a denial."""
    new.p, new.key, new.ended = partition.p * reading.weight, partition.key, 0
    rest = reading.informed | reading.denied
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        held = goal[slot].value
        if has(reading.informed, slot):
            new.key += key_of(slot, reading.value[slot]) - key_of(slot, held)
        elif reading.value[slot] == (ontology.default[slot] if held == OPEN else held):
            new.key += key_of(slot, ANOTHER) - key_of(slot, held)
            new.ended |= bit(slot)


@kernel
def _stating(
    ontology: Ontology,
    tracker: TrackerTables,
    calendar: CodedCalendar,
    system: SystemState,
    goal: Array[Branch],
    reading: _Reading,
    holders: Ints,
    entities: Ints,
) -> float:
    """How likely a user with this goal is to state the reading's values, each given the goal and those before it."""
    if not reading.informed:
        return 1.0
    among, rest = keep_all(holders, entities), system.known & ~reading.informed & ~reading.denied
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        if goal[slot].value >= 0:
            among = keep_holders(ontology, calendar, holders, slot, goal[slot].value, entities)
    likelihood, rest = 1.0, reading.informed
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        value, held, context = reading.value[slot], goal[slot].value, context_of(system, slot)
        habits, values = tracker.contexts[context], max(1, ontology.wish_count[slot])
        having = keep_holders(ontology, calendar, holders, slot, value, entities) if value >= 0 else among
        lift, among = 1.0 if has(ontology.bounded, slot) else lift_of(having, among, values), having
        prior, gain = prior_and_gain(tracker, context, values, lift, value, value == system.said.value[slot])
        fresh = (habits.first if held == OPEN else habits.change) * prior
        restated = (1 - habits.change) * habits.restate * (prior if held == ANOTHER else 1.0 if held == value else 0.0)
        likelihood *= (fresh + restated) * gain
    return likelihood


@kernel
def _withholding(tracker: TrackerTables, system: SystemState, goal: Array[Branch], reading: _Reading) -> float:
    """The same for the slots that the reading denies, and for those that only other hypotheses speak of."""
    likelihood, rest = 1.0, system.mentioned & ~reading.informed
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        held, habits = goal[slot].value, tracker.contexts[context_of(system, slot)]
        if has(reading.denied, slot):
            likelihood *= tracker.denial_gain * (habits.change if held == reading.value[slot] else 1.0)
        else:
            spoke = habits.first if held == OPEN else habits.change + (1 - habits.change) * habits.restate
            likelihood *= 1 - spoke + spoke * tracker.miss
    return likelihood


@kernel
def _prune(
    successors: Array[Successor],
    count: int,
    readings: Array[_Reading],
    parents: Grid[Branch],
    partitions: Array[Partition],
    branches: Grid[Branch],
) -> None:
    """Make the likeliest successors the new partitions, and share out the probability of the others among them."""
    for at in range(parts.count_of(partitions)):
        partitions[at].p = 0.0
        for slot in range(branches.shape[1]):
            parents[at, slot] = branches[at, slot]
    kept, total = min(count, len(partitions)), 0.0
    for at in range(kept):
        best = parts.take_best(successors, count - at)
        partitions[at].p, partitions[at].key = best.p, best.key
        total += best.p
        reading = readings[best.reading]
        for slot in range(branches.shape[1]):
            branch, before = branches[at, slot], parents[best.parent, slot]
            branch.value, branch.grounding = before.value, before.grounding
            if has(reading.informed, slot):
                branch.value = reading.value[slot]
                branch.grounding = parts.GROUNDED if branch.value == before.value else parts.INFORMED
            elif has(best.ended, slot):
                branch.value, branch.grounding = ANOTHER, parts.DENIED
    for at in range(kept):
        partitions[at].p /= total


@kernel
def _sum_by_slot(
    ontology: Ontology,
    system: SystemState,
    slots: Array[SlotState],
    partitions: Array[Partition],
    branches: Grid[Branch],
) -> None:
    """Give each slot the belief that the partitions add up to. Where a slot is open, its default is assumed."""
    count, rest = parts.count_of(partitions), system.known
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        state = slots[slot]
        top, unstated = state.belief.value[0], 0.0
        scale(state.belief, 0.0)
        for at in range(count):
            if branches[at, slot].value == OPEN:
                unstated += partitions[at].p
            elif branches[at, slot].value != ANOTHER:
                accumulate(state.belief, branches[at, slot].value, partitions[at].p)
        assumed = unstated * DEFAULT_BELIEF * has(ontology.defaulted, slot)
        if assumed > 0:
            accumulate(state.belief, ontology.default[slot], assumed)
        state.unstated = unstated - assumed
        conclude(system, state, slot, top)
