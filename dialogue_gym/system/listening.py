"""Taking in one exchange: the system's own act, the n-best list, and what the database then holds."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NAME, NO_SLOT, NO_VALUE, NONE
from dialogue_gym.compiled.bits import bit, has, lowest, mask_of, size
from dialogue_gym.compiled.jit import SKIP, START, Array, Record, kernel, stage
from dialogue_gym.domains.coded.calendar import BOOKING, FINAL
from dialogue_gym.domains.coded.database import NO_ENTITY, QUERY, SCHEDULE, Database, cell, find, ruled_out, unmet
from dialogue_gym.system.state import COUNTED_MATCHES, accumulate, scale
from dialogue_gym.system.trackers import focus

DEFAULT_BELIEF = 0.6
LOOKUP_THRESHOLD = 0.35  # a top value less likely than this, net of doubt, does not constrain the search
REQUEST_THRESHOLD = 0.1  # answering a request that was not made costs little
_AGREEING = mask_of([coded.AFFIRM, coded.ACK])
_OBJECTING = mask_of([coded.INFORM, coded.DENY, coded.NEGATE])


@stage
def listen(
    db: Database, phase: Array, calendars: Array, systems: Array, slots: Array, acts: Array, nbest: Array
) -> None:
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, starting = systems[row], phase[row] == START
        if starting:
            _forget(db.ontology, system, slots[row])
        _note_own_act(db.ontology, system, slots[row], acts[row])
        _gather(db.ontology, system, slots[row], nbest[row])
        rest = system.informed
        while rest:
            slot = lowest(rest)
            rest ^= bit(slot)
            state = slots[row, slot]
            before = state.belief.value[0]
            focus(state)
            if state.belief.value[0] != before:
                state.doubt = 0
                system.grounded &= ~bit(slot)
        _look_up(db, calendars[row], system, slots[row], starting)


@kernel
def _forget(ontology: Record, system: Record, slots: Array) -> None:
    system.turn, system.offered, system.signature = -1, NO_ENTITY, 0
    system.known = system.assumed = ontology.defaulted
    system.grounded = system.given = system.pending = system.wanted.slots = 0
    system.offers = system.no_matches = system.questions = system.prompts = system.repeats = 0
    system.objections = system.alternative = 0
    system.offer_fits = system.looked_up = system.booked = False
    for slot in range(len(slots)):
        state = slots[slot]
        scale(state.belief, 0.0)
        state.belief.value[0] = ontology.default[slot]
        state.belief.p[0] = DEFAULT_BELIEF * has(ontology.defaulted, slot)
        state.doubt = state.requested = state.questions = 0
        state.heard = NO_VALUE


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
            system.checked_requests |= int(item.type == coded.CONFIRM) << item.slot
        else:
            state = slots[item.slot]
            state.said = item.value
            system.stated |= bit(item.slot)
            system.checked |= int(item.type == coded.CONFIRM) << item.slot
            system.grounded |= int(item.type != coded.CONFIRM and item.value == state.belief.value[0]) << item.slot
            shown |= int(item.type == coded.INFORM) << item.slot
    system.asked |= asked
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
    system.given |= shown


@kernel
def _gather(ontology: Record, system: Record, slots: Array, nbest: Array) -> None:
    """Turn the hypotheses into evidence per slot, and into the confidence of each request and act type."""
    system.informed = 0
    for kind in range(coded.TYPE_COUNT):
        system.heard[kind] = 0
    for slot in range(len(slots)):
        slots[slot].heard_before = slots[slot].heard
    question = system.asked | system.checked
    offering = has(system.stated, NAME) and slots[NAME].said != NONE
    for rank in range(len(nbest)):
        act = nbest[rank]
        if act.score <= 0:
            break
        types = informed = denied = requested = 0
        for index in range(act.count):
            item = act.items[index]
            types |= bit(item.type)
            slot = (
                lowest(question)
                if item.slot == NO_SLOT and item.value != NO_VALUE and size(question) == 1
                else item.slot
            )
            if slot <= NAME:
                continue
            if item.type == coded.REQUEST or item.type == coded.CONFIRM:
                requested |= bit(slot)
            elif item.type == coded.DENY:
                denied |= int(item.value == slots[slot].belief.value[0]) << slot
            elif has(ontology.constraints & ~informed, slot) and (item.value >= 0 or item.value == coded.DONTCARE):
                informed |= bit(slot)
                _support(system, slots, slot, item.value, act.score)
                if rank == 0:
                    slots[slot].heard = item.value
        agreed = system.checked & ontology.constraints & ~informed if has(types, coded.AFFIRM) else 0
        if has(types, coded.AFFIRM):
            requested |= system.checked_requests
        elif has(types, coded.NEGATE):
            denied |= system.checked & ~informed
        if (
            ontology.task == SCHEDULE
            and types & _AGREEING
            and system.offered != NO_ENTITY
            and not (question or informed)
        ):
            requested |= int(not system.booked) << BOOKING
        refused = system.checked_requests & ~requested if has(types, coded.NEGATE) else 0
        rest = agreed | denied | requested | refused
        while rest:
            slot = lowest(rest)
            rest ^= bit(slot)
            state = slots[slot]
            if has(agreed, slot):
                _support(system, slots, slot, state.said, act.score)
            if has(denied, slot):
                state.doubt = min(1.0, state.doubt + act.score)
                system.grounded &= ~(int(state.doubt > 0.5) << slot)
            if has(requested, slot):
                state.requested = min(1.0, act.score + (0.0 if has(system.given, slot) else state.requested))
                system.given &= ~bit(slot)
            if has(refused, slot):
                state.requested = max(0.0, state.requested - act.score)
        system.objections += act.score * (offering and (types & _OBJECTING) != 0)
        if has(types, coded.REQALTS) and not informed and system.offered != NO_ENTITY:
            system.alternative = min(1.0, system.alternative + act.score)
        while types:
            system.heard[lowest(types)] += act.score
            types ^= bit(lowest(types))
    system.alternative *= 1 - min(1.0, system.heard[coded.REQUEST] + system.heard[coded.INFORM])
    system.known |= system.informed


@kernel
def _support(system: Record, slots: Array, slot: int, value: int, score: float) -> None:
    state = slots[slot]
    if not has(system.informed, slot):
        system.informed |= bit(slot)
        scale(state.evidence, 0.0)
        state.evidence_total = 0
    accumulate(state.evidence, value, score)
    state.evidence_total += score
    if value == state.belief.value[0]:
        state.doubt = max(0.0, state.doubt - score)
    if state.evidence_total > REQUEST_THRESHOLD:
        system.assumed &= ~bit(slot)


@kernel
def _look_up(db: Database, calendar: Record, system: Record, slots: Array, changed: bool) -> None:
    ontology, wanted = db.ontology, system.wanted
    before, wanted.slots, system.pending, settled = wanted.slots, 0, 0, 0
    for slot in range(1, len(slots)):
        state = slots[slot]
        if state.belief.p[0] * (1 - state.doubt) > LOOKUP_THRESHOLD:
            settled |= bit(slot)
            if state.belief.value[0] >= 0:
                changed |= has(before, slot) and wanted.value[slot] != state.belief.value[0]
                wanted.slots |= bit(slot)
                wanted.value[slot] = state.belief.value[0]
        system.pending |= int(state.requested > REQUEST_THRESHOLD) << slot
    system.applicable = ontology.constraints & ~ruled_out(db, wanted)
    wanted.slots &= system.applicable
    if changed or wanted.slots != before:
        system.looked_up = False
        system.given = 0 if ontology.task == QUERY else system.given
        system.match_count = find(db, calendar, wanted, 0, system.matches)
        system.varying = _varying(db, calendar, system)
    on_offer = 0 <= system.offered < ontology.entity_count
    system.offer_fits = on_offer and not unmet(db, calendar, system.offered, wanted)
    system.pending &= ~system.given
    system.useful = system.applicable & ~settled & system.varying


@kernel
def _varying(db: Database, calendar: Record, system: Record) -> int:
    """The slots in which the matches differ; all of them where there are too many matches to list."""
    if system.match_count == COUNTED_MATCHES:
        return db.ontology.constraints
    varying, rest = 0, db.ontology.constraints & ~system.wanted.slots
    while rest and system.match_count > 1:
        slot = lowest(rest)
        rest ^= bit(slot)
        first = cell(db, calendar, system.matches[0], slot)
        for index in range(1, system.match_count):
            if cell(db, calendar, system.matches[index], slot) != first:
                varying |= bit(slot)
                break
    return varying
