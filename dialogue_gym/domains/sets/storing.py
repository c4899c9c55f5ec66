"""A set of domains as self-contained plain data. The round trip is exact."""

from typing import Any, Literal

from pydantic import Field

from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import MAX_DOMAINS, DomainSet, Link, SetGoals, check_set
from dialogue_gym.domains.spec import Section
from dialogue_gym.domains.storing import domain_from_data, domain_to_data
from dialogue_gym.reading.validation import refuse_newer, validate

FORMAT_VERSION = 1
STORED_SET = "dialogue-gym domains"


class SetSettings(Section):
    """What a set's file and its stored form have in common."""

    version: int = Field(ge=1)
    name: str | None = None
    domains: dict[str, Any] = Field(max_length=MAX_DOMAINS)
    links: tuple[Link, ...] = ()
    goals: SetGoals = Field(default_factory=SetGoals)
    max_turns: int = DomainSet.max_turns


class _StoredSet(SetSettings):
    format: Literal["dialogue-gym domains"]
    places: tuple[str, ...] = ()


def set_to_data(domains: DomainSet) -> dict[str, Any]:
    """The whole set, entities included, as plain data for JSON."""
    return {
        "format": STORED_SET,
        "version": FORMAT_VERSION,
        "name": domains.name,
        "links": [link.model_dump(mode="json") for link in domains.links],
        "places": list(domains.places),
        "goals": domains.goals.model_dump(mode="json"),
        "max_turns": domains.max_turns,
        "domains": {name: domain_to_data(domain) for name, domain in domains.domains.items()},
    }


def set_from_data(data: object, source: str, needs_tables: bool = True) -> DomainSet:
    """The inverse of `set_to_data`. `source` names the data in errors; no file is opened."""
    refuse_newer(data, FORMAT_VERSION, source)
    stored = validate(_StoredSet, data, source)
    members = {name: domain_from_data(one, f"{source}: domains.{name}") for name, one in stored.domains.items()}
    domains = DomainSet(stored.name or "domains", members, stored.links, stored.places, stored.goals, stored.max_turns)
    check_set(domains, source, needs_tables)
    return domains


def any_to_data(found: Domain | DomainSet) -> dict[str, Any]:
    """The stored form of either."""
    return set_to_data(found) if isinstance(found, DomainSet) else domain_to_data(found)


def any_from_data(data: object, source: str, needs_tables: bool = True) -> Domain | DomainSet:
    """The inverse of `any_to_data`."""
    is_set = isinstance(data, dict) and data.get("format") == STORED_SET
    return set_from_data(data, source, needs_tables) if is_set else domain_from_data(data, source)
