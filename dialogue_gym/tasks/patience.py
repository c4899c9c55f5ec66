"""Patience as points, which the system spends by wrong offers and repeats. At zero the user hangs up."""

from dialogue_gym.acts import coded
from dialogue_gym.compiled.bits import bit, mask_of
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.tasks import state
from dialogue_gym.tasks.state import Mind, Rules, Verdict

_REACTIONS = mask_of([coded.AFFIRM, coded.NEGATE, coded.REQALTS])


@kernel
def spend_patience(rules: Rules, mind: Mind, verdict: Verdict, fresh: int) -> None:
    """Charge for a wrong offer and for a repeat, but not for those that the user's own turns brought about.

    `fresh` are the slots that the act gives about its entity for the first time.
    """
    last = mind.last
    if (last.inform | last.deny) & verdict.uncorrected:
        verdict.uncorrected = 0
    let_pass = mind.faulty and mind.wrong != 0 and not mind.wrong & ~verdict.uncorrected
    if mind.faulty and not let_pass:
        verdict.patience -= rules.wrong_offer_cost
        verdict.uncorrected = mind.wrong
    user_spoke = (last.inform | last.deny | last.request | last.types & _REACTIONS) != 0
    repeated, asks_again = _repeats(mind, verdict, fresh), mind.heard.types == bit(coded.REPEAT)
    if repeated and user_spoke and (asks_again or not (let_pass or _invited(mind))):
        verdict.patience -= rules.repeat_cost


@kernel
def _repeats(mind: Mind, verdict: Verdict, fresh: int) -> bool:
    """Whether the act is the last one again, or speaks of the same entity with nothing new. Notes it for next time."""
    speaks_of_entity = mind.heard.name >= 0
    same_entity = speaks_of_entity and verdict.spoke_of_entity and not mind.new_entity
    nothing_new = not (mind.booking or fresh)
    verdict.spoke_of_entity = speaks_of_entity
    return mind.same_act != 0 or (same_entity and nothing_new)


@kernel
def _invited(mind: Mind) -> bool:
    """Whether the user's last turn called for what the system has said again."""
    last, heard = mind.last, mind.heard
    asked_for_it = (last.request & mind.given) != 0
    still_unanswered = (heard.asked & ~mind.told) != 0
    fits_new_goal = last.change != 0 and heard.name >= 0 and mind.fits != 0
    return asked_for_it or still_unanswered or fits_new_goal or mind.situation == state.NO_MATCH
