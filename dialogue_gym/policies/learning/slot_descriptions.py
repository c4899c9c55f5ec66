"""What a domain says of each slot. This is all that a network for any domain knows to tell slots apart."""

import math
from collections.abc import Mapping

from dialogue_gym.domains.bounds.scale import wished_values
from dialogue_gym.domains.domain import Domain


def describe_slots(domain: Domain, units: Mapping[str, float], goal_size: float = 2) -> dict[str, list[float]]:
    """For each slot, the features that `units` names, in those units. Stored weights depend on both."""
    optional_weight = sum(slot.weight for slot in domain.slots if slot.constraint and not slot.required) or 1
    heaviest, described = max(slot.weight for slot in domain.slots) or 1, {}
    for slot in domain.slots:
        features = {role: float(getattr(slot, role)) for role in ("constraint", "requestable", "required")}
        features |= {"default": slot.default is not None, "only_with": slot.only_with is not None}
        features["required"] += slot.name in domain.booking.details
        features["log_values"] = slot.constraint * math.log(max(1, len(wished_values(slot))))
        features["weight"] = slot.weight / heaviest
        features["chance_in_goal"] = 0 if slot.required else min(1, goal_size * slot.weight / optional_weight)
        described[slot.name] = [features[name] / unit for name, unit in units.items()]
    return described
