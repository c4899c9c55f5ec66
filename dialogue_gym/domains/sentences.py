"""System acts as sentences."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from string import Template

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.transcript import Booking, Transcript
from dialogue_gym.domains.bounds.scale import wished_values
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT, Domain, Slot
from dialogue_gym.domains.language.clauses import Clause, clause_for, says_none
from dialogue_gym.domains.language.comparisons import is_plural, question_for, spoken_value, without_unit
from dialogue_gym.domains.language.details import usual_template
from dialogue_gym.domains.language.naming import split_auxiliary, spoken_name, yes_and_no
from dialogue_gym.domains.language.templates import TEMPLATES
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.sets.acts import WHICH_DOMAIN, by_domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet
from dialogue_gym.domains.tables.table import tidy

# Where a domain has no phrase for a slot, these replace the defaults. $clause is such as "whose area is west".
_WITH_A_CLAUSE = {"confirm": "You want one $clause, is that right?", "confreq": "All right, one $clause."}
# And these, for a slot that only says yes or no. $trait is "has a pool".
_WITH_A_TRAIT = {
    "request": "Would you like one that $trait?",
    "select": "Would you like one that $trait?",
    "confirm_request": "Do you want to know whether it $trait?",
    "missing": "I do not know whether $name $trait.",
}
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks")
_CALENDAR_HELP = 'Name a day or a time, such as "Tuesday morning", "the 14th" or "next week", or say "any day".'
_HALF_DAY = re.compile(r"(\d{4}-\d\d-\d\d) ([ap]m)")
_PARTS_OF_THE_DAY = {"am": "morning", "pm": "afternoon"}
_MOST_LISTED, _FEW = 8, 4
_FIGURES = re.compile(r"\d{1,9}")
_STAGE_TEMPLATES = ("proposal", "reserved", "refused")


def sentence(
    act: Act | str,
    domain: Domain | DomainSet | str | PathLike[str],
    offer: str | None = NONE_TEXT,
    topic: str | None = None,
) -> str:
    """A system act in words. Items that no template covers, as a corpus may have, stay in act notation.

    `offer` names the entity that the talk is of, which needs no introduction. It is None before the system's first
    offer, and `reqmore()` is then an open question about what the user wants. With several domains, the sentence
    says which it is about, unless that is the `topic` already.
    """
    if not isinstance(domain, Domain | DomainSet):
        domain = load_domain(domain)
    if isinstance(domain, DomainSet):
        return " ".join(_among_several(Act.parse(act), domain, offer, topic))
    return tidy(" ".join(map(_capitalised, _Speaker(domain, offer).sentences(Act.parse(act)))))


def notice(kind: str, domain: Domain, booking: Booking) -> str:
    """One of the templates about a booking that a manager adds to its act."""
    return tidy(_Speaker(domain, None).about_booking(kind, booking))


def unknown_notice(domain: Domain, value: str) -> str:
    """For words that were taken for a value which the domain lacks."""
    return tidy(_Speaker(domain, None).fill("unknown", value=value))


def about_domain(domain: Domain) -> str:
    """The sentence that turns to one domain of a set."""
    return _Speaker(domain, None).fill("about_domain", domain=spoken_name(domain.name))


def offer_in(act: Act) -> str | None:
    """The name of the entity that a system act is about, "none" if it says that there is none, or else None."""
    for item in act.items:
        if item.slot == NAME_SLOT and item.type == "inform" and item.equal:
            return item.value
    return None


class Voice:
    """Says the system acts of one dialogue in turn, and keeps track of what is on offer."""

    def __init__(self, domain: Domain | DomainSet) -> None:
        self._domain = domain
        self._offers: dict[str | None, str | None] = {}  # by domain
        self._topic: str | None = None

    def __call__(self, act: Act) -> str:
        parts = by_domain(self._domain, act) if isinstance(self._domain, DomainSet) else {None: act}
        topic = next(filter(None, parts), self._topic)
        said = sentence(act, self._domain, self._offers.get(topic), self._topic)
        self._topic = None if act == WHICH_DOMAIN else topic
        self._offers |= {name: offer for name, part in parts.items() if (offer := offer_in(part))}
        if "hello" in act.types:
            self._offers, self._topic = {}, None
        return said

    def speak(self, transcript: Transcript) -> Transcript:
        """A whole dialogue, with each system act's sentence as its `system_words`."""
        return replace(transcript, turns=[replace(turn, system_words=self(turn.system)) for turn in transcript.turns])


def _among_several(act: Act, domains: DomainSet, offer: str | None, topic: str | None) -> Iterator[str]:
    """What is about no domain is said in the words of the last that was spoken of. A greeting is for them all."""
    members = domains.domains
    speaking = members.get(topic or "", next(iter(members.values())))
    for name, part in by_domain(domains, act).items():
        if name is not None:
            speaking = members[name]
            yield from [about_domain(speaking)] * (name != topic)
            yield sentence(part, speaking, offer)
        elif any(item.slot == DOMAIN_SLOT for item in part):
            yield _Speaker(speaking, offer).which_of([item.value for item in part if item.value] or list(members))
        elif part.types == ("hello",) and len({member.templates.get("hello") for member in members.values()}) > 1:
            yield TEMPLATES["hello"].text
        else:
            yield sentence(part, speaking, offer if len(part.items) == len(act.items) else NONE_TEXT)


def _examples(values: tuple[str, ...], lacking: str) -> Sequence[str]:
    """The first few. Of many times or numbers, they are those around one that is lacking, or else spread over all."""
    if len(values) <= _MOST_LISTED or not all(map(_FIGURES.search, values[:_MOST_LISTED])):
        return values[:_MOST_LISTED]
    alike = [value for value in values if _FIGURES.sub("", value) == _FIGURES.sub("", lacking)]
    if not (alike and _FIGURES.search(lacking)):
        return [values[len(values) * (2 * at + 1) // (2 * _FEW)] for at in range(_FEW)]
    below = bisect(ordered := sorted(alike, key=_numbers_in), _numbers_in(lacking), key=_numbers_in)
    first = max(0, min(below - _FEW // 2, len(ordered) - _FEW))
    return ordered[first : first + _FEW]


def _numbers_in(value: str) -> list[int]:
    return [int(figures) for figures in _FIGURES.findall(value)]


def _run_together(clauses: Iterable[Clause]) -> list[Clause]:
    """So "is a hotel" and "is in the west" become "is a hotel in the west"."""
    joined: list[Clause] = []
    for clause in clauses:
        verb, _, rest = clause.predicate.partition(" ")
        follows = joined and not (clause.subject or joined[-1].subject) and joined[-1].predicate.startswith(f"{verb} ")
        joined.append(Clause(f"{joined.pop().predicate} {rest}") if follows and rest[:3] in ("in ", "to ") else clause)
    return joined


def _with_article(noun: str) -> str:
    return noun if is_plural(noun) else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _capitalised(text: str) -> str:
    """Act notation stays as it is, and so does a name such as iPhone."""
    return text[0].upper() + text[1:] if text[-1] in ".?" and text.split()[0].islower() else text


class _Speaker:
    def __init__(self, domain: Domain, offer: str | None) -> None:
        self._domain, self._offer = domain, offer
        self._slots = {slot.name: slot for slot in domain.slots}

    def sentences(self, act: Act) -> Iterator[str]:
        informs = [item for item in act if item.type == "inform"]
        if self._domain.traits.has_details and offer_in(act) not in (None, NONE_TEXT):
            yield from self._with_booking(str(offer_in(act)), informs)
        elif informs:
            yield from self._inform(informs)
        for item in act:
            choices = [other for other in act if other[:2] == ("select", item.slot) and other.value is not None]
            if item.type == "inform" or item in choices[1:]:
                continue
            if item.type == "help" and (item.value is None or item.slot):
                yield self._help(item.slot, item.value or "")
            elif item.slot is None:
                yield self._plain(item, act)
            elif item.type not in ("request", "confirm", "confreq", "select") or not item.equal:
                yield str(Act([item]))
            elif item.value is None:
                yield self.fill("confirm_request" if item.type == "confirm" else "request", item.slot)
            elif item in choices and len(choices) > 1:
                first, *others = map(self._choice, choices)
                yield self.fill("select", item.slot, phrase=first, other=", ".join(others))
            else:
                kind, phrase = "confreq" if item.type == "confreq" else "confirm", self._phrase(item)
                yield self.fill(kind, item.slot, item.value, phrase=phrase, value=self._value(item))

    def which_of(self, names: list[str]) -> str:
        words = map(spoken_name, names)
        if "which_domain" not in self._domain.templates:
            words = map(_with_article, words)
        return self.fill("which_domain", domains=self._joined(words, "or"))

    def about_booking(self, kind: str, booking: Booking) -> str:
        details = " ".join(self._phrase(Item("inform", *pair)) for pair in booking.details.items())
        return self.fill(kind, name=booking.name, details=details, reference=str(booking.reference))

    def _with_booking(self, name: str, items: list[Item]) -> Iterator[str]:
        """The facts about the entity come first, and then how its booking stands."""
        reference, stages = self._domain.slots[-2:]
        kinds = {(value, True): kind for value, kind in zip(stages.values, _STAGE_TEMPLATES, strict=True)}
        kinds[stages.values[1], False] = "not_booked"
        said = {item: kinds.get((str(item.value), item.equal)) for item in items if item.slot == stages.name}
        stated = {str(item.slot): str(item.value) for item in items if item.equal}
        details = {slot: stated[slot] for slot in self._domain.booking.details if slot in stated and any(said.values())}
        booking = Booking(name, details, stated.get(reference.name))
        facts = [item for item in items if not (said.get(item) or item.slot in details or item.slot == reference.name)]
        is_bare = all(item.slot in (NAME_SLOT, NAMED_SLOT) for item in facts)
        if len(facts) == len(items) or not is_bare:
            yield from self._inform(facts)
        yield from (self.about_booking(kind, booking) for kind in said.values() if kind)
        if booking.reference is not None:
            yield self.about_booking("reference", booking)

    def _plain(self, item: Item, act: Act) -> str:
        if item.value is not None or item.type not in ("hello", "bye", "repeat", "reqmore"):
            return str(Act([item]))
        is_open = item.type == "reqmore" and self._offer is None and len(act.items) == 1
        own = self._domain.templates
        # A domain with its own reqmore may be in another language, so it gets no English in its place.
        return self.fill("reqmore_open" if is_open and ("reqmore_open" in own or "reqmore" not in own) else item.type)

    def _help(self, name: str | None, lacking: str) -> str:
        if (slot := self._slots.get(name or "")) and slot.constraint:
            values = list(map(self._spoken, _examples(slot.values, lacking)))
            if slot.bound:  # two examples, from a third and two thirds of the way
                bounds = wished_values(slot)
                values = list(dict.fromkeys(f'"{spoken_value(slot, bounds[len(bounds) * at // 3])}"' for at in (1, 2)))
            return self.fill("options", name, values=self._joined(["yes", "no"] if yes_and_no(slot) else values, "or"))
        if self._domain.traits.has_calendar and "help" not in self._domain.templates:
            return _CALENDAR_HELP
        slots = self._domain.slots
        searchable = self._domain.search_slots
        askable = [slot for slot in slots if slot.requestable and not slot.constraint]
        askable = askable or [slot for slot in slots if slot.requestable] or [slots[0]]
        return self.fill("help", searchable=self._names(searchable), askable=self._names(askable))

    def _names(self, slots: list[Slot]) -> str:
        return self._joined([self.fill("slot", slot.name) for slot in slots[: 2 * _MOST_LISTED]], "or")

    def _inform(self, items: list[Item]) -> Iterator[str]:
        names = {item.equal: item.value for item in items if item.slot == NAME_SLOT}
        own_name = Item("inform", NAMED_SLOT, names.get(True)) if self._domain.goals.named else None
        facts = [item for item in items if item.slot != NAME_SLOT and item != own_name]
        if (name := names.get(True)) is None or not all(item.slot and item.value and item.equal for item in facts):
            yield str(Act(items))
        elif name != NONE_TEXT:
            yield from self._about(name, facts)
        elif other := names.get(False):
            yield self.fill("no_other", name=other)
        elif not facts:
            yield self.fill("nothing")
        elif len(clauses := self._clauses(facts, "no_match")) == len(facts):
            lacking = self._joined(clause.relative() for clause in _run_together(clauses.values()))
            yield f"Sorry, I have nothing {lacking}."
        else:
            yield self.fill("no_match", constraints=self._listed(facts))

    def _about(self, name: str, facts: list[Item]) -> Iterator[str]:
        if self._domain.traits.has_calendar and (half_day := _HALF_DAY.fullmatch(name)):
            booking = self._domain.slots[-1]
            for stage in (item.value for item in facts if item.slot == booking.name):
                kind = "booked" if stage == booking.values[1] else "option"
                yield self.fill(kind, name=name, **self._date(half_day, "option", "booked"))
                return
            if not facts and "name" not in self._domain.templates:
                name = "{weekday} {day} {month}, in the {time}".format(**self._date(half_day))
        searchable = {slot.name for slot in self._domain.slots if slot.constraint}
        known = [item for item in facts if item.value != MISSING_TEXT]
        clauses = self._clauses([item for item in known if item.slot in searchable], "offer")
        clauses |= self._clauses(
            [item for item in known if item.slot not in searchable and self._is_trait(item)], "answer"
        )
        constraints = [item for item in known if item.slot in searchable and item not in clauses]
        if constraints:
            yield self.fill("offer", name=name, constraints=self._listed(constraints))
        is_new = name != self._offer and not constraints and any(item.slot in searchable for item in clauses)
        if is_new or not facts:
            yield self.fill("name", name=name)
        if clauses:
            first, *others = merged = _run_together(clauses.values())
            lead = first.main(None if constraints or is_new else name)
            is_one_subject = not any(clause.subject for clause in merged)
            yield self._joined([lead, *(other.predicate if is_one_subject else other.main() for other in others)]) + "."
        for item in facts:
            if item not in constraints and item not in clauses:
                kind = "missing" if item.value == MISSING_TEXT else "answer"
                yield self.fill(kind, item.slot, name=name, value=self._with_unit(item))

    def _date(self, half_day: re.Match[str], *kinds: str) -> dict[str, str]:
        weekdays, days, months, times = self._domain.slots[2:-1]
        day = date.fromisoformat(half_day[1])
        return {
            "weekday": weekdays.values[day.weekday()],
            "day": days.values[day.day - 1],
            "month": months.values[day.month - 1],
            "time": self._spoken(times.values[half_day[2] == "pm"], *kinds),
        }

    def _clauses(self, items: list[Item], kind: str) -> dict[Item, Clause]:
        clauses = {item: self._clause(item.slot, item.value, kind) for item in items}
        return {item: clause for item, clause in clauses.items() if clause}

    def _clause(self, name: str | None, value: str | None, kind: str) -> Clause | None:
        """None where the domain has words of its own for this slot, or for this kind of sentence."""
        own = self._domain.templates
        if name not in self._slots or value == DONTCARE_TEXT or name in self._domain.booking.details:
            return None
        if name == NAMED_SLOT and self._domain.goals.named:
            return Clause(f"is called {value}") if value and kind in ("no_match", "offer") else None
        if any(key in own or f"{key}({name})" in own for key in (kind, "phrase")):
            return None
        if value and ("trait" in own or f"trait({name})" in own):
            return Clause(self.fill("trait", name, value=spoken_value(self._slots[name], value)))
        return clause_for(self._slots[name], self.fill("slot", name), value)

    def _is_trait(self, item: Item) -> bool:
        return says_none(item.value) or (item.slot in self._slots and yes_and_no(self._slots[item.slot]) is not None)

    def _listed(self, items: list[Item]) -> str:
        return self._joined(map(self._phrase, items))

    def _joined(self, parts: Iterable[str], conjunction: str = "and") -> str:
        *others, last = list(parts) or [""]
        word = self.fill(conjunction)
        return f"{', '.join(others)}{' ' * (word != ',')}{word} {last}" if others else last

    def _phrase(self, item: Item) -> str:
        if (clause := self._clause(item.slot, item.value, "phrase")) and not clause.subject:
            return clause.predicate.removeprefix("is ").removeprefix("has ")
        kind = "dontcare" if item.value == DONTCARE_TEXT else "phrase"
        return self.fill(kind, item.slot, value=self._spoken(self._with_unit(item)))

    def _choice(self, item: Item) -> str:
        """The value alone, where the domain has no phrase for it."""
        clause = self._clause(item.slot, item.value, "select")
        is_whole = self._is_trait(item) or is_plural(self.fill("slot", item.slot))  # as "parking" and "3 stars" are
        is_bare = clause and (clause.subject or self._slots[str(item.slot)].bound or not is_whole)
        return self._with_unit(item) if is_bare else self._phrase(item)

    def _value(self, item: Item) -> str:
        return self._phrase(item) if item.value == DONTCARE_TEXT else self._with_unit(item)

    def _with_unit(self, item: Item) -> str:
        return spoken_value(self._slots[item.slot], str(item.value)) if item.slot in self._slots else str(item.value)

    def _spoken(self, value: str, *kinds: str) -> str:
        """In a calendar, "am" is the morning, unless the domain has a template of these kinds."""
        if not self._domain.traits.has_calendar or any(kind in self._domain.templates for kind in kinds):
            return value
        return _PARTS_OF_THE_DAY.get(value, value)

    def fill(self, kind: str, slot: str | None = None, about: str | None = None, /, **values: str) -> str:
        own = self._domain.templates
        if kind in _WITH_A_CLAUSE and (clause := self._clause(slot, about, kind)):
            return Template(_WITH_A_CLAUSE[kind]).substitute(clause=clause.relative())
        if kind in _WITH_A_TRAIT and (clause := self._clause(slot, None, kind)):
            return Template(_WITH_A_TRAIT[kind]).substitute(values, trait=clause.predicate)
        is_own = kind in own or f"{kind}({slot})" in own
        asked = self._slots.get(slot or "") if kind == "request" and not is_own else None
        if asked and (question := question_for(asked, self.fill("slot", slot))):
            return question
        if slot is not None:
            values["slot"] = self._plain_name(slot) if kind == "slot" else self.fill("slot", slot)
        if kind == "answer" and not is_own and values["slot"] in _REMARKS:
            return f"A note on {values['name']}: {values['value']}{'.' * (values['value'][-1:] not in '.!?')}"
        if kind == "answer" and not is_own and is_plural(values["slot"]):
            return Clause(f"are {values['value']}", values["slot"]).main(values["name"]) + "."
        text = (
            own.get(f"{kind}({slot})") or own.get(kind) or usual_template(self._domain, kind, slot, values.get("value"))
        )
        return Template(text or TEMPLATES[kind].text).substitute(values)

    def _plain_name(self, name: str) -> str:
        if name in self._slots and self._slots[name].bound:
            return without_unit(self._slots[name], spoken_name(name))
        is_flag = name in self._slots and yes_and_no(self._slots[name])
        return split_auxiliary(spoken_name(name))[1] if is_flag else spoken_name(name)
