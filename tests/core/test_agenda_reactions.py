"""What the standard agenda user does about each system act."""

from collections import Counter

import pytest
from invented import as_v0, cafes

import dialogue_gym as dg

OTHER = {"north": "south", "south": "north"}
NAMES = {("north", "cheap"): "Alba", ("north", "dear"): "Bruno", ("south", "cheap"): "Cora"}
PHONES = {"Alba": 1, "Bruno": 2, "Cora": 3}


def reactions(*templates, user="standard", count=120):
    """The replies to the last act, with the goal's area written as RIGHT and the other as WRONG."""
    simulated, replies = dg.SimulatedUser(cafes(), **as_v0(user=user, error_rate=0)), Counter()
    for seed in range(count):
        reply = simulated.start(seed)
        area, price = (simulated.goal.constraints[slot] for slot in ("area", "price"))
        name = NAMES[area, price]
        facts = {"right": area, "wrong": OTHER[area], "name": name, "phone": PHONES[name]}
        for template in templates:
            reply = simulated.respond(template.format(**facts, other="Cora" if area == "north" else "Alba"))
        replies[str(reply.act).replace(area, "RIGHT").replace(OTHER[area], "WRONG")] += 1 / count
    return replies


def share(replies, text):
    return sum(p for reply, p in replies.items() if text in reply)


@pytest.mark.parametrize(
    ("acts", "expected"),
    [
        ([], {"area=RIGHT": 0.3, "hello(": 0.3}),
        (["request(area)"], {"area=RIGHT": 0.85}),
        (["select(area={right},area={wrong})"], {"area=RIGHT": 0.85}),
        (["confirm(area={right})"], {"affirm(": 0.99}),
        (["confirm(area={wrong})"], {"negate(area=RIGHT": 0.15, "deny(area=WRONG,area=RIGHT": 0.15}),
        (["confreq(area={wrong},price)"], {"area=RIGHT": 0.65}),
        (["inform(name={other})"], {"area=RIGHT": 0.7}),
        (["inform(name={name},area={right})"], {"request(phone)": 0.5, "reqalts(": 0.02}),
        (["inform(name={name},phone={phone})"], {"bye()": 0.8}),
        (["request(area)", "repeat()"], {"area=RIGHT": 0.8}),
    ],
)
def test_reactions(acts, expected):
    replies = reactions(*acts)
    for text, least in expected.items():
        assert share(replies, text) > least, (text, replies)


def test_the_unfriendly_user_says_less():
    both = {user: share(reactions(user=user, count=200), ",") for user in ("standard", "unfriendly", "standard-varied")}
    assert both["unfriendly"] < 0.6 * min(both["standard"], both["standard-varied"])


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ("greeted.mov: {volunteer: 1}", "did you mean 'greeted.move'"),
        ("greeted.move: {sing: 1}", "unknown option of greeted.move"),
        ("any.more_volunteer: 1.5", "not a probability"),
        ("any.more_volunteer: {go: 1}", "one probability"),
    ],
)
def test_a_mistake_in_a_profile_is_named(tmp_path, points, message):
    (path := tmp_path / "user.yaml").write_text(
        f"kind: agenda\nparameters:\n  extends: standard\n  points:\n    {points}\n"
    )
    with pytest.raises(dg.InputError, match=message):
        dg.SimulatedUser(user=path)


def test_a_profile_file_sets_the_behaviour(tmp_path):
    (path := tmp_path / "shy.yaml").write_text(
        "kind: agenda\nparameters: {extends: standard, points: {greeted.move: {nothing: 1}}}"
    )
    assert list(reactions(user=path, count=20)) == ["hello()"]
