"""Gymnasium environments for training and comparing dialogue policies. Importing the package registers their ids."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Calendar, Goal, Transcript
from dialogue_gym.domains.domain import Domain, Patience
from dialogue_gym.envs.registration import register
from dialogue_gym.errors import InputError

if TYPE_CHECKING:
    from dialogue_gym.domains.loading import load_domain
    from dialogue_gym.envs.simulated_user import SimulatedUser
    from dialogue_gym.evaluation.scores import evaluate
    from dialogue_gym.policies.manager import DialogueManager

__all__ = [
    "Act",
    "Calendar",
    "DialogueManager",
    "Domain",
    "Goal",
    "InputError",
    "Patience",
    "SimulatedUser",
    "Transcript",
    "evaluate",
    "load_domain",
]
# These bring in numba or pydantic, so they load on first use.
_LAZY = {
    "DialogueManager": "policies.manager",
    "SimulatedUser": "envs.simulated_user",
    "evaluate": "evaluation.scores",
    "load_domain": "domains.loading",
}

register()


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
