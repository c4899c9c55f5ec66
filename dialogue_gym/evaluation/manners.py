"""Two habits that a score does not show, and that a person would mind: switching entity unasked, and repeating."""

from dialogue_gym.acts.kinds import COUNT, FLAG
from dialogue_gym.compiled.jit import Record, kernel, record
from dialogue_gym.policies.unasked_offers import in_lull

MANNERS = record(
    lull=FLAG,  # with an entity on offer, the user has just said nothing or only thanks
    lulls=COUNT,  # system turns after one
    switches=COUNT,  # those of them that offer another entity
    repeats=COUNT,  # system turns that are exactly the one before
)


@kernel
def note_manners(mind: Record, tally: Record) -> None:
    """Take in one exchange."""
    if mind.turn == 0:
        tally.lull = tally.lulls = tally.switches = tally.repeats = 0
    tally.lulls += tally.lull
    tally.switches += tally.lull and mind.new_entity
    tally.repeats += mind.same_act
    tally.lull = in_lull(mind)
