"""Sentences whose words alone would mislead, and how far the reader's scores can be trusted."""

import json
import pickle
from datetime import date
from functools import cache

import pytest
import torch
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.cli.main import app
from dialogue_gym.words.fitting.typed.fit import Schooling
from dialogue_gym.words.typed.labelled import count_readings, figures_from, judged, typed_turns

MONDAY = date(2027, 1, 4)
reader = cache(dg.TextReader)


def stances(domain, text, after="hello()"):
    """The top act's items, as "food=Thai" if wanted and "food!=Thai" if ruled out, and its score."""
    act, score = reader(domain).understand(text, after, today=MONDAY)[0]
    return {f"{item.slot}{'=' if item.equal else '!='}{item.value}" for item in act if item.value}, score


@pytest.mark.parametrize(
    ("domain", "text", "meant"),
    [
        ("towninfo", "anything except French food", "food!=French"),
        ("towninfo", "a hotel, but nowhere near the museum", "type=hotel near!=Museum"),
        ("towninfo", "a bar that doesn't play rock", "type=bar music!=Rock"),
        ("towninfo", "neither Thai nor Indian", "food!=Thai food!=Indian"),
        ("towninfo", "I wouldn't say no to Thai", "food=Thai"),
        ("towninfo", "I don't want a bar, I want a hotel", "type!=bar type=hotel"),
        ("towninfo", "a restaurant in the north, no wait, the south", "type=restaurant area=south"),
        ("towninfo", "a Greek restaurant, oops, make that French", "type=restaurant food=French"),
        ("towninfo", "Indian, or failing that Chinese", "food=Indian"),
        ("railway", "get me out of Madrid, to Granada", "origin=Madrid destination=Granada"),
        ("railway", "I'm heading for Bilbao, starting in Valencia", "origin=Valencia destination=Bilbao"),
        ("railway", "from Sevilla through Madrid to Bilbao", "origin=Sevilla destination=Bilbao"),
        ("railway", "arriving before noon", "arrival_hour=morning"),
        ("appointment", "Wednesday doesn't work, how about Thursday", "dayofweek!=Wednesday dayofweek=Thursday"),
        ("appointment", "Good afternoon, can I come on Wednesday morning?", "dayofweek=Wednesday time=am"),
        ("appointment", "one second, Friday please", "dayofweek=Friday"),
        ("appointment", "not before Thursday", "dayofmonth!=4 dayofmonth!=5 dayofmonth!=6"),
        ("appointment", "2027-01-12", "dayofmonth=12 month=January"),
        ("city", "a train on Friday leaving after 10:15", "domain=train day=Friday leave=>=10:15"),
    ],
)
def test_what_is_said_of_a_value(domain, text, meant):
    assert stances(domain, text)[0] == set(meant.split())


def test_a_bound_on_listed_values_offers_each_that_meets_it():
    nbest = reader("towninfo").understand("a hotel with under 3 stars")
    assert {item.value for act, _ in nbest[:2] for item in act if item.slot == "stars" and item.equal} == {"1", "2"}


def test_a_date_that_can_be_read_two_ways_is():
    nbest = reader("appointment").understand("1/2", today=date(2027, 1, 25))
    assert {str(act) for act, _ in nbest[:2]} == {
        "inform(dayofmonth=1,month=February)",
        "inform(dayofmonth=2,month=January)",
    }
    assert nbest[0][1] == pytest.approx(nbest[1][1])


@pytest.mark.parametrize(
    ("reply", "day"), [("February", "Monday 1 February"), ("January", "day 2 of the month, in January")]
)
def test_a_manager_asks_which_date_is_meant_and_keeps_the_whole_of_it(reply, day):
    manager = dg.DialogueManager(domain="appointment")
    manager.start(dg.Calendar(date(2027, 1, 25), ("2027-02-01 am", "2027-02-02 am")))
    assert manager.respond_text("1/2").types[0] == "select"
    manager.respond_text(reply)
    assert day in manager.sentence


def test_unexplained_words_lower_the_score():
    assert stances("towninfo", "Thai food")[1] > 0.9 > stances("towninfo", "blorpish Thai food")[1]


def test_a_guessed_value_gets_a_question():
    manager = dg.DialogueManager()
    manager.start()
    manager.respond_text("a restaurant")
    assert "name=none" not in str(manager.respond_text("something scrumptious"))


def test_a_yes_with_a_goodbye_books_and_says_so():
    manager = dg.DialogueManager(domain="appointment")
    manager.start(dg.Calendar(MONDAY, ("2027-01-06 am",)))
    manager.respond_text("Wednesday")
    assert "bye" in manager.respond_text("Lovely, bye for now").types
    assert manager.sentence.startswith("I have booked Wednesday 6 January")


def test_a_reader_is_pickled():
    text, used = "a cheep hotel", reader("towninfo")
    assert used.understand(text) == pickle.loads(pickle.dumps(used)).understand(text)


def test_the_command_reads_after_a_given_act():
    result = CliRunner().invoke(
        app, ["decode", "Madrid", "--domain", "railway", "--after", "request(origin)", "--json"]
    )
    assert json.loads(result.stdout)["nbest"][0][0] == "inform(origin=Madrid)"


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [({"after": "request(aera)"}, "area"), ({"today": "Monday"}, "datetime.date"), ({"after": "request("}, "request")],
)
def test_bad_arguments(arguments, problem):
    with pytest.raises(dg.InputError, match=problem):
        reader("towninfo").understand("a bar", **arguments)


def test_a_new_network_learns_in_torch_what_it_then_does_in_numpy():
    torch.set_num_threads(1)
    domain = dg.load_domain("towninfo")
    turns = list(typed_turns(domain, dg.simulate(dialogues=150, error_model="words", error_rate=0)))
    schooling = Schooling(1500)
    network = schooling.finished([schooling.real(domain, turns[:600], is_complete=True)])
    assert figures_from(count_readings(judged(domain, turns[600:], network=network)))["strict_typed_f_score"] > 0.7


def test_real_turns_that_the_shipped_reader_never_met(dstc2):
    domain, calls = dstc2("dev")
    figures = figures_from(count_readings(judged(domain, typed_turns(domain, calls[:200]))))
    assert figures["typed_f_score"] > 0.95 and figures["sure_but_wrong"] < 0.02
