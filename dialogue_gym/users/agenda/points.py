"""The agenda user's named decision points."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dialogue_gym.acts.coded import MARKER_NAMES
from dialogue_gym.acts.kinds import Names
from dialogue_gym.compiled.bits import has, mask_of
from dialogue_gym.compiled.records import Ints
from dialogue_gym.tasks.state import SITUATIONS

# What a reply leads with
MOVES = Names()
NOTHING = MOVES.add("nothing")
ANSWER = MOVES.add("answer")  # address what the system asked, checked or got wrong
CHANGE = MOVES.add("change")  # give a constraint a new value
ADD = MOVES.add("add")  # think of a new constraint
VOLUNTEER = MOVES.add("volunteer")  # pop a constraint off the agenda
RESTATE = MOVES.add("restate")
REQUEST = MOVES.add("request")  # pop a request off the agenda
INSIST = MOVES.add("insist")  # ask again for what is still unanswered
REQUEST_OTHER = MOVES.add("request_other")  # ask for something outside the goal, or already answered
CONFIRM = MOVES.add("confirm")  # ask whether the offer meets a constraint
LEAVE = MOVES.add("bye")
AGAIN = MOVES.add("again")  # repeat the last turn

# The moves that speak of slots, in the order in which they can follow one another in a reply
SLOT_MOVES = (ANSWER, CHANGE, ADD, VOLUNTEER, RESTATE, REQUEST, INSIST, REQUEST_OTHER, CONFIRM)
REQUESTING = mask_of([REQUEST, INSIST, REQUEST_OTHER])
QUESTIONING = REQUESTING | mask_of([CONFIRM])
FROM_AGENDA = mask_of([VOLUNTEER, REQUEST, INSIST])

GEOMETRIC = ("stop", "go")


class Decision(NamedTuple):
    """A decision point."""

    name: str
    options: tuple[str, ...] | None  # None where the options are the domain's slots


def _point(points: list[Decision], name: str, options: Sequence[str] | None) -> int:
    points.append(Decision(name, None if options is None else tuple(options)))
    return len(points) - 1


def _by_move(points: list[Decision], decision: Callable[[int], tuple[str, Sequence[str] | None]]) -> Ints:
    numbers = np.zeros(len(MOVES), np.int64)
    numbers[list(SLOT_MOVES)] = [_point(points, *decision(move)) for move in SLOT_MOVES]
    return numbers


# Met in every situation, with parameters of its own in each
SITUATED: list[Decision] = []
MOVE = _point(SITUATED, "move", MOVES)
MORE = _by_move(SITUATED, lambda move: (f"more_{MOVES[move]}", GEOMETRIC))
MARKER_ALONE = _point(SITUATED, "marker_alone", MARKER_NAMES)
MARKER_INFORMING = _point(SITUATED, "marker_informing", MARKER_NAMES)
MARKER_ASKING = _point(SITUATED, "marker_asking", MARKER_NAMES)
MARKER_LEAVING = _point(SITUATED, "marker_leaving", MARKER_NAMES)
VALUE = _point(SITUATED, "value", ("hold", "new"))
PER_SITUATION = len(SITUATED)

POINTS = [Decision(f"{situation}.{name}", options) for situation in SITUATIONS for name, options in SITUATED]
CORRECTION = _point(POINTS, "correction.form", ("inform", "deny"))
# How each move picks its slot: by digging down the agenda, or by a weight per slot
PICK = _by_move(
    POINTS, lambda move: (f"{MOVES[move]}.dig", GEOMETRIC) if has(FROM_AGENDA, move) else (f"{MOVES[move]}.slot", None)
)
