"""The HIS, BUDS and GP-SARSA managers beside the handcrafted policy, and each beside an MDP manager."""

import time

import numpy as np

import dialogue_gym as dg
from benchmarks.cells import gain
from benchmarks.inputs import AGENDA_IDS
from benchmarks.recording import record

MANAGERS = {"his": "HIS", "buds": "BUDS", "gp_sarsa": "GP-SARSA"}
ERROR_RATES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)


def last_heard(turn):
    """A tracker with one state: the value heard last is certain, until it is denied."""
    denied = np.arange(turn.belief.shape[1]) == turn.denied[:, None]
    heard, kept = turn.evidence > 0, (turn.belief > 0) & ~(denied & (turn.denial[:, None] > 0))
    belief = np.where(heard.any(axis=1, keepdims=True), heard, kept)
    return belief.astype(float), (~belief.any(axis=1)).astype(float)


MDP = {"tracker": last_heard, "n_best": 1}


def scores(env_id, seeds, dialogues, steps):
    found = dg.evaluate("handcrafted", env_id, dialogues)
    row = {"Id": env_id, "Policy": "Handcrafted", "Success": f"{found.success:.1%}", "Score": f"{found.score:.2f}"}
    yield row | {"Worst and best seed": "", "Training, seconds": ""}
    for algo, manager in MANAGERS.items():
        began = time.process_time()
        models = [dg.train(env_id, algo=algo, seed=seed, steps=steps).model for seed in seeds]
        seconds = (time.process_time() - began) / len(seeds)
        results = [dg.evaluate(model, None, dialogues) for model in models]
        success, score = np.array([(result.success, result.score) for result in results]).T
        yield {
            "Policy": manager,
            "Success": f"{success.mean():.1%}",
            "Score": f"{score.mean():.2f}",
            "Worst and best seed": f"{score.min():.2f} to {score.max():.2f}",
            "Training, seconds": f"{seconds:.0f}",
        }


def noise(env_id, seeds, dialogues, steps):
    def row(name, cells):
        return {"Error rate": name} | {f"{rate:g}": cell for rate, cell in zip(ERROR_RATES, cells, strict=True)}

    def by_rate(algo, seed, options):
        rates = ERROR_RATES[0], ERROR_RATES[-1]
        model = dg.train(env_id, algo=algo, seed=seed, steps=steps, error_rate=rates, **options).model
        return [dg.evaluate(model, None, dialogues, error_rate=rate).scores for rate in ERROR_RATES]

    handcrafted = (dg.evaluate("handcrafted", env_id, dialogues, error_rate=rate) for rate in ERROR_RATES)
    yield row("Handcrafted", (f"{found.score:.2f}" for found in handcrafted))
    for algo, manager in MANAGERS.items():
        pomdp, mdp = (np.array([by_rate(algo, seed, options) for seed in seeds]) for options in ({}, MDP))
        yield row(f"**{manager}**", (f"{score:.2f}" for score in pomdp.mean(axis=(0, 2))))
        yield row("as an MDP manager", (f"{score:.2f}" for score in mdp.mean(axis=(0, 2))))
        yield row("difference", map(gain, (pomdp - mdp).swapaxes(0, 1)))


def measure(ids=(*AGENDA_IDS, "TownInfo-Agenda-v0"), seeds=(0, 1, 2), dialogues=10_000, steps=None):
    yield "scores"
    for env_id in ids:
        yield from scores(env_id, seeds, dialogues, steps)
    yield "noise"
    yield from noise(ids[0], seeds, dialogues, steps)


if __name__ == "__main__":
    record(measure)
