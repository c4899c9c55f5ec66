"""The agenda user's decision points for noticing a flaw, and for leaving early."""

from collections.abc import Iterable
from itertools import product
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from dialogue_gym.errors import unknown
from dialogue_gym.fitted import Probability, Strict
from dialogue_gym.tasks.state import DURATIONS, FLAWS, NO_FLAW, STANDINGS, STAYING
from dialogue_gym.users.attention.callers import Callers

_Cells = dict[str, tuple[int, ...]]
NOTICE: _Cells = {f"notice.{name}": (flaw,) for flaw, name in enumerate(FLAWS) if flaw != NO_FLAW}
LEAVE: _Cells = {
    f"leave.{STANDINGS[standing]}.{DURATIONS[duration]}": (standing, duration)
    for standing, duration in product(range(len(STANDINGS)), range(len(DURATIONS)))
    if standing != STAYING
}
SHAPES = (len(FLAWS),), (len(STANDINGS), len(DURATIONS))


class Attention(Strict):
    """The chance at each point. What is left out comes from the shipped fit to DSTC2."""

    points: dict[str, Probability] = Field(default_factory=dict)
    callers: Callers | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in self.points.keys() - NOTICE.keys() - LEAVE.keys():
            raise unknown("decision point", name, [*NOTICE, *LEAVE])
        return self

    @classmethod
    def of(cls, tables: Iterable[np.ndarray], callers: Callers) -> Self:
        """From the two tables, to four digits."""
        pairs = zip((NOTICE, LEAVE), tables, strict=True)
        points = {name: float(f"{table[cell]:.4g}") for cells, table in pairs for name, cell in cells.items()}
        return cls(points=points, callers=callers)

    def tables(self, fallback: "Attention") -> list[Any]:
        """The chance to notice by flaw, and that to leave by standing and duration."""
        points, tables = fallback.points | self.points, [np.zeros(shape) for shape in SHAPES]
        for cells, table in zip((NOTICE, LEAVE), tables, strict=True):
            for name, cell in cells.items():
                table[cell] = points.get(name, 0)
        return tables
