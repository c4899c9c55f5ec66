"""Checked JSON, with faults told in one line."""

from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from dialogue_gym.errors import InputError

T = TypeVar("T")


def parse_json(schema: TypeAdapter[T], text: bytes) -> T:
    """The parser refuses nesting deeper than 200 levels."""
    try:
        return schema.validate_json(text)
    except ValidationError as error:
        raise InputError(_describe(error)) from None


def _describe(error: ValidationError) -> str:
    faults = error.errors(include_url=False, include_input=False)
    # A misspelt key is both unknown and missing; naming the unknown one shows the typing slip.
    fault = next((fault for fault in faults if fault["type"] == "extra_forbidden"), faults[0])
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in fault["loc"]).lstrip(".")
    if fault["type"] == "extra_forbidden":
        return f"unknown key {place!r}"
    if fault["type"] == "missing":
        return f"{place!r} is missing"
    if fault["type"].startswith("date_"):
        return f"{place!r}: write the date as year-month-day, such as 2010-01-18"
    message = fault["msg"].removeprefix("Value error, ").replace(" at line 1 column ", " at column ")
    return f"{place!r}: {message}" if place else message
