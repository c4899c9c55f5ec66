"""The error model's cost, and the error rates that runs really have: python benchmarks/error_model.py"""

import time

import numpy as np
from timing import cartpole_step_seconds, least_seconds

import dialogue_gym as dg
from dialogue_gym.acts.coded import SYSTEM_ACT, USER_ACT
from dialogue_gym.channel.channel import Channel
from dialogue_gym.cli.output import print_table
from dialogue_gym.compiled.jit import START, TALK, allocate
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.domain import Domain, Slot

SIZE = 1024
ACTS = ["inform(s0=1)", "inform(s1=2)", "inform(s0=1,s2=dontcare)", "negate(s3=0)", "affirm()", "null()"]
ACTS += ["request(s4)", "request(s4,s5)", "thankyou()|bye()"]


def turn_time(model, n_best, values):
    slots = [Slot(f"s{n}", tuple(map(str, range(values))), constraint=True, requestable=True) for n in range(8)]
    domain = Domain("benchmark", "search", (Slot("name"), *slots), np.empty((0, 9), np.int32))
    codec, acts = Codec(domain), allocate(USER_ACT, SIZE)
    for text, act in zip(np.random.default_rng(0).choice(ACTS, SIZE).tolist(), acts, strict=True):
        store(codec.encode(text, True), act)
    channel = Channel(domain, model, 0.15, n_best, SIZE)
    asked = allocate(SYSTEM_ACT, SIZE)
    seeds, talk = np.arange(SIZE, dtype=np.uint64), np.full(SIZE, TALK, np.int8)
    channel.hearer(np.full(SIZE, START, np.int8), seeds, asked, acts)()
    hear = channel.hearer(talk, seeds, asked, acts)
    return least_seconds(lambda: [hear() for _ in range(20)], rounds=30) / (20 * SIZE)


def set_up_time(values):
    letters = np.random.default_rng(0).choice(list("aabdeeiklmnooprstu"), (values, 12))
    slot = Slot("word", tuple(map("".join, letters)), constraint=True)
    domain = Domain("benchmark", "search", (Slot("name"), slot), np.empty((0, 2), np.int32))
    start = time.process_time()
    Channel(domain, "speech", None, 3, 1)
    return time.process_time() - start


def wrong_share(domain, user, error_rate):
    options = {"domain": domain, "user": user, "error_model": "speech", "error_rate": error_rate}
    turns = [turn for dialogue in dg.simulate(dialogues=2000, **options) for turn in dialogue.turns if turn.nbest]
    return np.mean([turn.nbest[0][0] != turn.user for turn in turns])


def main():
    step = cartpole_step_seconds()
    rows = []
    cases = [(model, n_best, 10) for model in ("speech", "dstc2") for n_best in (1, 3, 10)]
    for model, n_best, values in [
        *cases,
        ("speech", 3, 10_000),
        ("dstc2", 3, 10_000),
        ("handcrafted", 3, 10),
        ("griol", 3, 10),
    ]:
        seconds = turn_time(model, n_best, values)
        rows.append([model, str(n_best), str(values), f"{seconds * 1e9:.0f}", f"{step / seconds:.0f}"])
    print_table(["model", "n_best", "values", "ns", "turns per CartPole step"], rows)
    for values in (1000, 10_000):
        print(f"speech: {set_up_time(values):.2f} s to set up a slot of {values} values")
    for error_rate in (None, 0.15, 0.3, 0.5):
        for domain in ("towninfo", "appointment", "railway"):
            shares = [wrong_share(domain, user, error_rate) for user in ("agenda", "bn", "mlp")]
            print(f"speech, {domain}, error_rate={error_rate}: {min(shares):.3f} to {max(shares):.3f} wrong")


if __name__ == "__main__":
    main()
