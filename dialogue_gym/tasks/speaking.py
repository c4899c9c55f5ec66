"""Giving a simulator's reply its values, and taking any user act as the one that was said."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NO_SLOT, NO_VALUE, UNKNOWN, UserAct, add
from dialogue_gym.acts.digest import accepting, refusing
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.domains.coded.booking import detail
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.tasks.agreement import note_agreement
from dialogue_gym.tasks.attention import return_to_face_value
from dialogue_gym.tasks.goals.drawing import copy_goal, new_value
from dialogue_gym.tasks.goals.schedule import settle_for
from dialogue_gym.tasks.state import NO_FLAW, CodedGoal, CodedReply, Mind, Rules


@kernel
def speak(db: Database, rules: Rules, calendar: CodedCalendar, mind: Mind, reply: CodedReply, act: UserAct) -> None:
    """Write the reply as an act. What would go against the goal is left out, whichever simulator asks for it."""
    may, wanted = mind.may, mind.goal.wanted
    types, inform, request = reply.types & may.types, reply.inform & may.inform, reply.request & may.request
    change = reply.change & may.change & inform
    moved = 0 if has(types, coded.BYE) else mind.unmatched & db.ontology.details
    if moved:  # whoever stays after a refusal says what to try next
        types, inform, change = types & ~coded.AGREEING & ~refusing(mind.heard), inform | moved, moved
    elif mind.must_decline and not has(types, coded.BYE):
        types, change, request = bit(coded.REQALTS), 0, 0
    if change:
        copy_goal(db, mind)
    if change & mind.heard.checked:
        types &= ~bit(coded.AFFIRM)
    if change or request or has(types, coded.REQALTS):
        types &= ~bit(coded.BYE)
    if has(types, coded.BYE):
        types &= ~refusing(mind.heard)
    if inform & mind.stale:  # a new date is said whole
        inform |= mind.stale
    if mind.booked_unasked:
        types = types & ~coded.AGREEING | bit(coded.NEGATE)
    elif request & mind.booking:
        types = types & ~refusing(mind.heard) | bit(coded.ACK)
    request &= ~mind.booking
    act.count = 0
    while types:
        add(act, lowest(types), NO_SLOT, NO_VALUE)
        types ^= bit(lowest(types))
    deny, confirm = reply.deny & may.deny & ~change, reply.confirm & may.confirm & ~change
    rest = deny | inform | confirm | request
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        if has(deny, slot):
            add(act, coded.DENY, slot, mind.heard.value[slot])
        if has(moved, slot):
            add(act, coded.INFORM, slot, detail(db.ontology, mind.fallback, slot))
        elif has(inform, slot):
            value = new_value(db, rules, calendar, mind, slot) if has(change, slot) else wanted.value[slot]
            add(act, coded.INFORM, slot, value)
        if has(confirm, slot):
            add(act, coded.CONFIRM, slot, wanted.value[slot])
        if has(request, slot):
            add(act, coded.REQUEST, slot, NO_VALUE)


@kernel
def said(db: Database, calendar: CodedCalendar, mind: Mind, act: UserAct) -> None:
    """Note the act in `mind.last`. A new value changes the goal, and a new request joins it."""
    last, goal, ontology = mind.last, mind.goal, db.ontology
    return_to_face_value(mind)
    last.types = last.inform = last.change = last.deny = last.request = last.confirm = 0
    question = mind.heard.asked | mind.heard.checked
    for index in range(act.count):
        item = act.items[index]
        slot = (
            lowest(question) if item.value == DONTCARE and item.slot == NO_SLOT and size(question) == 1 else item.slot
        )
        if slot == NO_SLOT:
            last.types |= bit(item.type)
        elif item.type == coded.REQUEST:
            last.request |= bit(slot)
        elif item.type == coded.DENY:
            last.deny |= bit(slot)
        elif item.type == coded.CONFIRM:
            last.confirm |= bit(slot)
        elif has(ontology.constraints, slot):
            last.inform |= bit(slot)
            if item.value != NO_VALUE:
                last.change |= bit_if(_want(goal, slot, item.value), slot)
    says_yes = mind.booking != 0 and (last.types & accepting(mind.heard)) != 0
    settles = says_yes and not mind.fits and not (last.inform | last.confirm) & mind.wrong  # not by "okay, on Monday"
    if settles and mind.scope.by_calendar and mind.entity >= 0 and has(goal.free, mind.entity):
        settle_for(calendar, mind)
    if says_yes and mind.fits and mind.booking & ~mind.answered:
        last.types, last.request = last.types & ~bit(coded.ACK), last.request | mind.booking
    agreed = mind.heard.checked & ~mind.wrong if has(last.types, coded.AFFIRM) else 0
    mind.repeated_itself = (last.inform & mind.told & ~last.change | last.request & mind.voiced) != 0
    mind.setbacks += mind.repeated_itself
    mind.told |= last.inform | agreed
    mind.grounded = (mind.grounded | agreed) & ~last.change
    mind.assured &= ~last.change
    mind.contradicted &= ~last.change
    mind.pending &= ~(last.inform | agreed)
    mind.stale &= ~last.inform
    asked = last.request & ~bit(coded.NAME)
    goal.requests |= asked
    mind.voiced |= asked | (mind.heard.checked_requests & goal.requests if has(last.types, coded.AFFIRM) else 0)
    mind.answered &= ~asked
    note_agreement(mind)
    if last.change:
        mind.changes += 1
        mind.fits = mind.turned_away = False
    fills_a_gap = mind.flaw != NO_FLAW and (last.inform & mind.flawed & ~mind.wrong) != 0
    if mind.scope.by_lookup and (last.change or fills_a_gap):
        mind.answered = 0


@kernel
def _want(goal: CodedGoal, slot: int, value: int) -> bool:
    """Make the value the goal's, and return whether that is a change of mind."""
    old = goal.wanted.value[slot]
    if value == old:
        return False
    goal.wanted.value[slot] = value
    goal.wanted.slots = goal.wanted.slots & ~bit(slot) | bit_if(value >= 0, slot)
    goal.constraints = goal.constraints & ~bit(slot) | bit_if(value != DONTCARE, slot)
    return old != UNKNOWN
