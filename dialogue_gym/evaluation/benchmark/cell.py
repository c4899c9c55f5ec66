"""Running one cell, in a worker's process and in a folder of its own."""

import csv
import random
import sys
import traceback
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from dialogue_gym.envs.options import Options, domain_of
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark.job import (
    Files,
    Job,
    Lesson,
    Outcome,
    Source,
    read_folder,
    versions,
    write_files,
)
from dialogue_gym.evaluation.benchmark.record import DIALOGUE, Notes, Record, Sample, Test
from dialogue_gym.evaluation.scores import evaluate
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.policies.policy import Policy
from dialogue_gym.tasks.state import REASONS

_RUN = Path(".run")
_VALIDATION_SEED = 2**32  # added to the test seed, which is below it
_TESTS_PER_VALIDATION = 4
# A run folder would otherwise bring its own, and meet an easier task than the other policies.
_TASK_DEFAULTS = dict.fromkeys(("max_turns", "patience", "scenario"))


def run_cell(job: Job) -> Outcome:
    """Works in the current folder, which must be empty."""
    trained: Files = {}
    try:
        _check_versions(job.versions)
        for source in job.sources:
            write_files(Path(), source.files)
        if any(source.is_code for source in job.sources):
            sys.path.insert(0, str(Path.cwd()))
        users = [_load(user) for user in job.users]  # before training, so that a mistake costs nothing
        options = _TASK_DEFAULTS | job.options
        options |= {"domain": domain_of(job.domain.reference), "error_model": _load(job.error_model)}
        if isinstance(job.policy, Source):
            return Outcome(_test_all(job, _load_policy(job.policy), users, options, []).to_bytes())
        write_files(_RUN, job.run)
        if not job.run:
            _train(job.policy, options)
            trained = read_folder(_RUN)
        with (_RUN / "curve.csv").open() as file:
            curve = list(csv.DictReader(file))
        return Outcome(_test_all(job, _RUN, users, options, curve).to_bytes(), trained)
    except (Exception, SystemExit) as error:
        message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Outcome(run=trained, error=message, traceback=traceback.format_exc())


def _check_versions(wanted: dict[str, str]) -> None:
    for name, own in versions().items():
        if own != wanted[name]:
            what = "dialogue-gym sources" if name == "behaviour" else name
            raise InputError(f"the worker has {what} {own}, but the benchmark began with {wanted[name]}")


def _load(source: Source | None) -> Any:
    return source and (resolve_name(source.reference) if source.is_code else source.reference)


def _load_policy(source: Source | None) -> Any:
    _seed_globals(0)
    policy = _load(source)
    return policy() if isinstance(policy, type) else policy


def _seed_globals(seed: int) -> None:
    """The caller's code may draw from these, and a rerun should still give the same figures."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def _train(lesson: Lesson, options: dict[str, Any]) -> None:
    from dialogue_gym.policies.learning.training import train

    user, teacher = _load(lesson.user), _load_policy(lesson.warm_start)
    train(config=lesson.settings, out=_RUN, warm_start=teacher, user=user, error_rate=lesson.error_rate, **options)


def _test_all(job: Job, given: Any, users: list[Any], shared: dict[str, Any], curve: list[Any]) -> Record:
    dialogues = np.zeros((len(users), len(job.error_rates), job.dialogues), DIALOGUE)
    tests: list[list[Test]] = [[] for _ in users]
    for (row, user), (column, rate) in product(enumerate(users), enumerate(job.error_rates)):
        policy, options = load_policy(given, **shared, user=user, error_rate=rate)
        tests[row].append(_test(job, policy, options, dialogues[row, column]))
    return Record(Notes(reasons=list(REASONS), curve=curve, tests=tests), dialogues)


def _test(job: Job, policy: Policy, options: Options, out: Any) -> Test:
    _seed_globals(job.test_seed)
    result = evaluate(policy, None, job.dialogues, job.test_seed, **vars(options))
    out["success"], out["score"] = result.successes, result.scores
    out["turns"], out["reason"] = result.lengths, result.reasons
    validation = None
    if isinstance(job.policy, Lesson):
        count = -(-job.dialogues // _TESTS_PER_VALIDATION)
        validation = evaluate(policy, None, count, job.test_seed + _VALIDATION_SEED, **vars(options)).score
    samples = []
    for number in np.unique(out["success"], return_index=True)[1].tolist():  # the first failure and the first success
        transcript = next(transcripts(policy, options, 1, job.test_seed, number))
        assert transcript.outcome
        samples.append(Sample(number=number, success=transcript.outcome.success, text=str(transcript)))
    return Test(validation=validation, samples=samples)
