"""Recorded dialogues in the form that the system side listens to."""

from collections.abc import Iterator

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.calendar import first_day
from dialogue_gym.domains.coded.codec import Codec, store, store_nbest


class Exchanges:
    """System acts and n-best lists, laid out so that step t holds turn t of each dialogue that is so long.

    Row r of a step is `transcripts[r]`, which was number `order[r]` of those given: the longest come first.
    With `truth`, a turn that has no list is heard right, for sure.
    """

    def __init__(self, codec: Codec, transcripts: list[Transcript], n_best: int, truth: bool = False) -> None:
        lengths = np.array([len(transcript.turns) for transcript in transcripts])
        self.order = np.argsort(-lengths, kind="stable")
        self.transcripts = [transcripts[number] for number in self.order]
        self.bounds = np.cumsum([0, *(np.count_nonzero(lengths > step) for step in range(lengths.max()))])
        self.acts, self.nbest = allocate(SystemAct, self.bounds[-1]), allocate(UserAct, self.bounds[-1], n_best)
        for row, transcript in enumerate(self.transcripts):
            start = first_day(transcript)
            for at, turn in zip(self.bounds[: len(transcript.turns)] + row, transcript.turns, strict=True):
                heard = [(turn.user, 1.0)] if truth and not turn.nbest and turn.user is not None else turn.nbest
                store(codec.encode(turn.system, False, start), self.acts[at])
                store_nbest(codec.encode_nbest(heard, start), self.nbest[at])

    def steps(self) -> Iterator[slice]:
        """For each turn number, the slice of `acts` and `nbest` that holds it."""
        return map(slice, self.bounds[:-1].tolist(), self.bounds[1:].tolist())
