"""Random search domains to train on beside the given ones. With only a few, a policy learns to tell them apart by
chance features, such as the number of a slot's values, and then misreads any domain that has other ones."""

import math
from dataclasses import replace

import numpy as np

from dialogue_gym.compiled.records import Ints
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, Domain, Slot

_SLOTS, _ENTITIES, _MOST_VALUES = (2, 24), (10, 3000), (4, 150)  # each is drawn evenly on a log scale
_GOAL_SIZES = ((1, 3), (1, 3), (1, 3), (3, 3), (3, 3), (1, 2), (2, 4))
_DETAILS = 3  # slots that can only be asked for
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def invent_domain(like: Domain, rng: np.random.Generator) -> Domain:
    """A new table, and goals of a new size. The other rules of the task are those of `like`."""
    entities, most_values = _size(_ENTITIES, rng), _size(_MOST_VALUES, rng)
    is_weighted, has_required = rng.random(2) < 0.2
    kinds, likeness = rng.integers(8, size=entities), rng.random()
    slots, columns = [Slot(NAME_SLOT, _words(entities, rng))], [np.arange(entities)]
    for number in range(_size(_SLOTS, rng)):
        values, required = _size((2, min(most_values, entities // 2)), rng), bool(has_required and number == 0)
        weight = float(rng.integers(1, 4)) if is_weighted else 1.0
        roles = {"constraint": True, "requestable": bool(rng.random() < 0.9), "required": required}
        slots.append(Slot(f"slot{number}", _words(values, rng), weight=weight, **roles))  # type: ignore[arg-type]
        column = _column(values, kinds, likeness, rng)
        if number > 1 and rng.random() < 0.2:
            column[rng.random(entities) < rng.random() / 2] = EMPTY_CELL
        columns.append(column)
    for number in range(_DETAILS):
        slots.append(Slot(f"detail{number}", slots[0].values, requestable=True))
        columns.append(rng.permutation(entities))
    goals = replace(like.goals, constraints=_GOAL_SIZES[rng.integers(len(_GOAL_SIZES))])
    cells = np.stack(columns, 1).astype(np.int32)
    return Domain(
        "invented", like.task, tuple(slots), cells, goals=goals, patience=like.patience, max_turns=like.max_turns
    )


def _size(bounds: tuple[int, int], rng: np.random.Generator) -> int:
    return round(math.exp(rng.uniform(*np.log(bounds))))


def _words(count: int, rng: np.random.Generator) -> tuple[str, ...]:
    """Different ones that can be said, as error models go by how values sound."""
    shape = (len(_SYLLABLES),) * 3
    syllables = np.unravel_index(rng.choice(math.prod(shape), count, replace=False), shape)
    return tuple("".join(word) for word in np.array(_SYLLABLES)[np.transpose(syllables)].tolist())


def _column(values: int, kinds: Ints, likeness: float, rng: np.random.Generator) -> np.ndarray:
    """As in real tables, some values are much commoner than others, and entities of a kind tend to share theirs."""
    shares = np.arange(1, values + 1) ** -rng.uniform(0, 1.5)
    own, of_kind = (rng.choice(values, count, p=shares / shares.sum()) for count in (len(kinds), kinds.max() + 1))
    return np.where(rng.random(len(kinds)) < likeness * rng.random(), of_kind[kinds], own)
