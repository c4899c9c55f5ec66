"""Small dialogues written out in the tests."""

import numpy as np

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Transcript, Turn
from dialogue_gym.domains.domain import Domain, Slot

SLOTS = (
    Slot("name", ("siam", "roma")),
    Slot("food", ("thai", "italian"), constraint=True, requestable=True),
    Slot("area", ("north", "south"), constraint=True, requestable=True),
    Slot("phone", ("1", "2"), requestable=True),
)
WITH_DATABASE = Domain("eating", "search", SLOTS, np.array([[0] * 4, [1] * 4], np.int32))
ONTOLOGY_ONLY = Domain("eating", "search", SLOTS, np.empty((0, 4), np.int32))


def dialogue(*exchanges, **fields):
    """Each exchange is "system > user"."""
    return Transcript([Turn(*map(Act.parse, exchange.split(">"))) for exchange in exchanges], **fields)
