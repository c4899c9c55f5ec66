"""Turns per second of large batches and of two threads, as multiples of a batch of 1,024 on one thread.

This goes by the clock on the wall, so it needs two idle cores.
"""

import itertools
import time

import gymnasium as gym
import numpy as np

from benchmarks.inputs import IDS
from benchmarks.recording import record
from benchmarks.speed.timing import batch_steps


def stepper(env_id, size, threads):
    env = gym.make_vec(f"DialogueGym/{env_id}", size, threads=threads)
    env.reset(seed=0)
    return batch_steps(env, env.single_action_space, turns=200_000)


def turns_per_second(work):
    start = time.perf_counter()
    return work() / (time.perf_counter() - start)


def measure(ids=(IDS[0], IDS[5], IDS[10]), sizes=(1024, 8192, 65_536), rounds=7):
    """The cases alternate, and the median ratio is taken."""
    cases = list(itertools.product((1, 2), sizes))
    columns = [f"{size:,}" + ", two threads" * (threads > 1) for threads, size in cases]
    yield "batches"
    for env_id in ids:
        works = [stepper(env_id, size, threads) for threads, size in cases]
        speeds = np.array([[turns_per_second(work) for work in works] for _ in range(rounds)])
        ratios = np.median(speeds[:, 1:] / speeds[:, :1], axis=0)
        yield {"Id": env_id} | {column: f"{ratio:.2f}" for column, ratio in zip(columns[1:], ratios, strict=True)}


if __name__ == "__main__":
    record(measure)
