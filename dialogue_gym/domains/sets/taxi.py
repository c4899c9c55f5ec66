"""The taxi, which has no table: it is a booking whose entities are cars, and whose reference is a phone number."""

from collections.abc import Iterable

import numpy as np
from pydantic import Field

from dialogue_gym.domains.booking import STAGES
from dialogue_gym.domains.checks import check_domain
from dialogue_gym.domains.domain import (
    EMPTY_CELL,
    MAX_DETAIL_VALUES,
    NAME_SLOT,
    BookingSettings,
    Domain,
    GoalSettings,
    Slot,
)
from dialogue_gym.domains.sets.model import TAXI, TAXI_ENDS
from dialogue_gym.domains.spec import Section, Texts
from dialogue_gym.errors import InputError

_QUARTERS = [f"{minutes // 60:02}:{minutes % 60:02}" for minutes in range(0, 24 * 60, 15)]
_TIMES = tuple(f"{kind} {time}" for kind in ("leave at", "arrive by") for time in _QUARTERS)
_PHONES = tuple(f"07700900{number:03}" for number in range(1000))  # the range that Britain keeps for fiction
_TEMPLATES = {
    "name": "I can send the $name.",
    "proposal": "Shall I book a taxi $details?",
    "reserved": "I have booked a taxi $details. Look out for the $name.",
    "reference": "The driver's number is $reference.",
    "not_booked": "No taxi is booked.",
    "cancelled": "I have cancelled your taxi $details.",
    "not_cancelled": "Sorry, I could not cancel your taxi $details, so it still stands.",
    "still_booked": "Your taxi $details is still booked.",
    "request(time)": "When would you like to leave, or to arrive?",
}


class TaxiSpec(Section):
    """The `taxi` section of a set's file."""

    between: Texts
    cars: Texts = Field(default=("black saloon", "white estate", "silver hatchback"), min_length=1)


def taxi_between(places: Iterable[Domain], cars: tuple[str, ...], source: str) -> Domain:
    """Any car goes anywhere, so all that a user wants of it is a detail of the booking."""
    names = tuple({name.casefold(): name for domain in places for name in domain.slots[0].values}.values())
    if len(names) > MAX_DETAIL_VALUES:
        raise InputError(f"{source}: taxi.between: {len(names):,} places, but the limit is {MAX_DETAIL_VALUES:,}")
    details = dict.fromkeys(TAXI_ENDS, names) | {"time": _TIMES}
    slots = (
        Slot(NAME_SLOT, cars),
        *(Slot(name, values, constraint=True, weight=0.0) for name, values in details.items()),
        Slot("phone", _PHONES),
        Slot("booking", STAGES),
    )
    cells = np.full((len(cars), len(slots)), EMPTY_CELL, np.int32)
    cells[:, 0] = np.arange(len(cars))
    goals = GoalSettings(constraints=(0, 0), requests=(0, 0), no_match=0.0, changes=0, books=1.0)
    booking = BookingSettings(tuple(details), TAXI_ENDS)
    taxi = Domain(TAXI, "book", slots, cells, goals=goals, templates=_TEMPLATES, booking=booking)
    check_domain(taxi, f"{source}: taxi")
    return taxi
