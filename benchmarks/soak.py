"""Random actions across all ids and modes: no crash, no stray observation, no endless dialogue, flat memory.

NUMBA_BOUNDSCHECK=1 python -m benchmarks.soak --turns 100000000
"""

import argparse
import itertools
import resource

import gymnasium as gym
import numpy as np

from dialogue_gym.envs.configuration.registration import PRESETS

BATCH = 256
MODES = [
    {},
    {"observation": "nbest", "actions": "full", "threads": 2},
    {"observation": "register", "tracker": "bayes", "error_model": "handcrafted"},
    {"observation": "acts", "actions": "full", "n_best": 10},
    {"tracker": "his", "threads": 2},
    {"tracker": "buds", "render_mode": "ansi", "max_turns": 6},  # so that the transcripts fill their room at once
    {"error_model": "words"},
]


def needs_one_domain(mode):
    return "observation" in mode or mode.get("error_model") == "words"


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def soak(env, steps, rng):
    space = env.single_action_space
    limits = space.nvec if isinstance(space, gym.spaces.MultiDiscrete) else space.n
    lengths = np.full(BATCH, -1)  # a row may be about to start again
    for _ in range(steps):
        observations, _, ended, _, info = env.step(rng.integers(limits, size=(BATCH, *space.shape)))
        lengths = np.where(ended, -1, lengths + 1)
        assert observations in env.observation_space
        assert info["action_mask"].any(1).all()
        assert lengths.max() < env.domain.max_turns


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000_000)
    turns, rng = parser.parse_args().turns, np.random.default_rng(0)
    envs = [
        gym.make_vec(env_id, BATCH, error_rate=rng.random(), **mode)
        for env_id, mode in itertools.product(PRESETS, MODES)
        if "domain" in PRESETS[env_id] and not (PRESETS[env_id]["domain"] == "city" and needs_one_domain(mode))
    ]
    for seed, env in enumerate(envs):
        env.reset(seed=seed * BATCH)
        soak(env, 30, rng)  # memory counts only once it is written to, which takes a whole dialogue
    steps, peaks = -(-turns // (4 * len(envs) * BATCH)), []
    for quarter in range(1, 5):
        for env in envs:
            soak(env, steps, rng)  # a dialogue that spans two quarters is counted short, never long
        peaks.append(peak_megabytes())
        print(f"{quarter * steps * len(envs) * BATCH:>12,} turns, peak memory {peaks[-1]:.0f} MB", flush=True)
    assert peaks[-1] < peaks[0] * 1.02


if __name__ == "__main__":
    main()
