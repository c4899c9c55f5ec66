"""What training chooses where the caller has named nothing: how the system listens, and the errors that it meets."""

from collections.abc import Collection
from typing import Any

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.policies.learning.settings import PACKAGED, AlgorithmSettings, TrainingSettings
from dialogue_gym.policies.loading import POLICIES, load_policy
from dialogue_gym.policies.policy import Policy

LISTENING = {"tracker": "his", "n_best": 5}
_HIGHEST_RATE = 1.4  # as a multiple of the error model's own


def usual_options(
    settings: AlgorithmSettings, options: Options, named: Collection[str], teacher: Any
) -> dict[str, Any]:
    """Those that the algorithm takes in place of the id's. A trained teacher can only listen as it learnt to."""
    usual = PACKAGED[settings.algo].options if settings.algo in PACKAGED else {}
    if is_trained(teacher):
        kept = {"domain", *(name for name in named if name in LISTENING or callable(getattr(options, name)))}
        own = load_policy(teacher, **{name: getattr(options, name) for name in kept})[1]
        usual = usual | {name: getattr(own, name) for name in LISTENING}
    elif isinstance(settings, TrainingSettings) and _is_newest(options):
        usual = LISTENING if (options.observation, options.actions) == ("belief", "summary") else {}
    return {name: value for name, value in usual.items() if name not in named}


def is_trained(teacher: Any) -> bool:
    """Whether it may bring options of its own, as a run, a file or a model does."""
    if isinstance(teacher, Policy):
        return bool(teacher.trained)
    return not (teacher is None or callable(teacher) or teacher in POLICIES)


def with_error_range(settings: AlgorithmSettings, options: Options, named: Collection[str]) -> AlgorithmSettings:
    """Settle `train_error_rate`. `named` has the options and the settings that the caller gave."""
    is_open = options.error_rate is None and "error_rate" not in named and "train_error_rate" not in named
    if not (isinstance(settings, TrainingSettings) and is_open and _is_newest(options)) or callable(
        options.error_model
    ):
        return settings
    highest = min(1.0, round(_HIGHEST_RATE * options.mean_error_rate(), 2))
    return settings.model_copy(update={"train_error_rate": (0.0, highest)})


def _is_newest(options: Options) -> bool:
    """On the older ids, programs count on a policy that was trained with just the id's options."""
    return options.interface > 1
