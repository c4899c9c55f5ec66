"""Training beside the handcrafted policy, with its cost: python benchmarks/training.py [--algo A] [DOMAIN ...]"""

import argparse
import time

from timing import cartpole_step_seconds

import dialogue_gym as dg
from dialogue_gym.policies.learning.training import train


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domains", nargs="*", default=["towninfo", "appointment", "railway"])
    parser.add_argument("--algo", nargs="+", default=["maskable_ppo"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--config")
    parser.add_argument("--user", default="agenda")
    parser.add_argument("--observation", default="belief")
    parser.add_argument("--error-rate", type=float, default=0.15)
    given = parser.parse_args()
    print("| Domain | Algorithm | Seed | Steps | Score | Success | Handcrafted | CPU s | CartPole steps a step | Env |")
    print("|---" * 10 + "|")
    for domain in given.domains:
        options = {"domain": domain, "user": given.user, "observation": given.observation}
        options["error_rate"] = given.error_rate
        baseline = dg.evaluate("handcrafted", **options)
        train(steps=1, **options)  # so that compiling is not timed
        for algo in given.algo:
            for seed in given.seeds:
                began = time.thread_time()
                training = train(algo=algo, seed=seed, config=given.config, **options)
                seconds, env, steps = time.thread_time() - began, training.model.env, training.curve[-1].steps
                result = dg.evaluate(training.policy, **options)
                print(
                    f"| {env.domain.name} | {algo} | {seed} | {steps:,} | {result.score:.2f} | {result.success:.1%} "
                    f"| {baseline.score:.2f}, {baseline.success:.1%} | {seconds:.0f} "
                    f"| {seconds / steps / cartpole_step_seconds():.1f} | {env.cpu_seconds / seconds:.0%} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
