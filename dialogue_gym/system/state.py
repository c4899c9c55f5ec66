"""What the system knows of each dialogue. All of it comes from its own acts and the n-best lists."""

from typing import Annotated

from dialogue_gym.acts.coded import TYPE_COUNT
from dialogue_gym.acts.digest import Digest
from dialogue_gym.acts.kinds import Count, Entity, Flag, Hash, Probability, SlotSet, Value
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Int32, Record, UInt8
from dialogue_gym.domains.coded.booking import Reservation
from dialogue_gym.domains.coded.database import Wanted

KEPT_VALUES = 4
COUNTED_MATCHES = 9
CLEAR = 0.8  # a score that leaves no real doubt
FAINT = 0.1  # less than this comes from low in an n-best list


# The likeliest few values of a slot, best first, up to the first probability of zero
class Sparse(Record):
    value: Annotated[Array[Value], KEPT_VALUES]
    p: Annotated[Array[Probability], KEPT_VALUES]


# Three cache lines, of which the first holds what is read of every slot in every turn
class SlotState(Record):
    belief: Sparse
    doubt: Probability  # that the user wants a value that has not been heard; focus goes by denials of the top value
    questions: Int32  # how often it has been asked for
    heard: Value  # in the latest top hypothesis that gave one
    heard_before: Value  # the same before this turn
    denied: Value
    requested: Probability
    unstated: Probability  # that the user has said nothing of the slot
    confidence: Probability  # in the top value, denials included
    score: Probability  # the same, but no higher than the recogniser's own scores make it: what the register goes by
    # This turn's evidence, for the slots in `SystemState.mentioned`
    evidence: Sparse
    evidence_total: Probability
    denial: Probability
    padding: Annotated[Array[UInt8], 24]


class SystemState(Record):
    turn: Count
    informed: SlotSet  # given a value by some hypothesis of this turn
    informed_by_top: SlotSet
    mentioned: SlotSet  # informed or denied
    settled: SlotSet  # sure enough to go by, dontcare included
    valued: SlotSet  # settled on a value
    requested: SlotSet
    questioned: SlotSet  # has been asked for
    known: SlotSet  # has a belief
    assumed: SlotSet  # holds its default, unconfirmed
    grounded: SlotSet  # its top value was shown and not contested
    given: SlotSet  # answered about the current offer
    pending: SlotSet  # requested and not given
    applicable: SlotSet
    useful: SlotSet  # unknown, and could tell the matches apart
    varying: SlotSet  # the matches differ in it
    heard: Annotated[Array[Probability], TYPE_COUNT]  # of each act type in this turn
    match_count: Count
    matches: Annotated[Array[Int32], COUNTED_MATCHES]
    offered: Entity
    offer_fits: Flag  # what is wanted now
    looked_up: Flag  # an offer or "nothing matches" has been made for what is wanted now
    booked: Flag
    booked_as_agreed: Flag  # an acceptance had been heard by then
    declined: Flag  # a no to the offer was heard for certain, and no yes since
    must_move_on: Flag  # the same, and nothing since has given a reason to name that entity again
    offers: Count
    no_matches: Count
    objections: float  # the expected number of offers that the user corrected
    alternative: Probability  # that the user is waiting for another offer
    questions: Count
    prompts: Count
    repeats: Count
    # Since the last "nothing matches"
    asked_once: SlotSet
    asked_twice: SlotSet
    checked_once: SlotSet
    checked_twice: SlotSet
    described: Entity  # the last whose attributes were all given
    described_last: Flag  # in the last turn
    clear: Flag  # the user's last turn has a top hypothesis of at least CLEAR
    lost: Probability  # that the user's last turn came through empty
    # Since an entity was last named
    lost_turns: float
    objected: Probability  # that the user has given a value, or said no
    reservation: Reservation
    signature: Hash  # of its last act
    said: Digest  # its last act
    wanted: Wanted


@kernel
def accumulate(sparse: Sparse, value: int, p: float) -> None:
    """Add to a value's probability and keep the order. Where there is no room, the least likely value is lost."""
    at = 0
    while at < KEPT_VALUES - 1 and sparse.p[at] > 0 and sparse.value[at] != value:
        at += 1
    if sparse.value[at] == value:
        p += sparse.p[at]
    elif p <= sparse.p[at]:
        return
    while at > 0 and sparse.p[at - 1] < p:
        sparse.value[at], sparse.p[at] = sparse.value[at - 1], sparse.p[at - 1]
        at -= 1
    sparse.value[at], sparse.p[at] = value, p


@kernel
def probability_of(sparse: Sparse, value: int) -> float:
    """0 for a value that is not kept."""
    for at in range(KEPT_VALUES):
        if sparse.value[at] == value:
            return float(sparse.p[at])
    return 0.0


@kernel
def scale(sparse: Sparse, factor: float) -> None:
    """Multiply every probability."""
    for at in range(KEPT_VALUES):
        sparse.p[at] *= factor
