"""Two habits that a score does not show, and that a person would mind: switching entity unasked, and repeating."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.kinds import Count, Flag
from dialogue_gym.compiled.bits import mask_of
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Record
from dialogue_gym.tasks.state import Mind

_ASKING_NOTHING = mask_of([coded.THANKYOU, coded.SILENCE])


class Manners(Record):
    lull: Flag  # with an entity on offer, the user has just said nothing or only thanks
    lulls: Count  # system turns after one
    switches: Count  # those of them that offer another entity
    repeats: Count  # system turns that are exactly the one before


@kernel
def note_lull(mind: Mind, tally: Manners) -> None:
    """Take in one exchange, but for its being a repeat."""
    tally.lulls += tally.lull
    tally.switches += tally.lull and mind.new_entity
    last = mind.last
    content = last.types & ~_ASKING_NOTHING | last.inform | last.deny | last.request | last.confirm
    tally.lull = mind.entity >= 0 and not content
