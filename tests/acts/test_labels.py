import pytest

from dialogue_gym.acts.labels import three_level_labels


@pytest.mark.parametrize(
    ("act", "labels"),
    [
        ("hello()", "(Opening:Nil:Nil)"),
        ("bye()", "(Closing:Nil:Nil)"),
        ("repeat()", "(Not-Understood:Nil:Nil)"),
        ("null()", "(Undefined:Nil:Nil)"),
        ("request(departure_date)", "(Question:Departure-Date:Nil)"),
        ("confirm(departure_date=friday)", "(Confirmation:Departure-Date:Departure-Date)"),
        ("confirm(price,origin=Valencia)", "(Confirmation:Price:Nil)(Confirmation:Origin:Origin)"),
        ("confreq(origin=Valencia,destination)", "(Confirmation:Origin:Origin)(Question:Destination:Nil)"),
        ("select(class=first,class=tourist)", "(Question:Class:Class)"),
        ("inform(name=T1,price=20)|reqmore()", "(Answer:Price:Price)(New-Query:Nil:Nil)"),
        ("inform(name=T1,origin=Valencia,hour=9)", "(Answer:Hour:Origin,Hour)"),
        ("inform(name=none,origin=Valencia)", "(Answer:Name:Name,Origin)"),
    ],
)
def test_labels(act, labels):
    assert three_level_labels(act, requestable=("hour", "price")) == labels


def test_mentioned_values_belong_to_the_confirmed_concept():
    act = "confirm(hour)|confreq(destination=Granada)|confirm(origin=Valencia)"
    expected = "(Confirmation:Hour:Destination[Granada])(Confirmation:Origin:Origin[Valencia])"
    assert three_level_labels(act, values=True) == expected
