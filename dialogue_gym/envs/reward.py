"""A reward that the caller wrote over NumPy arrays. It replaces the reward alone, and leaves the score as it is."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dialogue_gym.compiled.jit import START, TALK, Array
from dialogue_gym.domains.coded.plain import Codes, PlainTurn, plain_user_acts, slot_flags
from dialogue_gym.envs.truth import REQUESTED, WANTED
from dialogue_gym.own_code import OwnCode
from dialogue_gym.tasks.state import REASONS, SITUATIONS

if TYPE_CHECKING:
    from dialogue_gym.envs.user_side import UserSide


class RewardTurn(PlainTurn):
    """What an own reward is given: both acts, the outcome and the user's state, once the user has replied."""

    def __init__(self, users: "UserSide", codes: Codes, rows: Array, system_acts: Array) -> None:
        super().__init__(users.domain, codes, rows, system_acts)
        self._users, results = users, users.results
        self.reward, self.score = results["reward"][rows], results["score"][rows]
        self.done, self.success = results["done"][rows], results["success"][rows]

    @cached_property
    def number(self) -> Array:
        """How many turns the system has taken since its greeting, this one included."""
        return self._users.verdicts["turns"][self._rows]

    @cached_property
    def start(self) -> Array:
        """Whether this is the first turn of a dialogue to be rewarded."""
        return self.number == 1

    @cached_property
    def user(self) -> Array:
        """What the user really said, by item."""
        return plain_user_acts(self._users.acts, self._rows)

    @cached_property
    def reason(self) -> Array:
        """Why the dialogue has failed, as text; "" where it has not."""
        return np.array(REASONS)[self._users.verdicts["reason"][self._rows]]

    @cached_property
    def situation(self) -> Array:
        """Where the system's act left the user, as text, such as "asked_again" or "wrong_offer"."""
        return np.array(SITUATIONS)[self._users.minds["situation"][self._rows]]

    @cached_property
    def patience(self) -> Array:
        """The points of patience that the user has left."""
        return self._users.verdicts["patience"][self._rows]

    @property
    def goal(self) -> Array:
        """By slot code, the code of the value that the user wants."""
        return self._goals[:, WANTED]

    @property
    def requests(self) -> Array:
        """By slot code, whether the user wants to know it."""
        return self._goals[:, REQUESTED] > 0

    @cached_property
    def told(self) -> Array:
        """By slot code, whether the user has given its value."""
        return slot_flags(self._users.minds["told"][self._rows], self.domain)

    @cached_property
    def answered(self) -> Array:
        """By slot code, whether the user has been given it."""
        return slot_flags(self._users.minds["answered"][self._rows], self.domain)

    @cached_property
    def _goals(self) -> Array:
        return self._users.truth()["true_goal"][self._rows]


class OwnReward:
    """The code returns one number for each dialogue. The greeting is free, so it is not called for that."""

    def __init__(self, given: Callable[..., Any], users: "UserSide") -> None:
        self._users, self._codes = users, Codes(users.domain)
        self._own = OwnCode("reward", given, users.domain, len(users.phase))
        self.name, self.state = self._own.name, (self._own.interrupted, self._own)

    def pay(self, system_acts: Array) -> None:
        """Replace the reward of the rows that have taken a turn."""
        users, own = self._users, self._own
        own.finish(users.phase == START)
        if not len(rows := np.flatnonzero(users.phase == TALK)):
            return
        own.begin(rows, np.False_)
        rewards = own.numbers("rewards", own.code(RewardTurn(users, self._codes, rows, system_acts)), rows.shape)
        if not np.isfinite(rewards).all():
            raise own.mistake(f"must return finite rewards, not {rewards[~np.isfinite(rewards)][0]}")
        users.results["reward"][rows] = rewards
        own.finish(rows)
