"""Fitting the MLP user to a corpus."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus import Corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError, needs_extra, whole_number
from dialogue_gym.fitted import CorpusNote, Fitted
from dialogue_gym.users.attention.fitting import BORROWED, BORROWED_FOR_SETS, gather_trials
from dialogue_gym.users.lessons import fitted_slots, held_out_figures
from dialogue_gym.users.mlp.examples import gather
from dialogue_gym.users.mlp.network import MAX_LAYERS, MAX_UNITS
from dialogue_gym.users.mlp.user import MLPUser
from dialogue_gym.users.mlp.weights import Weights

_LIMITS = {
    "units": (1, MAX_UNITS),
    "layers": (1, MAX_LAYERS),
    "epochs": (1, 10_000),
    "prior_turns": (0, 10_000),
    "seed": (0, 2**32 - 1),
}


def fit_mlp(
    corpus: Corpus,
    held_out: Corpus | None = None,
    *,
    units: int = 110,
    layers: int = 2,
    validation: float = 0.1,
    epochs: int = 100,
    prior_turns: int = 100,
    seed: int = 0,
    attention: str = "fitted",
    progress: Callable[[int, float], None] | None = None,
) -> Fitted[Weights]:
    """The share `validation` of the dialogues decides when to stop. `held_out` is only reported on.

    `prior_turns` is the number of turns invented for each kind of system act that corpora rarely show.
    With `attention="perfect"` the callers are taken to know the database, and noticing and leaving are not fitted.
    """
    settings: dict[str, Any] = {
        "units": units,
        "layers": layers,
        "epochs": epochs,
        "prior_turns": prior_turns,
        "seed": seed,
    }
    for setting, value in settings.items():
        whole_number(setting, value, *_LIMITS[setting])
    if not 0 < validation < 1:
        raise InputError(f"validation is a share of the dialogues, above 0 and below 1, not {validation!r}")
    with needs_extra("train"):
        from dialogue_gym.users.mlp.training import log_likelihoods, train
    domain = corpus.domain
    gathered = gather(domain, corpus, prior_turns, int(seed), attention)
    examples, dialogue, real, credible, dialogues, user_turns, shown = gathered
    usable = np.unique(dialogue[real & credible])
    aside = np.isin(dialogue, _validation_dialogues(usable, validation, seed, corpus.name))
    training = examples.take(~aside & credible)
    trained = train(training, examples.take(aside & real & credible), units, layers, epochs, int(seed), progress)
    weights = trained.network.weights(fitted_slots(domain), training)
    of_attention = {"attention": add_attention(weights, domain, corpus, int(seed))} if attention == "fitted" else {}
    return Fitted(
        kind="mlp",
        corpus=CorpusNote(name=corpus.name, dialogues=dialogues, user_turns=user_turns),
        settings=settings | {"validation": validation},
        training={
            "user_turns": shown,
            "coverage": int(real.sum()) / shown,
            "turns_added": int((~real & credible).sum()),
            "turns_left_out": int((real & ~credible).sum()),
            "log_likelihood": log_likelihoods(trained.network, examples.take(~aside & real))[0],
            "validation_log_likelihood": log_likelihoods(trained.network, examples.take(aside & real))[0],
            "best_epoch": trained.epoch,
            "objective_by_epoch": np.round(trained.history, 5).tolist(),
            **of_attention,
        },
        held_out=held_out_figures(partial(MLPUser, weights), held_out, attention) if held_out else {},
        parameters=weights,
    )


def add_attention(
    weights: Weights, domain: Domain | DomainSet, transcripts: Iterable[Transcript], seed: int = 0
) -> dict[str, Any] | str:
    """Fit the network for noticing and leaving, if the corpus can show them. Return the figures of that fit."""
    from dialogue_gym.users.mlp.attention_training import train_attention

    if isinstance(domain, DomainSet):
        return BORROWED_FOR_SETS
    user = MLPUser(weights, domain)
    if (trials := gather_trials(user, domain, transcripts, user.cues)) is None:
        return BORROWED
    weights.attention, figures = train_attention(trials, seed)
    return figures


def _validation_dialogues(usable: np.ndarray, share: float, seed: int, name: str) -> np.ndarray:
    if len(usable) < 2:
        raise InputError(
            f"{name} has {len(usable)} dialogues with a user turn that the MLP user could produce; "
            "a fit needs one to train on and one to validate on"
        )
    return np.random.default_rng(seed).permutation(usable)[: np.clip(round(share * len(usable)), 1, len(usable) - 1)]
