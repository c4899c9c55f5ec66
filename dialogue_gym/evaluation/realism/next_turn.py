"""Replaying real dialogues, and comparing a model's next turn with the caller's."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus.memory import CorpusSource, open_corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import one_domain
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.evaluation.realism.bigram import Bigram
from dialogue_gym.evaluation.realism.items import Columns
from dialogue_gym.evaluation.realism.measures import Realism, Tally
from dialogue_gym.evaluation.realism.predictions import predict
from dialogue_gym.users.loading import load_simulator
from dialogue_gym.users.simulator import Simulator

Progress = Callable[[int], None] | None

SAMPLES = 200
_MAX_SAMPLES = 2000


def realism(
    corpus: CorpusSource,
    user: Any = "agenda",
    *,
    train: CorpusSource | None = None,
    samples: int = SAMPLES,
    seed: int = 0,
    attention: str = "fitted",
    progress: Progress = None,
) -> Realism:
    """Measure how well a simulator predicts each turn of a corpus's callers.

    The result has measures such as `f_score` and `perplexity`, their `intervals`, and `to_dict()`.

    `user` is a simulator's name or file, a `Simulator`, a `Bigram`, or "bigram" with a corpus to `train` it on.

    With `attention="perfect"` the simulator overlooks nothing and never leaves early.
    `progress` is called with the number of dialogues just finished.
    """
    if (user == "bigram") != (train is not None):
        raise InputError("the bigram, and no other user, needs a corpus to learn from: --user bigram --train CORPUS")
    domain, transcripts = opened(corpus)
    model = user if train is None else Bigram(*opened(train))
    return _compare(domain, [(model, transcripts)], samples, seed, attention, progress)


def cross_validate(
    fit: Callable[[Domain, list[Transcript]], Any],
    corpus: CorpusSource,
    *,
    samples: int = SAMPLES,
    seed: int = 0,
    attention: str = "fitted",
    progress: Progress = None,
) -> Realism:
    """Predict each fold with a model of the others, and measure all turns together.

    `fit(domain, transcripts)` returns what `realism` takes as a user; `Bigram` itself will do.
    """
    domain, transcripts = opened(corpus)
    models = ((fit(domain, others), fold) for others, fold in folds_of(transcripts))
    return _compare(domain, models, samples, seed, attention, progress)


def folds_of(transcripts: Iterable[Transcript]) -> Iterator[tuple[list[Transcript], list[Transcript]]]:
    """For each value of the note `fold`, the other dialogues and its own."""
    dialogues = list(transcripts)
    folds = {dialogue.notes.get("fold") for dialogue in dialogues}
    if None in folds or len(folds) < 2:
        raise InputError("cross-validation needs a `fold` in the notes of every dialogue, and at least two folds")
    for fold in sorted(folds, key=str):
        yield (
            [each for each in dialogues if each.notes["fold"] != fold],
            [each for each in dialogues if each.notes["fold"] == fold],
        )


def opened(source: CorpusSource) -> tuple[Domain, Iterable[Transcript]]:
    """A corpus as its domain and its dialogues. Those of a pair are not gathered, so that they can be a stream."""
    if isinstance(source, tuple):
        return one_domain(source[0]), source[1]
    corpus = open_corpus(source)
    return corpus.one_domain, corpus


def _compare(
    domain: Domain,
    models: Iterable[tuple[Any, Iterable[Transcript]]],
    samples: int,
    seed: int,
    attention: str,
    progress: Progress,
) -> Realism:
    whole_number("samples", samples, 1, _MAX_SAMPLES)
    rng, columns = np.random.default_rng(whole_number("seed", seed, 0)), Columns(domain)
    tally = Tally(columns)
    for user, transcripts in models:
        model = user if isinstance(user, Simulator | Bigram) else load_simulator(user, domain, 1)
        for turns in columns.real_turns(transcripts, attention):
            if isinstance(model, Bigram):
                tally.add(turns, model.predict(columns, turns))
            else:
                tally.add(turns, predict(model, columns, turns, samples, int(rng.integers(2**31))))
            if progress:
                progress(len(turns.replayed.transcripts))
    return tally.measure(seed)
