"""Invented turns, which teach the decoder the shipped wordings and the acts that a corpus lacks."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, NONE, SystemAct, UserAct
from dialogue_gym.compiled.records import Array, allocate
from dialogue_gym.corpus.ontology import no_rows
from dialogue_gym.domains.coded.codec import store
from dialogue_gym.domains.domain import NAME_SLOT, Domain, Slot
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS, load_domain, load_one_domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.domains.sets.vocabulary import shared_vocabulary
from dialogue_gym.words.coded import UNKNOWN_WORD, CodedUtterance, store_words
from dialogue_gym.words.english import english
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.prompts import Prompt, note_prompts
from dialogue_gym.words.samples import Samples, generators
from dialogue_gym.words.speaking.speaker import Speaker
from dialogue_gym.words.text import SLOT, Phrase, is_placeholder

_Item = tuple[int, int, int]
_MARKERS = {
    **{coded.HELLO: 2, coded.BYE: 4, coded.THANKYOU: 3, coded.ACK: 4, coded.AFFIRM: 3, coded.NEGATE: 4},
    **{coded.REQALTS: 4, coded.REQMORE: 1.5, coded.REPEAT: 2, coded.HELP: 2, coded.RESTART: 2},
}
_OFTEN_LEADING = (coded.HELLO, coded.THANKYOU, coded.ACK, coded.AFFIRM, coded.NEGATE, coded.NEGATE, coded.REQALTS)
_LEADING = (*_OFTEN_LEADING, *_OFTEN_LEADING, coded.RESTART)
_CLOSING = (coded.THANKYOU, coded.THANKYOU, coded.NEGATE, coded.ACK, coded.AFFIRM)
# The chances of the kinds of reply, to a question and to anything else
_REPLIES = ("answer", "inform", "correct", "ask", "check", "marker", "farewell", "null")
_TO_A_QUESTION, _OTHERWISE = (
    (0.38, 0.18, 0.12, 0.06, 0.02, 0.2, 0.01, 0.03),
    (0, 0.27, 0.13, 0.18, 0.08, 0.26, 0.05, 0.03),
)
_SMALL_WORDS = "for my a it is of on at me the to and with we some i in please"
_AFTERTHOUGHTS = 0.12
_STRAY_WORDS = 0.35  # the share of turns that get words which mean nothing, as people's sentences have


def teaching_domains() -> list[Domain]:
    """The built-in ones, what can be heard in City, and one with no wordings and with slots that say yes or no."""
    values = {"genre": ("zydeco", "fado", "calypso"), "finish": ("matte", "satin"), "shelves": ("2", "3", "4")}
    values |= {"drawers": ("2", "3", "4"), "has_wheels": ("true", "false"), "foldable": ("yes", "no")}
    values |= {"stackable": ("yes", "no")}
    slots = [Slot(NAME_SLOT), *(Slot(name, listed, True, True) for name, listed in values.items())]
    slots += [Slot(name, requestable=True) for name in ("phone", "address", "barcode")]
    city = load_domain("city")
    assert isinstance(city, DomainSet)
    furniture = Domain("furniture", "search", tuple(slots), no_rows(slots))
    return [furniture, *map(load_one_domain, BUILT_IN_DOMAINS), shared_vocabulary(city)[0]]


def invent(lexicon: Lexicon, count: int, rng: np.random.Generator) -> Samples:
    """Random exchanges in the lexicon's domain, with the replies put into words."""
    inventor = _Inventor(lexicon, rng)
    system, acts, prompts = allocate(SystemAct, count), allocate(UserAct, count), allocate(Prompt, count)
    for row in range(count):
        prompt = inventor.system_act()
        store(tuple(prompt), system[row])
        store(tuple(sorted(set(inventor.reply(prompt)))), acts[row])
    note_prompts(lexicon.booking_slot, system, prompts)
    said = Speaker(lexicon, teaching=True).word(generators(rng, count), prompts, acts)
    _add_stray_words(lexicon, said, rng)
    _add_afterthoughts(lexicon, said, acts, rng)
    return Samples(prompts, said.reshape(count, 1), acts)


def _add_stray_words(lexicon: Lexicon, said: Array[CodedUtterance], rng: np.random.Generator) -> None:
    """At either end, or before a word that begins no term's tail, so that no term is broken up."""
    inner = {word for phrase in lexicon.terms.senses for word in phrase[1:]}
    wordings = chain(*english().wordings.values(), *english().choices.values())
    meant = {word for phrase in chain(lexicon.terms.senses, wordings) for word in phrase}
    strays = lexicon.numbers(sorted(word for word in english().familiar if lexicon.reading(word) not in meant))
    strays += lexicon.numbers(_SMALL_WORDS.split()) * 10
    strays += (UNKNOWN_WORD,) * (len(strays) // 3)
    for row in np.flatnonzero(rng.random(len(said)) < _STRAY_WORDS):
        words = said["words"][row, : said["length"][row]].tolist()
        gaps = [at for at, word in enumerate(words) if lexicon.reading(lexicon.words[word]) not in inner]
        at = rng.choice([0, len(words), len(words), *gaps[:: max(len(gaps) // 2, 1)]])
        words[at:at] = [strays[number] for number in rng.integers(len(strays), size=rng.integers(1, 4))]
        store_words(words, said[row])


def _add_afterthoughts(
    lexicon: Lexicon, said: Array[CodedUtterance], acts: Array[UserAct], rng: np.random.Generator
) -> None:
    """A closing word of thanks, or an aside that names a slot of which the act says nothing."""
    named = [slot for slot, values in enumerate(lexicon.terms.value_words) if values]
    for row in np.flatnonzero(rng.random(len(said)) < _AFTERTHOUGHTS):
        words, items = said["words"][row, : said["length"][row]].tolist(), acts["items"][row, : acts["count"][row]]
        slot = named[rng.integers(len(named))]
        if rng.random() < 0.4:
            words += lexicon.numbers(_drawn("thankyou", (), rng))
            store(tuple(sorted({*items.tolist(), (coded.THANKYOU, NO_SLOT, NO_VALUE)})), acts[row])
        elif slot not in items["slot"]:
            aside = list(lexicon.numbers(_drawn("aside", lexicon.terms.slot_words[slot][0], rng)))
            words = words + aside if rng.random() < 0.5 else aside + words
        store_words(words, said[row])


def _drawn(kind: str, slot_words: Phrase, rng: np.random.Generator) -> Iterator[str]:
    options = english().wordings.get(kind) or english().choices[kind]
    for word in options[rng.integers(len(options))]:
        yield from slot_words if word == SLOT else _drawn(word, slot_words, rng) if is_placeholder(word) else [word]


class _Inventor:
    def __init__(self, lexicon: Lexicon, rng: np.random.Generator) -> None:
        self._rng, self._slots, self._terms = rng, lexicon.domain.slots, lexicon.terms
        self._shown: dict[int, int] = {}
        self._booking = lexicon.booking_slot
        self._constraints = [n for n, slot in enumerate(self._slots) if slot.constraint and slot.values]
        self._requestable = [n for n, slot in enumerate(self._slots) if slot.requestable]

    def system_act(self) -> list[_Item]:
        slot = self._any(self._constraints)
        others = self._rng.permutation(self._constraints)[: self._rng.integers(4)].tolist()
        facts = [(coded.INFORM, shown, self._value(shown)) for shown in dict.fromkeys([*others, slot])]
        booking = [] if self._booking == NO_SLOT else [(coded.INFORM, self._booking, 0)]
        acts = [
            *([[(kind, NO_SLOT, NO_VALUE)] for kind in (coded.HELLO, coded.HELLO, coded.REQMORE)]),
            *[[(coded.REQUEST, slot, NO_VALUE)]] * 2,
            [(coded.CONFIRM, slot, self._value(slot))],
            [(coded.SELECT, slot, self._value(slot)), (coded.SELECT, slot, self._value(slot))],
            [(coded.INFORM, NAME, NONE), *facts],
            *[[(coded.INFORM, NAME, 0), *facts, *booking]] * 3,
        ]
        return acts[self._rng.integers(len(acts))]

    def reply(self, system_act: list[_Item]) -> Iterator[_Item]:
        rng, (kind, asked, _) = self._rng, system_act[-1]
        self._shown = {slot: value for _, slot, value in system_act if value >= 0}
        is_question = kind in (coded.REQUEST, coded.CONFIRM, coded.SELECT)
        reply = _REPLIES[np.searchsorted(np.cumsum(_TO_A_QUESTION if is_question else _OTHERWISE)[:-1], rng.random())]
        if reply == "marker":
            weights = np.cumsum(list(_MARKERS.values()))
            yield list(_MARKERS)[np.searchsorted(weights, rng.random() * weights[-1])], NO_SLOT, NO_VALUE
        elif reply == "farewell":
            yield from ((marker, NO_SLOT, NO_VALUE) for marker in (self._any(_CLOSING), coded.BYE))
        elif reply != "null":
            if rng.random() < 0.3:
                yield self._any(_LEADING), NO_SLOT, NO_VALUE
            yield from self._content(reply, asked)

    def _content(self, reply: str, asked: int) -> Iterator[_Item]:
        rng = self._rng
        slots = rng.permutation(self._constraints).tolist()
        if reply == "answer" or (reply == "correct" and asked in slots and asked in self._shown and rng.random() < 0.4):
            slots = [asked, *(slot for slot in slots if slot != asked)]
        first, *others = slots
        stated = slots[: self._any((1, 1, 1, 2, 2, 3))] if reply in ("answer", "inform") else []
        if reply == "correct" and first not in self._terms.flags:
            denied = self._echo(first)
            yield coded.DENY, first, denied
            if (wanted := self._value(first)) != denied and rng.random() < 0.6:
                yield coded.INFORM, first, wanted
            stated = others[: rng.random() < 0.2]
        elif reply == "check" and first not in self._terms.flags:
            yield coded.CONFIRM, first, self._echo(first)
        elif not stated:
            reply = "ask"
        for slot in stated:
            indifferent = rng.random() < (0.35 if slot == asked and reply == "answer" else 0.12)
            yield coded.INFORM, slot, DONTCARE if indifferent else self._echo(slot)
        if reply == "ask" or rng.random() < 0.12:
            open_slots = [slot for slot in rng.permutation(self._requestable).tolist() if slot not in (first, *stated)]
            yield from ((coded.REQUEST, slot, NO_VALUE) for slot in open_slots[: self._any((1, 1, 1, 2, 3))])

    def _echo(self, slot: int) -> int:
        """Often the value that the system has just said, whatever is said of it, so that only the words tell."""
        return self._shown[slot] if slot in self._shown and self._rng.random() < 0.6 else self._value(slot)

    def _value(self, slot: int) -> int:
        return int(self._rng.integers(len(self._slots[slot].values)))

    def _any(self, options: Sequence[int]) -> int:
        return options[int(self._rng.integers(len(options)))]
