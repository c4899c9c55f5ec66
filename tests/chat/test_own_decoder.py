"""`DialogueManager` with the owner's own understanding, and what it does with a doubtful reading."""

from datetime import date

import pytest
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.cli.main import app


def started(understand, domain="towninfo", **options):
    manager = dg.DialogueManager("handcrafted", domain, decoder=understand, **options)
    manager.start()
    return manager


def test_it_is_given_each_text_and_the_question_that_stands():
    calls = []

    def understand(text, system_act):
        calls.append((text, system_act))
        return {"un bar": [("inform(type=bar)", 0.9)], "un bas": [(dg.Act.parse("inform(type=bar)"), 0.5)]}.get(
            text, []
        )

    manager = started(understand)
    assert manager.understand([("un bas", 0.2), ("un bar", 0.7)]) == [
        (dg.Act.parse("inform(type=bar)"), pytest.approx(0.73))
    ]
    question = manager.respond_text("un bar")
    assert manager.belief["type"] == {"bar": pytest.approx(0.9)}
    assert str(manager.respond_text("hein ?")) == "repeat()"
    manager.understand("quoi ?")
    assert calls[0] == ("un bar", dg.Act.parse("hello()")) and calls[-1] == ("quoi ?", question)


def test_it_may_write_a_sets_slots_either_way():
    manager = started(lambda text, system_act: [(text, 1.0)], "city", book=print)
    manager.respond_text("inform(domain=train,destination=Corvale)")
    manager.respond_text("inform(train-day=Monday)")
    assert {"train-destination", "train-day"} <= manager.belief.keys()


@pytest.mark.parametrize(
    ("returned", "problem"),
    [
        (None, "must return .act, score. pairs"),
        ("inform(type=bar)", "must return .act, score. pairs"),
        (["inform(type=bar)"], "must return .act, score. pairs"),
        ([("inform(type=bar)", "high")], "must be probabilities"),
        ([("inform(type=bar)", 0.9), ("null()", 0.9)], "add up to at most 1"),
        ([("a bar", 1)], "a bar"),
        ([(3, 1)], "an act must be text"),
        ([("inform(tpye=bar)", 1)], "unknown slot 'tpye'"),
    ],
)
def test_what_it_returns_is_checked(returned, problem):
    def mine(text, system_act):
        return returned

    manager = started(mine)
    with pytest.raises(dg.InputError, match=f"decoder=mine, given 'a pub': .*{problem}"):
        manager.respond_text("a pub")
    assert manager.belief == {}


def test_it_must_take_two_arguments():
    with pytest.raises(dg.InputError, match="two arguments"):
        started(lambda text: [])


@pytest.mark.parametrize("guess", ["food=Martian", "name=Martian"])
def test_a_guessed_unknown_value_gets_a_question(guess):
    manager = started(None)
    reply = manager.respond([(f"inform(type=restaurant,{guess})", 0.6)])
    assert {"request", "repeat"} & {*reply.types} and "inform" not in reply.types
    assert manager.sentence.startswith('I do not know "Martian".') and "restaurant" in manager.belief["type"]
    assert "name=none" in str(manager.respond([(f"inform({guess})", 0.9)]))


@pytest.mark.parametrize(
    ("reply", "books"),
    [("affirm()|bye()", True), ("ack()|thankyou()|bye()", True), ("bye()", False), ("affirm(time=am)|bye()", False)],
)
def test_a_yes_with_a_goodbye_books_a_half_day(reply, books):
    manager = dg.DialogueManager("handcrafted", "appointment")
    manager.start(dg.Calendar(date(2028, 2, 21), free=("2028-02-29 pm",)))
    assert "booking=option" in str(manager.respond("inform(dayofweek=Tuesday,time=pm,week=2)"))
    assert ("booking=final" in str(manager.respond(reply))) == books
    assert manager.sentence == "I have booked Tuesday 29 February, in the afternoon. " * books + "Goodbye."


def test_chat_takes_it_too_and_books_on_a_yes_with_a_goodbye(tmp_path):
    (tmp_path / "mine.py").write_text("def understand(text, system_act):\n    return [('affirm()|bye()', 1.0)]\n")
    command = ["chat", "--domain", "appointment", "--seed", "1", "--decoder", f"{tmp_path}/mine.py:understand"]
    before = CliRunner().invoke(app, command, input="1\n" * 30).stdout.partition("booking=option")[0].count("You: ")
    shown = CliRunner().invoke(app, command, input="1\n" * before + "oui, au revoir\ny\n").stdout
    assert "I have booked" in shown and "Success after" in shown
