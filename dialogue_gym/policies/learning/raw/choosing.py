"""From the network's scores to full actions, and back.

The network chooses a move, which is a kind and perhaps a slot. It names a value only by pointing at a place, whose code
is then copied into the action.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from dialogue_gym.acts.coded import NAME, NO_SLOT
from dialogue_gym.compiled.records import Bools, Ints
from dialogue_gym.policies.learning.objectives import LEAST_LOG_P
from dialogue_gym.policies.learning.raw.network import FORBIDDEN, Scores
from dialogue_gym.policies.learning.raw.reading import PLACES, Inputs
from dialogue_gym.system import acting
from dialogue_gym.system.acting import COMMON_KINDS, task_kinds
from dialogue_gym.system.full import FIRST_WANTED, KIND, SECOND, SLOT, VALUE
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.summary import SummaryActions

_NO_VALUE = PLACES  # the choice after the last place


class Choices(NamedTuple):
    """What was chosen in some turns. The parts that a move does not need are chosen too, and not used."""

    moves: Ints
    wanted: Ints  # by constraint: the place of the value to search with, or `_NO_VALUE`
    implied: Ints  # the slot to confirm in passing
    answered: Bools  # by slot: whether to give it


class Chooser:
    """The moves of one domain. They are numbered as its summary actions are."""

    def __init__(self, system: SystemSide) -> None:
        domain, moves = system.domain, SummaryActions(system.domain, system.db)
        self._kinds, self._slots, self._numbers = moves.table["kind"].copy(), moves.table["slot"].copy(), moves.numbers
        self._task_kinds = np.array(task_kinds(domain.traits))
        self._kind_codes = np.searchsorted(self._task_kinds, self._kinds)
        self._constraints = np.flatnonzero([slot.constraint for slot in domain.slots])
        self._columns = torch.from_numpy((self._slots - NO_SLOT) * COMMON_KINDS + self._kinds)

    def open_moves(self, inputs: Inputs, masks: Bools) -> Bools:
        """Those whose kind the environment's mask allows, and for which enough has been heard."""
        counts, kinds, slots = np.count_nonzero(inputs.codes, 2), self._kinds, self._slots
        own = counts[:, slots]
        needed = np.select([kinds == acting.SELECT, (kinds == acting.CONFIRM) | (kinds == acting.MIXED)], [2, 1])
        can_imply = counts.sum(1, keepdims=True) > own
        is_open = masks[:, self._kind_codes] & (own >= needed) & (can_imply | ~_among(acting.IMPLYING, kinds))
        is_open &= (kinds != acting.ANSWER) | inputs.requested.any(1, keepdims=True)
        return is_open & ((kinds != acting.CONFIRM_REQUEST) | inputs.requested[:, slots])

    def choose(self, scores: Scores, inputs: Inputs, is_open: Bools, rng: np.random.Generator | None) -> Choices:
        """The best choices, or with `rng` a sample."""

        def pick(logits: Tensor) -> Ints:
            noise = 0 if rng is None else -np.log(rng.standard_exponential(logits.shape, np.float32) + 1e-20)
            return (logits.numpy() + noise).argmax(-1)

        moves = pick(self._move_logits(scores, is_open))
        answered = scores.answered.numpy() > (0 if rng is None else rng.logistic(size=scores.answered.shape))
        implied = pick(self._implied_logits(scores, inputs, moves))
        return Choices(moves, pick(self._wanted_logits(scores)), implied, answered & inputs.requested)

    def likelihood(
        self, scores: Scores, inputs: Inputs, is_open: Bools, choices: Choices, all_wanted: bool = False
    ) -> tuple[Tensor, Tensor]:
        """For each turn, the log probability of the parts that its move uses, and the entropy of the move.

        With `all_wanted`, the values to search with count under every move. A choice that was not open adds nothing.
        """
        kinds = self._kinds[choices.moves]
        moves = self._move_logits(scores, is_open).log_softmax(1).clamp(min=LEAST_LOG_P)
        # Only slots with a value leave anything to choose, and they are few.
        rows, columns = np.nonzero(
            inputs.codes[:, self._constraints, 0] * (all_wanted | _among(acting.LOOKING_UP, kinds))[:, None]
        )
        wanted = self._wanted_logits(scores, rows, self._constraints[columns]).log_softmax(1)
        implied = self._implied_logits(scores, inputs, choices.moves).log_softmax(1)
        answered = logsigmoid(scores.answered * torch.from_numpy(np.where(choices.answered, 1, -1).astype(np.float32)))
        total = _taken(moves, choices.moves).index_add(
            0, torch.from_numpy(rows), _taken(wanted, choices.wanted[rows, columns])
        )
        total = total + _taken(implied, choices.implied) * torch.from_numpy(_among(acting.IMPLYING, kinds))
        total = total + (answered * torch.from_numpy(inputs.requested & (kinds == acting.ANSWER)[:, None])).sum(1)
        return total, -(moves.exp() * moves).sum(1)

    def actions(self, scores: Scores, inputs: Inputs, choices: Choices) -> Ints:
        """Full actions. A question takes its slot's best values, and an answer the two best of the slots chosen."""
        rows, kinds, slots = np.arange(len(choices.moves)), self._kinds[choices.moves], self._slots[choices.moves]
        actions = np.zeros((len(rows), FIRST_WANTED + len(self._constraints)), np.int64)
        places = np.pad(inputs.codes[:, self._constraints], ((0, 0), (0, 0), (0, 1)))
        actions[:, FIRST_WANTED:] = np.take_along_axis(places, choices.wanted[:, :, None], 2)[:, :, 0]

        def ranked(slots: Ints) -> Ints:
            return np.take_along_axis(inputs.codes[rows, slots], (-scores.values.numpy()[rows, slots]).argsort(1), 1)

        slots, implies, own = np.maximum(slots, NAME), _among(acting.IMPLYING, kinds), ranked(np.maximum(slots, NAME))
        actions[:, KIND] = self._kind_codes[choices.moves]
        actions[:, SLOT] = np.where(implies, choices.implied, slots)
        actions[:, VALUE] = np.where(implies, ranked(choices.implied)[:, 0], own[:, 0])
        actions[:, SECOND] = np.where(implies, slots, own[:, 1] * (kinds == acting.SELECT))
        mixed = kinds == acting.MIXED
        actions[mixed, FIRST_WANTED + np.searchsorted(self._constraints, slots[mixed])] = own[mixed, 0]

        answers = np.flatnonzero(kinds == acting.ANSWER)
        merits = np.where(inputs.requested, scores.answered.numpy() - FORBIDDEN * choices.answered, FORBIDDEN)[answers]
        first, second = (-merits).argsort(1)[:, :2].T
        actions[answers, SLOT], actions[answers, SECOND] = first, second * choices.answered[answers, second]
        return actions

    def choices_of(self, actions: Ints, inputs: Inputs) -> Choices:
        """The choices that come nearest to another policy's full actions."""
        rows, kinds = np.arange(len(actions)), self._task_kinds[actions[:, KIND]]
        first, second = actions[:, SLOT], actions[:, SECOND] % inputs.codes.shape[1]
        moves = self._numbers[kinds, np.where(_among(acting.IMPLYING, kinds), second, first)]
        moves = np.where(moves < 0, self._numbers[acting.REQMORE, NAME], moves)  # as the environment reads them
        wanted = actions[:, FIRST_WANTED:, None]
        matches = (inputs.codes[:, self._constraints] == wanted) & (wanted > 0)
        answered = np.zeros_like(inputs.requested)
        answered[rows, first] = answered[rows, second] = True
        return Choices(moves, np.where(matches.any(2), matches.argmax(2), _NO_VALUE), first, answered)

    def _move_logits(self, scores: Scores, is_open: Bools) -> Tensor:
        logits = torch.cat([scores.kinds, scores.slot_kinds.flatten(1)], 1).index_select(1, self._columns)
        return logits.masked_fill(torch.from_numpy(~is_open), FORBIDDEN)

    def _wanted_logits(self, scores: Scores, rows: Ints | slice = slice(None), slots: Ints | None = None) -> Tensor:
        at = rows, self._constraints if slots is None else slots
        return torch.cat([scores.values[at], scores.no_value[at].unsqueeze(-1)], -1)

    def _implied_logits(self, scores: Scores, inputs: Inputs, moves: Ints) -> Tensor:
        is_asked = np.arange(inputs.codes.shape[1]) == self._slots[moves, None]
        return scores.implied.masked_fill(torch.from_numpy((inputs.codes[:, :, 0] == 0) | is_asked), FORBIDDEN)


def _among(kind_set: int, kinds: Ints) -> Bools:
    return (kind_set >> kinds & 1).astype(np.bool_)


def _taken(log_ps: Tensor, choices: Ints) -> Tensor:
    taken = log_ps.gather(1, torch.from_numpy(choices).unsqueeze(1))[:, 0]
    return taken * (taken > LEAST_LOG_P)
