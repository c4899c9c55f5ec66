"""The network of `raw_ppo`. Its weights have the same shapes in every domain."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from dialogue_gym.policies.learning.raw.memory import Memory
from dialogue_gym.policies.learning.raw.reading import NEW, PLACES, SLOT_FEATURES, TURN_FEATURES, VALUE_FEATURES, Inputs
from dialogue_gym.system.acting import COMMON_KINDS

FORBIDDEN = -1e4  # the score of a choice that is not open
_VALUE_WIDTH, _SLOT_WIDTH, _TURN_WIDTH = 24, 32, 96
_VALUE_MEMORY, _SLOT_MEMORY, _TURN_MEMORY = 16, 16, 32
DESCRIPTION = dict.fromkeys(("constraint", "requestable", "required", "default", "only_with"), 1)
DESCRIPTION |= {"log_values": 3, "weight": 1}
_POOLED_SCALE = 0.3
_VALUE_SHARPNESS = 3.0  # lets the scores of values grow apart as quickly as those of the other choices


class Scores(NamedTuple):
    """The first axis runs over turns."""

    kinds: Tensor  # by kind, for those that name no slot
    slot_kinds: Tensor  # by slot and kind
    values: Tensor  # by slot and place
    no_value: Tensor  # by slot: for leaving it out of a search
    implied: Tensor  # by slot: for confirming it in passing
    answered: Tensor  # by slot: for giving it in an answer
    worth: Tensor  # the expected return


class Memories(NamedTuple):
    """What one step of play hands to the next."""

    values: Tensor | None = None
    slots: Tensor | None = None
    turns: Tensor | None = None


class RawNetwork(nn.Module):
    """One small network with a memory reads each value, another each slot, and a third the turn.

    Each level is told what the one above it has just heard, and sums up what the one below it remembers.
    """

    def __init__(self) -> None:
        super().__init__()
        self.read_turn = nn.Linear(len(TURN_FEATURES), _TURN_WIDTH + _SLOT_WIDTH)
        self.read_slot = nn.Linear(len(SLOT_FEATURES), _SLOT_WIDTH, bias=False)
        self.read_description = nn.Linear(len(DESCRIPTION), _SLOT_WIDTH, bias=False)
        self.read_value = nn.Linear(len(VALUE_FEATURES) + _SLOT_WIDTH, _VALUE_WIDTH)
        self.value_memory = Memory(_VALUE_WIDTH, _VALUE_MEMORY)
        self.slot_memory = Memory(_SLOT_WIDTH, _SLOT_MEMORY)
        self.turn_memory = Memory(_TURN_WIDTH, _TURN_MEMORY)
        self.value_state = nn.Linear(_VALUE_WIDTH + _VALUE_MEMORY, _VALUE_WIDTH)
        self.score_value = nn.Linear(_VALUE_WIDTH, 1)
        self.slot_state = nn.Linear(_SLOT_WIDTH + _SLOT_MEMORY + _VALUE_WIDTH + 2, _SLOT_WIDTH)
        self.turn_state = nn.Linear(_TURN_WIDTH + _TURN_MEMORY + _SLOT_WIDTH, _TURN_WIDTH)
        self.trunk = nn.Linear(_TURN_WIDTH, _TURN_WIDTH)
        self.context, self.slot_in_context = nn.Linear(_TURN_WIDTH, _SLOT_WIDTH), nn.Linear(_SLOT_WIDTH, _SLOT_WIDTH)
        self.score_turn, self.score_slot = (
            nn.Linear(_TURN_WIDTH, COMMON_KINDS + 1),
            nn.Linear(_SLOT_WIDTH, COMMON_KINDS + 3),
        )
        for layer in self.children():
            if isinstance(layer, nn.Linear):
                is_last = layer in (self.score_turn, self.score_slot, self.score_value)
                nn.init.orthogonal_(layer.weight, 0.01 if is_last else 1.2)

    def forward(self, inputs: Inputs, descriptions: Tensor, kept: Memories) -> tuple[Scores, Memories]:
        """For one step of play, with what the last one kept; or for whole dialogues, with empty `Memories`."""
        count, slot_count = inputs.slots.shape[:2]
        turns, for_slots = self.read_turn(torch.from_numpy(inputs.turns)).split([_TURN_WIDTH, _SLOT_WIDTH], 1)
        slots = self.read_slot(torch.from_numpy(inputs.slots)) + self.read_description(descriptions)
        turns, slots = turns.relu(), slots.add_(for_slots.unsqueeze(1)).relu_().flatten(0, 1)
        value_scores, likely_values, of_values = self._weigh_values(inputs, slots, kept.values)

        earlier = inputs.earlier_turns[:, None]
        earlier_slots = np.where(earlier == NEW, NEW, earlier * slot_count + np.arange(slot_count)).ravel()
        of_slots = self.slot_memory(slots, earlier_slots, kept.slots)
        slots = self.slot_state(torch.cat([slots, of_slots, likely_values], 1)).relu().view(count, slot_count, -1)

        of_turns = self.turn_memory(turns, inputs.earlier_turns, kept.turns)
        turns = self.turn_state(torch.cat([turns, of_turns, slots.sum(1) * _POOLED_SCALE], 1)).relu_()
        turns = self.trunk(turns).relu_()
        slots = (self.slot_in_context(slots) + self.context(turns).unsqueeze(1)).relu_()
        kinds, worth = self.score_turn(turns).split([COMMON_KINDS, 1], 1)
        slot_kinds, others = self.score_slot(slots).split([COMMON_KINDS, 3], 2)
        scores = Scores(kinds, slot_kinds, value_scores.view(count, slot_count, -1), *others.unbind(2), worth[:, 0])  # type: ignore[call-arg]
        return scores, Memories(of_values, of_slots, of_turns)

    def _weigh_values(self, inputs: Inputs, slots: Tensor, kept: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        """The score in each place, each slot's values summed by how likely they seem, and the values' memories."""
        places = torch.from_numpy(np.flatnonzero(inputs.codes))
        owners = places // PLACES
        values = self.read_value(torch.cat([torch.from_numpy(inputs.values), slots.index_select(0, owners)], 1)).relu_()
        memories = self.value_memory(values, inputs.earlier_values, kept)
        values = self.value_state(torch.cat([values, memories], 1)).relu_()
        scores = self.score_value(values)[:, 0] * _VALUE_SHARPNESS
        odds = scores.clamp(-20, 20).exp()
        shares = (odds / torch.ones(len(slots)).index_add(0, owners, odds).index_select(0, owners)).unsqueeze(1)
        weighted = torch.cat([values, shares, torch.ones_like(shares)], 1) * shares
        summed = torch.zeros(len(slots), weighted.shape[1]).index_add_(0, owners, weighted)
        return torch.full((inputs.codes.size,), FORBIDDEN).index_copy(0, places, scores), summed, memories
