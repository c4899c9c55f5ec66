"""`fit`: learn a model from a corpus."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialogue_gym.cli.options import Json, Overwrite
from dialogue_gym.cli.output import with_progress
from dialogue_gym.errors import InputError
from dialogue_gym.files import refuse_existing

if TYPE_CHECKING:
    from dialogue_gym.fitted import Fitted

app = typer.Typer(help="Fit a model to a corpus.", no_args_is_help=True)

CorpusFile = Annotated[Path, typer.Argument(metavar="CORPUS", help="The corpus file to fit to.")]
Out = Annotated[Path, typer.Option(help="The fitted file to write (.json).")]
HeldOut = Annotated[Path | None, typer.Option(help="Another corpus file, to report on and not to fit to.")]
FitSeed = Annotated[int, typer.Option(help="The same seed gives the same fit.")]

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
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Fit the agenda user's decision points to real turns."""
    check_out(out, overwrite, corpus, held_out)
    from dialogue_gym.cli.agenda import print_fit
    from dialogue_gym.corpus import Corpus
    from dialogue_gym.users.agenda.fitting import fit_agenda

    def show(iteration: int, likelihood: float) -> None:
        print(f"iteration {iteration:3}: log-likelihood {likelihood:.5f}", file=sys.stderr if as_json else None)

    seen, unseen = Corpus(corpus), Corpus(held_out) if held_out else None
    fitted = fit_agenda(
        seen.domain,
        with_progress(seen),
        seen.name,
        (unseen.domain, with_progress(unseen)) if unseen else None,
        prior_strength=prior_strength,
        iterations=iterations,
        progress=show,
    )
    save_fit(fitted, out, overwrite, as_json, with_parameters=True)
    if as_json:
        return
    print_fit(fitted)
    print(f"Wrote {out}. Use it with --user {shlex.quote(str(out))}")


@app.command()
def errors(
    corpus: CorpusFile, out: Out, held_out: HeldOut = None, overwrite: Overwrite = False, as_json: Json = False
) -> None:
    """Fit an error model to true acts paired with n-best lists."""
    check_out(out, overwrite, corpus, held_out)
    from dialogue_gym.channel.fitting import fit_errors

    fitted = fit_errors(corpus, held_out, _show_step)
    save_fit(fitted, out, overwrite, as_json)
    if as_json:
        return
    for role, figures in fitted.figures.items():
        _show_lists(role, figures)
    print(f"Wrote {out}. Use it with --error-model {shlex.quote(str(out))}")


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
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train the MLP user on what real callers said. Needs the `train` extra."""
    check_out(out, overwrite, corpus, held_out)
    from dialogue_gym.corpus import Corpus
    from dialogue_gym.users.mlp.fitting import fit_mlp

    def progress(epoch: int, objective: float) -> None:
        print(f"epoch {epoch}: {objective:.3f} nats per validation turn, changes of mind included", file=sys.stderr)

    source, other = Corpus(corpus), Corpus(held_out) if held_out else None
    settings: dict[str, Any] = {"units": units, "layers": layers, "validation": validation, "epochs": epochs}
    unseen = (other.domain, other) if other else None
    fitted = fit_mlp(
        source.domain, source, source.name, unseen, **settings, prior_turns=prior_turns, seed=seed, progress=progress
    )
    save_fit(fitted, out, overwrite, as_json)
    if as_json:
        return
    print(f"{'':10}{'user turns':>10}{'feasible':>10}{'nats per feasible turn':>24}")
    for role, row in fitted.figures.items():
        print(f"{role:10}{row['user_turns']:10,}{row['coverage']:10.1%}{row['log_likelihood']:24.3f}")
    epoch, validated = fitted.training["best_epoch"], fitted.training["validation_log_likelihood"]
    print(f"Kept epoch {epoch}, with {validated:.3f} nats per validation turn.")
    print(f"Wrote {out}. Use it with --user {shlex.quote(str(out))}")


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
    check_out(out, overwrite, corpus, held_out)
    from dialogue_gym.policies.statistical.fitting import fit_manager

    fitted = fit_manager(corpus, held_out, method, seed, _show_step)
    save_fit(fitted, out, overwrite, as_json)
    if as_json:
        return
    print(f"{'':10}{'turns':>8}{'unseen':>9}{'same class':>12}{'same action':>13}")
    for role, row in fitted.figures.items():
        print(f"{role:10}{row['turns']:8,}{row['unseen']:9.1%}{row['exact']:12.1%}{row['same_action']:13.1%}")
    print(f"Wrote {out}. Use it with --policy {shlex.quote(str(out))}, in a domain with the corpus's slots.")


def check_out(out: Path, overwrite: bool, *corpora: Path | None) -> None:
    """Call before a fit, so that a name that will not do is reported at once."""
    if any(corpus and corpus.resolve() == out.resolve() for corpus in corpora):
        raise InputError(f"--out {out} is the corpus itself; choose another name")
    if out.is_dir():
        raise InputError(f"--out {out} is a folder; name a file, such as {out / 'model.json'}")
    refuse_existing(out, overwrite)


def save_fit(fitted: "Fitted[Any]", out: Path, overwrite: bool, as_json: bool, with_parameters: bool = False) -> None:
    """Write the file, and with --json print what it holds."""
    from dialogue_gym.fitted import save_fitted

    save_fitted(fitted, out, overwrite)
    if as_json:
        print(json.dumps(fitted.model_dump(exclude=None if with_parameters else {"parameters"}) | {"file": str(out)}))


def _show_step(step: str) -> None:
    print(f"{step}...", file=sys.stderr)


def _show_lists(role: str, figures: dict[str, Any]) -> None:
    print(f"{figures['corpus']!r} ({role}), {figures['lists']:,} lists\n{'real':>30}{'simulated':>11}")
    for key, label in _LIST_FIGURES.items():
        print(f"  {label:<22}{figures['real'][key]:6.3f}{figures['simulated'][key]:11.3f}")
