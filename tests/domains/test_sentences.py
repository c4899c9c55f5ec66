from dataclasses import replace

import pytest

from dialogue_gym import Act, InputError, load_domain
from dialogue_gym.domains.domain import Slot
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS
from dialogue_gym.domains.sentences import Voice, sentence
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts


def town(**templates):
    return replace(load_domain("towninfo"), templates=templates)


@pytest.mark.parametrize(
    ("act", "text"),
    [
        ("confreq(type=bar,area)", "All right, one whose type is bar. What area would you like?"),
        ("select(area=east,area=dontcare)", "Did you say east, or any area?"),
        ("confirm(pricerange)", "Do you want to know the price range?"),
        (
            "inform(name=X,type=bar,area=east,stars=2)",
            "How about X? Its type is bar, its area is east and it has 2 stars.",
        ),
        ('inform(name=X,phone=1,food="not available")', "The phone of X is 1. I do not know the food of X."),
        ("inform(name=none,type=bar,stars=1)", "Sorry, I have nothing whose type is bar and that has 1 star."),
        ("inform(name=none,name!=X,type=bar)", "Sorry, X is the only match."),
        ("inform(count=3)|reqmore()", "inform(count=3) Is there anything else?"),
    ],
)
def test_default_sentences(act, text):
    assert sentence(act, town()) == text


@pytest.mark.parametrize(
    ("slot", "act", "text"),
    [
        ("has_swimming_pool", "inform(name=X,{}=true)", "X has a swimming pool."),
        ("SwimmingPool", "inform(name=X,{}=false)", "X has no swimming pool."),
        ("parking", "request({})", "Would you like one that has parking?"),
        ("is_open", "confirm({}=false)", "You want one that is not open, is that right?"),
        ("allows_dogs", "inform(name=none,{}=true)", "Sorry, I have nothing that allows dogs."),
        ("dogs_allowed", "request({})", "Would you like one that allows dogs?"),
        ("dogs_allowed", "inform(name=X,{}=false)", "X does not allow dogs."),
        ("is_breakfast_included", "inform(name=X,{}=true)", "X includes breakfast."),
        ("parking_available", "inform(name=X,{}=false)", "X has no parking."),
        ("wheelchair_accessible", "inform(name=X,{}=true)", "X is wheelchair accessible."),
    ],
)
def test_slots_that_say_yes_or_no(slot, act, text):
    domain = replace(town(), slots=(Slot("name", ("X",)), Slot(slot, ("true", "false"), True, True)))
    assert sentence(act.format(slot), domain, offer="X") == text


@pytest.mark.parametrize(
    ("slot", "is_constraint", "value", "text"),
    [
        ("parking", True, "None", "X has no parking."),
        ("parking", False, "None", "X has no parking."),
        ("notes", False, "Steep stairs", "A note on X: Steep stairs."),
        ("comment", False, "Mind the step.", "A note on X: Mind the step."),
        ("opening_hours", False, "9 to 5", "The opening hours of X are 9 to 5."),
        ("address", False, "1 Mill Lane", "The address of X is 1 Mill Lane."),
    ],
)
def test_facts_of_a_drafted_domain(slot, is_constraint, value, text):
    domain = replace(town(), slots=(Slot("name", ("X",)), Slot(slot, (value, "other"), is_constraint, True)))
    assert sentence(f'inform(name=X,{slot}="{value}")', domain, offer="X") == text


def test_reqmore_before_any_offer_is_an_open_question():
    voice = Voice(town())
    said = [voice(Act.parse(act)) for act in ("reqmore()", "inform(name=X)", "reqmore()")]
    assert (said[0], said[2]) == (
        "What else can you tell me about what you are looking for?",
        "Is there anything else?",
    )


def test_a_half_day_is_said_as_a_date_in_a_domain_given_by_name():
    assert "Tuesday 5 January, in the morning" in sentence('inform(name="2027-01-05 am")', "appointment")


def test_a_booking_names_its_day():
    act = 'inform(name="2010-01-18 pm",time=pm,booking=final)'
    assert sentence(act, load_domain("appointment")) == "I have booked Monday 18 January, in the afternoon."


def test_the_most_specific_template_wins():
    domain = town(**{"request": "¿$slot?", "request(area)": "¿Dónde?", "slot(food)": "comida"})
    assert sentence("request(area,food,stars)", domain) == "¿Dónde? ¿comida? ¿stars?"


def test_values_stay_text():
    domain = town(name="$$5 at $name")
    assert sentence('inform(name="$name {0.__class__} \\u001b[2J")', domain) == "$5 at $name {0.__class__} [2J"


@pytest.mark.parametrize(
    ("templates", "message"),
    [
        ({"reqest": "x"}, "did you mean 'request'"),
        ({"request(fod)": "x"}, "did you mean 'food'"),
        ({"hello(food)": "x"}, "same for every slot"),
        ({"request": "$value"}, r"unknown placeholder \$value; request has \$slot"),
        ({"request": "${slot.__class__}"}, "must begin a placeholder"),
        ({"request": "Which {slot}?"}, r"written as \$slot"),
        ({"bye": " "}, "1 to 500 characters"),
    ],
)
def test_a_bad_template_is_refused_on_loading(templates, message):
    with pytest.raises(InputError, match=message):
        load_domain(town(**templates))


@pytest.mark.parametrize("domain", BUILT_IN_DOMAINS)
@pytest.mark.parametrize("actions", ["summary", "full"])
def test_every_act_of_a_policy_has_a_sentence(domain, actions):
    dialogues = transcripts(*load_policy("random", domain=domain, actions=actions), 60, seed=0)
    loaded = load_domain(domain)
    for act in {turn.system for dialogue in dialogues for turn in dialogue.turns}:
        text = sentence(act, loaded)
        assert text[-1] in ".?" and not set(text) & set("$=(_") and "dontcare" not in text, act
