"""The part of a run folder that an SB3 algorithm writes. Reading it executes nothing from it."""

import io
import time
from pathlib import Path
from pickle import UnpicklingError
from typing import Annotated, Any
from zipfile import BadZipFile, ZipFile

import torch
from pydantic import Field, InstanceOf
from stable_baselines3.common.logger import KVWriter

from dialogue_gym.errors import InputError
from dialogue_gym.files import write_bytes, writing
from dialogue_gym.fitted import Strict
from dialogue_gym.policies.learning.runs.layout import CHECKPOINT, RECORD, Point
from dialogue_gym.reading.archives import DAMAGED
from dialogue_gym.reading.text import check_file
from dialogue_gym.reading.validation import validate

_Statistic = Annotated[list[InstanceOf[torch.Tensor]], Field(min_length=3, max_length=3)]


class Checkpoint(Strict):
    """What changes as a run goes on. It is one file, so a kill leaves either the old one or the new."""

    finished: bool
    curve: list[Point] = Field(min_length=1)
    weights: dict[str, Any]
    optimiser: dict[str, Any]
    statistics: dict[str, _Statistic] = Field(default_factory=dict)  # of wrappers that normalise


def write_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    """Through memory, as torch turns a full disk into an error that does not say so."""
    content = io.BytesIO()
    torch.save(dict(checkpoint) | checkpoint.model_dump(include={"curve"}), content)
    write_bytes(folder / CHECKPOINT, content.getvalue(), overwrite=True)


def read_checkpoint(folder: Path) -> Checkpoint:
    """It is refused if damaged, or if it holds anything but tensors and plain data."""
    file = check_file(folder / CHECKPOINT, 2_000_000_000)
    content = io.BytesIO(file.read_bytes())
    try:
        with ZipFile(content) as archive:
            if archive.testzip():  # torch reads no checksum
                raise BadZipFile
        content.seek(0)
        data = torch.load(content, "cpu", weights_only=True)
    except (*DAMAGED, UnpicklingError, LookupError, OSError, ValueError):
        raise InputError(f"{file}: damaged, or holds something other than weights") from None
    return validate(Checkpoint, data, file)


def load_weights(network: torch.nn.Module, checkpoint: Checkpoint, folder: Path) -> None:
    """`folder` is the run that the checkpoint came from."""
    try:
        network.load_state_dict(checkpoint.weights)
    except RuntimeError:
        raise InputError(f"{folder}: the weights do not fit the network that {RECORD} describes") from None


class TensorBoardLog(KVWriter):
    """Writes each dump at once. SB3's writer does so in a thread, where a full disk cannot be caught."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / f"events.out.tfevents.{time.time_ns()}"

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        from tensorboard.compat.proto.event_pb2 import Event  # type: ignore[import-untyped]
        from tensorboard.summary.writer.record_writer import RecordWriter  # type: ignore[import-untyped]

        event = Event(wall_time=time.time(), step=step)
        for name, value in key_values.items():
            event.summary.value.add(tag=name, simple_value=float(value))
        with writing(self._file):
            self._file.parent.mkdir(exist_ok=True)
            with self._file.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())

    def close(self) -> None:
        pass
