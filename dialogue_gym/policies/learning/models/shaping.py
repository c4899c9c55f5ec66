"""Rewards for training that read the user's side of a batch. No policy sees that side, and no score includes them."""

from typing import Any, cast

import numpy as np

from dialogue_gym.acts.transcript import SUCCESS_BONUS
from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.envs.several.users import RoutedUsers
from dialogue_gym.envs.user_side import Callers
from dialogue_gym.policies.learning.settings import TrainingSettings
from dialogue_gym.system.routing.side import RoutedSystem
from dialogue_gym.system.side import SystemSide

_HARMLESS = 0.5  # about the chance that one misunderstood constraint does not spoil the dialogue
_LOST_DOMAIN = 4  # a system in the wrong domain counts as having misunderstood so many
_SETTLED = 0.75  # about the share of what is at stake that a further domain leaves
_USUAL_STAKE = 40  # what failing costs with one domain, of which `goal_shaping` is a share


def prepaid_rewards(batch: Dialogues) -> Floats:
    """The last turn's rewards, as if under `forfeit` all `max_turns` were paid at the start and success won some back.

    That adds `max_turns` to every dialogue. An untrained learner would otherwise see only that ending hurts, and stall.
    """
    results = batch.results
    if batch.options.reward != "forfeit":
        return results["reward"]
    return results["reward"] + 1 + results["done"] * (batch.domain.max_turns - batch.users.verdicts["turns"])


class Shaping:
    """Call `before` ahead of each turn, and `after` once it is played, before any dialogue starts again."""

    def __init__(self, batch: Dialogues, settings: TrainingSettings) -> None:
        self._batch, self._settings = batch, settings

    def before(self) -> None:
        """Note where each dialogue stands."""
        self._earlier = self._potential()

    def after(self) -> Floats:
        """What to add to each reward."""
        batch, settings = self._batch, self._settings
        later = np.where(batch.results["done"], 0, settings.gamma * self._potential())
        forfeits = batch.results["done"] & ~batch.results["success"] & (batch.options.reward == "forfeit")
        forfeited = forfeits * (batch.domain.max_turns - batch.users.verdicts["turns"])
        return later - self._earlier + settings.forfeit_refund * forfeited

    def _potential(self) -> Floats | float:
        """Its changes over a dialogue add up to a sum that no action affects, so the best policy stays the same."""
        batch, settings = self._batch, self._settings
        if batch.routed:
            return self._over_domains(batch.routed) if settings.goal_shaping else 0.0
        potential: Floats | float = 0.0
        if settings.patience_shaping:
            spent = 1 - batch.users.verdicts["patience"] / batch.domain.patience.points
            potential -= settings.patience_shaping * spent**2
        if settings.goal_shaping and not batch.domain.traits.has_calendar:  # there, any free half day will do
            potential -= settings.goal_shaping * (
                1 - _HARMLESS ** _misunderstood(batch.users, batch.system, slice(None))
            )
        return potential

    def _over_domains(self, users: RoutedUsers) -> Floats:
        """A rough forecast of the return, from what the policy cannot see: the goal's size, and how it is going.

        Success needs every domain, so one that has failed has lost the dialogue already.
        """
        batch, settings, journeys = self._batch, self._settings, users.journeys
        system, wrong = cast(RoutedSystem, batch.system), np.zeros(batch.size)
        for number, lanes in enumerate(zip(users.lanes, system.lanes, strict=True)):
            rows = np.flatnonzero(journeys["lane"] == number)
            wrong[rows] = np.where(system.focus[rows] == number, _misunderstood(*lanes, rows), _LOST_DOMAIN)
        forfeit = (batch.options.reward == "forfeit") * (batch.domain.max_turns - users.verdicts["turns"])
        loss = settings.failure_penalty + (1 - settings.forfeit_refund) * forfeit
        to_come = batch.goal_sizes() - np.bitwise_count(journeys["closed"] | 1 << journeys["lane"].astype(np.int64))
        chance = (journeys["closed"] == journeys["succeeded"]) * _SETTLED**to_come
        chance *= 1 - settings.goal_shaping / _USUAL_STAKE * (1 - _HARMLESS**wrong)
        return chance * (SUCCESS_BONUS * batch.goal_sizes() + loss) - loss


def _misunderstood(users: Callers, system: SystemSide, rows: Any) -> Ints:
    """How many of the goal's constraints the system's search lacks or has wrong."""
    goal, search, slots = users.minds["goal"]["wanted"], system.systems["wanted"], len(users.domain.slots)
    unequal = (goal["value"][rows, :slots] != search["value"][rows, :slots]) @ (1 << np.arange(slots))
    return np.bitwise_count((goal["slots"][rows] & (~search["slots"][rows] | unequal)).view(np.uint64))
