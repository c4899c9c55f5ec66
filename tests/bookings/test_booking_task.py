"""What is free, what users want and do, and what the system may know."""

import random
from dataclasses import replace
from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from invented import random_actions

import dialogue_gym as dg
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts

ID = "DialogueGym/Dialogue-v2"
CLEAR = {"error_rate": 0.0, "attention": "perfect", "patience": None}


def all_bookings(domain):
    details = [domain.slots[domain.slot_names.index(name)].values for name in domain.booking.details]
    for name, *values in product(domain.slots[0].values, *details):
        yield name, dict(zip(domain.booking.details, values, strict=True))


def test_the_table_says_what_is_free_and_the_reference_is_the_row(inns):
    user = dg.SimulatedUser(inns)
    user.start(0)
    for name, details in all_bookings(inns):
        day, nights, people = details.values()
        is_free = {
            "Anchor": day == "Friday" or (day, nights) == ("Sunday", "1"),
            "Bell": (day, nights, people) == ("Saturday", "2", "1"),
            "Crown": people == "2",
            "Dolphin": False,
            "Eagle": True,
        }
        assert user.book(name, details) == (f"{list(is_free).index(name):08}" if is_free[name] else None)


def test_refusals_have_the_stated_chance_and_are_fixed_for_the_dialogue(tables):
    user, asked, answers = dg.SimulatedUser(tables), list(all_bookings(tables))[::5], []
    for seed in (1, 2, 1):
        user.start(seed)
        answers.append([user.book(*booking) for booking in asked])
    assert answers[0] == answers[2] != answers[1]
    assert answers[0].count(None) / len(asked) == pytest.approx(0.15, abs=0.03)
    assert len(set(answers[0])) > 500


def test_goals_book_or_ask_and_some_name_their_entity(tables, calls):
    user, goals = dg.SimulatedUser(tables, "agenda"), []
    for seed in range(3 * calls):
        user.start(seed)
        goals.append(user.transcript.first_goal)
    for goal in goals:
        details = goal.constraints.keys() & {"day", "time", "people"}
        assert (len(details), bool(goal.requests)) in [(3, False), (0, True)]
        assert "named" not in goal.constraints or len(goal.constraints) == 1 + len(details)
    room = 2 / len(goals) ** 0.5
    assert np.mean(["day" in goal.constraints for goal in goals]) == pytest.approx(0.65, abs=room)
    assert np.mean(["named" in goal.constraints for goal in goals]) == pytest.approx(0.2, abs=room)


@pytest.mark.parametrize("user", ["agenda", "bn", "mlp", "crowd"])
def test_the_handcrafted_policy_succeeds_when_all_is_heard_and_noticed(domain, user, calls):
    result = dg.evaluate("handcrafted", ID, domain=domain, user=user, dialogues=3 * calls, **CLEAR)
    assert result.success >= 0.99


def test_after_a_refusal_the_user_changes_a_flexible_detail_or_the_entity(tables, calls):
    domain, reactions = replace(tables, booking=replace(tables.booking, refused=0.5)), set()
    for call in transcripts(*load_policy("handcrafted", domain=domain, user="agenda", **CLEAR), calls, 0):
        assert call.goal.constraints.get("people") == call.first_goal.constraints.get("people")
        for turn in (turn for turn in call.turns if "booking=refused" in str(turn.system)):
            refused = {item.slot: item.value for item in turn.system}
            changed = {item.slot for item in turn.user if refused.get(item.slot, item.value) != item.value}
            reactions.add(tuple(changed) or "reqalts" * ("reqalts" in turn.user.types))
    assert reactions <= {("day",), ("time",), "reqalts"}
    assert len(reactions) == 3 or calls < 100


@pytest.mark.parametrize(("observation", "actions"), [("belief", "summary"), ("acts", "full"), ("text", "summary")])
def test_nothing_shows_what_is_free_until_a_booking_is_tried(tables, observation, actions):
    domains = (replace(tables, booking=replace(tables.booking, refused=chance)) for chance in (0.0, 0.9))
    envs = [gym.make(ID, domain=domain, observation=observation, actions=actions).unwrapped for domain in domains]
    envs[0].action_space.seed(0)
    for seed in range(10):
        steps = [env.reset(seed=seed) for env in envs]
        while not envs[0].transcript.bookings:
            np.testing.assert_equal(*steps)
            if envs[0].transcript.outcome:
                break
            action = envs[0].action_space.sample(*[steps[0][-1]["action_mask"].astype(np.int8)] * (actions != "full"))
            steps = [env.step(action) for env in envs]


@pytest.mark.parametrize("tracker", ["focus", "bayes", "buds", "his"])
@pytest.mark.parametrize(("observation", "actions"), [("belief", "summary"), ("acts", "full"), ("register", "full")])
def test_random_actions_stay_in_bounds(domain, observation, actions, tracker):
    env = gym.make_vec(ID, 4, domain=domain, observation=observation, actions=actions, tracker=tracker, error_rate=0.4)
    env.reset(seed=0)
    assert all(env.step(action)[0] in env.observation_space for action in random_actions(env, 0, 40))


def test_any_system_acts_get_replies_that_agree_with_the_goal(domain, calls):
    rng, user = random.Random(0), dg.SimulatedUser(domain, "mixed", error_rate=0.3, patience=40)
    for seed in range(calls // 4):
        reply = user.start(seed)
        while not reply.done:
            slots = [slot for slot in domain.slots if rng.random() < 0.6]
            pairs = [(slot.name, user.goal.constraints.get(slot.name, rng.choice(slot.values))) for slot in slots]
            kinds = ["inform"] * 12 + ["confirm", "select"]
            reply = user.respond(dg.Act(dg.Item(rng.choice(kinds), *pair) for pair in pairs))
            for item in (item for item in reply.act if item.value):
                assert (user.goal.constraints.get(item.slot, "dontcare") == item.value) == item.equal
        dg.ActScorer(domain).score(user.transcript)


def test_text_actions_propose_and_then_book(inns):
    env = gym.make(ID, domain=inns, user="agenda", observation="text", actions="text", **CLEAR).unwrapped
    env.reset(seed=0, options={"goal": dg.Goal({"name": "Eagle", "day": "Sunday", "nights": "3", "people": "1"})})
    said = []
    for action in ("offer(named=Eagle)", "book()", "book(day=Sunday, nights=3, people=1)", "book()"):
        observation = env.step(action)[0]
        said.append(str(env.transcript.turns[-1].system))
        assert ("00000004" in observation) == (len(said) == 4)
    booking = "inform(name=Eagle,day=Sunday,nights=3,people=1,booking="
    assert said[1:] == ["request(day)", booking + "option)", booking + "final,reference=00000004)"]


def test_threads_and_saved_states_give_the_same_dialogues(tables, calls):
    envs = [gym.make_vec(ID, calls, domain=tables, threads=threads).unwrapped for threads in (1, 2)]
    envs[1].reset(seed=9)
    masks, rng = envs[0].reset(seed=0)[1]["action_mask"], np.random.default_rng(0)
    for turn in range(25):
        if turn % 6 == 0:
            envs[1].set_state(envs[0].get_state())
        action = (rng.random(masks.shape) * masks * np.linspace(0.3, 1, masks.shape[1])).argmax(1)
        steps = [env.step(action) for env in envs]
        np.testing.assert_equal(*(step[:3] for step in steps))
        masks = steps[0][-1]["action_mask"]


def test_a_corpus_keeps_the_bookings(domain, tmp_path):
    played = list(transcripts(*load_policy("handcrafted", domain=domain), 12, 0))
    dg.write_corpus(tmp_path / "calls.jsonl", domain, played)
    read = dg.Corpus(tmp_path / "calls.jsonl")
    assert [call.bookings for call in read] == [call.bookings for call in played]
    assert any(call.bookings for call in played)
    assert read.domain.booking == domain.booking
