"""The per-attribute form: each item is misheard by itself and has its own confidence.

An item's confidence is the summed score of the hypotheses that hold it. So the top hypothesis has all the items and the
least confidence, and each step up in confidence adds a hypothesis with the items that reach it.
"""

from dialogue_gym.acts.coded import add, copy_items, same_items
from dialogue_gym.channel.edits import contains, draw_score, edit, force_change, position, sort_items
from dialogue_gym.channel.tables import WHOLE
from dialogue_gym.channel.turns import begin_turn
from dialogue_gym.compiled.jit import SKIP, Array, Record, kernel, stage
from dialogue_gym.compiled.rng import uniform


@stage
def draw_attributes(model: Array, streams: Array, phase: Array, seeds: Array, user_acts: Array, nbest: Array) -> None:
    tables = model[0]
    for row in range(len(phase)):
        if phase[row] != SKIP:
            begin_turn(tables.rng, streams, row, phase[row], seeds[row])
            sort_items(user_acts[row], tables.truth)
            top = nbest[row, 0]
            _mishear(tables, top)
            least = _score_items(tables, top)
            top.score = least / WHOLE
            for rank in range(1, nbest.shape[1]):
                _take_largest_step(tables, top, least, nbest[row, rank])


@kernel
def _mishear(tables: Record, heard: Record) -> None:
    truth, wrong = tables.truth, False
    copy_items(truth, heard)
    for index in range(max(truth.count, 1)):
        if uniform(tables.rng) < tables.item_error[truth.count]:
            item, wrong = truth.items[index], True
            edit(tables, tables.errors, heard, position(heard, item.type, item.slot, item.value))
    if wrong and same_items(heard, truth):
        force_change(heard)


@kernel
def _score_items(tables: Record, heard: Record) -> int:
    """Draw each item's confidence, note its step above the next lower one, and return the least."""
    least, scores = WHOLE, tables.item_score
    for index in range(max(heard.count, 1)):
        right = contains(tables.truth, heard.items[index]) if heard.count else not tables.truth.count
        confidence = draw_score(tables.rng, tables.confidence[int(right)]) if tables.error_rate else 1.0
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
def _take_largest_step(tables: Record, top: Record, least: int, hypothesis: Record) -> None:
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
