"""Reading what one person types, or what a speech recogniser heard, in the course of a dialogue."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.acts.coded import MAX_HYPOTHESES, NAME, NO_SLOT, SystemAct
from dialogue_gym.acts.scores import checked_total
from dialogue_gym.acts.transcript import NBest, WordNBest
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.errors import InputError
from dialogue_gym.words.coded import A_VALUE, MAX_WORDS, CodedUtterance, store_words
from dialogue_gym.words.english import english
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.model import WordsSource, load_words_model
from dialogue_gym.words.prompts import ASKING, Prompt, note_prompts
from dialogue_gym.words.text import Phrase
from dialogue_gym.words.typed.comparisons import Comparisons, Reading
from dialogue_gym.words.typed.idioms import Idioms
from dialogue_gym.words.typed.unknown_values import Mention, StrangerFinder
from dialogue_gym.words.understanding.decoder import Decoder

MAX_TEXT_LENGTH = 1000
# The decoder sees no punctuation, so these tell "oh no, Thai" from "but no Thai".
_LONE_NO = re.compile(r"\bno(?=[,.!;]\s+[^\W\d])", re.IGNORECASE)
_RULING_OUT = (("but", "no"), ("and", "no"), ("with", "no"))
_REFUSING = frozenset(("not", "no", "neither", "except"))
_BESIDE_A_BOUND = frozenset(("affirm", "negate", "restart"))
_OPEN_PROMPTS = (("hello",), ("reqmore",))


class TextReader:
    """Turns text into scored acts. Tell it each system act, as the same words mean different things after each."""

    def __init__(self, domain: Domain, model: WordsSource = None) -> None:
        self._lexicon = Lexicon(domain, load_words_model(model), with_names=True)
        self._decoder, self._strangers = Decoder(self._lexicon), StrangerFinder(self._lexicon)
        self._codec = Codec(domain, strict=False)
        self._system_acts, self._prompts = allocate(SystemAct, 1), allocate(Prompt, 1)
        self._word_lists = allocate(CodedUtterance, 1, MAX_HYPOTHESES)
        self.best_text = ""  # of those that were read last
        self._idioms, self._asks_openly = Idioms(domain), False
        self._comparisons = Comparisons(self._lexicon.terms)

    def note(
        self, system_act: Act | str, first_day: int = 0, offers: Sequence[str] = (), offer: int | None = None
    ) -> None:
        """Take in what the system has said, the names that it has offered so far, and the row of the latest offer.

        `first_day` is the ordinal of a calendar's start, which counts as today.
        """
        self._idioms.first_day, self._idioms.offers = first_day, offers
        self._comparisons.offer = offer
        self._asks_openly = Act.parse(system_act).types in _OPEN_PROMPTS
        store(self._codec.encode(system_act, False, first_day), self._system_acts[0])
        note_prompts(self._lexicon.booking_slot, self._system_acts, self._prompts)

    def read(self, texts: str | Iterable[tuple[str, float]], n_best: int = MAX_HYPOTHESES) -> NBest:
        """The likeliest acts for one text, or for (text, score) pairs. They may hold values that the domain lacks."""
        scored = _checked([(texts, 1.0)] if isinstance(texts, str) else texts)
        asked = None if self._asked() == NO_SLOT else self._lexicon.domain.slots[self._asked()].name
        parts = [(*self._comparisons.split(text, asked), score) for text, score in scored[:MAX_HYPOTHESES]]
        if not any(readings[0] for _, readings, _ in parts):
            return self._decode(scored, asked, n_best)
        total, chances = sum(score for _, _, score in parts), defaultdict[Act, float](float)
        for act, p in self._decode([(rest, score) for rest, _, score in parts], None, n_best):
            for _, readings, score in parts:
                for reading in readings:
                    chances[_with_bounds(act, reading)] += p * score / total / len(readings)
        return sorted(chances.items(), key=lambda pair: -pair[1])[:n_best]

    def _decode(self, scored: WordNBest, asked: str | None, n_best: int) -> NBest:
        total, hypotheses = sum(score for _, score in scored), self._word_lists[0]
        hypotheses["score"] = 0
        stand_ins: dict[str, str] = {}
        unknown_names: list[Item] = []
        for rank, (text, score) in enumerate(scored[:MAX_HYPOTHESES]):
            store_words(self._numbers(text, stand_ins, unknown_names if rank == 0 else []), hypotheses[rank])
            hypotheses[rank]["score"] = score / total
        if not scored:
            return []
        self.best_text = scored[0][0]
        nbest = self._codec.decode_nbest(self._decoder.decode(self._prompts, self._word_lists, n_best)[0])
        nbest = [(_restored(act, stand_ins, unknown_names), p * min(total, 1.0)) for act, p in nbest]
        if nbest and (act := self._idioms.meaning(scored[0][0], nbest[0][0], asked, self._asks_openly)):
            return [(act, scored[0][1] / max(total, 1.0))]
        return nbest

    def _numbers(self, text: str, stand_ins: dict[str, str], unknown_names: list[Item]) -> list[int]:
        """A value that the domain lacks is replaced by one that it has, so that the decoder can tell what is meant."""
        lexicon, text = self._lexicon, _LONE_NO.sub("nope", self._idioms.spelt_out(text))
        words = lexicon.split(text)
        if len(words) > MAX_WORDS:
            raise InputError(f"a text may have at most {MAX_WORDS} words, and this one has {len(words)}")
        numbers, utterances = list(map(lexicon.number, words)), allocate(CodedUtterance, 1)
        store_words(numbers, utterances[0])
        mentions = self._decoder.mentions(self._prompts, utterances)
        mentioned = {(sense["slot"], sense["value"]) for _, _, sense in mentions if sense["kind"] == A_VALUE}
        for at in _ruling_out(words, mentions, self._asks_openly):
            numbers[at] = lexicon.number("not")
        for start, end, slot in reversed(list(self._strangers.find(words, mentions, self._asked()))):
            as_typed = re.search(r"\W+".join(map(re.escape, words[start:end])), text, re.IGNORECASE)
            strange = as_typed[0] if as_typed else " ".join(words[start:end])
            if slot == NAME:
                unknown_names.append(Item("inform", NAME_SLOT, strange))
                continue
            for value, name in enumerate(lexicon.domain.slots[slot].values):
                if (slot, value) not in mentioned and stand_ins.setdefault(name, strange) == strange:
                    numbers[start:end] = lexicon.numbers(lexicon.terms.value_words[slot][value][0])
                    break
        return numbers

    def _asked(self) -> int:
        slots = members_of(self._prompts["questioned"][0])
        return slots[0] if len(slots) == 1 and self._prompts["kind"][0] == ASKING else NO_SLOT


def _ruling_out(words: Phrase, mentions: list[Mention], asks_openly: bool) -> Iterator[int]:
    """The places of words that stand for "not": the "no" of "but no Thai", and the "or" of "not Monday or Tuesday".

    A bare "no Thai" may well mean "no, Thai", unless the system has said nothing that could be wrong.
    """
    values = [(start, end) for start, end, sense in mentions if sense["kind"] == A_VALUE and start]
    goes_on = {end + 1 for _, end in values if words[end : end + 1] in (("or",), ("nor",))}
    goes_on &= {start for start, _ in values}
    refused = -1  # where the next value of a list that is ruled out would start
    for start, end in values:
        is_no = words[start - 1] in ("no", "neither") and (asks_openly or end + 1 in goes_on)
        if is_no or start == refused or words[max(start - 2, 0) : start] in _RULING_OUT:
            yield start - 1
        before = [word for word in words[:start] if word not in english().fillers]
        if end + 1 in goes_on and (start == refused or not _REFUSING.isdisjoint(before[-1:])):
            refused = end + 1


def _with_bounds(act: Act, bounds: Reading) -> Act:
    """`act` is what the rest of the text says. Scraps such as "is there anything" say nothing beside a bound."""
    slots = {item.slot for item in bounds}
    kept = (item for item in act if item.type in _BESIDE_A_BOUND or (item.slot and item.type != "help"))
    return (
        Act([*(item for item in kept if item.slot not in slots or item.type == "request"), *bounds]) if bounds else act
    )


def _restored(act: Act, stand_ins: dict[str, str], unknown_names: list[Item]) -> Act:
    """Strange words are taken for a name only in a turn that says nothing else, or only asks."""
    items = [item._replace(value=stand_ins.get(item.value or "", item.value)) for item in act]
    return Act(items + unknown_names[:1] * (set(act.types) <= {"request", "hello", "reqmore", "reqalts"}))


def _checked(texts: Iterable[tuple[str, float]]) -> WordNBest:
    """Best first, without the texts that score zero."""
    try:
        scored = [(text, score) for text, score in texts]
    except (TypeError, ValueError):
        scored = [(None, 0.0)]  # type: ignore[list-item]
    if not all(isinstance(text, str) for text, _ in scored):
        raise InputError('give a text, or a list of (text, score) pairs such as [("thai food", 0.8)]')
    checked_total([score for _, score in scored], "texts")
    if (longest := max((len(text) for text, _ in scored), default=0)) > MAX_TEXT_LENGTH:
        raise InputError(f"a text may have at most {MAX_TEXT_LENGTH:,} characters, and this one has {longest:,}")
    return sorted(((text, float(score)) for text, score in scored if score > 0), key=lambda pair: -pair[1])
