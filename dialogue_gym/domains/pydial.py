"""PyDial's domains: an ontology `X-rules.json` with its database `X-dbase.db` beside it."""

from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from dialogue_gym.domains.building import build_domain
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.domains.spec import FORMAT_VERSION, DomainSpec
from dialogue_gym.domains.tables.files import read_table
from dialogue_gym.domains.tables.notes import quoted, some
from dialogue_gym.domains.tables.table import cell_values, spelling_key
from dialogue_gym.errors import InputError
from dialogue_gym.reading.validation import validate


class _Ontology(BaseModel):
    informable: dict[str, list[str]]
    requestable: list[str]
    system_requestable: list[str]


def load_pydial(data: object, path: Path, notes: list[str] | None = None) -> Domain:
    """From the content of `X-rules.json` at `path`, and the database `X-dbase.db` beside it."""
    ontology = validate(_Ontology, data, path)
    name = path.stem.removesuffix("-rules")
    database = path.with_name(f"{name}-dbase.db")
    if not database.is_file():
        raise InputError(f"{path}: a PyDial ontology needs its database {database.name} beside it")
    table = read_table(database)
    slots: dict[str, dict[str, object]] = {}
    for slot in dict.fromkeys(ontology.system_requestable + ontology.requestable):
        if slot == NAME_SLOT:
            continue
        slots[slot] = {"requestable": slot in ontology.requestable}
        if slot in ontology.system_requestable:
            values: dict[str, str] = {}
            for cell in dict.fromkeys([*ontology.informable.get(slot, ()), *table.columns.get(slot, ())]):
                for value in cell_values(cell):
                    values.setdefault(spelling_key(value), value)
            slots[slot] |= {"constraint": bool(values), "values": list(values.values())}
            if not values:  # nobody can want it
                slots[slot]["requestable"] = True
    unfilled = {slot: [""] * len(table) for slot in slots if table.find(slot) is None}
    table = replace(table, columns=table.columns | unfilled)
    if unfilled:
        table = table.noting(f"{database.name} has no column for {some([quoted(slot) for slot in unfilled])}.")
    fields = {"version": FORMAT_VERSION, "slots": slots, "goals": {"constraints": (3, 3), "requests": (1, 3)}}
    return build_domain(validate(DomainSpec, fields, path), table, str(path), name, notes)
