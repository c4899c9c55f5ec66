"""Comparing the lists of an error model with real ones."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from dialogue_gym.acts.transcript import Transcript, Turn
from dialogue_gym.channel.alignment import align
from dialogue_gym.channel.model import ErrorModel
from dialogue_gym.channel.replay import replay
from dialogue_gym.channel.samples import Sample, Samples, decoder
from dialogue_gym.corpus.stats import describe_corpus
from dialogue_gym.domains.domain import Domain

SIMULATED_TURNS = 50_000  # at least; this keeps the standard error of an accuracy near 0.002
_BATCH = 1024
_STATS = ("top_accuracy", "oracle_accuracy", "mean_top_score", "calibration_error", "mean_list_length")


def compare_lists(model: ErrorModel, samples: Samples) -> dict[str, Any]:
    """The figures of the real lists, and of those that the model, at its own error rate, draws for the same acts."""
    rounds = -(-SIMULATED_TURNS // len(samples.turns))
    return {
        "corpus": samples.corpus.name,
        "lists": len(samples.turns),
        "real": _figures(iter(samples.turns), samples.domain),
        "simulated": _figures(chain.from_iterable(replay(samples, model, rounds=rounds)), samples.domain),
    }


def _figures(turns: Iterator[Sample], domain: Domain) -> dict[str, float]:
    decoded, totals = decoder(domain), Counter[str]()

    def as_turn(sample: Sample) -> Turn:
        totals["empty_top"] += not sample.acts[0]
        totals["edits_per_turn"] += len(align(sample.truth, sample.acts[0]))
        return Turn(
            decoded(()), decoded(sample.truth), list(zip(map(decoded, sample.acts), sample.scores, strict=True))
        )

    batches = iter(lambda: [as_turn(sample) for sample in islice(turns, _BATCH)], [])
    stats = describe_corpus(domain, map(Transcript, batches))
    figures = {name: stats[name] for name in _STATS} | {name: n / stats["user_turns"] for name, n in totals.items()}
    return {name: round(figure, 4) for name, figure in figures.items()}
