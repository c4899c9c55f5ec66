"""Run folders and SB3 models as `policy` arguments."""

import os
from typing import Any

from dialogue_gym.envs.options import Options
from dialogue_gym.envs.registration import GENERAL_ID
from dialogue_gym.errors import needs_extra
from dialogue_gym.policies.learning.trained_options import BINDING, options_for
from dialogue_gym.policies.policy import Policy

with needs_extra("train"):
    from dialogue_gym.policies.learning.model_policy import ModelPolicy
    from dialogue_gym.policies.learning.run import Run


def load_run(folder: str | os.PathLike[str], env_id: str | None, given: dict[str, Any]) -> tuple[Policy, Options]:
    """Whatever the id and `given` leave open is as it was in training."""
    run = Run.open(folder)
    options = options_for(f"the run {folder}", run.options, env_id, given)
    return run.policy(), options


def load_model(model: Any, env_id: str | None, given: dict[str, Any]) -> tuple[Policy, Options]:
    """A model that still has its environment brings that one's domain and system side."""
    env, normaliser = model.get_env(), model.get_vec_normalize_env()
    policy = ModelPolicy(model.policy, normaliser.normalize_obs if normaliser else None)
    own = env.get_attr("options", 0)[0] if env is not None and env.has_attr("options") else None
    if not isinstance(own, Options):
        return policy, Options.of(env_id or GENERAL_ID, **given)
    return policy, options_for("the model", {name: getattr(own, name) for name in ("domain", *BINDING)}, env_id, given)
