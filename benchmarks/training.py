"""Training beside the handcrafted policy and a plain PPO loop: python benchmarks/training.py [--algo A] [ID ...]

The algorithm `plain` is agents/cleanrl_ppo.py. Seconds are CPU seconds of learning, without the scoring for the curve.
"""

import argparse
import io
import runpy
import time
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from unittest.mock import patch

import dialogue_gym as dg
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import DEFAULT_ID
from dialogue_gym.policies.learning.runs import curve
from dialogue_gym.policies.loading import load_policy

PLAIN = runpy.run_path(str(Path(__file__).parents[1] / "agents" / "cleanrl_ppo.py"))["ppo"]


def seconds_until(training, score):
    """When the curve first reaches a score."""
    return next((f"{point.seconds:.1f}" for point in training.curve if point.score >= score), "never")


def figures(result):
    margin = result.score_interval[1] - result.score
    return f"{result.score:.2f} ± {margin:.2f} | {result.success:.1%} | {result.switch_rate:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=[DEFAULT_ID])
    parser.add_argument("--algo", nargs="+", default=["plain", "maskable_ppo"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[100, 101, 102])
    parser.add_argument("--test-seed", type=int, default=100, help="the settings were chosen on seeds below 100")
    parser.add_argument("--config")
    parser.add_argument("--domain")
    parser.add_argument("--observation")
    parser.add_argument("--error-rate", type=float)
    parser.add_argument("--dialogues", type=int, default=50_000, help="for the final score")
    parser.add_argument("--curve-dialogues", type=int, default=10_000)
    given = parser.parse_args()
    curve.CURVE_DIALOGUES = given.curve_dialogues
    print("| Id | Algorithm | Seed | Steps | Score | Success | Switches | Seconds | To handcrafted | To plain's end |")
    print("|---" * 10 + "|")
    flags = {name: getattr(given, name) for name in ("domain", "observation", "error_rate")}
    for env_id in given.ids:
        options = vars(Options.of(env_id, **{name: value for name, value in flags.items() if value is not None}))
        test = partial(dg.evaluate, dialogues=given.dialogues, seed=given.test_seed, **options)
        result = test("handcrafted")
        print(f"| {env_id} | handcrafted | | | {figures(result)} | | | |")
        handcrafted = curve.measure(*load_policy("handcrafted", **options))["score"]  # on the curve's dialogues
        with redirect_stderr(io.StringIO()):  # it would be told how bad a policy this is
            dg.train(steps=1, **options)  # so that compiling and imports are not timed
        for seed in given.seeds:
            plain = None
            for algo in given.algo:
                chosen = {"algo": PLAIN} if algo == "plain" else {"algo": algo, "config": given.config}
                with patch("time.perf_counter", time.process_time):  # the curve's clock
                    training = dg.train(seed=seed, **chosen, **options)
                last, result = training.curve[-1], test(training.policy)
                print(
                    f"| {env_id} | {algo} | {seed} | {last.steps:,} | {figures(result)} "
                    f"| {last.seconds:.1f} | {seconds_until(training, handcrafted)} "
                    f"| {'' if plain is None else seconds_until(training, plain)} |",
                    flush=True,
                )
                plain = last.score if algo == "plain" else plain


if __name__ == "__main__":
    main()
