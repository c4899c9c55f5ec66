"""Simulating a corpus, and the measures of Griol et al. (2008) for one."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus import Corpus, write_corpus
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.evaluation.conditions import describe
from dialogue_gym.evaluation.realism.items import system_items, user_items
from dialogue_gym.files import protecting_inputs, user_path
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.policies.policy import Policy

# Policies are trained on simulated corpora, so these begin far past any dialogue that an evaluation reaches.
FIRST_DIALOGUE = 10**12


@protecting_inputs()
def simulate(
    policy: Any = "handcrafted",
    env_id: str | None = None,
    dialogues: int = 1000,
    seed: int = 0,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Corpus:
    """A corpus of dialogues between a policy and a simulated user. `evaluate` never meets the same ones.

    The corpus is held in memory, unless `out` names a file, which is then written as the dialogues are played.
    """
    loaded, chosen = load_policy(policy, env_id, **options)
    name = os.fspath(policy) if isinstance(policy, str | os.PathLike) else type(policy).__name__
    domain, played = chosen.load_domains(), simulated(loaded, chosen, dialogues, seed)
    if out is None:
        return MemoryCorpus(domain, played, f"{domain.name}-simulated-{seed}", origin(name, chosen, seed))
    write_corpus(user_path(out), domain, played, overwrite=overwrite, source=origin(name, chosen, seed))
    return Corpus(user_path(out))


def origin(policy: str, options: Options, seed: int) -> str:
    """The `source` in a simulated corpus's header."""
    return f"simulated with policy {policy}, seed {seed}: {describe(options)}"


def simulated(policy: Policy, options: Options, dialogues: int, seed: int) -> Iterator[Transcript]:
    """The dialogues of a simulated corpus, one at a time."""
    return transcripts(policy, options, dialogues, seed, FIRST_DIALOGUE)


class SimulationMeasures:
    """Two dialogues are the same when all their exchanges hold the same (act type, slot) items."""

    def __init__(self, reference: Iterable[Transcript] | None = None) -> None:
        self._reference = None if reference is None else set(map(_pattern, reference))
        self._patterns: set[int] = set()
        self._shortest: int | None = None
        self.dialogues = self._successes = self._turns = self._contained = 0

    def add(self, transcript: Transcript) -> None:
        """Count one more dialogue."""
        self.dialogues += 1
        if transcript.outcome and transcript.outcome.success:
            turns, pattern = len(transcript.turns) - 1, _pattern(transcript)
            self._successes += 1
            self._turns += turns
            self._shortest = turns if self._shortest is None else min(turns, self._shortest)
            self._contained += pattern in (self._reference or ())
            self._patterns.add(pattern)

    def to_dict(self) -> dict[str, Any]:
        """All five are of the successful dialogues: number, mean turns, distinct, fewest turns, in the reference."""
        return {
            "dialogues": self.dialogues,
            "SD": self._successes,
            "NT": self._turns / self._successes if self._successes else None,
            "DD": len(self._patterns),
            "TS": self._shortest,
            "CD": None if self._reference is None else self._contained,
        }


def _pattern(transcript: Transcript) -> int:
    """A closing system turn is left out: real systems answer a goodbye, and simulated dialogues end on it."""
    exchanges = ((turn.system.items, turn.user.items) for turn in transcript.turns if turn.user is not None)
    return hash(tuple((system_items(system), user_items(user)) for system, user in exchanges))
