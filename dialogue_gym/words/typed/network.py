"""The network that chooses among a text's options: a two-layer bidirectional LSTM, run in NumPy.

`words/fitting/typed/training.py` has the same network in torch, under the same names.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dialogue_gym.compiled.records import Floats
from dialogue_gym.errors import InputError
from dialogue_gym.files import atomic_path
from dialogue_gym.words.english import BUILT_IN_FOLDER
from dialogue_gym.words.typed.features import OPTION_SIZE, Inputs
from dialogue_gym.words.typed.vectors import all_vectors

SHIPPED = BUILT_IN_FOLDER / "reader.npz"
LAYERS = 2
VECTOR_SCALE = 4.0  # so that a word's vector weighs as much as its other inputs
_VERSION = 1


class Chances(NamedTuple):
    """What a token's options leave of 1 is the chance that it says nothing."""

    stances: Floats  # by option and stance
    relations: Floats  # by token
    markers: Floats


class Network:
    """`taught` has the words with weights of their own, from number 1 on, and `known` all that it has met often."""

    def __init__(self, weights: dict[str, Floats], taught: list[str], known: list[str], note: dict[str, Any]) -> None:
        self.weights, self.note = {name: array.astype(np.float32) for name, array in weights.items()}, note
        self.taught, self.known = {word: number for number, word in enumerate(taught, 1)}, frozenset(known)
        self._layers = [self._both_ways(layer) for layer in range(LAYERS)]

    def chances(self, inputs: Inputs) -> Chances:
        """For one text."""
        count = len(inputs.words)
        pooled = np.zeros((count, OPTION_SIZE), np.float32)
        np.maximum.at(pooled, inputs.owners, inputs.options)
        context = np.broadcast_to(inputs.context, (count, len(inputs.context)))
        words = self.weights["words.weight"][inputs.words], VECTOR_SCALE * all_vectors()[inputs.vector_rows]
        states = np.tanh(self._linear("entry", np.hstack([*words, inputs.shapes, pooled, context])))
        for layer in self._layers:
            states = _lstm(states, *layer)
        hidden = self._linear("token", states)[inputs.owners] + self._linear("option", inputs.options)
        logits = self._linear("stances", np.maximum(hidden, 0))
        odds = np.exp(np.minimum(logits, 30).astype(float)) * inputs.possible
        totals = 1 + np.bincount(inputs.owners, odds.sum(axis=1), count)
        relations = np.exp(self._linear("relations", states).astype(float))
        markers = _logistic(self._linear("markers", self._linear("turn", states).max(axis=0).clip(0)))
        return Chances(odds / totals[inputs.owners, None], relations / relations.sum(axis=1, keepdims=True), markers)

    def save(self, path: Path, overwrite: bool = False) -> None:
        """As arrays of half precision, and one of JSON."""
        about = {"version": _VERSION, "taught": list(self.taught), "known": sorted(self.known), "note": self.note}
        arrays: dict[str, Any] = {name: array.astype(np.float16) for name, array in self.weights.items()}
        with atomic_path(path, overwrite) as partial, partial.open("wb") as file:
            np.savez_compressed(file, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)

    def _linear(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _both_ways(self, layer: int) -> tuple[Floats, Floats, Floats]:
        def stacked(name: str) -> Floats:
            return np.stack([self.weights[f"lstm.{name}_l{layer}{way}"].T for way in ("", "_reverse")])

        return stacked("weight_ih"), stacked("weight_hh"), (stacked("bias_ih") + stacked("bias_hh"))[:, None]


@cache
def load_network(path: Path = SHIPPED) -> Network:
    """Read once."""
    with np.load(path) as file:
        weights = dict(file)
    about = json.loads(weights.pop("about").tobytes())
    if about["version"] != _VERSION:
        raise InputError(f"{path} is of version {about['version']}, and this release reads version {_VERSION}")
    return Network(weights, about["taught"], about["known"], about["note"])


def _lstm(inputs: Floats, entry: Floats, recurrent: Floats, bias: Floats) -> Floats:
    """Both directions advance together. The gates are in torch's order."""
    count, size = len(inputs), recurrent.shape[1]
    entering = np.stack([inputs, inputs[::-1]]) @ entry + bias
    states, cell = np.zeros((count + 1, 2, 1, size), np.float32), np.zeros((2, 1, size), np.float32)
    for at in range(count):
        gates = entering[:, at, None] + states[at] @ recurrent
        opened = _logistic(gates)
        cell = opened[..., size : 2 * size] * cell + opened[..., :size] * np.tanh(gates[..., 2 * size : 3 * size])
        states[at + 1] = opened[..., 3 * size :] * np.tanh(cell)
    return np.hstack([states[1:, 0, 0], states[:0:-1, 1, 0]])


def _logistic(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)
