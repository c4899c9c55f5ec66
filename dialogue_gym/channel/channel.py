"""The stage that turns what users said into what the system hears."""

from typing import Any, Protocol

import numpy as np

from dialogue_gym.acts.coded import MAX_HYPOTHESES, SystemAct, UserAct
from dialogue_gym.channel.forms.attributes import AttributeRecogniser
from dialogue_gym.channel.forms.lists import ListRecogniser
from dialogue_gym.channel.forms.speech import SpeechRecogniser
from dialogue_gym.channel.model import WORDS, AttributeModel, ErrorModelSource, SpeechModel, load_error_model
from dialogue_gym.channel.own import OwnRecogniser
from dialogue_gym.channel.turns import ErrorRate, Noise, Rates, checked_error_rate
from dialogue_gym.channel.word_errors import WordErrors
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.records import Array, Grid, Ints, allocate
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.fitted import Fitted


class Recogniser(Protocol):
    """One kind of error model, set up for a domain and a batch."""

    own_rate: float  # stands in for an `error_rate` of None
    state: tuple[np.ndarray, ...]  # all that it remembers of the dialogues, in arrays with one row for each

    def hearer(
        self,
        phase: Ints,
        noise: Array[Noise],
        rates: Array[Rates],
        seeds: Ints,
        system_acts: Array[SystemAct],
        user_acts: Array[UserAct],
        nbest: Grid[UserAct],
    ) -> Step:
        """A step that, in each row that is not skipped, calls `turns.begin_turn` and then fills `nbest`."""


def make_recogniser(domain: Domain, error_model: ErrorModelSource, size: int) -> Recogniser:
    """The one place that tells the kinds of error model apart."""
    if isinstance(error_model, WordErrors):
        from dialogue_gym.channel.text import TextRecogniser

        return TextRecogniser(error_model, domain, size)
    if callable(error_model):
        return OwnRecogniser(error_model, domain, size)
    if _is_word_level(error_model):
        from dialogue_gym.channel.words import WordRecogniser  # only those who use it wait for it

        return WordRecogniser(error_model, domain, size)
    form = load_error_model(error_model).form
    if isinstance(form, SpeechModel):
        return SpeechRecogniser(form, domain, size)
    if isinstance(form, AttributeModel):
        return AttributeRecogniser(form, domain)
    return ListRecogniser(form, domain)


def _is_word_level(source: ErrorModelSource) -> bool:
    """Whether it is the name `words`, or a fit of that kind."""
    name = source.kind if isinstance(source, Fitted) else source
    return isinstance(name, str) and name.lower() == WORDS


class Channel:
    """The error model for a batch of `size` dialogues. `nbest[row]` is the latest list of that dialogue.

    `error_rate` is a number, a range from which each dialogue draws its own, or None for the model's own.
    """

    def __init__(
        self, domain: Domain, error_model: ErrorModelSource, error_rate: ErrorRate, n_best: int, size: int
    ) -> None:
        whole_number("n_best", n_best, 1, MAX_HYPOTHESES)
        whole_number("the number of dialogues", size, 1)
        self._has_fixed_rate = isinstance(error_model, WordErrors)
        self.recogniser = make_recogniser(domain, error_model, size)
        self.nbest, self.noise = allocate(UserAct, size, n_best), allocate(Noise, size)
        self._rates = allocate(Rates, size)
        self.set_error_rate(error_rate)

    @property
    def state(self) -> tuple[np.ndarray, ...]:
        """All the state of the dialogues under way. Each array has one row per dialogue and is changed in place."""
        return self.nbest, self.noise, *self.recogniser.state

    @property
    def error_rate(self) -> float:
        """The mean rate of the dialogues to come, as one number: a range counts as its middle."""
        middles = (self._rates["low"] + self._rates["high"]) / 2
        return float(middles[0] if (middles == middles[0]).all() else middles.mean())

    def error_rate_of(self, row: int) -> ErrorRate:
        """What was last set for this row."""
        low, high, own = self._rates.item(row)
        return None if own else low if low == high else (low, high)

    def set_error_rate(self, error_rate: ErrorRate, rows: Any = slice(None)) -> None:
        """Set the rate of all rows, or of those that `rows` indexes, from each one's next dialogue on."""
        rate = checked_error_rate(error_rate)
        if self._has_fixed_rate and rate is not None and np.any(rate):
            raise InputError(f"WordErrors errs as often as its recogniser does, so give error_rate=None, not {rate}")
        low, high = np.broadcast_to(self.recogniser.own_rate if rate is None else rate, 2)
        self._rates[rows] = low, high, rate is None

    def hearer(self, phase: Ints, seeds: Ints, system_acts: Array[SystemAct], user_acts: Array[UserAct]) -> Step:
        """A step that fills the rows of `nbest` that are not skipped. One that starts takes its noise from its seed."""
        return self.recogniser.hearer(phase, self.noise, self._rates, seeds, system_acts, user_acts, self.nbest)
