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
from dialogue_gym.compiled.records import Array, allocate, boxed
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import encode_domain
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


class UserSide:
    """The caller fills `phase` and `system_acts`, and then calls `respond`."""

    def __init__(self, options: Options, size: int) -> None:
        self.domain = domain = options.load_domain()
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
            self.simulator = load_simulator(options.load_user(), domain, size)
        self.channel = Channel(domain, options.load_error_model(), options.error_rate, options.n_best, size)
        self.phase, self.seeds = np.zeros(size, np.int8), Seeds(size)
        self.calendars = allocate(CodedCalendar, size)  # the system's own, which the task draws
        self.minds, self.verdicts, self.results = (
            allocate(Mind, size),
            allocate(Verdict, size),
            allocate(TurnResult, size),
        )
        most_offered = min(domain.max_turns + 1, int(self.db.ontology["entity_count"]))
        self.facts = allocate(Facts, size, most_offered)
        self.replies = allocate(CodedReply, 0 if isinstance(self.simulator, OwnUser) else size)
        self.system_acts, self.acts = allocate(SystemAct, size), allocate(UserAct, size)
        self._goals = allocate(GivenGoal, size)
        shown = UserState(self.db, self.phase, self.acts, self.minds, self.verdicts, self.results)
        self.reward = OwnReward(options.reward, domain, shown) if callable(options.reward) else None

    @property
    def state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues. `system_acts` and `reward` are saved apart."""
        parts = *self.seeds.state, *self.simulator.state, *self.channel.state
        return *self._task_state, self.acts, self.results, *parts

    def encode_goals(self, goals: Sequence[Goal | None]) -> Array[GivenGoal] | None:
        """Check the goals, and make them ready for `give`. None if all are to be drawn."""
        return playable_goals(self.codec, goals) if any(goal is not None for goal in goals) else None

    def give(self, goals: Array[GivenGoal]) -> None:
        """Make these the goals of the rows that start in the next turn: one goal for all, or one for each row."""
        np.copyto(self._goals, goals, where=self.phase == START)

    @cached_property
    def respond(self) -> Step:
        """Hear `system_acts`, and fill `acts`, `channel.nbest` and `results`."""
        if isinstance(self.simulator, OwnUser):
            steps: list[Step] = [partial(self._let_own_user_speak, self.simulator)]
        else:
            steps = [self._take_system_turn, self.simulator.responder(self.phase, self.minds, self.replies)]
        said = self.replies, self.acts, self.results
        steps.append(bind(take_user_turn, tuple(self.db), self.rules, self.phase, *self._task_state, *said))
        steps.append(self.channel.hearer(self.phase, self.seeds.dialogue, self.system_acts, self.acts))
        if self.reward:
            steps.append(partial(self.reward.pay, self.system_acts))
        return Chain(*steps)

    def truth(self) -> dict[str, np.ndarray]:
        """Each row's `true_goal` and `true_act`."""
        return truth(self.db, self.minds, self.acts)

    @property
    def _task_state(self) -> tuple[np.ndarray, ...]:
        return self.calendars, self.minds, self.verdicts, self.facts

    @cached_property
    def _take_system_turn(self) -> Step:
        given = self.phase, self.seeds.dialogue, self._goals
        return bind(
            take_system_turn, tuple(self.db), self.rules, *given, *self._task_state, self.system_acts, self.acts
        )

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
