"""Sending the true acts of recorded dialogues through an error model."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from dialogue_gym.acts.coded import MAX_HYPOTHESES, SystemAct, UserAct
from dialogue_gym.channel.channel import Channel
from dialogue_gym.channel.model import ErrorModelSource
from dialogue_gym.channel.samples import Sample, Samples
from dialogue_gym.channel.turns import ErrorRate
from dialogue_gym.compiled.jit import SKIP, START, TALK
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.codec import store

_BATCH = 256


def replay(
    samples: Samples, error_model: ErrorModelSource, error_rate: ErrorRate = None, rounds: int = 1, seed: int = 0
) -> Iterator[list[Sample]]:
    """Each dialogue in order, `rounds` times over, with simulated lists in the place of the real ones."""
    channel = Channel(samples.domain, error_model, error_rate, MAX_HYPOTHESES, _BATCH)
    system_acts, user_acts = allocate(SystemAct, _BATCH), allocate(UserAct, _BATCH)
    phase, seeds = np.zeros(_BATCH, np.int8), np.zeros(_BATCH, np.uint64)
    hear = channel.hearer(phase, seeds, system_acts, user_acts)
    waiting = (dialogue for _ in range(rounds) for dialogue in samples.dialogues)
    generator = np.random.default_rng(seed)
    while batch := list(islice(waiting, _BATCH)):
        seeds[:] = generator.integers(2**63, size=_BATCH, dtype=np.uint64)
        heard: list[list[Sample]] = [[] for _ in batch]
        for step in range(max(map(len, batch))):
            turns = {row: dialogue[step] for row, dialogue in enumerate(batch) if step < len(dialogue)}
            for row, turn in turns.items():
                store(turn.system, system_acts[row])
                store(turn.truth, user_acts[row])
            phase[:] = SKIP
            phase[list(turns)] = TALK if step else START
            hear()
            items, counts, scores = (channel.nbest[field] for field in ("items", "count", "score"))
            for row, turn in turns.items():
                listed = tuple(filter(None, scores[row].tolist()))
                sizes = enumerate(counts[row, : len(listed)].tolist())
                acts = tuple(tuple(items[row, rank, :size].tolist()) for rank, size in sizes)
                heard[row].append(turn._replace(acts=acts, scores=listed))
        yield from heard
