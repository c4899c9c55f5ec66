"""The per-attribute form: each item is misheard by itself and has its own confidence.

An item's confidence is the summed score of the hypotheses that hold it. So the top hypothesis has all the items and the
least confidence, and each step up in confidence adds a hypothesis with the items that reach it.
"""

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct, add, copy_items, same_items
from dialogue_gym.channel.forms.edits import contains, draw_score, edit, force_change, position, sort_items
from dialogue_gym.channel.forms.tables import WHOLE, ErrorTables, build_tables
from dialogue_gym.channel.model import AttributeModel
from dialogue_gym.channel.turns import Noise, Rates, begin_turn
from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.compiled.rng import uniform
from dialogue_gym.domains.domain import Domain


class AttributeRecogniser:
    """The per-attribute form in one domain."""

    state: tuple[np.ndarray, ...] = ()

    def __init__(self, model: AttributeModel, domain: Domain) -> None:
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
        return bind(
            draw_attributes, build_tables(self._model, self._domain), phase, noise, rates, seeds, user_acts, nbest
        )


@stage
def draw_attributes(
    model: Array[ErrorTables],
    phase: Ints,
    noise: Array[Noise],
    rates: Array[Rates],
    seeds: Ints,
    user_acts: Array[UserAct],
    nbest: Grid[UserAct],
) -> None:
    """Mishear and score each row's items one by one, and write their confidences as a list."""
    tables = model[0]
    for row in range(len(phase)):
        if phase[row] != SKIP:
            begin_turn(tables.rng, noise[row], rates[row], phase[row], seeds[row])
            sort_items(user_acts[row], tables.truth)
            top = nbest[row, 0]
            _mishear(tables, _item_error(noise[row], tables.truth.count), top)
            least = _score_items(tables, noise[row].error_rate > 0, top)
            top.score = least / WHOLE
            for rank in range(1, nbest.shape[1]):
                _take_largest_step(tables, top, least, nbest[row, rank])


@kernel
def _item_error(noise: Noise, count: int) -> float:
    """The model's own rate is the mean number of errors in a turn; the caller's is the chance of at least one."""
    if noise.own_rate or count <= 1:
        return noise.error_rate / max(count, 1)
    return 1 - (1 - noise.error_rate) ** (1 / count)


@kernel
def _mishear(tables: ErrorTables, item_error: float, heard: UserAct) -> None:
    truth, wrong = tables.truth, False
    copy_items(truth, heard)
    for index in range(max(truth.count, 1)):
        if uniform(tables.rng) < item_error:
            item, wrong = truth.items[index], True
            edit(tables, tables.errors, None, heard, position(heard, item.type, item.slot, item.value))
    if wrong and same_items(heard, truth):
        force_change(heard)


@kernel
def _score_items(tables: ErrorTables, noisy: bool, heard: UserAct) -> int:
    """Draw each item's confidence, note its step above the next lower one, and return the least."""
    least, scores = WHOLE, tables.item_score
    for index in range(max(heard.count, 1)):
        right = contains(tables.truth, heard.items[index]) if heard.count else not tables.truth.count
        confidence = draw_score(tables.rng, tables.confidence[int(right)]) if noisy else 1.0
        scores[index] = max(int(confidence * WHOLE), 1)
        least = min(least, scores[index])
    for index in range(heard.count):
        below = least
        for other in range(heard.count):
            if scores[other] < scores[index] or (scores[other] == scores[index] and other < index):
                below = max(below, scores[other])
        tables.item_step[index] = scores[index] - below
    return least


@kernel
def _take_largest_step(tables: ErrorTables, top: UserAct, least: int, hypothesis: UserAct) -> None:
    step, reaching = 0, 0
    for index in range(top.count):
        if tables.item_step[index] > step:
            step, reaching = tables.item_step[index], index
    tables.item_step[reaching] = 0
    hypothesis.count, hypothesis.score = 0, min(step, least) / WHOLE  # what was heard stays on top
    for index in range(top.count):
        if step and tables.item_score[index] >= tables.item_score[reaching]:
            item = top.items[index]
            add(hypothesis, item.type, item.slot, item.value)
