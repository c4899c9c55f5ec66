"""The folder in which a training run is kept. Reading it executes nothing from it."""

import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from pickle import UnpicklingError
from typing import Annotated, Any, Literal, Self

import torch
from pydantic import Field
from pydantic_core import from_json

from dialogue_gym.channel.model import BUILT_IN_ERROR_MODELS, ErrorModel
from dialogue_gym.domains.domain import Patience
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.storing import domain_to_data, save_domain
from dialogue_gym.envs.options import Options, domain_of
from dialogue_gym.errors import InputError
from dialogue_gym.files import atomic_path, write_text
from dialogue_gym.fitted import Fitted, Strict, save_fitted
from dialogue_gym.policies.learning.curve import Point
from dialogue_gym.policies.learning.model_policy import ModelPolicy
from dialogue_gym.policies.learning.models import build_network
from dialogue_gym.policies.learning.settings import Settings, load_settings
from dialogue_gym.policies.learning.trained_options import system_side
from dialogue_gym.safe_yaml import check_file, read_text, validate
from dialogue_gym.users.loading import USERS

FORMAT_VERSION = 1
RECORD, DOMAIN, CHECKPOINT = "run.json", "domain.json", "checkpoint.pt"
_NAMES = {"user": USERS, "error_model": (None, *BUILT_IN_ERROR_MODELS)}  # any other value is copied into the folder


class RunRecord(Strict):
    """What is fixed when a run begins."""

    format: Literal["dialogue-gym run"] = "dialogue-gym run"
    version: int = Field(default=FORMAT_VERSION, ge=1)
    settings: Settings
    options: dict[str, Patience | str | int | float | None]
    own_user: str | None = None  # the name of the caller's simulator class, which is never imported from here
    warm_start: str | None = None
    files: dict[Literal["user", "error_model"], Annotated[str, Field(pattern=r"^\w+\.(json|yaml)$")]]
    digests: dict[str, str]  # of the domain and those files, to tell whether a resumed run is the same
    observation_names: list[str]
    action_names: list[str]
    packages: dict[str, str]

    @classmethod
    def of(cls, settings: Settings, options: Options, warm_start: str | None) -> Self:
        plain = {name: value for name, value in vars(options).items() if name != "render_mode"}
        contents = {"domain": json.dumps(domain_to_data(domain_of(plain.pop("domain")))).encode()}
        own_user, files = None, {}
        if isinstance(options.user, type):
            own_user = f"{options.user.__module__}:{plain.pop('user').__qualname__}"
        for name, built_in in _NAMES.items():
            if name in plain and plain[name] not in built_in:
                source = plain.pop(name)
                file = None if isinstance(source, ErrorModel) else Path(source).expanduser()
                contents[name] = file.read_bytes() if file else source.model_dump_json().encode()
                files[name] = name + (".yaml" if file and file.suffix.lower() in (".yaml", ".yml") else ".json")
        system = system_side(options)
        return cls(
            settings=settings,
            options=json.loads(json.dumps(plain, default=lambda x: asdict(x) if type(x) is Patience else x.item())),
            own_user=own_user,
            warm_start=warm_start,
            files=files,  # type: ignore[arg-type]
            digests={name: hashlib.sha256(content).hexdigest() for name, content in contents.items()},
            observation_names=list(system.observation.names),
            action_names=list(system.actions.names),
            packages={name: version(name) for name in ("dialogue-gym", "stable-baselines3", "torch")},
        )

    def difference(self, other: "RunRecord") -> str | None:
        """The first thing that makes the other a different run."""
        own, theirs = (
            dict(record.settings)
            | {name: f"a file ({digest[:8]})" for name, digest in record.digests.items()}
            | record.options
            | {"simulator class": record.own_user, "warm start": record.warm_start}
            for record in (self, other)
        )
        name = next((name for name in own | theirs if own.get(name) != theirs.get(name)), None)
        return name and ("another domain" if name == "domain" else f"{name} {own.get(name)}, not {theirs.get(name)}")


class Checkpoint(Strict):
    """What changes as a run goes on. It is one file, so a kill leaves either the old one or the new."""

    finished: bool
    curve: list[Point] = Field(min_length=1)
    weights: dict[str, Any]
    optimiser: dict[str, Any]


@dataclass(frozen=True)
class Run:
    folder: Path
    record: RunRecord

    @classmethod
    def create(cls, folder: Path, record: RunRecord, options: Options) -> Self:
        """Fill an empty folder. The record comes last, and marks the folder as a run."""
        save_domain(domain_of(options.domain), folder / DOMAIN)
        for name, file in record.files.items():
            if isinstance(source := getattr(options, name), ErrorModel):
                save_fitted(Fitted(kind="errors", parameters=source), folder / file)
            else:
                shutil.copyfile(Path(source).expanduser(), folder / file)
        write_text(folder / RECORD, record.model_dump_json(indent=1) + "\n")
        return cls(folder, record)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        folder = Path(path).expanduser()
        file = folder / RECORD
        if not file.is_file():
            raise InputError(f"{folder}: not a run folder, as it has no {RECORD}; make one with `dialogue-gym train`")
        try:
            data = from_json(read_text(file, 16_000_000))
        except ValueError as error:
            raise InputError(f"{file}: not valid JSON: {error}") from None
        if isinstance(data, dict) and isinstance(data.get("version"), int) and data["version"] > FORMAT_VERSION:
            raise InputError(f"{file}: version {data['version']} is newer than {FORMAT_VERSION}; upgrade dialogue-gym")
        record = validate(RunRecord, data, file)
        record.settings = load_settings(dict(record.settings))
        return cls(folder, record)

    @property
    def options(self) -> dict[str, Any]:
        """Those that it was trained with."""
        record = self.record
        options: dict[str, Any] = {name: self.folder / file for name, file in record.files.items()}
        if record.own_user:
            options["user"] = _absent_user(self.folder, record.own_user)
        return record.options | options | {"domain": load_domain(self.folder / DOMAIN)}

    def save(self, checkpoint: Checkpoint) -> None:
        with atomic_path(self.folder / CHECKPOINT, overwrite=True) as partial:
            torch.save(dict(checkpoint) | checkpoint.model_dump(include={"curve"}), partial)

    def checkpoint(self) -> Checkpoint:
        file = check_file(self.folder / CHECKPOINT, 2_000_000_000)
        try:
            return validate(Checkpoint, torch.load(file, "cpu", weights_only=True), file)
        except (UnpicklingError, RuntimeError, EOFError, LookupError, OSError):
            raise InputError(f"{file}: damaged, or holds something other than weights") from None

    def restore(self, network: torch.nn.Module) -> Checkpoint:
        checkpoint = self.checkpoint()
        try:
            network.load_state_dict(checkpoint.weights)
        except RuntimeError:
            raise InputError(f"{self.folder}: the weights do not fit the network that {RECORD} describes") from None
        return checkpoint

    def policy(self) -> ModelPolicy:
        record, system = self.record, system_side(Options.of(**self.options))
        if (record.observation_names, record.action_names) != (system.observation.names, system.actions.names):
            raise InputError(f"{self.folder}: its observations or actions differ from this version's; train it again")
        network = build_network(record.settings, system)
        self.restore(network)
        return ModelPolicy(network)


def _absent_user(folder: Path, name: str) -> type:
    """Stands in for the caller's simulator, so that only those who need a user are asked for it."""

    class AbsentUser:
        def respond(self, *_: Any) -> None:
            raise InputError(f"{folder} was trained with the simulator {name}; give that or another one as the user")

    return AbsentUser
