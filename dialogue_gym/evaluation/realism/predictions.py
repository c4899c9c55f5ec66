"""What a model expects each real caller to say next."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.evaluation.realism.items import FIELDS, Columns, ItemSet, RealTurns, ReplayedTurns, with_slots
from dialogue_gym.users.simulator import Simulator


@dataclass(frozen=True)
class Predictions:
    """Each field has a row per turn."""

    counts: Floats  # the mean of the sampled replies, by column
    hits: Floats  # the mean number of their items that the caller said
    likeliest_size: np.ndarray
    likeliest_hits: np.ndarray
    probability: Floats  # of exactly the caller's items
    held_probability: Floats  # the same, where the items outside the ontology are not compared
    slots_probability: Floats  # the same, where only the items with a slot are


def predict(simulator: Simulator, columns: Columns, turns: ReplayedTurns, samples: int, seed: int) -> Predictions:
    """Sample the simulator's replies to each real turn, and find its chance of the real one."""
    minds, replies = turns.replayed.minds, turns.replayed.replies
    drawn = simulator.sample(minds, samples, seed)
    sampled = summarised(columns, turns, np.stack([drawn[field] for field in FIELDS]), np.zeros(drawn.shape, int))
    size = sum(np.bitwise_count(replies[field].astype(np.uint64)) for field in FIELDS)
    chance = simulator.probability(minds, replies)
    whole = np.where(size == [len(items) for items in turns.user], chance, 0)
    held = np.where(size == [len(columns.held(items)) for items in turns.user], chance, 0)
    return replace(sampled, probability=whole, held_probability=held)


def summarised(columns: Columns, turns: RealTurns, replies: Ints, lanes: Ints) -> Predictions:
    """From samples alone. `replies` has bit sets by field, turn and sample, and `lanes` the domain of each sample."""
    masks, said = replies.view(np.uint64), columns.counts(turns.user)
    counts, hits = np.zeros(said.shape), np.zeros(masks.shape, np.uint8)
    for field, mask, own_hits in zip(FIELDS, masks, hits, strict=True):
        for lane, start in enumerate([0] if field == "types" else columns.starts[:-1]):
            within = mask if field == "types" else mask * (lanes == lane)
            for member in members_of(np.bitwise_or.reduce(within, None)):
                column, has_it = columns.first[field] + start + member, within & np.uint64(1 << member) != 0
                counts[:, column] = has_it.mean(1)
                own_hits += has_it & (said[:, column, None] > 0)
    sizes = np.bitwise_count(masks)

    def matching(fields: slice, compared: Callable[[ItemSet], ItemSet]) -> Floats:
        real, own = np.array([[len(compared(items))] for items in turns.user]), sizes[fields].sum(0)
        return ((own == real) & (hits[fields].sum(0) == real)).mean(1)

    chances = matching(np.s_[:], frozenset), matching(np.s_[:], columns.held), matching(np.s_[1:], with_slots)
    size, hit = sizes.sum(0), hits.sum(0)
    counts[:, columns.empty] = (size == 0).mean(1)
    likeliest = (
        np.arange(len(said)),
        _commonest(np.concatenate([[(lanes * masks[1:].any(0)).astype(np.uint64)], masks])),
    )
    return Predictions(counts, hit.mean(1), size[likeliest], hit[likeliest], *chances)


def _commonest(masks: Ints) -> Ints:
    """For each turn, a sample whose reply was drawn most often."""
    order = np.lexsort(masks, axis=1)
    ordered = np.take_along_axis(masks, order[None], 2)
    places = np.arange(order.shape[1])
    starts = np.maximum.accumulate((ordered != np.roll(ordered, 1, 2)).any(0) * places, 1)
    return order[np.arange(len(order)), (places - starts).argmax(1)]
