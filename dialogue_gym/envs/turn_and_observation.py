"""Taking a turn and writing its observations and masks, in one pass over the batch where all of that is compiled."""

from functools import cached_property
from typing import Any

import numpy as np

from dialogue_gym.compiled.chain import Chain
from dialogue_gym.compiled.records import Bools
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.envs.recycling import Recycler
from dialogue_gym.system.observations.compiled import CompiledObservation
from dialogue_gym.system.routing.observations import RoutedObservation
from dialogue_gym.system.side import arrays_in


class ObservedTurns:
    """Each method takes one turn, with the phases and the actions that the batch has been given."""

    def __init__(self, batch: Dialogues) -> None:
        self._batch, self._system = batch, batch.system
        self._compiled = isinstance(batch.system.observation, CompiledObservation | RoutedObservation)
        self._compiled &= not batch.options.has_text

    def __getstate__(self) -> dict[str, Any]:
        """A copy makes its own room."""
        return {name: vars(self)[name] for name in ("_batch", "_system", "_compiled")}

    def take(self) -> tuple[Any, Bools]:
        """Return new observations and masks."""
        if not self._compiled:
            self._batch.stages()
            return self._system.observe(), self._system.masks()
        observations = self._room[0]
        *parts, masks = arrays = [recycler.take() for recycler in self._recyclers]
        self._into_any(*arrays)
        return dict(zip(observations, parts, strict=True)) if type(observations) is dict else parts[0], masks

    def take_into(self, observations: Any, masks: Bools) -> None:
        """Write the rows that are not skipped into arrays that `take` has returned."""
        if self._compiled:
            self._into_any(*_arrays(observations, masks))
        else:
            self._batch.stages()
            self._system.observe(observations)
            self._system.masks(masks)

    def take_alone(self) -> tuple[Any, Bools]:
        """As `take`, for a batch of one and without the batch's axis."""
        if self._compiled:
            self._into_room()
            observations, masks = self._room
        else:
            observations, masks = self.take()
        if type(observations) is dict:
            return {name: values[0].copy() for name, values in observations.items()}, masks[0].copy()
        return observations[0].copy() if self._compiled else observations[0], masks[0].copy()

    @cached_property
    def _room(self) -> tuple[Any, Bools]:
        return self._system.room()

    @cached_property
    def _recyclers(self) -> list[Recycler]:
        return [Recycler(array.shape, array.dtype) for array in _arrays(*self._room)]

    @cached_property
    def _into_room(self) -> Chain:
        return Chain(self._batch.stages, self._system.reporter(*self._room))

    @cached_property
    def _into_any(self) -> Chain:
        return Chain(self._into_room, threads=self._batch.threads, outputs=_arrays(*self._room))


def _arrays(observations: Any, masks: Bools) -> list[np.ndarray]:
    return [*arrays_in(observations), masks]
