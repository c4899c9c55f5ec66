"""The network's nodes, their parents, and where each table lies in one flat array of probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

from dialogue_gym.acts.coded import MARKER_NAMES
from dialogue_gym.compiled.jit import Array
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.state import SITUATIONS

# What a slot is to the user in this turn. The last three concern a request for it, the others its value.
ROLES = ("misheard", "presumed", "called_for", "untold", "just_told", "told", "open", "just_asked", "answered")
(MISHEARD, PRESUMED, CALLED_FOR, UNTOLD, JUST_TOLD, TOLD, OPEN, JUST_ASKED, ANSWERED) = range(len(ROLES))
ADDED = TOLD + 1  # the one state of the parent `informed` that is no role
ASIDES = ("add", "ask", "confirm")
(ADD, ASK, CONFIRM) = range(len(ASIDES))
LEVELS = ("low", "medium", "high")
NO_YES = ("no", "yes")

STATES: dict[str, tuple[str, ...]] = {
    "situation": SITUATIONS,
    "question": ("none", "anything_else", "check"),
    "role": ROLES,
    "informed": (*ROLES[:OPEN], "added"),
    "aside": ASIDES,
    # What the reply holds so far: `one` and `more` count the slots of the same kind, and `other` means none of those.
    "said": ("nothing", "other", "one", "more"),
    "place": ("earlier", "last"),
    "content": ("nothing", "values", "questions", "goodbye"),
    "offered": NO_YES,
    "changed": NO_YES,
    "repaired": NO_YES,
    "about": ("value", "request"),
    "user": ("silent", "said"),
    "system": ("passed", "right", "asked", "wrong"),
    "knowledge": LEVELS,
}
SITUATION_COUNT, LEVEL_COUNT = len(SITUATIONS), len(LEVELS)


@dataclass(frozen=True)
class Node:
    name: str
    meaning: str
    parents: tuple[str, ...]
    states: tuple[str, ...]  # empty where they are the domain's slots
    start: int

    @property
    def shape(self) -> tuple[int, ...]:
        return *(len(STATES[parent]) for parent in self.parents), len(self.states) or MAX_SLOTS

    @property
    def end(self) -> int:
        return self.start + prod(self.shape)

    def rows(self, cells: Array) -> Array:
        """This node's part of a flat array, as a view with a row for each of `contexts`."""
        return cells[self.start : self.end].reshape(-1, self.shape[-1])

    def contexts(self) -> Iterator[tuple[str, ...]]:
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
CELLS = NODES["change"].end
