"""What the learners share, on examples that are worked by hand."""

import math

import numpy as np
import pytest
import torch
from invented import cafes

from dialogue_gym.policies.learning.advantages import dialogue_advantages
from dialogue_gym.policies.learning.objectives import descend, imitation_losses, ppo_losses
from dialogue_gym.policies.learning.slot_descriptions import describe_slots


def test_advantages_follow_each_dialogue():
    rows, rewards, values = [np.array([0, 1]), np.array([1])], np.array([1.0, 2, 3]), np.array([0.5, 1, 2])
    expected = [1 - 0.5, (2 + 0.9 * 2 - 1) + 0.9 * 0.8 * (3 - 2), 3 - 2]
    assert dialogue_advantages(rows, rewards, values, gamma=0.9, decay=0.8) == pytest.approx(expected)
    assert dialogue_advantages(rows, rewards, gamma=0.5).tolist() == [1, 3.5, 3]


@pytest.mark.parametrize(("clip", "gains"), [(0.2, [2.4, 1, -3, -1.6]), (None, [3, 1, -3, -1])])
def test_ppo_gains_nothing_beyond_the_clip_and_loses_in_full(clip, gains):
    advantages, ratios = torch.tensor([2.0, 2, -2, -2]), torch.tensor([1.5, 0.5, 1.5, 0.5])
    losses = ppo_losses(torch.tensor(10.0), advantages, ratios.log(), torch.tensor(0.25), clip)
    assert losses.tolist() == pytest.approx([10 - 0.25 - gain for gain in gains])


def test_imitation_pays_for_the_teachers_action_and_a_little_for_entropy():
    assert imitation_losses(*torch.tensor([1.0, -2, 4]), 0.125) == 1 + 2 - 0.5


def test_a_step_goes_against_the_summed_gradient_cut_to_length():
    weights = torch.zeros(2, requires_grad=True)
    weights.grad = torch.ones(2)  # of an earlier step
    descend(torch.optim.SGD([weights]), [3 * weights[0], -4 * weights[1]], rate=0.1, longest=1)
    assert weights.tolist() == pytest.approx([-0.06, 0.08])


def test_slots_are_described_in_the_units_given():
    described = describe_slots(cafes(), {"requestable": 1, "log_values": 4, "chance_in_goal": 1}, goal_size=1)
    assert described["price"] == pytest.approx([0, math.log(3) / 4, 0.5])
    assert described["phone"][:2] == [1, 0]
