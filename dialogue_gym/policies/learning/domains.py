"""One policy in several domains: which ones a training is given, and what can tie a policy to one domain's slots."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import GENERAL_ID
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.settings import AlgorithmSettings, TrainingSettings

_SHARED_INPUTS = ("belief", "nbest")
_USUALLY_INVENTED = 4
_STEPS_WITH_INVENTED = 3_300_000
_FACTORS_IN_A_SET = {"steps": 3, "reward_scale": 0.5}  # there is more to learn, and twice as much at stake


def each_domain(given: dict[str, Any], env_id: str = GENERAL_ID) -> list[Options]:
    """The options for each domain of a training, whose `domain` may be a list. They differ in nothing else."""
    domains = given.get("domain")
    if not isinstance(domains, list | tuple):
        return [Options.of(env_id, **given)]
    if not domains:
        raise InputError("the list of domains is empty")
    first = Options.of(env_id, **given | {"domain": domains[0]})
    each = [first, *(replace(first, domain=domain) for domain in domains[1:])]
    one, *others = (options.load_domain() for options in each)
    for other in others:
        if other.traits != one.traits:
            raise InputError(
                f"one policy learns one task, but {one.name!r} is a {one.task} task and {other.name!r} a {other.task} "
                "task; train a policy for each task"
            )
    return each


def all_domains(each: Sequence[Options]) -> dict[str, Any]:
    """The reverse of `each_domain`. One domain is not put in a list."""
    return vars(each[0]) | ({"domain": [options.domain for options in each]} if len(each) > 1 else {})


def with_invented(
    settings: AlgorithmSettings, domains: Sequence[Options], has_own_env: bool, fixed: Collection[str]
) -> AlgorithmSettings:
    """Settle `invented_domains`: unless the caller says otherwise, there are some wherever several are given.

    `fixed` names the settings that are no mere defaults.
    """
    if not isinstance(settings, TrainingSettings) or not (settings.invented_domains or len(domains) > 1):
        return settings
    first = domains[0]
    if has_own_env:
        obstacle: str | None = "give an id and options in place of an environment"
    elif first.load_domain().task != "search":
        obstacle = "only search domains can be invented"
    elif settings.algo == "dqn":
        obstacle = "dqn keeps a replay buffer for each domain; train with maskable_ppo, ppo or a2c"
    else:
        obstacle = network_tie(settings.layers, first, ())
    if obstacle and settings.invented_domains:
        raise InputError(f"invented_domains: {obstacle}")
    has_own_code = any(map(callable, vars(first).values()))  # which may know only the given domains
    usual = None if obstacle or has_own_code else _USUALLY_INVENTED
    if not (count := usual if settings.invented_domains is None else settings.invented_domains):
        return settings
    budget = {} if settings.dialogues or "steps" in fixed else {"steps": _STEPS_WITH_INVENTED}
    return settings.model_copy(update=budget | {"invented_domains": count})


def for_a_set(settings: AlgorithmSettings, fixed: Collection[str]) -> AlgorithmSettings:
    """The defaults where one dialogue has several domains. `fixed` names the settings that are no mere defaults."""
    factors = _FACTORS_IN_A_SET.items() if isinstance(settings, TrainingSettings) else ()
    return settings.model_copy(update={name: by * getattr(settings, name) for name, by in factors if name not in fixed})


def network_tie(network: str, options: Options, wrappers: Sequence[str]) -> str | None:
    """Why an SB3 model fits only one domain's slots, and how to get one that does not. None if it fits any.

    `network` is the setting of that name, or "lstm". `wrappers` names those that change the model's inputs.
    """
    if wrappers:
        return f"the wrapper {wrappers[0]} is made for one domain's features; train without it"
    if options.has_several_domains:
        return "its network has weights for each domain of its set; train a policy for this one"
    if options.actions != "summary":
        return "its network has an output for each value; train with summary actions, or with raw_ppo"
    if options.observation not in _SHARED_INPUTS:
        return "its network has weights for each feature of its observation; train with belief or nbest"
    if network == "lstm":
        return "an LSTM has weights for each slot; train with another algorithm, such as maskable_ppo"
    if network != "slots":
        return f"the network {network} has weights for each slot; train with `network: slots`, the default"
    return None
