"""The parts of DSTC2's files that the importer uses."""

import os
import re
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, ConfigDict, Field

from dialogue_gym.corpus.archives import read_files
from dialogue_gym.errors import InputError
from dialogue_gym.reading.validation import parse_json

_WANTED = re.compile(
    r"/(?:(?P<call>[^/]+/[^/]+)/(?P<part>log|label)\.json|dstc2_(?P<split>\w+)\.flist|ontology_dstc2\.json)$"
)
_Answer = tuple[str, str | None]  # with its question first


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), coerce_numbers_to_str=True)


@dataclass(frozen=True, slots=True)
class OwnAct:
    """An act as the corpus writes it. A request is ("slot", name)."""

    act: str
    slots: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One entry in the live understanding's n-best list."""

    acts: Annotated[tuple[OwnAct, ...], Field(alias="slu-hyp")]
    score: float


@dataclass(frozen=True, slots=True)
class WordHypothesis:
    """One entry in the live speech recogniser's list."""

    words: Annotated[str, Field(alias="asr-hyp")]
    log_probability: Annotated[float, Field(alias="score", allow_inf_nan=False)]


def _at(*keys: str, **options: Any) -> Any:
    return Field(validation_alias=AliasPath(*keys), **options)


class LogTurn(_Part):
    """What the system said in one turn, and what it then heard."""

    system: tuple[OwnAct, ...] = _at("output", "dialog-acts")
    start_time: float | None = _at("output", "start-time", default=None)  # in seconds
    hypotheses: list[Hypothesis] = _at("input", "live", "slu-hyps")
    word_hypotheses: list[WordHypothesis] = _at("input", "live", "asr-hyps", default=[])


class Log(_Part):
    """A call's `log.json`: all that the system knew at the time."""

    session_id: str
    caller_id: str | None = None
    turns: list[LogTurn]
    system_specific: dict[str, Any] = {}


class LabelTurn(_Part):
    """What the caller really said in one turn, and its goal so far."""

    user: tuple[OwnAct, ...] = _at("semantics", "json")
    goal_labels: dict[str, str]
    transcription: str | None = None


class Label(_Part):
    """A call's `label.json`: the true turns, the task that the caller was given, and its own verdict."""

    turns: list[LabelTurn]
    constraints: list[tuple[str, str]] = _at("task-information", "goal", "constraints")
    requests: tuple[str, ...] = _at("task-information", "goal", "request-slots")
    success: bool | None = _at("task-information", "feedback", "success", default=None)
    questionnaire: list[_Answer] | None = _at("task-information", "feedback", "questionnaire", default=None)


class Ontology(_Part):
    """The values of each slot that a caller can give, and the slots that it can ask for."""

    informable: dict[str, tuple[str, ...]]
    requestable: tuple[str, ...]


@dataclass
class Download:
    """The files found so far, which an archive may hold in any order."""

    ontology: Ontology | None = None
    splits: dict[str, list[str]] = field(default_factory=dict)  # the calls of each, as "set/call"
    logs: dict[str, Log] = field(default_factory=dict)
    labels: dict[str, Label] = field(default_factory=dict)


def read_download(path: str | os.PathLike[str]) -> Download:
    """One pass, since an archive may hold its lists after the calls."""
    download = Download()
    for match, content in read_files(path, _WANTED):
        try:
            if match["part"] == "log":
                download.logs[match["call"]] = parse_json(Log, content)
            elif match["part"] == "label":
                download.labels[match["call"]] = parse_json(Label, content)
            elif match["split"]:
                download.splits[match["split"]] = content.decode("utf-8-sig", "replace").split()
            else:
                download.ontology = parse_json(Ontology, content)
        except InputError as error:
            raise InputError(f"{match[0][1:]} in {path}: {error}") from None
    return download
