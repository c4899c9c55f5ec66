"""95% intervals over independent dialogues."""

from statistics import NormalDist

import numpy as np

Z = NormalDist().inv_cdf(0.975)


def mean_interval(values: np.ndarray) -> tuple[float, float]:
    """For a paired difference, pass the differences."""
    half = Z * values.std(ddof=min(1, len(values) - 1)) / len(values) ** 0.5
    return float(values.mean() - half), float(values.mean() + half)


def share_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's, which does not vanish at 0% or 100%."""
    weight = Z**2 / count
    centre, half = share + weight / 2, (weight * share * (1 - share) + weight**2 / 4) ** 0.5
    return max(0.0, (centre - half) / (1 + weight)), min(1.0, (centre + half) / (1 + weight))
