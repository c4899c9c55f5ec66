"""What the task keeps for each dialogue: the goal, the user's view of what has been said, and the verdict."""

from dialogue_gym.compiled.jit import record
from dialogue_gym.compiled.rng import RNG
from dialogue_gym.domains.coded.database import WANTED
from dialogue_gym.domains.domain import MAX_SLOTS

# Where a system turn leaves the user. Simulators condition on this, never on a domain.
SITUATIONS = (
    "greeted",
    "asked",  # for a goal slot that it has not told
    "asked_again",  # for a slot that it has told
    "asked_other",  # for a slot outside its goal
    "checked_right",
    "checked_wrong",
    "checked_unsure",  # only in a corpus, where the caller's value may be unknown
    "misheard",  # an implicit confirmation or a "nothing matches" shows a wrong value
    "no_match",
    "wrong_offer",
    "same_offer",  # the entity that it asked for an alternative to
    "early_offer",  # an offer that fits, while constraints are still untold
    "offered",
    "answered",  # with requests still open
    "satisfied",
    "anything_else",  # satisfied, and asked whether it wants more
    "repeat",
    "prompted",  # anything else that the system says before an offer fits
)
(GREETED, ASKED, ASKED_AGAIN, ASKED_OTHER, CHECKED_RIGHT, CHECKED_WRONG, CHECKED_UNSURE, MISHEARD, NO_MATCH) = range(9)
(WRONG_OFFER, SAME_OFFER, EARLY_OFFER, OFFERED, ANSWERED, SATISFIED, ANYTHING_ELSE, REPEATING, PROMPTED) = range(9, 18)

REASONS = (
    None,
    "no offer",
    "wrong entity",
    "unanswered request",
    "wrong answer",
    "not booked",
    "hung up",
    "turn limit",
)
(NO_REASON, NO_OFFER, WRONG_ENTITY, UNANSWERED, WRONG_ANSWER, NOT_BOOKED, HUNG_UP, TURN_LIMIT) = range(8)

RULES = record(
    has_database="u1",  # off for a corpus without one: the user then knows only what the acts show
    forfeit="u1",
    fewest_constraints="i8",
    most_constraints="i8",
    fewest_requests="i8",
    most_requests="i8",
    no_match="f8",
    relax="f8",
    changes="i8",
    default_holds="f8",
    user_free="f8",
    system_free="f8",
    patience="i8",
    repeat_cost="i8",
    wrong_offer_cost="i8",
)

GOAL = record(
    rng=RNG,
    wanted=WANTED,  # every other slot's value is DONTCARE, or UNKNOWN in a corpus that does not give it
    constraints="i8",  # the slots that the user means to tell
    requests="i8",
    order=("i1", MAX_SLOTS),  # of constraints and requests
    length="i8",
    first_value=("i4", MAX_SLOTS),  # as drawn, like `first_requests`
    first_requests="i8",
    # Schedule
    free="i8",
    rejected="i8",
    half_day="i8",
    by_date="u1",
)

# A user turn without its values. `types` is a set of slotless act types and the rest are sets of slots.
# `change` is the part of `inform` that gets a new value; `deny` rejects the value that the system showed.
REPLY = record(types="i8", inform="i8", change="i8", deny="i8", request="i8", confirm="i8")

# The last system turn, by slot
HEARD = record(
    types="i8",
    name="i8",  # an entity, NONE or NO_VALUE
    asked="i8",
    checked="i8",
    checked_requests="i8",
    implied="i8",
    shown="i8",
    value=("i4", MAX_SLOTS),
)

# A function of the goal and the acts alone, so a corpus can be replayed into it.
MIND = record(
    rng=RNG,  # the simulator's
    turn="i8",  # 0 at the greeting
    situation="i8",
    may=REPLY,  # what can be said now without going against the goal
    last=REPLY,  # what was said last
    told="i8",
    grounded="i8",  # told, and since shown right by the system
    pending="i8",  # to be told, or told again
    stale="i8",  # schedule: moved on from, which the system has not been told
    wrong="i8",  # shown wrong in this turn
    unsure="i8",
    focus="i8",  # what this turn calls for: the slots asked, checked, wrong or matching nothing
    voiced="i8",  # requests made
    answered="i8",
    given="i8",  # answered in this turn
    entity="i8",
    rejected="i8",
    fits="u1",  # the entity on offer meets the goal
    new_entity="u1",
    faulty="u1",  # this turn's offer or "nothing matches" goes against the goal
    changes="i8",
    heard=HEARD,
    goal=GOAL,
    probe=WANTED,  # scratch space, like `found`
    found=("i4", 8),
)

VERDICT = record(
    turns="i8",
    patience="i8",
    last_act="u8",  # a hash
    uncorrected="i8",  # wrong in the last offer that was charged for, until the user corrects one of them
    changes="i8",
    answered="i8",
    correct="i8",
    spoke_of_entity="u1",  # in the last turn
    booked="u1",
    system_ended="u1",
    reason="i8",
)

RESULT = record(reward="f8", score="f8", done="?", success="?")
