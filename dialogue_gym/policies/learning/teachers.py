"""The policy that a warm start imitates."""

from dataclasses import replace
from typing import Any, NamedTuple

from gymnasium import spaces

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.full_actions import TranslatedPolicy
from dialogue_gym.policies.loading import POLICIES, load_policy
from dialogue_gym.policies.policy import Policy


class Teacher(NamedTuple):
    """A policy, and the options that it plays with."""

    policy: Policy
    options: Options


def load_teacher(teacher: Any, options: Options) -> Teacher:
    """A trained teacher keeps its own observation and interface. Its actions are translated into the learner's."""
    given = dict(vars(options))
    brings_its_own = bool(teacher.trained) if isinstance(teacher, Policy) else not callable(teacher)
    if brings_its_own:
        del given["observation"]
        if teacher not in POLICIES:
            del given["interface"]
        if teacher != "random" and not isinstance(getattr(teacher, "action_space", None), spaces.MultiDiscrete):
            del given["actions"]
    policy, own = load_policy(teacher, **given)
    if (own.actions, own.interface) == (options.actions, options.interface):
        return Teacher(policy, replace(own, render_mode=None))
    if own.actions == "full" and options.actions != "full":
        raise InputError("the teacher takes full actions, and the learner summary ones")
    translated = TranslatedPolicy(policy, own.observation, own.actions, own.interface)
    return Teacher(translated, replace(options, render_mode=None))
