"""What a domain's slots and values are called: by the domain, in English at large, and by a corpus's users."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dialogue_gym.acts import coded
from dialogue_gym.acts.act import DONTCARE_TEXT
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_VALUE
from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.domains.language.comparisons import without_unit
from dialogue_gym.domains.language.details import usual_template
from dialogue_gym.domains.language.naming import split_auxiliary, spoken_name, yes_and_no
from dialogue_gym.domains.language.wordings import split_key
from dialogue_gym.domains.sets.model import qualified
from dialogue_gym.domains.sets.references import reference_forms
from dialogue_gym.words.amounts import amount_forms, amount_phrases, time_questions
from dialogue_gym.words.coded import A_FLAG, A_SLOT, A_VALUE, AN_ITEM, NO_TYPE
from dialogue_gym.words.english import english
from dialogue_gym.words.model import Term
from dialogue_gym.words.numbers import FIGURES, further_forms, ordinal, ordinal_forms, spoken_forms
from dialogue_gym.words.text import SLOT, VALUE, Phrase, is_placeholder, split_wording, split_words

_LONGEST_SAID = 8  # a value of more words is said as if it were one, so that a turn has room for several
_KINDS_OF = (("type", "of"), ("kind", "of"), ("sort", "of"), ("style", "of"), ("types", "of"), ("kinds", "of"))
_LAST_DAY = 31


class Sense(NamedTuple):
    """One thing that a term can mean."""

    kind: int
    slot: int
    value: int = NO_VALUE
    type: int = NO_TYPE


def in_figures(phrase: Phrase) -> Phrase:
    """The form under which a term is looked up."""
    return tuple(FIGURES.get(word, word) for word in phrase)


def item_of_wording(kind: str) -> tuple[int, int]:
    """The type and the value of the item that a kind of wording stands for. A phrase can be part of any."""
    if kind == "dontcare":
        return coded.INFORM, DONTCARE
    return NO_TYPE if kind == "phrase" else coded.TYPE_NAMES.index(kind), NO_VALUE


class Terms:
    """`senses[term]` maps each sense of a term to whether it is weak, which means that it needs other signs.

    `slot_words[slot]` and `value_words[slot][value]` are those of the terms that a simulated user says.
    `wordings[kind, slot]` has the domain's own wordings. Entities' names are terms only `with_names`.
    """

    def __init__(self, domain: Domain, learned: Iterable[Term] = (), with_names: bool = False) -> None:
        self.domain = domain
        self.senses: dict[Phrase, dict[Sense, bool]] = defaultdict(dict)
        self.flags = {n: values for n, slot in enumerate(domain.slots) if n != NAME and (values := yes_and_no(slot))}
        self.odd_spellings: set[str] = set()  # values that are one word as they stand, punctuation and all
        self.slot_words = [self._add_slot(number) for number in range(len(domain.slots))]
        self.value_words = [
            self._add_values(number) if slot.constraint and number not in self.flags else []
            for number, slot in enumerate(domain.slots)
        ]
        self.wordings = self._own_wordings()
        self._add_further_slot_words()
        self._add_whole_items()
        for phrase, sense in self._learned(learned):
            if in_figures(phrase) not in self.senses:
                self._add(phrase, sense)
        if with_names:
            self._add_names()
        self.senses = dict(self.senses)

    def is_clear(self, phrase: Phrase) -> bool:
        """Whether a term has one meaning, and has it without any other sign."""
        return list(self.senses[in_figures(phrase)].values()) == [False]

    def _add(self, phrase: Phrase, sense: Sense, weak: bool = False) -> None:
        if phrase:
            senses = self.senses[in_figures(phrase)]
            senses[sense] = weak and senses.get(sense, True)

    def _slot_sense(self, slot: int) -> Sense:
        return Sense(A_FLAG if slot in self.flags else A_SLOT, slot)

    def _add_slot(self, number: int) -> list[Phrase]:
        domain, name = self.domain, self.domain.slots[number].name
        if number == domain.booking_slot:
            return []
        spoken = split_auxiliary(spoken_name(name))[1] if number in self.flags else spoken_name(name)
        spoken = without_unit(domain.slots[number], spoken)
        voiced = domain.templates.get(f"slot({name})", "$slot").replace("$slot", spoken)
        texts = voiced, *domain.synonyms.get(name, {}).get("", ())
        said = list(dict.fromkeys(filter(None, map(split_words, texts)))) or [(self._odd(name),)]
        for phrase in (*said, split_words(spoken), split_words(name)):
            self._add(phrase, self._slot_sense(number))
        return said

    def _add_further_slot_words(self) -> None:
        """Synonyms, singulars, "kind of food" and a long name's last word, where no slot or value is so called."""
        taken = set(self.senses)
        for number, said in enumerate(self.slot_words):
            names = {*said, split_words(spoken_name(self.domain.slots[number].name))} if said else set()
            names |= {other for group in english().slot_synonyms if names & set(group) for other in group}
            further = {(*name[:-1], name[-1].removesuffix("s")) for name in names if name and len(name[-1]) > 3}
            further |= {("".join(name),) for name in names if len(name) == 2}
            further |= {name[-1:] for name in names if len(name) > 1 and "of" not in name and not _is_plain(name[-1:])}
            if number in self.flags:
                further |= {name[:1] for name in names if not _is_plain(name[:1])}
            further |= {(*kind_of, *name) for name in names for kind_of in _KINDS_OF}
            for phrase in sorted(names | further):
                if in_figures(phrase) not in taken:
                    self._add(phrase, self._slot_sense(number))
            is_askable = self.domain.slots[number].requestable or number == NAME
            for name in sorted(names & english().questions.keys()) if is_askable else ():
                for question in english().questions[name]:
                    self._add(question, Sense(AN_ITEM, number, NO_VALUE, coded.REQUEST))

    def _add_values(self, number: int) -> list[list[Phrase]]:
        slot, synonyms = self.domain.slots[number], self.domain.synonyms.get(self.domain.slots[number].name, {})
        if scale := scale_of(slot):
            forms = amount_forms(scale, " ".join(self.slot_words[number][0]))
            for value, text in enumerate(slot.values):
                forms[value] += map(split_words, synonyms.get(text, ()))
                for form in forms[value]:
                    self._add(form, Sense(A_VALUE, number, value))
            for question in time_questions(scale, slot.name) if slot.requestable else ():
                self._add(question, Sense(AN_ITEM, number, NO_VALUE, coded.REQUEST))
            return forms
        is_day = self.domain.traits.has_calendar and number == DAY_OF_MONTH
        spelt = [split_words(value) for value in slot.values]
        uses = Counter(map(in_figures, spelt))
        owners: dict[Phrase, int] = {}  # a term names at most one value of a slot

        def add(phrase: Phrase, value: int, weak: bool) -> bool:
            owned = bool(phrase) and owners.setdefault(in_figures(phrase), value) == value
            if owned:
                self._add(phrase, Sense(A_VALUE, number, value), weak)
            return owned

        said: list[list[Phrase]] = []
        for value, (text, phrase) in enumerate(zip(slot.values, spelt, strict=True)):
            distinct = uses[in_figures(phrase)] == 1 or " ".join(phrase) == text.casefold()
            if not (distinct and add(phrase, value, _is_plain(phrase))) or len(phrase) > _LONGEST_SAID:
                add(phrase := (self._odd(text),), value, False)
            said.append([phrase])
        for value, text in enumerate(slot.values):
            spoken = map(
                split_words, ordinal_forms(value + 1) if is_day else spoken_forms(text) or reference_forms(text)
            )
            kept = [form for form in spoken if add(form, value, _is_plain(form) and not is_day)]
            named = [form for form in map(split_words, synonyms.get(text, ())) if add(form, value, _is_plain(form))]
            said[value] = list(dict.fromkeys([*(kept or said[value]), *named]))
        for value, text in enumerate(slot.values):
            if reference_forms(text) and text.endswith(qualified("", NAME_SLOT)):
                self._add_place_or_subject(in_figures(said[value][0]), Sense(A_VALUE, number, value))
                continue
            without_the = [form[1:] for form in said[value] if len(form) > 1 and form[0] == "the"]
            for form in (*_further_value_words(text, spelt[value]), *without_the):
                add(form, value, _is_plain(form) and len(form) == 1)
        return said

    def _add_place_or_subject(self, phrase: Phrase, place: Sense) -> None:
        """After a sign such as "from", "the hotel" is a place. Otherwise it means what "hotel" does."""
        self.senses[phrase] |= self.senses.get(phrase[1:], {}) | {place: True}

    def _odd(self, text: str) -> str:
        self.odd_spellings.add(word := " ".join(text.casefold().split()))
        return word

    def _own_wordings(self) -> dict[tuple[str, int | None], list[Phrase]]:
        """The system's phrases for values serve the user too, where they are plain ones."""
        domain = self.domain
        wordings: dict[tuple[str, int | None], list[Phrase]] = defaultdict(list)
        numbers = {name: number for number, name in enumerate(domain.slot_names)}
        for key, texts in domain.wordings.items():
            kind, name = split_key(key)
            wordings[kind, None if name is None else numbers[name]] += map(split_wording, texts)
        for name, number in numbers.items():
            template = domain.templates.get(f"phrase({name})") or usual_template(domain, "phrase", name)
            if VALUE in (phrase := split_wording(template or "")):
                wordings["phrase", number].append(phrase)
            if ("phrase", number) not in wordings and (scale := scale_of(domain.slots[number])):
                wordings["phrase", number] = amount_phrases(scale, " ".join(self.slot_words[number][0]))
            if indifferent := domain.synonyms.get(name, {}).get(DONTCARE_TEXT):
                wordings["dontcare", number] += map(split_words, indifferent)
        return dict(wordings)

    def _add_whole_items(self) -> None:
        """A wording with no placeholder is a term for its item."""
        for (kind, slot), wordings in self.wordings.items():
            if kind != "null":
                item_type, value = item_of_wording(kind)
                for wording in wordings:
                    if not any(map(is_placeholder, wording)):
                        self._add(wording, Sense(AN_ITEM, coded.NO_SLOT if slot is None else slot, value, item_type))

    def _learned(self, learned: Iterable[Term]) -> Iterator[tuple[Phrase, Sense]]:
        """Those of a corpus's terms whose slot and value this domain has."""
        codec = Codec(self.domain, strict=False)
        for term in learned:
            slot, phrase = codec.slot_number(term.slot), split_words(term.words)
            if slot == coded.NO_SLOT or not phrase:
                continue
            if term.value is None:
                yield phrase, self._slot_sense(slot)
            elif self.value_words[slot] and (value := codec.value_number(slot, term.value)) >= 0:
                yield phrase, Sense(A_VALUE, slot, value)

    def _add_names(self) -> None:
        """Whole, and then without "the" or a last word such as "hotel", where that leaves no doubt."""
        taken, shortened = set(self.senses), defaultdict(list)
        for entity, phrase in enumerate(map(split_words, self.domain.slots[NAME].values)):
            if in_figures(phrase) not in self.senses:
                self._add(phrase, Sense(A_VALUE, NAME, entity), _is_ordinary(phrase))
            bare = phrase[1:] if phrase[:1] == ("the",) else phrase
            cut = (length for length in range(2, len(bare)) if bare[length:] in taken)
            for short in {bare, *(bare[:length] for length in cut)} - {phrase}:
                shortened[short].append(entity)
        for short, entities in shortened.items():
            if len(entities) == 1 and in_figures(short) not in self.senses:
                self._add(short, Sense(A_VALUE, NAME, entities[0]), _is_ordinary(short))

    def filled(self, wording: Phrase, slot: int) -> Phrase:
        """A wording for a value, with the slot's first name in place of $slot."""
        return tuple(part for word in wording for part in (self.slot_words[slot][0] if word == SLOT else (word,)))


def _further_value_words(text: str, phrase: Phrase) -> Iterator[Phrase]:
    yield from map(split_words, further_forms(text))
    yield from english().other_words.get(phrase, ())
    if len(phrase) == 2 and phrase[0].isalpha() and phrase[1].isalpha():
        yield ("".join(phrase),)
    if text.isascii() and text.isdecimal() and len(text) <= 2 and 0 < int(text) <= _LAST_DAY:
        yield (ordinal(int(text)),)


def _is_plain(phrase: Phrase) -> bool:
    """Whether it is made of everyday words, single letters and small numbers, which may well mean something else."""
    plain, small = english().plain, english().small_numbers
    if len(phrase) > 1 and any(word in small for word in in_figures(phrase)):
        return False
    return all(word in plain or word in small or (len(word) == 1 and word.isalpha()) for word in in_figures(phrase))


def _is_ordinary(name: Phrase) -> bool:
    return _is_plain(name) or (len(name) == 1 and (name[0] in english().familiar or name[0].isdecimal()))
