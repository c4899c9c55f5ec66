"""The options that a trained policy brings with it."""

from typing import Any

from dialogue_gym.envs.options import Options
from dialogue_gym.envs.registration import GENERAL_ID, preset
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError
from dialogue_gym.system.side import SystemSide

# What the network's inputs and outputs mean depends on these, and on the domain's slots.
BINDING = ("observation", "actions", "tracker", "n_best")


def options_for(source: str, trained: dict[str, Any], env_id: str | None, given: dict[str, Any]) -> Options:
    """The options in `trained`, then the id's, then those given. `source` names the policy in errors."""
    asked = preset(env_id or GENERAL_ID) | given
    options, own = Options.of(**trained | asked), Options.of(**trained)
    for name in BINDING:
        if getattr(options, name) != getattr(own, name):
            raise InputError(
                f"{source} was trained with {name}={getattr(own, name)}, so it cannot run with {getattr(options, name)}"
            )
    if "domain" in asked:
        before, now = system_side(own), system_side(options)
        if _interface(before) != _interface(now):
            raise InputError(
                f"{source} was trained on the domain {before.domain.name!r}, and {now.domain.name!r} has other slots; "
                "leave out the id and the domain to use its own"
            )
    return options


def _interface(system: SystemSide) -> tuple[Any, ...]:
    observation, actions = system.observation, system.actions
    return observation.names, observation.space, actions.names, actions.space
