"""Taking in a system turn: what it got wrong, what it answered, and what it calls for."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_VALUE, NONE, UNKNOWN, SystemAct
from dialogue_gym.acts.digest import digest
from dialogue_gym.acts.kinds import Hash
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.domains.coded.booking import clear_reservation
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import FINAL, NO_ENTITY, Database, implies, is_bound, unmet
from dialogue_gym.tasks.attention import find_flaw
from dialogue_gym.tasks.booking import hear_booking, hear_refusal, wrong_details
from dialogue_gym.tasks.claims import something_matches
from dialogue_gym.tasks.goals.schedule import move_on
from dialogue_gym.tasks.outlook import bound, give_way, judges_by_lookup, take_stock
from dialogue_gym.tasks.state import NO_FLAW, Mind, Rules

MOST_VOLUNTEERED = 2  # facts that a listener takes in from one turn, beyond those that it has spoken of itself


@kernel
def clear(db: Database, mind: Mind) -> None:
    """Forget the last dialogue, and leave an empty goal."""
    goal, last = mind.goal, mind.last
    goal.wanted.slots = goal.constraints = goal.requests = goal.length = 0
    for slot in range(db.ontology.slot_count):
        goal.wanted.value[slot] = DONTCARE
    last.types = last.inform = last.change = last.deny = last.request = last.confirm = 0
    mind.told = mind.grounded = mind.pending = mind.stale = mind.voiced = mind.answered = mind.changes = 0
    mind.turn, mind.entity, mind.passed_over, mind.fits = -1, NO_ENTITY, NO_ENTITY, False
    mind.accepted = mind.declined = mind.turned_away = mind.repeated_itself = mind.face_value.set_aside = False
    mind.assured = mind.contradicted = mind.setbacks = 0
    mind.last_act = Hash(0)
    mind.booking, mind.scope.details = db.ontology.booking, db.ontology.details
    clear_reservation(mind.reservation)


@kernel
def hear(db: Database, rules: Rules, calendar: CodedCalendar, mind: Mind, act: SystemAct) -> None:
    """Bring the mind up to date with the system's act."""
    heard, signature = mind.heard, coded.signature(act)
    mind.turn += 1
    if mind.turn == 0:
        mind.persona, mind.fallible, mind.leaves = mind.rng.state, rules.fallible, rules.leaves
    digest(act, mind.turn > 0, heard)
    mind.same_act, mind.last_act = signature == mind.last_act, signature
    mind.given = mind.unsure = mind.unmatched = 0
    mind.new_entity = mind.faulty = mind.booked_unasked = mind.must_decline = False
    mind.wrong = _conflicts(db, mind, heard.checked | heard.implied)
    if heard.name == NO_VALUE and heard.shown and mind.entity != NO_ENTITY:
        heard.name = mind.entity  # facts without a name are about the entity on offer
    if db.ontology.details:
        hear_booking(db.ontology, mind, act)
    if heard.name == NONE:
        mind.turned_away = True
        _hear_nothing_matches(db, rules, calendar, mind, act)
    elif heard.name != NO_VALUE:
        _hear_offer(db, rules, calendar, mind)
        if db.ontology.details:
            hear_refusal(db, calendar, mind)
    mind.pending |= mind.wrong
    echoed = (heard.checked | heard.implied | heard.shown) & mind.told & ~mind.unsure & ~mind.stale
    mind.grounded = (mind.grounded | echoed) & ~mind.wrong
    bound(db, rules, mind)
    take_stock(mind)
    mind.flaw = NO_FLAW
    if rules.fallible and not (mind.must_decline or mind.unmatched & db.ontology.details):
        find_flaw(mind)


@kernel
def _hear_offer(db: Database, rules: Rules, calendar: CodedCalendar, mind: Mind) -> None:
    heard, goal, traits = mind.heard, mind.goal, db.ontology.traits
    by_lookup = judges_by_lookup(db, rules)
    mind.new_entity = heard.name != mind.entity
    if mind.new_entity:
        mind.accepted = mind.declined = False
        mind.assured = mind.contradicted = mind.answered = 0
    # Anyone knows the date of a half day, but only a perfect user knows the other entities.
    knows_entity = rules.has_database and heard.name < db.ontology.entity_count
    knows_entity = knows_entity and (traits.has_calendar or not rules.fallible)
    _take_in_facts(db, mind)
    wrong = unmet(db, calendar, heard.name, goal.wanted) if knows_entity else 0
    if by_lookup:
        carried = heard.shown & db.ontology.constraints & (goal.wanted.slots | ~goal.requests)
        wrong = _conflicts(db, mind, carried)
        if carried:
            mind.assured = mind.contradicted = 0
    elif not knows_entity:
        wrong = _conflicts(db, mind, mind.given & goal.wanted.slots)
    if db.ontology.details:
        wrong |= _conflicts(db, mind, mind.given & db.ontology.details)
        wrong |= wrong_details(db.ontology, mind) if knows_entity and mind.reservation.stage == FINAL else 0
    judged = db.ontology.constraints if knows_entity and traits.has_calendar else mind.given
    mind.assured, mind.contradicted = (mind.assured | judged) & ~wrong, mind.contradicted & ~judged | wrong
    if wrong and by_lookup:
        mind.answered &= ~mind.given
    else:
        mind.answered |= mind.given
    mind.entity, mind.fits = heard.name, not wrong
    mind.faulty = (wrong & ~mind.stale) != 0 or mind.booked_unasked != 0
    mind.wrong |= wrong


@kernel
def _take_in_facts(db: Database, mind: Mind) -> None:
    """Set `mind.given`. A flood of facts that the user did not ask for is lost on it."""
    heard = mind.heard
    volunteered = heard.shown & db.ontology.requestable & ~mind.voiced & ~mind.told
    mind.given = heard.shown & ~volunteered if size(volunteered) > MOST_VOLUNTEERED else heard.shown
    rest = mind.given & db.ontology.bounded
    while rest:  # "under 20 euros" does not say what it costs
        mind.given &= ~bit_if(is_bound(db, lowest(rest), heard.value[lowest(rest)]), lowest(rest))
        rest ^= bit(lowest(rest))
    if heard.shown & mind.booking:
        final = heard.value[lowest(mind.booking)] == FINAL
        is_restated = db.ontology.details != 0 and not mind.reservation.is_new
        mind.booked_unasked = final and not mind.accepted and not is_restated
        if not (final and mind.accepted):
            mind.given &= ~mind.booking
            mind.answered &= ~mind.booking


@kernel
def _hear_nothing_matches(db: Database, rules: Rules, calendar: CodedCalendar, mind: Mind, act: SystemAct) -> None:
    """Set `mind.unmatched`, if the user takes what the system says to be true of its goal."""
    heard = mind.heard
    wrong = _conflicts(db, mind, heard.shown)
    if wrong & ~mind.stale:
        mind.faulty = True
        mind.wrong |= wrong
        return
    if wrong:  # about a date that the user has moved on from
        mind.unmatched = mind.stale
        return
    named = mind.goal.wanted.slots & heard.shown & ~mind.unsure
    can_tell = rules.has_database and not rules.fallible and not mind.unsure
    beside_the_point = rules.has_database and _adds_conditions(db, act)
    if beside_the_point or (can_tell and something_matches(db, calendar, mind, act)):
        mind.faulty = True
        mind.pending |= named
    elif has(heard.types, coded.DENY) and mind.fits:  # there is no other, so this one will do
        mind.passed_over, mind.declined = NO_ENTITY, False
    elif db.ontology.traits.has_calendar and rules.has_database:
        move_on(calendar, mind, named)
        mind.fits, mind.unmatched = False, mind.stale
    else:
        mind.fits, mind.unmatched = False, give_way(mind, named | mind.unsure)


@kernel
def _adds_conditions(db: Database, act: SystemAct) -> bool:
    """Whether a "nothing matches" rests on what no user asks for, such as a phone number or a value ruled out."""
    adds = False
    for index in range(act.count):
        item = act.items[index]
        if item.slot > NAME and item.value >= 0 and not has(db.ontology.booking, item.slot):
            adds |= item.type == coded.DENY or (
                item.type == coded.INFORM and not has(db.ontology.constraints, item.slot)
            )
    return adds


@kernel
def _conflicts(db: Database, mind: Mind, slots: int) -> int:
    """Those of the slots that the system gave another value than the goal's. A default is right for a dontcare."""
    wrong, rest = 0, slots & db.ontology.constraints
    facts = 0 if mind.heard.name == NONE else mind.heard.shown  # an entity's own amount need only meet a bound
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        said, wanted = mind.heard.value[slot], mind.goal.wanted.value[slot]
        if said == UNKNOWN or wanted == UNKNOWN:
            mind.unsure |= bit(slot)
        elif said != wanted and not (has(facts, slot) and implies(db, slot, said, wanted)):
            harmless = wanted == DONTCARE and said == db.ontology.default[slot] and mind.heard.name != NONE
            wrong |= bit_if(not harmless, slot)
    return wrong
