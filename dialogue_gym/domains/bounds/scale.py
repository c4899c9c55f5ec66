"""The values of a slot that is searched by a bound.

They come in three runs: the round bounds that simulated users want, the entities' own amounts in rising order, and a
bound from either side at each amount. So for any bound at all, one of the values takes in exactly the same entities.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from dialogue_gym.acts.act import split_bound
from dialogue_gym.domains.bounds.amounts import amount_text, read_amount, unit_key
from dialogue_gym.domains.domain import Slot

MAX_ROUND_BOUNDS = 400
SIGNS = {"at_most": ("<=",), "at_least": (">=",), "either": ("<=", ">=")}  # of round bounds, by the field `bound`


class Limit(NamedTuple):
    """A bound or, where `sign` is empty, an exact amount."""

    sign: str
    size: Decimal

    def text(self, is_time: bool) -> str:
        """As a value in an act."""
        return self.sign + amount_text(self.size, is_time)


def scale_values(round_bounds: Iterable[Limit], amounts: Sequence[Decimal], is_time: bool) -> tuple[str, ...]:
    """The slot's values, for amounts that rise."""
    limits = [*round_bounds, *(Limit(sign, size) for sign in ("", "<=", ">=") for size in amounts)]
    limits += [Limit("<", amounts[0]), Limit(">", amounts[-1])]
    return tuple(limit.text(is_time) for limit in dict.fromkeys(limits))


class Scale:
    """`limits[value]` is what a value stands for. Those in `own` are the entities' amounts."""

    def __init__(self, slot: Slot) -> None:
        self.unit = slot.unit
        self.is_time = any(":" in value for value in slot.values[:1])
        self.limits = [limit for value in slot.values if (limit := self.read(value))]
        own = [number for number, limit in enumerate(self.limits) if not limit.sign]
        self.own = range(own[0], own[-1] + 1) if own else range(0)
        self.amounts = [self.limits[number].size for number in own]
        self.round_bounds = self.limits[: self.own.start]
        self._numbers = {limit: number for number, limit in enumerate(self.limits)}

    def read(self, text: str) -> Limit | None:
        """None for text that is no amount of this slot, as when it has another unit."""
        sign, rest = split_bound(text)
        amount = read_amount(rest)
        if amount is None or amount.is_time != self.is_time:
            return None
        if amount.unit and self.unit and unit_key(amount.unit) != unit_key(self.unit):
            return None
        return Limit(sign, amount.size)

    def span(self, limit: Limit) -> range:
        """The own values that meet it."""
        below, up_to = (self.own.start + find(self.amounts, limit.size) for find in (bisect_left, bisect_right))
        first = {"": below, ">=": below, ">": up_to}.get(limit.sign, self.own.start)
        return range(first, {"": up_to, "<=": up_to, "<": below}.get(limit.sign, self.own.stop))

    def number(self, text: str) -> int | None:
        """The value that says the same, or else the bound that the same entities meet."""
        if (limit := self.read(text)) is None or limit in self._numbers or not limit.sign:
            return self._numbers.get(limit) if limit else None
        span, is_upper = self.span(limit), limit.sign[0] == "<"
        if not span:
            return self._numbers[Limit(limit.sign[0], self.amounts[0 if is_upper else -1])]
        return self._numbers[Limit(limit.sign[0] + "=", self.limits[span[-1 if is_upper else 0]].size)]

    def spelt(self, text: str) -> str:
        """In the slot's own spelling, and never turned into another bound."""
        if (limit := self.read(text)) is None:
            return text
        return (self.limits[self._numbers[limit]] if limit in self._numbers else limit).text(self.is_time)

    def implies(self, said: str, wanted: str) -> bool:
        """Whether every entity of which the first is true meets the second, as 18 meets `<=20`."""
        if (first := self.read(said)) is None or (second := self.read(wanted)) is None:
            return said == wanted
        inner, outer = self.span(first), self.span(second)
        return first == second or (bool(inner) and outer.start <= inner.start and inner.stop <= outer.stop)


def scale_of(slot: Slot) -> Scale | None:
    """None for a slot whose values match only if they are equal."""
    return _scale(_Same(slot)) if slot.bound else None


def wished_values(slot: Slot) -> tuple[str, ...]:
    """The values that simulated users want. They come first among the slot's."""
    return slot.values[: scale.own.start] if (scale := scale_of(slot)) else slot.values


class _Same:
    """A slot as a key that is quick to hash, however many values it has."""

    def __init__(self, slot: Slot) -> None:
        self.slot = slot

    def __hash__(self) -> int:
        return id(self.slot)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.slot is self.slot


@lru_cache(maxsize=128)
def _scale(key: _Same) -> Scale:
    return Scale(key.slot)
