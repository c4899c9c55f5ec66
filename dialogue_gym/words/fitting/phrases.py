"""Learning a corpus's own terms for slots and values, and its wordings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, TYPE_NAMES
from dialogue_gym.domains.language.wordings import PLAIN
from dialogue_gym.words.coded import A_VALUE, AN_ITEM, UNKNOWN_WORD
from dialogue_gym.words.english import english
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.model import Term
from dialogue_gym.words.samples import Samples, Spoken, filled
from dialogue_gym.words.text import VALUE, Phrase
from dialogue_gym.words.understanding.decoder import Decoder

_LONGEST_TERM = 3
_LEAST_TERM_COUNT = 3
_LEAST_PRECISION = 0.4
_LEAST_WORDING_COUNT = 2  # so that no sentence is kept that only one person said once
_LONGEST_WORDING = 25
_WITH_VALUE = (coded.INFORM, coded.CONFIRM, coded.DENY)
_Topic = tuple[int, int]  # a slot and a value, or NO_VALUE for the slot itself


def fit_terms(decoder: Decoder, spoken: Spoken) -> list[Term]:
    """Words that keep standing in for a value, or a requested slot, in turns that have no known term for it."""
    lexicon = decoder.lexicon
    seen: Counter[Phrase] = Counter()
    stand_ins: dict[_Topic, list[set[Phrase]]] = defaultdict(list)
    for samples in (spoken.written, spoken.heard):
        for words, mentions, items in _spotted(decoder, samples):
            covered = {at for start, end, _ in mentions for at in range(start, end)}
            phrases = {
                words[start:end]
                for start in range(len(words))
                for end in range(start + 1, min(start + _LONGEST_TERM, len(words)) + 1)
                if covered.isdisjoint(range(start, end)) and not {words[start], words[end - 1]} & english().plain
            }
            seen.update(phrases)
            for topic in _missed(mentions, items):
                stand_ins[topic].append(phrases)
    found = sorted(_best_phrases(stand_ins, seen), reverse=True)
    return [_term(lexicon, " ".join(phrase), topic) for _, phrase, topic in found]


def _missed(mentions: list[tuple[int, int, Any]], items: list[Any]) -> set[_Topic]:
    wanted = {(slot, value) for kind, slot, value in items if value >= 0 or kind == coded.REQUEST}
    return wanted - {(sense["slot"], sense["value"]) for _, _, sense in mentions}


def _term(lexicon: Lexicon, words: str, topic: _Topic) -> Term:
    slot = lexicon.domain.slots[topic[0]]
    return Term(words=words, slot=slot.name, value=None if topic[1] < 0 else slot.values[topic[1]])


def _best_phrases(
    stand_ins: dict[_Topic, list[set[Phrase]]], seen: Counter[Phrase]
) -> Iterator[tuple[float, Phrase, _Topic]]:
    """For each topic, the phrase that explains most of its turns, then the same for the turns that are left."""
    for topic, turns in stand_ins.items():
        while topic[0] > NAME:
            counts = Counter(phrase for phrases in turns for phrase in phrases)
            worth = {
                phrase: count * count / seen[phrase]
                for phrase, count in counts.items()
                if count >= _LEAST_TERM_COUNT and count >= _LEAST_PRECISION * seen[phrase]
            }
            if not worth:
                break
            best = max(worth, key=lambda phrase: (worth[phrase], -len(phrase), phrase))
            yield worth[best], best, topic
            turns = [phrases for phrases in turns if best not in phrases]


def fit_wordings(decoder: Decoder, spoken: Spoken) -> dict[str, dict[str, float]]:
    """The transcripts of turns that have one item, with $value in place of its value."""
    lexicon = decoder.lexicon
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for words, mentions, items in _spotted(decoder, spoken.written):
        is_usable = len(items) == 1 and 0 < len(words) <= _LONGEST_WORDING and lexicon.words[UNKNOWN_WORD] not in words
        if is_usable and (found := _wording(lexicon, words, mentions, *items[0])):
            counts[found[0]][" ".join(_escaped(found[1]))] += 1
    common = {
        key: {text: n for text, n in texts.most_common() if n >= _LEAST_WORDING_COUNT} for key, texts in counts.items()
    }
    return {key: dict(texts) for key, texts in sorted(common.items()) if texts}


def _escaped(wording: Phrase) -> Iterator[str]:
    return (word if word == VALUE else word.replace("$", "$$") for word in wording)


def _wording(
    lexicon: Lexicon, words: Phrase, mentions: list[tuple[int, int, Any]], kind: int, slot: int, value: int
) -> tuple[str, Phrase] | None:
    """Its key and words, unless it mentions something that its item does not."""
    values = [(start, end, sense) for start, end, sense in mentions if sense["kind"] == A_VALUE]
    if any(sense["slot"] != slot and sense["kind"] != AN_ITEM for _, _, sense in mentions):
        return None
    if slot == NO_SLOT:
        return (TYPE_NAMES[kind], words) if TYPE_NAMES[kind] in PLAIN else None
    name = lexicon.domain.slots[slot].name
    if value >= 0:
        if len(values) != 1 or values[0][2]["value"] != value or slot == NAME or kind not in _WITH_VALUE:
            return None
        return f"{TYPE_NAMES[kind]}({name})", (*words[: values[0][0]], VALUE, *words[values[0][1] :])
    if values:
        return None
    if value == DONTCARE and kind == coded.INFORM:
        return f"dontcare({name})" if mentions else "dontcare", words
    return (f"request({name})", words) if kind == coded.REQUEST and value == NO_VALUE and mentions else None


def _spotted(decoder: Decoder, samples: Samples) -> Iterable[tuple[Phrase, list[tuple[int, int, Any]], list[Any]]]:
    """For each turn: the words of its best hypothesis, the terms in them, and its true items."""
    vocabulary = decoder.lexicon.words
    for prompt, hypotheses, act in zip(*(array[:, None] for array in samples.rows(filled(samples))), strict=True):
        top = hypotheses[0, 0]
        words = tuple(vocabulary[number] for number in top["words"][: top["length"]].tolist())
        yield words, decoder.mentions(prompt, hypotheses[0]), act[0]["items"][: act[0]["count"]].tolist()
