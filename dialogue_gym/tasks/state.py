"""What the task keeps for each dialogue: the goal, the user's view of what has been said, and the verdict."""

from dialogue_gym.acts.coded import SYSTEM_ACT
from dialogue_gym.acts.digest import DIGEST
from dialogue_gym.acts.kinds import (
    CODE,
    COUNT,
    ENTITY,
    FLAG,
    HALF_DAY_SET,
    HASH,
    PROBABILITY,
    SLOT_SET,
    TYPE_SET,
    VALUE,
    Names,
)
from dialogue_gym.compiled.jit import record
from dialogue_gym.compiled.rng import RNG
from dialogue_gym.domains.coded.database import WANTED
from dialogue_gym.domains.domain import MAX_SLOTS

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
SEARCHING = STANDINGS.add("searching")  # an offer, in any other turn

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

# The domain's settings and the environment's options, as far as the task needs them
RULES = record(
    has_database=FLAG,  # off for a corpus without one
    fallible=FLAG,  # the user knows only what it was told, and may overlook or forget
    leaves=FLAG,  # the user gives up by chance, and patience has no points
    forfeit=FLAG,
    fewest_constraints=COUNT,
    most_constraints=COUNT,
    fewest_requests=COUNT,
    most_requests=COUNT,
    no_match=PROBABILITY,
    relax=PROBABILITY,
    changes=COUNT,
    default_holds=PROBABILITY,
    user_free=PROBABILITY,
    system_free=PROBABILITY,
    patience=COUNT,
    repeat_cost=COUNT,
    wrong_offer_cost=COUNT,
)

GOAL = record(
    rng=RNG,
    wanted=WANTED,  # every other slot's value is DONTCARE, or UNKNOWN in a corpus that does not give it
    constraints=SLOT_SET,  # those that the user means to tell
    requests=SLOT_SET,  # in a task that books, the booking is one of them
    order=("i1", MAX_SLOTS),  # of constraints and requests
    length=COUNT,
    first_value=(VALUE, MAX_SLOTS),  # as drawn, like `first_requests`
    first_requests=SLOT_SET,
    # The user's own calendar
    free=HALF_DAY_SET,
    unavailable=HALF_DAY_SET,  # those that the system has said it cannot offer
    half_day=ENTITY,  # the one aimed at
    by_date=FLAG,  # it names a day by month and day, and not by week and weekday
)

# A user turn without its values
REPLY = record(
    types=TYPE_SET,  # the slotless acts
    inform=SLOT_SET,
    change=SLOT_SET,  # the part of `inform` that gets a new value
    deny=SLOT_SET,  # rejects the value that the system showed
    request=SLOT_SET,
    confirm=SLOT_SET,
)

# What the domain and the goal leave open to the user
SCOPE = record(
    constraints=SLOT_SET,
    requests=SLOT_SET,
    changes=SLOT_SET,  # it may give these a new value unprompted
    loose=SLOT_SET,  # it gives these up first when nothing matches
    browses=FLAG,  # it may ask for another entity although this one fits
    by_lookup=FLAG,  # see `judges_by_lookup`
    by_calendar=FLAG,  # its calendar, and not the simulator, says what it asks for next
)

# The fields of a mind that `take_view` changes
FACE_VALUE = record(set_aside=FLAG, fits=FLAG, faulty=FLAG, wrong=SLOT_SET, pending=SLOT_SET, answered=SLOT_SET)

# A function of the goal and the acts alone, so a corpus can be replayed into it.
MIND = record(
    rng=RNG,  # the simulator's
    turn=COUNT,  # 0 at the greeting
    situation=CODE,
    may=REPLY,  # what can be said now without going against the goal
    last=REPLY,  # what was said last
    told=SLOT_SET,
    grounded=SLOT_SET,  # told, and since shown right by the system
    pending=SLOT_SET,  # to be told, or told again
    stale=SLOT_SET,  # moved on from in the calendar, which the system has not been told
    wrong=SLOT_SET,  # shown wrong in this turn
    unsure=SLOT_SET,  # shown in this turn, where a corpus does not give one of the two values
    focus=SLOT_SET,  # what this turn calls for: the slots asked, checked, wrong or matching nothing
    unmatched=SLOT_SET,  # one of them has to change, as nothing matches
    assured=SLOT_SET,  # shown right for the entity on offer
    contradicted=SLOT_SET,  # shown wrong for it
    flaw=CODE,
    flawed=SLOT_SET,
    voiced=SLOT_SET,  # requests made
    answered=SLOT_SET,
    given=SLOT_SET,  # answered in this turn
    booking=SLOT_SET,  # the booking slot, in a task that books
    entity=ENTITY,  # on offer
    passed_over=ENTITY,  # it fitted, but the user asked for another
    fits=FLAG,  # the entity on offer meets the goal
    new_entity=FLAG,
    accepted=FLAG,  # the user has said yes to the entity on offer, and not taken that back
    declined=FLAG,  # or has said no to it
    booked_unasked=FLAG,  # this turn books what the user has not accepted
    faulty=FLAG,  # this turn's offer or "nothing matches" goes against the goal
    fallible=FLAG,  # as in RULES, like `leaves`
    leaves=FLAG,
    turned_away=FLAG,  # it has heard "nothing matches", and not changed its goal since
    same_act=FLAG,  # the system has said exactly what it said last
    repeated_itself=FLAG,  # the user had to, in its last turn
    setbacks=COUNT,  # turns in which it had to
    changes=COUNT,  # of mind
    last_act=HASH,  # the system's
    persona=HASH,  # the key to the traits that this caller has throughout
    scope=SCOPE,
    face_value=FACE_VALUE,
    heard=DIGEST,
    goal=GOAL,
    probe=WANTED,  # scratch space, like `found`
    found=("i4", 8),
)

VERDICT = record(
    turns=COUNT,
    patience=COUNT,
    uncorrected=SLOT_SET,  # wrong in the last offer that was charged for, until the user corrects one of them
    spoke_of_entity=FLAG,  # in the last turn
    entities=COUNT,  # how many have been offered, each with its FACTS
    booked=FLAG,
    booked_as_agreed=FLAG,  # the user had accepted by then
    denial_stands=FLAG,  # `denial` is false, and no entity that disproves it has been named since
    misled=FLAG,  # while it stood, the user changed its goal or was told another: that cannot be put right
    system_ended=FLAG,
    reason=CODE,
    denial=SYSTEM_ACT,  # a "nothing matches" or "there is no other"; it is seldom read, so it comes last
)

# What the system has said of one entity. A slot is `false` from a false statement until a true one.
FACTS = record(entity=ENTITY, given=SLOT_SET, correct=SLOT_SET, false=SLOT_SET)

RESULT = record(reward="f8", score="f8", done="?", success="?")
