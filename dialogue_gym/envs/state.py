"""Saving and restoring dialogues.

Each part of a batch has `state`: a tuple of all that it remembers of the dialogues, and the only place that lists it.
A member of that tuple is one of these:
- an array with one row for each dialogue, which is only ever changed in place;
- a list with one Python object for each dialogue;
- an `OwnCode`, which knows the arrays of the caller's own stage.
Any field of the type `Rng` in an array is a generator, which a new seed replaces.

Text and an own reward change no dialogue. What they remember is saved apart, so a state also fits where they differ.
"""

import hashlib
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from dialogue_gym.compiled.jit import SKIP, START, TALK
from dialogue_gym.compiled.records import Ints
from dialogue_gym.compiled.rng import Rng
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import InputError, NotRunning, whole_number
from dialogue_gym.own_code import OwnCode

_DIALOGUES = "dialogues"  # the part of the state that every batch has
_SALT = 0xD1B54A32D192ED03  # any large odd number; its multiples tell a dialogue's generators apart


@dataclass(eq=False, repr=False)
class _Saved:
    """A copy of one `state` tuple."""

    data: np.ndarray  # its arrays, as bytes by row
    objects: list[list[Any]]
    own: list[dict[str, np.ndarray]]

    def __getitem__(self, rows: np.ndarray) -> "_Saved":
        return _Saved(
            self.data[rows],
            [[objects[row] for row in rows] for objects in self.objects],
            [{name: array[rows] for name, array in arrays.items()} for arrays in self.own],
        )


@dataclass(eq=False, repr=False)
class State:
    """Saved dialogues, hidden goals included. `state[i]` is that of row i alone. Using it does not change it."""

    _layout: dict[str, Any]
    _parts: dict[str, _Saved]
    _log: tuple[Ints, ...]

    def __len__(self) -> int:
        return len(self._parts[_DIALOGUES].data)

    def __getitem__(self, index: Any) -> "State":
        rows = np.atleast_1d(np.arange(len(self))[index])
        parts = {name: part[rows] for name, part in self._parts.items()}
        return State(self._layout, parts, tuple(array[rows] for array in self._log))

    def __repr__(self) -> str:
        return f"<State of {len(self):,} dialogue{'s' * (len(self) != 1)}>"


class _Part:
    """The members of one `state` tuple, by kind."""

    def __init__(self, members: tuple[Any, ...], size: int) -> None:
        self.arrays = [member for member in members if isinstance(member, np.ndarray)]
        self.lists = [member for member in members if isinstance(member, list)]
        self.own = [member for member in members if isinstance(member, OwnCode)]
        assert all(array.flags.c_contiguous and len(array) == size for array in self.arrays)
        # Each array as bytes by row, as NumPy copies records field by field
        self.views = [array.reshape(size, -1).view(np.uint8) for array in self.arrays]
        bounds = accumulate((view.shape[1] for view in self.views), initial=0)
        self.columns = [np.s_[:, start:end] for start, end in pairwise(bounds)]

    def check(self, saved: _Saved | None) -> None:
        """Only the caller's code can fail to fit here: nothing else knows what its memory should hold."""
        for at, own in enumerate(self.own):
            if saved is None and own.memory():
                raise own.mistake("has a `state`, and the dialogue was saved in an environment without that reward")
            if saved is not None and _shapes(own.memory()) != _shapes(saved.own[at]):
                raise own.mistake("has a `state` with other arrays than the saved one")

    def fill(self, saved: _Saved | None, where: Any) -> None:
        """The arrays of these rows. With nothing saved they are cleared."""
        for view, columns in zip(self.views, self.columns, strict=True):
            view[where] = 0 if saved is None else saved.data[columns]
        for own, arrays in zip(self.own, saved.own if saved else (), strict=False):
            for name, array in own.memory().items():
                array[where] = arrays[name]


class Keeper:
    """Saves and restores the rows of one batch."""

    def __init__(self, batch: Dialogues) -> None:
        self._batch = batch

    def __reduce__(self) -> tuple[Any, ...]:
        return Keeper, (self._batch,)  # a copy of a view would no longer show the copy of its array

    def save(self) -> State:
        """The state of all rows."""
        batch = self._batch
        if not batch.started:
            raise NotRunning("call reset() before get_state()")
        parts = {
            name: _Saved(
                np.concatenate(part.views, 1),
                [[self._copy(one) for one in objects] for objects in part.lists],
                [{name: array.copy() for name, array in own.memory().items()} for own in part.own],
            )
            for name, part in self._parts.items()
        }
        return State(self._layout, parts, batch.log.save() if batch.log else ())

    def restore(self, state: State, seed: int | None, rows: Any = None) -> None:
        """Put the state into all rows, or into those listed. The state of one dialogue goes into each of them."""
        batch, where = self._batch, slice(None) if rows is None else self._checked_rows(rows)
        numbers = range(batch.size) if rows is None else where.tolist()  # type: ignore[union-attr]
        self._check(state, len(numbers))
        first_seed = None if seed is None else whole_number("seed", seed, 0)
        for name, part in self._parts.items():
            part.fill(saved := state._parts.get(name), where)
            for objects, saved_objects in zip(part.lists, saved.objects if saved else (), strict=False):
                for at, row in enumerate(numbers):
                    row_seed = None if first_seed is None else first_seed + row
                    objects[row] = self._copy(saved_objects[at % len(saved_objects)], row_seed)
            if saved is None and batch.text:
                batch.phase.fill(SKIP)
                batch.phase[where] = TALK
                batch.text.resume(name)
        if batch.log:
            batch.log.restore(state._log, where)
        if first_seed is not None:
            self._reseed(first_seed, numbers)
        batch.started = True

    def _check(self, state: State, row_count: int) -> None:
        if not isinstance(state, State):
            raise InputError(f"set_state takes what get_state returns, not {type(state).__name__}")
        if state._layout != self._layout:
            differs = next(name for name, ours in self._layout.items() if state._layout.get(name) != ours)
            raise InputError(f"this state is from an environment with another {differs}")
        if len(state) not in (1, row_count):
            raise InputError(f"cannot put {len(state)} dialogues into {row_count} rows; pick one with state[i]")
        for name, part in self._parts.items():
            part.check(state._parts.get(name))

    def _checked_rows(self, rows: Any) -> np.ndarray:
        if not self._batch.started:
            raise NotRunning("call reset() before setting the state of some rows")
        try:
            return np.atleast_1d(np.arange(self._batch.size)[rows])
        except IndexError:
            raise InputError(f"{rows!r} are not rows of a batch of {self._batch.size}") from None

    def _reseed(self, seed: int, rows: Any) -> None:
        """Give row i the generators of seed + i, for the rest of this dialogue and for those after it."""
        batch = self._batch
        batch.phase.fill(SKIP)
        batch.phase[rows] = START
        batch.seeds.reseed_rows(seed, rows)
        batch.seeds.draw(batch.phase)
        chosen = np.flatnonzero(batch.phase)
        for number, generator in enumerate(self._generators, 1):
            generator[chosen] = batch.seeds.dialogue[chosen] ^ np.uint64(number * _SALT % 2**64)

    def _copy(self, original: Any, seed: int | None = None) -> Any:
        """A deep copy that shares the domain. With a seed, the NumPy generators in it begin anew."""
        domain = self._batch.domain
        copies: dict[int, Any] = {id(one): one for one in (domain, *getattr(domain, "domains", {}).values())}
        copy = deepcopy(original, copies)
        if seed is not None:
            generators = [part for part in copies.values() if isinstance(part, np.random.BitGenerator)]
            for number, bits in enumerate(generators):
                bits.state = type(bits)([seed, number]).state
        return copy

    @cached_property
    def _parts(self) -> dict[str, _Part]:
        parts = {_DIALOGUES: self._batch.state} | self._batch.added_state
        return {name: _Part(members, self._batch.size) for name, members in parts.items()}

    @cached_property
    def _generators(self) -> list[np.ndarray]:
        found = [generator for array in self._parts[_DIALOGUES].arrays for generator in _generators_in(array)]
        return [*found, self._batch.users.channel.noise["stream"]]

    @cached_property
    def _layout(self) -> dict[str, Any]:
        """By option, what must be the same for a state to fit. Its indexes are never checked, so this is strict.

        An option comes before those whose arrays it shapes, so the first that differs is a cause.
        """
        batch, users = self._batch, self._batch.users
        lanes, tables = (batch.routed.lanes, list(batch.routed.crossings)) if batch.routed else ([users], [])
        for lane in lanes:
            ontology = lane.db.boxed_ontology.view(np.uint8).copy().view(lane.db.boxed_ontology.dtype)
            ontology["max_turns"] = 0
            tables += ontology, *lane.db[1:]
        simulator, recogniser = lanes[0].simulator, users.channel.recogniser
        tracker = getattr(batch.system, "lanes", [batch.system])[0].tracker
        return {
            "domain": _digest(array.tobytes() for array in tables),
            "max_turns": batch.domain.max_turns,
            "n_best": batch.options.n_best,
            "user": _outline(simulator.state, *getattr(simulator, "simulators", [simulator])),
            "error_model": _outline(recogniser.state, recogniser),
            "tracker": _outline(tracker.state),
            "release of dialogue-gym": _outline(batch.state),
        }


def _outline(members: tuple[Any, ...], *makers: Any) -> str:
    """The same for the same classes, own code and kinds of array."""
    names = [type(maker).__name__ for maker in makers] + [own.name for own in members if isinstance(own, OwnCode)]
    arrays = [(array.dtype, array.shape[1:]) for array in members if isinstance(array, np.ndarray)]
    return _digest([repr((names, arrays)).encode()])


def _digest(pieces: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(pieces)).hexdigest()


def _generators_in(array: np.ndarray) -> Iterator[np.ndarray]:
    if array.dtype.fields == Rng.dtype.fields:
        yield array["state"]
    else:
        for name in array.dtype.names or ():
            yield from _generators_in(array[name])


def _shapes(arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    return {name: (array.dtype, array.shape[1:]) for name, array in arrays.items()}
