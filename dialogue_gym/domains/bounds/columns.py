"""From a table's column to the values of a slot that is searched by a bound."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from math import ceil, floor
from typing import NamedTuple

from dialogue_gym.domains.bounds.amounts import MINUTES_A_DAY, Amount, decimal_mark, read_amount, unit_key
from dialogue_gym.domains.bounds.scale import MAX_ROUND_BOUNDS, SIGNS, Limit, scale_values
from dialogue_gym.domains.domain import MAX_VALUES
from dialogue_gym.domains.tables.notes import quoted
from dialogue_gym.domains.tables.table import Cell, cell_values, placeholders_among
from dialogue_gym.errors import InputError

_USUAL_STEPS = 12  # at most, across the middle nine tenths of the entities
_QUARTER_HOUR = Decimal(15)


class Amounts(NamedTuple):
    """A column. `sizes` has each entity's amount, or None where its cell is empty."""

    sizes: list[Decimal | None]
    unit: str | None
    is_time: bool


def read_column(cells: Sequence[Cell], decimal: str | None, place: str) -> Amounts:
    """Refuses a column that does not hold amounts of one kind and unit."""
    texts = {cell: ", ".join(cell_values(cell)) for cell in dict.fromkeys(cells)}
    filled = dict.fromkeys(texts.values())
    empty = placeholders_among(filled) | {""}
    listed = [text for text in filled if text not in empty]
    if not listed:
        raise InputError(f"{place}: no entity has a value; fill its column, or remove the slot")
    if (mark := decimal or decimal_mark(listed)) is None:
        example = quoted(next(text for text in listed if "." in text))
        raise InputError(
            f"{place}: the point in {example} may mark decimals or thousands; a 'bound' needs decimal: '.' or ','"
        )
    amounts: dict[str, Amount] = {}
    for text in listed:
        if (amount := read_amount(text, mark)) is None:
            row = next(row for row, cell in enumerate(cells, 1) if texts[cell] == text)
            problem = f"entity {row} has {quoted(text)}, which is no number or time of day"
            raise InputError(f"{place}: {problem}; for a 'bound', change or empty that cell")
        amounts[text] = amount
    kinds = {amount.is_time: text for text, amount in amounts.items()}
    units = {unit_key(amount.unit): text for text, amount in amounts.items() if amount.unit}
    for differing in (kinds, units):
        if len(differing) > 1:
            first, second, *_ = map(quoted, differing.values())
            raise InputError(f"{place}: {first} cannot be compared with {second}; for a 'bound', write all in one unit")
    if (count := len({amount.size for amount in amounts.values()})) > MAX_VALUES:
        raise InputError(f"{place}: {count:,} different amounts; for a 'bound', round them to {MAX_VALUES:,} or fewer")
    spellings = Counter(amount.unit for amount in amounts.values() if amount.unit)
    if all(amount.size == int(amount.size) for amount in amounts.values()):  # 4.0 stars are 4
        amounts = {text: amount._replace(size=Decimal(int(amount.size))) for text, amount in amounts.items()}
    sizes = {cell: amounts[text].size if text in amounts else None for cell, text in texts.items()}
    return Amounts(
        [sizes[cell] for cell in cells], max(spellings, key=spellings.__getitem__, default=None), True in kinds
    )


def past_midnight(times: Amounts, earlier: Amounts) -> Amounts:
    """Each time that is before the same entity's `earlier` one, as a time on the next day."""
    pairs = zip(times.sizes, earlier.sizes, strict=True)
    sizes = [size if size is None or start is None or size >= start else size + MINUTES_A_DAY for size, start in pairs]
    return times._replace(sizes=sizes)


def encode_amounts(
    amounts: Amounts, bound: str, step: Decimal | None, place: str
) -> tuple[tuple[str, ...], list[tuple[int, ...]]]:
    """The slot's values, and each entity's."""
    every = sorted(size for size in amounts.sizes if size is not None)
    distinct = list(dict.fromkeys(every))
    points = _round_amounts(every, step or (_QUARTER_HOUR if amounts.is_time else None), place)
    lowest = every[0] if points[0] <= 0 < every[0] else points[0]  # nobody asks for at least nothing
    runs = {
        "<=": [point for point in points if point >= every[0]],
        ">=": [lowest, *(point for point in points[1:] if point <= every[-1])],
    }
    bounds = [Limit(sign, point) for sign in SIGNS[bound] for point in runs[sign]]
    numbers = {size: (len(bounds) + at,) for at, size in enumerate(distinct)}
    column: list[tuple[int, ...]] = [() if size is None else numbers[size] for size in amounts.sizes]
    return scale_values(bounds, distinct, amounts.is_time), column


def _round_amounts(every: list[Decimal], step: Decimal | None, place: str) -> list[Decimal]:
    """Multiples of a step, from one at or below the least amount to one at or above the greatest."""
    low, high = every[0], every[-1]
    if step is None:  # a few outliers should not make the steps coarse
        low, high = every[len(every) // 20], every[-1 - len(every) // 20]
        step = _round_step(high - low or every[-1] - every[0], every)
    first, last = floor(low / step), ceil(high / step)
    if last - first >= MAX_ROUND_BOUNDS // 2:
        raise InputError(f"{place}.step: gives more than {MAX_ROUND_BOUNDS // 2} round amounts; choose a larger one")
    multiples = {floor(every[0] / step), *range(first, last + 1), ceil(every[-1] / step)}
    return [Decimal(f"{(step * multiple).normalize():f}") for multiple in sorted(multiples)]


def _round_step(width: Decimal, every: list[Decimal]) -> Decimal:
    """1, 2 or 5 times a power of ten, and no finer than the amounts themselves."""
    finest = min(0, *(int(size.normalize().as_tuple().exponent) for size in set(every)))
    steps = (Decimal(digit).scaleb(power) for power in range(finest, 30) for digit in (1, 2, 5))
    return next(step for step in steps if step * _USUAL_STEPS >= width)
