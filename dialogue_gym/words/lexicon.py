"""The words of one domain and one model, numbered."""

from collections.abc import Iterable, Iterator

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from dialogue_gym.acts.coded import NO_SLOT
from dialogue_gym.domains.domain import Domain
from dialogue_gym.words.coded import UNKNOWN_WORD
from dialogue_gym.words.english import english
from dialogue_gym.words.grammar import speech
from dialogue_gym.words.model import WordsModel
from dialogue_gym.words.numbers import FIGURES
from dialogue_gym.words.terms import Terms
from dialogue_gym.words.text import Phrase, is_placeholder, split_wording, split_words

_ENDINGS = ("s", "es", "ly", "er", "r", "est", "st", "ern", "ed", "d")
_SHORTEST_STEM = 3
_SHORTEST_CORRECTED, _SHORTEST_WITH_TWO_SLIPS = 4, 8
_REMEMBERED = 2**14
_UNKNOWN_TEXT = "<UNKNOWN>"  # no other word has capitals


class Lexicon:
    """`words[number]` is a word, and `terms` what the words can mean. `further` words get numbers too."""

    def __init__(
        self, domain: Domain, model: WordsModel, with_names: bool = False, further: Iterable[str] = ()
    ) -> None:
        self.domain, self.model = domain, model
        self.booking_slot = NO_SLOT if domain.booking_slot is None else domain.booking_slot
        self.terms = Terms(domain, model.decoder.terms, with_names)
        self._term_words = {word for phrase in self.terms.senses for word in phrase}
        self._sound = {*self._meant_words(), *further}  # a corpus's rare words are often slips themselves
        self.words = [_UNKNOWN_TEXT, *sorted({*self._sound, *self._misheard_words()})]
        self._numbers = {word: number for number, word in enumerate(self.words)}
        self._guesses: dict[str, int] = {}

    def numbers(self, phrase: Iterable[str]) -> tuple[int, ...]:
        """Of words that the lexicon has."""
        return tuple(map(self._numbers.__getitem__, phrase))

    def split(self, text: str) -> Phrase:
        """Cut text into words, keeping whole those values whose punctuation matters, such as "A-"."""
        odd = self.terms.odd_spellings
        if not odd or not any(chunk.rstrip(",.?!") in odd or chunk in odd for chunk in text.casefold().split()):
            return split_words(text)
        words: list[str] = []
        for chunk in text.casefold().split():
            words += [form for form in (chunk, chunk.rstrip(",.?!")) if form in odd][:1] or split_words(chunk)
        return tuple(words)

    def read(self, text: str) -> list[int]:
        """Any text as numbers."""
        return list(map(self.number, self.split(text)))

    def number(self, word: str) -> int:
        """Of any word. A strange one is taken for the word that it inflects or misspells, if there is one."""
        return self._numbers[word] if word in self._sound else self._remembered_guess(word)

    def text(self, numbers: Iterable[int]) -> str:
        """The other way round."""
        return " ".join([self.words[number] for number in numbers])

    def reading(self, word: str) -> str:
        """The word under which terms are looked up: "2" for "two", "cheap" for "cheaper", "bikes" for "bike"."""
        if word in FIGURES or word in self._term_words or word in english().plain:
            return FIGURES.get(word, word)
        return next(self.stems(word), word)

    def stems(self, word: str) -> Iterator[str]:
        """The other words of the domain's terms that this one is a form of."""
        stems = [word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)] + [word + "s"]
        return (stem for stem in stems if len(stem) >= _SHORTEST_STEM and stem in self._term_words)

    def _remembered_guess(self, word: str) -> int:
        if word not in self._guesses:
            if len(self._guesses) == _REMEMBERED:
                self._guesses.clear()
            self._guesses[word] = self._guess(word)
        return self._guesses[word]

    def _guess(self, word: str) -> int:
        if (reading := self.reading(word)) != word:
            return self._numbers[reading]
        if len(word) < _SHORTEST_CORRECTED or not word.isalpha():
            return UNKNOWN_WORD
        slips = 2 if len(word) >= _SHORTEST_WITH_TWO_SLIPS else 1
        close = [found for found, _, _ in extract(word, self.words, scorer=OSA.distance, score_cutoff=slips, limit=20)]
        # People seldom slip on the first letter, and a short word that differs in one letter is often a word itself.
        close = [other for other in close if other[0] == word[0] and (len(word) > 4 or len(other) > 4)]
        close = [other for other in close if other in self._term_words or other in english().familiar]
        return self._numbers[max(close, key=self._term_words.__contains__)] if close else UNKNOWN_WORD

    def _meant_words(self) -> Iterator[str]:
        terms, model = self.terms, self.model
        yield from (*self._term_words, *english().familiar, *FIGURES, *FIGURES.values(), *model.decoder.known_words)
        yield from speech().words
        said = [*terms.slot_words, *(forms for values in terms.value_words for forms in values)]
        learned = [map(split_wording, texts) for texts in (*model.wordings.values(), *model.turn_wordings.values())]
        for phrases in (*said, *terms.wordings.values(), *learned, *english().families):
            yield from (word for phrase in phrases for word in phrase if not is_placeholder(word))

    def _misheard_words(self) -> Iterator[str]:
        confusions = self.model.confusions
        for fragments in (confusions.rare_fragments, *confusions.fragments.values()):
            yield from " ".join(fragments).split()
        yield from " ".join(confusions.fragments).split()
