"""What a user with several domains keeps, beside the mind and the verdict that it has in each."""

from typing import Annotated

from dialogue_gym.acts.kinds import Code, Count, Flag, Index, Probability
from dialogue_gym.compiled.records import Array, Int8, Int32, Record, allocate
from dialogue_gym.compiled.rng import Rng
from dialogue_gym.domains.sets.coded import NO_LANE
from dialogue_gym.domains.sets.model import MAX_DOMAINS, MOST_DRAWN, TAXI, DomainSet
from dialogue_gym.tasks.goals.given import GivenGoal

LaneSet = int  # bit n stands for lane n

# How the user's turn is made from the latest act in its lane
GOES_ON, OPENS, RESTATES, RETURNS, ENDS = range(5)
# What became of a link in a goal
UNUSED, CALLED_FOR, CARRIED, TO_BE_REFERRED_TO = range(4)  # a given goal calls for it
LONGEST_ROUTE, MOST_GIVEN_LINKS = MOST_DRAWN + 1, 16


class JourneyRules(Record):
    sizes: Annotated[Array[float], MOST_DRAWN]
    weights: Annotated[Array[float], MAX_DOMAINS]
    drawable: LaneSet
    taxi_lane: Index
    taxi: Probability
    by_reference: Probability
    returns: Probability
    max_turns: Count


class Journey(Record):
    rng: Rng
    route: Annotated[Array[Int8], LONGEST_ROUTE]  # the goal's lanes, in order
    length: Int8
    lane: Int8  # that the user has in mind
    listener: Int8  # the lane that took in the system's last turn, or NO_LANE
    move: Code
    will_return: Flag
    is_understood: Flag  # the system has spoken of its lane since the user turned to it, and of no other since
    given: LaneSet  # their part of the goal is not drawn
    opened: LaneSet
    closed: LaneSet  # the user has finished with it, or given up
    succeeded: LaneSet  # of those


class GivenJourney(Record):
    given: Flag  # where it is off, the next goal is drawn
    length: Int8
    link_count: Int8
    route: Annotated[Array[Int8], LONGEST_ROUTE]
    links: Annotated[Array[Int32], MOST_GIVEN_LINKS]
    goals: Annotated[Array[GivenGoal], LONGEST_ROUTE]


def encode_journey_rules(domains: DomainSet) -> Array[JourneyRules]:
    """The set's settings, as an array of one."""
    rules, goals, names = allocate(JourneyRules, 1), domains.goals, list(domains.domains)
    weights = list(map(domains.weight, names))
    rules["sizes"][0, : len(goals.sizes)], rules["weights"][0, : len(names)] = goals.sizes, weights
    rules["drawable"] = sum(1 << lane for lane, weight in enumerate(weights) if weight)
    rules["taxi_lane"], rules["max_turns"] = names.index(TAXI) if domains.places else NO_LANE, domains.max_turns
    rules["taxi"], rules["by_reference"], rules["returns"] = goals.taxi, goals.by_reference, goals.returns
    return rules
