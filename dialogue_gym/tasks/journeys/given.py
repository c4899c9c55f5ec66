"""Goals of several domains that are given and not drawn."""

from collections.abc import Mapping, Sequence
from typing import Any

from dialogue_gym.acts.transcript import Goal
from dialogue_gym.compiled.records import Array, allocate
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.sets.coded import NO_LANE, link_names
from dialogue_gym.domains.sets.model import DomainSet, qualified, split_slot
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.tasks.goals.given import check_form, encode_each, encode_playable
from dialogue_gym.tasks.journeys.state import LONGEST_ROUTE, MOST_GIVEN_LINKS, GivenJourney


def playable_journeys(domains: DomainSet, codecs: list[Codec], goals: Sequence[Goal | None]) -> Array[GivenJourney]:
    """As `playable_goals`, with a codec for each lane."""
    links = {pair: number for number, pair in enumerate(link_names(domains))}
    by_name, encoded = dict(zip(domains.domains, codecs, strict=True)), allocate(GivenJourney, len(goals))
    encode_each(goals, encoded, lambda goal, given: _encode(by_name, links, goal, given))
    return encoded


def _encode(codecs: dict[str, Codec], links: dict[tuple[str, str], int], goal: Any, given: GivenJourney) -> None:
    """A domain of which the goal says nothing has its part drawn."""
    check_form(goal)
    if isinstance(goal.domains, str) or not isinstance(goal.links, Mapping) or goal.calendar:
        raise InputError("with several domains, it has a tuple of `domains`, a dict of `links` and no calendar")
    spoken_of = [_domain_of(codecs, slot) for slot in (*goal.constraints, *goal.requests, *goal.links)]
    route = list(goal.domains or dict.fromkeys(spoken_of))
    if strange := [name for name in route if name not in list(codecs)]:
        raise unknown("domain", strange[0], codecs)
    if not 1 <= len(set(route)) == len(route) <= LONGEST_ROUTE:
        raise InputError(f"it needs 1 to {LONGEST_ROUTE} domains, each once, and has {', '.join(route) or 'none'}")
    if left_out := [name for name in spoken_of if name not in route]:
        raise InputError(f"it has a slot of {left_out[0]}, which is not among its domains")
    if len(goal.links) > MOST_GIVEN_LINKS:
        raise InputError(f"it has {len(goal.links)} links, but the limit is {MOST_GIVEN_LINKS}")
    for at, (slot, source) in enumerate(goal.links.items()):
        if (slot, str(source)) not in links:
            raise InputError(f"the domains have no link by which {slot} takes its value from {source}")
        if split_slot(source)[0] not in route[: route.index(split_slot(slot)[0])]:
            raise InputError(f"{slot} takes its value from {source}, so that domain has to come first")
        if slot not in goal.constraints:
            raise InputError(f"{slot} needs a value too, for where that of {source} cannot be had")
        given["links"][at] = links[slot, source]
    given["given"], given["length"], given["link_count"], given["route"] = True, len(route), len(goal.links), NO_LANE
    for at, name in enumerate(route):
        given["route"][at], prefix = list(codecs).index(name), qualified(name, "")
        wishes = {slot.removeprefix(prefix): text for slot, text in goal.constraints.items() if slot.startswith(prefix)}
        requests = tuple(slot.removeprefix(prefix) for slot in goal.requests if slot.startswith(prefix))
        try:
            if name in spoken_of:
                encode_playable(codecs[name], Goal(wishes, requests), given["goals"][at])
        except InputError as error:
            raise InputError(f"{name}: {error}") from None


def _domain_of(codecs: dict[str, Codec], slot: Any) -> str:
    name, own = split_slot(str(slot))
    if not own or name not in codecs:
        raise InputError(f"write {slot!r} under its domain, as in {qualified(next(iter(codecs)), 'SLOT')}")
    return name
