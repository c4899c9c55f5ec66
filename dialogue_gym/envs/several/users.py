"""The user side of a batch of dialogues with several domains."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.channel.channel import Channel
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.jit import START
from dialogue_gym.compiled.records import Array, Bools, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.coded.database import encode_domain
from dialogue_gym.domains.sets.coded import by_lane, encode_set
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.reward import OwnReward, UserState
from dialogue_gym.envs.seeds import Seeds
from dialogue_gym.envs.truth import truth
from dialogue_gym.envs.user_side import Callers
from dialogue_gym.tasks import state
from dialogue_gym.tasks.goals.given import GivenGoal
from dialogue_gym.tasks.journeys import stages
from dialogue_gym.tasks.journeys.given import playable_journeys
from dialogue_gym.tasks.journeys.state import GivenJourney, Journey, encode_journey_rules
from dialogue_gym.tasks.state import Mind, TurnResult, Verdict

_FAILED_BOOKINGS = [state.NO_OFFER, state.NOT_BOOKED, state.WRONG_ENTITY, state.WRONG_DETAILS, state.NOT_AGREED]
_FAILED_BOOKINGS += [state.HUNG_UP, state.TURN_LIMIT]


class RoutedUsers:
    """As `UserSide`. The caller also fills `topics`, and `acts` and the n-best lists are in the shared vocabulary.

    `verdicts` are those of whole dialogues, with the turns, the charges, the lapses and the reason.
    """

    def __init__(self, options: Options, domains: DomainSet, size: int) -> None:
        vocabulary, self.crossings = encode_set(domains)
        self.domain, self.codec, self.scoring = domains, Codec(vocabulary), options.scoring
        self.phase, self.seeds, self.calendars = np.zeros(size, np.int8), Seeds(size), allocate(CodedCalendar, size)
        self.lanes = [Callers(options, domain, self.calendars, in_set=True) for domain in domains.domains.values()]
        self.channel = Channel(vocabulary, options.load_error_model(), options.error_rate, options.n_best, size)
        self.system_acts, self.topics = allocate(SystemAct, size), np.zeros(size, np.int8)
        self.acts, self.results = allocate(UserAct, size), allocate(TurnResult, size)
        self.journeys, self.verdicts = allocate(Journey, size), allocate(Verdict, size)
        by_link = size, max(1, len(self.crossings.links))
        self._settled, self.uses = np.zeros(by_link, np.int32), np.zeros(by_link, np.int8)
        self._given, self.reward = allocate(GivenJourney, size), None
        if callable(options.reward):
            shown = UserState(
                encode_domain(vocabulary), self.phase, self.acts, self._shown, self.verdicts, self.results
            )
            self.reward = OwnReward(options.reward, vocabulary, shown)

    @property
    def state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues. `system_acts` and `topics` are saved apart."""
        own = self.calendars, self.acts, self.results, self.journeys, self.verdicts, self._settled, self.uses
        in_lanes = (member for lane in self.lanes for member in lane.lane_state)
        return *own, self._given, *self.seeds.state, *self.channel.state, *in_lanes

    def encode_goals(self, goals: Sequence[Goal | None]) -> Array[GivenJourney] | None:
        """Check the goals, and make them ready for `give`. None if all are to be drawn."""
        codecs = [lane.codec for lane in self.lanes]
        return playable_journeys(self.domain, codecs, goals) if any(goal is not None for goal in goals) else None

    def give(self, goals: Array[GivenJourney]) -> None:
        """Make these the goals of the rows that start in the next turn: one goal for all, or one for each row."""
        np.copyto(self._given, goals, where=self.phase == START)

    @cached_property
    def respond(self) -> Step:
        """Hear `system_acts`, and fill `acts`, `channel.nbest` and `results`."""
        shared_acts = allocate(SystemAct, len(self.phase))
        steps = [self.lanes[0].guarded(self._turn(shared_acts), self.state)]
        steps.append(self.channel.hearer(self.phase, self.seeds.dialogue, shared_acts, self.acts))
        if self.reward:
            steps += self._reflect, partial(self.reward.pay, shared_acts)
        return Chain(*steps)

    def truth(self) -> dict[str, np.ndarray]:
        """Each row's `true_goal`, in the domain that the user has in mind, and its `true_act`."""
        self._reflect()
        return truth(encode_domain(self.codec.domain), self._shown, self.acts)

    def _turn(self, shared_acts: Array[SystemAct]) -> Step:
        lanes, size, phase, seeds = self.lanes, len(self.phase), self.phase, self.seeds.dialogue
        tables, journey_rules = tuple(self.crossings), encode_journey_rules(self.domain)
        phases, minds, verdicts, acts, results = map(self.of_lanes, ("phase", "minds", "verdicts", "acts", "results"))
        greetings, goals = allocate(SystemAct, size), allocate(GivenGoal, size)
        store(((coded.HELLO, coded.NO_SLOT, coded.NO_VALUE),), greetings[0])
        greetings[:] = greetings[0]
        lane_seeds, returning = np.zeros(size, np.uint64), np.zeros(size, np.int8)
        rules, spoken = (tables, lanes[0].rules, journey_rules), (self.topics, self.system_acts)
        whole, links = (self.journeys, self.verdicts), (self._settled, self.uses)

        steps: list[Step] = [bind(stages.direct, tables, phase, *spoken, shared_acts, *whole, phases, minds, verdicts)]
        for lane in lanes:
            steps += lane.hearer(lane_seeds, goals, self.system_acts), lane.replier(self.system_acts)
        moves = phase, seeds, *spoken, *whole, *links, self._given, lane_seeds, goals, returning
        steps.append(bind(stages.move_on, *rules, *moves, phases, minds, verdicts, acts, results))
        for number, lane in enumerate(lanes):
            fixed, own = (tuple(lane.db), tables, journey_rules, number), (lane.minds, lane.verdicts, lane.acts)
            enter = bind(
                stages.enter_lane, *fixed, lane.phase, seeds, returning, self.journeys, *links, self.calendars, *own
            )
            steps += lane.hearer(lane_seeds, goals, greetings), enter, lane.replier(greetings)
        said = phase, lane_seeds, *whole, *links, self.acts, self.results
        return Chain(*steps, bind(stages.voice, *rules, *said, minds, verdicts, acts))

    def of_lanes(self, name: str) -> tuple[Any, ...]:
        """That array of each lane, as stages take them."""
        return by_lane([getattr(lane, name) for lane in self.lanes])

    @cached_property
    def _shown(self) -> Array[Mind]:
        return allocate(Mind, len(self.phase))

    @cached_property
    def _reflect(self) -> Step:
        by_row = self.topics, self.journeys, self.of_lanes("minds"), self._shown
        return bind(stages.reflect_minds, tuple(self.crossings), len(self.codec.domain.slots), *by_row)

    def by_domain(self) -> tuple[Bools, Bools, Bools, Bools]:
        """By row and lane: it is in the goal; it succeeded; the user came to it to book; and it is booked right."""
        journeys, numbers = self.journeys, np.arange(len(self.lanes))
        on_route = np.arange(journeys["route"].shape[1]) < journeys["length"][:, None]
        wanted = ((journeys["route"][..., None] == numbers) & on_route[..., None]).any(1)
        opened, closed, succeeded = (
            journeys[name][:, None] >> numbers & 1 > 0 for name in ("opened", "closed", "succeeded")
        )
        books = opened & np.stack([lane.minds["booking"] != 0 for lane in self.lanes], 1)
        failed = np.isin(np.stack([lane.verdicts["reason"] for lane in self.lanes], 1), _FAILED_BOOKINGS)
        return wanted, succeeded, books, books & closed & ~failed
