"""The speech form: each item has its own chance of being missed, and what was missed tends to be missed again."""

import numpy as np

from dialogue_gym.acts.coded import NO_SLOT, CodedItem, SystemAct, UserAct, copy_items, same_items
from dialogue_gym.channel.forms.cues import (
    CLOSING,
    NO_ANSWER,
    NOT_MISSED,
    History,
    forget,
    note_heard,
    note_missed,
    note_question,
    place_of,
    read_cues,
    turn_kind,
)
from dialogue_gym.channel.forms.edits import NO_ITEM, edit, force_change, position, remove, sort_items
from dialogue_gym.channel.forms.lists import clear_from, draw_rest, wrong_outcome
from dialogue_gym.channel.forms.speech_tables import CALLERS, SpeechTables, build_lists, build_speech, build_values
from dialogue_gym.channel.forms.tables import LOTS, RIGHT, ErrorTables, Shape, ValueOdds
from dialogue_gym.channel.model import SpeechModel
from dialogue_gym.channel.turns import Noise, Rates, begin_turn
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import START, kernel, stage
from dialogue_gym.compiled.prefetch import LIST_BYTES, fetch_bytes
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, Record, allocate
from dialogue_gym.compiled.rng import Rng, below, scramble, uniform
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.domain import Domain


# `excess` is how many more errors the turns so far were likely to have than the dialogue's error rate allows.
class Call(Record):
    caller_odds: float
    excess: float
    history: History


_REPAID = 0.5  # the share of the excess that a turn makes up for
# The most excess that a turn may leave, as a multiple of the rate, if all that it says is new or if it says a missed
# item again.
_NEW_LEEWAY, _AGAIN_LEEWAY = 0.25, 1.25
_INSERTION_TRIES = 4
_NO_FAULT = -1


class SpeechRecogniser:
    """The speech form in one domain."""

    def __init__(self, model: SpeechModel, domain: Domain, size: int) -> None:
        self.own_rate, self._model, self._domain = model.error_rate, model, domain
        self._calls = allocate(Call, size)
        self.state: tuple[np.ndarray, ...] = (self._calls,)

    def hearer(
        self,
        phase: Ints,
        noise: Array[Noise],
        rates: Array[Rates],
        seeds: Ints,
        system_acts: Array[SystemAct],
        user_acts: Array[UserAct],
        nbest: Grid[UserAct],
    ) -> Step:
        """Fill `nbest`, and remember what was missed."""
        model, domain = self._model, self._domain
        tables = build_lists(model, domain), build_speech(model, domain.traits), build_values(model, domain)
        return bind(draw_speech, *tables, phase, self._calls, noise, rates, seeds, system_acts, user_acts, nbest)


@stage
def draw_speech(
    lists: Array[ErrorTables],
    model: Array[SpeechTables],
    values: Array[ValueOdds],
    phase: Ints,
    calls: Array[Call],
    noise: Array[Noise],
    rates: Array[Rates],
    seeds: Ints,
    system_acts: Array[SystemAct],
    user_acts: Array[UserAct],
    nbest: Grid[UserAct],
) -> None:
    """Draw each row's list, given the system's question and what went wrong earlier in the dialogue."""
    speech = model[0]
    for row, ahead in taking_part(phase):
        fetch_bytes(calls, ahead, LIST_BYTES)
        fetch_bytes(nbest, ahead, LIST_BYTES)
        call, hypotheses, kind = calls[row], nbest[row], turn_kind(user_acts[row])
        tables, closing = lists[kind], kind == CLOSING
        begin_turn(tables.rng, noise[row], rates[row], phase[row], seeds[row])
        if phase[row] == START:
            call.caller_odds, call.excess = speech.caller_odds[below(tables.rng, CALLERS)], 0.0
            forget(call.history)
        sort_items(user_acts[row], tables.truth)
        copy_items(tables.truth, hypotheses[0])
        if noise[row].error_rate == 0:
            hypotheses[0].score = 1.0
            clear_from(hypotheses, 1)
            continue
        note_question(call.history, system_acts[row])
        tables.asked = call.history.asked
        read_cues(call.history, tables.truth, closing, speech.cues)
        first = _draw_top(tables, speech, values, call, noise[row], closing, hypotheses[0])
        outcome = RIGHT if first == _NO_FAULT else wrong_outcome(tables.truth, hypotheses[0])
        shape = _draw_shape(tables, speech, kind, outcome, first)
        clear_from(hypotheses, draw_rest(tables, values, outcome, shape, hypotheses))


@kernel
def _draw_top(
    tables: ErrorTables,
    speech: SpeechTables,
    values: Array[ValueOdds],
    call: Call,
    noise: Noise,
    closing: bool,
    top: UserAct,
) -> int:
    """Let errors befall `top`, which holds the truth. Return the cue of the first fault, if there is one."""
    rng, truth = tables.rng, tables.truth
    fitted_chance = _weigh_cues(tables, speech, values, call.caller_odds)
    chance = fitted_chance if noise.own_rate else _held_to_rate(speech, call, truth, closing, fitted_chance, noise)
    drawn = uniform(rng)
    if drawn >= chance:
        for index in range(truth.count):
            if speech.cues[index].place != NOT_MISSED:
                note_heard(call.history, truth.items[index])
        return _NO_FAULT
    first = _first_fault(speech.odds, truth.count, fitted_chance * drawn / chance)
    _mishear(tables, speech, values, call.history, first, top)
    return first


@kernel
def _draw_shape(tables: ErrorTables, speech: SpeechTables, kind: int, outcome: int, first: int) -> Shape:
    """The list's length and the truth's rank. Whether the truth is listed at all depends on what was missed."""
    rng = tables.rng
    if outcome == RIGHT:
        return tables.shapes[RIGHT * LOTS + below(rng, LOTS)]
    listed = uniform(rng) < speech.listed[kind, outcome, speech.cues[first].type]
    return speech.wrong_shapes[((kind * 3 + outcome) * 2 + int(listed)) * LOTS + below(rng, LOTS)]


@kernel
def _weigh_cues(tables: ErrorTables, speech: SpeechTables, values: Array[ValueOdds], caller_odds: float) -> float:
    """Note each cue's odds of a fault, and return the chance of at least one."""
    truth, one_over_faultless = tables.truth, 1.0
    for index in range(truth.count + 1):
        cue = speech.cues[index]
        odds = caller_odds * speech.act_odds[cue.type, cue.question, cue.company] * speech.answer_odds[cue.answer]
        odds *= speech.again_odds[int(cue.answer != NO_ANSWER), cue.times_missed]
        if index < truth.count:
            item = truth.items[index]
            if item.value >= 0 and item.slot != NO_SLOT and has(tables.constraints.mask, item.slot):
                odds *= values[tables.first_value[item.slot] + item.value].odds
        speech.odds[index] = odds
        one_over_faultless *= 1 + odds
    return 1 - 1 / one_over_faultless


@kernel
def _held_to_rate(
    speech: SpeechTables, call: Call, truth: UserAct, closing: bool, fitted: float, noise: Noise
) -> float:
    """The chance of a wrong top hypothesis where an error rate was asked for.

    Scaling the fitted chance gives that rate for the corpus's mix of acts. Another domain, user or policy has another
    mix, so each turn also makes up for part of what the dialogue's earlier turns were above or below the rate, and a
    goodbye for the rest. It is chances that are added up, and not errors, so an error makes no later one less likely.
    """
    rate, usual, says_again = noise.error_rate, speech.talk_rate, False
    for index in range(truth.count):
        says_again |= speech.cues[index].place != NOT_MISSED
    scaled = fitted * rate / usual if rate <= usual else 1 - (1 - fitted) * (1 - rate) / (1 - usual)
    even = rate - call.excess  # this chance would leave no excess
    if closing:
        chance = even
    elif says_again:  # it repays nothing, or repeating would become the easy way out
        chance = min(scaled - _REPAID * min(call.excess, 0.0), even + _AGAIN_LEEWAY * rate)
    else:
        chance = min(scaled - _REPAID * call.excess, even + _NEW_LEEWAY * rate)
    chance = min(max(chance, 0.0), 1.0)
    call.excess += chance - rate
    return chance


@kernel
def _first_fault(odds: Floats, count: int, drawn: float) -> int:
    """The first item that is missed, or `count` for an insertion. `drawn` is even below the chance of any fault."""
    faultless = 1.0
    for index in range(count):
        faultless /= 1 + odds[index]
        if drawn < 1 - faultless:
            return index
    return count


@kernel
def _mishear(
    tables: ErrorTables, speech: SpeechTables, values: Array[ValueOdds], history: History, first: int, top: UserAct
) -> None:
    """Miss item `first`, and each later one by its own chance. If there is no such item, insert one."""
    rng, truth = tables.rng, tables.truth
    for index in range(truth.count):
        item, odds = truth.items[index], speech.odds[index]
        if index == first or (index > first and uniform(rng) < odds / (1 + odds)):
            fate = _fate(rng, speech.same_again, history, item)
            _miss(tables, values, fate, item, top)
            note_missed(history, item, speech.cues[index].times_missed, fate)
        else:
            note_heard(history, item)
    for _ in range(_INSERTION_TRIES):
        if not same_items(top, truth):
            return
        edit(tables, tables.errors, values, top, NO_ITEM)
    if same_items(top, truth):
        force_change(top)


@kernel
def _fate(rng: Rng, same_again: float, history: History, item: CodedItem) -> np.uint64:
    """The seed of what a missed item is heard as. Using the last one again makes the same mistake again."""
    fate, place = scramble(scramble(rng.state, 0), 0), place_of(history, item)
    repeats = uniform(rng) < same_again
    return history.misses[place].fate if repeats and place != NOT_MISSED else fate


@kernel
def _miss(tables: ErrorTables, values: Array[ValueOdds], fate: np.uint64, item: CodedItem, top: UserAct) -> None:
    turn_state, tables.rng.state = tables.rng.state, fate
    edit(tables, tables.errors, values, top, position(top, item.type, item.slot, item.value))
    tables.rng.state = turn_state
    survivor = position(top, item.type, item.slot, item.value)  # where the domain has nothing to mistake it for
    if survivor != NO_ITEM:
        remove(top, survivor)
