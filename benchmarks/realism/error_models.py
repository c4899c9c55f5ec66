"""The error models beside DSTC2's recogniser, and the error rates that simulated dialogues really have."""

from functools import reduce
from operator import getitem

import numpy as np

import dialogue_gym as dg
from benchmarks.inputs import DOMAINS, FITTED_USERS, command, corpus
from benchmarks.recording import record

ACTS = ("inform", "request", "bye", "thankyou", "reqalts", "affirm")
LINES = {
    "Wrong top hypotheses": ["turn_error_rate"],
    "A value is missed when it is first said": ["missed_first"],
    "A value is missed after it was missed the last time": ["missed_again"],
    **{f"Missed: `{act}`": ["miss_rates", act] for act in ACTS},
    **{f"Joint goal accuracy of the `{name}` tracker": ["joint_goal_accuracy", name] for name in ("focus", "bayes")},
}


def wrong_share(dialogues, **options):
    held = dg.simulate(dialogues=dialogues, error_model="speech", **options)
    return np.mean([turn.nbest[0][0] != turn.user for dialogue in held for turn in dialogue.turns if turn.nbest])


def measure(dialogues=2000, calls=None):
    yield "real"
    dev = corpus("dstc2-dev", calls)
    found = {model: command("realism", dev, "--error-model", model)["errors"] for model in ("speech", "dstc2")}
    sides = {"Real": found["speech"]["real"]} | {f"`{model}`": errors["simulated"] for model, errors in found.items()}
    for label, keys in LINES.items():
        yield {"DSTC2 dev": label} | {column: f"{reduce(getitem, keys, side):.3f}" for column, side in sides.items()}

    yield "rates"
    for rate in None, 0.15, 0.3, 0.5:
        row = {"`error_rate`": rate}
        for name in DOMAINS:
            shares = [wrong_share(dialogues, domain=name.lower(), user=user, error_rate=rate) for user in FITTED_USERS]
            row[name] = f"{min(shares):.3f} to {max(shares):.3f}"
        yield row


if __name__ == "__main__":
    record(measure)
