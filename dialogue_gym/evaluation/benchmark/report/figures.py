"""The figures of a benchmark. Draw and save them inside `style()`."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.colors import AsinhNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from dialogue_gym.evaluation.benchmark.planning.plan import Cell
from dialogue_gym.evaluation.benchmark.rates import in_words
from dialogue_gym.evaluation.benchmark.report.panels import Panel, listed, panels
from dialogue_gym.evaluation.benchmark.results import Result, grouped

_LINE, _MOST_LINES = 28, 3  # a longer name is wrapped, and then loses its middle
_COLUMN_LINE = 14
_CHARACTER, _LINE_HEIGHT = 0.075, 0.16  # inches
_FAR = 9  # an untrained policy this many points below the baseline would flatten the differences that matter
_GAIN_TICKS = (-32, -16, -8, -4, -2, -1, -0.5, 0, 0.5, 1, 2, 4, 8, 16, 32)
_COLOURS = [colormaps["tab10"](number) for number in (0, 1, 2, 3, 4, 5, 6, 8, 9)]


@contextmanager
def style() -> Iterator[None]:
    """Matplotlib's settings for a report, in which a name is never taken for a formula."""
    settings: Any = {"text.parse_math": False, "text.usetex": False, "font.size": 9, "axes.titlesize": 10}
    settings |= {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
    settings |= {"svg.fonttype": "none", "svg.hashsalt": "benchmark"}  # the browser's fonts know more scripts
    with rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def to_bytes(figure: Figure, kind: str) -> bytes:
    """The same figure gives the same bytes."""
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=130, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()


def heatmaps(rows: list[Result]) -> Figure:
    """Policies by tested users or by tasks, coloured by the score over the baseline's."""
    tables = panels(rows)
    has_ceilings = any(panel.has_ceilings for panel in tables)
    labels = _extent(row.label for row in rows)
    heads = _extent((name for panel in tables for name in panel.columns), _COLUMN_LINE)
    # Names stand level under their columns, which grow to fit them.
    column = max(0.95 if has_ceilings else 0.6, heads[0] + 0.15)
    own_labels = any(list(panel.lines) != list(tables[0].lines) for panel in tables)
    width = max(2.8, column * max(len(panel.columns) for panel in tables) + (labels[0] if own_labels else 0.6))
    frame = 0.9 + heads[1] + _extent(panel.subject for panel in tables)[1]
    line = max(0.42 + _LINE_HEIGHT * has_ceilings, labels[1] + 0.1)
    height = frame + line * max(len(panel.lines) for panel in tables)
    figure, axes = _subplots(len(tables), 3 if width < 5 else 2, width, max(height, 2.6), labels[0] + 0.6)
    scaled = [row for row in rows if row.learned] or rows
    limit = max([0.5, *(abs(row.score_gain.mean) for row in scaled if row.score_gain and not _is_far_below([row]))])
    scale = AsinhNorm(0.5, -limit, limit)  # one large loss must not wash out the small gains
    for each, panel, before in zip(axes, tables, [None, *tables], strict=False):
        image = _draw_heatmap(each, panel, scale)
        if any(other.scoring != panel.scoring for other in tables):
            each.set_title(f"{each.get_title()}\nscoring {panel.scoring}")
        repeated = before and not each.get_subplotspec().is_first_col() and list(before.lines) == list(panel.lines)
        each.set_yticks(range(len(panel.lines)), ["" if repeated else _short(label) for label in panel.lines])
    label = _short("score minus " + " or ".join(dict.fromkeys(row.cell.baseline for row in rows)))
    figure.colorbar(
        image,
        ax=axes,
        label=label,
        ticks=_GAIN_TICKS,
        format="%g",
        extend="min",
        aspect=30,
        pad=0.02,
        shrink=min(1, 4 / figure.get_figheight()),
    )
    return figure


def _draw_heatmap(axes: Any, panel: Panel, scale: AsinhNorm) -> Any:
    lines = list(panel.lines.values())
    shades = np.array([[row.score_gain.mean if row.score_gain else 0 for row in line] for line in lines])
    image = axes.imshow(shades, cmap=colormaps["RdBu"].with_extremes(under="#b9a3a0"), norm=scale, aspect="auto")
    for (line, column), shade in np.ndenumerate(shades):
        row = lines[line][column]
        text = f"{row.score.mean:.2f}\n{row.success.mean:.1%}"
        text += f"\nceiling {row.ceiling.score.mean:.2f}" if row.ceiling else ""
        colour = "w" if abs(scale(shade) - 0.5) > 0.28 and shade >= scale.vmin else "k"
        axes.text(column, line, text, ha="center", va="center", color=colour, fontsize=8)
        if row.cell.train_user == row.user and len(row.cell.users) > 1:
            sides = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * 0.48
            axes.plot(column + sides[0], line + sides[1], "k", linewidth=1)
    axes.set_xticks(range(len(panel.columns)), [_short(name, _COLUMN_LINE) for name in panel.columns])
    axes.set(title=f"{_short(panel.subject)}\n{panel.rate}", xlabel=panel.across)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return image


def noise_curves(rows: list[Result]) -> Figure:
    """Score against error rate in one task, with a panel for each tested user. The rates must be numbers."""
    by_user, looks = grouped(rows, lambda row: row.user), _looks(rows)
    figure, axes = _line_plots(len(by_user), looks)
    policies = grouped(rows, lambda row: row.label)
    means = {label: np.mean([row.score.mean for row in own]) for label, own in policies.items()}
    hidden = {label for label, own in policies.items() if _is_far_below(own)}
    for each, (user, own) in zip(axes, by_user.items(), strict=True):
        for label, line in grouped(own, lambda row: row.label).items():
            if label not in hidden:
                rates, middle, low, high = np.array(sorted((row.error_rate, *row.score) for row in line)).T
                each.plot(rates, middle, marker=".", **looks[label])
                each.fill_between(rates, low, high, color=looks[label]["color"], alpha=0.15, linewidth=0)
        each.set(title=_short(f"against {user}"), xlabel="error rate", xticks=sorted({row.error_rate for row in rows}))
        each.grid(alpha=0.3)
    axes[0].set_ylabel("score")
    names = [_short(label) + f" (off the scale: {mean:.1f})" * (label in hidden) for label, mean in means.items()]
    figure.legend([axes[0].plot([], **looks[label])[0] for label in means], names, loc="outside right upper")
    return figure


def learning_curves(rows: list[Result], curves: list[tuple[str, Cell, list[dict[str, float]]]]) -> Figure:
    """A line for each seed, in a panel for each user trained on. The baseline is drawn if it was tested there."""
    by_user, looks = grouped(curves, lambda curve: str(curve[1].train_user)), _looks(rows)
    unit = "dialogues" if all((cell.settings or {}).get("dialogues") for _, cell, _ in curves) else "steps"
    figure, axes = _line_plots(len(by_user), looks)
    later = [point["score"] for _, _, curve in curves for point in curve[len(curve) // 2 :]]
    shown = {}
    for each, (user, own) in zip(axes, by_user.items(), strict=True):
        for label, _, curve in own:
            steps, scores = ([point[name] for point in curve] for name in (unit, "score"))
            shown[label] = each.plot(steps, scores, linewidth=1, marker="o" * (len(curve) == 1), **looks[label])[0]
        rates = {cell.train_error_rate for _, cell, _ in own if not cell.train_domains}
        for row in rows:
            if row.label == row.cell.baseline and row.user == user and row.error_rate in rates:
                shown[row.label] = each.axhline(row.score.mean, **looks[row.label])
                later.append(row.score.mean)
        title = _short(f"trained on {user}")
        if domains := own[0][1].train_domains:  # or the curve would be taken for that of the tested domain
            title += "\n" + _short(f"curves from {listed(domains)}")
        each.set(title=title, xlabel=f"training {unit}")
        each.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(4))
        each.grid(alpha=0.3)
    axes[0].set(ylabel="score", ylim=(min(later) - 1, max(later) + 0.5))
    figure.legend(shown.values(), map(_short, shown), loc="outside right upper")
    return figure


def failure_bars(rows: list[Result]) -> Figure:
    """Why dialogues fail in one task, over all tested users, with a panel for each error rate."""
    by_rate, labels = grouped(rows, lambda row: row.error_rate), list(grouped(rows, lambda row: row.label))
    figure, axes = _subplots(
        len(by_rate), 3, 2.8, 1 + (_extent(labels)[1] + 0.12) * max(5, len(labels)), 3.2, sharey=True
    )
    reasons = [reason for reason in rows[0].reasons if reason]
    shown = {}
    for each, (rate, own) in zip(axes, by_rate.items(), strict=True):
        policies = grouped(own, lambda row: row.label).values()
        shares = np.array([np.mean([[r.failures.get(why, 0) for why in reasons] for r in p], 0) for p in policies])
        totals = shares.sum(1)
        # A policy that nearly always fails would hide the others, so its bar is shortened, in proportion.
        limit = max(min(totals.max(), 4 * np.median(totals)), 0.001)
        shares *= np.minimum(1, limit / np.maximum(totals, 1e-12))[:, None]
        for reason, colour, widths, ends in zip(reasons, cycle(_COLOURS), shares.T, shares.cumsum(1).T):
            if widths.any():
                shown[reason] = each.barh(range(len(labels)), widths, left=ends - widths, color=colour)
        for line, total in enumerate(totals):
            each.text(min(total, limit), line, f" {total:.1%}" + " (cut)" * bool(total > limit), va="center", size=8)
        each.set(title=in_words(rate), xlabel="share of dialogues", xlim=(0, limit * 1.5))
        each.set_xticks([tick for tick in MaxNLocator(3).tick_values(0, limit) if tick <= min(1, limit * 1.5)])
        each.xaxis.set_major_formatter(PercentFormatter(1))
    axes[0].set_yticks(range(len(labels)), map(_short, labels))
    axes[0].set_ylim(len(labels) - 0.4, -0.6)
    figure.legend(shown.values(), shown, loc="outside right upper")
    return figure


def _subplots(
    count: int, across: int, width: float, height: float, margin: float, **shared: Any
) -> tuple[Figure, list[Any]]:
    columns, lines = min(count, across), -(-count // across)
    figure = Figure(figsize=(columns * width + margin + 1, lines * height), layout="constrained")
    axes = list(figure.subplots(lines, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def _line_plots(count: int, names: Iterable[str]) -> tuple[Figure, list[Any]]:
    """As tall as the legend of these names. A lone panel is wider, so that its lines can be told apart."""
    height = max(3, 0.4 + sum(_extent([name])[1] + 0.07 for name in names))
    return _subplots(count, 4, max(2.4, 5.5 / count), height, 2, sharey=True)


def _is_far_below(rows: list[Result]) -> bool:
    return all(not row.learned and row.score_gain and row.score_gain.mean < -_FAR for row in rows)


def _looks(rows: list[Result]) -> dict[str, dict[str, Any]]:
    colours, looks = cycle(_COLOURS), {}
    for label, (row, *_) in grouped(rows, lambda row: row.label).items():
        colour = "k" if label == row.cell.baseline else next(colours)
        looks[label] = {"color": colour, "linestyle": "-" if row.learned else "--"}
    return looks


def _short(name: str, width: int = _LINE) -> str:
    wrapper = textwrap.TextWrapper(width)
    wrapper.wordsep_re = re.compile(r"(\s+|(?<=[-_/]))")  # a line may also end after an underscore
    lines = wrapper.wrap(name)
    if len(lines) > _MOST_LINES:  # names that begin alike tend to differ at the end
        lines = [*lines[: _MOST_LINES - 1], "…" + name[1 - width :]]
    return "\n".join(lines)


def _extent(names: Iterable[str], width: int = _LINE) -> tuple[float, float]:
    """The inches that the widest and the tallest of these names take."""
    wrapped = [_short(name, width).split("\n") for name in names]
    return _CHARACTER * max(len(line) for lines in wrapped for line in lines), _LINE_HEIGHT * max(map(len, wrapped))
