"""The user side alone, for any dialogue manager."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Calendar, Goal, NBest, Outcome, Transcript
from dialogue_gym.channel.turns import ErrorRate
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.domains.coded.calendar import decode_calendar
from dialogue_gym.domains.coded.codec import store
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.episodes.log import Log, NoTranscript
from dialogue_gym.envs.several.acts import lane_booking, store_system_act, user_act
from dialogue_gym.envs.several.log import RoutedLog
from dialogue_gym.envs.several.users import RoutedUsers
from dialogue_gym.envs.user_side import UserSide
from dialogue_gym.errors import NotRunning
from dialogue_gym.tasks.desk import try_booking


class Reply(NamedTuple):
    """The user's side of one turn."""

    act: Act  # what the user really said
    nbest: NBest  # what the system hears
    done: bool


class SimulatedUser:
    """The user side alone, for testing a dialogue system of your own.

    It takes the environments' options, and with the same seed and system acts it gives the same dialogue as they do.
    Each reply has the true `act`, the `nbest` list that was heard, and `done`. With several domains, slots
    are written as `hotel-area`, except in the list, and a system turn covers one domain or is `request(domain)`.
    """

    def __init__(self, domain: Any = "towninfo", user: Any = Options.user, **options: Any) -> None:
        chosen = Options.of(domain=domain, user=user, **options)
        self.domain = chosen.load_domains()
        self._routed = RoutedUsers(chosen, self.domain, 1) if isinstance(self.domain, DomainSet) else None
        self._users = cast(UserSide, self._routed) or UserSide(chosen, 1)
        self._log = RoutedLog(self._routed) if self._routed else Log(self._users)
        self._started = self._running = False
        self._first_day = 0

    def start(self, seed: int | None = None, goal: Goal | None = None) -> Reply:
        """Draw a goal, or take the one given, and greet the user, which is free. Returns its reply to the greeting."""
        users = self._users
        goals = users.encode_goals([goal])
        users.seeds.reseed([seed])
        users.phase[0], self._running = START, False
        if goals is not None:
            users.give(goals)
        users.seeds.draw(users.phase)
        reply = self._exchange("hello()")
        users.phase[0], self._started, self._first_day = TALK, True, int(users.calendars["start"][0])
        return reply

    def respond(self, system_act: str | Act) -> Reply:
        """Take one system turn, and return the user's reply."""
        if not self._running:
            raise NotRunning(
                "the dialogue has ended; call start()" if self._started else "call start() before respond()"
            )
        return self._exchange(system_act)

    def book(self, name: str, details: Mapping[str, str]) -> str | None:
        """Try a booking with this dialogue's booking service. Returns the reference, or None if it is not free."""
        self._require_start()
        codec, details = lane_booking(self._routed, details) if self._routed else (self._users.codec, details)
        return try_booking(codec, self._users.calendars, name, details)

    def cancel(self, reference: str) -> None:
        """A simulated booking holds nothing that others could want, so it can always be cancelled."""

    @property
    def goal(self) -> Goal:
        """What the user wants now."""
        self._require_start()
        return self._log.goal(0)

    @property
    def reward(self) -> float:
        """The reward of the last turn."""
        return float(self._users.results["reward"][0])

    @property
    def error_rate(self) -> ErrorRate:
        """The error rate. It can be set, and then holds from the next dialogue on."""
        return self._users.channel.error_rate_of(0)

    @error_rate.setter
    def error_rate(self, value: ErrorRate) -> None:
        self._users.channel.set_error_rate(value)

    @property
    def outcome(self) -> Outcome | None:
        """The dialogue's `success`, `score`, `turns` and `reason` for failing, or None until it ends."""
        return self._log.outcome(0)

    @property
    def system_calendar(self) -> Calendar | None:
        """In a schedule domain, the half days that the system has to offer."""
        self._require_start()
        return decode_calendar(self._first_day, self._users.calendars["free"][0]) if self._first_day else None

    @property
    def transcript(self) -> Transcript:
        """The dialogue so far."""
        self._require_start()
        return self._log.transcript(0)

    def _exchange(self, system_act: str | Act) -> Reply:
        users, codec, day = self._users, self._users.codec, self._first_day
        if self._routed:
            store_system_act(self._routed, system_act)
        else:
            store(codec.encode(system_act, False, day), users.system_acts[0])
        users.respond()
        self._log.note()
        self._running = not users.results["done"][0]
        act = user_act(self._routed) if self._routed else codec.decode(users.acts[0], True, day)
        return Reply(act, codec.decode_nbest(users.channel.nbest[0], day), not self._running)

    def _require_start(self) -> None:
        if not self._started:
            raise NoTranscript("call start() first")
