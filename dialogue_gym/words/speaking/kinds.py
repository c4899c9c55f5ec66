"""Telling what kind of thing a column holds, from its name and its values."""

import re

from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.domain import Domain, Slot
from dialogue_gym.domains.language.comparisons import without_unit
from dialogue_gym.domains.language.naming import spoken_name
from dialogue_gym.domains.sets.model import DOMAIN_SLOT
from dialogue_gym.words.grammar import Kind, speech
from dialogue_gym.words.text import split_words


def plain_name(domain: Domain, slot: Slot) -> str:
    """In lower case, without a unit or the name of a set's domain: `train-leaveAt` gives "leave at"."""
    first, _, rest = slot.name.partition("-")
    is_qualified = rest and any(other.name == DOMAIN_SLOT and first in other.values for other in domain.slots)
    return " ".join(split_words(without_unit(slot, spoken_name(rest if is_qualified else slot.name))))


def possible_kinds(domain: Domain, slot: Slot) -> list[Kind]:
    """Those that suit the column, in order. The last suits any value."""
    name, scale = plain_name(domain, slot), scale_of(slot)
    bound = scale and ("time" if scale.is_time else "amount")
    suited = [
        kind
        for kind in speech().kinds.values()
        if kind.names and kind.names.fullmatch(name) and kind.bound == bound and kind.task in (None, domain.task)
    ]
    return [*suited, speech().kinds["any"]]


def kind_of(value: str, kinds: list[Kind]) -> Kind:
    """The first that suits the value."""
    return next(kind for kind in kinds if not kind.values or kind.values.fullmatch(value.casefold()))


def thing_of(domain: Domain) -> str | None:
    """The noun for an entity, if the domain's name has a familiar one: `used_cars` gives "car"."""
    things = speech().things
    for word in reversed(split_words(re.sub(r"(?<=[a-zA-Z])(?=[A-Z][a-z])", " ", domain.name))):
        for singular in (word, word.removesuffix("s"), word.removesuffix("es")):
            if singular in things:
                return things[singular]
    return things["appointment"] if domain.traits.has_calendar else None
