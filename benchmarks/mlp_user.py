"""The MLP and mixed users in closed loop: speed against CartPole, and the scores of handcrafted and lazy policies.

python benchmarks/mlp_user.py [DOMAIN_FILE ...]
"""

import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
from timing import over_cartpole

import dialogue_gym as dg
from dialogue_gym.envs.batch import Batch
from dialogue_gym.policies.loading import load_policy

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from lazy_policies import lazy_policies

BUILT_IN = ["towninfo", "appointment", "railway"]
ENV, BATCH, DIALOGUES = "DialogueGym/Dialogue-v0", 1024, 4000


def handcrafted_actions(options, size, steps):
    """Recorded first, so that the dialogues are realistic and the policy's own time is left out."""
    policy, options = load_policy("handcrafted", **options)
    batch, actions = Batch(options, size), []
    batch.reset(list(range(size)))
    policy.start(batch.system, batch.seeds.dialogue)
    for _ in range(steps):
        actions.append(policy.act(batch.system).copy())
        batch.advance(actions[-1], restart=size > 1)
        if size == 1 and batch.results["done"][0]:
            batch.reset([None])
    return actions


def speed(env, actions):
    """Steps per second over CartPole's."""
    single = np.ndim(actions) == 1

    def work():
        for action in actions:
            if env.step(action)[2] is True and single:
                env.reset()
        return np.size(actions)

    return over_cartpole(work, rounds=7, before=lambda: env.reset(seed=0))


def speeds(**options):
    """Of the vector env and of the single one."""
    vector = speed(gym.make_vec(ENV, BATCH, **options), handcrafted_actions(options, BATCH, 20))
    return vector, speed(gym.make(ENV, **options), [int(action[0]) for action in handcrafted_actions(options, 1, 1000)])


def main():
    print("| Domain | Success, no noise | Score at 0.3 | Best lazy score |\n|---|---|---|---|")
    for domain in BUILT_IN + sys.argv[1:]:
        options = {"domain": domain, "user": "mlp", "dialogues": DIALOGUES}
        clean, noisy = (dg.evaluate("handcrafted", error_rate=rate, **options) for rate in (0, 0.3))
        lazy = lazy_policies(gym.make(ENV, domain=domain).unwrapped).values()
        best = max(dg.evaluate(policy, error_rate=0.3, **options).score for policy in lazy)
        print(f"| {Path(domain).stem} | {clean.success:.1%} | {noisy.score:.1f} | {best:.1f} |", flush=True)
    print("\n| Domain | MLP, vector | MLP, single | Mixed, vector | Mixed, single |\n|---|---|---|---|---|")
    for domain in BUILT_IN:
        ratios = [ratio for user in ("mlp", "mixed") for ratio in speeds(domain=domain, user=user)]
        print(f"| {domain} | " + " | ".join(f"{ratio:.2f}x" for ratio in ratios) + " |", flush=True)


if __name__ == "__main__":
    main()
