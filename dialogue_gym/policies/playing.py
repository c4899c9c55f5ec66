"""Playing the dialogues of an evaluation."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from dialogue_gym.acts.transcript import Goal, Transcript
from dialogue_gym.compiled.jit import SKIP, TALK
from dialogue_gym.compiled.records import Array
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import whole_number
from dialogue_gym.policies.policy import Policy
from dialogue_gym.tasks.goals.given import GivenGoal

_BATCH = 1024
_LOGGED_TURNS = 8192  # in memory at once


def play(
    policy: Policy,
    options: Options,
    dialogues: int,
    seed: int,
    *,
    first: int = 0,
    logged: bool = False,
    watch: Callable[[Dialogues, np.ndarray], None] | None = None,
    goals: Sequence[Goal] | None = None,
) -> Iterator[tuple[Dialogues, int]]:
    """Yield batches of finished dialogues, each with the number of its rows that count. The batch is then reused.

    `watch(batch, actions)` is called before each turn, with `batch.phase` marking the rows that take it.
    With `goals`, the dialogues take them in turn, going round as often as needed.
    """
    count = whole_number("dialogues", dialogues, 1)
    most = max(1, _LOGGED_TURNS // options.load_domains().max_turns) if logged else _BATCH
    batch = Dialogues(options, min(count, most), logged)
    given = None if goals is None else batch.users.encode_goals(goals)
    for done in range(0, count, batch.size):
        used = min(batch.size, count - done)
        chosen = None if given is None else given[np.arange(done, done + batch.size) % len(given)]
        play_batch(policy, batch, seed, first + done, used, watch, chosen)
        yield batch, used


def play_batch(
    policy: Policy,
    batch: Dialogues,
    seed: int,
    first: int,
    used: int | None = None,
    watch: Callable[[Dialogues, np.ndarray], None] | None = None,
    goals: Array[GivenGoal] | None = None,
) -> None:
    """Play the evaluation's dialogues from number `first` on, to their end, in all rows or the first `used`."""
    batch.seeds.evaluate(seed, first)
    batch.start(goals=goals)
    policy.start(batch.system, batch.seeds.dialogue)
    batch.phase[:], batch.phase[:used] = SKIP, TALK
    while batch.phase.any():
        actions = policy.act(batch.system)
        if watch:
            watch(batch, actions)
        batch.turn(actions)
        np.putmask(batch.phase, batch.results["done"], SKIP)


def transcripts(
    policy: Policy, options: Options, dialogues: int, seed: int, first: int = 0, goals: Sequence[Goal] | None = None
) -> Iterator[Transcript]:
    """The same dialogues, decoded."""
    number = first
    for batch, used in play(policy, options, dialogues, seed, first=first, logged=True, goals=goals):
        assert batch.log
        for row in range(used):
            transcript = batch.log.transcript(row)
            transcript.id, number = f"{seed}-{number}", number + 1
            yield transcript
