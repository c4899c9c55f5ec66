"""Taking in a system turn: what it got wrong, what it calls for, and what the user may say next."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, NONE, UNKNOWN
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, mask_of
from dialogue_gym.compiled.jit import Record, kernel
from dialogue_gym.domains.coded.calendar import BOOKING, FINAL
from dialogue_gym.domains.coded.database import NO_ENTITY, QUERY, SCHEDULE, SEARCH, Database, find, ruled_out, unmet
from dialogue_gym.tasks import state
from dialogue_gym.tasks.schedule import move_on
from dialogue_gym.tasks.search import copy_goal

_MARKERS = mask_of(range(coded.HELLO, coded.TYPE_COUNT))
_UNSEEN = 2**31  # stands for every name that the ontology lacks


@kernel
def clear(db: Database, mind: Record) -> None:
    """Forget the last dialogue, and leave an empty goal."""
    goal, last = mind.goal, mind.last
    goal.wanted.slots = goal.constraints = goal.requests = goal.length = 0
    for slot in range(db.ontology.slot_count):
        goal.wanted.value[slot] = DONTCARE
    last.types = last.inform = last.change = last.deny = last.request = last.confirm = 0
    mind.told = mind.grounded = mind.pending = mind.stale = mind.voiced = mind.answered = mind.changes = 0
    mind.turn, mind.entity, mind.rejected, mind.fits = -1, NO_ENTITY, NO_ENTITY, False


@kernel
def hear(db: Database, rules: Record, calendar: Record, mind: Record, act: Record) -> None:
    heard = mind.heard
    mind.turn += 1
    _read(act, heard, mind.turn > 0)
    mind.given = mind.unsure = 0
    mind.new_entity = mind.faulty = False
    mind.wrong = _conflicts(db, mind, heard.checked | heard.implied)
    if heard.name == NO_VALUE and heard.shown and mind.entity != NO_ENTITY:
        heard.name = mind.entity
    unmatched = 0
    if heard.name == NONE:
        unmatched = _hear_nothing_matches(db, rules, calendar, mind)
    elif heard.name != NO_VALUE:
        _hear_offer(db, rules, calendar, mind)
    mind.pending |= mind.wrong
    stated = heard.checked | heard.implied | heard.shown
    mind.grounded = (mind.grounded | stated & mind.told & ~mind.unsure & ~mind.stale) & ~mind.wrong
    mind.focus = (heard.asked | heard.checked | mind.wrong | unmatched) & db.ontology.constraints
    mind.situation = _situation(mind, unmatched)
    _allow(db, rules, mind, unmatched)


@kernel
def satisfied(mind: Record) -> bool:
    return bool(mind.fits) and not mind.goal.requests & ~mind.answered


@kernel
def _read(act: Record, heard: Record, under_way: bool) -> None:
    heard.types, heard.name, heard.shown, heard.implied = 0, NO_VALUE, 0, 0
    if not (under_way and act.count == 1 and act.items[0].type == coded.REPEAT):  # else the last question stands
        heard.asked = heard.checked = heard.checked_requests = 0
    for index in range(act.count):
        item = act.items[index]
        heard.types |= bit(item.type)
        if item.slot == NO_SLOT or item.type == coded.DENY:
            continue
        if item.slot == NAME:
            if item.type == coded.INFORM and item.value != DONTCARE:
                heard.name = _UNSEEN if item.value == UNKNOWN else item.value
        elif item.type == coded.REQUEST or item.type == coded.SELECT:
            heard.asked |= bit(item.slot)
        elif item.value == NO_VALUE:
            heard.checked_requests |= bit_if(item.type == coded.CONFIRM, item.slot)
        else:
            heard.value[item.slot] = item.value
            heard.checked |= bit_if(item.type == coded.CONFIRM, item.slot)
            heard.implied |= bit_if(item.type == coded.CONFREQ, item.slot)
            heard.shown |= bit_if(item.type == coded.INFORM, item.slot)


@kernel
def _conflicts(db: Database, mind: Record, slots: int) -> int:
    """Those of the slots that the system gave another value than the goal's. A default is right for a dontcare."""
    wrong, rest = 0, slots & db.ontology.constraints
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        said, wanted = mind.heard.value[slot], mind.goal.wanted.value[slot]
        if said == UNKNOWN or wanted == UNKNOWN:
            mind.unsure |= bit(slot)
        elif said != wanted:
            harmless = wanted == DONTCARE and said == db.ontology.default[slot] and mind.heard.name != NONE
            wrong |= bit_if(not harmless, slot)
    return wrong


@kernel
def _hear_offer(db: Database, rules: Record, calendar: Record, mind: Record) -> None:
    heard, goal, task = mind.heard, mind.goal, db.ontology.task
    mind.new_entity = heard.name != mind.entity
    known = rules.has_database and heard.name < db.ontology.entity_count
    wrong = unmet(db, calendar, heard.name, goal.wanted) if known else 0
    if task == QUERY:  # judged by the constraints that it was looked up with
        wrong |= _conflicts(db, mind, heard.shown & (goal.wanted.slots | ~goal.requests))
        if known and (mind.new_entity or not mind.fits):
            wrong |= goal.wanted.slots & (~heard.shown | mind.unsure)
    elif not known:
        wrong = _conflicts(db, mind, heard.shown & goal.wanted.slots)
    mind.given = heard.shown
    if task == SCHEDULE and (mind.new_entity or heard.value[BOOKING] != FINAL):
        mind.given &= ~bit(BOOKING)  # only the final booking of an option counts
        mind.answered &= ~(heard.shown & bit(BOOKING))
    if mind.new_entity and task != QUERY:
        mind.answered = 0
    mind.answered = mind.answered & ~mind.given if wrong and task == QUERY else mind.answered | mind.given
    mind.entity, mind.fits, mind.faulty = heard.name, not wrong, (wrong & ~mind.stale) != 0
    mind.wrong |= wrong


@kernel
def _hear_nothing_matches(db: Database, rules: Record, calendar: Record, mind: Record) -> int:
    """Return the slots of which one has to change, if what the system says is true of the goal."""
    heard, probe, ontology = mind.heard, mind.probe, db.ontology
    wrong = _conflicts(db, mind, heard.shown)
    if wrong:
        mind.faulty = (wrong & ~mind.stale) != 0
        mind.wrong |= wrong if mind.faulty else 0
        return 0 if mind.faulty else mind.stale
    if has(heard.types, coded.DENY) and mind.fits:  # there is no other, so this one will do
        mind.rejected = NO_ENTITY
        return 0
    copy_goal(db, mind)
    probe.slots &= heard.shown & ~mind.unsure
    if rules.has_database and not mind.unsure and find(db, calendar, probe, 0, mind.found[:1]):
        mind.faulty = True
        mind.pending |= probe.slots
        return 0
    mind.fits = False
    if ontology.task == SCHEDULE and rules.has_database:
        move_on(calendar, mind, probe.slots)
        return mind.stale
    slots = probe.slots | mind.unsure
    loose = slots & ~ontology.required & ~ontology.parents
    return loose if loose else slots


@kernel
def _situation(mind: Record, unmatched: int) -> int:
    heard = mind.heard
    if heard.types == bit(coded.REPEAT):
        return state.REPEATING
    if unmatched:
        return state.NO_MATCH
    if heard.name >= 0 and not mind.fits:
        return state.WRONG_OFFER
    if has(heard.types, coded.CONFIRM):
        if _refuted(mind):
            return state.CHECKED_WRONG
        return state.CHECKED_UNSURE if mind.unsure & heard.checked else state.CHECKED_RIGHT
    if mind.wrong or mind.faulty:
        return state.MISHEARD
    if heard.asked:
        if heard.asked & mind.told:
            return state.ASKED_AGAIN
        return state.ASKED if heard.asked & (mind.goal.constraints | mind.goal.wanted.slots) else state.ASKED_OTHER
    if not mind.fits:
        return state.GREETED if has(heard.types, coded.HELLO) else state.PROMPTED
    if mind.entity == mind.rejected:
        return state.SAME_OFFER
    if satisfied(mind):
        return state.ANYTHING_ELSE if has(heard.types, coded.REQMORE) else state.SATISFIED
    if not mind.new_entity:
        return state.ANSWERED
    return state.EARLY_OFFER if mind.pending & ~heard.shown else state.OFFERED


@kernel
def _refuted(mind: Record) -> bool:
    return (mind.wrong & mind.heard.checked | mind.heard.checked_requests & ~mind.goal.requests) != 0


@kernel
def _allow(db: Database, rules: Record, mind: Record, unmatched: int) -> None:
    ontology, heard, goal, may = db.ontology, mind.heard, mind.goal, mind.may
    may_change = mind.changes < rules.changes
    applicable = ~ruled_out(db, goal.wanted)
    checked = heard.checked | heard.checked_requests
    may.types = _MARKERS if satisfied(mind) else _MARKERS & ~bit(coded.BYE)
    if _refuted(mind) or (mind.wrong and not checked and not has(heard.types, coded.REQMORE)):
        may.types &= ~coded.AGREEING
    elif checked and not mind.unsure & checked:
        may.types &= ~bit(coded.NEGATE)
    if mind.fits and mind.entity != mind.rejected and not (may_change and ontology.task != QUERY):
        may.types &= ~bit(coded.REQALTS)
    may.inform, may.confirm = ontology.constraints, goal.wanted.slots
    may.request = ontology.requestable & applicable | goal.requests
    may.change = unmatched if unmatched else ontology.constraints & applicable & ~ontology.parents if may_change else 0
    if ontology.task == SEARCH and not unmatched:
        may.change &= ~ontology.required
    elif ontology.task == SCHEDULE and rules.has_database:
        may.change = 0  # the calendar decides what comes next
        if not mind.fits:
            may.request &= ~bit(BOOKING)
    may.deny, rest = 0, mind.wrong & (heard.checked | heard.implied | heard.shown)
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        may.deny |= bit_if(heard.value[slot] >= 0 and heard.value[slot] != goal.wanted.value[slot], slot)
