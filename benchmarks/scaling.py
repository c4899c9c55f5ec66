"""How the cost of a turn grows with the domain, and the memory that a parallel dialogue takes.

python benchmarks/scaling.py
"""

import tracemalloc

import gymnasium as gym
import numpy as np
from speed import ID, vector
from timing import over_cartpole

from dialogue_gym.domains.domain import Domain, Slot


def invented(entities, values, slots=6):
    """The first slot has `values` values, and the others 3 to 20."""
    rng, counts = np.random.default_rng(0), [values, *np.linspace(3, 20, slots - 1, dtype=int)]
    names = tuple(map(str, range(entities)))
    constraints = [Slot(f"c{n}", tuple(map(str, range(count))), True, True) for n, count in enumerate(counts)]
    cells = np.column_stack([np.arange(entities), rng.integers(counts, size=(entities, slots)), np.arange(entities)])
    all_slots = Slot("name", names), *constraints, Slot("info", names, requestable=True)
    return Domain("invented", "search", all_slots, cells.astype(np.int32))


def main():
    print("| entities | values | slots | vector 1024, over CartPole |\n|---|---|---|---|")
    sizes = [
        (1000, 100, 6),
        (1000, 1000, 6),
        (10_000, 100, 6),
        (10_000, 1000, 6),
        (100_000, 10_000, 6),
        (1000, 100, 60),
    ]
    for size in sizes:
        ratio = over_cartpole(vector(1024)({"domain": invented(*size)}), rounds=9)
        print("| {:,} | {:,} | {} | {:.2f} |".format(*size, ratio), flush=True)
    for domain in ("towninfo", "appointment", "railway"):
        for user in ("agenda", "mixed"):
            gym.make_vec(ID, 1, domain=domain, user=user).reset()
            tracemalloc.start()
            env = gym.make_vec(ID, 8192, domain=domain, user=user)
            env.reset(seed=0)
            env.step(np.zeros(8192, int))
            print(f"{domain}, {user}: {tracemalloc.get_traced_memory()[1] / 8192 / 1000:.1f} kB a dialogue")
            tracemalloc.stop()


if __name__ == "__main__":
    main()
