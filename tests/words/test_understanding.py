from dataclasses import replace
from datetime import date
from functools import cache

import pytest

import dialogue_gym as dg
from dialogue_gym.acts.scores import MAX_TEXT_LENGTH
from dialogue_gym.words.numbers import further_forms, spoken_forms
from dialogue_gym.words.text import split_words
from dialogue_gym.words.typed.reader import TextReader

WEDNESDAY = date(2027, 1, 6).toordinal()


@pytest.fixture(scope="module")
def reader(domain_named):
    return cache(lambda name: TextReader(domain_named(name)))


def best(reader, text, after="hello()", first_day=0):
    reader.note(after, first_day)
    return reader.read(text)[0][0]


@pytest.mark.parametrize(
    ("domain", "after", "text", "act"),
    [
        (
            "towninfo",
            "hello()",
            "A cheep resturant in the center!",
            "inform(type=restaurant,area=centre,pricerange=cheap)",
        ),
        ("towninfo", "hello()", "we fancy a pub with jazz", "inform(type=bar,music=Jazz)"),
        ("towninfo", "hello()", "a four-star hotel", "inform(type=hotel,stars=4)"),
        ("towninfo", "hello()", "a table for 2, vegetarian please", "inform(food=vegetarian)"),
        ("towninfo", "request(stars)", "2", "inform(stars=2)"),
        ("towninfo", "request(area)", "I don't mind", "inform(area=dontcare)"),
        ("towninfo", "confirm(food=Thai)", "no, Indian", "negate(food=Indian)"),
        ("towninfo", "confirm(food=Thai)", "Indian, not Thai", "deny(food=Thai,food=Indian)"),
        ("towninfo", "confirm(food=Thai)", "oh no, Indian", "negate(food=Indian)"),
        ("towninfo", "hello()", "a bar, but no jazz", "deny(music=Jazz,type=bar)"),
        ("towninfo", "reqmore()", "Is it near the cinema?", "confirm(near=Cinema)"),
        ("towninfo", "reqmore()", "where's that, and what's their number?", "request(addr,phone)"),
        ("towninfo", "reqmore()", "is there another one", "reqalts()"),
        ("towninfo", "reqmore()", "the Silver Pepper's phone", 'inform(name="The Silver Pepper")|request(phone)'),
        ("towninfo", "hello()", "Korean would be lovely", "inform(food=Korean)"),
        ("towninfo", "hello()", "somewhere close to the Zoo", "inform(near=Zoo)"),
        ("railway", "hello()", "Madrid to Valencia", "inform(origin=Madrid,destination=Valencia)"),
        ("railway", "request(origin)", "Madrid", "inform(origin=Madrid)"),
        ("railway", "request(destination)", "Madrid", "inform(destination=Madrid)"),
        (
            "railway",
            "hello()",
            "I want to arrive tomorrow at 9am",
            "inform(arrival_date=tomorrow,arrival_hour=morning)",
        ),
        ("railway", "hello()", "the first train in first class", "inform(order_number=first,class=first)"),
        ("railway", "hello()", "I want to purchase something", "hello()"),
        ("appointment", "hello()", "may I come on 18 January at 3pm", "inform(dayofmonth=18,month=January,time=pm)"),
        ("appointment", "hello()", "I am free tomorrow", "inform(dayofmonth=7,month=January)"),
        ("appointment", "hello()", "next week", "inform(week=2)"),
        ("appointment", "hello()", "I'm busy on Monday", "deny(dayofweek=Monday)"),
        ("inns", "hello()", "3 stars 4 rooms", "inform(Stars=3,Rooms=4)"),
        ("inns", "hello()", "stars 3 rooms 4", "inform(Stars=3,Rooms=4)"),
        ("inns", "hello()", "York, without a pool", "inform(City=York,has_swimming_pool=false)"),
        ("inns", 'request("Pet friendly")', "yes", 'inform("Pet friendly"=yes)'),
        ("inns", "hello()", "March 6th, half past three", 'inform("Opening day"="2027-03-06","Check in"="15:30")'),
        ("inns", "hello()", "grade A-, please", 'inform(Grade="A-")'),
        ("inns", "hello()", "I like the place", "null()"),
    ],
)
def test_typed_text(reader, domain, after, text, act):
    assert best(reader(domain), text, after, WEDNESDAY * (domain == "appointment")) == dg.Act.parse(act)


def test_a_question_still_stands_after_a_repeat(reader):
    reader("railway").note("request(origin)")
    assert best(reader("railway"), "Madrid", "repeat()") == dg.Act.parse("inform(origin=Madrid)")


def test_two_values_for_one_slot_share_the_score(reader):
    reader("towninfo").note("hello()")
    scores = {str(act): score for act, score in reader("towninfo").read("Thai or Indian")}
    assert scores == pytest.approx({"inform(food=Thai)": 0.5, "inform(food=Indian)": 0.5}, abs=0.05)


def test_a_recognisers_scores_carry_over(reader):
    reader("towninfo").note("request(food)")
    heard = [("thai food", 0.1), ("italian food", 0.8)]
    nbest = reader("towninfo").read(heard)
    assert nbest[0][0] == dg.Act.parse("inform(food=Italian)")
    assert 0.5 < nbest[0][1] < sum(score for _, score in nbest) <= 0.9 + 1e-9


def test_a_domain_adds_wordings_and_synonyms():
    wordings = {"deny(food)": ("$value gives me hives",), "request(phone)": ("give us a bell",), "bye": ("toodle pip",)}
    synonyms = {"food": {"": ("grub",), "Thai": ("siamese",)}, "area": {"dontcare": ("all over",)}}
    own = TextReader(replace(dg.load_domain("towninfo"), wordings=wordings, synonyms=synonyms))
    expected = {
        "siamese gives me hives": "deny(food=Thai)",
        "give us a bell": "request(phone)",
        "what is the grub": "request(food)",
        "all over": "inform(area=dontcare)",
        "toodle pip": "bye()",
    }
    assert {text: str(best(own, text, "reqmore()")) for text in expected} == expected


@pytest.mark.parametrize(
    ("wordings", "message"),
    [
        ({"infrom(food)": "$value"}, "did you mean 'inform'"),
        ({"inform(fod)": "$value"}, "did you mean 'food'"),
        ({"inform(food)": "some food"}, r"needs \$value"),
        ({"request(food)": "$value"}, r"unknown placeholder \$value"),
        ({"request": "tell me"}, r"needs \$slot"),
        ({"inform(food)": "{value}"}, r"written as \$value"),
        ({"bye(food)": "ta"}, "has no slot"),
        ({"inform(phone)": "$value"}, "not a constraint"),
    ],
)
def test_a_bad_wording_is_refused_on_loading(wordings, message):
    with pytest.raises(dg.InputError, match=message):
        dg.load_domain(replace(dg.load_domain("towninfo"), wordings={key: (text,) for key, text in wordings.items()}))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("x" * (MAX_TEXT_LENGTH + 1), "at most 1,000 characters"),
        ("a " * 101, "at most 100 words"),
        (None, "give a text"),
        ([(b"thai", 1.0)], "give a text"),
        ([("thai", -1)], "probabilities"),
        ([("thai", 0.8), ("tie", 0.8)], "add up to 1.6"),
    ],
)
def test_bad_texts(reader, texts, message):
    with pytest.raises(dg.InputError, match=message):
        reader("towninfo").read(texts)


def test_the_fullest_texts_fit(reader):
    values = [value for slot in dg.load_domain("towninfo").slots[1:9] for value in slot.values if " " not in value]
    texts = [(" ".join((values[start:] + values * 2)[:100]), 0.1) for start in range(10)]
    assert 0 < sum(score for _, score in reader("towninfo").read(texts)) <= 1


def test_words_numbers_dates_and_times():
    assert split_words("I am at Café Zoë's, 4.5km, $1,200 at 2p.m.") == (
        *("im", "at", "cafe", "zoes", "4.5", "km", "$", "1200", "at", "2", "pm"),
    )
    assert spoken_forms("42") == ["42", "forty two"]
    assert spoken_forms("2027-03-22") == ["22nd of march 2027", "march 22nd 2027"]
    assert {"quarter to 3", "2:45 pm"} <= set(further_forms("14:45"))
    assert spoken_forms("2027-02-30") == spoken_forms("25:00") == []
