"""Numbers, amounts and times of day in typed words, and the value that each would be for each slot."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from dialogue_gym.domains.bounds.amounts import CURRENCIES, MINUTES_A_DAY, amount_text, read_amount, unit_key
from dialogue_gym.domains.bounds.meanings import MEASURES
from dialogue_gym.words.numbers import BUSINESS_HOURS, FIGURES, PARTS_OF_THE_DAY
from dialogue_gym.words.text import Phrase
from dialogue_gym.words.typed.dates import minutes_of
from dialogue_gym.words.typed.slots import SlotProfile, lead_of, role_in
from dialogue_gym.words.typed.tokens import QUANTITY, Option, Token

_FIGURES = re.compile(r"-?\d{1,15}(?:[.:]\d{1,6})?", re.A)
_HALVES, _NOON = ("am", "pm"), 12 * 60
_LATE = frozenset(("afternoon", "evening", "tonight", "night", "dinner"))
_EITHER_HALF = range(5, 10)  # hours that people mean as often in the morning as in the evening
_FACTORS = {("h", "min"): Decimal(60), ("km", "m"): Decimal(1000), ("m", "km"): Decimal("0.001")}
_FACTORS |= {("tb", "gb"): Decimal(1000), ("kg", "g"): Decimal(1000), ("g", "kg"): Decimal("0.001")}
_SPELT_OTHERWISE = {"myself": "1", "me": "1", "alone": "1", "couple": "2"}
_NIGHTS_A_WEEK = 7


class _Quantity(NamedTuple):
    figures: str
    thousands: bool
    unit: str | None
    half: str | None  # am or pm, as said with the figures
    hint: str | None  # or as the rest of the text suggests
    is_time: bool
    next_day: bool


def quantity_at(words: Phrase, start: int, profiles: list[SlotProfile]) -> Token | None:
    """The quantity that begins here. A unit after it stays a token of its own."""
    end = start + (words[start] in CURRENCIES and start + 1 < len(words))
    figures = _SPELT_OTHERWISE.get(words[end]) or FIGURES.get(words[end], words[end])
    if not _FIGURES.fullmatch(figures) or (
        words[end] == "me" and words[start - 1 : start] not in (("just",), ("only",))
    ):
        return None
    following = (*words[end + 1 :], "")
    next_word = following[0]
    is_time = next_word in (*_HALVES, "oclock") or ":" in figures
    unit = words[start] if end > start else None
    if not is_time and _is_unit(next_word, profiles):
        unit = next_word
    end += 1 + (next_word in (*_HALVES, "oclock", "k"))
    next_day = words[end : end + 3] == ("the", "next", "day")
    hint = "am" if "morning" in words else "pm" if _LATE.intersection(words) else None
    if next_word in ("-", "to", "and", "until", "till", "or") and following[1][:1].isdecimal():
        hint, unit = _shared_with_far_end(figures, following[1:], profiles, hint, unit)
    half = next_word if next_word in _HALVES else None
    quantity = _Quantity(figures, next_word == "k", unit, half, hint, is_time, next_day)
    options = [
        option
        for profile in profiles
        if profile.is_numeric and (words[start] not in _SPELT_OTHERWISE or profile.role == "party")
        for option in _options(quantity, profile)
    ]
    is_money = unit_key(unit or "") in CURRENCIES
    shape = "clock" if is_time else "money" if is_money else "measure" if unit else "number"
    end += 3 * next_day
    return Token(start, end, words[start:end], options, (shape,))


def part_of_day(profile: SlotProfile, minutes: Decimal) -> str | None:
    """The slot's value that holds this time, or else the nearest."""
    hour = int(minutes // 60) % 24

    def distance(value: str) -> int:
        return min(min(abs(hour - own), 24 - abs(hour - own)) for own in PARTS_OF_THE_DAY[value.casefold()])

    return min((value for value in profile.slot.values if value not in profile.references), key=distance)


def _is_unit(word: str, profiles: list[SlotProfile]) -> bool:
    key = unit_key(word)
    return key in CURRENCIES or word in MEASURES or any(p.unit and key == unit_key(p.unit) for p in profiles)


def _shared_with_far_end(
    figures: str, far: Phrase, profiles: list[SlotProfile], hint: str | None, unit: str | None
) -> tuple[str | None, str | None]:
    """The unit that follows a range, or its "pm", holds for both ends."""
    low, high = (int(re.findall(r"\d+", end)[0][:2]) % 12 for end in (figures, far[0]))
    if far[1] in _HALVES:
        return far[1] if low <= high else "am", unit
    return hint, unit or (far[1] if _is_unit(far[1], profiles) else None)


def _options(quantity: _Quantity, profile: SlotProfile) -> Iterator[Option]:
    if profile.form == "number" and not quantity.is_time:
        yield from _as_number(quantity, profile)
    elif profile.form in ("clock", "part") and not quantity.unit:
        yield from _as_time(quantity, profile)


def _as_number(quantity: _Quantity, profile: SlotProfile) -> Iterator[Option]:
    """A unit that is not the slot's stays in the value, which then cannot be compared."""
    if not (amount := read_amount(quantity.figures)):
        return
    size, marks, foreign = amount.size * (1000 if quantity.thousands else 1), [], ""
    said, own = unit_key(quantity.unit or ""), unit_key(profile.unit or "")
    if said and (said in CURRENCIES) != (profile.role == "price"):
        return
    if said and (said == own or (said, own) in _FACTORS or (said in CURRENCIES and not own)):
        size, marks = Decimal(f"{(size * _FACTORS[said, own]).normalize():f}") if said != own != "" else size, ["unit"]
    elif profile.role == "length" and said == "week":
        size, marks = size * _NIGHTS_A_WEEK, ["unit"]
    elif said and own:
        marks, foreign = ["foreign"], f" {quantity.unit}"
    yield _option(profile, size, amount_text(size, False) + foreign, marks)


def _as_time(quantity: _Quantity, profile: SlotProfile) -> Iterator[Option]:
    """An hour without "am" or "pm" is the likelier of the two."""
    if (minutes := minutes_of(quantity.figures, quantity.half)) is None:
        return
    known = (
        profile.scale.amounts
        if profile.scale
        else sorted(profile.sizes.values()) or [Decimal(0), Decimal(MINUTES_A_DAY)]
    )
    is_plain = bool(quantity.half) or quantity.figures[0] == "0" or minutes >= _NOON
    marks = []
    if quantity.next_day or (is_plain and minutes + 60 < known[0] and minutes + MINUTES_A_DAY <= known[-1] + 120):
        minutes += MINUTES_A_DAY * (minutes < MINUTES_A_DAY)
    elif not is_plain and quantity.hint != "am":
        is_early = minutes + 60 < known[0]
        is_bare = quantity.figures.isdecimal() or profile.form == "part"
        could_be_either = not (is_early or quantity.hint) and minutes + _NOON <= known[-1]
        marks = ["either"] * (is_bare and could_be_either and minutes // 60 in _EITHER_HALF)
        minutes += _NOON * bool(quantity.hint or is_early or (is_bare and minutes // 60 < BUSINESS_HOURS[0]))
    size = Decimal(minutes)
    if profile.form == "part":
        yield Option(QUANTITY, profile.number, (((profile.number, str(part_of_day(profile, size))),),), (*marks,), size)
        return
    for lead in dict.fromkeys(map(lead_of, profile.sizes)) or [""]:
        option = _option(profile, size, lead + amount_text(size, True), marks, lead)
        yield option._replace(role=role_in(lead)) if lead else option


def _option(profile: SlotProfile, size: Decimal, text: str, marks: list[str], lead: str = "") -> Option:
    known = profile.scale.amounts if profile.scale else profile.sizes.values()
    if not profile.scale and "foreign" not in marks:
        listed = [value for value, own in profile.sizes.items() if own == size and value.startswith(lead)]
        text, marks = (listed[0], marks) if listed else (text, [*marks, "unlisted"])
    is_likely = min(known) / 2 <= size <= 2 * max(known)
    return Option(
        QUANTITY, profile.number, (((profile.number, text),),), (*marks, *["unlikely"] * (not is_likely)), size
    )
