"""The entities of a schedule domain: the 28 half days from a start date."""

from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Annotated

from dialogue_gym.acts.kinds import HalfDaySet, Hash
from dialogue_gym.acts.transcript import Calendar, Transcript
from dialogue_gym.compiled.bits import bit_if, mask_of, members_of
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Int8, Record
from dialogue_gym.errors import InputError

DAYS = 14
HALF_DAYS = 2 * DAYS
WEEK, DAY_OF_WEEK, DAY_OF_MONTH, MONTH, TIME, BOOKING = range(1, 7)
_TIMES = ("am", "pm")


# `start` is a date's ordinal, `free` a set of half days, and `cells[half day, slot]` a value.
class CodedCalendar(Record):
    start: int
    free: HalfDaySet
    key: Hash  # decides which bookings with details are refused, and the references of the others
    cells: Annotated[Grid[Int8], HALF_DAYS, BOOKING + 1]


@kernel
def month_and_day(ordinal: int) -> tuple[int, int]:
    """Both counted from 0. In a year that begins in March the leap day comes last, so month lengths follow a line."""
    day_of_era = (ordinal + 305) % 146_097
    year = (day_of_era - day_of_era // 1_460 + day_of_era // 36_524 - day_of_era // 146_096) // 365
    day_of_year = day_of_era - (365 * year + year // 4 - year // 100)
    month = (5 * day_of_year + 2) // 153
    return (month + 2) % 12, day_of_year - (153 * month + 2) // 5


@stage
def fill_all_dates(calendars: Array[CodedCalendar]) -> None:
    """Give the half days their values, in the calendars that have a start."""
    for calendar in calendars:
        if calendar.start:
            fill_dates(calendar)


@kernel
def half_days_with(calendar: CodedCalendar, slot: int, value: int) -> int:
    """The set of half days that have this value."""
    found = 0
    for half_day in range(HALF_DAYS):
        found |= bit_if(calendar.cells[half_day, slot] == value, half_day)
    return found


@kernel
def fill_dates(calendar: CodedCalendar) -> None:
    """Weeks run from Monday, and the first is the one that holds the start date."""
    first_weekday = (calendar.start - 1) % 7
    for day in range(DAYS):
        month, day_of_month = month_and_day(calendar.start + day)
        for time in range(2):
            cells = calendar.cells[2 * day + time]
            cells[WEEK], cells[DAY_OF_WEEK] = (first_weekday + day) // 7, (first_weekday + day) % 7
            cells[DAY_OF_MONTH], cells[MONTH], cells[TIME] = day_of_month, month, time


def first_day(transcript: Transcript) -> int:
    """The ordinal of its calendar's start, or 0 where it has none."""
    return transcript.system_calendar.start.toordinal() if transcript.system_calendar else 0


def half_day_name(start: int, half_day: int) -> str:
    """Such as `2027-01-05 am`. `start` is the ordinal of the calendar's first day."""
    return f"{date.fromordinal(start + half_day // 2)} {_TIMES[half_day % 2]}"


@lru_cache(4096)
def half_day_of(start: int, name: str) -> int:
    """The inverse of `half_day_name`. A name outside the calendar is refused."""
    with suppress(ValueError):
        day, time = name.lower().split()
        half_day = 2 * (date.fromisoformat(day).toordinal() - start) + _TIMES.index(time)
        if 0 <= half_day < HALF_DAYS:
            return half_day
    first, last = half_day_name(start, 0), half_day_name(start, HALF_DAYS - 1)
    raise InputError(f"{name!r} is not a half day of this calendar, which runs from {first!r} to {last!r}")


def decode_calendar(start: int, free: int) -> Calendar:
    """From the first day's ordinal and the bit set of free half days."""
    return Calendar(date.fromordinal(start), tuple(half_day_name(start, half_day) for half_day in members_of(free)))


def encode_calendar(calendar: Calendar) -> tuple[int, int]:
    """The first day's ordinal and the bit set of free half days."""
    if not isinstance(calendar, Calendar) or not isinstance(calendar.start, date):
        raise InputError('a calendar is written as Calendar(datetime.date(2027, 1, 4), ("2027-01-05 am", ...))')
    start = calendar.start.toordinal()
    return start, mask_of(half_day_of(start, str(name)) for name in calendar.free)
