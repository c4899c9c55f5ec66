"""The ways to say numbers, dates and times."""

import re
from contextlib import suppress
from datetime import date

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth"
_CARDINAL = dict(enumerate(f"{_UNITS} seventeen eighteen nineteen".split()))
_CARDINAL |= {20: "twenty", 30: "thirty", 40: "forty", 50: "fifty", 60: "sixty", 70: "seventy", 80: "eighty"}
_CARDINAL |= {90: "ninety"}
_ORDINAL = dict(enumerate(f"{_ORDINALS} fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(), 1))
_ORDINAL |= {30: "thirtieth"}
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
PARTS_OF_THE_DAY = {
    "am": range(1, 12),
    "pm": range(12, 24),
    "morning": range(5, 12),
    "afternoon": range(12, 18),
    "evening": range(18, 22),
    "night": range(22, 24),
}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)? ?([ap]m)?", re.IGNORECASE)
_DECIMAL = re.compile(r"\d+\.\d+")
BUSINESS_HOURS = range(8, 20)  # "at 3" is in the afternoon, and "at 9" in the morning


def ordinal(number: int) -> str:
    """1st, 2nd, 11th, 21st."""
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


# Words are matched by their figures, so that "two" finds 2, and "1st" finds a value that is spelt "first".
FIGURES = {word: str(number) for number, word in _CARDINAL.items()} | {w: ordinal(n) for n, w in _ORDINAL.items()}


_WHOLE = {word: number for number, word in _CARDINAL.items()}
_TENS, _ONES = ("|".join(word for word in _WHOLE if (_WHOLE[word] >= 20) == is_tens) for is_tens in (True, False))
_SMALL = rf"(?:(?:{_TENS})(?:[ -](?:{_ONES}))?|{_ONES})\b"
_SPELT = re.compile(
    rf"\b(?:(?:{_SMALL}|a|\d+) (?:hundred|thousand|million)\b(?: (?:and )?(?=(?:{_SMALL})))?)+(?:{_SMALL})?|\b{_SMALL}"
)
_ONE_AS_A_NUMBER = re.compile(r"(?:past|quarter to|point) one\b|\bone (?:hour|and a half|point|fifteen|thirty|forty)")
_HOURS_AND_MORE = re.compile(
    r"\b(?:(\d+)|an)(?: and a half hours| ?(?:hours?|h) (?:and a half|(?:and )?(\d\d?)\b(?![:.]\d)(?: min\w*)?))"
)
_CLOCK_WORDS = re.compile(r"\b(?:a )?(half|quarter) (past|to) (\d\d?)\b")


def with_figures(text: str) -> str:
    """Lower-case text with "two hundred and five" as 205, and "half past ten" and "ten thirty" as 10:30."""

    def number(found: re.Match[str]) -> str:
        if found[0] == "one" and not _ONE_AS_A_NUMBER.search(text, max(found.start() - 11, 0), found.end() + 11):
            return found[0]  # it may be the pronoun
        total = part = 0
        for word in re.findall(r"\w+", found[0]):
            if word in ("thousand", "million"):
                total, part = total + (part or 1) * (1000 if word == "thousand" else 10**6), 0
            else:
                part = (
                    (part or 1) * 100
                    if word == "hundred"
                    else part + (int(word) if word.isdecimal() else _WHOLE.get(word, 0))
                )
        return str(total + part)

    def clock(found: re.Match[str]) -> str:
        hour, minutes = int(found[3]), 30 if found[1] == "half" else 15
        return f"{hour}:{minutes}" if found[2] == "past" else f"{hour - 1 or 12}:{60 - minutes}"

    def minutes(found: re.Match[str]) -> str:
        return f"{60 * int(found[1] or 1) + int(found[2] or 30)} minutes"

    figures = _HOURS_AND_MORE.sub(minutes, _CLOCK_WORDS.sub(clock, _SPELT.sub(number, text)))
    figures = re.sub(r"\ban hour\b", "1 hour", figures.replace("half an hour", "30 minutes"))
    figures = re.sub(
        r"(?<![\d:.,])(\d\d?) ([1-5]\d)\b(?![:.,]\d)", r"\1:\2", re.sub(r"(?<=\d) point (?=\d)", ".", figures)
    )
    return re.sub(r"\b(?:noon|midday)\b", "12:00", figures.replace("midnight", "24:00"))


def ordinal_forms(number: int) -> list[str]:
    """Such as "21st" and "twenty first"."""
    tens, units = divmod(number, 10)
    if number in _ORDINAL:
        return [ordinal(number), _ORDINAL[number]]
    return [ordinal(number), f"{_CARDINAL[10 * tens]} {_ORDINAL[units]}"] if 2 <= tens < 10 and units else []


def spoken_forms(value: str) -> list[str]:
    """Ways to say a value that is a number, a date or a time. None for any other."""
    if value.isascii() and value.isdecimal() and len(value) <= 2:
        return [value, _cardinal(int(value))]
    if day := iso_date(value):
        month = _MONTHS[day.month - 1]
        return [f"{ordinal(day.day)} of {month} {day.year}", f"{month} {ordinal(day.day)} {day.year}"]
    if time := _time(value):
        return [value, _clock_forms(*time)[0]]
    return []


def further_forms(value: str) -> list[str]:
    """Other ways in which people refer to such a value, or to a part of the day by the clock."""
    if day := iso_date(value):
        months = _MONTHS[day.month - 1], _MONTHS[day.month - 1][:3]
        days = str(day.day), *ordinal_forms(day.day)
        orders = "{0} {1}", "{0} of {1}", "{1} {0}", "{1} the {0}"
        dates = [order.format(number, month) for order in orders for number in days for month in months]
        return [*dates, *(f"{short} {day.year}" for short in dates)]
    if time := _time(value):
        return _clock_forms(*time)
    if _DECIMAL.fullmatch(value):
        return [value.rstrip("0").removesuffix("."), value.replace(".", " point ")]
    hours = PARTS_OF_THE_DAY.get(value.casefold(), ())
    forms = [form for hour in hours for minute in (0, 15, 30, 45) for form in _clock_forms(hour, minute)]
    return forms + [f"at {hour % 12 or 12}" for hour in hours if hour in BUSINESS_HOURS]


def _cardinal(number: int) -> str:
    return _CARDINAL.get(number) or f"{_CARDINAL[number - number % 10]} {_CARDINAL[number % 10]}"


def iso_date(value: str) -> date | None:
    """None for any other text."""
    if _ISO_DATE.fullmatch(value):
        with suppress(ValueError):
            return date.fromisoformat(value)
    return None


def _time(value: str) -> tuple[int, int] | None:
    if not (found := _TIME.fullmatch(value)):
        return None
    hour, half = int(found[1]), (found[3] or "").lower()
    return hour % 12 + 12 * (half == "pm") if half else hour, int(found[2])


def _clock_forms(hour: int, minute: int) -> list[str]:
    """The plainest comes first."""
    dial, half = hour % 12 or 12, "pm" if hour >= 12 else "am"
    short = [f"{dial}:{minute:02}", f"{dial}.{minute:02}", f"{dial} {minute}" if minute else f"{dial} oclock"]
    short += {15: [f"quarter past {dial}"], 30: [f"half past {dial}"], 45: [f"quarter to {dial % 12 + 1}"]}.get(
        minute, []
    )
    forms = [f"{form} {half}" for form in (short if minute else [str(dial), *short])]
    forms += [f"{hour:02}:{minute:02}", *([f"{hour}:{minute:02}"] if hour >= BUSINESS_HOURS[0] else [])]
    return forms + (short if hour in BUSINESS_HOURS else [])
