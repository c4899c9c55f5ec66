"""What the system knows of each dialogue. All of it comes from its own acts and the n-best lists."""

from dialogue_gym.acts.coded import TYPE_COUNT
from dialogue_gym.compiled.jit import Record, kernel, record
from dialogue_gym.domains.coded.database import WANTED

KEPT_VALUES = 4
COUNTED_MATCHES = 9
FAINT = 0.1  # less than this comes from low in an n-best list

# The likeliest few values of a slot, best first, up to the first probability of zero
SPARSE = record(value=("i4", KEPT_VALUES), p=("f8", KEPT_VALUES))

SLOT = record(
    belief=SPARSE,
    unstated="f8",  # the probability that the user has said nothing of the slot
    doubt="f8",  # that the user wants a value that has not been heard; focus goes by denials of the top value
    confidence="f8",  # in the top value, denials included
    score="f8",  # the same, but no higher than the recogniser's own scores make it: what the register goes by
    # This turn's evidence, for the slots in SYSTEM.mentioned
    evidence=SPARSE,
    evidence_total="f8",
    denial="f8",
    gained=("f8", KEPT_VALUES),  # scratch space for the Bayesian tracker
    denied="i4",
    requested="f8",
    said="i4",  # the value in the system's last act
    heard="i4",  # the value in the latest top hypothesis that gave one
    heard_before="i4",  # the same before this turn
    questions="i4",
)

SYSTEM = record(
    turn="i8",
    # The system's last act. After repeat(), the question before it still stands.
    types="i8",
    asked="i8",
    checked="i8",
    checked_requests="i8",
    stated="i8",  # slots given a value
    # Sets of slots
    informed="i8",  # given a value by some hypothesis of this turn
    informed_by_top="i8",
    mentioned="i8",  # informed or denied
    settled="i8",  # sure enough to go by, dontcare included
    valued="i8",  # settled on a value
    requested="i8",
    questioned="i8",  # has been asked for
    known="i8",  # has a belief
    assumed="i8",  # holds its default, unconfirmed
    grounded="i8",  # its top value was shown and not contested
    given="i8",  # answered about the current offer
    pending="i8",  # requested and not given
    applicable="i8",
    useful="i8",  # unknown, and could tell the matches apart
    varying="i8",
    heard=("f8", TYPE_COUNT),  # the confidence of each act type in this turn
    wanted=WANTED,
    match_count="i8",
    matches=("i4", COUNTED_MATCHES),
    offered="i8",
    offer_fits="u1",  # what is wanted now
    looked_up="u1",  # an offer or "nothing matches" has been made for what is wanted now
    booked="u1",
    offers="i8",
    no_matches="i8",
    objections="f8",  # the expected number of offers that the user corrected
    alternative="f8",  # that the user is waiting for another offer
    questions="i8",
    prompts="i8",
    repeats="i8",
    signature="u8",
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
    for at in range(KEPT_VALUES):
        if sparse.value[at] == value:
            return float(sparse.p[at])
    return 0.0


@kernel
def scale(sparse: Record, factor: float) -> None:
    for at in range(KEPT_VALUES):
        sparse.p[at] *= factor
