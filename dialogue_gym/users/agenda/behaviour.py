"""The agenda user: a stack of planned items, and a reply built by named random decisions."""

from typing import Annotated

from dialogue_gym.acts import coded
from dialogue_gym.acts.digest import refusing
from dialogue_gym.acts.kinds import Flag, Hash, SlotSet
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Int8, Record
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.attention import has_noticed
from dialogue_gym.tasks.state import REPEATING, CodedGoal, Mind
from dialogue_gym.users.agenda import points
from dialogue_gym.users.agenda.chooser import Chooser, choose, go_on

_MAX_SLOTS_SAID = 10


class _Entry(Record):
    is_request: Flag
    slot: Int8


# The top is the last entry. The goodbye under them all is implicit.
class Agenda(Record):
    persona: Hash
    checked: SlotSet  # the values that it has asked about, for the entity on offer
    count: int
    entries: Annotated[Array[_Entry], 2 * MAX_SLOTS]


@kernel
def plan(agenda: Agenda, mind: Mind) -> None:
    """Drop what is done, and push what has come up: requests, then constraints, then this turn's corrections."""
    if mind.turn == 0:
        agenda.count, agenda.persona = 0, mind.rng.state
    agenda.checked = 0 if mind.turn == 0 or mind.new_entity else agenda.checked | mind.last.confirm
    requests, informs = mind.goal.requests & ~mind.answered, mind.pending & ~mind.focus
    kept = 0
    for index in range(agenda.count):
        entry = agenda.entries[index]
        if has(requests if entry.is_request else informs, entry.slot):
            requests ^= bit_if(entry.is_request, entry.slot)
            informs ^= bit_if(not entry.is_request, entry.slot)
            agenda.entries[kept] = entry
            kept += 1
    agenda.count = kept
    _push(agenda, mind.goal, True, requests)
    _push(agenda, mind.goal, False, informs)
    _push(agenda, mind.goal, False, mind.pending & mind.focus)


@kernel
def decide(chooser: Chooser, agenda: Agenda, mind: Mind) -> None:
    """Build `chooser.reply`. Moves come in a fixed order, so that few paths lead to one reply."""
    reply, last = chooser.reply, mind.last
    reply.types = reply.inform = reply.change = reply.deny = reply.request = reply.confirm = chooser.steps = 0
    chooser.marked = False
    here = mind.situation * points.PER_SITUATION
    possible = bit(points.NOTHING) | bit_if(has(mind.may.types, coded.BYE), points.LEAVE)
    if mind.situation == REPEATING and last.types | last.inform | last.request:
        possible |= bit(points.AGAIN)
    for move in points.SLOT_MOVES:
        possible |= bit_if(_candidates(chooser, agenda, mind, move) != 0, move)
    if has_noticed(mind):  # going on as if all were well is what overlooking means
        possible &= bit(points.NOTHING) | bit(points.ANSWER)
    first = choose(chooser, here + points.MOVE, possible)
    if first == points.AGAIN:
        reply.types, reply.inform, reply.request = last.types & mind.may.types, last.inform, last.request
        return
    markers, marker_point = mind.may.types & ~bit(coded.BYE) | 1, points.MARKER_ALONE
    if first == points.LEAVE:
        reply.types, markers, marker_point = bit(coded.BYE), markers & ~refusing(mind.heard), points.MARKER_LEAVING
    elif first != points.NOTHING:
        marker_point = points.MARKER_ASKING if has(points.QUESTIONING, first) else points.MARKER_INFORMING
        begun = False
        for move in points.SLOT_MOVES:
            begun |= move == first
            if begun and has(possible, move):
                _take_slots(chooser, agenda, mind, move, move == first)
        if reply.change & mind.heard.checked:
            markers &= ~bit(coded.AFFIRM)
    marker, chooser.marked = choose(chooser, here + marker_point, markers), True
    if marker:
        reply.types |= bit(marker)


@kernel
def _push(agenda: Agenda, goal: CodedGoal, is_request: bool, slots: int) -> None:
    """Push the slots so that the first in the goal's order ends on top."""
    index = goal.length
    while slots:
        index -= 1
        slot = goal.order[index] if index >= 0 else lowest(slots)
        if has(slots, slot):
            slots ^= bit(slot)
            entry = agenda.entries[agenda.count]
            entry.is_request, entry.slot = is_request, slot
            agenda.count += 1


@kernel
def _candidates(chooser: Chooser, agenda: Agenda, mind: Mind, move: int) -> int:
    may, goal = mind.may, mind.goal
    open_requests = goal.requests & ~mind.answered
    if move == points.ANSWER:
        return mind.focus
    if move == points.CHANGE:
        return may.change & goal.wanted.slots & ~mind.focus
    if move == points.ADD:
        return may.change & ~goal.wanted.slots & ~goal.constraints & ~goal.requests & ~mind.focus
    if move == points.VOLUNTEER:
        return mind.pending & ~mind.focus
    if move == points.RESTATE:
        return mind.told & ~mind.pending & ~mind.focus
    if move == points.REQUEST:
        return may.request & open_requests & ~mind.voiced
    if move == points.INSIST:
        return may.request & open_requests & mind.voiced
    if move == points.REQUEST_OTHER:
        return may.request & ~open_requests
    if mind.entity < 0:
        return 0
    return may.confirm & goal.constraints & ~agenda.checked if chooser.methodical else may.confirm


@kernel
def _take_slots(chooser: Chooser, agenda: Agenda, mind: Mind, move: int, leading: bool) -> None:
    reply, here = chooser.reply, mind.situation * points.PER_SITUATION
    asking = has(points.REQUESTING, move)
    left = _candidates(chooser, agenda, mind, move) & ~(0 if asking else reply.inform)
    depth, more, pick = agenda.count, here + points.MORE[move], points.PICK[move]
    while left and size(reply.inform | reply.request) < _MAX_SLOTS_SAID and (leading or go_on(chooser, more)):
        leading = False
        if has(points.FROM_AGENDA, move):
            slot = -1
            while slot < 0:  # what is dug past stays on the agenda for another turn
                depth -= 1
                entry = agenda.entries[depth]
                if entry.is_request == asking and has(left, entry.slot):
                    left ^= bit(entry.slot)
                    slot = -1 if left and go_on(chooser, pick) else int(entry.slot)
        else:
            repairs_first = move == points.ANSWER and not reply.inform and has_noticed(mind)
            slot = choose(chooser, pick, left & mind.wrong if repairs_first else left)
            left ^= bit(slot)
        if asking:
            reply.request |= bit(slot)
        elif move == points.CONFIRM:
            reply.confirm = bit(slot)
            return
        else:
            reply.inform |= bit(slot)
            if move == points.CHANGE or move == points.ADD:
                reply.change |= bit(slot)
            elif move == points.ANSWER:
                if has(mind.may.change, slot) and choose(chooser, here + points.VALUE, 0b11):
                    reply.change |= bit(slot)
                elif has(mind.may.deny, slot) and choose(chooser, points.CORRECTION, 0b11):
                    reply.deny |= bit(slot)
