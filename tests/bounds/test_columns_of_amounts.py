"""From cells to amounts and round bounds, and back to sentences."""

import pytest
from invented import FERRIES

import dialogue_gym as dg
from dialogue_gym.domains.bounds.scale import wished_values
from dialogue_gym.domains.sentences import sentence
from dialogue_gym.domains.storing import domain_from_data, domain_to_data
from dialogue_gym.errors import InputError

AT_MOST = {"bound": "at_most"}


def own_values(domain, slot=1):
    return [domain.slots[slot].values[cell] if cell >= 0 else None for cell in domain.cells[:, slot]]


@pytest.mark.parametrize(
    ("cells", "amounts", "unit"),
    [
        (["£4.50", "£1,200", "free", "?"], ["4.50", "1200", "0", None], "£"),
        (["4,50 €", "1.200 €", "12 EUR"], ["4.50", "1200", "12"], "€"),
        (["1 star", "3 stars", "4 stars", "TBC"], ["1", "3", "4", None], "stars"),
        (["-5", "\u22122.5", "0", "1 200"], ["-5", "-2.5", "0", "1200"], None),
        (["4.0", "1.2E+01", "\uff13"], ["4", "12", "3"], None),
        (["0.125", "1.250"], ["0.125", "1.250"], None),
        (["15%", "15.0%", "7%"], ["15", "15", "7"], "%"),
        (["7:05 pm", "12 a.m.", "9h30", "24:08", "10:15:00"], ["19:05", "00:00", "09:30", "24:08", "10:15"], None),
    ],
)
def test_cells_as_people_write_them(table, cells, amounts, unit):
    domain = table({"x": cells, "kind": ["shop"] * len(cells)}, x=AT_MOST)
    assert (own_values(domain), domain.slots[1].unit) == (amounts, unit)


@pytest.mark.parametrize(
    ("cells", "fields", "message"),
    [
        (["4", "ask us"], AT_MOST, "entity 2 has 'ask us'"),
        (["4", "5-6"], AT_MOST, "entity 2 has '5-6'"),
        (["500 g", "1 kg"], AT_MOST, "'500 g' cannot be compared with '1 kg'"),
        (["4", "10:15"], AT_MOST, "cannot be compared"),
        (["950", "1.200"], AT_MOST, "decimals or thousands"),
        (["?", "?"], AT_MOST, "no entity has a value"),
        (["1", "2"], {"bound": "less"}, "at_most"),
        (["1", "2"], {"unit": "kg"}, "only a slot with a 'bound'"),
        (["1", "2"], {"step": 1}, "only a slot with a 'bound'"),
        (["1", "2"], AT_MOST | {"constraint": False}, "add 'constraint: true'"),
        (["1", "2"], AT_MOST | {"default": "1"}, "has none"),
        (["1", "2"], AT_MOST | {"separator": ";"}, "one amount in each cell"),
        (["1", "2000"], AT_MOST | {"step": 1}, "choose a larger one"),
        (["1", "2"], AT_MOST | {"follows": "y"}, "unknown slot 'y'"),
        (["1", "2"], AT_MOST | {"follows": "kind"}, "times of day"),
    ],
)
def test_what_cannot_be_compared_is_refused(table, cells, fields, message):
    with pytest.raises(InputError, match=message):
        table({"x": cells, "kind": "ab"}, x=fields)


def test_the_decimal_mark_can_be_stated(table):
    assert own_values(table({"x": ["950", "1.200"]}, x=AT_MOST | {"decimal": ","})) == ["950", "1200"]


@pytest.mark.parametrize(
    ("cells", "fields", "bounds"),
    [
        ("1 2 3 5", {"bound": "at_least"}, ">=1 >=2 >=3 >=4 >=5"),
        ("3.5 41 18", AT_MOST, "<=5 <=10 <=15 <=20 <=25 <=30 <=35 <=40 <=45"),
        ("3.5 41", {"bound": "either", "step": 20}, "<=20 <=40 <=60 >=3.5 >=20 >=40"),
        ("10:07 10:50", {"bound": "at_least"}, ">=10:00 >=10:15 >=10:30 >=10:45"),
        ("7 7", AT_MOST, "<=7"),
    ],
)
def test_round_bounds(table, cells, fields, bounds):
    assert wished_values(table({"x": cells.split()}, x=fields).slots[1]) == tuple(bounds.split())


def test_a_journey_past_midnight_ends_on_the_next_day(table):
    columns, notes = {"leave": ["23:39", "23:10", "08:00"], "arrive": ["01:07", "24:38", "09:28"]}, []
    domain = table(columns, notes, leave={"bound": "at_least"}, arrive=AT_MOST | {"follows": "leave"})
    assert own_values(domain, 2) == ["25:07", "24:38", "09:28"]
    assert "next day" in notes[0]


def test_a_stored_domain_keeps_its_bounds_and_cannot_disorder_them():
    data = domain_to_data(domain := dg.load_domain(FERRIES))
    assert (data["version"], domain_from_data(data, "x").slots) == (2, domain.slots)
    data["slots"][5]["cells"][0] = 0
    with pytest.raises(InputError, match="must hold one amount"):
        domain_from_data(data, "x")
    data["slots"][5]["values"].reverse()
    with pytest.raises(InputError, match="not those of a slot with a bound"):
        domain_from_data(data, "x")


@pytest.mark.parametrize(
    ("act", "said"),
    [
        ("inform(name=A,price=18.50,stars=1)", "The price of A is €18.50 and it has 1 star."),
        ("inform(name=A,arrival=25:05)", "The arrival of A is at 01:05 the next day."),
        ("confirm(price<=20)", "You want one whose price is at most €20, is that right?"),
        ("confirm(stars>3)", "You want one that has more than 3 stars, is that right?"),
        ("inform(name=none,departure>=23:17)", "Sorry, I have nothing whose departure is at 23:17 or later."),
        ("select(price<=20,price<=25)", "Did you say at most €20, or at most €25?"),
        ("request(departure)", "What is the earliest departure that would suit you?"),
        ("request(stars)", "How many stars would you like?"),
    ],
)
def test_sentences(act, said):
    assert sentence(act, dg.load_domain(FERRIES), "A") == said
