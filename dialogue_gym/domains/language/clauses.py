"""Saying in English that an entity has a value, in a domain that has no words of its own for that."""

import re
from typing import NamedTuple

from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.domain import Slot
from dialogue_gym.domains.language.comparisons import event_in, is_plural, journey_end, spoken_value
from dialogue_gym.domains.language.naming import split_auxiliary, spoken_name, yes_and_no

_ADJECTIVE = re.compile(r"(?:[ai]ble|ed|friendly|free|less|proof|ful|ous|ive|^open|^vegan|^vegetarian|^organic)$|^in ")
_UNCOUNTED = re.compile(r"(?:s|ing|wi-?fi|internet|breakfast|bluetooth|delivery|music|food|service|alcohol)$", re.I)
# The last word of a name such as "dogs allowed", and the verb that it stands for
_VERBS = {"allowed": "allow", "permitted": "allow", "welcome": "welcome", "accepted": "accept", "included": "include"}
_VERBS |= {"provided": "provide", "served": "serve", "offered": "offer", "required": "require", "available": "has"}


class Clause(NamedTuple):
    """The predicate is said of the entity ("has a pool"), or of its `subject` ("area", "is west")."""

    predicate: str
    subject: str | None = None

    def main(self, name: str | None = None) -> str:
        """Such as "the area of Alba is west", or without a name "its area is west"."""
        if self.subject is None:
            return f"{name or 'it'} {self.predicate}"
        return f"the {self.subject} of {name} {self.predicate}" if name else f"its {self.subject} {self.predicate}"

    def relative(self) -> str:
        """Such as "whose area is west"."""
        return f"whose {self.subject} {self.predicate}" if self.subject else f"that {self.predicate}"


def says_none(value: str | None) -> bool:
    """Whether the entity has no such thing, as when its parking is `None`."""
    return value is not None and value.casefold() == "none"


def clause_for(slot: Slot, words: str, value: str | None) -> Clause | None:
    """`words` name the slot. Without a value, only a slot that says yes or no has a clause, which is that for yes."""
    if numbers := yes_and_no(slot):
        spellings = [slot.values[number].casefold() if number >= 0 else None for number in numbers]
        if value is None or value.casefold() in spellings:
            lacks = value is not None and value.casefold() == spellings[1]
            return Clause(trait_of(slot, words, lacks))
    if value is None:
        return None
    if says_none(value):
        return Clause(_trait("has", words, lacks=True))
    scale, said = scale_of(slot), spoken_value(slot, value)
    if end := journey_end(slot, words):
        return Clause(f"{end.verb} {said}")
    if scale and scale.is_time:
        said = f"at {said}" if said[:1].isdecimal() and "time" not in words else said
        if verb := event_in(words):
            return Clause(f"{verb}{'es' if verb.endswith('sh') else 's'} {said}")
    elif is_plural(words) and (said.isdecimal() or (scale and said[-1:].isdecimal() and not slot.unit)):
        return Clause(f"has {said} {words.removesuffix('s') if said.split()[-1] == '1' else words}")
    return Clause(f"{'are' if is_plural(words) else 'is'} {said}", words)


def trait_of(slot: Slot, words: str, lacks: bool) -> str:
    """What a slot that says yes or no says of an entity: "has a pool", "does not allow dogs"."""
    return _trait(split_auxiliary(spoken_name(slot.name))[0], words, lacks)


def article_for(thing: str) -> str:
    """Either "a " or "an ", or nothing for a plural and for what is not counted."""
    return "" if _UNCOUNTED.search(thing) else "an " if thing.startswith(tuple("aeiou")) else "a "


def _trait(verb: str, thing: str, lacks: bool) -> str:
    rest, _, last = thing.rpartition(" ")
    if rest and last in _VERBS and verb in ("", "is", "are", "has"):
        verb, thing = _VERBS[last], rest
    if verb in ("is", "are") or (not verb and _ADJECTIVE.search(thing)):
        return f"is {'not ' * lacks}{thing}"
    if verb not in ("", "has", "have", "with"):
        verb = verb.removesuffix("s")
        return f"does not {verb} {thing}" if lacks else f"{verb}s {thing}"
    return f"has {'no ' if lacks else article_for(thing)}{thing}"
