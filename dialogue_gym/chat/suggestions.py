"""Replies to pick from: what a cooperative simulated user would most often say in the person's place."""

from collections import Counter
from dataclasses import replace

import numpy as np

from dialogue_gym.acts.act import Act
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.user_side import UserSide
from dialogue_gym.tasks.task import take_user_turn
from dialogue_gym.users.simulator import Simulator

MOST_SUGGESTIONS = 5
_DRAWS = 200


class Suggester:
    """Finds replies to propose to a person, by asking copies of a simulated user in the same position."""

    def __init__(self, options: Options) -> None:
        self._copies = UserSide(replace(options, user="standard", error_rate=0.0, error_model=None), _DRAWS)

    def suggest(self, person: UserSide) -> list[Act]:
        """`person` has heard the system's turn and not yet replied. It is left as it is."""
        copies = self._copies
        assert isinstance(copies.simulator, Simulator)
        copies.phase[:], copies.calendars[:] = person.phase[0], person.calendars[0]
        copies.minds[:], copies.verdicts[:] = person.minds[0], person.verdicts[0]
        for rng in (copies.minds["rng"], copies.minds["goal"]["rng"]):
            rng["state"] += np.arange(_DRAWS, dtype=np.uint64)
        copies.simulator.respond(copies.phase, copies.minds, copies.replies)
        state = copies.calendars, copies.minds, copies.verdicts, copies.facts
        take_user_turn(
            tuple(copies.db), copies.rules, copies.phase, *state, copies.replies, copies.acts, copies.results
        )
        start = int(person.calendars["start"][0])
        counts = Counter(copies.codec.decode(act, True, start) for act in copies.acts)
        return [act for act, _ in counts.most_common() if set(act.types) - {"silence"}][:MOST_SUGGESTIONS]
