"""An error model that the caller wrote over NumPy arrays."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import MAX_USER_ITEMS, TYPE_COUNT, SystemAct, UserAct
from dialogue_gym.channel.forms.edits import sort_items
from dialogue_gym.channel.turns import Noise, Rates, begin_turn, checked_error_rate
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import START, kernel, stage
from dialogue_gym.compiled.records import Array, Bools, Floats, Grid, Ints, allocate
from dialogue_gym.compiled.rng import Rng, uniform
from dialogue_gym.domains.coded.plain import (
    FIRST_VALUE_CODE,
    SLOT,
    TYPE,
    VALUE,
    Codes,
    PlainTurn,
    plain_user_acts,
    value_of,
)
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import whole_number
from dialogue_gym.own_code import OwnCode

DEFAULT_RATE = 0.15  # for `error_rate=None`, where the model has no `error_rate` of its own
_SCORE_SLACK = 1 + 1e-6  # float32 scores can add up to a little over one


class ErrorTurn(PlainTurn):
    """What an own error model is given."""

    def __init__(
        self,
        domain: Domain,
        codes: Codes,
        rows: Ints,
        system_acts: Array[SystemAct],
        user_acts: Array[UserAct],
        start: Bools,
        rates: Floats,
    ) -> None:
        super().__init__(domain, codes, rows, system_acts)
        self.start, self.error_rate = start, rates
        self._user_acts, self._rngs = user_acts, allocate(Rng, len(rows))

    @cached_property
    def user(self) -> np.ndarray:
        """What the user really said, by item."""
        return plain_user_acts(self._user_acts, self._rows)

    def random(self, count: int) -> np.ndarray:
        """`count` numbers in [0, 1) for each dialogue, from its own stream, so that it is the same in any batch."""
        drawn = np.empty((len(self._rows), whole_number("count", count, 1)))
        _draw(self._rngs, drawn)
        return drawn


class OwnRecogniser:
    """The code returns `(acts, scores)`: for each dialogue either one hypothesis, or several along a second axis."""

    def __init__(self, given: Callable[..., Any], domain: Domain, size: int) -> None:
        self._own, self._domain, self._codes = OwnCode("error_model", given, domain, size), domain, Codes(domain)
        self._value_limits = self._codes.value_counts + FIRST_VALUE_CODE
        self.own_rate = float(np.mean(checked_error_rate(getattr(self._own.code, "error_rate", DEFAULT_RATE)) or 0.0))
        self._unsorted = allocate(UserAct, 1)
        self.state = (self._own.interrupted, self._own)

    def hearer(self, *arrays: Any) -> Step:
        """The caller's code is given the whole batch."""
        return partial(self._hear, *arrays)

    def _hear(
        self,
        phase: Ints,
        noise: Array[Noise],
        rates: Array[Rates],
        seeds: Ints,
        system_acts: Array[SystemAct],
        user_acts: Array[UserAct],
        nbest: Grid[UserAct],
    ) -> None:
        if not len(rows := np.flatnonzero(phase)):
            return
        start, turn_rates = phase[rows] == START, np.empty(len(rows))
        self._own.begin(rows, start)
        turn = ErrorTurn(self._domain, self._codes, rows, system_acts, user_acts, start, turn_rates)
        _begin(noise, rates, phase, seeds, rows, turn._rngs, turn_rates)
        acts, scores = self._checked(self._own.code(turn), len(rows))
        _store(acts, scores, rows, self._unsorted, nbest)
        self._own.finish(rows)

    def _checked(self, returned: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
        own = self._own
        acts, scores = returned if isinstance(returned, tuple) and len(returned) == 2 else (None, None)
        if not isinstance(acts, np.ndarray):
            raise own.mistake("must return (acts, scores), where acts is an array like turn.user")
        if acts.ndim not in (3, 4) or len(acts) != count or acts.shape[-2] > MAX_USER_ITEMS or acts.shape[-1] != 3:
            shapes = f"({count}, items, 3) or ({count}, hypotheses, items, 3), with at most {MAX_USER_ITEMS} items"
            raise own.mistake(f"must return acts with the shape {shapes}, not {acts.shape}")
        scores = own.numbers("scores", scores, acts.shape[:-2]).reshape(count, -1)
        wide = np.int32 if acts.dtype == np.int32 else np.int64  # narrowing could turn a wrong code into a right one
        acts = own.numbers("acts", acts, acts.shape, wide).reshape(*scores.shape, *acts.shape[-2:])
        if (row := _first_improper(scores)) >= 0:
            raise own.mistake(f"must return scores from 0 up that add up to at most 1, not {scores[row].tolist()}")
        if (at := _first_unknown(acts.reshape(-1, 3), self._value_limits)) >= 0:
            kind, slot, value = acts.reshape(-1, 3)[at].tolist()
            ranges = f"types go from 0 to {TYPE_COUNT}, slots from 0 to {len(self._domain.slots)}"
            if 0 <= slot < len(self._value_limits):
                ranges += f", and the values of slot {slot} from 0 to {self._value_limits[slot] - 1}"
            raise own.mistake(f"returned an item with type {kind}, slot {slot} and value {value}, but {ranges}")
        return acts, scores


@stage
def _begin(
    noise: Array[Noise], rates: Array[Rates], phase: Ints, seeds: Ints, rows: Ints, rngs: Array[Rng], turn_rates: Floats
) -> None:
    """Seed this turn's generator for each of `rows`, and note its dialogue's error rate."""
    for at in range(len(rows)):
        row: int = rows[at]
        begin_turn(rngs[at], noise[row], rates[row], phase[row], seeds[row])
        turn_rates[at] = noise[row].error_rate


@stage
def _draw(rngs: Array[Rng], drawn: Floats) -> None:
    """Fill each row with uniform numbers from that row's own generator."""
    for at in range(len(rngs)):
        for index in range(drawn.shape[1]):
            drawn[at, index] = uniform(rngs[at])


@stage
def _first_improper(scores: Floats) -> int:
    """The first row that is no set of probabilities, or -1."""
    for row in range(len(scores)):
        total = 0.0
        for score in scores[row]:
            total += score if score >= 0 else np.inf
        if total > _SCORE_SLACK:
            return row
    return -1


@stage
def _first_unknown(items: Ints, value_limits: Ints) -> int:
    """The first item with a code that the domain lacks, or -1. An item of type 0 is padding, whatever else it holds."""
    for at in range(len(items)):
        kind, slot, value = items[at, TYPE], items[at, SLOT], items[at, VALUE]
        if kind:
            known = 0 < kind <= TYPE_COUNT and 0 <= slot < len(value_limits)
            if not (known and 0 <= value < value_limits[slot]):
                return at
    return -1


@stage
def _store(acts: Ints, scores: Floats, rows: Ints, unsorted: Array[UserAct], nbest: Grid[UserAct]) -> None:
    """Keep as many of the best hypotheses as a list has room for, best first."""
    for at in range(len(rows)):
        row: int = rows[at]
        last = -1
        for rank in range(nbest.shape[1]):
            hypothesis = nbest[row, rank]
            hypothesis.count, hypothesis.score = 0, 0.0
            best = _next_best(scores[at], last)
            if best >= 0:
                _read_items(acts[at, best], unsorted[0])
                sort_items(unsorted[0], hypothesis)  # so that their order does not show which were changed
                hypothesis.score, last = min(1.0, scores[at, best]), best


@kernel
def _next_best(scores: Floats, last: int) -> int:
    """The hypothesis that ranks after number `last`, or -1 if no other has a score. Equal ones keep their order."""
    best = -1
    for index in range(len(scores)):
        is_later = last < 0 or scores[index] < scores[last] or (scores[index] == scores[last] and index > last)
        if is_later and scores[index] > (scores[best] if best >= 0 else 0.0):
            best = index
    return best


@kernel
def _read_items(items: Ints, act: UserAct) -> None:
    act.count = 0
    for index in range(len(items)):
        if items[index, TYPE]:
            coded.add(act, items[index, TYPE] - 1, items[index, SLOT] - 1, value_of(items[index, VALUE]))
