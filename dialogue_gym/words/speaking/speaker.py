"""Saying it: a domain's wordings, gathered from the shipped English, the domain and a fitted model."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import TYPE_NAMES, UserAct
from dialogue_gym.compiled.jit import TALK
from dialogue_gym.compiled.records import Array, Ints, allocate
from dialogue_gym.compiled.rng import Rng
from dialogue_gym.domains.language.wordings import split_key
from dialogue_gym.words.choices import NO_CHOICE, Choices
from dialogue_gym.words.coded import CodedUtterance
from dialogue_gym.words.english import english
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.prompts import Prompt
from dialogue_gym.words.speaking.saying import (
    FIRST_CHOICE,
    THE_PHRASE,
    THE_SLOT,
    THE_VALUE,
    GeneralWordings,
    Grammar,
    SlotWordings,
    ValueWordings,
    say,
)
from dialogue_gym.words.text import PHRASE, SLOT, VALUE, Phrase, split_wording

# The shares of the three sources of wordings, among those that have any for an item.
_SHIPPED, _OWN, _LEARNED = 1.0, 1.0, 4.0
_Weighted = list[tuple[Phrase, float]]


class Speaker:
    """Puts users' acts into words, a batch at a time. For `teaching` the decoder, it also uses the rarer wordings."""

    def __init__(self, lexicon: Lexicon, teaching: bool = False) -> None:
        self._arrays = tuple(_Builder(lexicon, english().wordings if teaching else english().said).grammar())

    def run(
        self, rngs: Array[Rng], phase: Ints, prompts: Array[Prompt], acts: Array[UserAct], said: Array[CodedUtterance]
    ) -> None:
        """Fill `said` from `acts`, in each row that is not skipped."""
        say(self._arrays, rngs, phase, prompts, acts, said)

    def word(self, rngs: Array[Rng], prompts: Array[Prompt], acts: Array[UserAct]) -> Array[CodedUtterance]:
        """New utterances, for all rows."""
        said = allocate(CodedUtterance, len(acts))
        self.run(rngs, np.full(len(acts), TALK, np.int8), prompts, acts, said)
        return said


class _Builder:
    def __init__(self, lexicon: Lexicon, shipped: dict[str, list[Phrase]]) -> None:
        self._lexicon, self._terms, self._choices = lexicon, lexicon.terms, Choices()
        self._placeholders = {VALUE: THE_VALUE, SLOT: THE_SLOT, PHRASE: THE_PHRASE}
        for name, options in english().choices.items():  # inner choices come first
            self._placeholders[name] = FIRST_CHOICE - self._choice(_evenly(options))
        self._shipped = {kind: self._choice(_evenly(listed)) for kind, listed in shipped.items()}
        self._learned = {
            split_key(key.casefold()): [(split_wording(text), count) for text, count in texts.items()]
            for key, texts in lexicon.model.wordings.items()
        }

    def grammar(self) -> Grammar:
        terms = self._terms
        slots, values = allocate(SlotWordings, len(terms.slot_words)), [(NO_CHOICE, False)]
        for number, said_values in enumerate(terms.value_words):
            for field, entry in self._slot_fields(number).items():
                slots[field][number] = entry
            slots["first_value"][number] = len(values) if said_values else -1
            for forms in said_values:
                values.append((self._choice(_evenly(forms)), all(map(terms.is_clear, forms))))
        value_table, general = allocate(ValueWordings, len(values)), allocate(GeneralWordings, 1)
        value_table[:] = values
        general["markers"] = [self._mixed(kind) if kind in self._shipped else NO_CHOICE for kind in TYPE_NAMES]
        for kind in ("inform", "request", "confirm", "deny"):  # without a slot these say nothing
            general["markers"][0, TYPE_NAMES.index(kind)] = NO_CHOICE
        general["null"], general["dontcare_asked"] = self._mixed("null"), self._dontcare_asked()
        return Grammar(*self._choices.arrays(), slots, value_table, general)

    def _slot_fields(self, slot: int) -> dict[str, Any]:
        terms = self._terms
        names = terms.slot_words[slot]
        if not names:
            return dict.fromkeys(("request", "request_again", "dontcare"), NO_CHOICE)
        fields = {kind: self._shipped[kind] for kind in ("inform_again", "instead", "correction", "has", "lacks")}
        fields |= {kind: self._mixed(kind, slot) for kind in ("inform", "deny", "confirm", "request", "dontcare")}
        fields["name"] = self._choice(_evenly([name for name in names if terms.is_clear(name)] or names))
        fields["phrase"], fields["request_again"] = self._phrases(slot), self._shipped["request_again"]
        if slot in terms.flags:
            fields["request"] = fields["request_again"] = self._mixed("request", slot, shipped="whether")
            fields |= {"is_flag": True, "yes": terms.flags[slot][0]}
        return fields

    def _phrases(self, slot: int) -> int:
        """The domain's own, unless some value needs words that show its slot and they have none."""
        terms = self._terms
        own = [self._filled(phrase, slot) for phrase in self._own("phrase", slot)]
        if not all(terms.is_clear(form) for forms in terms.value_words[slot] for form in forms):
            own = [phrase for phrase in own if set(phrase) - english().fillers - {VALUE}]
        return self._choice(_evenly(own)) if own else self._shipped["phrase"]

    def _dontcare_asked(self) -> int:
        learned = [pair for pair in self._learned.get(("dontcare", None), ()) if SLOT not in pair[0]]
        own = [wording for wording in self._own("dontcare", None) if SLOT not in wording]
        return self._blend("dontcare_asked", own, learned)

    def _mixed(self, kind: str, slot: int | None = None, shipped: str | None = None) -> int:
        own, learned = self._own(kind, slot), self._learned.get((kind, None), []) if slot is None else []
        if slot is not None:
            own = [self._filled(wording, slot) for wording in own]
            learned = self._learned.get((kind, self._lexicon.domain.slots[slot].name.casefold()), [])
            # A corpus's "$value please" would leave the slot open where another has the same value.
            if not all(self._terms.is_clear(form) for forms in self._terms.value_words[slot] for form in forms[:1]):
                learned = [(_with_phrase(wording), count) for wording, count in learned]
        return self._blend(shipped or kind, own, learned)

    def _own(self, kind: str, slot: int | None) -> list[Phrase]:
        """A slot's own wordings, and those for every slot that can name it."""
        general = self._terms.wordings.get((kind, None), [])
        if slot is None:
            return general
        named = [wording for wording in general if SLOT in wording or VALUE in wording]
        return self._terms.wordings.get((kind, slot), []) + named

    def _filled(self, wording: Phrase, slot: int) -> Phrase:
        return self._terms.filled(wording, slot) if VALUE in wording else wording

    def _blend(self, kind: str, own: list[Phrase], learned: _Weighted) -> int:
        if not own and not learned:
            return self._shipped[kind]
        sources = (self._shipped[kind], _SHIPPED), (self._choice(_evenly(own)), _OWN), (self._choice(learned), _LEARNED)
        return self._choices.add(([FIRST_CHOICE - choice], share) for choice, share in sources if choice != NO_CHOICE)

    def _choice(self, weighted: _Weighted) -> int:
        return self._choices.add((self._numbers(wording), weight) for wording, weight in weighted)

    def _numbers(self, wording: Phrase) -> list[int]:
        return [self._placeholders.get(word) or self._lexicon.numbers([word])[0] for word in wording]


def _evenly(phrases: Iterable[Phrase]) -> _Weighted:
    return [(phrase, 1.0) for phrase in phrases]


def _with_phrase(wording: Phrase) -> Phrase:
    return wording if SLOT in wording else tuple(PHRASE if word == VALUE else word for word in wording)
