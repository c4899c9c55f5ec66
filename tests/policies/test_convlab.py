"""`convlab_policy`, against the raw databases and a stand-in for ConvLab's user."""

import re
import sys
from itertools import chain

import numpy as np
import pytest

import dialogue_gym as dg
from benchmarks.policies.convlab_stand_in import SLOTS, StandIn
from dialogue_gym.errors import InputError

INTENTS = {"inform", "request", "nooffer", "offerbook", "book"}
TAXI_SLOTS = {"type", "phone", "departure", "destination", "leave at", "arrive by"}
TRAIN = {"departure": "cambridge", "destination": "ely", "day": "friday"}


@pytest.fixture(scope="module")
def folder(real_data):
    return real_data / "multiwoz" / "db"


@pytest.fixture(scope="module")
def user(folder):
    return StandIn(folder)


@pytest.fixture(scope="module")
def domains(folder):
    return dg.load_domain(folder)


@pytest.fixture
def taking(domains):
    """Makes a policy that takes the actions of these names in turn."""

    def make(*names):
        known, queue = dg.make_vec_env(n_envs=1, domain=domains).action_names, iter(names)
        return dg.convlab_policy(lambda observations, masks: np.array([known.index(next(queue))]), domains)

    return make


def tell(policy, domain, values, asked=()):
    rows = [["inform", domain, *pair] for pair in values.items()] + [["request", domain, slot, ""] for slot in asked]
    return policy.predict({"user_action": rows})


def facts(rows):
    return {slot: value for intent, _, slot, value in rows if intent == "inform"}


def test_the_handcrafted_policy_meets_the_goals_of_every_domain_in_convlab_s_terms(user, domains):
    policy = dg.convlab_policy("handcrafted", domains)
    successes, goals, dialogues = zip(*(user.play(policy, seed) for seed in range(120)), strict=True)
    assert all(successes)
    assert {errand.domain for goal in goals for errand in goal} == {*SLOTS, "taxi"}
    for intent, domain, slot, value in (row for turns in dialogues for turn in turns[1::2] for row in turn):
        if domain == "general":
            assert intent in ("reqmore", "bye") and (slot, value) == ("", "")
            continue
        own = TAXI_SLOTS if domain == "taxi" else {"name", "ref", *TRAIN, *chain(*SLOTS[domain])}
        assert intent in INTENTS and (slot in own if intent in ("inform", "request") else (slot, value) == ("", ""))
        assert (value == "?") == (intent == "request")
    assert not any(name.startswith("convlab") for name in sys.modules)


def test_the_stand_in_fails_a_wrong_answer_and_a_wrong_booking(user, domains):
    policy = dg.convlab_policy("handcrafted", domains)
    honest = policy.predict
    for spoilt, is_met in {"phone": lambda one: "phone" in one.questions, "ref": lambda one: one.details}.items():
        policy.predict = lambda state, spoilt=spoilt: [
            [*row[:3], "1" if row[2] == spoilt and row[0] == "inform" else row[3]] for row in honest(state)
        ]
        played = [user.play(policy, seed) for seed in range(12)]
        assert [success for success, _, _ in played] == [not any(map(is_met, goal)) for _, goal, _ in played]


def test_a_check_becomes_a_question_and_whatever_convlab_lacks_a_prompt(taking):
    policy = taking("confirm(area)", "confreq(pricerange)", "repeat", "ask_domain")
    replies = [tell(policy, "hotel", {"area": "north"}) for _ in range(4)]
    assert replies[:2] == [[["request", "hotel", "area", "?"]], [["request", "hotel", "price range", "?"]]]
    assert replies[2] == replies[3] == [["reqmore", "general", "", ""]]


def test_only_asking_for_the_same_booking_again_accepts_it(taking, user):
    policy, details = (
        taking(*["offer"] + ["book"] * 3),
        {"book day": "friday", "book people": "12", "book time": "9:05"},
    )
    proposal = tell(policy, "restaurant", {"food": "thai", **details})
    assert ["offerbook", "restaurant", "", ""] in proposal and facts(proposal).items() >= details.items()
    for more in {"area": "west"}, details | {"book people": "13"}:
        assert "book" not in [row[0] for row in tell(policy, "restaurant", more)]
    booking = tell(policy, "restaurant", details | {"book people": "13"})
    [row] = user.matches("restaurant", {"food": "thai", "area": "west"})
    assert ["book", "restaurant", "", ""] in booking and facts(booking)["ref"] == f"{row:08}"


def test_a_train_is_given_as_the_database_has_it(taking, user):
    """Its id is that of an earlier row too, and it arrives after midnight."""
    rows = user.rows["train"]
    ids = [row["trainID"] for row in rows]
    train = next(row for at, row in enumerate(rows) if row["arriveBy"] < "05:00" and row["trainID"] in ids[:at])
    wishes = {slot: train[slot] for slot in TRAIN} | {"leave at": train["leaveAt"]}
    said = facts(tell(taking("answer"), "train", wishes, ["train id", "arrive by"]))
    assert (said["train id"], said["arrive by"]) == (train["trainID"], train["arriveBy"])


def test_no_other_is_not_said_as_nothing_at_all(taking):
    policy = taking("offer", "alternative", "offer")
    name = facts(tell(policy, "restaurant", {"food": "korean"}))["name"]
    assert tell(policy, "restaurant", {"NotBook": "none"}) == [["inform", "restaurant", "name", name]]
    assert tell(policy, "restaurant", {"area": "north"}) == [["nooffer", "restaurant", "", ""]]


def test_references_are_to_the_user_s_own_words_in_this_dialogue(taking):
    policy = taking(*["offer"] * 5)
    tell(policy, "hotel", {"area": "west", "book day": "sunday"})
    tell(policy, "attraction", {"area": "east"})
    assert facts(tell(policy, "restaurant", {"area": "same area as the hotel"}))["area"] == "west"
    assert facts(tell(policy, "train", TRAIN | {"day": "the same day"}))["day"] == "sunday"
    policy.init_session()
    assert "area" not in facts(tell(policy, "restaurant", {"area": "same area as the hotel", "food": "thai"}))


def test_the_dialogue_goes_on_after_the_policy_s_goodbye(taking):
    policy = taking("bye", "answer")
    assert tell(policy, "attraction", {"type": "cinema"}) == [["bye", "general", "", ""]]
    said = facts(tell(policy, "attraction", {}, ["phone"]))
    assert said["type"] == "cinema" and re.fullmatch(r"\d{11}", said["phone"])


def test_a_run_and_its_exported_file_play_alike_and_bring_their_domain(user, domains, tmp_path, monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.runs.curve.CURVE_DIALOGUES", 5)
    dg.train(domain=domains, user="agenda", steps=512, out=tmp_path / "run", progress=lambda *_: None)
    dg.export(tmp_path / "run", tmp_path / "policy.onnx")
    run, file = (user.play(dg.convlab_policy(tmp_path / name), 1)[2] for name in ("run", "policy.onnx"))
    assert run == file != user.play(dg.convlab_policy("handcrafted", domains), 1)[2]


@pytest.mark.parametrize("domain", [None, "city"])
def test_other_domains_are_refused(domain):
    with pytest.raises(InputError, match="MultiWOZ's folder of databases"):
        dg.convlab_policy("handcrafted", domain)


@pytest.mark.parametrize("state", [[], {}, {"user_action": "a hotel, please"}, {"user_action": [["inform", "hotel"]]}])
def test_a_state_without_acts_is_refused(state, domains):
    with pytest.raises(InputError, match="user_action"):
        dg.convlab_policy("handcrafted", domains).predict(state)
