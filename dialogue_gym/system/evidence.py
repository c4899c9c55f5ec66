"""Turning an n-best list into evidence per slot, and into the confidence of each request and act type."""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, UserAct
from dialogue_gym.acts.digest import accepting, refusing
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, mask_of, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array
from dialogue_gym.domains.coded.database import NO_ENTITY, Ontology
from dialogue_gym.system.state import CLEAR, FAINT, SlotState, SystemState, accumulate, probability_of, scale

REQUEST_THRESHOLD = 0.1  # answering a request that was not made costs little
CERTAIN = 0.95
_OBJECTING = mask_of([coded.INFORM, coded.DENY, coded.NEGATE])


@kernel
def gather(ontology: Ontology, system: SystemState, slots: Array[SlotState], nbest: Array[UserAct]) -> None:
    """Add up what the hypotheses say, each weighted by its score."""
    rest = system.informed
    while rest:
        slots[lowest(rest)].heard_before = slots[lowest(rest)].heard
        rest ^= bit(lowest(rest))
    system.informed = system.informed_by_top = system.mentioned = 0
    for kind in range(coded.TYPE_COUNT):
        system.heard[kind] = 0
    refusal = going_on = heard = objecting = 0.0
    for rank in range(len(nbest)):
        act = nbest[rank]
        if act.score <= 0:
            break
        types, informed, requested = _read_items(ontology, system, slots, act, rank == 0)
        denied = _read_denials(system, slots, act, informed) if has(types, coded.DENY) else 0
        if has(types, coded.AFFIRM) or has(types, coded.NEGATE):
            requested = _read_yes_or_no(ontology, system, slots, act.score, types, informed | denied, requested)
        agrees_to_offer = types & accepting(system.said) and not informed
        if agrees_to_offer and system.offered != NO_ENTITY and not (system.booked and system.booked_as_agreed):
            requested |= ontology.booking
        if types & refusing(system.said):
            refusal += act.score
            requested &= ~ontology.booking
        elif requested:
            going_on += act.score
            system.declined &= not (requested & ontology.booking and act.score > FAINT)
        if requested:
            _note_requests(system, slots, requested, act.score)
        if ontology.traits.objectives_first:  # a slot that is given a value is no objective
            _withdraw_requests(system, slots, informed & system.requested & ~requested, act.score)
        _note_types(system, types, informed, act.score)
        heard += act.score * (types != 0)
        objecting += act.score * ((types & (_OBJECTING | bit(coded.REQALTS))) != 0)
    system.lost, system.objected = max(0.0, 1 - heard), min(1.0, system.objected + objecting)
    system.lost_turns += system.lost
    system.clear = nbest[0].count > 0 and nbest[0].score >= CLEAR
    system.alternative *= 1 - min(1.0, system.heard[coded.REQUEST] + system.heard[coded.INFORM])
    system.known |= system.informed
    if system.offered != NO_ENTITY:
        _note_refusal(system, refusal, going_on)


@kernel
def _note_refusal(system: SystemState, refusal: float, going_on: float) -> None:
    """`refusal` is the chance that the user said no to the offer, and `going_on` that it asked about it or accepted."""
    if refusal > 0.5:
        system.booked = system.booked_as_agreed = False
    if refusal >= CERTAIN:
        system.declined = system.must_move_on = True
    elif going_on > 0.5:
        system.must_move_on = False


@kernel
def _read_items(
    ontology: Ontology, system: SystemState, slots: Array[SlotState], act: UserAct, top: bool
) -> tuple[int, int, int]:
    """Note what one hypothesis states. Return its act types, and the slots it informs and requests."""
    question = system.said.asked | system.said.checked
    types = informed = requested = 0
    for index in range(act.count):
        item = act.items[index]
        slot, value = int(item.slot), item.value
        types |= bit(item.type)
        if slot == NO_SLOT and value != NO_VALUE and size(question) == 1:
            slot = lowest(question)
        if slot == NO_SLOT or slot == NAME:
            continue
        if item.type == coded.REQUEST or item.type == coded.CONFIRM:
            requested |= bit(slot)
        elif item.type != coded.DENY and has(ontology.constraints & ~informed, slot) and _is_value(value):
            informed |= bit(slot)
            _support(system, slots, slot, value, act.score)
            if top:
                slots[slot].heard = value
                system.informed_by_top |= bit(slot)
    return types, informed, requested


@kernel
def _read_denials(system: SystemState, slots: Array[SlotState], act: UserAct, informed: int) -> int:
    """Return the slots denied. "Not x but y" says no more than "y", so it does not count twice."""
    denied = 0
    for index in range(act.count):
        item = act.items[index]
        if item.type == coded.DENY and item.slot != NO_SLOT and not has(bit(NAME) | informed | denied, item.slot):
            denied |= bit_if(_deny(system, slots, item.slot, item.value, act.score), item.slot)
    return denied


@kernel
def _read_yes_or_no(
    ontology: Ontology,
    system: SystemState,
    slots: Array[SlotState],
    score: float,
    types: int,
    covered: int,
    requested: int,
) -> int:
    """Apply the answer to what the system checked, and return the hypothesis's requests with those it agrees to."""
    yes, rest = has(types, coded.AFFIRM), system.said.checked & ontology.constraints & ~covered
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        if not yes:
            _deny(system, slots, slot, system.said.value[slot], score)
        elif _is_value(system.said.value[slot]):
            _support(system, slots, slot, system.said.value[slot], score)
    if yes:
        return requested | system.said.checked_requests
    _withdraw_requests(system, slots, system.said.checked_requests & ~requested, score)
    return requested


@kernel
def _withdraw_requests(system: SystemState, slots: Array[SlotState], withdrawn: int, score: float) -> None:
    while withdrawn:
        slot = lowest(withdrawn)
        withdrawn ^= bit(slot)
        _set_requested(system, slots, slot, max(0.0, slots[slot].requested - score))


@kernel
def _note_requests(system: SystemState, slots: Array[SlotState], requested: int, score: float) -> None:
    while requested:
        slot = lowest(requested)
        requested ^= bit(slot)
        _set_requested(
            system, slots, slot, min(1.0, score + (0.0 if has(system.given, slot) else slots[slot].requested))
        )
        system.given &= ~bit(slot)


@kernel
def _set_requested(system: SystemState, slots: Array[SlotState], slot: int, confidence: float) -> None:
    slots[slot].requested = confidence
    system.requested = system.requested & ~bit(slot) | bit_if(confidence > REQUEST_THRESHOLD, slot)


@kernel
def _note_types(system: SystemState, types: int, informed: int, score: float) -> None:
    if types & _OBJECTING and system.said.name >= 0:
        system.objections += score
    if has(types, coded.REQALTS) and not informed and system.offered != NO_ENTITY:
        system.alternative = min(1.0, system.alternative + score)
    while types:
        system.heard[lowest(types)] += score
        types ^= bit(lowest(types))


@kernel
def _is_value(value: int) -> bool:
    return value >= 0 or value == DONTCARE


@kernel
def _support(system: SystemState, slots: Array[SlotState], slot: int, value: int, score: float) -> None:
    state = mention(system, slots, slot)
    system.informed |= bit(slot)
    accumulate(state.evidence, value, score)
    state.evidence_total += score


@kernel
def _deny(system: SystemState, slots: Array[SlotState], slot: int, value: int, score: float) -> bool:
    """Return whether the denial counts. Of the values that a list denies, only the first with any belief does."""
    if probability_of(slots[slot].belief, value) == 0:
        return False
    state = mention(system, slots, slot)
    if state.denied != NO_VALUE and state.denied != value:
        return False
    state.denied = value
    state.denial += score
    return True


@kernel
def mention(system: SystemState, slots: Array[SlotState], slot: int) -> SlotState:
    """The slot's state, with its evidence cleared if this turn has not yet spoken of it."""
    state = slots[slot]
    if not has(system.mentioned, slot):
        system.mentioned |= bit(slot)
        scale(state.evidence, 0.0)
        state.evidence_total, state.denial, state.denied = 0.0, 0.0, NO_VALUE
    return state
