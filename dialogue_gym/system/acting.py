"""Turning an action into a system act. Summary and full actions both become a command, which `perform` carries out."""

from typing import Annotated

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NAME, NO_SLOT, NO_VALUE, NONE, SystemAct, add
from dialogue_gym.acts.kinds import Code, Names, SlotNumber, SlotSet, Value
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, mask_of
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Int32, Record
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import FINAL, NO_ENTITY, OPTION, Database, Wanted, cell, next_match, unmet
from dialogue_gym.domains.traits import Traits
from dialogue_gym.system.booking import read_back, state_booking
from dialogue_gym.system.state import SystemState

# The kinds of action. Stored runs number their actions in this order, so a new kind goes last.
KINDS = Names()
REQUEST = KINDS.add("request")
CONFIRM = KINDS.add("confirm")
SELECT = KINDS.add("select")
CONFREQ = KINDS.add("confreq")
MIXED = KINDS.add("mixed")
CONFIRM_REQUEST = KINDS.add("confirm_request")
OFFER = KINDS.add("offer")
ALTERNATIVE = KINDS.add("alternative")
ANSWER = KINDS.add("answer")
BOOK = KINDS.add("book")
REPEAT = KINDS.add("repeat")
REQMORE = KINDS.add("reqmore")
BYE = KINDS.add("bye")
COMMON_KINDS = len(KINDS)  # those above belong to every form of action
DESCRIBE = KINDS.add("describe")  # a summary action of interface 2
ANSWER_ASK = KINDS.add("answer_ask")  # and one that it has with several domains: `answer`, followed by `request`

# Sets of kinds
ABOUT_A_CONSTRAINT = mask_of([REQUEST, CONFIRM, SELECT, CONFREQ, MIXED, ANSWER_ASK])
ABOUT_A_SLOT = ABOUT_A_CONSTRAINT | mask_of([CONFIRM_REQUEST])
IMPLYING = mask_of([CONFREQ, MIXED])  # they confirm another slot in passing
LOOKING_UP = mask_of([OFFER, ALTERNATIVE, ANSWER, BOOK, DESCRIBE])


class ActCommand(Record):
    kind: Code
    slot: SlotNumber
    value: Value
    other_value: Value  # select's second
    implied_slot: SlotNumber
    implied_value: Value
    answers: SlotSet
    wanted: Wanted  # for full actions
    found: Annotated[Array[Int32], 1]


def task_kinds(traits: Traits) -> list[int]:
    """The kinds of action that a task supplies to every form of action."""
    supplied = {BOOK: traits.books, MIXED: traits.confirms_requests, CONFIRM_REQUEST: traits.confirms_requests}
    return [kind for kind in range(COMMON_KINDS) if supplied.get(kind, True)]


@kernel
def greet(act: SystemAct) -> None:
    """Write the system's first act."""
    act.count = 0
    add(act, coded.HELLO, NO_SLOT, NO_VALUE)


@kernel
def perform(
    db: Database, calendar: CodedCalendar, system: SystemState, command: ActCommand, wanted: Wanted, act: SystemAct
) -> None:
    """Write the act that carries out the command. `wanted` holds the constraints of a lookup."""
    kind = command.kind
    act.count = 0
    if kind == BOOK and db.ontology.details & ~wanted.slots:
        add(act, coded.REQUEST, lowest(db.ontology.details & ~wanted.slots), NO_VALUE)
    elif has(LOOKING_UP, kind):
        _inform(db, calendar, system, command, wanted, act)
    elif has(ABOUT_A_CONSTRAINT, kind):
        _ask(command, act)
    elif kind == CONFIRM_REQUEST:
        add(act, coded.CONFIRM, command.slot, NO_VALUE)
    else:
        add(act, coded.REPEAT if kind == REPEAT else coded.REQMORE if kind == REQMORE else coded.BYE, NO_SLOT, NO_VALUE)


@kernel
def _ask(command: ActCommand, act: SystemAct) -> None:
    """A choice without a second value becomes a confirmation, and that without a value an open question."""
    kind, slot = command.kind, command.slot
    if has(IMPLYING, kind) and command.implied_slot != NO_SLOT:
        add(act, coded.CONFREQ, command.implied_slot, command.implied_value)
    if kind == REQUEST or kind == CONFREQ or command.value == NO_VALUE:
        add(act, coded.REQUEST, slot, NO_VALUE)
    elif kind == SELECT and command.other_value != NO_VALUE and command.other_value != command.value:
        add(act, coded.SELECT, slot, command.value)
        add(act, coded.SELECT, slot, command.other_value)
    else:
        add(act, coded.CONFIRM, slot, command.value)


@kernel
def _inform(
    db: Database, calendar: CodedCalendar, system: SystemState, command: ActCommand, wanted: Wanted, act: SystemAct
) -> None:
    """Keep to the entity on offer while it is wanted. Else name another with the constraints, or say there is none."""
    kind, traits = command.kind, db.ontology.traits
    entity = offered = system.offered
    if offered == NO_ENTITY or kind == ALTERNATIVE or unmet(db, calendar, offered, wanted):
        entity = next_match(db, calendar, wanted, offered + 1 if kind == ALTERNATIVE else 0, command.found)
    same = entity == offered and offered != NO_ENTITY
    exhausted = same and kind == ALTERNATIVE
    following_up = same and (kind == ANSWER or kind == BOOK)
    found = entity != NO_ENTITY and not exhausted
    add(act, coded.INFORM, NAME, entity if found else NONE)
    if exhausted:
        add(act, coded.DENY, NAME, offered)
    carried = 0 if following_up and not traits.answers_carry_constraints else wanted.slots
    if traits.has_details and same and found and not db.ontology.details & ~wanted.slots:
        carried &= ~system.given | system.informed  # a proposal is long enough without what the user has been told
    answers = command.answers if found and (kind == ANSWER or kind == DESCRIBE) else 0
    rest = carried | answers | (attributes(db, calendar, entity) if found and kind == DESCRIBE else 0)
    carried &= ~db.ontology.bounded if found else -1  # an entity has an amount of its own
    rest &= ~db.ontology.details & ~db.ontology.reference
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        add(act, coded.INFORM, slot, wanted.value[slot] if has(carried, slot) else cell(db, calendar, entity, slot))
    if found and traits.has_details:
        if following_up and kind == ANSWER:
            read_back(db.ontology, system, wanted, answers, act)
        else:
            state_booking(db, calendar, system, entity, wanted, kind == BOOK, act)
    elif found and traits.books and not (following_up and kind == ANSWER):
        add(act, coded.INFORM, lowest(db.ontology.booking), FINAL if following_up else OPTION)
    if answers and traits.objectives_first:
        add(act, coded.REQMORE, NO_SLOT, NO_VALUE)


@kernel
def attributes(db: Database, calendar: CodedCalendar, entity: int) -> int:
    """The constraint slots in which the entity has a value."""
    filled, rest = 0, db.ontology.constraints & ~db.ontology.named
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        filled |= bit_if(cell(db, calendar, entity, slot) >= 0, slot)
    return filled
