"""From a policy's torch network to an ONNX graph, by recording what the network computes."""

import inspect
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
import onnx
import torch
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn

from dialogue_gym.errors import InputError
from dialogue_gym.policies.deployment.record import ACTION, MASK, MEMORY, NEXT, named_inputs
from dialogue_gym.policies.learning.models.policy import ModelPolicy
from dialogue_gym.policies.learning.models.training import lean_torch
from dialogue_gym.policies.learning.models.wrappers import NORMALISERS
from dialogue_gym.system.side import SystemSide

_OPSET = 18  # the earliest that torch's exporter writes
_REGISTRY_LOG = logging.getLogger("torch.onnx._internal.exporter._registration")
_EXAMPLE_ROWS = 3  # with one row, a trace could mistake the batch for an axis to broadcast over


def trace(policy: ModelPolicy, system: SystemSide) -> onnx.ModelProto:
    """A graph from the observations, masks and memory of any number of rows to their best actions and next memory."""
    network, shapes = _best_action(policy)
    observations = system.observation.empty(_EXAMPLE_ROWS)
    memory = {MEMORY + name: np.zeros((_EXAMPLE_ROWS, *shape), np.float32) for name, shape in shapes.items()}
    inputs = {name: np.zeros_like(part) for name, part in named_inputs(observations).items()}
    inputs |= {MASK: np.ones((_EXAMPLE_ROWS, system.actions.mask_size), np.bool_)} | memory
    outputs, examples = [ACTION, *(NEXT + name for name in memory)], tuple(map(torch.from_numpy, inputs.values()))
    graph = _Graph(network, list(observations) if isinstance(observations, dict) else None)
    # The first input names the axis, and the exporter finds that the others share it.
    axes = [{0: torch.export.Dim.AUTO if number else "dialogues"} for number in range(len(examples))]
    try:
        with _ready_to_trace(graph):
            program = torch.onnx.export(
                graph,
                examples,
                input_names=list(inputs),
                output_names=outputs,
                dynamic_shapes=(tuple(axes),),
                opset_version=_OPSET,
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise InputError(
            f"the policy's network cannot be written as ONNX; it may branch on its inputs in Python: {cause}"
        ) from error
    assert program
    for unused in [given for given in program.model.graph.inputs if not given.uses()]:
        program.model.graph.inputs.remove(unused)
    return program.model_proto


@contextmanager
def _ready_to_trace(graph: nn.Module) -> Iterator[None]:
    """Without training's randomness, and without torch's checks of probabilities, which branch on their values."""
    modes = {part: part.training for part in graph.modules()}
    graph.eval()
    _REGISTRY_LOG.addFilter(_is_relevant)
    try:
        with lean_torch():
            yield
    finally:
        _REGISTRY_LOG.removeFilter(_is_relevant)
        for part, mode in modes.items():
            part.training = mode


def _is_relevant(record: logging.LogRecord) -> bool:
    return "torchvision is not installed" not in record.getMessage()


def _best_action(policy: ModelPolicy) -> tuple[nn.Module, dict[str, tuple[int, int]]]:
    """The module to trace, and the shape of each part of one dialogue's memory."""
    for layer in policy.wrappers.changing:
        if type(layer.wrapper) not in NORMALISERS:
            raise InputError(
                f"the model was trained under the wrapper {layer.name}, which changes its inputs or actions; "
                "of such wrappers, an ONNX file can hold only VecNormalize and NormalizeObservation"
            )
    network: Any = policy.network
    best = _BestAction(network, [layer.wrapper for layer in policy.wrappers.changing])
    if not best.is_recurrent:
        return best, {}
    depth, _, width = network.lstm_hidden_state_shape
    return best, {"hidden": (depth, width), "cell": (depth, width)}


class _Graph(nn.Module):
    """ONNX takes only tensors, so the parts of an observation that is a dict come one by one."""

    def __init__(self, network: nn.Module, parts: list[str] | None) -> None:
        super().__init__()
        self.network, self._parts = network, parts

    def forward(self, *inputs: Tensor) -> Any:
        if self._parts is None:
            return self.network(*inputs)
        return self.network(dict(zip(self._parts, inputs, strict=False)), *inputs[len(self._parts) :])


class _BestAction(nn.Module):
    """What an SB3 network's `predict` does, without leaving torch."""

    def __init__(self, network: Any, normalisers: list[Any]) -> None:
        super().__init__()
        self.network, self._normalisers = copy(network), normalisers
        takes = inspect.signature(network._predict).parameters
        self._is_masked, self.is_recurrent = "action_masks" in takes, "lstm_states" in takes
        if hasattr(network, "action_dist"):  # it keeps its last tensors, and those of a trace are of no use afterwards
            self.network.action_dist = copy(network.action_dist)
        if self.is_recurrent:
            self.network._process_sequence = _one_step

    def forward(self, observation: Any, mask: Tensor, *memory: Tensor) -> tuple[Tensor, ...]:
        for wrapper in self._normalisers:
            observation = _normalised(observation, wrapper.obs_rms, wrapper)
        given: dict[str, Any] = {"deterministic": True} | ({"action_masks": mask} if self._is_masked else {})
        if not self.is_recurrent:
            return (self.network._predict(observation, **given),)
        by_layer, no_starts = tuple(part.transpose(0, 1) for part in memory), torch.zeros_like(memory[0][:, 0, 0])
        actions, by_layer = self.network._predict(observation, lstm_states=by_layer, episode_starts=no_starts, **given)
        return actions, *(part.transpose(0, 1) for part in by_layer)


def _one_step(features: Tensor, memory: tuple[Tensor, ...], _: Tensor, lstm: nn.LSTM) -> tuple[Tensor, Any]:
    """In place of SB3's own, which branches on whether a dialogue starts. Here the memory is then zero already."""
    output, memory = lstm(features[None], memory)
    return output[0], memory


def _normalised(observation: Any, running: Any, wrapper: Any) -> Any:
    """With the wrapper's statistics as they are now, and in their precision."""
    if isinstance(running, dict):
        return observation | {name: _normalised(observation[name], running[name], wrapper) for name in running}
    mean, spread = torch.tensor(running.mean), torch.tensor(np.sqrt(running.var + wrapper.epsilon))
    scaled = ((observation.to(mean.dtype) - mean) / spread).float()
    return scaled.clamp(-wrapper.clip_obs, wrapper.clip_obs) if isinstance(wrapper, VecNormalize) else scaled
