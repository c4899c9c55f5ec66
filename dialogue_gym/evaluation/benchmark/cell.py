"""Running one cell, in a worker's process and in a folder of its own."""

import csv
import pickle
import shutil
import sys
import traceback
from contextlib import suppress
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.sources import domains_of
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark.job import (
    Delivery,
    Files,
    Job,
    Lesson,
    Source,
    read_folder,
    versions,
    write_files,
)
from dialogue_gym.evaluation.benchmark.planning.config import TASK_OPTIONS
from dialogue_gym.evaluation.benchmark.rates import as_option
from dialogue_gym.evaluation.benchmark.scorecard import DIALOGUE, Notes, Sample, Scorecard, Test
from dialogue_gym.evaluation.scores import evaluate
from dialogue_gym.files import NoRoom
from dialogue_gym.policies.learning.algorithms import seed_globals
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.policies.policy import Policy
from dialogue_gym.tasks.state import REASONS

_RUN = Path(".run")
_VALIDATION_SEED = 2**32  # added to the test seed, which is below it
_TESTS_PER_VALIDATION = 4


def run_cell(job: Job) -> Delivery:
    """Works in the current folder, which must be empty."""
    trained: Files = {}
    try:
        _check_versions(job.versions)
        for source in job.sources:
            write_files(Path(), source.files)
        if any(source.is_code for source in job.sources):
            sys.path.insert(0, str(Path.cwd()))
        users = [_load(user) for user in job.users]  # before training, so that a mistake costs nothing
        options = _options(job)
        if isinstance(job.policy, Source):
            return Delivery(_test_all(job, _load_policy(job.policy), users, options, []).to_bytes())
        policy: Any = _RUN
        if not _restore(job.run):
            training = _train(job.policy, job.env_id, options)
            if training.stored:
                trained = read_folder(_RUN)
            else:  # a folder cannot hold the caller's code
                policy, options = training.policy, vars(training.options) | {"domain": options["domain"]}
        with (_RUN / "curve.csv").open() as file:
            curve = list(csv.DictReader(file))
        return Delivery(_test_all(job, policy, users, options, curve).to_bytes(), trained)
    except (Exception, SystemExit) as error:
        message = str(error) if isinstance(error, InputError | NoRoom) else f"{type(error).__name__}: {error}"
        return Delivery(run=trained, error=message, traceback=traceback.format_exc())


def _check_versions(wanted: dict[str, str]) -> None:
    for name, own in versions().items():
        if own != wanted[name]:
            what = "dialogue-gym sources" if name == "behaviour" else name
            raise InputError(f"the worker has {what} {own}, but the benchmark began with {wanted[name]}")


def _options(job: Job) -> dict[str, Any]:
    """The task's options are all stated, as a run folder would otherwise bring its own, and meet an easier task."""
    defaults = Options.of(job.env_id)
    options = {name: getattr(defaults, name) for name in TASK_OPTIONS} | job.options
    return {name: _load(value) for name, value in options.items()} | {"domain": domains_of(job.domain.reference)}


def _load(given: Any) -> Any:
    if not isinstance(given, Source):
        return given
    if given.mixture:
        return given.mixture
    if given.pickled:
        return pickle.loads(given.pickled)
    return resolve_name(given.reference) if given.is_code else given.reference


def _load_policy(source: Source | None) -> Any:
    seed_globals(0)
    policy = _load(source)
    return policy() if isinstance(policy, type) else policy


def _restore(run: Files) -> bool:
    """Put an earlier training in place. False if there is none, or it is damaged."""
    write_files(_RUN, run)
    with suppress(InputError):
        if "curve.csv" in run and load_policy(_RUN):
            return True
    shutil.rmtree(_RUN, ignore_errors=True)
    return False


def _train(lesson: Lesson, env_id: str, options: dict[str, Any]) -> Any:
    from dialogue_gym.policies.learning.choices import LISTENING, is_trained
    from dialogue_gym.policies.learning.settings import SB3_ALGORITHMS
    from dialogue_gym.policies.learning.training import train

    user, teacher = _load(lesson.user), _load_policy(lesson.warm_start)
    options = options | {"user": user, "error_rate": as_option(lesson.error_rate)}
    if lesson.settings.get("algo") in SB3_ALGORITHMS and not is_trained(teacher):  # they hear what their rivals do
        options = {name: getattr(Options.of(env_id), name) for name in LISTENING} | options
    if domains := [domains_of(source.reference) for source in lesson.domains]:
        options["domain"] = domains if len(domains) > 1 else domains[0]
    options["progress"] = lambda *_: None  # so that no advice is logged; the tables show the gap
    return train(env_id, algo=_load(lesson.function), config=lesson.settings, out=_RUN, warm_start=teacher, **options)


def _test_all(job: Job, given: Any, users: list[Any], shared: dict[str, Any], curve: list[Any]) -> Scorecard:
    dialogues = np.zeros((len(users), len(job.error_rates), job.dialogues), DIALOGUE)
    tests: list[list[Test]] = [[] for _ in users]
    for (row, user), (column, rate) in product(enumerate(users), enumerate(job.error_rates)):
        policy, options = load_policy(given, job.env_id, **shared | {"user": user, "error_rate": as_option(rate)})
        tests[row].append(_test(job, policy, options, dialogues[row, column]))
    return Scorecard(Notes(scoring=options.scoring, reasons=list(REASONS), curve=curve, tests=tests), dialogues)


def _test(job: Job, policy: Policy, options: Options, out: Any) -> Test:
    seed_globals(job.test_seed)
    result = evaluate(policy, None, job.dialogues, job.test_seed, **vars(options))
    out["success"], out["score"] = result.successes, result.scores
    out["turns"], out["reason"], out["goal_size"] = result.lengths, result.reasons, result.goal_sizes
    validation = None
    if isinstance(job.policy, Lesson):
        count = -(-job.dialogues // _TESTS_PER_VALIDATION)
        validation = evaluate(policy, None, count, job.test_seed + _VALIDATION_SEED, **vars(options)).score
    samples = []
    for number in np.unique(out["success"], return_index=True)[1].tolist():  # the first failure and the first success
        transcript = next(transcripts(policy, options, 1, job.test_seed, number))
        assert transcript.outcome
        samples.append(Sample(number=number, success=transcript.outcome.success, text=str(transcript)))
    return Test(validation=validation, samples=samples, lapses=result.lapses)
