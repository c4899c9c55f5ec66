"""Fitting an error model to true acts paired with n-best lists."""

from collections.abc import Callable, Mapping
from typing import Any

from dialogue_gym.channel.fitting.confusions import PRIOR_EDITS
from dialogue_gym.channel.fitting.lists import MIN_SCORES, estimate
from dialogue_gym.channel.fitting.speech import estimate_speech
from dialogue_gym.channel.measures import compare_lists
from dialogue_gym.channel.model import ErrorModel
from dialogue_gym.channel.samples import read_samples
from dialogue_gym.corpus.memory import CorpusSource, open_corpus
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.fitted import Fitted

FORMS = ("speech", "nbest")


def fit_errors(
    corpus: CorpusSource,
    held_out: CorpusSource | None = None,
    *,
    form: str = "speech",
    where: Mapping[str, Any] | None = None,
    progress: Callable[[str], object] = lambda step: None,
) -> Fitted[ErrorModel]:
    """Fit a model, and compare its lists with the real ones on `corpus` and on `held_out`, which the fit never sees.

    `form="nbest"` fits the form of the `dstc2` model, which errs equally often on every act. `where` keeps, in both
    corpora, only the dialogues whose notes have these values, as in `{"acoustic_condition": 1}`.
    """
    if form not in FORMS:
        raise unknown("form of error model", form, FORMS)
    progress("reading")
    samples = read_samples(open_corpus(corpus), where)
    unseen = None if held_out is None else read_samples(open_corpus(held_out), where)
    if all(sample.truth_rank == 0 for sample in samples.turns):
        raise InputError(f"every top hypothesis in {samples.corpus.name} is right, so there are no errors to fit")
    progress("fitting")
    model = (
        ErrorModel(speech=estimate_speech(samples)) if form == "speech" else ErrorModel(nbest=estimate(samples.turns))
    )
    progress("comparing simulated lists with real ones")
    settings: dict[str, Any] = {"prior": "handcrafted", "prior_edits": PRIOR_EDITS, "min_scores": MIN_SCORES}
    return Fitted(
        kind="errors",
        corpus=samples.corpus,
        settings=settings | ({"where": {note: str(value) for note, value in where.items()}} if where else {}),
        training=compare_lists(model, samples),
        held_out={} if unseen is None else compare_lists(model, unseen),
        parameters=model,
    )
