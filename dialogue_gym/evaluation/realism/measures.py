"""From predictions to figures, with intervals from resampling whole dialogues."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from dialogue_gym.compiled.records import Floats
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.realism.items import Columns, RealTurns, act_types, with_slots
from dialogue_gym.evaluation.realism.predictions import Predictions

FALLBACK_SHARE = 0.05
KL_SMOOTHING = 0.01
RESAMPLES = 1000
_CLOSING = frozenset({"thankyou", "bye"})


@dataclass(frozen=True)
class Realism:
    """A model's next turns against real callers'. `intervals` has the 95% interval of each measure.

    `pooled_f_score` and `turn_accuracy` are the measures that are usual on MultiWOZ, and are None in a single domain.
    """

    dialogues: int
    user_turns: int
    precision: float
    recall: float
    f_score: float
    likeliest_precision: float
    likeliest_recall: float
    likeliest_f_score: float
    perplexity: float
    perplexity_in_ontology: float
    kl: float
    coverage: float
    intervals: dict[str, tuple[float, float]] = field(repr=False)
    items: dict[str, tuple[float, float]] = field(repr=False)  # per turn: the callers' and the model's
    pooled_f_score: float | None = None
    turn_accuracy: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data, each interval under its figure's name with `_interval`."""
        figures = {name: figure for name, figure in asdict(self).items() if figure is not None}
        figures |= {f"{name}_interval": ends for name, ends in figures.pop("intervals").items()}
        return figures | {"items": {name: {"real": real, "simulated": own} for name, (real, own) in self.items.items()}}


class Tally:
    """Collects the predictions for a corpus, of one model or of one per fold."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.dialogues = columns, 0
        self._turns: list[np.ndarray] = []
        self._counts: list[tuple[Any, Any]] = []
        self._contexts: dict[frozenset[str], int] = {}
        self._items = set(columns.number)

    def add(self, turns: RealTurns, predicted: Predictions) -> None:
        """Count some whole dialogues, with a model's predictions for their turns."""
        dialogue = self.dialogues + np.cumsum(turns.opens) - 1
        context = [self._contexts.setdefault(act_types(items), len(self._contexts)) for items in turns.system]
        sizes = [len(items) for items in turns.user], predicted.counts[:, : self.columns.empty].sum(1)
        likeliest = predicted.likeliest_size, predicted.likeliest_hits
        real = self.columns.counts(turns.user)
        held = _surprise(predicted.held_probability, real[:, : self.columns.other].sum(1), self.columns.other)
        own = *sizes, predicted.hits, *likeliest, *self._pooled(turns, real, predicted)
        self._turns.append(np.stack([dialogue, context, predicted.probability, held, *own]))
        self._counts.append((sparse.coo_array(real), sparse.coo_array(predicted.counts)))
        self._items.update(*set(turns.user))
        self.dialogues = int(dialogue[-1]) + 1

    def _pooled(self, turns: RealTurns, real: Floats, predicted: Predictions) -> Floats:
        """Of the items with a slot, in the real turns that have some and neither thank nor say goodbye."""
        sizes, slots = np.array([len(with_slots(items)) for items in turns.user]), self.columns.slots
        counted = (sizes > 0) & [_CLOSING.isdisjoint(act_types(items)) for items in turns.user]
        own = predicted.counts[:, slots]
        hits = (own * real[:, slots]).sum(1)
        return np.where(counted, [np.ones(len(sizes)), sizes + own.sum(1), hits, predicted.slots_probability], 0.0)

    def measure(self, seed: int) -> Realism:
        """The figures for all the dialogues that were added."""
        if not self.dialogues:
            raise InputError("the corpus has no user turns to compare with")
        dialogue, context, probability, held_surprise, size, *rest = np.concatenate(self._turns, 1)
        dialogue, context = dialogue.astype(int), context.astype(int)
        surprise = _surprise(probability, size, len(self._items))
        by_turn = np.ones(len(size)), surprise, held_surprise, probability > 0, size, *rest
        sums = np.stack([np.bincount(dialogue, values) for values in by_turn])
        counts = [sparse.vstack(side).tocoo() for side in zip(*self._counts, strict=True)]
        width, contexts = len(self.columns.names), len(self._contexts)
        cells = [
            sparse.csr_array(
                (side.data, (context[side.row] * width + side.col, dialogue[side.row])),
                (contexts * width, self.dialogues),
            )
            for side in counts
        ]
        visits = sparse.csr_array((np.ones(len(size)), (context, dialogue)))

        def figures(weights: Floats) -> dict[str, float]:
            real, own = ((side @ weights).reshape(contexts, width) for side in cells)
            *totals, turns, items, hits, exact = (sums @ weights).tolist()
            found = _ratios(*totals) | {"kl": _dissimilarity(real, own, visits @ weights)}
            pooled = {"pooled_f_score": 2 * hits / max(items, 1), "turn_accuracy": exact / max(turns, 1)}
            return found | pooled if self.columns.is_set else found

        rng = np.random.default_rng(seed)
        whole = figures(np.ones(self.dialogues))
        resampled = [figures(resample(rng, self.dialogues)) for _ in range(RESAMPLES)]
        intervals = {name: interval(whole[name], [each[name] for each in resampled]) for name in whole}
        rates = zip(self.columns.names, *((side.sum(0) / len(size)).tolist() for side in counts), strict=True)
        items = {name: (real, own) for name, real, own in sorted(rates, key=lambda row: -row[1]) if real or own}
        return Realism(self.dialogues, len(size), **whole, intervals=intervals, items=items)


def resample(rng: np.random.Generator, count: int) -> Floats:
    """How often each of `count` dialogues is drawn, in as many draws."""
    return np.bincount(rng.integers(count, size=count), minlength=count).astype(float)


def interval(estimate: float, resampled: list[float], least: float = 0.0) -> tuple[float, float]:
    """The middle 95%, moved so that its median is the estimate: resampling alone inflates a divergence."""
    low, middle, high = np.quantile(resampled, [0.025, 0.5, 0.975]).tolist()
    return max(least, estimate - (middle - low)), estimate + (high - middle)


def _surprise(probability: Floats, size: Floats, items: int) -> Floats:
    """The fallback says n items with chance 2^-(n+1), and any n of them alike."""
    fallback = -(size + 1) * np.log(2) - gammaln(items + 1) + gammaln(size + 1) + gammaln(items - size + 1)
    with np.errstate(divide="ignore"):
        return -np.logaddexp(np.log((1 - FALLBACK_SHARE) * probability), np.log(FALLBACK_SHARE) + fallback)


def _ratios(
    turns: float, surprise: float, held_surprise: float, covered: float, real: float, *predicted: float
) -> dict[str, float]:
    figures = {"perplexity": float(np.exp(surprise / turns)), "coverage": float(covered / turns)}
    figures["perplexity_in_ontology"] = float(np.exp(held_surprise / turns))
    for prefix, (size, hits) in {"": predicted[:2], "likeliest_": predicted[2:]}.items():
        for name, total in {"precision": size, "recall": real, "f_score": (size + real) / 2}.items():
            figures[prefix + name] = float(hits / total) if total else 0.0
    return figures


def _dissimilarity(real: Floats, own: Floats, visits: Floats) -> float:
    """The mean of both directions of KL, in nats, over contexts weighted by their turns."""
    seen = visits > 0
    p, q = (
        (1 - KL_SMOOTHING) * side[seen] / side[seen].sum(1, keepdims=True) + KL_SMOOTHING / side.shape[1]
        for side in (real, own)
    )
    return float(np.average(((p - q) * np.log(p / q)).sum(1) / 2, weights=visits[seen]))
