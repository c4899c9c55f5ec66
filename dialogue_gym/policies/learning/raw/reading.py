"""From `acts` observations to the network's inputs.

The inputs describe one exchange at three levels: the turn, each slot, and each value that has been heard in the
dialogue. They never say which value it is. Weighing the evidence over turns is left to the network's memory.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import MAX_USER_ITEMS, NAME, NO_SLOT, TYPE_COUNT
from dialogue_gym.acts.kinds import Names
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, mask_of, size
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Bools, Floats, Ints
from dialogue_gym.domains.coded.database import FINAL, Database, Ontology
from dialogue_gym.domains.coded.plain import DONTCARE_CODE, FIRST_VALUE_CODE
from dialogue_gym.system.state import FAINT

PLACES = 6  # for the values of one slot. When they are full, a new value replaces the one heard least
NEW = -1  # in place of the index of an earlier entry
_QUESTIONS = mask_of([coded.REQUEST, coded.SELECT, coded.CONFIRM])
_GIVING_A_VALUE = mask_of([coded.INFORM, coded.DENY])

# The first features of a turn are three blocks with one place for each act type.
_IN_LIST, _IN_TOP, _BY_SYSTEM = 0, TYPE_COUNT, 2 * TYPE_COUNT
TURN_FEATURES = Names(f"{block}.{name}" for block in ("list", "top", "system") for name in coded.TYPE_NAMES)
_TOP_SCORE, _ALL_SCORES, _NUMBER = map(TURN_FEATURES.add, ("top_score", "all_scores", "number"))
_NAMED, _NEW_ENTITY, _NO_MATCH, _BOOKED = map(TURN_FEATURES.add, ("named", "new_entity", "no_match", "booked"))

# Slots and values both have these: what the list holds of them, and what the system did with them.
_SHARED = Names()
_INFORMED, _INFORMED_BY_TOP, _DENIED = map(_SHARED.add, ("informed", "informed_by_top", "denied"))
_CONFIRMED, _SELECTED, _IMPLIED, _SHOWN = map(_SHARED.add, ("confirmed", "selected", "implied", "shown"))

SLOT_FEATURES = Names(_SHARED)
_REQUESTED, _REQUESTED_BY_TOP = map(SLOT_FEATURES.add, ("requested", "requested_by_top"))
_ASKED, _REQUEST_CONFIRMED = map(SLOT_FEATURES.add, ("asked", "request_confirmed"))
_RULED_OUT = SLOT_FEATURES.add("ruled_out")  # by a value of the list, as stars are by a bar

VALUE_FEATURES = Names(_SHARED)
_FIRST_HEARD, _IS_DONTCARE, _IS_DEFAULT = map(VALUE_FEATURES.add, ("first_heard", "is_dontcare", "is_default"))


class Inputs(NamedTuple):
    """Some turns, and the values that had been heard by each of them."""

    turns: Floats  # (turns, features)
    slots: Floats  # (turns, slots, features)
    codes: Ints  # (turns, slots, PLACES): the value in each place, or 0. Actions copy these, and the network does not
    requested: Bools  # (turns, slots): whether an answer may give the slot
    earlier_turns: Ints  # for each turn, the index of the dialogue's turn before it, or NEW
    values: Floats  # (values, features), with a row for each of `codes` that is not 0, in their order
    earlier_values: Ints  # for each of those, the index of the same value a turn before, or NEW

    @classmethod
    def joined(cls, steps: Sequence["Inputs"]) -> "Inputs":
        """The successive steps of a batch as one. In each step, the earlier indices point into the step before it."""
        shifted, turns, values = list(steps[:1]), 0, 0
        for before, step in pairwise(steps):
            shifted.append(
                step._replace(
                    earlier_turns=np.where(step.earlier_turns == NEW, NEW, step.earlier_turns + turns),
                    earlier_values=np.where(step.earlier_values == NEW, NEW, step.earlier_values + values),
                )
            )
            turns, values = turns + len(before.turns), values + len(before.values)
        return cls(*map(np.concatenate, zip(*shifted, strict=True)))

    def only(self, chosen: Bools) -> "Inputs":
        """Of joined steps, the turns where `chosen` is true. They must be whole dialogues."""
        chosen_values = np.repeat(chosen, np.count_nonzero(self.codes, (1, 2)))
        return Inputs(
            self.turns[chosen],
            self.slots[chosen],
            self.codes[chosen],
            self.requested[chosen],
            _renumbered(self.earlier_turns, chosen),
            self.values[chosen_values],
            _renumbered(self.earlier_values, chosen_values),
        )


def _renumbered(earlier: Ints, chosen: Bools) -> Ints:
    return np.where(earlier[chosen] == NEW, NEW, chosen.cumsum()[earlier[chosen]] - 1)


class Reader:
    """Reads a batch of dialogues from their first turn on. It keeps the values heard, and the system's last act."""

    def __init__(self, db: Database, rows: int) -> None:
        ontology, slots = db.ontology, int(db.ontology["slot_count"])
        self._db, self._number = db, 0
        self._codes = np.zeros((rows, slots, PLACES), np.int32)
        defaults = ontology["default"][:slots]
        self._codes[:, :, 0] = np.where(defaults >= 0, defaults + FIRST_VALUE_CODE, 0)
        self._amounts = (self._codes > 0).astype(np.float32)  # the summed scores, which decide only what is replaced
        self._value_indices, self._turn_indices = np.full(self._codes.shape, NEW), np.full(rows, NEW)
        self._requests, self._given = np.zeros((rows, slots), np.float32), np.zeros((rows, slots), np.bool_)
        self._entities = np.zeros(rows, np.int32)
        self._last_acts: np.ndarray | None = None

    def read(self, observations: Mapping[str, np.ndarray], rows: Ints) -> Inputs:
        """The next turn of these rows. Rows may drop out from one call to the next."""
        user, system = (
            np.stack([observations[f"{side}_{part}"][rows] for part in ("act", "slot", "value")], 1)
            for side in ("user", "system")
        )
        scores, repeats = observations["score"][rows], system[:, 0, 0] == coded.REPEAT + 1
        if self._last_acts is None:
            self._last_acts = np.zeros((len(self._codes), *system.shape[1:]), np.int32)
        self._last_acts[rows[~repeats]] = system[~repeats]
        last_acts = self._last_acts[rows]
        _admit(self._db, rows, user, scores, last_acts, self._codes, self._amounts, self._value_indices)

        codes, indices = self._codes[rows], self._value_indices[rows]
        earlier_turns, earlier_values = self._turn_indices[rows], indices[codes > 0]
        indices[codes > 0] = np.arange(len(earlier_values))
        self._turn_indices[rows], self._value_indices[rows] = np.arange(len(rows)), indices

        turns = np.zeros((len(rows), len(TURN_FEATURES)), np.float32)
        slots = np.zeros((*codes.shape[:2], len(SLOT_FEATURES)), np.float32)
        values = np.zeros((len(earlier_values), len(VALUE_FEATURES)), np.float32)
        _describe_lists(self._db, user, scores, codes, indices, turns, slots, values)
        _describe_acts(self._db, rows, last_acts, repeats, self._entities, codes, indices, turns, slots, values)
        turns[:, _NUMBER], self._number = min(3, self._number / 10), self._number + 1
        values[:, _FIRST_HEARD], values[:, _IS_DONTCARE] = earlier_values == NEW, codes[codes > 0] == DONTCARE_CODE
        defaults = self._db.ontology["default"][: codes.shape[1], None]
        values[:, _IS_DEFAULT] = ((defaults >= 0) & (codes == defaults + FIRST_VALUE_CODE))[codes > 0]
        return Inputs(
            turns, slots, codes, self._open_requests(rows, turns, slots), earlier_turns, values, earlier_values
        )

    def _open_requests(self, rows: Ints, turns: Floats, slots: Floats) -> Bools:
        """Asked for more than faintly, and not given since. Facts cost nothing, so a learner would repeat them all."""
        heard = slots[:, :, _REQUESTED]
        given = self._given[rows] & (turns[:, _NEW_ENTITY, None] == 0) | (slots[:, :, _SHOWN] > 0)
        if self._db.ontology["traits"]["answers_carry_constraints"]:  # a new value can outdate an answer
            given &= turns[:, _IN_LIST + coded.INFORM, None] < FAINT
        self._requests[rows] = np.where(given & (heard > 0), 0, self._requests[rows]) + heard
        self._given[rows] = given & (heard == 0)
        return (self._requests[rows] > FAINT) & ~self._given[rows]


@stage
def _admit(
    db: Database, rows: Ints, user: Ints, scores: Floats, acts: Ints, codes: Ints, amounts: Floats, indices: Ints
) -> None:
    """Give each value that the lists state a place. A value without a slot gets that of the system's question."""
    for at in range(len(rows)):
        row, asked = rows[at], _slot_in_question(acts[at])
        for index in range(user.shape[2]):
            if user[at, 1, index] == 0 and user[at, 2, index] > 0:
                user[at, 1, index] = asked + 1
            kind, slot, code = _item(user[at], index)
            if kind == coded.INFORM and _is_value_of(db.ontology, slot, code):
                place = _place_of(codes[row, slot], code)
                if place < 0:
                    place = _least(amounts[row, slot])
                    codes[row, slot, place], amounts[row, slot, place], indices[row, slot, place] = code, 0, NEW
                amounts[row, slot, place] += scores[at, index // MAX_USER_ITEMS]


@stage
def _describe_lists(
    db: Database, user: Ints, scores: Floats, codes: Ints, indices: Ints, turns: Floats, slots: Floats, values: Floats
) -> None:
    """Add up what the hypotheses hold, each weighted by its score."""
    for at in range(len(user)):
        turns[at, _TOP_SCORE] = scores[at, 0]
        for rank in range(scores.shape[1]):
            score, is_top, types = scores[at, rank], rank == 0, 0
            turns[at, _ALL_SCORES] += score
            for index in range(rank * MAX_USER_ITEMS, (rank + 1) * MAX_USER_ITEMS):
                kind, slot, code = _item(user[at], index)
                if kind < 0:
                    break
                turns[at, _IN_LIST + kind] += 0.0 if has(types, kind) else score
                turns[at, _IN_TOP + kind] = 1.0 if is_top else turns[at, _IN_TOP + kind]
                types |= bit(kind)
                if slot > NAME and (kind == coded.REQUEST or kind == coded.CONFIRM):
                    slots[at, slot, _REQUESTED] += score
                    slots[at, slot, _REQUESTED_BY_TOP] += is_top
                elif has(_GIVING_A_VALUE, kind) and _is_value_of(db.ontology, slot, code):
                    place = _place_of(codes[at, slot], code)
                    _note_heard(slots[at, slot], kind, score, is_top)
                    if place >= 0:
                        _note_heard(values[indices[at, slot, place]], kind, score, is_top)
                    if kind == coded.INFORM and code >= FIRST_VALUE_CODE:
                        _note_ruled_out(db, slots[at], slot, code - FIRST_VALUE_CODE, score)


@stage
def _describe_acts(
    db: Database,
    rows: Ints,
    acts: Ints,
    repeats: Bools,
    entities: Ints,
    codes: Ints,
    indices: Ints,
    turns: Floats,
    slots: Floats,
    values: Floats,
) -> None:
    """Note what the system has just said. After `repeat()`, the question before it still stands."""
    for at in range(len(rows)):
        turns[at, _BY_SYSTEM + coded.REPEAT] = 1.0 if repeats[at] else 0.0
        for index in range(acts.shape[2]):
            kind, slot, code = _item(acts[at], index)
            if kind < 0 or (repeats[at] and not has(_QUESTIONS, kind)):
                continue
            turns[at, _BY_SYSTEM + kind] = 1
            if slot == NAME and kind == coded.INFORM:
                turns[at, _NAMED if code else _NO_MATCH] = 1
                if code and code != entities[rows[at]]:
                    turns[at, _NEW_ENTITY], entities[rows[at]] = 1, code
            elif slot > NAME:
                feature, place = _use_of(kind, code), _place_of(codes[at, slot], code)
                slots[at, slot, feature] = 1
                if code and place >= 0:
                    values[indices[at, slot, place], feature] = 1
                if has(db.ontology.booking, slot) and code == FIRST_VALUE_CODE + FINAL:
                    turns[at, _BOOKED] = 1


@kernel
def _item(act: Ints, index: int) -> tuple[int, int, int]:
    """Its act type and slot as numbers, which are -1 for none, and its value's code."""
    return int(act[0, index]) - 1, int(act[1, index]) - 1, int(act[2, index])


@kernel
def _slot_in_question(act: Ints) -> int:
    """NO_SLOT unless the act asks about exactly one."""
    asked = 0
    for index in range(act.shape[1]):
        kind, slot, _ = _item(act, index)
        if slot > NAME:
            asked |= bit_if(has(_QUESTIONS, kind), slot)
    return lowest(asked) if size(asked) == 1 else NO_SLOT


@kernel
def _is_value_of(ontology: Ontology, slot: int, code: int) -> bool:
    return slot > NAME and has(ontology.constraints, slot) and 0 < code < FIRST_VALUE_CODE + ontology.value_count[slot]


@kernel
def _place_of(codes: Ints, code: int) -> int:
    for place in range(len(codes)):
        if codes[place] == code:
            return place
    return -1


@kernel
def _least(amounts: Floats) -> int:
    least = 0
    for place in range(len(amounts)):
        if amounts[place] < amounts[least]:
            least = place
    return least


@kernel
def _note_heard(features: Floats, kind: int, score: float, is_top: bool) -> None:
    features[_INFORMED if kind == coded.INFORM else _DENIED] += score
    if is_top and kind == coded.INFORM:
        features[_INFORMED_BY_TOP] = 1


@kernel
def _note_ruled_out(db: Database, slots: Floats, parent: int, value: int, score: float) -> None:
    rest = db.rows[db.ontology.first_row[parent] + value].rules_out
    while rest:
        slots[lowest(rest), _RULED_OUT] += score
        rest ^= bit(lowest(rest))


@kernel
def _use_of(kind: int, code: int) -> int:
    """The feature for an item of the system's act."""
    if kind == coded.REQUEST:
        return _ASKED
    if kind == coded.CONFIRM:
        return _CONFIRMED if code else _REQUEST_CONFIRMED
    return _SELECTED if kind == coded.SELECT else _IMPLIED if kind == coded.CONFREQ else _SHOWN
