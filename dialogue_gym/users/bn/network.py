"""The network's tables: as a file, as the array that the kernels read, and as rows for people to read."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from dialogue_gym.compiled.records import Floats
from dialogue_gym.errors import unknown
from dialogue_gym.files import user_path
from dialogue_gym.fitted import Probability, Strict, load_fitted
from dialogue_gym.users.attention.callers import Callers
from dialogue_gym.users.bn.nodes import ATTENTION_NODES, NO_YES, NODES, STATES, Node
from dialogue_gym.users.bn.prior import handcrafted_table

FITS = Path(__file__).parent / "fits"
NETWORKS = ("dstc2", "dihana", "handcrafted")

_Weight = Annotated[float, Field(ge=0, le=1e9)]


class Network(Strict):
    """Per node, the rows that differ from the handcrafted network's, each under its parents' states.

    A row is the chance of `yes`, or a weight per state. A state that it leaves out has weight 0, and a slot weight 1.
    The rows of ATTENTION_NODES that it leaves out, and `callers`, come from the shipped fit to DSTC2.
    """

    tables: dict[str, dict[str, Probability | dict[str, _Weight]]] = Field(default_factory=dict)
    callers: Callers | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, rows in self.tables.items():
            node = _node(name)
            for context, row in rows.items():
                if context not in _row_numbers(name):
                    raise unknown(f"row of {name} ({' '.join(node.parents)}):", context, _row_numbers(name))
                if (node.states == NO_YES) == isinstance(row, dict):
                    form = "one probability" if node.states == NO_YES else "a weight per state"
                    raise ValueError(f"the row {context!r} of {name} takes {form}")
                if isinstance(row, dict) and node.states:
                    for state in row:
                        if not state or state not in node.states:
                            raise unknown(f"state of {name}:", state, filter(None, node.states))
                    if not any(row.values()):
                        raise ValueError(f"the row {context!r} of {name} needs a weight above 0")
        return self

    @classmethod
    def of(cls, table: Floats, visits: Floats, slot_names: list[str]) -> Self:
        """The visited rows of a flat table, to six digits. Of the slots, a row keeps those with visits."""
        tables: dict[str, Any] = {name: {} for name in NODES}
        for name, node in NODES.items():
            for context, row, seen in zip(_row_numbers(name), node.rows(table), node.rows(visits), strict=True):
                if seen.any():
                    scale = 1 if node.states else len(slot_names)
                    pairs = zip(node.states or slot_names, row * scale, seen, strict=False)
                    weights = {
                        state: float(f"{weight:.6g}")
                        for state, weight, count in pairs
                        if state and (count or node.states)
                    }
                    tables[name][context] = weights["yes"] if node.states == NO_YES else weights
        return cls(tables=tables)

    def flat(self, slot_names: list[str]) -> Floats:
        """All tables in one array, for a domain with these slots."""
        table = handcrafted_table().copy()
        for name in NODES:
            given = self._rows(name)
            node, numbers = NODES[name], _row_numbers(name)
            rows = node.rows(table)
            for context, row in given.items():
                if isinstance(row, dict):
                    weights = [row.get(state, float(not node.states)) for state in node.states or slot_names]
                    rows[numbers[context], : len(weights)] = np.divide(weights, sum(weights) if node.states else 1)
                else:
                    rows[numbers[context]] = 1 - row, row
        slots = NODES["slot"].rows(table)
        slots[:, len(slot_names) :] = 0
        slots /= np.maximum(slots.sum(1, keepdims=True), 1e-300)
        return table

    def table(self, name: str, /, **given: str) -> list[dict[str, Any]]:
        """The node's rows whose parents have the `given` states. A row that is not `fitted` is handcrafted."""
        node, own = _node(name), self._rows(name)
        for parent, state in given.items():
            if parent not in node.parents:
                raise unknown(f"parent of {name}:", parent, node.parents)
            if state not in STATES[parent]:
                raise unknown(f"state of {parent}:", state, STATES[parent])
        rows = []
        for context, row in zip(node.contexts(), node.rows(self.flat([])).tolist(), strict=True):
            parents = dict(zip(node.parents, context, strict=True))
            if given.items() <= parents.items():
                chances = {state: chance for state, chance in zip(node.states, row, strict=False) if state}
                if not node.states and isinstance(weights := own.get(" ".join(context)), dict):
                    chances = {slot: weight / (sum(weights.values()) or 1) for slot, weight in weights.items()}
                rows.append({"given": parents, "chances": chances, "fitted": " ".join(context) in own})
        return rows

    def population(self) -> Callers:
        """Its own callers, or else DSTC2's."""
        return self.callers or _shipped("dstc2").callers or Callers()

    def _rows(self, name: str) -> dict[str, Any]:
        borrowed = _shipped("dstc2").tables.get(name, {}) if name in ATTENTION_NODES else {}
        return borrowed | self.tables.get(name, {})


def load_network(source: str | os.PathLike[str]) -> Network:
    """Open a Bayesian-network user: "dstc2", "dihana", "handcrafted" or a file.

    The result's `table(node, **states)` lists a node's rows, for those states of its parents.
    """
    if source in NETWORKS:
        return _shipped(str(source))
    if Path(source).parent == FITS:
        return _shipped(Path(source).stem)
    if not Path(source).suffix and not user_path(source).exists():
        raise unknown("network", source, NETWORKS)
    return load_fitted(source, "bn", Network).parameters


@cache
def _shipped(name: str) -> Network:
    return Network() if name == "handcrafted" else load_fitted(FITS / f"{name}.json", "bn", Network).parameters


def _node(name: str) -> Node:
    if name not in NODES:
        raise unknown("node", name, NODES)
    return NODES[name]


@cache
def _row_numbers(name: str) -> dict[str, int]:
    return {" ".join(context): number for number, context in enumerate(NODES[name].contexts())}
