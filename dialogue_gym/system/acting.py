"""Turning an action into a system act. Summary and full actions both become a command, which `perform` carries out."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NAME, NO_SLOT, NO_VALUE, NONE, add
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import Record, kernel, record
from dialogue_gym.domains.coded.calendar import BOOKING, FINAL, OPTION
from dialogue_gym.domains.coded.database import NO_ENTITY, QUERY, SCHEDULE, WANTED, Database, cell, next_match, unmet

KINDS = (
    *("request", "confirm", "select", "confreq", "mixed", "confirm_request"),
    *("offer", "alternative", "answer", "book", "repeat", "reqmore", "bye"),
)
(REQUEST, CONFIRM, SELECT, CONFREQ, MIXED, CONFIRM_REQUEST) = range(6)
(OFFER, ALTERNATIVE, ANSWER, BOOK, REPEAT, REQMORE, BYE) = range(6, 13)

COMMAND = record(
    kind="i8",
    slot="i8",
    value="i8",
    other_value="i8",  # select's second
    implied_slot="i8",  # what confreq and mixed confirm implicitly, or NO_SLOT
    implied_value="i8",
    answers="i8",
    wanted=WANTED,  # for full actions
    found=("i4", 1),
)


@kernel
def perform(db: Database, calendar: Record, offered: int, command: Record, wanted: Record, act: Record) -> None:
    kind, slot = command.kind, command.slot
    act.count = 0
    if kind >= REPEAT:
        add(act, coded.REPEAT if kind == REPEAT else coded.REQMORE if kind == REQMORE else coded.BYE, NO_SLOT, NO_VALUE)
    elif kind >= OFFER:
        _inform(db, calendar, offered, command, wanted, act)
    elif kind == CONFIRM_REQUEST:
        add(act, coded.CONFIRM, slot, NO_VALUE)
    else:
        if kind >= CONFREQ and command.implied_slot != NO_SLOT:
            add(act, coded.CONFREQ, command.implied_slot, command.implied_value)
        if kind == REQUEST or kind == CONFREQ or command.value == NO_VALUE:
            add(act, coded.REQUEST, slot, NO_VALUE)
        elif kind == SELECT and command.other_value != NO_VALUE and command.other_value != command.value:
            add(act, coded.SELECT, slot, command.value)
            add(act, coded.SELECT, slot, command.other_value)
        else:
            add(act, coded.CONFIRM, slot, command.value)


@kernel
def _inform(db: Database, calendar: Record, offered: int, command: Record, wanted: Record, act: Record) -> None:
    """Keep to the entity on offer while it is wanted. Else name another with the constraints, or say there is none."""
    kind, task = command.kind, db.ontology.task
    entity = offered
    if offered == NO_ENTITY or kind == ALTERNATIVE or unmet(db, calendar, offered, wanted):
        entity = next_match(db, calendar, wanted, offered + 1 if kind == ALTERNATIVE else 0, command.found)
    following_up = entity == offered and offered != NO_ENTITY and task != QUERY and (kind == ANSWER or kind == BOOK)
    carried = 0 if following_up else wanted.slots
    exhausted = kind == ALTERNATIVE and entity == offered and offered != NO_ENTITY
    found = entity != NO_ENTITY and not exhausted
    add(act, coded.INFORM, NAME, entity if found else NONE)
    if exhausted:
        add(act, coded.DENY, NAME, offered)
    answers = command.answers if found and kind == ANSWER else 0
    rest = carried | answers
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        add(act, coded.INFORM, slot, wanted.value[slot] if has(carried, slot) else cell(db, calendar, entity, slot))
    if found and task == SCHEDULE and not (following_up and kind == ANSWER):
        add(act, coded.INFORM, BOOKING, FINAL if following_up else OPTION)
    if answers and task == QUERY:
        add(act, coded.REQMORE, NO_SLOT, NO_VALUE)


@kernel
def greet(act: Record) -> None:
    act.count = 0
    add(act, coded.HELLO, NO_SLOT, NO_VALUE)
