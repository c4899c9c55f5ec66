"""Learning a corpus's own terms for slots and values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NAME
from dialogue_gym.words.english import english
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.model import Term
from dialogue_gym.words.samples import Samples, Spoken, filled
from dialogue_gym.words.text import Phrase
from dialogue_gym.words.understanding.decoder import Decoder

_LONGEST_TERM = 3
_LEAST_TERM_COUNT = 3
_LEAST_PRECISION = 0.4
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


def _spotted(decoder: Decoder, samples: Samples) -> Iterable[tuple[Phrase, list[tuple[int, int, Any]], list[Any]]]:
    """For each turn: the words of its best hypothesis, the terms in them, and its true items."""
    vocabulary = decoder.lexicon.words
    for prompt, hypotheses, act in zip(*(array[:, None] for array in samples.rows(filled(samples))), strict=True):
        top = hypotheses[0, 0]
        words = tuple(vocabulary[number] for number in top["words"][: top["length"]].tolist())
        yield words, decoder.mentions(prompt, hypotheses[0]), act[0]["items"][: act[0]["count"]].tolist()
