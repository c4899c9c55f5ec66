"""The dialogues of MultiWOZ's original files, in the terms of the unified format."""

from collections.abc import Iterator
from typing import Any, NotRequired

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from dialogue_gym.corpus.convlab.labels import (
    COUNT,
    DETAIL,
    GENERAL,
    Dialogue,
    OwnAct,
    Utterance,
    Values,
    is_given,
    last_booked,
)
from dialogue_gym.errors import InputError
from dialogue_gym.reading.json_streams import read_entries
from dialogue_gym.reading.layouts import Member
from dialogue_gym.reading.validation import validate

_SLOTS = {
    **{"addr": "address", "post": "postcode", "fee": "entrance fee", "open": "openhours", "none": ""},
    **{"pricerange": "price range", "ticket": "price", "id": "train id", "trainid": "train id", "choice": COUNT},
    **{"leave": "leave at", "leaveat": "leave at", "arrive": "arrive by", "arriveby": "arrive by"},
    **{"depart": "departure", "dest": "destination", "car": "type", "car type": "type"},
    **{slot: DETAIL + slot for slot in ("day", "time", "people", "stay")},
    "price": "price range",
}
_TRAIN_SLOTS = _SLOTS | {"day": "day", "time": "duration", "price": "price"}
_BOOKING = "booking"  # stands for whichever domain is being booked
_BOOKABLE = ("hotel", "restaurant", "train")
_DOMAIN_OF = {"stay": "hotel", "time": "restaurant"}
_LISTS = {"vallistfile": "validation", "testlistfile": "test"}
_MAX_LIST_BYTES = 2**24


class _Form(TypedDict, total=False):
    semi: dict[str, str]
    book: dict[str, Any]


class _Turn(TypedDict):
    text: str
    dialog_act: NotRequired[dict[str, list[tuple[str, str]]] | str]
    metadata: NotRequired[dict[str, _Form]]


class _Wishes(TypedDict, total=False):
    info: dict[str, str]
    fail_info: dict[str, str]
    book: dict[str, str | bool]
    fail_book: dict[str, str | bool]
    reqt: list[str] | dict[str, str]


class _Goal(BaseModel, extra="allow", defer_build=True):
    __pydantic_extra__: dict[str, _Wishes]
    message: list[str] | str = ""
    topic: Any = None


class _Dialogue(BaseModel, defer_build=True):
    goal: _Goal
    log: list[_Turn] = Field(min_length=1)


def multiwoz_dialogues(file: Member, beside: list[Member]) -> Iterator[Dialogue]:
    """One at a time. Their split comes from the list files `beside` this one, or else from its name."""
    stem = file.name.lower().partition(".")[0]
    named = stem if stem in ("train", "val", "dev", "test") else None
    listed = {} if named else _listed_splits(beside)
    for key, data in read_entries(file):
        own, name = validate(_Dialogue, data, f"{file}, dialogue {key!r:.80}"), str(key).removesuffix(".json")
        goal: dict[str, _Wishes] = {domain: wishes for domain, wishes in (own.goal.model_extra or {}).items() if wishes}
        message = own.goal.message
        yield Dialogue(
            name,
            listed.get(name, "train") if listed else named,
            _utterances(own.log),
            {domain: _first_wishes(domain, wishes) for domain, wishes in goal.items()},
            {
                domain: _values(domain, wishes.get("info", {}) | wishes.get("book", {}))
                for domain, wishes in goal.items()
            },
            {domain: [_slot(domain, slot) for slot in wishes.get("reqt", ())] for domain, wishes in goal.items()},
            message if isinstance(message, str) else ". ".join(message),
        )


def _listed_splits(files: list[Member]) -> dict[str, str]:
    """Whatever is in neither list is for training, so one list alone would let test dialogues into it."""
    lists = {_LISTS[stem]: file for file in files if (stem := file.name.lower().partition(".")[0]) in _LISTS}
    splits: dict[str, str] = {}
    for split, file in lists.items():
        with file.open("rb") as stream:
            names = stream.read(_MAX_LIST_BYTES).decode("utf-8-sig", "replace").split()
        if len(lists) < len(_LISTS) or not names:
            raise InputError(f"{file}: the splits need both valListFile and testListFile, each with its dialogues' ids")
        splits |= {name.strip('[]",').removesuffix(".json"): split for name in names}
    return splits


def _slot(domain: str, slot: str) -> str:
    return (_TRAIN_SLOTS if domain == "train" else _SLOTS).get(slot.lower(), slot.lower())


def _values(domain: str, values: dict[str, Any]) -> dict[str, str]:
    return {_slot(domain, slot): value for slot, value in values.items() if value and is_given(value)}


def _first_wishes(domain: str, wishes: _Wishes) -> dict[str, str]:
    """`fail_info` is a whole first attempt, and `fail_book` only the detail that differs."""
    searched = wishes.get("fail_info") or wishes.get("info", {})
    return _values(domain, searched | wishes.get("book", {}) | wishes.get("fail_book", {}))


def _utterances(log: list[_Turn]) -> list[Utterance]:
    """The wizard's form, which the file keeps with the reply, holds what the user has said before it."""
    utterances: list[Utterance] = []
    booking = latest = _BOOKABLE[0]
    booked: dict[str, str] = {}
    for number, turn in enumerate(log):
        forms, before = turn.get("metadata", {}), booked
        if number % 2 and forms:
            booked = {name: last for name, form in forms.items() if (last := last_booked(_bookings(form)))}
            state: Values = {
                name: _values(name, form.get("semi", {}) | form.get("book", {})) for name, form in forms.items()
            }
            utterances[-1].state = {name: held for name, held in state.items() if held}
        acts = _acts(turn)
        hints = [
            *(name for name in booked if booked[name] != before.get(name)),
            *(_DOMAIN_OF.get(act.slot.lower()) if act.domain == _BOOKING else act.domain for act in acts),
        ]
        booking = next((name for name in hints if name in _BOOKABLE), booking)
        latest = next((name for name in hints if name not in (None, GENERAL)), latest)
        placed = [_placed(act, booking if act.intent in ("book", "request") else latest) for act in acts]
        utterances.append(Utterance(not number % 2, turn["text"], placed, None, booked))
    return utterances


def _bookings(form: _Form) -> object:
    return form.get("book", {}).get("booked")


def _acts(turn: _Turn) -> list[OwnAct]:
    labels = turn.get("dialog_act", {})
    return [
        OwnAct(intent, domain, slot, value if is_given(value) else "")
        for kind, pairs in (labels.items() if isinstance(labels, dict) else ())
        for domain, _, intent in [kind.lower().partition("-")]
        for slot, value in pairs or [("none", "")]
    ]


def _placed(act: OwnAct, booking: str) -> OwnAct:
    domain = booking if act.domain == _BOOKING else act.domain
    if (domain, act.slot) == ("train", "Name"):  # it is that of a hotel or a restaurant, which cannot be told
        domain = act.domain
    intent = "offerbook" if (act.domain, act.intent) == (_BOOKING, "inform") else act.intent
    return OwnAct(intent, domain, _slot(domain, act.slot), act.value)
