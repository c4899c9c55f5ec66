"""A finished cell as a file: NumPy arrays and JSON in one archive, with nothing pickled."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from dialogue_gym.errors import InputError
from dialogue_gym.fitted import Strict
from dialogue_gym.reading.archives import read_arrays

FORMAT_VERSION = 2  # version 1 had classic scores, as whole numbers, and neither lapses nor goal sizes
DIALOGUE = np.dtype([("success", "u1"), ("score", "<f8"), ("turns", "<i2"), ("reason", "u1"), ("goal_size", "u1")])


class Sample(Strict):
    """A dialogue for the report."""

    number: int  # in the test, as `demo --dialogue` takes it
    success: bool
    text: str


class Test(Strict):
    """`validation` is the mean score on other dialogues, on which the best policy is chosen."""

    validation: float | None
    samples: list[Sample]
    lapses: dict[str, float] | None = None  # a dialogue's mean, by kind


class Notes(Strict):
    """All but the arrays."""

    version: int = Field(default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    scoring: str = "turns"
    reasons: list[str | None]
    curve: list[dict[str, int | float]]
    tests: list[list[Test]]  # by user and error rate


@dataclass(frozen=True)
class Scorecard:
    """How every dialogue of a cell's tests went."""

    notes: Notes
    dialogues: NDArray[np.void]  # by user, error rate and dialogue

    def to_bytes(self) -> bytes:
        """The file's content."""
        file, notes = io.BytesIO(), np.frombuffer(self.notes.model_dump_json().encode(), np.uint8)
        np.savez_compressed(file, notes=notes, dialogues=self.dialogues)
        return file.getvalue()

    @classmethod
    def read(cls, path: Path) -> Self:
        """Open a cell's file."""
        try:
            arrays = read_arrays(path)
            return cls(Notes.model_validate_json(arrays["notes"].tobytes()), arrays["dialogues"])
        except (KeyError, ValueError):
            raise InputError(f"{path}: damaged, or written by a newer dialogue-gym") from None
