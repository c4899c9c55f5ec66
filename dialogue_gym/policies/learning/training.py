"""Training a policy, in memory or in a run folder."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dialogue_gym.envs.options import Options
from dialogue_gym.envs.registration import GENERAL_ID
from dialogue_gym.errors import InputError, needs_extra
from dialogue_gym.files import locked_folder, user_path
from dialogue_gym.policies.learning.curve import Point, measure, write_csv, write_plot
from dialogue_gym.policies.learning.settings import Config, Settings, load_settings
from dialogue_gym.policies.loading import load_policy

with needs_extra("train"):
    import torch
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.logger import Logger, configure

    from dialogue_gym.policies.learning.imitation import imitate, load_teacher
    from dialogue_gym.policies.learning.learner import Learner
    from dialogue_gym.policies.learning.model_policy import ModelPolicy
    from dialogue_gym.policies.learning.run import CHECKPOINT, RECORD, Checkpoint, Run, RunRecord, describe_run

# Called often, with "imitating" or "training", the share of that which is done, and the curve so far.
Progress = Callable[[str, float, list[Point]], None]


@dataclass(frozen=True)
class Training:
    """A finished training. `model` is the SB3 model, which `evaluate` and `DialogueManager` take as a policy."""

    model: BaseAlgorithm
    policy: ModelPolicy
    options: Options
    settings: Settings
    curve: list[Point]
    folder: Path | None
    warm_start: str | None


def train(
    env_id: str | None = None,
    *,
    algo: str | None = None,
    steps: int | None = None,
    seed: int | None = None,
    config: Config = None,
    out: str | os.PathLike[str] | None = None,
    warm_start: Any = None,
    progress: Progress | None = None,
    **options: Any,
) -> Training:
    """Train on one thread. `config` is a YAML file or a mapping of settings; `warm_start` is a policy to imitate first.

    Nothing is written without `out`. If `out` holds this same run, unfinished, it goes on from its last checkpoint.
    """
    settings = load_settings(config, algo=algo, steps=steps, seed=seed)
    return _train(settings, Options.of(env_id or GENERAL_ID, **options), out, warm_start, progress)


def resume(folder: str | os.PathLike[str], progress: Progress | None = None, user: Any = None) -> Training:
    """Finish an interrupted run. `user` is needed only where that was a class of the caller's."""
    run = Run.open(folder)
    if run.record.own_user and user is None:
        raise InputError(f"{folder} was trained with the simulator {run.record.own_user}; give it as the user again")
    if run.record.warm_start and not (run.folder / CHECKPOINT).exists():
        raise InputError(f"{folder} was stopped during its warm start; repeat the first command with --out {folder}")
    options = Options.of(**run.options | ({} if user is None else {"user": user}))
    return _train(run.record.settings, options, run.folder, run.record.warm_start, progress)


def _train(settings: Settings, options: Options, out: Any, teacher: Any, progress: Progress | None) -> Training:
    named = isinstance(teacher, str | os.PathLike)
    warm_start = None if teacher is None else str(teacher) if named else type(teacher).__name__
    folder = None if out is None else user_path(out)
    resuming = folder is not None and (folder / CHECKPOINT).exists()

    def report(stage: str) -> Callable[[float], None]:
        return lambda done: progress(stage, done, learner.curve) if progress else None

    def save() -> None:
        if run:
            network = learner.model.policy
            write_csv(learner.curve, run.folder / "curve.csv")
            if finished := learner.done >= 1:
                _plot(learner, run.folder / "curve.png")
            state = {"weights": network.state_dict(), "optimiser": network.optimizer.state_dict()}
            run.save(Checkpoint(finished=finished, curve=learner.curve, **state))

    with ExitStack() as stack:
        stack.enter_context(_lean_torch())
        learner, run = Learner(settings, options), None  # a mistake in these leaves no folder behind
        if teacher is not None and not resuming:
            load_teacher(teacher, options)
        if folder:
            run = stack.enter_context(_claim(folder, *describe_run(settings, options, warm_start)))
            learner.model.set_logger(configure(str(folder / "tensorboard"), ["tensorboard"]))
            stack.callback(learner.model.logger.close)
        if run and resuming:
            checkpoint = run.restore(learner.model.policy)
            learner.resume(checkpoint.curve, checkpoint.optimiser)
        else:
            if teacher is not None:
                lessons = settings.imitation_dialogues, learner.seed_for(0)
                imitate(
                    learner.model, teacher, *lessons, reward_scale=settings.reward_scale, progress=report("imitating")
                )
            learner.add_point(0)
            save()
        while learner.done < 1:
            learner.learn_stretch(report("training"))
            save()
        report("training")(1)
    learner.model.set_logger(Logger(None, []))
    return Training(learner.model, learner.policy, options, settings, learner.curve, folder, warm_start)


@contextmanager
def _claim(folder: Path, record: RunRecord, texts: dict[str, str]) -> Iterator[Run]:
    """A new run, or the same one where it is unfinished. Nobody else can train in the folder meanwhile."""
    if not (folder / RECORD).exists() and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is not a run; choose a new or empty folder")
    with locked_folder(folder, f"another process is training in {folder}"):
        run = Run.open(folder) if (folder / RECORD).exists() else Run.create(folder, record, texts)
        if (folder / CHECKPOINT).exists() and run.checkpoint().finished:
            raise InputError(f"{folder} already holds a finished run; choose another folder")
        if difference := run.record.difference(record):
            raise InputError(
                f"{folder} holds an unfinished run with {difference}; finish it with --resume, or choose another folder"
            )
        yield run


@contextmanager
def _lean_torch() -> Iterator[None]:
    """One thread, which makes a seed repeatable, and no checks of each distribution's arguments."""
    threads, checks = torch.get_num_threads(), torch.distributions.Distribution._validate_args
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.distributions.Distribution.set_default_validate_args(checks)


def _plot(learner: Learner, path: Path) -> None:
    title = f"{type(learner.model).__name__} on {learner.env.domain.name}"
    write_plot(learner.curve, measure(*load_policy("handcrafted", **vars(learner.options))), title, path)
