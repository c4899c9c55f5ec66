"""The system side of one dialogue, with no user side."""

import numpy as np

from dialogue_gym.acts.coded import USER_ACT
from dialogue_gym.compiled.jit import allocate
from dialogue_gym.domains.coded.calendar import CALENDAR
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.text.side import TextSide
from dialogue_gym.system.side import SystemSide


def system_side(options: Options) -> SystemSide:
    """The caller fills its `phase`, `calendars` and `nbest`."""
    return (TextSide if options.has_text else SystemSide)(
        options.load_domain(),
        np.zeros(1, np.int8),
        allocate(CALENDAR, 1),
        allocate(USER_ACT, 1, options.n_best),
        observation=options.observation,
        actions=options.actions,
        tracker=options.load_tracker(),
    )
