"""Dates and times of day in typed words. dateutil reads them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache

from dateutil import parser

from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH, DAYS, MONTH, WEEK
from dialogue_gym.domains.domain import Domain
from dialogue_gym.words.numbers import FIGURES
from dialogue_gym.words.text import Phrase
from dialogue_gym.words.typed.slots import SlotProfile
from dialogue_gym.words.typed.tokens import NUMERIC_DATE, QUANTITY, Context, Option, Pairs, Token

_DAY = r"\d\d?(?:st|nd|rd|th)?"
_RELATIVE = re.compile(r"(?P<days>today|tomorrow|day after tomorrow)|in (?P<count>\d\d?|a) (?P<unit>day|week)s?")
_DAYS_AHEAD = {"today": 0, "tomorrow": 1, "day after tomorrow": 2}
_WEEKS_AHEAD = {("this", "week"): 0, ("next", "week"): 1, ("week", "after", "next"): 2}
_LONGEST = 4  # words
_LEAP_YEAR = 2000  # stands in where today is not known


def minutes_of(figures: str, half: str | None) -> int | None:
    """Since midnight. Timetables go on past 24:00."""
    hour, _, minute = figures.replace(".", ":").partition(":")
    if not hour.isdecimal() or len(hour) > 2 or len(minute) not in (0, 2) or int(hour) >= (48 if minute else 25):
        return None
    days, hours = divmod(int(hour), 24)
    with suppress(ValueError):
        time = parser.parse(f"{hours}:{minute or '00'} {half or ''}")
        return 60 * (24 * days + time.hour) + time.minute
    return None


def date_at(words: Phrase, start: int, domain: Domain, profiles: list[SlotProfile], context: Context) -> Token | None:
    """The date that begins here, with an option for each slot that could hold it."""
    for end in range(min(start + _LONGEST, len(words)), start, -1):
        if domain.traits.has_calendar and (ahead := _WEEKS_AHEAD.get(words[start:end])) is not None:
            value = domain.slots[WEEK].values[ahead]
            option = Option(QUANTITY, WEEK, (((WEEK, value),),), (), profiles[WEEK].sizes.get(value))
            return Token(start, end, words[start:end], [option], ("date",))
        text = " ".join([FIGURES.get(word, word) for word in words[start:end]])
        if found := _dates(text, context.today):
            options = [option for profile in profiles for option in _options(*found, text, profile, domain, context)]
            shape = "ordinal" if found[1] == "day" else "date"
            return Token(start, end, words[start:end], options, (shape,))
    return None


def may_begin_a_date(word: str) -> bool:
    """Spares most words the search."""
    return FIGURES.get(word, word)[0].isdecimal() or word in _first_words()


def day_of_calendar(figures: str, context: Context) -> Iterator[Option]:
    """For a bare number, as in answer to "which day of the month?"."""
    if figures.isdecimal() and (found := _dates(f"{figures}th", context.today)):
        day = found[0][0]
        yield Option(QUANTITY, DAY_OF_MONTH, (((DAY_OF_MONTH, str(day.day)),),), ("weak",), Decimal(day.toordinal()))


@cache
def _months() -> list[str]:
    return [name.lower() for names in parser.parserinfo.MONTHS for name in names]


@cache
def _first_words() -> frozenset[str]:
    return frozenset((*_months(), "today", "tomorrow", "day", "in", "this", "next", "week"))


@cache
def _written() -> re.Pattern[str]:
    month = f"(?:{'|'.join(_months())})"
    return re.compile(rf"(?:{_DAY} (?:of )?{month}|{month} (?:the )?{_DAY})(?: (?:19|20)\d\d)?")


@lru_cache(4096)
def _dates(text: str, today: int) -> tuple[list[date], str] | None:
    """The days that the text may mean, and how much of them it gives: a day, a month too, a year too, or a distance."""
    now = datetime.fromordinal(today) if today else datetime(_LEAP_YEAR, 1, 1)
    if found := _RELATIVE.fullmatch(text):
        count = _DAYS_AHEAD[found["days"]] if found["days"] else 1 if found["count"] == "a" else int(found["count"])
        return [now.date() + timedelta(count * (7 if found["unit"] == "week" else 1))], "distance"
    if found := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)", text, re.A):
        near = (now.date() + timedelta(days) for days in (*range(DAYS), *range(-1, -8, -1), *range(DAYS, 62)))
        return next((([day], "day") for day in near if day.day == int(found[1])), None)
    if not (NUMERIC_DATE.fullmatch(text) or _written().fullmatch(text)):
        return None
    has_year, days = bool(re.search(r"\d{4}|/.*/", text)), []
    # dateutil would apply `dayfirst` even after a year
    for day_first in (False,) if re.match(r"\d{4}", text) else (True, False):
        with suppress(ValueError, OverflowError):
            day = parser.parse(text.replace(" the ", " "), default=now, dayfirst=day_first)
            is_long_past = not has_year and day < now - timedelta(DAYS)
            days.append((day.replace(year=day.year + 1) if is_long_past else day).date())
    return (list(dict.fromkeys(days)), "year" if has_year else "month") if days else None


def _options(
    days: list[date], given: str, text: str, profile: SlotProfile, domain: Domain, context: Context
) -> Iterator[Option]:
    number, is_dated = profile.number, given == "year" or bool(context.today)
    readings: list[Pairs] = []
    size = Decimal(days[0].toordinal())
    if profile.form == "date" and domain.traits.has_calendar:
        for day in days if is_dated or given != "distance" else ():
            month = ((MONTH, domain.slots[MONTH].values[day.month - 1]),) * (given != "day")
            readings.append(((number, str(day.day)), *month))
    elif profile.form == "date" and (is_dated or given != "distance"):
        told = {"day": 8, "month": 5}.get(given, 0)  # where in an ISO date the part begins that was given
        listed = [value for day in days for value in profile.sizes if value[told:] == day.isoformat()[told:]]
        readings = [((number, value),) for value in listed[:4]]
        size = profile.sizes[listed[0]] if listed else size
    elif profile.form == "weekday" and is_dated:
        readings = [((number, v),) for day in days for v, rank in profile.sizes.items() if rank == day.weekday()]
        size = Decimal(days[0].weekday())
    elif profile.form != "date" and profile.form != "weekday" and "tomorrow" not in profile.slot.values[:9]:
        return
    if readings:
        yield Option(QUANTITY, number, tuple(readings), (), size)
    else:
        said = days[0].isoformat() if is_dated and profile.form == "date" else text
        yield Option(QUANTITY, number, (((number, said),),), ("unlisted",), size if said != text else None)
