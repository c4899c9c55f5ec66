"""The network in torch, and its training. Nothing else in the simulator imports torch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dialogue_gym.compiled.records import Floats
from dialogue_gym.descent import Descent, descend, seeded_torch
from dialogue_gym.users.mlp.choices import CHANGE, DECISIONS, FIRST_OPTION, KINDS, MOST_OF_A_KIND, OPTIONS
from dialogue_gym.users.mlp.examples import TurnExamples
from dialogue_gym.users.mlp.inputs import FLAGS, INPUTS, NAMED_FLAGS
from dialogue_gym.users.mlp.network import HEAD_UNITS, MAX_LOGIT
from dialogue_gym.users.mlp.weights import SlotTerms, Weights

_BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 128, 6e-3, 0.2
_AVERAGING = 0.997  # the weights that are kept are a running average of those in training
_DROPOUT, _INPUT_DROPOUT = 0.2, 0.1
_NAME_DROPOUT = 0.15  # of all of a turn's slot names, and again of each: the shared weights must do without them
_PATIENCE = 8  # epochs
_FEWEST_STEPS = 20  # in an epoch, so that a small corpus is not stopped before it has begun
_FEWEST_MENTIONS = 20  # a slot with fewer would learn only to go unsaid, even where a goal has it
_ROWS_AT_ONCE = 4096

_DECISION = torch.repeat_interleave(torch.tensor([len(options) for options in DECISIONS]))
_IN_DECISION = nn.functional.one_hot(_DECISION).double()
_ADDS = torch.tensor([option not in FIRST_OPTION for option in range(len(OPTIONS))])[:, None]
_PRECEDES = (_DECISION[:, None] < _DECISION) & _ADDS


class Model(nn.Module):
    """The same network as the kernels run, for training."""

    def __init__(self, named: np.ndarray, units: int, layers: int, flags: int = len(FLAGS)) -> None:
        """`named` says of each slot whether it gets terms of its own. It reads the first so many `flags`."""
        super().__init__()
        self.named, slots = torch.from_numpy(named).float(), len(named)
        inputs = len(INPUTS) + slots * len(NAMED_FLAGS)
        self.first = _parameter(inputs, units, 0.05)
        self.hidden = nn.ModuleList(nn.Linear(units, units) for _ in range(layers - 1))
        self.to_logits, self.to_context = nn.Linear(units, len(OPTIONS)), nn.Linear(units, HEAD_UNITS)
        self.option_to_logits = _parameter(len(OPTIONS), len(OPTIONS), 0)
        self.option_to_context = _parameter(len(OPTIONS), HEAD_UNITS, 0)
        self.flag_to_head, self.slot_to_head = _parameter(flags, HEAD_UNITS, 0.3), _parameter(slots, HEAD_UNITS, 0)
        self.readout = _parameter(len(KINDS), HEAD_UNITS, 0.3)
        with torch.no_grad():
            self.first[len(INPUTS) :] = 0

    def forward(self, examples: TurnExamples) -> tuple[Tensor, Tensor]:
        """For each turn, the log-probability of the reply, and that of its changes of value given the reply."""
        inputs, flags, feasible, taken, candidates, idle, slots = map(torch.from_numpy, examples)
        inputs, named = inputs.float(), self.named
        if self.training:
            named = named * _kept(_NAME_DROPOUT, len(inputs), 1) * _kept(_NAME_DROPOUT, *flags.shape[:2])
            shared = _kept(_INPUT_DROPOUT, len(inputs), len(INPUTS)) / (1 - _INPUT_DROPOUT)
            inputs = inputs * torch.cat([shared, named.repeat_interleave(len(NAMED_FLAGS), 1)], 1)
        hidden = self._activate(inputs @ self.first)
        for layer in self.hidden:
            hidden = self._activate(layer(hidden))
        logits = _bounded(self.to_logits(hidden) + taken.float() @ (self.option_to_logits * _PRECEDES))
        of_shape = (logits * taken).sum(1) - ((logits.exp() * feasible) @ _IN_DECISION).log().sum(1)
        context = self.to_context(hidden) + taken.float() @ (self.option_to_context * _ADDS)
        head = (context[:, None] + flags.float() @ self.flag_to_head + named[..., None] * self.slot_to_head).relu()
        logits = _bounded(head @ self.readout.T).transpose(1, 2) - idle * idle.sum(2, True).clamp(1).double().log()
        odds, of_slots = logits.exp() * candidates, (logits * slots).sum(2)
        totals = _subset_sums(odds[:, :CHANGE], slots[:, :CHANGE].sum(2))
        of_reply = of_shape + (of_slots[:, :CHANGE] - totals.log()).sum(1)
        return of_reply, of_slots[:, CHANGE] - odds[:, CHANGE].log1p().sum(1)

    def weights(self, slot_names: list[str], examples: TurnExamples) -> Weights:
        """Inputs and flags that no example has are left without effect."""
        first, seen = _array(self.first), np.any(examples.inputs, 0)
        by_slot = first[len(INPUTS) :].reshape(len(slot_names), len(NAMED_FLAGS), -1)
        return Weights(
            inputs=[name for name, occurs in zip(INPUTS, seen, strict=False) if occurs],
            to_hidden=[first[: len(INPUTS)][seen[: len(INPUTS)]], *map(_with_bias, self.hidden)],
            to_logits=_with_bias(self.to_logits),
            to_context=_with_bias(self.to_context),
            option_to_logits=_array(self.option_to_logits * _PRECEDES),
            option_to_context=_array(self.option_to_context * _ADDS),
            flag_to_head=_array(self.flag_to_head) * np.any(examples.flags, (0, 1))[:, None],
            readout=_array(self.readout),
            slots={
                name: SlotTerms(to_hidden=to_hidden, to_head=to_head)
                for name, to_hidden, to_head in zip(slot_names, by_slot, _array(self.slot_to_head), strict=True)
                if to_hidden.any() or to_head.any()
            },
        )

    def _activate(self, sums: Tensor) -> Tensor:
        return sums.relu() * (_kept(_DROPOUT, *sums.shape) / (1 - _DROPOUT) if self.training else 1)


def train(
    training: TurnExamples,
    validation: TurnExamples,
    units: int,
    layers: int,
    epochs: int,
    seed: int,
    progress: Callable[[int, float], None] | None = None,
) -> Descent[Model]:
    """Adam on the log-likelihood, changes of value included, until the validation turns stop gaining."""
    turns = len(training.inputs)

    def batches() -> list[np.ndarray]:
        order = torch.randperm(max(turns, _FEWEST_STEPS * _BATCH)).numpy() % turns
        return np.array_split(order, len(order) // _BATCH)

    with seeded_torch(seed):
        model = Model(training.slots.any(1).sum(0) >= _FEWEST_MENTIONS, units, layers, training.flags.shape[2])
        return descend(
            model,
            _optimiser(model),
            batches,
            lambda model, rows: -torch.add(*model(training.take(rows))).mean(),
            lambda model: sum(log_likelihoods(model, validation)),
            epochs=epochs,
            patience=_PATIENCE,
            averaging=_AVERAGING,
            progress=progress,
        )


def _optimiser(model: Model) -> torch.optim.Optimizer:
    # One of these weights alone has to carry a strong link between two choices, so they move faster.
    links: dict[str, Any] = {
        "params": [model.option_to_logits],
        "lr": 5 * _LEARNING_RATE,
        "weight_decay": _WEIGHT_DECAY / 10,
    }
    others: dict[str, Any] = {"params": [each for each in model.parameters() if each is not model.option_to_logits]}
    return torch.optim.AdamW([links, others], _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)


def log_likelihoods(model: Model, examples: TurnExamples) -> list[float]:
    """Per turn: of the reply, and of its changes of value."""
    turns = len(examples.inputs)
    parts = (examples.take(slice(start, start + _ROWS_AT_ONCE)) for start in range(0, turns, _ROWS_AT_ONCE))
    return torch.cat([torch.stack(model(part)) for part in parts], 1).mean(1).tolist()


def _subset_sums(odds: Tensor, counts: Tensor) -> Tensor:
    """The sum, over all sets of `counts` slots, of the product of their odds."""
    sums, before = [torch.ones_like(odds[..., 0])], torch.ones_like(odds)
    for _ in range(min(int(counts.max()), MOST_OF_A_KIND)):
        running = (odds * before).cumsum(-1)
        sums.append(running[..., -1])
        before = nn.functional.pad(running[..., :-1], (1, 0))
    return torch.stack(sums, -1).gather(-1, counts[..., None])[..., 0]


def _bounded(logits: Tensor) -> Tensor:
    return logits.double().clamp(-MAX_LOGIT, MAX_LOGIT)


def _kept(dropout: float, *shape: int) -> Tensor:
    return (torch.rand(shape) >= dropout).float()


def _parameter(rows: int, columns: int, spread: float) -> nn.Parameter:
    return nn.Parameter(spread * torch.randn(rows, columns))


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().numpy()


def _with_bias(layer: nn.Module) -> Floats:
    return np.vstack([_array(layer.get_parameter("weight")).T, _array(layer.get_parameter("bias"))])
