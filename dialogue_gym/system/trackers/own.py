"""A tracker that the caller wrote over NumPy arrays.

It works on entries: one for each slot of each dialogue that the n-best list speaks of, or with `every_slot` one for
each constraint slot. The whole belief is kept here, and its likeliest values go where the built-in trackers put theirs.
"""

from collections.abc import Callable
from inspect import isfunction
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import DONTCARE, NO_VALUE, SystemAct, UserAct
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, members_of
from dialogue_gym.compiled.jit import START, kernel, stage
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.domains.coded.plain import DONTCARE_CODE, FIRST_VALUE_CODE, Codes, code_of, value_of
from dialogue_gym.own_code import OwnCode
from dialogue_gym.system.evidence import mention
from dialogue_gym.system.lookup import look_up
from dialogue_gym.system.state import KEPT_VALUES, SlotState, Sparse, SystemState, accumulate, probability_of, scale
from dialogue_gym.system.trackers.listening import note_update, take_in
from dialogue_gym.system.turn import SystemArrays, SystemTurn

_SLACK = 1 + 1e-5  # float32 probabilities can add up to a little over one


class TrackerTurn(SystemTurn):
    """What an own tracker is given. The arrays made here have one row for each entry, and a column for each value."""

    def __init__(self, side: SystemArrays, codes: Codes, rows: Ints, entries: Ints, beliefs: Floats) -> None:
        super().__init__(side, codes, rows)
        count, width = len(entries), beliefs.shape[2]
        self.dialogue, self.slot = entries[:, 0].copy(), entries[:, 1] + 1
        self.belief, self.evidence = np.empty((count, width)), np.zeros((count, width))
        self.denied, numbers = np.empty(count, np.int64), np.empty((3, count))
        self.evidence_total, self.denial, self.doubt = numbers
        _describe(rows, entries, side.slots, beliefs, self.belief, self.evidence, self.denied, *numbers)


class OwnTracker:
    """The code returns the entries' new belief, or that and their doubt."""

    def __init__(self, given: Callable[..., Any], side: SystemArrays) -> None:
        self._side, self._codes = side, Codes(side.domain)
        self._own = OwnCode("tracker", given, side.domain, side.size)
        self._every_slot = bool(getattr(self._own.code, "every_slot", False))
        self._may_remember = not isfunction(getattr(self._own.code, "func", self._own.code))  # a partial has a func
        self._limits = self._codes.value_counts[1:] + FIRST_VALUE_CODE
        # By row, slot and value code. A slot's part is filled in when a dialogue first comes to it.
        self.beliefs = np.zeros((side.size, len(side.domain.slots), belief_width(self._codes)))
        self.filled = np.zeros(side.size, np.int64)
        self._ranking = allocate(Sparse, 1)
        self.state = (self.beliefs, self.filled, self._own.interrupted, self._own)

    def listen(self) -> None:
        """Stands in for `listening.listen`."""
        side, own, db = self._side, self._own, tuple(self._side.db)
        if not len(rows := np.flatnonzero(side.phase)):
            return
        own.begin(rows, side.phase[rows] == START)
        state = side.systems, side.slots, self.beliefs
        room = np.empty((len(rows) * len(self._codes.constraints), 2), np.int64)
        count = _open(db, self._every_slot, side.phase, rows, side.acts, side.nbest, *state, self.filled, room)
        entries = room[:count]
        returned = None
        if count or self._may_remember:  # code with state must see every turn, the start above all
            returned = own.code(TrackerTurn(side, self._codes, rows, entries, self.beliefs))
        belief, doubt = self._checked(returned if count else np.zeros((0, self.beliefs.shape[2])), entries)
        _adopt(db, side.phase, rows, entries, belief, doubt, self._ranking, side.calendars, *state)
        own.finish(rows)

    def whole_belief(self, row: int) -> dict[int, dict[int, float]]:
        """By slot that it has dealt with, the probability of each value that has any, best first."""
        found = {}
        for slot in members_of(self.filled[row]):
            by_code = self.beliefs[row, slot]
            codes = [code for code in np.argsort(-by_code, kind="stable").tolist() if code and by_code[code]]
            found[slot] = {DONTCARE if c == DONTCARE_CODE else c - FIRST_VALUE_CODE: float(by_code[c]) for c in codes}
        return found

    def _checked(self, returned: Any, entries: Ints) -> tuple[Floats, Floats]:
        own, count = self._own, len(entries)
        belief, doubt = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, np.zeros(count))
        belief = own.numbers("the belief", belief, (count, self.beliefs.shape[2]))
        doubt = own.numbers("the doubt", doubt, (count,))
        if (entry := _first_improper(belief, doubt, entries, self._limits)) >= 0:
            slot, chances = entries[entry, 1], belief[entry]
            name, limit = self._side.domain.slots[slot].name, self._limits[slot]
            if not 0 <= doubt[entry] <= 1:
                raise own.mistake(f"must return a doubt from 0 to 1, not {doubt[entry]} for {name}")
            if (chances[limit:] > 0).any():
                raise own.mistake(f"gave belief to a value that {name} lacks: its codes end at {limit - 1}")
            found = f"those for {name} add up to {chances.sum():g}, and the least is {chances.min():g}"
            raise own.mistake(f"must return probabilities from 0 up that add up to at most 1, but {found}")
        return belief, doubt


def belief_width(codes: Codes) -> int:
    """How many value codes the widest constraint slot has."""
    return FIRST_VALUE_CODE + int(codes.value_counts[codes.constraints].max())


@kernel
def spread(sparse: Sparse, by_code: Floats) -> None:
    """Write the kept values' probabilities into an array of zeros."""
    for at in range(KEPT_VALUES):
        if sparse.p[at] > 0:
            by_code[code_of(sparse.value[at])] = sparse.p[at]


@stage
def _open(
    arrays: tuple[Any, ...],
    every_slot: bool,
    phase: Ints,
    rows: Ints,
    acts: Array[SystemAct],
    nbest: Grid[UserAct],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    beliefs: Floats,
    filled: Ints,
    entries: Ints,
) -> int:
    """Take in the exchange, list the entries as (index into `rows`, slot), and return their number."""
    ontology, count = Database(*arrays).ontology, 0
    for at in range(len(rows)):
        row: int = rows[at]
        system, starting = systems[row], phase[row] == START
        take_in(ontology, system, slots[row], acts[row], nbest[row], starting)
        filled[row] = 0 if starting else filled[row]
        rest = ontology.constraints if every_slot else system.mentioned
        while rest:
            slot = lowest(rest)
            rest ^= bit(slot)
            mention(system, slots[row], slot)
            if not has(filled[row], slot):
                for code in range(beliefs.shape[2]):
                    beliefs[row, slot, code] = 0
                spread(slots[row, slot].belief, beliefs[row, slot])  # the slot's default, if it has one
                filled[row] |= bit(slot)
            entries[count, 0], entries[count, 1] = at, slot
            count += 1
    return count


@stage
def _describe(
    rows: Ints,
    entries: Ints,
    slots: Grid[SlotState],
    beliefs: Floats,
    belief: Floats,
    evidence: Floats,
    denied: Ints,
    evidence_total: Floats,
    denial: Floats,
    doubt: Floats,
) -> None:
    """Write each entry's old belief and this turn's evidence into the arrays that the caller's code reads."""
    for entry in range(len(entries)):
        row: int = rows[entries[entry, 0]]
        slot: int = entries[entry, 1]
        state = slots[row, slot]
        for code in range(beliefs.shape[2]):
            belief[entry, code] = beliefs[row, slot, code]
        spread(state.evidence, evidence[entry])
        evidence_total[entry], doubt[entry] = state.evidence_total, state.doubt
        denied[entry], denial[entry] = code_of(state.denied), state.denial


@stage
def _first_improper(belief: Floats, doubt: Floats, entries: Ints, limits: Ints) -> int:
    """The first entry that is no distribution over its slot's codes, or -1."""
    for entry in range(len(entries)):
        limit, total, proper = limits[entries[entry, 1]], 0.0, 0 <= doubt[entry] <= 1
        for code in range(belief.shape[1]):
            if belief[entry, code] != 0:
                total += belief[entry, code]
                proper = proper and belief[entry, code] > 0 and code < limit
        if not proper or total > _SLACK:
            return entry
    return -1


@stage
def _adopt(
    arrays: tuple[Any, ...],
    phase: Ints,
    rows: Ints,
    entries: Ints,
    belief: Floats,
    doubt: Floats,
    ranking: Array[Sparse],
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    beliefs: Floats,
) -> None:
    """Take up the new beliefs, and look up what is then wanted."""
    db = Database(*arrays)
    for entry in range(len(entries)):
        row: int = rows[entries[entry, 0]]
        slot: int = entries[entry, 1]
        system, state = systems[row], slots[row, slot]
        top, kept = state.belief.value[0], ranking[0]
        for code in range(belief.shape[1]):
            beliefs[row, slot, code] = belief[entry, code]
        total = _rank(state, belief[entry], kept)
        state.belief, state.doubt, state.unstated = kept, doubt[entry], max(0.0, 1 - total)
        state.confidence = state.score = kept.p[0] * (1 - state.doubt)
        system.known = system.known & ~bit(slot) | bit_if(kept.p[0] > 0, slot)
        note_update(system, state, slot, top)
    for row in rows:
        look_up(db, calendars[row], systems[row], slots[row], phase[row] == START)


@kernel
def _rank(state: SlotState, by_code: Floats, kept: Sparse) -> float:
    """Keep the likeliest values, and return the sum of all. Of equally likely ones, that heard first leads."""
    scale(kept, 0.0)
    kept.value[0], total = NO_VALUE, 0.0
    for heard in (state.belief, state.evidence):
        for at in range(KEPT_VALUES):
            if heard.p[at] > 0:
                _consider(kept, heard.value[at], by_code[code_of(heard.value[at])])
    for code in range(1, len(by_code)):
        if by_code[code] > 0:
            total += by_code[code]
            _consider(kept, value_of(code), by_code[code])
    return total


@kernel
def _consider(kept: Sparse, value: int, p: float) -> None:
    if p > 0 and probability_of(kept, value) == 0:
        accumulate(kept, value, min(1.0, p))
