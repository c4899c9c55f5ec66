"""Playing a great many three-rule policies on the same dialogues, and racing them.

Policies that have acted alike so far share one simulated dialogue, which is copied where they part. A turn therefore
costs one simulation for each distinct history, and only a comparison or two for each policy.
"""

import numpy as np

from dialogue_gym.compiled.jit import SKIP, TALK, kernel, stage
from dialogue_gym.compiled.records import Float32, Int16, Int32, Record, allocate
from dialogue_gym.envs.dialogues import Dialogues


# `then` if `first` holds, else `or_then` if `second` holds, else `otherwise`. The conditions index a `Condition` array.
class Policy(Record):
    first: Int16
    then: Int16
    second: Int16
    or_then: Int16
    otherwise: Int16


class Condition(Record):
    column: Int32
    threshold: Float32
    above: bool


# The policies `order[start:end]` have shared a history, saved at `saved`, and now all take `action`.
class _Branch(Record):
    start: int
    end: int
    saved: int
    action: int


_ROWS = 256
_MOST_PLAYS = 2**22  # pairs of policy and dialogue that are under way at once


class Arena:
    """Plays policies under one set of options. `turns` counts those simulated."""

    def __init__(self, options, conditions):
        self._batch = batch = Dialogues(options, _ROWS)
        self._conditions, self.turns = conditions, 0
        self._state = [array.reshape(_ROWS, -1).view(np.uint8) for array in batch.state]
        # The deepest branches are taken first, so no more than one batch waits at each depth.
        room, actions = _ROWS * (batch.domain.max_turns + 1), batch.system.actions.mask_size
        self._saved = [np.empty((room, view.shape[1]), np.uint8) for view in self._state]
        self._waiting, self._counts = allocate(_Branch, room * actions), np.zeros(actions, np.int64)
        self._observations, self._masks = batch.system.observation.empty(_ROWS), np.zeros((_ROWS, actions), np.bool_)

    def total_scores(self, policies, seed, first, count):
        """Each policy's sum of scores over dialogues `first` to `first + count` of `dg.evaluate` with this seed."""
        totals, at_once = np.zeros(len(policies), np.float32), int(np.clip(_MOST_PLAYS // len(policies), 1, _ROWS))
        for done in range(0, count, at_once):
            self._play(policies, seed, first + done, min(at_once, count - done), totals)
        return totals

    def race(self, policies, seed, dialogues, finalists):
        """Successive halving: keep the best third and double the dialogues, until only the finalists are left."""
        totals, played = np.zeros(len(policies), np.float32), 0
        while len(policies) > finalists:
            totals += self.total_scores(policies, seed, played, dialogues - played)
            best = np.sort(np.argsort(-totals, kind="stable")[: max(finalists, len(policies) // 3)])
            policies, totals, played, dialogues = policies[best], totals[best], dialogues, 2 * dialogues
        return policies

    def _play(self, policies, seed, first, count, totals):
        batch, waiting, actions = self._batch, self._waiting, np.zeros(_ROWS, np.int64)
        order = np.tile(np.arange(len(policies), dtype=np.int32), count)
        scratch = np.empty(len(policies), np.int32), np.empty(len(policies), np.int16), self._counts
        branches, height = allocate(_Branch, count), 0
        branches["start"] = np.arange(count) * len(policies)
        branches["end"] = branches["start"] + len(policies)
        batch.seeds.evaluate(seed, first)
        batch.start(np.arange(_ROWS) < count)
        while len(branches):
            rows, free = len(branches), int(waiting["saved"][height - 1]) + 1 if height else 0
            for view, saved in zip(self._state, self._saved, strict=True):
                saved[free : free + rows] = view[:rows]
            seen = batch.system.observe(self._observations), batch.system.masks(self._masks), batch.results
            height = _fork(policies, self._conditions, seen, branches, order, scratch, waiting, height, free, totals)
            rows = min(height, _ROWS)
            branches, height = waiting[height - rows : height].copy(), height - rows
            sources = branches["saved"].copy()
            for view, saved in zip(self._state, self._saved, strict=True):
                saved.take(sources, 0, view[:rows], "clip")  # the default mode copies twice
            actions[:rows], batch.phase[:rows], batch.phase[rows:] = branches["action"], TALK, SKIP
            batch.turn(actions)
            self.turns += rows


@stage
def _fork(policies, conditions, seen, branches, order, scratch, waiting, height, free, totals):
    """Pay the policies of each dialogue that has ended. Sort the others by their next action, and stack each group."""
    (observations, masks, results), (moved, chosen, counts) = seen, scratch
    for row in range(len(branches)):
        start, members = branches[row].start, order[branches[row].start : branches[row].end]
        if results[row].done:
            for member in members:
                totals[member] += results[row].score
            continue
        for action in range(len(counts)):
            counts[action] = 0
        for at in range(len(members)):
            moved[at] = members[at]
            chosen[at] = _choice(policies[members[at]], conditions, observations[row], masks[row])
            counts[chosen[at]] += 1
        placed = 0
        for action in range(len(counts)):
            size, counts[action] = counts[action], placed
            if size:
                branch = waiting[height]
                branch.start, branch.end = start + placed, start + placed + size
                branch.saved, branch.action = free + row, action
                height, placed = height + 1, placed + size
        for at in range(len(members)):
            members[counts[chosen[at]]] = moved[at]
            counts[chosen[at]] += 1
    return height


@kernel
def _choice(policy, conditions, observation, mask):
    if _holds(conditions[policy.first], observation, mask):
        return policy.then
    return policy.or_then if _holds(conditions[policy.second], observation, mask) else policy.otherwise


@kernel
def _holds(condition, observation, mask):
    if condition.column >= len(observation):
        return mask[condition.column - len(observation)] == condition.above
    return (observation[condition.column] > condition.threshold) == condition.above
