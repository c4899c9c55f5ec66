"""What each kind of scoring charges, in turns, beside the turns themselves."""

from typing import NamedTuple


class Prices(NamedTuple):
    """Of a lapse, and of a fact that nobody asked for: a constraint's value, or a detail such as a phone number."""

    lapse: float = 0.0
    value: float = 0.0
    detail: float = 0.0


# `estimation/prices.py` fits these on DSTC2's training calls.
SCORINGS = {"caller": Prices(lapse=3.0, value=0.18, detail=0.38), "turns": Prices()}
