"""The MLP user's second network, whose two outputs are the chances to notice a flaw and to leave early."""

from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from dialogue_gym.acts.kinds import Index, Names
from dialogue_gym.compiled.bits import size
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Float32, Floats, Grid, Ints, Record, aligned_zeros, allocate
from dialogue_gym.compiled.rows import NARROW, add_narrow_rows, rectified_dot
from dialogue_gym.errors import unknown
from dialogue_gym.fitted import Float32Array, Strict
from dialogue_gym.tasks.attention import duration, partly_served, standing
from dialogue_gym.tasks.state import DURATIONS, FLAWS, SITUATIONS, STANDINGS, Mind
from dialogue_gym.users.attention.callers import Callers
from dialogue_gym.users.mlp.network import check_matrix, odds_of

OUTPUTS = Names()
NOTICE = OUTPUTS.add("notice")
LEAVE = OUTPUTS.add("leave")

CUES: list[str] = []


def _cue(name: str, states: list[str]) -> int:
    """Add an input for each state, of which one is on at a time, and return the number of the first."""
    CUES.extend(f"{name}.{state}" for state in states)
    return len(CUES) - len(states)


_UP_TO_TWO, _NO_YES = ["0", "1", "2+"], ["no", "yes"]
_FLAW, _STANDING, _DURATION = _cue("flaw", FLAWS), _cue("standing", STANDINGS), _cue("duration", DURATIONS)
_SITUATION, _SERVED, _OPEN = _cue("situation", SITUATIONS), _cue("served", _NO_YES), _cue("open", _UP_TO_TWO)
_REPEATED, _SETBACKS = _cue("repeated_itself", _NO_YES), _cue("setbacks", _UP_TO_TWO)
_CHANGES, _SAME_ACT = _cue("changes", _UP_TO_TWO), _cue("same_act", _NO_YES)
ACTIVE_CUES = len({name.partition(".")[0] for name in CUES})


class Judgement(Record):
    hidden: Annotated[Array[Float32], NARROW]  # scratch space, like `active`
    active: Annotated[Array[Index], ACTIVE_CUES]
    zeros: Annotated[Array[Float32], NARROW]
    to_output: Annotated[Grid[Float32], len(OUTPUTS), NARROW + 1]


class AttentionWeights(Strict):
    """`to_hidden` has a row for each of the `inputs`, and `to_output` one for each output, with its bias last."""

    inputs: list[str]
    to_hidden: Float32Array
    to_output: Float32Array
    callers: Callers

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in set(self.inputs) - set(CUES):
            raise unknown("input", name, CUES)
        check_matrix("to_hidden", self.to_hidden, len(self.inputs), NARROW)
        check_matrix("to_output", self.to_output, len(OUTPUTS), NARROW + 1)
        return self

    def coded(self) -> tuple[Array[Judgement], Floats]:
        """An array of one `Judgement`, and the first layer's rows."""
        box, rows = allocate(Judgement, 1), aligned_zeros((len(CUES), NARROW), np.float32)
        box["to_output"] = self.to_output
        rows[[CUES.index(name) for name in self.inputs]] = self.to_hidden
        return box, rows


@kernel
def judge(net: Judgement, rows: Floats, mind: Mind, output: int) -> float:
    """The chance that one of the OUTPUTS gives."""
    _note_cues(mind, net.active)
    add_narrow_rows(net.hidden, net.zeros, rows, net.active, ACTIVE_CUES)
    odds = odds_of(net.to_output[output, NARROW] + rectified_dot(net.hidden, net.to_output[output]))
    return odds / (1 + odds)


@stage
def judge_all(
    box: Array[Judgement], rows: Floats, minds: Array[Mind], output: int, chances: Floats, cues: np.ndarray
) -> None:
    """For each mind, the chance and the inputs that were on."""
    for turn in range(len(minds)):
        chances[turn] = judge(box[0], rows, minds[turn], output)
        for index in range(ACTIVE_CUES):
            cues[index, turn] = box[0].active[index]


@kernel
def _note_cues(mind: Mind, active: Ints) -> None:
    cues = (
        _FLAW + mind.flaw,
        _STANDING + standing(mind),
        _DURATION + duration(mind),
        _SITUATION + mind.situation,
        _SERVED + partly_served(mind),
        _OPEN + min(size(mind.goal.requests & ~mind.answered), 2),
        _REPEATED + int(mind.repeated_itself != 0),
        _SETBACKS + min(mind.setbacks, 2),
        _CHANGES + min(mind.changes, 2),
        _SAME_ACT + int(mind.same_act != 0),
    )
    for index in range(ACTIVE_CUES):
        active[index] = cues[index]
