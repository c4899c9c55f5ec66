"""The scores of a list of guesses that comes from outside."""

from collections.abc import Iterable, Sequence
from math import inf
from numbers import Real
from typing import Any

from dialogue_gym.errors import InputError

MAX_TEXT_LENGTH = 1000
_NUMBERS = (float, Real)  # the first is the quicker to tell
_SLACK = 1.02  # scores printed to two places can add up to a little over one


def checked_total(scores: Sequence[Any], whose: str, limited: bool = True) -> float:
    """The sum of scores that must be probabilities. Unless it is `limited`, it may be above one."""
    for score in scores:
        if not (isinstance(score, _NUMBERS) and 0 <= score < inf):  # type: ignore[operator]
            raise InputError(f"the scores of {whose} must be probabilities, from 0 to 1")
    if (total := sum(scores)) > _SLACK and limited:
        raise InputError(f"the scores of {whose} must add up to at most 1, and these add up to {total:g}")
    return total


def checked_texts(texts: str | Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    """One text, or (text, score) pairs, as such pairs: best first, and without those that score zero."""
    try:
        scored: list[Any] = [(texts, 1.0)] if isinstance(texts, str) else [(text, score) for text, score in texts]
    except (TypeError, ValueError):
        scored = [(None, 0.0)]
    if not all(isinstance(text, str) for text, _ in scored):
        raise InputError('give a text, or a list of (text, score) pairs such as [("thai food", 0.8)]')
    checked_total([score for _, score in scored], "texts")
    if (longest := max((len(text) for text, _ in scored), default=0)) > MAX_TEXT_LENGTH:
        raise InputError(f"a text may have at most {MAX_TEXT_LENGTH:,} characters, and this one has {longest:,}")
    return sorted(((text, float(score)) for text, score in scored if score > 0), key=lambda pair: -pair[1])
