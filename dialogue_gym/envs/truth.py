"""The user's true goal and act as arrays, for `reveal` and for an own reward."""

import numpy as np

from dialogue_gym.acts.coded import MAX_USER_ITEMS, UserAct
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Array, Ints
from dialogue_gym.domains.coded.database import Database, Ontology
from dialogue_gym.domains.coded.plain import code_of, write_items
from dialogue_gym.tasks.state import Mind

WANTED, REQUESTED = range(2)  # the rows of a goal


def truth(db: Database, minds: Array[Mind], user_acts: Array[UserAct]) -> dict[str, np.ndarray]:
    """What `reveal` adds to `info`, for all rows, in the codes of domains/coded/plain.py."""
    goals = np.zeros((len(minds), 2, 1 + int(db.ontology["slot_count"])), np.int32)
    acts = np.zeros((len(minds), MAX_USER_ITEMS, 3), np.int32)
    _write(db.boxed_ontology, minds, user_acts, goals, acts)
    return {"true_goal": goals, "true_act": acts}


@stage
def _write(box: Array[Ontology], minds: Array[Mind], user_acts: Array[UserAct], goals: Ints, acts: Ints) -> None:
    """Write each row's true goal and true act as plain codes, for `reveal=True`."""
    ontology = box[0]
    for row in range(len(minds)):
        goal = minds[row].goal
        for slot in range(ontology.slot_count):
            if has(ontology.constraints, slot):
                goals[row, WANTED, 1 + slot] = code_of(goal.wanted.value[slot])
            goals[row, REQUESTED, 1 + slot] = has(goal.requests, slot)
        write_items(user_acts[row], acts[row])
