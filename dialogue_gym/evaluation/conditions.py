"""What a score or a corpus was obtained under, as data and in words."""

import os
from collections.abc import Mapping
from typing import Any

from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.tables.table import tidy
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.fitted import Fitted


def conditions(options: Options) -> dict[str, Any]:
    """The domain, user, errors and scoring, as JSON can hold them. `patience` is "fitted" or a number of points."""
    domain = options.load_domains()
    first = domain if isinstance(domain, Domain) else next(iter(domain.domains.values()))
    return {
        "domain": domain.name,
        "user": _name(options.user),
        "attention": options.attention,
        "patience": "fitted" if options.patience == "fitted" else first.patience.points,
        "error_model": _name(options.error_model or "dstc2"),
        "error_rate": options.error_rate,
        "scoring": options.scoring,
    }


def describe(options: Options) -> str:
    """The conditions in one line."""
    domain, user, attention, patience, errors, rate, scoring = conditions(options).values()
    if rate is None:
        noise = "its own rate"
    else:
        noise = "error rate " + " to ".join(f"{end:g}" for end in (rate if isinstance(rate, tuple | list) else [rate]))
    caller = f"user {user}, attention {attention}, patience {patience}"
    return tidy(f"{domain}, {caller}, error model {errors} at {noise}, scoring {scoring}")


def _name(user: Any) -> str:
    if isinstance(user, Mapping | list):
        pairs = user.items() if isinstance(user, Mapping) else user
        return " + ".join(f"{weight:g} {_name(one)}" for one, weight in pairs)
    if isinstance(user, Fitted):
        return user.kind + (f" fitted on {user.corpus.name}" if user.corpus else "")
    return os.fspath(user) if isinstance(user, str | os.PathLike) else getattr(user, "__name__", type(user).__name__)
