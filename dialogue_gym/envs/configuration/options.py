"""The options that every interface takes."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from functools import lru_cache
from typing import Any, Self, cast

import numpy as np

from dialogue_gym.acts.coded import MAX_HYPOTHESES
from dialogue_gym.channel.channel import make_recogniser
from dialogue_gym.channel.model import BUILT_IN_ERROR_MODELS, ErrorModel
from dialogue_gym.channel.turns import ErrorRate, checked_error_rate
from dialogue_gym.domains.domain import MAX_PATIENCE, MAX_TURNS, Domain, Patience
from dialogue_gym.domains.loading import BUILT_IN_NAMES
from dialogue_gym.domains.sets.coded import encode_set
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.domains.sets.storing import any_from_data, any_to_data
from dialogue_gym.envs.configuration.registration import GENERAL_ID, NEWEST, preset
from dialogue_gym.envs.configuration.sources import (
    File,
    as_file,
    domain_of,
    domains_of,
    fitted_from_data,
    fitted_of,
    is_fitted_data,
)
from dialogue_gym.errors import InputError, unknown, whole_number
from dialogue_gym.fitted import Fitted
from dialogue_gym.system.side import ACTIONS, OBSERVATIONS
from dialogue_gym.system.trackers import TRACKERS
from dialogue_gym.tasks.prices import SCORINGS
from dialogue_gym.users.loading import USERS

RENDER_MODES = ("ansi", "human", "rgb_array")
_SCENARIOS = {"S1": 1, "S2": 2}
_CHOICES: dict[str, tuple[str | None, ...]] = {
    "observation": (*OBSERVATIONS, "text"),
    "actions": (*ACTIONS, "text"),
    "tracker": TRACKERS,
    "reward": ("forfeit", "score"),
    "attention": ("fitted", "perfect"),
    "scoring": tuple(SCORINGS),
    "scenario": (None, *_SCENARIOS),
    "render_mode": (None, *RENDER_MODES),
}
_BUILT_IN_MODELS = {"user": USERS, "error_model": BUILT_IN_ERROR_MODELS, "tracker": TRACKERS}


class UnknownOption(InputError, TypeError):
    """Python's own wording and class for a wrong keyword, which libraries look for when they try one out."""


@dataclass(frozen=True)
class Options:
    """A path becomes a `File`, which is read once: copies by `replace` or `Options.of(**vars(options))` share it."""

    domain: Any = "towninfo"
    user: Any = NEWEST["user"]
    error_rate: ErrorRate = NEWEST["error_rate"]
    error_model: Any = NEWEST["error_model"]
    n_best: int = 3
    observation: Any = "belief"
    actions: str = "summary"
    tracker: Any = "focus"
    reward: Any = "forfeit"
    max_turns: int | None = None  # the domain's own
    attention: str = NEWEST["attention"]
    patience: int | Patience | str | None = NEWEST["patience"]  # None is the domain's points
    scoring: str = NEWEST["scoring"]
    open_slots: bool = NEWEST["open_slots"]  # any slot that is not required may be left out of a goal
    interface: int = NEWEST["interface"]  # 2 adds `describe`, a wider mask, and features of the belief
    scenario: str | None = None
    reveal: bool = False
    render_mode: str | None = None

    @classmethod
    def of(cls, env_id: str = GENERAL_ID, /, **given: Any) -> Self:
        """The options of an id, with `given` on top."""
        names = [field.name for field in fields(cls)]
        for name in given:
            if name not in names:
                raise UnknownOption(f"got an unexpected keyword argument {name!r}: {unknown('option', name, names)}")
        return cls(**preset(env_id) | given)

    def __post_init__(self) -> None:
        values = vars(self)  # writable, though the class is frozen
        values["domain"] = _domain_source(self.domain)
        for name in _BUILT_IN_MODELS:
            values[name] = _model_source(name, values[name])
        values["error_rate"], values["patience"] = checked_error_rate(self.error_rate), _patience(self.patience)
        for name, choices in _CHOICES.items():
            if not _is_more_than_a_name(name, values[name]) and values[name] not in choices:
                raise unknown(name, values[name], filter(None, choices))
        for name in ("open_slots", "reveal"):
            if values[name] not in (True, False):
                raise InputError(f"{name} must be True or False, not {values[name]!r}")
        whole_number("interface", self.interface, 1, 2)
        whole_number("n_best", self.n_best, 1, MAX_HYPOTHESES)
        if self.max_turns is not None:
            whole_number("max_turns", self.max_turns, 1, MAX_TURNS)

    @property
    def has_text(self) -> bool:
        """Whether observations or actions are text."""
        return "text" in (self.observation, self.actions)

    @property
    def has_several_domains(self) -> bool:
        """Whether one dialogue can move between domains."""
        return isinstance(self.load_domains(), DomainSet)

    def refuse_text(self, who: str) -> None:
        """For those who take only numbers."""
        if self.has_text:
            raise InputError(f"{who} cannot take text as observations or actions; gym.make and evaluate can")

    def load_domain(self) -> Domain:
        """The domain, with the options that override its settings."""
        source = self.domain if isinstance(self.domain, Domain) else domain_of(self.domain)
        points = None if isinstance(self.patience, str) else self.patience
        return _playable(source, isinstance(self.domain, Domain), self.max_turns, points, self.scenario)

    def load_domains(self) -> Domain | DomainSet:
        """The same for those who can also take several."""
        is_given = isinstance(self.domain, Domain | DomainSet)
        source = self.domain if is_given else domains_of(self.domain)
        if isinstance(source, Domain):
            return self.load_domain()
        if self.scenario:
            raise InputError(f"{source.name!r} has several domains, and scenarios belong to a single query task")
        points = None if isinstance(self.patience, str) else self.patience
        return _playable_set(source, is_given, self.max_turns, points)

    def forms(self) -> dict[str, Any]:
        """Those that shape the system side."""
        shapes = {name: getattr(self, name) for name in ("observation", "actions", "interface")}
        return shapes | {"tracker": self.load_tracker()}

    def load_user(self) -> Any:
        """A name, a `Fitted` or the caller's class. A mixture is a list of pairs, each a simulator and its weight."""
        if isinstance(self.user, Mapping | list):
            pairs = self.user.items() if isinstance(self.user, Mapping) else self.user
            return [(fitted_of("user", one), weight) for one, weight in pairs]
        return fitted_of("user", self.user)

    def load_error_model(self) -> Any:
        """None, a name, a `Fitted`, an `ErrorModel` or the caller's code."""
        return fitted_of("error_model", self.error_model)

    def load_tracker(self) -> Any:
        """A name, a `Fitted` or the caller's code."""
        return fitted_of("tracker", self.tracker)

    def mean_error_rate(self) -> float:
        """The error rate as one number: the middle of a range, and the error model's own for None."""
        if self.error_rate is None:
            found = self.load_domains()
            heard = encode_set(found)[0] if isinstance(found, DomainSet) else found
            return make_recogniser(heard, self.load_error_model(), 1).own_rate
        return float(np.mean(self.error_rate))

    def to_data(self) -> dict[str, Any]:
        """As JSON holds them, with the content of each file in place of its path. The caller's code stays as it is."""
        models = {"user": self.load_user(), "error_model": self.load_error_model(), "tracker": self.load_tracker()}
        domain = domains_of(self.domain) if isinstance(self.domain, File) else self.domain
        return {name: _to_data(value) for name, value in (vars(self) | models | {"domain": domain}).items()}


def _is_more_than_a_name(option: str, value: Any) -> bool:
    own_code = option in ("observation", "tracker", "reward") and callable(value)
    return own_code or (option == "tracker" and isinstance(value, File | Fitted))


def _domain_source(given: Any) -> Any:
    return any_from_data(given, "domain") if isinstance(given, dict) else as_file(given, BUILT_IN_NAMES)


def _model_source(option: str, given: Any) -> Any:
    if is_fitted_data(given):
        return fitted_from_data(option, given)
    if option == "user" and isinstance(given, Mapping):
        return {as_file(one, USERS): weight for one, weight in given.items()}
    if option == "user" and isinstance(given, list | tuple):
        if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in given):
            raise InputError('a mixture of users is written as {"agenda": 2, "bn": 1}, or as a list of such pairs')
        return [(_model_source(option, one), weight) for one, weight in given]
    return as_file(given, _BUILT_IN_MODELS[option])


def _patience(given: Any) -> int | Patience | str | None:
    """A mapping is how `EnvSpec.to_json` writes a `Patience`."""
    if isinstance(given, str):
        if given != "fitted":
            raise InputError(f'patience must be a whole number, a Patience or "fitted", not {given!r}')
        return given
    if isinstance(given, Mapping):
        names = [field.name for field in fields(Patience)]
        if strange := [name for name in given if name not in names]:
            raise unknown("field of patience", strange[0], names)
        given = Patience(**given)
    if isinstance(given, Patience):
        least = {"points": 1}
        points = {n: whole_number(f"patience.{n}", v, least.get(n, 0), MAX_PATIENCE) for n, v in vars(given).items()}
        return Patience(**points)
    return None if given is None else whole_number("patience", given, 1, MAX_PATIENCE)


@lru_cache(maxsize=8)
def _playable(
    domain: Domain, unchecked: bool, max_turns: int | None, patience: int | Patience | None, scenario: str | None
) -> Domain:
    """Remembered, so that the same options give the same object, and a large domain is checked and indexed once."""
    domain = domain_of(domain) if unchecked else domain
    if not any(slot.constraint and slot.values for slot in domain.slots):
        raise InputError(f"the domain {domain.name!r} has no constraint slot with values, so there is nothing to ask")
    if not domain.has_entities:
        raise InputError(f"the domain {domain.name!r} has no database, so no dialogue can be simulated in it")
    changes: dict[str, Any] = {} if max_turns is None else {"max_turns": int(max_turns)}
    if isinstance(patience, Patience):
        changes["patience"] = patience
    elif patience is not None:
        changes["patience"] = replace(domain.patience, points=patience)
    if scenario:
        if not domain.traits.objectives_first:
            raise InputError(f"scenarios belong to query tasks, and {domain.name!r} is a {domain.task} task")
        changes["goals"] = replace(domain.goals, requests=(_SCENARIOS[scenario],) * 2)
    return replace(domain, **changes) if changes else domain


@lru_cache(maxsize=8)
def _playable_set(
    domains: DomainSet, unchecked: bool, max_turns: int | None, patience: int | Patience | None
) -> DomainSet:
    """The turn limit is that of the whole dialogue, and points of patience are for each domain."""
    domains = cast(DomainSet, domains_of(domains)) if unchecked else domains
    limit = int(max_turns or domains.max_turns)
    members = {name: _playable(domain, False, limit, patience, None) for name, domain in domains.domains.items()}
    return replace(domains, domains=members, max_turns=limit)


def _to_data(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_to_data(part) for part in value]
    if isinstance(value, Domain | DomainSet):
        return any_to_data(value)
    if isinstance(value, Patience):
        return asdict(value)
    if isinstance(value, ErrorModel):
        value = Fitted(kind="errors", parameters=value)
    if isinstance(value, Fitted):
        return json.loads(json.dumps(value.model_dump(by_alias=True), default=lambda number: number.tolist()))
    return value.item() if isinstance(value, np.generic) else value
