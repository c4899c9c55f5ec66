"""The dialogues of a file in ConvLab's unified format."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NotRequired
from unicodedata import normalize

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from dialogue_gym.corpus.convlab.labels import Dialogue, OwnAct, Utterance, Values, is_given, last_booked
from dialogue_gym.domains.tables.table import tidy, word
from dialogue_gym.errors import InputError
from dialogue_gym.reading.json_streams import read_entries
from dialogue_gym.reading.layouts import Member
from dialogue_gym.reading.validation import validate


class _Act(TypedDict):
    intent: str
    domain: str
    slot: str
    value: NotRequired[str | None]


class _Turn(TypedDict):
    speaker: str
    utterance: str
    dialogue_acts: NotRequired[dict[str, list[_Act]]]
    state: NotRequired[Values]
    booked: NotRequired[dict[str, Any]]


class _Goal(TypedDict, total=False):
    description: str
    inform: Values
    request: Values


class _Dialogue(BaseModel, defer_build=True):
    dialogue_id: str
    data_split: str | None = None
    goal: _Goal = {}
    turns: list[_Turn] = Field(min_length=1)


def unified_dialogues(file: Member) -> Iterator[Dialogue]:
    """One at a time."""
    for number, data in read_entries(file):
        place = f"{file}, dialogue {number!r:.80}"
        own = validate(_Dialogue, data, place)
        if strange := {turn["speaker"] for turn in own.turns} - {"user", "system"}:
            raise InputError(f"{place}: unknown speaker {min(strange)!r:.80}; write user or system")
        wishes = own.goal.get("inform", {})
        yield Dialogue(
            own.dialogue_id,
            own.data_split,
            list(map(_utterance, own.turns)),
            _one_of(wishes, 0),
            _one_of(wishes, -1),
            {
                _domain(domain): [tidy(slot).lower() for slot in slots]
                for domain, slots in own.goal.get("request", {}).items()
            },
            own.goal.get("description", ""),
        )


def _utterance(turn: _Turn) -> Utterance:
    acts = [
        OwnAct(
            act["intent"].lower(),
            _domain(act["domain"]),
            tidy(act["slot"]).lower(),
            str(value) if is_given(value) else "",
        )
        for listed in turn.get("dialogue_acts", {}).values()
        for act in listed
        for value in [act.get("value")]
    ]
    state = {domain: held for domain, held in _one_of(turn["state"], 0).items() if held} if "state" in turn else None
    booked = {_domain(domain): last_booked(listed) for domain, listed in turn.get("booked", {}).items() if listed}
    return Utterance(turn["speaker"] == "user", turn["utterance"], acts, state, booked)


@lru_cache
def _domain(name: str) -> str:
    """One word, as it begins the names of its slots."""
    return word(normalize("NFKC", name))


def _one_of(values: Values, which: int) -> Values:
    """A goal writes a wish that changes as `first|final`, and a state lists other spellings in the same way."""
    return {
        _domain(domain): {
            tidy(slot).lower(): value.split("|")[which] for slot, value in held.items() if value and is_given(value)
        }
        for domain, held in values.items()
    }
