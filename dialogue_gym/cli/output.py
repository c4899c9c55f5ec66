"""Progress bars, and the tables and lines that several commands print."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dialogue_gym.acts.transcript import Transcript
    from dialogue_gym.envs.configuration.options import Options
    from dialogue_gym.evaluation.language_models import ModelScores
    from dialogue_gym.evaluation.scores import Evaluation

LEAST_SHOWN = 0.005


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, str], None]]:
    """Yield `show(stage, share done, note)`. Where stderr is no terminal, each new note becomes a line."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False)
    stage_column, note_column = (
        progress.TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[note]}")
    )
    columns = progress.BarColumn(24), progress.TaskProgressColumn(), progress.TimeRemainingColumn(compact=True)
    bar = progress.Progress(stage_column, *columns, note_column, console=console, transient=True)
    tasks: dict[str, progress.TaskID] = {}
    last_note = ""

    def show(stage: str, done: float, note: str) -> None:
        nonlocal last_note
        if stage not in tasks:
            tasks[stage] = bar.add_task(stage, total=1, note=note)
        bar.update(tasks[stage], completed=done, note=note)
        if note != last_note and not console.is_terminal:
            console.print(f"{stage} {min(done, 1):4.0%}  {note}", soft_wrap=True)
        last_note = note

    with bar if console.is_terminal else nullcontext():
        yield show


def with_progress(transcripts: Iterable["Transcript"]) -> Iterator["Transcript"]:
    """The same dialogues, with a bar on a terminal while they are read."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    yield from track(transcripts, "Reading", console=console, transient=True) if console.is_terminal else transcripts


def conditions(options: "Options") -> dict[str, Any]:
    """What a score was measured under. Like `describe`, it imports the environments only when a command runs."""
    from dialogue_gym.evaluation.conditions import conditions

    return conditions(options)


def describe(options: "Options") -> str:
    """The conditions in one line."""
    from dialogue_gym.evaluation.conditions import describe

    return describe(options)


def print_table(header: Sequence[str] | None, rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """The first `text_columns` are set to the left, and the others, which hold figures, to the right."""
    from rich.console import Console
    from rich.table import Table

    from dialogue_gym.acts.transcript import printable

    table = Table(*map(printable, header or ()), box=None, pad_edge=False, show_header=header is not None)
    for row in rows:
        table.add_row(*map(printable, row))
    for place, column in enumerate(table.columns):
        column.justify, column.overflow = "left" if place < text_columns else "right", "fold"
    # A file or a pipe has no edge to wrap at.
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as shown:
        console.print(table)
    for line in shown.get().splitlines():
        print(line.rstrip())


def print_scores(results: Mapping[str, "Evaluation | ModelScores"]) -> None:
    """A row for each policy. The classic score has a column unless it is the score."""
    is_priced = any(result.scoring != "turns" for result in results.values())
    rows = (
        [
            name,
            f"{result.success:.1%}",
            "({:.1%} to {:.1%})".format(*result.success_interval),
            f"{result.score:.2f} ± {result.score_interval[1] - result.score:.2f}",
            *[f"{result.classic_score:.2f}"] * is_priced,
            f"{result.total_lapses:.2f}",
            f"{result.turns:.2f}",
        ]
        for name, result in results.items()
    )
    print_table(
        ["policy", "success", "(95% interval)", "score", *["classic score"] * is_priced, "lapses", "turns"], rows
    )


def print_lapses(lapses: Mapping[str, float], title: str = "Lapses per dialogue") -> None:
    """One line, with the mean of each kind that occurs."""
    from dialogue_gym.acts.transcript import lapses_in_words

    print(f"{title}: {lapses_in_words(lapses)}")


def ranked_chances(chances: Mapping[str, float]) -> str:
    """The likeliest first, without those that would print as zero."""
    ranked = sorted(chances.items(), key=lambda pair: -pair[1])
    return ", ".join(f"{name} {chance:.2f}" for name, chance in ranked if chance >= LEAST_SHOWN)
