"""Scores should say something about the truth, and the make-up of a list nothing more."""

import numpy as np
import pytest
from channel.hearing import ACTS, MODELS, Hearing
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import mannwhitneyu

from dialogue_gym.acts.coded import DENY, INFORM, REQUEST
from dialogue_gym.channel.alignment import align

LONG_ACTS = [act for act in ACTS if "," in act]  # one item alone is as near to its rivals as they are to each other


def score_features(nbest, rank):
    score = nbest[rank][1]
    return [1, score, np.log(score), nbest[0][1], 1 / len(nbest), rank == 0, rank == 1, (rank == 0) / len(nbest)]


def act_features(nbest, rank):
    """What users tend to say, and which acts tend to be missed, is fair evidence. Nearness would stand in for it."""
    act = nbest[rank][0]
    types = [sum(item[0] == kind for item in act) for kind in (INFORM, REQUEST, DENY)]
    return [*(len(act) == size for size in range(4)), *types]


def centre_features(nbest, rank):
    """How near the hypothesis is to the others: in edits, and in their items, types and slots that it shares."""
    act, others = nbest[rank][0], [other for other, _ in nbest[:rank] + nbest[rank + 1 :]]
    near = [sum(len(align(act, other)) == 1 for other in others)]
    for part in (slice(0, 1), slice(0, 2), slice(0, 3)):
        near.append(sum(any(mine[part] == its[part] for mine in act for its in other) for other in others))
    return [1, 1 / len(nbest), *(count / len(nbest) for count in near)]


def truths_picked(lists, truths, *features):
    """The share of unseen lists in which a logistic regression on these features points to the truth."""
    rows = [[[x for of in features for x in of(nbest, rank)] for rank in range(len(nbest))] for nbest in lists]
    labels = [[act == truth for act, _ in nbest] for nbest, truth in zip(lists, truths, strict=True)]
    half = len(lists) // 2
    x, y = np.concatenate(rows[:half]), np.concatenate(labels[:half])

    def loss(weights):
        odds = x @ weights
        return np.mean(np.logaddexp(0, odds) - y * odds), x.T @ (expit(odds) - y) / len(y)

    weights = minimize(loss, np.zeros(x.shape[1]), jac=True).x
    return np.mean(
        [true[np.argmax(np.dot(row, weights))] for row, true in zip(rows[half:], labels[half:], strict=True)]
    )


@pytest.mark.parametrize("model", ["dstc2", "handcrafted", "speech"])
@pytest.mark.parametrize("acts", [ACTS, LONG_ACTS], ids=["any", "long"])
def test_the_centre_of_a_list_adds_nothing_to_its_scores(model, acts):
    hearing = Hearing(acts, 8000, model, 0.5, 6)
    lists = hearing.turn()
    alone = truths_picked(lists, hearing.truths, score_features, act_features)
    assert truths_picked(lists, hearing.truths, score_features, act_features, centre_features) < alone + 0.01


def test_the_classifier_would_notice_a_truth_at_the_centre():
    hearing = Hearing(LONG_ACTS, 1200, "handcrafted", 1e-9, 6)
    upside_down = [nbest[::-1] for nbest in hearing.turn() if len(nbest) > 2]
    assert truths_picked(upside_down, [nbest[-1][0] for nbest in upside_down], centre_features) > 0.5


@pytest.mark.parametrize("model", MODELS)
def test_scores_are_informative_but_imperfect(model):
    hearing = Hearing(ACTS, 4000, model)
    tops = [(*nbest[0], truth) for nbest, truth in zip(hearing.turn(), hearing.truths, strict=True)]
    right = [score for act, score, truth in tops if act == truth]
    false = [score for act, score, truth in tops if set(act) - set(truth)]
    assert 0.65 < mannwhitneyu(right, false).statistic / len(right) / len(false) < 0.92


@pytest.mark.parametrize("model", MODELS)
def test_padding_holds_nothing_that_went_unheard(model):
    hearing = Hearing(["inform(food=f7,area=east)"], 1000, model, 1, 2)
    for nbest, records in zip(hearing.turn(), hearing.channel.nbest, strict=True):
        heard = {item for act, _ in nbest for item in act}
        assert set(records["items"].ravel().tolist()) <= heard | {(0, 0, 0)}
