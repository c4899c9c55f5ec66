"""A record's class gives its layout, and lets mypy check the fields that a kernel uses."""

import re
import textwrap
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from mypy import api

from dialogue_gym.acts.kinds import Flag, Hash
from dialogue_gym.compiled.records import Array, Float32, Grid, Int16, Record, allocate


class Inner(Record):
    on: Flag
    small: Int16


class Outer(Record):
    done: bool
    count: int
    one: Inner
    many: Annotated[Array[Inner], 3]
    weights: Annotated[Grid[Float32], 2, 5]
    key: Hash
    p: float


def test_the_layout_is_that_of_a_c_struct():
    inner = np.dtype([("on", "u1"), ("small", "i2")], align=True)
    fields = [("done", "?"), ("count", "i8"), ("one", inner), ("many", inner, 3), ("weights", "f4", (2, 5))]
    assert Outer.dtype == np.dtype([*fields, ("key", "u8"), ("p", "f8")], align=True)
    assert [Outer.dtype.fields[name][1] for name in Outer.field_names] == [0, 8, 16, 20, 32, 72, 80]
    assert allocate(Outer, 4, 2)["many"]["small"].shape == (4, 2, 3)


@pytest.mark.parametrize("fields", [{"size": int}, {"name": str}])
def test_a_field_that_kernels_could_not_use_is_refused(fields):
    with pytest.raises(AssertionError):
        type("Wrong", (Record,), {"__annotations__": fields})


KERNEL = """
    from typing import Annotated, NamedTuple

    from dialogue_gym.compiled.jit import kernel
    from dialogue_gym.compiled.records import Array, Grid, Int32, Record

    class Item(Record):
        slot: Int32

    class Mind(Record):
        turn: int
        last: Item
        items: Annotated[Array[Item], 4]

    class Tables(NamedTuple):
        items: Array[Item]

    @kernel
    def respond(mind: Mind, minds: Array[Mind], lists: Grid[Item], tables: Tables, row: int) -> int:
        right = mind.turn + minds[row].last.slot + mind.items[0].slot + lists[row, 0].slot + tables.items[0].slot
        mind.trun = minds[row].tunr + mind.last.solt + mind.items[row].sloot
        return right + lists[row, 0].slto + lists[row][0].lost + tables.items[0].slt + len(tables.itmes)
"""


def test_mypy_finds_each_misspelt_field(tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])  # for the project's settings and mypy's cache
    (tmp_path / "misspelt.py").write_text(textwrap.dedent(KERNEL))
    report = api.run([str(tmp_path / "misspelt.py")])[0]
    missing = re.findall(r'has no attribute "(\w+)"', report)
    assert sorted(missing) == sorted(["trun", "tunr", "solt", "sloot", "slto", "lost", "slt", "itmes"]), report
    assert report.count("error:") == len(missing), report
