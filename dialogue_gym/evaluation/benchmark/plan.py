"""From a config to its cells. Mistakes are found here, before any work."""

import platform
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from dialogue_gym.domains.table import tidy
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.envs.options import Options, domain_of
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.evaluation.benchmark.config import MAX_CELLS, Entry, Grid, SystemOptions, load_config
from dialogue_gym.evaluation.benchmark.job import Job, Lesson, Source, versions
from dialogue_gym.evaluation.benchmark.sources import Sources
from dialogue_gym.fitted import Strict
from dialogue_gym.policies.learning.settings import load_settings

FORMAT_VERSION = 1
_Key = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


class Cell(Strict):
    """A job under the names that the config gave. The fields from `train_user` on belong to a training."""

    key: _Key
    part: str
    domain: str
    policy: str
    baseline: str
    users: list[str]
    error_rates: list[float]
    dialogues: int
    test_seed: int
    options: dict[str, Any]
    train_user: str | None = None
    train_error_rate: float | None = None
    seed: int | None = None
    settings: dict[str, Any] | None = None
    run: _Key | None = None

    def __str__(self) -> str:
        trained = f" on {self.train_user} at {self.train_error_rate:g}, seed {self.seed}" if self.run else ""
        return f"{self.part} {self.domain}: {self.policy}{trained}".lstrip()


class Plan(Strict):
    """With the cells' files, this is all that the outputs are made from."""

    format: Literal["dialogue-gym benchmark"] = "dialogue-gym benchmark"
    version: int = Field(default=FORMAT_VERSION, ge=1)
    name: str
    note: str
    versions: dict[str, str]
    config: list[dict[str, Any]]  # one a part, with the defaults filled in
    cells: list[Cell]


def make_plan(path: Path) -> tuple[Plan, dict[str, Job]]:
    """The plan, and the job of each key. Equal cells in two parts share one."""
    config, sources = load_config(path), Sources(path.parent)
    grids = config.grids()
    if (count := sum(map(_size, grids))) > MAX_CELLS:
        raise InputError(f"{path}: asks for {count:,} cells, and the limit is {MAX_CELLS:,}")
    try:
        pairs = [pair for grid in grids for pair in _cells(grid, sources)]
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
    trainings = len(grid.algorithms) * len(grid.train_users) * len(grid.train_error_rates) * len(grid.seeds)
    return len(grid.domains) * (len(grid.baselines) + len(grid.policies) + trainings)


def _cells(grid: Grid, sources: Sources) -> Iterator[tuple[Cell, Job]]:
    domains, users = _named("domain", grid.domains, sources), _named("user", grid.users, sources)
    policies = _named("policy", [*grid.baselines, *grid.policies], sources)
    lessons = list(_lessons(grid, sources))
    train_users = _named("user", grid.train_users, sources)
    _named("user", [*grid.users, *grid.train_users], sources)
    if shared := policies.keys() & {name for name, *_ in lessons}:
        raise InputError(f"a policy and an algorithm are both called {min(shared)!r}; give one another `name`")
    for name in (name for entry, _ in policies.values() for name in entry.domains if name not in domains):
        raise unknown("domain", name, domains)
    if grid.baselines[0].domains:
        raise InputError("the first baseline is compared with in every domain, so it takes no `domains`")
    error_model = sources.find("error model", grid.options.error_model)[1] if grid.options.error_model else None
    tests: dict[str, Any] = grid.model_dump(include={"error_rates", "dialogues", "test_seed"})

    def pair(domain: str, name: str, own: SystemOptions, policy: Source | Lesson, **more: Any) -> tuple[Cell, Job]:
        options = grid.options.model_dump(exclude_none=True) | own.model_dump(exclude_none=True)
        plain = {name: value for name, value in options.items() if name != "error_model"}
        Options.of(**plain)
        job = Job(versions(), domains[domain][1], error_model, plain, policy, [u for _, u in users.values()], **tests)
        if isinstance(policy, Lesson):
            more |= {"train_error_rate": policy.error_rate, "settings": policy.settings, "run": job.policy_key}
            more["seed"] = policy.settings["seed"]
        more |= {"part": tidy(grid.name), "domain": domain, "policy": name, "baseline": next(iter(policies))}
        return Cell(key=job.key, users=list(users), options=options, **tests, **more), job

    for domain, (domain_entry, _) in domains.items():
        _try_out(
            grid, domain_entry, [entry for entry, user in (users | train_users).values() if not user.is_code], sources
        )
        for name, (entry, source) in policies.items():
            if domain in (entry.domains or domains):
                yield pair(domain, name, entry.options, source)
        for name, own, train_user, lesson in lessons:
            yield pair(domain, name, own, lesson, train_user=train_user)


def _lessons(grid: Grid, sources: Sources) -> Iterator[tuple[str, SystemOptions, str, Lesson]]:
    users, names = _named("user", grid.train_users, sources), set()
    for entry in grid.algorithms:
        given = grid.settings | ({"dialogues": None} if "steps" in entry.settings else {}) | entry.settings
        if taken := given.keys() & {"seed", "algo"}:
            raise InputError(f"settings: {min(taken)} is set by the lists `seeds` and `algorithms`")
        settings = load_settings(given, algo=entry.use)
        if (name := tidy(entry.name or settings.algo)) in names:
            raise InputError(f"two algorithms are both called {name!r}; give one another `name`")
        names.add(name)
        teacher = sources.find("policy", entry.warm_start)[1] if entry.warm_start else None
        for (user, (_, source)), rate, seed in product(users.items(), grid.train_error_rates, grid.seeds):
            plain = settings.model_dump(mode="json", exclude_none=True) | {"seed": seed}
            yield name, entry.options, user, Lesson(source, rate, plain, teacher)


def _named(kind: str, entries: Sequence[Entry], sources: Sources) -> dict[str, tuple[Any, Source]]:
    found: dict[str, tuple[Any, Source]] = {}
    for entry in entries:
        default, source = sources.find(kind, entry.use, getattr(entry, "files", ()))
        name = tidy(entry.name or default)
        if (first := found.setdefault(name, (entry, source))[0]) != entry:
            raise InputError(f"{first.use} and {entry.use} are both called {name!r}; give one another `name`")
    return found


def _try_out(grid: Grid, domain: Entry, users: list[Entry], sources: Sources) -> None:
    """Build each environment that needs none of the caller's code."""
    options = grid.options.model_dump(exclude_none=True) | {"domain": domain_of(sources.locate("domain", domain.use))}
    if grid.options.error_model:
        options["error_model"] = sources.locate("error model", grid.options.error_model)
    for user in users:
        Dialogues(Options.of(**options, user=sources.locate("user", user.use), error_rate=max(grid.error_rates)), 1)
