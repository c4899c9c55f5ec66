"""Maximum-likelihood estimation of the agenda user's decision points, by EM over the runs that match each real turn."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.records import Array, Floats
from dialogue_gym.corpus import Corpus
from dialogue_gym.domains.domain import MAX_SLOTS, Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError
from dialogue_gym.fitted import CorpusNote, Fitted
from dialogue_gym.tasks.state import Mind
from dialogue_gym.users.agenda.attention import SHAPES, Attention
from dialogue_gym.users.agenda.paths import Paths, find_paths
from dialogue_gym.users.agenda.points import GEOMETRIC, POINTS
from dialogue_gym.users.agenda.profile import PROFILES, Profile, build_chooser, load_profile
from dialogue_gym.users.agenda.user import AgendaUser
from dialogue_gym.users.attention.fitting import (
    BORROWED,
    BORROWED_FOR_SETS,
    fit_callers,
    fit_tables,
    gather_trials,
    table_stance,
)
from dialogue_gym.users.attention.views import Views
from dialogue_gym.users.lessons import Lessons, fitted_slots, held_out_figures, likelihood_figures

_FLOOR = 0.02  # the share of the prior that is spread over all options, so that none is impossible
_TOLERANCE = 1e-5


def fit_agenda(
    corpus: Corpus,
    held_out: Corpus | None = None,
    *,
    prior_strength: float = 3.0,
    iterations: int = 200,
    attention: str = "fitted",
    progress: Callable[[int, float], None] | None = None,
) -> Fitted[Profile]:
    """The prior counts as `prior_strength` visits to each point. It is the standard profile, or for a set DSTC2's.

    With `attention="perfect"` the callers are taken to know the database, and noticing and leaving are not fitted.
    """
    if not 0 < prior_strength < np.inf or iterations < 1:
        raise InputError("the prior strength and the number of iterations must be above 0")
    domain, slots = corpus.domain, fitted_slots(corpus.domain)
    before = load_profile(PROFILES / "dstc2.json" if isinstance(domain, DomainSet) else "standard")
    chooser, lessons = build_chooser(before, slots), Lessons(domain, corpus, attention)
    parts = [
        find_paths(chooser, part.minds, part.replies, match_changes=True).among(part.shown, part.places)
        for part in lessons
    ]
    if not any(len(part.turn) for part in parts):
        raise InputError(
            f"{corpus.name} has no user turn that the agenda user could produce, so there is nothing to fit"
        )
    uniform = _uniform(slots)
    prior = (1 - _FLOOR) * _normalised(chooser["weight"]) + _FLOOR * uniform
    weights = (prior + uniform) / 2
    history: list[float] = []
    while len(history) < iterations and (len(history) < 2 or abs(history[-1] - history[-2]) > _TOLERANCE):
        taken, exposure, figures = _expect(parts, weights)
        # Options are often ruled out, so this is the minorise-maximise step for Luce's choice model.
        weights = _normalised((taken + prior_strength * prior) / (exposure + prior_strength))
        history.append(figures["log_likelihood"])
        if progress:
            progress(len(history), history[-1])
    taken, exposure, figures = _expect(parts, weights)
    profile = Profile(points=_named(weights, exposure > 0, slots))
    if attention == "fitted":
        figures["attention"] = add_attention(profile, domain, corpus)
    visits = {point.name: round(count, 1) for point, count in zip(POINTS, taken.sum(1).tolist(), strict=True) if count}
    return Fitted(
        kind="agenda",
        corpus=CorpusNote(name=corpus.name, dialogues=lessons.dialogues, user_turns=lessons.user_turns),
        settings={"prior_strength": prior_strength, "iterations": len(history)},
        training=figures | {"log_likelihood_by_iteration": np.round(history, 5).tolist(), "visits": visits},
        held_out=held_out_figures(partial(AgendaUser, profile, size=1), held_out, attention) if held_out else {},
        parameters=profile,
    )


def add_attention(
    profile: Profile, domain: Domain | DomainSet, transcripts: Iterable[Transcript]
) -> dict[str, Any] | str:
    """Fit the profile's points for noticing and leaving, if the corpus can show them. Return that fit's figures."""
    if isinstance(domain, DomainSet):
        return BORROWED_FOR_SETS

    def describe(minds: Array[Mind], views: Views) -> tuple[np.ndarray, np.ndarray]:
        cells = np.ravel_multi_index((views.plights["standing"], views.plights["duration"]), SHAPES[1])
        return np.eye(*SHAPES[0])[:, minds["flaw"]], cells

    if (trials := gather_trials(AgendaUser(profile, domain, 1), domain, transcripts, describe)) is None:
        return BORROWED
    tables = fit_tables(trials, *SHAPES)
    callers, figures = fit_callers(trials, *table_stance(trials, *tables))
    profile.attention = Attention.of(tables, callers)
    return figures


def _expect(parts: list[Paths], weights: Floats) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    """How often each option was taken, and was on offer, with each turn's matching runs weighted to sum to one."""
    taken, exposure, by_turn = np.zeros_like(weights), np.zeros_like(weights), []
    for part in parts:
        chances = part.probabilities(weights)
        likelihoods = part.by_turn(chances)
        counts = part.uses.T @ (chances / np.maximum(likelihoods[part.turn], 1e-300))
        np.add.at(taken, (part.point, part.option), counts)
        np.add.at(exposure, part.point, (counts / np.maximum(part.totals(weights), 1e-300))[:, None] * part.allowed)
        by_turn.append(likelihoods)
    return taken, exposure, likelihood_figures(by_turn)


def _uniform(slots: list[str]) -> np.ndarray:
    """The same weight for every option that a point has with these slots."""
    exists = np.zeros((len(POINTS), MAX_SLOTS), bool)
    for number, point in enumerate(POINTS):
        options = point.options or slots
        exists[number, : len(options)] = [bool(option) for option in options]
    return _normalised(exists)


def _normalised(weights: Floats) -> Floats:
    return weights / np.maximum(weights.sum(1, keepdims=True), 1e-300)


def _named(weights: Floats, offered: np.ndarray, slots: list[str]) -> dict[str, Any]:
    """Slot weights are scaled to a mean of 1, which is what a slot that the corpus never offered gets."""
    points: dict[str, Any] = {}
    for point, row, seen in zip(POINTS, weights, offered, strict=True):
        if point.options == GEOMETRIC:
            points[point.name] = _short(row[1])
        elif point.options:
            points[point.name] = {option: _short(w) for option, w in zip(point.options, row, strict=False) if option}
        else:
            points[point.name] = {slots[n]: _short(row[n] / row[seen].mean()) for n in np.flatnonzero(seen)}
    return points


def _short(number: float) -> float:
    return float(f"{number:.4g}")
