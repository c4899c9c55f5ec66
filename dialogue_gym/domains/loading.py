"""Finding and reading a domain, whichever way it is given, and saving it."""

import json
import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from dialogue_gym.domains.building import build_domain
from dialogue_gym.domains.checks import check_domain
from dialogue_gym.domains.domain import BookingSettings, Domain, GoalSettings, Patience, Slot
from dialogue_gym.domains.pydial import load_pydial
from dialogue_gym.domains.sets.files import build_set, multiwoz_file
from dialogue_gym.domains.sets.model import DomainSet, check_set, one_domain
from dialogue_gym.domains.sets.storing import STORED_SET, any_to_data, set_from_data
from dialogue_gym.domains.spec import FORMAT_VERSION, DomainSettings, DomainSpec, SlotSettings
from dialogue_gym.domains.storing import STORED_FORMAT, StoredBooking, domain_from_data, settings_to_data, slot_to_data
from dialogue_gym.domains.tables.files import DATABASES, DELIMITED, WORKBOOKS, read_table
from dialogue_gym.domains.tables.records import table_from_records
from dialogue_gym.domains.tables.table import Layout, Table
from dialogue_gym.domains.traits import TASKS
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.files import user_path, write_text
from dialogue_gym.reading.json_files import read_json
from dialogue_gym.reading.layouts import refuse_dialogues
from dialogue_gym.reading.validation import validate
from dialogue_gym.reading.yaml_files import read_yaml

BUILT_IN_DOMAINS = ("towninfo", "appointment", "railway")
BUILT_IN_NAMES = (*BUILT_IN_DOMAINS, "city")  # which is a set of domains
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


def load_domain(
    source: str | os.PathLike[str] | Domain | DomainSet, notes: list[str] | None = None
) -> Domain | DomainSet:
    """Load a domain from a built-in name, a domain file, a saved domain or PyDial's `X-rules.json`, or check a
    `Domain`. The name `city`, a file that lists several domains, and MultiWOZ's folder of databases give a `DomainSet`.

    A list given as `notes` gains a line for each thing in the domain's table that was skipped, split or merged.
    """
    if isinstance(source, Domain):
        return _checked(source)
    if isinstance(source, DomainSet):
        checked = replace(source, domains={name: _checked(domain) for name, domain in source.domains.items()})
        check_set(checked, f"domain {source.name!r}")
        return checked
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a domain must be a name, a path or a Domain, not {type(source).__name__}")
    if isinstance(source, str) and source.lower() in BUILT_IN_NAMES:
        return _built_in(source.lower())
    path = user_path(source)
    if not path.suffix and not path.exists() and len(path.parts) <= 1:
        raise unknown("domain", str(source), BUILT_IN_NAMES)
    if path.is_dir() and any(path.glob("*_db.json")):
        return _read_set(multiwoz_file(path), path, path, notes)
    data = _fields(path)
    return _read_set(data, path, path.parent, notes) if _lists_domains(data) else _read(data, path, notes)


def load_one_domain(source: str | os.PathLike[str] | Domain | DomainSet) -> Domain:
    """The same for those who cannot take several."""
    return one_domain(load_domain(source))


def save_domain(domain: Domain | DomainSet, path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Write one JSON file, which `load_domain` reads back exactly."""
    if not os.fspath(path).lower().endswith(".json"):
        raise InputError(f"{path}: a saved domain is JSON, so its name must end in .json")
    write_text(path, json.dumps(any_to_data(domain), separators=(",", ":")) + "\n", overwrite)


@cache
def _built_in(name: str) -> Domain | DomainSet:
    return load_domain(_BUILT_IN_FOLDER / f"{name}.yaml")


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


def _fields(path: Path) -> object:
    suffix = path.suffix.lower()
    if suffix not in (".yaml", ".yml") and path.is_file():
        refuse_dialogues(path)
    is_table = suffix in DELIMITED + DATABASES + WORKBOOKS and suffix != ".txt" and path.exists()
    data = [] if is_table else read_json(path) if suffix == ".json" else read_yaml(path)
    if isinstance(data, list):
        raise InputError(f"{path}: a table, not a domain; make one with: dialogue-gym domain init {path} --out FILE")
    return data


def _lists_domains(data: object) -> bool:
    return isinstance(data, dict) and "domains" in data and not data.keys() & {"slots", "informable"}


def _read(data: object, path: Path, notes: list[str] | None) -> Domain:
    if isinstance(data, dict) and "informable" in data:
        return load_pydial(data, path, notes)
    if isinstance(data, dict) and data.get("format") == STORED_FORMAT:
        return domain_from_data(data, str(path))
    return _build(data, str(path), path.parent, path.stem, notes)


def _read_set(data: object, path: Path, folder: Path, notes: list[str] | None) -> DomainSet:
    def member(name: str, entry: object) -> Domain:
        source, own_notes = f"{path}: domains.{name}", None if notes is None else list[str]()
        if isinstance(entry, dict):
            domain = _build({"version": FORMAT_VERSION} | entry, source, folder, name, own_notes)
        elif not isinstance(entry, str):
            raise InputError(f"{source}: give the name of a domain file, or the fields of one")
        elif entry.lower() in BUILT_IN_DOMAINS:
            domain = load_one_domain(entry)
        elif _lists_domains(fields := _fields(file := folder / user_path(entry))):
            raise InputError(f"{source}: {entry} lists domains itself; list those here")
        else:
            domain = _read(fields, file, own_notes)
        if notes is not None:
            notes.extend(f"{name}: {note}" for note in own_notes or ())
        return domain

    if isinstance(data, dict) and data.get("format") == STORED_SET:
        return set_from_data(data, str(path))
    return build_set(data, path, member)


def _build(data: object, source: str, folder: Path, name: str, notes: list[str] | None) -> Domain:
    spec = validate(DomainSpec, data, source)
    listed = spec.booking.free if spec.booking else None
    entities = _entities(spec, source, folder)
    free = None if listed is None else _table(listed, "booking.free", source, folder, layout=Layout(all_rows=True))
    return build_domain(spec, entities, source, name, notes, free)


def _entities(spec: DomainSpec, source: str, folder: Path) -> Table | None:
    if TASKS[spec.task].has_calendar and spec.entities is None:
        return None
    return _table(spec.entities, "entities", source, folder, spec.table, spec.layout())


def _table(
    given: object, field: str, source: str, folder: Path, sheet: str | None = None, layout: Layout | None = None
) -> Table:
    if isinstance(given, str):
        file = folder / user_path(given)
        if not file.exists():
            raise InputError(f"{source}: {field}: there is no file {file}; give its path from the domain file's folder")
        return read_table(file, sheet, layout)
    if isinstance(given, list) and len(table := table_from_records(given, source)):
        return table
    raise InputError(f"{source}: {field}: give the name of a CSV, Excel, JSON or SQLite file, or a list of rows")
