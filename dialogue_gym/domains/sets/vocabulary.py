"""What can be heard where there are several domains. People say "in the north", and not "hotel area north"."""

from dataclasses import replace

import numpy as np

from dialogue_gym.acts.kinds import MAX_SLOTS
from dialogue_gym.domains.checks import check_value_count
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, BookingSettings, Domain, GoalSettings, Slot
from dialogue_gym.domains.language.naming import spoken_name
from dialogue_gym.domains.language.wordings import split_key
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, TAXI, TAXI_ENDS, DomainSet, qualified, reference_to
from dialogue_gym.errors import InputError

ANYWHERE = -1  # in place of a position in the goal
_LAST_SLOTS = ("reference", "booking")  # as in any domain that books
_SHARED_TEMPLATES = ("slot", "phrase")  # users' words are made of these too


def directed_links(domains: DomainSet) -> list[tuple[str, str, float, int]]:
    """Each slot that can take its value from another, that other, the chance, and where its domain must stand."""
    links = [
        (slot, source, link.chance, ANYWHERE)
        for link in domains.links
        for slot in link.same
        for source in link.same
        if slot != source
    ]
    return links + [
        (qualified(TAXI, end), qualified(place, NAME_SLOT), 1.0, position)
        for position, end in enumerate(TAXI_ENDS)
        for place in domains.places
    ]


def shared_vocabulary(domains: DomainSet) -> tuple[Domain, dict[str, int]]:
    """A domain without a table, and the number in it of each slot of the set. Its slot 1 names the domain.

    Slots of one name become one, with the values and the words of all, unless they have bounds that differ.
    """
    slots, keys = {NAME_SLOT: Slot(NAME_SLOT), DOMAIN_SLOT: _domain_slot(domains)}, {}
    for name, domain in domains.domains.items():
        for slot in domain.slots:
            key, full_name, values = slot.name, qualified(name, slot.name), slot.values * slot.constraint
            if (
                (met := slots.get(key))
                and (met.bound or slot.bound)
                and (met.bound, met.values) != (slot.bound, values)
            ):
                key = full_name
            values += _references(domains, name, slot)
            met = slots.get(key, Slot(key, bound=slot.bound, unit=slot.unit))
            known = set(map(str.casefold, met.values))
            slots[key] = replace(
                met,
                values=met.values + tuple(value for value in values if value.casefold() not in known),
                constraint=met.constraint or slot.constraint,
                requestable=met.requestable or slot.requestable,
            )
            keys[full_name] = key
    books = any(domain.traits.books for domain in domains.domains.values())
    for key in _LAST_SLOTS * books:
        slots[key] = slots.pop(key, Slot(key))
    if len(slots) > MAX_SLOTS:
        raise InputError(f"{domains.name}: its domains have {len(slots)} different slots, but the limit is {MAX_SLOTS}")
    for slot in slots.values():
        if not slot.bound:
            check_value_count(len(slot.values), f"{domains.name}: {slot.name}, over all domains")
    cells, order = np.empty((0, len(slots)), np.int32), list(slots)
    shared = Domain(domains.name, "book" if books else "search", (*slots.values(),), cells, max_turns=domains.max_turns)
    return _with_words(shared, domains, keys), {full_name: order.index(key) for full_name, key in keys.items()}


def own_vocabulary(domains: DomainSet, name: str) -> Domain:
    """One domain as people speak of it among the others: they may name a domain, and refer to another's values."""
    domain = domains.domains[name]
    first, *rest = (replace(slot, values=slot.values + _references(domains, name, slot)) for slot in domain.slots)
    cells, more_cells = np.insert(domain.cells, 1, EMPTY_CELL, 1), domain.more_cells + np.array([0, 1, 0], np.int32)
    return replace(domain, slots=(first, _domain_slot(domains), *rest), cells=cells, more_cells=more_cells)


def _domain_slot(domains: DomainSet) -> Slot:
    return Slot(DOMAIN_SLOT, tuple(domains.domains), constraint=True)


def _references(domains: DomainSet, name: str, slot: Slot) -> tuple[str, ...]:
    sources = (source for linked, source, _, _ in directed_links(domains) if linked == qualified(name, slot.name))
    return () if slot.bound else tuple(map(reference_to, sources))


def _with_words(shared: Domain, domains: DomainSet, keys: dict[str, str]) -> Domain:
    """What each domain says of how its slots are spoken of. Where two have a template, the first counts."""
    templates: dict[str, str] = {}
    wordings: dict[str, tuple[str, ...]] = {}
    synonyms: dict[str, dict[str, tuple[str, ...]]] = {}
    details: list[str] = []
    for name, domain in domains.domains.items():
        renamed = {slot: keys[qualified(name, slot)] for slot in domain.slot_names}
        for key, text in domain.templates.items():
            kind, slot = split_key(key)
            if slot and kind in _SHARED_TEMPLATES:
                templates.setdefault(f"{kind}({renamed[slot]})", text)
        for slot, key in renamed.items():
            if key != slot:
                templates.setdefault(f"slot({key})", spoken_name(slot))
        for key, texts in domain.wordings.items():
            kind, slot = split_key(key)
            _extend(wordings, f"{kind}({renamed[slot]})" if slot else kind, texts)
        for slot, by_value in domain.synonyms.items():
            for value, texts in by_value.items():
                _extend(synonyms.setdefault(renamed[slot], {}), value, texts)
        if not (domains.places and name == TAXI):  # whose details are a train's constraints
            details += map(renamed.__getitem__, domain.booking.details)
    goals = GoalSettings(named=max(domain.goals.named for domain in domains.domains.values()))
    booking = BookingSettings(tuple(dict.fromkeys(details)))
    return replace(shared, templates=templates, wordings=wordings, synonyms=synonyms, goals=goals, booking=booking)


def _extend(lists: dict[str, tuple[str, ...]], key: str, texts: tuple[str, ...]) -> None:
    lists[key] = tuple(dict.fromkeys((*lists.get(key, ()), *texts)))
