"""Finding the runs of the simulator that produce a given reply.

Sampling many runs and keeping those that match finds the likely ones. Few runs lead to any one reply, so they are
listed instead: the simulator is run again and again with its choices steered, and a branch is left once it says
something that the reply does not.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dialogue_gym.compiled.bits import bit, lowest
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Bools, Floats, Int16, Int32, Ints, Record, allocate
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.state import CodedReply, Mind
from dialogue_gym.users.agenda.behaviour import Agenda, decide, plan
from dialogue_gym.users.agenda.chooser import Chooser
from dialogue_gym.users.agenda.points import POINTS

_MAX_RUNS = 20_000  # per turn; only a reply with very many slots reaches it


class PathChoice(Record):
    path: Int32
    point: Int16
    option: Int16
    allowed: int


class _Progress(Record):
    paths: int
    choices: int


@dataclass(frozen=True)
class Paths:
    """Path p leads to the reply of turn `turn[p]`, and holds `uses[p, c]` choices of kind c.

    A kind of choice is a decision point, the option taken and the set of options that were allowed.
    """

    turns: int
    turn: Ints
    uses: Any  # a sparse matrix
    point: Ints
    option: Ints
    allowed: Bools  # (kinds, MAX_SLOTS) of bool

    def totals(self, weights: Floats) -> Floats:
        """For each kind of choice, the weight of all the options that were allowed."""
        return (weights[self.point] * self.allowed).sum(1)

    def probabilities(self, weights: Floats) -> Floats:
        """The chance of each path under these weights of the decision points."""
        totals = self.totals(weights)
        forced = self.allowed.argmax(1) == self.option  # as in `weighted_member`, where all weights are zero
        chances = np.where(totals > 0, weights[self.point, self.option] / np.maximum(totals, 1e-300), forced)
        logs = self.uses @ np.log(np.maximum(chances, 1e-300))
        return np.where(logs > -600, np.exp(logs), 0)

    def by_turn(self, values: np.ndarray) -> np.ndarray:
        """Add up a number for each path into one for each turn."""
        return np.bincount(self.turn, values, self.turns)

    def among(self, turns: Bools, places: Ints) -> "Paths":
        """Only those to the chosen turns, and with slot n as option `places[n]` wherever a slot is chosen."""
        of_slots = np.array([point.options is None for point in POINTS])[self.point]
        option, allowed, kept = self.option.copy(), self.allowed & ~of_slots[:, None], turns[self.turn]
        option[of_slots] = places[option[of_slots]]
        allowed[np.ix_(of_slots, places)] = self.allowed[of_slots, : len(places)]
        turn = (np.cumsum(turns) - 1)[self.turn[kept]]
        return replace(self, turns=int(turns.sum()), turn=turn, uses=self.uses[kept], option=option, allowed=allowed)


def find_paths(chooser: Chooser, minds: Array[Mind], replies: Array[CodedReply], match_changes: bool) -> Paths:
    """List the ways to each turn's reply. With `match_changes`, they must also change the same slots."""
    from scipy import sparse  # slow to import, and stepping does not need it

    capacity = 32 * len(minds) + 1
    while True:
        turn, choices, progress = np.empty(capacity, np.int64), allocate(PathChoice, capacity), allocate(_Progress, 1)
        _explore(chooser, allocate(Agenda, 1), minds, replies, match_changes, turn, choices, progress)
        if (needed := max(progress.item())) <= capacity:
            break
        capacity = needed
    choices, turn = choices[: progress["choices"][0]], turn[: progress["paths"][0]].copy()
    sets, which_set = np.unique(choices["allowed"], return_inverse=True)
    options = chooser["weight"].size
    kinds, kind = np.unique(
        which_set * options + choices["point"].astype(int) * MAX_SLOTS + choices["option"], return_inverse=True
    )
    uses = sparse.csr_array((np.ones(len(kind)), (choices["path"], kind)), (len(turn), len(kinds)))
    allowed = sets[kinds // options, None] >> np.arange(MAX_SLOTS) & 1 == 1
    point, option = np.divmod(kinds % options, MAX_SLOTS)
    return Paths(len(minds), turn, uses, point, option, allowed)


@stage
def _explore(
    chooser: Chooser,
    agendas: Array[Agenda],
    minds: Array[Mind],
    replies: Array[CodedReply],
    match_changes: bool,
    turns: Ints,
    choices: Array[PathChoice],
    progress: Array[_Progress],
) -> None:
    """Count everything, but write only what there is room for."""
    agenda, found, reply = agendas[0], progress[0], chooser.reply
    chooser.exploring = True
    for turn in range(len(minds)):
        mind, target = minds[turn], replies[turn]
        plan(agenda, mind)
        chooser.forced = 0
        for _ in range(_MAX_RUNS):
            decide(chooser, agenda, mind)
            slots_match = (
                reply.inform == target.inform and reply.request == target.request and reply.deny == target.deny
            )
            if slots_match and reply.types == target.types and reply.confirm == target.confirm:  # noqa: SIM102
                if reply.change == target.change or not match_changes:
                    _keep(chooser, turn, found, turns, choices)
            if not _steer(chooser, target, slots_match):
                break
    chooser.exploring = False


@kernel
def _keep(chooser: Chooser, turn: int, found: _Progress, turns: Ints, choices: Array[PathChoice]) -> None:
    if found.paths < len(turns):
        turns[found.paths] = turn
    for index in range(chooser.steps):
        if found.choices < len(choices):
            step, choice = chooser.path[index], choices[found.choices]
            choice.path, choice.point, choice.option, choice.allowed = (
                found.paths,
                step.point,
                step.option,
                step.allowed,
            )
        found.choices += 1
    found.paths += 1


@kernel
def _steer(chooser: Chooser, target: CodedReply, slots_match: bool) -> bool:
    """Set up the next run: the deepest choice that can still lead to the target takes its next option."""
    # A marker cannot mend the slots.
    for index in range(chooser.steps - 1 - int(not slots_match and chooser.marked), -1, -1):
        step = chooser.path[index]
        untried = step.allowed & ~(bit(step.option) | bit(step.option) - 1)
        if untried and not (step.inform & ~target.inform or step.request & ~target.request):
            step.option, chooser.forced = lowest(untried), index + 1
            return True
    return False
