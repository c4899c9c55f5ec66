"""The HIS, BUDS and GP-SARSA managers beside the handcrafted policy, and each beside an MDP manager.

`scores ID...` trains each with its defaults on each id. `noise [ID]` trains each, and the same learner as an MDP
manager, at error rates drawn from 0 to 0.5, and tests them at each rate.
"""

import argparse
import time

import numpy as np
from markdown_tables import print_header, print_row, with_interval

import dialogue_gym as dg

MANAGERS = {"his": "HIS", "buds": "BUDS", "gp_sarsa": "GP-SARSA"}
ERROR_RATES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
DIALOGUES = 10_000


def last_heard(turn):
    """A tracker with one state: the value heard last is certain, until it is denied."""
    denied = np.arange(turn.belief.shape[1]) == turn.denied[:, None]
    heard, kept = turn.evidence > 0, (turn.belief > 0) & ~(denied & (turn.denial[:, None] > 0))
    belief = np.where(heard.any(axis=1, keepdims=True), heard, kept)
    return belief.astype(float), (~belief.any(axis=1)).astype(float)


MDP = {"tracker": last_heard, "n_best": 1}


def scores(ids, seeds):
    print_header("Id", "Policy", "Success", "Score", "Worst and best seed", "Training, seconds")
    for env_id in ids:
        name, found = env_id.removeprefix("DialogueGym/"), dg.evaluate("handcrafted", env_id, DIALOGUES)
        print_row(name, "Handcrafted", f"{found.success:.1%}", f"{found.score:.2f}", "", "")
        for algo, manager in MANAGERS.items():
            began = time.process_time()
            models = [dg.train(env_id, algo=algo, seed=seed).model for seed in seeds]
            seconds = (time.process_time() - began) / len(seeds)
            success, score = np.array(
                [(e.success, e.score) for e in (dg.evaluate(m, None, DIALOGUES) for m in models)]
            ).T
            spread = f"{score.min():.2f} to {score.max():.2f}"
            print_row("", manager, f"{success.mean():.1%}", f"{score.mean():.2f}", spread, f"{seconds:.0f}")


def scores_by_rate(env_id, algo, seed, **options):
    model = dg.train(env_id, algo=algo, seed=seed, error_rate=(ERROR_RATES[0], ERROR_RATES[-1]), **options).model
    return [dg.evaluate(model, None, DIALOGUES, error_rate=rate).scores for rate in ERROR_RATES]


def noise(env_id, seeds):
    print_header("Error rate", *(f"{rate:g}" for rate in ERROR_RATES))
    handcrafted = (dg.evaluate("handcrafted", env_id, DIALOGUES, error_rate=rate) for rate in ERROR_RATES)
    print_row("Handcrafted", *(f"{found.score:.2f}" for found in handcrafted))
    for algo, manager in MANAGERS.items():
        pomdp, mdp = (np.array([scores_by_rate(env_id, algo, seed, **own) for seed in seeds]) for own in ({}, MDP))
        print_row(f"**{manager}**", *(f"{score:.2f}" for score in pomdp.mean(axis=(0, 2))))
        print_row("as an MDP manager", *(f"{score:.2f}" for score in mdp.mean(axis=(0, 2))))
        print_row("difference", *map(with_interval, (pomdp - mdp).swapaxes(0, 1)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["scores", "noise"])
    parser.add_argument("ids", nargs="*", default=["TownInfo-Agenda-v1"])
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    ids, seeds = [f"DialogueGym/{name.removeprefix('DialogueGym/')}" for name in given.ids], range(given.seeds)
    if given.table == "scores":
        scores(ids, seeds)
    else:
        for env_id in ids:
            noise(env_id, seeds)
