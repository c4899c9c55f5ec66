"""The user side of a batch of dialogues. It takes in system acts and gives out n-best lists and rewards."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.channel.channel import Channel
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.jit import START
from dialogue_gym.compiled.records import Array, Ints, allocate, boxed
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import encode_domain
from dialogue_gym.domains.domain import Domain
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.reward import OwnReward, UserState
from dialogue_gym.envs.seeds import Seeds
from dialogue_gym.envs.truth import truth
from dialogue_gym.tasks.goals.given import GivenGoal, playable_goals
from dialogue_gym.tasks.state import CodedReply, Facts, Mind, TurnResult, Verdict
from dialogue_gym.tasks.task import encode_rules, take_system_turn, take_user_turn
from dialogue_gym.users.loading import load_simulator
from dialogue_gym.users.own import OwnUser
from dialogue_gym.users.simulator import Simulator


class Callers:
    """The task and the simulated users of one domain. `calendars` are the system's own, which the task draws."""

    def __init__(self, options: Options, domain: Domain, calendars: Array[CodedCalendar], in_set: bool = False) -> None:
        self.domain, self.calendars, size = domain, calendars, len(calendars)
        self.db, self.codec, self.scoring = encode_domain(domain), Codec(domain), options.scoring
        fitted = {"attention_fitted": options.attention == "fitted", "patience_fitted": options.patience == "fitted"}
        forfeit = options.reward != "score"
        self.rules = boxed(
            encode_rules(domain, forfeit, scoring=options.scoring, open_slots=options.open_slots, **fitted)
        )
        self.simulator: OwnUser | Simulator
        if isinstance(options.user, type):
            self.simulator = OwnUser(options.user, self.codec, size)
        else:
            self.simulator = load_simulator(options.load_user(), domain, size, in_set)
        self.phase = np.zeros(size, np.int8)
        self.minds, self.verdicts, self.results = (
            allocate(Mind, size),
            allocate(Verdict, size),
            allocate(TurnResult, size),
        )
        most_offered = min(domain.max_turns + 1, int(self.db.ontology["entity_count"]))
        self.facts = allocate(Facts, size, most_offered)
        self.replies = allocate(CodedReply, 0 if isinstance(self.simulator, OwnUser) else size)
        self.acts, self._goals = allocate(UserAct, size), allocate(GivenGoal, size)

    @property
    def lane_state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues in this domain."""
        return self.minds, self.verdicts, self.facts, self.acts, self.results, *self.simulator.state

    def hearer(self, seeds: Ints, system_acts: Array[SystemAct]) -> Step:
        """A step that draws the goals of new dialogues, and hears and checks these acts."""
        given = self.phase, seeds, self._goals
        return bind(take_system_turn, tuple(self.db), self.rules, *given, *self._task_state, system_acts, self.acts)

    def replier(self) -> Step:
        """A step that fills `acts`, unless an own user has, and `results`."""
        simulator, said = self.simulator, (self.replies, self.acts, self.results)
        steps = [] if isinstance(simulator, OwnUser) else [simulator.responder(self.phase, self.minds, self.replies)]
        return Chain(*steps, bind(take_user_turn, tuple(self.db), self.rules, self.phase, *self._task_state, *said))

    @property
    def _task_state(self) -> tuple[np.ndarray, ...]:
        return self.calendars, self.minds, self.verdicts, self.facts


class UserSide(Callers):
    """The caller fills `phase` and `system_acts`, and then calls `respond`."""

    def __init__(self, options: Options, size: int) -> None:
        super().__init__(options, domain := options.load_domain(), allocate(CodedCalendar, size))
        self.channel = Channel(domain, options.load_error_model(), options.error_rate, options.n_best, size)
        self.seeds, self.system_acts = Seeds(size), allocate(SystemAct, size)
        shown = UserState(self.db, self.phase, self.acts, self.minds, self.verdicts, self.results)
        self.reward = OwnReward(options.reward, domain, shown) if callable(options.reward) else None

    @property
    def state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues. `system_acts` and `reward` are saved apart."""
        return self.calendars, *self.lane_state, *self.seeds.state, *self.channel.state

    def encode_goals(self, goals: Sequence[Goal | None]) -> Array[GivenGoal] | None:
        """Check the goals, and make them ready for `give`. None if all are to be drawn."""
        return playable_goals(self.codec, goals) if any(goal is not None for goal in goals) else None

    def give(self, goals: Array[GivenGoal]) -> None:
        """Make these the goals of the rows that start in the next turn: one goal for all, or one for each row."""
        np.copyto(self._goals, goals, where=self.phase == START)

    @cached_property
    def respond(self) -> Step:
        """Hear `system_acts`, and fill `acts`, `channel.nbest` and `results`."""
        user, first = self.simulator, self._take_system_turn
        steps = [partial(self._let_own_user_speak, user) if isinstance(user, OwnUser) else first, self.replier()]
        steps.append(self.channel.hearer(self.phase, self.seeds.dialogue, self.system_acts, self.acts))
        if self.reward:
            steps.append(partial(self.reward.pay, self.system_acts))
        return Chain(*steps)

    def truth(self) -> dict[str, np.ndarray]:
        """Each row's `true_goal` and `true_act`."""
        return truth(self.db, self.minds, self.acts)

    @cached_property
    def _take_system_turn(self) -> Step:
        return self.hearer(self.seeds.dialogue, self.system_acts)

    def _let_own_user_speak(self, user: OwnUser) -> None:
        """The caller's code may raise, and the turn is then taken back."""
        saved = [array.copy() for array in self._task_state]
        self._take_system_turn()
        try:
            user.speak(self.phase, self.calendars, self.minds, self.verdicts, self.system_acts, self.acts)
        except BaseException:
            for array, before in zip(self._task_state, saved, strict=True):
                array[:] = before
            raise
