"""The network of `words/typed/network.py` in torch, and its training."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dialogue_gym.compiled.records import Floats
from dialogue_gym.words.fitting.typed.labels import UNKNOWN, Example
from dialogue_gym.words.typed import tokens as kinds
from dialogue_gym.words.typed.features import CONTEXT_SIZE, OPTION_SIZE, SHAPES, UNTAUGHT
from dialogue_gym.words.typed.network import LAYERS, VECTOR_SCALE
from dialogue_gym.words.typed.vectors import VECTOR_SIZE, all_vectors

_WORD_SIZE, _ENTRY_SIZE, _STATE_SIZE, _HIDDEN_SIZE = 48, 128, 96, 128
_BATCH, _DROPOUT, _DECAY = 64, 0.1, 0.05
# A word's own weights are often hidden, so that the network learns to go by its vector, and by its neighbours.
_HIDDEN_WORDS, _HIDDEN_TERMS, _HIDDEN_VECTORS_OF_TERMS = 0.08, 0.4, 0.25
_TERMS = [kinds.VALUE, kinds.ENTITY, kinds.TOPIC, kinds.SLOT_WORD, kinds.FLAG, kinds.QUESTION]
_NOISE = 0.004  # the share of labels that are taken to be wrong, so that no single one can pull far
_STILL_PULLING = 0.1
_RISING = 0.01  # the share of the steps over which the rate rises
_IMPOSSIBLE = -1e4
_HARD = 0.25  # the loss from which an example is always met again


class TorchNetwork(nn.Module):
    """For a batch of texts of one length."""

    def __init__(self, taught: int) -> None:
        super().__init__()
        self.words = nn.Embedding(taught + 1, _WORD_SIZE)
        nn.init.normal_(self.words.weight, std=0.2)
        self.entry = nn.Linear(_WORD_SIZE + VECTOR_SIZE + len(SHAPES) + OPTION_SIZE + CONTEXT_SIZE, _ENTRY_SIZE)
        self.lstm = nn.LSTM(_ENTRY_SIZE, _STATE_SIZE, LAYERS, batch_first=True, bidirectional=True)
        self.token, self.option = nn.Linear(2 * _STATE_SIZE, _HIDDEN_SIZE), nn.Linear(OPTION_SIZE, _HIDDEN_SIZE)
        self.stances = nn.Linear(_HIDDEN_SIZE, len(kinds.STANCES))
        self.relations = nn.Linear(2 * _STATE_SIZE, len(kinds.RELATIONS))
        self.turn, self.markers = nn.Linear(2 * _STATE_SIZE, _HIDDEN_SIZE), nn.Linear(_HIDDEN_SIZE, len(kinds.MARKERS))
        self._vectors = VECTOR_SCALE * torch.from_numpy(all_vectors())

    def forward(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The logits of the stances, the relations and the markers, and each option's token within the batch."""
        inputs, length = [example.inputs for example in batch], len(batch[0].relations)
        words, rows, shapes, context = (torch.from_numpy(np.stack([each[at] for each in inputs])) for at in range(4))
        owners = torch.from_numpy(
            np.concatenate([each.owners + row * length for row, each in enumerate(inputs)])
        ).long()
        options = torch.from_numpy(np.concatenate([each.options for each in inputs])).float()
        pooled = torch.zeros(len(batch) * length, OPTION_SIZE)
        pooled = pooled.scatter_reduce(0, owners[:, None].expand_as(options), options, "amax").view(
            len(batch), length, -1
        )
        if self.training:
            is_term, drawn = pooled[..., _TERMS].any(-1), torch.rand(words.shape)
            words = words.masked_fill(drawn < torch.where(is_term, _HIDDEN_TERMS, _HIDDEN_WORDS), UNTAUGHT)
            rows = rows.masked_fill(is_term & (drawn < _HIDDEN_VECTORS_OF_TERMS), 0)
        parts = self.words(words), self._vectors[rows], shapes, pooled, context[:, None].expand(-1, length, -1)
        states = self.lstm(self._dropped(torch.tanh(self.entry(torch.cat(parts, -1)))))[0]
        states = self._dropped(states)
        hidden = self.token(states.flatten(0, 1)[owners]) + self.option(options)
        markers = self.markers(self.turn(states).amax(1).relu())
        return self.stances(hidden.relu()), self.relations(states).flatten(0, 1), markers, owners

    def losses(self, batch: Sequence[Example]) -> Tensor:
        """By example. A token's is that of making of it anything that the labels allow."""
        stances, relations, markers, owners = self(batch)
        possible = torch.from_numpy(np.concatenate([example.inputs.possible for example in batch]))
        allowed, idle, signs = (torch.from_numpy(np.concatenate([each[at] for each in batch])) for at in (1, 2, 3))
        odds = stances.masked_fill(~possible, _IMPOSSIBLE).clamp(max=30).exp()
        total, right = (
            torch.zeros(len(idle)).index_add(0, owners, (odds * kept).sum(1)) for kept in (possible, allowed)
        )
        chance = (right + idle) / (total + 1)
        of_tokens = -torch.log((chance + _NOISE) / (1 + _NOISE)) - _STILL_PULLING * torch.log(chance + 1e-9)
        of_tokens = of_tokens + functional.cross_entropy(relations, signs, ignore_index=UNKNOWN, reduction="none")
        said = torch.from_numpy(np.stack([example.markers for example in batch]))
        of_turns = functional.binary_cross_entropy_with_logits(
            markers, said.clamp(0), said != UNKNOWN, reduction="none"
        )
        return of_tokens.view(len(batch), -1).sum(1) + of_turns.sum(1)

    def arrays(self) -> dict[str, Floats]:
        """As `Network` takes them."""
        return {name: weights.numpy().copy() for name, weights in self.state_dict().items()}

    def _dropped(self, states: Tensor) -> Tensor:
        """The same units throughout a text, which also costs few draws."""
        return functional.dropout1d(states.transpose(1, 2), _DROPOUT, self.training).transpose(1, 2)


def train(
    network: TorchNetwork, epochs: Sequence[Sequence[Example]], rate: float, rng: Random, easy: float = 1
) -> None:
    """One pass over each list of examples, at a rate that rises briefly and then falls to nothing.

    An example that was right when it was last met is taken only with the chance `easy`.
    """
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=_DECAY, fused=True)
    losses: dict[int, float] = {}
    network.train()
    for epoch, examples in enumerate(epochs):
        batches = _batches([one for one in examples if rng.random() < easy + losses.get(id(one), _HARD) / _HARD], rng)
        for step, batch in enumerate(batches, 1):
            done = (epoch + step / len(batches)) / len(epochs)
            optimiser.param_groups[0]["lr"] = rate * min(done / _RISING, 1 - done)
            optimiser.zero_grad()
            each = network.losses(batch)
            (each.sum() / _BATCH).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            optimiser.step()
            losses.update(zip(map(id, batch), each.tolist(), strict=True))
    network.eval()


def _batches(examples: Sequence[Example], rng: Random) -> list[list[Example]]:
    by_length = defaultdict(list)
    for example in rng.sample(examples, len(examples)):
        by_length[len(example.relations)].append(example)
    batches = [alike[at : at + _BATCH] for alike in by_length.values() for at in range(0, len(alike), _BATCH)]
    return rng.sample(batches, len(batches))
