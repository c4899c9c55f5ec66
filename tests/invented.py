"""Small domains and ways of playing them, shared by the tests."""

from pathlib import Path

import numpy as np

from dialogue_gym.domains.domain import Domain, GoalSettings, Slot
from dialogue_gym.envs.configuration.registration import PRESETS, VERSIONS

DOMAINS = ["towninfo", "appointment", "railway"]
CITY_IDS = [name for name, given in PRESETS.items() if given.get("domain") == "city"]
V0_IDS, V1_IDS, V2_IDS = (
    [name for name, given in PRESETS.items() if given.get("domain") in DOMAINS and name.endswith(v)]
    for v in ("v0", "v1", "v2")
)
IDS = V0_IDS + V1_IDS
TABLES = str(Path(__file__).parents[1] / "configs" / "example-booking.yaml")
FERRIES = str(Path(__file__).parents[1] / "configs" / "example-bounds.yaml")


def as_v0(**given):
    """The options of the -v0 ids, whose user notices everything, for a call that takes no id."""
    return VERSIONS["v0"] | given


def cafes(task="search", **goals):
    """Four cafes. With the default settings, every goal names an area and a price and asks for the phone."""
    slots = (
        Slot("name", ("Alba", "Bruno", "Cora", "Dario")),
        Slot("area", ("north", "south"), constraint=True),
        Slot("price", ("cheap", "dear", "free"), constraint=True),
        Slot("phone", ("1", "2", "3", "4"), requestable=True),
    )
    cells = np.array([[0, 0, 0, 0], [1, 0, 1, 1], [2, 1, 0, 2], [3, 0, 0, 3]], np.int32)
    settings = {"constraints": (2, 2), "requests": (1, 1), "no_match": 0.0} | goals
    return Domain("cafes", task, slots, cells, goals=GoalSettings(**settings))


def random_domain(seed, entities=40, constraints=4, values=5, task="search", several=True):
    """Has empty cells and, with `several`, cells of two values."""
    rng = np.random.default_rng(seed)
    slots = [Slot("name", tuple(f"e{number}" for number in range(entities)))]
    slots += [Slot(f"c{n}", tuple(f"v{v}" for v in range(values)), True, n % 2 == 1) for n in range(constraints)]
    slots += [Slot("info", tuple(f"i{number}" for number in range(entities)), requestable=True)]
    cells = np.minimum(rng.geometric(min(1, 2 / values), (entities, len(slots))) - 1, values - 1).astype(np.int32)
    cells[1:][rng.random((entities - 1, len(slots))) < 0.1] = -1
    cells[:, 0] = cells[:, -1] = np.arange(entities)
    more = [
        (e, 1, (cells[e, 1] + 1) % values) for e in range(0, entities, 3) if several and values > 1 and cells[e, 1] >= 0
    ]
    return Domain(f"random{seed}", task, tuple(slots), cells, np.array(more, np.int32).reshape(-1, 3))


def random_actions(env, seed, steps):
    """Batches of actions for a vector environment, masked ones included."""
    env.action_space.seed(seed)
    return [env.action_space.sample() for _ in range(steps)]


def same(first, second):
    """Deep equality of observations and infos, with their dtypes."""
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(same(first[key], second[key]) for key in first)
    if isinstance(first, tuple | list) or getattr(first, "dtype", None) == np.dtype(object):
        return len(first) == len(second) and all(map(same, first, second))
    return np.array_equal(first, second) and np.asarray(first).dtype == np.asarray(second).dtype
