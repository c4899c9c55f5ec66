"""The agenda user with a style of its own in each dialogue."""

import numpy as np

from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints
from dialogue_gym.domains.domain import Domain
from dialogue_gym.tasks.state import CodedReply, Mind
from dialogue_gym.users.agenda.habits import CHECKING, STYLES, habit_tables
from dialogue_gym.users.agenda.paths import find_paths
from dialogue_gym.users.agenda.profile import Profile
from dialogue_gym.users.agenda.user import AgendaUser


class StyledUser(AgendaUser):
    """It notices and leaves as the profile says, and its habits change only what it replies."""

    def __init__(self, profile: Profile, domain: Domain, size: int) -> None:
        super().__init__(profile, domain, size)
        self.styles, self.style_count, self._habits = STYLES.copy(), len(STYLES), habit_tables(self.chooser)

    def sample_in_styles(self, minds: Array[Mind], styles: Ints, seed: int) -> Grid[CodedReply]:
        """The agenda is rebuilt from the real past."""
        return self._sampled(minds, self.styles[styles], seed)

    def chances_by_style(self, minds: Array[Mind], replies: Array[CodedReply]) -> Floats:
        """Exact. The ways to a reply depend on no habit but that of checking, so they are found only twice."""
        ways, chances, weights = [], [], self.chooser["weight"].copy()
        for methodical in (False, True):
            self.chooser["methodical"] = methodical
            ways.append(find_paths(self.chooser, minds, replies, match_changes=False))
        for style in self.styles.tolist():
            paths = ways[style >> CHECKING & 1]
            weights[:, : self._habits.shape[2]] = self._habits[[-1, *members_of(style)]].sum(0)
            chances.append(paths.by_turn(paths.probabilities(weights)))
        return np.stack(chances)
