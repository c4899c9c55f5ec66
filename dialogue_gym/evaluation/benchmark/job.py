"""What travels to a worker and back. It is plain data, so no file system need be shared."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dialogue_gym.evaluation.benchmark.rates import Rate
from dialogue_gym.files import writing
from dialogue_gym.reading.text import check_file

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = ("dialogue-gym", "gymnasium", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch")
# No cell runs the rest of `cli` and `evaluation`, and the packaged training settings are in each key already.
_IGNORED = ("cli/", "evaluation/", "policies/learning/defaults/")
_RUN_BY_CELLS = ("scores.py", "corrections.py", "benchmark/cell.py", "benchmark/rates.py", "benchmark/scorecard.py")

Files = dict[str, bytes]  # by relative path


@dataclass(frozen=True)
class Source:
    """A built-in name, the path of one of `files`, or where `is_code`, `module:name` or a pickled object."""

    reference: str
    files: Files = field(default_factory=dict)
    is_code: bool = False
    digest: str = ""  # of all that it stands for
    pickled: bytes = b""  # it goes to the workers only, and never into the benchmark's folder
    mixture: list[tuple[str, float]] = field(default_factory=list)  # simulators' references, with their weights


@dataclass(frozen=True)
class Lesson:
    """How a cell's policy is trained."""

    user: Source
    error_rate: Rate
    settings: dict[str, Any]
    warm_start: Source | None
    function: Source | None  # the caller's algorithm
    domains: list[Source]  # none where it trains in the domain that it is tested in

    @property
    def sources(self) -> list[Source]:
        """All that the training needs from the caller."""
        return [each for each in (self.user, self.warm_start, self.function, *self.domains) if each]


@dataclass(frozen=True)
class Job:
    """One cell: a policy, given or to be trained, and its tests. `run` is its run folder, if that exists already."""

    versions: dict[str, str]
    env_id: str  # supplies the options that are not given
    domain: Source
    options: dict[str, Any]  # a file or code among them is a Source
    policy: Source | Lesson
    users: list[Source]
    error_rates: list[Rate]
    dialogues: int
    test_seed: int
    run: Files = field(default_factory=dict)

    @property
    def sources(self) -> list[Source]:
        """All that the cell needs from the caller."""
        parts = self.policy.sources if isinstance(self.policy, Lesson) else [self.policy]
        return [each for each in (self.domain, *self.options.values(), *self.users, *parts) if isinstance(each, Source)]

    @property
    def policy_key(self) -> str:
        """Covers all that decides the policy, so other tests of it need no new training."""
        trains_elsewhere = isinstance(self.policy, Lesson) and self.policy.domains
        return _key(self.versions, self.env_id, None if trains_elsewhere else self.domain, self.options, self.policy)

    @property
    def key(self) -> str:
        """Covers all that decides the cell's figures."""
        return _key(self.policy_key, self.domain, self.users, self.error_rates, self.dialogues, self.test_seed)


@dataclass(frozen=True)
class Delivery:
    """A cell's file, or else an error. `run` is a newly trained run folder, which is kept even if a test failed."""

    scorecard: bytes = b""
    run: Files = field(default_factory=dict)
    error: str = ""
    traceback: str = ""


def digest(files: Files) -> str:
    """A short hash of the names and the content."""
    return _key({name: hashlib.sha256(content).hexdigest() for name, content in files.items()})


def read_folder(folder: Path) -> Files:
    """The files directly in it, hidden ones aside."""
    visible = (file for file in folder.iterdir() if file.is_file() and file.name[0] != ".")
    return {file.name: check_file(file).read_bytes() for file in visible}


def write_files(folder: Path, files: Files) -> None:
    """Make any folders that they need."""
    for name, content in files.items():
        with writing((folder / name).absolute()):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


@cache
def versions() -> dict[str, str]:
    """All the code that decides a cell's figures. `behaviour` changes with this package's sources and fitted files."""
    found = {name: version(name).partition("+")[0] for name in _LIBRARIES}  # "+cpu" names a build, not a version
    return found | {"behaviour": behaviour(_PACKAGE)}


def behaviour(package: Path) -> str:
    """A hash of the package's files that a cell can run or read."""
    files = {}
    for file in package.rglob("*"):
        name = file.relative_to(package).as_posix()
        runs = not name.startswith(_IGNORED) or name.removeprefix("evaluation/") in _RUN_BY_CELLS
        if runs and file.suffix in (".py", ".json", ".yaml", ".csv"):
            files[name] = file.read_text(encoding="utf-8").encode()  # the same whatever the line endings
        elif runs and file.suffix == ".npz":
            files[name] = file.read_bytes()
    return digest(files)


def _key(*parts: Any) -> str:
    def plain(part: Source | Lesson) -> Any:
        return (part.reference, part.digest) if isinstance(part, Source) else vars(part)

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=plain).encode()).hexdigest()[:16]
