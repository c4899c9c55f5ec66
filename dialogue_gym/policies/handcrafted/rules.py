"""The handcrafted policy's rules."""

from typing import Annotated

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NO_SLOT
from dialogue_gym.acts.digest import accepting
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, mask_of, size
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, Record
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.coded.database import Database, Ontology
from dialogue_gym.policies.handcrafted.booking import asking_as_well, insisting, with_booking
from dialogue_gym.system import acting
from dialogue_gym.system.observations.risks import is_described, lookups_repeating
from dialogue_gym.system.state import SlotState, SystemState
from dialogue_gym.system.summary import least_sure

_PLAIN_QUESTIONS = mask_of([acting.REQUEST, acting.CONFIRM, acting.SELECT])
_MOST_TRIES_AT_REQUIRED, _MOST_TRIES_AT_DOUBTED = 6, 3

# With nothing to do, what it says first, after its own `reqmore()`, and after its own `repeat()`
IDLING = (
    (acting.REQMORE, acting.REPEAT, acting.REQMORE),
    (acting.REPEAT, acting.REPEAT, acting.REQMORE),
    (acting.REQMORE, acting.OFFER, acting.REQMORE),
    (acting.REPEAT, acting.REPEAT, acting.OFFER),
    (acting.OFFER, acting.OFFER, acting.OFFER),
    (acting.ANSWER, acting.ANSWER, acting.ANSWER),  # with nothing open, this names the offer again in fewer words
)


# Each pair holds the value before, and after, the user has corrected `careful_after` offers.
class Thresholds(Record):
    careful_after: float
    accept: Annotated[Array[float], 2]  # a value this likely needs no confirmation
    accept_default: Annotated[Array[float], 2]  # a default needs none either if this is 1
    questions: Annotated[Array[float], 2]  # ask at most this many questions in all
    prompts: Annotated[Array[float], 2]  # and this many open ones
    worth: Annotated[Array[float], 2]  # ask for a slot only if it is this likely to be a constraint not yet heard
    few_matches: Annotated[Array[float], 2]  # and only with more matches than this
    thorough: float  # if 1, also for a slot in which the matches do not differ
    tries: float  # ask for one slot at most this often
    insist: float  # and this often for a required one that the user seems not to care about
    missed: float  # an unheard answer makes its slot this many times as worth asking for
    lost_turn: float  # before an offer, ask for a repeat if the reply is this likely to have held nothing
    probe: float  # after an offer that drew nothing, ask for a slot that is this likely to be a constraint
    imply: float  # a value this likely can be confirmed implicitly, inside a question
    select: float  # let the user choose if the second value is this likely
    ignore: float  # a value less likely than this is not worth a turn
    answer: float  # a request this likely is answered
    alternative: float
    yes: float  # an option is booked on a yes that is this likely
    faint: float  # with nothing else to do, a request this likely is served
    book: float  # an option is booked without a yes, unless an objection is this likely
    offer_again: float  # when the user restates what is wanted this surely
    ask_again: float  # if 1, a question is put again in place of `repeat()`
    vary: float  # if 1, an offer that drew nothing is made again, in turn with its constraints and without
    remind: float  # if 1, a booking that drew nothing is named again, so that a missed yes or no can be said again
    idle: int  # a row of IDLING
    describe: int  # 1 describes each new offer, 2 only an offer after a lost turn, and 3 any that is not yet described
    most_described: float  # but only with at most this many slots unknown, as each takes time to say
    tactful: float  # if 1, it never says a turn again, and makes no offer before it has heard a wish
    asks_twice: float  # if 1, it asks for or checks a slot twice at most
    inquires: float  # if 1, an offer that is turned down without a reason is followed by a question
    # From the domain, not searched
    fewest_constraints: float
    most_constraints: float


@stage
def choose_actions(
    db: Database,
    limits: Array[Thresholds],
    numbers: Ints,
    phase: Ints,
    systems: Array[SystemState],
    slots: Grid[SlotState],
    actions: Ints,
) -> None:
    """Write the summary action of each row that is not skipped."""
    for row, _ in taking_part(phase):
        kind, slot = _choose(db.ontology, limits[0], systems[row], slots[row])
        if db.ontology.details:
            kind, slot = with_booking(db.ontology, systems[row], slots[row], _yes(systems[row]), kind, slot)
        # A repeat costs points of patience, while asking the user to repeat does not.
        if not limits[0].ask_again and _would_repeat(systems[row], kind, slot):
            kind = acting.REPEAT
        if numbers[acting.DESCRIBE, 0] >= 0 and _worth_describing(limits[0], systems[row], kind):
            kind = acting.DESCRIBE
        kind, slot = _without_lapse(db.ontology, limits[0], systems[row], slots[row], kind, slot)
        if numbers[acting.DESCRIBE, 0] >= 0 and kind == acting.REPEAT and systems[row].clear:  # which is masked
            kind, slot = _going_on(db.ontology, limits[0], systems[row], slots[row])
        if db.ontology.details:
            kind, slot = insisting(db.ontology, systems[row], slots[row], kind, slot)
        if db.ontology.details and numbers[acting.ANSWER_ASK, lowest(db.ontology.details)] >= 0:
            kind, slot = asking_as_well(db.ontology, systems[row], slots[row], kind, slot)
        actions[row] = numbers[kind, max(slot, 0)]


@kernel
def _choose(ontology: Ontology, limits: Thresholds, system: SystemState, slots: Array[SlotState]) -> tuple[int, int]:
    """The first rule that applies decides."""
    traits, careful = ontology.traits, int(system.objections >= limits.careful_after)
    doubted, unsure = _doubts(limits, system, slots, careful)
    if doubted:
        return acting.REQUEST, lowest(doubted)
    pending, top_request = system.pending, _surest_request(system, slots)
    on_offer = system.offer_fits and (system.looked_up or not traits.answers_carry_constraints)
    if on_offer and (system.must_move_on or system.alternative > limits.alternative):
        inquires = limits.inquires and system.said.about_offer
        question = _next_question(ontology, limits, system, slots, 1) if inquires else NO_SLOT
        return acting.ALTERNATIVE if question == NO_SLOT else acting.REQUEST, question
    if on_offer and traits.books and not system.declined and _yes(system) > limits.yes:
        return acting.BOOK, NO_SLOT
    if on_offer and pending and top_request > limits.answer and system.heard[coded.INFORM] < 0.5:
        return _serve(ontology, system), NO_SLOT
    settled = system.looked_up or (on_offer and system.booked)
    if not settled and _lost(system) > limits.lost_turn and not system.said.is_repeat:
        return acting.REPEAT, NO_SLOT
    doubtful, question = least_sure(slots, unsure), NO_SLOT
    if not (on_offer and settled):
        question = _next_question(ontology, limits, system, slots, careful)
    can_wait = doubtful == NO_SLOT or doubtful == question or slots[doubtful].belief.p[0] >= limits.imply
    if question != NO_SLOT and can_wait:
        unshown = system.wanted.slots & ~system.grounded & ~bit(question)
        return acting.CONFREQ if unshown else acting.REQUEST, question
    if doubtful != NO_SLOT:
        return acting.SELECT if slots[doubtful].belief.p[1] > limits.select else acting.CONFIRM, doubtful
    if not settled:
        if system.prompts < limits.prompts[careful] and system.useful:
            return acting.REQMORE, NO_SLOT
        return acting.ANSWER if pending & ~ontology.booking else acting.OFFER, NO_SLOT
    worth_serving = pending != 0 and top_request > limits.faint
    if on_offer and (worth_serving or (traits.books and not system.booked and _unopposed(limits, system))):
        return _serve(ontology, system), NO_SLOT
    return _idle(ontology, limits, system, slots, on_offer != 0)


@kernel
def _doubts(limits: Thresholds, system: SystemState, slots: Array[SlotState], careful: int) -> tuple[int, int]:
    """The slots whose value the user has probably denied, and those whose value is worth confirming."""
    doubted = unsure = 0
    rest = system.applicable & system.known & ~system.grounded
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        state = slots[slot]
        if has(system.assumed, slot):
            unsure |= bit_if(not (limits.accept_default[careful] and system.match_count), slot)
        elif state.doubt > 0.5 and state.questions < _MOST_TRIES_AT_DOUBTED:
            doubted |= bit(slot)
        elif limits.ignore < state.belief.p[0] < limits.accept[careful]:
            unsure |= bit_if(state.belief.value[0] >= 0 or state.belief.p[1] > limits.ignore, slot)
    return doubted, unsure


@kernel
def _surest_request(system: SystemState, slots: Array[SlotState]) -> float:
    top, rest = 0.0, system.pending
    while rest:
        top = max(top, slots[lowest(rest)].requested)
        rest ^= bit(lowest(rest))
    return top


@kernel
def _yes(system: SystemState) -> float:
    """The chance that the user has just accepted the offer."""
    accepts = accepting(system.said)
    return system.heard[coded.ACK] * has(accepts, coded.ACK) + system.heard[coded.AFFIRM] * has(accepts, coded.AFFIRM)


@kernel
def _lost(system: SystemState) -> float:
    """The chance that the reply held nothing to go by."""
    heard = system.heard
    return 1 - heard[coded.INFORM] - heard[coded.REQUEST] - heard[coded.AFFIRM] - heard[coded.NEGATE]


@kernel
def _idle(
    ontology: Ontology, limits: Thresholds, system: SystemState, slots: Array[SlotState], on_offer: bool
) -> tuple[int, int]:
    """The user was expected to say something new, and nothing came through."""
    said = system.said
    if on_offer and system.booked:  # offering it again would undo the booking
        return acting.ANSWER if limits.remind else acting.REQMORE, NO_SLOT
    if not (on_offer and has(said.types, coded.INFORM)) and system.heard[coded.INFORM] > limits.offer_again:
        return acting.OFFER, NO_SLOT
    slot, worth = _likeliest_constraint(ontology, limits, system, slots)
    if on_offer and slot != NO_SLOT and worth >= limits.probe:
        return acting.REQUEST, slot
    first, after_prompt, after_repeat = IDLING[limits.idle]
    if said.types == bit(coded.REQMORE):
        return after_prompt if on_offer else acting.OFFER, NO_SLOT
    if limits.vary and said.about_offer and not said.is_repeat and on_offer:
        return acting.ANSWER if said.shown & ontology.constraints else acting.OFFER, NO_SLOT
    return after_repeat if said.types == bit(coded.REPEAT) else first, NO_SLOT


@kernel
def _unopposed(limits: Thresholds, system: SystemState) -> bool:
    """Whether an option can be booked although no acceptance was heard."""
    objection = system.heard[coded.INFORM] + system.heard[coded.NEGATE] + system.heard[coded.REQALTS]
    return not system.declined and system.said.about_offer != 0 and objection < limits.book


@kernel
def _would_repeat(system: SystemState, kind: int, slot: int) -> bool:
    said = system.said
    if said.types == bit(coded.REQUEST):
        return kind == acting.REQUEST and has(said.asked, slot)
    if said.types == bit(coded.CONFIRM) or said.types == bit(coded.SELECT):
        return has(_PLAIN_QUESTIONS, kind) and has((said.asked | said.checked) & ~system.informed, slot)
    return said.types == bit(coded.REQMORE) and kind == acting.REQMORE


@kernel
def _waves_off(system: SystemState) -> bool:
    """Whether the user has clearly said "whenever" or the like, unasked, and so waits for an offer."""
    is_asked = (system.said.asked | system.said.checked) != 0
    return system.heard[coded.INFORM] > 0.9 and not is_asked and not system.informed & (system.valued | ~system.settled)


@kernel
def _worth_describing(limits: Thresholds, system: SystemState, kind: int) -> bool:
    is_offer = (kind == acting.OFFER or kind == acting.ANSWER) and system.match_count > 0
    if (
        not is_offer
        or is_described(system)
        or not 0 < size(system.applicable & ~system.settled) <= limits.most_described
    ):
        return False
    if limits.describe == 2:
        return system.lost_turns > 0.5
    return limits.describe == 3 or (limits.describe == 1 and not system.offer_fits)


@kernel
def _without_lapse(
    ontology: Ontology, limits: Thresholds, system: SystemState, slots: Array[SlotState], kind: int, slot: int
) -> tuple[int, int]:
    """In place of a turn that would be a lapse, it asks a question or asks to hear the user again."""
    out_of_place = has(acting.LOOKING_UP, kind) or (kind == acting.REPEAT and system.lost < 0.5)  # as after a greeting
    if limits.tactful and out_of_place and not (system.settled & ~system.assumed or _waves_off(system)):
        missing = ontology.required & ~system.settled
        question = lowest(missing) if missing else _likeliest_constraint(ontology, limits, system, slots)[0]
        kind, slot = acting.REPEAT if question == NO_SLOT else acting.REQUEST, question
    offer, describe, answer, alternative = lookups_repeating(ontology, system)
    answer &= _surest_request(system, slots) < 0.5  # what is asked again may be answered again
    repeating = bit_if(offer, acting.OFFER) | bit_if(describe, acting.DESCRIBE) | bit_if(answer, acting.ANSWER)
    repeating |= bit_if(alternative, acting.ALTERNATIVE) | bit_if(system.said.is_repeat, acting.REPEAT)
    repeats = has(repeating, kind) or _would_repeat(system, kind, slot)
    worn_out = slot != NO_SLOT and has(system.checked_twice if kind == acting.CONFIRM else system.asked_twice, slot)
    if (limits.tactful and repeats) or (limits.asks_twice and worn_out):
        return acting.REQMORE if system.said.is_repeat else acting.REPEAT, NO_SLOT
    return kind, slot


@kernel
def _going_on(ontology: Ontology, limits: Thresholds, system: SystemState, slots: Array[SlotState]) -> tuple[int, int]:
    """In place of asking the user to repeat what was clear."""
    missing = ontology.required & system.applicable & ~system.wanted.slots & ~system.asked_twice & ~system.said.asked
    if missing:
        return acting.REQUEST, lowest(missing)
    if system.said.types != bit(coded.REQMORE):
        return acting.REQMORE, NO_SLOT
    question = NO_SLOT if system.settled else _likeliest_constraint(ontology, limits, system, slots)[0]
    return acting.OFFER if question == NO_SLOT else acting.REQUEST, question


@kernel
def _serve(ontology: Ontology, system: SystemState) -> int:
    return acting.BOOK if ontology.traits.books and not system.pending & ontology.requestable else acting.ANSWER


@kernel
def _next_question(
    ontology: Ontology, limits: Thresholds, system: SystemState, slots: Array[SlotState], careful: int
) -> int:
    """A missing required slot; else, while asking pays, the unknown slot most likely to narrow the search."""
    missing = ontology.required & system.applicable & ~system.wanted.slots
    if missing:
        state = slots[lowest(missing)]
        heard_dontcare = state.belief.value[0] == coded.DONTCARE and state.belief.p[0] > 0
        if state.questions < (limits.insist if heard_dontcare else _MOST_TRIES_AT_REQUIRED):
            return lowest(missing)
    if limits.tactful and _waves_off(system):
        return NO_SLOT
    if system.questions >= limits.questions[careful] or system.match_count <= limits.few_matches[careful]:
        return NO_SLOT
    slot, worth = _likeliest_constraint(ontology, limits, system, slots)
    return slot if worth >= limits.worth[careful] else NO_SLOT


@kernel
def _likeliest_constraint(
    ontology: Ontology, limits: Thresholds, system: SystemState, slots: Array[SlotState]
) -> tuple[int, float]:
    """The unknown slot that is most worth asking for, and about how likely the user is to care about it."""
    candidates = system.applicable & ~system.settled if limits.thorough else system.useful
    best, best_worth, total_weight = NO_SLOT, 0.0, 1e-9
    for slot in range(len(slots)):
        if has(system.applicable & ~system.known | candidates, slot):
            total_weight += ontology.weight[slot]
        if has(candidates, slot) and slots[slot].questions < limits.tries:
            worth = ontology.weight[slot] * (1 - 1 / (1 + ontology.value_count[slot]))
            worth *= limits.missed if slots[slot].questions else 1.0
            if worth > best_worth:
                best, best_worth = slot, worth
    heard = size(system.wanted.slots & ~ontology.required & ~system.assumed)
    unheard = (max(heard, limits.fewest_constraints) + limits.most_constraints) / 2 - heard
    return best, unheard * best_worth / total_weight
