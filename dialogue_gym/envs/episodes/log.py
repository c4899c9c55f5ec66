"""Keeping dialogues as integers, and decoding them when someone asks."""

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.coded import SystemAct, UserAct, copy_items
from dialogue_gym.acts.transcript import Goal, Outcome, Transcript, Turn
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.jit import SKIP, START, TALK, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, allocate
from dialogue_gym.domains.coded.calendar import decode_calendar
from dialogue_gym.envs.user_side import UserSide
from dialogue_gym.errors import NotRunning
from dialogue_gym.tasks.conduct import LAPSES, NO_LAPSE
from dialogue_gym.tasks.desk import bookings_in
from dialogue_gym.tasks.prices import SCORINGS
from dialogue_gym.tasks.state import Verdict
from dialogue_gym.tasks.task import decode_goal, decode_outcome


class NoTranscript(NotRunning, AttributeError):
    """There is no transcript to give, so `hasattr` says no instead of raising."""


class TurnLog(ABC):
    """The current dialogue of each row."""

    def __init__(self, users: Any) -> None:
        """`users` is the user side, for one domain or for several."""
        size, n_best = users.channel.nbest.shape
        self._users = users
        self._system = allocate(SystemAct, size, users.domain.max_turns + 1)
        self._user = allocate(UserAct, size, users.domain.max_turns + 1, 1 + n_best)  # the truth, then the list
        self._lapses = np.zeros((size, users.domain.max_turns + 1), np.int8)
        self._by_turn: list[np.ndarray] = [self._system, self._user, self._lapses]  # all that a saved state needs
        self._first = np.zeros(size, np.int64)  # the first turn kept: later than 0 only for a state saved with no log
        self._words = None
        if hasattr(recogniser := users.channel.recogniser, "word_lists"):
            from dialogue_gym.envs.episodes.word_log import WordLog

            self._words = WordLog(recogniser, users.domain.max_turns + 1)
            self._by_turn.append(self._words.kept)

    @property
    @abstractmethod
    def note(self) -> Step:
        """Keep the exchange that has just taken place."""

    @abstractmethod
    def transcript(self, row: int) -> Transcript:
        """The row's dialogue as plain objects."""

    @abstractmethod
    def goal(self, row: int, first: bool = False) -> Goal:
        """What the row's user wants now, or wanted at first."""

    def outcome(self, row: int) -> Outcome | None:
        """None until the row's dialogue ends."""
        return decode_outcome(self._users.verdicts[row], self._users.results[row], self._users.scoring)

    def save(self) -> tuple[Ints, ...]:
        """Copies of the turns so far, by row."""
        turns = max(self._users.verdicts["turns"].tolist()) + 1
        return self._first.copy(), *(_as_bytes(array)[:, :turns].copy() for array in self._by_turn)

    def restore(self, saved: tuple[Ints, ...], rows: Any) -> None:
        """The inverse, once the dialogues are restored. With nothing saved, a transcript begins at the present turn."""
        if saved:
            self._first[rows] = saved[0]
            for array, turns in zip(self._by_turn, saved[1:], strict=True):
                _as_bytes(array)[rows, : turns.shape[1]] = turns
        else:
            self._users.phase.fill(SKIP)
            self._users.phase[rows], self._first[rows] = TALK, self._users.verdicts["turns"][rows]
            self.note()

    @cached_property
    def _note_acts(self) -> Step:
        users = self._users
        acts = users.system_acts, users.acts, users.channel.nbest
        note = bind(_note, users.phase, users.verdicts, *acts, self._first, self._system, self._user, self._lapses)
        return Chain(note, self._note_words) if self._words else note

    def _note_words(self) -> None:
        assert self._words
        self._words.note(self._users.phase, self._users.verdicts["turns"])

    def _logged(self, row: int) -> tuple[int, slice]:
        return row, slice(self._first[row], self._users.verdicts["turns"][row] + 1)

    def _turns(self, row: int, acts: list[Act], start: int = 0) -> list[Turn]:
        """Given the system's acts."""
        users, logged = self._users, self._logged(row)
        codec, user = users.codec, self._user[logged]
        kept = user["score"] > 0
        kept[:, 0] = True
        said = iter(zip(codec.decode_all(user[kept], True, start), user["score"][kept].tolist(), strict=True))
        charged = SCORINGS[users.scoring].lapse > 0
        lapses = [LAPSES[code] if charged and code != NO_LAPSE else None for code in self._lapses[logged].tolist()]
        turns = [
            Turn(act, next(said)[0], list(islice(said, count - 1)), lapse=lapse)
            for act, count, lapse in zip(acts, kept.sum(1).tolist(), lapses, strict=True)
        ]
        if users.verdicts["system_ended"][row]:
            turns[-1] = Turn(turns[-1].system, lapse=lapses[-1])
        return self._words.with_words(turns, row, self._first[row]) if self._words else turns


class Log(TurnLog):
    """For one domain."""

    def __init__(self, users: UserSide) -> None:
        super().__init__(users)
        self._users: UserSide = users

    @cached_property
    def note(self) -> Step:
        return self._note_acts

    def transcript(self, row: int) -> Transcript:
        users, codec = self._users, self._users.codec
        start = int(users.calendars["start"][row])
        turns = self._turns(row, codec.decode_all(self._system[self._logged(row)], False, start), start)
        return Transcript(
            turns,
            self.goal(row),
            self.goal(row, first=True),
            self.outcome(row),
            decode_calendar(start, users.calendars["free"][row]) if start else None,
            bookings=bookings_in(codec, users.calendars[row : row + 1], turns)
            if users.domain.booking.details
            else None,
        )

    def goal(self, row: int, first: bool = False) -> Goal:
        users = self._users
        return decode_goal(users.codec, users.minds[row]["goal"], int(users.calendars["start"][row]), first)


def _as_bytes(array: np.ndarray) -> Ints:
    """NumPy copies records field by field, and bytes at once."""
    return array.reshape(*array.shape[:2], -1).view(np.uint8)


@stage
def _note(
    phase: Ints,
    verdicts: Array[Verdict],
    system_acts: Array[SystemAct],
    user_acts: Array[UserAct],
    nbest: Grid[UserAct],
    first: Ints,
    system: Grid[SystemAct],
    user: Array[Grid[UserAct]],
    lapses: np.ndarray,
) -> None:
    """Keep this turn's acts and n-best list, from which a transcript can be made later."""
    for row in range(len(phase)):
        if phase[row] == START:
            first[row] = 0
        if phase[row] != SKIP:
            turn = verdicts[row].turns
            lapses[row, turn] = verdicts[row].conduct.lapse
            copy_items(system_acts[row], system[row, turn])
            copy_items(user_acts[row], user[row, turn, 0])
            for rank in range(nbest.shape[1]):
                copy_items(nbest[row, rank], user[row, turn, 1 + rank])
                user[row, turn, 1 + rank].score = nbest[row, rank].score
