"""From a `policy` argument to a policy, and the options to run it with."""

import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import GENERAL_ID
from dialogue_gym.errors import InputError, needs_extra, unknown
from dialogue_gym.files import user_path
from dialogue_gym.fitted import Fitted
from dialogue_gym.policies.handcrafted.policy import HandcraftedPolicy, searched_thresholds
from dialogue_gym.policies.handcrafted.routed import RoutedPolicy
from dialogue_gym.policies.learning.runs.trained_options import options_for
from dialogue_gym.policies.policy import FunctionPolicy, Policy, RandomPolicy
from dialogue_gym.policies.statistical.model import Manager
from dialogue_gym.policies.statistical.policy import StatisticalPolicy
from dialogue_gym.policies.wizard import WizardPolicy

if TYPE_CHECKING:
    from dialogue_gym.policies.learning.models.wrappers import Wrappers

_FIRST_ACTIONS: dict[str, Any] = {"actions": "summary", "interface": 1}  # what a fitted manager chooses among
POLICIES = ("handcrafted", "wizard", "random")


def load_policy(policy: Any, env_id: Any = None, **given: Any) -> tuple[Policy, Options]:
    """The policy, and the id's options with `given` on top.

    An environment can stand for the id. It gives its options, and its wrappers to a model or run that needs them.
    """
    wrappers = None if isinstance(env_id, str | None) else find_wrappers(env_id)
    if wrappers:
        env_id, given = None, vars(wrappers.options) | {"render_mode": None} | given
    options = Options.of(env_id or GENERAL_ID, **given)
    if isinstance(policy, Policy):
        if policy.trained:
            options = options_for("this policy", policy.trained, env_id, given, policy.tie)
        return policy.in_domain(options), options
    if isinstance(policy, Fitted):
        if not isinstance(policy.parameters, Manager):
            raise InputError(f"a policy is a fitted model of kind 'manager', and this one is of kind {policy.kind!r}")
        return StatisticalPolicy(policy.parameters, options.load_domain()), replace(options, **_FIRST_ACTIONS)
    if policy == "handcrafted":
        return _handcrafted(options := replace(options, actions="summary")), options
    if policy == "wizard":
        return WizardPolicy().in_domain(options), replace(options, actions="summary")
    if policy == "random":
        return RandomPolicy(), replace(options, actions="summary") if options.actions == "text" else options
    if callable(policy):
        return FunctionPolicy(policy), options
    if isinstance(policy, str | os.PathLike):
        path = user_path(policy)
        if path.is_dir() and policy:
            from dialogue_gym.policies.learning.run_loading import load_run

            return load_run(path, env_id, given, wrappers)
        if path.suffix.lower() == ".zip" and path.exists():
            raise InputError(f"{policy} is not a run folder; load a file of SB3's own in Python and pass the model")
        if path.suffix.lower() == ".onnx":
            from dialogue_gym.policies.deployment.policy import load_exported

            return load_exported(path, env_id, given)
        if path.is_file():
            return StatisticalPolicy(path, options.load_domain()), replace(options, **_FIRST_ACTIONS)
        if len(path.parts) > 1:
            raise InputError(f"{policy}: no such run folder or file")
        raise unknown("policy", str(policy), POLICIES)
    # Whoever has a model has imported SB3 already, and nobody else should wait for it.
    if (sb3 := sys.modules.get("stable_baselines3.common.base_class")) and isinstance(policy, sb3.BaseAlgorithm):
        from dialogue_gym.policies.learning.models.loading import load_model

        return load_model(policy, env_id, given, wrappers)
    raise InputError(
        "a policy is a name, a run folder, an exported file, a fitted manager, an SB3 model or a function, "
        f"not {type(policy).__name__}"
    )


def _handcrafted(options: Options) -> Policy:
    if isinstance(found := options.load_domains(), DomainSet):
        return RoutedPolicy([_handcrafted(replace(options, domain=domain)) for domain in found.domains.values()])
    return HandcraftedPolicy(searched_thresholds(options), options.open_slots)


def find_wrappers(env: Any) -> "Wrappers":
    """The wrappers and options of one of this package's environments."""
    with needs_extra("train"):
        from dialogue_gym.policies.learning.models.wrappers import Wrappers

    wrappers = Wrappers.of(env)
    if not wrappers.options:
        raise InputError(f"{env} is not a dialogue_gym environment, nor wrapped around one")
    return wrappers
