"""Reading and writing amounts: numbers with their units, and times of day."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

MINUTES_A_DAY = 24 * 60
CURRENCIES = {"€": "euro eur", "$": "dollar usd buck", "£": "pound gbp quid", "¥": "yen jpy yuan", "₹": "rupee inr"}

_SHORT_UNITS = {"min": "minute", "h": "hour hr", "km": "kilometre kilometer", "m": "metre meter", "mi": "mile"}
_SHORT_UNITS |= {"kg": "kilo kilogram", "g": "gram", "l": "litre liter", "gb": "gig gigabyte", "%": "percent"}
_TIME = re.compile(r"(\d\d?)(?:[:h]([0-5]\d)(?::00)?|(?:\.([0-5]\d))?(?= ?[ap]))(?: ?([ap])\.?m\.?)?", re.I | re.A)
_SIGNS = "".join(CURRENCIES) + "₩₽₺₪฿"
_NUMBER = re.compile(
    rf"(?P<minus>[-\u2212])?(?:(?P<before>[A-Z]{{0,2}}[{_SIGNS}]|[A-Z]{{3}}(?= )) ?)?(?P<late_minus>-)?"
    r"(?P<digits>[0-9](?:[0-9.,' ]{0,24}[0-9])?)(?: ?(?P<after>[^\s\d.,:+-](?:[^\d]{0,18})))?"
)
_WITH_A_POINT = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{2,3})*[,' ]\d{3})(?:\.\d+)?")
_WITH_AN_EXPONENT = re.compile(r"-?\d(?:\.\d{1,17})?[eE][-+]0?[01]?\d", re.A)
_SWAP_MARKS = str.maketrans(".,", ",.")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Amount(NamedTuple):
    """A number, or for a time of day its minutes since midnight."""

    size: Decimal
    unit: str | None = None
    is_time: bool = False


def read_amount(text: str, decimal: str = ".") -> Amount | None:
    """Of text such as `£1,200.50`, `12 kg`, `7:05 pm`, `25:10` or `free`. None for any other."""
    text = text if text.isascii() else "".join(str(unicodedata.decimal(char, char)) for char in text)
    if text.casefold() == "free":
        return Amount(Decimal(0))
    if _WITH_AN_EXPONENT.fullmatch(text):
        return Amount(Decimal(f"{Decimal(text).normalize():f}"))
    if time := _TIME.fullmatch(text):
        hour, half = int(time[1]), (time[4] or "").lower()
        if not (1 <= hour <= 12 if half else hour < 48):
            return None
        hour = hour % 12 + 12 * (half == "p") if half else hour
        return Amount(Decimal(60 * hour + int(time[2] or time[3] or 0)), is_time=True)
    if not (number := _NUMBER.fullmatch(text)) or (number["before"] and number["after"]):
        return None
    digits = number["digits"] if decimal == "." else number["digits"].translate(_SWAP_MARKS)
    if not _WITH_A_POINT.fullmatch(digits):
        return None
    size = Decimal(re.sub(r"[,' ]", "", digits))
    return Amount(-size if number["minus"] or number["late_minus"] else size, number["before"] or number["after"])


def decimal_mark(texts: Collection[str]) -> str | None:
    """The one by which most of a column can be read. None if all its points may as well mark thousands."""
    unread = {mark: sum(read_amount(text, mark) is None for text in texts) for mark in ".,"}
    if unread["."] != unread[","]:
        return min(unread, key=unread.__getitem__)
    numbers = (number["digits"] for text in texts if (number := _NUMBER.fullmatch(text)))
    dotted = [digits for digits in numbers if "." in digits]
    return None if dotted and all(map(_MAY_BE_THOUSANDS.fullmatch, dotted)) else "."


def unit_key(unit: str) -> str:
    """Equal for two ways of writing one unit: `€`, `EUR` and `euros`, or `star` and `Stars`."""
    key = unit.casefold().rstrip(".")
    key = key.removesuffix("s") if len(key) > 2 else key
    return next((sign for sign, names in (CURRENCIES | _SHORT_UNITS).items() if key in names.split()), key)


def is_currency_sign(unit: str) -> bool:
    """Whether it stands before its number, as `€` and `US$` do."""
    return unit[-1] in _SIGNS


def amount_text(size: Decimal, is_time: bool) -> str:
    """As acts write it: `1200.50`, `07:05`, and `25:10` for a time on the next day."""
    return "{:02}:{:02}".format(*divmod(int(size), 60)) if is_time else f"{size:f}"
