"""Saving and restoring dialogues.

Each part of a batch has `state`: a tuple of all that it remembers of the dialogues, and the only place that lists it.
A member of that tuple is one of these:
- an array with one row for each dialogue, which is only ever changed in place;
- a list with one Python object for each dialogue;
- an `OwnCode`, which knows the arrays of the caller's own stage.
Any field of the type RNG in an array is a generator, which a new seed replaces.
"""

import hashlib
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from dialogue_gym.compiled.jit import SKIP, START, Array
from dialogue_gym.compiled.rng import RNG
from dialogue_gym.errors import InputError, NotRunning, whole_number
from dialogue_gym.own_code import OwnCode

if TYPE_CHECKING:
    from dialogue_gym.envs.dialogues import Dialogues

_SALT = 0xD1B54A32D192ED03  # any large odd number; its multiples tell a dialogue's generators apart


@dataclass(eq=False, repr=False)
class State:
    """Saved dialogues, hidden goals included. `state[i]` is that of row i alone. Using it does not change it."""

    _layout: str
    _bytes: Array
    _objects: list[list[Any]] = field(default_factory=list)
    _own: list[dict[str, Array]] = field(default_factory=list)
    _log: tuple[Array, ...] = ()

    def __len__(self) -> int:
        return len(self._bytes)

    def __getitem__(self, index: Any) -> "State":
        rows = np.atleast_1d(np.arange(len(self))[index])
        return State(
            self._layout,
            self._bytes[rows],
            [[objects[row] for row in rows] for objects in self._objects],
            [{name: array[rows] for name, array in arrays.items()} for arrays in self._own],
            tuple(array[rows] for array in self._log),
        )

    def __repr__(self) -> str:
        return f"<State of {len(self):,} dialogue{'s' * (len(self) != 1)}>"


class Keeper:
    """Saves and restores the rows of one batch."""

    def __init__(self, batch: "Dialogues") -> None:
        self._batch = batch

    def __reduce__(self) -> tuple[Any, ...]:
        return Keeper, (self._batch,)  # a copy of a view would no longer show the copy of its array

    def save(self) -> State:
        """The state of all rows."""
        batch = self._batch
        if not batch.started:
            raise NotRunning("call reset() before get_state()")
        state = State(self._layout, np.concatenate(self._views, 1), _log=batch.log.save() if batch.log else ())
        if self._lists or self._own:
            state._objects = [[self._copy(one) for one in objects] for objects in self._lists]
            state._own = [{name: array.copy() for name, array in own.memory().items()} for own in self._own]
        return state

    def restore(self, state: State, seed: int | None, rows: Any = None) -> None:
        """Put the state into all rows, or into those listed. The state of one dialogue goes into each of them."""
        batch, where = self._batch, slice(None) if rows is None else self._checked_rows(rows)
        numbers = range(batch.size) if rows is None else where.tolist()  # type: ignore[union-attr]
        if not isinstance(state, State):
            raise InputError(f"set_state takes what get_state returns, not {type(state).__name__}")
        if state._layout != self._layout:
            raise InputError("this state is from an environment with another domain, user, tracker or error model")
        if len(state) not in (1, len(numbers)):
            raise InputError(f"cannot put {len(state)} dialogues into {len(numbers)} rows; pick one with state[i]")
        first_seed = None if seed is None else whole_number("seed", seed, 0)
        for own, saved in zip(self._own, state._own, strict=True):
            if _shapes(own.memory()) != _shapes(saved):
                raise own.mistake("has a `state` with other arrays than the saved one")
        for own, saved in zip(self._own, state._own, strict=True):
            for name, array in own.memory().items():
                array[where] = saved[name]
        for view, columns in zip(self._views, self._columns, strict=True):
            view[where] = state._bytes[columns]
        if batch.log:
            batch.log.restore(state._log, where)
        if first_seed is not None:
            self._reseed(first_seed, numbers)
        for objects, saved_objects in zip(self._lists, state._objects, strict=True):
            for at, row in enumerate(numbers):
                row_seed = None if first_seed is None else first_seed + row
                objects[row] = self._copy(saved_objects[at % len(state)], row_seed)
        batch.started = True

    def _checked_rows(self, rows: Any) -> Array:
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
        copies: dict[int, Any] = {id(self._batch.domain): self._batch.domain}
        copy = deepcopy(original, copies)
        if seed is not None:
            generators = [part for part in copies.values() if isinstance(part, np.random.BitGenerator)]
            for number, bits in enumerate(generators):
                bits.state = type(bits)([seed, number]).state
        return copy

    @cached_property
    def _arrays(self) -> list[Array]:
        return [part for part in self._batch.state if isinstance(part, np.ndarray)]

    @cached_property
    def _lists(self) -> list[list[Any]]:
        return [part for part in self._batch.state if isinstance(part, list)]

    @cached_property
    def _own(self) -> list[OwnCode]:
        return [part for part in self._batch.state if isinstance(part, OwnCode)]

    @cached_property
    def _views(self) -> list[Array]:
        """Each array as bytes by row, as NumPy copies records field by field."""
        assert all(array.flags.c_contiguous and len(array) == self._batch.size for array in self._arrays)
        return [array.reshape(len(array), -1).view(np.uint8) for array in self._arrays]

    @cached_property
    def _columns(self) -> list[Any]:
        bounds = accumulate((view.shape[1] for view in self._views), initial=0)
        return [np.s_[:, start:end] for start, end in pairwise(bounds)]

    @cached_property
    def _generators(self) -> list[Array]:
        found = [generator for array in self._arrays for generator in _generators_in(array)]
        return [*found, self._batch.users.channel.noise["stream"]]

    @cached_property
    def _layout(self) -> str:
        """The same only where a state fits. The arrays hold indexes that nothing checks, so this has to be strict."""
        users = self._batch.users
        simulators = getattr(users.simulator, "simulators", [users.simulator])
        parts = [type(part).__name__ for part in (*simulators, users.channel.recogniser)]
        parts += [own.name for own in self._own] + [str((array.dtype, array.shape[1:])) for array in self._arrays]
        digest = hashlib.sha256(repr(parts).encode())
        for array in users.db:
            digest.update(array.tobytes())
        return digest.hexdigest()


def _generators_in(array: Array) -> Iterator[Array]:
    if array.dtype.fields == RNG.fields:
        yield array["state"]
    else:
        for name in array.dtype.names or ():
            yield from _generators_in(array[name])


def _shapes(arrays: dict[str, Array]) -> dict[str, Any]:
    return {name: (array.dtype, array.shape[1:]) for name, array in arrays.items()}
