"""Lulls: an entity is on offer, and the user has just said nothing or only thanks. Another offer is then unasked."""

from dialogue_gym.acts import coded
from dialogue_gym.compiled.bits import mask_of
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Bools
from dialogue_gym.tasks.state import Mind

_ASKING_NOTHING = mask_of([coded.THANKYOU, coded.SILENCE])


@kernel
def in_lull(mind: Mind) -> bool:
    """It goes by what the user really said, so it is for scoring and training, and not for a policy to read."""
    last = mind.last
    content = last.types & ~_ASKING_NOTHING | last.inform | last.deny | last.request | last.confirm
    return mind.entity >= 0 and not content


@stage
def find_lulls(minds: Array[Mind], lulls: Bools) -> None:
    """Write for each dialogue whether it is in one."""
    for row in range(len(minds)):
        lulls[row] = in_lull(minds[row])
