"""`benchmark`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dialogue_gym.cli.options import Json
from dialogue_gym.cli.output import progress_bar
from dialogue_gym.errors import InputError

if TYPE_CHECKING:
    from dialogue_gym.evaluation.benchmark.results import Results


def benchmark(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for results. Its finished cells are reused.")],
    config: Annotated[
        Path | None, typer.Argument(metavar="CONFIG", help="A YAML file such as configs/quick.yaml.")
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
    if report_only and (config or workers or scheduler):
        raise InputError("--report-only uses what is in the folder and runs nothing, so give it only --out")
    if not (config or report_only):
        raise InputError("give a config file, such as configs/quick.yaml")
    from dialogue_gym.evaluation.benchmark import data, running

    try:
        with progress_bar() as show:

            def progress(done: int, total: int, note: str) -> None:
                show("benchmark", done / total, f"{done}/{total} cells; {note}")

            if config:
                results = running.run_benchmark(
                    config, out, workers=workers, scheduler=scheduler, progress=progress, notify=_notify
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


def _notify(text: str) -> None:
    print(text, file=sys.stderr)


def _print_summary(results: "Results") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from dialogue_gym.evaluation.benchmark import tables
    from dialogue_gym.evaluation.benchmark.results import at_middle_rate

    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 1000)
    summarised = {*results.best, *(row.baseline for row in results.best)}
    scores = [] if summarised.issuperset(results.rows) else tables.score_tables(at_middle_rate(results.rows))
    for table in scores + tables.summary_tables(results):
        shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for column, name in enumerate(table.header):
            shown.add_column(name, justify="left" if column < table.names else "right", overflow="fold")
        for row in table.rows:
            shown.add_row(*row)
        console.print(table.title, style="bold")
        console.print(table.note, shown, "", sep="\n")
    print("\n".join(filter(None, (tables.method(results), *tables.findings(results), results.plan.note))))


def _print_missing(results: "Results", out: Path) -> None:
    for cell, error in results.missing:
        print(f"missing: {cell}: {error}", file=sys.stderr)
    print(
        f"{len(results.missing)} of {len(results.plan.cells)} cells are missing. Tracebacks are in "
        f"{out / 'cells'}/*.log, and running the config again tries only those cells.",
        file=sys.stderr,
    )
