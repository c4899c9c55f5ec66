"""Counting the lapses and the unasked facts of a transcript, with the kernels that count them in an environment."""

from collections.abc import Sequence

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.acts.digest import Digest, digest
from dialogue_gym.acts.kinds import Hash
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Array, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar, fill_all_dates, first_day
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.coded.database import Database, encode_domain
from dialogue_gym.domains.domain import Domain
from dialogue_gym.tasks.conduct import LAPSES, NO_LAPSE, Conduct, judge_turn, note_reply, open_conduct


class ConductCounter:
    """Reads the transcripts of one domain."""

    def __init__(self, domain: Domain) -> None:
        self._db, self._codec = encode_domain(domain), Codec(domain, strict=False)

    def count(self, transcript: Transcript, numbers: Sequence[int] = ()) -> tuple[Conduct, list[str | None]]:
        """The tallies at the end of the dialogue, and the name of each turn's lapse.

        `numbers` are the turns' places in a longer dialogue. After a gap, the turn before is no longer the last.
        """
        size, start = len(transcript.turns), first_day(transcript)
        system, user, calendar = allocate(SystemAct, size), allocate(UserAct, size), allocate(CodedCalendar, 1)
        for at, turn in enumerate(transcript.turns):
            store(self._codec.encode(turn.system, False, start), system[at])
            store(self._codec.encode(turn.user, True, start) if turn.user else (), user[at])
        if start:
            calendar["start"] = start
            fill_all_dates(calendar)
        conduct, lapses = allocate(Conduct, 1), np.zeros(size, np.int64)
        _count(
            self._db,
            calendar,
            allocate(Digest, 1),
            system,
            user,
            np.array(numbers or range(size), np.int64),
            conduct,
            lapses,
        )
        return conduct[0], [None if lapse == NO_LAPSE else LAPSES[lapse] for lapse in lapses.tolist()]


@stage
def _count(
    db: Database,
    calendar: Array[CodedCalendar],
    said: Array[Digest],
    system: Array[SystemAct],
    user: Array[UserAct],
    numbers: np.ndarray,
    conduct: Array[Conduct],
    lapses: np.ndarray,
) -> None:
    for turn in range(len(system)):
        digest(system[turn], turn > 0, said[0])
        if turn == 0:
            open_conduct(system[turn], conduct[0])
        else:
            if numbers[turn] > numbers[turn - 1] + 1:
                conduct[0].last_act, conduct[0].just_named = Hash(0), False
            judge_turn(db, calendar[0], system[turn], said[0], conduct[0])
        lapses[turn] = conduct[0].lapse
        note_reply(db, said[0], user[turn], conduct[0])
