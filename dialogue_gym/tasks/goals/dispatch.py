"""The one place where a task's traits choose among the task modules."""

from dialogue_gym.compiled.bits import lowest
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.rng import uniform
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.tasks.goals.booking import draw_details, name_entity
from dialogue_gym.tasks.goals.drawing import draw_entity, note_slot, spoil, wantable
from dialogue_gym.tasks.goals.query import draw_query
from dialogue_gym.tasks.goals.schedule import draw_calendars
from dialogue_gym.tasks.goals.search import draw_search
from dialogue_gym.tasks.state import Mind, Rules


@kernel
def draw_goal(db: Database, rules: Rules, calendar: CodedCalendar, mind: Mind) -> None:
    """Give a cleared mind its goal, and in a task with a calendar give the system its own."""
    ontology, goal = db.ontology, mind.goal
    if ontology.traits.has_calendar:
        draw_calendars(rules, calendar, mind)
    else:
        entity = draw_entity(db, rules, goal.rng)
        known = wantable(db, mind.probe, entity) & ~ontology.named
        if ontology.traits.objectives_first:
            draw_query(db, rules, goal, entity, known)
        else:
            draw_search(db, rules, goal, entity, known)
        if ontology.named and uniform(goal.rng) < rules.named:
            name_entity(ontology, goal, entity)
        elif uniform(goal.rng) < rules.no_match:
            spoil(db, calendar, mind)
    if ontology.details:
        if uniform(goal.rng) < rules.books:
            draw_details(ontology, goal)
    elif ontology.traits.books:
        goal.requests |= note_slot(goal, lowest(ontology.booking))
