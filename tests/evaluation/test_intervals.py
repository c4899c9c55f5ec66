import numpy as np
import pytest
from scipy import stats

import dialogue_gym as dg
from dialogue_gym.evaluation.intervals import mean_interval, share_interval


def test_the_interval_of_a_mean_on_a_worked_example():
    # The variance is 20 / 3, so the standard error is the root of 5 / 3.
    assert mean_interval(np.array([2, 4, 6, 8])) == pytest.approx((5 - 2.5303, 5 + 2.5303), abs=1e-4)
    assert mean_interval(np.array([7])) == (7, 7)


@pytest.mark.parametrize("successes, count", [(0, 10), (1, 10), (37, 200), (200, 200)])
def test_the_interval_of_a_share_is_wilsons(successes, count):
    expected = stats.binomtest(successes, count).proportion_ci(method="wilson")
    assert share_interval(successes / count, count) == pytest.approx(expected, abs=1e-9)


def test_an_evaluation_gives_each_figure_its_own_interval():
    result = dg.evaluate("handcrafted", dialogues=300)
    for found, values in (result.score_interval, result.scores), (result.turns_interval, result.lengths):
        assert found == pytest.approx(stats.norm.interval(0.95, values.mean(), stats.sem(values)))
    expected = stats.binomtest(int(result.successes.sum()), 300).proportion_ci(method="wilson")
    assert result.success_interval == pytest.approx(expected)
