import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dialogue_gym.domains.domain import Domain, GoalSettings, Slot
from dialogue_gym.domains.loading import load_domain, save_domain
from dialogue_gym.domains.storing import domain_from_data, domain_to_data
from dialogue_gym.errors import InputError

ROOT = Path(__file__).parents[2]
GOOD = """\
version: 1
slots:
  type: {constraint: true}
  values: {requestable: true}
entities:
  - {name: A, type: bar, values: x}
  - {name: B, type: inn, values: y}
"""
NO_ROWS = Domain(
    "corpus", "search", (Slot("name", ("b", "a")), Slot("x", (" Z", "z", "007"), True)), np.empty((0, 2), np.int32)
)


def assert_same(one, other):
    for field, value in vars(one).items():
        if isinstance(value, np.ndarray):
            np.testing.assert_array_equal(value, vars(other)[field], strict=True)
        else:
            assert value == vars(other)[field]


@pytest.mark.parametrize("name", ["domain-v1.yaml", "domain-v1.json"])
def test_version_1_files_open(entities, name):
    domain = load_domain(ROOT / "tests" / "formats" / name)
    assert entities(domain) == [
        {"name": "North", "type": "shop", "sells": ["maps", "tea"], "open": "yes", "code": "007"},
        {"name": "South", "type": "desk", "open": "no", "code": "12:30"},
    ]
    assert domain.slots[2] == Slot("sells", ("maps", "tea"), True, True, weight=2, only_with=("type", ("shop",)))
    assert domain.goals == GoalSettings(constraints=(0, 1), requests=(1, 1), no_match=0.1)
    assert (domain.patience.points, domain.max_turns, domain.slots[3].default) == (4, 12, "yes")


@pytest.mark.parametrize(
    "source", ["towninfo", "appointment", "railway", ROOT / "configs/example-domain.yaml", NO_ROWS]
)
def test_storing_is_exact(tmp_path, source):
    domain = load_domain(source)
    assert_same(domain, domain_from_data(json.loads(json.dumps(domain_to_data(domain))), "data"))
    save_domain(domain, tmp_path / "saved.json")
    assert_same(domain, load_domain(tmp_path / "saved.json"))


def test_names_are_made_unique_and_safe(write):
    rows = "".join(f"  - {{name: '{name}', type: t}}\n" for name in ["a", "A", "a (2)", "none", "", "b"])
    path = write("d.yaml", "version: 1\nslots: {type: {constraint: true}}\nentities:\n" + rows)
    assert load_domain(path).slots[0].values == ("a", "A (3)", "a (2)", "none (2)", "entity 5", "b")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 3", "version: this release reads versions 1 to 2"),
        ("version: 1", "", "version: this field is missing"),
        ("slots:", "slot:", "unknown field 'slot'; did you mean 'slots'"),
        ("constraint:", "constrant:", "slots.type: unknown field 'constrant'; did you mean 'constraint'"),
        ("constraint: true", "constraint: maybe", "slots.type.constraint: .*boolean.*'maybe'"),
        ("{constraint: true}", "", "slots.type: has no role"),
        ("constraint: true", "requestable: true", "nothing to want"),
        ("  type: {", "  typo: {", "slots.typo: .*did you mean 'type'"),
        ("constraint: true", "constraint: true, values: [bar, inns]", "values: in entity 2, .*did you mean 'inns'"),
        ("constraint: true", "constraint: true, values: [bar, inn, Bar]", "values: 'bar' .*twice"),
        ("constraint: true", "constraint: true, default: barr", "type.default: .*did you mean 'bar'"),
        ("constraint: true", "constraint: true, weight: .nan", "type.weight"),
        ("constraint: true", "constraint: true, only_with: {type: bar}", "only_with: .*circle"),
        ("requestable: true", "requestable: true, required: true", "slots.values: only a constraint"),
        ("requestable: true", "requestable: true, only_with: {typ: bar}", "only_with: .*did you mean 'type'"),
        ("requestable: true", "requestable: true, only_with: {type: pub}", "only_with.type: .*choose from bar, inn"),
        ("slots:", "goals: {requests: [3, 1]}\nslots:", r"goals.requests: write \[fewest, most\]"),
        ("slots:", "goals: {no_match: 20}\nslots:", "goals.no_match: .*less than or equal to 1"),
        ("slots:", "task: query\ngoals: {requests: [0, 1]}\nslots:", "goals.requests: a query"),
        ("slots:", "task: schedule\nslots:", "entities: a schedule has none"),
        ("slots:", "slots:\n  name: {constraint: true}", "slots.name: .*takes no role"),
        (GOOD[GOOD.index("entities") :], "entities: gone.csv", "entities: there is no file"),
        (GOOD[GOOD.index("entities") :], "", "entities: give the name"),
        pytest.param("slots:", "slots:" + "".join(f"\n  s{i}:" for i in range(62)), "limit is 64", id="65 slots"),
    ],
)
def test_mistakes_name_the_file_the_field_and_the_fix(write, old, new, message):
    with pytest.raises(InputError, match=f"d.yaml: .*{message}") as error:
        load_domain(write("d.yaml", GOOD.replace(old, new)))
    assert "\n" not in str(error.value)


def test_a_schedule_needs_whole_weeks(write):
    text = (ROOT / "dialogue_gym/domains/builtin/appointment.yaml").read_text()
    assert (
        load_domain(write("es.yaml", text.replace("dayofweek", "dia").replace("Monday", "lunes"))).slots[2].name
        == "dia"
    )
    with pytest.raises(InputError, match="day of week needs 7 values, not 6"):
        load_domain(write("d.yaml", text.replace("Monday, ", "")))


def test_only_constraints_are_limited_in_values(write):
    write("t.csv", "type,phone\n" + "".join(f"bar,{row}\n" for row in range(10_001)))
    text = "version: 1\nentities: t.csv\nslots: {type: {constraint: true}, phone: {requestable: true}}"
    assert len(load_domain(write("d.yaml", text)).slots[2].values) == 10_001
    with pytest.raises(InputError, match=r"slots\.phone: 10,001 values"):
        load_domain(write("d.yaml", text.replace("requestable", "constraint")))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cells": np.full((1, 11), 500, np.int32)}, "outside the values"),
        ({"cells": np.zeros((2, 11), np.int32)}, "entity i must have name i"),
        ({"cells": np.zeros((1, 3), np.int32)}, "11 columns"),
        ({"more_cells": np.array([[0, 1, 3]], np.int32)}, "out of range"),
        ({"goals": GoalSettings(relax=2)}, "goals.relax"),
        ({"task": "chat"}, "task"),
    ],
)
def test_a_domain_object_is_checked(change, message):
    with pytest.raises(InputError, match=message):
        load_domain(replace(load_domain("towninfo"), **change))


def test_stored_data_cannot_name_a_file_or_hold_a_bad_index():
    data = domain_to_data(load_domain("towninfo"))
    with pytest.raises(InputError, match="run: unknown field 'entities'"):
        domain_from_data(data | {"entities": "other.csv"}, "run")
    data["slots"][1]["cells"][0] = 3
    with pytest.raises(InputError, match="outside the values of 'type'"):
        domain_from_data(data, "run")


def test_other_sources_get_a_hint(write):
    for source, message in [
        ("townifno", "did you mean 'towninfo'"),
        ("gone.yaml", "no such file"),
        (None, "must be a name"),
        (write("t.csv", "a,b\n1,2"), "domain init"),
        (write("X-rules.json", '{"informable": {}, "requestable": [], "system_requestable": []}'), "X-dbase.db"),
    ]:
        with pytest.raises(InputError, match=message):
            load_domain(source)


WORDED = GOOD.replace("constraint: true", "constraint: true, called: kind, synonyms: {BAR: [pub, tavern]}")
WORDED += "wordings:\n  request(values): what does it stand for\n"


def test_wordings_and_synonyms_are_read_and_stored(write, tmp_path):
    domain = load_domain(write("d.yaml", WORDED))
    assert domain.synonyms == {"type": {"": ("kind",), "bar": ("pub", "tavern")}}
    assert domain.wordings == {"request(values)": ("what does it stand for",)}
    save_domain(load_domain(domain), tmp_path / "saved.json")
    assert_same(domain, load_domain(tmp_path / "saved.json"))


def test_a_domain_without_other_words_is_stored_as_in_the_first_release():
    file = ROOT / "tests" / "formats" / "domain-v1.json"
    assert domain_to_data(load_domain(file)) == json.loads(file.read_text())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BAR:", "barr:", "slots.type.synonyms: .*did you mean 'bar'"),
        ("called: kind", "called: ' '", "slots.type.called: list one or more texts"),
        ("what does it stand for", "[]", r"wordings.request\(values\): list one or more texts"),
    ],
)
def test_mistakes_in_other_words_are_named(write, old, new, message):
    with pytest.raises(InputError, match=message):
        load_domain(write("d.yaml", WORDED.replace(old, new)))
