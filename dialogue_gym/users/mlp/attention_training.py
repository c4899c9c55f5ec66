"""Training the network for noticing and leaving, on the likelihood of the callers' replies."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dialogue_gym.compiled.records import Ints
from dialogue_gym.compiled.rows import NARROW
from dialogue_gym.descent import descend, seeded_torch
from dialogue_gym.users.attention.fitting import Trials, fit_callers
from dialogue_gym.users.attention.views import chances_by_view
from dialogue_gym.users.mlp.attention import CUES, LEAVE, NOTICE, OUTPUTS, AttentionWeights

_BATCH, _LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 512, 1e-2, 0.1, 0.1
_EPOCHS, _PATIENCE, _AVERAGING = 100, 12, 0.98
_VALIDATION_SHARE = 5  # one speaker in this many


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_hidden = nn.Parameter(0.05 * torch.randn(len(CUES), NARROW))
        self.dropout, self.to_output = nn.Dropout(_DROPOUT), nn.Linear(NARROW, len(OUTPUTS))
        self.to_output.bias.data[LEAVE] = -3.5  # leaving is rare

    def forward(self, cues: np.ndarray, output: int) -> Tensor:
        hidden = nn.functional.embedding(torch.from_numpy(cues), self.to_hidden).sum(0).relu()
        return self.to_output(self.dropout(hidden))[..., output].double().sigmoid()


def train_attention(trials: Trials, seed: int) -> tuple[AttentionWeights, dict[str, Any]]:
    """The weights with their population of callers, and the figures of the fit."""
    held = trials.speaker % _VALIDATION_SHARE == 0
    learning = np.flatnonzero(~held | held.all())
    may_leave, goodbyes, replying = map(torch.from_numpy, (trials.may_leave, trials.goodbyes, trials.replying))

    def stance(network: _Network, rows: Any) -> tuple[Tensor, Tensor]:
        leaving = network(trials.leaving_context[..., rows], LEAVE) * may_leave[:, rows]
        return network(trials.noticing_context[:, rows], NOTICE), leaving

    def loss(network: _Network, rows: Ints) -> Tensor:
        return -torch.add(*chances_by_view(*stance(network, rows), goodbyes[rows], replying[:, rows])).log().mean()

    with seeded_torch(seed):
        start = _Network()
        network = descend(
            start,
            torch.optim.AdamW(start.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY),
            lambda: np.array_split(learning[torch.randperm(len(learning))], max(1, len(learning) // _BATCH)),
            loss,
            lambda average: -10 * float(loss(average, np.flatnonzero(held))),  # few turns tell, so gains are small
            epochs=_EPOCHS,
            patience=_PATIENCE,
            averaging=_AVERAGING,
        ).network
    callers, figures = fit_callers(trials, *(each.numpy() for each in stance(network, slice(None))))
    seen = np.union1d(trials.noticing_context, trials.leaving_context)
    weights = AttentionWeights(
        inputs=[CUES[number] for number in seen],
        to_hidden=network.to_hidden.numpy()[seen],
        to_output=np.column_stack([network.to_output.weight, network.to_output.bias]),
        callers=callers,
    )
    return weights, figures
