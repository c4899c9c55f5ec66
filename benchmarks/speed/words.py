"""The speed of the word-level error model and of typed text."""

from datetime import date
from functools import partial

import gymnasium as gym
import numpy as np

import dialogue_gym as dg
from benchmarks.inputs import DOMAINS, domain_named
from benchmarks.recording import record
from benchmarks.speed.timing import cpu_seconds, least_seconds, over_cartpole, random_actions, single_steps
from dialogue_gym.domains.domain import Slot
from dialogue_gym.envs.configuration.registration import GENERAL_ID

SIZE, STEPS = 1024, 20
SENTENCES = ["a cheap thai place in the centre please", "what is their phone number?", "is there anything else"]


def batch(domain):
    envs = gym.make_vec(GENERAL_ID, SIZE, domain=domain, error_model="words", error_rate=None)
    envs.reset(seed=0)
    actions = random_actions(envs.single_action_space, STEPS, SIZE)
    return over_cartpole(lambda: len([envs.step(action) for action in actions]) * SIZE)


def single(domain):
    env = gym.make(GENERAL_ID, domain=domain, error_model="words", error_rate=None)
    return over_cartpole(single_steps(env, 300))


def table(rows, values):
    """A domain of made-up words, with three slots of so many values each."""
    rng = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]

    def words(count):
        return tuple(dict.fromkeys("".join(parts) for parts in rng.choice(syllables, (2 * count, 4)).tolist()))[:count]

    names = tuple(f"{first} {second}" for first, second in zip(words(rows), words(rows), strict=True))
    slots = [Slot("name", names), *(Slot(name, words(values), True, True) for name in ("maker", "town", "finish"))]
    cells = np.column_stack([np.arange(rows), rng.integers(values, size=(rows, 3))]).astype(np.int32)
    return dg.Domain("table", "search", tuple(slots), cells)


def typed(domain):
    """The first sentence of a manager, which builds its decoder, and a later one."""
    manager = dg.DialogueManager("handcrafted", domain)
    manager.start(dg.Calendar(date(2027, 1, 4), ()) if manager.domain.traits.has_calendar else None)
    first = cpu_seconds(partial(manager.understand, "hello"))
    return first, least_seconds(lambda: [manager.understand(text) for text in SENTENCES], 20) / len(SENTENCES)


def measure(domains=DOMAINS, table_rows=(10_000, 100_000)):
    batch("towninfo"), typed("towninfo")  # compiles, and loads the model
    named = {name: domain_named(name) for name in domains}
    named |= {f"{rows:,} rows, {rows // 10:,} values a slot": table(rows, rows // 10) for rows in table_rows}
    yield "words"
    for name, domain in named.items():
        making = cpu_seconds(partial(gym.make, GENERAL_ID, domain=domain, error_model="words"))
        first, later = typed(domain)
        yield {
            "Domain": name,
            "Batch of 1,024": f"{batch(domain):.2f}x",
            "Single": f"{single(domain):.2f}x",
            "Making an environment": f"{making:.2f} s",
            "A manager's first text": f"{first:.2f} s",
            "A later text": f"{later * 1e3:.2f} ms",
        }


if __name__ == "__main__":
    record(measure)
