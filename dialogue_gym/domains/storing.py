"""A domain as self-contained plain data, for corpora and saved runs. The round trip is exact."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from dialogue_gym.domains.checks import check_domain
from dialogue_gym.domains.domain import EMPTY_CELL, MAX_ENTITIES, BookingSettings, Domain, GoalSettings, Slot
from dialogue_gym.domains.spec import DomainSettings, RefusalChance, Section, SlotSettings, SlotWords
from dialogue_gym.errors import InputError
from dialogue_gym.reading.validation import validate

STORED_FORMAT = "dialogue-gym domain"

_SINCE_VERSION_2 = ("bound", "unit")  # fields of a slot, which are left out unless they are set
_Index = Annotated[int, Field(ge=EMPTY_CELL, le=MAX_ENTITIES)]


class _StoredSlot(SlotWords):
    name: str
    cells: list[_Index] = Field(default_factory=list)


class StoredBooking(Section):
    """The fields of `BookingSettings`, with their limits."""

    details: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    refused: RefusalChance = 0.0
    free: tuple[tuple[_Index, ...], ...] = ()


class _StoredDomain(DomainSettings):
    format: Literal["dialogue-gym domain"]
    slots: list[_StoredSlot] = Field(min_length=1)
    more_cells: list[tuple[_Index, _Index, _Index]] = Field(default_factory=list)
    booking: StoredBooking = Field(default_factory=StoredBooking)


def domain_to_data(domain: Domain) -> dict[str, Any]:
    """The whole domain, entities included, as plain data for JSON."""
    return {
        "format": STORED_FORMAT,
        "version": version_of(domain),
        **settings_to_data(domain),
        "slots": [
            {"name": slot.name, **slot_to_data(slot), "cells": domain.cells[:, index].tolist()}
            | _words_to_data(domain.synonyms.get(slot.name, {}))
            for index, slot in enumerate(domain.slots)
        ],
        "more_cells": domain.more_cells.tolist(),
    } | ({"booking": _booking_to_data(domain.booking)} if domain.traits.has_details else {})


def version_of(domain: Domain) -> int:
    """The oldest version of the format that can hold the domain, so that it is stored, and hashed, as it always was."""
    return 2 if any(slot.bound for slot in domain.slots) or _names_or_books(domain) else 1


def settings_to_data(domain: Domain) -> dict[str, Any]:
    """The fields that do not depend on the slots or entities, as plain data."""
    goals = {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(domain.goals).items()}
    if not _names_or_books(domain):  # version 1 lacks these
        del goals["named"], goals["books"]
    return {
        "name": domain.name,
        "task": domain.task,
        "goals": goals,
        "patience": asdict(domain.patience),
        "max_turns": domain.max_turns,
        "templates": dict(domain.templates),
    } | ({"wordings": _lists(domain.wordings)} if domain.wordings else {})


def _names_or_books(domain: Domain) -> bool:
    return bool(domain.booking.details) or (domain.goals.named, domain.goals.books) != (0, GoalSettings.books)


def _booking_to_data(booking: BookingSettings) -> dict[str, Any]:
    lists = {"details": list(booking.details), "fixed": list(booking.fixed), "free": list(map(list, booking.free))}
    return lists | {"refused": booking.refused}


def _words_to_data(other_words: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    """Nothing for a slot without any, so that such a domain is stored, and hashed, the same in every release."""
    synonyms = _lists(other_words)
    fields = {"called": synonyms.pop("", None), "synonyms": synonyms}
    return {field: words for field, words in fields.items() if words}


def _lists(texts: dict[str, tuple[str, ...]]) -> dict[str, list[str]]:
    return {key: list(listed) for key, listed in texts.items()}


def slot_to_data(slot: Slot) -> dict[str, Any]:
    """A slot's settings as plain data, without its name."""
    data = {field: getattr(slot, field) for field in SlotSettings.model_fields}
    data = {field: value for field, value in data.items() if value is not None or field not in _SINCE_VERSION_2}
    only_with = {slot.only_with[0]: list(slot.only_with[1])} if slot.only_with else None
    return data | {"values": list(slot.values), "only_with": only_with}


def domain_from_data(data: object, source: str) -> Domain:
    """The inverse of `domain_to_data`. `source` names the data in errors; no file is opened."""
    stored = validate(_StoredDomain, data, source)
    if len({len(slot.cells) for slot in stored.slots}) > 1:
        raise InputError(f"{source}: slots: every slot needs one cell per entity, but their numbers differ")
    domain = Domain(
        slots=tuple(map(_slot, stored.slots)),
        cells=np.array([slot.cells for slot in stored.slots], np.int32).T.copy(),
        more_cells=np.array(stored.more_cells, np.int32).reshape(-1, 3),
        synonyms={slot.name: words for slot in stored.slots if (words := slot.other_words())},
        booking=BookingSettings(**dict(stored.booking)),
        **stored.domain_fields("domain"),
    )
    check_domain(domain, source)
    return domain


def _slot(stored: _StoredSlot) -> Slot:
    only_with = next(iter(stored.only_with.items())) if stored.only_with else None
    return Slot(**stored.model_dump(exclude={"cells", "only_with", "called", "synonyms"}), only_with=only_with)
