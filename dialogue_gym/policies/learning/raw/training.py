"""Training `raw_ppo`: rounds of whole dialogues, first to imitate a teacher if there is one, and then for PPO."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from dialogue_gym.compiled.records import Bools, Floats, Ints
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.advantages import dialogue_advantages, normalised
from dialogue_gym.policies.learning.algorithms import Budget
from dialogue_gym.policies.learning.domains import each_domain
from dialogue_gym.policies.learning.models.shaping import Shaping, prepaid_rewards
from dialogue_gym.policies.learning.models.training import lean_torch
from dialogue_gym.policies.learning.objectives import descend, imitation_losses, ppo_losses
from dialogue_gym.policies.learning.raw.choosing import Choices
from dialogue_gym.policies.learning.raw.network import Memories, RawNetwork
from dialogue_gym.policies.learning.raw.policy import RawPolicy
from dialogue_gym.policies.learning.raw.policy import restore as restore
from dialogue_gym.policies.learning.raw.reading import Inputs
from dialogue_gym.policies.learning.rounds import Steps, round_batches, spend
from dialogue_gym.policies.learning.settings import TrainingSettings
from dialogue_gym.policies.learning.teachers import Teacher
from dialogue_gym.policies.policy import Policy

_FEWEST_ROUNDS, _MOST_DIALOGUES_PER_ROUND = 400, 512
_IMITATION_SHARE = 0.2  # of the budget
_MINIBATCHES = 8  # in a round. Each is used once, as new dialogues cost less than a second pass
_IMITATION_RATE, _RATE_AFTER_IMITATION, _RATE_FROM_SCRATCH = 6e-3, 1.5e-3, 4e-3
_ENTROPY_AFTER_IMITATION, _ENTROPY_FROM_SCRATCH, _SMOOTHING = 0.02, 0.08, 0.05
_REWARD_SCALE, _LAMBDA, _CLIP, _WORTH_WEIGHT = 0.04, 0.8, 0.2, 0.5
# As the setting of this name. `goal_shaping` would judge the tracker's search, which this policy does not use.
_PATIENCE_SHAPING = 15
_UNSHAPED_SHARE = 0.3  # from scratch, shaping would at first teach it to make no offer at all


class Turns(NamedTuple):
    """The turns of whole dialogues: all first turns, then all second turns, and so on."""

    inputs: Inputs
    choices: Choices  # the teacher's, where there is one
    is_open: Bools
    rows: Ints  # the dialogue that each belongs to
    log_ps: Floats
    advantages: Floats
    returns: Floats

    def parts(self, count: int) -> Iterator["Turns"]:
        """Minibatches of whole dialogues."""
        for part in range(min(count, self.rows.max() + 1)):
            chosen = self.rows % count == part
            choices = Choices(*(column[chosen] for column in self.choices))
            yield Turns(self.inputs.only(chosen), choices, *(column[chosen] for column in self[2:]))


def learn(options: dict[str, Any], seed: int, budget: Budget, teachers: Sequence[Teacher] = ()) -> RawPolicy:
    """`teachers` has one for each domain, or none. Imitation counts towards the budget."""
    domains, rng = each_domain(options), np.random.default_rng(seed)
    played = [teacher.options for teacher in teachers] or domains
    batches = round_batches(played, budget, _FEWEST_ROUNDS, _MOST_DIALOGUES_PER_ROUND, rng)
    trained = dict(vars(domains[0]))
    with lean_torch(), torch.random.fork_rng([]):
        torch.manual_seed(int(rng.integers(2**63)))
        policy = RawPolicy(RawNetwork(), trained)
        learner = _Learner(policy, batches, rng, [teacher.policy for teacher in teachers])
        spend(budget, batches, learner.learn_round, lambda: RawPolicy(deepcopy(policy.network), trained))
    return policy


class _Learner:
    def __init__(
        self, policy: RawPolicy, batches: Sequence[Dialogues], rng: np.random.Generator, teachers: Sequence[Policy]
    ) -> None:
        self.policy, self._batches, self._rng, self._teachers = policy, batches, rng, teachers
        self._optimiser = torch.optim.Adam(policy.network.parameters(), betas=(0.9, 0.99), eps=1e-5, fused=True)
        self._turn_to(0, 0)

    def _turn_to(self, number: int, done: float) -> None:
        """Take up the batch and the teacher of one domain. The caller's own reward is learnt as it is."""
        self._batch, self._teacher = self._batches[number], self._teachers[number] if self._teachers else None
        is_shaped = not callable(self._batch.options.reward) and (self._teacher or done > _UNSHAPED_SHARE)
        settings = TrainingSettings.model_construct(gamma=1, patience_shaping=_PATIENCE_SHAPING if is_shaped else 0)
        self._shaping = Shaping(self._batch, settings)

    def learn_round(self, number: int, done: float, count: int, most_steps: float) -> tuple[int, bool]:
        """One `Round`."""
        self._turn_to(number, done)
        imitation = _IMITATION_SHARE if self._teacher else 0.0
        imitating = done < imitation
        # The learner soon takes over, so that the teacher shows the way out of the learner's own mistakes.
        turns, taken = self._play(count, most_steps, 1 - 3 * done / imitation if imitating else None)
        if turns is None:
            return taken, False
        if imitating:
            for part in turns.parts(_MINIBATCHES):
                losses = imitation_losses(*self._judged(part, all_wanted=True), _SMOOTHING)
                self._descend(losses, _IMITATION_RATE * (1 - 0.8 * done / imitation))
        else:
            left = (1 - done) / (1 - imitation)
            rate = _RATE_AFTER_IMITATION if self._teacher else _RATE_FROM_SCRATCH
            entropy = _ENTROPY_AFTER_IMITATION if self._teacher else _ENTROPY_FROM_SCRATCH
            for part in turns.parts(_MINIBATCHES):
                self._descend(self._ppo_losses(part, entropy * (0.1 + 0.9 * left)), rate * left)
        return taken, True

    def _play(self, count: int, most_steps: float, teachers_share: float | None) -> tuple[Turns | None, int]:
        """Unless `teachers_share` is None, the teacher says what it would do in each turn, and takes that share."""
        batch, policy, system = self._batch, self.policy, self._batch.system
        teacher = None if teachers_share is None else self._teacher
        steps = Steps(batch, count, most_steps)
        for player in filter(None, (policy, teacher)):
            player.start(system, batch.seeds.dialogue)
        actions = np.zeros(system.action_shape, np.int64)
        inputs, choices, columns = [], [], []
        for rows in steps:
            seen, is_open, scores, chosen, actions[rows] = policy.decide(system, rows, self._rng)
            if teacher and teachers_share is not None:
                shown, obeyed = teacher.act(system), rows[self._rng.random(len(rows)) < teachers_share]
                chosen, actions[obeyed] = policy.chooser.choices_of(shown[rows], seen), shown[obeyed]
            log_ps = policy.chooser.likelihood(scores, seen, is_open, chosen)[0]
            self._shaping.before()
            batch.turn(actions)
            rewards = (prepaid_rewards(batch) + self._shaping.after())[rows] * _REWARD_SCALE
            inputs.append(seen)
            choices.append(chosen)
            columns.append((is_open, rows, log_ps.numpy(), scores.worth.numpy(), rewards.astype(np.float32)))
        if not steps.finished:
            return None, steps.taken
        *kept, worths, rewards = map(np.concatenate, zip(*columns, strict=True))
        advantages = dialogue_advantages([rows for _, rows, *_ in columns], rewards, worths, decay=_LAMBDA)
        joined, all_choices = Inputs.joined(inputs), Choices(*map(np.concatenate, zip(*choices, strict=True)))
        return Turns(joined, all_choices, *kept, normalised(advantages), advantages + worths), steps.taken  # type: ignore[call-arg]

    def _judged(self, turns: Turns, all_wanted: bool) -> tuple[Tensor, Tensor, Tensor]:
        """For each turn: the loss of the expected return, the log probability of its choices, and the entropy."""
        policy = self.policy
        scores = policy.network(turns.inputs, policy.descriptions, Memories())[0]
        log_ps, entropies = policy.chooser.likelihood(scores, turns.inputs, turns.is_open, turns.choices, all_wanted)
        return _WORTH_WEIGHT * (scores.worth - torch.from_numpy(turns.returns)).square(), log_ps, entropies

    def _ppo_losses(self, turns: Turns, entropy_weight: float) -> Tensor:
        errors, log_ps, entropies = self._judged(turns, all_wanted=False)
        advantages, earlier = map(torch.from_numpy, (turns.advantages, turns.log_ps))
        return ppo_losses(errors, advantages, log_ps - earlier, entropy_weight * entropies, _CLIP)

    def _descend(self, losses: Tensor, rate: float) -> None:
        if not (loss := losses.mean()).isfinite():
            raise InputError("training diverged; try another seed, or a smaller reward if it is your own")
        descend(self._optimiser, [loss], rate, 0.5)
