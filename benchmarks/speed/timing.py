"""Timing against CartPole, so that figures carry over between machines."""

import time

import gymnasium as gym
import numpy as np


def cpu_seconds(work):
    start = time.thread_time()
    work()
    return time.thread_time() - start


def random_actions(space, *shape):
    limits = space.nvec if isinstance(space, gym.spaces.MultiDiscrete) else space.n
    return np.random.default_rng(0).integers(limits, size=(*shape, *space.shape))


def single_steps(env, count):
    """A function that takes `count` random steps and returns how many it took."""
    env.reset(seed=0)
    actions = list(random_actions(env.action_space, count))

    def work():
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return count

    return work


def batch_steps(env, space, turns=30_000):
    """The same for a batch that has been reset, and about so many turns."""
    actions = random_actions(space, max(4, min(400, turns // env.num_envs)), env.num_envs)

    def work():
        for action in actions:
            env.step(action)
        return len(actions) * env.num_envs

    for _ in range(1 + 30 // len(actions)):  # until the dialogues are at all stages
        work()
    return work


CARTPOLE_STEPS = 1500
CARTPOLE = single_steps(gym.make("CartPole-v1"), CARTPOLE_STEPS)


def over_cartpole(work, rounds=5, before=lambda: None):
    """Turns per CartPole step. `work` returns its turns. The two alternate, and the median ratio is taken."""
    before()
    turns, ratios = work(), []
    for _ in range(rounds):
        before()
        ratios.append(turns / cpu_seconds(work) * cpu_seconds(CARTPOLE) / CARTPOLE_STEPS)
    return float(np.median(ratios))


def least_seconds(work, rounds=3):
    return min(cpu_seconds(work) for _ in range(rounds))
