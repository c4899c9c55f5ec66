"""`raw_ppo`, which has no tracker and no summary actions, after imitating the handcrafted policy and from scratch."""

import dialogue_gym as dg
from benchmarks.cells import outcome
from benchmarks.inputs import AGENDA_IDS
from benchmarks.recording import record

RAW = {"algo": "raw_ppo", "observation": "acts", "actions": "full"}


def measure(ids=(*AGENDA_IDS, "TownInfo-Agenda-v0"), steps=None, dialogues=10_000):
    yield "scores"
    for env_id in ids:
        row = {"Id": env_id, "Handcrafted": outcome(dg.evaluate("handcrafted", env_id, dialogues))}
        for column, teacher in {"After imitating it": "handcrafted", "From scratch": None}.items():
            policy = dg.train(env_id, seed=0, steps=steps, warm_start=teacher, **RAW).policy
            row[column] = outcome(dg.evaluate(policy, env_id, dialogues))
        yield row


if __name__ == "__main__":
    record(measure)
