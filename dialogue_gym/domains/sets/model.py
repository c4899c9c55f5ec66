"""A set of domains in memory, and how acts and goals say which of them they are about."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import ConfigDict, Field, field_validator

from dialogue_gym.domains.domain import MAX_TURNS, Domain
from dialogue_gym.domains.spec import Section, Share
from dialogue_gym.errors import InputError, unknown

MAX_DOMAINS = 8
MOST_DRAWN = 3  # domains in a goal, before its taxi
DOMAIN_SLOT = "domain"  # as in `inform(domain=hotel)`
TAXI = "taxi"
TAXI_ENDS = ("departure", "destination")

_Weight = Annotated[float, Field(ge=0, le=1e6)]


def qualified(domain: str, slot: str) -> str:
    """A slot as acts and goals write it, such as `hotel-area`."""
    return f"{domain}-{slot}"


def split_slot(name: str) -> tuple[str, str]:
    """The domain and the slot. No domain's name has a hyphen."""
    domain, _, slot = name.partition("-")
    return domain, slot


def reference_to(slot: str) -> str:
    """The value that stands for that of a slot in another domain."""
    return f"same as {slot}"


class Link(Section):
    """Slots that mean the same. A goal that has two of them gives the later the earlier's value, with this chance."""

    model_config = ConfigDict(frozen=True)
    same: tuple[str, ...] = Field(min_length=2, max_length=MAX_DOMAINS)
    chance: Share = 0.5


class SetGoals(Section):
    """How a goal's domains are drawn. The defaults are fitted to MultiWOZ, but `by_reference` is a prior."""

    model_config = ConfigDict(frozen=True)
    sizes: tuple[_Weight, ...] = Field(default=(0.204, 0.796), max_length=MOST_DRAWN)  # for 1, 2 and 3 domains
    weights: dict[str, _Weight] = Field(default_factory=dict)  # by domain; 1 for the others
    taxi: Share = 0.437  # of the goals that begin with two places
    by_reference: Share = 0.5  # of the values that carry over
    returns: Share = 0.195  # of the goals with several domains

    @field_validator("sizes")
    @classmethod
    def _some_size(cls, sizes: tuple[float, ...]) -> tuple[float, ...]:
        if not any(sizes):
            raise ValueError("give the shares of goals with one, two and three domains, such as [0.2, 0.8]")
        return sizes


@dataclass(frozen=True, eq=False)
class DomainSet:
    """Several domains for one dialogue. Get one from `load_domain`; `domains` has each `Domain` by its name.

    If there are `places`, the domain `taxi` runs between the entities of those domains.
    """

    name: str
    domains: dict[str, Domain]
    links: tuple[Link, ...] = ()
    places: tuple[str, ...] = ()
    goals: SetGoals = SetGoals()  # noqa: RUF009  it is frozen
    max_turns: int = 60

    def weight(self, domain: str) -> float:
        """How often, relative to the others, a goal draws this domain. A taxi only follows two places."""
        return 0.0 if self.places and domain == TAXI else self.goals.weights.get(domain, 1.0)


def one_domain(found: Domain | DomainSet) -> Domain:
    """For all that cannot take several."""
    if isinstance(found, DomainSet):
        raise InputError(
            f"{found.name!r} has several domains, and this works with only one; give one domain's own file, or in "
            f"Python one such as load_domain(...).domains[{next(iter(found.domains))!r}]"
        )
    return found


def check_set(domains: DomainSet, source: str, needs_tables: bool = True) -> None:
    """Refuse a set that the kernels could not run safely. Each of its domains has been checked.

    Only a corpus may do without tables.
    """
    members = domains.domains
    if not 2 <= len(members) <= MAX_DOMAINS:
        raise InputError(f"{source}: domains: list 2 to {MAX_DOMAINS}, counting any taxi, and not {len(members)}")
    if not (isinstance(domains.max_turns, int) and 1 <= domains.max_turns <= MAX_TURNS):
        raise InputError(f"{source}: max_turns: write a whole number from 1 to {MAX_TURNS:,}")
    for name, domain in members.items():
        if not re.fullmatch(r"\w+", name):
            raise InputError(f"{source}: domains: {name[:80]!r} begins its slots' names, so make it one word")
        if domain.traits.has_calendar or (needs_tables and not len(domain.cells)):
            raise InputError(f"{source}: domains.{name}: each domain of a set needs a table, so none is a schedule")
        if DOMAIN_SLOT in map(str.casefold, domain.slot_names):
            raise InputError(f"{source}: domains.{name}: the slot {DOMAIN_SLOT!r} says which is meant; rename yours")
    if strange := [name for name in domains.goals.weights if name not in members]:
        raise InputError(f"{source}: goals.weights: {unknown('domain', strange[0], members)}")
    if not any(map(domains.weight, members)):
        raise InputError(f"{source}: goals.weights: give some domain a weight above 0")
    _check_links(domains, f"{source}: links")
    if domains.places:
        check_places(domains.places, [name for name in members if name != TAXI], source)
        if TAXI not in members or not set(TAXI_ENDS) <= set(members[TAXI].booking.details):
            raise InputError(f"{source}: taxi: it needs a domain of that name, with the details {TAXI_ENDS}")


def check_places(places: tuple[str, ...], names: list[str], source: str) -> None:
    """The domains that a taxi runs between."""
    if strange := [name for name in places if name not in names]:
        raise InputError(f"{source}: taxi.between: {unknown('domain', strange[0], names)}")
    if not 2 <= len(set(places)) == len(places):
        raise InputError(f"{source}: taxi.between: list two or more domains, each once")


def _check_links(domains: DomainSet, place: str) -> None:
    slots = {
        qualified(name, slot.name): slot
        for name, domain in domains.domains.items()
        for slot in domain.slots
        if slot.constraint
    }
    linked = [name for link in domains.links for name in link.same]
    for name in linked:
        if name not in slots:
            raise InputError(f"{place}: {unknown('constraint', name, slots)}")
        if linked.count(name) > 1:
            raise InputError(f"{place}: {name} stands twice; list all that mean the same in one link")
    for link in domains.links:
        if len({split_slot(name)[0] for name in link.same}) < len(link.same):
            raise InputError(f"{place}: {', '.join(link.same)} are not all in different domains")
        values = {name: set(map(str.casefold, slots[name].values)) for name in link.same}
        for name, own in values.items():
            if all(own.isdisjoint(others) for other, others in values.items() if other != name):
                raise InputError(f"{place}: {name} shares no value with the rest of its link; spell them alike")
