"""Fitting the chance that an item is missed: a logistic regression with random effects for callers and values."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, logsumexp

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.channel.forms.cues import MAX_CUES, NO_ANSWER, Cue, History, replay_cues
from dialogue_gym.channel.forms.speech_tables import ROWS
from dialogue_gym.channel.model import ANSWERS, COMPANIES, MAX_TIMES_MISSED, MAX_WEIGHT, OTHER, QUESTIONS, Misses
from dialogue_gym.channel.samples import Sample, Samples
from dialogue_gym.compiled.records import Floats, allocate
from dialogue_gym.domains.bounds.scale import wished_values
from dialogue_gym.domains.coded.codec import store
from dialogue_gym.domains.domain import Domain

# The standard deviation of the normal prior on each kind of weight. That of the values is only where its fit starts.
PRIOR_SPREADS = {"any": 3, "act": 1.5, "after": 1, "company": 1, "answer": 1, "again": 2, "slot_size": 1, "value": 0.5}
_SPREAD_ROUNDS = 6
_CALLERS, _CALLER_WEIGHTS = np.polynomial.hermite_e.hermegauss(9)

Feature = tuple[Any, ...]  # its kind, then what tells it from others of that kind


def fit_misses(samples: Samples) -> Misses:
    """The likeliest weights under their priors, with each dialogue's caller summed out."""
    trials = _Trials(samples)
    spreads = np.array([PRIOR_SPREADS[feature[0]] for feature in trials.features], float)
    is_value = np.array([feature[0] == "value" for feature in trials.features])
    found, value_spread = np.append(np.zeros(len(spreads)), 0.5), PRIOR_SPREADS["value"]
    for _ in range(_SPREAD_ROUNDS):
        spreads[is_value] = value_spread
        found = minimize(
            trials.loss, found, (spreads,), "L-BFGS-B", jac=True, options={"ftol": 1e-13, "gtol": 1e-5, "maxiter": 3000}
        ).x
        value_spread = _value_spread(found[:-1][is_value], trials.information(found[:-1])[is_value], value_spread)
    weights = dict(zip(trials.features, found[:-1].tolist(), strict=True))
    return _as_misses(weights, abs(found[-1]), value_spread, trials.largest_slot)


class _Trials:
    """Every chance of a fault in a corpus. Trials with the same features share a row of the design matrix."""

    def __init__(self, samples: Samples) -> None:
        rows: dict[tuple[tuple[Feature, float], ...], int] = {}
        trials = [
            (number, rows.setdefault(features, len(rows)), fault)
            for number, dialogue in enumerate(samples.dialogues)
            for features, fault in _trials_of(dialogue, samples.domain)
        ]
        self.features = sorted({feature for row in rows for feature, _ in row})
        columns = {feature: column for column, feature in enumerate(self.features)}
        cells = [(number, columns[feature], size) for row, number in rows.items() for feature, size in row]
        numbers, places, sizes = zip(*cells, strict=True)
        self._design = csr_array((sizes, (numbers, places)))
        dialogue, row_of, fault = np.array(trials).T
        self._counts = csr_array((np.ones(len(fault)), (dialogue, row_of)))
        self._faults = csr_array((fault.astype(float), (dialogue, row_of)))
        self.largest_slot = max([1, *(len(wished_values(slot)) for slot in samples.domain.slots if slot.constraint)])

    def loss(self, parameters: Floats, spreads: Floats) -> tuple[float, Floats]:
        """Minus the log of likelihood times prior, and its gradient. The last parameter is the callers' spread."""
        weights, caller_spread = parameters[:-1], parameters[-1]
        log_odds = (self._design @ weights)[:, None] + caller_spread * _CALLERS
        joint = self._faults @ log_odds + self._counts @ log_expit(-log_odds) + np.log(_CALLER_WEIGHTS)
        total = logsumexp(joint, axis=1, keepdims=True)
        callers = np.exp(joint - total)
        residual = self._faults.T @ callers - (self._counts.T @ callers) * expit(log_odds)
        loss = -total.sum() + ((weights / spreads) ** 2).sum() / 2 + caller_spread**2 / 2
        by_weight = weights / spreads**2 - self._design.T @ residual.sum(1)
        return loss, np.append(by_weight, caller_spread - (residual @ _CALLERS).sum())

    def information(self, weights: Floats) -> Floats:
        """How sharply the likelihood falls off around each weight."""
        chances = expit(self._design @ weights)
        return self._design.power(2).T @ (self._counts.sum(0) * chances * (1 - chances))


def _trials_of(dialogue: list[Sample], domain: Domain) -> Iterator[tuple[tuple[tuple[Feature, float], ...], bool]]:
    system_acts, cues = allocate(SystemAct, len(dialogue)), allocate(Cue, len(dialogue), MAX_CUES)
    truths, tops = allocate(UserAct, 2, len(dialogue))
    for turn, system_act, truth, top in zip(dialogue, system_acts, truths, tops, strict=True):
        store(turn.system, system_act)
        store(turn.truth, truth)
        store(turn.acts[0], top)
    replay_cues(allocate(History, 1), system_acts, truths, tops, cues)
    for turn, row in zip(dialogue, cues, strict=True):
        *of_items, of_insertion = row[: len(turn.truth) + 1].tolist()
        for item, cue in zip(turn.truth, of_items, strict=True):
            yield (*_cue_features(*cue), *_value_features(domain, *item[1:])), item not in turn.acts[0]
        if set(turn.truth) <= set(turn.acts[0]):  # beside a missed item, a false one counts as what it was heard as
            yield tuple(_cue_features(*of_insertion)), turn.acts[0] != turn.truth


def _cue_features(
    kind: int, question: int, company: int, answer: int, times_missed: int, place: int
) -> Iterator[tuple[Feature, float]]:
    yield ("any",), 1
    yield ("act", ROWS[kind]), 1
    yield ("after", ROWS[kind], QUESTIONS[question]), 1
    yield ("company", ROWS[kind], COMPANIES[company]), 1
    if answer != NO_ANSWER:
        yield ("answer", ANSWERS[answer]), 1
    for times in range(times_missed):  # each further miss adds a step, so a run that is never seen is like the last
        yield ("again", answer != NO_ANSWER, times), 1


def _value_features(domain: Domain, slot: int, value: int) -> Iterator[tuple[Feature, float]]:
    if value >= 0 and domain.slots[slot].constraint:
        yield ("slot_size",), np.log(len(wished_values(domain.slots[slot])))
        yield ("value", domain.slots[slot].values[value].casefold()), 1


def _value_spread(weights: Floats, information: Floats, spread: float) -> float:
    """MacKay's step towards the likeliest spread. One imagined value at the prior's steadies a small corpus."""
    determined = information / (information + spread**-2)
    return float(np.sqrt(((weights**2).sum() + PRIOR_SPREADS["value"] ** 2) / (determined.sum() + 1)))


def _as_misses(weights: dict[Feature, float], caller_spread: float, value_spread: float, largest_slot: int) -> Misses:
    def rounded(weight: float) -> float:
        return round(float(np.clip(weight, -MAX_WEIGHT, MAX_WEIGHT)), 3) + 0.0

    def under(*prefix: str, base: float = 0) -> dict[str, float]:
        return {name[-1]: rounded(base + weight) for name, weight in weights.items() if name[:-1] == prefix}

    def again(has_value: bool) -> list[float]:
        steps = [weights.get(("again", has_value, times), 0) for times in range(MAX_TIMES_MISSED)]
        return list(map(rounded, np.cumsum(steps)))

    acts = under("act", base=weights["any",])
    return Misses(
        act=acts | {OTHER: rounded(weights["any",])},
        after={row: under("after", row) for row in acts},
        company={row: under("company", row) for row in acts},
        answer=under("answer"),
        value_again=again(True),
        act_again=again(False),
        caller_spread=rounded(caller_spread),
        slot_size=rounded(np.clip(weights.get(("slot_size",), 0), -3, 3)),
        largest_slot=largest_slot,
        value_spread=rounded(value_spread),
        values=under("value"),
    )
