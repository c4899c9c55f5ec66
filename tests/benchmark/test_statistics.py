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


@pytest.mark.parametrize("seed_effect, seed_margin", [(1, 12.706), (0, 1.960)])
def test_a_worked_analysis_of_variance(seed_effect, seed_margin):
    """The mean squares are 6 or 0 for seeds, 18 for dialogues and 6 for noise, over 6 values.

    The dialogues' variance is (18 - 6) / 6. Seeds that agree by luck still have that of the noise, 6 / 6.
    """
    table = 10 + seed_effect * np.array([[-1], [1]]) + [-3, 0, 3] + np.array([[1, -2, 1], [-1, 2, -1]])
    margin = np.hypot(seed_margin, 4.303 * 2**0.5)
    assert mean_of(table) == pytest.approx((10, 10 - margin, 10 + margin), abs=0.002)


def assert_tight_cover(estimates, truth, seeds):
    """Few seeds say little of their variance, so Student's t then rightly widens an interval."""
    means, lows, highs = np.transpose(estimates)
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.935
    allowed = stats.t.ppf(0.975, seeds - 1) * means.std()
    assert np.mean(highs - lows) / 2 <= 1.15 * allowed


@pytest.mark.parametrize("seeds", [3, 20])
@pytest.mark.parametrize("seed_sd, dialogue_sd, noise_sd", [(1, 3, 2), (0.2, 3, 2), (0, 3, 0.5), (0, 0, 3)])
def test_a_mean_is_just_covered_whichever_source_of_variance_leads(seeds, seed_sd, dialogue_sd, noise_sd):
    draw = np.random.default_rng(1).normal
    tables = (
        draw(0, seed_sd, (seeds, 1)) + draw(0, dialogue_sd, 200) + draw(0, noise_sd, (seeds, 200)) for _ in range(2000)
    )
    assert_tight_cover([mean_of(table) for table in tables], 0, seeds)


@pytest.mark.parametrize("seeds", [3, 20])
def test_shares_and_ratios_are_just_covered(seeds):
    rng, shares, ratios = np.random.default_rng(2), [], []
    for _ in range(1000):
        hardness = rng.beta(1, 9, 500)
        failed = rng.random((seeds, 500)) < hardness * rng.uniform(0.3, 0.7, (seeds, 1))
        shares.append(share_of(~failed))
        ratios.append(ratio_of(failed, [rng.random(500) < hardness]))
    assert_tight_cover(shares, 0.95, seeds)
    assert_tight_cover(ratios, 0.5, seeds)


def test_a_ratio_without_failures_is_uncertain_or_undefined():
    none, some = np.zeros((1, 100)), [np.arange(100) < 10]
    assert ratio_of(none, some) == pytest.approx((0, 0, 0.37), abs=0.001)
    assert ratio_of(some, none) is None
