"""Comparing what the system said with the goal and the database. The user and the scorer both go by these."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NONE, UNKNOWN
from dialogue_gym.compiled.bits import bit, bit_if, lowest
from dialogue_gym.compiled.jit import Record, kernel
from dialogue_gym.domains.coded.database import Database, find
from dialogue_gym.tasks.goals.drawing import copy_goal


@kernel
def conflicts(db: Database, mind: Record, slots: int) -> int:
    """Those of the slots that the system gave another value than the goal's. A default is right for a dontcare."""
    wrong, rest = 0, slots & db.ontology.constraints
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        said, wanted = mind.heard.value[slot], mind.goal.wanted.value[slot]
        if said == UNKNOWN or wanted == UNKNOWN:
            mind.unsure |= bit(slot)
        elif said != wanted:
            harmless = wanted == DONTCARE and said == db.ontology.default[slot] and mind.heard.name != NONE
            wrong |= bit_if(not harmless, slot)
    return wrong


@kernel
def carried(db: Database, mind: Record) -> int:
    """The slots that an answer gives as its constraints: all that could be, but for those that the user asks about."""
    return mind.heard.shown & db.ontology.constraints & (mind.goal.wanted.slots | ~mind.goal.requests)


@kernel
def left_out(db: Database, mind: Record, was_right: bool) -> int:
    """The goal's constraints that an answer lacks. One that carries none may follow up a lookup that `was_right`."""
    follows_up = was_right and not mind.new_entity and not carried(db, mind)
    return 0 if follows_up else mind.goal.wanted.slots & (~mind.heard.shown | mind.unsure)


@kernel
def aim_probe(db: Database, mind: Record) -> None:
    """Make `mind.probe` the goal's constraints that a "nothing matches" names."""
    copy_goal(db, mind)
    mind.probe.slots &= mind.heard.shown & ~mind.unsure


@kernel
def something_matches(db: Database, calendar: Record, mind: Record, act: Record) -> bool:
    """Whether an entity meets `mind.probe`, other than those that the act excepts with `name!=`."""
    found, start = mind.found[:1], 0
    while find(db, calendar, mind.probe, start, found):
        if not _excepts(act, found[0]):
            return True
        start = found[0] + 1
    return False


@kernel
def _excepts(act: Record, entity: int) -> bool:
    excepted = False
    for index in range(act.count):
        item = act.items[index]
        excepted |= item.type == coded.DENY and item.slot == NAME and item.value == entity
    return excepted
