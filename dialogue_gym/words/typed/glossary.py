"""The phrases that have a meaning in one domain, and the look-up of a text's words among them."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import combinations

from dialogue_gym.acts.act import DONTCARE_TEXT, Item
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, REQUEST, TYPE_NAMES
from dialogue_gym.domains.bounds.meanings import PRICE
from dialogue_gym.words.coded import A_FLAG, A_SLOT, A_VALUE
from dialogue_gym.words.english import english
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.numbers import FIGURES, WEEKDAYS
from dialogue_gym.words.terms import Sense, in_figures
from dialogue_gym.words.text import Phrase, split_words
from dialogue_gym.words.typed.memo import Memo
from dialogue_gym.words.typed.slots import SlotProfile, lead_of
from dialogue_gym.words.typed.tokens import (
    COMPARATIVE,
    ENTITY,
    FLAG,
    QUESTION,
    REFERENCE,
    SLOT_WORD,
    STRANGER,
    TOPIC,
    VALUE,
    Option,
    Token,
)
from dialogue_gym.words.typed.vectors import is_english

_MOST_SHORTENED = 5000  # values of a slot; with more, a part of one says too little
_LONGEST_SHORTENED = 8  # words
_MOST_ALIKE = 3  # stations or the like that share a shortened form
_LEAST_OF_A_FAMILY = 2
_SKIPPED = (".", "-", ",")  # may stand within a term, but a comma only if the domain has one there
_LATE = ("evening", "evenings", "lunchtime", "night")


class Glossary:
    """`known` has the words that the network was taught."""

    def __init__(self, lexicon: Lexicon, profiles: list[SlotProfile], known: frozenset[str]) -> None:
        self._lexicon, self._profiles, self._known = lexicon, profiles, known
        self._options: dict[Phrase, list[Option]] = defaultdict(list)
        self._settled: dict[Phrase, Item] = {}
        self._comparatives: dict[int, dict[Phrase, str]] = defaultdict(dict)
        for phrase, senses in lexicon.terms.senses.items():
            for sense, weak in senses.items():
                self._add_sense(phrase, sense, weak)
        for profile in profiles:
            self._add_further(profile)
        self._options = {phrase: _without_namesakes(phrase, own) for phrase, own in self._options.items()}
        self._forms = Memo(self._all_forms)
        phrases = (*self._options, *self._settled)
        self._beginnings = {phrase[:length] for phrase in phrases for length in range(1, len(phrase) + 1)}
        self._words = {word for phrase in phrases for word in phrase}
        named = (profile.slot.values for profile in profiles if profile.form in ("text", "name"))
        self._with_commas = {in_figures(split_words(text)) for values in named for text in values if "," in text}

    def term_at(self, words: Phrase, start: int) -> Token | None:
        """The longest phrase that begins here, allowing for endings and slips of the keys."""
        paths: list[tuple[Phrase, tuple[str, ...]]] = [((), ())]
        found, has_comma = None, False
        for at in range(start, len(words)):
            if at > start and words[at] in _SKIPPED:
                has_comma |= words[at] == ","
                continue
            longer = [
                ((*phrase, form), marks + mark) for phrase, marks in paths for form, mark in self._forms[words[at]]
            ]
            if at == start + 1 and words[start] not in english().plain:  # "swimming pool" for swimmingpool
                longer += [((joined,), mark) for joined, mark in self._all_forms(words[start] + words[at], False)]
            if not (paths := [path for path in longer if path[0] in self._beginnings]) and at > start:
                break
            whole = [path for path in paths if not has_comma or path[0] in self._with_commas]
            options = [
                option._replace(marks=(*option.marks, *marks)) if marks else option
                for phrase, marks in whole
                for option in self._options.get(phrase, ())
                if not (marks and ("partial" in option.marks or (option.kind == ENTITY and option.marks)))
            ]
            settled = next((self._settled[phrase] for phrase, _ in whole if phrase in self._settled), None)
            if options or settled:
                options = list({option[:3]: option for option in reversed(options)}.values())[::-1]
                found = Token(start, at + 1, words[start : at + 1], [] if settled else options, (), settled)
        return found

    def comparatives(self, slot: int, fits: Callable[[str, Phrase], bool]) -> list[Phrase]:
        """Those of a slot that pass a test of their sign and their words."""
        return [phrase for phrase, sign in self._comparatives[slot].items() if fits(sign, phrase)]

    def spelt(self, word: str) -> str:
        """The word that a slip of the keys stands for."""
        if word in self._known or word in self._words or not word.isalpha() or is_english(word):
            return word
        number = self._lexicon.number(word)
        return self._lexicon.words[number] if number and not any(self._lexicon.stems(word)) else word

    def _all_forms(self, word: str, allows_slips: bool = True) -> list[tuple[str, tuple[str, ...]]]:
        forms: list[tuple[str, tuple[str, ...]]] = [(FIGURES.get(word, word), ())]
        if word not in english().plain:
            forms += [(stem, ("inflected",)) for stem in self._lexicon.stems(word)]
            forms += [(meant, ("slip",))] if allows_slips and (meant := self.spelt(word)) != word else []
        return forms

    def _add_sense(self, phrase: Phrase, sense: Sense, weak: bool) -> None:
        domain, marks = self._lexicon.domain, ("weak",) * weak
        if sense.kind == A_VALUE:
            profile = self._profiles[sense.slot]
            value = profile.slot.values[sense.value]
            has_figures = any(word[0].isdecimal() for word in phrase)
            if not (value in profile.references or lead_of(value) or (profile.is_numeric and has_figures)):
                self._options[phrase].append(self._value(profile, value, marks))
        elif sense.kind in (A_SLOT, A_FLAG):
            if " ".join(phrase) not in english().qualifiers:
                self._options[phrase].append(Option(FLAG if sense.kind == A_FLAG else SLOT_WORD, sense.slot))
        elif sense.type == REQUEST and sense.slot != NO_SLOT:
            self._options[phrase].append(Option(QUESTION, sense.slot))
        else:
            name = None if sense.slot == NO_SLOT else domain.slots[sense.slot].name
            self._settled[phrase] = Item(
                TYPE_NAMES[sense.type], name, DONTCARE_TEXT if sense.value == DONTCARE else None
            )

    def _value(self, profile: SlotProfile, value: str, marks: tuple[str, ...] = ()) -> Option:
        slot = (self._lexicon.domain.named_slot or NAME) if profile.form == "name" else profile.number
        kind = {"name": ENTITY, "topic": TOPIC}.get(profile.form, VALUE)
        return Option(kind, slot, (((slot, value),),), marks, profile.sizes.get(value))

    def _add_further(self, profile: SlotProfile) -> None:
        number, values = profile.number, profile.slot.values
        if profile.scale:
            self._add_comparatives(profile)
        if profile.form == "weekday" and (
            days := [v for v, rank in profile.sizes.items() if rank >= len(WEEKDAYS) - 2]
        ):
            self._options["weekend",].append(Option(VALUE, number, tuple(((number, day),) for day in days)))
        if profile.form == "weekday" and (days := [v for v, rank in profile.sizes.items() if rank < len(WEEKDAYS) - 2]):
            self._options["weekdays",].append(Option(VALUE, number, tuple(((number, day),) for day in days)))
        if profile.form == "part" and (late := [value for value in values if value.casefold() == "pm"]):
            for word in _LATE:
                self._options[word,].append(self._value(profile, late[0]))
        if profile.references:
            self._options["same",].append(Option(REFERENCE, number, (((number, profile.references[0]),),)))
        if profile.form == "text":
            own = set(map(split_words, values))
            for family in english().families:
                for phrase in family if len(own.intersection(family)) >= _LEAST_OF_A_FAMILY else ():
                    if not any(option.slot == number for option in self._options.get(phrase, ())):
                        self._options[phrase].append(Option(STRANGER, number, (), ("family",)))
        is_last_of_names = profile.form == "name" and number == (self._lexicon.domain.named_slot or NAME)
        if (profile.form == "text" or is_last_of_names) and len(values) <= _MOST_SHORTENED:
            self._add_shortened(profile)

    def _add_comparatives(self, profile: SlotProfile) -> None:
        """The value of one is its sign, which is doubled for a superlative."""
        lists, meaning = english().comparatives, profile.meaning
        kinds = ["times"] if profile.form == "clock" else ["any", *["prices"] * (meaning is PRICE)]
        for sign, own in (("<", meaning.less if meaning else ""), (">", meaning.more if meaning else "")):
            phrases = [(word,) for word in own.split()] + [p for kind in kinds for p in lists[f"{kind} {sign}"]]
            most = dict.fromkeys(phrases, sign)
            most |= {(f"{word[:-1]}st",): 2 * sign for word, *rest in phrases if word.endswith("er") and not rest}
            most |= {phrase: 2 * sign for kind in kinds for phrase in lists.get(f"{kind} {2 * sign}", ())}
            self._comparatives[profile.number] |= most
            for phrase, value in most.items():
                marks = ("less" if sign == "<" else "more", *["utmost"] * (len(value) > 1))
                marks += ("weak",) * (phrase in lists[f"any {sign}"])
                self._options[phrase].append(Option(COMPARATIVE, profile.number, (((profile.number, value),),), marks))

    def _add_shortened(self, profile: SlotProfile) -> None:
        """Such as "Birmingham" for Birmingham New Street. The part must not be a term, or occur in other values."""
        ends: dict[Phrase, list[str]] = defaultdict(list)
        uses: Counter[Phrase] = Counter()
        for value in profile.slot.values:
            phrase = () if value in profile.references else in_figures(split_words(value))[:_LONGEST_SHORTENED]
            phrase = phrase[phrase[:1] == ("the",) :]
            uses.update({phrase[start:end] for start, end in combinations(range(len(phrase) + 1), 2)})
            for part in {part for at in range(1, len(phrase)) for part in (phrase[:at], phrase[at:])}:
                ends[part].append(value)
        most = _MOST_ALIKE if profile.role in ("start", "end") else 1
        for part, values in ends.items():
            is_telling = any(word.isalpha() and len(word) > 2 and word not in self._known for word in part)
            met = [option for phrase in (part, part[:1], part[-1:]) for option in self._options.get(phrase, ())]
            is_free = all("partial" in option.marks for option in met) and english().plain.isdisjoint(
                (part[0], part[-1])
            )
            if is_telling and is_free and uses[part] == len(values) <= most:
                first = self._value(profile, values[0], ("partial",))
                self._options[part].append(first._replace(readings=tuple(((first.slot, v),) for v in values)))


def _without_namesakes(phrase: Phrase, options: list[Option]) -> list[Option]:
    """Among several domains, "a place to stay" names the domain `hotel`, and not its value `type=hotel`."""
    topics = {option.value for option in options if option.kind == TOPIC and (option.value,) != phrase}
    return [option for option in options if option.kind == TOPIC or option.value not in topics]
