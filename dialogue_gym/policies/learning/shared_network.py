"""The `slots` network, whose weights have the same shapes in every domain of a task."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.network import SLOT_ACTION, SLOT_FEATURE
from dialogue_gym.policies.learning.slot_descriptions import describe_slots
from dialogue_gym.system.side import SystemSide

_REQUEST_ACTION = "confirm_request"  # the one action whose slot need not be a constraint
_POOLED_SCALE = 0.5
_USEFUL = ("belief", "useful")
_DESCRIPTION = dict.fromkeys(("constraint", "required", "default", "only_with", "requestable"), 1)
_DESCRIPTION |= {"log_values": 4, "chance_in_goal": 1}


def describe_goals(domain: Domain) -> list[float]:
    """How many constraints there are to find out, and among how many slots. They are 0 in a usual domain."""
    required, constraints = (sum(getattr(slot, role) for slot in domain.slots) for role in ("required", "constraint"))
    fewest, most = (min(required + count, constraints, 5) for count in domain.goals.constraints)
    return [(fewest - 1) / 2, (most - 3) / 2, math.log(min(constraints, 20) / 6) / 2]


def domain_arguments(system: SystemSide, portable: bool) -> dict[str, Any]:
    """Those arguments of the network that differ from domain to domain. A `portable` one is told more."""
    names = {"observation_names": system.observation.names, "action_names": system.actions.names}
    slots: dict[str, list[float]] = {}
    for lane in getattr(system, "lanes", [system]):  # a slot of several domains is described as in the first
        domain = lane.domain
        described = describe_slots(domain, _DESCRIPTION, sum(domain.goals.constraints) / 2 if portable else 2)
        slots |= {
            slot.name: described[slot.name] for slot in domain.slots if slot.constraint and slot.name not in slots
        }
    return names | {"slot_descriptions": slots} | ({"goal_description": describe_goals(domain)} if portable else {})


def moved(policy: Any, system: SystemSide) -> Any:
    """An SB3 policy with this network, made anew for another domain of its task. The two share their weights."""
    arguments = policy._get_constructor_parameters()
    arguments |= {"observation_space": system.observation.space, "action_space": system.actions.space}
    own = arguments["features_extractor_kwargs"]
    arguments["features_extractor_kwargs"] = own | domain_arguments(system, "goal_description" in own)
    with torch.random.fork_rng([]):
        twin = type(policy)(**arguments).to(policy.device)
    share_weights(twin, policy)
    return twin


def share_weights(twin: Any, policy: Any) -> None:
    """Make `twin` use the very tensors and optimiser of `policy`, so that what either learns holds for both."""
    try:
        twin.load_state_dict(policy.state_dict(keep_vars=True), assign=True)
    except RuntimeError:
        raise InputError("the model's weights are for another task, observation or n_best than those given") from None
    twin.optimizer = policy.optimizer


class SharedSlotNetwork(BaseFeaturesExtractor):
    """Gives a score for each summary action and, last, the state's value.

    One small network reads each constraint's features and scores its actions. A trunk reads the sum over the slots and
    the features that belong to none, scores the other actions, and hands a context back to the slots.

    With a `goal_description` it is made for unseen domains. The trunk reads that too, and its sum leaves out whether a
    slot could narrow the search, which holds for most slots and so would grow with their number.

    In a set, each slot also has weights of its own in each domain, as the day of a train is not the day of a table.

    Inside, the batch is the last axis: layers this narrow are much quicker with the long axis innermost.
    """

    _columns: Tensor
    _pooling: Tensor
    _descriptions: Tensor
    _order: Tensor
    _goals: Tensor

    def __init__(
        self,
        space: spaces.Box,
        observation_names: Sequence[str],
        action_names: Sequence[str],
        slot_descriptions: Mapping[str, Sequence[float]],
        hidden: Sequence[int],
        slot_hidden: int,
        goal_description: Sequence[float] = (),
    ) -> None:
        super().__init__(space, len(action_names) + 1)
        layout = _Layout(observation_names, action_names, list(slot_descriptions))
        plain = layout.slot_columns + layout.request_columns + layout.general_columns
        rest = len(layout.general_columns) + len(layout.pooling) + len(goal_description)
        constants = {
            "_columns": torch.tensor(plain + layout.summed_columns),
            "_pooling": torch.tensor(layout.pooling, dtype=torch.float32),
            "_descriptions": torch.tensor(list(slot_descriptions.values())).T,
            "_order": torch.tensor(layout.order),
            "_goals": torch.tensor(goal_description, dtype=torch.float32).unsqueeze(1),
        }
        for name, constant in constants.items():
            self.register_buffer(name, constant, persistent=False)  # they belong to the domain, and are no weights
        self._slots, self._requests = len(layout.slots), len(layout.requests)
        self._inputs = [len(layout.slot_columns), len(layout.request_columns), rest]
        self._outputs = [slot_hidden, int(bool(layout.request_features)), len(layout.other_actions), 1]
        self._plain = len(plain)
        is_left_out = bool(goal_description) and _USEFUL in layout.slot_features
        self._left_out = layout.slot_features.index(_USEFUL) if is_left_out else None

        self.read_slot = nn.Linear(len(layout.slot_features), slot_hidden, bias=False)
        self.read_description = nn.Linear(len(self._descriptions), slot_hidden, bias=False)
        self.read_rest, self.read_sum = nn.Linear(rest, hidden[0]), nn.Linear(slot_hidden, hidden[0], bias=False)
        self.trunk = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(hidden))
        self.head = nn.Linear(hidden[-1], sum(self._outputs))
        self.score_slot = nn.Linear(slot_hidden, len(layout.slot_kinds))
        if layout.request_features:
            self.score_request = nn.Parameter(torch.zeros(1, len(layout.request_features)))
        self._focus = layout.focus
        if domains := self._focus.stop - self._focus.start:
            self.slot_in_domain = nn.Parameter(torch.zeros(slot_hidden, self._slots, domains))
        self._initialise(slot_hidden)

    @torch.no_grad()
    def _initialise(self, slot_hidden: int) -> None:
        """All actions start out equally likely."""
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.orthogonal_(layer.weight, 0.01 if layer is self.score_slot else 2**0.5)
        self.read_description.weight.normal_(0, 0.1)
        self.read_sum.weight.mul_(0.5)
        self.head.weight[slot_hidden:] *= 0.01
        self.head.bias.zero_()
        self.score_slot.bias.zero_()

    def forward(self, observations: Tensor) -> Tensor:
        scores, values = self.score(self.read(observations))
        return torch.cat([scores, values]).t()

    @torch.inference_mode()
    def scores_of(self, observations: np.ndarray) -> np.ndarray:
        """A row of the actions' scores for each observation."""
        seen = torch.as_tensor(observations, dtype=torch.float32, device=self._columns.device)
        return self.score(self.read(seen))[0].cpu().numpy().T

    def read(self, observations: Tensor) -> Tensor:
        """The inputs of `score`, with a column for each observation. It uses no weights, so a learner can keep them."""
        chosen = observations.t().index_select(0, self._columns)
        goals = self._goals.expand(-1, chosen.shape[1])
        return torch.cat([chosen[: self._plain], self._pooling @ chosen[self._plain :], goals])

    def score(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """A row of scores for each action, and one row of values."""
        by_slot, by_request, rest = inputs.split(self._inputs)
        width = self.read_slot.out_features
        at_rest = (self.read_description.weight @ self._descriptions).unsqueeze(2)
        weights, features = self.read_slot.weight, by_slot.reshape(self.read_slot.in_features, -1)
        slots = (weights @ features).view(width, self._slots, -1)
        if self._focus.stop:
            at_rest, focus = at_rest + self.slot_in_domain, rest[self._focus]
            slots = slots.view(width * self._slots, -1).addmm(at_rest.flatten(0, 1), focus).view(width, self._slots, -1)
            idle = at_rest.relu().sum(1) @ focus
        else:
            slots, idle = slots + at_rest, at_rest.relu().sum(1)
        pooled = slots
        if (row := self._left_out) is not None:
            pooled = torch.addmm(slots.view(width, -1), weights[:, row, None], features[row, None], alpha=-1)
            pooled = pooled.view(width, self._slots, -1)
        # A slot that nobody has mentioned adds nothing, however many such slots the domain has.
        summed = pooled.relu().sum(1) - idle
        state = torch.addmm(_apply(self.read_rest, rest), self.read_sum.weight, summed, alpha=_POOLED_SCALE).relu_()
        for layer in self.trunk:
            state = _apply(layer, state).relu_()
        context, any_request, others, values = _apply(self.head, state).split(self._outputs)
        in_context = (slots + context.unsqueeze(1)).relu_().view(width, -1)
        scores = [_apply(self.score_slot, in_context).view(self.score_slot.out_features * self._slots, -1), others]
        if self._requests:
            each_request = self.score_request @ by_request.reshape(self.score_request.shape[1], -1)
            scores.append(each_request.view(self._requests, -1) + any_request)
        return torch.cat(scores).index_select(0, self._order), values


def _apply(layer: nn.Module, columns: Tensor) -> Tensor:
    return torch.addmm(layer.bias.unsqueeze(1), layer.weight, columns)  # type: ignore[arg-type, operator]


class _Layout:
    """Where the network finds its inputs in an observation, and where its scores go among the actions."""

    def __init__(self, observations: Sequence[str], actions: Sequence[str], slots: list[str]) -> None:
        self.slots = slots
        self.general_columns: list[int] = []
        columns: dict[tuple[str, str], dict[str, int]] = {}  # by feature, such as ("belief", "top"), and slot
        for column, name in enumerate(observations):
            if (found := SLOT_FEATURE.fullmatch(name)) and found[2] != NAME_SLOT:
                columns.setdefault((found[1], found[3]), {})[found[2]] = column
            else:
                self.general_columns.append(column)
        focus = [at for at, column in enumerate(self.general_columns) if observations[column].startswith("focus.")]
        self.focus = slice(focus[0], focus[-1] + 1) if focus else slice(0, 0)  # among the general columns
        self.slot_features = [feature for feature in columns if feature[1] != "requested"]
        self.slot_columns = [columns[feature][slot] for feature in self.slot_features for slot in slots]

        # Requests, and what the system said of slots that are no constraints, are added up over the slots.
        groups = dict.fromkeys(group for group, _ in columns)
        requested = [(group, "requested") for group in groups if group.startswith("nbest")]
        requested += [("belief", "pending")] * ("belief" in groups)
        said = [("system", "asked"), ("system", "stated")]
        sums = [list(columns.get(feature, {}).values()) for feature in requested]
        sums += [[column for slot, column in columns[feature].items() if slot not in slots] for feature in said]
        self.summed_columns = [column for part in sums for column in part]
        self.pooling = [[column in part for column in self.summed_columns] for part in sums]

        pairs = [found.groups() for name in actions if (found := SLOT_ACTION.fullmatch(name))]
        self.slot_kinds = list(dict.fromkeys(kind for kind, _ in pairs if kind != _REQUEST_ACTION))
        self.requests = [slot for kind, slot in pairs if kind == _REQUEST_ACTION]
        self.request_features = requested + said if self.requests else []
        self.request_columns = [columns[feature][slot] for feature in self.request_features for slot in self.requests]
        self.other_actions = [name for name in actions if not SLOT_ACTION.fullmatch(name)]
        scored = [f"{kind}({slot})" for kind in self.slot_kinds for slot in slots] + self.other_actions
        scored += [f"{_REQUEST_ACTION}({slot})" for slot in self.requests]
        self.order = [scored.index(name) for name in actions]
