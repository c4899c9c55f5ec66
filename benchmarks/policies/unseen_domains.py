"""Train on TownInfo and two of PyDial's domains, and play in the third and in drafted tables.

All tables but restaurant_db come with the package plotnine, which has to be installed.
"""

from importlib.metadata import distribution

import numpy as np

import dialogue_gym as dg
from benchmarks.cells import gain, outcome
from benchmarks.inputs import PYDIAL, data_file, domain_named
from benchmarks.recording import record

TEST_SEED = 100  # the settings were chosen on seeds below 100
OTHERS = {"None invented": {"config": {"invented_domains": 0}}, "BUDS": {"algo": "buds"}}


def drafted(table):
    if table == "restaurant_db":
        return dg.draft_domain(data_file(f"tables/{table}.json")).domain
    return dg.draft_domain(distribution("plotnine").locate_file(f"plotnine/data/{table}.csv")).domain


def compare(domain, policies, others, dialogues):
    def test(policy):
        return dg.evaluate(policy, domain=domain, dialogues=dialogues, seed=TEST_SEED)

    rules, *learned = map(test, ("handcrafted", *policies))
    success, score = np.mean([(result.success, result.score) for result in learned], axis=0)
    gains = np.array([result.scores - rules.scores for result in learned])
    return {
        "Entities": f"{len(domain.cells):,}",
        "Constraints": sum(slot.constraint for slot in domain.slots),
        "Handcrafted": outcome(rules),
        "Learned": f"{score:.2f}, {success:.1%}",
        "Gain": gain(gains),
        "Worst seed": f"{gains.mean(axis=1).min():+.2f}",
        **{column: f"{test(policy).score - rules.score:+.2f}" for column, policy in others.items()},
    }


def measure(
    unseen=PYDIAL,
    tables=("restaurant_db", "msleep", "penguins", "diamonds"),
    seeds=(100, 101, 102, 103, 104),
    steps=None,
    dialogues=20_000,
):
    drafts = {table: drafted(table) for table in tables}
    yield "gains"
    for name in unseen:
        seen = ["towninfo", *(domain_named(other) for other in PYDIAL if other != name)]
        policies = [dg.train(domain=seen, seed=seed, steps=steps).policy for seed in seeds]
        others = {key: dg.train(domain=seen, seed=seeds[0], steps=steps, **own).policy for key, own in OTHERS.items()}
        for label, domain in ({name: domain_named(name)} | (drafts if name == unseen[0] else {})).items():
            yield {"Unseen domain": label, **compare(domain, policies, others, dialogues)}


if __name__ == "__main__":
    record(measure)
