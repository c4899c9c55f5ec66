import pytest

import dialogue_gym as dg


def draft(tmp_path, **columns):
    columns = {"Name": ["Ash", "Birch", "Cedar", "Elm"], "Area": ["north", "south"] * 2} | columns
    lines = [";".join(row) for row in (columns, *zip(*columns.values(), strict=True))]
    (tmp_path / "t.csv").write_text("\n".join(lines), "utf-8")
    return dg.draft_domain(tmp_path / "t.csv", tmp_path / "t.yaml")


@pytest.mark.parametrize(
    ("header", "cells", "bound", "unit"),
    [
        ("Price", "4.50|12|7|", "at_most", None),
        ("Eintritt", "4,50 €|12 €|7 €|9 €", "at_most", "€"),
        ("price_eur", "4|12|7|9", "at_most", "€"),
        ("Price per night", "£40|£120|£70|free", "at_most", "£"),
        ("Weight (kg)", "4|12|7|9", "at_most", "kg"),
        ("Stars", "1|3|3|5", "at_least", None),
        ("Screen", "13 inches|14 inches|15.6 inches|13 inches", "either", "inches"),
        ("Departs", "7:05|9:10|13:00|22:15", "at_least", None),
        ("Time", "7 pm|9:10 pm|1 pm|10 am", "either", None),
        ("Phone", "5550101|5550102|5550113|5550104", None, None),
        ("Postcode", "10115|10117|20095|80331", None, None),
        ("Price code", "4|12|7|9", None, None),
        ("Year", "1999|2004|2011|2020", None, None),
        ("Room", "101|102|204|305", None, None),
        ("Platform", "1|2|4|7", None, None),
        ("Resolution", "720p|1080p|1440p|2160p", None, None),
        ("Length", "3:45|4:10|2:58|6:01", None, None),
        ("Time", "0905|1015|1130|1745", None, None),
        ("Price", "4|12|7|ask", None, None),
        ("Weight", "500 g|1 kg|2 kg|750 g", None, None),
        ("Date", "2024-05-01|2024-05-02|2024-06-01|2024-07-01", None, None),
    ],
)
def test_only_quantities_become_bounds(tmp_path, header, cells, bound, unit):
    drafted = draft(tmp_path, **{header: cells.split("|")})
    assert [(slot.bound, slot.unit) for slot in drafted.domain.slots[2:]] == [(bound, unit)]
    assert any("Searched by a bound" in note for note in drafted.notes) == bool(bound)
    (tmp_path / "t.yaml").write_text(drafted.text, "utf-8")
    assert dg.load_domain(tmp_path / "t.yaml").slots == drafted.domain.slots


def test_a_draft_says_which_cell_keeps_a_price_from_being_a_bound(tmp_path):
    (note,) = draft(tmp_path, Price=["4", "12", "7", "ask"]).notes
    assert "Kept as text the column 'Price': entity 4 has 'ask'" in note


def test_an_arrival_before_its_departure_is_on_the_next_day(tmp_path):
    drafted = draft(
        tmp_path, leaveAt=["08:00", "12:00", "23:39", "23:10"], arriveBy=["09:00", "13:00", "01:07", "24:08"]
    )
    arrive = drafted.domain.slots[3]
    assert [arrive.values[cell] for cell in drafted.domain.cells[:, 3]] == ["09:00", "13:00", "25:07", "24:08"]
    assert "follows: leaveat" in drafted.text
