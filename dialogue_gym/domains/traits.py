"""What sets the tasks apart. Code tests these traits, and never a task's name."""

from typing import NamedTuple

from dialogue_gym.errors import unknown


class Traits(NamedTuple):
    """The ways in which a task differs from a plain search."""

    books: bool = False  # the user must accept an option, and get it booked; the last slot is `option` or `final`
    has_details: bool = False  # only some goals book, with details; a booking can be refused, or gets a reference
    has_calendar: bool = False  # the entities are half days, and the user's own calendar gives its goals
    objectives_first: bool = False  # a caller rings to ask something, and leads with that
    answers_carry_constraints: bool = False  # each answer restates the constraints that it was looked up with
    confirms_requests: bool = False  # the system has the actions `confirm_request` and `mixed`
    changes_required: bool = False  # a user may change its mind about a required slot


TASKS = {
    "search": Traits(),
    "schedule": Traits(books=True, has_calendar=True, changes_required=True),
    "book": Traits(books=True, has_details=True),
    "query": Traits(
        objectives_first=True, answers_carry_constraints=True, confirms_requests=True, changes_required=True
    ),
}


def known_task(name: str) -> str:
    """The name itself, or an error if there is no such task."""
    if name not in TASKS:
        raise unknown("task", name, TASKS)
    return name
