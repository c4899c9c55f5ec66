"""From the `user` option to a simulator."""

import math
import os
from collections.abc import Callable, Mapping
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.files import user_path
from dialogue_gym.fitted import Fitted, load_fitted, parse_fitted, read_fitted
from dialogue_gym.users.agenda.profile import HANDCRAFTED, PROFILES, Profile, load_profile
from dialogue_gym.users.agenda.styled import StyledUser
from dialogue_gym.users.agenda.user import AgendaUser
from dialogue_gym.users.bn.network import FITS, Network
from dialogue_gym.users.bn.user import BayesianUser
from dialogue_gym.users.mixed import MixedUser
from dialogue_gym.users.mlp.user import MLPUser
from dialogue_gym.users.mlp.weights import MLP_FITS, Weights
from dialogue_gym.users.simulator import Simulator, as_spoken_of


class _Kind(NamedTuple):
    fits: Path  # the folder of the shipped ones
    parameters: type[BaseModel]
    make: Callable[[Any, Domain, int], Simulator]


_KINDS: dict[Any, _Kind] = {
    "agenda": _Kind(PROFILES, Profile, AgendaUser),
    "bn": _Kind(FITS, Network, BayesianUser),
    "mlp": _Kind(MLP_FITS, Weights, lambda weights, domain, size: MLPUser(weights, domain)),
}
STYLED_SHARE = 0.5  # of the crowd. A prior: callers whom a corpus shows count as much as those whom none does
_VARIED = "-varied"
USERS = (*_KINDS, "mixed", "crowd", *HANDCRAFTED, *(name + _VARIED for name in HANDCRAFTED))


def default_corpus(domain: Domain, in_set: bool = False) -> str:
    """The corpus behind the default simulators: callers state a query's objective first, and a search's last."""
    return "dihana" if domain.traits.objectives_first else "multiwoz" if in_set else "dstc2"


def shipped_file(kind: str, corpus: str) -> Path:
    """Where the package keeps its fit of this kind to this corpus."""
    return _KINDS[kind].fits / f"{corpus}.json"


def load_simulator(user: Any, domain: Domain, size: int, in_set: bool = False) -> Simulator:
    """`user` is one of USERS, a file, a `Fitted`, or a mixture: a mapping of those to weights, or a list of pairs.

    `in_set` says that the domain is one of several.
    """
    return _load(user, as_spoken_of(domain) if in_set else domain, size, default_corpus(domain, in_set))


def _load(user: Any, domain: Domain, size: int, corpus: str) -> Simulator:
    if isinstance(user, Mapping | list):
        return _mixture(list(user.items()) if isinstance(user, Mapping) else user, domain, size, corpus)
    if isinstance(user, Fitted):
        return _kind(user.kind, "this is").make(user.parameters, domain, size)
    if not isinstance(user, str | os.PathLike):
        raise InputError(f"user must be a name, a fitted file, a mapping of weights or a simulator class, not {user!r}")
    if user == "mixed":
        return _mixture([(kind, 1) for kind in _KINDS], domain, size, corpus)
    if user == "crowd":
        styled = StyledUser(_shipped("agenda", corpus).parameters, domain, size)
        return MixedUser([_load("mixed", domain, size, corpus), styled], [1 - STYLED_SHARE, STYLED_SHARE], size)
    if user in _KINDS:
        return _load(_shipped(str(user), corpus), domain, size, corpus)
    if user in USERS:
        name = str(user).removesuffix(_VARIED)
        return AgendaUser(load_profile(name).model_copy(update={"varied": name != user}), domain, size)
    if not (user_path(user).exists() or Path(user).suffix):
        raise unknown("user", user, USERS)
    data = read_fitted(user)
    parameters = _kind(data["kind"], f"{user}: holds").parameters
    return _load(parse_fitted(data, data["kind"], parameters, user), domain, size, corpus)


def _kind(name: str, subject: str) -> _Kind:
    if name not in _KINDS:
        raise InputError(f"{subject} a model of kind {name!r}, but a user is of kind {' or '.join(_KINDS)}")
    return _KINDS[name]


@cache
def _shipped(kind: Any, corpus: str) -> Fitted[Any]:
    return load_fitted(shipped_file(kind, corpus), kind, _KINDS[kind].parameters)


def _mixture(pairs: list[tuple[Any, Any]], domain: Domain, size: int, corpus: str) -> MixedUser:
    for user, weight in pairs:
        name = f"the {user.kind} fit" if isinstance(user, Fitted) else user
        if not isinstance(user, str | os.PathLike | Fitted):
            raise InputError(f"a mixture holds simulators, each a name or a fitted file, not {user!r}")
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise InputError(f"the weight of {name} in a mixture must be a number from 0 up, not {weight!r}")
    loaded = [(_load(user, domain, size, corpus), weight) for user, weight in pairs]
    if not (drawn := [pair for pair in loaded if pair[1]]):
        raise InputError("a mixture needs a simulator with a weight above 0")
    return MixedUser([simulator for simulator, _ in drawn], [weight for _, weight in drawn], size)
