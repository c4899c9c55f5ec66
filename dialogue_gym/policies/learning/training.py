"""Training a policy, in memory or in a run folder."""

import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from dialogue_gym.domains.loading import load_one_domain
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import GENERAL_ID
from dialogue_gym.errors import InputError, needs_extra
from dialogue_gym.files import user_path
from dialogue_gym.policies.learning.advice import advise
from dialogue_gym.policies.learning.algorithms import Algorithm, FunctionLearner
from dialogue_gym.policies.learning.choices import usual_options, with_error_range
from dialogue_gym.policies.learning.domains import each_domain, for_a_set, with_invented
from dialogue_gym.policies.learning.runs.curve import Meter, Progress
from dialogue_gym.policies.learning.runs.folder import Run, claim, describe_run, own_code_of
from dialogue_gym.policies.learning.runs.layout import CHECKPOINT, Point
from dialogue_gym.policies.learning.settings import (
    PACKAGED,
    RAW_ALGORITHM,
    RAW_OPTIONS,
    SHAPING,
    AlgorithmSettings,
    Config,
    TrainingSettings,
    load_settings,
    read_config,
)
from dialogue_gym.policies.learning.teachers import Teacher, load_teacher
from dialogue_gym.policies.loading import POLICIES, find_wrappers
from dialogue_gym.policies.policy import Policy

if TYPE_CHECKING:
    from dialogue_gym.policies.learning.models.wrappers import Wrappers


@dataclass(frozen=True)
class Training:
    """A finished training. `model` is the SB3 model, or whatever a training function returned.

    `evaluate` and `DialogueManager` take either `model` or `policy`. Add `**vars(options)` for those of training.
    After training on several domains, `options` has the first, and the curve has the means over all of them.
    """

    model: Any
    policy: Policy
    options: Options
    domain_options: list[Options]  # those in each domain
    settings: AlgorithmSettings
    curve: list[Point]
    folder: Path | None
    warm_start: str | None
    own_code: dict[str, str]  # the name of each piece of the caller's code, by option, "algo" or "wrappers"
    stored: bool  # whether `folder` gives the policy back without any of that code

    @cached_property
    def advice(self) -> str | None:
        """If the policy has ended far below the handcrafted one, a text that says so and what to try."""
        last, rules = self.curve[-1], Meter(self.domain_options).measure("handcrafted")
        figures = (last.success, last.score), (rules["success"], rules["score"])
        return advise(*figures, self.settings, self.options, self.warm_start is not None, "algo" in self.own_code)


@dataclass(frozen=True)
class _Plan:
    settings: AlgorithmSettings
    domains: list[Options]  # the options in each
    env: Any = None  # the caller's, where it is the one to step
    wrappers: "Wrappers | None" = None
    function: Algorithm | None = None  # the caller's algorithm
    teacher: Any = None
    folder: Path | None = None

    def teachers(self) -> list[Teacher]:
        """One for each domain, or none without a warm start."""
        return [] if self.teacher is None else [load_teacher(self.teacher, options) for options in self.domains]

    @property
    def notes(self) -> dict[str, Any]:
        """What a run's record says of the caller's part in it."""
        named = isinstance(self.teacher, str | os.PathLike)
        return {
            "own_code": own_code_of(self.domains[0]) | ({"algo": self.settings.algo} if self.function else {}),
            "wrappers": [layer.name for layer in self.wrappers.layers] if self.wrappers else [],
            "input_wrappers": self.wrappers.names if self.wrappers else [],
            "warm_start": None if self.teacher is None else str(self.teacher) if named else type(self.teacher).__name__,
        }


def train(
    env_id: Any = None,
    *,
    algo: str | Algorithm | None = None,
    steps: int | None = None,
    seed: int | None = None,
    config: Config = None,
    out: str | os.PathLike[str] | None = None,
    warm_start: Any = None,
    progress: Progress | None = None,
    **options: Any,
) -> Training:
    """Train a policy on one thread. `env_id` is an id, or an environment with any wrappers: single, vector or SB3's.

    `algo` is a name, or your own `function(options, seed, budget) -> policy`. `config` is a YAML file or a mapping of
    settings, and `warm_start` is a policy to imitate first. Nothing is written without `out`. If `out` holds this same
    run, unfinished, it goes on from its last checkpoint. Without `progress`, a result's `advice` is logged.

    On a -v2 id, SB3's algorithms train over a range of error rates, with `tracker="his"` and `n_best=5`. Naming one of
    those options, or giving an environment, overrides that.

    With a list of domains of one task as `domain`, one policy learns them all, and they share the budget.
    With the `acts` observation and full actions, and no `algo`, this is `raw_ppo` after imitating "handcrafted".
    """
    env, wrappers = _own_env(env_id, options)
    domains = [wrappers.options] if wrappers and wrappers.options else each_domain(options, env_id or GENERAL_ID)
    chosen, given = domains[0], read_config(config)
    suited = _suited_to(chosen, env, wrappers)
    settings = load_settings(given, suited, algo=algo, steps=steps, seed=seed)
    fixed = {*given, *suited, *([] if steps is None else ["steps"])}
    settings = with_invented(settings, domains, env is not None, fixed)
    if chosen.has_several_domains:
        settings = for_a_set(settings, fixed)
    if not callable(algo) and not (wrappers and wrappers.changing):
        chosen.refuse_text(settings.algo)
    if not wrappers:
        settings = with_error_range(settings, chosen, {*options, *given})
        usual = usual_options(settings, chosen, options, warm_start)
        domains = [replace(one, **usual) for one in domains]
    if settings.algo == RAW_ALGORITHM and warm_start is None and algo is None and "algo" not in given:
        warm_start = "handcrafted"
    folder = None if out is None else user_path(out)
    plan = _Plan(settings, domains, env, wrappers, algo if callable(algo) else None, warm_start, folder)
    if folder is None:
        return _carry_out(plan, nullcontext, progress)
    return _carry_out(plan, lambda: claim(folder, *describe_run(settings, domains, **plan.notes)), progress)


def resume(
    folder: str | os.PathLike[str], progress: Progress | None = None, user: Any = None, *, env: Any = None, **own: Any
) -> Training:
    """Finish an interrupted run. A run holds no code, so give any of your own again, under its option's name.

    A run that was trained under wrappers needs that environment again, as `env`.
    """
    run, own = Run.open(folder), own | ({} if user is None else {"user": user})
    record, again = run.record, f"repeat the first command with --out {folder}"
    if "algo" in record.own_code or not all((run.folder / name).exists() for name in record.files):
        raise InputError(f"{folder} has nothing to go on from; {again}")
    starts_again = record.settings.algo in PACKAGED and record.warm_start in POLICIES
    if record.warm_start and not (starts_again or (run.folder / CHECKPOINT).exists()):
        raise InputError(f"{folder} was stopped during its warm start; {again}")
    if extra := own.keys() - record.own_code.keys():
        raise InputError(f"a resumed run goes on with its own {min(extra)}, so give none")
    if env is not None:
        return train(env, config=record.settings, out=folder, warm_start=record.warm_start, progress=progress)
    if record.wrappers:
        raise InputError(f"{folder} was trained under {', '.join(record.wrappers)}; give that environment as `env`")
    options = Options.of(**run.options(own, resuming=True))
    run.refuse_other_names(options)
    domains = [options, *(replace(options, domain=load_one_domain(run.folder / name)) for name in record.other_domains)]
    plan = _Plan(record.settings, domains, teacher=record.warm_start, folder=run.folder)
    return _carry_out(plan, lambda: claim(run.folder, record, {}), progress)


def _own_env(given: Any, options: dict[str, Any]) -> "tuple[Any, Wrappers | None]":
    """The environment to step, and its wrappers. A single one without any stands only for its options."""
    if isinstance(given, str | None):
        return None, None
    if options:
        raise InputError(f"an environment has its options already; give {min(options)} where you make it")
    wrappers = find_wrappers(given)
    if wrappers.unreachable:
        raise InputError(f"the wrapper {wrappers.unreachable[0]} is in another process; give train a batch in this one")
    return (None if isinstance(given, gym.Env) and not wrappers.layers else given), wrappers


def _suited_to(options: Options, env: Any, wrappers: "Wrappers | None") -> dict[str, Any]:
    """The defaults that give way to the caller's code: a reward of their own is learnt as it is."""
    defaults: dict[str, Any] = {} if env is None else dict.fromkeys(SHAPING, 0)
    if callable(options.reward) or (wrappers and wrappers.replace_rewards):
        defaults |= dict.fromkeys(("failure_penalty", *SHAPING), 0)
    if wrappers and wrappers.normalise_rewards:
        defaults["reward_scale"] = 1
    if env is None and _is_raw(options):
        defaults["algo"] = RAW_ALGORITHM
    return defaults


def _is_raw(options: Options) -> bool:
    return all(getattr(options, name) == value for name, value in RAW_OPTIONS.items())


def _carry_out(plan: _Plan, place: Callable[[], AbstractContextManager[Run | None]], progress: Any) -> Training:
    """The folder is claimed last, so that a mistake in the arguments leaves none behind."""
    learner: Any
    if isinstance(plan.settings, TrainingSettings):
        with needs_extra("train"):
            from dialogue_gym.policies.learning.models.learner import Learner
            from dialogue_gym.policies.learning.models.training import lean_torch, train_model

        with lean_torch():
            learner = Learner(plan.settings, plan.domains, plan.env)
            teachers = [] if plan.folder and (plan.folder / CHECKPOINT).exists() else plan.teachers()
            with place() as run:
                train_model(learner, run, teachers, progress)
    else:
        _check_function(plan)
        teachers = plan.teachers()
        learner = FunctionLearner(plan.settings, plan.domains, progress)
        with place() as run:
            learner.learn(plan.function, run, teachers)
    notes = plan.notes
    training = Training(
        model=learner.model,
        policy=learner.policy,
        options=learner.domains[0],
        domain_options=learner.domains,
        settings=plan.settings,
        curve=learner.curve,
        folder=plan.folder,
        warm_start=notes["warm_start"],
        own_code=notes["own_code"] | ({"wrappers": ", ".join(notes["wrappers"])} if notes["wrappers"] else {}),
        stored=bool(run and run.record.is_playable),
    )
    if progress is None and training.advice:
        logging.getLogger(__name__).warning(training.advice)
    return training


def _check_function(plan: _Plan) -> None:
    """Refuse what a training function cannot do."""
    algo, packaged = plan.settings.algo, None if plan.function else PACKAGED[plan.settings.algo]
    takes_teacher = packaged is not None and packaged.takes_teacher
    if (plan.teacher is not None and not takes_teacher) or (plan.wrappers and plan.wrappers.layers):
        refused = "wrappers" if takes_teacher else "wrappers or warm start"
        raise InputError(f"{algo} makes its own environments, and takes no {refused}")
    if packaged:
        plan.domains[0].load_domain()  # which refuses several
    if algo == RAW_ALGORITHM and not _is_raw(plan.domains[0]):
        raise InputError(f'{algo} needs observation="acts" and actions="full"')
    if packaged and algo != RAW_ALGORITHM and plan.domains[0].actions != "summary":
        raise InputError(f'{algo} needs actions="summary"')
    if packaged:
        packaged.load()
