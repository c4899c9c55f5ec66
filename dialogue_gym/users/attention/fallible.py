"""A simulator whose turn has three steps: notice the flaw or not, leave early or not, and reply."""

from abc import abstractmethod

import numpy as np

from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate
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
    style_count = 1  # equally likely ways of replying, of which each caller has one

    @abstractmethod
    def stance(self, minds: Array[Mind], views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The chance to notice each turn's flaw; and that to leave early, by view and turn."""

    @abstractmethod
    def sample_replies(self, minds: Array[Mind], count: int, seed: int) -> Grid[CodedReply]:
        """As `sample`, for a user who stays and sees each turn as its mind does."""

    @abstractmethod
    def reply_chances(self, minds: Array[Mind], replies: Array[CodedReply], with_changes: bool = False) -> Floats:
        """As `probability`, for such a user. `with_changes` also counts which of its values are new."""

    def sample_in_styles(self, minds: Array[Mind], styles: Ints, seed: int) -> Grid[CodedReply]:
        """As `sample_replies`, given the number of the style for each turn and sample."""
        return self.sample_replies(minds, styles.shape[1], seed)

    def chances_by_style(self, minds: Array[Mind], replies: Array[CodedReply]) -> Floats:
        """As `reply_chances`, with a row for each style."""
        return self.reply_chances(minds, replies)[None]

    def sample(self, minds: Array[Mind], count: int, seed: int) -> Grid[CodedReply]:
        """The caller's style and type are drawn from their posterior given the real past."""
        if self.style_count == 1 and not _may_fail(minds):
            return self.sample_replies(minds, count, seed)
        rng, views, turns = np.random.default_rng(seed), both_views(minds), np.arange(len(minds))[:, None]
        notices, leaving = self._by_type(minds, views)
        style, kind = np.divmod(drawn_from(self._posterior(minds, views, notices, leaving), count, rng), len(notices))
        view = (rng.random(kind.shape) < notices[kind, turns]).astype(int)
        leaves = rng.random(kind.shape) < leaving[kind, view, turns]
        replies = allocate(CodedReply, len(minds), count)
        for number, seen in enumerate(views.minds):
            staying = self.sample_in_styles(seen, style, int(rng.integers(2**31)))
            np.copyto(replies, staying, where=(view == number) & ~leaves)
        replies["types"][leaves] = np.where(rng.random(leaves.sum()) < self.callers.thanks, THANKFUL_GOODBYE, GOODBYE)
        return replies

    def probability(self, minds: Array[Mind], replies: Array[CodedReply]) -> Floats:
        """Each style and type of caller counts by how well it explains the dialogue so far."""
        if self.style_count == 1 and not _may_fail(minds):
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
        replying = np.stack([self.chances_by_style(seen, replies) for seen in views.minds], 1)
        goodbyes = goodbye_chances(replies, self.callers.thanks)
        types = list(zip(notices, leaving, strict=True))
        return np.stack([sum(chances_by_view(*each, goodbyes, in_style)) for in_style in replying for each in types])

    def _posterior(self, minds: Array[Mind], views: Views, notices: Floats, leaving: Floats) -> np.ndarray:
        shares = np.tile(self.callers.columns()[0], self.style_count)
        return posterior_by_turn(shares, minds, lambda said: self._chances(views, notices, leaving, said))


def _may_fail(minds: Array[Mind]) -> bool:
    return bool(minds["fallible"].any() or minds["leaves"].any())
