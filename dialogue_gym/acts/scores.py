"""The scores of a list of guesses that comes from outside."""

from collections.abc import Sequence
from math import isfinite
from numbers import Real
from typing import Any

from dialogue_gym.errors import InputError

_SLACK = 1.02  # scores printed to two places can add up to a little over one


def checked_total(scores: Sequence[Any], whose: str, limited: bool = True) -> float:
    """The sum of scores that must be probabilities. Unless it is `limited`, it may be above one."""
    if not all(isinstance(score, Real) and isfinite(score) and float(score) >= 0 for score in scores):
        raise InputError(f"the scores of {whose} must be probabilities, from 0 to 1")
    if (total := sum(scores)) > _SLACK and limited:
        raise InputError(f"the scores of {whose} must add up to at most 1, and these add up to {total:g}")
    return total
