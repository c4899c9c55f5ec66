"""Training with an SB3 algorithm: the warm start, the stretches and their checkpoints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from stable_baselines3.common.logger import Logger

from dialogue_gym.policies.learning.models.imitation import imitate_each
from dialogue_gym.policies.learning.models.learner import Learner
from dialogue_gym.policies.learning.runs.checkpoint import (
    TensorBoardLog,
    load_weights,
    read_checkpoint,
    write_checkpoint,
)
from dialogue_gym.policies.learning.runs.curve import Progress, write_csv, write_plot
from dialogue_gym.policies.learning.runs.folder import Run
from dialogue_gym.policies.learning.runs.layout import CHECKPOINT, CURVE, PLOT
from dialogue_gym.policies.learning.teachers import Teacher


def train_model(learner: Learner, run: Run | None, teachers: list[Teacher], progress: Progress | None) -> None:
    """Spend the learner's budget, or what the run's checkpoint has left of it."""
    model, settings = learner.model, learner.settings

    def report(stage: str) -> Callable[[float], None]:
        return lambda done: progress(stage, done, learner.curve) if progress else None

    def save() -> None:
        if run:
            write_csv(learner.curve, run.folder / CURVE)
            if learner.done >= 1:
                write_plot(learner.curve, learner.domains, type(model).__name__, run.folder / PLOT)
            write_checkpoint(learner.checkpoint(), run.folder)

    model.set_logger(Logger(None, [TensorBoardLog(run.folder / "tensorboard")] if run else []))
    if run and (run.folder / CHECKPOINT).exists():
        checkpoint = read_checkpoint(run.folder)
        load_weights(model.policy, checkpoint, run.folder)
        learner.resume(checkpoint)
    else:
        if teachers:
            lessons = settings.imitation_dialogues, learner.seed_for(0)
            imitate_each(learner.models, teachers, *lessons, settings.reward_scale, report("imitating"))
        learner.add_point(0)
        save()
    while learner.done < 1:
        learner.learn_stretch(report("training"))
        save()
    report("training")(1)
    learner.hand_over()


@contextmanager
def lean_torch() -> Iterator[None]:
    """One thread, which makes a seed repeatable, and no checks of each distribution's arguments."""
    threads, checks = torch.get_num_threads(), torch.distributions.Distribution._validate_args
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.distributions.Distribution.set_default_validate_args(checks)
