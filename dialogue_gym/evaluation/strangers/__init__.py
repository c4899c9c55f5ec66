"""Six plain-Python users that share no code with the simulators. They are for testing, so tune nothing on them."""

from dialogue_gym.evaluation.strangers.hurried import Hurried
from dialogue_gym.evaluation.strangers.pydial import Standard, Unfriendly
from dialogue_gym.evaluation.strangers.rambling import Rambling
from dialogue_gym.evaluation.strangers.reticent import Reticent
from dialogue_gym.evaluation.strangers.stranger import Stranger
from dialogue_gym.evaluation.strangers.wary import Wary

STRANGERS: dict[str, type[Stranger]] = {
    "standard": Standard,
    "unfriendly": Unfriendly,
    "hurried": Hurried,
    "reticent": Reticent,
    "wary": Wary,
    "rambling": Rambling,
}
