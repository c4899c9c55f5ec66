"""Gymnasium environments for training and comparing dialogue policies.

Importing the package registers their ids. Every public name is loaded on first use, so that the import stays quick,
and brings in neither numba nor torch.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NoReturn

from dialogue_gym.envs.configuration.registration import register
from dialogue_gym.errors import MissingExtra, needs_extra

if TYPE_CHECKING:
    from dialogue_gym.acts.act import ACT_TYPES as ACT_TYPES
    from dialogue_gym.acts.act import Act as Act
    from dialogue_gym.acts.act import Item as Item
    from dialogue_gym.acts.labels import three_level_labels as three_level_labels
    from dialogue_gym.acts.transcript import Booking as Booking
    from dialogue_gym.acts.transcript import Calendar as Calendar
    from dialogue_gym.acts.transcript import Goal as Goal
    from dialogue_gym.acts.transcript import Transcript as Transcript
    from dialogue_gym.acts.transcript import Turn as Turn
    from dialogue_gym.channel.word_errors import WordErrors as WordErrors
    from dialogue_gym.corpus import Corpus as Corpus
    from dialogue_gym.corpus import append_dialogue as append_dialogue
    from dialogue_gym.corpus import read_dihana as read_dihana
    from dialogue_gym.corpus import read_dstc2 as read_dstc2
    from dialogue_gym.corpus import read_multiwoz as read_multiwoz
    from dialogue_gym.corpus import read_turns as read_turns
    from dialogue_gym.corpus import read_unified as read_unified
    from dialogue_gym.corpus import write_corpus as write_corpus
    from dialogue_gym.datasets.messages import tool_demonstrations as tool_demonstrations
    from dialogue_gym.datasets.simulation import simulate as simulate
    from dialogue_gym.domains.domain import Domain as Domain
    from dialogue_gym.domains.domain import Patience as Patience
    from dialogue_gym.domains.drafting import draft_domain as draft_domain
    from dialogue_gym.domains.loading import load_domain as load_domain
    from dialogue_gym.domains.loading import save_domain as save_domain
    from dialogue_gym.domains.sentences import sentence as sentence
    from dialogue_gym.domains.sets.model import DomainSet as DomainSet
    from dialogue_gym.envs.agents.dialogue import ToolDialogue as ToolDialogue
    from dialogue_gym.envs.agents.trl import tool_dataset as tool_dataset
    from dialogue_gym.envs.agents.trl import tool_environment as tool_environment
    from dialogue_gym.envs.simulated_user import SimulatedUser as SimulatedUser
    from dialogue_gym.errors import InputError as InputError
    from dialogue_gym.estimation.kinds import fit as fit
    from dialogue_gym.evaluation.benchmark.running import benchmark as benchmark
    from dialogue_gym.evaluation.ratings import corpus_stats as corpus_stats
    from dialogue_gym.evaluation.realism import Bigram as Bigram
    from dialogue_gym.evaluation.realism import cross_validate as cross_validate
    from dialogue_gym.evaluation.realism import realism as realism
    from dialogue_gym.evaluation.scores import evaluate as evaluate
    from dialogue_gym.fitted import Fitted as Fitted
    from dialogue_gym.fitted import save_fitted as save_fitted
    from dialogue_gym.policies.convlab.policy import convlab_policy as convlab_policy
    from dialogue_gym.policies.deployment.exporting import export as export
    from dialogue_gym.policies.full_actions import FullActionPolicy as FullActionPolicy
    from dialogue_gym.policies.learning.algorithms import Budget as Budget
    from dialogue_gym.policies.learning.models.imitation import imitate as imitate
    from dialogue_gym.policies.learning.training import Training as Training
    from dialogue_gym.policies.learning.training import resume as resume
    from dialogue_gym.policies.learning.training import train as train
    from dialogue_gym.policies.manager.dialogue_manager import DialogueManager as DialogueManager
    from dialogue_gym.policies.policy import Policy as Policy
    from dialogue_gym.policies.wizard import WizardPolicy as WizardPolicy
    from dialogue_gym.sb3 import make_vec_env as make_vec_env
    from dialogue_gym.tasks.inference.goals import GoalInference as GoalInference
    from dialogue_gym.tasks.inference.scorer import ActScorer as ActScorer
    from dialogue_gym.users.bn.network import load_network as load_network
    from dialogue_gym.words.typed.reader import TextReader as TextReader

# By module. No submodule may share one of these names, as importing it would replace the name.
_PUBLIC = {
    "acts.act": ["ACT_TYPES", "Act", "Item"],
    "acts.labels": ["three_level_labels"],
    "acts.transcript": ["Booking", "Calendar", "Goal", "Transcript", "Turn"],
    "channel.word_errors": ["WordErrors"],
    "corpus": [
        "Corpus",
        "append_dialogue",
        "read_dihana",
        "read_dstc2",
        "read_multiwoz",
        "read_turns",
        "read_unified",
        "write_corpus",
    ],
    "datasets.messages": ["tool_demonstrations"],
    "datasets.simulation": ["simulate"],
    "domains.domain": ["Domain", "Patience"],
    "domains.drafting": ["draft_domain"],
    "domains.loading": ["load_domain", "save_domain"],
    "domains.sentences": ["sentence"],
    "domains.sets.model": ["DomainSet"],
    "envs.agents.dialogue": ["ToolDialogue"],
    "envs.agents.trl": ["tool_dataset", "tool_environment"],
    "envs.simulated_user": ["SimulatedUser"],
    "errors": ["InputError"],
    "evaluation.benchmark.running": ["benchmark"],
    "evaluation.ratings": ["corpus_stats"],
    "evaluation.realism": ["Bigram", "cross_validate", "realism"],
    "evaluation.scores": ["evaluate"],
    "fitted": ["Fitted", "save_fitted"],
    "estimation.kinds": ["fit"],
    "policies.convlab.policy": ["convlab_policy"],
    "policies.deployment.exporting": ["export"],
    "policies.learning.algorithms": ["Budget"],
    "policies.learning.models.imitation": ["imitate"],
    "policies.learning.training": ["Training", "resume", "train"],
    "policies.manager.dialogue_manager": ["DialogueManager"],
    "policies.full_actions": ["FullActionPolicy"],
    "policies.policy": ["Policy"],
    "policies.wizard": ["WizardPolicy"],
    "sb3": ["make_vec_env"],
    "tasks.inference.goals": ["GoalInference"],
    "tasks.inference.scorer": ["ActScorer"],
    "users.bn.network": ["load_network"],
    "words.typed.reader": ["TextReader"],
}
_PLACES = {name: f"{__name__}.{module}:{name}" for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_PLACES)

register()


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("dialogue-gym")
    if name not in _PLACES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        with needs_extra("train"):
            globals()[name] = resolve_name(_PLACES[name])
    except MissingExtra as error:
        return _unavailable(str(error))
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _unavailable(advice: str) -> Any:
    """Only a call fails, so that `help` and `import *` work without the extra."""

    def unavailable(*arguments: Any, **named: Any) -> NoReturn:
        raise MissingExtra(advice)

    return unavailable
