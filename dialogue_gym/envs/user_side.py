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
        self.acts = allocate(UserAct, size)

    @property
    def lane_state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues in this domain."""
        return self.minds, self.verdicts, self.facts, self.acts, self.results, *self.simulator.state

    def hearer(self, seeds: Ints, goals: Array[GivenGoal], system_acts: Array[SystemAct]) -> Step:
        """A step that gives new dialogues their goals, and hears and checks these acts."""
        given = self.phase, seeds, goals
        return bind(take_system_turn, tuple(self.db), self.rules, *given, *self._task_state, system_acts, self.acts)

    def replier(self, system_acts: Array[SystemAct]) -> Step:
        """A step that fills `acts` and `results`, once those acts have been heard."""
        user, said = self.simulator, (self.replies, self.acts, self.results)
        if isinstance(user, OwnUser):
            known = self.calendars, self.minds, self.verdicts
            reply: Step = partial(user.speak, self.phase, *known, system_acts, self.acts)
        else:
            reply = user.responder(self.phase, self.minds, self.replies)
        return Chain(reply, bind(take_user_turn, tuple(self.db), self.rules, self.phase, *self._task_state, *said))

    def guarded(self, turn: Step, state: tuple[Any, ...]) -> Step:
        """An own user may raise, and the turn is then taken back in the arrays of `state`."""
        arrays = [member for member in state if isinstance(member, np.ndarray)]
        return partial(_whole_or_not_at_all, turn, arrays) if isinstance(self.simulator, OwnUser) else turn

    @property
    def _task_state(self) -> tuple[np.ndarray, ...]:
        return self.calendars, self.minds, self.verdicts, self.facts


class UserSide(Callers):
    """The caller fills `phase` and `system_acts`, and then calls `respond`."""

    def __init__(self, options: Options, size: int) -> None:
        super().__init__(options, domain := options.load_domain(), allocate(CodedCalendar, size))
        self.channel = Channel(domain, options.load_error_model(), options.error_rate, options.n_best, size)
        self.seeds, self.system_acts, self._goals = Seeds(size), allocate(SystemAct, size), allocate(GivenGoal, size)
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
        turn = Chain(self.hearer(self.seeds.dialogue, self._goals, self.system_acts), self.replier(self.system_acts))
        steps = [self.guarded(turn, self._task_state)]
        steps.append(self.channel.hearer(self.phase, self.seeds.dialogue, self.system_acts, self.acts))
        if self.reward:
            steps.append(partial(self.reward.pay, self.system_acts))
        return Chain(*steps)

    def truth(self) -> dict[str, np.ndarray]:
        """Each row's `true_goal` and `true_act`."""
        return truth(self.db, self.minds, self.acts)


def _whole_or_not_at_all(turn: Step, arrays: list[np.ndarray]) -> None:
    as_bytes = [array.view(np.uint8) for array in arrays]  # NumPy copies records field by field
    saved = [array.copy() for array in as_bytes]
    try:
        turn()
    except BaseException:
        for array, before in zip(as_bytes, saved, strict=True):
            array[:] = before
        raise
