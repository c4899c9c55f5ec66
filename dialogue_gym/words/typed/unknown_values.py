"""Finding the places where typed words name a value that the domain lacks, as "Korean" does in a town with none."""

from collections.abc import Iterator
from typing import NamedTuple

from dialogue_gym.acts.coded import NAME, NO_SLOT
from dialogue_gym.words.coded import A_SLOT, A_VALUE, UNKNOWN_WORD
from dialogue_gym.words.english import english
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.text import VALUE, Phrase, split_words
from dialogue_gym.words.understanding.tables import CodedSense

_LONGEST = 4  # words
_LEAST_OF_A_FAMILY = 2
_ARTICLES = frozenset(("a", "an", "the"))
_BEFORE_A_NAME = frozenset(("of", "for", "about", "called", "named", "wheres"))
_BEFORE_AN_INFINITIVE = frozenset(("want", "like", "need", "have", "wish", "love", "hoping", "trying", "able", "how"))
Mention = tuple[int, int, CodedSense]


class Stranger(NamedTuple):
    """Words from `start` to `end` that name something the slot does not have."""

    start: int
    end: int
    slot: int


class StrangerFinder:
    """Goes by the words around a strange one, by the system's question, and by families such as the cuisines."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, terms = lexicon, lexicon.terms
        self._relatives: dict[Phrase, int] = {}
        self._leading: dict[Phrase, int] = {}
        for slot, values in enumerate(terms.value_words):
            own = set(map(split_words, lexicon.domain.slots[slot].values)) if values else set()
            for family in english().families:
                if len(own.intersection(family)) >= _LEAST_OF_A_FAMILY:
                    self._relatives |= dict.fromkeys(family, slot)
            for phrase in terms.wordings.get(("phrase", slot), ()) if values else ():
                before = _without_articles(terms.filled(phrase, slot)[: terms.filled(phrase, slot).index(VALUE)])
                if phrase[-1] == VALUE and set(before) - english().fillers - {"with"}:
                    self._leading.setdefault(before, slot)

    def find(self, words: Phrase, mentions: list[Mention], asked: int) -> Iterator[Stranger]:
        """`asked` is the slot that the system has asked for, or NO_SLOT."""
        taken = {at for start, end, _ in mentions for at in range(start, end)}
        given = {int(sense["slot"]) for _, _, sense in mentions if sense["kind"] == A_VALUE}
        at = 0
        while at < len(words):
            end, slot = self._relative(words, at, taken)
            if slot == NO_SLOT:
                while end < min(len(words), at + _LONGEST) and end not in taken and self._is_strange(words[end]):
                    end += 1
                slot = self._slot_shown(words, at, end, mentions, asked) if end > at else NO_SLOT
                if slot in given or (slot == NAME and given):
                    slot = NO_SLOT
            if slot != NO_SLOT:
                yield Stranger(at, end, slot)
            at = max(end, at + 1)

    def _relative(self, words: Phrase, at: int, taken: set[int]) -> tuple[int, int]:
        for end in (at + 2, at + 1):
            if end <= len(words) and words[at:end] in self._relatives and taken.isdisjoint(range(at, end)):
                return end, self._relatives[words[at:end]]
        return at, NO_SLOT

    def _is_strange(self, word: str) -> bool:
        """Neither an everyday word, nor a form or a misspelling of one."""
        number = self._lexicon.number(word)
        reading = self._lexicon.reading(word if number == UNKNOWN_WORD else self._lexicon.words[number])
        stems = (reading, *(reading.removesuffix(ending) for ending in ("s", "ed", "d", "ing", "ly")))
        return english().familiar.isdisjoint(stems) and (len(word) > 1 or word.isdecimal())

    def _slot_shown(self, words: Phrase, start: int, end: int, mentions: list[Mention], asked: int) -> int:
        has_values = self._lexicon.terms.value_words
        for begin, _, sense in mentions:
            if begin == end and sense["kind"] == A_SLOT and has_values[sense["slot"]]:
                return int(sense["slot"])
        if words[start][0].isdecimal() and asked == NO_SLOT:
            return NO_SLOT
        before = _without_articles(words[:start])
        for length in range(min(len(before), _LONGEST), 0, -1):
            is_infinitive = before[-1] == "to" and not _BEFORE_AN_INFINITIVE.isdisjoint(before[-2:])
            if before[-length:] in self._leading and not is_infinitive:
                return self._leading[before[-length:]]
        is_answer = all(word in english().plain for word in words[:start] + words[end:])
        if is_answer and asked != NO_SLOT and has_values[asked]:
            slot = self._lexicon.domain.slots[asked]
            takes_numbers = bool(slot.bound) or slot.values[0][:1].isdecimal()
            return asked if takes_numbers == words[start][0].isdecimal() else NO_SLOT
        is_named = before[-1:] and (before[-1] in _BEFORE_A_NAME or before[-2:] == ("where", "is"))
        return NAME if is_named and not self._lexicon.domain.traits.has_calendar else NO_SLOT


def _without_articles(words: Phrase) -> Phrase:
    while words and words[-1] in _ARTICLES:
        words = words[:-1]
    return words
