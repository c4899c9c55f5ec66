"""Processor time per turn of an evaluation with each tracker."""

from functools import partial

import numpy as np
from markdown_tables import print_header, print_row
from timing import cpu_seconds

import dialogue_gym as dg
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS
from dialogue_gym.system.trackers import TRACKERS

DIALOGUES, ROUNDS = 20_480, 5


def nanoseconds(domain, tracker):
    evaluate = partial(dg.evaluate, "handcrafted", dialogues=DIALOGUES, domain=domain, tracker=tracker)
    turns = evaluate().lengths.sum()
    return cpu_seconds(evaluate) / turns * 1e9


if __name__ == "__main__":
    print_header("domain", *TRACKERS)
    for domain in BUILT_IN_DOMAINS:
        times = np.min([[nanoseconds(domain, tracker) for tracker in TRACKERS] for _ in range(ROUNDS)], axis=0)
        print_row(domain, *(f"{ns:.0f} ns ({times[TRACKERS.index('focus')] / ns:.2f}x)" for ns in times))
