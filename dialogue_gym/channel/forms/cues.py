"""What the chance of missing an item depends on. Drawing errors and fitting them read the same cues."""

from typing import Annotated

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import (
    DONTCARE,
    MAX_USER_ITEMS,
    NAME,
    NO_SLOT,
    NO_VALUE,
    NONE,
    CodedItem,
    SystemAct,
    UserAct,
    item_key,
)
from dialogue_gym.acts.kinds import Hash
from dialogue_gym.channel.forms.edits import contains
from dialogue_gym.channel.forms.tables import NULL_ROW
from dialogue_gym.channel.model import ANSWERS, COMPANIES, MAX_TIMES_MISSED, QUESTIONS, TURN_KINDS
from dialogue_gym.compiled.bits import bit, bit_if, has
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Int8, Record

GREETING, REQUESTED, CONFIRMED, OFFERED, NO_MATCH, OTHER_QUESTION = map(
    QUESTIONS.index, ("greeting", "request", "confirm", "offer", "no_match", "other")
)
ALONE, WITH_OTHERS, WITH_BYE = map(COMPANIES.index, ("alone", "with_others", "with_bye"))
NO_ANSWER, VALUE_UNASKED, VALUE_ASKED, DONTCARE_UNASKED, DONTCARE_ASKED = map(
    ANSWERS.index, ("none", "value_unasked", "value_asked", "dontcare_unasked", "dontcare_asked")
)
TALKING, CLOSING, SILENT = map(TURN_KINDS.index, ("talk", "closing", "silent"))

_MAX_REMEMBERED = 8


class _Miss(Record):  # `fate` seeds what the item was last heard as
    key: int
    times: int
    fate: Hash


# What a dialogue has shown so far: the system's question, the set of slots that it named, and the items, oldest first,
# that were missed when last said.
class History(Record):
    question: int
    asked: int
    count: int
    misses: Annotated[Array[_Miss], _MAX_REMEMBERED]


# A turn has a cue for each item, and a last one, of type NULL_ROW, for hearing an item that was never said.
class Cue(Record):
    type: Int8
    question: Int8
    company: Int8
    answer: Int8
    times_missed: Int8
    place: Int8


MAX_CUES = MAX_USER_ITEMS + 1
NOT_MISSED = -1  # the `place` of an item that is not among the history's misses


@kernel
def forget(history: History) -> None:
    """Begin a new dialogue."""
    history.question, history.asked, history.count = GREETING, 0, 0


@kernel
def note_question(history: History, system_act: SystemAct) -> None:
    """Sort the system's act into one of QUESTIONS. After `repeat()` the question before it still stands."""
    types, asked, nothing_matches = 0, 0, False
    for index in range(system_act.count):
        item = system_act.items[index]
        types |= bit(item.type)
        asks = item.type == coded.REQUEST or item.type == coded.SELECT or item.type == coded.CONFIRM
        if item.slot != NO_SLOT:
            asked |= bit_if(asks, item.slot)
        nothing_matches |= item.slot == NAME and item.value == NONE
    if types == bit(coded.REPEAT):
        return
    history.asked = asked
    if has(types, coded.CONFIRM):
        history.question = CONFIRMED
    elif asked:
        history.question = REQUESTED
    elif has(types, coded.INFORM):
        history.question = NO_MATCH if nothing_matches else OFFERED
    else:
        history.question = GREETING if has(types, coded.HELLO) else OTHER_QUESTION


@kernel
def turn_kind(act: UserAct) -> int:
    """Which of TURN_KINDS a user's act is."""
    closing = False
    for index in range(act.count):
        closing |= act.items[index].type == coded.BYE
    return CLOSING if closing else TALKING if act.count else SILENT


@kernel
def read_cues(history: History, truth: UserAct, closing: bool, cues: Array[Cue]) -> None:
    """Fill in the first `truth.count` + 1 cues."""
    for index in range(truth.count + 1):
        cue, is_item = cues[index], index < truth.count
        cue.type, cue.question = NULL_ROW, history.question
        cue.answer, cue.times_missed, cue.place = NO_ANSWER, 0, NOT_MISSED
        has_company = truth.count > int(is_item)
        cue.company = ALONE if not has_company else WITH_BYE if closing else WITH_OTHERS
        if is_item:
            item = truth.items[index]
            cue.type, cue.answer, cue.place = item.type, _answer(history, item), place_of(history, item)
            if cue.place != NOT_MISSED:
                cue.times_missed = history.misses[cue.place].times


@kernel
def note_heard(history: History, item: CodedItem) -> None:
    """The item came through, which ends its run of misses."""
    place = place_of(history, item)
    if place != NOT_MISSED:
        _drop(history, place)


@kernel
def note_missed(history: History, item: CodedItem, times_before: int, fate: np.uint64) -> None:
    """The item was missed, once more. A full history forgets its oldest miss."""
    note_heard(history, item)
    if history.count == _MAX_REMEMBERED:
        _drop(history, 0)
    miss = history.misses[history.count]
    miss.key, miss.times, miss.fate = item_key(item), min(times_before + 1, MAX_TIMES_MISSED), fate
    history.count += 1


@kernel
def _answer(history: History, item: CodedItem) -> int:
    if item.value == NO_VALUE:
        return NO_ANSWER
    asked = history.asked != 0 if item.slot == NO_SLOT else has(history.asked, item.slot)
    if item.value == DONTCARE:
        return DONTCARE_ASKED if asked else DONTCARE_UNASKED
    return VALUE_ASKED if asked else VALUE_UNASKED


@kernel
def place_of(history: History, item: CodedItem) -> int:
    """Where the item is among the history's misses, or NOT_MISSED."""
    for place in range(history.count):
        if history.misses[place].key == item_key(item):
            return place
    return NOT_MISSED


@kernel
def _drop(history: History, place: int) -> None:
    history.count -= 1
    for later in range(place, history.count):
        history.misses[later] = history.misses[later + 1]


@stage
def replay_cues(
    histories: Array[History],
    system_acts: Array[SystemAct],
    truths: Array[UserAct],
    tops: Array[UserAct],
    cues: Grid[Cue],
) -> None:
    """The cues of one recorded dialogue, a row for each turn, given the top hypotheses that were really heard."""
    history = histories[0]
    forget(history)
    for turn in range(len(truths)):
        truth = truths[turn]
        note_question(history, system_acts[turn])
        read_cues(history, truth, turn_kind(truth) == CLOSING, cues[turn])
        for index in range(truth.count):
            if contains(tops[turn], truth.items[index]):
                note_heard(history, truth.items[index])
            else:
                note_missed(history, truth.items[index], cues[turn, index].times_missed, np.uint64(0))
