"""Processor time per turn with each tracker: of whole turns, and of the listening stage alone."""

import time

import numpy as np

from dialogue_gym.domains.loading import BUILT_IN_DOMAINS
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.trackers import TRACKERS

DIALOGUES, ROUNDS = 10_240, 5


def nanoseconds(domain, tracker):
    listen, listening, turns = SystemSide.listen, 0.0, 0

    def timed(system):
        nonlocal listening, turns
        turns += np.count_nonzero(system.phase)
        began = time.thread_time()
        listen(system)
        listening += time.thread_time() - began

    policy, options = load_policy("handcrafted", domain=domain, tracker=tracker)
    SystemSide.listen, began = timed, time.thread_time()
    for _ in play(policy, options, DIALOGUES, seed=0):
        pass
    SystemSide.listen = listen
    return np.array([time.thread_time() - began, listening]) / turns * 1e9


if __name__ == "__main__":
    for domain in BUILT_IN_DOMAINS:
        focus, bayes = np.min([[nanoseconds(domain, tracker) for tracker in TRACKERS] for _ in range(ROUNDS)], axis=0)
        for name, plain, bayesian in zip(("whole turn", "listening"), focus, bayes, strict=True):
            times = f"focus {plain:5.0f} ns  bayes {bayesian:5.0f} ns"
            print(f"{domain:<12}{name:<11} {times}  {plain / bayesian:.2f}x the speed")
