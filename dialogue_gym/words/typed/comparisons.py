"""Finding the bounds in typed text, such as "under 23 euros", "after 10:17" and "something cheaper"."""

import re
from decimal import Decimal
from typing import NamedTuple

from dialogue_gym.acts.act import Item
from dialogue_gym.domains.bounds.amounts import CURRENCIES, MINUTES_A_DAY, read_amount, unit_key
from dialogue_gym.domains.bounds.meanings import MEASURES, PRICE, meaning_of
from dialogue_gym.domains.bounds.scale import SIGNS, Limit, Scale, scale_of
from dialogue_gym.words.coded import A_SLOT, A_VALUE
from dialogue_gym.words.english import english
from dialogue_gym.words.numbers import BUSINESS_HOURS, with_figures
from dialogue_gym.words.terms import Terms
from dialogue_gym.words.text import split_words

Reading = tuple[Item, ...]


def _signs(by_sign: dict[str, str]) -> dict[str, str]:
    return {phrase: sign for sign, phrases in by_sign.items() for phrase in phrases.split(", ")}


_BEFORE = _signs(
    {
        "<=": "<=, ≤, at most, up to, max, maximum, within, by, before, until, till",
        ">=": ">=, ≥, at least, min, minimum, from, after, past, upwards of, starting at",
        "<": "<, under, below",
        ">": ">, over, above, beyond, exceed, exceeding, in excess of",
        "": "exactly, precisely",
    }
)
_AFTER = _signs(
    {
        "<=": "or under, or below, or before, and under, at most, at the most, at the latest, max, maximum, tops",
        ">=": "+, plus, or over, or above, or after, and up, and above, at least, at the earliest, minimum, onwards, "
        "upwards, and upwards, and over",
    }
)
_OF_TIMES = _signs({"<": "earlier, sooner, too late", ">": "later, too early"})
_OF_ANY = _signs(
    {"<": "less, fewer, lower, too many, too high, too much", ">": "more, higher, greater, too few, too low"}
)
_OF_PRICES = _signs(
    {"<": "less expensive, more affordable, too expensive, too dear, too pricey", ">": "more expensive"}
)
_TIME_WORDS = frozenset(("by", "before", "until", "till", "after", "past", "at the latest", "at the earliest"))
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}

_AMOUNT = (
    r"(?P<currency>[€$£¥₹] ?)?(?<![\w.:])(?P<figures>-?\d+(?:[.,:]\d+)*)(?!\d|[.,:]\d|st\b|nd\b|rd\b|th\b)"
    r"(?P<thousands>k\b)?(?: ?(?P<half>[ap])\.?m\b| (?P<clock>o['\u2019]?clock))?(?P<next_day> the next day)?"
)
_END = r"[€$£]?\d[\d.,:]*"
_RANGE = re.compile(
    rf"(?:(?:between|from) (?P<low>{_END})(?P<own> ?[^\W\d]+|€)?? (?:and|to|until|till) "
    rf"|(?<![\w:.-])(?P<first>{_END}) ?(?:[-\u2013]|to) ?)(?=(?P<high>(?>{_END}))(?!-)(?P<unit> ?[^\W\d]+|€)?)"
)
_NEGATION = re.compile(
    r"\b(?:not|nothing|never|cannot|(?:do|ca|wo|must|should)n['\u2019]?t)\b|\bno (?=\w+(?: \w+)? than|\w+er\b)"
)
_CLAUSE_BREAK = re.compile(r"[,;.!?]\s|\b(?:but|and|so)\b")
_CHECKING = re.compile(r"\W*(?:(?:and|so|but|ok|okay)\W+)?(?:is|does|will|would) (?:it|that|this)\b")
_ASKING = re.compile(r"\b(?:what|whats|when|how much|how many|tell me)\b(?! about)")
_UNIT = re.compile(r"[ -]?([^\W\d]+|[€$£¥₹%*])")
_LATE = re.compile(r"\b(?:afternoon|evening|tonight|night)\b")


class _Bounded(NamedTuple):
    """A slot that is searched by a bound, with the words that point to it."""

    name: str
    number: int
    scale: Scale
    signs: tuple[str, ...]
    cues: frozenset[str]
    comparatives: dict[str, str]
    is_price: bool


class Comparisons:
    """For one domain. `offer` is the row of the entity on offer, from which "cheaper" and "later" count."""

    def __init__(self, terms: Terms) -> None:
        self._terms, self._cells = terms, terms.domain.cells
        self._slots = [_bounded(terms, number) for number, slot in enumerate(terms.domain.slots) if slot.bound]
        self._comparatives = _OF_ANY | {word: sign for s in self._slots for word, sign in s.comparatives.items()}
        comparative, before, after = (_any_of(phrases) for phrases in (self._comparatives, _BEFORE, _AFTER))
        lead = rf"(?:(?P<than>{comparative}) (?:\w+ )?than|(?P<before>{before}))(?: of| is| about| around)? ?"
        alone = rf"(?<!you )(?!(?<=s )better)(?P<alone>{comparative})(?! than \W?\d)"  # not "see you later"
        self._mention = re.compile(rf"(?:{lead})?{_AMOUNT}|{alone}")
        self._trailer = re.compile(rf" ?(?:(?P<after>{after})(?! \W?\d)|or (?P<than>{comparative})(?! than))")
        others = (
            value for slot in terms.domain.slots if slot.constraint and not slot.bound for value in slot.values[:1]
        )
        self._has_other_times = any((amount := read_amount(value)) and amount.is_time for value in others)
        self.offer: int | None = None

    def split(self, text: str, asked: str | None) -> tuple[str, list[Reading]]:
        """The text without its bounds, and the equally likely ways to read those. `asked` is a slot in question."""
        if not self._slots:
            return text, [()]
        plain = _RANGE.sub(self._as_two_bounds, with_figures(text.lower()))
        kind = "confirm" if _CHECKING.match(plain) else "inform"
        readings: list[Reading] = [()]
        slots: list[str | None] = []  # those that the latest bound may belong to
        rest, at = "", 0
        for found in self._mention.finditer(plain):
            if found.start() < at:
                continue
            earlier, lead = _last_clause(plain[at : found.start()])
            goes_on = slots if plain[at : found.start()] == " & " else []
            end, choices = self._read(found, lead, kind, asked, goes_on)
            if choices:
                slots = [item.slot for item in choices]
                readings = [
                    (*items, item) for items in readings for item in choices if _fits(item, items, goes_on)
                ] or readings
                if self._negates(lead + found[0]):
                    lead = _NEGATION.sub("", lead + found[0]).removesuffix(found[0])
                rest, at, readings = f"{rest}{earlier} {self._without_cues(lead, slots)} ", end, readings[:4]
        return (rest + self._without_cues(plain[at:], slots), readings) if at else (text, readings)

    def _as_two_bounds(self, found: re.Match[str]) -> str:
        """The unit that follows a range, or its "pm", holds for both ends."""
        low, unit = found["low"] or found["first"], (found["unit"] or "").strip()
        hours = [int(re.findall(r"\d+", end)[0]) % 12 for end in (low, found["high"])]
        is_shared = self._is_unit(unit) or self._is_counted(unit) or (unit == "pm" and hours[0] <= hours[1])
        return f">= {low}{found['own'] or f' {unit}' * is_shared} & <= "

    def _negates(self, lead: str) -> bool:
        """The "not" of "not Friday after 10" belongs to the day."""
        words = split_words(lead[found.end() :]) if (found := _NEGATION.search(lead)) else None
        senses = (sense for word in words or () for sense in self._terms.senses.get((word,), ()))
        return words is not None and not any(sense.kind == A_VALUE for sense in senses)

    def _read(
        self, found: re.Match[str], lead: str, kind: str, asked: str | None, goes_on: list[str | None]
    ) -> tuple[int, list[Item]]:
        """Where a mention ends, and what it may mean. `lead` has the words of its clause that come before it."""
        text, end = found.string, found.end()
        unit = (found["currency"] or "").strip() or None
        following = _UNIT.match(text, end)
        noun = {"*": "stars"}.get(following[1], following[1]) if following else ""
        if found["figures"] and following and (self._is_unit(noun) or self._is_counted(noun)):
            unit, end = noun if self._is_unit(noun) else unit, following.end()
        elif found["figures"] and self._belongs_elsewhere(found, noun):
            return end, []
        trailer = self._trailer.match(text, end) if found["figures"] else None
        word = found["alone"] or found["than"] or found["before"] or (trailer and (trailer["after"] or trailer["than"]))
        sign = (self._comparatives | _BEFORE | _AFTER).get(word or "")
        if trailer:
            end, sign = trailer.end(), f"{sign}=" if word == trailer["than"] else sign
        is_negated = self._negates(lead + found[0])
        if is_negated and sign:
            sign = _OPPOSITE[sign[0] if word in ("before", "after", "past") else sign]
        scores = {
            slot.name: score + 1.5 * (slot.name == asked) + 3 * (slot.name in goes_on) + 0.5 * (sign in slot.signs)
            for slot in self._slots
            if (score := self._evidence(slot, found, word, unit, noun, lead, slot.name == asked)) is not None
        }
        best = [slot for slot in self._slots if slot.name in scores and scores[slot.name] == max(scores.values())]
        if found["alone"]:
            return end, [self._from_offer(slot, kind, str(sign)) for slot in best[:1]]
        if is_negated and not sign:
            return end, [Item("deny", slot.name, _value(found, slot.scale, "", unit), False) for slot in best]
        # A bare amount is a bound from the slot's own side, if it has one.
        sides = ["" if kind == "confirm" or len(slot.signs) > 1 else slot.signs[0] for slot in best]
        values = (
            _value(found, s.scale, side if sign is None else sign, unit) for s, side in zip(best, sides, strict=True)
        )
        return end, [Item(kind, slot.name, value) for slot, value in zip(best, values, strict=True)]

    def _evidence(
        self,
        slot: _Bounded,
        found: re.Match[str],
        word: str | None,
        unit: str | None,
        noun: str,
        lead: str,
        is_asked: bool,
    ) -> float | None:
        """How plainly the words point to the slot, or None where they cannot mean it."""
        scale, words = slot.scale, split_words(re.sub(r"(?:is|are) there|there (?:is|are)", "", lead))[::-1]
        distance = next((at for at, other in enumerate(words) if other in slot.cues), None)
        cue = 3.0 * (noun in slot.cues) + (0.0 if distance is None else 2 + 1 / (1 + distance))
        if word in self._comparatives and word not in _OF_ANY:
            if word not in slot.comparatives:
                return None
            cue += 2
        if found["alone"]:
            is_meant = (cue and not (scale.is_time and word in _OF_ANY)) or (slot.is_price and word == "too much")
            return cue + 0.25 * (">=" in slot.signs) if is_meant else None  # a later train is one that leaves later
        size, is_time = _size(found, scale), bool(found["half"] or found["clock"] or ":" in found["figures"])
        if size is None or (is_time and not scale.is_time) or (unit and scale.is_time):
            return None
        if unit and (_same_unit(unit, scale.unit) or _in_hours(unit, scale)):
            cue += 3
        elif unit and (unit_key(unit) in CURRENCIES) != slot.is_price:
            return None
        elif unit:
            cue += slot.is_price
        if word is None and not (cue or is_asked or (is_time and not self._has_other_times)):
            return None
        is_likely = scale.amounts[0] / 2 <= size <= 2 * scale.amounts[-1]
        return cue + is_likely + 2 * (word is not None and (word in _TIME_WORDS or word in _OF_TIMES) == scale.is_time)

    def _belongs_elsewhere(self, found: re.Match[str], noun: str) -> bool:
        """Whether the number counts something else, as in "for 3 people", or is part of a name such as "Bus 12"."""
        senses, bounded = self._terms.senses, {slot.number for slot in self._slots}
        before, own = split_words(found.string[: found.start("figures")])[-1:], split_words(found["figures"])
        phrases = [(noun,), (*own, noun), *([(*before, *own), before] if before else [])]
        slots = {
            sense.slot
            for phrase in phrases
            for sense in senses.get(phrase, ())
            if len(phrase) > 1 or sense.kind == A_SLOT
        }
        is_time = bool(found["half"] or found["clock"] or ":" in found["figures"])
        counts = noun in ("people", "persons") or (
            noun.endswith("s") and noun not in english().plain | {*_AFTER} and (noun,) not in senses
        )
        return not (is_time or found["currency"]) and (counts or bool(slots - bounded))

    def _from_offer(self, slot: _Bounded, kind: str, sign: str) -> Item:
        """Without an amount to count from, the user is told what it can say."""
        cell = -1 if self.offer is None else int(self._cells[self.offer, slot.number])
        if cell < 0 or kind == "confirm":
            return Item("help" if kind == "inform" else "request", slot.name)
        return Item(kind, slot.name, Limit(sign, slot.scale.limits[cell].size).text(slot.scale.is_time))

    def _is_unit(self, word: str) -> bool:
        is_own = any(_same_unit(word, slot.scale.unit) for slot in self._slots)
        return bool(word) and (is_own or unit_key(word) in CURRENCIES or word in MEASURES)

    def _is_counted(self, word: str) -> bool:
        return any(word in slot.cues and not slot.scale.is_time for slot in self._slots)

    def _without_cues(self, text: str, names: list[str | None]) -> str:
        """What is left of "a price of" must not be taken for a question about the price."""
        cues = {cue for slot in self._slots if slot.name in names for cue in slot.cues}
        asks = _ASKING.search(text)
        head, tail = (text[: asks.start()], text[asks.start() :]) if asks else (text, "")
        return " ".join(word for word in head.split() if word.strip(",.?!") not in cues) + " " + tail


def _bounded(terms: Terms, number: int) -> _Bounded:
    slot = terms.domain.slots[number]
    scale = scale_of(slot)
    assert scale
    is_price = unit_key(slot.unit or "") in CURRENCIES
    meaning = meaning_of(slot.name, scale.is_time) or (PRICE if is_price else None)
    names = (phrase for phrase, senses in terms.senses.items() if (A_SLOT, number) in (sense[:2] for sense in senses))
    cues = {word for phrase in names for word in phrase} - english().plain - {"kind", "kinds", "sort", "style", "types"}
    comparatives = dict(_OF_TIMES) if scale.is_time else dict(_OF_PRICES) if meaning is PRICE else {}
    if meaning:
        cues |= set(meaning.cues.split())
        comparatives |= dict.fromkeys(meaning.less.split(), "<") | dict.fromkeys(meaning.more.split(), ">")
    return _Bounded(slot.name, number, scale, SIGNS[str(slot.bound)], frozenset(cues), comparatives, meaning is PRICE)


def _any_of(phrases: dict[str, str]) -> str:
    ordered = sorted(phrases, key=len, reverse=True)
    return "|".join(rf"\b{phrase}\b" if phrase[0].isalpha() else re.escape(phrase) for phrase in ordered)


def _last_clause(text: str) -> tuple[str, str]:
    start = max((found.end() for found in _CLAUSE_BREAK.finditer(text)), default=0)
    return text[:start], text[start:]


def _fits(item: Item, items: Reading, goes_on: list[str | None]) -> bool:
    """The second end of a range belongs to the slot of the first."""
    return not goes_on or items[-1].slot == item.slot


def _same_unit(word: str, unit: str | None) -> bool:
    return unit is not None and unit_key(word) == unit_key(unit)


def _in_hours(unit: str | None, scale: Scale) -> bool:
    """Whether hours were typed for a slot of minutes."""
    return _same_unit("h", unit) and _same_unit("min", scale.unit)


def _value(found: re.Match[str], scale: Scale, sign: str, unit: str | None) -> str:
    """A unit that is not the slot's stays in the value, which then cannot be compared."""
    value = Limit(sign, (_size(found, scale) or Decimal(0)) * (60 if _in_hours(unit, scale) else 1)).text(scale.is_time)
    is_foreign = unit and scale.unit and not (_same_unit(unit, scale.unit) or _in_hours(unit, scale))
    return f"{value} {unit}" if is_foreign else value


def _size(found: re.Match[str], scale: Scale) -> Decimal | None:
    """The amount as this slot would take it. An hour without "am" or "pm" is the likelier of the two."""
    figures = found["figures"]
    if not scale.is_time:
        amount = read_amount(figures) or read_amount(figures, ",")
        return None if not amount or amount.is_time else amount.size * (1000 if found["thousands"] else 1)
    clock = figures.replace(".", ":") if re.search("[.:]", figures) else f"{figures}:00"
    if not (amount := read_amount(f"{clock} {found['half']}m" if found["half"] else clock)) or not amount.is_time:
        return None
    size, first, last = amount.size, scale.amounts[0], scale.amounts[-1]
    if found["next_day"] or (
        size + 60 < first and (found["half"] or figures[0] == "0") and size + MINUTES_A_DAY <= last + 120
    ):
        return size + MINUTES_A_DAY * (size < MINUTES_A_DAY)
    if found["half"] or figures[0] == "0" or size >= 12 * 60 or "morning" in found.string:
        return size
    is_late = (
        _LATE.search(found.string) or size + 60 < first or (figures.isdecimal() and size // 60 < BUSINESS_HOURS[0])
    )
    return size + 12 * 60 * bool(is_late)
