"""Train the default policy on MultiWOZ's databases, and play it against a stand-in for ConvLab.

The databases are in the folder multiwoz/db of DIALOGUE_GYM_DATA.
"""

from statistics import fmean

import dialogue_gym as dg
from benchmarks.inputs import SCRATCH, data_file
from benchmarks.policies.convlab_stand_in import StandIn
from benchmarks.recording import record
from dialogue_gym.evaluation.intervals import share_interval

FIRST_GOAL = 10_000  # the adapter was written with the goals before these in view


def measure(seed=100, steps=None, dialogues=1000):
    folder, run = data_file("multiwoz/db"), f"{SCRATCH.name}/multiwoz"
    dg.train(domain=folder, seed=seed, steps=steps, out=run, progress=lambda *_: None)
    user = StandIn(folder)
    yield "success"
    for name, arguments in {"Handcrafted": ("handcrafted", folder), "Default training": (run,)}.items():
        policy = dg.convlab_policy(*arguments)
        successes, _, turns = zip(*(user.play(policy, FIRST_GOAL + k) for k in range(dialogues)), strict=True)
        yield {
            "Policy": name,
            "Strict success": f"{fmean(successes):.3f}",
            "95% interval": "{:.3f} to {:.3f}".format(*share_interval(fmean(successes), dialogues)),
            "User turns": f"{fmean(map(len, turns)) / 2:.1f}",
        }


if __name__ == "__main__":
    record(measure)
