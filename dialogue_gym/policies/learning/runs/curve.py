"""The learning curve."""

import csv
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from dialogue_gym.acts.transcript import SUCCESS_BONUS
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.files import atomic_path, write_text
from dialogue_gym.policies.learning.runs.layout import Point
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play_batch
from dialogue_gym.policies.policy import Policy

CURVE_DIALOGUES = 1000
_MOST_NAMED = 4  # domains in the plot's title
_CURVE_SEED = 2**61 + 1  # no evaluation that is reported uses it


# Called often, with "imitating" or "training", the share of that which is done, and the curve so far.
Progress = Callable[[str, float, list[Point]], None]


class Meter:
    """Scores policies on the curve's dialogues, which are always the same. It keeps its batch for each domain."""

    def __init__(self, domains: Sequence[Options]) -> None:
        self._domains, self._batches = domains, dict[int, Dialogues]()

    def measure(self, policy: Any) -> dict[str, float]:
        """The figures of a `Point`, as means over the domains. `policy` is anything that `load_policy` takes."""
        figures = [self._measure(at, *load_policy(policy, **vars(one))) for at, one in enumerate(self._domains)]
        return {name: fmean(one[name] for one in figures) for name in figures[0]}

    def _measure(self, number: int, policy: Policy, options: Options) -> dict[str, float]:
        if number not in self._batches or self._batches[number].options != options:
            self._batches[number] = Dialogues(options, CURVE_DIALOGUES)
        play_batch(policy, batch := self._batches[number], _CURVE_SEED, 0)
        success, verdicts = batch.results["success"], batch.users.verdicts
        columns = {"success": success, "score": batch.results["score"], "turns": verdicts["turns"]}
        columns["lapses"] = verdicts["conduct"]["lapses"]
        columns["classic_score"] = SUCCESS_BONUS * success * batch.goal_sizes() - verdicts["turns"]
        return {name: float(column.sum() / batch.size) for name, column in columns.items()}


def write_csv(curve: Sequence[Point], path: Path) -> None:
    """One row for each point."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(Point.model_fields), lineterminator="\n")
    writer.writeheader()
    writer.writerows(point.model_dump() for point in curve)
    write_text(path, text.getvalue(), overwrite=True)


def write_plot(curve: Sequence[Point], domains: Sequence[Options], algorithm: str, path: Path) -> None:
    """Score and success by training steps, beside the handcrafted policy's."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    handcrafted, names = Meter(domains).measure("handcrafted"), [options.load_domains().name for options in domains]
    where = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} domains"
    title = f"{algorithm} on {where}, on {CURVE_DIALOGUES:,} unseen dialogues" + " in each" * (len(names) > 1)
    title += f", scoring {domains[0].scoring}"
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    figure.suptitle(title, parse_math=False)
    for axes, name, room in zip(figure.subplots(1, 2), ("score", "success"), (1, 0.03), strict=True):
        values = [getattr(point, name) for point in curve]
        axes.plot([point.steps for point in curve], values, marker=".", label="learned")
        axes.axhline(handcrafted[name], color="grey", linestyle="--", label="handcrafted")
        # The untrained policy is so far below that it would flatten the part that matters.
        later = [*values[len(values) // 8 :], handcrafted[name]]
        axes.set(xlabel="training steps", ylabel=name, ylim=(min(later) - room, max(*values, *later) + room / 4))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right")
    with atomic_path(path, overwrite=True) as partial:
        figure.savefig(partial, dpi=120)
