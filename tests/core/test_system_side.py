from dataclasses import replace
from datetime import date

import gymnasium as gym
import numpy as np
import pytest
from invented import cafes

import dialogue_gym as dg


class Script:
    """A policy that takes the actions given, and remembers what it was shown."""

    def __init__(self, *actions, domain=None, **options):
        options = {"domain": domain or cafes(), "tracker": "focus", "interface": 1, **options}
        self.env = gym.make("DialogueGym/Dialogue-v0", **options).unwrapped
        self.actions = [
            self.env.action_names.index(action) if isinstance(action, str) else action for action in actions
        ]
        self.manager = dg.DialogueManager(self, **options)

    def __call__(self, observations, masks):
        self.observations = observations
        self.allowed = {name for name, allowed in zip(self.env.action_names, masks[0], strict=False) if allowed}
        return [self.actions.pop(0)]

    def features(self):
        return {
            name: pytest.approx(x)
            for name, x in zip(self.env.observation_names, self.observations[0], strict=True)
            if x
        }

    def play(self, *nbests, **start):
        self.manager.start(**start)
        return [str(self.manager.respond(nbest)) for nbest in nbests]


NORTH = [("inform(area=north,price=cheap)", 0.6), ("inform(area=south,price=cheap)", 0.3)]


@pytest.mark.parametrize(
    ("action", "act", "with_nothing_heard"),
    [
        ("request(area)", "request(area)", "request(area)"),
        ("confirm(area)", "confirm(area=north)", "request(area)"),
        ("select(area)", "select(area=north,area=south)", "request(area)"),
        ("select(price)", "confirm(price=cheap)", "request(price)"),
        ("confreq(price)", "confreq(area=north,price)", "request(price)"),
        ("offer", "inform(name=Alba,area=north,price=cheap)", "inform(name=Alba)"),
        ("alternative", "inform(name=Alba,area=north,price=cheap)", "inform(name=Alba)"),
        ("answer", "inform(name=Alba,area=north,price=cheap)", "inform(name=Alba)"),
        *((name, f"{name}()", f"{name}()") for name in ("repeat", "reqmore", "bye")),
    ],
)
def test_summary_actions_masked_or_not(action, act, with_nothing_heard):
    assert Script(action).play(NORTH) == [act]
    assert Script(action).play("null()") == [with_nothing_heard]


def test_offers_answers_and_alternatives():
    script = Script("offer", "answer", "alternative", "answer", "alternative", "offer")
    heard = NORTH, "request(phone)", "reqalts()", "null()", "inform(price=dear)", "inform(area=south)"
    assert script.play(*heard) == [
        "inform(name=Alba,area=north,price=cheap)",
        "inform(name=Alba,phone=1)",
        "inform(name=Dario,area=north,price=cheap)",
        "inform(name=Dario,phone=4)",
        "inform(name=Bruno,area=north,price=dear)",
        "inform(name=none,area=south,price=dear)",
    ]
    assert (
        Script("offer", "alternative").play("inform(area=south)", "reqalts()")[1]
        == "inform(name=none,name!=Cora,area=south)"
    )


def test_the_focus_rule_by_hand():
    script = Script("confirm(area)", "request(area)", "reqmore")
    script.play(NORTH, [("affirm()", 0.5)], [("inform(=dontcare)", 0.25)])
    # 0.6 and 0.3, then 0.5 + 0.5 * 0.6 and 0.5 * 0.3, then three quarters of each
    assert script.manager.belief["area"] == pytest.approx({"north": 0.6, "dontcare": 0.25, "south": 0.1125})


def test_masks_allow_what_has_a_meaning():
    script = Script("offer", "reqmore")
    script.play([("inform(area=north)", 0.9)])
    assert script.allowed == {
        "request(area)",
        "confirm(area)",
        "request(price)",
        "confreq(price)",
        "offer",
        "repeat",
        "reqmore",
    }
    script.manager.respond("request(phone)")
    assert {"answer", "alternative", "bye"} <= script.allowed


def test_the_nbest_observation_feature_by_feature():
    script = Script("confirm(area)", "reqmore", observation="nbest")
    script.play(
        "inform(area=north)", [("deny(area=north,area=south)", 0.5), ("inform(area=north)|request(phone)", 0.25)]
    )
    ones = ["nbest0.inform", "nbest0.deny", "nbest0.area.mentioned", "nbest0.area.denied", "nbest0.area.agrees_top"]
    ones += ["nbest1.inform", "nbest1.request", "nbest1.phone.requested", "nbest1.area.mentioned"]
    ones += ["nbest1.area.agrees_system", "nbest1.area.agrees_last_heard", "system.confirm", "system.area.asked"]
    assert script.features() == dict.fromkeys([*ones, "system.area.stated"], 1) | {
        "nbest0.score": 0.5,
        "nbest1.score": 0.25,
    }


def test_the_belief_observation_names_its_features_rightly():
    script = Script("reqmore")
    script.play(NORTH)
    expected = {
        "belief.area.top": 0.6,
        "belief.area.second": 0.3,
        "belief.price.top": 0.9,
        "matches=2-4": 1,
        "least_sure": 0.6,
    }
    assert {name: script.features()[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("action", "act"),
    [
        (("request", 1, 0, 0, 0, 0), "request(area)"),
        (("confirm", 2, 3, 0, 0, 0), "confirm(price=dear)"),
        (("confirm", 1, 1, 0, 0, 0), "confirm(area=dontcare)"),
        (("confirm", 1, 4, 0, 0, 0), "confirm(area=north)"),
        (("confirm", 3, 2, 0, 0, 0), "reqmore()"),
        (("select", 2, 2, 4, 0, 0), "select(price=cheap,price=free)"),
        (("confreq", 1, 3, 2, 0, 0), "confreq(area=south,price)"),
        (("offer", 0, 0, 0, 3, 1), "inform(name=Cora,area=south)"),
        (("offer", 0, 0, 0, 3, 3), "inform(name=none,area=south,price=dear)"),
        (("answer", 3, 0, 0, 0, 3), "inform(name=Bruno,price=dear,phone=2)"),
    ],
)
def test_full_actions(action, act):
    script = Script(actions="full")
    script.actions = [[script.env.action_names.index(action[0]), *action[1:]]]
    assert script.play("inform(area=north)") == [act]


def test_the_register_follows_section_4_3_of_griol_et_al():
    names = gym.make("DialogueGym/Railway-Agenda-v0").unwrapped.action_names
    actions, seen = ["request(departure_date)", "confirm(departure_date)", "answer"], []

    def policy(observations, masks):
        seen.append("".join(map(str, observations[0])))
        return [names.index(actions.pop(0))]

    manager = dg.DialogueManager(policy, "railway", observation="register")
    manager.start()
    assert manager.register == "00000-1000001000"
    manager.respond([("request(hour)|inform(destination=Barcelona)", 0.7), ("inform(destination=Barcelona)", 0.2)])
    assert manager.register == "10000-1100001000"
    assert str(manager.respond([("inform(departure_date=tomorrow)", 0.3)])) == "confirm(departure_date=tomorrow)"
    assert manager.register == "10000-1120001000"
    answer = manager.respond([("affirm()", 0.7)])
    assert manager.register == "10000-1110001000"
    assert seen[-1] == "100001110001000"
    assert {item.slot for item in answer} >= {"name", "hour", "origin", "destination", "departure_date", "class"}


def test_a_manager_books_from_a_real_calendar():
    calendar = dg.Calendar(date(2028, 2, 21), ("2028-02-22 pm", "2028-02-29 pm", "2028-03-01 am"))
    script = Script("offer", "offer", "book", domain="appointment")
    assert script.play("inform(dayofmonth=28)", "inform(dayofmonth=29)", "ack()", calendar=calendar) == [
        "inform(name=none,dayofmonth=28)",
        'inform(name="2028-02-29 pm",dayofmonth=29,booking=option)',
        'inform(name="2028-02-29 pm",booking=final)',
    ]
    assert np.flatnonzero(script.observations[0, -28:]).tolist() == [3, 17, 18]


def test_a_manager_closes_when_the_user_does():
    manager = dg.DialogueManager("handcrafted")
    assert str(manager.start()) == "hello()"
    assert str(manager.respond([("thankyou()|bye()", 0.9)])) == "bye()"


@pytest.mark.parametrize("no", ["negate()", "reqalts()"])
@pytest.mark.parametrize("policy", ["handcrafted", "wizard", "offer", "answer", "book"])
def test_no_policy_books_or_stays_with_an_offer_after_a_certain_no(policy, no):
    names = gym.make("DialogueGym/Appointment-Agenda-v0").unwrapped.action_names
    always = policy in names and (lambda observations, masks: [names.index(policy)])
    for free in (("2028-02-29 pm", "2028-03-01 am"), ("2028-02-29 pm",)):
        manager = dg.DialogueManager(always or policy, "appointment")
        manager.start(dg.Calendar(date(2028, 2, 21), free))
        act = manager.respond("inform(week=2)")
        while "option" not in str(act):
            act = manager.respond(f"inform({act.items[-1].slot}=dontcare)")
        assert 'name="2028-02-29 pm"' in str(act)
        assert 'name="2028-02-29 pm"' not in str(manager.respond(no))
        if len(free) == 1:
            assert not any("final" in str(manager.respond("null()")) for _ in range(4))


def test_a_domains_name_does_not_choose_its_thresholds():
    named = [replace(dg.load_domain("towninfo"), name=name) for name in ("towninfo", "railway", "mine")]
    assert len({dg.evaluate("handcrafted", domain=domain, dialogues=20).scores.tobytes() for domain in named}) == 1
