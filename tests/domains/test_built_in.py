import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from itertools import permutations, product
from pathlib import Path

import pytest

from dialogue_gym.domains.loading import load_domain

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["towninfo", "railway"])
def test_tables_are_what_their_scripts_write(name):
    made = subprocess.check_output([sys.executable, ROOT / "tools" / f"make_{name}.py"], text=True)
    assert made == (ROOT / "dialogue_gym" / "domains" / "builtin" / f"{name}.csv").read_text()


def test_towninfo_has_the_venues_of_the_published_example(entities):
    venues = entities(load_domain("towninfo"))
    parrot = next(venue for venue in venues if venue["name"] == "The Parrot")
    assert parrot.items() >= {"drinks": "wine", "music": "Pop", "phone": "728-66-32", "addr": "Art Square"}.items()
    assert {venue["type"] for venue in venues if venue.get("music") == "Ethnic"} == {"restaurant"}
    assert all(
        ("stars" in v) == (v["type"] == "hotel") and ("food" in v) == (v["type"] == "restaurant") for v in venues
    )
    assert len({(venue["near"], venue["area"]) for venue in venues}) == len({venue["near"] for venue in venues})


def test_railway_serves_every_route_on_every_date_in_both_classes(entities):
    domain = load_domain("railway")
    values = {slot.name: slot.values for slot in domain.slots}
    trains = entities(domain)
    wanted = set(product(permutations(values["origin"], 2), values["departure_date"], values["class"]))
    for order in ("first", "last"):
        served = Counter(
            ((train["origin"], train["destination"]), train["departure_date"], train["class"])
            for train in trains
            if order in train["order_number"]
        )
        assert served == Counter(wanted)
    assert all(len(train) == len(domain.slots) for train in trains)
    assert [s.name for s in domain.slots if s.requestable] == ["hour", "price", "train_type", "trip_time", "services"]
    assert sum(slot.constraint for slot in domain.slots) == 10


def test_appointment_has_a_calendar_and_no_rows():
    domain = load_domain("appointment")
    assert domain.cells.shape == (0, 7)
    assert [len(slot.values) for slot in domain.slots] == [0, 3, 7, 31, 12, 2, 2]
    assert domain is load_domain("Appointment")


@pytest.mark.parametrize(("name", "constraints"), [("CamRestaurants", 3), ("SFRestaurants", 6), ("Laptops11", 11)])
def test_pydial_domains_agree_with_their_databases(real_data, entities, name, constraints):
    domain = load_domain(real_data / "pydial" / f"{name}-rules.json")
    with closing(sqlite3.connect(f"file:{real_data}/pydial/{name}-dbase.db?mode=ro", uri=True)) as database:
        expected = [price for (price,) in database.execute(f"SELECT pricerange FROM {name}")]
    assert [entity["pricerange"] for entity in entities(domain)] == expected
    assert sum(slot.constraint for slot in domain.slots) == constraints
