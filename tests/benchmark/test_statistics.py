import numpy as np
import pytest
from scipy import stats

from dialogue_gym.evaluation.benchmark.statistics import mean_of, ratio_of, share_of


def test_one_seed_gives_students_interval():
    values = np.random.default_rng(0).normal(10, 4, 50)
    assert mean_of([values])[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("successes", [0, 3, 199, 200])
def test_one_seed_gives_wilsons_interval(successes):
    expected = stats.binomtest(successes, 200).proportion_ci(method="wilson")
    assert share_of([np.arange(200) < successes])[1:] == pytest.approx(expected, abs=1e-9)


def test_seeds_that_agree_are_not_counted_as_more_dialogues():
    values = np.random.default_rng(0).normal(size=80)
    assert mean_of([values] * 5) == pytest.approx(mean_of([values]))


def test_seeds_that_differ_only_by_a_constant_give_students_interval_over_seeds():
    means = [1.0, 2.0, 4.0]
    assert mean_of(np.repeat([means], 30, 0).T)[1:] == pytest.approx(stats.ttest_1samp(means, 0).confidence_interval())


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for _, low, high in estimates])


@pytest.mark.parametrize("seed_sd, dialogue_sd, noise_sd", [(1, 3, 2), (0.2, 3, 2), (0, 3, 0.5), (0, 0, 3)])
def test_a_mean_is_covered_whichever_source_of_variance_leads(seed_sd, dialogue_sd, noise_sd):
    draw = np.random.default_rng(1).normal
    tables = (draw(0, seed_sd, (3, 1)) + draw(0, dialogue_sd, 200) + draw(0, noise_sd, (3, 200)) for _ in range(1000))
    assert coverage(map(mean_of, tables), 0) >= 0.935


def test_shares_and_ratios_are_covered():
    rng, shares, ratios = np.random.default_rng(2), [], []
    for _ in range(600):
        hardness = rng.beta(1, 9, 500)
        failed = rng.random((3, 500)) < hardness * rng.uniform(0.3, 0.7, (3, 1))
        shares.append(share_of(~failed))
        ratios.append(ratio_of(failed, [rng.random(500) < hardness]))
    assert coverage(shares, 0.95) >= 0.935
    assert coverage(ratios, 0.5) >= 0.935


def test_a_ratio_without_failures_is_uncertain_or_undefined():
    none, some = np.zeros((1, 100)), [np.arange(100) < 10]
    assert ratio_of(none, some) == pytest.approx((0, 0, 0.37), abs=0.001)
    assert ratio_of(some, none) is None
