"""A domain's grammar, gathered from the shipped English, the domain and a fitted model."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT
from dialogue_gym.acts.coded import MAX_USER_ITEMS, NO_SLOT, NO_VALUE, TYPE_NAMES, UNKNOWN, UserAct
from dialogue_gym.compiled.records import Array, allocate
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.language.clauses import article_for, trait_of
from dialogue_gym.domains.language.comparisons import is_plural
from dialogue_gym.domains.language.wordings import PLAIN, split_key
from dialogue_gym.domains.sets.model import DOMAIN_SLOT
from dialogue_gym.domains.sets.references import reference_forms
from dialogue_gym.words.english import english
from dialogue_gym.words.grammar import Kind, speech
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.speaking import tables
from dialogue_gym.words.speaking.kinds import kind_of, plain_name, possible_kinds, thing_of
from dialogue_gym.words.speaking.own import as_sentence, role_of_phrase
from dialogue_gym.words.speaking.planning import sign
from dialogue_gym.words.speaking.rules import shipped_rules
from dialogue_gym.words.speaking.tables import NO_RULE, ROLES, TOPICS, Grammar
from dialogue_gym.words.text import VALUE, Phrase, split_words
from dialogue_gym.words.whole_turns import FIRST, KeyItem, placeholders, read_key, shapes_its_sentence

# The shares of the three sources of wordings, among those that have any for an item.
_SHIPPED, _OWN, _LEARNED = 1.0, 0.6, 4.0
_ENOUGH_WORDINGS = 6
_OWN_ROLES = {"inform": ("opener", "wish", "answer"), "confirm": ("check",), "deny": ("denial",)}
_OWN_ROLES |= {"request": ("ask",), "dontcare": ("indifferent",)}
_TAKES_AN = re.compile(r"(?!eu|uni|us[aeu]|uk|one\b|once)[aeiou]|8|1[18]\b|hour|honest|(?:hp|lg|suv|rv|xl|mp3)\b")
_AT_A_TIME = re.compile(r"\d|exactly")
_Wordings = dict[tuple[str, str | None], dict[str, float]]


class Builder:
    """`grammar()` gives the arrays, and after it `rules.texts` has how each token is written."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._terms, self._domain = lexicon, lexicon.terms, lexicon.domain
        self.rules = shipped_rules()
        self._own: _Wordings = defaultdict(dict)
        for key, texts in self._domain.wordings.items():
            self._own[split_key(key.casefold())] |= dict.fromkeys(texts, 1.0)
        for name, synonyms in self._domain.synonyms.items():
            self._own["dontcare", name.casefold()] |= dict.fromkeys(synonyms.get(DONTCARE_TEXT, ()), 1.0)
        self._learned: _Wordings = {split_key(key.casefold()): texts for key, texts in lexicon.model.wordings.items()}
        self._forms: list[tuple[Any, ...]] = []
        self._form_numbers: dict[tuple[Any, ...], int] = {}
        self._taken: dict[str, set[str]] = defaultdict(set)  # by kind, the values of the columns so far

    def grammar(self) -> Grammar:
        """Call it once."""
        slots, values = [], [(0, NO_RULE, False)]
        for number in range(len(self._domain.slots)):
            form, entries = self._slot(number)
            slots.append((form, len(values) if entries else -1))
            values += entries
        slot_table, value_table = _table(tables.SlotEntry, slots), _table(tables.ValueEntry, values)
        whole_turns, frames = self._whole_turns(slot_table, value_table), self._frames()
        tokens, words = self._tokens()
        return Grammar(
            *self.rules.choices.arrays(),
            _table(tables.Rule, self.rules.rules),
            tokens,
            words,
            _table(tables.Form, self._forms),
            slot_table,
            value_table,
            whole_turns,
            frames,
        )

    def _slot(self, number: int) -> tuple[int, list[tuple[int, int, bool]]]:
        """The slot's own form, and the form and the rule of each value."""
        terms, slot, shipped = self._terms, self._domain.slots[number], speech().kinds
        if not terms.slot_words[number]:
            return -1, []
        if number in terms.flags:
            kinds = [
                shipped["has" if value == terms.flags[number][0] else "lacks"] for value in range(len(slot.values))
            ]
            nothing = self.rules.written("")
            return self._form(number, shipped["has"]), [(self._form(number, kind), nothing, True) for kind in kinds]
        # Of two columns that share values, only one can be told by the words of its kind.
        values = {value.casefold() for value in slot.values} if slot.constraint and not slot.bound else set()
        kinds = possible_kinds(self._domain, slot)
        kinds = [kind for kind in kinds if kind.names_its_slot or values.isdisjoint(self._taken[kind.name])]
        usual, entries = kind_of(next(iter(slot.values), ""), kinds), []
        for text, spellings in zip(slot.values, terms.value_words[number], strict=False):
            is_reference = bool(reference_forms(text))
            kind = usual if is_reference else kind_of(text, kinds)
            self._taken[kind.name].add(text.casefold())
            form = self._form(number, kind, text == "1", bool(article_for(text)), is_reference)
            lines = [[self._value_token(text, spelling, kind)] for spelling in _preferred(spellings)]
            entries.append((form, self.rules.either(lines, is_habit=True), shapes_its_sentence(slot, text)))
        return self._form(number, usual), entries

    def _value_token(self, text: str, spelling: Phrase, kind: Kind) -> int:
        if kind.bound == "time" and _AT_A_TIME.match(spelling[0]):
            spelling = ("by" if spelling[-1] == "latest" else "at", *spelling)
        is_spelt = not kind.bound and split_words(text) == spelling
        return self.rules.token(" ".join(text.casefold().split() if is_spelt else spelling), spelling)

    def _form(
        self, number: int, kind: Kind, is_one: bool = False, is_counted: bool = False, is_reference: bool = False
    ) -> int:
        key = number, kind.name, is_one, is_counted and "$a_value" in "".join(kind.roles.values()), is_reference
        if key not in self._form_numbers:
            rules, slot = self.rules, self._domain.slots[number]
            written = kind.roles
            if is_reference and kind.topic != "journey":
                written = speech().kinds["reference"].roles | {"where": f"{kind.link} $value"}
            named = self._naming(number, is_one)
            roles = named | {"a_value": rules.written("a $value" if is_counted else "$value")}
            roles |= {role: rules.written(lines) for role, lines in written.items() if lines}
            if self._terms.slot_words[number][1:] or f"slot({slot.name})" in self._domain.templates:
                roles["slot"] = named["slot"]  # the domain's own names go before the kind's
            roles["phrase"] = self._rough_phrase(number)
            if not is_reference:
                self._add_phrases(number, kind, roles)
                self._add_sentences(number, roles)
            self._form_numbers[key] = len(self._forms)
            traits = kind.rank, TOPICS.index(kind.topic), number in self._terms.flags, slot.name == DOMAIN_SLOT
            self._forms.append(([roles.get(role, NO_RULE) for role in ROLES], *traits))
        return self._form_numbers[key]

    def _naming(self, number: int, is_one: bool) -> dict[str, int]:
        """The roles that come from the slot's name."""
        terms, slot = self._terms, self._domain.slots[number]
        names = [name for name in terms.slot_words[number] if terms.is_clear(name)] or terms.slot_words[number]
        first, unit = " ".join(names[0]), plain_name(self._domain, slot).removeprefix("number of ")
        agreeing = [name for name in names if is_plural(" ".join(name)) == is_plural(first)]
        texts = {
            "unit": unit.removesuffix("s") if is_one else unit,
            "is": "are" if is_plural(first) else "is",
            "a_slot": f"{article_for(first) and 'a'} $slot",
        }
        if number in terms.flags:
            said = " ".join(terms.slot_words[number][0]).replace("$", "$$")
            texts["does"], texts["lacks"] = (trait_of(slot, said, lacks) for lacks in (False, True))
            verb, _, rest = texts["does"].partition(" ")
            plain = {"is": "be", "has": "have"}.get(verb, verb.removesuffix("s"))
            texts["whether"] = f"is it {rest}" if verb == "is" else f"does it {plain} {rest}"
            texts["np"] = f"{plain} {rest}"
        roles = {role: self.rules.either([self.rules.line(text)]) for role, text in texts.items()}
        if number in terms.flags:
            has_it = texts["does"].startswith("has ")
            posts = [f"with {rest}", f"with no {texts['lacks'][7:]}"] if has_it else ["that $does", "that $lacks"]
            roles["where"], roles["unit"] = (self.rules.either([self.rules.line(post)]) for post in posts)
        return roles | {
            "slot": self.rules.either([self.rules.token(word, (word,)) for word in name] for name in agreeing)
        }

    def _add_phrases(self, number: int, kind: Kind, roles: dict[str, int]) -> None:
        """Each of the domain's phrases goes where its grammar allows. The system's serve where we know no better."""
        rules, name = self.rules, self._domain.slots[number].name
        phrases = list(self._wordings(self._own, "phrase", name))
        is_unknown = kind.name in ("any", "number")
        if is_unknown and VALUE in (template := self._domain.templates.get(f"phrase({name})", "")):
            phrases += [template] if role_of_phrase(template) == "modifier" else []
        found: dict[str, list[str]] = defaultdict(list)
        for phrase in phrases if number not in self._terms.flags else ():
            role = role_of_phrase(phrase)
            if role in ("infinitive", "clause"):
                found["wish"].append(as_sentence("$i_want " * (role == "infinitive") + phrase))
            elif role == "modifier" and (is_unknown or kind.topic == "search") and "noun" not in roles:
                found["post"].append(phrase)
            else:
                found["short"].append(phrase)
        for role, texts in found.items():
            own = rules.either([rules.line(text) for text in texts])
            roles[role] = own if is_unknown and role != "wish" else rules.blend((roles[role], _SHIPPED), (own, _OWN))

    def _add_sentences(self, number: int, roles: dict[str, int]) -> None:
        terms, name = self._terms, self._domain.slots[number].name
        for act, filled in _OWN_ROLES.items():
            if number in terms.flags and act not in ("request", "dontcare"):
                continue
            own, learned = self._wordings(self._own, act, name), self._learned.get((act, name.casefold()), {})
            for role in filled:
                # A corpus's "$value please" would leave the slot open where another has the same value.
                is_vague = learned and role != "answer" and not self._has_clear_values(number)
                usable = {text: count for text, count in learned.items() if not is_vague or _shows_slot(text)}
                roles[role] = self._blend(roles[role], own, usable)

    def _has_clear_values(self, number: int) -> bool:
        return all(self._terms.is_clear(spellings[0]) for spellings in self._terms.value_words[number])

    def _rough_phrase(self, number: int) -> int:
        rules, terms = self.rules, self._terms
        is_clear = self._has_clear_values(number)
        own = [" ".join(terms.filled(phrase, number)) for phrase in terms.wordings.get(("phrase", number), ())]
        lines = [rules.line(re.sub(r"\$(?!value)", "$$", text)) for text in own if is_clear or _shows_slot(text, True)]
        phrase = rules.either(lines) if lines else rules.named("rough_phrase")
        return rules.blend((phrase, 0.6), (rules.written("$value"), 0.4 * is_clear))

    def _wordings(self, source: _Wordings, act: str, slot: str) -> dict[str, float]:
        """A slot's own, and those for every slot that can name it."""
        general = {text: weight for text, weight in source.get((act, None), {}).items() if _has_placeholder(text)}
        return source.get((act, slot.casefold()), {}) | general

    def _blend(self, shipped: int, own: dict[str, float], learned: dict[str, float]) -> int:
        rules, shares = self.rules, [(shipped, _SHIPPED)]
        for texts, share in ((own, _OWN), (learned, _learned_share(learned))):
            if texts:
                shares.append((rules.add([(rules.line(as_sentence(text)), n) for text, n in texts.items()]), share))
        return rules.blend(*shares) if shares[1:] else shipped

    def _general(self, name: str, act: str) -> int:
        own, learned = (
            {text: weight for text, weight in source.get((act, None), {}).items() if not _has_placeholder(text)}
            for source in (self._own, self._learned)
        )
        return self._blend(self.rules.named(name), own, learned)

    def _frames(self) -> Array[tables.Frames]:
        rules, shipped, frames = self.rules, speech().rules, allocate(tables.Frames, 1)
        for name in set(frames.dtype.names or ()) & shipped.keys():
            frames[name] = rules.named(name)
        frames["alone"] = [self._general(act, act) if act in PLAIN else NO_RULE for act in TYPE_NAMES]
        frames["leading"] = [rules.named(f"{act}_and") if f"{act}_and" in shipped else NO_RULE for act in TYPE_NAMES]
        for name, act in {"null": "null", "accept": "ack", "dontcare_asked": "dontcare"}.items():
            frames[name] = self._general(name, act)
        if self._domain.traits.has_calendar:
            frames["details"] = rules.named("appointment")
        thing = thing_of(self._domain)
        if thing and any(sense.value >= 0 for sense in self._terms.senses.get((thing,), ())):
            thing = None  # it would be taken for that value
        frames["is_vehicle"] = bool(thing)
        if not thing and {"compass", "district", "address"} & {key[1] for key in self._form_numbers}:
            thing = "(place|place|place|spot)"
        frames["thing"] = rules.written(thing) if thing else NO_RULE
        return frames

    def _whole_turns(self, slots: Array[tables.SlotEntry], values: Array[tables.ValueEntry]) -> Array[tables.WholeTurn]:
        """Those of a corpus's whose slots and values this domain has."""
        codec, rows, opens, acts = Codec(self._domain, strict=False), [], [], []
        for key, texts in self._lexicon.model.turn_wordings.items():
            parts = read_key(key)
            items = [_coded(codec, part) for part in parts if part.type != FIRST]
            if None in items or len(items) > MAX_USER_ITEMS or not texts:
                continue
            named = {
                name: tables.FIRST_SLOT - codec.slot_number(str(part.slot))
                for name, part in placeholders(parts).items()
            }
            rule = self.rules.add([(self.rules.line(as_sentence(text), named), n) for text, n in texts.items()])
            rows.append((0, (share := _learned_share(texts)) / (share + _SHIPPED), rule))
            opens.append(len(items) < len(parts))
            acts.append(tuple(filter(None, items)))
        turns, stored = _table(tables.WholeTurn, rows), allocate(UserAct, len(rows))
        for act, record in zip(acts, stored, strict=True):
            store(act, record)
        if rows:
            sign(slots, values, np.array(opens), stored, turns)
        return turns[np.argsort(turns["signature"])]

    def _tokens(self) -> tuple[Array[tables.Token], np.ndarray]:
        rules, rows = self.rules, []
        words: list[int] = []
        single = {text: number for number, text in reversed(list(enumerate(rules.texts))) if " " not in text}
        for text, heard in zip(rules.texts, rules.words, strict=True):
            start, pieces = len(words), text.split() or [""]
            words += map(self._lexicon.number, heard)
            edges = single.get(pieces[0], -1), single.get(pieces[-1], -1)
            rows.append((start, len(words), *edges, bool(_TAKES_AN.match(text))))
        return _table(tables.Token, rows), np.array(words, np.int32)


def _coded(codec: Codec, part: KeyItem) -> tuple[int, int, int] | None:
    slot = NO_SLOT if part.slot is None else codec.slot_number(part.slot)
    if part.slot is not None and slot == NO_SLOT:
        return None
    value = NO_VALUE if part.value is None or slot == NO_SLOT else codec.value_number(slot, part.value)
    return None if value == UNKNOWN else (TYPE_NAMES.index(part.type), slot, value)


def _learned_share(texts: dict[str, float]) -> float:
    """Less where a corpus has few wordings, which would else be all that anyone says."""
    return _LEARNED * min(len(texts) / _ENOUGH_WORDINGS, 1.0)


def _table(record: Any, rows: list[Any]) -> Any:
    table = allocate(record, len(rows))
    table[:] = rows or table
    return table


def _preferred(spellings: list[Phrase]) -> list[Phrase]:
    """Nobody says "in the am" who can say "in the morning"."""
    return [spelling for spelling in spellings if spelling not in (("am",), ("pm",))] or spellings


def _has_placeholder(text: str) -> bool:
    return bool(re.search(r"\$\{?(?:slot|value)", text))


def _shows_slot(text: str, by_any_word: bool = False) -> bool:
    """Whether it has more than the value and everyday words."""
    words = set(split_words(text.replace(VALUE, "")))
    return bool(words - (english().fillers if by_any_word else english().plain - {"from", "to"}))
