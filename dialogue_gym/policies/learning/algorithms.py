"""Algorithms that are one function: `learn(options, seed, budget) -> policy`. None of this needs torch.

A caller's function and this package's own (`settings.PACKAGED`) run the same way. Only the latter's policies can be
kept in a run folder, as arrays, because bringing back any other would mean running code that the folder names.
"""

import io
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.files import write_bytes
from dialogue_gym.policies.learning.domains import all_domains
from dialogue_gym.policies.learning.runs.curve import Meter, Progress, write_csv, write_plot
from dialogue_gym.policies.learning.runs.folder import Run
from dialogue_gym.policies.learning.runs.layout import ARRAYS, CURVE, PLOT, Point
from dialogue_gym.policies.learning.runs.trained_options import short_name
from dialogue_gym.policies.learning.settings import PACKAGED, AlgorithmSettings
from dialogue_gym.policies.learning.teachers import Teacher
from dialogue_gym.policies.loading import load_policy


@dataclass(frozen=True)
class Budget:
    """How much a training function may play. Where `dialogues` is set it is the limit, and `steps` an estimate.

    `report(policy, steps, dialogues)` scores a policy, and adds it to the learning curve at what has been spent so far.
    """

    steps: int
    dialogues: int | None = None
    report: Callable[[Any, int, int], None] = lambda policy, steps, dialogues: None


Algorithm = Callable[[dict[str, Any], int, Budget], Any]


class FunctionLearner:
    """Runs a training function, and keeps its learning curve. The time that scoring takes is not counted."""

    def __init__(self, settings: AlgorithmSettings, domains: list[Options], progress: Progress | None) -> None:
        self.settings, self.domains, self._progress = settings, domains, progress
        self.curve: list[Point] = []
        self._meter = Meter(domains)

    def learn(self, function: Algorithm | None, run: Run | None, teachers: list[Teacher]) -> None:
        """Sets `model`, which is what the function returned, and `policy`. Without a function, `algo` is packaged."""
        settings, steps = self.settings, self.settings.planned_steps
        learn: Callable[..., Any] = function or PACKAGED[settings.algo].load().learn
        learn = partial(learn, teachers=teachers) if teachers else learn
        seed_globals(settings.seed)
        self._since = time.perf_counter()
        self.model = learn(all_domains(self.domains), settings.seed, Budget(steps, settings.dialogues, self._report))
        if self.model is None:
            raise InputError(f"the algorithm {settings.algo} returned nothing; it must return its policy")
        self.policy, options = load_policy(self.model, **vars(self.domains[0]))
        # A function that reports nothing is taken to have spent its budget. Its last report stands for the end.
        spent = (self.curve[-1].steps, self.curve[-1].dialogues) if self.curve else (steps, settings.dialogues)
        self._report(self.model, spent[0], spent[1] or 0)
        self.domains = [replace(options, domain=one.domain) for one in self.domains]
        if run:
            self._save(run, None if function else self.model.arrays())

    def _report(self, policy: Any, steps: int, dialogues: int) -> None:
        seconds = time.perf_counter() - self._since + (self.curve[-1].seconds if self.curve else 0)
        steps, dialogues = whole_number("steps", steps, 0), whole_number("dialogues", dialogues, 0)
        figures = self._meter.measure(policy)
        if self.curve and self.curve[-1].steps == steps:
            self.curve.pop()
        self.curve.append(Point(steps=steps, dialogues=dialogues, seconds=round(seconds, 2), **figures))
        if self._progress:
            done = dialogues / self.settings.dialogues if self.settings.dialogues else steps / self.settings.steps
            self._progress("training", min(1, done), self.curve)
        self._since = time.perf_counter()

    def _save(self, run: Run, arrays: dict[str, np.ndarray] | None) -> None:
        if arrays:
            content = io.BytesIO()
            np.savez_compressed(content, allow_pickle=False, **arrays)
            write_bytes(run.folder / ARRAYS, content.getvalue(), overwrite=True)
        if find_spec("matplotlib"):
            write_plot(self.curve, self.domains, short_name(self.settings.algo), run.folder / PLOT)
        write_csv(self.curve, run.folder / CURVE)


def seed_globals(seed: int) -> None:
    """The caller's code may draw from these, and the same seed should still give the same result."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed % 2**64)
