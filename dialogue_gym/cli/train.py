"""`train`."""

import itertools
import json
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

import typer

from dialogue_gym.cli.options import EnvId, Json, resolve_code, with_env_options
from dialogue_gym.cli.output import conditions, describe, print_lapses, print_scores, progress_bar
from dialogue_gym.errors import InputError
from dialogue_gym.files import user_path

if TYPE_CHECKING:
    from dialogue_gym.envs.configuration.options import Options
    from dialogue_gym.evaluation.scores import Evaluation
    from dialogue_gym.policies.learning.runs.layout import Point
    from dialogue_gym.policies.learning.training import Training


@partial(with_env_options, several_domains=True)
def train(
    context: typer.Context,
    env_id: EnvId = None,
    algo: Annotated[
        str | None,
        typer.Option(
            help="maskable_ppo (default), ppo, a2c, dqn, recurrent_ppo, raw_ppo (the default with --observation acts "
            "--actions full), his, buds, gp_sarsa or file.py:function."
        ),
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Turns to train on. Each algorithm has its default.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same policy. The default is 0.")] = None,
    config: Annotated[Path | None, typer.Option(help="A YAML file of settings, on top of the algorithm's.")] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. The default is a new one under runs/.")] = None,
    resume: Annotated[Path | None, typer.Option(help="Finish the interrupted run in this folder.")] = None,
    warm_start: Annotated[str | None, typer.Option(metavar="POLICY", help="Imitate this policy first.")] = None,
    dialogues: Annotated[int, typer.Option(min=1, help="How many unseen dialogues to score the result on.")] = 10_000,
    as_json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Train a policy, score it beside the handcrafted one, and save the run."""
    chosen = {"algo": algo, "steps": steps, "seed": seed, "config": config, "warm_start": warm_start}
    only_code = all(map(callable, options.values()))  # which a run does not hold, and so needs again
    if resume and (any(value is not None for value in (env_id, out, *chosen.values())) or not only_code):
        raise InputError("--resume goes on with the run's own id, options and settings, so give no others")
    chosen["algo"] = algo and resolve_code(algo, "algorithm")
    from dialogue_gym.policies.learning import training

    # A run holds no code, so each command that goes on from it needs these flags again.
    code = [(name.replace("_", "-"), context.params[name]) for name, value in options.items() if callable(value)]
    flags = "".join(f" --{flag} {shlex.quote(text)}" for flag, text in code)
    with _run_folder(resume or out, flags) as folder, progress_bar() as show:

        def progress(stage: str, done: float, curve: "list[Point]") -> None:
            note = "".join(f"score {point.score:.2f}, success {point.success:.1%}" for point in curve[-1:])
            show(stage, done, note)

        if resume:
            result = training.resume(folder, progress, **options)
        else:
            result = training.train(env_id, out=folder, progress=progress, **chosen, **options)  # type: ignore[arg-type]
    _report(result, dialogues, as_json, flags)


@contextmanager
def _run_folder(given: Path | None, flags: str) -> Iterator[Path]:
    folder = given or _fresh_folder()
    try:
        yield folder
    except KeyboardInterrupt:
        if (user_path(folder) / "run.json").exists():
            command = f"dialogue-gym train --resume {shlex.quote(str(folder))}{flags}"
            print(f"Stopped. Go on with: {command}", file=sys.stderr)
        raise typer.Exit(130) from None
    finally:
        if given is None:
            with suppress(OSError):
                folder.rmdir()  # only if a mistake left it empty


def _fresh_folder() -> Path:
    """Making the folder reserves its name against a run begun in the same second."""
    Path("runs").mkdir(exist_ok=True)
    stamp, numbers = time.strftime("%Y-%m-%d-%H%M%S"), itertools.count(2)
    folder = Path("runs", stamp)
    while True:
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            folder = Path("runs", f"{stamp}-{next(numbers)}")


class _Comparison(NamedTuple):
    """The learned and the handcrafted policy on the same goals of one domain."""

    options: "Options"
    learned: "Evaluation"
    handcrafted: "Evaluation"

    @classmethod
    def of(cls, training: "Training", options: "Options", dialogues: int) -> Self:
        from dialogue_gym.evaluation.scores import evaluate

        policies = training.policy, "handcrafted"
        return cls(options, *(evaluate(policy, dialogues=dialogues, **vars(options)) for policy in policies))

    def gain(self) -> tuple[float, tuple[float, float]]:
        """The mean difference in score, and its interval."""
        from dialogue_gym.evaluation.intervals import mean_interval

        gains = self.learned.scores - self.handcrafted.scores
        return float(gains.mean()), mean_interval(gains)

    def to_dict(self) -> dict[str, Any]:
        gain, interval = self.gain()
        paired = {"handcrafted": self.handcrafted.to_dict(), "gain": gain, "gain_interval": interval}
        return conditions(self.options) | self.learned.to_dict() | paired

    def show(self) -> None:
        gain, (_, high) = self.gain()
        print(f"{self.learned.dialogues:,} unseen dialogues: {describe(self.options)}\n")
        print_scores({"learned": self.learned, "handcrafted": self.handcrafted})
        print()
        print_lapses(self.learned.lapses, "The learned policy's lapses per dialogue")
        print(f"On the same goals, learned minus handcrafted is {gain:+.2f} ± {high - gain:.2f} points of score.")


def _report(training: "Training", dialogues: int, as_json: bool, flags: str) -> None:
    """With several domains, the JSON's own figures are the first one's, and `domains` has those of each."""
    from dialogue_gym.policies.learning.runs.trained_options import binding_of
    from dialogue_gym.policies.learning.settings import SB3_ALGORITHMS
    from dialogue_gym.policies.playing import transcripts

    last, settings = training.curve[-1], training.settings
    results = [_Comparison.of(training, options, dialogues) for options in training.domain_options]
    rates = getattr(settings, "train_error_rate", None)
    listening = {"tracker": binding_of(training.options)["tracker"], "n_best": training.options.n_best}
    if as_json:
        run = {"run": str(training.folder), "algo": settings.algo, "seed": settings.seed, "steps": last.steps}
        run |= {"seconds": last.seconds, "warm_start": training.warm_start, "own_code": training.own_code}
        run |= listening | {"train_error_rate": rates}
        each = [result.to_dict() for result in results]
        print(json.dumps(run | {"advice": training.advice} | each[0] | {"domains": each}))
        return
    print(f"A dialogue of the learned policy:\n\n{next(transcripts(training.policy, training.options, 1, 0))}\n")
    start = f"after imitating {training.warm_start}" if training.warm_start else "from scratch"
    name = type(training.model).__name__ if settings.algo in SB3_ALGORITHMS else settings.algo
    print(f"Trained {name} {start}: {last.steps:,} steps in {last.seconds:.0f} s.")
    if rates:
        print(f"It met error rates from {rates[0]:g} to {rates[1]:g}.")
    print("It and the handcrafted policy have the tracker {tracker} and n_best {n_best}.".format(**listening))
    if training.own_code:
        print("With your own code: " + ", ".join(f"{option} {code}" for option, code in training.own_code.items()))
    for result in results:
        result.show()
        if result is not results[-1]:
            print()
    if training.advice:
        print(f"\n{training.advice}\n")
    folder = shlex.quote(str(training.folder))
    if "algo" in training.own_code:
        print(f"The learning curve is in {folder}. The policy is not, as only your code could load it.")
        return
    print(f"Saved in {folder}, with the learning curve as curve.png. Next: dialogue-gym demo --policy {folder}{flags}")
