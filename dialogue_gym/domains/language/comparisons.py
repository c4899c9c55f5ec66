"""Saying amounts and bounds in English, with their units."""

import re
from typing import NamedTuple

from dialogue_gym.domains.bounds.amounts import MINUTES_A_DAY, amount_text, is_currency_sign, unit_key
from dialogue_gym.domains.bounds.scale import Limit, Scale, scale_of
from dialogue_gym.domains.domain import Slot

_OF_AMOUNTS = {"": "{}", "<=": "at most {}", ">=": "at least {}", "<": "less than {}", ">": "more than {}"}
_OF_TIMES = {"": "{}", "<=": "{} or earlier", ">=": "{} or later", "<": "before {}", ">": "after {}"}
_EVENT = re.compile(r"(leave|depart|arrive|start|begin|end|finish|open|close)(?:e?s)?(?: (?:at|by))?")
_PLURAL = re.compile(r"[^siu]s$")


class JourneyEnd(NamedTuple):
    """How to speak of a slot that says where a journey begins or ends."""

    verb: str
    question: str


_FROM, _TO = JourneyEnd("goes from", "Where are you leaving from?"), JourneyEnd("goes to", "Where are you going?")
_ENDS = {"departure": _FROM, "origin": _FROM, "destination": _TO}


def journey_end(slot: Slot, words: str) -> JourneyEnd | None:
    """`words` name the slot. A departure can also be a time, and an origin is a place only if users must give it."""
    is_place = slot.required and not slot.bound and not any(value[:1].isdecimal() for value in slot.values[:1])
    return _ENDS.get(words) if is_place else None


def is_plural(words: str) -> bool:
    """Whether a slot's name is one of things that are counted, such as "stars"."""
    return bool(_PLURAL.search(words)) and " of " not in words


def without_unit(slot: Slot, words: str) -> str:
    """A slot's spoken name without the unit that ends it: "price eur" gives "price"."""
    name, _, last = words.rpartition(" ")
    return name if name and slot.unit and unit_key(last.strip("()")) == unit_key(slot.unit) else words


def event_in(words: str) -> str | None:
    """The verb of a slot of times that is named by one: "leaves" and "leave at" give "leave"."""
    return found[1] if (found := _EVENT.fullmatch(words)) else None


def spoken_value(slot: Slot, value: str) -> str:
    """`<=20` is "at most €20". In a slot without a bound, a value stays as it is."""
    if (scale := scale_of(slot)) and (limit := scale.read(value)):
        return (_OF_TIMES if scale.is_time else _OF_AMOUNTS)[limit.sign].format(spoken_amount(scale, limit))
    return value


def spoken_amount(scale: Scale, limit: Limit) -> str:
    """Without its sign: "€4.50", "12 km", or "01:05 the next day"."""
    size, unit = limit.size, scale.unit
    if scale.is_time:
        return amount_text(size % MINUTES_A_DAY, True) + " the next day" * (size >= MINUTES_A_DAY)
    figures = f"{size:,f}" if size >= 10_000 or (unit and size >= 1000) else f"{size:f}"  # a year has no comma
    if unit and is_currency_sign(unit):
        return unit + (f"{size:,.2f}" if size.as_tuple().exponent == -1 else figures)
    if unit and size == 1 and len(unit) > 3 and is_plural(unit):
        unit = unit.removesuffix("es" if unit.endswith("ches") else "s")
    return figures if unit is None else f"{figures}{' ' * unit[0].isalpha()}{unit}"


def question_for(slot: Slot, words: str) -> str | None:
    """How to ask for a bound, a number or the end of a journey. `words` name the slot."""
    if end := journey_end(slot, words):
        return end.question
    if not (scale := scale_of(slot)):
        is_count = is_plural(words) and slot.weight and all(map(str.isdecimal, slot.values))
        return f"How many {words} would you like?" if is_count else None
    if scale.is_time and (verb := event_in(words)):
        return f"When should it {verb}?"
    if is_plural(words) and not scale.is_time:
        return f"How many {words} would you like?"
    extremes = {"at_most": ("highest", "latest"), "at_least": ("lowest", "earliest")}.get(str(slot.bound))
    return extremes and f"What is the {extremes[scale.is_time]} {words} that would suit you?"
