"""The system side of one dialogue, with no user side."""

from functools import partial
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.text.side import TextSide
from dialogue_gym.system.routing.side import RoutedSystem
from dialogue_gym.system.side import SystemSide


def system_side(options: Options) -> SystemSide:
    """The caller fills its `phase`, `calendars` and `nbest`."""
    is_set = isinstance(found := options.load_domains(), DomainSet)
    side: Any = RoutedSystem if is_set else SystemSide
    side = partial(TextSide, scoring=options.scoring) if options.has_text else side
    if is_set:
        side = partial(side, acts=allocate(SystemAct, 1), topics=np.zeros(1, np.int8))
    return side(
        found,
        np.zeros(1, np.int8),
        allocate(CodedCalendar, 1),
        allocate(UserAct, 1, options.n_best),
        **options.forms(),
    )
