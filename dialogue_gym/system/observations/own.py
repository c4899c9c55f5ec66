"""An observation that the caller wrote over NumPy arrays."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Array, Bools, Floats, Grid, Ints
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import NO_ENTITY, Database, find
from dialogue_gym.domains.coded.plain import FIRST_VALUE_CODE, Codes, by_slot, code_of, slot_flags
from dialogue_gym.own_code import OwnCode
from dialogue_gym.system.observations.flat import FlatObservation
from dialogue_gym.system.state import KEPT_VALUES, SlotState, SystemState
from dialogue_gym.system.trackers.own import OwnTracker, belief_width, spread
from dialogue_gym.system.turn import SystemArrays, SystemTurn

_LARGEST = float(np.finfo(np.float32).max)  # Gymnasium's checkers warn of infinite bounds


class _Beliefs:
    """What an own observation can ask for besides the system's arrays."""

    def __init__(self, side: SystemArrays, tracker: OwnTracker | None) -> None:
        self._side = side
        self.whole = (tracker.beliefs, tracker.filled) if tracker else (np.zeros((0, 0, 0)), np.zeros(0, np.int64))

    @cached_property
    def features(self) -> tuple[FlatObservation, np.ndarray]:
        """The `belief` observation, and room for it."""
        side = self._side
        view = FlatObservation(
            side.domain, side.db, side.nbest.shape[1], with_belief=True, with_risks=side.interface > 1
        )
        return view, view.empty(side.size)


class ObservationTurn(SystemTurn):
    """What an own observation is given: the exchange, and what the system has made of it.

    Its fractions are `float32`, as observations are: one `float64` column would double the cost of joining them.
    """

    def __init__(self, side: SystemArrays, beliefs: _Beliefs, codes: Codes, rows: Ints) -> None:
        super().__init__(side, codes, rows)
        self._beliefs = beliefs

    @cached_property
    def scores(self) -> Floats:
        """The score of each hypothesis; 0 past the end of a short list."""
        return super().scores.astype(np.float32)

    @cached_property
    def belief(self) -> Floats:
        """The probability of each value, by slot code and value code."""
        side = self._side
        belief = np.zeros((len(self._rows), 1 + len(self.domain.slots), belief_width(self.codes)), np.float32)
        _write_belief(self._rows, side.systems, side.slots, *self._beliefs.whole, belief)
        return belief

    @property
    def top_values(self) -> Ints:
        """By slot code, the codes of the four likeliest values, best first."""
        return self._top[0]

    @property
    def top_probabilities(self) -> Floats:
        """Their probabilities."""
        return self._top[1]

    @cached_property
    def doubt(self) -> Floats:
        """By slot code, the chance that the top value is wrong although it was heard."""
        return by_slot(self._side.slots["doubt"][self._rows].astype(np.float32))

    @cached_property
    def requested(self) -> Floats:
        """By slot code, the confidence of a request that is still open."""
        requested = by_slot(self._side.slots["requested"][self._rows].astype(np.float32))
        return requested * self._flags(self._side.systems["pending"])

    @cached_property
    def grounded(self) -> Bools:
        """By slot code, whether the top value has been shown and not contested."""
        return self._flags(self._side.systems["grounded"])

    @cached_property
    def wanted(self) -> Ints:
        """By slot code, the code of the value that the database is searched for."""
        wanted = self._side.systems["wanted"]
        codes = by_slot(wanted["value"][self._rows, : len(self.domain.slots)] + FIRST_VALUE_CODE)
        return codes * self._flags(wanted["slots"])

    @cached_property
    def matches(self) -> Bools:
        """By entity, whether it has all the wanted values."""
        return matching(self._side, self._rows)

    @cached_property
    def match_count(self) -> Ints:
        """The number of matches, counted up to COUNTED_MATCHES. It costs nothing, unlike `matches`."""
        return self._side.systems["match_count"][self._rows]

    @cached_property
    def offered(self) -> Ints:
        """The number of the entity on offer, or -1."""
        offered = self._side.systems["offered"][self._rows]
        return np.where(offered < self._side.db.ontology["entity_count"], offered, NO_ENTITY)

    @cached_property
    def features(self) -> Floats:
        """The built-in `belief` observation. The next turn overwrites it: new memory each time would cost far more."""
        phase = np.zeros(self._side.size, np.int8)
        phase[self._rows] = 1
        side, (view, features) = self._side, self._beliefs.features
        view.write(phase, side.calendars, side.systems, side.slots, side.acts, side.nbest, features)
        return features if len(self._rows) == len(features) else features[self._rows]

    @cached_property
    def _top(self) -> tuple[np.ndarray, np.ndarray]:
        shape = (len(self._rows), 1 + len(self.domain.slots), KEPT_VALUES)
        top = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        _write_top(self._rows, self._side.systems, self._side.slots, *top)
        return top

    def _flags(self, slot_sets: np.ndarray) -> Bools:
        return slot_flags(slot_sets[self._rows], self.domain)


def matching(side: SystemArrays, rows: Ints) -> Bools:
    """For each of these rows and each entity, whether it has all the wanted values."""
    entities = int(side.db.ontology["entity_count"])
    matches = np.zeros((len(rows), entities), np.bool_)
    _write_matches(tuple(side.db), rows, side.calendars, side.systems, np.empty(entities, np.int32), matches)
    return matches


class OwnObservation:
    """The code returns an array, or a dict of arrays. It may be asked for the same turn again, so it has no memory.

    Without a `space` of its own, it is called once on a blank dialogue to find the shape.
    """

    def __init__(self, given: Callable[..., Any], side: SystemArrays, tracker: OwnTracker | None) -> None:
        self._side, self._codes, self._beliefs = side, Codes(side.domain), _Beliefs(side, tracker)
        self._own = own = OwnCode("observation", given, side.domain, side.size)
        self._bounded = hasattr(own.code, "space")
        self.space = own.code.space if self._bounded else self._found_space()  # type: ignore[attr-defined]
        self._parts: dict[Any, Any] = dict(self.space) if isinstance(self.space, spaces.Dict) else {None: self.space}
        if not all(isinstance(part, spaces.Box | spaces.MultiDiscrete) for part in self._parts.values()):
            raise own.mistake(f"needs a Box, a MultiDiscrete or a Dict of those as its space, not {self.space}")
        names = self._parts if None not in self._parts else (f"feature{n}" for n in range(np.prod(self.space.shape)))
        self.names = [str(name) for name in getattr(own.code, "names", names)]

    def empty(self, count: int) -> Any:
        """Room for `count` observations."""
        room = {name: np.empty((count, *part.shape), part.dtype) for name, part in self._parts.items()}
        return room.get(None, room)

    def write(
        self,
        phase: Ints,
        calendars: Array[CodedCalendar],
        systems: Array[SystemState],
        slots: Grid[SlotState],
        acts: Array[SystemAct],
        nbest: Grid[UserAct],
        out: Any,
    ) -> None:
        """Fill the rows of `out` that are not skipped."""
        assert systems is self._side.systems, "it reads the side that made it: see `SystemSide.observer`"
        if not len(rows := np.flatnonzero(phase)):
            return
        returned = self._own.code(self._turn(rows))
        if None in self._parts:
            returned, out = {None: returned}, {None: out}
        elif not isinstance(returned, dict) or returned.keys() != self._parts.keys():
            raise self._own.mistake(f"must return a dict with the keys {', '.join(self.names)}")
        for name, part in self._parts.items():
            values = self._checked(name or "the observations", returned[name], part, len(rows))
            out[name][... if len(rows) == len(phase) else rows] = values

    def _turn(self, rows: Ints) -> ObservationTurn:
        return ObservationTurn(self._side, self._beliefs, self._codes, rows)

    def _checked(self, what: str, returned: Any, part: Any, count: int) -> np.ndarray:
        whole = part.dtype.kind != "f"  # checked before it is narrowed
        with np.errstate(over="ignore"):
            values = self._own.numbers(what, returned, (count, *part.shape), np.int64 if whole else part.dtype)
        if not self._bounded:
            if not np.isfinite(values).all():
                raise self._own.mistake(f"must return {what} as finite numbers")
            return values
        low, high = (part.low, part.high) if isinstance(part, spaces.Box) else (part.start, part.start + part.nvec - 1)
        if not (inside := (values >= low) & (values <= high)).all():
            place = tuple(np.argwhere(~inside)[0].tolist())
            raise self._own.mistake(f"returned {values[place]} at {list(place[1:])} of {what}, outside its space")
        return values

    def _found_space(self) -> Any:
        with np.errstate(all="ignore"):
            returned = self._own.code(self._turn(np.zeros(1, np.int64)))

        def box(values: Any) -> Any:
            if not isinstance(values, np.ndarray) or values.ndim < 2 or len(values) != 1 or not values.size:
                found = f"the shape {values.shape} for one" if isinstance(values, np.ndarray) else type(values).__name__
                raise self._own.mistake(f"must return an array with a row of features for each dialogue, not {found}")
            return spaces.Box(-_LARGEST, _LARGEST, values.shape[1:], np.float32)

        return spaces.Dict({k: box(v) for k, v in returned.items()}) if isinstance(returned, dict) else box(returned)


@stage
def _write_belief(
    rows: Ints, systems: Array[SystemState], slots: Grid[SlotState], beliefs: Floats, filled: Ints, belief: Floats
) -> None:
    """Spread each slot's belief over all its value codes. An own tracker's whole belief comes first."""
    for at in range(len(rows)):
        row: int = rows[at]
        for slot in range(slots.shape[1]):
            if len(filled) and has(filled[row], slot):
                for code in range(belief.shape[2]):
                    belief[at, 1 + slot, code] = beliefs[row, slot, code]
            elif has(systems[row].known, slot):
                spread(slots[row, slot].belief, belief[at, 1 + slot])


@stage
def _write_top(
    rows: Ints, systems: Array[SystemState], slots: Grid[SlotState], values: Ints, probabilities: Floats
) -> None:
    """Write the codes and probabilities of the values that the tracker keeps, best first."""
    for at in range(len(rows)):
        row: int = rows[at]
        for slot in range(slots.shape[1]):
            belief = slots[row, slot].belief
            for rank in range(KEPT_VALUES if has(systems[row].known, slot) else 0):
                if belief.p[rank] > 0:
                    values[at, 1 + slot, rank] = code_of(belief.value[rank])
                    probabilities[at, 1 + slot, rank] = belief.p[rank]


@stage
def _write_matches(
    arrays: tuple[Any, ...],
    rows: Ints,
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    found: Ints,
    matches: Bools,
) -> None:
    """Mark every entity that has the wanted values."""
    db = Database(*arrays)
    for at in range(len(rows)):
        row: int = rows[at]
        for index in range(find(db, calendars[row], systems[row].wanted, 0, found)):
            matches[at, found[index]] = True
