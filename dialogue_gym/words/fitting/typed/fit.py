"""Fitting the reader: first on invented turns alone, and then on real ones among them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from random import Random
from typing import NamedTuple

import torch

from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import TAXI, DomainSet
from dialogue_gym.words.english import english
from dialogue_gym.words.fitting.typed.corpora import lesson_of
from dialogue_gym.words.fitting.typed.labels import Example, example_of
from dialogue_gym.words.fitting.typed.sentences import Writer, pattern_words
from dialogue_gym.words.fitting.typed.tables import invent_table
from dialogue_gym.words.fitting.typed.training import TorchNetwork, train
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.model import load_words_model
from dialogue_gym.words.text import split_words
from dialogue_gym.words.typed.features import Describer
from dialogue_gym.words.typed.labelled import TypedTurn, view_of
from dialogue_gym.words.typed.network import Network
from dialogue_gym.words.typed.one_domain import Prompter
from dialogue_gym.words.typed.spotter import Spotter

INVENTED_TURNS = 165_000
_TURNS_A_TABLE = 300
_FORGOTTEN = 0.12  # the share of the rarer words that are strange in each table, as many of people's words will be
_EPOCHS, _RATE, _EASY = 4, 4e-3, 0.12
_LATER_EPOCHS, _LATER_RATE, _INVENTED_FOR_EACH_REAL = 3, 1.5e-3, 1.5
_AMONG_OTHERS = 0.6  # the share of a set's turns that are read as one of several domains, and not as a table alone
_LEAST_COUNT = 5  # of a corpus's word, for it to count as known
_SIGNS = (*",.?!;-<>", "<=", ">=", "->", "am", "pm", "same", "today", "tomorrow", "+")


class Real(NamedTuple):
    """Examples from a corpus, with the words that it has outside its labelled values."""

    examples: list[Example]
    words: Counter[str]
    value_words: set[str]


class Schooling:
    """A network that has learned from invented turns. `finished` teaches a copy of it real ones."""

    def __init__(self, turns: int = INVENTED_TURNS, seed: int = 0) -> None:
        self._seed, rng = seed, Random(seed)
        self._known = frozenset(pattern_words() | english().familiar)
        self._taught = {word: number for number, word in enumerate(sorted({*self._known, *_SIGNS}), 1)}
        self._invented = [example for _ in range(-(-turns // _TURNS_A_TABLE)) for example in self._invent(rng)]
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            self._network = TorchNetwork(len(self._taught))
            train(self._network, [self._invented] * _EPOCHS, _RATE, rng, _EASY)

    def real(self, domain: Domain | DomainSet, turns: Iterable[TypedTurn], is_complete: bool = False) -> Real:
        """`is_complete` is for a corpus that labels every type of act. Of turns that are alike, two are kept."""
        rng, real, seen = Random(self._seed), Real([], Counter(), set()), Counter[object]()
        views: dict[tuple[str, bool], tuple[Spotter, Describer, Prompter]] = {}
        for turn in turns:
            seen[key := (turn.text, turn.system.types)] += 1
            if seen[key] > 2:
                continue
            is_alone = isinstance(domain, DomainSet) and turn.topic != TAXI and rng.random() > _AMONG_OTHERS
            if (turn.topic, is_alone) not in views:
                own = (
                    domain.domains[turn.topic]
                    if is_alone and isinstance(domain, DomainSet)
                    else view_of(domain, turn.topic)
                )
                spotter = Spotter(Lexicon(own, load_words_model(), with_names=True), self._known)
                views[turn.topic, is_alone] = spotter, Describer(spotter, self._taught), Prompter(spotter.lexicon)
            spotter, describer, prompter = views[turn.topic, is_alone]
            if example := example_of(lesson_of(turn, spotter, prompter, is_complete), spotter, describer):
                real.examples.append(example)
            real.words.update(split_words(turn.text))
            real.value_words.update(word for fact in turn.labelled for word in split_words(fact.value or ""))
        return real

    def finished(self, corpora: Sequence[Real], note: dict[str, object] | None = None) -> Network:
        """The corpora leave single words in it, and no sentence."""
        rng, network = Random(self._seed), deepcopy(self._network)
        examples = [example for real in corpora for example in real.examples]
        count = min(int(_INVENTED_FOR_EACH_REAL * len(examples)), len(self._invented))
        with torch.random.fork_rng():
            torch.manual_seed(self._seed)
            if examples:
                train(
                    network,
                    [examples + rng.sample(self._invented, count) for _ in range(_LATER_EPOCHS)],
                    _LATER_RATE,
                    rng,
                )
        words = sum((real.words for real in corpora), Counter())
        common = {word for word, times in words.items() if times >= _LEAST_COUNT and word.isalpha()}
        common = common.difference(*(real.value_words for real in corpora))
        return Network(network.arrays(), list(self._taught), sorted(self._known | common), note or {})

    def _invent(self, rng: Random) -> Iterator[Example]:
        table, kept = invent_table(rng), english().plain | english().negations
        forgotten = {word for word in sorted(self._known - kept) if rng.random() < _FORGOTTEN}
        spotter = Spotter(Lexicon(table.domain, load_words_model(), with_names=True), self._known - forgotten)
        describer = Describer(spotter, {word: n for word, n in self._taught.items() if word not in forgotten})
        writer = Writer(table, spotter, rng)
        return filter(None, (example_of(writer.lesson(), spotter, describer) for _ in range(_TURNS_A_TABLE)))
