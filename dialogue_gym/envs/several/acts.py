"""Acts as text, to and from the user side of one dialogue with several domains."""

from collections.abc import Mapping
from functools import lru_cache

from dialogue_gym.acts.act import Act
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.sets.acts import WHICH_DOMAIN, by_domain, under
from dialogue_gym.domains.sets.coded import NO_LANE, WHICH_LANE
from dialogue_gym.domains.sets.model import DomainSet, qualified, split_slot
from dialogue_gym.envs.several.users import RoutedUsers
from dialogue_gym.errors import InputError


def store_system_act(users: RoutedUsers, act: str | Act) -> None:
    """Fill `system_acts` and `topics`."""
    topic, plain = _in_one_lane(users.domain, act if isinstance(act, str) else Act.parse(act))
    store((users.lanes[topic].codec if topic >= 0 else users.codec).encode(plain, False), users.system_acts[0])
    users.topics[0] = topic


def user_act(users: RoutedUsers) -> Act:
    """What the user has just said, with each slot under its domain."""
    return under(list(users.domain.domains)[users.journeys["lane"][0]], users.codec.decode(users.acts[0], True))


def lane_booking(users: RoutedUsers, details: Mapping[str, str]) -> tuple[Codec, Mapping[str, str]]:
    """The codec of the domain that the details are under, and the details without its name."""
    names = list(users.domain.domains)
    found = {split_slot(str(slot))[0] for slot in details} if isinstance(details, Mapping) else set()
    if len(found) != 1 or not found <= set(names):
        raise InputError(f"a booking's details are a dict of one domain's slots, such as {qualified(names[0], 'SLOT')}")
    return users.lanes[names.index(found.pop())].codec, {split_slot(slot)[1]: value for slot, value in details.items()}


@lru_cache(maxsize=4096)
def _in_one_lane(domains: DomainSet, act: str | Act) -> tuple[int, Act]:
    """What the act is about, and the act with plain slots."""
    parts, names = by_domain(domains, Act.parse(act)), list(domains.domains)
    others = parts.pop(None, Act())
    with_slots = Act(item for item in others if item.slot or item.value)
    if len(parts) > 1:
        raise InputError(f"a system turn covers one domain, and this one speaks of {' and '.join(map(str, parts))}")
    if with_slots.items and (parts or with_slots != WHICH_DOMAIN):
        example = qualified(names[0], "SLOT")
        raise InputError(f"write each slot of {with_slots} under its domain, as in {example}, or only request(domain)")
    if not parts:
        return WHICH_LANE if with_slots.items else NO_LANE, others
    ((name, plain),) = parts.items()
    return names.index(str(name)), Act([*plain, *others])
