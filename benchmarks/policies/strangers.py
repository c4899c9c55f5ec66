"""Train the default policy in each domain, and play it and the handcrafted one against users that neither has met.

The hotels and attractions are MultiWOZ's, in the folder multiwoz/db of DIALOGUE_GYM_DATA.
"""

from collections import Counter

import dialogue_gym as dg
from benchmarks.cells import with_margin
from benchmarks.inputs import PYDIAL, data_file, domain_named
from benchmarks.recording import record
from dialogue_gym.evaluation.intervals import mean_interval
from dialogue_gym.evaluation.strangers import STRANGERS

TEST_SEED = 100
TABLES = ("tables/restaurant_db.json", "multiwoz/db/hotel_db.json", "multiwoz/db/attraction_db.json")


def compare(policy, domain, user, dialogues):
    """One seed gives both policies the same goals."""
    return [dg.evaluate(one, None, dialogues, TEST_SEED, domain=domain, user=user) for one in ("handcrafted", policy)]


def measure(domains=("TownInfo", *PYDIAL), tables=TABLES, seed=100, steps=None, dialogues=500):
    loaded = {name: domain_named(name) for name in domains}
    loaded |= {path.stem: dg.draft_domain(path).domain for path in map(data_file, tables)}
    failures = {name: Counter() for name in loaded}
    yield "success"
    for name, domain in loaded.items():
        policy = dg.train(domain=domain, seed=seed, steps=steps).policy
        for stranger, user in STRANGERS.items():
            rules, learned = compare(policy, domain, user, dialogues)
            gains = 100.0 * learned.successes - 100.0 * rules.successes
            failures[name].update(Handcrafted=sum(rules.failures.values()), Trained=sum(learned.failures.values()))
            yield {
                "Domain": name,
                "Stranger": stranger,
                "Handcrafted": f"{rules.success:.1%}",
                "Trained": f"{learned.success:.1%}",
                "Gain in points": with_margin(gains.mean(), *mean_interval(gains), "+.1f"),
            }
    yield "failures"
    each = dialogues * len(STRANGERS)
    for name, counts in (failures | {"All": sum(failures.values(), Counter())}).items():
        cells = {policy: f"{counts[policy]:,}" for policy in ("Handcrafted", "Trained")}
        yield {"Domain": name, "Dialogues": f"{each * (1 if name in loaded else len(loaded)):,}", **cells}


if __name__ == "__main__":
    record(measure)
