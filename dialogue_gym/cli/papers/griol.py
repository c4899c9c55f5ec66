"""`paper griol-...` and `paper lengths`: the experiments that rest on the corpus-trained manager."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from dialogue_gym.cli.options import Json, Overwrite, Seed, check_plot, with_env_options
from dialogue_gym.cli.output import conditions, describe, print_table, progress_bar
from dialogue_gym.errors import InputError

CorpusFile = Annotated[Path, typer.Argument(metavar="CORPUS", help="DIHANA, from `corpus import dihana`.")]

_STATES = {
    "histories": "histories",
    "registers": "dialogue registers (DR)",
    "register_pairs": "pairs (DR, S)",
    "user_registers": "user registers (UR)",
    "user_pairs": "triples (UR, A, O)",
}
_SIMULATION = {"SD": ",", "NT": ".1f", "DD": ",", "TS": ",", "CD": ","}
_MEASURES = ("unseen", "exact", "strategy", "coherent", "error")


def states(corpus: CorpusFile, as_json: Json = False) -> None:
    """Tables 2 and 3: count distinct histories, registers and pairs."""
    from dialogue_gym.corpus import Corpus
    from dialogue_gym.papers.griol.states import PAPER, count_states

    source = Corpus(corpus)
    counts = count_states(source.one_domain, list(source))
    if as_json:
        print(json.dumps({"corpus": source.name, **counts, "paper": PAPER}))
        return
    rows = ([label, f"{counts[name]:,}", f"{PAPER[name]:,}"] for name, label in _STATES.items())
    print_table([f"distinct, in {counts['turns']:,} turns", "here", "paper"], rows)


@with_env_options
def strategy(
    corpus: Annotated[Path | None, typer.Argument(metavar="[CORPUS]", help="By default, a wizard corpus.")] = None,
    dialogues: Annotated[int, typer.Option(help="How many dialogues the wizard holds.")] = 900,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Table 7: cross-validate the corpus-trained managers."""
    from dialogue_gym.corpus import Corpus
    from dialogue_gym.datasets.simulation import simulated
    from dialogue_gym.papers.griol.simulation import paper_options
    from dialogue_gym.papers.griol.strategy import cross_validate
    from dialogue_gym.policies.wizard import WizardPolicy

    if corpus is None:
        chosen = paper_options(**options)
        name, domain = f"the wizard in {describe(chosen)}", chosen.load_domain()
        held = list(simulated(WizardPolicy(), chosen, dialogues, seed))
    elif options:
        raise InputError(f"--{next(iter(options)).replace('_', '-')} is for simulated dialogues; leave out the corpus")
    else:
        source = Corpus(corpus)
        name, domain, held = source.name, source.one_domain, list(source)
    with progress_bar() as show:
        result = cross_validate(domain, held, seed, lambda done: show("cross-validating", done, ""))
    if as_json:
        print(json.dumps({"source": name, "seed": seed, **result}))
        return
    print(f"{result['dialogues']:,} dialogues, {result['turns']:,} answers: {name!r}")
    rows = {"MLP": "mlp", "nearest situation": "nearest", "the corpus's answers": "corpus", "the paper's MLP": "paper"}
    _print_measures({label: result[key] for label, key in rows.items()})


@with_env_options
def simulation(
    corpus: CorpusFile,
    dialogues: Annotated[int, typer.Option(help="How many dialogues to simulate for each scenario.")] = 50_000,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Table 4: simulate dialogues between the MLP user and a manager trained on the corpus."""
    from dialogue_gym.corpus import Corpus
    from dialogue_gym.papers.griol.simulation import PAPER, paper_options, simulate_scenarios

    source, chosen = Corpus(corpus), paper_options(**options)
    with progress_bar() as show:
        rows = simulate_scenarios(
            source.one_domain, list(source), chosen, dialogues, seed, lambda done: show("simulating", done, "")
        )
    completed = sum(row["SD"] for row in rows.values()) / (dialogues * len(rows))
    if as_json:
        print(json.dumps({**conditions(chosen), "seed": seed, "completed": completed, **rows, "paper": PAPER}))
        return
    print(f"{dialogues:,} dialogues for each scenario: {describe(chosen)}")
    lines = []
    for label, row in (rows | {f"the paper's {name}": row for name, row in PAPER.items()}).items():
        cells = ("-" if row[name] is None else format(row[name], style) for name, style in _SIMULATION.items())
        lines.append([label, f"{row['SD'] / row['dialogues']:.1%}", *cells])
    print_table(["", "completed", *_SIMULATION], lines)
    print(f"Completed in all: {completed:.1%}")


@with_env_options
def evolution(
    corpus: CorpusFile,
    plot: Annotated[Path | None, typer.Option(help="Draw Figures 6 to 8 in this file (.png, .svg or .pdf).")] = None,
    rounds: Annotated[int, typer.Option(help="How often to simulate and train again.")] = 4,
    dialogues: Annotated[int, typer.Option(help="How many dialogues a round simulates.")] = 15_000,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Section 7.1: add the manager's successful simulated dialogues to its corpus, in rounds."""
    check_plot(plot, overwrite, corpus)
    from dialogue_gym.corpus import Corpus
    from dialogue_gym.papers.griol.evolution import PAPER, evolve, write_plot

    source = Corpus(corpus)
    with progress_bar() as show:
        points = evolve(
            source.one_domain, list(source), rounds, dialogues, seed, lambda done: show("training", done, ""), **options
        )
    if plot:
        write_plot(points, plot, overwrite)
    if as_json:
        print(json.dumps({"corpus": source.name, "seed": seed, "rounds": points, "paper": PAPER}))
        return
    rows = {f"{point['successful']:,} added of {point['simulated']:,}": point for point in points}
    _print_measures(rows | {"the paper's, at the end": PAPER})


@with_env_options
def lengths(
    training: Annotated[Path, typer.Argument(metavar="TRAIN", help="The corpus to fit the manager and users to.")],
    test: Annotated[Path, typer.Argument(metavar="TEST", help="Other dialogues with the same system.")],
    dialogues: Annotated[int, typer.Option(help="How many dialogues each simulator holds.")] = 2000,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Compare simulated with real dialogue lengths, with a corpus-trained manager as the system."""
    from dialogue_gym.corpus.memory import read_whole
    from dialogue_gym.papers.griol.lengths import compare_lengths

    with progress_bar() as show:
        corpora = read_whole(training), read_whole(test)
        rows = compare_lengths(*corpora, dialogues, seed, lambda done: show("simulating", done, ""), **options)
    if as_json:
        print(json.dumps({"corpus": corpora[1].name, "seed": seed, "users": rows}))
        return
    lines = (
        [
            user,
            f"{row['simulated']['length']:.2f}",
            f"{row['real']['length']:.2f}",
            "{:.2f} ({:.2f} to {:.2f})".format(row["length_ratio"], *row["length_ratio_interval"]),
        ]
        for user, row in rows.items()
    )
    print_table(["user", "user turns", "real", "ratio (95% interval)"], lines)


def _print_measures(rows: dict[str, dict[str, float]]) -> None:
    lines = ([label, *(f"{row[name]:.2%}" if name in row else "" for name in _MEASURES)] for label, row in rows.items())
    print_table(["", *(f"%{name}" for name in _MEASURES)], lines)
