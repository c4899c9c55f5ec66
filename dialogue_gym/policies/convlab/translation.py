"""Between ConvLab's acts and ours, for MultiWOZ's databases. Nothing here decides what the system does."""

import re
from collections.abc import Iterator, Sequence

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.corpus.convlab.vocabulary import Vocabulary
from dialogue_gym.domains.coded.database import FINAL, OPTION
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT
from dialogue_gym.domains.sets.model import TAXI, DomainSet, split_slot

Row = list[str]  # ConvLab's intent, domain, slot and value
GENERAL = "general"

_THEIR_SLOTS = {"pricerange": "price range", "leaveAt": "leave at", "arriveBy": "arrive by", "reference": "ref"}
_THEIR_NAMES = {"train": "train id", "hospital": "department", TAXI: "type"}
_TAXI_TIME, _TAXI_TIMES = "time", ("leave at", "arrive by")  # ours has the kind in its value
_COPY = re.compile(r" \(\d+\)$")  # tells apart the rows that share a name
_NEXT_DAY = re.compile(r"^2[5-9](?=:\d\d$)")  # the database goes up to 24:59, and then begins again
_CHECKS = ("confirm", "select")
# While its user has a question, it keeps a train's day back, unless it is asked for the departure as well.
_DAY, _DEPARTURE = (("request", "train", slot, "?") for slot in ("day", "departure"))


class Translator:
    """It remembers the user's own words in one dialogue, for references and for reading a booking back."""

    def __init__(self, domains: DomainSet) -> None:
        self._domains = domains.domains
        self._vocabularies = {name: Vocabulary(domain) for name, domain in self._domains.items()}
        self._said: dict[tuple[str, str], str] = {}  # by domain and our slot, the latest last

    def forget(self) -> None:
        """Begin a new dialogue. To ask for the police is to name its only station."""
        lone = {name: own for name, own in self._domains.items() if own.goals.named and len(own.cells) == 1}
        self._said = {(name, NAMED_SLOT): own.slots[0].values[0] for name, own in lone.items()}

    def wishes(self, domain: str) -> list[Item]:
        """All that the user has said it wants in a domain."""
        return [self._wish(domain, slot) for name, slot in self._said if name == domain]

    def heard(self, domain: str, rows: Sequence[Row], question: Act) -> list[Item]:
        """What the user has said in one domain, in reply to `question`.

        ConvLab's user cannot say yes. It accepts a proposal by asking for that very booking again, and nothing else.
        """
        before, own = dict(self._said), self._domains[domain]
        items = [item for row in rows for item in self._items(*row)]
        asks_again = self._said == before and all(item.slot in own.booking.details for item in items)
        return [Item("ack")] if asks_again and self._stage(question) == (domain, OPTION) else items

    def spoken(self, act: Act) -> list[Row]:
        """A check becomes an open question, which ConvLab's user answers by giving the value again."""
        is_refusal = any(split_slot(item.slot or "")[1] == NAME_SLOT and item.value == NONE_TEXT for item in act)
        rows = [row for item in act for row in self._rows(item, is_refusal)]
        if others := [item._replace(equal=True) for item in act if is_refusal and not item.equal]:
            return self.spoken(Act(others))  # "there is no other", where a `nooffer` would mean none at all
        if _DAY in rows:
            rows = [_DAY, _DEPARTURE, *rows]
        return [list(row) for row in dict.fromkeys(rows)] or [["reqmore", GENERAL, "", ""]]

    def _items(self, intent: str, domain: str, theirs: str, text: str) -> Iterator[Item]:
        """Pseudo-slots, such as `NotBook`, mean nothing here. What is asked of a taxi comes with its booking."""
        vocabulary = self._vocabularies[domain]
        slot = vocabulary.slot(theirs)
        if domain == TAXI and theirs in _TAXI_TIMES and text not in ("", DONTCARE_TEXT):
            slot, text = _TAXI_TIME, f"{theirs} {text}"
        if intent == "request" and domain != TAXI and slot in vocabulary.slots:
            if slot == NAME_SLOT or vocabulary.slots[slot].requestable:
                yield Item("request", slot)
        elif intent == "inform" and text:
            slot = NAMED_SLOT if slot == NAME_SLOT else slot
            meant = self._referred_to(domain, slot, text) if re.search(r"\bsame\b", text) else text
            if meant and slot in vocabulary.slots and vocabulary.slots[slot].constraint:
                self._said.pop((domain, slot), None)
                self._said[domain, slot] = meant
                yield self._wish(domain, slot)

    def _referred_to(self, domain: str, slot: str, text: str) -> str | None:
        """The latest value in another domain: in the one that the text names, if it names any."""
        sources = [name for name in self._domains if name in text] or self._domains.keys() - {domain}
        earlier = (value for (name, own), value in reversed(self._said.items()) if name in sources and own == slot)
        return next((value for value in earlier if value != DONTCARE_TEXT), None)

    def _wish(self, domain: str, slot: str) -> Item:
        """No lookup depends on a booking's detail, so any listed value can stand in for one that is not listed."""
        vocabulary = self._vocabularies[domain]
        value = vocabulary.wish(slot, self._said[domain, slot])[1]
        is_open = value == DONTCARE_TEXT and domain != TAXI
        if slot in vocabulary.details and not (is_open or vocabulary.knows(slot, value)):
            value = vocabulary.slots[slot].values[0]
        return Item("inform", slot, value)

    def _stage(self, act: Act) -> tuple[str, int] | None:
        """The domain whose booking the act states, and how far that has got."""
        for item in act:
            domain, slot = split_slot(item.slot or "")
            if item.equal and domain in self._domains and (number := self._domains[domain].booking_slot) is not None:
                stages = self._domains[domain].slots[number]
                if slot == stages.name and item.value in stages.values:
                    return domain, stages.values.index(str(item.value))
        return None

    def _rows(self, item: Item, is_refusal: bool) -> Iterator[tuple[str, str, str, str]]:
        domain, slot = split_slot(item.slot or "")
        if item.type in ("bye", "reqmore"):
            yield item.type, GENERAL, "", ""
        if domain not in self._domains or not item.equal:
            return
        if stage := self._stage(Act([item])):
            yield {OPTION: "offerbook", FINAL: "book"}.get(stage[1], "nobook"), domain, "", ""
        elif item.value is None or item.type in _CHECKS:
            asked = _TAXI_TIMES if (domain, slot) == (TAXI, _TAXI_TIME) else [self._their_slot(domain, slot)]
            yield from (("request", domain, theirs, "?") for theirs in asked)
        elif item.type == "inform" and is_refusal:
            yield "nooffer", domain, "", ""
        elif item.type == "inform" and slot != NAMED_SLOT:
            theirs, value = self._fact(domain, slot, str(item.value))
            if value != DONTCARE_TEXT:
                yield "inform", domain, theirs, value

    def _fact(self, domain: str, slot: str, value: str) -> tuple[str, str]:
        """As the database has it, or for a booking's detail as the user said it."""
        if slot in self._domains[domain].booking.details:
            value = self._said.get((domain, slot), value)
        if (domain, slot) == (TAXI, _TAXI_TIME):
            kind, _, time = value.rpartition(" ")
            return kind, time
        if slot == NAME_SLOT:  # its user would take a capital in a venue's name for another venue
            value = _COPY.sub("", value if domain == "train" else value.lower())
        return self._their_slot(domain, slot), _NEXT_DAY.sub(lambda hour: f"{int(hour[0]) - 24:02}", value)

    def _their_slot(self, domain: str, slot: str) -> str:
        if slot in (NAME_SLOT, NAMED_SLOT):
            return _THEIR_NAMES.get(domain, NAME_SLOT)
        is_booked = domain != TAXI and slot in self._domains[domain].booking.details
        return f"book {slot}" if is_booked else _THEIR_SLOTS.get(slot, slot)
