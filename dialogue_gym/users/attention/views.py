"""Replayed turns as a user sees them who overlooks each flaw, and as one does who notices it."""

from typing import Any, NamedTuple

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.kinds import Code
from dialogue_gym.compiled.bits import mask_of
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Array, Floats, Grid, Record, allocate, as_records
from dialogue_gym.tasks.attention import duration, partly_served, standing, take_view
from dialogue_gym.tasks.state import NO_FLAW, CodedReply, Mind

GOODBYE, THANKFUL_GOODBYE = mask_of([coded.BYE]), mask_of([coded.BYE, coded.THANKYOU])


class Plight(Record):
    standing: Code
    duration: Code
    served: Code


class Views(NamedTuple):
    """Both arrays are indexed by whether the user notices, and then by turn. A turn with no flaw is alike in both."""

    minds: Grid[Mind]
    plights: Grid[Plight]  # what bears on leaving


def both_views(minds: Array[Mind]) -> Views:
    """The minds themselves are left as they are."""
    views = Views(allocate(Mind, 2, len(minds)), allocate(Plight, 2, len(minds)))
    _take_views(as_records(np.ascontiguousarray(minds), Mind), *views)
    return views


def goodbye_chances(replies: Array[CodedReply], thanks: float) -> Floats:
    """The chance of each reply from a user who is leaving early."""
    wordless = (replies["inform"] | replies["deny"] | replies["request"] | replies["confirm"]) == 0
    return wordless * ((replies["types"] == GOODBYE) * (1 - thanks) + (replies["types"] == THANKFUL_GOODBYE) * thanks)


def chances_by_view(notices: Any, leaving: Any, goodbyes: Any, replying: Any) -> tuple[Any, Any]:
    """The chance of overlooking and giving each reply, and that of noticing and giving it. For arrays or tensors.

    `leaving` is the chance to leave early and `replying` that of the reply otherwise, both by view.
    """
    given_view = leaving * goodbyes + (1 - leaving) * replying
    return (1 - notices) * given_view[0], notices * given_view[1]


@stage
def _take_views(minds: Array[Mind], views: Grid[Mind], plights: Grid[Plight]) -> None:
    """Copy each mind into both views, and describe its plight in each."""
    for notices in range(2):
        for turn in range(len(minds)):
            views[notices, turn] = minds[turn]
            mind, plight = views[notices, turn], plights[notices, turn]
            if mind.flaw != NO_FLAW:
                take_view(mind, notices == 1)
            plight.standing, plight.duration, plight.served = standing(mind), duration(mind), partly_served(mind)
