"""Where a system turn leaves the user: its situation, and what it may say next."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.digest import accepting, refusing
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.domains.coded.database import Database, ruled_out
from dialogue_gym.tasks import state
from dialogue_gym.tasks.state import Mind, Rules


@kernel
def satisfied(mind: Mind) -> bool:
    """Whether the user has all that it rang for."""
    return bool(mind.fits) and not mind.declined and not mind.goal.requests & ~mind.answered


@kernel
def judges_by_lookup(db: Database, rules: Rules) -> bool:
    """In a corpus of queries without a table, only the constraints that come with an answer show what it is about."""
    return db.ontology.traits.answers_carry_constraints != 0 and not rules.has_database


@kernel
def bound(db: Database, rules: Rules, mind: Mind) -> None:
    """Fill in `mind.scope`: what the domain and the goal leave open, however the user takes the turn."""
    ontology, goal, scope = db.ontology, mind.goal, mind.scope
    traits, applicable = ontology.traits, ~ruled_out(db, goal.wanted)
    may_change = mind.changes < rules.changes
    already_known = goal.wanted.slots if traits.objectives_first else 0
    objectives = goal.requests & ~goal.wanted.slots  # nobody states what they are calling to ask
    fixed = ontology.parents if traits.changes_required else ontology.parents | ontology.required
    has_cause = mind.fits or mind.heard.about_offer or mind.turned_away  # a question is no cause to drop a wish
    fixed |= 0 if has_cause else goal.wanted.slots
    has_chosen = (goal.wanted.slots & ontology.named) != 0  # it wants one entity, and no other
    fixed |= ontology.details | (ontology.constraints if has_chosen else ontology.named)
    scope.constraints, scope.loose = ontology.constraints, ~(ontology.required | ontology.parents)
    scope.bounded = ontology.bounded
    scope.requests = ontology.requestable & applicable & ~already_known | goal.requests
    scope.changes = ontology.constraints & applicable & ~fixed & ~objectives if may_change else 0
    scope.browses = may_change and not traits.answers_carry_constraints and not has_chosen
    scope.by_lookup = judges_by_lookup(db, rules)
    scope.by_calendar = traits.has_calendar and rules.has_database


@kernel
def take_stock(mind: Mind) -> None:
    """Work out the user's focus, its situation and `mind.may` from what it takes to be wrong."""
    heard, scope, may = mind.heard, mind.scope, mind.may
    mind.focus = (heard.asked | heard.checked | mind.wrong | mind.unmatched) & scope.constraints
    mind.situation = _situation(mind)
    may.types, may.deny = _allowed_markers(mind), _deniable(mind)
    may.inform, may.confirm = scope.constraints, mind.goal.wanted.slots & ~scope.details
    may.request = scope.requests if mind.fits and heard.about_offer else scope.requests & ~mind.booking
    may.change = 0 if scope.by_calendar else mind.unmatched if mind.unmatched else scope.changes


@kernel
def give_way(mind: Mind, slots: int) -> int:
    """Of the slots that together match nothing, those that the user would change."""
    slots &= ~mind.scope.details
    loose = slots & mind.scope.loose
    return loose if loose else slots


@kernel
def _situation(mind: Mind) -> int:
    """The first of the situations that applies."""
    heard = mind.heard
    if heard.types == bit(coded.REPEAT):
        return state.REPEATING
    if mind.unmatched:
        return state.NO_MATCH
    if heard.name >= 0 and not mind.fits:
        return state.WRONG_OFFER
    if has(heard.types, coded.CONFIRM):
        if _checked_wrong(mind):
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
    if mind.entity == mind.passed_over or mind.declined or mind.must_decline:
        return state.SAME_OFFER
    if satisfied(mind):
        return state.ANYTHING_ELSE if has(heard.types, coded.REQMORE) else state.SATISFIED
    if not mind.new_entity:
        return state.ANSWERED
    return state.EARLY_OFFER if mind.pending & ~mind.given else state.OFFERED


@kernel
def _checked_wrong(mind: Mind) -> bool:
    wrong_value = mind.wrong & mind.heard.checked
    unwanted_request = mind.heard.checked_requests & ~mind.goal.requests
    return (wrong_value | unwanted_request) != 0


@kernel
def _allowed_markers(mind: Mind) -> int:
    heard, markers = mind.heard, coded.SLOTLESS
    checked = heard.checked | heard.checked_requests
    if not satisfied(mind):
        markers &= ~bit(coded.BYE)
    if _checked_wrong(mind) or (mind.wrong and not heard.yes_or_no):
        markers &= ~coded.AGREEING
    elif checked and not mind.unsure & checked:
        markers &= ~bit(coded.NEGATE)
    content_with_offer = mind.fits and mind.entity != mind.passed_over and not mind.must_decline
    if content_with_offer and not mind.scope.browses:
        markers &= ~refusing(heard)
    if mind.booking and mind.entity >= 0 and not mind.fits:
        markers &= ~accepting(heard)
    return markers


@kernel
def _deniable(mind: Mind) -> int:
    """The slots in which the system has shown a value that the user does not want."""
    heard = mind.heard
    amounts = heard.shown & mind.scope.bounded if heard.name >= 0 else 0
    deniable, rest = 0, mind.wrong & (heard.checked | heard.implied | heard.shown) & ~amounts
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        deniable |= bit_if(heard.value[slot] >= 0 and heard.value[slot] != mind.goal.wanted.value[slot], slot)
    return deniable
