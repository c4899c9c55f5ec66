"""The n-best form: draw the top hypothesis, then the list's length and the truth's rank, then the rest."""

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct, copy_items, same_items
from dialogue_gym.channel.forms.edits import contains, draw_score, edit, force_change, remove, sort_items
from dialogue_gym.channel.forms.tables import (
    INCOMPLETE,
    LOTS,
    MISHEARD,
    NOWHERE,
    RIGHT,
    WHOLE,
    EditTable,
    ErrorTables,
    Shape,
    ValueOdds,
    build_tables,
)
from dialogue_gym.channel.model import NBestModel
from dialogue_gym.channel.turns import Noise, Rates, begin_turn
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.compiled.rng import below, uniform
from dialogue_gym.domains.domain import Domain

_MAX_EDITS = 24


class ListRecogniser:
    """The n-best form in one domain."""

    state: tuple[np.ndarray, ...] = ()

    def __init__(self, model: NBestModel, domain: Domain) -> None:
        self.own_rate, self._model, self._domain = model.error_rate, model, domain

    def hearer(
        self,
        phase: Ints,
        noise: Array[Noise],
        rates: Array[Rates],
        seeds: Ints,
        system_acts: Array[SystemAct],
        user_acts: Array[UserAct],
        nbest: Grid[UserAct],
    ) -> Step:
        """Fill `nbest`. What the system said plays no part."""
        return bind(draw_lists, build_tables(self._model, self._domain), phase, noise, rates, seeds, user_acts, nbest)


@stage
def draw_lists(
    model: Array[ErrorTables],
    phase: Ints,
    noise: Array[Noise],
    rates: Array[Rates],
    seeds: Ints,
    user_acts: Array[UserAct],
    nbest: Grid[UserAct],
) -> None:
    """Draw each row's list. Every act is as likely to be misheard as any other."""
    tables = model[0]
    for row in range(len(phase)):
        if phase[row] != SKIP:
            begin_turn(tables.rng, noise[row], rates[row], phase[row], seeds[row])
            sort_items(user_acts[row], tables.truth)
            clear_from(nbest[row], _draw_list(tables, noise[row].error_rate, nbest[row]))


@kernel
def _draw_list(tables: ErrorTables, error_rate: float, hypotheses: Array[UserAct]) -> int:
    """Fill in the hypotheses, and return how many there are."""
    rng, truth, top = tables.rng, tables.truth, hypotheses[0]
    copy_items(truth, top)
    if error_rate == 0:
        top.score = 1.0
        return 1
    outcome = RIGHT
    if uniform(rng) < error_rate:
        if not _confuse(tables, tables.errors, None, hypotheses, 0):
            force_change(top)
        outcome = wrong_outcome(truth, top)
    return draw_rest(tables, None, outcome, tables.shapes[outcome * LOTS + below(rng, LOTS)], hypotheses)


@kernel
def wrong_outcome(truth: UserAct, top: UserAct) -> int:
    """MISHEARD if a wrong top hypothesis has an item that was not said, and otherwise INCOMPLETE."""
    outcome = INCOMPLETE
    for index in range(top.count):
        outcome = outcome if contains(truth, top.items[index]) else MISHEARD
    return outcome


@kernel
def clear_from(hypotheses: Array[UserAct], length: int) -> None:
    """End the list after `length` hypotheses."""
    for rank in range(length, len(hypotheses)):
        hypotheses[rank].count, hypotheses[rank].score = 0, 0.0


@kernel
def draw_rest(
    tables: ErrorTables, values: Array[ValueOdds] | None, outcome: int, shape: Shape, hypotheses: Array[UserAct]
) -> int:
    """Score the top hypothesis, fill in the lower ones, and return how many there are in all."""
    rng, truth, top = tables.rng, tables.truth, hypotheses[0]
    length, truth_rank = int(shape.length), int(shape.truth_rank)
    # One unit is held back for each hypothesis to come, so that none scores zero.
    left = WHOLE - length
    units = int(left * draw_score(rng, tables.top_score[outcome, int(truth_rank == NOWHERE), length - 1]))
    top.score = (units + 1) / WHOLE
    length_kept = min(length, len(hypotheses))
    for rank in range(1, length_kept):
        # Lower hypotheses stem from the top one. If they stemmed from the truth, it would show as their centre.
        copy_items(truth if rank == truth_rank else top, hypotheses[rank])
        if rank != truth_rank and not _confuse(tables, tables.alternatives, values, hypotheses, rank):
            while hypotheses[rank].count:
                remove(hypotheses[rank], 0)
            return rank
        left -= units
        units = min(units, int(left * draw_score(rng, tables.share[int(rank == truth_rank), length - 1 - rank])))
        hypotheses[rank].score = (units + 1) / WHOLE
    return length_kept


@kernel
def _confuse(
    tables: ErrorTables, confusions: EditTable, values: Array[ValueOdds] | None, hypotheses: Array[UserAct], rank: int
) -> bool:
    """Edit a hypothesis until it is neither the truth nor one above it, and return whether that came about."""
    act, new = hypotheses[rank], False
    for _ in range(_MAX_EDITS):
        edit(tables, confusions, values, act, below(tables.rng, act.count))
        new = not same_items(act, tables.truth)
        for above in range(rank):
            new = new and not same_items(act, hypotheses[above])
        if new and uniform(tables.rng) >= confusions.more:
            break
    return new
