"""What can be heard where there are several domains. People say "in the north", and not "hotel area north"."""

from dataclasses import replace

import numpy as np

from dialogue_gym.acts.kinds import MAX_SLOTS
from dialogue_gym.domains.checks import check_value_count
from dialogue_gym.domains.domain import NAME_SLOT, Domain, Slot
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, TAXI, TAXI_ENDS, DomainSet, qualified, reference_to
from dialogue_gym.errors import InputError

ANYWHERE = -1  # in place of a position in the goal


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

    Slots of one name become one, with the values of all, unless they have bounds that differ.
    """
    links, numbers = directed_links(domains), {}
    slots = {NAME_SLOT: Slot(NAME_SLOT), DOMAIN_SLOT: Slot(DOMAIN_SLOT, tuple(domains.domains), constraint=True)}
    for name, domain in domains.domains.items():
        for slot in domain.slots:
            key, full_name, values = slot.name, qualified(name, slot.name), slot.values * slot.constraint
            if (
                (met := slots.get(key))
                and (met.bound or slot.bound)
                and (met.bound, met.values) != (slot.bound, values)
            ):
                key = full_name
            if not slot.bound:
                values += tuple(reference_to(source) for linked, source, _, _ in links if linked == full_name)
            met = slots.get(key, Slot(key, bound=slot.bound, unit=slot.unit))
            known = set(map(str.casefold, met.values))
            slots[key] = replace(
                met,
                values=met.values + tuple(value for value in values if value.casefold() not in known),
                constraint=met.constraint or slot.constraint,
                requestable=met.requestable or slot.requestable,
            )
            numbers[full_name] = list(slots).index(key)
    if len(slots) > MAX_SLOTS:
        raise InputError(f"{domains.name}: its domains have {len(slots)} different slots, but the limit is {MAX_SLOTS}")
    for slot in slots.values():
        if not slot.bound:
            check_value_count(len(slot.values), f"{domains.name}: {slot.name}, over all domains")
    task = "book" if any(domain.traits.books for domain in domains.domains.values()) else "search"
    cells = np.empty((0, len(slots)), np.int32)
    return Domain(domains.name, task, tuple(slots.values()), cells, max_turns=domains.max_turns), numbers
