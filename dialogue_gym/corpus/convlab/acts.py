"""The labels of one domain in one dialogue, as our acts.

Labels leave out what people take as known: which entity a fact is about, what was searched for in vain, and the
details of a booking. Our acts say those things, so they are filled in from the dialogue so far.
"""

import re
from collections import Counter
from collections.abc import Iterator

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT, Item
from dialogue_gym.corpus.convlab.labels import WISHES, OwnAct, Utterance
from dialogue_gym.corpus.convlab.vocabulary import Vocabulary
from dialogue_gym.domains.booking import STAGES
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT

MARKERS = {
    **{intent: intent for intent in ("bye", "reqmore", "affirm", "negate", "hello", "ack", "repeat", "reqalts")},
    **{"goodbye": "bye", "req_more": "reqmore", "greet": "hello", "request_alts": "reqalts", "welcome": "ack"},
    **{"thank": "thankyou", "thank_you": "thankyou", "thankyou": "thankyou"},
}
_OPTION, _FINAL, _REFUSED = STAGES
_STAGES = {"offerbook": _OPTION, "nobook": _REFUSED, "book": _FINAL, "offerbooked": _FINAL}
_TELLING = ("inform", "recommend", "offer", "inform_count", *_STAGES)
USER_INTENTS = frozenset({*WISHES, "request"})
SYSTEM_INTENTS = frozenset({*_TELLING, "request", "select", "confirm", "nooffer"})

_ONE = re.compile(r"\b(?:1|one|an?)\b(?! (?:lot|few|number|couple))", re.I)
_Pairs = list[tuple[str, str]]


class Lane:
    """Follows the talk about one domain. `tally` counts what was filled in."""

    def __init__(self, words: Vocabulary, tally: Counter[str]) -> None:
        self._words, self._tally = words, tally
        self.noted: dict[str, str] = {}  # the user's wishes, as the wizard has them
        self._voiced: dict[str, str] = {}
        self._asked: set[str] = set()
        self._subject: str | None = None  # the entity that both have in mind
        self._offered: str | None = None  # the last that a system act named

    def user_items(self, acts: list[OwnAct]) -> Iterator[Item]:
        """In a domain that is searched by name, naming an entity is a wish."""
        self._asked = set()
        for act in acts:
            slot = self._words.slot(act.slot)
            if act.intent == "request" and slot:
                self._asked.add(slot)
                yield Item("request", slot)
            elif self._words.is_vague(slot, act.value):
                yield Item("inform", slot)
            elif slot and (text := self._text(slot, act)):
                if slot == NAME_SLOT and text != DONTCARE_TEXT:
                    self._subject = self._entity(text)
                slot, value = self._words.wish(slot, text)
                self._voiced[slot] = value
                yield Item("confirm" if act.intent == "confirm" else "inform", slot, value)

    def system_items(self, acts: list[OwnAct], utterance: Utterance, booked: str | None) -> Iterator[Item]:
        """`booked` is the entity that the wizard last booked."""
        words = self._words
        labels = [(act.intent, slot, self._text(slot, act)) for act in acts for slot in [words.slot(act.slot)]]
        if any(intent == "nooffer" for intent, _, _ in labels):
            yield from self._denial([(slot, text) for intent, slot, text in labels if intent == "nooffer" and text])
        told = [(slot, text) for intent, slot, text in labels if intent in _TELLING and slot and text]
        yield from self._telling(told, self._stage(labels), utterance.words.casefold(), booked)
        for intent, slot, text in labels:
            if intent in ("select", "confirm") and slot and text:
                yield Item(intent, slot, words.value(slot, text))
            elif intent == "request" and slot:  # "Would you like the address?" checks a request
                is_offer = slot in words.slots and words.slots[slot].requestable and not words.slots[slot].constraint
                yield Item("confirm" if is_offer else "request", slot)

    def _text(self, slot: str, act: OwnAct) -> str:
        """`inform(parking)` says that there is parking."""
        own = self._words.slots.get(slot)
        is_flag = own is not None and act.intent != "request" and 0 < len(own.values) < 3 and "yes" in own.values
        return act.value or ("yes" if is_flag else "")

    def _wishes(self) -> _Pairs:
        wishes = (self.noted | self._voiced).items()
        searched = (wish for wish in wishes if self._words.is_searched(wish[0]) and wish[0] != NAMED_SLOT)
        return [wish for wish in searched if not self._words.is_vague(*wish)]

    def _denial(self, said: _Pairs) -> Iterator[Item]:
        denied = dict(self._wishes()) | dict(self._words.wish(*pair) for pair in said if pair[0] != NAME_SLOT)
        self._tally["denials"] += 1
        yield Item("inform", NAME_SLOT, NONE_TEXT)
        yield from (Item("inform", slot, value) for slot, value in denied.items() if value != DONTCARE_TEXT)
        self._subject = self._offered = None

    def _stage(self, labels: list[tuple[str, str, str]]) -> str | None:
        if not self._words.details:
            return None
        stages = {_STAGES.get(intent) for intent, _, _ in labels}
        if any(slot == self._words.domain.slots[-2].name and text for _, slot, text in labels):
            return _FINAL
        return next((stage for stage in (_FINAL, _REFUSED, _OPTION) if stage in stages), None)

    def _telling(self, told: _Pairs, stage: str | None, sentence: str, booked: str | None) -> Iterator[Item]:
        words = self._words
        of_booking = [*words.details, words.domain.slots[-2].name] if words.details else []
        aside = [(slot, text) for slot, text in told if slot not in words.slots]
        facts = [(slot, text) for slot, text in told if slot in words.slots and slot not in (NAME_SLOT, *of_booking)]
        names = {self._entity(text, facts): text for slot, text in told if slot == NAME_SLOT}
        if stage == _FINAL and booked and len(names) != 1:
            names = {self._entity(booked, facts): booked}
        if len(names) > 1:
            yield from self._listing(names, facts, sentence)
        elif name := next(iter(names), None) or self._implied(
            facts, [text for slot, text in aside if slot == "count"], stage
        ):
            if names or name != self._offered:
                self._tally["names"] += not any(slot == NAME_SLOT for slot, _ in told)
                yield Item("inform", NAME_SLOT, name)
            self._subject = self._offered = name
            yield from self._about(name, facts, stage == _FINAL or "total" in sentence)
        else:
            yield from self._about_several(facts)
        if stage:
            yield from self._booking([pair for pair in told if pair[0] in of_booking], stage)
        else:
            yield from (Item("confreq", slot, words.value(slot, text)) for slot, text in told if slot in of_booking)
        yield from (Item("inform", slot, text) for slot, text in aside)

    def _entity(self, text: str, facts: _Pairs | None = None) -> str:
        """Among the rows of this name, the one that best fits the facts and the wishes."""
        names = self._words.values(NAME_SLOT, text)
        if len(names) == 1 or self._subject in names:
            return self._subject if self._subject in names else names[0]
        wanted = [*self._wishes(), *((slot, self._words.value(slot, said)) for slot, said in facts or ())]
        fitting = Counter(name for pair in wanted for name in self._words.matching([pair]) if name in names)
        return max(names, key=fitting.__getitem__)

    def _implied(self, facts: _Pairs, counts: list[str], stage: str | None) -> str | None:
        """What a turn without a name is about: the entity in mind, or the only one that fits, or no single one."""
        words, subject = self._words, self._subject
        facts = [fact for fact in facts if not words.is_vague(*fact)]
        searched = [slot for slot, _ in facts if words.is_searched(slot)]
        if not facts or len(set(searched)) < len(searched):
            return subject if stage else None
        if not words.has_rows:
            return None if counts else subject
        against = {slot for slot, text in facts if words.cell(subject, slot) != words.fact(subject, slot, text)}
        is_own = any(slot not in against and slot not in searched for slot, _ in facts)  # as its phone number is
        if subject and not counts and (is_own or not against):
            return subject
        wishes = self._wishes()
        news = [(slot, words.value(slot, text)) for slot, text in facts if words.wish(slot, text) not in wishes]
        news = [pair for pair in news if words.knows(*pair)]
        singles_out = any(words.slots[slot].bound or slot not in searched for slot, _ in news)
        if (singles_out or all(map(_ONE.search, counts))) and len(fitting := words.matching(wishes + news)) == 1:
            return fitting[0]
        return None if counts or against.intersection(searched) - self._asked else subject

    def _about(self, name: str, facts: _Pairs, is_booked: bool = False) -> Iterator[Item]:
        """A train that "leaves after 10:15" meets the user's bound, and need not leave just then.

        A value beside the entity's own is that of some other, and a booking's price is that of all its tickets.
        """
        words = self._words
        if len(pieces := [text for slot, text in facts if slot == "address"]) > 1:  # labels cut it at its commas
            whole = words.fact(name, "address", ", ".join(pieces))
            if whole == words.cell(name, "address"):
                facts = [(slot, whole if slot == "address" else text) for slot, text in facts]
        values = [words.fact(name, slot, text) for slot, text in facts]
        true = {slot for (slot, _), value in zip(facts, values, strict=True) if value == words.cell(name, slot)}
        for (slot, text), value in zip(facts, values, strict=True):
            if value == words.cell(name, slot):
                yield Item("inform", slot, value)
            elif (bound := words.wish(slot, text)) in self._wishes():
                yield Item("inform", *bound)
            elif slot == "price" and is_booked:
                yield Item("inform", "total", value)
            else:
                yield Item("select" if slot in true else "inform", slot, value)

    def _about_several(self, facts: _Pairs) -> Iterator[Item]:
        """The user's own wish is an implicit confirmation, and any other value is one to choose."""
        for slot, text in facts:
            wish = self._words.wish(slot, text)
            yield (
                Item("confreq", *wish)
                if wish in self._wishes()
                else Item("select", slot, self._words.value(slot, text))
            )

    def _listing(self, names: dict[str, str], facts: _Pairs, sentence: str) -> Iterator[Item]:
        """A fact follows the name that it follows in the sentence. Values that are searched by may be of any."""
        places = sorted((sentence.find(text.casefold()), name) for name, text in names.items())
        own: dict[str | None, _Pairs] = {}
        for slot, text in facts:
            at = -1 if self._words.is_searched(slot) else sentence.find(text.casefold())
            own.setdefault(next((name for start, name in places[::-1] if start < at), None), []).append((slot, text))
        for _, name in places:
            yield Item("inform", NAME_SLOT, name)
            yield from self._about(name, own.get(name, []))
        yield from self._about_several(own.get(None, []))
        self._subject = self._offered = places[-1][1]

    def _booking(self, told: _Pairs, stage: str) -> Iterator[Item]:
        """The wizard's form has the details that it booked. After a refusal it may already have others."""
        known = {_OPTION: {}, _FINAL: self._voiced | self.noted, _REFUSED: self.noted | self._voiced}[stage]
        terms = {slot: known[slot] for slot in self._words.details if slot in known}
        said = {slot: self._words.value(slot, text) for slot, text in told}
        self._tally["bookings"] += not terms.keys() <= said.keys()
        yield from (Item("inform", *pair) for pair in (said | terms if stage == _REFUSED else terms | said).items())
        yield Item("inform", self._words.domain.slots[-1].name, stage)
