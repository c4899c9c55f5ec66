"""What the reader knows of each slot, from its name and its values alone."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from dialogue_gym.acts.coded import NAME
from dialogue_gym.domains.bounds.amounts import CURRENCIES, read_amount, unit_key
from dialogue_gym.domains.bounds.meanings import END, PRICE, START, Meaning, meaning_of
from dialogue_gym.domains.bounds.scale import Scale, scale_of
from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH, MONTH
from dialogue_gym.domains.domain import Slot
from dialogue_gym.domains.language.naming import spoken_name
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, reference_to
from dialogue_gym.words.english import english
from dialogue_gym.words.numbers import PARTS_OF_THE_DAY, WEEKDAYS, iso_date
from dialogue_gym.words.terms import Terms
from dialogue_gym.words.text import split_words

# Fitted weights are stored under the places in these lists.
FORMS = ("text", "name", "topic", "flag", "number", "clock", "part", "weekday", "date", "month", "fact")
ROLES = ("start", "end", "party", "length", "price", "place")
REFERENCE_LEAD = reference_to("")
_LED_TIME = re.compile(r"([a-z ]+ )(\d\d:\d\d)")  # such as "arrive by 10:15"
_MOST_ORDERED = 2000


@dataclass(frozen=True)
class SlotProfile:
    """`sizes` puts the listed values in order, where they have one. `cues` are words that point to the slot."""

    number: int
    slot: Slot
    form: str
    role: str | None
    scale: Scale | None
    meaning: Meaning | None
    unit: str | None
    sizes: dict[str, Decimal]
    references: tuple[str, ...]
    cues: frozenset[str]

    @property
    def is_numeric(self) -> bool:
        """Whether its values are read from figures, and not looked up."""
        return self.form in ("number", "clock", "part", "date")


def profiles_of(terms: Terms) -> list[SlotProfile]:
    """By the slots' numbers."""
    return [_profile(terms, number) for number in range(len(terms.domain.slots))]


def role_in(name: str) -> str | None:
    """The part that a slot of this name plays in a sentence, if it is one of the usual ones."""
    words = split_words(spoken_name(name))
    for role, meaning in (("price", PRICE), ("start", START), ("end", END)):
        if meaning.names.occur_in(" ".join(words)):
            return role
    named = (words, *((word,) for word in words))
    return next((role for phrase in named for role in ROLES if phrase in english().roles[role]), None)


def lead_of(value: str) -> str:
    """The words before the time in a value such as "arrive by 10:15"."""
    return found[1] if (found := _LED_TIME.fullmatch(value)) else ""


def _profile(terms: Terms, number: int) -> SlotProfile:
    slot, scale = terms.domain.slots[number], scale_of(terms.domain.slots[number])
    values = slot.values if slot.constraint and not scale else ()
    references = tuple(value for value in values if value.startswith(REFERENCE_LEAD))
    form, sizes, unit = _form(terms, number, scale, [value for value in values if value not in references])
    role = "price" if unit_key(unit or "") in CURRENCIES else role_in(slot.name)
    if role in ("party", "length") and form != "number":
        role = None
    meaning = (meaning_of(slot.name, form == "clock") or (PRICE if role == "price" else None)) if scale else None
    cues = set(meaning.cues.split()) if meaning else set()
    if role in ("party", "length"):
        cues |= {word for phrase in english().roles[role] for word in (phrase[-1], phrase[-1].removesuffix("s"))}
    return SlotProfile(number, slot, form, role, scale, meaning, unit, sizes, references, frozenset(cues))


def _form(
    terms: Terms, number: int, scale: Scale | None, values: list[str]
) -> tuple[str, dict[str, Decimal], str | None]:
    domain = terms.domain
    if scale:
        return "clock" if scale.is_time else "number", {}, scale.unit
    if number in (NAME, domain.named_slot):
        return "name", {}, None
    if number in terms.flags or not values:
        return "flag" if number in terms.flags else "fact", {}, None
    if domain.slots[number].name == DOMAIN_SLOT and all(value.isidentifier() for value in values) and number == 1:
        return "topic", {}, None
    if domain.traits.has_calendar and number in (DAY_OF_MONTH, MONTH):
        return "month" if number == MONTH else "date", {}, None
    if len(values) > _MOST_ORDERED:
        return "text", {}, None
    days = [day[:3] for day in WEEKDAYS]
    if all(value.casefold() in (*WEEKDAYS, *days) for value in values):
        return "weekday", {value: Decimal(days.index(value.casefold()[:3])) for value in values}, None
    if all(value.casefold() in PARTS_OF_THE_DAY for value in values):
        return "part", {}, None
    if all(map(iso_date, values)):
        return "date", {value: Decimal(date.fromisoformat(value).toordinal()) for value in values}, None
    amounts = [read_amount(value.removeprefix(lead_of(value))) for value in values]
    found = [amount for amount in amounts if amount]
    if len(found) < len(values) or len({(amount.is_time, unit_key(amount.unit or "")) for amount in found}) > 1:
        return "text", {}, None
    sizes = {value: amount.size for value, amount in zip(values, found, strict=True)}
    return "clock" if found[0].is_time else "number", sizes, found[0].unit
