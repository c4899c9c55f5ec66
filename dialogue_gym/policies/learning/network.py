"""The SB3 policies that take their scores and value straight from a network, and the `named_slots` of stored runs.

Saved models name this module and `shared_network`, so both stay where they are.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from dialogue_gym.compiled.bits import members_of
from dialogue_gym.system.acting import ABOUT_A_CONSTRAINT, KINDS

SLOT_FEATURE = re.compile(r"(\w+)\.(.+)\.(\w+)", re.DOTALL)  # belief.area.top
SLOT_ACTION = re.compile(r"(\w+)\((.+)\)", re.DOTALL)  # confirm(area)


class SlotNetwork(BaseFeaturesExtractor):
    """Gives a score for each summary action and, last, the state's value.

    One small network reads each slot's features and scores that slot's actions, so that what is learnt about
    confirming one slot holds for all. A trunk reads the rest, with the slots' sum, and scores the other actions.
    Each slot also has weights of its own, which ties the network to one domain.
    """

    def __init__(
        self,
        space: spaces.Box,
        observation_names: Sequence[str],
        action_names: Sequence[str],
        hidden: Sequence[int],
        slot_hidden: int,
    ) -> None:
        super().__init__(space, len(action_names) + 1)
        slot_columns, other_columns, slots, kinds = _layout(observation_names, action_names)
        self._slot_columns, self._other_columns = torch.tensor(slot_columns), torch.tensor(other_columns)
        self.read_slot = nn.Linear(len(slot_columns[0]), slot_hidden, bias=False)
        self.slot_identity = nn.Parameter(0.1 * torch.randn(len(slots), slot_hidden))
        self.trunk = layers(len(other_columns) + slot_hidden, hidden)
        self.context = nn.Linear(hidden[-1], slot_hidden)
        self.score_slot = nn.Linear(slot_hidden, kinds)
        self.score_rest = nn.Linear(hidden[-1], len(action_names) + 1 - len(slots) * kinds)

    def forward(self, observations: Tensor) -> Tensor:
        slots = self.read_slot(observations[:, self._slot_columns]).add_(self.slot_identity)
        summed = slots.relu().sum(1) / len(self._slot_columns) ** 0.5
        state = self.trunk(torch.cat([observations[:, self._other_columns], summed], 1))
        slot_scores = self.score_slot((slots + self.context(state).unsqueeze(1)).relu_())
        return torch.cat([slot_scores.flatten(1), self.score_rest(state)], 1)


def _layout(observations: Sequence[str], actions: Sequence[str]) -> tuple[list[list[int]], list[int], list[str], int]:
    """The columns of each slot, the other columns that are read, the slots, and the number of actions per slot."""
    pairs = [found.groups() for name in actions if (found := SLOT_ACTION.fullmatch(name))]
    slots = [slot for kind, slot in pairs if kind == pairs[0][0]]
    per_slot = len({kind for kind, _ in pairs} & {KINDS[kind] for kind in members_of(ABOUT_A_CONSTRAINT)})
    # The belief already sums up the lower hypotheses.
    has_belief = any(name.startswith("belief.") for name in observations)
    by_feature: dict[tuple[str, str], dict[str, int]] = {}
    read = [at for at, name in enumerate(observations) if not (has_belief and re.match(r"nbest[1-9]", name))]
    for column in read:
        if (found := SLOT_FEATURE.fullmatch(observations[column])) and found[2] in slots:
            by_feature.setdefault((found[1], found[3]), {})[found[2]] = column
    shared = [columns for columns in by_feature.values() if len(columns) == len(slots)]
    taken = {column for columns in shared for column in columns.values()}
    slot_columns = [[columns[slot] for columns in shared] for slot in slots]
    return slot_columns, [column for column in read if column not in taken], slots, per_slot


def layers(inputs: int, hidden: Sequence[int]) -> nn.Sequential:
    """Fully connected layers, each followed by a ReLU."""
    return nn.Sequential(*(part for pair in pairwise([inputs, *hidden]) for part in (nn.Linear(*pair), nn.ReLU(True))))


class Encoder(BaseFeaturesExtractor):
    """Narrows a flat observation before an LSTM, whose four gates would each read all of it."""

    def __init__(self, space: spaces.Box, hidden: Sequence[int]) -> None:
        super().__init__(space, hidden[-1])
        self.layers = layers(spaces.flatdim(space), hidden)

    def forward(self, observations: Tensor) -> Tensor:
        return self.layers(observations.flatten(1))


class _Scores(nn.Module):
    def forward(self, outputs: Tensor) -> Tensor:
        return outputs[:, :-1]


class _Value(nn.Module):
    def forward(self, outputs: Tensor) -> Tensor:
        return outputs[:, -1:]


class _Duel(nn.Module):
    """Action values as the state's value plus each action's advantage."""

    def forward(self, outputs: Tensor) -> Tensor:
        scores = outputs[:, :-1]
        return outputs[:, -1:] + scores - scores.mean(1, keepdim=True)


class _TakesOutputs:
    """SB3's own last layers would mix the slots up again."""

    action_net: Any
    value_net: Any

    def _build(self: Any, lr_schedule: Any) -> None:
        super()._build(lr_schedule)  # type: ignore[misc]
        self.action_net, self.value_net = _Scores(), _Value()
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)


class SlotPolicy(_TakesOutputs, ActorCriticPolicy):
    """For PPO and A2C."""


class MaskableSlotPolicy(_TakesOutputs, MaskableActorCriticPolicy):
    """For MaskablePPO."""


class SlotQPolicy(DQNPolicy):
    """For DQN."""

    def make_q_net(self) -> QNetwork:
        network = super().make_q_net()
        network.q_net = nn.Sequential(_Duel())
        return network
