"""The three learners on a problem with a known optimum, and their parts against the formulas that they stand for."""

from functools import partial

import numpy as np
import pytest
from scipy.special import expit, log_softmax, logit

from dialogue_gym.policies.pomdp import buds, gp_sarsa, his
from dialogue_gym.policies.pomdp.buds import Actor, NaturalActorCritic
from dialogue_gym.policies.pomdp.gp_sarsa import GpSarsa, SparseProcess
from dialogue_gym.policies.pomdp.his import MonteCarloControl
from dialogue_gym.policies.pomdp.training import Turns
from dialogue_gym.policies.pomdp.view import View

# The user wants one of two things. Asking costs 1 and is heard right with 0.85. Acting on the likelier one ends the
# dialogue, with 20 if it is right and -20 if not. All that matters is the lead: by how many answers that one is ahead.
ASK, ACT = 0, 1
HEARD_RIGHT, LEADS = 0.85, np.arange(12)
CONFIDENCE = expit(LEADS * logit(HEARD_RIGHT))
RISES = np.where(LEADS, CONFIDENCE * HEARD_RIGHT + (1 - CONFIDENCE) * (1 - HEARD_RIGHT), 1)


def value_of(kinds=None):
    """By dynamic programming: of the policy that takes these kinds at each lead, or else of the best."""
    values = np.zeros(len(LEADS))
    for _ in range(500):
        asking = -1 + RISES * np.append(values[1:], values[-1]) + (1 - RISES) * np.roll(values, 1)
        acting = 40 * CONFIDENCE - 20
        values = np.maximum(asking, acting) if kinds is None else np.where(kinds == ASK, asking, acting)
    return values[0]


def view_of(leads):
    count, overall = len(leads), np.float32(np.minimum(leads, 5)[:, None] / 5)
    return View(overall, np.zeros((count, 1, 1), np.float32), np.ones((count, 2, 1), bool), np.zeros((count, 2), int))


def play(learner, done, rng, count):
    rows, right_ahead, steps = np.arange(count), np.zeros(count, int), []
    while len(rows):
        view = view_of(abs(right_ahead))
        kinds, slots = learner.explore(view, done)
        right = right_ahead + rng.random(len(rows)) > 0.5
        steps.append((rows, view, kinds, slots, np.where(kinds == ASK, -1.0, np.where(right, 20, -20))))
        right_ahead = right_ahead + np.where(rng.random(len(rows)) < HEARD_RIGHT, 1, -1)
        going_on = (kinds == ASK) & (len(steps) < 40)
        rows, right_ahead = rows[going_on], right_ahead[going_on]
    return Turns.of(steps)


@pytest.mark.parametrize(
    "make",
    [partial(MonteCarloControl, np.float32([5])), partial(NaturalActorCritic, 1, 1), partial(GpSarsa, np.array([5.0]))],
    ids=["his", "buds", "gp_sarsa"],
)
def test_a_learner_finds_the_best_moment_to_stop_asking(make, training_seed):
    rng = np.random.default_rng(training_seed)
    learner = make(2, rng)
    for done in np.arange(80) / 80:
        learner.update(play(learner, done, rng, 400), done)
    best = value_of()
    assert all(value_of(np.where(lead > LEADS, ASK, ACT)) < best - 0.5 for lead in (0, 1, 3))  # near misses show
    assert value_of(learner.chooser().choose(view_of(LEADS))[0]) == pytest.approx(best)


def test_returns_follow_each_dialogue():
    steps = [([0, 1, 2], [1, 2, 4]), ([0, 2], [8, 16]), ([2], [32])]
    turns = Turns.of([(np.array(rows), view_of(np.array(rows)), rows, rows, np.array(gains)) for rows, gains in steps])
    assert turns.returns().tolist() == [9, 2, 52, 8, 48, 32]


def single_turns(kinds, rewards):
    """Dialogues of one turn, all at a lead of 0."""
    rows = np.arange(len(kinds))
    return Turns.of([(rows, view_of(0 * rows), np.array(kinds), 0 * rows, np.array(rewards, float))])


def test_his_averages_fading_returns_and_distrusts_a_lucky_one():
    learner = MonteCarloControl(np.float32([5]), 2, np.random.default_rng(0))
    learner.update(single_turns([ASK, ASK], [2, 4]), 0)
    learner.update(single_turns([ASK, ACT], [1, 7]), 0.5)
    sums, visits = np.array([6 * his.MEMORY + 1, 7]), np.array([2 * his.MEMORY + 1, 1])
    means = (sums + sums.sum() / visits.sum()) / (visits + 1)  # with one visit more, of the usual return
    assert learner.chooser().values[0] == pytest.approx(means - his.CAUTION * np.std([1, 7]) / np.sqrt(visits + 1))


def test_buds_moves_its_policy_by_the_planned_divergence():
    learner = NaturalActorCritic(1, 1, 2, np.random.default_rng(0))
    learner.update(single_turns([ASK, ACT] * 50, [0, 1] * 50), 1)
    log_ps = log_softmax(learner.chooser().preferences(view_of(np.array([0]))).ravel())
    assert log_ps[ACT] > log_ps[ASK]
    assert np.mean(np.log(0.5) - log_ps) == pytest.approx(buds.STEP[1], rel=0.02)


def test_gp_sarsa_values_a_kind_against_the_mean_of_all_returns():
    learner = GpSarsa(np.array([5.0]), 2, np.random.default_rng(0))
    learner.update(single_turns([ASK, ASK, ASK, ACT], [9, 9, 9, 13]), 0)
    shrunk = [3 * (9 - 10) / (3 + gp_sarsa.NOISE), (13 - 10) / (1 + gp_sarsa.NOISE)]
    assert learner.chooser().weights.sum(axis=0) == pytest.approx(shrunk)


def test_the_actors_scores_are_the_gradient_of_the_log_probability():
    rng = np.random.default_rng(0)
    view = View(rng.random((1, 2)), rng.random((1, 3, 2)), np.array([[[1, 0, 0], [0, 1, 1]]], bool), None)

    def actor(weights):
        return Actor(weights[:6].reshape(2, 3), weights[6:].reshape(2, 2))

    def log_probability(weights):
        return log_softmax(actor(weights).preferences(view))[0, 1, 2]

    weights = rng.normal(size=10)
    slopes = [(log_probability(weights + step) - log_probability(weights - step)) / 2e-6 for step in np.eye(10) * 1e-6]
    assert actor(weights).scores(view, [1], [2])[0] == pytest.approx(slopes, abs=1e-6)


def test_with_every_point_kept_the_process_is_that_of_temporal_differences(monkeypatch):
    """The dense posterior, from rewards = H values + noise, where H takes differences and the noise is H errors."""
    monkeypatch.setattr(gp_sarsa, "NOVELTY", 1e-9)
    rng, process = np.random.default_rng(0), SparseProcess(3)
    beliefs, rewards, tried = rng.normal(size=(12, 3)), rng.normal(size=12), rng.normal(size=(5, 3))
    beliefs[4:8] = beliefs[:4]
    differences = np.kron(np.eye(3), np.eye(4) - np.eye(4, k=1))  # three dialogues of four turns
    returns = np.linalg.solve(differences, rewards)
    process.add(beliefs, returns)
    process.solve(2.0)

    def kernel(some, others):
        return np.exp(-np.square(some[:, None] - others).sum(axis=2) / 2)

    across = kernel(tried, beliefs) @ differences.T
    inverse = np.linalg.inv(differences @ (kernel(beliefs, beliefs) + gp_sarsa.NOISE * np.eye(12)) @ differences.T)
    means, deviations = process.posterior(tried)
    assert len(process.points) == 8
    assert means == pytest.approx(across @ inverse @ (rewards - differences @ np.full(12, 2.0)))
    assert deviations**2 == pytest.approx(1 - np.diag(across @ inverse @ across.T))


def test_the_dictionary_stays_small_and_still_fits():
    rng, process = np.random.default_rng(0), SparseProcess(1)
    for reach in np.linspace(1, 6, 20):
        beliefs = rng.uniform(0, reach, (500, 1))
        process.add(beliefs, np.sin(beliefs[:, 0]) + rng.normal(0, 0.5, 500))
    process.solve(0.0)
    tried = np.linspace(0, 5, 30)
    assert len(process.points) < 20 and process.posterior(tried[:, None])[0] == pytest.approx(np.sin(tried), abs=0.15)
