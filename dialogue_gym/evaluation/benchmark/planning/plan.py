"""From a config to its cells. Mistakes are found here, before any work."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from dialogue_gym.domains.sets.model import DomainSet, one_domain
from dialogue_gym.domains.tables.table import tidy
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import GENERAL_ID
from dialogue_gym.envs.configuration.sources import FITTED_KINDS
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.evaluation.benchmark.job import Job, Lesson, Source, versions
from dialogue_gym.evaluation.benchmark.planning.config import (
    MAX_CELLS,
    AlgorithmEntry,
    Defaults,
    Entry,
    Grid,
    RankBy,
    SystemOptions,
    UserEntry,
    as_plain,
    load_config,
    merged_settings,
)
from dialogue_gym.evaluation.benchmark.planning.sources import Sources, refuse_files
from dialogue_gym.evaluation.benchmark.rates import Rate, as_option, in_order, short
from dialogue_gym.fitted import Strict
from dialogue_gym.policies.learning.domains import for_a_set, network_tie, with_invented
from dialogue_gym.policies.learning.runs.trained_options import options_for
from dialogue_gym.policies.learning.settings import SHAPING, AlgorithmSettings, TrainingSettings, load_settings
from dialogue_gym.reading.validation import validate

FORMAT_VERSION = 3  # version 1 had no `defaults` in its config, and ran with those of the -v0 ids; 3 added `v2`
_GENERAL_NAME = GENERAL_ID.rpartition("-")[0]
_BUDGET = ("steps", "dialogues")
_STAGES = ("error_model", "tracker", "observation", "reward")  # the options that can be the caller's code
_Key = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


class Cell(Strict):
    """A job under the names that the config gave. The fields from `train_user` on belong to a training."""

    key: _Key
    part: str
    domain: str
    policy: str
    baseline: str
    users: list[str]
    error_rates: list[Rate]
    dialogues: int
    test_seed: int
    options: dict[str, Any]
    rank_by: RankBy = "mean"
    true_acts: bool = False  # it is the ceiling of the cells with the same names, and no entrant
    train_user: str | None = None
    train_error_rate: Rate | None = None
    train_domains: list[str] = Field(default=[])
    seed: int | None = None
    settings: dict[str, Any] | None = None
    run: _Key | None = None

    @property
    def task(self) -> str:
        return f"{self.domain} ({self.part})" if self.part else self.domain

    def __str__(self) -> str:
        rate = self.train_error_rate
        trained = "" if rate is None else f" on {self.train_user} at {short(rate)}, seed {self.seed}"
        return f"{self.task}: {self.policy}{trained}{' (ceiling)' * self.true_acts}"


class Plan(Strict):
    """With the cells' files, this is all that the outputs are made from."""

    format: Literal["dialogue-gym benchmark"] = "dialogue-gym benchmark"
    version: int = Field(default=FORMAT_VERSION, ge=1)
    name: str
    note: str
    versions: dict[str, str]
    config: list[dict[str, Any]]  # one a part, with the defaults filled in
    cells: list[Cell]

    @property
    def defaults(self) -> dict[str, Defaults]:
        """By part, the version of the ids that supplied the options which the config left open."""
        return {grid["name"]: grid.get("defaults", "v0") for grid in self.config}


def make_plan(
    source: Path | Mapping[str, Any], algorithms: Any = None, earlier: Plan | None = None
) -> tuple[Plan, dict[str, Job]]:
    """The plan, and the job of each key. Equal cells in two parts share one.

    `algorithms` replaces the config's list. A config that names no `defaults` keeps those of the `earlier` plan.
    """
    path = source if isinstance(source, Path) else Path("config")
    sources = Sources(path.parent)
    config = load_config(source, sources.stand_in)
    grids = config.grids(earlier.defaults if earlier else {})
    for grid in grids:
        if algorithms is not None:
            grid.algorithms = validate(Grid, {"algorithms": as_plain(algorithms, sources.stand_in)}, path).algorithms
    if (count := sum(map(_size, grids))) > MAX_CELLS:
        raise InputError(f"{path}: asks for {count:,} cells, and the limit is {MAX_CELLS:,}")
    try:
        pairs = [pair for grid in grids for pair in _Part(grid, sources).cells()]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    plan = Plan(
        name=tidy(config.name),
        note=tidy(config.note),
        versions=versions() | {"python": platform.python_version()},
        config=[grid.model_dump(mode="json", exclude_none=True) for grid in grids],
        cells=[cell for cell, _ in pairs],
    )
    return plan, {cell.key: job for cell, job in pairs}


def _size(grid: Grid) -> int:
    trainings = len(grid.algorithms) * len(grid.train_users) * len(grid.seeds)
    given = len(grid.baselines) + len(grid.policies)
    return len(grid.domains) * (given + trainings * len(grid.train_error_rates) + grid.ceiling * (given + trainings))


class _Entrant(NamedTuple):
    """A policy that is given, or one training of one."""

    name: str
    options: SystemOptions
    policy: Source | Lesson
    train_user: str | None = None


class _Part:
    """The cells of one grid."""

    def __init__(self, grid: Grid, sources: Sources) -> None:
        self._grid, self._sources, self._env_id = grid, sources, f"{_GENERAL_NAME}-{grid.defaults}"
        self._domains = _named("domain", grid.domains, sources)
        self._train_domains = _named("domain", grid.train_domains, sources)
        self._users = _named("user", grid.users, sources)
        self._train_users = _named("user", grid.train_users, sources)
        self._policies = _named("policy", [*grid.baselines, *grid.policies], sources)
        self._trainings = list(self._make_trainings(in_set=False))
        self._check_names()
        self._check_environments()
        self._check_transfer()

    def cells(self) -> Iterator[tuple[Cell, Job]]:
        """By domain: the given policies, the trainings, and then the ceilings."""
        for domain, (own, _) in self._domains.items():
            in_set = isinstance(self._sources.local("domain", own.use), DomainSet)
            entrants = [
                _Entrant(name, entry.options, source)
                for name, (entry, source) in self._policies.items()
                if domain in (entry.domains or self._domains)
            ] + list(self._make_trainings(in_set))
            yield from (self._cell(domain, entrant, ceiling=False) for entrant in entrants)
            if self._grid.ceiling:  # trainings that differ only in their error rate have the same one
                ceilings = (self._cell(domain, entrant, ceiling=True) for entrant in entrants)
                yield from {(cell.policy, cell.train_user, cell.seed): (cell, job) for cell, job in ceilings}.values()

    def _cell(self, domain: str, entrant: _Entrant, ceiling: bool) -> tuple[Cell, Job]:
        grid, policy = self._grid, entrant.policy
        options = self._options_of(entrant.options)
        tests: dict[str, Any] = grid.model_dump(include={"error_rates", "dialogues", "test_seed"})
        if ceiling:
            options.pop("error_model", None)  # a decoder of words, or the caller's code, may err even at rate 0
            tests["error_rates"] = [0.0]
            policy = replace(policy, error_rate=0.0) if isinstance(policy, Lesson) else policy
        _options(self._env_id, options, self._sources)
        travelling = {name: _stage(name, value, self._sources) for name, value in options.items()}
        users = [source for _, source in self._users.values()]
        job = Job(versions(), self._env_id, self._domains[domain][1], travelling, policy, users, **tests)
        cell = Cell(
            key=job.key,
            part=tidy(grid.name),
            domain=domain,
            policy=entrant.name,
            baseline=next(iter(self._policies)),
            users=list(self._users),
            options=options,
            rank_by=grid.rank_by,
            true_acts=ceiling,
            **tests,
        )
        if isinstance(policy, Lesson):
            cell.train_user, cell.train_error_rate = entrant.train_user, policy.error_rate
            cell.train_domains, cell.seed, cell.run = list(self._train_domains), policy.settings["seed"], job.policy_key
            cell.settings = ({"algo": policy.function.reference} if policy.function else {}) | policy.settings
        return cell, job

    def _options_of(self, own: SystemOptions) -> dict[str, Any]:
        return self._grid.options.model_dump(exclude_none=True) | own.model_dump(exclude_none=True)

    def _make_trainings(self, in_set: bool) -> Iterator[_Entrant]:
        grid, names = self._grid, set()
        domains = [source for _, source in self._train_domains.values()]
        for entry in grid.algorithms:
            default, function, chosen = _algorithm(entry, grid.settings, self._sources)
            if (name := tidy(entry.name or default)) in names:
                raise InputError(f"two algorithms are both called {name!r}; give one another `name`")
            names.add(name)
            teacher = self._sources.find("policy", entry.warm_start)[1] if entry.warm_start else None
            for user, rate, seed in product(self._train_users, grid.train_error_rates, grid.seeds):
                settled = self._settled(chosen, entry, user, in_set)
                settings = settled.model_dump(mode="json", exclude_none=True, exclude={"algo"} if function else None)
                lesson = Lesson(self._train_users[user][1], rate, settings | {"seed": seed}, teacher, function, domains)
                yield _Entrant(name, entry.options, lesson, user)

    def _settled(
        self, settings: AlgorithmSettings, entry: AlgorithmEntry, user: str, in_set: bool
    ) -> AlgorithmSettings:
        """With the defaults that `train` would adapt. It cannot on a worker, where every setting counts as given."""
        if not isinstance(settings, TrainingSettings):
            return settings
        options, given = self._options_of(entry.options), self._grid.settings.keys() | entry.settings.keys()
        settings = for_a_set(settings, given) if in_set else settings
        code = [name for name in _STAGES if self._sources.is_code(options.get(name, ""))]
        if "reward" in code:
            return settings.model_copy(update=dict.fromkeys({"failure_penalty", *SHAPING} - given, 0))
        if code or self._train_users[user][1].is_code or not self._train_domains:
            return settings
        return with_invented(settings, self._trained_in(entry.options), False, given)

    def _trained_in(self, own: SystemOptions) -> list[Options]:
        """The options in each of `train_domains`."""
        options = _options(self._env_id, self._options_of(own), self._sources)
        return [
            replace(options, domain=self._sources.local("domain", entry.use))
            for entry, _ in self._train_domains.values()
        ]

    def _check_names(self) -> None:
        grid = self._grid
        _named("user", [*grid.users, *grid.train_users], self._sources)
        _named("domain", [*grid.domains, *grid.train_domains], self._sources)
        if shared := self._policies.keys() & {training.name for training in self._trainings}:
            raise InputError(f"a policy and an algorithm are both called {min(shared)!r}; give one another `name`")
        for name in (name for entry, _ in self._policies.values() for name in entry.domains):
            if name not in self._domains:
                raise unknown("domain", name, self._domains)
        if grid.baselines[0].domains:
            raise InputError("the first baseline is compared with in every domain, so it takes no `domains`")

    def _check_environments(self) -> None:
        """Build each one that needs none of the caller's code."""
        grid, local = self._grid, self._sources.local
        shared = _options(self._env_id, grid.options.model_dump(exclude_none=True), self._sources)
        shared = replace(shared, error_rate=as_option(in_order(grid.error_rates)[-1]))
        domains = [local("domain", entry.use) for entry, _ in (self._domains | self._train_domains).values()]
        for domain, (entry, source) in product(domains, (self._users | self._train_users).values()):
            if grid.train_domains and one_domain(domain).task != domains[0].task:
                raise InputError(
                    f"train_domains: a policy plays one kind of task, but {domains[0].name} is a {domains[0].task} "
                    f"task and {domain.name} a {domain.task} task"
                )
            if not source.is_code:
                mixture = [(local("user", text), weight) for text, weight in (entry.mix or {}).items()]
                Dialogues(replace(shared, domain=domain, user=mixture or local("user", entry.use)), 1)

    def _check_transfer(self) -> None:
        """A network that is tied to one domain's slots would otherwise be refused only after its training."""
        if not self._train_domains:
            return
        for name, entrant in {training.name: training for training in self._trainings}.items():
            assert isinstance(entrant.policy, Lesson)
            settings = None if entrant.policy.function else load_settings(entrant.policy.settings)
            trained, *others = self._trained_in(entrant.options)
            if not (isinstance(settings, TrainingSettings) and (tie := network_tie(settings.layers, trained, ()))):
                continue
            if others:
                raise InputError(f"train_domains: {name} cannot learn several domains: {tie}")
            for domain, (entry, _) in self._domains.items():
                try:
                    options_for(name, vars(trained), None, {"domain": self._sources.local("domain", entry.use)}, tie)
                except InputError:
                    raise InputError(
                        f"train_domains: {name} cannot play in {domain}, which has other slots: {tie}"
                    ) from None


def _algorithm(
    entry: AlgorithmEntry, shared: dict[str, Any], sources: Sources
) -> tuple[str, Source | None, AlgorithmSettings]:
    """Its default name, the caller's function if it is one, and all its settings."""
    if taken := (shared | entry.settings).keys() & {"seed", "algo"}:
        raise InputError(f"settings: {min(taken)} is set by the lists `seeds` and `algorithms`")
    for name in shared.keys() - TrainingSettings.model_fields.keys():  # also where no algorithm would read it
        raise unknown("setting", name, TrainingSettings.model_fields)
    budget = {name: shared[name] for name in _BUDGET if name in shared}  # all that applies beyond SB3's algorithms
    if not sources.is_code(entry.use):
        if entry.use.endswith(".py"):
            raise InputError(f"{entry.use}: add the name of the training function, as in {entry.use}:train")
        refuse_files(entry.use, entry.files)
        takes_all = isinstance(load_settings(algo=entry.use), TrainingSettings)
        settings = load_settings(merged_settings(shared if takes_all else budget, entry.settings), algo=entry.use)
        return settings.algo, None, settings
    name, function = sources.find("algorithm", entry.use, entry.files)
    if entry.warm_start:
        raise InputError(f"{name}: only a built-in algorithm takes a `warm_start`")
    # Only a worker imports the function, and any other will do for checking its budget.
    return name, function, load_settings(merged_settings(budget, entry.settings), algo=_algorithm)


def _stage(option: str, value: Any, sources: Sources) -> Any:
    """An option's value as it travels: a source where it may name code or a file."""
    if option in FITTED_KINDS or (option in _STAGES and sources.is_code(value)):
        return sources.find(option, value)[1]
    return value


def _options(env_id: str, given: dict[str, Any], sources: Sources) -> Options:
    """The options in this process, which checks them. The caller's code is left out, as only a worker runs it."""
    plain = {name: value for name, value in given.items() if not (name in _STAGES and sources.is_code(value))}
    files = {name: sources.local(name, plain[name]) for name in FITTED_KINDS if name in plain}
    return Options.of(env_id, **plain | files)


def _named(kind: str, entries: Sequence[Entry], sources: Sources) -> dict[str, tuple[Any, Source]]:
    found: dict[str, tuple[Any, Source]] = {}
    for entry in entries:
        if isinstance(entry, UserEntry) and entry.mix:
            default, source = sources.mixture(entry.mix)
        else:
            default, source = sources.find(kind, entry.use, getattr(entry, "files", ()))
        name = tidy(entry.name or default)
        if (first := found.setdefault(name, (entry, source))[0]) != entry:
            raise InputError(f"{first} and {entry} are both called {name!r}; give one another `name`")
    return found
