"""The policy that a warm start imitates."""

from dataclasses import replace
from typing import Any, NamedTuple

from gymnasium import spaces

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.full_actions import FullActionPolicy
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.policy import Policy


class Teacher(NamedTuple):
    """A policy, and the options that it plays with."""

    policy: Policy
    options: Options


def load_teacher(teacher: Any, options: Options) -> Teacher:
    """A trained teacher keeps its own observation. Its summary actions become full ones if the learner's are."""
    given = dict(vars(options))
    brings_its_own = bool(teacher.trained) if isinstance(teacher, Policy) else not callable(teacher)
    if brings_its_own:
        del given["observation"]
        if teacher != "random" and not isinstance(getattr(teacher, "action_space", None), spaces.MultiDiscrete):
            del given["actions"]
    policy, own = load_policy(teacher, **given)
    if own.actions == options.actions:
        return Teacher(policy, replace(own, render_mode=None))
    if own.actions == "full":
        raise InputError("the teacher takes full actions, and the learner summary ones")
    return Teacher(FullActionPolicy(policy, own.observation), replace(options, render_mode=None))
