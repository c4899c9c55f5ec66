"""`benchmark`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dialogue_gym.cli.options import Json
from dialogue_gym.cli.output import print_table, progress_bar
from dialogue_gym.errors import InputError
from dialogue_gym.files import user_path

if TYPE_CHECKING:
    from dialogue_gym.evaluation.benchmark.results import Results


def benchmark(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for results. Its finished cells are reused.")],
    config: Annotated[
        Path | None, typer.Argument(metavar="CONFIG", help="A YAML file such as configs/quick.yaml.")
    ] = None,
    algo: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE.py:FUNCTION", help="In place of the config's algorithms; may be repeated."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Cells at once. The default is one a core.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    report_only: Annotated[
        bool, typer.Option("--report-only", help="Take no CONFIG, and write the outputs again from the finished cells.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Train and test policies across domains, simulators, error rates and seeds, and write a report."""
    if report_only and (config or algo or workers or scheduler):
        raise InputError("--report-only uses what is in the folder and runs nothing, so give it only --out")
    if not (config or report_only):
        raise InputError("give a config file, such as configs/quick.yaml")
    from dialogue_gym.evaluation.benchmark import running
    from dialogue_gym.evaluation.benchmark.report import data

    try:
        with progress_bar() as show:

            def progress(done: int, total: int, note: str) -> None:
                show("benchmark", done / total, f"{done}/{total} cells; {note}")

            if config:
                algorithms = list(map(_from_here, algo)) if algo else None
                results = running.benchmark(
                    config, out, algorithms=algorithms, workers=workers, scheduler=scheduler, progress=progress
                )
            else:
                results = running.rebuild(out)
    except KeyboardInterrupt:
        print("Stopped. The finished cells are kept, and the same command runs the rest.", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        print(json.dumps(data.to_dict(results)))
    else:
        _print_summary(results)
        print(f"\nThe report is {out / 'report.html'}, with CSV, JSON, Markdown and LaTeX beside it.")
    if results.missing:
        _print_missing(results, out)
        raise typer.Exit(1)


def _from_here(algo: str) -> str:
    """A file on the command line is found from the current folder, and not from the config's."""
    place, _, name = algo.rpartition(":")
    file = user_path(place if place.endswith(".py") else f"{place}.py")
    return f"{file.absolute()}:{name}" if place.endswith(".py") or (place and file.is_file()) else algo


def _print_summary(results: "Results") -> None:
    from dialogue_gym.evaluation.benchmark.report import tables
    from dialogue_gym.evaluation.benchmark.results import at_middle_rate

    ranking = tables.ranking_tables(results)
    says_more = sum(len(table.rows) for table in ranking) < len(results.rows)
    for table in ranking + (tables.score_tables(at_middle_rate(results.rows)) if says_more else []):
        print(table.title, table.note, sep="\n")
        print_table(table.header, table.rows, table.names)
        print()
    print("\n".join(filter(None, (tables.method(results), *tables.findings(results), results.plan.note))))


def _print_missing(results: "Results", out: Path) -> None:
    for cell, error in results.missing:
        print(f"missing: {cell}: {error}", file=sys.stderr)
    print(
        f"{len(results.missing)} of {len(results.plan.cells)} cells are missing. Tracebacks are in "
        f"{out / 'cells'}/*.log, and running the config again tries only those cells.",
        file=sys.stderr,
    )
