"""Processor time per turn with each tracker: of whole turns, and of the listening stage alone."""

import time

import numpy as np

from dialogue_gym.cli.output import print_table
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play
from dialogue_gym.system.trackers import TRACKERS

DIALOGUES, ROUNDS = 10_240, 5


def nanoseconds(domain, tracker):
    listening, turns = 0.0, 0

    def time_listening(batch, actions):
        if batch.system.listen is not timed:
            timed.system, timed.listen, batch.system.listen = batch.system, batch.system.listen, timed

    def timed():
        nonlocal listening, turns
        turns += np.count_nonzero(timed.system.phase)
        began = time.thread_time()
        timed.listen()
        listening += time.thread_time() - began

    policy, options = load_policy("handcrafted", domain=domain, tracker=tracker)
    began = time.thread_time()
    for _ in play(policy, options, DIALOGUES, seed=0, watch=time_listening):
        pass
    return np.array([time.thread_time() - began, listening]) / turns * 1e9


if __name__ == "__main__":
    rows = []
    for domain in BUILT_IN_DOMAINS:
        fastest = np.min([[nanoseconds(domain, tracker) for tracker in TRACKERS] for _ in range(ROUNDS)], axis=0)
        for part, times in zip(("whole turn", "listening"), fastest.T, strict=True):
            focus = times[TRACKERS.index("focus")]
            rows.append([domain, part, *(f"{ns:.0f} ns ({focus / ns:.2f}x)" for ns in times)])
    print_table(["domain", "time of", *TRACKERS], rows, 2)
