"""How much better each turn went than expected. Against values of 0, and with no decay, that is its return."""

from collections.abc import Sequence

import numpy as np

from dialogue_gym.compiled.records import Floats


def rollout_advantages(rewards: Floats, values: Floats, ended: np.ndarray, gamma: float, decay: float) -> np.ndarray:
    """Generalised advantage estimates, by step and row. `values` has one step more, for what follows the last."""
    advantages, later = np.empty_like(values[1:]), 0
    for step in reversed(range(len(rewards))):
        ahead = np.where(ended[step], 0, gamma * (values[step + 1] + decay * later))
        advantages[step] = later = rewards[step] - values[step] + ahead
    return advantages


def dialogue_advantages(
    rows: Sequence[np.ndarray], rewards: Floats, values: Floats | float = 0, gamma: float = 1, decay: float = 1
) -> np.ndarray:
    """The same for whole dialogues: all first turns, then all second turns, and so on. `rows` are by step."""
    places = np.repeat(range(len(rows)), list(map(len, rows))), np.concatenate(rows)
    gains, expected = np.zeros((2, len(rows) + 1, len(rows[0])), rewards.dtype)  # nothing follows a dialogue's end
    gains[places], expected[places] = rewards, values
    return rollout_advantages(gains[:-1], expected, np.zeros(len(rows), np.bool_), gamma, decay)[places]


def normalised(advantages: Floats) -> np.ndarray:
    """With a mean of 0 and a deviation of 1."""
    return (advantages - advantages.mean()) / (advantages.std() + 1e-8)
