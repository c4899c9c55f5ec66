"""Whether the user has accepted the offer, or turned it down. It goes by the acts alone."""

from dialogue_gym.acts.coded import NAME
from dialogue_gym.acts.digest import accepting, refusing
from dialogue_gym.compiled.bits import bit, has
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.domains.coded.database import NO_ENTITY
from dialogue_gym.tasks.state import Mind


@kernel
def note_agreement(mind: Mind) -> None:
    """Take in `mind.last`. A no leaves the offer open if it comes with a question, or a value not yet shown for it."""
    last = mind.last
    if mind.entity == NO_ENTITY:
        return
    says_no = (last.types & refusing(mind.heard)) != 0 or has(last.deny, NAME)
    says_yes = (
        not says_no
        and mind.heard.about_offer
        and (last.types & accepting(mind.heard) | last.request & mind.booking) != 0
    )
    if says_no or last.change or last.deny:
        mind.accepted = False
        mind.answered &= ~mind.booking
    elif says_yes:
        mind.accepted = True
    if says_yes or last.change or last.request:
        mind.declined, mind.passed_over = False, NO_ENTITY
    elif says_no:
        mind.declined |= not (last.inform | last.deny & ~bit(NAME)) & ~mind.assured
        if mind.fits and mind.passed_over != mind.entity:
            mind.changes += 1
            mind.passed_over = mind.entity
