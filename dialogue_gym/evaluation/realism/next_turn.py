"""Replaying real dialogues, and comparing a model's next turn with the caller's."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus.memory import CorpusSource, open_corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.evaluation.realism.bigram import Bigram
from dialogue_gym.evaluation.realism.measures import Realism, Tally
from dialogue_gym.evaluation.realism.predictions import Predictions, predict
from dialogue_gym.evaluation.realism.several import columns_for, predict_calls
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

    The result has measures such as `f_score` and `perplexity`, their `intervals`, and `to_dict()`. With several
    domains it also has `pooled_f_score` and `turn_accuracy`.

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
    fit: Callable[[Any, list[Transcript]], Any],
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


def opened(source: CorpusSource) -> tuple[Domain | DomainSet, Iterable[Transcript]]:
    """A corpus as its domain and its dialogues. Those of a pair are not gathered, so that they can be a stream."""
    if isinstance(source, tuple):
        return source
    corpus = open_corpus(source)
    return corpus.domain, corpus


def _compare(
    domain: Domain | DomainSet,
    models: Iterable[tuple[Any, Iterable[Transcript]]],
    samples: int,
    seed: int,
    attention: str,
    progress: Progress,
) -> Realism:
    whole_number("samples", samples, 1, _MAX_SAMPLES)
    rng, columns = np.random.default_rng(whole_number("seed", seed, 0)), columns_for(domain)
    tally = Tally(columns)
    for user, transcripts in models:
        predicting = _predictor(user, domain, samples, rng)
        for turns in columns.real_turns(transcripts, attention):
            tally.add(turns, predicting(columns, turns))
            if progress:
                progress(int(turns.opens.sum()))
    return tally.measure(seed)


def _predictor(
    user: Any, domain: Domain | DomainSet, samples: int, rng: np.random.Generator
) -> Callable[[Any, Any], Predictions]:
    if isinstance(user, Bigram):
        return user.predict
    if isinstance(domain, Domain):
        simulator = user if isinstance(user, Simulator) else load_simulator(user, domain, 1)
        return lambda columns, turns: predict(simulator, columns, turns, samples, int(rng.integers(2**31)))
    if isinstance(user, Simulator):
        raise InputError("a Simulator is made for one domain; with several, give a user's name, its file or its fit")
    simulators = [load_simulator(user, member, 1, in_set=True) for member in domain.domains.values()]
    return lambda columns, turns: predict_calls(simulators, columns, turns, samples, int(rng.integers(2**31)))
