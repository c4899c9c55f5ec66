"""A benchmark's config file."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, model_validator

from dialogue_gym.envs.configuration.registration import VERSIONS
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark.rates import Rate, middle
from dialogue_gym.fitted import Strict
from dialogue_gym.reading.validation import refuse_newer, validate
from dialogue_gym.reading.yaml_files import read_yaml

FORMAT_VERSION = 3
# By version, the newest ids when it was written. Version 1 had no `defaults`.
_NEWEST_DEFAULTS: dict[int, "Defaults"] = {1: "v0", 2: "v1", 3: "v2"}
MAX_CELLS = 10_000
MAX_DIALOGUES = 1_000_000
_MAX_LISTED = 100

Item = TypeVar("Item")
Defaults = Literal["v0", "v1", "v2"]
RankBy = Literal["mean", "worst_user", "worst_test"]


def _listed(given: Any) -> Any:
    return [] if given is None else given if isinstance(given, list) else [given]


def _distinct(items: list[Item]) -> list[Item]:
    for place, item in enumerate(items):
        if item in items[:place]:
            raise ValueError(f"{item} is listed twice")
    return items


def _counted(given: Any) -> Any:
    if isinstance(given, list):
        return given
    if not (str(given).isdecimal() and len(str(given)) < 9 and 1 <= int(given) <= _MAX_LISTED):
        raise ValueError(f"give a number of seeds from 1 to {_MAX_LISTED}, or a list such as [0, 1, 2]")
    return list(range(int(given)))


def _weighted(given: Any) -> Any:
    if isinstance(given, dict):
        return given
    if not all(item and isinstance(item, str) for item in _listed(given)):
        raise ValueError("give names, as in [agenda, bn], or names with weights, as in {agenda: 3, bn: 1}")
    return dict.fromkeys(_distinct(_listed(given)), 1)


# One item stands for a list of one.
Several = Annotated[list[Item], Field(max_length=_MAX_LISTED), BeforeValidator(_listed), AfterValidator(_distinct)]


class SystemOptions(Strict):
    """The options in which one policy may differ from another."""

    n_best: int | None = None
    observation: str | None = None
    actions: str | None = None
    interface: int | None = None
    tracker: str | None = None
    reward: str | None = None


class SharedOptions(SystemOptions):
    """Those added here define the task, so they are the same for all policies."""

    error_model: str | None = None
    max_turns: int | None = None
    attention: str | None = None
    patience: int | Literal["fitted"] | None = None
    scoring: str | None = None
    open_slots: bool | None = None
    scenario: str | None = None


TASK_OPTIONS = tuple(name for name in SharedOptions.model_fields if name not in SystemOptions.model_fields)


class Entry(Strict):
    """A line of a list. Plain text stands for `use`."""

    use: str = Field(min_length=1)
    name: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"use": given} if isinstance(given, str) else given

    def __str__(self) -> str:
        return self.use


class CodeEntry(Entry):
    """One that may be the caller's code."""

    files: Several[str] = Field(default=[])  # that the caller's code reads


class UserEntry(CodeEntry):
    """A simulator. With `mix` in place of `use`, each dialogue draws one of several, by weight."""

    use: str = ""
    mix: Annotated[dict[str, PositiveFloat], BeforeValidator(_weighted), Field(max_length=_MAX_LISTED)] | None = None

    @model_validator(mode="after")
    def _is_one_or_a_mixture(self) -> Self:
        if bool(self.use) == bool(self.mix) or (self.mix and self.files):
            raise ValueError("give either `use`, with any `files`, or `mix`, as in {mix: [agenda, bn]}")
        return self

    def __str__(self) -> str:
        return self.use or "+".join(self.mix or ())


class PolicyEntry(CodeEntry):
    """A policy that is tested as it is."""

    options: SystemOptions = SystemOptions()
    domains: Several[str] = Field(default=[])  # the only ones that it runs in


class AlgorithmEntry(CodeEntry):
    """A built-in algorithm, or the caller's training function."""

    options: SystemOptions = SystemOptions()
    settings: dict[str, Any] = Field(default={})
    warm_start: str | None = None


class Grid(Strict):
    """Everything that is trained in a domain is tested against all its users and error rates."""

    name: str = ""
    domains: Several[Entry] = Field(default=[Entry(use="towninfo")], min_length=1)
    users: Several[UserEntry] = Field(default=[], min_length=1)  # by default, the user of the ids in `defaults`
    error_rates: Several[Rate] = Field(default=[0.15], min_length=1)
    dialogues: int = Field(default=10_000, ge=2, le=MAX_DIALOGUES)
    test_seed: int = Field(default=0, ge=0, lt=2**32)
    defaults: Defaults | None = None  # the version of the ids that supplies the options not given
    options: SharedOptions = SharedOptions()
    baselines: Several[PolicyEntry] = Field(
        default=[PolicyEntry(use=name) for name in ("handcrafted", "wizard", "random")], min_length=1
    )
    policies: Several[PolicyEntry] = Field(default=[])
    algorithms: Several[AlgorithmEntry] = Field(default=[AlgorithmEntry(use="maskable_ppo")])
    train_users: Several[UserEntry] = Field(default=[])
    train_error_rates: Several[Rate] = Field(default=[])
    train_domains: Several[Entry] = Field(default=[])  # all in one training; without any, each domain has its own
    seeds: Annotated[Several[NonNegativeInt], BeforeValidator(_counted)] = Field(default=[0, 1, 2], min_length=1)
    settings: dict[str, Any] = Field(default={})
    ceiling: bool = False  # whether each policy is also trained and tested with the true acts
    rank_by: RankBy = "mean"

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A field with nothing after it, as when its lines are commented out, is empty."""
        blank: dict[str, Any] = {
            "name": "",
            "note": "",
            "options": {},
            "settings": {},
            "ceiling": False,
            "rank_by": "mean",
        }
        blank["parts"] = []
        if not isinstance(given, dict):
            return given
        return {name: blank.get(name) if value is None else value for name, value in given.items()}

    def completed(self, defaults: Defaults) -> "Grid":
        """With the defaults that depend on other fields. `defaults` stands where the grid names none."""
        grid = self.model_copy(update={"defaults": self.defaults or defaults})
        grid.users = self.users or [UserEntry(use=VERSIONS[self.defaults or defaults]["user"])]
        grid.train_users = self.train_users or grid.users
        grid.train_error_rates = self.train_error_rates or [middle(self.error_rates)]
        return grid


class Config(Grid):
    """The top level of the file."""

    version: int = Field(default=FORMAT_VERSION, ge=1)
    note: str = ""
    parts: list[Grid] = Field(default=[], max_length=_MAX_LISTED)

    def grids(self, kept: Mapping[str, Defaults]) -> list[Grid]:
        """Each part is the top level with its own fields on top. Options and settings are merged one by one.

        `kept` has, by part, the `defaults` that the benchmark began with, if it is run again in its folder.
        """
        usual = min(kept.values(), default=_NEWEST_DEFAULTS[self.version])
        top = self.model_dump(include=set(Grid.model_fields) - {"name"}, exclude_unset=True)
        grids = []
        for part in self.parts or [Grid()]:
            own = part.model_dump(exclude_unset=True)
            merged = {
                "options": top.get("options", {}) | own.get("options", {}),
                "settings": merged_settings(self.settings, part.settings),
            }
            grids.append(Grid.model_validate(top | own | merged).completed(kept.get(part.name, usual)))
        return grids


def merged_settings(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A budget in dialogues overrules one in steps, so a shared one must give way to steps of one's own."""
    return {name: value for name, value in shared.items() if not (name == "dialogues" and "steps" in own)} | own


def load_config(source: Path | Mapping[str, Any], stand_in: Callable[[Any], str]) -> Config:
    """Read a file, or take its content as a mapping. `stand_in` gives the text that replaces a Python object."""
    path = source if isinstance(source, Path) else Path("config")
    data = read_yaml(source) if isinstance(source, Path) else as_plain(source, stand_in)
    refuse_newer(data, FORMAT_VERSION, path)
    config = validate(Config, data, path)
    if config.version == 1 and not config.defaults:
        config.defaults = "v0"
    names = [part.name for part in config.parts]
    if "" in names or len(set(names)) < len(names):
        raise InputError(f"{path}: parts: give each part a name of its own")
    return config.model_copy(update={"name": config.name or path.stem})


def as_plain(given: Any, stand_in: Callable[[Any], str]) -> Any:
    """What a YAML file would hold in its place."""
    if isinstance(given, Mapping):
        return {name: as_plain(value, stand_in) for name, value in given.items()}
    if isinstance(given, list | tuple | range):
        return [as_plain(item, stand_in) for item in given]
    if isinstance(given, np.ndarray | np.generic):
        return given.tolist()
    if isinstance(given, os.PathLike):
        return os.fspath(given)
    return given if isinstance(given, str | int | float | None) else stand_in(given)
