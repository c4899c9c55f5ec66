"""The file that lists domains and the links between them, and MultiWOZ's folder, which stands for one."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from dialogue_gym.domains.checks import check_domain
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.goal_fit import with_fit
from dialogue_gym.domains.sets.model import TAXI, DomainSet, check_places, check_set
from dialogue_gym.domains.sets.storing import FORMAT_VERSION, SetSettings
from dialogue_gym.domains.sets.taxi import TaxiSpec, taxi_between
from dialogue_gym.errors import InputError
from dialogue_gym.reading.json_files import read_json
from dialogue_gym.reading.validation import refuse_newer, validate
from dialogue_gym.reading.yaml_files import read_yaml

MULTIWOZ = Path(__file__).with_name("multiwoz.yaml")
_CARS = "taxi_db.json"


class _SetSpec(SetSettings):
    taxi: TaxiSpec | None = None
    fit: str | None = None  # of its goals


class _Cars(BaseModel, defer_build=True):
    taxi_colors: list[str]
    taxi_types: list[str]


def build_set(data: object, path: Path, member: Callable[[str, Any], Domain]) -> DomainSet:
    """`member(name, entry)` reads one domain, whose entry is a file's name or that file's fields."""
    refuse_newer(data, FORMAT_VERSION, path)
    spec, source = validate(_SetSpec, data, path), str(path)
    members = {name: replace(member(name, entry), name=name) for name, entry in spec.domains.items()}
    places = spec.taxi.between if spec.taxi else ()
    if spec.taxi:
        if TAXI in members:
            raise InputError(f"{source}: domains.{TAXI}: the section 'taxi' adds a domain of this name; rename yours")
        check_places(places, list(members), source)
        members[TAXI] = taxi_between((members[name] for name in places), spec.taxi.cars, source)
    domains = DomainSet(spec.name or path.stem, members, spec.links, places, spec.goals, spec.max_turns)
    check_set(domains, source)
    if spec.fit is not None:
        try:
            domains = with_fit(domains, spec.fit, path.parent, spec.domains)
        except InputError as error:
            raise InputError(f"{source}: fit: {error}") from None
        for name, domain in domains.domains.items():
            check_domain(domain, f"{source}: fit: {name}")
        check_set(domains, f"{source}: fit")
    return domains


def multiwoz_file(folder: Path) -> dict[str, Any]:
    """The fields of the file that would describe this folder of databases."""
    data: Any = read_yaml(MULTIWOZ)
    needed = [*(domain["entities"] for domain in data["domains"].values()), _CARS]
    if missing := [name for name in needed if not (folder / name).is_file()]:
        raise InputError(f"{folder}: a folder is read as MultiWOZ's databases, and this one lacks {', '.join(missing)}")
    cars = validate(_Cars, read_json(folder / _CARS), folder / _CARS)
    data["taxi"]["cars"] = [f"{colour} {kind}" for colour in cars.taxi_colors for kind in cars.taxi_types]
    return data
