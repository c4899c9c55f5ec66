"""The search task: the user looks for an entity, and then asks about it."""

from dialogue_gym.compiled.jit import kernel
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.tasks.goals.drawing import between, draw_constraints, draw_slots
from dialogue_gym.tasks.state import CodedGoal, Rules


@kernel
def draw_search(db: Database, rules: Rules, goal: CodedGoal, entity: int, known: int) -> None:
    """Draw constraints from the entity's `known` slots, and then requests from those that are left."""
    requests = between(goal.rng, rules.fewest_requests, rules.most_requests)
    optional = between(goal.rng, rules.fewest_constraints, rules.most_constraints)
    draw_constraints(db, rules, goal, entity, known, optional)
    goal.requests = draw_slots(db.ontology, goal, known & db.ontology.requestable & ~goal.constraints, requests)
