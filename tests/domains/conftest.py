import pytest


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def entities():
    def as_text(domain):
        """Each entity as {slot: value}, with a list where a cell holds several."""
        slots = domain.slots
        rows = [{s.name: s.values[c] for s, c in zip(slots, row, strict=True) if c >= 0} for row in domain.cells]
        for entity, index, value in domain.more_cells:
            row, slot = rows[entity], slots[index]
            held = row[slot.name]
            row[slot.name] = sorted([*(held if isinstance(held, list) else [held]), slot.values[value]])
        return rows

    return as_text
