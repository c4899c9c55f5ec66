"""How drafting, loading and storing a domain grow with its table: python benchmarks/domain_loading.py [ROWS ...]"""

import csv
import random
import sys
import tempfile
import time
from pathlib import Path

from dialogue_gym.domains.drafting import draft_domain
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.storing import save_domain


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
    return job(*arguments), time.process_time() - start


def measure(folder, rows):
    table, file, saved = folder / "table.csv", folder / "domain.yaml", folder / "saved.json"
    write_table(table, rows)
    draft, drafting = timed(draft_domain, table, file)
    file.write_text(draft.text)
    domain, loading = timed(load_domain, file)
    _, saving = timed(save_domain, domain, saved, True)
    return {"draft": drafting, "load": loading, "save": saving, "load saved": timed(load_domain, saved)[1]}


if __name__ == "__main__":
    first = None
    for rows in map(int, sys.argv[1:] or (10_000, 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            seconds = measure(Path(folder), rows)
        first = first or seconds
        print(f"{rows:>9,} rows:", ", ".join(f"{job} {s:.2f} s ({s / first[job]:.1f}x)" for job, s in seconds.items()))
