"""A reply as a row of choices, and which of them are feasible.

First comes its shape: goodbye or not, a marker, and how many slots it informs, requests, confirms and denies. Then
come the slots of each kind, and last of all which informed slots get a new value.
"""

from typing import Annotated

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.digest import accepting, refusing
from dialogue_gym.acts.kinds import Names, SlotSet
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, mask_of, members_of, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Record
from dialogue_gym.tasks.state import NO_MATCH, CodedReply, Mind

KINDS = Names()
INFORM = KINDS.add("inform")
REQUEST = KINDS.add("request")
CONFIRM = KINDS.add("confirm")
DENY = KINDS.add("deny")
CHANGE = KINDS.add("change")
_MOST = {INFORM: 6, REQUEST: 4, DENY: 2, CONFIRM: 2}  # with a goodbye and a marker, that fills a user act
MOST_SLOTS = tuple(most for _, most in sorted(_MOST.items()))
MOST_OF_A_KIND = max(MOST_SLOTS)

_MARKERS = [kind for kind in members_of(coded.SLOTLESS) if kind != coded.BYE]
# The options of each decision about the shape. The first is always feasible, and adds nothing to the reply.
DECISIONS = (
    ("stay", "bye"),
    ("no marker", *(coded.TYPE_NAMES[kind] for kind in _MARKERS)),
    *(tuple(f"{kind}.{count}" for count in range(most + 1)) for kind, most in zip(KINDS, MOST_SLOTS, strict=False)),
)
OPTIONS = tuple(option for options in DECISIONS for option in options)
LEAVING, MARKING, COUNTING, DECISION_COUNT = 0, 1, 2, len(DECISIONS)
FIRST_OPTION = np.cumsum([0, *map(len, DECISIONS)])
_TYPE = np.array([bit(coded.TYPE_NAMES.index(name)) if name in coded.TYPE_NAMES else 0 for name in OPTIONS])
_BYE, _REQALTS, _AFFIRM, _NEGATE = map(OPTIONS.index, ("bye", "reqalts", "affirm", "negate"))
_TYPE_OPTIONS = int(FIRST_OPTION[COUNTING])
_DECISION = np.array([mask_of(map(OPTIONS.index, options)) for options in DECISIONS])
_NOTHING = mask_of(FIRST_OPTION[:-1])
_NOT_WHEN_LEAVING = (mask_of([_REQALTS]) | int(_DECISION[COUNTING + REQUEST])) & ~_NOTHING


class Draft(Record):
    feasible: int
    not_when_leaving: int
    taken: int
    # By kind. `idle` candidates have no part in the goal or the dialogue, and share the odds of one slot.
    candidates: Annotated[Array[SlotSet], len(KINDS)]
    idle: Annotated[Array[SlotSet], len(KINDS)]
    slots: Annotated[Array[SlotSet], len(KINDS)]


@kernel
def open_draft(mind: Mind, draft: Draft) -> None:
    """Begin a reply: find the options and slots that the task allows."""
    may, goal, types = mind.may, mind.goal, mind.may.types
    involved = mind.focus | mind.pending | mind.told | goal.constraints | goal.wanted.slots
    # Of any other slot the user could say only that it does not care.
    draft.candidates[INFORM] = may.inform if mind.situation == NO_MATCH else may.inform & (involved | may.change)
    draft.candidates[REQUEST], draft.candidates[CONFIRM], draft.candidates[DENY] = may.request, may.confirm, may.deny
    if mind.booking & mind.answered:  # asking to book is voiced as ack(), so only one of the two is on offer
        draft.candidates[REQUEST] &= ~mind.booking
    elif mind.booking and mind.fits:
        types &= ~accepting(mind.heard)
    draft.idle[INFORM] = draft.candidates[INFORM] & ~involved
    draft.idle[REQUEST] = draft.candidates[REQUEST] & ~goal.requests
    feasible = _NOTHING
    for option in range(_TYPE_OPTIONS):
        feasible |= bit_if(types & _TYPE[option] != 0, option)
    for kind in range(CHANGE):
        feasible |= (bit(min(size(draft.candidates[kind]), MOST_SLOTS[kind]) + 1) - 1) << FIRST_OPTION[COUNTING + kind]
    draft.feasible, draft.taken = feasible, 0
    draft.not_when_leaving = _NOT_WHEN_LEAVING | bit_if(has(refusing(mind.heard), coded.NEGATE), _NEGATE)


@kernel
def feasible_options(draft: Draft, decision: int) -> int:
    """Given the decisions before this one."""
    return draft.feasible & _DECISION[decision] & ~(draft.not_when_leaving if has(draft.taken, _BYE) else 0)


@kernel
def slot_count(draft: Draft, kind: int) -> int:
    """How many slots of this kind the reply has."""
    return lowest(draft.taken >> FIRST_OPTION[COUNTING + kind])


@kernel
def changeable(mind: Mind, draft: Draft) -> int:
    """The informed slots whose change would leave the rest of the reply true."""
    barred = draft.slots[CONFIRM] | draft.slots[DENY] | (mind.heard.checked if has(draft.taken, _AFFIRM) else 0)
    return 0 if has(draft.taken, _BYE) else draft.slots[INFORM] & mind.may.change & ~barred


@kernel
def write_reply(draft: Draft, reply: CodedReply) -> None:
    """Copy a full draft into a reply."""
    reply.types = _TYPE[lowest(draft.taken)] | _TYPE[lowest(draft.taken & _DECISION[MARKING])]
    reply.inform, reply.request, reply.confirm = draft.slots[INFORM], draft.slots[REQUEST], draft.slots[CONFIRM]
    reply.deny, reply.change = draft.slots[DENY], draft.slots[CHANGE]


@kernel
def read_reply(mind: Mind, reply: CodedReply, draft: Draft) -> bool:
    """Put the reply into an open draft, and return whether it is feasible, changes of value aside."""
    slots, unspoken = (reply.inform, reply.request, reply.confirm, reply.deny), reply.types
    for decision in range(DECISION_COUNT):
        option = FIRST_OPTION[decision]
        if decision < COUNTING:
            for other in range(option, FIRST_OPTION[decision + 1]):
                option = other if unspoken & _TYPE[other] else option
            unspoken &= ~_TYPE[option]
        else:
            kind = decision - COUNTING
            if slots[kind] & ~draft.candidates[kind] or size(slots[kind]) > MOST_SLOTS[kind]:
                return False
            draft.slots[kind] = slots[kind]
            option += size(slots[kind])
        if not has(feasible_options(draft, decision), option):
            return False
        draft.taken |= bit(option)
    draft.candidates[CHANGE] = changeable(mind, draft)
    draft.slots[CHANGE] = reply.change & draft.candidates[CHANGE]
    return unspoken == 0
