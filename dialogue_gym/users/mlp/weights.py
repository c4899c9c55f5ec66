"""The MLP user's weights: as a file, and as the tables that the kernels read."""

import os
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from dialogue_gym.compiled.bits import mask_of
from dialogue_gym.compiled.records import Floats, Ints, aligned_zeros, allocate
from dialogue_gym.compiled.rows import NARROW, WIDE
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import unknown
from dialogue_gym.fitted import Float32Array, Strict, load_fitted
from dialogue_gym.users.mlp.attention import AttentionWeights
from dialogue_gym.users.mlp.choices import KINDS, OPTIONS
from dialogue_gym.users.mlp.inputs import FLAGS, FLAGS_OF_ONE_DOMAIN, INPUTS, NAMED_FLAGS
from dialogue_gym.users.mlp.network import HEAD_UNITS, MAX_LAYERS, MAX_UNITS, OUTPUTS, CodedNetwork, check_matrix

MLP_FITS = Path(__file__).parent / "fits"


class SlotTerms(Strict):
    """The weights of one named slot."""

    to_hidden: Float32Array  # a row for each of NAMED_FLAGS
    to_head: Float32Array


class Weights(Strict):
    """Each matrix has a row for each of its inputs. One that reads a hidden layer has its bias as a last row."""

    inputs: list[str]  # names the rows of the first matrix in `to_hidden`; any other input has no effect
    to_hidden: list[Float32Array] = Field(min_length=1, max_length=MAX_LAYERS)
    to_logits: Float32Array
    to_context: Float32Array
    option_to_logits: Float32Array
    option_to_context: Float32Array
    flag_to_head: Float32Array
    readout: Float32Array
    slots: dict[str, SlotTerms] = Field(default_factory=dict)
    attention: AttentionWeights | None = None  # without one, it takes that of the shipped fit to DSTC2

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in self.inputs:
            if name not in INPUTS:
                raise unknown("input", name, INPUTS)
        if len(set(self.inputs)) < len(self.inputs):
            raise ValueError("an input is listed twice")
        units = self.to_hidden[0].shape[-1] if self.to_hidden[0].ndim else 0
        if not 1 <= units <= MAX_UNITS:
            raise ValueError(f"a hidden layer takes 1 to {MAX_UNITS} units, not {units}")
        for layer, matrix in enumerate(self.to_hidden):
            check_matrix(f"to_hidden.{layer}", matrix, units + 1 if layer else len(self.inputs), units)
        check_matrix("to_logits", self.to_logits, units + 1, len(OPTIONS))
        check_matrix("to_context", self.to_context, units + 1, HEAD_UNITS)
        check_matrix("option_to_logits", self.option_to_logits, len(OPTIONS), len(OPTIONS))
        check_matrix("option_to_context", self.option_to_context, len(OPTIONS), HEAD_UNITS)
        flags = FLAGS_OF_ONE_DOMAIN if self.flag_to_head.shape[:1] == (FLAGS_OF_ONE_DOMAIN,) else len(FLAGS)
        check_matrix("flag_to_head", self.flag_to_head, flags, HEAD_UNITS)
        check_matrix("readout", self.readout, len(KINDS), HEAD_UNITS)
        for name, terms in self.slots.items():
            check_matrix(f"slots.{name}.to_hidden", terms.to_hidden, len(NAMED_FLAGS), units)
            check_matrix(f"slots.{name}.to_head", terms.to_head, HEAD_UNITS)
        return self


def load_weights(path: str | os.PathLike[str]) -> Weights:
    """From a fitted file."""
    return _shipped(Path(path)) if Path(path).parent == MLP_FITS else load_fitted(path, "mlp", Weights).parameters


def build_network(weights: Weights, domain: Domain) -> tuple[CodedNetwork, Floats, Floats, Floats]:
    """The network's record and its three tables. A slot that the weights do not name gets no terms of its own."""
    net, units = allocate(CodedNetwork), weights.to_hidden[0].shape[1]
    first = np.zeros((len(INPUTS) + len(domain.slots) * len(NAMED_FLAGS), units), np.float32)
    first[[INPUTS.index(name) for name in weights.inputs]] = weights.to_hidden[0]
    by_slot = first[len(INPUTS) :].reshape(len(domain.slots), len(NAMED_FLAGS), units)
    slot_to_head = np.zeros((len(domain.slots), HEAD_UNITS), np.float32)
    named = {number: weights.slots[name] for number, name in enumerate(domain.slot_names) if name in weights.slots}
    for number, terms in named.items():
        by_slot[number], slot_to_head[number] = terms.to_hidden, terms.to_head
    wide, starts = _stacked([first, *map(_padded, weights.to_hidden[1:])], WIDE)
    net["layers"], net["to_hidden"][: len(starts)] = len(starts), starts
    to_outputs = _padded(np.hstack([weights.to_logits, weights.to_context]))
    by_option = np.hstack([weights.option_to_logits, weights.option_to_context])
    outputs, (_, net["option_to_outputs"]) = _stacked([to_outputs, by_option], OUTPUTS)
    flag_to_head = np.pad(weights.flag_to_head, ((0, len(FLAGS) - len(weights.flag_to_head)), (0, 0)))
    narrow, (_, net["slot_to_head"]) = _stacked([flag_to_head, slot_to_head], NARROW)
    net["readout"], net["named"] = weights.readout, mask_of(named)
    net["subsets"][:, 0] = 1
    return net, wide, outputs, narrow


def _padded(matrix: Floats) -> Floats:
    """With its bias in row WIDE."""
    return np.insert(matrix, [-1] * (WIDE + 1 - len(matrix)), 0, axis=0)


def _stacked(blocks: list[Floats], width: int) -> tuple[Floats, Ints]:
    starts = np.cumsum([0, *map(len, blocks)])
    table = aligned_zeros((starts[-1], width), np.float32)
    for block, start in zip(blocks, starts, strict=False):
        table[start : start + len(block), : block.shape[1]] = block
    return table, starts[:-1]


@cache
def _shipped(path: Path) -> Weights:
    return load_fitted(path, "mlp", Weights).parameters
