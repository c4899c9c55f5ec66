"""Dividing an act among clauses: which items are said together, and in what kind of sentence."""

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NO_SLOT, UserAct
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, size
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Bools
from dialogue_gym.compiled.rng import Rng, scramble, uniform
from dialogue_gym.words import prompts
from dialogue_gym.words.prompts import Prompt, sole_question
from dialogue_gym.words.speaking import tables
from dialogue_gym.words.speaking.tables import (
    FIRST_ROLE,
    FIRST_RULE,
    NO_ITEM,
    NO_RULE,
    ROUGH,
    Grammar,
    SlotEntry,
    Turn,
    ValueEntry,
    WholeTurn,
)

_MARKERS = (
    *(coded.HELLO, coded.AFFIRM, coded.NEGATE, coded.ACK, coded.THANKYOU),
    *(coded.RESTART, coded.REPEAT, coded.HELP, coded.REQMORE, coded.REQALTS),
)
_BEFORE_THE_NOUN, _SHORT_INDIFFERENCE = 0.8, 0.6  # chances
_HEADROOM = np.uint64(5)  # so that a sum of hashes cannot overflow
_MOST_BEFORE, _MOST_AFTER = 2, 3  # modifiers of one noun


@kernel
def plan(grammar: Grammar, rng: Rng, prompt: Prompt, act: UserAct, turn: Turn) -> None:
    """Fill the turn's clauses."""
    frames = grammar.frames[0]
    _sort_items(grammar, act, turn)
    turn.clause_count = 0
    learned = _learned_rule(grammar, rng, prompt, act) if len(grammar.whole_turns) else NO_RULE
    if learned != NO_RULE:
        _add_rule(turn, learned, 0)
        return
    types = wishes = open_slots = denied = checked = requested = flags = asked = 0
    shrugs = False
    for index in range(act.count):
        types |= bit(act.items[index].type)
        shrugs |= act.items[index].slot == NO_SLOT and act.items[index].value == DONTCARE
    for place in range(turn.count):
        item, has_value = act.items[turn.order[place]], turn.value[place] != NO_RULE
        wishes |= bit_if(item.type == coded.INFORM and has_value, place)
        open_slots |= bit_if(item.type == coded.INFORM and item.value == DONTCARE, place)
        denied |= bit_if(item.type == coded.DENY and has_value, place)
        checked |= bit_if(item.type == coded.CONFIRM and has_value, place)
        requested |= bit_if(item.type == coded.REQUEST or (item.type == coded.CONFIRM and not has_value), place)
        flags |= bit_if(grammar.forms[turn.form[place]].is_flag, place)
        asked |= bit_if(has(prompt.questioned, item.slot), place)
    if not act.count:
        _add_rule(turn, frames.null, 0)
    # "How about thai" asks for an alternative and gives a value at once.
    instead = has(types, coded.REQALTS) and wishes != 0 and not denied and not (turn.style == ROUGH and wishes & flags)
    markers = types & ~bit_if(instead, coded.REQALTS)
    goes_on = (wishes | open_slots | denied | checked | requested) != 0 or shrugs
    for kind in _MARKERS:
        if has(markers, kind):
            markers ^= bit(kind)
            if (goes_on or markers & coded.SLOTLESS & ~bit(coded.SILENCE)) and frames.leading[kind] != NO_RULE:
                _add_rule(turn, frames.leading[kind], 0)
            else:
                accepts = kind == coded.ACK and prompt.kind == prompts.PROPOSING
                _add_rule(turn, frames.accept if accepts else frames.alone[kind], 0)
    _add_each(turn, tables.DENIAL, denied)
    if wishes:
        corrects = denied != 0 or (has(types, coded.NEGATE) and prompt.kind != prompts.INVITING)
        frame = frames.instead if instead else frames.correction if corrects else frames.want
        if turn.style == ROUGH:
            _plan_roughly(grammar, turn, frame, wishes, flags, asked)
        elif size(wishes) == 1 and _form_of(grammar, turn, wishes).is_domain and requested | checked:
            _add(turn, FIRST_RULE - frames.back_to, NO_RULE, lowest(wishes), wishes)
        else:
            _plan_wishes(grammar, rng, prompt, turn, frame, wishes, asked)
    is_reply = size(open_slots) == 1 and open_slots & asked and not wishes and sole_question(prompt) != NO_SLOT
    if shrugs or (is_reply and uniform(rng) < _SHORT_INDIFFERENCE):
        _add_rule(turn, frames.dontcare_asked, 0)
        open_slots *= not is_reply
    _add_together(turn, tables.INDIFFERENT, frames.dontcares, open_slots)
    _add_each(turn, tables.CHECK, checked)
    _add_together(turn, tables.ASK, frames.requests, requested & ~flags)
    _add_each(turn, tables.ASK, requested & flags)
    if has(types, coded.BYE):
        _add_rule(turn, frames.alone[coded.BYE], 0)


@kernel
def _learned_rule(grammar: Grammar, rng: Rng, prompt: Prompt, act: UserAct) -> int:
    """That of a corpus's wordings for just these items, if it has any and they are drawn."""
    signature = _signature(grammar.slots, grammar.values, prompt.kind == prompts.OPEN, act)
    low, high = 0, len(grammar.whole_turns) - 1
    while low < high:
        middle = (low + high) >> 1
        if grammar.whole_turns[middle].signature < signature:
            low = middle + 1
        else:
            high = middle
    found = grammar.whole_turns[low]
    return int(found.rule) if found.signature == signature and uniform(rng) < found.share else NO_RULE


@stage
def sign(
    slots: Array[SlotEntry], values: Array[ValueEntry], opens: Bools, acts: Array[UserAct], turns: Array[WholeTurn]
) -> None:
    """Give each whole turn the signature of its act."""
    for row in range(len(acts)):
        turns[row].signature = _signature(slots, values, opens[row], acts[row])


@kernel
def _signature(slots: Array[SlotEntry], values: Array[ValueEntry], opens: bool, act: UserAct) -> np.uint64:
    """A hash of the items in any order, without the values that a wording leaves open."""
    signature = np.uint64(1 if opens else 0)
    for index in range(act.count):
        item = act.items[index]
        key, first = coded.item_key(item), -1 if item.slot == NO_SLOT else slots[item.slot].first_value
        if item.type == coded.INFORM and item.value >= 0 and first >= 0 and not values[first + item.value].is_fixed:
            key += coded.NO_VALUE - item.value
        signature += scramble(np.uint64(0), key) >> _HEADROOM
    return signature


@kernel
def _sort_items(grammar: Grammar, act: UserAct, turn: Turn) -> None:
    """Those that have a slot, by rank."""
    turn.count = 0
    for index in range(act.count):
        item = act.items[index]
        if item.slot == NO_SLOT or grammar.slots[item.slot].form < 0:
            continue
        slot, place = grammar.slots[item.slot], turn.count
        form, rule = int(slot.form), NO_RULE
        if item.value >= 0 and slot.first_value >= 0:
            value = grammar.values[slot.first_value + item.value]
            form, rule = int(value.form), int(value.rule)
        while place and grammar.forms[turn.form[place - 1]].rank > grammar.forms[form].rank:
            turn.order[place], turn.form[place] = turn.order[place - 1], turn.form[place - 1]
            turn.slot[place], turn.value[place] = turn.slot[place - 1], turn.value[place - 1]
            place -= 1
        turn.order[place], turn.form[place], turn.value[place] = index, form, rule
        turn.slot[place] = item.slot
        turn.count += 1


@kernel
def _plan_wishes(grammar: Grammar, rng: Rng, prompt: Prompt, turn: Turn, frame: int, wishes: int, asked: int) -> None:
    """One noun phrase where that is not too long, and further clauses for a booking's details and for what is left."""
    frames, is_plain = grammar.frames[0], frame == grammar.frames[0].want
    nouns = adjectives = journey = rides = details = 0
    for place in range(turn.count):
        if has(wishes, place):
            form = grammar.forms[turn.form[place]]
            nouns |= bit_if(form.roles[FIRST_ROLE - tables.NOUN] != NO_RULE, place)
            adjectives |= bit_if(form.roles[FIRST_ROLE - tables.PRE] != NO_RULE, place)
            journey |= bit_if(form.topic == tables.JOURNEY or form.topic == tables.RIDE, place)
            rides |= bit_if(form.topic == tables.RIDE, place)
            details |= bit_if(form.topic == tables.DETAIL, place)
    opens = is_plain and prompt.kind == prompts.OPEN
    moves_on = prompt.kind == prompts.OFFERING or prompt.kind == prompts.PROPOSING
    if opens:
        frame = frames.opening
    elif is_plain and moves_on and nouns and _form_of(grammar, turn, nouns).is_domain:
        frame = frames.next_topic
    while size(nouns) > 1:  # "i need a place to stay. i'd like a guesthouse"
        _add(turn, FIRST_RULE - frames.broad_topic, NO_RULE, lowest(nouns), bit(lowest(nouns)))
        wishes, nouns = wishes ^ bit(lowest(nouns)), nouns ^ bit(lowest(nouns))
        frame, opens = frames.want, False
    head, is_instead = lowest(nouns) if nouns else NO_ITEM, frame == frames.instead
    has_noun = nouns != 0 or frames.thing != NO_RULE
    if not nouns and journey and (rides or not frames.is_vehicle or uniform(rng) < 0.5):
        frame, has_noun = frames.travel_instead if is_instead else frames.travel, False
    elif wishes == details:
        frame = frames.details_instead if is_instead else frames.details
    if journey or size(wishes & ~details) <= 2:
        details = 0
    before = rest = 0
    for place in range(turn.count):
        if has_noun and has(adjectives, place) and size(before) < _MOST_BEFORE and uniform(rng) < _BEFORE_THE_NOUN:
            before |= bit(place)
    after = wishes & ~(nouns | before | details)
    if not journey and size(after) > _MOST_AFTER and frame != frames.details and frame != frames.details_instead:
        rest = after & (after - 1)
        rest &= rest - 1
    part = FIRST_RULE - frame
    if size(wishes) == 1 and is_instead:
        part = FIRST_RULE - frames.swap
    elif size(wishes) == 1 and frame != frames.next_topic and turn.clause_count < 2:
        part = tables.ANSWER if wishes & asked else tables.OPENER if opens else tables.WISH
    _add(turn, part, frame, head, wishes & ~(details | rest))
    turn.clauses[turn.clause_count - 1].before = before
    if rest:
        _add_rule(turn, frames.besides, rest)
    if details:
        _add_rule(turn, frames.booking, details)


@kernel
def _plan_roughly(grammar: Grammar, turn: Turn, frame: int, wishes: int, flags: int, asked: int) -> None:
    """One item after another."""
    first = bit(lowest(wishes & asked or wishes))
    if frame == grammar.frames[0].want or first & flags:
        _add_each(turn, tables.ANSWER if first & asked else tables.WISH, first)
    else:
        _add_rule(turn, frame, first)
    _add_each(turn, tables.FURTHER, wishes ^ first)


@kernel
def _form_of(grammar: Grammar, turn: Turn, members: int) -> tables.Form:
    return grammar.forms[turn.form[lowest(members)]]


@kernel
def _add_together(turn: Turn, role: int, rule: int, members: int) -> None:
    if size(members) > 1 and turn.style != ROUGH:
        _add_rule(turn, rule, members)
    else:
        _add_each(turn, role, members)


@kernel
def _add_each(turn: Turn, role: int, members: int) -> None:
    for place in range(turn.count):
        if has(members, place):
            _add(turn, role, NO_RULE, NO_ITEM, bit(place))


@kernel
def _add_rule(turn: Turn, rule: int, members: int) -> None:
    _add(turn, FIRST_RULE - rule, NO_RULE, NO_ITEM, members)


@kernel
def _add(turn: Turn, part: int, frame: int, head: int, members: int) -> None:
    clause = turn.clauses[turn.clause_count]
    clause.part, clause.frame, clause.head, clause.members, clause.before = part, frame, head, members, 0
    turn.clause_count += 1
