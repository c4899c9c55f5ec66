"""How a corpus's goals are drawn, as `fit goals` finds it, and a set that draws its own like that."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, NonNegativeInt

from dialogue_gym.acts.kinds import MAX_SLOTS
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet, Link, SetGoals, qualified, split_slot
from dialogue_gym.errors import InputError
from dialogue_gym.files import user_path
from dialogue_gym.fitted import Probability, Strict, load_fitted

SHIPPED = Path(__file__).with_name("multiwoz.json")


def _ordered(ends: tuple[int, int]) -> tuple[int, int]:
    if not ends[0] <= ends[1] <= MAX_SLOTS:
        raise ValueError(f"write the fewest and then the most, up to {MAX_SLOTS}")
    return ends


_Range = Annotated[tuple[NonNegativeInt, NonNegativeInt], AfterValidator(_ordered)]


class DomainShares(Strict):
    """Settings of a domain's `goals`, and its `booking.refused`. One is None where the corpus cannot show it."""

    constraints: _Range | None = None
    requests: _Range | None = None
    no_match: Probability | None = None
    named: Probability | None = None
    books: Probability | None = None
    refused: Probability | None = None


class GoalFit(Strict):
    """Domains go by their names, and the slots of `links` by what they are called."""

    goals: SetGoals
    links: tuple[Link, ...] = ()
    domains: dict[str, DomainShares] = Field(default_factory=dict)


def as_called(domains: DomainSet, link: Link) -> tuple[str, ...]:
    """The link's slots by what they are called, so that `price` in one set can be `pricerange` in another."""
    return tuple(qualified(name, domains.domains[name].called(slot)) for name, slot in map(split_slot, link.same))


def with_fit(domains: DomainSet, source: str, folder: Path, entries: dict[str, Any]) -> DomainSet:
    """`source` is "multiwoz" or a file. What the set's own file says still holds: `entries` are its `domains`."""
    fit = load_fitted(SHIPPED if source == SHIPPED.stem else folder / user_path(source), "goals", GoalFit).parameters
    if fit.domains.keys().isdisjoint(domains.domains):
        raise InputError(f"{source} was fitted to {', '.join(fit.domains)}, and none of these is a domain here")
    weights = {name: weight for name, weight in fit.goals.weights.items() if name in domains.domains}
    stated = domains.goals.model_dump(exclude_unset=True) | {"weights": weights | domains.goals.weights}
    members = {
        name: _with_shares(domain, fit.domains.get(name, DomainShares()), entries.get(name))
        for name, domain in domains.domains.items()
    }
    links = tuple(_with_chance(domains, link, fit.links) for link in domains.links)
    return replace(
        domains, domains=members, links=links, goals=SetGoals.model_validate(fit.goals.model_dump() | stated)
    )


def _with_shares(domain: Domain, fitted: DomainShares, entry: object) -> Domain:
    fields = entry if isinstance(entry, dict) else {}
    stated = {*(fields.get("goals") or ()), *(fields.get("booking") or ())}
    shares = fitted.model_dump(exclude_none=True, exclude=stated)
    if not (domain.goals.named and shares.get("named")):  # the share decides whether there is a slot for it
        shares.pop("named", None)
    if not domain.traits.has_details or domain.booking.free:
        shares.pop("refused", None)
    booking = replace(domain.booking, refused=shares.pop("refused", domain.booking.refused))
    return replace(domain, goals=replace(domain.goals, **shares), booking=booking)


def _with_chance(domains: DomainSet, link: Link, fitted: tuple[Link, ...]) -> Link:
    alike = (other.chance for other in fitted if len({*other.same} & {*as_called(domains, link)}) > 1)
    return link if "chance" in link.model_fields_set else Link(same=link.same, chance=next(alike, link.chance))
