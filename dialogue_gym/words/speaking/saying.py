"""The stage that puts users' acts into words."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NO_SLOT, TYPE_COUNT, CodedItem, UserAct
from dialogue_gym.compiled.bits import bit, has
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Int32, Ints, Record
from dialogue_gym.compiled.rng import Rng, uniform
from dialogue_gym.words.choices import NO_CHOICE, Choice, Option, draw_option
from dialogue_gym.words.coded import CodedUtterance, append_word
from dialogue_gym.words.prompts import Prompt, sole_question

# In a wording, a number from 0 up is a word. These stand for parts of the item, and all below them for a choice.
THE_VALUE, THE_SLOT, THE_PHRASE = -1, -2, -3
FIRST_CHOICE = -4


# Each field is the number of a choice between wordings.
class SlotWordings(Record):
    name: Int32
    phrase: Int32
    inform: Int32
    inform_again: Int32
    instead: Int32
    correction: Int32
    deny: Int32
    confirm: Int32
    request: Int32
    request_again: Int32
    dontcare: Int32
    has: Int32
    lacks: Int32
    first_value: Int32  # in `Grammar.values`, or -1 where the slot's values cannot be said
    yes: Int32  # the value that says yes, in a slot that only says yes or no
    is_flag: bool


class ValueWordings(Record):  # a clear value shows its slot by itself
    choice: Int32
    clear: bool


class GeneralWordings(Record):
    markers: Annotated[Array[Int32], TYPE_COUNT]
    dontcare_asked: Int32
    null: Int32
    stack: Annotated[Array[Int32], 256]


_BARE_IF_CLEAR, _BARE_IF_ASKED = 0.4, 0.7  # the chance of leaving out the words that show the slot
_SPOKEN_ORDER = np.array(
    [
        *(coded.HELLO, coded.AFFIRM, coded.NEGATE, coded.ACK, coded.THANKYOU, coded.RESTART, coded.REPEAT, coded.HELP),
        *(coded.REQMORE, coded.REQALTS, coded.DENY, coded.INFORM, coded.CONFIRM, coded.REQUEST, coded.BYE),
    ]
)


class Grammar(NamedTuple):
    """The wordings of one domain. The stage takes it as a plain tuple."""

    choices: Array[Choice]
    options: Array[Option]
    pool: Ints
    slots: Array[SlotWordings]
    values: Array[ValueWordings]
    general: Array[GeneralWordings]  # one record


@stage
def say(
    arrays: tuple[Any, ...],
    rngs: Array[Rng],
    phase: Ints,
    prompts: Array[Prompt],
    acts: Array[UserAct],
    said: Array[CodedUtterance],
) -> None:
    """Word each row's act, except in the rows that are skipped."""
    grammar = Grammar(*arrays)
    for row in range(len(phase)):
        if phase[row] != SKIP:
            _say_act(grammar, rngs[row], prompts[row], acts[row], said[row])


@kernel
def _say_act(grammar: Grammar, rng: Rng, prompt: Prompt, act: UserAct, said: CodedUtterance) -> None:
    said.length, said.score = 0, 1.0
    types, gives_value = 0, False
    for index in range(act.count):
        item = act.items[index]
        types |= bit(item.type)
        if item.type == coded.INFORM and item.value >= 0 and not grammar.slots[item.slot].is_flag:
            gives_value = True
    if not act.count:
        _expand(grammar, rng, grammar.general[0].null, NO_SLOT, 0, False, said)
    # "How about thai" asks for an alternative and gives a value at once.
    instead = gives_value and has(types, coded.REQALTS) and not has(types, coded.DENY)
    for place in range(len(_SPOKEN_ORDER)):
        kind, follows = _SPOKEN_ORDER[place], False
        if not has(types, kind) or (kind == coded.REQALTS and instead):
            continue
        for index in range(act.count):
            item = act.items[index]
            if item.type == kind:
                asked = item.slot == sole_question(prompt)
                bare = uniform(rng) < (_BARE_IF_ASKED if asked else _BARE_IF_CLEAR)
                choice = _wordings_for(grammar, item, types, follows, instead, bare and asked and not follows)
                if choice != NO_CHOICE:
                    has_value = item.value >= 0 and not grammar.slots[item.slot].is_flag
                    value = grammar.slots[item.slot].first_value + item.value if has_value else 0
                    bare = bare and has_value and (asked or grammar.values[value].clear)
                    _expand(grammar, rng, choice, item.slot, value, bare, said)
                    follows = follows or has_value or kind == coded.REQUEST


@kernel
def _wordings_for(grammar: Grammar, item: CodedItem, types: int, follows: bool, instead: bool, in_short: bool) -> int:
    """The choice of wordings for an item. It `follows` another of its type, or can be said `in_short`, as an answer."""
    general = grammar.general[0]
    if item.value == DONTCARE and item.type == coded.INFORM and (in_short or item.slot == NO_SLOT):
        return int(general.dontcare_asked)
    if item.slot == NO_SLOT:
        return int(general.markers[item.type])
    slot = grammar.slots[item.slot]
    if item.type == coded.REQUEST or (item.type == coded.CONFIRM and (slot.is_flag or item.value < 0)):
        return int(slot.request_again if follows and item.type == coded.REQUEST else slot.request)
    if item.value < 0:
        return int(slot.dontcare) if item.value == DONTCARE and item.type == coded.INFORM else NO_CHOICE
    if slot.is_flag:
        return int(slot.has if (item.value == slot.yes) == (item.type == coded.INFORM) else slot.lacks)
    if slot.first_value < 0:
        return NO_CHOICE
    if item.type != coded.INFORM:
        return int(slot.deny if item.type == coded.DENY else slot.confirm)
    if follows:
        return int(slot.inform_again)
    return int(slot.instead if instead else slot.correction if has(types, coded.DENY) else slot.inform)


@kernel
def _expand(grammar: Grammar, rng: Rng, choice: int, slot: int, value: int, bare: bool, said: CodedUtterance) -> None:
    """Draw one of the choice's wordings, and so on for each choice within it."""
    stack, depth = grammar.general[0].stack, 1
    stack[0] = FIRST_CHOICE - choice
    while depth:
        depth -= 1
        part = int(stack[depth])
        if part >= 0:
            append_word(said, part)
            continue
        if part == THE_VALUE or (part == THE_PHRASE and bare):
            choice = int(grammar.values[value].choice)
        elif part == THE_PHRASE or part == THE_SLOT:
            choice = int(grammar.slots[slot].phrase if part == THE_PHRASE else grammar.slots[slot].name)
        else:
            choice = FIRST_CHOICE - part
        option = draw_option(grammar.choices[choice], grammar.options, rng)
        for at in range(min(option.end, option.start + len(stack) - depth) - 1, option.start - 1, -1):
            stack[depth] = grammar.pool[at]
            depth += 1
