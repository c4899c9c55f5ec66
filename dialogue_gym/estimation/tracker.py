"""Fitting the Bayesian tracker: the parameters under which the users' goals are likeliest, given the lists."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from dialogue_gym.acts.coded import NO_VALUE
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus.memory import CorpusSource, open_corpus
from dialogue_gym.domains.bounds.scale import wished_values
from dialogue_gym.domains.domain import Domain
from dialogue_gym.evaluation.tracking import Recording, accuracies, recordings
from dialogue_gym.fitted import CorpusNote, Fitted
from dialogue_gym.system.trackers.model import BayesModel, Habits, encode_model

_START = BayesModel()
_GAINS = ("gain", "dontcare_gain", "yes_gain", "denial_gain")  # any positive number; all others are chances
_PULL = 1.0  # the precision of a normal prior around the start, for what a corpus rarely shows
_OUTLIERS = 1e-3  # a certain hypothesis can be wrong, and one such turn must not rule the fit


def fit_tracker(
    corpus: CorpusSource, held_out: CorpusSource | None = None, *, progress: Callable[[str], object] = lambda step: None
) -> Fitted[BayesModel]:
    """Fit the tracker, and measure its accuracy on `corpus` and on `held_out`, which the fit never sees."""
    progress("reading")
    training, sizes = open_corpus(corpus), []

    def counted() -> Iterator[Transcript]:
        for transcript in training:
            sizes.append(transcript.user_turns)
            yield transcript

    domain, parts = training.one_domain, list(recordings(training.one_domain, counted()))
    start, turns = _to_vector(_START), sum(len(part.labels) for part in parts)

    def loss(vector: np.ndarray) -> float:
        tracker = encode_model(_from_vector(vector))
        likelihood = sum(_log_likelihood(domain, part, part.run(tracker)) for part in parts)
        return float(_PULL / 2 * np.square(vector - start).sum() - likelihood) / turns

    progress("fitting")
    found = minimize(loss, start, method="L-BFGS-B", bounds=[(-9, 9)] * len(start), options={"ftol": 1e-5})
    model = _from_vector(found.x)
    figures: dict[str, Any] = {}
    if held_out is not None:
        other = open_corpus(held_out)
        figures = {"corpus": other.name} | accuracies(
            other.one_domain, recordings(other.one_domain, other), encode_model(model)
        )
    return Fitted(
        kind="tracker",
        corpus=CorpusNote(name=training.name, dialogues=len(sizes), user_turns=sum(sizes)),
        training=accuracies(domain, parts, encode_model(model)) | {"loss": float(found.fun)},
        held_out=figures,
        parameters=model,
    )


def _log_likelihood(domain: Domain, part: Recording, states: np.ndarray) -> float:
    labels, belief = part.labels, states["belief"]
    values = np.array([len(wished_values(domain.slots[slot])) for slot in part.constraints])
    heard = np.einsum("tsv,tsv->ts", belief["p"], belief["value"] == labels[..., None])
    chances = np.where(labels == NO_VALUE, states["unstated"], heard + states["doubt"] / (values + 1))
    return float(np.log(chances + _OUTLIERS).sum())


def _to_vector(model: BayesModel) -> np.ndarray:
    fields = model.model_dump()
    chances = [chance for habits in fields.pop("contexts").values() for chance in habits.values()]
    return np.array([*(np.log(v) if name in _GAINS else logit(v) for name, v in fields.items()), *logit(chances)])


def _from_vector(vector: np.ndarray) -> BayesModel:
    numbers = iter(vector)
    names = [name for name in BayesModel.model_fields if name != "contexts"]
    fields = {name: (np.exp if name in _GAINS else expit)(next(numbers)) for name in names}
    contexts = {name: {habit: expit(next(numbers)) for habit in Habits.model_fields} for name in _START.contexts}
    return BayesModel.model_validate(fields | {"contexts": contexts})
