import csv
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.domains.drafting import draft_domain
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.storing import domain_to_data
from dialogue_gym.domains.tables.files import read_table
from dialogue_gym.errors import InputError

CLEAN = 'name,area,food,price\nOlé,north,"thai, sushi",7\nMill,south,thai,\n東京,north,sushi,012\nNook,south,thai,9\n'
EXPECTED = [
    {"name": "Olé", "area": "north", "food": ["sushi", "thai"], "price": "7"},
    {"name": "Mill", "area": "south", "food": "thai"},
    {"name": "東京", "area": "north", "food": "sushi", "price": "012"},
    {"name": "Nook", "area": "south", "food": "thai", "price": "9"},
]
ROWS = list(csv.reader(CLEAN.splitlines()))
SEMICOLONS = CLEAN.replace(",", ";").replace('"thai; sushi"', "thai, sushi")
TABLES = {
    "clean.csv": CLEAN,
    "excel.CSV": "\ufeffsep=;\r\n" + SEMICOLONS.replace("\n", "\r\n"),
    "tabs.tsv": SEMICOLONS.replace(";", "\t"),
    "title.csv": "Places to eat, 2024\n\n" + CLEAN,
    "padded-title.csv": "Places;;;\nExported;today;;\n;;;\n" + SEMICOLONS + ";;;\n",
    "spaces.csv": CLEAN.replace(",north,", " ,\u00a0north\u200b , ").replace('",7', '" , 7'),
    "case.csv": CLEAN.replace("name,area", "Name , AREA").replace("Nook,south,thai", "Nook,SOUTH,Thai."),
    "accents.csv": CLEAN.replace("é", "e\u0301"),
    "missing.csv": CLEAN.replace("thai,\n", "thai,N/A\n"),
    "ragged.csv": CLEAN.replace("thai,\n", "thai\n").replace(",9", ",9,,"),
    "row-numbers.csv": "".join(f"{row or ''},{line}\n" for row, line in enumerate(CLEAN.splitlines())),
    "units-and-total.csv": CLEAN.replace("price\n", "price\n,,,EUR\n") + "Total,,,28\n",
    "list.json": json.dumps([*EXPECTED, {}]),
    "wrapped.json": json.dumps({"count": 4, "places": EXPECTED}),
    "wrapped-twice.json": json.dumps({"meta": {"page": 1}, "data": {"places": EXPECTED}}),
    "keyed.json": json.dumps({row["name"]: {k: v for k, v in row.items() if k != "name"} for row in EXPECTED}),
    "key-case.json": json.dumps(EXPECTED).replace('"area": "south"', '"Area ": "south"'),
    "rows.jsonl": "\n".join(map(json.dumps, EXPECTED)) + "\n",
    "pairs.json": json.dumps([[row["name"], {k: v for k, v in row.items() if k != "name"}] for row in EXPECTED]),
    "by-column.json": json.dumps({k: {i: row.get(k) for i, row in enumerate(EXPECTED)} for k in EXPECTED[0]}),
    "columns.json": json.dumps({k: [row.get(k) for row in EXPECTED] for k in EXPECTED[0]}),
    "lists.json": json.dumps(ROWS),
    "split.json": json.dumps({"columns": ROWS[0], "index": [0, 1, 2, 3], "data": ROWS[1:]}),
    "features.geojson": json.dumps({"features": [{"type": "Feature", "properties": row} for row in EXPECTED]}),
    "unicode-text.txt": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "wide-title.csv": "Exported,2024-01-02,by,Bob\n" + CLEAN,
    "rows.yaml": json.dumps(EXPECTED).replace('"012"', "012"),
}


def drafted(path, **options):
    """The draft as a user gets it: written to a file, and loaded from there."""
    out = path.with_name("draft.yaml")
    draft = draft_domain(path, out, **options)
    out.write_text(draft.text, encoding="utf-8")
    domain = load_domain(out)
    assert domain_to_data(domain) == domain_to_data(draft.domain)
    return domain


def constraints(domain):
    return [slot.name for slot in domain.slots if slot.constraint]


def command(*arguments):
    code = "from dialogue_gym.cli.main import main; main()"
    return subprocess.run([sys.executable, "-c", code, "domain", *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("name", TABLES)
def test_every_way_of_saving_gives_the_same_entities(write, entities, name):
    domain = drafted(write(name, TABLES[name]))
    assert entities(domain) == EXPECTED
    assert constraints(domain) == ["area", "food"]


def test_sqlite_with_several_tables(tmp_path, entities):
    path = tmp_path / "odd #name?.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute('CREATE TABLE "my ""shops""" (title, "values", size, logo)')
        database.execute("CREATE TABLE staff (name)")
        rows = [("A", "k", 4, b"\xff"), ("B", "k", 4.0, None), ("C", "k", 5, None)]
        database.executemany('INSERT INTO "my ""shops""" VALUES (?, ?, ?, ?)', rows)
    with pytest.raises(InputError, match="several tables"):
        drafted(path)
    assert entities(drafted(path, table='my "shops"')) == [
        {"name": name, "size": size} for name, size in ("A4", "B4", "C5")
    ]


def test_nested_fields_numbers_and_booleans(write, entities):
    rows = [
        {"at": {"city": "XY"[i % 2], "geo": [i, 1.5]}, "wifi": i < 2, "tags": [{"k": "ab"[i % 2]}]} for i in range(4)
    ]
    first = entities(drafted(write("t.json", json.dumps(rows))))[0]
    assert first == {"name": "entity 1", "at_city": "X", "wifi": "true", "tags_k": "a", "at_geo": "0, 1.5"}


def test_the_name_column_is_found_without_its_header(write):
    domain = drafted(write("t.csv", "id,price,Hotel,area\n1,10,Ritz,n\n2,20,Savoy,n\n3,30,Lodge,s\n4,40,Inn,s"))
    assert domain.slots[0].values == ("Ritz", "Savoy", "Lodge", "Inn")
    assert constraints(domain) == ["price", "area"]


@pytest.mark.parametrize("values", [("1,5", "5,1"), ("Paris, France", "Lyon, France"), ("a=b", 'say "hi" (twice)')])
def test_punctuation_within_one_value_is_kept(tmp_path, values):
    with (tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("name", "type"), *((f"n{row}", values[row % 2]) for row in range(6))])
    assert drafted(tmp_path / "t.csv").slots[1].values == values


def test_a_wide_table_keeps_few_constraints(write):
    rows = [{"name": f"n{row}"} | {f"c{i}": f"v{(row + i) % 3}" for i in range(80)} for row in range(9)]
    domain = drafted(write("t.json", json.dumps(rows)))
    assert (len(domain.slots), len(constraints(domain))) == (64, 8)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "no rows"),
        ("t.csv", "name,area\n", "no rows"),
        ("t.csv", "name\na\nb\n", "not a table"),
        ("t.csv", "name,area\na,\nb,\n", "no column can be searched"),
        ("t.csv", "name,area,area\na,b,c\n", "two columns are called 'area'"),
        ("t.csv", 'name,area\na,"north\nb,south\n', "line 2: .*unclosed quote"),
        ("t.csv", "name,area\na,n\nb,s\nc,High St, north\n", "row 4: 3 cells"),
        ("t.xlsx", "PK", "save it as CSV"),
        ("t.db", "just text, and long enough to be looked at", "SQLite"),
        ("t.txt", "0: {'a': 'x', 'b': 'y'}, 1: {'a': 'z', 'b': 'y'}", "not a table, but printed Python"),
        ("t.csv", "<!DOCTYPE html>\n<p>a,b</p>\n<p>c,d</p>", "not a table, but HTML"),
        ("t.csv", "\n".join(["имя;район", "Берёзка;центр", "Пушкин;юг"]).encode("cp1251"), "--encoding"),
        ("t.pdf", "%PDF", "must be a .csv"),
        ("t.json", "[1, 2]", "row 1"),
        ("t.json", '{"a": 1}', "holds no table"),
        pytest.param("t.json", "[" * 100_000, "nested", id="deep"),
        pytest.param("t.csv", "a,b\n" * 1_000_100, "1,000,000 rows", id="long"),
    ],
)
def test_bad_tables_name_the_cause(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        drafted(write(name, content))


CELLS = st.text("ab A1.,;|/=\"'(\n:#é", max_size=5) | st.sampled_from(["none", "dontcare", "null", "no", "<<", "name"])


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.lists(st.dictionaries(CELLS, CELLS | st.lists(CELLS, max_size=2), max_size=4), max_size=6))
def test_any_table_drafts_to_values_that_acts_can_carry(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("table") / "t.json"
    path.write_text(json.dumps([{"kind": "xy"[i % 2]} | rows[i % len(rows)] for i in range(3 * len(rows))]))
    if not rows:
        return
    domain = drafted(path)
    table = read_table(path)
    assert len(domain.cells) == len(table)
    assert len(table) == 3 * len(rows) or any("as filler" in note for note in table.notes)
    act = Act(Item("inform", slot.name, value) for slot in domain.slots for value in slot.values)
    assert Act.parse(str(act)) == act


def test_multiwoz_restaurants(real_data, tmp_path):
    draft = draft_domain(real_data / "tables" / "restaurant_db.json", tmp_path / "d.yaml")
    assert (len(draft.domain.cells), draft.name_column) == (110, "name")
    assert constraints(draft.domain) == ["area", "food", "pricerange"]


def test_the_two_commands(write, tmp_path):
    table, out = write("t.csv", CLEAN.replace("north", "[/b]")), tmp_path / "sub" / "d.yaml"
    made = command("init", table, "--out", out)
    assert "Constraints: area, food" in made.stdout
    assert "[/b]" in made.stdout
    assert "entities: ../t.csv" in out.read_text()
    assert json.loads(command("check", out, "--json").stdout)["entities"] == 4
    again = command("init", table, "--out", out)
    assert (again.returncode, again.stderr.count("\n")) == (2, 1)
    assert json.loads(command("init", table, "--out", out, "--overwrite", "--json").stdout)["entities"] == 4
