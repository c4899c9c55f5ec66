"""What the examples of docs/own-ideas.md cost, as ratios within one run.

python benchmarks/own_ideas.py [ID ...]
"""

import re
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
from markdown_tables import print_header, print_row
from speed import batch_steps
from timing import cpu_seconds, single_steps

PAGE = Path(__file__).parents[1] / "docs" / "own-ideas.md"
IDS = [f"DialogueGym/{domain}-Agenda-v1" for domain in ("TownInfo", "Appointment", "Railway")]


def examples():
    """The page's own functions, so that the figures are those of what it shows."""
    found = {"np": np}
    exec("\n".join(re.findall(r"^def .*\n(?:    .*\n)+", PAGE.read_text("utf-8"), re.M)), found)
    stages = {"reward": "dislike_confirmations", "observation": "few_features"}
    stages |= {"tracker": "focus", "error_model": "lose_items"}
    return {option: found[name] for option, name in stages.items()} | {"reveal": True}


def median_ratio(first, second, rounds=9):
    """The first's time over the second's. They alternate, so that both meet the same load."""
    first(), second()
    return float(np.median([cpu_seconds(first) / cpu_seconds(second) for _ in range(rounds)]))


def batch(env_id, **options):
    env = gym.make_vec(env_id, 1024, **options)
    env.reset(seed=0)
    return batch_steps(env, env.single_action_space)


def save_and_restore(env_id, count):
    env = gym.make(env_id).unwrapped
    env.reset(seed=0)
    env.step(0), env.step(4)

    def work():
        for _ in range(count):
            env.set_state(env.get_state())

    return work


def main():
    options = examples()
    print("A batch of 1,024, as a share of the default's turns per second; then the cost of saving and restoring.\n")
    print_header("id", *options, "`get_state` + `set_state`, in steps")
    for env_id in sys.argv[1:] or IDS:
        default = batch(env_id)
        shares = [median_ratio(default, batch(env_id, **{name: value})) for name, value in options.items()]
        steps = median_ratio(save_and_restore(env_id, 1000), single_steps(gym.make(env_id), 1000))
        print_row(env_id, *(f"{share:.2f}" for share in shares), f"{steps:.1f}")


if __name__ == "__main__":
    main()
