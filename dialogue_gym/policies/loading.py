"""From a `policy` argument to a policy, and the options to run it with."""

from dataclasses import replace
from typing import Any

from dialogue_gym.channel.channel import Channel
from dialogue_gym.domains.coded.database import encode_domain
from dialogue_gym.envs.options import Options
from dialogue_gym.envs.registration import GENERAL_ID
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.policies.handcrafted.policy import HandcraftedPolicy, searched_thresholds
from dialogue_gym.policies.policy import FunctionPolicy, Policy, RandomPolicy
from dialogue_gym.policies.wizard import WizardPolicy

POLICIES = ("handcrafted", "wizard", "random")


def load_policy(policy: Any, env_id: str | None = None, **given: Any) -> tuple[Policy, Options]:
    """The policy, and the id's options with `given` on top."""
    options = Options.of(env_id or GENERAL_ID, **given)
    if isinstance(policy, Policy):
        return policy, options
    if policy == "handcrafted":
        domain, rate = options.load_domain(), options.error_rate
        if rate is None or not isinstance(rate, float):
            rate = Channel(encode_domain(domain), options.error_model, rate, 1, 1).error_rate
        return HandcraftedPolicy(searched_thresholds(domain, rate)), replace(options, actions="summary")
    if policy == "wizard":
        return WizardPolicy(), replace(options, actions="summary")
    if policy == "random":
        return RandomPolicy(), options
    if callable(policy):
        return FunctionPolicy(policy), options
    if isinstance(policy, str):
        raise unknown("policy", policy, POLICIES)
    raise InputError(f"a policy is a name, a run folder, an SB3 model or a function, not {type(policy).__name__}")
