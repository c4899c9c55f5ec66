"""Finding and reading a domain, whichever way it is given."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from dialogue_gym.domains.building import build_domain
from dialogue_gym.domains.checks import check_domain
from dialogue_gym.domains.domain import BookingSettings, Domain, GoalSettings, Patience, Slot
from dialogue_gym.domains.pydial import load_pydial
from dialogue_gym.domains.spec import FORMAT_VERSION, DomainSettings, DomainSpec, SlotSettings
from dialogue_gym.domains.storing import STORED_FORMAT, StoredBooking, domain_from_data, settings_to_data, slot_to_data
from dialogue_gym.domains.tables.files import DATABASES, DELIMITED, WORKBOOKS, read_table
from dialogue_gym.domains.tables.records import table_from_records
from dialogue_gym.domains.tables.table import Layout, Table
from dialogue_gym.domains.traits import TASKS
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.files import user_path
from dialogue_gym.reading.json_files import read_json
from dialogue_gym.reading.validation import validate
from dialogue_gym.reading.yaml_files import read_yaml

BUILT_IN_DOMAINS = ("towninfo", "appointment", "railway")
_BUILT_IN_FOLDER = Path(__file__).parent / "builtin"


class _FieldTypes(BaseModel):
    model_config = ConfigDict(revalidate_instances="always", defer_build=True)

    name: str
    slots: tuple[Slot, ...]
    goals: GoalSettings
    patience: Patience
    booking: BookingSettings
    max_turns: int
    templates: dict[str, str]
    wordings: dict[str, tuple[str, ...]]
    synonyms: dict[str, dict[str, tuple[str, ...]]]


def load_domain(source: str | os.PathLike[str] | Domain, notes: list[str] | None = None) -> Domain:
    """Load a domain from a built-in name, a domain file, a saved domain or PyDial's `X-rules.json`, or check a
    `Domain`.

    A list given as `notes` gains a line for each thing in the domain's table that was skipped, split or merged.
    """
    if isinstance(source, Domain):
        return _checked(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a domain must be a name, a path or a Domain, not {type(source).__name__}")
    if isinstance(source, str) and source.lower() in BUILT_IN_DOMAINS:
        return _built_in(source.lower())
    path = user_path(source)
    if not path.suffix and not path.exists() and len(path.parts) <= 1:
        raise unknown("domain", str(source), BUILT_IN_DOMAINS)
    return _read(path, notes)


@cache
def _built_in(name: str) -> Domain:
    return _read(_BUILT_IN_FOLDER / f"{name}.yaml")


def _checked(domain: Domain) -> Domain:
    """The domain itself, or a copy where a field has to be converted, such as a list to a tuple."""
    source = f"domain {domain.name!r}"
    typed = dict(validate(_FieldTypes, vars(domain), source))
    if any(type(slot.values) is not tuple for slot in domain.slots) or not typed.items() <= vars(domain).items():
        domain = replace(domain, **typed)
    validate(DomainSettings, {"version": FORMAT_VERSION, **settings_to_data(domain)}, source)
    validate(StoredBooking, {"refused": domain.booking.refused}, f"{source}: booking")
    for slot in domain.slots:
        validate(SlotSettings, slot_to_data(slot), f"{source}: slots.{slot.name}")
    check_domain(domain, source)
    return domain


def _read(path: Path, notes: list[str] | None = None) -> Domain:
    suffix = path.suffix.lower()
    is_table = suffix in DELIMITED + DATABASES + WORKBOOKS and suffix != ".txt" and path.exists()
    data = [] if is_table else read_json(path) if suffix == ".json" else read_yaml(path)
    if isinstance(data, list):
        raise InputError(f"{path}: a table, not a domain; make one with: dialogue-gym domain init {path} --out FILE")
    if isinstance(data, dict) and "informable" in data:
        return load_pydial(data, path, notes)
    if isinstance(data, dict) and data.get("format") == STORED_FORMAT:
        return domain_from_data(data, str(path))
    spec = validate(DomainSpec, data, path)
    free = spec.booking.free if spec.booking else None
    return build_domain(
        spec,
        _entities(spec, path),
        str(path),
        path.stem,
        notes,
        None if free is None else _table(free, "booking.free", path),
    )


def _entities(spec: DomainSpec, path: Path) -> Table | None:
    if TASKS[spec.task].has_calendar and spec.entities is None:
        return None
    return _table(spec.entities, "entities", path, spec.table, spec.layout())


def _table(given: object, field: str, path: Path, sheet: str | None = None, layout: Layout | None = None) -> Table:
    if isinstance(given, str):
        file = path.parent / user_path(given)
        if not file.exists():
            raise InputError(f"{path}: {field}: there is no file {file}; give its path from the domain file's folder")
        return read_table(file, sheet, layout)
    if isinstance(given, list) and len(table := table_from_records(given, str(path))):
        return table
    raise InputError(f"{path}: {field}: give the name of a CSV, Excel, JSON or SQLite file, or a list of rows")
