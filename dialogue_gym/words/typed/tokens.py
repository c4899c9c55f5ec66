"""A text as tokens, each with what it may stand for in the domain. The network then chooses among those options."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.numbers import with_figures
from dialogue_gym.words.prompts import OPEN
from dialogue_gym.words.text import Phrase

# The kinds of option. Fitted weights are stored under these numbers, as under those of the next three lists.
VALUE, ENTITY, TOPIC, QUANTITY, COMPARATIVE, REFERENCE, STRANGER, SLOT_WORD, FLAG, QUESTION = KINDS = range(10)
# What can be said of an option. Of a flag, WANTS is its yes and REFUSES its no.
WANTS, REFUSES, CHECKS, ASKS, WAIVES = STANCES = range(5)
RELATIONS = ("", "=", "<", "<=", ">", ">=")  # the first is a bare amount, and the second an exact one
MARKERS = (
    *("hello", "thankyou", "ack", "affirm", "negate", "reqalts", "reqmore", "repeat", "help", "restart", "bye"),
    *("indifferent", "books"),  # to what was asked; wants a booking
)
CLAUSE_ENDS = frozenset(",.?!;")
NUMERIC_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?/\d\d?(?:/\d\d(?:\d\d)?)?|\d\d?[.-]\d\d?[.-]\d{4}")

_SIGN = r"[<>]=?|->|[,.?!;-]"
_CHUNK = re.compile(
    rf"(?P<date>(?:{NUMERIC_DATE.pattern})(?!\d))|(?P<sign>(?!-\d){_SIGN})"
    r"|(?:[^\s,.?!;<>]|(?<=\d)[.,](?=\d)|(?<=[\d ][ap])\.(?=m\b))+"
)
_SPELLINGS = str.maketrans({"≤": "<=", "≥": ">=", "→": " -> ", "\u2013": " - ", "\u2014": " - ", "(": ",", ")": ","})
_LOOSE_ENDING = re.compile(r" (?=n['\u2019]t\b|['\u2019](?:s|m|d|ll|re|ve)\b)")
_RANGE_DASH = re.compile(r"(?<![\d./-])(\d[\d.:]*(?:[ap]m)?)-(?=[€$£]?\d[\d.:]*(?![\d./-]))")
_COMPOUND_ORDINAL = re.compile(r"\b([23])0[ -](first|second|third|(?:four|fif|six|seven|eigh|nin)th)\b")
_UNITS_OF_ORDINALS = ("1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th", "9th")
_STEMS_OF_ORDINALS = ("fir", "sec", "thi", "fou", "fif", "six", "sev", "eig", "nin")

Pairs = tuple[tuple[int, str], ...]  # slots by their numbers, with a value each


class Option(NamedTuple):
    """One thing that a token may stand for. Each of `readings` is a way to take it, and begins with `slot`."""

    kind: int
    slot: int
    readings: tuple[Pairs, ...] = ()
    marks: tuple[str, ...] = ()  # how well it fits; see `features.MARKS`
    size: Decimal | None = None  # where the slot's values have an order
    role: str | None = None  # in place of the slot's, as for the value "arrive by 10:00"

    @property
    def value(self) -> str | None:
        return self.readings[0][0][1] if self.readings else None


@dataclass(slots=True)
class Token:
    """Words from `start` to `end`. `settled` is what a wording of the domain's own says, which needs no weighing."""

    start: int
    end: int
    words: Phrase
    options: list[Option] = field(default_factory=list)
    shapes: tuple[str, ...] = ()  # see `features.SHAPES`
    settled: Item | None = None


class Context(NamedTuple):
    """What a reply is read against."""

    kind: int = OPEN  # of prompt
    repeated: bool = False
    questioned: tuple[int, ...] = ()
    stated: Pairs = ()
    today: int = 0  # a date's ordinal, where it is known
    offers: tuple[str, ...] = ()
    offer: int | None = None  # the row of the latest
    wishes: Act = Act()


def typed_words(text: str, lexicon: Lexicon) -> Phrase:
    """As `split_words`, but with punctuation, with numbers in figures, and with a date in figures as one word."""
    plain = " ".join(text.translate(_SPELLINGS).lower().split())
    plain = re.sub(r"\bi am\b", "im", _LOOSE_ENDING.sub("", plain))
    plain = _COMPOUND_ORDINAL.sub(_ordinal, with_figures(_RANGE_DASH.sub(r"\1 - ", plain)))
    words: list[str] = []
    for found in _CHUNK.finditer(plain):
        if not (found["date"] or found["sign"]):
            words += [found[0]] if found[0].isascii() and found[0].isalpha() else lexicon.split(found[0])
        elif found[0] not in CLAUSE_ENDS or (words and words[-1] != found[0]):
            words.append(found[0])
    return tuple(words)


def _ordinal(found: re.Match[str]) -> str:
    return found[1] + _UNITS_OF_ORDINALS[_STEMS_OF_ORDINALS.index(found[2][:3])]
