"""The network's nodes, their parents, and where each table lies in one flat array of probabilities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

from dialogue_gym.acts.coded import MARKER_NAMES
from dialogue_gym.acts.kinds import Names
from dialogue_gym.compiled.records import Floats
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.state import DURATIONS, FLAWS, SITUATIONS, STANDINGS

# What a slot is to the user in this turn, as to its value ...
ROLES = Names()
MISHEARD = ROLES.add("misheard")
PRESUMED = ROLES.add("presumed")
CALLED_FOR = ROLES.add("called_for")
UNTOLD = ROLES.add("untold")
JUST_TOLD = ROLES.add("just_told")
TOLD = ROLES.add("told")
INFORMED = Names(ROLES)
ADDED = INFORMED.add("added")
# ... or as to a request for it
OPEN = ROLES.add("open")
JUST_ASKED = ROLES.add("just_asked")
ANSWERED = ROLES.add("answered")

ASIDES = Names()
ADD = ASIDES.add("add")
ASK = ASIDES.add("ask")
CONFIRM = ASIDES.add("confirm")

QUESTIONS = Names()
NO_QUESTION = QUESTIONS.add("none")
ANYTHING_ELSE = QUESTIONS.add("anything_else")
CHECK = QUESTIONS.add("check")

CONTENTS = Names()
NO_CONTENT = CONTENTS.add("nothing")
VALUES = CONTENTS.add("values")
ASKING = CONTENTS.add("questions")
GOODBYE = CONTENTS.add("goodbye")

ABOUT = Names()
A_VALUE = ABOUT.add("value")
A_REQUEST = ABOUT.add("request")

# What the system's turn did with a slot
TREATMENTS = Names()
PASSED = TREATMENTS.add("passed")
GOT_RIGHT = TREATMENTS.add("right")
ASKED = TREATMENTS.add("asked")
GOT_WRONG = TREATMENTS.add("wrong")

LEVELS = ("low", "medium", "high")
NO_YES = ("no", "yes")

STATES: dict[str, Sequence[str]] = {
    "situation": SITUATIONS,
    "question": QUESTIONS,
    "role": ROLES,
    "informed": INFORMED,
    "aside": ASIDES,
    # What the reply holds so far: `one` and `more` count the slots of the same kind, and `other` means none of those.
    "said": ("nothing", "other", "one", "more"),
    "place": ("earlier", "last"),
    "content": CONTENTS,
    "offered": NO_YES,
    "changed": NO_YES,
    "repaired": NO_YES,
    "about": ABOUT,
    "user": ("silent", "said"),
    "system": TREATMENTS,
    "knowledge": LEVELS,
    "flaw": FLAWS,
    "standing": STANDINGS,
    "duration": DURATIONS,
    "served": NO_YES,
}
SITUATION_COUNT, LEVEL_COUNT, DURATION_COUNT = len(SITUATIONS), len(LEVELS), len(DURATIONS)


@dataclass(frozen=True)
class Node:
    """A node, whose table takes the cells from `start` to `end`."""

    name: str
    meaning: str
    parents: tuple[str, ...]
    states: tuple[str, ...]  # empty where they are the domain's slots
    start: int

    @property
    def shape(self) -> tuple[int, ...]:
        """The sizes of its parents, and then its own."""
        return *(len(STATES[parent]) for parent in self.parents), len(self.states) or MAX_SLOTS

    @property
    def end(self) -> int:
        """One past its last cell."""
        return self.start + prod(self.shape)

    def rows(self, cells: Floats) -> Floats:
        """This node's part of a flat array, as a view with a row for each of `contexts`."""
        return cells[self.start : self.end].reshape(-1, self.shape[-1])

    def contexts(self) -> Iterator[tuple[str, ...]]:
        """Every combination of the parents' states, in the order of the rows."""
        return product(*(STATES[parent] for parent in self.parents))


NODES: dict[str, Node] = {}


def _node(name: str, meaning: str, parents: str, states: tuple[str, ...] = NO_YES) -> int:
    start = max((node.end for node in NODES.values()), default=0)
    NODES[name] = Node(name, meaning, tuple(parents.split()), states, start)
    return start


KNOWLEDGE = _node("knowledge", "how settled a slot now is for the user", "about user system knowledge", LEVELS)
CLOSE = _node("close", "say goodbye", "situation question")
MENTION = _node("mention", "give the slot's value, or ask for it", "role situation said place knowledge")
ASIDE = _node("aside", "add a constraint, ask beyond the goal, or confirm a value", "aside situation said")
SLOT = _node("slot", "which slot the aside is about", "aside offered", ())
DENY = _node("deny", "reject the wrong value that the system showed", "repaired")
MARKER = _node("marker", "the slotless act beside the content", "situation question content", MARKER_NAMES)
CHANGE = _node("change", "the value given is a new one", "informed situation changed")
GROUNDING = _node("grounding", "notice that the system has not got the slot right", "flaw knowledge")
GIVE_UP = _node("give_up", "leave without being satisfied", "standing duration served")
ATTENTION_NODES = ("grounding", "give_up")
CELLS = NODES["give_up"].end
