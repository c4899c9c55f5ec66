"""Between the acts of a set, whose slots are written as `hotel-area`, and those of its domains."""

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.domains.domain import Domain, Slot
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, qualified, split_slot

WHICH_DOMAIN = Act([Item("request", DOMAIN_SLOT)])


def domains_in(domain: Domain | DomainSet) -> list[Domain]:
    """Those of a set, in the order of their lanes, or the one alone."""
    return list(domain.domains.values()) if isinstance(domain, DomainSet) else [domain]


def slots_by_name(domain: Domain | DomainSet) -> dict[str, Slot]:
    """Each slot under the name that acts and goals give it."""
    if isinstance(domain, Domain):
        return {slot.name: slot for slot in domain.slots}
    slots = {qualified(name, slot.name): slot for name, one in domain.domains.items() for slot in one.slots}
    return {DOMAIN_SLOT: Slot(DOMAIN_SLOT, tuple(domain.domains), constraint=True), **slots}


def under(name: str, act: Act) -> Act:
    """With each slot under this domain's name. A shared slot whose bounds differ between domains has it already."""
    prefix = qualified(name, "")
    return Act(
        item if item.slot in (None, DOMAIN_SLOT) else item._replace(slot=prefix + str(item.slot).removeprefix(prefix))
        for item in act
    )


def by_domain(domains: DomainSet, act: Act) -> dict[str | None, Act]:
    """The items of each domain, with plain slots, and last, under None, those that are under no domain's name."""
    names = {name.casefold(): name for name in domains.domains}
    parts: dict[str | None, list[Item]] = {}
    others = []
    for item in act:
        name, slot = split_slot(item.slot or "")
        if slot and name.casefold() in names:
            parts.setdefault(names[name.casefold()], []).append(item._replace(slot=slot))
        else:
            others.append(item)
    return {name: Act(items) for name, items in (parts | {None: others}).items() if items}
