"""Cutting a text into tokens, and giving each its options."""

import re
from collections.abc import Iterator
from datetime import date

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT, Item
from dialogue_gym.acts.coded import DENY, DONTCARE, NAME, TYPE_NAMES
from dialogue_gym.compiled.records import Floats
from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH, MONTH, TIME, WEEK
from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.domains.sets.model import split_slot
from dialogue_gym.errors import InputError
from dialogue_gym.words.coded import A_VALUE, MAX_WORDS, NO_TYPE
from dialogue_gym.words.english import english
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.text import Phrase, split_words
from dialogue_gym.words.typed import tokens as kinds
from dialogue_gym.words.typed.dates import date_at, day_of_calendar, may_begin_a_date
from dialogue_gym.words.typed.glossary import Glossary
from dialogue_gym.words.typed.memo import Memo
from dialogue_gym.words.typed.quantities import quantity_at
from dialogue_gym.words.typed.slots import REFERENCE_LEAD, profiles_of
from dialogue_gym.words.typed.tokens import Context, Option, Token, typed_words
from dialogue_gym.words.typed.vectors import direction
from dialogue_gym.words.understanding.decoder import patterns_of

_PLACES = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "previous": -2}
_OFFER_WORDS = ("one", "place", "option", "offer", "suggestion")
_PART_OF_TODAY = re.compile(r"\b(?a:this (morning|afternoon|evening)|tonight)\b", re.IGNORECASE)
_CAPITALISED = re.compile(r"(?<=[^.?!\s] )[^\W\d_]+")
_SAYABLE = re.compile(r"[aeiouy]|[^a-z]|^.{,4}$")  # or short enough for initials
_MOST_COMPARED = 200  # of a slot's values, with a strange word
_MOST_GUESSED = 6  # slots, for a strange word
_ALIKE = 0.5  # from here on, a strange word may be another name for a slot
_ENDINGS = ("", "s", "ed", "d", "ing", "ly")


class Spotter:
    """For one domain. `known` has the words that the network was taught; any other may be a value that it lacks."""

    def __init__(self, lexicon: Lexicon, known: frozenset[str]) -> None:
        self.lexicon, self.domain, self._known = lexicon, lexicon.domain, known
        self.profiles = profiles = profiles_of(lexicon.terms)
        self.glossary = Glossary(lexicon, profiles, known)
        self._patterns = [list(patterns_of(lexicon.terms, slot)) for slot in range(len(profiles))]
        self._has_today = self.domain.traits.has_calendar or ("today",) in lexicon.terms.senses
        self._names = np.array([direction(w for name in said[:2] for w in name) for said in lexicon.terms.slot_words])
        self._values = {
            profile.number: np.array([direction(split_words(text)) for text in profile.slot.values[:_MOST_COMPARED]])
            for profile in profiles
            if profile.form == "text"
        }
        self.likeness = Memo(self._likeness)

    def tokens(self, text: str, context: Context) -> list[Token]:
        """Every word belongs to one."""
        if self._has_today:
            text = _PART_OF_TODAY.sub(lambda found: f"today {found[1] or 'evening'}", text)
        words = typed_words(text, self.lexicon)
        if (count := sum(word not in kinds.CLAUSE_ENDS for word in words)) > MAX_WORDS:
            raise InputError(f"a text may have at most {MAX_WORDS} words, and this one has {count}")
        capitalised = {word.lower() for word in _CAPITALISED.findall(text) if word.istitle() and len(word) > 1}
        tokens: list[Token] = []
        while (at := tokens[-1].end if tokens else 0) < len(words):
            tokens.append(token := self._token_at(words, at, context))
            token.shapes += ("capital",) * (words[at] in capitalised)
            token.options = [self._as_typed(option, token, text) for option in token.options]
        self._add_references(tokens)
        return self._with_own_wordings(tokens, words)

    def _token_at(self, words: Phrase, at: int, context: Context) -> Token:
        """The longest that begins here, with the options of all that are as long."""
        found = [self.glossary.term_at(words, at), quantity_at(words, at, self.profiles)]
        if may_begin_a_date(words[at]):
            found.append(date_at(words, at, self.domain, self.profiles, context))
        if context.offers and words[at] in _PLACES and words[at + 1 : at + 2] and words[at + 1] in _OFFER_WORDS:
            found.append(None if found[0] and found[0].options else self._earlier_offer(words, at, context))
        end = max((token.end for token in found if token), default=at + 1)
        token = Token(at, end, words[at:end])
        for part in (part for part in found if part and part.end == end):
            taken = {option.slot for option in token.options if option.readings}
            token.options += [option for option in part.options if option.slot not in taken]
            token.shapes, token.settled = token.shapes + part.shapes, token.settled or part.settled
        if self.domain.traits.has_calendar and token.shapes == ("number",):
            is_week = WEEK in context.questioned or words[at - 1 : at] == ("week",)
            token.options = [option for option in token.options if option.slot != WEEK or is_week]
            token.options += day_of_calendar(words[at], context)
        if not any(found):
            if (word := self.glossary.spelt(words[at])) != words[at] and may_begin_a_date(word):
                return self._token_at((*words[:at], word, *words[at + 1 :]), at, context)
            token.words = (word,)
            if self._is_strange(word):
                token.options, token.shapes = (
                    list(self._guesses(word, context)) * bool(_SAYABLE.search(word)),
                    ("strange",),
                )
        return token

    def _is_strange(self, word: str) -> bool:
        is_word = word[0].isalpha() and len(word) > 1
        return is_word and self._known.isdisjoint([word.removesuffix(ending) for ending in _ENDINGS])

    def _guesses(self, word: str, context: Context) -> Iterator[Option]:
        """It may be a value of a slot, an entity's name, or another word for a slot."""
        nearest, _, named = self.likeness[word,]
        slots = sorted(self._values, key=lambda slot: -nearest[slot] - (slot in context.questioned) - named[slot] / 2)
        yield from (Option(kinds.STRANGER, slot) for slot in slots[:_MOST_GUESSED])
        if not self.domain.traits.has_calendar:
            yield Option(kinds.STRANGER, self.domain.named_slot or NAME)
        if named[slot := int(named.argmax())] >= _ALIKE and self.profiles[slot].form not in ("name", "topic"):
            yield Option(kinds.FLAG if self.profiles[slot].form == "flag" else kinds.SLOT_WORD, slot, (), ("guessed",))

    def _likeness(self, words: Phrase) -> Floats:
        """For each slot, how like these words are to its nearest value, to its mean value, and to its name."""
        vector, likeness = direction(words), np.zeros((3, len(self.profiles)), np.float32)
        for slot, values in self._values.items():
            each = values @ vector
            likeness[:2, slot] = each.max(), each.mean()
        likeness[2] = self._names @ vector
        return likeness

    def _as_typed(self, option: Option, token: Token, text: str) -> Option:
        if option.kind != kinds.STRANGER:
            return option
        typed = re.search(rf"\b{'[^a-z0-9]+'.join(map(re.escape, token.words))}\b", text, re.IGNORECASE)
        return option._replace(readings=(((option.slot, typed[0] if typed else " ".join(token.words)),),))

    def _earlier_offer(self, words: Phrase, at: int, context: Context) -> Token | None:
        if not -len(context.offers) <= (place := _PLACES[words[at]]) < len(context.offers):
            return None
        name, slots = context.offers[place], self.domain.slots
        pairs: kinds.Pairs = ((self.domain.named_slot or NAME, name),)
        if self.domain.traits.has_calendar:
            day, half = date.fromisoformat(name.split()[0]), name.split()[1]
            month, part = slots[MONTH].values[day.month - 1], slots[TIME].values[half == "pm"]
            pairs = ((DAY_OF_MONTH, str(day.day)), (MONTH, month), (TIME, part))
        return Token(at, at + 2, words[at : at + 2], [Option(kinds.ENTITY, pairs[0][0], (pairs,))])

    def _add_references(self, tokens: list[Token]) -> None:
        """A domain's name may stand for its entity or for where that is, and says whose value is "the same"."""
        topics = [(token, o.value) for token in tokens for o in token.options if o.kind == kinds.TOPIC]
        for profile in (profile for profile in self.profiles if profile.references) if topics else ():
            for token, topic in topics:
                for value in profile.references:
                    domain, slot = split_slot(value.removeprefix(REFERENCE_LEAD))
                    if domain != topic:
                        continue
                    option = Option(kinds.REFERENCE, profile.number, (((profile.number, value),),))
                    if slot == NAME_SLOT or profile.role == "place":
                        token.options.append(option)
                    for same in (t for t in tokens if t.words == ("same",) and 0 < token.start - t.start <= MAX_WORDS):
                        same.options = [option if o[:2] == option[:2] else o for o in same.options]

    def _with_own_wordings(self, tokens: list[Token], words: Phrase) -> list[Token]:
        """A domain's wording around a value points to the slot. One for a denial or a question settles the item."""
        for token in tokens:
            for place, option in enumerate(token.options):
                is_slot = option.kind in (kinds.SLOT_WORD, kinds.FLAG)
                for around, item_type, value, before, after in self._patterns[option.slot]:
                    start, end = token.start - len(before), token.end + len(after)
                    fits = start >= 0 and words[start : token.start] == before and words[token.end : end] == after
                    if not fits or (around == A_VALUE) == is_slot or option.kind == kinds.QUESTION:
                        continue
                    token.options[place] = option._replace(marks=(*option.marks, "worded"))
                    for other in tokens:
                        if start <= other.start < end and other is not token and "strange" in other.shapes:
                            other.options, other.shapes = [], ()
                    if item_type != NO_TYPE and set(before + after) - english().plain and option.kind != kinds.STRANGER:
                        text = DONTCARE_TEXT if value == DONTCARE else option.value
                        name = self.domain.slots[option.slot].name
                        item = Item(TYPE_NAMES[item_type], name, text, item_type != DENY)
                        settled = Token(start, end, words[start:end], settled=item)
                        earlier, later = [t for t in tokens if t.end <= start], [t for t in tokens if t.start >= end]
                        return self._with_own_wordings([*earlier, settled, *later], words)
        return tokens
