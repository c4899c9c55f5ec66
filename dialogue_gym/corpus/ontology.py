"""The ontology that a corpus's acts imply."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT, NONE_TEXT, Item
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.domains.building import build_domain
from dialogue_gym.domains.checks import check_domain
from dialogue_gym.domains.domain import NAME_SLOT, Domain, GoalSettings, Slot
from dialogue_gym.domains.sets.model import split_slot
from dialogue_gym.domains.spec import FORMAT_VERSION, DomainSpec, SlotSpec
from dialogue_gym.domains.tables.table import Table, value_key
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.reading.layouts import squeezed

REAL_CALLERS = GoalSettings(changes=1000)  # no rule limited how often they changed their minds


def is_reserved(slot: str, value: str) -> bool:
    """Whether the value has a meaning of its own, and so stands in no ontology."""
    value, is_name = value.casefold(), NAME_SLOT in (slot.casefold(), split_slot(slot)[1])
    return value in (DONTCARE_TEXT, MISSING_TEXT) or (value == NONE_TEXT and is_name)


def goal_items(transcript: Transcript) -> Iterator[Item]:
    """The goals and goal labels, as the items that would voice them."""
    goals = [goal for goal in (transcript.first_goal, transcript.goal) if goal]
    labels = [turn.goal_label for turn in transcript.turns if turn.goal_label]
    for slot, value in {pair: None for held in [goal.constraints for goal in goals] + labels for pair in held.items()}:
        yield Item("inform", slot, value)
    for slot in {slot: None for goal in goals for slot in goal.requests}:
        yield Item("request", slot)


def gather_values(transcripts: Iterable[Transcript]) -> dict[str, tuple[str, ...]]:
    """Every slot that the dialogues name, with its values in alphabetical order."""
    system, user = _distinct_items(transcripts)
    return _values_by_slot([*user, *system])


def gather_domain(name: str, transcripts: Iterable[Transcript]) -> Domain:
    """A search domain without a database, whose slots have the roles in which the dialogues use them."""
    system, user = _distinct_items(transcripts)
    constraints = _slots_of(item for item in user if item.value is not None)
    constraints |= _slots_of(item for item in system if item.type in ("request", "confreq", "select"))
    requestable = _slots_of(item for item in user if item.type == "request")
    values = _values_by_slot([*user, *system])
    slots = [Slot(NAME_SLOT, values.pop(NAME_SLOT, ()))]
    slots += [Slot(slot, listed, slot in constraints, slot in requestable) for slot, listed in values.items()]
    domain = Domain(name, "search", tuple(slots), no_rows(slots), goals=REAL_CALLERS)
    check_domain(domain, f"the ontology gathered from the acts of {name}")
    return domain


def no_rows(slots: list[Slot]) -> NDArray[np.int32]:
    """The cells of a domain that has no database."""
    return np.empty((0, len(slots)), np.int32)


def with_rows(name: str, slots: list[Slot], table: Table) -> Domain:
    """The table's values come first, as its rows index them. Those that only the ontology has follow."""
    if table.find(NAME_SLOT) is None:
        raise InputError(f"{table.source}: {unknown('column', NAME_SLOT, table.columns)}")
    # A corpus may write `price range` for the column `pricerange`.
    headers = {squeezed(header): header for header in table.columns}
    table = replace(
        table,
        aliases={slot.name: headers[key] for slot in slots if (key := squeezed(slot.name)) in headers} | table.aliases,
    )
    # A table may lack something that callers can ask for, but not something that they search by.
    lacking = [slot.name for slot in slots if not slot.constraint and table.find(slot.name) is None]
    table = replace(table, columns=table.columns | {slot: [""] * len(table) for slot in lacking})
    roles = {slot.name: SlotSpec(constraint=slot.constraint, requestable=slot.requestable) for slot in slots}
    domain = build_domain(DomainSpec(version=FORMAT_VERSION, slots=roles), table, "the database", name)
    joined = []
    for built, listed in zip(domain.slots, slots, strict=True):
        present = set(map(value_key, built.values))
        extra = [value for value in listed.values if value_key(value) not in present]
        joined.append(replace(built, values=(*built.values, *extra)))
    return replace(domain, slots=tuple(joined), goals=REAL_CALLERS)


def _slots_of(items: Iterable[Item]) -> set[str]:
    return {item.slot.casefold() for item in items if item.slot}


def _distinct_items(transcripts: Iterable[Transcript]) -> tuple[list[Item], list[Item]]:
    """The system's items and the user's, in order of first use."""
    system: dict[tuple[Item, ...], None] = {}
    user: dict[tuple[Item, ...], None] = {}
    for transcript in transcripts:
        for turn in transcript.turns:
            system[turn.system.items] = None
            if turn.user is not None:
                user[turn.user.items] = None
            for act, _ in turn.nbest:
                user[act.items] = None
        for item in goal_items(transcript):
            user[item,] = None
    return [item for items in system for item in items], [item for items in user for item in items]


def _values_by_slot(items: Iterable[Item]) -> dict[str, tuple[str, ...]]:
    """Letter case makes no difference: a value keeps its first spelling."""
    values: dict[str, dict[str, str]] = {}
    for _, slot, value, _ in items:
        if slot:
            spellings = values.setdefault(slot.casefold(), {})
            if value is not None and not is_reserved(slot, value):
                spellings.setdefault(value.casefold(), value)
    return {slot: tuple(sorted(spellings.values())) for slot, spellings in values.items()}
