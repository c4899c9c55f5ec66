"""The strangers can be served, have the habits that their docstrings give, and owe nothing to the simulators."""

import ast
from pathlib import Path

import numpy as np
import pytest

import dialogue_gym as dg
from dialogue_gym.evaluation import strangers
from dialogue_gym.evaluation.strangers import STRANGERS

GOAL = dg.Goal({"type": "restaurant", "food": "Italian", "area": "north"}, ("phone", "addr"))
WISHES = "type=restaurant,food=Italian,area=north"
TOWN = dg.load_domain("towninfo")
each_stranger = pytest.mark.parametrize("name", STRANGERS)


def caller(name, seed=0):
    """A function from a system turn's text to the reply, after the greeting; and the reply to that."""
    stranger = STRANGERS[name]()
    stranger.start(TOWN, np.random.default_rng(seed))

    def say(text):
        return stranger.respond(dg.Act.parse(text), GOAL)

    return say, say("hello()")


def attentive_replies(name, text):
    replies = (caller(name, seed)[0](text) for seed in range(40))
    return [reply for reply in replies if reply.types not in ((), ("repeat",))]


@each_stranger
@pytest.mark.parametrize("domain", ["towninfo", "railway"])
@pytest.mark.parametrize(("error_rate", "least"), [(0, 0.98), (None, 0.75)])
def test_the_handcrafted_policy_serves_each(name, domain, error_rate, least):
    result = dg.evaluate("handcrafted", domain=domain, user=STRANGERS[name], dialogues=150, error_rate=error_rate)
    assert result.success >= least


@each_stranger
@pytest.mark.parametrize("domain", ["towninfo", "railway"])
def test_each_has_a_valid_reply_to_random_turns(name, domain):
    result = dg.evaluate("random", domain=domain, user=STRANGERS[name], dialogues=60, actions="full")
    assert result.success < 0.5 and result.turns > 2


@each_stranger
def test_a_system_that_recites_whole_rows_can_serve_each(name):
    """Attributes outside the goal are no fault, and a question is still asked if its answer was lost in a flood."""
    offer = f"inform(name=A,{WISHES},pricerange=cheap,music=Pop,phone=1,addr=B)"
    for seed in range(20):
        say, reply = caller(name, seed)
        said = list(reply)
        for turn in range(12):
            said += (reply := say(offer + "|reqmore()" * (turn % 2)))
            if "bye" in reply.types or "reqalts" in reply.types:
                break
        assert not {item.slot for item in said} & {"pricerange", "music"}
        if "reqalts" not in reply.types:
            assert "bye" in reply.types and {item.slot for item in said if item.type == "request"} == {"phone", "addr"}


@each_stranger
def test_each_hangs_up_on_a_system_that_repeats_itself(name):
    for seed in range(10):
        say, _ = caller(name, seed)
        leaves = ["bye" in say("request(food)").types for _ in range(12)]
        assert not any(leaves[:3]) and any(leaves)


@each_stranger
def test_none_minds_about_a_slot_outside_its_goal(name):
    replies = attentive_replies(name, "request(music)")
    assert sum(any(item.value == "dontcare" for item in reply) for reply in replies) > len(replies) / 2
    assert all(item.value == "dontcare" for reply in replies for item in reply if item.slot in (None, "music"))


@each_stranger
def test_each_gives_way_when_nothing_matches_but_keeps_what_is_required(name):
    for reply in attentive_replies(name, f"inform(name=none,{WISHES})"):
        changed = {item.slot for item in reply if item.value and item.value != GOAL.constraints[item.slot]}
        assert changed and changed <= {"food", "area"}


@each_stranger
def test_none_gives_way_over_a_misheard_wish(name):
    for reply in attentive_replies(name, "inform(name=none,type=restaurant,food=Chinese)"):
        stated = {item.slot: item.value for item in reply if item.value and item.equal}
        assert "food" in stated and stated.items() <= GOAL.constraints.items()


def test_the_hurried_one_says_it_all_at_once():
    assert caller("hurried")[1] == dg.Act.parse(f"inform({WISHES})|request(phone,addr)")


def test_the_reticent_one_gives_a_reason_only_the_second_time():
    say, opening = caller("reticent")
    turns = "request(type)", "confirm(type=bar)", "inform(name=A,type=restaurant)", "inform(name=A,food=Chinese)"
    replies = [opening, *map(say, turns), say("inform(name=B,food=Indian)")]
    expected = "hello() inform(type=restaurant) negate() request(food) reqalts() inform(food=Italian)"
    assert list(map(str, replies)) == expected.split()


def test_the_wary_one_checks_the_offer_and_reads_an_answer_back():
    say, _ = caller("wary")
    turns = "inform(name=A,type=restaurant,food=Italian)", "affirm()", "inform(phone=1)", *["inform(addr=B)"] * 2
    expected = "confirm(area=north) request(phone) request(addr) confirm(addr=B) thankyou()|bye()"
    assert [str(say(turn)) for turn in turns] == expected.split()


def test_the_rambling_one_sometimes_drifts_off():
    assert {"null()", "repeat()"} < {str(caller("rambling", seed)[0]("request(food)")) for seed in range(100)}


@pytest.mark.parametrize(("name", "greets", "runs_on"), [("standard", 0.5, 0.45), ("unfriendly", 0.25, 0.2)])
def test_pydials_users_open_at_the_middle_of_its_ranges(name, greets, runs_on):
    openings = [caller(name, seed)[1] for seed in range(1000)]
    plain = [opening for opening in openings if "hello" not in opening.types]
    assert 1 - len(plain) / len(openings) == pytest.approx(greets, abs=0.05)
    assert np.mean([len(opening.items) > 1 for opening in plain]) == pytest.approx(runs_on, abs=0.06)


def test_a_schedule_is_refused():
    with pytest.raises(dg.InputError, match="appointment is a schedule task"):
        dg.evaluate("handcrafted", domain="appointment", user=STRANGERS["wary"], dialogues=1)


def test_they_use_only_acts_and_domains():
    """That training cannot import them follows from the layers in pyproject.toml."""
    trees = [ast.parse(path.read_text("utf-8")) for path in Path(strangers.__file__).parent.glob("*.py")]
    modules = {node.module for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    outside = {name.split(".")[1] for name in modules if name.startswith("dialogue_gym.") and "strangers" not in name}
    assert outside == {"acts", "domains", "errors"}


@each_stranger
def test_each_is_content_with_an_amount_that_meets_its_bound(name):
    domain = Path(__file__).parents[2] / "configs" / "example-bounds.yaml"
    assert dg.evaluate("handcrafted", domain=domain, user=STRANGERS[name], dialogues=100, error_rate=0).success >= 0.95
