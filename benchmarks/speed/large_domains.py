"""How the cost of a turn and of loading grow with the domain, and the memory that a parallel dialogue takes."""

import csv
import itertools
import random
import time
import tracemalloc
from pathlib import Path

import gymnasium as gym
import numpy as np

from benchmarks.inputs import DOMAINS, SCRATCH
from benchmarks.recording import record
from benchmarks.speed.interfaces import vector
from benchmarks.speed.timing import over_cartpole
from dialogue_gym.domains.domain import Domain, Slot
from dialogue_gym.domains.drafting import draft_domain
from dialogue_gym.domains.loading import load_domain, save_domain
from dialogue_gym.envs.configuration.registration import GENERAL_ID

SIZES = [(1000, 100, 6), (1000, 1000, 6), (10_000, 100, 6), (10_000, 1000, 6), (100_000, 10_000, 6), (1000, 100, 60)]


def invented(entities, values, slots=6):
    """The first slot has `values` values, and the others 3 to 20."""
    rng, counts = np.random.default_rng(0), [values, *np.linspace(3, 20, slots - 1, dtype=int)]
    names = tuple(map(str, range(entities)))
    constraints = [Slot(f"c{n}", tuple(map(str, range(count))), True, True) for n, count in enumerate(counts)]
    cells = np.column_stack([np.arange(entities), rng.integers(counts, size=(entities, slots)), np.arange(entities)])
    all_slots = Slot("name", names), *constraints, Slot("info", names, requestable=True)
    return Domain("invented", "search", all_slots, cells.astype(np.int32))


def kilobytes_per_dialogue(domain, user, size=8192):
    gym.make_vec(GENERAL_ID, 1, domain=domain, user=user).reset()
    tracemalloc.start()
    env = gym.make_vec(GENERAL_ID, size, domain=domain, user=user)
    env.reset(seed=0)
    env.step(np.zeros(size, int))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / size / 1000


def write_table(path, rows):
    rng = random.Random(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "phone", "address", "tags", *(f"kind{size}" for size in range(3, 9))])
        for row in range(rows):
            tags = ";".join(rng.sample("abcdefgh", rng.randint(1, 3)))
            kinds = [f"value {rng.randrange(size)}" for size in range(3, 9)]
            writer.writerow([f"place {row}", f"0{row:09}", f"{row} Long Street", tags, *kinds])


def timed(job, *arguments):
    start = time.process_time()
    return job(*arguments), f"{time.process_time() - start:.1f} s"


def loading(rows):
    table, file, saved = (Path(SCRATCH.name, name) for name in ("table.csv", "domain.yaml", "saved.json"))
    write_table(table, rows)
    draft, drafting = timed(draft_domain, table, file)
    file.write_text(draft.text, "utf-8")
    domain, first = timed(load_domain, file)
    save_domain(domain, saved)
    return {"Rows": f"{rows:,}", "Draft": drafting, "Load": first, "Load once saved": timed(load_domain, saved)[1]}


def measure(most_entities=100_000):
    yield "turns"
    for entities, values, slots in (size for size in SIZES if size[0] <= most_entities):
        ratio = over_cartpole(vector(1024)({"domain": invented(entities, values, slots), "user": "agenda"}), rounds=9)
        sizes = {"Entities": f"{entities:,}", "Values in the widest slot": f"{values:,}", "Constraint slots": slots}
        yield sizes | {"Over CartPole": f"{ratio:.2f}"}
    yield "loading"
    yield loading(most_entities)
    yield "memory"
    sizes = [
        kilobytes_per_dialogue(domain.lower(), user) for domain, user in itertools.product(DOMAINS, ("agenda", "mixed"))
    ]
    yield {"Memory": "A parallel dialogue", "Least": f"{min(sizes):.0f} kB", "Most": f"{max(sizes):.0f} kB"}


if __name__ == "__main__":
    record(measure)
