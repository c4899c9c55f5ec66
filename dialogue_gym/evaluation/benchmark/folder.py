"""The folder in which a benchmark is kept."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from dialogue_gym.domains.tables.table import tidy
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark.job import Delivery, Files, read_folder, write_files
from dialogue_gym.evaluation.benchmark.planning.plan import FORMAT_VERSION, Cell, Plan
from dialogue_gym.evaluation.benchmark.scorecard import Scorecard
from dialogue_gym.files import is_unused, locked_folder, partial_path, write_bytes, write_text
from dialogue_gym.reading.json_files import read_record
from dialogue_gym.reading.text import read_text

PLAN = "plan.json"
OUTPUTS = (
    *("results.json", "results.csv", "seeds.csv", "curves.csv"),
    *("summary.md", "tables.md", "tables.tex", "heatmap.png", "report.html"),
)


@dataclass(frozen=True)
class Folder:
    """The plan, a file for each finished cell, the trained runs and the outputs."""

    path: Path

    @classmethod
    @contextmanager
    def claim(cls, path: Path) -> Iterator[Self]:
        """A new folder, or a benchmark's. Nobody else can work in it meanwhile."""
        used = path.is_file() or (path.is_dir() and any(file.name[0] != "." for file in path.iterdir()))
        if used and not (path / PLAN).is_file():
            raise InputError(f"{path} already exists and holds no benchmark; choose a new or empty folder")
        with locked_folder(path, f"another benchmark is running in {path}"):
            yield cls(path)

    def plan(self) -> Plan:
        """The stored plan. Nothing that it names is imported."""
        return read_record(self.path / PLAN, Plan, FORMAT_VERSION)

    def begin(self, plan: Plan) -> Path | None:
        """Make this the folder's plan. If another plan has outputs here, they move to the folder returned."""
        earlier = None
        outputs = [self.path / name for name in OUTPUTS if (self.path / name).exists()]
        if (self.path / PLAN).exists() and self.plan() != plan and outputs:
            earlier = next(filter(is_unused, (self.path / "earlier" / str(number) for number in count(1))))
            write_bytes(earlier / PLAN, (self.path / PLAN).read_bytes())
            for file in outputs:
                file.rename(earlier / file.name)
        write_text(self.path / PLAN, plan.model_dump_json(indent=1) + "\n", overwrite=True)
        return earlier

    def scorecard(self, key: str) -> Scorecard | None:
        """None where the cell is not finished, or its file is damaged."""
        with suppress(FileNotFoundError, InputError):
            return Scorecard.read(self._file(key, ".npz"))
        return None

    def error(self, key: str) -> str:
        """Why the cell is missing, in one line."""
        log = self._file(key, ".log")
        return read_text(log).partition("\n")[0] if log.exists() else "not run yet"

    def run(self, cell: Cell) -> Files:
        """The files of the cell's trained policy, if that is kept."""
        return read_folder(self._run_folder(cell)) if self.has_run(cell) else {}

    def has_run(self, cell: Cell) -> bool:
        """A policy that needs the caller's code is not kept."""
        return cell.run is not None and self._run_folder(cell).is_dir()

    def keep(self, cell: Cell, delivery: Delivery) -> None:
        """Store what a worker sent back."""
        if delivery.run:
            with partial_path(self._run_folder(cell)) as partial:
                write_files(partial, delivery.run)
                shutil.rmtree(self._run_folder(cell), ignore_errors=True)  # damaged, or the same from another part
                partial.rename(self._run_folder(cell))
        if delivery.error:
            text = f"{tidy(delivery.error)}\n\n{cell}\n\n{delivery.traceback}"
            write_text(self._file(cell.key, ".log"), text, overwrite=True)
            return
        write_bytes(self._file(cell.key, ".npz"), delivery.scorecard, overwrite=True)
        self._file(cell.key, ".log").unlink(missing_ok=True)

    def _run_folder(self, cell: Cell) -> Path:
        return self.path / "runs" / str(cell.run)

    def _file(self, key: str, suffix: str) -> Path:
        return self.path / "cells" / (key + suffix)
