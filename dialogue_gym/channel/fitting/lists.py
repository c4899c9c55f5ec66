"""Fitting the n-best form: its confusions, and the lengths and scores of its lists."""

import numpy as np

from dialogue_gym.acts.coded import MAX_HYPOTHESES
from dialogue_gym.channel.fitting.confusions import fit_confusions
from dialogue_gym.channel.forms.tables import STEPS
from dialogue_gym.channel.model import Lists, NBestModel, WrongLists, load_error_model
from dialogue_gym.channel.samples import Sample

MIN_SCORES = 10  # a row of quantiles with fewer scores behind it takes those of the rows around it too


def estimate(turns: list[Sample]) -> NBestModel:
    """Relative frequencies and quantiles. The handcrafted model stands in for what the turns never show."""
    prior = load_error_model("handcrafted").nbest
    assert prior is not None
    right = [turn for turn in turns if turn.truth_rank == 0]
    wrong = [turn for turn in turns if turn.truth_rank != 0]
    ranks = np.zeros((MAX_HYPOTHESES + 1, MAX_HYPOTHESES))
    for turn in wrong:
        if turn.truth_rank:
            ranks[len(turn.acts), turn.truth_rank] += 1
    return NBestModel(
        error_rate=round(len(wrong) / len(turns), 6),
        errors=fit_confusions(((turn.truth, turn.acts[0]) for turn in wrong), prior.errors),
        alternatives=fit_confusions(
            ((turn.acts[0], act) for turn in turns for act in turn.acts[1:]), prior.alternatives
        ),
        right=_lists(right) if right else prior.right,
        incomplete=_wrong_lists([turn for turn in wrong if set(turn.acts[0]) < set(turn.truth)] or wrong, prior),
        misheard=_wrong_lists([turn for turn in wrong if set(turn.acts[0]) - set(turn.truth)] or wrong, prior),
        truth_rank=[_shares(ranks[n, 1:n]) if ranks[n].any() else [1] for n in range(2, MAX_HYPOTHESES + 1)],
        truth_share=_score_shares(turns, of_truth=True) or prior.truth_share,
        other_share=_score_shares(turns, of_truth=False) or prior.other_share,
    )


def _wrong_lists(turns: list[Sample], prior: NBestModel) -> WrongLists:
    listed, absent = [turn for turn in turns if turn.truth_rank], [turn for turn in turns if not turn.truth_rank]
    return WrongLists(
        listed_share=round(len(listed) / len(turns), 6),
        listed=_lists(listed) if listed else prior.misheard.listed,
        absent=_lists(absent) if absent else prior.misheard.absent,
    )


def _lists(turns: list[Sample]) -> Lists:
    scores: list[list[float]] = [[] for _ in range(MAX_HYPOTHESES)]
    for turn in turns:
        scores[len(turn.acts) - 1].append(turn.scores[0])
    return Lists(lengths=_shares(np.array([len(row) for row in scores])), top_score=_quantile_rows(scores))


def _score_shares(turns: list[Sample], of_truth: bool) -> list[list[float]]:
    shares: list[list[float]] = [[] for _ in range(MAX_HYPOTHESES - 1)]
    for truth, acts, scores, _ in turns:
        left = 1 - scores[0]
        for rank in range(1, len(acts)):
            if (acts[rank] == truth) == of_truth:
                shares[len(acts) - 1 - rank].append(scores[rank] / max(left, scores[rank]))
            left -= scores[rank]
    return _quantile_rows(shares) if any(shares) else []


def _quantile_rows(rows: list[list[float]]) -> list[list[float]]:
    quantiles = []
    for index, scores in enumerate(rows):
        for reach in range(1, len(rows)):
            if len(scores) < MIN_SCORES:
                scores = [score for row in rows[max(index - reach, 0) : index + reach + 1] for score in row]
        quantiles.append(np.quantile(scores, np.linspace(0, 1, STEPS + 1)).round(4).tolist())
    return quantiles


def _shares(counts: np.ndarray) -> list[float]:
    return (counts / counts.sum()).round(5).tolist()
