"""Taking in one exchange: the system's own act, the n-best list, and what the database then holds."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NAME, NO_SLOT, NO_VALUE, NONE
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest
from dialogue_gym.compiled.jit import SKIP, START, Array, Record, kernel, stage
from dialogue_gym.domains.coded.calendar import BOOKING, FINAL
from dialogue_gym.domains.coded.database import NO_ENTITY, QUERY, SCHEDULE, Database
from dialogue_gym.system.evidence import gather
from dialogue_gym.system.lookup import look_up
from dialogue_gym.system.state import FAINT, scale
from dialogue_gym.system.trackers.bayes import bayes, context_of
from dialogue_gym.system.trackers.focus import focus

DEFAULT_BELIEF = 0.6


@stage
def listen(
    arrays: tuple[Array, ...],
    tracker: Array,
    phase: Array,
    calendars: Array,
    systems: Array,
    slots: Array,
    acts: Array,
    nbest: Array,
) -> None:
    db = Database(*arrays)
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, states, starting = systems[row], slots[row], phase[row] == START
        if starting:
            _forget(db.ontology, system, states)
        _note_own_act(db.ontology, system, states, acts[row])
        gather(db.ontology, system, states, nbest[row])
        _track(db.ontology, tracker[0], system, states)
        look_up(db, calendars[row], system, states, starting)


@kernel
def _forget(ontology: Record, system: Record, slots: Array) -> None:
    system.turn, system.offered, system.signature = -1, NO_ENTITY, 0
    system.known = system.assumed = ontology.defaulted
    system.grounded = system.given = system.requested = system.informed = 0
    system.settled = system.valued = system.questioned = system.wanted.slots = 0
    system.offers = system.no_matches = system.questions = system.prompts = system.repeats = 0
    system.objections = system.alternative = 0
    system.offer_fits = system.looked_up = system.booked = False
    for slot in range(len(slots)):
        state = slots[slot]
        scale(state.belief, 0.0)
        state.belief.value[0] = ontology.default[slot]
        state.belief.p[0] = state.confidence = state.score = DEFAULT_BELIEF * has(ontology.defaulted, slot)
        state.unstated = 1 - state.confidence
        state.doubt = state.requested = state.questions = 0
        state.heard = state.heard_before = NO_VALUE


@kernel
def _track(ontology: Record, tracker: Record, system: Record, slots: Array) -> None:
    rest = system.mentioned
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        state = slots[slot]
        top = state.belief.value[0]
        if tracker.bayes:
            context = context_of(system, slots[NAME], slot)
            bayes(tracker, context, max(1, ontology.value_count[slot]), has(system.assumed, slot), state)
        else:
            focus(state)
        if state.evidence_total > FAINT:
            system.assumed &= ~bit(slot)
        if state.belief.value[0] != top or (state.denied == top and state.doubt > 0.5):
            system.grounded &= ~bit(slot)


@kernel
def _note_own_act(ontology: Record, system: Record, slots: Array, act: Record) -> None:
    system.turn += 1
    signature = coded.signature(act)
    system.repeats += signature == system.signature
    system.signature, system.types, system.stated = signature, 0, 0
    if not (system.turn and act.count == 1 and act.items[0].type == coded.REPEAT):
        system.asked = system.checked = system.checked_requests = 0
    asked = shown = 0
    for index in range(act.count):
        item = act.items[index]
        system.types |= bit(item.type)
        if item.slot == NO_SLOT or item.type == coded.DENY:
            continue
        if item.type == coded.REQUEST or item.type == coded.SELECT:
            asked |= bit(item.slot)
            slots[item.slot].questions += item.type == coded.REQUEST
        elif item.value == NO_VALUE:
            system.checked_requests |= bit_if(item.type == coded.CONFIRM, item.slot)
        else:
            state = slots[item.slot]
            state.said = item.value
            system.stated |= bit(item.slot)
            system.checked |= bit_if(item.type == coded.CONFIRM, item.slot)
            system.grounded |= bit_if(item.type != coded.CONFIRM and item.value == state.belief.value[0], item.slot)
            shown |= bit_if(item.type == coded.INFORM, item.slot)
    system.asked |= asked
    system.questioned |= asked
    system.questions += asked != 0
    system.prompts += system.types == bit(coded.REQMORE)
    if has(shown, NAME):
        _note_offer(ontology, system, slots, shown)


@kernel
def _note_offer(ontology: Record, system: Record, slots: Array, shown: int) -> None:
    entity = slots[NAME].said
    system.looked_up = system.looked_up or not system.wanted.slots & ~shown
    if entity == NONE:
        system.no_matches += not has(system.types, coded.DENY)
        system.alternative = 0
        return
    if entity != system.offered:
        system.offered, system.alternative, system.booked = entity, 0, False
        system.offers += 1
        system.given = system.given if ontology.task == QUERY else 0
    if ontology.task == SCHEDULE and has(shown, BOOKING):
        system.booked, slots[BOOKING].requested = slots[BOOKING].said == FINAL, 0
        system.requested &= ~bit(BOOKING)
    system.given |= shown
