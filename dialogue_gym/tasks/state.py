"""What the task keeps for each dialogue: the goal, the user's view of what has been said, and the verdict."""

from typing import Annotated

from dialogue_gym.acts.coded import SystemAct
from dialogue_gym.acts.digest import Digest
from dialogue_gym.acts.kinds import (
    Code,
    Count,
    Entity,
    Flag,
    HalfDaySet,
    Hash,
    Names,
    Probability,
    SlotSet,
    TypeSet,
    Value,
)
from dialogue_gym.compiled.records import Array, Int8, Int32, Record
from dialogue_gym.compiled.rng import Rng
from dialogue_gym.domains.coded.booking import Reservation, Terms
from dialogue_gym.domains.coded.database import Wanted
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.conduct import Conduct

# Where a system turn leaves the user. Simulators condition on this, never on a domain.
SITUATIONS = Names()
GREETED = SITUATIONS.add("greeted")
ASKED = SITUATIONS.add("asked")  # for a goal slot that it has not told
ASKED_AGAIN = SITUATIONS.add("asked_again")  # for a slot that it has told
ASKED_OTHER = SITUATIONS.add("asked_other")  # for a slot outside its goal
CHECKED_RIGHT = SITUATIONS.add("checked_right")
CHECKED_WRONG = SITUATIONS.add("checked_wrong")
CHECKED_UNSURE = SITUATIONS.add("checked_unsure")  # only in a corpus, where the caller's value may be unknown
MISHEARD = SITUATIONS.add("misheard")  # an implicit confirmation or a "nothing matches" shows a wrong value
NO_MATCH = SITUATIONS.add("no_match")
WRONG_OFFER = SITUATIONS.add("wrong_offer")
SAME_OFFER = SITUATIONS.add("same_offer")  # the entity that it asked for an alternative to
EARLY_OFFER = SITUATIONS.add("early_offer")  # an offer that fits, while constraints are still untold
OFFERED = SITUATIONS.add("offered")
ANSWERED = SITUATIONS.add("answered")  # with requests still open
SATISFIED = SITUATIONS.add("satisfied")
ANYTHING_ELSE = SITUATIONS.add("anything_else")  # satisfied, and asked whether it wants more
REPEATING = SITUATIONS.add("repeat")
PROMPTED = SITUATIONS.add("prompted")  # anything else that the system says before an offer fits

# What is amiss in a system turn, which a fallible user may or may not notice
FLAWS = Names()
NO_FLAW = FLAWS.add("none")
SHOWN = FLAWS.add("shown")  # an offer or an implicit confirmation states a wrong value
CHECKED = FLAWS.add("checked")  # an explicit confirmation does
IN_NO_MATCH = FLAWS.add("no_match")  # a "nothing matches" does
UNSHOWN = FLAWS.add("unshown")  # a new offer is silent on a constraint that the user has told
UNTOLD = FLAWS.add("untold")  # or on one that it has not
SHOWN_BEFORE = FLAWS.add("shown_before")  # the same three, for an offer that was made in an earlier turn
STILL_UNSHOWN = FLAWS.add("still_unshown")
STILL_UNTOLD = FLAWS.add("still_untold")
AT_THE_END = FLAWS.add("at_the_end")  # any of those three, once every request has been answered

# What a user that leaves early goes without
STANDINGS = Names()
STAYING = STANDINGS.add("staying")  # it cannot leave early now
UNASKED = STANDINGS.add("unasked")  # something that it meant to ask, and forgets to
WAITING = STANDINGS.add("waiting")  # an answer, an alternative or a booking
LET_DOWN = STANDINGS.add("let_down")  # an offer, as it has just had a wrong one or "nothing matches"
SEARCHING = STANDINGS.add("searching")  # an offer in any other turn, or a booking while it is asked for a new detail

# How long the call has lasted, in system turns after the greeting
DURATION_STARTS = (1, 3, 5, 7, 10, 15)
DURATIONS = Names(f"from_{start}" for start in DURATION_STARTS)

# Why a dialogue failed. Stored benchmarks hold these numbers, so a new reason goes last.
REASONS = Names()
NO_REASON = REASONS.add("")
NO_OFFER = REASONS.add("no offer")
WRONG_ENTITY = REASONS.add("wrong entity")
UNANSWERED = REASONS.add("unanswered request")
WRONG_ANSWER = REASONS.add("wrong answer")
NOT_BOOKED = REASONS.add("not booked")
HUNG_UP = REASONS.add("hung up")
TURN_LIMIT = REASONS.add("turn limit")
NOT_AGREED = REASONS.add("not agreed")
FALSEHOOD = REASONS.add("falsehood")
WRONG_DETAILS = REASONS.add("wrong details")
NO_REFERENCE = REASONS.add("no reference")


# The domain's settings and the environment's options, as far as the task needs them
class Rules(Record):
    has_database: Flag  # off for a corpus without one
    fallible: Flag  # the user knows only what it was told, and may overlook or forget
    leaves: Flag  # the user gives up by chance, and patience has no points
    forfeit: Flag
    fewest_constraints: Count
    most_constraints: Count
    fewest_requests: Count
    most_requests: Count
    drop: Probability  # of each constraint that a goal can spare
    easy_going: Probability  # that a goal drops them all
    no_match: Probability
    relax: Probability
    changes: Count
    default_holds: Probability
    user_free: Probability
    system_free: Probability
    named: Probability
    books: Probability
    patience: Count
    repeat_cost: Count
    wrong_offer_cost: Count
    # The score's `Prices`
    lapse_price: float
    value_price: float
    detail_price: float


class CodedGoal(Record):
    rng: Rng
    wanted: Wanted  # every other slot's value is DONTCARE, or UNKNOWN in a corpus that does not give it
    constraints: SlotSet  # those that the user means to tell
    requests: SlotSet  # in a task that books, the booking is one of them
    order: Annotated[Array[Int8], MAX_SLOTS]  # of constraints and requests
    length: Count
    first_value: Annotated[Array[Value], MAX_SLOTS]  # as drawn, like `first_requests`
    first_requests: SlotSet
    # The user's own calendar
    free: HalfDaySet
    unavailable: HalfDaySet  # those that the system has said it cannot offer
    half_day: Entity  # the one aimed at
    by_date: Flag  # it names a day by month and day, and not by week and weekday


# A user turn without its values
class CodedReply(Record):
    types: TypeSet  # the slotless acts
    inform: SlotSet
    change: SlotSet  # the part of `inform` that gets a new value
    deny: SlotSet  # rejects the value that the system showed
    request: SlotSet
    confirm: SlotSet


# What the domain and the goal leave open to the user
class Scope(Record):
    constraints: SlotSet
    requests: SlotSet
    changes: SlotSet  # it may give these a new value unprompted
    bounded: SlotSet  # it answers an entity's amount with its bound, and does not deny it
    loose: SlotSet  # it gives these up first when nothing matches
    details: SlotSet  # of a booking, which no search depends on
    browses: Flag  # it may ask for another entity although this one fits
    by_lookup: Flag  # see `judges_by_lookup`
    by_calendar: Flag  # its calendar, and not the simulator, says what it asks for next


# The fields of a mind that `take_view` changes
class FaceValue(Record):
    set_aside: Flag
    fits: Flag
    faulty: Flag
    wrong: SlotSet
    pending: SlotSet
    answered: SlotSet


# A function of the goal and the acts alone, so a corpus can be replayed into it.
class Mind(Record):
    rng: Rng  # the simulator's
    turn: Count  # 0 at the greeting
    situation: Code
    may: CodedReply  # what can be said now without going against the goal
    last: CodedReply  # what was said last
    told: SlotSet
    grounded: SlotSet  # told, and since shown right by the system
    pending: SlotSet  # to be told, or told again
    stale: SlotSet  # moved on from in the calendar, which the system has not been told
    wrong: SlotSet  # shown wrong in this turn
    unsure: SlotSet  # shown in this turn, where a corpus does not give one of the two values
    focus: SlotSet  # what this turn calls for: the slots asked, checked, wrong or matching nothing
    unmatched: SlotSet  # one of them has to change, as nothing matches
    assured: SlotSet  # shown right for the entity on offer
    contradicted: SlotSet  # shown wrong for it
    flaw: Code
    flawed: SlotSet
    voiced: SlotSet  # requests made
    answered: SlotSet
    given: SlotSet  # answered in this turn
    booking: SlotSet  # the booking slot, if the user wants one
    entity: Entity  # on offer
    passed_over: Entity  # it fitted, but the user asked for another
    fits: Flag  # the entity on offer meets the goal
    new_entity: Flag
    accepted: Flag  # the user has said yes to the entity on offer, and not taken that back
    declined: Flag  # or has said no to it
    booked_unasked: Flag  # this turn books what the user has not accepted
    must_decline: Flag  # this turn refuses a booking that another entity can take
    faulty: Flag  # this turn's offer or "nothing matches" goes against the goal
    fallible: Flag  # as in `Rules`, like `leaves`
    leaves: Flag
    turned_away: Flag  # it has heard "nothing matches", and not changed its goal since
    same_act: Flag  # the system has said exactly what it said last
    repeated_itself: Flag  # the user had to, in its last turn
    setbacks: Count  # turns in which it had to
    changes: Count  # of mind
    last_act: Hash  # the system's
    persona: Hash  # the key to the traits that this caller has throughout
    reservation: Reservation
    fallback: Terms  # the details that it changes to, after a refusal
    scope: Scope
    face_value: FaceValue
    heard: Digest
    goal: CodedGoal
    probe: Wanted  # scratch space, like `found`
    found: Annotated[Array[Int32], 8]


class Verdict(Record):
    turns: Count
    patience: Count
    uncorrected: SlotSet  # wrong in the last offer that was charged for, until the user corrects one of them
    spoke_of_entity: Flag  # in the last turn
    entities: Count  # how many have been offered, each with its `Facts`
    booked: Flag
    booked_as_agreed: Flag  # the user had accepted by then
    has_reference: Flag  # the true one has been given for the booking that stands
    false_booking: Hash  # the key of a booking about which a falsehood stands, or 0
    denial_stands: Flag  # `denial` is false, and no entity that disproves it has been named since
    misled: Flag  # while either stood, the user changed its goal or was told another: that cannot be put right
    system_ended: Flag
    reason: Code
    charge: float  # for the latest turn's lapse and unasked facts
    charges: float  # for those of all turns
    conduct: Conduct
    denial: SystemAct  # a "nothing matches" or "there is no other"; it is seldom read, so it comes last


# What the system has said of one entity. A slot is `false` from a false statement until a true one.
class Facts(Record):
    entity: Entity
    given: SlotSet
    correct: SlotSet
    false: SlotSet


class TurnResult(Record):
    reward: float
    score: float
    done: bool
    success: bool
