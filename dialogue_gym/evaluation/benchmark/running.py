"""Running the cells that are missing, and writing the outputs."""

import os
import sys
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from dialogue_gym.errors import InputError, needs_extra, whole_number
from dialogue_gym.files import user_path

with needs_extra("train"):
    from dialogue_gym.evaluation.benchmark.folder import PLAN, Folder
    from dialogue_gym.evaluation.benchmark.job import Delivery, Job
    from dialogue_gym.evaluation.benchmark.planning.plan import Cell, make_plan
    from dialogue_gym.evaluation.benchmark.report.outputs import write_outputs
    from dialogue_gym.evaluation.benchmark.results import Results, collect, grouped
    from dialogue_gym.evaluation.benchmark.workers import run_locally

# Called with the number of finished cells, the number of all cells, and a note.
Progress = Callable[[int, int, str], None]


def benchmark(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    algorithms: Any = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total, note: None,
    notify: Callable[[str], None] = lambda text: print(text, file=sys.stderr),
) -> Results:
    """Train and test the policies of a config, and write the report and the tables into the folder `out`.

    `config` is a YAML file, or its content as a dict, which may hold Python objects in place of names and files.
    `algorithms` replaces the config's list, as in `["maskable_ppo", my_function]`. Finished cells in `out` are reused.
    A cell that fails is listed in the results' `missing`, and is tried again by the next call. `notify` gets what
    should not wait for the end, such as a failure.
    """
    if workers is not None:
        whole_number("workers", workers, 1)
    if workers and scheduler:
        raise InputError("a scheduler brings its own workers, so give --workers or --scheduler, not both")
    stored = Folder(user_path(out)).plan() if (user_path(out) / PLAN).is_file() else None
    plan, jobs = make_plan(config if isinstance(config, Mapping) else user_path(config), algorithms, stored)
    cells = {cell.key: cell for cell in plan.cells}
    with Folder.claim(user_path(out)) as folder:
        earlier = folder.begin(plan)
        missing = [cell for cell in cells.values() if not folder.scorecard(cell.key)]
        done = len(cells) - len(missing)
        if earlier:
            notify(f"The config or the code has changed. The earlier outputs are now in {earlier}.")
        progress(done, len(cells), f"{len(missing)} to run")
        for wave in _waves(missing):
            due = {cell.key: replace(jobs[cell.key], run=folder.run(cell)) for cell in wave}
            with closing(_deliveries(due, workers, scheduler, notify)) as deliveries:
                for key, delivery in deliveries:
                    folder.keep(cells[key], delivery)
                    done += 1
                    if delivery.error:
                        notify(f"failed: {cells[key]}: {folder.error(key)}")
                    progress(done, len(cells), str(cells[key]))
        return _report(folder)


def rebuild(out: str | os.PathLike[str]) -> Results:
    """Write the outputs again from the finished cells, whatever has become of the config and the code since."""
    path = user_path(out)
    if not (path / PLAN).is_file():
        raise InputError(f"{path} holds no benchmark, as it has no {PLAN}")
    with Folder.claim(path) as folder:
        return _report(folder)


def _waves(cells: list[Cell]) -> list[list[Cell]]:
    """Where cells share a training, the first does it, and the others wait for its run."""
    groups = grouped(cells, lambda cell: cell.run or cell.key).values()
    waves = [group[0] for group in groups], [cell for group in groups for cell in group[1:]]
    return [wave for wave in waves if wave]


def _deliveries(
    jobs: dict[str, Job], workers: int | None, scheduler: str | None, notify: Callable[[str], None]
) -> Generator[tuple[str, Delivery], None, None]:
    if not scheduler:
        return run_locally(jobs, workers)
    from dialogue_gym.evaluation.benchmark.cluster import run_on_cluster

    return run_on_cluster(jobs, scheduler, notify)


def _report(folder: Folder) -> Results:
    results = collect(folder)
    write_outputs(results, folder.path)
    return results
