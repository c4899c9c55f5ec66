"""Train on TownInfo and two PyDial domains, and play in the third: benchmarks/unseen_domains.py PYDIAL [TABLE ...]

PYDIAL is the folder with PyDial's domain files. Each table gets the domain that `domain init` drafts, and is played by
the policies that never met CamRestaurants. Gains are over the handcrafted policy on the same goals.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from markdown_tables import print_header, print_row, with_interval

import dialogue_gym as dg

PYDIAL = ("CamRestaurants", "SFRestaurants", "Laptops11")


def compare(policies, domain, given):
    rules, *learned = (
        dg.evaluate(policy, domain=domain, dialogues=given.dialogues, seed=given.test_seed)
        for policy in ("handcrafted", *policies)
    )
    success, score = np.mean([(result.success, result.score) for result in learned], axis=0)
    gains = np.array([result.scores - rules.scores for result in learned])
    print_row(
        domain.name,
        f"{len(domain.cells):,}",
        sum(slot.constraint for slot in domain.slots),
        f"{rules.score:.2f}, {rules.success:.1%}",
        f"{score:.2f}, {success:.1%}",
        with_interval(gains),
        f"{gains.mean(axis=1).min():+.2f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pydial", type=Path)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--algo")
    parser.add_argument("--invented-domains", type=int)
    parser.add_argument("--seeds", nargs="+", type=int, default=[100, 101, 102, 103, 104])
    parser.add_argument("--test-seed", type=int, default=100, help="the settings were chosen on seeds below 100")
    parser.add_argument("--dialogues", type=int, default=20_000)
    given = parser.parse_args()
    domains = [dg.load_domain(given.pydial / f"{name}-rules.json") for name in PYDIAL]
    tables = [replace(dg.draft_domain(table).domain, name=table.stem) for table in given.tables]
    config = {} if given.invented_domains is None else {"invented_domains": given.invented_domains}
    print_header("Unseen domain", "Entities", "Constraints", "Handcrafted", "Learned", "Gain", "Worst seed")
    seconds = []
    for unseen in domains:
        seen, began = ["towninfo", *(domain for domain in domains if domain is not unseen)], time.process_time()
        policies = [dg.train(domain=seen, algo=given.algo, seed=seed, config=config).policy for seed in given.seeds]
        seconds.append((time.process_time() - began) / len(policies))
        for domain in (unseen, *(tables if unseen is domains[0] else ())):
            compare(policies, domain, given)
    print(f"\nA training took {np.mean(seconds):.0f} CPU seconds, with its learning curve.")


if __name__ == "__main__":
    main()
