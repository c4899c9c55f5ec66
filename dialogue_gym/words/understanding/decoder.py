"""A decoder for one domain: its tables, and the calls that run it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import NAME, UserAct
from dialogue_gym.compiled.bits import bit
from dialogue_gym.compiled.jit import TALK
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate
from dialogue_gym.compiled.vectors import aligned
from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH, MONTH
from dialogue_gym.words.coded import (
    A_SLOT,
    A_VALUE,
    AN_ITEM,
    FEATURE_BITS,
    NO_TYPE,
    OUTPUTS,
    CodedUtterance,
    TrieNode,
    build_trie,
)
from dialogue_gym.words.english import english
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.model import DecoderModel
from dialogue_gym.words.numbers import ordinal
from dialogue_gym.words.prompts import Prompt
from dialogue_gym.words.speaking.kinds import possible_kinds
from dialogue_gym.words.terms import Sense, Terms, item_of_wording
from dialogue_gym.words.text import SLOT, VALUE, Phrase, is_placeholder, split_wording
from dialogue_gym.words.understanding.listing import understand
from dialogue_gym.words.understanding.spotting import find_terms
from dialogue_gym.words.understanding.tables import (
    NO_SENSE,
    CodedSense,
    Pattern,
    SlotFacts,
    Tables,
    WordFacts,
    Work,
    key_of,
)

_ENDS_OF_A_JOURNEY = ("origin", "destination")  # kinds of column that only "from" and "to" tell apart
_NAME_PRIOR, _NEEDED_PRIOR, _WEIGHT_PRIOR = -0.1, 0.04, 0.02


class Decoder:
    """Turns lists of words into lists of acts, a batch at a time."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.work = lexicon, aligned(allocate(Work, 1))
        slots, patterns, pattern_words = _slot_tables(lexicon)
        terms, senses = _term_tables(lexicon)
        rows, weights = weight_tables(lexicon.model.decoder)
        self.tables = Tables(_word_table(lexicon), terms, senses, slots, patterns, pattern_words, rows, weights)

    def run(self, phase: Ints, prompts: Array[Prompt], word_lists: Grid[CodedUtterance], nbest: Grid[UserAct]) -> None:
        """Fill `nbest` from `word_lists`, in each row that is not skipped."""
        understand(tuple(self.tables), self.work, phase, prompts, word_lists, nbest)

    def decode(self, prompts: Array[Prompt], word_lists: Grid[CodedUtterance], n_best: int) -> Grid[UserAct]:
        """New lists of acts, for all rows."""
        nbest = allocate(UserAct, len(prompts), n_best)
        self.run(np.full(len(prompts), TALK, np.int8), prompts, word_lists, nbest)
        return nbest

    def mentions(self, prompts: Array[Prompt], utterances: Array[CodedUtterance]) -> list[tuple[int, int, CodedSense]]:
        """The terms in the first utterance, in reply to the first prompt: the start, end and sense of each."""
        find_terms(tuple(self.tables), self.work, prompts, utterances)
        found = self.work["mentions"][0, : self.work["mention_count"][0]]
        places = zip(found["start"].tolist(), found["end"].tolist(), found["sense"].tolist(), strict=True)
        return [(start, end, self.tables.senses[sense]) for start, end, sense in places if sense != NO_SENSE]


def weight_tables(model: DecoderModel) -> tuple[Ints, Floats]:
    """Each hashed feature's row, and the rows of weights."""
    features = [np.array(output.features, np.int64) for output in model.outputs]
    used = np.unique(np.concatenate([np.empty(0, np.int64), *features]))
    rows, weights = np.zeros(2**FEATURE_BITS, np.uint16), np.zeros((len(used) + 1, OUTPUTS), np.float32)
    rows[used] = np.arange(1, len(used) + 1)
    for number, output in enumerate(model.outputs):
        weights[rows[features[number]], number] = output.weights
    return rows, aligned(weights)


def _word_table(lexicon: Lexicon) -> Array[WordFacts]:
    table, known = allocate(WordFacts, len(lexicon.words)), {*lexicon.model.decoder.known_words, *english().familiar}
    table["key"] = key_of("")  # the words that the decoder has never seen are all alike to it
    table["key"][list(lexicon.numbers(known))] = list(map(key_of, known))
    table["reading"] = lexicon.numbers(map(lexicon.reading, lexicon.words))
    table["filler"][list(lexicon.numbers(english().fillers))] = True
    table["negative"][list(lexicon.numbers(english().negatives))] = True
    table["negates"][lexicon.number("not")] = table["pronoun"][lexicon.number("one")] = True
    for side, slot, words in cue_words(lexicon.terms):
        table[side][list(lexicon.numbers(map(lexicon.reading, words)))] |= bit(slot)
    return table


def cue_words(terms: Terms) -> Iterator[tuple[str, int, Sequence[str]]]:
    """The words that come before a slot's values, and after them."""
    plain = english().plain
    yield "before", NAME, ("called", "named")
    for (kind, slot), wordings in terms.wordings.items():
        for wording in wordings if kind == "phrase" and slot is not None else ():
            assert slot is not None
            before, after = _sides(terms.filled(wording, slot), VALUE)
            yield "before", slot, [*(word for word in before if word not in plain), *before[-1:]]
            yield "after", slot, after[:1]
    for slot, column in enumerate(terms.domain.slots):
        for suited in possible_kinds(terms.domain, column) if ("phrase", slot) not in terms.wordings else ():
            if suited.name in _ENDS_OF_A_JOURNEY:
                yield "before", slot, _sides(split_wording(suited.roles["where"]), VALUE)[0]
    for slot, names in enumerate(terms.slot_words):
        telling = [word for name in names if len(name) > 1 and "of" not in name for word in name if word not in plain]
        yield "before", slot, telling
        yield "after", slot, telling
    if terms.domain.traits.has_calendar:
        months = [term[0] for term, senses in terms.senses.items() if any(s[:2] == (A_VALUE, MONTH) for s in senses)]
        for side in ("before", "after"):
            yield side, DAY_OF_MONTH, months
            yield side, MONTH, [word for day in range(1, 32) for word in (str(day), ordinal(day))]


def _sides(wording: Phrase, anchor: str) -> tuple[Phrase, Phrase]:
    at = wording.index(anchor)
    return wording[:at], tuple(word for word in wording[at + 1 :] if not is_placeholder(word))


def _term_tables(lexicon: Lexicon) -> tuple[Array[TrieNode], Array[CodedSense]]:
    slots, named = lexicon.domain.slots, lexicon.model.decoder.names_terms
    entries: dict[tuple[int, ...], int] = {}
    rows: list[tuple[Any, ...]] = []

    def name_of(sense: Sense) -> str:
        return slots[sense.slot].name + (f"={slots[sense.slot].values[sense.value]}" if sense.kind == A_VALUE else "")

    for phrase, senses in lexicon.terms.senses.items():
        entries[lexicon.numbers(phrase)] = len(rows)
        for place, (sense, weak) in enumerate(senses.items(), 1):
            name = name_of(sense).casefold() if named and sense.kind != AN_ITEM else None
            keys = (key_of(name), key_of(f"{name} {' '.join(phrase)}")) if name else (0, 0)
            rows.append((sense.kind, sense.type, sense.slot, weak, place == len(senses), sense.value, *keys))
    table = allocate(CodedSense, len(rows))
    table[:] = rows
    return build_trie(entries, len(lexicon.words)), table


def _slot_tables(lexicon: Lexicon) -> tuple[Array[SlotFacts], Array[Pattern], Ints]:
    terms, slots = lexicon.terms, lexicon.domain.slots
    facts = allocate(SlotFacts, len(slots))
    patterns: list[tuple[int, ...]] = []
    words: list[int] = []
    heaviest = max(slot.weight for slot in slots) or 1.0
    for number, slot in enumerate(slots):
        first = len(patterns)
        for around, item_type, value, before, after in sorted(patterns_of(terms, number), key=_length, reverse=True):
            start = len(words)
            words += lexicon.numbers(map(lexicon.reading, before + after))
            patterns.append((around, item_type, value, start, start + len(before), len(words)))
        prior = _NEEDED_PRIOR * (slot.required and slot.default is None) + _WEIGHT_PRIOR * slot.weight / heaviest
        prior = _NAME_PRIOR if number == NAME else prior
        yes, no = terms.flags.get(number, (-1, -1))
        facts[number] = slot.constraint, slot.requestable, yes, no, prior, first, len(patterns)
    table = allocate(Pattern, len(patterns))
    table[:] = patterns or table
    return facts, table, np.array(words, np.int32)


def patterns_of(terms: Terms, slot: int) -> Iterator[tuple[int, int, int, Phrase, Phrase]]:
    """The domain's wordings for a slot, each as what it stands around, its item's type and value, and its two sides."""
    for (kind, own_slot), wordings in terms.wordings.items():
        for wording in wordings if own_slot in (slot, None) and terms.slot_words[slot] else ():
            if VALUE in wording:
                around, (before, after) = A_VALUE, _sides(terms.filled(wording, slot), VALUE)
            elif SLOT in wording:
                around, (before, after) = A_SLOT, _sides(wording, SLOT)
            else:
                continue
            item_type, value = item_of_wording(kind)
            # A statement may be part of a question or a denial, so the decoder still weighs it.
            if set(before + after) - english().fillers:
                yield around, NO_TYPE if kind == "inform" else item_type, value, before, after


def _length(pattern: tuple[int, int, int, Phrase, Phrase]) -> int:
    return len(pattern[-2] + pattern[-1])
