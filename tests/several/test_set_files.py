"""Files that list several domains."""

import json
import os
import shutil
from pathlib import Path

import openpyxl
import pytest
import yaml
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.cli.domain import app
from dialogue_gym.domains.sets.storing import set_to_data
from dialogue_gym.errors import InputError

FORMATS = Path(__file__).parents[1] / "formats"
OUTING = yaml.safe_load((FORMATS / "domains-v1.yaml").read_text("utf-8"))


def written(folder, **changes):
    (folder / "set.yaml").write_text(yaml.safe_dump(OUTING | changes), "utf-8")
    return folder / "set.yaml"


def test_city_is_stored_exactly(tmp_path):
    city = dg.load_domain("city")
    dg.save_domain(city, tmp_path / "city.json")
    assert set_to_data(dg.load_domain(tmp_path / "city.json")) == set_to_data(city)
    assert list(city.domains) == ["restaurant", "hotel", "attraction", "train", "taxi"]
    assert len(city.domains["taxi"].slots[1].values) == 110 + 33 + 79


def test_a_domain_is_a_file_beside_the_list_or_a_built_in_name(tmp_path):
    shutil.copy(FORMATS / "domain-v2-booking.yaml", tmp_path / "own.yaml")
    found = dg.load_domain(written(tmp_path, domains={"cafe": "own.yaml", "park": "towninfo"}, links=[]))
    assert found.domains["cafe"].task == "book" and found.domains["cafe"].name == "cafe"
    assert found.domains["park"].slots == dg.load_domain("towninfo").slots


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "upgrade"),
        ({"links": [{"same": ["cafe-area", "park-aera"]}]}, "park-area"),
        ({"links": [{"same": ["cafe-area", "cafe-area"]}]}, "twice"),
        ({"links": [{"same": ["cafe-area", "taxi-time"]}]}, "shares no value"),
        ({"taxi": {"between": ["cafe", "zoo"]}}, "taxi.between"),
        ({"taxi": {"between": ["cafe"]}}, "two or more"),
        ({"goals": {"weights": {"cafe": 0, "park": 0}}}, "above 0"),
        ({"goals": {"sizes": [0]}}, "goals.sizes"),
        ({"domains": OUTING["domains"] | {"a-b": "towninfo"}}, "one word"),
        ({"domains": OUTING["domains"] | {"dentist": "appointment"}}, "schedule"),
        ({"domains": OUTING["domains"] | {"again": "set.yaml"}}, "lists domains itself"),
        ({"domains": OUTING["domains"] | {"zoo": {"slot": {}}}}, "domains.zoo"),
        ({"domains": OUTING["domains"] | {"zoo": None}}, "domains.zoo"),
    ],
)
def test_a_mistake_is_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        dg.load_domain(written(tmp_path, **changes))


def test_a_slot_of_a_domain_needs_no_quotes():
    text = 'inform(domain=train,train-day="same as hotel-day",train-leave>=10:15)'
    assert str(dg.Act.parse(text)) == text


def test_a_folder_that_lacks_a_database(tmp_path):
    (tmp_path / "hotel_db.json").write_text("[]", "utf-8")
    with pytest.raises(InputError, match=r"lacks restaurant_db\.json"):
        dg.load_domain(tmp_path)


@pytest.mark.skipif("DIALOGUE_GYM_DATA" not in os.environ, reason="DIALOGUE_GYM_DATA is not set")
def test_multiwoz_keeps_every_row_in_its_place():
    folder = Path(os.environ["DIALOGUE_GYM_DATA"], "multiwoz", "db")
    domains = dg.load_domain(folder).domains
    for name, key in {"train": "trainID", "hospital": "department", "hotel": "name", "police": "name"}.items():
        rows = json.loads((folder / f"{name}_db.json").read_text("utf-8"))
        assert all(ours.startswith(row[key]) for ours, row in zip(domains[name].slots[0].values, rows, strict=True))
    assert [len(domains[name].cells) for name in ("restaurant", "attraction", "taxi")] == [110, 79, 60]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, kinds in sheets.items():
        sheet = book.create_sheet(title.replace("_", " "))
        sheet.append(["name", "area", kinds[0], "phone"])
        for row in range(12):
            sheet.append(
                [
                    f"{title} {'ABCDEFGHIJKL'[row]}",
                    ["north", "south", "east"][row % 3],
                    kinds[1 + row % 2],
                    f"555 01{row:02}",
                ]
            )
    book.save(path)
    return str(path)


def test_a_workbook_with_a_sheet_for_each_domain(tmp_path):
    book = workbook(tmp_path / "town.xlsx", Cafes=("food", "cake", "soup"), Guest_houses=("view", "sea", "hills"))
    printed = CliRunner().invoke(app, ["init", book, "--out", str(tmp_path / "town.yaml")], catch_exceptions=False)
    found = dg.load_domain(tmp_path / "town.yaml")
    assert "draft with --table" in printed.output and "guest_houses: a valid search domain" in printed.output
    assert [link.same for link in found.links] == [("cafes-area", "guest_houses-area")]
    assert found.domains["guest_houses"].slot_names == ["name", "area", "view", "phone"]
    clean = {"error_rate": 0, "attention": "perfect", "patience": None}
    assert dg.evaluate("handcrafted", domain=found, user="agenda", dialogues=200, **clean).success > 0.95


def test_sheets_with_the_same_columns_are_not_taken_for_domains(tmp_path):
    book = workbook(tmp_path / "town.xlsx", May=("food", "cake", "soup"), June=("food", "cake", "soup"))
    with pytest.raises(InputError, match=r"choose with --table.*same columns"):
        CliRunner().invoke(app, ["init", book, "--out", str(tmp_path / "town.yaml")], catch_exceptions=False)
