"""A domain in memory: its ontology, database and task settings."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dialogue_gym.acts import kinds
from dialogue_gym.domains.traits import TASKS, Traits

MAX_SLOTS = kinds.MAX_SLOTS
MAX_VALUES = 10_000
MAX_ENTITIES = 1_000_000
MAX_TURNS = 10_000
MAX_PATIENCE = 10**9
EMPTY_CELL = -1
NAME_SLOT = "name"
NAMED_SLOT = "named"  # the constraint by which a user asks for one entity
DETAIL_BITS, MAX_DETAILS, MAX_DETAIL_VALUES = 10, 6, 1_000  # so that all details fit in one integer


@dataclass(frozen=True)
class Slot:
    """A property that can be talked about, with its values and its roles in a goal."""

    name: str
    values: tuple[str, ...] = ()
    constraint: bool = False  # the user may want a value, and the system may ask for it
    requestable: bool = False  # the user may ask for it
    required: bool = False  # every goal constrains it, and never relaxes it
    default: str | None = None  # what the system assumes until it hears otherwise
    weight: float = 1.0  # how often, relative to other slots, a goal draws it
    only_with: tuple[str, tuple[str, ...]] | None = None  # applies only where that slot has one of those values
    bound: str | None = None  # at_most, at_least or either, if users want a bound; see `bounds/scale.py` for its values
    unit: str | None = None  # of its amounts, such as km or €


@dataclass(frozen=True)
class GoalSettings:
    """How users' goals are drawn: the `goals` section of a domain file."""

    constraints: tuple[int, int] = (1, 3)  # fewest and most, beyond the required ones
    requests: tuple[int, int] = (1, 3)
    no_match: float = 0.2  # share of first goals that are made to match nothing
    relax: float = 0.5  # chance that a revised constraint becomes dontcare rather than another value
    changes: int = 2  # most changes of mind in a dialogue
    default_holds: float = 0.6  # chance that a slot's default is what the caller wants
    user_free: float = 0.4  # schedule: share of free half days in the user's calendar
    system_free: float = 0.6  # schedule: the same for the system
    named: float = 0.0  # share of goals that ask for an entity by its name
    books: float = 0.65  # book: share of goals that book, where the others ask; as in MultiWOZ


@dataclass(frozen=True)
class BookingSettings:
    """In the task `book`, whose last slots are the details, the reference and the booking.

    Each row of `free` has an entity, and then a value for each detail, or EMPTY_CELL for any.
    """

    details: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()  # the details that a user changes only as a last resort
    refused: float = 0.0  # the chance that a booking is not free
    free: tuple[tuple[int, ...], ...] = ()  # if there are any rows, nothing else is free


@dataclass(frozen=True)
class Patience:
    """The option `patience=` in full: the user starts with `points`, and hangs up when they run out.

    A system turn that only repeats the last costs `repeat` points, and an offer against the goal costs `wrong_offer`.
    """

    points: int = 6
    repeat: int = 4  # cost of a turn that says nothing that the last one did not
    wrong_offer: int = 2  # cost of an offer, or a "nothing matches", that goes against the goal


@dataclass(frozen=True, eq=False)
class Domain:
    """A task with its slots and entities. Get one from `load_domain` or `draft_domain`.

    Slot 0 is always `name`, and entity i has the name `slots[0].values[i]`.

    `cells[entity, slot]` indexes the slot's values, or is EMPTY_CELL. Where a cell of a constraint slot holds several
    values, the others are rows (entity, slot, value) of `more_cells`. A domain without a database, as a corpus may
    have, has no rows. A schedule domain has none either: its entities are the half days of each dialogue's calendar,
    and its slots are name, week, day of week, day of month, month, time and booking, in that order.
    """

    name: str
    task: str  # a name in TASKS
    slots: tuple[Slot, ...]
    cells: NDArray[np.int32]
    more_cells: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 3), np.int32))
    goals: GoalSettings = GoalSettings()
    patience: Patience = Patience()
    max_turns: int = 25
    templates: dict[str, str] = field(default_factory=dict)  # sentences for system acts, by act
    wordings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # further ways for a user to say an act
    # By slot and value, other words for the value. Under the value "", other words for the slot itself.
    synonyms: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)
    booking: BookingSettings = BookingSettings()

    @property
    def slot_names(self) -> list[str]:
        return [slot.name for slot in self.slots]

    def called(self, slot: str) -> str:
        """The first thing that the slot is `called`, or else its name."""
        return self.synonyms.get(slot, {}).get("", (slot,))[0]

    @property
    def traits(self) -> Traits:
        return TASKS[self.task]

    @property
    def booking_slot(self) -> int | None:
        """The number of the slot that tells an option from a final booking, in a task that books."""
        return len(self.slots) - 1 if self.traits.books else None

    @property
    def reference_slot(self) -> int | None:
        """The number of the slot that gives a booking's reference, where bookings have details."""
        return len(self.slots) - 2 if self.traits.has_details else None

    @property
    def named_slot(self) -> int | None:
        """The number of the constraint whose values are the entities' names, where goals may name one."""
        return self.slot_names.index(NAMED_SLOT) if self.goals.named else None

    @property
    def search_slots(self) -> list[Slot]:
        """The constraints that describe an entity, so neither its name nor a booking's details."""
        others = {*self.booking.details, *[NAMED_SLOT] * bool(self.goals.named)}
        return [slot for slot in self.slots if slot.constraint and slot.name not in others]

    @property
    def has_entities(self) -> bool:
        """Whether goals can be drawn in it. A schedule's entities come with each dialogue."""
        return len(self.cells) > 0 or self.traits.has_calendar
