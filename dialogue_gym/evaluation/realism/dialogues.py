"""Comparing whole simulated dialogues with real ones."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.records import Bools, Floats, Ints
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.realism.items import act_types, user_items
from dialogue_gym.evaluation.realism.measures import RESAMPLES, interval
from dialogue_gym.tasks.inference.scorer import ActScorer
from dialogue_gym.tasks.inference.totals import ScoreTotals
from dialogue_gym.tasks.state import REASONS, WRONG_ENTITY

_MEASURES = ("length", "success", "score", "wrong_entity", "classic_score", "total_lapses")


@dataclass(frozen=True)
class DialogueSample:
    """Real and simulated dialogues alike are scored from their acts, so that the scores can be compared."""

    lengths: Ints  # in user turns
    successes: Bools
    scores: Floats
    wrong_entities: np.ndarray  # the dialogue ends on one
    classic_scores: Floats
    total_lapses: Ints
    acts: dict[str, float]  # the share of user turns that hold each act type
    lapses: dict[str, float]  # the mean number of each kind
    scoring: str
    by_domains: dict[str, float] = field(default_factory=dict)  # mean lengths, by the number of domains in the goal

    @classmethod
    def of(
        cls, domain: Domain | DomainSet, transcripts: Iterable[Transcript], scoring: str = "caller"
    ) -> "DialogueSample":
        """Score and count these dialogues."""
        scorer, totals, rows = ActScorer(domain, scoring), ScoreTotals(), []
        sizes = []
        acts: Counter[str] = Counter()
        for transcript in transcripts:
            said = [act_types(user_items(turn.user.items)) for turn in transcript.turns if turn.user is not None]
            acts.update(kind for kinds in said for kind in sorted(kinds) or ["null"])
            outcome = scorer.score(transcript)
            totals.add(outcome)
            sizes.append(len((transcript.goal and transcript.goal.domains) or outcome.by_domain or ()))
            wrong, lapses = outcome.reason == REASONS[WRONG_ENTITY], sum((outcome.lapses or {}).values())
            rows.append((len(said), outcome.success, outcome.score, wrong, outcome.classic_score, lapses))
        if not acts:
            raise InputError("the corpus has no user turns to compare with")
        lengths, successes, scores, wrong_entities, classic, counts = np.array(rows, float).T
        shares = {kind: n / float(lengths.sum()) for kind, n in acts.most_common()}
        scores = scores.round(6)  # so that equal sums of prices tie
        by_domains = {str(size): float(lengths[np.equal(sizes, size)].mean()) for size in sorted({*sizes} - {0})}
        return cls(
            lengths,
            successes,
            scores,
            wrong_entities,
            classic,
            counts,
            shares,
            totals.means()["lapses"],
            scoring,
            by_domains,
        )


def compare_dialogues(real: DialogueSample, simulated: DialogueSample, seed: int = 0) -> dict[str, Any]:
    """Each side's means and act frequencies, the ratio of their lengths, and the divergence of their scores."""
    assert real.scoring == simulated.scoring

    def figures(*rows: Any) -> dict[tuple[str, ...], float]:
        found: dict[tuple[str, ...], float] = {}
        for name, side, chosen in zip(("real", "simulated"), (real, simulated), rows, strict=True):
            columns = (
                side.lengths,
                side.successes,
                side.scores,
                side.wrong_entities,
                side.classic_scores,
                side.total_lapses,
            )
            for measure, values in zip(_MEASURES, columns, strict=True):
                found[name, measure] = float(values[chosen].mean())
        found["length_ratio",] = found["simulated", "length"] / max(found["real", "length"], 1e-9)
        found["cramer_von_mises",] = cramer_von_mises(real.scores[rows[0]], simulated.scores[rows[1]])
        return found

    rng, sizes = np.random.default_rng(seed), (len(real.scores), len(simulated.scores))
    resampled = [figures(*(rng.integers(size, size=size) for size in sizes)) for _ in range(RESAMPLES)]
    result: dict[str, Any] = {
        "scoring": real.scoring,
        "real": {"dialogues": sizes[0], "acts": real.acts, "lapses": real.lapses},
        "simulated": {"dialogues": sizes[1], "acts": simulated.acts, "lapses": simulated.lapses},
    }
    for name, side in ("real", real), ("simulated", simulated):
        result[name] |= {"length_by_domains": side.by_domains} if side.by_domains else {}
    for key, estimate in figures(..., ...).items():
        place, name = result[key[0]] if key[1:] else result, key[-1]
        least = -np.inf if name.endswith("score") else 0.0
        place[name], place[f"{name}_interval"] = estimate, interval(estimate, [each[key] for each in resampled], least)
    return result


def cramer_von_mises(real: Floats, simulated: np.ndarray) -> float:
    """0 for the same distribution, and 1 where samples without ties do not overlap. A tie counts as half below."""
    points, counts = np.unique(real, return_counts=True)
    ours, theirs = (
        (np.searchsorted(ordered, points) + np.searchsorted(ordered, points, "right")) / (2 * len(ordered))
        for ordered in (np.sort(real), np.sort(simulated))
    )
    return float(np.sqrt(12 * len(real) / (4 * len(real) ** 2 - 1) * (counts @ (ours - theirs) ** 2)))
