"""What is skipped, split or merged in a table, that the draft says so, and that the domain file can undo it."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from itertools import zip_longest
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from typer.testing import CliRunner

from dialogue_gym.cli.main import app
from dialogue_gym.domains.drafting import draft_domain
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.storing import domain_to_data
from dialogue_gym.domains.tables.databases import read_only_uri
from dialogue_gym.domains.tables.table import value_key
from dialogue_gym.errors import InputError

SHOPS = "name,area,seats,open\nAsh,n,10,TRUE\nElm,n,20,FALSE\nOak,s,15,TRUE\nYew,s,25,TRUE\n"
NAMES = ("Ash", "Elm", "Oak", "Yew")


@pytest.fixture
def draft(write):
    def drafted(content, name="t.csv", **options):
        path = write(name, content)
        made = draft_domain(path, path.with_name("d.yaml"), **options)
        notes = []
        assert domain_to_data(load_domain(write("d.yaml", made.text), notes)) == domain_to_data(made.domain)
        assert set(notes) <= set(made.notes)
        comments = " ".join(line.lstrip("#- ") for line in made.text.splitlines() if line.startswith("#"))
        assert all(note.replace(" ", "") in comments.replace(" ", "") for note in made.notes)
        return made

    return drafted


def column(header, cells):
    text = io.StringIO()
    csv.writer(text).writerows([("name", header), *((f"n{row}", cell) for row, cell in enumerate(cells * 2))])
    return text.getvalue()


def slot(made, name):
    return next(slot for slot in made.domain.slots if slot.name == name)


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("Oak", "Subtotal,,30,\nOak", "row 4 as a total"),
        ("Oak", "n Total,,30,\nOak", "row 4 as a total"),
        ("Oak", "Total,n,30,\nOak", "row 4 as a total"),
        ("Ash", "Total,,70,\nAsh", "row 2 as a total"),
        ("$", "TOTAL (4 shops),,70,\nAverage,,17.5,\nMax,,25,\n", "rows 6-8 as a total"),
        ("$", 'Gesamt,,"70,00 €",\n', "row 6 as a total"),
        ("$", "Total,,99,\n", "row 6 as a total"),
        ("$", ",,70,\n", "row 6 as a total"),
        ("$", ",,0,FALSE\n,#N/A,0,FALSE\n", "rows 6-7 as filler"),
        ("Ash", "---,---,---,---\nAsh", "row 2 as filler"),
        ("$", "\nCity council\n", "row 7 as a note"),
        ("$", "Source: council, 2024\n", "row 6 as a note"),
        ("$", "Notes: one, two, three, four, five\n", "row 6 as a note"),
        ("Oak", "* closed in winter\nOak", "row 4 as a note"),
        ("$", "All of these were counted last May\n", "row 6 as a note"),
        ("Ash,n,10,TRUE\nElm,n,20,FALSE", "NORTH\nAsh,n,10,TRUE\nElm,n,20,FALSE\nSOUTH", "rows 2, 5 as a heading"),
        ("Oak", "name,area,seats,open\nOak", "row 4 as a copy of the header"),
        ("Ash", ",,people,\nAsh", "row 2 as units"),
        ("name", "Our shops\n\nname", "row 1, above the header in row 3"),
    ],
)
def test_rows_that_are_no_entities_are_skipped_and_reported(draft, old, new, note):
    made = draft((SHOPS + "$").replace(old, new).rstrip("$"))
    assert made.domain.slots[0].values == NAMES
    assert any(f"Skipped {note}" in line for line in made.notes)


@pytest.mark.parametrize(
    "row",
    [
        "Total,n,20,TRUE",
        "Total,,20,",
        "Total Wine,s,90,",
        "Max,,25,",
        "Sum,n,,",
        "Fir,,,",
        "The Old Red Lion at Ash,,,",
        ",n,12,",
        "Source: Tea,n,9,TRUE",
    ],
)
def test_entities_that_resemble_such_rows_stay(draft, row):
    assert len(draft(SHOPS + row).domain.cells) == 5


def test_a_total_among_numbers_alone_must_add_up(draft):
    table = "name,pumps,price\nRed,2,1.5\nBlue,2,1.7\nTotal,4,"
    assert [len(draft(table + price).domain.cells) for price in ("1.8", "3.2")] == [3, 2]


def test_the_domain_file_overrides_the_rules(draft, write):
    text = draft(SHOPS + "Total,,70,\n").text + "keep_rows: 6\nskip_rows: [2, 3]\n"
    assert load_domain(write("d.yaml", text)).slots[0].values == ("Oak", "Yew", "Total")


@pytest.mark.parametrize(
    ("top", "slots"),
    [
        ("name,,seats,open", ["column_2", "seats", "open"]),
        ("Our list,,,\nShop,,,open", ["column_2", "column_3", "open"]),
        ("Name,Area,Room,\n,,seats,open", ["area", "room_seats", "room_open"]),
        (",Day,,Night\nname,x,y,x", ["day_x", "day_y", "night_x"]),
        (",,Seats,\nname,area,min,max", ["area", "seats_min", "seats_max"]),
        ("Main,,Details,\nname,area,seats,open", ["area", "seats", "open"]),
        ("Sales,2024,,\nshop,area,2023,open", ["area", "2023", "open"]),
    ],
)
def test_headers_with_gaps_or_two_rows(draft, top, slots):
    made = draft(SHOPS.replace("name,area,seats,open", top))
    assert (made.domain.slots[0].values, sorted(made.domain.slot_names[1:])) == (NAMES, sorted(slots))


def test_a_table_without_a_header(draft):
    rows = SHOPS.partition("\n")[2]
    assert "--header-row 0" in draft(rows).notes[0]
    assert draft(rows, header_row=0).domain.slots[0].values == NAMES


@pytest.mark.parametrize(
    "cells",
    [
        ["0,5 l", "1,5 l", "500 ml"],
        ["1/2 in", "2 in", "1 in", "2/1 in"],
        ["1/2/2024 9:00 AM", "2/1/2024 9:00 AM"],
        ["Jan 2, 2024", "2024", "Jan 2"],
        ["Fish &amp; Chips", "Bar &amp; Grill", "Chips"],
        ["Soho, London", "Camden, London", "London"],
        ["80 km/h", "90 km/h"],
        ["AC/DC", "Queen"],
        ["Mon-Fri 9-5; Sat 10-2", "Mon-Fri 9-5"],
        ['the "Inn" | bar', '15" , black', "plain"],
    ],
)
def test_values_with_punctuation_stay_whole(draft, cells):
    made = draft(column("x", cells))
    assert (slot(made, "x").values, made.notes) == (tuple(cells), ())


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("x", ["tea, maps", "maps, wool", "tea"], {"tea", "maps", "wool"}),
        ("x", ["tea|maps", "wool|soap"], {"tea", "maps", "wool", "soap"}),
        ("x", ["tea\nmaps", "maps\ntea"], {"tea", "maps"}),
        ("x", ["red/blue", "blue/red", "red"], {"red", "blue"}),
        ("x", ["['tea', \"kid's toys\"]", "['tea']", "[]"], {"tea", "kid's toys"}),
        ("x", ["B&amp;B; inn", "inn; pub"], {"B&amp;B", "inn", "pub"}),
        ("tags", ["tea (green, black), maps", "wool"], {"tea (green, black)", "maps", "wool"}),
    ],
)
def test_plain_lists_are_split_and_reported(draft, header, cells, values):
    made = draft(column(header, cells))
    assert set(slot(made, header).values) == values
    assert any(note.startswith(f"Split {header} at") for note in made.notes)


def test_quotes_that_go_on_are_kept(draft):
    made = draft('name\tarea\n"Big" Ash\tn\n"Elm\tInn" \ts\n"a ""b"" \t c"\tn\n', "t.tsv")
    assert made.domain.slots[0].values == ('"Big" Ash', "Elm Inn", 'a "b" c')


def test_a_stray_quote_that_swallows_a_row_is_reported(draft):
    assert "In row 2, quotes join" in draft('name,area\n"Ash,n\nPizza 12",s\nOak,n\nYew,s\n').notes[0]


@pytest.mark.parametrize(("one", "other"), [("4.5", "4.50"), ("12", "12.00"), ("£3", "£3.00"), ("0,5 l", "0,50 l")])
def test_trailing_zeros_make_no_new_value(one, other):
    assert value_key(one) == value_key(other)


@pytest.mark.parametrize(
    ("one", "other"), [("1", "1,000"), ("1.5", "1.500"), ("1", "10"), ("7", "007"), ("v3.1", "v3.10")]
)
def test_other_zeros_do(one, other):
    assert value_key(one) != value_key(other)


def test_merged_values_are_reported_and_can_be_kept_apart(draft, write):
    made = draft(column("x", ["3.1", "3.1", "3.10", "4"]))
    assert (slot(made, "x").values, "'3.10' into '3.1'" in made.notes[0]) == (("3.1", "4"), True)
    for field in ("exact: true", "values: [3.1, 3.10, 4]"):
        text = made.text.replace("{constraint", f"{{{field}, constraint")
        assert load_domain(write("d.yaml", text)).slots[1].values == ("3.1", "3.10", "4")


@pytest.mark.parametrize(
    ("encoding", "values"),
    [
        ("cp1252", ["Piñón", "Søren\u2019s", "crème"]),
        ("utf-8", ["€", "★★★", "½ m²"]),
        ("utf-16", ["東京", "Łódź"]),
    ],
)
def test_the_encoding_is_found_and_recorded(draft, encoding, values):
    made = draft(column("x", values).encode(encoding))
    assert (list(slot(made, "x").values), f"encoding: {encoding}\n" in made.text) == (values, True)


def test_a_named_encoding_is_used(draft):
    table = column("x", ["Łódź", "Gdańsk"]).encode("cp1250")
    assert slot(draft(table, encoding="cp1250"), "x").values == ("Łódź", "Gdańsk")
    for wrong, message in [("klingon", "unknown encoding"), ("hex", "unknown encoding"), ("utf-8", "not utf-8 text")]:
        with pytest.raises(InputError, match=message):
            draft(table, encoding=wrong)


@pytest.mark.parametrize("name", ["Shop Name", "shopName", "Nombre de la tienda", "Bezeichnung", "店名", "Product"])
def test_clear_headers_outrank_the_figures(draft, name):
    flags = ",".join(f"Flag {number}" for number in range(9))
    rows = [f"Shop ID,Address,Owner name,{name},Postcode,{flags},Colour"]
    for row in range(20):
        cells = row, f"{row} Mill Lane", f"Owner {row}", f"Mart {row % 12}", f"B{row % 2}", *["abc"[row % 3]] * 9
        rows.append(",".join(map(str, cells)) + f",c{row % 7}")
    made = draft("\n".join(rows))
    assert (made.name_column, made.left_out) == (name, {"Shop ID": "an identifier"})
    assert (slot(made, "colour").constraint, slot(made, "postcode").constraint) == (True, False)


def test_keys_that_are_identifiers_are_no_names(draft, write):
    rows = {f"p{row}": {"title": name, "area": "ns"[row % 2]} for row, name in enumerate(NAMES)}
    assert draft(json.dumps(rows), "t.json").domain.slots[0].values == NAMES
    earlier = write("d.yaml", "version: 1\nentities: t.json\nslots: {area: {constraint: true}}")
    assert load_domain(earlier).slots[0].values == tuple(rows)


def test_a_repeated_json_key_is_reported(draft):
    made = draft('{"Ash": {"area": "n"}, "Ash": {"area": "s"}, "Elm": {"area": "n"}}', "t.json")
    assert "repeated key: 'Ash'" in made.notes[0]


def test_a_draft_asks_for_no_more_constraints_than_an_entity_has(draft):
    made = draft("name,a,b\n" + "".join(f"n{row},{'xy'[row % 2]},\nm{row},,{'xy'[row % 2]}\n" for row in range(4)))
    assert made.domain.goals.constraints == (1, 1)


def test_a_pydial_constraint_that_no_row_fills(write, tmp_path):
    with closing(sqlite3.connect(tmp_path / "X-dbase.db")) as database, database:
        database.execute("CREATE TABLE X (name, area, near, mood)")
        database.executemany("INSERT INTO X VALUES (?, ?, NULL, 'not available')", [("a", "n"), ("b", "s")])
    slots = ["area", "near", "mood", "view"]
    informable = {"area": ["n", "s"], "near": ["park"], "mood": [], "view": ["sea"]}
    rules = {"informable": informable, "requestable": ["area"], "system_requestable": slots}
    domain = load_domain(write("X-rules.json", json.dumps(rules)))
    assert {s.name: s.values for s in domain.slots if s.constraint} == {
        "area": ("n", "s"),
        "near": ("park",),
        "view": ("sea",),
    }


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/data/a #1?.db"), "file:///data/a%20%231%3F.db"),
        (PureWindowsPath(r"C:\My data\é%.db"), "file:///C:/My%20data/%C3%A9%25.db"),
        (PureWindowsPath(r"\\server\share\a.db"), "file:////server/share/a.db"),
    ],
)
def test_a_database_uri_names_no_host(path, uri):
    assert read_only_uri(path) == uri + "?mode=ro"


def test_a_file_that_took_another_row_for_the_header_still_loads(write, entities):
    write("t.csv", SHOPS.replace("area", ""))
    text = "version: 1\nentities: t.csv\nslots: {name: {column: Ash}, n: {constraint: true}}"
    assert entities(load_domain(write("d.yaml", text)))[0] == {"name": "Ash", "n": "n"}


def test_versions_keep_their_zeros(draft):
    assert slot(draft(column("Version", ["3.1", "3.10"])), "version").values == ("3.1", "3.10")


def test_a_table_that_was_saved_again_as_utf8_is_not_garbled(draft, write, tmp_path):
    table = column("x", ["crème", "thé"])
    draft(table.encode("cp1252"))
    write("t.csv", table)
    with pytest.raises(InputError, match="write 'encoding: utf-8'"):
        load_domain(tmp_path / "d.yaml")


def test_a_failed_formula_is_an_empty_cell(write):
    table = write("t.csv", "name,area,price\nAsh,n,#DIV/0!\nElm,s,4\nOak,n,#REF!\nYew,s,5\n")
    assert {slot.name: slot.values for slot in draft_domain(table).domain.slots}["price"] == ("4", "5")


def test_an_error_in_json_shows_what_stands_there(write):
    with pytest.raises(InputError, match=r"line 2: not valid JSON.* at '// shops'"):
        draft_domain(write("t.json", "[\n// shops\n]"))


@pytest.mark.parametrize(
    ("encoding", "values"),
    [
        ("gbk", ["四川火锅", "广州点心"]),
        ("big5", ["台北", "牛肉麵", "小籠包"]),
        ("cp932", ["東京", "すし屋", "ラーメン"]),
        ("cp949", ["서울", "김치찌개"]),
        ("koi8-r", ["Берёзка", "центр"]),
        ("cp1253", ["Αθήνα", "Ταβέρνα"]),
        ("cp1250", ["Plzeň", "Dvořák"]),
        ("cp1252", ["£", "££", "€€€"]),
    ],
)
def test_other_encodings_give_the_right_letters_or_name_the_flag(draft, encoding, values):
    table = column("x", values).encode(encoding)
    try:
        made = draft(table)
    except InputError as error:
        assert "uncertain" in str(error) and "--encoding" in str(error)
        made = draft(table, encoding=encoding)
    assert list(slot(made, "x").values) == values


def test_a_stray_byte_in_utf8_is_located(draft):
    with pytest.raises(InputError, match="mixed with another encoding, first in line 6"):
        draft(column("x", ["crème brûlée", "pâté"]).encode() + "z,thé\n".encode("cp1252"))


ROOMS = "Room,Wing,Beds\nLark,east,1\nWren,west,2\nKite,east,2\nTeal,west,3\nRook,east,1\n"


@pytest.mark.parametrize(
    "below",
    [
        "\nCleaners\nWho,Shift,Pager\nAda,early,71\nBo,late,72\n",
        "\nPerson,Job,Shift\nAda,porter,early\nBo,cook,late\n",
        "Employee,Team,Pager\nAda,front,71\nBo,back,72\n",
        "\nMonth,2025,2026\nMay,40,44\nJune,50,55\n",
        "\nExtra,Charge\ncot,5\ndog,10\n",
        "\nName,Day,Hours,Phone,Email\nAda,Mon,4,71,a@b.c\n",
        "Key\nCode,Meaning\nE,by the lift\nW,by the stairs\n",
        "\nLegend:\nE,by the lift\nW,by the stairs\n",
    ],
)
def test_a_second_table_is_skipped(draft, below):
    made = draft(ROOMS + below)
    assert domain_to_data(made.domain) == domain_to_data(draft(ROOMS).domain)
    assert "as another table" in made.notes[0]


@pytest.mark.parametrize(
    "below",
    [
        "\nSwan,north,4\nCoot,north,2\n",
        "\nSwan,annex,ask\nCoot,east,2\n",
        "\nRoom,Wing,Beds\nSwan,north,4\nCoot,south,2\n",
        "Day,north,7\nSwan,east,4\nCoot,south,2\n",
        "\nSwan,north,\nCoot,south,2\n",
    ],
)
def test_a_section_after_an_empty_row_is_the_same_table(draft, below):
    assert draft(ROOMS + below).domain.slots[0].values[-2:] == ("Swan", "Coot")


def side_by_side(*more):
    return "".join(f"{left or ',,'}{right}\n" for left, right in zip_longest(ROOMS.split(), more, fillvalue=""))


@pytest.mark.parametrize(
    "beside",
    [
        [",,Wing,Lift", ",,east,yes", ",,west,no"],
        ["", "", ",,E,by the lift", ",,W,by the stairs"],
        [",Key,Meaning", ",1,single", ",2,double"],
        [",,Rates,", *(f",,week {week},{week}0" for week in range(8))],
        [",,Staff,Shift", ",,Ada,early", ",,Bo,late", ",,Cy,late", ",,Di,early"],
        [",,Wings", ",,east", ",,west"],
        [",,Staff,Wage", *(f",,{name},12" for name in ("Ada", "Bo", "Cy", "Di", "Ed"))],
        [",,Staff,Wage,Age,Desk", *(f",,{name},12,30,a" for name in ("Ada", "Bo", "Cy", "Di", "Ed"))],
        [",,Name,Wage", *(f",,{name},12" for name in ("Ada", "Bo", "Cy", "Di", "Ed"))],
    ],
)
def test_a_legend_gives_no_facts(draft, beside):
    made = draft(side_by_side(*beside))
    assert domain_to_data(made.domain) == domain_to_data(draft(ROOMS).domain)
    assert "beside the table" in " ".join(made.notes)


@pytest.mark.parametrize(
    "beside", [[",,View", ",,sea", ",,yard", ",,sea", ",,hill", ",,sea"], [",,Notes", ",,damp", ",,new carpet"]]
)
def test_a_column_after_a_spacer_is_the_same_table(draft, beside):
    made = draft(side_by_side(*beside))
    assert len(made.domain.slots) == 4 and "past an empty one" in made.notes[0]


@pytest.mark.parametrize("beside", [",,Open,Close", ",,Cleaner,Pay"])
def test_columns_that_may_be_another_table_are_never_taken_silently(draft, beside):
    made = draft(side_by_side(beside, *(f",,{9 + row % 2},{15 + row}" for row in range(5))))
    assert len(made.domain.slots) == 5 and repr(beside.split(",")[-1]) in made.notes[0]


def test_files_that_name_columns_of_other_tables_still_load(write):
    text = "version: 1\nentities: t.csv\nslots: {wing: {constraint: true}, lift: {requestable: true}}"
    write("t.csv", side_by_side(",,Side,Lift", ",,east,yes", ",,west,no"))
    assert load_domain(write("d.yaml", text)).slot_names == ["name", "wing", "lift"]
    write("t.csv", ROOMS.replace("Beds", "Beds,Lift") + "\nName,Day,Hours,Phone\nAda,Mon,4,71\n")
    with pytest.warns(UserWarning, match="left out the slot 'lift'"):
        assert load_domain(write("d.yaml", text)).slot_names == ["name", "wing"]


@pytest.mark.parametrize(
    "mark", ["?", "???", "unknown", "(Not known)", "TBC", "t.b.d.", "n.a.", "NA", "NaN", "--", "—"]
)
def test_a_placeholder_is_an_empty_cell_unless_the_file_lists_it(draft, write, mark):
    made = draft(column("x", ["low", "high", mark]).replace("n0", "Unknown"))
    assert (slot(made, "x").values, made.domain.slots[0].values[0]) == (("low", "high"), "Unknown")
    assert f"Took {mark!r} in x for an empty cell" in made.notes[0]
    listing = made.text.replace("{constraint", f"{{values: [low, high, '{mark}'], constraint")
    assert load_domain(write("d.yaml", listing)).cells[2, 1] == 2


@pytest.mark.parametrize("values", [("EU", "NA", "APAC"), ("none", "street", "garage")])
def test_values_that_resemble_placeholders_stay(draft, values):
    assert slot(draft(column("x", values)), "x").values == values


@pytest.mark.parametrize(
    ("yes", "no"),
    [("x", ""), ("GF", ""), ("✓", "-"), ("✓", "✗"), ("✔", "x"), ("*", ""), ("🌱", ""), ("1", ""), ("Halal", "")],
)
def test_a_column_of_marks_is_a_yes_or_no_constraint(draft, entities, yes, no):
    made = draft(column("suits", [yes, no, no, "?"]))
    assert [row.get("suits") for row in entities(made.domain)[:4]] == ["yes", "no", "no", None]
    assert slot(made, "suits").constraint


def test_other_columns_with_blanks_are_no_flags(draft, write):
    rows = "name,area,city,wifi,dogs\na,n,York,yes,no\nb,s,York,no,\nc,n,,,no\nd,s,,yes,\n"
    assert "flag" not in draft(rows).text
    assert slot(draft(column("open", ["yes"] * 12 + [""])), "open").values == ("yes",)
    text = draft(column("suits", ["V", ""])).text
    write("t.csv", column("suits", ["V", "", "VG"]))
    with pytest.raises(InputError, match="flag: the column also holds 'VG'"):
        load_domain(write("d.yaml", text))


@pytest.mark.parametrize("mark", ["Any", "all", "All seasons", "both"])
def test_any_matches_every_value(draft, entities, mark):
    made = draft(column("season", [mark, "summer", "winter"]))
    assert [row["season"] for row in entities(made.domain)[:3]] == [["summer", "winter"], "summer", "winter"]
    assert "to match every value" in made.notes[0]


@pytest.mark.parametrize("header", ["material", "Colour", "finish"])
def test_a_quality_names_nothing(draft, header):
    rows = zip(range(5), ["bed", "bed", "desk", "desk", "stool"], ["ash", "red", "teak", "ash", "lime"], strict=True)
    made = draft(f"id,kind,{header}\n" + "".join(f"{n},{kind},{value}\n" for n, kind, value in rows))
    assert (made.name_column, slot(made, header.lower()).constraint) == ("id", True)


SEATS = {"2026-01-05": {"seats": "few"}, "2026-01-06": {"seats": "many"}}


@pytest.mark.parametrize(
    "data",
    [
        [{"name": name, "days": SEATS} for name in ("Jive", "Tango")],
        [{"name": name, "seats": {day: row["seats"] for day, row in SEATS.items()}} for name in ("Jive", "Tango")],
        {name: {"plan": {"days": SEATS}} for name in ("Jive", "Tango")},
        dict.fromkeys(("Jive", "Tango"), SEATS),
        {day: [{"name": name} | row for name in ("Jive", "Tango")] for day, row in SEATS.items()},
    ],
)
def test_a_map_by_date_gives_a_row_for_each(draft, entities, data):
    made = draft(json.dumps(data), "t.json")
    found = sorted((row["name"].split()[0], row["date"], row["seats"]) for row in entities(made.domain))
    assert found == [(name, day, row["seats"]) for name in ("Jive", "Tango") for day, row in SEATS.items()]
    assert slot(made, "date").constraint and "Made a row for each" in made.notes[0]


def test_maps_by_id_may_nest_and_an_earlier_draft_reads_as_it_did(draft, write, entities):
    def hall(name):
        rooms = {f"{name}-{size}": {"size": size, "days": SEATS} for size in ("big", "wee")}
        return {"name": name, "rooms": rooms, "reviews": {"r1": {"stars": name}, "r2": {"stars": "5"}}}

    made = draft(json.dumps([hall("Corn"), hall("Guild")]), "t.json")
    assert (len(made.domain.cells), made.domain.slot_names) == (8, ["name", "rooms_id", "size", "date", "seats"])
    earlier = "version: 1\nentities: t.json\nslots: {rooms_corn_big_size: {constraint: true}}"
    assert len(load_domain(write("d.yaml", earlier)).cells) == 2


def test_fields_with_fixed_names_stay_columns(draft):
    hours = {"mon": {"from": "9"}, "tue": {"from": "10"}}
    rows = [{"name": n, "area": n[0], "at": {"line1": n, "line2": "x"}, "hours": hours} for n in ("aa", "ab", "bb")]
    assert len(draft(json.dumps(rows), "t.json").domain.cells) == 3


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["Y", "Y", "N", "Yes", "No"], ("Yes", "No")),
        (["TRUE", "no", "1", "0", "yes"], ("yes", "no")),
        (["Y", "yes", "N", "no", "on request"], ("yes", "no", "on request")),
        (["St. Ives", "St Ives", "St Ives", "st.ives", "Looe"], ("St Ives", "Looe")),
        (["B&B", "B and B", "B&B", "take-away", "take-away", "takeaway"], ("B&B", "take-away")),
        (["café", "café", "cafe", "King's Inn", "King's Inn", "Kings Inn"], ("café", "King's Inn")),
    ],
)
def test_a_draft_merges_what_is_plainly_one_value(draft, write, cells, values):
    made = draft(column("x", cells))
    assert slot(made, "x").values == values and "Merged spellings in x" in made.notes[0]
    exact = made.text.replace("    merge:", "    exact: true\n    merge:")
    assert set(load_domain(write("d.yaml", exact)).slots[1].values) == set(cells)


@pytest.mark.parametrize(
    "values",
    [("N", "NO", "SO"), ("A", "A-", "A+"), ("1-5", "15", "1.5"), ("C", "C#"), ("pâte", "pâté"), ("0", "1", "no", "2")],
)
def test_values_that_only_look_alike_stay_apart(draft, values):
    assert slot(draft(column("x", values)), "x").values == values


def test_a_file_without_merge_keeps_its_values_and_is_told_of_them(write):
    write("t.csv", column("x", ["St Ives", "St. Ives"]))
    text, notes = "version: 1\nentities: t.csv\nslots: {x: {constraint: true}}", []
    assert load_domain(write("d.yaml", text), notes).slots[1].values == ("St Ives", "St. Ives")
    assert "'St Ives' and 'St. Ives'" in notes[0]
    with pytest.raises(InputError, match=r"merge: 'b' .* appears twice"):
        load_domain(write("d.yaml", text.replace("true", "true, merge: {a: b, c: b}")))


def test_piped_output_shows_a_constraints_values_whole(write):
    towns = [f"{side} Little Snoring" for side in ("North", "South", "East", "West", "Upper", "Lower")]
    table = write("t.csv", column("town", towns))
    result = CliRunner().invoke(app, ["domain", "init", str(table), "--out", str(table.with_name("d.yaml"))])
    assert ", ".join(towns) in result.stdout


@pytest.mark.parametrize(("header", "mark"), [("Floor", "1"), ("Stars", "1"), ("Grade", "A"), ("Energy", "B")])
def test_a_sparse_column_of_one_number_or_grade_is_no_flag(draft, header, mark):
    rows = f"name,area,{header}\nAsh,n,{mark}\nElm,s,\nOak,n,{mark}\nYew,s,\n"
    assert "flag" not in draft(rows).text and "flag" in draft(rows.replace(header, "Accessible by bus")).text


@pytest.mark.parametrize("field", ["variants", "on_sale"])
def test_a_list_of_variants_gives_a_row_for_each(draft, write, entities, field):
    reviews = [{"by": "Ada", "stars": 4}, {"by": "Bo", "stars": 5}]
    listed = [{"colour": "red", "price": "low"}, {"colour": "blue", "price": "high"}]
    rows = [{"name": name, "reviews": reviews, field: listed} for name in ("Mug", "Jug")] + [{"name": "Pot", field: []}]
    made = draft(json.dumps(rows), "t.json")
    found = [(row["name"].split()[0], row.get("colour"), row.get("price")) for row in entities(made.domain)]
    assert found == [(name, *entry.values()) for name in ("Mug", "Jug") for entry in listed] + [("Pot", None, None)]
    assert f"Made a row for each entry of '{field}'." in made.notes[0]
    earlier = f"version: 1\nentities: t.json\nslots: {{{field}_colour: {{constraint: true}}}}"
    assert len(load_domain(write("d.yaml", earlier)).cells) == 3


@pytest.mark.parametrize(
    ("headers", "called"),
    [("Price per night,Size", ["price_per_night"]), ("Price,Size", []), ("Price per night,Deposit", [])],
)
def test_the_only_column_of_money_is_called_the_price(draft, headers, called):
    made = draft(f"name,{headers}\nAsh,£80,10\nElm,£95,20\nOak,£110,30\n")
    assert made.domain.synonyms == {name: {"": ("price",)} for name in called}
