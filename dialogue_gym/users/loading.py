"""From the `user` option to a simulator."""

import os
from pathlib import Path
from typing import Any

from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.users.agenda.profile import HANDCRAFTED, PROFILES, load_profile
from dialogue_gym.users.agenda.user import AgendaUser
from dialogue_gym.users.simulator import Simulator

_VARIED = "-varied"
USERS = ("agenda", *HANDCRAFTED, *(name + _VARIED for name in HANDCRAFTED))


def default_corpus(domain: Domain) -> str:
    """The corpus behind the default simulators: callers state a query's objective first, and a search's last."""
    return "dihana" if domain.task == "query" else "dstc2"


def load_simulator(user: Any, domain: Domain, size: int) -> Simulator:
    """`user` is one of USERS or a file."""
    if not isinstance(user, str | os.PathLike):
        raise InputError(f"user must be a name, a fitted file or a simulator class, not {user!r}")
    if user == "agenda":
        profile = load_profile(PROFILES / f"{default_corpus(domain)}.json")
    elif user in USERS:
        name = str(user).removesuffix(_VARIED)
        profile = load_profile(name).model_copy(update={"varied": name != user})
    elif Path(user).expanduser().exists() or Path(user).suffix:
        profile = load_profile(user)
    else:
        raise unknown("user", user, USERS)
    return AgendaUser(profile, domain, size)
