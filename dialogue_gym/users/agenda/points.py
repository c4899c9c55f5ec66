"""The agenda user's named decision points."""

from typing import NamedTuple

from dialogue_gym.acts.coded import MARKER_NAMES
from dialogue_gym.tasks.state import SITUATIONS

# What a reply leads with. The moves from ANSWER to CONFIRM each speak of slots, and may be followed by later ones.
MOVES = (
    "nothing",
    "answer",  # address what the system asked, checked or got wrong
    "change",  # give a constraint a new value
    "add",  # think of a new constraint
    "volunteer",  # pop a constraint off the agenda
    "restate",
    "request",  # pop a request off the agenda
    "insist",  # ask again for what is still unanswered
    "request_other",  # ask for something outside the goal, or already answered
    "confirm",  # ask whether the offer meets a constraint
    "bye",
    "again",  # repeat the last turn
)
NOTHING, ANSWER, CHANGE, ADD, VOLUNTEER, RESTATE, REQUEST, INSIST, REQUEST_OTHER, CONFIRM, LEAVE, AGAIN = range(12)

GEOMETRIC = ("stop", "go")


class Decision(NamedTuple):
    name: str
    options: tuple[str, ...] | None  # None where the options are the domain's slots


# Met in every situation, with parameters of its own in each.
SITUATED = (
    Decision("move", MOVES),
    *(Decision(f"more_{move}", GEOMETRIC) for move in MOVES[ANSWER : CONFIRM + 1]),
    *(Decision(f"marker_{content}", MARKER_NAMES) for content in ("alone", "informing", "asking", "leaving")),
    Decision("value", ("hold", "new")),
)
MOVE = 0  # and the `more_` decision of each move has that move's number
MARKER_ALONE, MARKER_INFORMING, MARKER_ASKING, MARKER_LEAVING, VALUE = range(CONFIRM + 1, len(SITUATED))
PER_SITUATION = len(SITUATED)

# How each move picks its slot: by digging down the agenda, or by a weight per slot.
_PICKS = tuple(
    Decision(f"{move}.dig", GEOMETRIC) if number in (VOLUNTEER, REQUEST, INSIST) else Decision(f"{move}.slot", None)
    for number, move in enumerate(MOVES[ANSWER : CONFIRM + 1], ANSWER)
)
POINTS = (
    *(Decision(f"{situation}.{name}", options) for situation in SITUATIONS for name, options in SITUATED),
    Decision("correction.form", ("inform", "deny")),
    *_PICKS,
)
CORRECTION = len(SITUATIONS) * PER_SITUATION  # and each move's pick follows at the move's number
