"""Turns per second of large batches and of two threads, as multiples of a batch of 1,024 on one thread.

This goes by the clock on the wall, so it needs two idle cores.
"""

import argparse
import itertools
import time

import gymnasium as gym
import numpy as np
from markdown_tables import print_header, print_row
from timing import batch_steps

import dialogue_gym  # noqa: F401

SIZES, THREADS, ROUNDS = (1024, 8192, 65_536), (1, 2), 7


def stepper(env_id, size, threads):
    env = gym.make_vec(f"DialogueGym/{env_id}", size, threads=threads)
    env.reset(seed=0)
    return batch_steps(env, env.single_action_space, turns=200_000)


def turns_per_second(work):
    start = time.perf_counter()
    return work() / (time.perf_counter() - start)


def ratios(env_id):
    """The cases alternate, and the median ratio is taken."""
    works = [stepper(env_id, size, threads) for threads, size in itertools.product(THREADS, SIZES)]
    speeds = np.array([[turns_per_second(work) for work in works] for _ in range(ROUNDS)])
    return np.median(speeds / speeds[:, :1], axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=["TownInfo-Agenda-v1", "Appointment-BN-v1", "Railway-MLP-v1"])
    columns = [f"{size:,}" + ", two threads" * (threads > 1) for threads, size in itertools.product(THREADS, SIZES)]
    ids = parser.parse_args().ids
    print_header("id", *columns)
    for env_id in ids:
        print_row(env_id, *(f"{ratio:.2f}" for ratio in ratios(env_id)))


if __name__ == "__main__":
    main()
