"""A network that shares its weights across slots, and the SB3 policies built on it."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from dialogue_gym.system.acting import CONFIRM_REQUEST, KINDS

_SLOT_FEATURE = re.compile(r"(\w+)\.(.+)\.(\w+)", re.DOTALL)  # belief.area.top
_SLOT_ACTION = re.compile(r"(\w+)\((.+)\)", re.DOTALL)  # confirm(area)


class SlotNetwork(BaseFeaturesExtractor):
    """Gives a score for each summary action and, last, the state's value.

    One small network reads each slot's features and scores that slot's actions, so that what is learnt about
    confirming one slot holds for all. A trunk reads the rest, with the slots' sum, and scores the other actions.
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
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.orthogonal_(layer.weight, 0.01 if layer in (self.score_slot, self.score_rest) else 2**0.5)

    def forward(self, observations: Tensor) -> Tensor:
        by_slot = _columns(observations, self._slot_columns.flatten()).unflatten(1, self._slot_columns.shape)
        slots = self.read_slot(by_slot).add_(self.slot_identity)
        summed = slots.relu().sum(1) / len(self.slot_identity) ** 0.5
        state = self.trunk(torch.cat([_columns(observations, self._other_columns), summed], 1))
        slot_scores = self.score_slot((slots + self.context(state).unsqueeze(1)).relu_())
        return torch.cat([slot_scores.flatten(1), self.score_rest(state)], 1)


def _columns(table: Tensor, columns: Tensor) -> Tensor:
    return table.gather(1, columns.to(table.device).expand(len(table), -1))


def _layout(observations: Sequence[str], actions: Sequence[str]) -> tuple[list[list[int]], list[int], list[str], int]:
    """The columns of each slot, the other columns that are read, the slots, and the number of actions per slot."""
    pairs = [found.groups() for name in actions if (found := _SLOT_ACTION.fullmatch(name))]
    slots = [slot for kind, slot in pairs if kind == pairs[0][0]]
    per_slot = len({kind for kind, _ in pairs} & set(KINDS[:CONFIRM_REQUEST]))
    # The belief already sums up the lower hypotheses.
    has_belief = any(name.startswith("belief.") for name in observations)
    by_feature: dict[tuple[str, str], dict[str, int]] = {}
    read = [at for at, name in enumerate(observations) if not (has_belief and re.match(r"nbest[1-9]", name))]
    for column in read:
        if (found := _SLOT_FEATURE.fullmatch(observations[column])) and found[2] in slots:
            by_feature.setdefault((found[1], found[3]), {})[found[2]] = column
    shared = [columns for columns in by_feature.values() if len(columns) == len(slots)]
    taken = {column for columns in shared for column in columns.values()}
    slot_columns = [[columns[slot] for columns in shared] for slot in slots]
    return slot_columns, [column for column in read if column not in taken], slots, per_slot


def layers(inputs: int, hidden: Sequence[int]) -> nn.Sequential:
    return nn.Sequential(*(part for pair in pairwise([inputs, *hidden]) for part in (nn.Linear(*pair), nn.ReLU(True))))


class Encoder(BaseFeaturesExtractor):
    """Narrows a flat observation before an LSTM, whose four gates would each read all of it."""

    def __init__(self, space: spaces.Box, hidden: Sequence[int]) -> None:
        super().__init__(space, hidden[-1])
        self.layers = layers(space.shape[0], hidden)

    def forward(self, observations: Tensor) -> Tensor:
        return self.layers(observations)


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


class _Choice:
    """What SB3 asks of a categorical distribution. Its own takes a fifth of the training time, in normalising."""

    def __init__(self, scores: Tensor) -> None:
        self._scores = scores

    @cached_property
    def _log_p(self) -> Tensor:
        return self._scores.log_softmax(1)

    def apply_masking(self, masks: Any) -> None:
        allowed = torch.as_tensor(masks, dtype=torch.bool, device=self._scores.device).reshape(self._scores.shape)
        self._scores = torch.where(allowed, self._scores, -1e8)

    def get_actions(self, deterministic: bool = False) -> Tensor:
        if deterministic:
            return self._scores.argmax(1)
        sums = self._scores.softmax(1).cumsum(1)
        return (sums < (1 - torch.rand_like(sums[:, :1])) * sums[:, -1:]).sum(1)

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._log_p.gather(1, actions.long()[:, None])[:, 0]

    def entropy(self) -> Tensor:
        return -(self._scores.softmax(1) * self._log_p).sum(1)


def _take_outputs(policy: Any, learning_rate: float) -> None:
    """SB3's own last layers would mix the slots up again."""
    policy.action_net, policy.value_net = _Scores(), _Value()
    policy.optimizer = policy.optimizer_class(policy.parameters(), lr=learning_rate, **policy.optimizer_kwargs)


class SlotPolicy(ActorCriticPolicy):
    def _get_action_dist_from_latent(self, latent_pi: Tensor) -> Any:
        return _Choice(self.action_net(latent_pi))

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        _take_outputs(self, lr_schedule(1))


class MaskableSlotPolicy(MaskableActorCriticPolicy):
    def _get_action_dist_from_latent(self, latent_pi: Tensor) -> Any:
        return _Choice(self.action_net(latent_pi))

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        _take_outputs(self, lr_schedule(1))


class SlotQPolicy(DQNPolicy):
    def make_q_net(self) -> QNetwork:
        network = super().make_q_net()
        network.q_net = nn.Sequential(_Duel())
        return network
