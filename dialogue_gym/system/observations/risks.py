"""The features that `belief` ends with under `interface=2`: which actions would be a lapse, or might be."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NONE
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Float32, Floats, Record, overlay
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import NO_ENTITY, Database, Ontology, holds
from dialogue_gym.system.booking import stage_reached
from dialogue_gym.system.observations.layout import Layout
from dialogue_gym.system.state import KEPT_VALUES, SlotState, SystemState


class _SlotRisks(Record):
    asked_twice: Float32
    checked_twice: Float32
    request_repeats: Float32
    confirm_repeats: Float32
    offer_lacks: Float32  # the chance that the user has asked for a value which the next offer lacks


class _Risks(Record):
    offer_repeats: Float32
    describe_repeats: Float32
    answer_repeats: Float32
    alternative_repeats: Float32
    offer_is_new: Float32
    offer_is_wrong: Float32  # the chance of `offer_lacks` in any slot
    described: Float32
    any_wish: Float32
    objected: Float32
    lost: Float32
    lost_turns: Float32


_slot_risks_at, _risks_at = overlay(_SlotRisks), overlay(_Risks)
SLOT_RISK_NAMES, RISK_NAMES = _SlotRisks.field_names, _Risks.field_names


@kernel
def write_risks(
    db: Database,
    layout: Layout,
    calendar: CodedCalendar,
    system: SystemState,
    slots: Array[SlotState],
    features: Floats,
) -> None:
    """The features are zero to begin with."""
    said, constraints = system.said, db.ontology.constraints
    risks = _risks_at(features, layout.risks)
    next_offer = system.offered if system.offer_fits else system.matches[0] if system.match_count else NO_ENTITY
    right, any_wish, rest = 1.0, 0.0, (system.known | system.asked_once | system.checked_once) & constraints
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        about, belief = _slot_risks_at(features, layout.slot_risks[slot]), slots[slot].belief
        about.asked_twice, about.checked_twice = has(system.asked_twice, slot), has(system.checked_twice, slot)
        about.request_repeats = said.types == bit(coded.REQUEST) and has(said.asked, slot)
        checked = said.types == bit(coded.CONFIRM) and has(said.checked, slot)
        about.confirm_repeats = checked and said.value[slot] == belief.value[0]
        if has(system.known & ~system.assumed, slot):
            lacking = _lacking(db, calendar, next_offer, slot, slots[slot])
            about.offer_lacks, right, any_wish = lacking, right * (1 - lacking), max(any_wish, belief.p[0])
    risks.offer_is_new = next_offer != NO_ENTITY and next_offer != system.offered
    risks.offer_is_wrong, risks.any_wish, risks.described = 1 - right, min(1.0, any_wish), is_described(system)
    risks.objected, risks.lost, risks.lost_turns = system.objected, system.lost, min(1.0, system.lost_turns / 3)
    _write_repeats(db.ontology, system, risks)


@kernel
def is_described(system: SystemState) -> bool:
    """Whether `describe` has been said of the entity on offer, and that is still the one to offer."""
    return system.offer_fits and system.described == system.offered


@kernel
def lookups_repeating(ontology: Ontology, system: SystemState) -> tuple[bool, bool, bool, bool]:
    """Whether `offer`, `describe`, `answer` and `alternative` would each repeat the last turn, or add nothing to it."""
    said, wanted = system.said, system.wanted.slots & ~ontology.details
    is_same_search = system.looked_up and said.name == NONE and said.shown == wanted
    if is_same_search and not has(said.types, coded.DENY):
        return True, True, True, True
    if system.must_move_on:
        return is_same_search, is_same_search, is_same_search, is_same_search
    names_it = system.offer_fits and has(said.stated, coded.NAME) and said.name == system.offered
    is_stale = names_it and system.looked_up
    booking, asked = ontology.booking, system.pending & ~ontology.booking
    if ontology.details:  # an offer states the booking only once all of them are known
        booking = 0 if ontology.details & ~system.wanted.slots else booking
    restated = wanted if ontology.traits.answers_carry_constraints else 0
    offers = names_it and said.shown == wanted | booking and not system.booked
    offers |= is_stale and not (wanted & ~system.given or booking)
    describes = names_it and system.described_last and not asked & ~said.shown
    describes |= is_stale and is_described(system) and not (asked or booking)
    if ontology.details and booking:
        is_said = (said.shown & booking) != 0 and stage_reached(ontology, system, system.wanted) >= 0
        offers, describes = names_it and is_said and not wanted & system.informed & ~said.shown, describes and is_said
    answers = (names_it and said.shown == asked | restated) or (is_stale and not asked)
    return offers, describes, answers, is_same_search


@kernel
def _write_repeats(ontology: Ontology, system: SystemState, risks: _Risks) -> None:
    offer, describe, answer, alternative = lookups_repeating(ontology, system)
    risks.offer_repeats, risks.describe_repeats = offer, describe
    risks.answer_repeats, risks.alternative_repeats = answer, alternative


@kernel
def _lacking(db: Database, calendar: CodedCalendar, entity: int, slot: int, state: SlotState) -> float:
    """The belief in values that the entity does not have."""
    total, belief = 0.0, state.belief
    for at in range(KEPT_VALUES if 0 <= entity < db.ontology.entity_count else 0):
        if belief.p[at] > 0 and belief.value[at] >= 0 and not holds(db, calendar, entity, slot, belief.value[at]):
            total += belief.p[at]
    return min(1.0, total)
