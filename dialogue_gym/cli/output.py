"""Progress bars, and the tables and lines that several commands print."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dialogue_gym.acts.transcript import Transcript
    from dialogue_gym.envs.options import Options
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
    bar = progress.Progress(
        stage_column, *columns, note_column, console=console, transient=True, disable=not console.is_terminal
    )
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

    with bar:
        yield show


def with_progress(transcripts: Iterable["Transcript"]) -> Iterator["Transcript"]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    yield from track(transcripts, "Reading", console=console, transient=True, disable=not console.is_terminal)


def conditions(options: "Options") -> dict[str, Any]:
    """What a score was measured under."""
    user = options.user
    if isinstance(user, Mapping):
        user = " + ".join(f"{weight:g} {one}" for one, weight in user.items())
    user = user.__name__ if isinstance(user, type) else str(user)
    return {"domain": options.load_domain().name, "user": user, "error_rate": options.error_rate}


def describe(options: "Options") -> str:
    from dialogue_gym.domains.table import tidy

    domain, user, rate = conditions(options).values()
    return tidy(f"{domain}, user {user}, " + ("the error model's own rate" if rate is None else f"error rate {rate:g}"))


def print_scores(results: dict[str, "Evaluation"]) -> None:
    width = max(len("policy"), *map(len, results))
    print(f"{'policy':<{width}}  {'success':>7} {'(95% interval)':<16}  {'score':>6} {'':<6}  {'turns':>5}")
    for name, result in results.items():
        interval = "({:.1%} to {:.1%})".format(*result.success_interval)
        margin = f"± {result.score_interval[1] - result.score:.2f}"
        print(
            f"{name:<{width}}  {result.success:7.1%} {interval:<16}  {result.score:6.2f} {margin}  {result.turns:5.2f}"
        )


def ranked_chances(chances: Mapping[str, float]) -> str:
    ranked = sorted(chances.items(), key=lambda pair: -pair[1])
    return ", ".join(f"{name} {chance:.2f}" for name, chance in ranked if chance >= LEAST_SHOWN)
