"""Which domains a user goes through, and what it takes from one to the next."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NO_VALUE, UserAct
from dialogue_gym.acts.kinds import Hash
from dialogue_gym.compiled.bits import bit, has, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Ints
from dialogue_gym.compiled.rng import GOAL_STREAM, any_member, fraction, scramble, uniform, weighted_member
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Database, find
from dialogue_gym.domains.sets.coded import NO_LANE, Crossings
from dialogue_gym.domains.sets.model import MAX_DOMAINS, MOST_DRAWN
from dialogue_gym.domains.sets.vocabulary import ANYWHERE
from dialogue_gym.tasks.journeys.state import CALLED_FOR, CARRIED, TO_BE_REFERRED_TO, Journey, JourneyRules
from dialogue_gym.tasks.state import Mind

_FIRST_LANE_STREAM = 16  # past those of compiled/rng.py
_LINK_STREAM = _FIRST_LANE_STREAM + MAX_DOMAINS


@kernel
def lane_seed(seed: Hash, lane: int) -> Hash:
    """Each lane draws its goal as a single domain does, from a seed of its own."""
    return scramble(seed, _FIRST_LANE_STREAM + lane)


@kernel
def draw_route(rules: JourneyRules, crossings: Crossings, seed: Hash, journey: Journey) -> None:
    """Draw the goal's domains, and whether the user will come back to the first."""
    rng, route, left = journey.rng, journey.route, rules.drawable
    rng.state = scramble(seed, GOAL_STREAM)
    length = min(1 + weighted_member(rng, bit(MOST_DRAWN) - 1, rules.sizes), size(left))
    for at in range(length):
        route[at] = weighted_member(rng, left, rules.weights)
        left ^= bit(route[at])
    two_places = length > 1 and crossings.lanes[route[0]].is_place and crossings.lanes[route[1]].is_place
    if two_places and uniform(rng) < rules.taxi:
        route[length] = rules.taxi_lane
        length += 1
    journey.length, journey.will_return = length, uniform(rng) < rules.returns
    journey.opened = journey.closed = journey.succeeded = 0


@kernel
def next_lane(crossings: Crossings, journey: Journey, settled: Ints) -> int:
    """The first that is not finished, or NO_LANE. Nobody orders a taxi without both places."""
    for at in range(journey.length):
        lane = int(journey.route[at])
        if not has(journey.closed, lane) and (
            has(journey.opened | journey.given, lane) or _has_ends(crossings, journey, lane, settled)
        ):
            return lane
    return NO_LANE


@kernel
def ask_one_more(journey: Journey, mind: Mind, act: UserAct) -> bool:
    """Write a request about an entity that the user has settled on, if there is anything left to ask."""
    left = mind.scope.requests & ~mind.goal.requests & ~mind.answered & ~mind.goal.wanted.slots
    if not (left and mind.fits and mind.entity >= 0 and not mind.declined):
        return False
    act.count = 0
    coded.add(act, coded.REQUEST, any_member(journey.rng, left), NO_VALUE)
    return True


@kernel
def carry_over(
    db: Database,
    rules: JourneyRules,
    crossings: Crossings,
    seed: Hash,
    calendar: CodedCalendar,
    journey: Journey,
    mind: Mind,
    settled: Ints,
    uses: Ints,
) -> None:
    """Give a goal that has just been drawn the values of earlier domains, where something then matches."""
    goal, key, taken = mind.goal, scramble(seed, _LINK_STREAM), 0
    for number in range(len(crossings.links)):
        link = crossings.links[number]
        is_open = link.lane == journey.lane and has(goal.wanted.slots & ~taken, link.slot) and settled[number] >= 0
        in_place = link.position == ANYWHERE or journey.route[link.position] == link.source_lane
        is_drawn = in_place and fraction(key, 2 * number) < link.chance
        if not (is_open and (uses[number] == CALLED_FOR if has(journey.given, journey.lane) else is_drawn)):
            continue
        drawn, goal.wanted.value[link.slot] = goal.wanted.value[link.slot], settled[number]
        if has(db.ontology.details, link.slot) or find(db, calendar, goal.wanted, 0, mind.found[:1]):
            goal.first_value[link.slot] = settled[number]
            taken |= bit(link.slot)
            refers = link.reference != NO_VALUE and fraction(key, 2 * number + 1) < rules.by_reference
            uses[number] = TO_BE_REFERRED_TO if refers else CARRIED
        else:
            goal.wanted.value[link.slot] = drawn


@kernel
def _has_ends(crossings: Crossings, journey: Journey, lane: int, settled: Ints) -> bool:
    for number in range(len(crossings.links)):
        link = crossings.links[number]
        is_needed = link.lane == lane and link.position != ANYWHERE
        if is_needed and journey.route[link.position] == link.source_lane and settled[number] < 0:
            return False
    return True
