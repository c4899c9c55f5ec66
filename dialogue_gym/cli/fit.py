"""`fit`: learn a model from a corpus."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialogue_gym.cli.decode import print_decoding
from dialogue_gym.cli.options import Json, Overwrite, parse_pairs
from dialogue_gym.cli.output import LEAST_SHOWN, print_table, ranked_chances

if TYPE_CHECKING:
    from dialogue_gym.fitted import Fitted

app = typer.Typer(help="Fit a model to a corpus.", no_args_is_help=True)

CorpusFile = Annotated[Path, typer.Argument(metavar="CORPUS", help="The corpus file to fit to.")]
Out = Annotated[Path, typer.Option(help="The fitted file to write (.json).")]
HeldOut = Annotated[Path | None, typer.Option(help="Another corpus file, to report on and not to fit to.")]
FitSeed = Annotated[int, typer.Option(help="The same seed gives the same fit.")]

_METHOD = "With knowledge by rule: ml, map or eap. With knowledge hidden: em or bayes-em."
_STRENGTH = "For map, eap and bayes-em: the prior counts as this many visits to each row of a table (4)."
Attention = Annotated[
    str, typer.Option(help="fitted, or perfect for callers who knew the database and never left early.")
]
_LIST_FIGURES = {
    "top_accuracy": "top-1 accuracy",
    "oracle_accuracy": "oracle accuracy",
    "mean_top_score": "mean top score",
    "calibration_error": "calibration error",
    "mean_list_length": "mean list length",
    "empty_top": "empty top hypothesis",
    "edits_per_turn": "wrong items per turn",
}


@app.command()
def agenda(
    corpus: CorpusFile,
    out: Out,
    held_out: HeldOut = None,
    prior_strength: Annotated[float, typer.Option(help="The standard profile counts as this many visits.")] = 3.0,
    iterations: Annotated[int, typer.Option(help="The most iterations of EM.")] = 200,
    attention: Attention = "fitted",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Fit the agenda user's decision points to real turns."""
    settings = {"prior_strength": prior_strength, "iterations": iterations, "attention": attention}
    fitted = _fit("agenda", corpus, held_out, out, overwrite, **settings, progress=_to_stderr if as_json else print)
    if as_json:
        return _print_json(fitted, out, with_parameters=True)
    points, visits = fitted.parameters.points, fitted.training["visits"]
    rows = ([name, f"{count:,.1f}", _estimate(points[name])] for name, count in visits.items())
    print_table(["decision point", "visits", f"estimate (options under {LEAST_SHOWN:g} are left out)"], rows, 3)
    print(f"The other {len(points) - len(visits)} points were never visited, and keep the prior.\n")
    _print_likelihoods(fitted)
    print(f"Wrote {out}. Use it with --user {_quoted(out)}")


@app.command()
def bn(
    corpus: CorpusFile,
    out: Out,
    held_out: HeldOut = None,
    method: Annotated[str, typer.Option(help=_METHOD)] = "bayes-em",
    prior_strength: Annotated[float | None, typer.Option(help=_STRENGTH)] = None,
    iterations: Annotated[int, typer.Option(help="The most iterations.")] = 200,
    attention: Attention = "fitted",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Fit the Bayesian-network user to what real callers said."""
    settings = {
        "method": method.lower(),
        "prior_strength": prior_strength,
        "iterations": iterations,
        "attention": attention,
    }
    fitted = _fit("bn", corpus, held_out, out, overwrite, **settings)
    if as_json:
        return _print_json(fitted, out)
    history = fitted.training["objective_by_iteration"]
    print(
        f"{method}: the objective per turn went from {history[0]:.3f} to {history[-1]:.3f} in {len(history)} iterations"
    )
    _print_likelihoods(fitted)
    print(f"Wrote {out}. Use it with --user {_quoted(out)}, and read it with `dialogue-gym network {_quoted(out)}`")


@app.command()
def goals(
    corpus: CorpusFile, out: Out, held_out: HeldOut = None, overwrite: Overwrite = False, as_json: Json = False
) -> None:
    """Fit the goals of a corpus of several domains, and the moves between them."""
    from dialogue_gym.domains.tables.table import tidy

    fitted = _fit("goals", corpus, held_out, out, overwrite)
    if as_json:
        return _print_json(fitted, out, with_parameters=True)
    rows = (
        [role, f"{row['dialogues']:,}", " / ".join(f"{share:.1%}" for share in row["sizes"])]
        + [f"{row[key]:.1%}" for key in ("taxi", "returns")]
        for role, row in fitted.figures.items()
    )
    print_table(["", "dialogues", "by number of domains", "taxi", "returns"], rows)
    if left_out := fitted.training["left_out"]:
        print(f"The shares leave out {left_out:,} goals that have no domain, or more than a set can draw.")
    model = fitted.parameters
    by_domain = {name: {"weight": model.goals.weights[name], **vars(own)} for name, own in model.domains.items()}
    rows = ([tidy(name), *map(_setting, own.values())] for name, own in by_domain.items())
    print_table(["", *next(iter(by_domain.values()))], rows)
    for link in model.links:
        print(tidy(f"{link.chance:.1%} the same: {', '.join(link.same)}"))
    print(f"Wrote {out}. Use it with `fit: {out.name}` in the file that lists your domains.")


def _setting(value: float | tuple[int, int] | None) -> str:
    return "-" if value is None else "{} to {}".format(*value) if isinstance(value, tuple) else f"{value:.2f}"


@app.command()
def errors(
    corpus: CorpusFile,
    out: Out,
    held_out: HeldOut = None,
    form: Annotated[str, typer.Option(help="speech, whose errors depend on what was said, or nbest.")] = "speech",
    where: Annotated[
        list[str] | None, typer.Option(metavar="NOTE=VALUE", help="Use only dialogues with this note; may be repeated.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Fit an error model to true acts paired with n-best lists."""
    notes = parse_pairs(where, "give each note once, as --where NOTE=VALUE")
    fitted = _fit("errors", corpus, held_out, out, overwrite, form=form.lower(), where=notes or None)
    if as_json:
        return _print_json(fitted, out)
    for role, figures in fitted.figures.items():
        print(f"{figures['corpus']!r} ({role}), {figures['lists']:,} lists")
        real, simulated = figures["real"], figures["simulated"]
        rows = ([label, f"{real[key]:.3f}", f"{simulated[key]:.3f}"] for key, label in _LIST_FIGURES.items())
        print_table(["", "real", "simulated"], rows)
    print(f"Wrote {out}. Use it with --error-model {_quoted(out)}")


@app.command()
def mlp(
    corpus: CorpusFile,
    out: Out,
    held_out: HeldOut = None,
    units: Annotated[int, typer.Option(help="Units in each hidden layer.")] = 110,
    layers: Annotated[int, typer.Option(help="Hidden layers.")] = 2,
    validation: Annotated[float, typer.Option(help="The share of the dialogues that decides when to stop.")] = 0.1,
    epochs: Annotated[int, typer.Option(help="The most passes over the corpus.")] = 100,
    prior_turns: Annotated[int, typer.Option(help="Turns invented for each rare kind of system act.")] = 100,
    seed: FitSeed = 0,
    attention: Attention = "fitted",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train the MLP user on what real callers said. Needs the `train` extra."""
    settings = {"units": units, "layers": layers, "validation": validation, "epochs": epochs, "attention": attention}
    fitted = _fit("mlp", corpus, held_out, out, overwrite, **settings, prior_turns=prior_turns, seed=seed)
    if as_json:
        return _print_json(fitted, out)
    _print_likelihoods(fitted)
    epoch, validated = fitted.training["best_epoch"], fitted.training["validation_log_likelihood"]
    print(f"Kept epoch {epoch}, with {validated:.3f} nats per validation turn.")
    print(f"Wrote {out}. Use it with --user {_quoted(out)}")


@app.command()
def tracker(
    corpus: CorpusFile, out: Out, held_out: HeldOut = None, overwrite: Overwrite = False, as_json: Json = False
) -> None:
    """Fit the Bayesian belief tracker to n-best lists and the goals behind them."""
    fitted = _fit("tracker", corpus, held_out, out, overwrite)
    if as_json:
        return _print_json(fitted, out)
    rows = ([role, f"{row['turns']:,}", f"{row['joint_goal_accuracy']:.3f}"] for role, row in fitted.figures.items())
    print_table(["", "turns", "joint goal accuracy"], rows)
    print(f"Wrote {out}. Use it with --tracker {_quoted(out)}")


@app.command()
def words(
    corpus: CorpusFile,
    out: Out,
    held_out: HeldOut = None,
    general: Annotated[
        bool, typer.Option("--general", help="Keep no wordings, and nothing about single slots or values.")
    ] = False,
    seed: FitSeed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Learn wordings, word confusions and a decoder from transcripts and lists of words."""
    fitted = _fit("words", corpus, held_out, out, overwrite, general=general, seed=seed)
    if as_json:
        return _print_json(fitted, out)
    print_decoding(fitted.figures)
    print(f"Wrote {out}. Use it with --error-model or --decoder {_quoted(out)}")


@app.command()
def manager(
    corpus: CorpusFile,
    out: Out,
    held_out: HeldOut = None,
    method: Annotated[str, typer.Option(help="mlp, which needs the `train` extra, or nearest.")] = "mlp",
    seed: FitSeed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Learn a dialogue manager from the system turns of a corpus."""
    fitted = _fit("manager", corpus, held_out, out, overwrite, method=method, seed=seed)
    if as_json:
        return _print_json(fitted, out)
    rows = (
        [role, f"{row['turns']:,}", *(f"{row[key]:.1%}" for key in ("unseen", "exact", "same_action"))]
        for role, row in fitted.figures.items()
    )
    print_table(["", "turns", "unseen", "same class", "same action"], rows)
    print(f"Wrote {out}. Use it with --policy {_quoted(out)}, in a domain with the corpus's slots.")


def _fit(kind: str, corpus: Path, held_out: Path | None, out: Path, overwrite: bool, **settings: Any) -> "Fitted[Any]":
    from dialogue_gym.estimation.kinds import fit

    return fit(kind, corpus, held_out, out=out, overwrite=overwrite, **{"progress": _to_stderr} | settings)


def _to_stderr(note: str) -> None:
    print(note, file=sys.stderr)


def _print_json(fitted: "Fitted[Any]", out: Path, with_parameters: bool = False) -> None:
    print(json.dumps(fitted.model_dump(exclude=None if with_parameters else {"parameters"}) | {"file": str(out)}))


def _print_likelihoods(fitted: "Fitted[Any]") -> None:
    rows = (
        [role, f"{row['user_turns']:,}", f"{row['coverage']:.1%}", f"{row['log_likelihood']:.3f}"]
        for role, row in fitted.figures.items()
    )
    print_table(["", "user turns", "coverage", "log-likelihood per covered turn"], rows)
    if isinstance(attention := fitted.training.get("attention"), str):
        print(f"Noticing and leaving are {attention}.")
    elif attention:
        print(
            f"Noticing and leaving were fitted on {attention['turns']:,} turns of {attention['speakers']:,} speakers."
        )


def _estimate(given: Any) -> str:
    return ranked_chances(given) if isinstance(given, dict) else f"go on {given:.3f}"


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))
