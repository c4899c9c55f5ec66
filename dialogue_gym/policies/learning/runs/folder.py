"""The folder in which a training run is kept. Reading it executes nothing from it, and needs no torch."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, SerializeAsAny, field_validator, model_validator

from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.sets.storing import any_to_data
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import FIRST_ID, preset
from dialogue_gym.envs.configuration.sources import domains_of, is_fitted_data
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError
from dialogue_gym.files import is_unused, locked_folder, user_path, write_text
from dialogue_gym.fitted import Strict
from dialogue_gym.policies.learning.runs.layout import CHECKPOINT, CURVE, DOMAIN, RECORD
from dialogue_gym.policies.learning.runs.trained_options import BINDING, short_name
from dialogue_gym.policies.learning.settings import AlgorithmSettings, TrainingSettings, code_name, load_settings
from dialogue_gym.reading.json_files import read_record
from dialogue_gym.reading.text import MAX_DATA_BYTES, check_file
from dialogue_gym.reading.validation import validate

FORMAT_VERSION = 3  # 3 added the options of the -v2 ids
_FileName = Annotated[str, Field(pattern=r"^[\w-]+\.(json|yaml)$")]


class RunRecord(Strict):
    """What is fixed when a run begins."""

    format: Literal["dialogue-gym run"] = "dialogue-gym run"
    version: int = Field(default=FORMAT_VERSION, ge=1)
    settings: SerializeAsAny[AlgorithmSettings]
    options: dict[str, JsonValue]  # all but own code; a file is named as it is in the folder
    own_code: dict[str, str] = Field(default_factory=dict)  # by option or "algo": a name, which is never imported
    wrappers: list[str] = Field(default_factory=list)  # the caller's, innermost first
    input_wrappers: list[str] = Field(default_factory=list)  # those that change observations, masks or actions
    warm_start: str | None = None
    other_domains: list[_FileName] = Field(default_factory=list)  # those that it was trained on besides the first
    files: dict[_FileName, str]  # each with its SHA-256
    observation_names: list[str]
    action_names: list[str]
    packages: dict[str, str]

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, data: Any) -> Any:
        """In version 1 only the user could be own code, `slots` had weights by slot, and no error model was `dstc2`."""
        is_old = isinstance(data, dict) and data.get("version", 1) == 1
        if not (is_old and isinstance(data.get("settings"), dict) and isinstance(data.get("options"), dict)):
            return data
        data, settings, options = dict(data), dict(data["settings"]), dict(data["options"])
        if own_user := data.pop("own_user", None):
            data["own_code"] = {"user": own_user}
            options.pop("user", None)
        if isinstance(options.get("user"), dict):
            options["user"] = [list(pair) for pair in options["user"].items()]
        options["error_model"] = options.get("error_model") or "dstc2"
        settings |= {"weight_decay": 0} | ({"network": "named_slots"} if settings.get("network") == "slots" else {})
        if options.get("actions") == "full":  # whose masks allowed everything then
            settings["network"] = "unmasked_mlp"
        return data | {"settings": settings, "options": options}

    @model_validator(mode="after")
    def _with_later_options(self) -> Self:
        """A run that is older than an option was trained as the first ids are."""
        implied = {name: value for name, value in preset(FIRST_ID).items() if name not in self.own_code}
        self.options |= {name: value for name, value in implied.items() if name not in self.options}
        return self

    @field_validator("settings", mode="before")
    @classmethod
    def _settings_of_its_kind(cls, given: Any) -> Any:
        """A run of version 2 may have `switch_penalty`. If it is resumed, it goes on without."""
        if not (isinstance(given, dict) and "network" in given):
            return given
        return validate(TrainingSettings, {name: given[name] for name in given if name != "switch_penalty"}, "")

    @property
    def is_playable(self) -> bool:
        """Whether the folder gives the policy back without any of the caller's code."""
        return not (self.input_wrappers or self.own_code.keys() & {"algo", *BINDING})

    def difference(self, other: "RunRecord") -> str | None:
        """The first thing that makes the other a different run."""
        own, theirs = (
            {"a domain count of": 1 + len(record.other_domains)}
            | dict(record.settings)
            | record.options
            | record.files
            | {name: short_name(code) for name, code in record.own_code.items()}
            | {"wrappers": record.wrappers, "warm start": record.warm_start}
            for record in (self, other)
        )
        name = next((name for name in own | theirs if own.get(name) != theirs.get(name)), None)
        if name in self.files:
            return f"another {Path(name).stem}"
        return name and f"{name} {own.get(name)}, not {theirs.get(name)}"


def own_code_of(options: Options) -> dict[str, str]:
    """The options that are the caller's code, each with its name."""
    return {name: code_name(value) for name, value in vars(options).items() if callable(value)}


def describe_run(settings: AlgorithmSettings, domains: list[Options], **more: Any) -> tuple[RunRecord, dict[str, str]]:
    """The record, with the fields in `more`, and the text of each file that the folder needs to stand alone."""
    texts: dict[str, str] = {}
    options = domains[0]

    def keep(name: str, data: Any) -> str:
        texts[name] = json.dumps(data, separators=(",", ":"))
        return name

    def named(stem: str, value: Any) -> Any:
        return keep(f"{stem}.json", value) if is_fitted_data(value) else value

    plain = replace(options, domain="towninfo", render_mode=None).to_data()  # the real domain is stored by itself
    plain = {name: named(name, value) for name, value in plain.items() if not callable(value)}
    names = [DOMAIN, *(f"domain-{number}.json" for number in range(2, len(domains) + 1))]
    for name, one in zip(names, domains, strict=True):
        keep(name, any_to_data(domains_of(one.domain)))
    plain["domain"] = DOMAIN
    if "error_model" in plain:
        plain["error_model"] = plain["error_model"] or "dstc2"
    if isinstance(mixture := plain.get("user"), list):
        plain["user"] = [[named(f"user-{number}", one), weight] for number, (one, weight) in enumerate(mixture, 1)]
    system = system_side(options)
    libraries = ("stable-baselines3", "torch") if isinstance(settings, TrainingSettings) else ()
    record = RunRecord(
        version=FORMAT_VERSION,
        settings=settings,
        options=plain,
        other_domains=names[1:],
        files={name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()},
        observation_names=list(system.observation.names),
        action_names=list(system.actions.names),
        packages={name: version(name) for name in ("dialogue-gym", *libraries)},
        **more,
    )
    return record, texts


@dataclass(frozen=True)
class Run:
    """A run folder and its record."""

    folder: Path
    record: RunRecord

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Read the record, of this or any earlier version."""
        folder = user_path(path)
        file = folder / RECORD
        if not file.is_file():
            raise InputError(f"{folder}: not a run folder, as it has no {RECORD}; make one with `dialogue-gym train`")
        record = read_record(file, RunRecord, FORMAT_VERSION, 16_000_000)
        if "algo" not in record.own_code:
            record.settings = load_settings(record.settings)
        return cls(folder, record)

    def options(self, given: dict[str, Any], resuming: bool = False) -> dict[str, Any]:
        """Those that it was trained with. The caller's own code has to come from `given` again, where it is needed."""
        record = self.record

        def find(value: Any) -> Any:
            if isinstance(value, list):
                return [find(part) for part in value]
            return self.folder / value if isinstance(value, str) and value in record.files else value

        options = {name: find(value) for name, value in record.options.items()}
        for name, code in record.own_code.items():
            is_same = callable(given.get(name)) and short_name(code_name(given[name])) == short_name(code)
            if is_same and name != "algo":
                options[name] = given[name]
            elif resuming or name in BINDING:
                raise InputError(f"{self._trained_with(name)}, which a run does not hold; give it as the {name} again")
            elif name in ("user", "error_model"):  # a policy needs neither, and the score depends on no reward
                options[name] = absent(f"{self._trained_with(name)}; give that or another one as the {name}")
        return options | {"domain": load_domain(self.folder / DOMAIN)}

    def refuse_other_names(self, options: Options) -> None:
        """What was learnt fits only the features and actions that it was learnt with."""
        record, system = self.record, system_side(options)
        if (record.observation_names, record.action_names) != (list(system.observation.names), system.actions.names):
            raise InputError(f"{self.folder}: its observations or actions differ from this version's; train it again")

    def refuse_changed_files(self) -> None:
        """Going on in another domain, or with another user, would give a policy that the record does not describe."""
        for name, digest in self.record.files.items():
            file = check_file(self.folder / name, MAX_DATA_BYTES)
            if hashlib.sha256(file.read_bytes()).hexdigest() != digest:
                raise InputError(f"{file} has changed since the run began; delete it, and repeat the first command")

    def unfinished(self) -> InputError:
        """The error for using it as a policy too early."""
        return InputError(f"{self.folder} is unfinished; finish it with `dialogue-gym train --resume {self.folder}`")

    @property
    def finished(self) -> bool:
        """An SB3 algorithm says so in its checkpoint. A training function's curve is written last."""
        if not isinstance(self.record.settings, TrainingSettings):
            return (self.folder / CURVE).exists()
        from dialogue_gym.policies.learning.runs.checkpoint import read_checkpoint

        return (self.folder / CHECKPOINT).exists() and read_checkpoint(self.folder).finished

    def _trained_with(self, option: str) -> str:
        role = {"user": "simulator", "algo": "algorithm"}.get(option, option.replace("_", " "))
        return f"{self.folder} was trained with the {role} {self.record.own_code[option]}"


@contextmanager
def claim(folder: Path, record: RunRecord, texts: dict[str, str]) -> Iterator[Run]:
    """A new run, or the same one where it is unfinished. Nobody else can train in the folder meanwhile.

    The record is written first, so that the same command can go on wherever a kill or a full disk stopped it.
    """
    if not (folder / RECORD).exists() and not is_unused(folder):
        raise InputError(f"{folder} already exists and is not a run; choose a new or empty folder")
    with locked_folder(folder, f"another process is training in {folder}"):
        if not (folder / RECORD).exists():
            write_text(folder / RECORD, record.model_dump_json(indent=1) + "\n")
        run = Run.open(folder)
        if run.finished:
            raise InputError(f"{folder} already holds a finished run; choose another folder")
        if difference := run.record.difference(record):
            raise InputError(
                f"{folder} holds an unfinished run with {difference}; finish it with --resume, or choose another folder"
            )
        for name, text in texts.items():
            if not (folder / name).exists():
                write_text(folder / name, text)
        run.refuse_changed_files()
        yield run


def absent(message: str) -> type:
    """Stands in for the caller's simulator or error model, so that only those who need one are asked for it."""

    class Absent:
        def __init__(self, *_: Any) -> None:
            pass

        def respond(self, *_: Any) -> None:
            raise InputError(message)

        __call__ = respond

    return Absent
