"""Drawing a simulator beside real callers."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dialogue_gym.evaluation.realism.dialogues import DialogueSample
from dialogue_gym.evaluation.realism.measures import Realism

_SIDES = {"real": "#555555", "simulated": "#e08214"}
_MOST_BARS = 14


def draw(title: str, turns: Realism, whole: tuple[DialogueSample, DialogueSample] | None = None) -> Figure:
    """The next-turn measures and items; and for real and simulated dialogues, their lengths, acts and scores."""
    figure = Figure(figsize=(11, 8 if whole else 4.4), layout="constrained")
    figure.suptitle(title, parse_math=False)
    axes = figure.subplot_mosaic("mmmiii;llaass" if whole else "mi")
    _measures(axes["m"], turns)
    _pairs(axes["i"], turns.items, "Items of the next turn", "per user turn")
    if whole:
        real, simulated = whole
        acts = {kind: (real.acts.get(kind, 0), simulated.acts.get(kind, 0)) for kind in real.acts | simulated.acts}
        _pairs(axes["a"], acts, "Acts in whole dialogues", "share of user turns")
        bins = (np.arange(max(real.lengths.max(), simulated.lengths.max()) + 2) - 0.5).tolist()
        for side, (label, colour) in zip(whole, _SIDES.items(), strict=True):
            axes["l"].hist(side.lengths, bins, density=True, histtype="step", color=colour, label=label, linewidth=1.5)
            axes["s"].ecdf(side.scores, color=colour, label=label)
        axes["l"].set(title="Length", xlabel="user turns", ylabel="share of dialogues")
        axes["s"].set(
            title="Score, judged from the acts",
            xlabel=f"score, with scoring {whole[0].scoring}",
            ylabel="share of dialogues at or below",
        )
        axes["l"].legend(frameon=False)
    for each in axes.values():
        each.spines[["top", "right"]].set_visible(False)
    return figure


def _measures(axes: Any, turns: Realism) -> None:
    for shift, prefix, label, colour in (-0.2, "", "sampled", "#e08214"), (0.2, "likeliest_", "most likely", "#fdcf92"):
        names = [prefix + name for name in ("precision", "recall", "f_score")]
        values = np.array([getattr(turns, name) for name in names])
        errors = np.abs(np.array([turns.intervals[name] for name in names]).T - values)
        axes.bar_label(axes.bar(np.arange(3) + shift, values, 0.4, yerr=errors, label=label, color=colour), fmt="%.2f")
    axes.set_xticks(range(3), ["precision", "recall", "F-score"])
    axes.set(ylim=(0, 1.1), title=f"Next turn: perplexity {turns.perplexity:.1f}, KL {turns.kl:.3f}")
    axes.legend(frameon=False, ncols=2, loc="upper left")


def _pairs(axes: Any, rates: dict[str, tuple[float, float]], title: str, unit: str) -> None:
    names = sorted(rates, key=lambda name: -max(rates[name]))[:_MOST_BARS]
    for side, (label, colour) in enumerate(_SIDES.items()):
        places = np.arange(len(names)) + 0.4 * side - 0.2
        axes.barh(places, [rates[name][side] for name in names], 0.4, label=label, color=colour)
    axes.set_yticks(range(len(names)), [name[:40] for name in names], parse_math=False)
    axes.invert_yaxis()
    axes.set(title=title, xlabel=unit)
    axes.legend(frameon=False, loc="lower right")
