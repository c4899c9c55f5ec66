"""Confirmations and corrected errors: the measures of Griol et al. (2008), Table 9."""

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.kinds import Count, SlotSet
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import SKIP, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, Record, allocate
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.evaluation.manners import Manners, note_manners
from dialogue_gym.system.observations.register import ABSENT, level
from dialogue_gym.system.state import SlotState, SystemState
from dialogue_gym.tasks.state import Mind


class _Tally(Record):
    confirmations: Count
    corrected: Count
    uncorrected: Count
    wrong: SlotSet
    manners: Manners


class Corrections:
    """Counts them, and `manners`, in the dialogues of `play`, as its `watch`.

    An error begins when a misheard value becomes the system's top value for a slot. It is corrected when the right
    value takes over or the wrong one leaves the register, and uncorrected if the dialogue ends before that.
    """

    def __init__(self) -> None:
        self._tallies = allocate(_Tally, 0)

    def __call__(self, batch: Dialogues, actions: np.ndarray | None = None) -> None:
        self._count(batch, False)

    def finish(self, batch: Dialogues) -> Array[_Tally]:
        """Take in the last turn of every dialogue, and return the counts by row."""
        self._count(batch, True)
        return self._tallies

    def _count(self, batch: Dialogues, ended: bool) -> None:
        if not len(self._tallies):
            self._tallies = allocate(_Tally, batch.size)
        _count(ended, batch.phase, batch.users.minds, batch.system.systems, batch.system.slots, self._tallies)


@stage
def _count(
    ended: bool,
    phase: Ints,
    minds: Array[Mind],
    systems: Array[SystemState],
    slots: Grid[SlotState],
    tallies: Array[_Tally],
) -> None:
    """Take in the latest exchange of each row that goes on, or at the end of every row."""
    for row in range(len(phase)):
        if phase[row] == SKIP and not ended:
            continue
        system, tally = systems[row], tallies[row]
        if system.turn == 0:
            tally.confirmations = tally.corrected = tally.uncorrected = tally.wrong = 0
        note_manners(minds[row], tally.manners)
        tally.confirmations += has(system.said.types, coded.CONFIRM)
        rest = system.informed | tally.wrong
        while rest:
            slot = lowest(rest)
            rest ^= bit(slot)
            state = slots[row, slot]
            top = state.belief.value[0]
            wrong = top != minds[row].goal.wanted.value[slot] and level(state.score) != ABSENT
            if has(tally.wrong, slot):
                if not wrong:
                    tally.wrong ^= bit(slot)
                    tally.corrected += 1
                    tally.uncorrected -= 1
            elif wrong and top == state.heard:
                tally.wrong |= bit(slot)
                tally.uncorrected += 1
