"""A benchmark's error rates. Each is a number, or `own` for the error model's own rate, as on the default ids."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, Final, Literal

from pydantic import ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from dialogue_gym.fitted import Probability

OWN: Final = "own"


def _checked(given: Any, check: ValidatorFunctionWrapHandler) -> Any:
    with suppress(ValidationError):
        return check(given.lower() if isinstance(given, str) else given)
    raise ValueError(f"give a number from 0 to 1, or {OWN} for the error model's own rate, not {given!r}")


Rate = Annotated[Probability | Literal["own"], WrapValidator(_checked)]


def as_option(rate: Rate) -> float | None:
    """What the environment's `error_rate` takes for it."""
    return None if rate == OWN else rate


def in_order(rates: Iterable[Rate]) -> list[Rate]:
    """Each once: the numbers from the least, and then `own`."""
    return sorted(set(rates), key=lambda rate: (rate == OWN, rate))


def middle(rates: Iterable[Rate]) -> Rate:
    """The lower one, where two share the middle."""
    ordered = in_order(rates)
    return ordered[(len(ordered) - 1) // 2]


def short(rate: Rate) -> str:
    """For a label, or the head of a column."""
    return "own rate" if rate == OWN else f"{rate:g}"


def in_words(rate: Rate) -> str:
    """To follow "at"."""
    return "the error model's own rate" if rate == OWN else f"error rate {rate:g}"
