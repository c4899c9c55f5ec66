"""A reward that the caller wrote over NumPy arrays. It replaces the reward alone, and leaves the score as it is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.compiled.records import Array, Bools, Floats, Ints
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.domains.coded.plain import Codes, PlainTurn, plain_user_acts, slot_flags
from dialogue_gym.domains.domain import Domain
from dialogue_gym.envs.truth import REQUESTED, WANTED, truth
from dialogue_gym.own_code import OwnCode
from dialogue_gym.tasks.conduct import LAPSES, NO_LAPSE
from dialogue_gym.tasks.state import REASONS, SITUATIONS, Mind, TurnResult, Verdict


@dataclass(frozen=True)
class UserState:
    """The arrays of the user side that a reward can read."""

    db: Database
    phase: Ints
    acts: Array[UserAct]
    minds: Array[Mind]
    verdicts: Array[Verdict]
    results: Array[TurnResult]


class RewardTurn(PlainTurn):
    """What an own reward is given: both acts, the outcome and the user's state, once the user has replied."""

    def __init__(
        self, domain: Domain, users: UserState, codes: Codes, rows: Ints, system_acts: Array[SystemAct]
    ) -> None:
        super().__init__(domain, codes, rows, system_acts)
        self._users, results = users, users.results
        self.reward, self.score = results["reward"][rows], results["score"][rows]
        self.done, self.success = results["done"][rows], results["success"][rows]

    @cached_property
    def number(self) -> Ints:
        """How many turns the system has taken since its greeting, this one included."""
        return self._users.verdicts["turns"][self._rows]

    @cached_property
    def start(self) -> Bools:
        """Whether this is the first turn of a dialogue to be rewarded."""
        return self.number == 1

    @cached_property
    def classic_score(self) -> Floats:
        """So far: the score without its charges."""
        users, rows = self._users, self._rows
        return np.rint(users.results["score"][rows] + users.verdicts["charges"][rows])

    @cached_property
    def lapse(self) -> np.ndarray:
        """The lapse that this turn was, as text, such as "repeat"; "" where it was none."""
        codes = self._users.verdicts["conduct"]["lapse"][self._rows]
        return np.where(codes == NO_LAPSE, "", np.array(LAPSES)[codes])

    @cached_property
    def user(self) -> Ints:
        """What the user really said, by item."""
        return plain_user_acts(self._users.acts, self._rows)

    @cached_property
    def reason(self) -> np.ndarray:
        """Why the dialogue has failed, as text; "" where it has not."""
        return np.array(REASONS)[self._users.verdicts["reason"][self._rows]]

    @cached_property
    def situation(self) -> np.ndarray:
        """Where the system's act left the user, as text, such as "asked_again" or "wrong_offer"."""
        return np.array(SITUATIONS)[self._users.minds["situation"][self._rows]]

    @cached_property
    def patience(self) -> Ints:
        """The points of patience that the user has left."""
        return self._users.verdicts["patience"][self._rows]

    @property
    def goal(self) -> Ints:
        """By slot code, the code of the value that the user wants."""
        return self._goals[:, WANTED]

    @property
    def requests(self) -> Bools:
        """By slot code, whether the user wants to know it."""
        return self._goals[:, REQUESTED] > 0

    @cached_property
    def told(self) -> Bools:
        """By slot code, whether the user has given its value."""
        return slot_flags(self._users.minds["told"][self._rows], self.domain)

    @cached_property
    def answered(self) -> Bools:
        """By slot code, whether the user has been given it."""
        return slot_flags(self._users.minds["answered"][self._rows], self.domain)

    @cached_property
    def _goals(self) -> Ints:
        return truth(self._users.db, self._users.minds, self._users.acts)["true_goal"][self._rows]


class OwnReward:
    """The code returns one number for each dialogue. The greeting is free, so it is not called for that."""

    def __init__(self, given: Callable[..., Any], domain: Domain, users: UserState) -> None:
        self._domain, self._users, self._codes = domain, users, Codes(domain)
        self._own = OwnCode("reward", given, domain, len(users.phase))
        self.name, self.state = self._own.name, (self._own.interrupted, self._own)

    def pay(self, system_acts: Array[SystemAct]) -> None:
        """Replace the reward of the rows that have taken a turn."""
        users, own = self._users, self._own
        own.finish(users.phase == START)
        if not len(rows := np.flatnonzero(users.phase == TALK)):
            return
        own.begin(rows, np.False_)
        turn = RewardTurn(self._domain, users, self._codes, rows, system_acts)
        rewards = own.numbers("rewards", own.code(turn), rows.shape)
        if not np.isfinite(rewards).all():
            raise own.mistake(f"must return finite rewards, not {rewards[~np.isfinite(rewards)][0]}")
        users.results["reward"][rows] = rewards
        own.finish(rows)
