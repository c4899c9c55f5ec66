"""A domain's own names for the slots, values and entities that typed labels mean."""

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT
from dialogue_gym.corpus.convlab.labels import COUNT, DETAIL, REFERENCE
from dialogue_gym.domains.bounds.scale import SIGNS, scale_of
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, NAMED_SLOT, Domain
from dialogue_gym.domains.tables.table import tidy
from dialogue_gym.reading.layouts import squeezed

OTHER_NAMES = {"train id": NAME_SLOT, COUNT: "count", REFERENCE: "reference"}
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SAME = {word: str(number) for number, word in enumerate(_NUMBERS)} | {"center": "centre", "the": "", "and": ""}
_DONTCARE = ("dontcare", "donotcare", "doesntcare", "doesnotcare", "any")
_COPY = re.compile(r" \(\d+\)$")  # tells apart the rows that share a name
_SHORT_HOUR = re.compile(r"(?<![\d:])\d:\d\d")
_NOT_KNOWN = re.compile(r"\bno(?!\s+(?:entr\w+ |admission )?(?:fee|charge|cost)$)t?\b|n't\b|\bun[a-z]{4}|\bcall", re.I)
_NO_CHARGE = re.compile(r"(?:\bno|(?:not|n't) \w+ an?) (?:entr\w+ |admission )?(?:fee|charge|cost)$|^no$|nothing", re.I)
_SUM = re.compile(r"(\d+(?:\.\d+)?) ?(?:pounds?|gbp)\b", re.I)
_LEAST_LIKENESS = 85
_LONGEST_VALUE = 200
_REMEMBERED = 2**16


class Vocabulary:
    """A value that matches nothing, or several things, stays as it was typed."""

    def __init__(self, domain: Domain) -> None:
        self.domain, self.slots = domain, {slot.name: slot for slot in domain.slots}
        self.details, self.has_rows = domain.booking.details, len(domain.cells) > 0
        self._names = {squeezed(name): name for name in self.slots}
        if domain.reference_slot is not None:
            self._names[REFERENCE] = domain.slots[domain.reference_slot].name
        if (fee := self._names.get("entrancefee")) is not None:  # labels often call it a price
            self._names.setdefault("pricerange", fee)
        self._columns = {slot.name: column for slot, column in zip(domain.slots, domain.cells.T, strict=True)}
        self._codes = {slot.name: {value: code for code, value in enumerate(slot.values)} for slot in domain.slots}
        self._keys: dict[str, dict[str, list[str]]] = {}
        self.slot, self._meant = lru_cache(_REMEMBERED)(self._slot), lru_cache(_REMEMBERED)(self._find)

    def is_searched(self, slot: str) -> bool:
        """Whether entities are looked up by it."""
        return slot in self.slots and self.slots[slot].constraint and slot not in self.details

    def value(self, slot: str, text: str) -> str:
        """As the domain spells it. An amount stays exact."""
        return self.values(slot, text)[0]

    def values(self, slot: str, text: str) -> list[str]:
        """There are several only where rows share a name."""
        return self._meant(slot, text)

    def wish(self, slot: str, text: str) -> tuple[str, str]:
        """A name becomes the constraint `named`, and an amount the bound that the slot is searched by."""
        value, own = self.value(slot, text), self.slots.get(slot)
        if own and (scale := scale_of(own)) and (limit := scale.read(value)) and not limit.sign:
            signs = SIGNS[str(own.bound)]
            value = signs[0] + value if len(signs) == 1 else value
        return NAMED_SLOT if slot == NAME_SLOT and NAMED_SLOT in self.slots else slot, value

    def fact(self, name: str | None, slot: str, text: str) -> str:
        """People shorten an address or add a word to it, and it is still the entity's. Figures must not differ."""
        value = self.value(slot, text)
        if (own := self.cell(name, slot)) is None or (self.slots[slot].constraint and self.knows(slot, value)):
            return value
        if self.slots[slot].bound:
            return value
        if own == MISSING_TEXT:
            return MISSING_TEXT if _NOT_KNOWN.search(text) else value
        if (own == "free" and _NO_CHARGE.search(text)) or _sum_in(text) == (_sum_in(own) or -1):
            return own
        said, true = _key(text), _key(own)
        short, long = sorted((said, true), key=len)
        figures = [re.sub(r"\D", "", key) for key in (short, long)]
        is_part = f" {short} " in f" {long} " and (len(short) > 3 or short.isdecimal())
        is_like = figures[0] == figures[1] and fuzz.ratio(squeezed(said), squeezed(true)) >= _LEAST_LIKENESS
        return own if is_part or is_like else value

    def cell(self, name: str | None, slot: str) -> str | None:
        """None where the database cannot tell."""
        row = self._codes[NAME_SLOT].get(name or "", len(self.domain.cells))
        if row >= len(self.domain.cells) or slot not in self.slots or slot in self.details:
            return None
        code = self._columns[slot][row]
        return MISSING_TEXT if code == EMPTY_CELL else self.slots[slot].values[code]

    def is_vague(self, slot: str, text: str) -> bool:
        """Whether it stands where an amount should, as "after lunch" does."""
        scale = scale_of(self.slots[slot]) if slot in self.slots else None
        return scale is not None and not scale.read(text) and self.value(slot, text) != DONTCARE_TEXT

    def knows(self, slot: str, value: str) -> bool:
        """Whether the slot lists the value."""
        return value in self._codes.get(slot, ())

    def matching(self, wanted: list[tuple[str, str]]) -> list[str]:
        """The names of the entities that have all these values. Slots that the table lacks are passed over."""
        fits = np.ones(len(self.domain.cells), bool)
        for slot, value in wanted:
            if slot in self.slots and slot not in self.details and value != DONTCARE_TEXT:
                fits &= self._having(slot, value)
        return [self.domain.slots[0].values[row] for row in np.flatnonzero(fits).tolist()]

    def _having(self, slot: str, value: str) -> NDArray[np.bool_]:
        column = self._columns[slot]
        if (scale := scale_of(self.slots[slot])) and (limit := scale.read(value)):
            span = scale.span(limit)
            return (column >= span.start) & (column < span.stop)
        return column == self._codes[slot].get(value, len(self.slots[slot].values))

    def _slot(self, own: str) -> str:
        spellings = own, own.removeprefix(DETAIL), OTHER_NAMES.get(own, own)
        return next((self._names[key] for key in map(squeezed, spellings) if key in self._names), spellings[-1])

    def _find(self, slot: str, text: str) -> list[str]:
        text, own = tidy(text), self.slots.get(slot)
        if squeezed(text) in _DONTCARE:
            return [DONTCARE_TEXT]
        if own is None or len(text) > _LONGEST_VALUE or slot == self._names.get(REFERENCE):
            return [text]
        if scale := scale_of(own):
            return [scale.spelt(text)]
        if set(own.values) == {"yes", "no"} and text.lower() == "free":
            return ["yes"]
        if slot not in self._keys:
            self._keys[slot] = defaultdict(list)
            for value in own.values:
                self._keys[slot][_key(_COPY.sub("", value))].append(value)
        known, key = self._keys[slot], _key(text)
        is_loose = self.has_rows and (own.constraint or slot == NAME_SLOT)
        found = [key] if key in known else _near(key, list(known), is_loose, slot == NAME_SLOT or len(known) > 200)
        return known[found[0]] if len(found) == 1 else [_with_full_hours(text)]


def _sum_in(text: str) -> float | None:
    return float(found[1]) if (found := _SUM.search(text)) else None


def _with_full_hours(text: str) -> str:
    return _SHORT_HOUR.sub(lambda time: "0" + time[0], text)


def _key(text: str) -> str:
    """Its words, in lower case and without punctuation."""
    text = _with_full_hours(re.sub(r" ?['\u2019] ?", "", text.casefold()))
    return " ".join(filter(None, (_SAME.get(word, word) for word in re.findall(r"\w+", text))))


def _near(key: str, known: list[str], is_loose: bool, may_be_cut: bool) -> list[str]:
    """The same but for spaces, or else a slip of the pen away, or else with words added or left out."""
    whole = key.replace(" ", "")
    found = [other for other in known if other.replace(" ", "") == whole]
    if found or not is_loose or not whole:
        return found
    figures = re.findall(r"\d+", key)
    known = [other for other in known if not figures or re.findall(r"\d+", other) in (figures, [])]
    slips = [other for other in known if fuzz.ratio(whole, other.replace(" ", "")) >= _LEAST_LIKENESS]
    slips = [other for other in slips if len(whole) > 5 and other[0] == key[0] and other[:5] != "north" != key[:5]]
    longer = [other for other in known if other and re.search(rf"\b{re.escape(other)}(s|ly|ern)?\b", key)]
    shorter = [other for other in known if f" {key} " in f" {other} "] if may_be_cut else []
    return slips or shorter or longer
