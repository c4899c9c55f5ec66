"""The query task: the user rings to ask something, and leads with that question."""

from dialogue_gym.compiled.bits import size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.rng import any_member
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.tasks.goals.drawing import between, draw_constraints, note_slot
from dialogue_gym.tasks.state import CodedGoal, Rules


@kernel
def draw_query(db: Database, rules: Rules, goal: CodedGoal, entity: int, known: int) -> None:
    """Draw the objectives first, so that all scenarios are equally likely, and then the constraints."""
    requests = between(goal.rng, rules.fewest_requests, rules.most_requests)
    optional = between(goal.rng, rules.fewest_constraints, rules.most_constraints)
    objectives = known & db.ontology.requestable & ~db.ontology.required
    for _ in range(min(requests, size(objectives))):
        goal.requests |= note_slot(goal, any_member(goal.rng, objectives & ~goal.requests))
    draw_constraints(db, rules, goal, entity, known, optional)
