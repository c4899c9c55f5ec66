"""Goals that are given and not drawn: by the caller for a new dialogue, or by a corpus that is replayed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np

from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, UNKNOWN
from dialogue_gym.acts.kinds import MAX_SLOTS, Count, Flag, HalfDaySet, SlotSet, Value
from dialogue_gym.acts.transcript import Goal, Transcript
from dialogue_gym.compiled.bits import bit, bit_if, lowest, mask_of
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Int8, Record, allocate
from dialogue_gym.compiled.rng import any_member
from dialogue_gym.domains.coded.calendar import (
    HALF_DAYS,
    TIME,
    CodedCalendar,
    encode_calendar,
    fill_dates,
    half_day_name,
    half_days_with,
)
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.tasks.goals.drawing import note_slot
from dialogue_gym.tasks.goals.schedule import BY_DATE, BY_WEEKDAY, aim_at
from dialogue_gym.tasks.state import CodedGoal


class GivenGoal(Record):
    given: Flag  # where it is off, the goal is drawn
    requests: SlotSet
    length: Count
    order: Annotated[Array[Int8], MAX_SLOTS]  # of constraints and requests
    value: Annotated[Array[Value], MAX_SLOTS]  # DONTCARE in every other slot
    # The user's calendar, in a task that has one
    start: Count
    free: HalfDaySet
    meant: HalfDaySet  # those that the constraints describe; none where there are no constraints


def encode_goal(codec: Codec, goal: Goal, given: GivenGoal) -> None:
    """As a corpus gives it: a required slot that the goal leaves out is wanted all the same, with an unknown value."""
    domain = codec.domain
    values = {number: UNKNOWN for number, slot in enumerate(domain.slots) if slot.required}
    for name, text in goal.constraints.items():
        if (slot := codec.wish_slot(name)) != NO_SLOT and domain.slots[slot].constraint:
            values.pop(slot, None)
            values[slot] = codec.value_number(slot, text)
    requests = [slot for slot in map(codec.slot_number, goal.requests) if slot > NAME]  # any offer gives the name
    books = not domain.traits.has_details or any(domain.slots[slot].name in domain.booking.details for slot in values)
    requests += [domain.booking_slot] if books and domain.booking_slot is not None else []
    order = list(dict.fromkeys([*values, *requests]))
    given["given"], given["requests"], given["length"], given["value"] = True, mask_of(requests), len(order), DONTCARE
    given["order"][: len(order)] = order
    given["value"][list(values)] = list(values.values())


def listed_goals(goals: Iterable[Goal | Transcript]) -> list[Goal]:
    """The goals of a list or a corpus. A transcript gives the one that its user began with."""
    if isinstance(goals, str | Mapping) or not isinstance(goals, Iterable):
        raise InputError(f"goals must be a list of goals, or a Corpus, not a {type(goals).__name__}")
    if not (listed := [_goal_of(goal) for goal in goals]):
        raise InputError("goals is empty")
    return listed


def playable_goals(codec: Codec, goals: Sequence[Goal | None]) -> Array[GivenGoal]:
    """Goals that a simulated user can pursue, or an error. None stands for a goal that is to be drawn."""
    encoded = allocate(GivenGoal, len(goals))
    encode_each(goals, encoded, partial(encode_playable, codec))
    return encoded


def encode_each(goals: Sequence[Goal | None], records: Array[Any], encode: Callable[[Any, Any], None]) -> None:
    """An error says which goal it is about."""
    for number, (goal, given) in enumerate(zip(goals, records, strict=True)):
        try:
            if goal is not None:
                encode(goal, given)
        except InputError as error:
            raise InputError(f"goal {number}: {error}" if len(goals) > 1 else f"goal: {error}") from None


@kernel
def adopt_goal(given: GivenGoal, goal: CodedGoal) -> None:
    """Make the given constraints and requests the goal's, in place of any that it has."""
    goal.wanted.slots = goal.constraints = goal.length = 0
    for slot in range(MAX_SLOTS):
        goal.wanted.value[slot] = given.value[slot]
    for index in range(given.length):
        slot = lowest(note_slot(goal, given.order[index]))
        goal.wanted.slots |= bit_if(given.value[slot] >= 0, slot)
        goal.constraints |= bit_if(given.value[slot] != DONTCARE, slot)
    goal.requests = given.requests


@kernel
def give_goal(db: Database, calendar: CodedCalendar, goal: CodedGoal, given: GivenGoal) -> None:
    """Replace a goal that has just been drawn. The system keeps its free half days, and gains one if it needs to."""
    given.given = False
    if not db.ontology.traits.has_calendar:
        adopt_goal(given, goal)
        return
    calendar.start, goal.free = given.start, given.free
    fill_dates(calendar)
    if not calendar.free & goal.free:
        calendar.free |= bit(any_member(goal.rng, goal.free))
    if not given.meant:
        aim_at(calendar, goal, any_member(goal.rng, goal.free))
        return
    goal.half_day, goal.wanted.slots = lowest(given.meant), 0
    for slot in range(db.ontology.slot_count):
        goal.wanted.value[slot] = given.value[slot]
        goal.wanted.slots |= bit_if(given.value[slot] >= 0, slot)
    named_both_ways = not (BY_DATE | BY_WEEKDAY) & ~bit(TIME) & ~goal.wanted.slots
    told = (BY_DATE if goal.by_date else BY_WEEKDAY) if named_both_ways else goal.wanted.slots
    goal.constraints = goal.wanted.slots & told


def _goal_of(given: Any) -> Any:
    if not isinstance(given, Transcript):
        return given
    if (goal := given.first_goal or given.goal) is None:
        raise InputError(f"dialogue {given.id} has no goal; `GoalInference` can infer one from its acts")
    return goal


def check_form(goal: Any) -> None:
    """That it is a `Goal` of text, whatever the domain."""
    if not isinstance(goal, Goal) or not isinstance(goal.constraints, Mapping) or isinstance(goal.requests, str):
        raise InputError(f'a goal is written as Goal({{"slot": "value"}}, ("slot",)), not {goal!r}')
    if strange := [
        x for x in (*goal.constraints, *goal.constraints.values(), *goal.requests) if not isinstance(x, str)
    ]:
        raise InputError(f"slots and values are text, and {strange[0]!r} is not")


def encode_playable(codec: Codec, goal: Any, given: GivenGoal) -> None:
    """One goal that a simulated user can pursue, or an error."""
    domain = codec.domain
    check_form(goal)
    for name in goal.constraints:
        if not domain.slots[codec.wish_slot(name)].constraint:
            raise unknown("constraint slot", name, (slot.name for slot in domain.slots if slot.constraint))
    for name in goal.requests:
        number = codec.slot_number(name)
        if number not in (NAME, domain.booking_slot) and not domain.slots[number].requestable:
            raise unknown("requestable slot", name, (slot.name for slot in domain.slots if slot.requestable))
    encode_goal(codec, goal, given)
    if domain.traits.has_calendar:
        return _encode_calendar(goal, given)
    if goal.calendar is not None:
        raise InputError(f"it has a calendar, and the domain {domain.name!r} has none")
    lacking = [name for name in domain.booking.details if given["value"][codec.slot_number(name)] < 0]
    if 0 < len(lacking) < len(domain.booking.details):
        raise InputError(f"a goal that books needs a value for every detail, and {lacking[0]} has none")
    for slot, value in zip(domain.slots, given["value"].tolist(), strict=False):
        if slot.required and value < 0:
            raise InputError(f"{slot.name} is a required slot, so it needs a value, such as {slot.values[0]!r}")
        if value == UNKNOWN:
            raise InputError(f"a user cannot want an empty cell, as it does for {slot.name}")
        if slot.only_with and value >= 0:
            parent, allowed = codec.slot_number(slot.only_with[0]), slot.only_with[1]
            wanted = codec.value_text(parent, given["value"][parent])
            if given["value"][parent] >= 0 and wanted not in allowed:
                where = f"{slot.only_with[0]} is {' or '.join(allowed)}"
                raise InputError(f"{slot.name} applies only where {where}, and the goal wants {wanted}")


def _encode_calendar(goal: Goal, given: GivenGoal) -> None:
    if goal.calendar is None or not goal.calendar.free:
        raise InputError("in this domain it needs the user's calendar, with a free half day: Goal(calendar=Calendar())")
    start, free = given["start"], given["free"] = encode_calendar(goal.calendar)
    if (given["value"] == DONTCARE).all():
        return
    given["meant"] = meant = _half_days_meant(given["value"].copy(), start, allocate(CodedCalendar, 1))
    if not meant:
        raise InputError("its constraints describe no half day of its calendar")
    if busy := meant & ~free:
        raise InputError(f"its constraints take in {half_day_name(start, lowest(busy))}, when the user is not free")


@stage
def _half_days_meant(values: np.ndarray, start: int, calendars: Array[CodedCalendar]) -> int:
    """The bit set of the half days that have all these values, in a calendar that begins on `start`."""
    calendar, found = calendars[0], bit(HALF_DAYS) - 1
    calendar.start = start
    fill_dates(calendar)
    for slot in range(calendar.cells.shape[1]):
        if values[slot] != DONTCARE:
            found &= half_days_with(calendar, slot, values[slot])
    return found
