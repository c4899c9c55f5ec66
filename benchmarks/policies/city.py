"""Default training on City, beside the handcrafted policy and the best of three rules that the search finds."""

import time

import dialogue_gym as dg
from benchmarks.cells import gain
from benchmarks.policies.training import TEST_SEED, seconds_until, train
from benchmarks.recording import IDS_VERSION, record
from benchmarks.rules.search import Search
from benchmarks.rules.simple_policies import as_policy
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.policies.learning.choices import LISTENING
from dialogue_gym.policies.learning.runs.curve import Meter


def timed(env_id, **arguments):
    """A training, and its CPU seconds with the curve."""
    began = time.process_time()
    return train(env_id, **arguments), time.process_time() - began


def measure(env_id=f"City-Crowd-{IDS_VERSION}", seed=100, steps=None, short=100_000, dialogues=10_000):
    dg.train(env_id, steps=1, progress=lambda *_: None)  # so that compiling and imports are not timed
    trainings = {"Default training": timed(env_id, seed=seed, steps=steps)}
    trainings[f"{short:,} steps"] = timed(env_id, seed=seed, steps=short)
    rules = Search(Options.of(env_id)).run()
    policies = {
        "Handcrafted": ("handcrafted", {}),
        "Handcrafted, listening alike": ("handcrafted", LISTENING),
        ", else ".join(f"`{rule}`" for rule in rules): (as_policy(rules, env_id), {}),
    } | {name: (training.policy, {}) for name, (training, _) in trainings.items()}
    results = {name: dg.evaluate(one, env_id, dialogues, TEST_SEED, **own) for name, (one, own) in policies.items()}
    plain, alike, *_ = results.values()
    yield "scores"
    for name, result in results.items():
        yield {
            "Policy": name,
            "Score": f"{result.score:.2f}",
            "Success": f"{result.success:.1%}",
            "Turns": f"{result.turns:.1f}",
            "Lapses": f"{result.total_lapses:.2f}",
            "Over handcrafted": gain([result.scores - plain.scores]) * (result is not plain),
            "Over it listening alike": gain([result.scores - alike.scores]) * (result is not alike),
        }
    yield "times"
    marks = [Meter([Options.of(env_id, **own)]).measure("handcrafted")["score"] for own in ({}, LISTENING)]
    for name, (training, seconds) in trainings.items():
        yield {
            "Training": name,
            "Steps": f"{training.curve[-1].steps:,}",
            "Seconds in all": f"{seconds:.0f}",
            "Seconds to the handcrafted score": seconds_until(training, marks[0]),
            "To it listening alike": seconds_until(training, marks[1]),
        }


if __name__ == "__main__":
    record(measure)
