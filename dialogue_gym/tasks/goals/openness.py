"""How far a domain's goals must shrink for its callers to leave slots open as often as real callers do."""

import numpy as np

from dialogue_gym.domains.coded.database import goal_entities
from dialogue_gym.domains.domain import Domain

OPEN_SHARE = 0.385  # of the constraint slots, in the first goals of DSTC2's training calls
# A prior. Without such callers, a policy learns to wait for a second wish, and never serves someone who has only one.
EASY_GOING = 0.1


def chance_to_drop(domain: Domain) -> float:
    """The chance, for each constraint that a goal can spare, that leaves OPEN_SHARE of the optional slots open.

    It is 0 where the domain's goals leave that much open as they are, or come from a calendar.
    """
    if domain.traits.has_calendar or not len(domain.cells):
        return 0.0
    cells, names = domain.cells[goal_entities(domain)], domain.slot_names
    applies = np.tile([slot in domain.search_slots for slot in domain.slots], (len(cells), 1))
    for number, slot in enumerate(domain.slots):
        if slot.only_with:
            parent = names.index(slot.only_with[0])
            allowed = [code for code, value in enumerate(domain.slots[parent].values) if value in slot.only_with[1]]
            applies[:, number] &= np.isin(cells[:, parent], allowed)
    filled, required = applies & (cells >= 0), np.array([slot.required for slot in domain.slots])
    available, kept = filled[:, ~required].sum(1), ~filled[:, required].any(1)
    fewest, most = domain.goals.constraints
    sizes = range(fewest, most + 1)
    drawn = np.mean([np.minimum(available, size).mean() for size in sizes])
    spare = np.mean([(np.minimum(available, size) - kept).clip(0).mean() for size in sizes])
    excess = drawn - (1 - OPEN_SHARE) * applies[:, ~required].sum(1).mean()
    return float(np.clip(excess / spare, 0, 1)) if spare else 0.0
