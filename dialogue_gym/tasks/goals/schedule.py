"""The schedule task: the user asks for one free half day or interval of its calendar after another."""

from datetime import date

from dialogue_gym.acts.coded import DONTCARE
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, mask_of
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.rng import any_member, below, uniform
from dialogue_gym.domains.coded.calendar import (
    DAY_OF_MONTH,
    DAY_OF_WEEK,
    HALF_DAYS,
    MONTH,
    TIME,
    WEEK,
    CodedCalendar,
    fill_dates,
    half_days_with,
)
from dialogue_gym.tasks.goals.drawing import note_slot
from dialogue_gym.tasks.state import CodedGoal, Mind, Rules

# 28 years hold every pairing of weekday and date.
_FIRST_START = date(2010, 1, 1).toordinal()
_STARTS = date(2038, 1, 1).toordinal() - _FIRST_START

_DATE_SLOTS = (DAY_OF_WEEK, DAY_OF_MONTH, TIME, WEEK, MONTH)  # in the order in which a user has them in mind
BY_WEEKDAY = mask_of([WEEK, DAY_OF_WEEK, TIME])
BY_DATE = mask_of([MONTH, DAY_OF_MONTH, TIME])
_HALF_DAY = BY_WEEKDAY | BY_DATE
# The slots that an interval fixes: a whole day, a weekday's morning in both weeks, a week's mornings.
_INTERVALS = (_HALF_DAY & ~mask_of([TIME]), mask_of([DAY_OF_WEEK, TIME]), mask_of([WEEK, TIME]))


@kernel
def draw_calendars(rules: Rules, calendar: CodedCalendar, mind: Mind) -> None:
    """Draw the system's calendar, the user's and the first goal. One half day is free in both for certain."""
    goal = mind.goal
    calendar.start = _FIRST_START + below(goal.rng, _STARTS)
    fill_dates(calendar)
    calendar.free = goal.free = bit(below(goal.rng, HALF_DAYS))
    for half_day in range(HALF_DAYS):
        calendar.free |= bit_if(uniform(goal.rng) < rules.system_free, half_day)
        goal.free |= bit_if(uniform(goal.rng) < rules.user_free, half_day)
    for slot in _DATE_SLOTS:
        note_slot(goal, slot)
    goal.unavailable, goal.by_date = 0, uniform(goal.rng) < 0.5
    aim_at(calendar, goal, any_member(goal.rng, goal.free))


@kernel
def move_on(calendar: CodedCalendar, mind: Mind, refused: int) -> None:
    """Reject the half days that agree with the goal in the slots `refused`, and aim at the next free one."""
    goal = mind.goal
    goal.unavailable |= _like(calendar, goal.half_day, refused)
    if not goal.free & ~goal.unavailable:  # a caller's own simulator can ask for days outside its goal
        goal.unavailable = 0
    left = goal.free & ~goal.unavailable
    later = left & -bit(goal.half_day)
    before = goal.constraints
    changed = aim_at(calendar, goal, lowest(later if later else left))
    mind.stale |= changed & (mind.told | goal.constraints) | goal.constraints & ~before
    mind.told &= ~changed
    mind.grounded &= ~changed
    mind.pending = mind.pending & goal.constraints | mind.stale


@kernel
def settle_for(calendar: CodedCalendar, mind: Mind) -> None:
    """Make the half day on offer the goal. The user had asked for another, but is free then too."""
    goal = mind.goal
    goal.half_day, goal.wanted.slots = mind.entity, _HALF_DAY
    for slot in _DATE_SLOTS:
        goal.wanted.value[slot] = calendar.cells[mind.entity, slot]
    mind.fits, mind.assured = True, _HALF_DAY
    mind.wrong = mind.pending = mind.stale = 0


@kernel
def aim_at(calendar: CodedCalendar, goal: CodedGoal, half_day: int) -> int:
    """Make the half day the goal, or a free interval around it, and return the slots whose value changed."""
    fixed = _INTERVALS[below(goal.rng, len(_INTERVALS))]
    if _like(calendar, half_day, fixed) & ~(goal.free & ~goal.unavailable):
        fixed = _HALF_DAY
    changed = 0
    for slot in _DATE_SLOTS:
        value = calendar.cells[half_day, slot] if has(fixed, slot) else DONTCARE
        changed |= bit_if(value != goal.wanted.value[slot], slot)
        goal.wanted.value[slot] = value
    goal.half_day, goal.wanted.slots = half_day, fixed
    # The other way to name the day is true of the goal too, but is told only when asked for.
    goal.constraints = fixed & (BY_DATE if goal.by_date and has(fixed, MONTH) else BY_WEEKDAY)
    return changed


@kernel
def _like(calendar: CodedCalendar, half_day: int, slots: int) -> int:
    """The half days that agree with this one in `slots`."""
    alike = bit(HALF_DAYS) - 1
    while slots:
        slot = lowest(slots)
        slots ^= bit(slot)
        alike &= half_days_with(calendar, slot, calendar.cells[half_day, slot])
    return alike
