"""A dialogue in the unified format's own terms."""

from dataclasses import dataclass, field
from typing import NamedTuple

GENERAL = "general"  # the domain of greetings and thanks
DETAIL = "book "  # begins the slots of a booking's details
REFERENCE, COUNT = "ref", "choice"
WISHES = ("inform", "confirm", "select")  # the intents with which a user may give a value

Values = dict[str, dict[str, str]]  # by domain and slot


class OwnAct(NamedTuple):
    """The slot and the value are empty where there is none."""

    intent: str
    domain: str
    slot: str = ""
    value: str = ""


@dataclass
class Utterance:
    """`state` is what the wizard has noted of the user's wishes, and `booked` names what it last booked, by domain."""

    by_user: bool
    words: str
    acts: list[OwnAct]
    state: Values | None = None
    booked: dict[str, str] = field(default_factory=dict)


@dataclass
class Dialogue:
    """`first` and `final` are the goal's constraints, and `task` is the instruction that the user was given."""

    id: str
    split: str | None
    utterances: list[Utterance]
    first: Values
    final: Values
    requests: dict[str, list[str]]
    task: str


def is_given(value: object) -> bool:
    """Whether a label holds a value, and no mark for the lack of one."""
    return isinstance(value, str) and value.strip().lower() not in ("", "?", "none", "not mentioned")


def last_booked(bookings: object) -> str:
    """The name in the last of a domain's bookings. A taxi goes by its car."""
    last = bookings[-1] if isinstance(bookings, list) and bookings and isinstance(bookings[-1], dict) else {}
    return str(last.get("name") or last.get("trainID") or last.get("type") or "")
