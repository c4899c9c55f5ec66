"""Training the manager's MLP. Nothing else about the manager needs torch."""

import numpy as np

from dialogue_gym.compiled.records import Ints
from dialogue_gym.errors import needs_extra
from dialogue_gym.policies.statistical.model import Layer

with needs_extra("train"):
    import torch
    from torch import nn

    from dialogue_gym.descent import descend, seeded_torch

HIDDEN = 110
_BATCH, _LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 128, 4e-3, 0.05, 0.2
_STEPS_PER_CHECK, _MOST_CHECKS, _PATIENCE = 40, 100, 5
_MOST_VALIDATION_TURNS = 10_000
_AVERAGING = 0.99


def train_network(inputs: np.ndarray, classes: Ints, class_count: int, held: np.ndarray, seed: int) -> list[Layer]:
    """Learn from the rows that `held` leaves, and keep the weights that predict the held rows best."""
    rng = np.random.default_rng(seed)
    learning = np.flatnonzero(~held)
    checking = rng.permutation(np.flatnonzero(held) if held.any() else learning)[:_MOST_VALIDATION_TURNS]

    def loss(model: nn.Module, rows: Ints) -> torch.Tensor:
        logits = model(torch.from_numpy(inputs[rows]).float())
        return nn.functional.cross_entropy(logits, torch.from_numpy(classes[rows]))

    with seeded_torch(int(rng.integers(2**63))):
        network = nn.Sequential(*_hidden(inputs.shape[1]), *_hidden(HIDDEN), nn.Linear(HIDDEN, class_count))
        best = descend(
            network,
            torch.optim.AdamW(network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True),
            lambda: rng.choice(learning, (_STEPS_PER_CHECK, _BATCH)),
            loss,
            lambda average: -float(loss(average, checking)),
            epochs=_MOST_CHECKS,
            patience=_PATIENCE,
            averaging=_AVERAGING,
        )
    return _layers(best.network)


def _hidden(inputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Dropout(_DROPOUT)]


def _layers(model: nn.Module) -> list[Layer]:
    linear = (module for module in model.modules() if isinstance(module, nn.Linear))
    return [Layer(weights=one.weight.detach().numpy().T, biases=one.bias.detach().numpy()) for one in linear]
