"""The options that a trained policy brings with it."""

import hashlib
from typing import Any

from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import preset_over, version_of
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError
from dialogue_gym.fitted import Fitted
from dialogue_gym.policies.learning.settings import code_name
from dialogue_gym.system.side import SystemSide

# What the network's inputs and outputs mean depends on these, and on the domain's task.
BINDING = ("observation", "actions", "interface", "tracker", "n_best")


def options_for(
    source: str, trained: dict[str, Any], env_id: str | None, given: dict[str, Any], tie: str | None = None
) -> Options:
    """The options in `trained`, then the id's, then those given. `source` names the policy in errors.

    The domain can be any of the same task. With a `tie`, as in `Policy`, it must also have the same slots.
    """
    asked = (preset_over(env_id, trained) if env_id else {}) | given
    own = Options.of(**trained)
    kept = {name: getattr(own, name) for name in trained}  # so that no file is read again
    options = Options.of(**version_of(trained) | kept | asked)
    refuse_other_binding(source, {name: text for name, text in binding_of(own).items() if name in trained}, options)
    if "domain" in asked and asked["domain"] is not own.domain:
        before, now = own.load_domains(), options.load_domains()
        if isinstance(before, DomainSet) or isinstance(now, DomainSet):
            tie = "a policy for several domains fits only the same set"
        elif before.traits != now.traits:
            raise InputError(
                f"{source} was trained on the {before.task} domain {before.name!r}, and {now.name!r} is a {now.task} "
                f"task, which has other actions; train a policy on a {now.task} domain, or leave out the id and the "
                "domain to use its own"
            )
        if tie and _interface(system_side(own)) != _interface(system_side(options)):
            raise InputError(
                f"{source} was trained on the domain {before.name!r}, and cannot play in {now.name!r}, which has "
                f"other slots: {tie}"
            )
    return options


def brought_by(options: Options) -> dict[str, Any]:
    """What a model in memory takes from the options of its training.

    The user and the noise come from the call. What that leaves open is as in the version of the ids that it trained on.
    """
    usual = {name: value for name, value in version_of(vars(options)).items() if name != "user"}
    return usual | {name: getattr(options, name) for name in ("domain", *BINDING)}


def binding_of(options: Options) -> dict[str, str]:
    """The options that a policy cannot change, as text. A fitted model counts by its content, and code by its name."""
    values = {name: getattr(options, name) for name in BINDING} | {"tracker": options.load_tracker()}
    return {name: _text(value) for name, value in values.items()}


def refuse_other_binding(source: str, trained: dict[str, str], options: Options) -> None:
    """`trained` is what `binding_of` gave for the options of training."""
    for name, value in binding_of(options).items():
        if trained.get(name, value) != value:
            advice = f"; give interface={trained[name]}, also to any environment" if name == "interface" else ""
            raise InputError(f"{source} was trained with {name}={trained[name]}, so it cannot run with {value}{advice}")


def short_name(name: str) -> str:
    """Without the module, which is `__main__` in a script and the file's name once that is imported."""
    return name.rpartition(":")[2]


def _text(value: Any) -> str:
    if isinstance(value, Fitted):
        return f"the fitted model {hashlib.sha256(value.parameters.model_dump_json().encode()).hexdigest()[:8]}"
    return short_name(code_name(value)) if callable(value) else str(value)


def _interface(system: SystemSide) -> tuple[Any, ...]:
    observation, actions = system.observation, system.actions
    return observation.names, observation.space, actions.names, actions.space
