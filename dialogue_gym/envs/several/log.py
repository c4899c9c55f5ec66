"""Keeping dialogues with several domains, and decoding them with each slot under its domain's name."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Booking, Goal, Outcome, Transcript
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.jit import SKIP, stage
from dialogue_gym.compiled.records import Array, Ints
from dialogue_gym.domains.sets.acts import under
from dialogue_gym.domains.sets.coded import link_names
from dialogue_gym.domains.sets.model import qualified
from dialogue_gym.envs.episodes.log import TurnLog
from dialogue_gym.envs.several.users import RoutedUsers
from dialogue_gym.tasks.desk import bookings_in
from dialogue_gym.tasks.journeys.state import CARRIED, Journey
from dialogue_gym.tasks.state import Verdict
from dialogue_gym.tasks.task import decode_goal


class RoutedLog(TurnLog):
    """The n-best lists stay as they were heard, without domains. A domain's goal shows once the user has come to it."""

    def __init__(self, users: RoutedUsers) -> None:
        super().__init__(users)
        self._users: RoutedUsers = users
        self._names, self._links = list(users.domain.domains), link_names(users.domain)
        self._lanes = np.zeros((*self._lapses.shape, 2), np.int8)  # the system's, and the user's
        self._by_turn.append(self._lanes)

    @cached_property
    def note(self) -> Step:
        """Keep the exchange that has just taken place."""
        users = self._users
        lanes = bind(_note_lanes, users.phase, users.verdicts, users.topics, users.journeys, self._lanes)
        return Chain(self._note_acts, lanes)

    def transcript(self, row: int) -> Transcript:
        """The row's dialogue as plain objects."""
        users, names, logged = self._users, self._names, self._logged(row)
        topics, in_mind = self._lanes[logged].T.tolist()
        codecs = [users.lanes[topic].codec if topic >= 0 else users.codec for topic in topics]
        plain = self._turns(
            row, [codec.decode(act, False) for codec, act in zip(codecs, self._system[logged], strict=True)]
        )
        turns = [
            replace(turn, system=self._under(topic, turn.system), user=turn.user and self._under(lane, turn.user))
            for turn, topic, lane in zip(plain, topics, in_mind, strict=True)
        ]
        bookings = tuple(
            Booking(name, {qualified(names[number], slot): value for slot, value in details.items()}, reference)
            for number, lane in enumerate(users.lanes)
            if lane.domain.booking.details
            for name, details, reference in bookings_in(
                lane.codec,
                users.calendars[row : row + 1],
                (t for t, at in zip(plain, topics, strict=True) if at == number),
            )
        )
        return Transcript(turns, self.goal(row), self.goal(row, True), self.outcome(row), bookings=bookings)

    def outcome(self, row: int) -> Outcome | None:
        journey, outcome = self._users.journeys[row], super().outcome(row)
        route, succeeded = journey["route"][: journey["length"]].tolist(), members_of(journey["succeeded"])
        return outcome and replace(outcome, by_domain={self._names[lane]: lane in succeeded for lane in route})

    def _under(self, lane: int, act: Act) -> Act:
        return under(self._names[lane], act) if lane >= 0 else act

    def goal(self, row: int, first: bool = False) -> Goal:
        users, names, journey = self._users, self._names, self._users.journeys[row]
        route = journey["route"][: journey["length"]].tolist()
        parts = {
            names[lane]: decode_goal(users.lanes[lane].codec, users.lanes[lane].minds[row]["goal"], 0, first)
            for lane in route
            if lane in members_of(journey["opened"])
        }
        return Goal(
            {qualified(name, slot): value for name, part in parts.items() for slot, value in part.constraints.items()},
            tuple(qualified(name, slot) for name, part in parts.items() for slot in part.requests),
            domains=tuple(names[lane] for lane in route),
            links=dict(pair for pair, use in zip(self._links, users.uses[row], strict=False) if use >= CARRIED),
        )


@stage
def _note_lanes(phase: Ints, verdicts: Array[Verdict], topics: Ints, journeys: Array[Journey], lanes: Ints) -> None:
    """Keep which domain each side spoke of."""
    for row in range(len(phase)):
        if phase[row] != SKIP:
            lanes[row, verdicts[row].turns, 0], lanes[row, verdicts[row].turns, 1] = topics[row], journeys[row].lane
