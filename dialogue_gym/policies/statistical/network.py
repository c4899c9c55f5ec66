"""Training the manager's MLP. Nothing else about the manager needs torch."""

import numpy as np

from dialogue_gym.compiled.jit import Array
from dialogue_gym.errors import needs_extra
from dialogue_gym.policies.statistical.model import Layer

with needs_extra("train"):
    import torch
    from torch import nn

HIDDEN = 110
_BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 128, 3e-3, 0.05
_STEPS_PER_CHECK, _MOST_CHECKS, _PATIENCE = 40, 150, 6
_MOST_VALIDATION_TURNS = 10_000


def train_network(
    inputs: Array, classes: Array, class_count: int, held: Array, seed: int
) -> tuple[Layer, Layer, Layer]:
    """Learn from the rows that `held` leaves, and keep the weights that predict the held rows best."""
    rng = np.random.default_rng(seed)
    learning, checking = np.flatnonzero(~held), rng.permutation(np.flatnonzero(held))[:_MOST_VALIDATION_TURNS]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(int(rng.integers(2**63)))
        layers = nn.Linear(inputs.shape[1], HIDDEN), nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, class_count)
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)

    def loss(rows: Array) -> torch.Tensor:
        return nn.functional.cross_entropy(
            network(torch.from_numpy(inputs[rows]).float()), torch.from_numpy(classes[rows])
        )

    def weights() -> tuple[Layer, Layer, Layer]:
        first, second, third = (
            Layer(weights=one.weight.detach().numpy().T, biases=one.bias.detach().numpy()) for one in layers
        )
        return first, second, third

    best, least, stale = weights(), np.inf, 0
    for _ in range(_MOST_CHECKS):
        for rows in rng.choice(learning, (_STEPS_PER_CHECK, _BATCH)):
            optimiser.zero_grad()
            loss(rows).backward()
            optimiser.step()
        with torch.no_grad():
            current = float(loss(checking if len(checking) else learning[:_MOST_VALIDATION_TURNS]))
        if current < least - 1e-4:
            best, least, stale = weights(), current, 0
        elif (stale := stale + 1) == _PATIENCE:
            break
    return best
