"""The verdict: acts are checked against the goal and the database. docs/tasks.md defines success."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NAME, NONE, AnyAct, SystemAct
from dialogue_gym.acts.kinds import Hash
from dialogue_gym.acts.transcript import SUCCESS_BONUS
from dialogue_gym.compiled.bits import bit, has, lowest, mask_of
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array
from dialogue_gym.domains.coded.booking import booking_key
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import FINAL, NO_ENTITY, Database, unmet
from dialogue_gym.tasks import state
from dialogue_gym.tasks.booking import wrong_details
from dialogue_gym.tasks.claims import disproves, something_matches, truth_of_booking, truth_of_facts, truth_of_yes_or_no
from dialogue_gym.tasks.conduct import NO_LAPSE, judge_turn, open_conduct
from dialogue_gym.tasks.state import Facts, Mind, Rules, TurnResult, Verdict

_YES_OR_NO = mask_of([coded.AFFIRM, coded.NEGATE])


@kernel
def open_verdict(rules: Rules, verdict: Verdict) -> None:
    """Forget the last dialogue."""
    verdict.turns, verdict.patience, verdict.reason = 0, rules.patience, state.NO_REASON
    verdict.entities = verdict.uncorrected = 0
    verdict.booked = verdict.booked_as_agreed = verdict.denial_stands = verdict.misled = False
    verdict.spoke_of_entity = verdict.system_ended = verdict.has_reference = False
    verdict.false_booking = Hash(0)


@kernel
def check_claims(
    db: Database,
    calendar: CodedCalendar,
    mind: Mind,
    offered: int,
    question: AnyAct,
    act: SystemAct,
    verdict: Verdict,
    facts: Array[Facts],
) -> int:
    """Keep what the act claims, and whether truly. Return the slots that it gives anew for the entity on offer.

    `offered` is the entity that was on offer when the user said `question`, which the act replies to.
    """
    heard, fresh, subject = mind.heard, 0, mind.entity if offered == NO_ENTITY else offered
    false_answer = 0
    if heard.types & _YES_OR_NO and _is_listed(db, subject):
        true_answer, false_answer = truth_of_yes_or_no(db, calendar, heard.types, question, subject)
        _facts_about(subject, verdict, facts).false &= ~true_answer
    verdict.booked &= not mind.new_entity
    if heard.name == NONE:
        _check_denial(db, calendar, mind, act, verdict)
    elif _is_listed(db, mind.entity):
        fresh = _check_facts(db, calendar, mind, act, verdict, _facts_about(mind.entity, verdict, facts))
    if false_answer:
        _facts_about(subject, verdict, facts).false |= false_answer
    return fresh


@kernel
def charge_turn(
    db: Database, rules: Rules, calendar: CodedCalendar, mind: Mind, act: SystemAct, verdict: Verdict
) -> None:
    """Count the turn's lapse and its unasked facts, and price them. The greeting is free."""
    if verdict.turns == 0:
        open_conduct(act, verdict.conduct)
        verdict.charge = verdict.charges = 0.0
        return
    values, details = judge_turn(db, calendar, act, mind.heard, verdict.conduct)
    verdict.charge = rules.lapse_price * (verdict.conduct.lapse != NO_LAPSE)
    verdict.charge += rules.value_price * values + rules.detail_price * details
    verdict.charges += verdict.charge


@kernel
def settle(
    db: Database,
    rules: Rules,
    calendar: CodedCalendar,
    mind: Mind,
    verdict: Verdict,
    facts: Array[Facts],
    result: TurnResult,
) -> None:
    """Give the reward for the turn that the user has just ended, and the verdict if it was the last."""
    goodbye = verdict.system_ended or (has(mind.last.types, coded.BYE) and verdict.turns > 0)
    result.done = goodbye or verdict.turns >= db.ontology.max_turns
    result.success = False
    if result.done:
        verdict.reason = _shortfall(db, calendar, mind, verdict, facts) if goodbye else state.TURN_LIMIT
        result.success = verdict.reason == state.NO_REASON
        if not result.success and verdict.patience <= 0:
            verdict.reason = state.HUNG_UP
    pay(rules, db.ontology.max_turns, 1, verdict, result)


@kernel
def pay(rules: Rules, max_turns: int, domains: int, verdict: Verdict, result: TurnResult) -> None:
    """Give the score and the reward, once it is known whether the dialogue has ended, and how."""
    earned = SUCCESS_BONUS * domains * result.success
    result.score = earned - verdict.turns - verdict.charges
    result.reward = earned - min(verdict.turns, 1) - verdict.charge
    if result.done and not result.success and rules.forfeit:
        result.reward -= max_turns - verdict.turns


@kernel
def _facts_about(entity: int, verdict: Verdict, facts: Array[Facts]) -> Facts:
    """There is room for a new entity in every turn."""
    at = verdict.entities - 1
    while at >= 0 and facts[at].entity != entity:
        at -= 1
    if at < 0:
        at = verdict.entities
        verdict.entities += 1
        facts[at].entity = entity
        facts[at].given = facts[at].correct = facts[at].false = 0
    return facts[at]


@kernel
def _is_listed(db: Database, entity: int) -> bool:
    """A corpus's ontology can have names that its database lacks."""
    return 0 <= entity < db.ontology.entity_count


@kernel
def _check_denial(db: Database, calendar: CodedCalendar, mind: Mind, act: SystemAct, verdict: Verdict) -> None:
    if something_matches(db, calendar, mind, act):
        verdict.misled |= verdict.denial_stands and coded.signature(act) != coded.signature(verdict.denial)
        verdict.denial_stands = True
        coded.copy_items(act, verdict.denial)


@kernel
def _check_facts(
    db: Database, calendar: CodedCalendar, mind: Mind, act: SystemAct, verdict: Verdict, about: Facts
) -> int:
    heard = mind.heard
    if verdict.denial_stands and has(heard.stated, NAME):
        verdict.denial_stands = not disproves(db, calendar, verdict.denial, mind.entity)
    if db.ontology.details:
        _check_booking(db, calendar, mind, act, verdict)
    elif heard.shown & mind.booking:
        verdict.booked = not mind.new_entity and heard.value[lowest(mind.booking)] == FINAL
        verdict.booked_as_agreed = mind.accepted
    for index in range(act.count if verdict.booked and not db.ontology.details else 0):
        item = act.items[index]
        verdict.booked &= not (item.type == coded.DENY and item.slot == lowest(mind.booking) and item.value == FINAL)
    true, false = truth_of_facts(db, calendar, act, mind.entity)
    fresh, taken_in = mind.given & ~about.given, true & ~false & (mind.given | mind.booking | bit(NAME))
    about.false = about.false & ~taken_in | false
    about.given |= mind.given
    about.correct = about.correct & ~mind.given & ~false | taken_in
    return fresh


@kernel
def _check_booking(db: Database, calendar: CodedCalendar, mind: Mind, act: SystemAct, verdict: Verdict) -> None:
    """One with details. A falsehood about it is put right only by the truth about that same booking."""
    reservation, key = mind.reservation, booking_key(calendar, mind.entity, mind.reservation.terms)
    verdict.booked = reservation.stage == FINAL
    if reservation.is_new:
        verdict.booked_as_agreed = verdict.has_reference = False
    verdict.booked_as_agreed |= mind.accepted and (mind.heard.shown & db.ontology.booking) != 0
    true, false = truth_of_booking(db, calendar, act, mind.entity, reservation)
    verdict.has_reference |= true
    if false:
        verdict.misled |= verdict.false_booking != 0 and verdict.false_booking != key
        verdict.false_booking = key
    elif true and verdict.false_booking == key:
        verdict.false_booking = Hash(0)


@kernel
def _shortfall(db: Database, calendar: CodedCalendar, mind: Mind, verdict: Verdict, facts: Array[Facts]) -> int:
    """The first reason that the dialogue failed, if any."""
    goal, traits = mind.goal, db.ontology.traits
    if mind.entity == NO_ENTITY:
        return state.NO_OFFER
    if not _is_listed(db, mind.entity):
        return state.WRONG_ENTITY
    books = (goal.wanted.slots & db.ontology.details) != 0 if traits.has_details else traits.books != 0
    if books and not verdict.booked:
        return state.NOT_BOOKED
    if traits.has_calendar:
        right_entity = has(goal.free & calendar.free, mind.entity)
    else:
        right_entity = not unmet(db, calendar, mind.entity, goal.wanted)
    if not right_entity:
        return state.WRONG_ENTITY
    if books and wrong_details(db.ontology, mind):
        return state.WRONG_DETAILS
    no_chance_to_reply = verdict.system_ended and mind.new_entity and not traits.objectives_first
    if (
        mind.declined
        or no_chance_to_reply
        or (verdict.booked and not (books and verdict.booked_as_agreed and mind.accepted))
    ):
        return state.NOT_AGREED
    given = correct = false = 0
    for at in range(verdict.entities):
        false |= facts[at].false
        if facts[at].entity == mind.entity:
            given, correct = facts[at].given, facts[at].correct
    requests = goal.requests & ~db.ontology.booking & ~db.ontology.details & ~db.ontology.reference
    if requests & ~given:
        return state.UNANSWERED
    if requests & ~correct:
        return state.WRONG_ANSWER
    if false or verdict.denial_stands or verdict.false_booking or verdict.misled:
        return state.FALSEHOOD
    return state.NO_REFERENCE if books and traits.has_details and not verdict.has_reference else state.NO_REASON
