"""The user side of a batch of dialogues with several domains."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.channel.channel import Channel
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.records import Bools, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.sets.coded import by_lane, encode_set
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.seeds import Seeds
from dialogue_gym.envs.user_side import Callers
from dialogue_gym.errors import InputError
from dialogue_gym.tasks import state
from dialogue_gym.tasks.journeys import stages
from dialogue_gym.tasks.journeys.state import Journey, encode_journey_rules
from dialogue_gym.tasks.state import TurnResult, Verdict

_FAILED_BOOKINGS = [state.NO_OFFER, state.NOT_BOOKED, state.WRONG_ENTITY, state.WRONG_DETAILS, state.NOT_AGREED]
_FAILED_BOOKINGS += [state.HUNG_UP, state.TURN_LIMIT]


class RoutedUsers:
    """As `UserSide`. The caller also fills `topics`, and `acts` and the n-best lists are in the shared vocabulary.

    `verdicts` are those of whole dialogues, with the turns, the charges, the lapses and the reason.
    """

    reward = None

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

    @property
    def state(self) -> tuple[Any, ...]:
        """All that is remembered of the dialogues. `system_acts` and `topics` are saved apart."""
        own = self.calendars, self.acts, self.results, self.journeys, self.verdicts, self._settled, self.uses
        in_lanes = (member for lane in self.lanes for member in lane.lane_state)
        return *own, *self.seeds.state, *self.channel.state, *in_lanes

    def encode_goals(self, goals: Sequence[Goal | None]) -> None:
        """Refuse any."""
        if any(goal is not None for goal in goals):
            raise InputError(f"{self.domain.name!r} has several domains, so its goals are drawn and cannot be given")

    @cached_property
    def respond(self) -> Step:
        """Hear `system_acts`, and fill `acts`, `channel.nbest` and `results`."""
        lanes, size, phase, seeds = self.lanes, len(self.phase), self.phase, self.seeds.dialogue
        tables, journey_rules = tuple(self.crossings), encode_journey_rules(self.domain)
        phases, minds, verdicts, acts, results = (
            by_lane([getattr(lane, name) for lane in lanes])
            for name in ("phase", "minds", "verdicts", "acts", "results")
        )
        shared_acts, greetings = allocate(SystemAct, size), allocate(SystemAct, size)
        store(((coded.HELLO, coded.NO_SLOT, coded.NO_VALUE),), greetings[0])
        greetings[:] = greetings[0]
        lane_seeds, returning = np.zeros(size, np.uint64), np.zeros(size, np.int8)
        rules, spoken = (tables, lanes[0].rules, journey_rules), (self.topics, self.system_acts)
        whole, links = (self.journeys, self.verdicts), (self._settled, self.uses)
        replies = [lane.replier() for lane in lanes]

        steps: list[Step] = [bind(stages.direct, tables, phase, *spoken, shared_acts, *whole, phases, minds, verdicts)]
        for lane, reply in zip(lanes, replies, strict=True):
            steps += lane.hearer(lane_seeds, self.system_acts), reply
        moves = phase, seeds, *spoken, *whole, *links, lane_seeds, returning
        steps.append(bind(stages.move_on, *rules, *moves, phases, minds, verdicts, acts, results))
        for number, (lane, reply) in enumerate(zip(lanes, replies, strict=True)):
            fixed, own = (tuple(lane.db), tables, journey_rules, number), (lane.minds, lane.verdicts, lane.acts)
            by_row = lane.phase, seeds, returning, self.journeys, *links, self.calendars, *own
            steps += lane.hearer(lane_seeds, greetings), bind(stages.enter_lane, *fixed, *by_row), reply
        said = phase, lane_seeds, *whole, *links, self.acts, self.results
        steps.append(bind(stages.voice, *rules, *said, minds, verdicts, acts))
        return Chain(*steps, self.channel.hearer(phase, seeds, shared_acts, self.acts))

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
