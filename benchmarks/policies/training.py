"""Training beside the handcrafted policy and a plain PPO loop. The other algorithms train on the first id."""

import runpy
import time
from functools import partial
from unittest.mock import patch

import dialogue_gym as dg
from benchmarks.cells import outcome
from benchmarks.inputs import DOMAINS, IDS
from benchmarks.recording import IDS_VERSION, ROOT, record
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.policies.learning.choices import LISTENING
from dialogue_gym.policies.learning.runs import curve
from dialogue_gym.tasks.conduct import REPEAT

PLAIN = runpy.run_path(str(ROOT / "agents" / "cleanrl_ppo.py"))["ppo"]
EVERY_ID = (*(f"{domain}-Crowd-{IDS_VERSION}" for domain in DOMAINS), *IDS)
TEST_SEED = 100  # the settings were chosen on seeds below 100
ALGORITHMS = {
    "`ppo`": {"algo": "ppo"},
    "`dqn`": {"algo": "dqn"},
    "`a2c`": {"algo": "a2c"},
    "`recurrent_ppo`, with `--observation nbest`": {"algo": "recurrent_ppo", "observation": "nbest"},
    "`maskable_ppo`, with `--config configs/train-careful.yaml`": {"config": ROOT / "configs" / "train-careful.yaml"},
}


def train(env_id, **arguments):
    with patch("time.perf_counter", time.process_time):  # the curve's clock
        return dg.train(env_id, progress=lambda *_: None, **arguments)


def figures(*results):
    return {
        "Score": ", ".join(f"{one.score:.2f}" for one in results),
        "Success": ", ".join(f"{one.success:.1%}" for one in results),
        "Classic score": ", ".join(f"{one.classic_score:.2f}" for one in results),
        "Lapses": ", ".join(f"{sum(one.lapses.values()):.2f}" for one in results),
        "Calls with a repeat": ", ".join(f"{(one.repeats > 0).mean():.1%}" for one in results),
        "Calls with a `repeat` lapse": ", ".join(
            f"{one.lapse_counts[:, REPEAT].astype(bool).mean():.1%}" for one in results
        ),
        "Switches": ", ".join(f"{one.switch_rate:.1%}" for one in results),
    }


def seconds_until(training, score):
    return next((f"{point.seconds:.1f}" for point in training.curve if point.score >= score), "never")


def measure(ids=EVERY_ID, seeds=(100,), steps=None, dialogues=10_000, curve_dialogues=2_000):
    curve.CURVE_DIALOGUES = curve_dialogues
    first, test = ids[0], partial(dg.evaluate, dialogues=dialogues, seed=TEST_SEED)
    handcrafted = curve.Meter([Options.of(first)]).measure("handcrafted")["score"]  # on the curve's dialogues
    dg.train(first, steps=1, progress=lambda *_: None)  # so that compiling and imports are not timed

    yield "default"
    times, policies = {"Seconds in all": "", "Seconds to the handcrafted score": ""}, {}
    yield {"Policy": "Handcrafted", **figures(test("handcrafted", first)), **times}
    yield {"Policy": "Handcrafted, listening alike", **figures(test("handcrafted", first, **LISTENING))}
    for name, algo in {"Default training": None, "The plain loop": PLAIN}.items():
        trainings = [train(first, algo=algo, seed=seed, steps=steps) for seed in seeds]
        policies[name] = trainings[0].policy
        yield {
            "Policy": name,
            **figures(*(test(training.policy, first) for training in trainings)),
            "Seconds in all": ", ".join(f"{training.curve[-1].seconds:.0f}" for training in trainings),
            "Seconds to the handcrafted score": ", ".join(seconds_until(each, handcrafted) for each in trainings),
        }

    curve.CURVE_DIALOGUES = 10  # no further curve is read
    yield "ids"
    for env_id in ids:
        policy = policies["Default training"] if env_id == first else train(env_id, seed=seeds[0], steps=steps).policy
        yield {
            "Id": env_id,
            **figures(test(policy, env_id)),
            "Handcrafted": outcome(test("handcrafted", env_id)),
            "Handcrafted, listening alike": outcome(test("handcrafted", env_id, **LISTENING)),
        }

    yield "algorithms"
    for name, arguments in ALGORITHMS.items():
        training = train(first, seed=seeds[0], steps=steps, **arguments)
        last, scores = training.curve[-1], figures(test(training.policy, first))
        yield {"Algorithm": name, "Steps": f"{last.steps / 1e6:.2g}M", **scores, "Seconds": f"{last.seconds:.0f}"}


if __name__ == "__main__":
    record(measure)
