"""Fitting the network by the methods of D3.4, chapter 3."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.records import Floats
from dialogue_gym.corpus import Corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.fitted import CorpusNote, Fitted
from dialogue_gym.tasks.state import FLAWS, NO_FLAW, STANDINGS, STAYING
from dialogue_gym.users.attention.fitting import (
    BORROWED,
    BORROWED_FOR_SETS,
    fit_callers,
    fit_tables,
    gather_trials,
    table_stance,
)
from dialogue_gym.users.bn.inference import Evidence, gather
from dialogue_gym.users.bn.network import Network, load_network
from dialogue_gym.users.bn.nodes import ATTENTION_NODES, CELLS, NODES
from dialogue_gym.users.bn.prior import confidence, rule_rows
from dialogue_gym.users.bn.user import BayesianUser
from dialogue_gym.users.lessons import Lessons, fitted_slots, held_out_figures, likelihood_figures

METHODS = ("ml", "map", "eap", "em", "bayes-em")
_BY_RULE, _WITH_PRIOR = ("ml", "map", "eap"), ("map", "eap", "bayes-em")
PRIOR_STRENGTH = 4.0
_TOLERANCE = 1e-5  # of the objective, per user turn


def fit_bn(
    corpus: Corpus,
    held_out: Corpus | None = None,
    *,
    method: str = "bayes-em",
    prior_strength: float | None = None,
    iterations: int = 200,
    attention: str = "fitted",
    progress: Callable[[int, float], None] | None = None,
) -> Fitted[Network]:
    """The prior counts as `prior_strength` visits to a row. Its mean is the handcrafted network, or for a set DSTC2's.

    With `attention="perfect"` the callers are taken to know the database, and noticing and leaving are not fitted.
    """
    strength = _checked_strength(method, prior_strength, iterations)
    domain, slots = corpus.domain, fitted_slots(corpus.domain)
    lessons, parts, shown = Lessons(domain, corpus, attention), [], []
    for lesson in lessons:
        parts.append(gather(lesson.minds, lesson.replies).among(lesson.shown, lesson.places))
        shown.append(lesson.shown)
    if not any(part.possible.any() for part in parts):
        raise InputError(f"{corpus.name} has no user turn that the network could produce, so there is nothing to fit")
    before = load_network("dstc2" if isinstance(domain, DomainSet) else "handcrafted")
    table, visits, history = estimate(parts, before.flat(slots), method, strength, iterations, progress)
    network = Network.of(table, visits + _slots_on_offer(parts), slots)
    for name in before.tables.keys() - ATTENTION_NODES:
        network.tables[name] = before.tables[name] | network.tables[name]
    table = network.flat(slots)
    chances = (part.by_turn(part.filter(table)[1])[turns] for part, turns in zip(parts, shown, strict=True))
    training = likelihood_figures(chances)
    if attention == "fitted":
        training["attention"] = add_attention(network, domain, corpus)
    return Fitted(
        kind="bn",
        corpus=CorpusNote(name=corpus.name, dialogues=lessons.dialogues, user_turns=lessons.user_turns),
        settings={"method": method, "prior_strength": strength, "iterations": len(history)},
        training=training | {"objective_by_iteration": np.round(history, 6).tolist()},
        held_out=held_out_figures(partial(BayesianUser, network, size=1), held_out, attention) if held_out else {},
        parameters=network,
    )


def add_attention(
    network: Network, domain: Domain | DomainSet, transcripts: Iterable[Transcript]
) -> dict[str, Any] | str:
    """Fit the nodes `grounding` and `give_up`, if the corpus can show them. Return the figures of that fit."""
    if isinstance(domain, DomainSet):
        return BORROWED_FOR_SETS
    user = BayesianUser(network, domain, 1)
    if (trials := gather_trials(user, domain, transcripts, user.attention_rows)) is None:
        return BORROWED
    tables = fit_tables(trials, *(NODES[name].shape[:-1] for name in ATTENTION_NODES))
    network.callers, figures = fit_callers(trials, *table_stance(trials, *tables))
    for name, table in zip(ATTENTION_NODES, tables, strict=True):
        rows = zip(NODES[name].contexts(), table.ravel(), strict=True)
        unused = FLAWS[NO_FLAW], STANDINGS[STAYING]
        network.tables[name] = {" ".join(row): float(f"{chance:.4g}") for row, chance in rows if row[0] not in unused}
    return figures


def estimate(
    parts: list[Evidence],
    prior: Floats,
    method: str,
    strength: float,
    iterations: int,
    progress: Callable[[int, float], None] | None = None,
) -> tuple[Floats, Floats, list[float]]:
    """Return the table, each cell's visits, and the objective per turn before each iteration.

    With knowledge by rule, only the rows in which the task rules states out need more than one iteration.
    """
    turns, alpha = sum(int(part.possible.sum()) for part in parts), strength * confidence() * prior
    table, history = prior.copy(), list[float]()
    while len(history) < iterations and (len(history) < 2 or abs(history[-1] - history[-2]) > _TOLERANCE):
        if method in _BY_RULE:
            NODES["knowledge"].rows(table)[:] = rule_rows()
        counts, visits = np.zeros(CELLS), np.zeros(CELLS)
        objective = sum(_log(part.expect(table, counts, visits)).sum() for part in parts)
        # The log prior, less its constant: the posterior mean is the mode under coefficients that are higher by one.
        history.append(float(objective + alpha @ (_log(table) - _log(prior))) / turns)
        table = _normalised(np.maximum(counts + alpha - (method == "map"), 0), prior)
        if progress:
            progress(len(history), history[-1])
    return table, visits, history


def _checked_strength(method: str, strength: float | None, iterations: int) -> float:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if iterations < 1:
        raise InputError(f"the number of iterations must be 1 or more, not {iterations}")
    if method not in _WITH_PRIOR:
        if strength is not None:
            raise InputError(f"the method {method} has no prior; a prior strength goes with {', '.join(_WITH_PRIOR)}")
        return 0.0
    if strength is not None and not 0 < strength <= 1e9:
        raise InputError(f"the prior strength must be above 0 and at most 1e9, not {strength}")
    return PRIOR_STRENGTH if strength is None else strength


def _normalised(counts: Floats, prior: Floats) -> Floats:
    """A row with no counts has no estimate, and keeps the prior's."""
    table = prior.copy()
    for node in NODES.values():
        totals = node.rows(counts).sum(1, keepdims=True)
        np.divide(node.rows(counts), totals, out=node.rows(table), where=totals > 0)
    return table


def _slots_on_offer(parts: list[Evidence]) -> Floats:
    """1 in the cell of each slot that an aside could have been about. The corpus says nothing of the others."""
    cells, node = np.zeros(CELLS), NODES["slot"]
    for part in parts:
        picks = part.factors[(part.factors["cell"] >= node.start) & (part.factors["cell"] < node.end)]
        for start, allowed in set(picks[["cell", "allowed"]].tolist()):
            cells[np.add(start, members_of(allowed))] = 1
    return cells


def _log(chances: Floats) -> Floats:
    """Zeros are left out."""
    return np.log(chances, out=np.zeros_like(chances), where=chances > 0)
