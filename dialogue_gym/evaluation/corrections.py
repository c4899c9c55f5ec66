"""Confirmations and corrected errors: the measures of Griol et al. (2008), Table 9."""

from typing import cast

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import SystemAct
from dialogue_gym.acts.kinds import Count, Hash, SlotSet
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import SKIP, TALK, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints, Record, allocate
from dialogue_gym.compiled.rng import scramble
from dialogue_gym.domains.sets.coded import NO_LANE, WHICH_LANE
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.evaluation.manners import Manners, note_lull
from dialogue_gym.system.observations.register import ABSENT, level
from dialogue_gym.system.routing.side import RoutedSystem
from dialogue_gym.system.routing.stages import Router
from dialogue_gym.system.state import SlotState, SystemState
from dialogue_gym.tasks.journeys.state import Journey
from dialogue_gym.tasks.state import Mind, Verdict

HABITS = ("confirmations", "corrected", "uncorrected", "lulls", "switches", "repeats")


class _Tally(Record):
    confirmations: Count
    corrected: Count
    uncorrected: Count
    wrong: SlotSet
    last_act: Hash  # with several domains, as no one lane hears them all
    manners: Manners


class Corrections:
    """Counts them, and `manners`, in the dialogues of `play`, as its `watch`.

    An error begins when a misheard value becomes the system's top value for a slot. It is corrected when the right
    value takes over or the wrong one leaves the register, and uncorrected if the dialogue ends before that.
    """

    def __init__(self) -> None:
        self._tallies = allocate(_Tally, 0, 0)  # by row and domain

    def __call__(self, batch: Dialogues, actions: np.ndarray | None = None) -> None:
        self._count(batch, batch.phase)

    def finish(self, batch: Dialogues) -> dict[str, Ints]:
        """Take in the last turn of every dialogue, and return the counts by name and row."""
        self._count(batch, np.full_like(batch.phase, TALK))
        own, manners = self._tallies, self._tallies["manners"]
        return {name: (own if name in _Tally.field_names else manners)[name].sum(1) for name in HABITS}

    def _count(self, batch: Dialogues, phase: Ints) -> None:
        if not len(self._tallies):
            self._tallies = allocate(_Tally, batch.size, len(batch.routed.lanes) if batch.routed else 1)
        if not (users := batch.routed):
            return _count(phase, batch.users.minds, batch.system.systems, batch.system.slots, self._tallies)
        system = cast(RoutedSystem, batch.system)
        whole = users.journeys, users.verdicts, system.routers, users.topics, users.system_acts
        lanes = users.of_lanes("minds"), system.of_lanes("systems"), system.of_lanes("slots")
        return _count_in_lanes(phase, *whole, *lanes, self._tallies)


@stage
def _count(
    phase: Ints, minds: Array[Mind], systems: Array[SystemState], slots: Grid[SlotState], tallies: Grid[_Tally]
) -> None:
    """Take in the latest exchange of each row that is not skipped."""
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, tally = systems[row], tallies[row, 0]
        if system.turn == 0:
            _clear(tally)
        note_lull(minds[row], tally.manners)
        tally.manners.repeats += minds[row].same_act
        tally.confirmations += has(system.said.types, coded.CONFIRM)
        _note_errors(minds[row], system, slots[row], tally)


@stage
def _count_in_lanes(
    phase: Ints,
    journeys: Array[Journey],
    verdicts: Array[Verdict],
    routers: Array[Router],
    topics: Ints,
    acts: Array[SystemAct],
    minds: tuple[Array[Mind], ...],
    systems: tuple[Array[SystemState], ...],
    slots: tuple[Grid[SlotState], ...],
    tallies: Grid[_Tally],
) -> None:
    """The same with several domains. Errors count in the domain in focus, once the user has a goal there."""
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        journey, focus, whole = journeys[row], routers[row].focus, tallies[row, 0]
        for lane in range(tallies.shape[1] if verdicts[row].turns == 0 else 0):
            _clear(tallies[row, lane])
        signature = scramble(coded.signature(acts[row]), topics[row] - WHICH_LANE)
        whole.manners.repeats += signature == whole.last_act
        whole.last_act = signature
        if journey.listener != NO_LANE:
            note_lull(minds[journey.listener][row], tallies[row, journey.listener].manners)
        for index in range(acts[row].count):
            if acts[row].items[index].type == coded.CONFIRM:
                whole.confirmations += 1
                break
        if has(journey.opened, focus):
            _note_errors(minds[focus][row], systems[focus][row], slots[focus][row], tallies[row, focus])


@kernel
def _clear(tally: _Tally) -> None:
    manners = tally.manners
    tally.confirmations = tally.corrected = tally.uncorrected = tally.wrong = 0
    tally.last_act = Hash(0)
    manners.lull, manners.lulls, manners.switches, manners.repeats = False, 0, 0, 0


@kernel
def _note_errors(mind: Mind, system: SystemState, slots: Array[SlotState], tally: _Tally) -> None:
    rest = system.informed | tally.wrong
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        state = slots[slot]
        top = state.belief.value[0]
        wrong = top != mind.goal.wanted.value[slot] and level(state.score) != ABSENT
        if has(tally.wrong, slot):
            if not wrong:
                tally.wrong ^= bit(slot)
                tally.corrected += 1
                tally.uncorrected -= 1
        elif wrong and top == state.heard:
            tally.wrong |= bit(slot)
            tally.uncorrected += 1
