"""SB3 models, and the networks in run folders, as `policy` arguments."""

from typing import Any

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import CLASSIC_ID, GENERAL_ID, preset
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.models.building import build_network, suited_network
from dialogue_gym.policies.learning.models.policy import (
    ModelPolicy,
    interface_of,
    listening_of,
    refuse_other_inputs,
    tie_of,
)
from dialogue_gym.policies.learning.models.wrapped_observations import single_spaces
from dialogue_gym.policies.learning.models.wrappers import Wrappers
from dialogue_gym.policies.learning.runs.checkpoint import load_weights, read_checkpoint
from dialogue_gym.policies.learning.runs.folder import Run
from dialogue_gym.policies.learning.runs.layout import CHECKPOINT
from dialogue_gym.policies.learning.runs.trained_options import brought_by, options_for
from dialogue_gym.policies.learning.settings import TrainingSettings
from dialogue_gym.policies.learning.shared_network import moved
from dialogue_gym.policies.policy import Policy


def load_model(
    model: Any, env_id: str | None, given: dict[str, Any], wrappers: Wrappers | None = None
) -> tuple[Policy, Options]:
    """A model that still has its environment brings that one's domain, system side and wrappers.

    Otherwise it brings its interface, any tracker and `n_best` that it has noted, and without an id the newest version
    with that interface. The wrappers are then those of the environment that was given with it, if any.
    """
    network = model.policy
    own = Wrappers() if model.get_env() is None else Wrappers.of(model.get_env())
    if own.options:
        options = options_for("the model", brought_by(own.options), env_id, given, tie_of(network, own.options, own))
    else:
        interface = interface_of(model, Options.of(env_id or GENERAL_ID, **given))
        brought = listening_of(model) | {"interface": interface}
        options = Options.of(env_id or (CLASSIC_ID if interface == 1 else GENERAL_ID), **brought | given)
    if wrappers is None or (own.options and not own.unreachable):
        wrappers = own
    refuse_other_inputs(model, wrappers, None if own.options else options)
    names_a_domain = "domain" in given or "domain" in preset(env_id or GENERAL_ID)
    if names_a_domain and not tie_of(network, options, wrappers):
        network = moved(network, system_side(options))
    return ModelPolicy(network, options, wrappers), options


def restore_network(run: Run, settings: TrainingSettings, options: Options, given: Wrappers | None) -> ModelPolicy:
    """A run that was trained under wrappers needs them again. Their running statistics come from the run."""
    needed = run.record.input_wrappers
    wrappers = given.copied() if given and needed else Wrappers()
    if wrappers.names != needed:
        raise InputError(
            f"{run.folder} was trained under {', '.join(needed)}, and a run holds no code; "
            "give an environment with the same wrappers, as in evaluate(run, env)"
        )
    if not (run.folder / CHECKPOINT).exists() or not (checkpoint := read_checkpoint(run.folder)).finished:
        raise run.unfinished()
    system = system_side(options)
    spaces = single_spaces(wrappers.layers[-1].wrapper) if needed else (system.observation.space, system.actions.space)
    network = build_network(suited_network(settings, options, wrappers), system, *spaces)
    load_weights(network, checkpoint, run.folder)
    wrappers.set_statistics(checkpoint.statistics)
    return ModelPolicy(network, options, wrappers)
