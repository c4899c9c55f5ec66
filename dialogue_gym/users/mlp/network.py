"""The forward pass: the trunk once for a turn, and a small head for each slot that the reply might name."""

import math
from typing import Annotated

import numpy as np

from dialogue_gym.compiled.bits import lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Float32, Floats, Grid, Record
from dialogue_gym.compiled.rows import (
    NARROW,
    WIDE,
    add_narrow_rows,
    add_wide_rows,
    rectified_dot,
    rectified_layer,
    row_adder,
)
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.state import Mind
from dialogue_gym.users.mlp.choices import KINDS, MOST_OF_A_KIND, Draft
from dialogue_gym.users.mlp.inputs import FLAGS, InputView, flags_of, look

MAX_UNITS, MAX_LAYERS = WIDE, 4
HEAD_UNITS = NARROW
MAX_LOGIT = 30.0  # so that no product of odds overflows or vanishes
_MAX_WEIGHT = 1000.0
OUTPUTS = 2 * NARROW
_run_hidden, _run_outputs, _add_output_rows = rectified_layer(WIDE), rectified_layer(OUTPUTS), row_adder(OUTPUTS)


# Weights are rows of three tables: `wide` for the trunk, `outputs` for what follows from it, and `narrow` for the head.
class CodedNetwork(Record):
    # Scratch space for the layers
    sums: Annotated[Array[Float32], WIDE]
    # The logits of the options, and then the part of the head's sums that all slots share
    outputs: Annotated[Array[Float32], OUTPUTS]
    head: Annotated[Array[Float32], NARROW]
    readout: Annotated[Grid[Float32], len(KINDS), NARROW]
    zeros: Annotated[Array[Float32], WIDE]
    picked: Annotated[Array[int], len(FLAGS) + 1]
    change_chance: float  # of the changes of value in a reply that was followed
    seen: InputView
    draft: Draft
    # Scratch space for a choice
    members: Annotated[Array[int], MAX_SLOTS]
    odds: Annotated[Array[float], MAX_SLOTS]
    subsets: Annotated[Grid[float], MAX_SLOTS + 1, MOST_OF_A_KIND + 1]
    # The first row of each block of weights. A block that reads a hidden layer has WIDE rows, and then its bias.
    to_hidden: Annotated[Array[int], MAX_LAYERS]
    option_to_outputs: int
    slot_to_head: int
    layers: int
    named: int  # the slots that have terms of their own


@kernel
def run_trunk(net: CodedNetwork, wide: Floats, mind: Mind) -> None:
    """Leave the last hidden layer in `sums`, as it is before the ReLU."""
    look(mind, net.named, net.seen)
    add_wide_rows(net.sums, net.zeros, wide, net.seen.active, net.seen.count)
    for layer in range(1, net.layers):
        _run_hidden(net.sums, wide[net.to_hidden[layer] :], net.sums)


@kernel
def start_reply(net: CodedNetwork, outputs: Floats) -> None:
    """Set the outputs as they are before any choice."""
    _run_outputs(net.outputs, outputs, net.sums)


@kernel
def note_option(net: CodedNetwork, outputs: Floats, option: int) -> None:
    """Let the choices that follow depend on this one."""
    net.picked[0] = net.option_to_outputs + option
    _add_output_rows(net.outputs, net.outputs, outputs, net.picked, 1)


@kernel
def slot_odds(net: CodedNetwork, narrow: Floats, slot: int, kind: int) -> float:
    """The head's odds for naming the slot in this way."""
    net.picked[0], flags = net.slot_to_head + slot, flags_of(net.seen, slot)
    count = 1 + size(flags)
    for at in range(1, count):
        net.picked[at] = lowest(flags)
        flags &= flags - 1
    add_narrow_rows(net.head, net.outputs[NARROW:], narrow, net.picked, count)
    return odds_of(rectified_dot(net.head, net.readout[kind]))


@kernel
def odds_of(logit: float) -> float:
    """The exponential, within bounds."""
    return math.exp(min(max(np.float64(logit), -MAX_LOGIT), MAX_LOGIT))


def check_matrix(name: str, matrix: Floats, *shape: int) -> None:
    """Refuse weights of another shape, or so large that a sum could overflow."""
    if matrix.shape != shape:
        raise ValueError(f"{name} should have the shape {list(shape)}, not {list(matrix.shape)}")
    if np.abs(matrix).max(initial=0) > _MAX_WEIGHT:
        raise ValueError(f"{name} has a weight beyond {_MAX_WEIGHT:g}")
