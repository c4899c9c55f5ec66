"""A domain in figures, for someone checking that it was read as they meant."""

from typing import Any

from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.domain import EMPTY_CELL, Domain, Slot

_EXAMPLES = 4
_CHOICES = 12  # of a constraint, where two spellings of one value would hide matches


def _own_values(slot: Slot) -> tuple[str, ...]:
    return slot.values[scale.own.start : scale.own.stop] if (scale := scale_of(slot)) else slot.values


def summarise(domain: Domain) -> dict[str, Any]:
    """The counts and roles that the `domain` commands report."""
    missing = (domain.cells == EMPTY_CELL).sum(axis=0)
    if domain.traits.has_details:  # no table holds the details, the reference or the booking
        missing[-len(domain.booking.details) - 2 :] = 0
    return {
        "name": domain.name,
        "task": domain.task,
        "entities": len(domain.cells),
        "max_turns": domain.max_turns,
        "constraints": [slot.name for slot in domain.slots if slot.constraint],
        "details": list(domain.booking.details),
        "requestable": [slot.name for slot in domain.slots if slot.requestable],
        "slots": {
            slot.name: {
                "values": len(_own_values(slot)),
                "empty_cells": empty,
                "required": slot.required,
                "default": slot.default,
                "only_with": {slot.only_with[0]: list(slot.only_with[1])} if slot.only_with else None,
                "examples": list(_own_values(slot)[: _CHOICES if slot.constraint and not slot.bound else _EXAMPLES]),
                "bound": slot.bound,
                "unit": slot.unit,
            }
            for slot, empty in zip(domain.slots, missing.tolist(), strict=True)
        },
    }
