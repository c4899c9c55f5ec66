"""The stages around those of the lanes. In a turn, one lane may hear the system, and then another may open.

The scorer of each lane judges all that the system says of that domain. Only the sum is made here.
"""

from typing import Any

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NAME, NO_SLOT, NO_VALUE, SystemAct, UserAct, add
from dialogue_gym.acts.kinds import Hash
from dialogue_gym.compiled.bits import bit, bit_if, has
from dialogue_gym.compiled.jit import SKIP, START, TALK, kernel, stage
from dialogue_gym.compiled.prefetch import FEW_BYTES, fetch_bytes
from dialogue_gym.compiled.records import Array, Ints
from dialogue_gym.compiled.rng import BOOKING_STREAM, USER_STREAM, scramble
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import FINAL, Database
from dialogue_gym.domains.sets.coded import (
    DOMAIN,
    NO_LANE,
    WHICH_LANE,
    Crossings,
    note_settled,
    share_act,
    shared_slots,
    shared_value,
    skip_lanes,
)
from dialogue_gym.tasks import state
from dialogue_gym.tasks.conduct import EARLY_OFFER, NO_LAPSE, REPEAT, note_reply, open_conduct
from dialogue_gym.tasks.goals.given import GivenGoal
from dialogue_gym.tasks.journeys.planning import ask_one_more, carry_over, draw_route, lane_seed, next_lane
from dialogue_gym.tasks.journeys.state import (
    CALLED_FOR,
    CARRIED,
    ENDS,
    GOES_ON,
    OPENS,
    RESTATES,
    RETURNS,
    TO_BE_REFERRED_TO,
    UNUSED,
    GivenJourney,
    Journey,
    JourneyRules,
)
from dialogue_gym.tasks.scorer import open_verdict, pay
from dialogue_gym.tasks.speaking import said
from dialogue_gym.tasks.state import Mind, Rules, TurnResult, Verdict


@stage
def direct(
    tables: tuple[Any, ...],
    phase: Ints,
    topics: Ints,
    acts: Array[SystemAct],
    shared_acts: Array[SystemAct],
    journeys: Array[Journey],
    verdicts: Array[Verdict],
    phases: tuple[Ints, ...],
    minds: tuple[Array[Mind], ...],
    lane_verdicts: tuple[Array[Verdict], ...],
) -> None:
    """Choose the lane that takes in the system's act, and write that act for the error model."""
    crossings = Crossings(*tables)
    skip_lanes(len(crossings.lanes), phases)
    for row, ahead in taking_part(phase):
        fetch_bytes(verdicts, ahead, FEW_BYTES)
        fetch_bytes(shared_acts, ahead, 1)
        journey, verdict, act, topic = journeys[row], verdicts[row], acts[row], int(topics[row])
        types = share_act(crossings, topic, act, shared_acts[row])
        if phase[row] == START:
            continue
        verdict.turns += 1
        verdict.system_ended = has(types, coded.BYE)
        # A statement can undo what was settled, and a mere question about a finished domain is beside the point.
        within_reach = journey.opened & (-1 if has(types, coded.INFORM) else ~journey.closed)
        listener = (
            int(journey.lane) if topic == NO_LANE else topic if topic >= 0 and has(within_reach, topic) else NO_LANE
        )
        if listener != NO_LANE:
            phases[listener][row] = TALK
            if listener != journey.listener:  # what was said there before is no longer the last turn
                resumed = lane_verdicts[listener][row]
                minds[listener][row].last_act = resumed.conduct.last_act = Hash(0)
                resumed.conduct.just_named = resumed.spoke_of_entity = False
            journey.lane = listener
        journey.listener = listener
        if topic != NO_LANE:
            journey.is_understood = listener != NO_LANE
        for lane in range(len(crossings.lanes) if verdict.system_ended else 0):
            if has(journey.opened & ~journey.closed, lane):
                phases[lane][row] = TALK


@stage
def move_on(
    tables: tuple[Any, ...],
    boxed_rules: Array[Rules],
    journey_rules: Array[JourneyRules],
    phase: Ints,
    seeds: Ints,
    topics: Ints,
    acts: Array[SystemAct],
    journeys: Array[Journey],
    verdicts: Array[Verdict],
    settled: Ints,
    uses: Ints,
    given: Array[GivenJourney],
    lane_seeds: Ints,
    lane_goals: Array[GivenGoal],
    returning: Ints,
    phases: tuple[Ints, ...],
    minds: tuple[Array[Mind], ...],
    lane_verdicts: tuple[Array[Verdict], ...],
    lane_acts: tuple[Array[UserAct], ...],
    lane_results: tuple[Array[TurnResult], ...],
) -> None:
    """Take over what the lanes made of the turn. A goodbye in one of them leads to the next, while there is one."""
    crossings, rules = Crossings(*tables), boxed_rules[0]
    for row in range(len(phase)):
        returning[row] = NO_LANE
        if phase[row] == SKIP:
            continue
        journey, verdict = journeys[row], verdicts[row]
        if phase[row] == START:
            draw_route(journey_rules[0], crossings, seeds[row], journey)
            open_verdict(rules, verdict)
            open_conduct(acts[row], verdict.conduct)
            verdict.charge = verdict.charges = 0.0
            journey.listener = NO_LANE
            for link in range(settled.shape[1]):
                settled[row, link], uses[row, link] = NO_VALUE, UNUSED
            journey.given = 0
            if given[row].given:
                _adopt_route(given[row], journey, uses[row])
        else:
            for lane in range(len(crossings.lanes)):
                if phases[lane][row] != SKIP:
                    phases[lane][row], mind, result = SKIP, minds[lane][row], lane_results[lane][row]
                    journey.closed = journey.closed & ~bit(lane) | bit_if(result.done, lane)
                    journey.succeeded = journey.succeeded & ~bit(lane) | bit_if(result.success, lane)
                    if result.done:
                        note_settled(crossings, crossings.lanes[lane], mind.goal.wanted, mind.entity, settled[row])
            if journey.listener == NO_LANE:
                _charge_stray_turn(crossings, rules, int(topics[row]), acts[row], journey, verdict)
            else:
                own = lane_verdicts[journey.listener][row]
                verdict.conduct.lapse, verdict.charge, verdict.conduct.last_act = own.conduct.lapse, own.charge, Hash(0)
                verdict.patience = own.patience
            verdict.charges += verdict.charge
            if verdict.conduct.lapse != NO_LAPSE:
                verdict.conduct.lapses[verdict.conduct.lapse] += 1
            journey.move = ENDS if verdict.system_ended else RESTATES if journey.listener == NO_LANE else GOES_ON
            if verdict.system_ended or not has(journey.closed, journey.lane):
                continue
        lane, first = next_lane(crossings, journey, settled[row]), int(journey.route[0])
        looks_back = journey.will_return and has(journey.closed, first) and journey.lane != first
        journey.will_return &= not looks_back
        if looks_back and ask_one_more(journey, minds[first][row], lane_acts[first][row]):
            journey.move, journey.lane, returning[row] = RETURNS, first, first
            journey.closed &= ~bit(first)
            journey.succeeded &= ~bit(first)
        elif lane == NO_LANE:
            journey.move = ENDS
        elif has(journey.opened, lane):
            journey.move, journey.lane = RESTATES, lane
        else:
            journey.move, journey.lane = OPENS, lane
            journey.opened |= bit(lane)
            phases[lane][row], lane_seeds[row] = START, lane_seed(seeds[row], lane)
            for at in range(journey.length if has(journey.given, lane) else 0):
                if journey.route[at] == lane:
                    lane_goals[row] = given[row].goals[at]
        journey.is_understood = journey.move == ENDS


@stage
def enter_lane(
    arrays: tuple[Any, ...],
    tables: tuple[Any, ...],
    journey_rules: Array[JourneyRules],
    lane: int,
    phase: Ints,
    seeds: Ints,
    returning: Ints,
    journeys: Array[Journey],
    settled: Ints,
    uses: Ints,
    calendars: Array[CodedCalendar],
    minds: Array[Mind],
    verdicts: Array[Verdict],
    acts: Array[UserAct],
) -> None:
    """In one lane: fit a goal that it has just drawn to the dialogue so far, or note the request of one who returns."""
    db, crossings = Database(*arrays), Crossings(*tables)
    for row in range(len(phase)):
        if phase[row] == START:
            mind, calendar, seed = minds[row], calendars[row], seeds[row]
            # The caller, and the booking service, are the same in every domain.
            mind.persona = mind.rng.state = scramble(seed, USER_STREAM)
            calendar.key = scramble(seed, BOOKING_STREAM)
            carry_over(db, journey_rules[0], crossings, seed, calendar, journeys[row], mind, settled[row], uses[row])
        elif returning[row] == lane:
            note_reply(db, minds[row].heard, acts[row], verdicts[row].conduct)
            said(db, calendars[row], minds[row], acts[row])


@stage
def voice(
    tables: tuple[Any, ...],
    boxed_rules: Array[Rules],
    journey_rules: Array[JourneyRules],
    phase: Ints,
    lane_seeds: Ints,
    journeys: Array[Journey],
    verdicts: Array[Verdict],
    settled: Ints,
    uses: Ints,
    acts: Array[UserAct],
    results: Array[TurnResult],
    minds: tuple[Array[Mind], ...],
    lane_verdicts: tuple[Array[Verdict], ...],
    lane_acts: tuple[Array[UserAct], ...],
) -> None:
    """Say the lane's act in the shared vocabulary, and score the turn."""
    crossings, max_turns = Crossings(*tables), journey_rules[0].max_turns
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        journey, verdict, result = journeys[row], verdicts[row], results[row]
        if journey.move == OPENS:  # or each domain would get the same replies
            minds[journey.lane][row].rng.state = scramble(lane_seeds[row], USER_STREAM)
        acts[row].count = 0
        if not verdict.system_ended:
            _say(
                crossings, journey, verdict.turns == 0, lane_acts[journey.lane][row], settled[row], uses[row], acts[row]
            )
        result.done, result.success = journey.move == ENDS or verdict.turns >= max_turns, False
        if result.done:
            verdict.reason = state.NOT_AGREED if verdict.misled else state.NO_REASON
            for at in range(journey.length - 1, -1, -1):  # the first domain that failed gives the reason
                lane = int(journey.route[at])
                if not has(journey.succeeded, lane):
                    verdict.reason = lane_verdicts[lane][row].reason if has(journey.closed, lane) else state.NO_OFFER
            verdict.reason = verdict.reason if journey.move == ENDS else state.TURN_LIMIT
            result.success = verdict.reason == state.NO_REASON
        pay(boxed_rules[0], max_turns, journey.length, verdict, result)


@stage
def reflect_minds(
    tables: tuple[Any, ...],
    slot_count: int,
    topics: Ints,
    journeys: Array[Journey],
    minds: tuple[Array[Mind], ...],
    shown: Array[Mind],
) -> None:
    """For `reveal` and an own reward: the user's mind in its present domain, in the shared vocabulary."""
    crossings = Crossings(*tables)
    for row in range(len(journeys)):
        journey, mirror = journeys[row], shown[row]
        lane, mind = crossings.lanes[journey.lane], minds[journey.lane][row]
        for slot in range(slot_count):
            own = lane.own_slot[slot]
            is_wish = own != NO_SLOT and has(lane.constraints, own)
            value = shared_value(crossings, lane, own, mind.goal.wanted.value[own]) if is_wish else NO_VALUE
            mirror.goal.wanted.value[slot] = journey.lane if slot == DOMAIN else value
        mirror.goal.requests, mirror.answered = (
            shared_slots(lane, mind.goal.requests),
            shared_slots(lane, mind.answered),
        )
        mirror.told = shared_slots(lane, mind.told) | bit(DOMAIN)
        if journey.listener != NO_LANE:
            mirror.situation = minds[journey.listener][row].situation
        else:
            mirror.situation = state.ASKED_AGAIN if topics[row] == WHICH_LANE else state.MISHEARD


@kernel
def _adopt_route(given: GivenJourney, journey: Journey, uses: Ints) -> None:
    """In place of the one that has just been drawn."""
    given.given, journey.length, journey.will_return = False, given.length, False
    for at in range(len(given.route)):
        journey.route[at] = given.route[at]
        if given.goals[at].given:
            journey.given |= bit(given.route[at])
    for at in range(given.link_count):
        uses[given.links[at]] = CALLED_FOR


@kernel
def _charge_stray_turn(
    crossings: Crossings, rules: Rules, topic: int, act: SystemAct, journey: Journey, verdict: Verdict
) -> None:
    """No lane has heard it. An offer in a domain that the user has not spoken of is early, and a booking unwanted."""
    conduct, signature = verdict.conduct, scramble(coded.signature(act), topic - WHICH_LANE)
    conduct.lapse = NO_LAPSE
    for index in range(act.count if topic >= 0 else 0):
        item = act.items[index]
        if item.type == coded.INFORM and item.slot == NAME and item.value >= 0:
            conduct.lapse = EARLY_OFFER
        is_booking = item.type == coded.INFORM and item.slot == crossings.lanes[topic].booking
        verdict.misled |= is_booking and item.value == FINAL
    conduct.lapse = REPEAT if signature == conduct.last_act else conduct.lapse
    conduct.last_act, verdict.charge = signature, rules.lapse_price * (conduct.lapse != NO_LAPSE)


@kernel
def _say(
    crossings: Crossings, journey: Journey, is_first: bool, own: UserAct, settled: Ints, uses: Ints, act: UserAct
) -> None:
    """The user names its domain until the system speaks of that. Out of turn, it leaves out a bare yes or no."""
    lane = crossings.lanes[journey.lane]
    in_turn = journey.move == GOES_ON or journey.move == ENDS or is_first
    if not journey.is_understood and journey.move != ENDS:
        add(act, coded.INFORM, DOMAIN, journey.lane)
    for index in range(own.count):
        item = own.items[index]
        if item.slot == NO_SLOT:
            if in_turn or item.type == coded.REQALTS:
                add(act, item.type, NO_SLOT, item.value)
            continue
        value = shared_value(crossings, lane, item.slot, item.value)
        for number in range(len(crossings.links) if item.type == coded.INFORM else 0):
            link = crossings.links[number]
            if uses[number] == TO_BE_REFERRED_TO and link.lane == journey.lane and link.slot == item.slot:
                uses[number], value = CARRIED, link.reference if item.value == settled[number] else value
        add(act, item.type, lane.shared_slot[item.slot], value)
