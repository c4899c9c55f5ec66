"""What the network sees: the user register, the last system act and the objective, as inputs that are 0 or 1."""

from typing import Annotated

from dialogue_gym.acts.coded import NONE, TYPE_NAMES
from dialogue_gym.acts.kinds import Count, Index, Names, SlotSet
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Record, overlay
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.outlook import satisfied
from dialogue_gym.tasks.state import SITUATIONS, Mind


# The register: what can be true of a slot. The trunk sees how many slots have each flag, and the head sees one slot's.
class _Flagged(Record):
    pending: SlotSet
    told: SlotSet
    focus: SlotSet
    stated: SlotSet  # by the system, in this turn
    open: SlotSet  # a request of the goal that is unanswered
    answered: SlotSet
    just_informed: SlotSet
    just_requested: SlotSet
    valued: SlotSet
    grounded: SlotSet
    wrong: SlotSet
    asked: SlotSet
    checked: SlotSet
    unsure: SlotSet
    awaited: SlotSet  # an open request that has been made
    given_unasked: SlotSet
    just_changed: SlotSet
    next_pending: SlotSet  # the first in the goal's order, like `next_open`
    next_open: SlotSet
    second_pending: SlotSet


FLAGS = _Flagged.field_names
FLAGS_OF_ONE_DOMAIN = len(FLAGS) - 1  # only fits to several domains use the last, as their users give wishes in pairs
NAMED_FLAGS = FLAGS[:8]  # the trunk also sees these slot by slot, for the slots of the corpus
_COUNTS = ("1", "2", "3+")
_TURNS = ("0", "1", "2-3", "4-7", "8+")
_FACTS = Names()
_ALWAYS = _FACTS.add("always")
_OFFER = _FACTS.add("offer")
_FITS = _FACTS.add("fits")
_NEW_OFFER = _FACTS.add("new_offer")
_FAULTY = _FACTS.add("faulty")
_NONE = _FACTS.add("none")
_PASSED_OVER = _FACTS.add("rejected")
_SATISFIED = _FACTS.add("satisfied")
_CHANGED = _FACTS.add("changed")
_CHANGED_MORE = _FACTS.add("changed_more")

_GROUPS = (
    [f"situation.{name}" for name in SITUATIONS],
    [f"system.{name}" for name in TYPE_NAMES],
    [f"last.{name}" for name in TYPE_NAMES],
    list(_FACTS),
    [f"turn.{name}" for name in _TURNS],
    [f"{flag}.{count}" for flag in FLAGS[:-3] for count in _COUNTS],
)
INPUTS = tuple(name for group in _GROUPS for name in group)  # and then NAMED_FLAGS for each slot
_SITUATION, _SYSTEM, _LAST, _FACT, _TURN, _COUNT = (INPUTS.index(group[0]) for group in _GROUPS)
_FIRST_NAMED, _NAMED, _COUNTED, _FLAG_COUNT = len(INPUTS), len(NAMED_FLAGS), len(FLAGS) - 3, len(FLAGS)
MAX_INPUTS = len(INPUTS) + MAX_SLOTS * len(NAMED_FLAGS)


# `flagged` holds a set of slots for each flag, and `active` the numbers of the inputs that are 1.
class InputView(Record):
    flagged: Annotated[Array[SlotSet], len(FLAGS)]
    count: Count
    active: Annotated[Array[Index], MAX_INPUTS]


_by_name = overlay(_Flagged)


@kernel
def look(mind: Mind, named: int, view: InputView) -> None:
    """Fill in the view. `named` is the set of slots that have terms of their own."""
    _flag_slots(mind, view)
    facts = (
        bit(_ALWAYS)
        | bit_if(mind.entity >= 0, _OFFER)
        | bit_if(mind.fits, _FITS)
        | bit_if(mind.new_entity, _NEW_OFFER)
        | bit_if(mind.faulty, _FAULTY)
        | bit_if(mind.heard.name == NONE, _NONE)
        | bit_if(mind.passed_over >= 0, _PASSED_OVER)
        | bit_if(satisfied(mind), _SATISFIED)
        | bit_if(mind.changes > 0, _CHANGED)
        | bit_if(mind.changes > 1, _CHANGED_MORE)
    )
    view.active[0] = _SITUATION + mind.situation
    view.active[1] = _TURN + min(mind.turn, 2) + int(mind.turn > 3) + int(mind.turn > 7)
    count = 2
    for flag in range(_COUNTED):
        slots = min(size(view.flagged[flag]), 3)
        view.active[count] = _COUNT + 3 * flag + slots - 1
        count += int(slots > 0)  # a branch here could not be predicted
    rest = mind.heard.types | mind.last.types << _LAST - _SYSTEM | facts << _FACT - _SYSTEM
    while rest:
        view.active[count] = _SYSTEM + lowest(rest)
        rest ^= bit(lowest(rest))
        count += 1
    for flag in range(_NAMED):
        rest = view.flagged[flag] & named
        while rest:
            view.active[count] = _FIRST_NAMED + _NAMED * lowest(rest) + flag
            rest ^= bit(lowest(rest))
            count += 1
    view.count = count


@kernel
def flags_of(view: InputView, slot: int) -> int:
    """The set of FLAGS that the slot has."""
    flags = 0
    for flag in range(_FLAG_COUNT):
        flags |= bit_if(has(view.flagged[flag], slot), flag)
    return flags


@kernel
def _flag_slots(mind: Mind, view: InputView) -> None:
    heard, goal, last = mind.heard, mind.goal, mind.last
    checked, unanswered = heard.checked | heard.checked_requests, goal.requests & ~mind.answered
    next_pending = next_open = second_pending = 0
    for index in range(goal.length - 1, -1, -1):
        slot = bit(goal.order[index])
        second_pending = next_pending if slot & mind.pending else second_pending
        next_pending = slot if slot & mind.pending else next_pending
        next_open = slot if slot & unanswered else next_open
    flagged = _by_name(view.flagged, 0)
    flagged.pending, flagged.told, flagged.focus = mind.pending, mind.told, mind.focus
    flagged.valued = goal.constraints | goal.wanted.slots
    flagged.grounded, flagged.wrong, flagged.unsure = mind.grounded, mind.wrong, mind.unsure
    flagged.stated, flagged.asked, flagged.checked = checked | heard.implied | heard.shown, heard.asked, checked
    flagged.open, flagged.awaited = unanswered, unanswered & mind.voiced
    flagged.answered, flagged.given_unasked = mind.answered & goal.requests, mind.answered & ~goal.requests
    flagged.just_informed, flagged.just_requested, flagged.just_changed = last.inform, last.request, last.change
    flagged.next_pending, flagged.next_open, flagged.second_pending = next_pending, next_open, second_pending
