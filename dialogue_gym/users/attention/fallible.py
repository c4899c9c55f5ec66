"""A simulator whose turn has three steps: notice the flaw or not, leave early or not, and reply."""

from abc import abstractmethod

import numpy as np

from dialogue_gym.compiled.records import Array, Floats, Grid, allocate
from dialogue_gym.tasks.state import STAYING, CodedReply, Mind
from dialogue_gym.users.attention.callers import Callers, tilted
from dialogue_gym.users.attention.views import (
    GOODBYE,
    THANKFUL_GOODBYE,
    Views,
    both_views,
    chances_by_view,
    goodbye_chances,
)
from dialogue_gym.users.simulator import Simulator, drawn_from, posterior_by_turn


class FallibleSimulator(Simulator):
    """Sums a subclass's chances over what a replayed caller may have noticed, and over its type."""

    callers: Callers

    @abstractmethod
    def stance(self, minds: Array[Mind], views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The chance to notice each turn's flaw; and that to leave early, by view and turn."""

    @abstractmethod
    def sample_replies(self, minds: Array[Mind], count: int, seed: int) -> Grid[CodedReply]:
        """As `sample`, for a user who stays and sees each turn as its mind does."""

    @abstractmethod
    def reply_chances(self, minds: Array[Mind], replies: Array[CodedReply], with_changes: bool = False) -> Floats:
        """As `probability`, for such a user. `with_changes` also counts which of its values are new."""

    def sample(self, minds: Array[Mind], count: int, seed: int) -> Grid[CodedReply]:
        """The caller's type is drawn from its posterior given the real past."""
        if not _may_fail(minds):
            return self.sample_replies(minds, count, seed)
        rng, views, turns = np.random.default_rng(seed), both_views(minds), np.arange(len(minds))[:, None]
        notices, leaving = self._by_type(minds, views)
        kind = drawn_from(self._posterior(minds, views, notices, leaving), count, rng)
        view = (rng.random(kind.shape) < notices[kind, turns]).astype(int)
        leaves = rng.random(kind.shape) < leaving[kind, view, turns]
        replies = allocate(CodedReply, len(minds), count)
        for number, seen in enumerate(views.minds):
            staying = self.sample_replies(seen, count, int(rng.integers(2**31)))
            np.copyto(replies, staying, where=(view == number) & ~leaves)
        replies["types"][leaves] = np.where(rng.random(leaves.sum()) < self.callers.thanks, THANKFUL_GOODBYE, GOODBYE)
        return replies

    def probability(self, minds: Array[Mind], replies: Array[CodedReply]) -> Floats:
        """Each type of caller counts by how well it explains the dialogue so far."""
        if not _may_fail(minds):
            return self.reply_chances(minds, replies)
        views = both_views(minds)
        by_type = self._by_type(minds, views)
        return (self._posterior(minds, views, *by_type) * self._chances(views, *by_type, replies)).sum(0)

    def _by_type(self, minds: Array[Mind], views: Views) -> tuple[np.ndarray, np.ndarray]:
        notices, leaving = self.stance(minds, views)
        _, noticing, leaves = self.callers.columns()
        leaving = np.where(views.plights["standing"] == STAYING, 0, leaving)
        return tilted(notices, noticing[:, None]), tilted(leaving, leaves[:, None, None])

    def _chances(self, views: Views, notices: Floats, leaving: Floats, replies: Array[CodedReply]) -> np.ndarray:
        replying = np.stack([self.reply_chances(seen, replies) for seen in views.minds])
        goodbyes = goodbye_chances(replies, self.callers.thanks)
        return np.stack(
            [sum(chances_by_view(*each, goodbyes, replying)) for each in zip(notices, leaving, strict=True)]
        )

    def _posterior(self, minds: Array[Mind], views: Views, notices: Floats, leaving: Floats) -> np.ndarray:
        return posterior_by_turn(
            self.callers.columns()[0], minds, lambda said: self._chances(views, notices, leaving, said)
        )


def _may_fail(minds: Array[Mind]) -> bool:
    return bool(minds["fallible"].any() or minds["leaves"].any())
