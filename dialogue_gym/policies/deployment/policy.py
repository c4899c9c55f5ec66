"""An exported file as a policy. It needs no torch."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dialogue_gym.compiled.records import Ints
from dialogue_gym.envs.batch import select
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.deployment.record import (
    ACTION,
    FIRST_WITH_CHECKSUM,
    MASK,
    MEMORY,
    METADATA_KEY,
    NEXT,
    PolicyRecord,
    named_inputs,
)
from dialogue_gym.policies.deployment.runtime import CHECKSUM_KEY, open_session, parse_model
from dialogue_gym.policies.learning.runs.trained_options import options_for
from dialogue_gym.policies.policy import Policy
from dialogue_gym.reading.text import check_file
from dialogue_gym.system.side import SystemSide

_MAX_BYTES = 1_000_000_000
_MAX_MEMORY = 1_000_000  # numbers in one part of a dialogue's memory


class ExportedPolicy(Policy):
    """Runs the network in the rows that are still talking, and keeps its memory by row. `source` names it in errors."""

    tie = "an exported file holds the network for one domain; export its run again with --domain"

    def __init__(self, content: bytes, source: str) -> None:
        model = parse_model(content, source)
        metadata = {entry.key: entry.value for entry in model.metadata_props}
        if METADATA_KEY not in metadata:
            raise InputError(f"{source}: it has no domain and options; make the file with `dialogue-gym export`")
        self._source, self._record = source, PolicyRecord.parse(metadata[METADATA_KEY], source)
        if self._record.version >= FIRST_WITH_CHECKSUM and CHECKSUM_KEY not in metadata:
            raise InputError(f"{source}: damaged, as its checksum is missing")
        self.trained = self._record.trained_options(source)
        del model.metadata_props[:]  # a large domain need not stay in memory twice
        self._network = model.SerializeToString()
        self._shapes = {given.name: given.shape[1:] for given in self._session.get_inputs()}
        self._remembered = [name for name in self._shapes if name.startswith(MEMORY)]
        for name in self._remembered:
            shape = self._shapes[name]
            if not all(isinstance(size, int) for size in shape) or np.prod(shape, dtype=float) > _MAX_MEMORY:
                raise InputError(f"{source}: its input {name} must have a fixed size of at most {_MAX_MEMORY:,} a row")

    def __getstate__(self) -> dict[str, Any]:
        """A session cannot be copied, so a copy opens its own."""
        return {name: value for name, value in vars(self).items() if name != "_session"}

    @cached_property
    def _session(self) -> Any:
        return open_session(self._network, self._source)

    def start(self, system: SystemSide, seeds: Ints) -> None:
        record = self._record
        if (record.observation_names, record.action_names) != (list(system.observation.names), system.actions.names):
            raise InputError(f"{self._source}: it was exported for other observations or actions; export it again")
        self._memory = {name: np.zeros((system.size, *self._shapes[name]), np.float32) for name in self._remembered}

    def act(self, system: SystemSide) -> Ints:
        rows, actions = np.flatnonzero(system.phase), np.zeros(system.action_shape, np.int64)
        inputs = named_inputs(select(system.observe(), rows)) | {MASK: system.masks()[rows]}
        inputs |= {name: memory[rows] for name, memory in self._memory.items()}
        try:
            outputs = [ACTION, *(NEXT + name for name in self._memory)]
            actions[rows], *memories = self._session.run(outputs, {name: inputs[name] for name in self._shapes})
            for memory, latest in zip(self._memory.values(), memories, strict=True):
                memory[rows] = latest
        except Exception as error:  # ONNX Runtime's errors share no other class
            raise InputError(f"{self._source}: its network does not fit its domain and options: {error}") from None
        return system.checked(actions)


def load_exported(path: Path, env_id: str | None, given: dict[str, Any]) -> tuple[Policy, Options]:
    """Whatever the id and `given` leave open is as it was when the policy was exported."""
    policy = ExportedPolicy(check_file(path, _MAX_BYTES).read_bytes(), str(path))
    assert policy.trained
    return policy, options_for(str(path), policy.trained, env_id, given, policy.tie)
