"""The turn loop, which every interface drives."""

from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.chain import Chain
from dialogue_gym.compiled.jit import SKIP, START, TALK
from dialogue_gym.compiled.records import Array, Bools, Ints
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.episodes.log import Log, NoTranscript
from dialogue_gym.envs.episodes.rendering import render
from dialogue_gym.envs.several.log import RoutedLog
from dialogue_gym.envs.several.users import RoutedUsers
from dialogue_gym.envs.text.side import TextSide
from dialogue_gym.envs.user_side import UserSide
from dialogue_gym.errors import whole_number
from dialogue_gym.system.routing.side import RoutedSystem
from dialogue_gym.system.side import SystemSide
from dialogue_gym.tasks.goals.given import GivenGoal

MAX_DIALOGUES, MAX_THREADS = 1_000_000, 256


class Dialogues:
    """A batch of dialogues. Set each row's `phase` to SKIP, START or TALK, then call `turn`."""

    def __init__(self, options: Options, size: int, logged: bool = False, threads: int = 1) -> None:
        self.options, self.size = options, whole_number("the number of environments", size, 1, MAX_DIALOGUES)
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        found, forms = options.load_domains(), options.forms()
        # With several domains the two sides offer what the turn loop and a policy need, and `routed` has the rest.
        self.routed = RoutedUsers(options, found, self.size) if isinstance(found, DomainSet) else None
        self.users = users = cast(UserSide, self.routed) or UserSide(options, self.size)
        self.phase, self.seeds, self.results, self.domain = users.phase, users.seeds, users.results, users.domain
        side: Any = RoutedSystem if self.routed else SystemSide
        forms |= {"topics": self.routed.topics} if self.routed else {}
        if options.has_text:
            heard = {"recogniser": users.channel.recogniser, "seeds": users.seeds.dialogue, "results": users.results}
            side = partial(cast(Any, TextSide), scoring=options.scoring, **heard)
        arrays = users.phase, users.calendars, users.channel.nbest
        self.system: SystemSide = side(users.domain, *arrays, acts=users.system_acts, **forms)
        self.text = cast(TextSide, self.system) if options.has_text else None
        self.log = (RoutedLog(self.routed) if self.routed else Log(users)) if logged else None
        self.render_mode, self.started = options.render_mode, False

    @property
    def state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues but for the log: see envs/state.py."""
        return *self.users.state, *self.system.state

    @property
    def added_state(self) -> dict[str, tuple[Any, ...]]:
        """What text and an own reward remember, by option. No dialogue depends on it."""
        users = self.users
        parts = {users.reward.name: users.reward.state} if users.reward else {}
        if self.text:
            parts |= {option: part.state for option, part in self.text.text_parts.items()}
        return parts

    def start(self, rows: Bools | bool = True, goals: Array[GivenGoal] | None = None) -> None:
        """Begin new dialogues, in all rows or where a mask is true, and leave the others as they are.

        `goals` come from `UserSide.encode_goals`: one for all rows, or one for each.
        """
        self.prepare_start(rows, goals)
        self.stages()
        self.started = True

    def prepare_start(self, rows: Bools | bool, goals: Array[GivenGoal] | None = None) -> None:
        """All of `start` but the turn itself."""
        self.phase[:] = START if rows is True else np.where(rows, START, SKIP)
        if goals is not None:
            self.users.give(goals)
        self.seeds.draw(self.phase)

    def step(self, actions: Ints, rows: Bools | bool = True) -> None:
        """Take one action, in all rows or where a mask is true."""
        self.phase[:] = np.where(rows, TALK, SKIP)
        self.turn(actions)

    def turn(self, actions: np.ndarray) -> None:
        """`actions` must be within bounds: see `SystemSide.checked`."""
        self.system.choose(actions)
        self.stages()

    @cached_property
    def stages(self) -> Chain:
        """One turn, with the actions that the system side has been given."""
        logging = [self.log.note] if self.log else []
        return Chain(self.system.expand, self.users.respond, self.system.listen, *logging, threads=self.threads)

    def further_infos(self) -> dict[str, np.ndarray]:
        """What the option `reveal`, and text, add to the infos, by row."""
        truth = self.users.truth() if self.options.reveal else {}
        return truth | self.text.infos() if self.text else truth

    def goal_sizes(self) -> Ints:
        """By row, how many domains the goal has. Success earns its bonus for each."""
        return self.routed.journeys["length"].astype(np.int64) if self.routed else np.ones(self.size, np.int64)

    def transcript(self, row: int) -> Transcript:
        """The row's dialogue so far."""
        if not self.log:
            raise NoTranscript('this batch keeps transcripts only with a render mode, such as render_mode="ansi"')
        if not self.started:
            raise NoTranscript("call reset() first")
        return self.log.transcript(row)

    def render(self, row: int) -> Any:
        """The row's dialogue so far in the `render_mode`, or None if there is no mode."""
        return render(self.transcript(row), self.render_mode) if self.render_mode else None
