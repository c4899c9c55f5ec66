"""What the system knows of each dialogue. All of it comes from its own acts and the n-best lists."""

from dialogue_gym.acts.coded import TYPE_COUNT
from dialogue_gym.acts.digest import DIGEST
from dialogue_gym.acts.kinds import COUNT, ENTITY, FLAG, HASH, PROBABILITY, SLOT_SET, VALUE
from dialogue_gym.compiled.jit import Record, kernel, record
from dialogue_gym.domains.coded.database import WANTED

KEPT_VALUES = 4
COUNTED_MATCHES = 9
FAINT = 0.1  # less than this comes from low in an n-best list

# The likeliest few values of a slot, best first, up to the first probability of zero
SPARSE = record(value=(VALUE, KEPT_VALUES), p=(PROBABILITY, KEPT_VALUES))

# Three cache lines, of which the first holds what is read of every slot in every turn
SLOT = record(
    belief=SPARSE,
    doubt=PROBABILITY,  # that the user wants a value that has not been heard; focus goes by denials of the top value
    questions="i4",  # how often it has been asked for
    heard=VALUE,  # in the latest top hypothesis that gave one
    heard_before=VALUE,  # the same before this turn
    denied=VALUE,
    requested=PROBABILITY,
    unstated=PROBABILITY,  # that the user has said nothing of the slot
    confidence=PROBABILITY,  # in the top value, denials included
    score=PROBABILITY,  # the same, but no higher than the recogniser's own scores make it: what the register goes by
    # This turn's evidence, for the slots in SYSTEM.mentioned
    evidence=SPARSE,
    evidence_total=PROBABILITY,
    denial=PROBABILITY,
    padding=("u1", 24),
)

SYSTEM = record(
    turn=COUNT,
    informed=SLOT_SET,  # given a value by some hypothesis of this turn
    informed_by_top=SLOT_SET,
    mentioned=SLOT_SET,  # informed or denied
    settled=SLOT_SET,  # sure enough to go by, dontcare included
    valued=SLOT_SET,  # settled on a value
    requested=SLOT_SET,
    questioned=SLOT_SET,  # has been asked for
    known=SLOT_SET,  # has a belief
    assumed=SLOT_SET,  # holds its default, unconfirmed
    grounded=SLOT_SET,  # its top value was shown and not contested
    given=SLOT_SET,  # answered about the current offer
    pending=SLOT_SET,  # requested and not given
    applicable=SLOT_SET,
    useful=SLOT_SET,  # unknown, and could tell the matches apart
    varying=SLOT_SET,  # the matches differ in it
    heard=(PROBABILITY, TYPE_COUNT),  # of each act type in this turn
    match_count=COUNT,
    matches=("i4", COUNTED_MATCHES),
    offered=ENTITY,
    offer_fits=FLAG,  # what is wanted now
    looked_up=FLAG,  # an offer or "nothing matches" has been made for what is wanted now
    booked=FLAG,
    booked_as_agreed=FLAG,  # an acceptance had been heard by then
    declined=FLAG,  # a no to the offer was heard for certain, and no yes since
    must_move_on=FLAG,  # the same, and nothing since has given a reason to name that entity again
    offers=COUNT,
    no_matches=COUNT,
    objections="f8",  # the expected number of offers that the user corrected
    alternative=PROBABILITY,  # that the user is waiting for another offer
    questions=COUNT,
    prompts=COUNT,
    repeats=COUNT,
    signature=HASH,  # of its last act
    said=DIGEST,  # its last act
    wanted=WANTED,
)


@kernel
def accumulate(sparse: Record, value: int, p: float) -> None:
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
def probability_of(sparse: Record, value: int) -> float:
    """0 for a value that is not kept."""
    for at in range(KEPT_VALUES):
        if sparse.value[at] == value:
            return float(sparse.p[at])
    return 0.0


@kernel
def scale(sparse: Record, factor: float) -> None:
    """Multiply every probability."""
    for at in range(KEPT_VALUES):
        sparse.p[at] *= factor
