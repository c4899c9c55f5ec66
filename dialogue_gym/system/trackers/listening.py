"""Taking in one exchange: the system's own act, the n-best list, and what the database then holds."""

from typing import Any

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NAME, NO_VALUE, NONE, SystemAct, UserAct
from dialogue_gym.acts.digest import digest
from dialogue_gym.acts.kinds import Hash
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest
from dialogue_gym.compiled.jit import START, kernel, stage
from dialogue_gym.compiled.prefetch import ROW_BYTES, fetch_bytes
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.coded.booking import clear_reservation, note_reservation
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import FINAL, NO_ENTITY, Database, Ontology
from dialogue_gym.system.evidence import gather
from dialogue_gym.system.lookup import look_up
from dialogue_gym.system.state import FAINT, SlotState, SystemState, scale
from dialogue_gym.system.trackers.bayes import TrackerTables, bayes, context_of
from dialogue_gym.system.trackers.focus import focus

DEFAULT_BELIEF = 0.6


@stage
def listen(
    arrays: tuple[Any, ...],
    phase: Ints,
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    acts: Array[SystemAct],
    nbest: Grid[UserAct],
) -> None:
    """Note the system's own act, update the beliefs from the n-best list, and look up what is then wanted."""
    _listen(arrays, None, phase, calendars, systems, slots, acts, nbest)


@stage
def listen_by_bayes(
    arrays: tuple[Any, ...],
    tracker: Array[TrackerTables],
    phase: Ints,
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    acts: Array[SystemAct],
    nbest: Grid[UserAct],
) -> None:
    """The same with Bayes' rule in place of focus. It is a stage of its own, so that only its users compile it."""
    _listen(arrays, tracker[0], phase, calendars, systems, slots, acts, nbest)


@kernel
def _listen(
    arrays: tuple[Any, ...],
    tracker: TrackerTables | None,
    phase: Ints,
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    acts: Array[SystemAct],
    nbest: Grid[UserAct],
) -> None:
    db = Database(*arrays)
    for row, ahead in taking_part(phase):
        fetch_bytes(slots, ahead, ROW_BYTES)
        system, states, starting = systems[row], slots[row], phase[row] == START
        take_in(db.ontology, system, states, acts[row], nbest[row], starting)
        _track(db.ontology, tracker, system, states)
        look_up(db, calendars[row], system, states, starting)


@kernel
def take_in(
    ontology: Ontology,
    system: SystemState,
    slots: Array[SlotState],
    act: SystemAct,
    nbest: Array[UserAct],
    starting: bool,
) -> None:
    """All that comes before any tracker: note the system's own act, and gather the list's evidence by slot."""
    if starting:
        _forget(ontology, system, slots)
    _note_own_act(ontology, system, slots, act)
    gather(ontology, system, slots, nbest)


@kernel
def note_update(system: SystemState, state: SlotState, slot: int, top_before: int) -> None:
    """What follows from a slot's new belief, whichever tracker made it."""
    if state.evidence_total > FAINT:
        system.assumed &= ~bit(slot)
    if state.belief.value[0] != top_before or (state.denied == top_before and state.doubt > 0.5):
        system.grounded &= ~bit(slot)


@kernel
def _forget(ontology: Ontology, system: SystemState, slots: Array[SlotState]) -> None:
    system.turn, system.offered, system.signature = -1, NO_ENTITY, Hash(0)
    system.known = system.assumed = ontology.defaulted
    system.grounded = system.given = system.requested = system.informed = 0
    system.settled = system.valued = system.questioned = system.wanted.slots = 0
    system.offers = system.no_matches = system.questions = system.prompts = system.repeats = 0
    system.objections = system.alternative = system.lost_turns = system.objected = 0
    system.asked_once = system.asked_twice = system.checked_once = system.checked_twice = 0
    system.described = NO_ENTITY
    clear_reservation(system.reservation)
    system.offer_fits = system.looked_up = system.booked = system.declined = system.must_move_on = False
    for slot in range(len(slots)):
        state = slots[slot]
        scale(state.belief, 0.0)
        state.belief.value[0] = ontology.default[slot]
        state.belief.p[0] = state.confidence = state.score = DEFAULT_BELIEF * has(ontology.defaulted, slot)
        state.unstated = 1 - state.confidence
        state.doubt = state.requested = state.questions = 0
        state.heard = state.heard_before = NO_VALUE


@kernel
def _track(ontology: Ontology, tracker: TrackerTables | None, system: SystemState, slots: Array[SlotState]) -> None:
    rest = system.mentioned
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        state = slots[slot]
        top = state.belief.value[0]
        if tracker is not None:
            values, assumed = max(1, ontology.wish_count[slot]), has(system.assumed, slot)
            bayes(tracker, context_of(system, slot), values, assumed, system.said.value[slot], state)
        else:
            focus(state)
        note_update(system, state, slot, top)


@kernel
def _note_own_act(ontology: Ontology, system: SystemState, slots: Array[SlotState], act: SystemAct) -> None:
    said, signature = system.said, coded.signature(act)
    system.turn += 1
    system.repeats += signature == system.signature
    system.signature = signature
    digest(act, system.turn > 0, said)
    asked = 0 if said.is_repeat else said.asked
    checked = 0 if said.is_repeat else said.checked | said.checked_requests
    system.asked_twice |= system.asked_once & asked
    system.checked_twice |= system.checked_once & checked
    system.asked_once |= asked
    system.checked_once |= checked
    system.described_last = False
    system.questioned |= asked
    system.questions += asked != 0
    system.prompts += said.types == bit(coded.REQMORE)
    rest = asked if has(said.types, coded.REQUEST) else 0
    while rest:
        slots[lowest(rest)].questions += 1
        rest ^= bit(lowest(rest))
    rest = said.shown | said.implied
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        system.grounded |= bit_if(said.value[slot] == slots[slot].belief.value[0], slot)
    if ontology.details:
        note_reservation(ontology, act, said, said.name >= 0 and said.name != system.offered, system.reservation)
        system.booked &= system.reservation.stage == FINAL
    if has(said.stated, NAME):
        _note_offer(ontology, system, slots)


@kernel
def _note_offer(ontology: Ontology, system: SystemState, slots: Array[SlotState]) -> None:
    said = system.said
    entity = said.value[NAME]
    needless = ontology.details | (system.given if ontology.details and entity == system.offered else 0)
    system.looked_up = system.looked_up or not system.wanted.slots & ~said.shown & ~needless
    system.lost_turns = system.objected = 0
    if entity == NONE:
        system.asked_once = system.asked_twice = system.checked_once = system.checked_twice = 0
        system.no_matches += not has(said.types, coded.DENY)
        system.alternative, system.must_move_on = 0, False
        return
    if entity != system.offered:
        system.offered, system.alternative, system.booked = entity, 0, False
        system.declined = system.must_move_on = False
        system.offers += 1
        system.given = 0
    if said.shown & ontology.booking:
        booking = lowest(ontology.booking)
        was_agreed = ontology.details != 0 and not system.reservation.is_new and system.booked_as_agreed
        system.booked_as_agreed = has(system.requested, booking) or was_agreed
        system.booked, slots[booking].requested = said.value[booking] == FINAL, 0
        system.requested &= ~ontology.booking
    system.given |= said.shown
