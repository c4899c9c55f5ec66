"""How like real callers a simulator is: turn by turn, and over whole dialogues."""

from dialogue_gym.evaluation.realism.bigram import Bigram
from dialogue_gym.evaluation.realism.dialogues import DialogueSample, compare_dialogues
from dialogue_gym.evaluation.realism.measures import Realism
from dialogue_gym.evaluation.realism.next_turn import cross_validate, folds_of, realism

__all__ = ["Bigram", "DialogueSample", "Realism", "compare_dialogues", "cross_validate", "folds_of", "realism"]
