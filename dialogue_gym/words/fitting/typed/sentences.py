"""Labelled turns in an invented domain, from the patterns of patterns.yaml."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from dialogue_gym.acts.coded import NAME, REQUEST
from dialogue_gym.domains.bounds.amounts import CURRENCIES
from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH
from dialogue_gym.reading.yaml_files import read_yaml
from dialogue_gym.words import prompts
from dialogue_gym.words.coded import A_FLAG, A_SLOT, A_VALUE, AN_ITEM
from dialogue_gym.words.english import english
from dialogue_gym.words.fitting.typed.labels import Label, Lesson
from dialogue_gym.words.fitting.typed.tables import TODAY, Column, Table, made_up_name, made_up_word
from dialogue_gym.words.numbers import ordinal, ordinal_forms, spoken_forms
from dialogue_gym.words.text import split_words
from dialogue_gym.words.typed.slots import REFERENCE_LEAD
from dialogue_gym.words.typed.spotter import Spotter
from dialogue_gym.words.typed.tokens import ASKS, CHECKS, MARKERS, REFUSES, RELATIONS, WAIVES, WANTS, Context
from dialogue_gym.words.typed.vectors import all_words

_PART = re.compile(r"\$(\w+(?:\.\w+)?)(?::([-+?!~0]))?(?:@(\w+))?|\[([^\]]+)\]|[()|]|[^\s$\[()|]+")
_STANCES = {"+": WANTS, "-": REFUSES, "?": CHECKS, "!": ASKS, "~": WAIVES, "0": None}
_TURNS = {"open": (prompts.OPEN, 26), "asking": (prompts.ASKING, 22), "checking": (prompts.CHECKING, 7)}
_TURNS |= {"choosing": (prompts.CHOOSING, 2), "offering": (prompts.OFFERING, 21), "proposing": (prompts.PROPOSING, 8)}
_TURNS |= {"no_match": (prompts.NO_MATCH, 5), "inviting": (prompts.INVITING, 9)}
_NOT_WISHED = frozenset(("name", "topic", "fact", "reference"))
_HOURS = {
    "morning": (8, 12),
    "am": (8, 12),
    "afternoon": (13, 18),
    "pm": (13, 18),
    "evening": (18, 22),
    "night": (22, 24),
}
_LACKING, _TRIES = 0.09, 5

# A pattern is a list of words, of tags as one-item tuples, of calls as three-item tuples, and of lists of patterns.
_Pattern = list["str | tuple[str] | tuple[str, str, str] | list[_Pattern]"]


class _Unfit(Exception):
    """The pattern needs what this domain or this slot lacks."""


@dataclass(frozen=True)
class _Hand:
    """The slot that a pattern is about, one of its values, and what is said of that."""

    column: Column | None = None
    value: str = ""
    stance: int | None = None


@cache
def rules() -> dict[str, list[_Pattern]]:
    """A pattern is listed as often as its weight says."""
    parsed: dict[str, list[_Pattern]] = {}
    for name, lines in read_yaml(Path(__file__).with_name("patterns.yaml")).items():
        weighted = (re.fullmatch(r"(?:(\d+)\* ?)?(.*)", line) for line in lines.splitlines())
        parsed[name] = [pattern for found in weighted if found for pattern in [_parse(found[2])] * int(found[1] or 1)]
    return parsed


def pattern_words() -> set[str]:
    """All that the patterns spell out."""

    def words(pattern: _Pattern) -> set[str]:
        spelt = {word for part in pattern if isinstance(part, str) for word in split_words(part) or [part]}
        return spelt.union(*(words(option) for part in pattern if isinstance(part, list) for option in part))

    return set().union(*(words(pattern) for patterns in rules().values() for pattern in patterns))


def _parse(line: str) -> _Pattern:
    open_choices: list[list[_Pattern]] = [[[]]]
    for found in _PART.finditer(line):
        if found[0] == "(":
            open_choices.append([[]])
        elif found[0] == "|":
            open_choices[-1].append([])
        else:
            call = (found[1], found[2], found[3]) if found[1] else (found[4],) if found[4] else found[0]
            part = open_choices.pop() if found[0] == ")" else call
            open_choices[-1][-1].append(part)
    (choice,) = open_choices
    return choice[0]


class Writer:
    """Writes turns in one domain."""

    def __init__(self, table: Table, spotter: Spotter, rng: Random) -> None:
        self._table, self._spotter, self._rng, domain = table, spotter, rng, table.domain
        self._numbers = {name: number for number, name in enumerate(domain.slot_names)}
        self._wished = [column for column in table.columns if column.styles and column.styles[0] not in _NOT_WISHED]
        holds = {"calendar": domain.traits.has_calendar, "details": domain.traits.has_details}
        holds["today"] = any("day" in column.styles for column in table.columns)
        self._traits = {style for c in table.columns for style in c.styles} | {k for k, is_so in holds.items() if is_so}
        self._phrases: dict[tuple[int, int, int], list[str]] = {}
        for phrase, senses in spotter.lexicon.terms.senses.items():
            for sense in (sense for sense in senses if sense.kind != AN_ITEM or sense.type == REQUEST):
                kind = A_SLOT if sense.kind == A_FLAG else sense.kind
                self._phrases.setdefault((kind, sense.slot, sense.value if kind == A_VALUE else 0), []).append(
                    " ".join(phrase)
                )
        self._words: list[str] = []
        self._labels: list[Label] = []
        self._markers: list[str] = []
        self._used: list[tuple[str, str]] = []
        self._relation, self._context, self._topic = "", Context(), table.topic
        self._topics = next((column.slot.values for column in table.columns if "topic" in column.styles), ())
        self._asked = self._stated = _Hand()

    def lesson(self) -> Lesson:
        """A system turn at random, and a reply to it."""
        rng = self._rng
        while True:
            rule = rng.choices(list(_TURNS), [weight for _, weight in _TURNS.values()])[0]
            if rule == "proposing" and not self._table.domain.traits.books:
                continue
            self._words, self._labels, self._markers, self._used = [], [], [], []
            # Each domain of a set reads every text, so also those that turn to another.
            self._topic = rng.choice(self._topics) if self._topics and rng.random() < 0.4 else self._table.topic
            self._prompt(_TURNS[rule][0])
            try:
                self._call(rule, _Hand())
            except _Unfit:
                continue
            if any(map(str.isalnum, text := self._typed())):
                markers = {marker: float(marker in self._markers) for marker in MARKERS}
                return Lesson(text, self._context, self._labels, markers)

    def _prompt(self, kind: int) -> None:
        rng = self._rng
        shown = [
            self._in_hand(column) for column in rng.sample(self._wished, min(rng.randint(1, 3), len(self._wished)))
        ]
        is_question = kind in (prompts.ASKING, prompts.CHECKING, prompts.CHOOSING)
        self._asked, self._stated = shown[0], shown[0]
        stated = shown[kind == prompts.ASKING :] if kind not in (prompts.OPEN, prompts.INVITING) else []
        stated = stated[: rng.choice((0, 1, 1, 3) if kind == prompts.ASKING else (1, 3))]
        questioned = shown[: 1 + (kind == prompts.ASKING and not stated and rng.random() < 0.2)] * is_question
        has_today = "calendar" in self._traits or rng.random() < 0.5
        self._context = Context(
            kind,
            rng.random() < 0.03,
            tuple(map(self._slot, questioned)),
            tuple((self._slot(hand), hand.value) for hand in stated),
            TODAY.toordinal() * has_today,
            tuple(f"{TODAY + timedelta(day)} am" if "calendar" in self._traits else f"x{day}" for day in range(3)),
        )
        self._used = []

    def _typed(self) -> str:
        """With the slips and the habits of different typists, and of recognisers."""
        rng, words = self._rng, self._words
        if words and rng.random() < 0.08:
            at = rng.randrange(len(words))
            if len(word := words[at]) > 5 and word.isalpha():
                cut = rng.randrange(1, len(word) - 1)
                words[at] = word[:cut] + word[cut + 1 :]
                self._labels = [
                    label._replace(said=words[at]) if label.said == word else label for label in self._labels
                ]
        text = " ".join(words).strip(" ,.") + rng.choice(("", "", ".", ".", "!") if "?" not in words[-1:] else ("",))
        if re.match(r"(can|could|do|does|is|are|what|how|would|where|which) ", text) and rng.random() < 0.6:
            text = text.rstrip(".!?") + "?"
        if rng.random() < 0.25:
            text = re.sub(r"[,.?!;](?!\d)", " ", text)
        return text.lower() if rng.random() < 0.4 else text

    def _call(self, name: str, hand: _Hand) -> None:
        special: Callable[[_Hand], str] | None = getattr(self, f"_say_{name}", None)
        if special:
            self._words.append(special(hand))
            return
        styles = hand.column.styles if hand.column and "." not in name else ()
        keys = (*(f"{name}.{style}" for style in styles), name.removesuffix(".any"))
        if not (patterns := next((rules()[key] for key in keys if key in rules()), None)):
            raise _Unfit
        self._choose(patterns, hand)

    def _choose(self, patterns: list[_Pattern], hand: _Hand) -> None:
        lists: list[list[Any]] = [self._words, self._labels, self._markers, self._used]
        lengths, relation = list(map(len, lists)), self._relation
        for _ in range(min(_TRIES, 2 * len(patterns) - 1)):
            try:
                return self._expand(self._rng.choice(patterns), hand)
            except _Unfit:
                self._relation = relation
                for grown, length in zip(lists, lengths, strict=True):
                    del grown[length:]
        raise _Unfit

    def _expand(self, pattern: _Pattern, hand: _Hand) -> None:
        for part in pattern:
            if isinstance(part, str):
                self._words.append(part)
            elif isinstance(part, list):
                self._choose(part, hand)
            elif len(part) == 1:
                self._tag(part[0], hand)
            else:
                name, stance, which = part
                taken = self._take(which, hand) if which else hand
                self._call(name, replace(taken, stance=_STANCES[stance] if stance else hand.stance))

    def _tag(self, tag: str, hand: _Hand) -> None:
        test, _, what = tag.partition(" ")
        if tag in RELATIONS:
            if hand.stance in (REFUSES, WAIVES):
                raise _Unfit
            self._relation = tag
        elif not what:
            self._markers.append(tag)
        else:
            column = (self._asked if test == "asked" else hand).column
            own = column.styles if column else ()
            traits = self._traits | {"question"} if self._context.questioned else self._traits
            if (what in (traits if test in ("has", "lacks") else own)) == (test in ("lacks", "isnt")):
                raise _Unfit

    def _take(self, which: str, hand: _Hand) -> _Hand:
        if which == "other":
            if not hand.column or "flag" in hand.column.styles:
                raise _Unfit
            self._used.append((hand.column.slot.name, hand.value))
            return self._in_hand(hand.column)
        if which in ("asked", "stated"):
            assert self._asked.column
            self._used.append((self._asked.column.slot.name, self._asked.value))
            return self._asked
        taken = {name for name, _ in self._used}
        free = [c for c in (self._wished if which == "new" else self._table.columns) if c.slot.name not in taken]
        if which == "fact":
            free = [c for c in free for _ in range(c.slot.requestable * (1 + ("fact" in c.styles)))]
        elif which == "linked":
            free = [
                c._replace(styles=("linked", *c.styles)) for c in free if self._references(c) and "ride" not in c.styles
            ]
        elif which == "ordered":
            free = [
                c
                for c in free
                if {"count", "day", "bounded"} & set(c.styles) and not {"detail", "part", "month"} & set(c.styles)
            ]
        elif which != "new":
            free = [self._led(c, which) for c in free if which in c.styles or ("led" in c.styles and "_time" in which)]
        if not free:
            raise _Unfit
        taken_up = self._in_hand(self._rng.choice(free))
        if taken_up.value == self._table.topic and which != "topic":  # unasked, that word names the domain
            raise _Unfit
        return taken_up

    def _led(self, column: Column, which: str = "") -> Column:
        """A ride's one time is either that of leaving or that of arriving."""
        if "led" not in column.styles or {"start", "end"} & set(column.styles):
            return column
        role = which.removesuffix("_time") if "_time" in which else self._rng.choice(("start", "end"))
        return column._replace(styles=("timed", role, "led", "clock", "bounded"))

    def _in_hand(self, column: Column) -> _Hand:
        column, slot = self._led(column), column.slot
        values = [v for v in slot.values[:60] if not v.startswith(REFERENCE_LEAD) and (slot.name, v) not in self._used]
        value = self._topic if "topic" in column.styles else self._rng.choice(values or [""])
        self._used.append((slot.name, str(value)))
        return _Hand(column, str(value))

    def _slot(self, hand: _Hand) -> int:
        if not hand.column:
            raise _Unfit
        return self._numbers[hand.column.slot.name]

    def _references(self, column: Column) -> list[str]:
        return [value for value in column.slot.values if value.startswith(REFERENCE_LEAD)]

    def _label(self, hand: _Hand, said: str, is_reference: bool = False) -> str:
        assert hand.column
        styles, relation, self._relation = hand.column.styles, self._relation, ""
        role = next((role for role in ("start", "end") if role in styles and "led" in styles), None)
        if hand.stance == REFUSES and "bounded" in styles:
            raise _Unfit
        if hand.stance is not None:
            self._labels.append(Label(self._slot(hand), hand.stance, None, said, relation, role, is_reference))
        return said

    # What a pattern's $v, $s and the like stand for

    def _say_v(self, hand: _Hand, with_unit: bool = True) -> str:
        slot, rng = self._slot(hand), self._rng
        assert hand.column
        column, styles = hand.column, set(hand.column.styles)
        if styles & {"flag", "fact", "reference"} or hand.stance == ASKS or not hand.value:
            raise _Unfit
        if "clock" in styles:
            return self._label(hand, self._time(*((6, 23) if "bounded" in styles else (12, 22))))
        if styles & {"money", "measure"}:
            return self._amount(hand, with_unit)
        if styles & {"count", "party", "length"}:
            return self._label(hand, rng.choice(spoken_forms(str(rng.randint(1, 8 if "party" in styles else 5)))))
        if "date" in styles or (
            "day" in styles and styles.isdisjoint(("part", "month", "week")) and rng.random() < 0.08
        ):
            return self._date(hand, "date" in styles)
        if "week" in styles:
            return self._label(
                hand, rng.choice(("next week", "this week", "week 2", "week one", "the week after next"))
            )
        if (column.lacking or "name" in styles) and rng.random() < _LACKING * (1 + 2 * ("name" in styles)):
            strange = rng.choice([*column.lacking, made_up_word(rng).title()])
            return self._label(hand, made_up_name(rng) if "name" in styles else strange)
        said = self._phrases.get((A_VALUE, slot, column.slot.values.index(hand.value)), [])
        said = [text for text in said if not re.search(r"\d", text)]
        if "name" in styles and len(words := hand.value.split()) > 1:
            said.append(" ".join(words[:-1]))
        is_plain = not said or rng.random() < 0.7
        plain = {"am": "morning", "pm": "afternoon"}.get(hand.value, hand.value)
        return self._label(hand, plain if is_plain else rng.choice(said))

    def _say_n(self, hand: _Hand) -> str:
        return self._say_v(hand, with_unit=False)

    def _say_vs(self, hand: _Hand) -> str:
        return self._label(hand, {"am": "morning", "pm": "afternoon"}.get(hand.value, hand.value) + "s")

    def _say_hour(self, hand: _Hand) -> str:
        return self._label(hand, self._time(*_HOURS[hand.value]))

    def _say_s(self, hand: _Hand) -> str:
        """A word for a slot says something only of a flag, or where the slot is asked for or waived."""
        slot, rng = self._slot(hand), self._rng
        assert hand.column
        own = [" ".join(words) for words in self._spotter.lexicon.terms.slot_words[slot]]
        is_of_kinds = hand.column.styles[0] in ("adj", "extra", "kind") and hand.stance in (ASKS, WAIVES)
        further = [text for text in self._phrases.get((A_SLOT, slot, 0), []) if is_of_kinds or "s of " not in text]
        further = [text for text in further if is_of_kinds or not re.match("(type|kind|sort|style) of ", text)]
        if not own or own[0] in english().qualifiers:
            raise _Unfit
        said = rng.choice(own if rng.random() < 0.6 or not further else further)
        if hand.stance == ASKS and hand.column.aliases and "flag" not in hand.column.styles and rng.random() < 0.1:
            said = rng.choice(hand.column.aliases)
        is_meant = "flag" in hand.column.styles or (hand.stance in (ASKS, WAIVES))
        return self._label(hand, said) if is_meant else said

    def _say_w(self, hand: _Hand) -> str:
        """The "dogs" of "dogs allowed"."""
        word = self._spotter.lexicon.terms.slot_words[self._slot(hand)][0][0].removesuffix("s")
        return self._label(hand, word + "s" * (self._rng.random() < 0.7 and not word.endswith(("ing", "ren"))))

    def _say_q(self, hand: _Hand) -> str:
        if not (questions := self._phrases.get((AN_ITEM, self._slot(hand), 0))):
            raise _Unfit
        return self._label(hand, self._rng.choice(questions))

    def _say_one(self, hand: _Hand) -> str:
        if said := next((word for word in self._words[-2:] if word in ("myself", "alone", "one", "me")), None):
            self._label(hand, said)
            return ""
        raise _Unfit

    def _comparative(self, hand: _Hand, fits: Callable[[str, tuple[str, ...]], bool]) -> str:
        if not (phrases := self._spotter.glossary.comparatives(self._slot(hand), fits)):
            raise _Unfit
        relation, self._relation = self._relation, ""  # it belongs to the amount that follows
        said = " ".join(self._rng.choice(phrases))
        if hand.stance is not None:
            self._labels.append(Label(self._slot(hand), hand.stance, None, said))
        self._relation = relation
        return said

    def _say_less(self, hand: _Hand) -> str:
        return self._comparative(hand, lambda sign, words: sign == "<" and words[0] != "too")

    def _say_more(self, hand: _Hand) -> str:
        return self._comparative(hand, lambda sign, words: sign == ">" and words[0] != "too")

    def _say_too(self, hand: _Hand) -> str:
        return self._comparative(hand, lambda sign, words: words[0] == "too")

    def _say_least(self, hand: _Hand) -> str:
        return self._comparative(hand, lambda sign, words: len(sign) > 1)

    def _say_same(self, hand: _Hand) -> str:
        return self._label(hand, "same", is_reference=True)

    def _say_place(self, hand: _Hand) -> str:
        topic = self._say_another_topic(hand)
        return topic if topic == self._table.topic else self._label(hand, topic, is_reference=True)

    def _say_another_topic(self, hand: _Hand) -> str:
        if not (unused := [topic for topic in self._topics if topic not in (self._topic, *self._words)]):
            raise _Unfit
        return self._rng.choice(unused)

    def _say_elsewhere(self, hand: _Hand) -> str:
        return self._in_hand(next(column for column in self._table.columns if "origin" in column.styles)).value

    def _say_noun(self, hand: _Hand) -> str:
        return self._table.noun

    def _say_offer(self, hand: _Hand) -> str:
        """Such as "the first one"."""
        slot = DAY_OF_MONTH if "calendar" in self._traits else self._table.domain.named_slot or NAME
        said = f"{self._rng.choice(('first', 'second', 'third', 'previous'))} {self._rng.choice(('one', 'option'))}"
        self._labels.append(Label(slot, WANTS, None, said))
        return said

    def _say_town(self, hand: _Hand) -> str:
        return self._rng.choice((made_up_word(self._rng), self._rng.choice(all_words()))).title()

    def _say_junk(self, hand: _Hand) -> str:
        return self._rng.choice(all_words()) if self._rng.random() < 0.85 else made_up_word(self._rng)

    def _time(self, first: int, end: int) -> str:
        hour, minute = self._rng.randrange(first, end), self._rng.choice((0, 0, 15, 30, 30, 45))
        dial, half = hour % 12 or 12, "pm" if hour >= 12 else "am"
        forms = [f"{hour:02}:{minute:02}"] * 3 + [f"{dial}:{minute:02} {half}", f"{dial}{half}", f"{dial} {half}"]
        forms += [f"{dial}:{minute:02}", *spoken_forms(str(dial)), f"{dial} o'clock", f"half past {dial}"]
        return self._rng.choice(forms)

    def _amount(self, hand: _Hand, with_unit: bool) -> str:
        scale, rng = self._spotter.profiles[self._slot(hand)].scale, self._rng
        assert scale and scale.unit
        figures = self._label(hand, str(rng.randint(int(scale.amounts[0]), int(scale.amounts[-1]))))
        if not with_unit or rng.random() < 0.2:
            return figures
        names = CURRENCIES.get(scale.unit, "").split()
        spelt = [scale.unit + figures, f"{figures} {names[0]}s", f"{figures} {rng.choice(names)}"] if names else []
        return rng.choice([*spelt, f"{figures} {scale.unit}"])

    def _date(self, hand: _Hand, is_of_dates: bool) -> str:
        rng, day = self._rng, TODAY + timedelta(self._rng.randrange(14))
        month, nth = f"{day:%B}", ordinal(day.day)
        forms = ["tomorrow", "tomorrow", "today"]
        if is_of_dates:
            forms += [
                f"the {nth}",
                f"the {nth}",
                f"the {ordinal_forms(day.day)[1]}",
                f"{day.day} {month}",
                f"{month} {nth}",
            ]
            forms += [f"the {nth} of {month}", day.isoformat(), f"{day.day}/{day.month}", "the day after tomorrow"]
        return self._label(hand, rng.choice(forms))
