"""A gated memory whose gates read only the present turn, as in the minimal GRU.

All its matrix products can therefore be taken for all turns at once, and only a weighted mean runs turn by turn.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Floats, Ints


class Memory(nn.Module):
    """Each entry is `earlier + gate * (proposal - earlier)`, and a dialogue begins with zeros."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.gate, self.proposal = nn.Linear(inputs, width), nn.Linear(inputs, width)
        with torch.no_grad():
            self.gate.bias.copy_(torch.linspace(-3, 1, width))  # from long memories to short ones

    def forward(self, inputs: Tensor, earlier: Ints, kept: Tensor | None) -> Tensor:
        """`earlier` has an index for each row, negative for none: into `kept`, or without that into the result."""
        return _Recall.apply(self.gate(inputs).sigmoid(), self.proposal(inputs), earlier, kept)


class _Recall(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, gates: Tensor, proposals: Tensor, earlier: Ints, kept: Tensor | None) -> Tensor:
        memories = torch.empty_like(gates)
        context.arrays = arrays = gates.detach().numpy(), proposals.detach().numpy(), earlier, memories.numpy()
        _recall(*arrays, (memories if kept is None else kept).numpy())
        return memories

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        of_memories = gradients[0].numpy().copy()
        of_gates, of_proposals = np.empty_like(of_memories), np.empty_like(of_memories)
        gates, proposals, earlier, memories = context.arrays
        _pass_back(gates, proposals, earlier, memories, of_memories, of_gates, of_proposals)
        return torch.from_numpy(of_gates), torch.from_numpy(of_proposals), None, None


@stage
def _recall(gates: Floats, proposals: Floats, earlier: Ints, memories: Floats, kept: Floats) -> None:
    """Write the memories in order, so that `kept` can be `memories` itself."""
    for row in range(len(gates)):
        source = earlier[row]
        for at in range(gates.shape[1]):
            before = kept[source, at] if source >= 0 else np.float32(0)
            memories[row, at] = before + gates[row, at] * (proposals[row, at] - before)


@stage
def _pass_back(
    gates: Floats,
    proposals: Floats,
    earlier: Ints,
    memories: Floats,
    of_memories: Floats,
    of_gates: Floats,
    of_proposals: Floats,
) -> None:
    """Backpropagation through time. Each memory hands what its gate let through to the one before it."""
    for row in range(len(gates) - 1, -1, -1):
        source = earlier[row]
        for at in range(gates.shape[1]):
            before = memories[source, at] if source >= 0 else np.float32(0)
            of_gates[row, at] = of_memories[row, at] * (proposals[row, at] - before)
            of_proposals[row, at] = of_memories[row, at] * gates[row, at]
        for at in range(gates.shape[1] if source >= 0 else 0):
            of_memories[source, at] += of_memories[row, at] - of_proposals[row, at]
