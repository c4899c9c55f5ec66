"""Section 7.1: training the manager again and again, with its own successful dialogues added to the corpus."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.jit import SKIP, TALK
from dialogue_gym.compiled.records import Ints, as_records
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.files import atomic_path
from dialogue_gym.papers.griol.judge import judge_actions
from dialogue_gym.papers.griol.simulation import paper_options
from dialogue_gym.papers.griol.strategy import figures, folds_of, outcomes
from dialogue_gym.policies.playing import play
from dialogue_gym.policies.statistical.examples import Answer, Examples, read_examples
from dialogue_gym.policies.statistical.fitting import learn
from dialogue_gym.policies.statistical.policy import StatisticalPolicy
from dialogue_gym.policies.statistical.situations import Situation
from dialogue_gym.users.mlp.fitting import fit_mlp

PAPER = {"unseen": 0.1425, "strategy": 0.8364, "coherent": 0.9884, "error": 0.0116}  # Table 8


def evolve(
    domain: Domain,
    transcripts: Sequence[Transcript],
    rounds: int = 4,
    dialogues: int = 15_000,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
    **given: Any,
) -> list[dict[str, Any]]:
    """The figures on the first fold before any round and after each. A round simulates `dialogues` under `given`.

    Unless `given` names a user, an MLP user is fitted to the other folds: the shipped one has seen them all.
    """
    whole_number("rounds", rounds, 1, 100)
    whole_number("dialogues", dialogues, 1)
    options = paper_options(**given)
    if (simulated := options.load_domain()).slot_names != domain.slot_names:
        raise InputError(f"the corpus and {simulated.name!r} must have the same slots, in the same order")
    tested = folds_of(transcripts, seed) == 0
    training, test = list(compress(transcripts, ~tested)), compress(transcripts, tested)
    examples, held_out = read_examples(domain, training), read_examples(domain, test, judge_actions)
    if "user" not in given:
        options = replace(options, user=fit_mlp(MemoryCorpus(domain, training, "the training folds"), seed=seed))
    points, successful = [], 0
    for done in range(rounds + 1):
        model = learn(examples, "mlp", seed)
        points.append({"simulated": done * dialogues, "successful": successful})
        points[-1] |= figures(*outcomes(model, examples, held_out))  # type: ignore[arg-type]
        if progress:
            progress((done + 1) / (rounds + 1))
        if done < rounds:
            policy = StatisticalPolicy(model, options.load_domain())
            examples, added = _with_successes(examples, policy, options, dialogues, seed, done * dialogues)
            successful += added
    return points


def _with_successes(
    examples: Examples, policy: StatisticalPolicy, options: Options, dialogues: int, seed: int, first: int
) -> tuple[Examples, int]:
    """Each turn is labelled with the likeliest class among those of the action taken."""
    numbers = np.array(
        [examples.answers.index(Answer(*pair)) for pair in zip(policy.model.labels, policy.model.actions, strict=True)]
    )
    turns: list[tuple[np.ndarray, ...]] = []

    def watch(batch: Dialogues, actions: Ints) -> None:
        rows = np.flatnonzero(batch.phase != SKIP)
        chances = policy.probabilities[rows] * (policy.class_actions == actions[rows, None])
        rows, chances = rows[chances.any(1)], chances[chances.any(1)]
        turns.append((policy.situations[rows], numbers[chances.argmax(1)], actions[rows], rows))

    parts = [(examples.situations, examples.classes, examples.actions, examples.dialogues)]
    successful, number = 0, examples.dialogues.max() + 1
    for batch, used in play(policy, options, dialogues, seed, first=first, watch=watch):
        # An environment ends at the user's goodbye, where a corpus has the system's answer to it as well.
        batch.phase[:] = np.where(batch.users.verdicts["system_ended"], SKIP, TALK)
        watch(batch, policy.act(batch.system))
        situations, classes, actions, rows = map(np.concatenate, zip(*turns, strict=True))
        kept = batch.results["success"][rows] & (rows < used)
        parts.append((situations[kept], classes[kept], actions[kept], number + rows[kept]))
        successful, number = successful + int(batch.results["success"][:used].sum()), number + used
        turns.clear()
    joined, classes, actions, numbered = map(np.concatenate, zip(*parts, strict=True))
    met = as_records(joined, Situation)
    notes = np.empty((len(classes), 0), np.uint8)
    return Examples(examples.domain, examples.answers, met, classes, actions, numbered, notes), successful


def write_plot(points: Sequence[dict[str, Any]], path: Path, overwrite: bool = False) -> None:
    """Figures 6 to 8, side by side."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    figure = Figure(figsize=(12, 3.8), layout="constrained")
    panels = {
        "Unseen situations (Figure 6)": ["unseen"],
        "Erroneous answers (Figure 7)": ["error"],
        "Coherence and strategy (Figure 8)": ["coherent", "strategy"],
    }
    simulated = [point["simulated"] for point in points]
    for axes, (title, names) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        for name in names:
            (line,) = axes.plot(simulated, [point[name] for point in points], marker="o", label=f"%{name}")
            axes.axhline(PAPER[name], color=line.get_color(), linestyle=":", label="the paper's, at the end")
        axes.set_title(title, fontsize=10)
        axes.set(xlabel="simulated dialogues", ylim=(0, min(1.03, 1.15 * axes.get_ylim()[1])))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left", fontsize=9)
    with atomic_path(path, overwrite) as partial:
        figure.savefig(partial, dpi=110)
