"""The population of callers, and the two draws that a caller's type bears on."""

from typing import Annotated, TypeVar

import numpy as np
from pydantic import Field

from dialogue_gym.acts.kinds import Count
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Floats, Record, allocate
from dialogue_gym.compiled.rng import fraction, uniform
from dialogue_gym.fitted import Probability, Strict
from dialogue_gym.tasks.attention import leave, take_view
from dialogue_gym.tasks.state import CodedReply, Mind

MOST_TYPES = 4
_TYPE_DRAW = 2**41  # a place in the user's random stream that nothing else uses
Chance = TypeVar("Chance", float, Floats)
_Factor = Annotated[float, Field(ge=1e-6, le=1e6)]


class CallerTypes(Record):
    thanks: float
    types: Count
    share: Annotated[Array[float], MOST_TYPES]
    noticing: Annotated[Array[float], MOST_TYPES]
    leaving: Annotated[Array[float], MOST_TYPES]


class CallerType(Strict):
    """`noticing` and `leaving` multiply the odds that the simulator gives."""

    share: float = Field(default=1.0, gt=0, le=1e9)
    noticing: _Factor = 1.0
    leaving: _Factor = 1.0


class Callers(Strict):
    """Each dialogue draws one of the `types`. `thanks` is the chance that an early goodbye comes with thanks."""

    thanks: Probability = 0.5
    types: list[CallerType] = Field(default_factory=lambda: [CallerType()], min_length=1, max_length=MOST_TYPES)

    def columns(self) -> Floats:
        """The types' shares, which sum to one, and their two factors."""
        columns = np.array([(each.share, each.noticing, each.leaving) for each in self.types]).T
        columns[0] /= columns[0].sum()
        return columns

    def coded(self) -> Array[CallerTypes]:
        """As an array of one record."""
        box, count = allocate(CallerTypes, 1), len(self.types)
        box["thanks"], box["types"] = self.thanks, count
        box["share"][0, :count], box["noticing"][0, :count], box["leaving"][0, :count] = self.columns()
        return box


def tilted(chance: Chance, factor: Chance) -> Chance:
    """The chance whose odds are `factor` times as high."""
    return chance * factor / (1 - chance + chance * factor)


_tilted = kernel(tilted)


@kernel
def attend(callers: CallerTypes, mind: Mind, chance: float) -> None:
    """Notice the turn's flaw with this chance, or else overlook it."""
    take_view(mind, uniform(mind.rng) < _tilted(chance, callers.noticing[_type_of(callers, mind)]))


@kernel
def leaves(callers: CallerTypes, mind: Mind, chance: float, reply: CodedReply) -> bool:
    """Leave early with this chance. Return whether the user does, and has thus made its reply."""
    if uniform(mind.rng) >= _tilted(chance, callers.leaving[_type_of(callers, mind)]):
        return False
    leave(mind, uniform(mind.rng) < callers.thanks, reply)
    return True


@kernel
def _type_of(callers: CallerTypes, mind: Mind) -> int:
    left, drawn = fraction(mind.persona, _TYPE_DRAW) - callers.share[0], 0
    while left >= 0 and drawn < callers.types - 1:
        drawn += 1
        left -= callers.share[drawn]
    return drawn
