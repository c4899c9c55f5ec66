"""What a model expects each real caller to say next."""

from dataclasses import dataclass

import numpy as np

from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.evaluation.realism.items import FIELDS, Columns, RealTurns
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


def predict(simulator: Simulator, columns: Columns, turns: RealTurns, samples: int, seed: int) -> Predictions:
    """Sample the simulator's replies to each real turn, and find its chance of the real one."""
    minds, replies = turns.replayed.minds, turns.replayed.replies
    drawn = simulator.sample(minds, samples, seed)
    masks = np.stack([drawn[field] for field in FIELDS]).view(np.uint64)
    real = np.stack([replies[field] for field in FIELDS]).view(np.uint64)
    counts = np.zeros((len(minds), len(columns.names)))
    for field, mask in zip(FIELDS, masks, strict=True):
        for member in members_of(np.bitwise_or.reduce(mask, None)):
            counts[:, columns.first[field] + member] = np.count_nonzero(mask & np.uint64(1 << member), 1) / samples
    sizes, hits = np.bitwise_count(masks).sum(0), np.bitwise_count(masks & real[:, :, None]).sum(0)
    counts[:, columns.empty] = (sizes == 0).mean(1)
    likeliest = np.arange(len(minds)), _commonest(masks)
    chance, size = simulator.probability(minds, replies), np.bitwise_count(real).sum(0)
    whole = np.where(size == [len(items) for items in turns.user], chance, 0)
    held = np.where(size == [len(columns.held(items)) for items in turns.user], chance, 0)
    return Predictions(counts, hits.mean(1), sizes[likeliest], hits[likeliest], whole, held)


def _commonest(masks: Ints) -> Ints:
    """For each turn, a sample whose reply was drawn most often."""
    order = np.lexsort(masks, axis=1)
    ordered = np.take_along_axis(masks, order[None], 2)
    places = np.arange(order.shape[1])
    starts = np.maximum.accumulate((ordered != np.roll(ordered, 1, 2)).any(0) * places, 1)
    return order[np.arange(len(order)), (places - starts).argmax(1)]
