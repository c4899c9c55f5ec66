import json

import pytest

import dialogue_gym as dg


@pytest.fixture
def table(tmp_path):
    def load(columns, notes=None, **fields):
        """A domain of these columns. Each keyword gives a slot's fields, and every slot has both roles."""
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        slots = {name: {"constraint": True, "requestable": True} | fields.get(name, {}) for name in columns}
        (tmp_path / "rows.json").write_text(json.dumps(rows))
        (tmp_path / "d.yaml").write_text(json.dumps({"version": 2, "entities": "rows.json", "slots": slots}))
        return dg.load_domain(tmp_path / "d.yaml", notes)

    return load
