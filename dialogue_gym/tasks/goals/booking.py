"""What a search's goal may hold besides its constraints: the entity's name, and the details of a booking."""

from dialogue_gym.acts.coded import DONTCARE
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.rng import any_member, below
from dialogue_gym.domains.coded.database import Ontology
from dialogue_gym.tasks.goals.drawing import note_slot
from dialogue_gym.tasks.state import CodedGoal


@kernel
def name_entity(ontology: Ontology, goal: CodedGoal, entity: int) -> None:
    """Want this entity by its name, in place of all but the required constraints."""
    dropped = goal.constraints & ~ontology.required
    _drop(goal, dropped)
    for index in range(goal.length, 0, -1):
        goal.order[index] = goal.order[index - 1]
    goal.order[0] = lowest(ontology.named)
    goal.length += 1
    _want(goal, lowest(ontology.named), entity)


@kernel
def draw_details(ontology: Ontology, goal: CodedGoal) -> None:
    """Want a booking, in place of any facts. Each value of a detail is as likely, whatever is free."""
    _drop(goal, goal.requests)
    rest = ontology.details
    while rest:
        slot = any_member(goal.rng, rest)
        rest ^= note_slot(goal, slot)
        _want(goal, slot, below(goal.rng, ontology.value_count[slot]))
    goal.requests = note_slot(goal, lowest(ontology.booking))


@kernel
def _want(goal: CodedGoal, slot: int, value: int) -> None:
    goal.wanted.value[slot] = value
    goal.wanted.slots |= bit(slot)
    goal.constraints |= bit(slot)


@kernel
def _drop(goal: CodedGoal, slots: int) -> None:
    length, goal.length = goal.length, 0
    for index in range(length):
        slot = goal.order[index]
        if has(slots, slot):
            goal.wanted.value[slot] = DONTCARE
        else:
            note_slot(goal, slot)
    goal.wanted.slots &= ~slots
    goal.constraints &= ~slots
    goal.requests &= ~slots
