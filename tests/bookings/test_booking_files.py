"""The `booking` section and `goals.named` in a domain file."""

from dataclasses import replace

import pytest

import dialogue_gym as dg
from dialogue_gym.domains.storing import domain_to_data

SEARCH = """
version: 2
slots: {area: {constraint: true}, phone: {requestable: true}}
entities: [{name: Alba, area: north, phone: 1}, {name: Bruno, area: south, phone: 2}]
"""
BOOK = "task: book\nbooking:\n  details: {day: [Monday, Tuesday], people: [1, 2]}\n"


@pytest.fixture
def load(tmp_path):
    def loaded(more):
        (tmp_path / "cafes.yaml").write_text(SEARCH + more)
        return dg.load_domain(tmp_path / "cafes.yaml")

    return loaded


def test_what_is_free_can_be_a_file_as_people_save_it(load, tmp_path):
    (tmp_path / "free.csv").write_text("\ufeffName;Day\r\nalba ;MONDAY\r\nBruno;\r\nAlba;Monday\r\n", "utf-8")
    assert load(BOOK + "  free: free.csv").booking.free == ((0, 0, -1), (1, -1, -1))


def test_a_row_with_only_a_name_is_no_heading(load, tmp_path):
    rows = "Alba,,\nBruno,Monday,1\nBruno,Monday,2\nBruno,,\nAlba,Tuesday,1\nAlba,Tuesday,2\n"
    (tmp_path / "free.csv").write_text("name,day,people\n" + rows)
    assert len(load(BOOK + "  free: free.csv").booking.free) == 6


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("task: book", "booking: .*'task: book'"),
        (BOOK.replace("task: book", ""), "booking: .*'task: book'"),
        (BOOK.replace("people", "Area"), "slots.Area: .*rename"),
        (BOOK.replace("people", "reference"), "slots.reference: .*rename"),
        (BOOK.replace("[1, 2]", "[]"), "details.people: list 1 to"),
        (BOOK.replace("[1, 2]", "[1, 1]"), "appears twice"),
        ("task: book\nbooking: {details: {}}", "details: list 1 to 6"),
        (BOOK + "  refused: 1", "booking.refused"),
        (BOOK + "  refused: 0.1\n  free: [{name: Alba}]", "either the chance"),
        (BOOK + "  free: [{name: Alba, day: Friday}]", "row 1, .*'Friday'"),
        (BOOK + "  free: [{name: Cora}]", "row 1, .*'Cora'"),
        (BOOK + "  free: [{name: Alba, dya: Monday}]", "column 'dya'"),
        (BOOK + "  free: [{day: Monday}]", "needs a column 'name'"),
        (BOOK + "  free: gone.csv", "booking.free: there is no file"),
    ],
)
def test_a_mistake_is_named(load, more, message):
    with pytest.raises(dg.InputError, match=message):
        load(more)


@pytest.mark.parametrize("change", [{"free": ((9, 0, 0, 0),)}, {"free": ((0, 0),)}, {"details": ("area",)}])
def test_a_domain_made_in_python_is_checked(inns, change):
    with pytest.raises(dg.InputError):
        dg.load_domain(replace(inns, booking=replace(inns.booking, **change)))


def test_a_search_names_entities_only_if_it_says_so(load):
    assert domain_to_data(load(""))["version"] == 1
    assert "named" not in load("").slot_names + load(BOOK + "goals: {named: 0}").slot_names
    domain = load("goals: {named: 1}")
    user = dg.SimulatedUser(domain)
    user.start(0)
    assert list(user.transcript.first_goal.constraints) == ["named"]
    assert (
        dg.evaluate(
            "handcrafted", domain=domain, error_rate=0, attention="perfect", patience=None, dialogues=20
        ).success
        == 1
    )


def test_a_given_goal_has_all_details_or_none(inns):
    with pytest.raises(dg.InputError, match="nights has none"):
        dg.SimulatedUser(inns).start(0, dg.Goal({"area": "north", "day": "Friday"}))
