"""Lookups, goals, errors and verdicts, against plain comparisons of the table's cells."""

import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import gymnasium as gym
import numba
import pytest
from by_the_book import is_true, meets, succeeded, true_values
from invented import FERRIES

import dialogue_gym as dg
from dialogue_gym.domains.bounds.scale import wished_values
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts

CALLS = 12 if numba.config.DISABLE_JIT else 400


def played(count=CALLS, policy="handcrafted", **options):
    return transcripts(*load_policy(policy, domain=FERRIES, **options), count, 0)


def matches(domain, wishes):
    names = domain.slots[0].values
    return [name for name in names if all(is_true(domain, dg.Transcript(), name, *wish) for wish in wishes.items())]


def figure(value):
    return float(value.lstrip("<>=").replace(":", ""))


def offers(env, wishes):
    """The names that a lookup gives, one after another, until it comes round or has no other."""
    env.reset(seed=0)
    names, action = [], str(dg.Act(dg.Item("inform", *wish) for wish in wishes.items())).replace("inform", "offer")
    while True:
        env.step(action)
        name, action = env.unwrapped.transcript.turns[-1].system.items[0].value, "alternative()"
        if name == "none" or name in names:
            return names
        names.append(name)


class Silent:
    def start(self, domain, rng):
        pass

    def respond(self, system_act, goal):
        return "null()"


def test_any_bound_finds_exactly_the_entities_that_meet_it_in_order(table):
    rng, rows = random.Random(0), 150
    columns = {
        "kind": [rng.choice("abc") for _ in range(rows)],
        "price": [rng.choice([f"{rng.randrange(4000) / 100:.2f}", "20.00", ""]) for _ in range(rows)],
        "time": [f"{rng.randrange(6, 26):02}:{rng.randrange(60):02}" for _ in range(rows)],
    }
    domain = replace(table(columns, price={"bound": "at_most"}, time={"bound": "either"}), max_turns=200)
    env = gym.make("DialogueGym/Dialogue-v0", domain=domain, user=Silent, actions="text", patience=10**6)
    for _ in range(CALLS // 4):
        amounts = {"price": rng.choice([20, 0, 50, rng.randrange(400) / 10]), "time": f"{rng.randrange(5, 27)}:17"}
        wishes = {slot: f"{rng.choice(['<', '<=', '>', '>='])}{amounts[slot]}" for slot in amounts}
        wishes = dict(rng.sample([*wishes.items(), ("kind", "a")], rng.randint(2, 3)))
        found, by = offers(env, wishes), "time" if "time" in wishes else "price"
        assert sorted(found) == sorted(matches(domain, wishes)), wishes
        order = [figure(min(true_values(domain, dg.Transcript(), name, by))) for name in found]
        assert order == sorted(order, reverse=by == "time" and wishes[by][0] == "<"), wishes


@pytest.mark.parametrize("user", ["agenda", "bn", "mlp"])
def test_without_errors_the_handcrafted_policy_succeeds_and_both_scorers_see_it(user):
    domain = dg.load_domain(FERRIES)
    calls = list(played(user=user, error_rate=0, attention="perfect", patience=None))
    assert sum(call.outcome.success for call in calls) >= 0.98 * len(calls)
    for call in calls:
        assert succeeded(domain, call) == call.outcome.success, str(call)
        assert dg.ActScorer(domain).score(call).success or not call.outcome.success, str(call)


@pytest.mark.parametrize(
    "options",
    [
        {"policy": "random", "actions": "full", "observation": "acts"},
        {"policy": "random", "tracker": "his", "error_model": "dstc2"},
        {"tracker": "buds"},
    ],
)
@pytest.mark.parametrize("task", ["search", "query"])
def test_any_play_is_judged_by_the_book_with_bounds_from_either_side_and_empty_cells(table, task, options):
    rng = random.Random(0)
    columns = {
        "kind": [rng.choice(["inn", "hut"]) for _ in range(40)],
        "size": [rng.choice(["n/a", str(rng.randrange(-5, 30))]) for _ in range(40)],
        "floors": ["2"] * 40,
    }
    domain = replace(table(columns, size={"bound": "either"}, floors={"bound": "at_most"}), task=task)
    options = {"policy": "handcrafted", "user": "mixed", "error_rate": 0.3} | options
    for call in transcripts(*load_policy(options.pop("policy"), domain=domain, **options), CALLS // 2, 0):
        assert succeeded(domain, call) == call.outcome.success, str(call)


def test_goals_have_round_bounds_and_give_way_by_the_least_step():
    domain, relaxed = dg.load_domain(FERRIES), Counter()
    bounded = {slot.name: wished_values(slot) for slot in domain.slots if slot.bound}
    for call in played(2 * CALLS, user="agenda", error_rate=0, attention="perfect"):
        goal = dict(call.first_goal.constraints)
        assert all(goal[slot] in bounded[slot] for slot in goal.keys() & bounded)
        assert figure(goal.get("departure", "0")) <= figure(goal.get("arrival", "99:00"))
        for turn in call.turns:
            told = {item.slot: item.value for item in turn.user or () if item.value and item.type != "confirm"}
            new = {slot: value for slot, value in told.items() if goal.get(slot, "dontcare") != value}
            if len(new) == 1 and not matches(domain, goal) and "name=none" in str(turn.system):
                ((slot, value),) = new.items()
                if slot in bounded and value != "dontcare":
                    tighter = bounded[slot][bounded[slot].index(value) + (1 if value[0] == ">" else -1)]
                    assert matches(domain, goal | new), str(call)
                    assert not matches(domain, goal | {slot: tighter}), str(call)
                    relaxed[value[0]] += 1
            goal = {slot: value for slot, value in (goal | new).items() if value != "dontcare"}
    assert len(relaxed) == 2 or numba.config.DISABLE_JIT


@pytest.mark.parametrize("attention", ["perfect", "fitted"])
def test_a_user_is_content_with_an_amount_that_meets_its_bound_and_objects_to_another(attention):
    domain, objections = dg.load_domain(FERRIES), {True: [], False: []}
    user = dg.SimulatedUser(domain, "agenda", error_rate=0, attention=attention, patience=99)
    for seed, name in enumerate(matches(domain, {"island": "Tolm"}) * 3):
        user.start(seed, goal=dg.Goal({"island": "Tolm", "price": "<=23"}, ("pier",)))
        user.respond("request(price)")
        (price,) = true_values(domain, user.transcript, name, "price")
        reply = user.respond(f'inform(name="{name}",island=Tolm,price={price})').act
        objections[meets(domain, "price", price, "<=23")].append("price<=23" in str(reply))
        assert all(item.equal for item in reply)
    assert fmean(objections[True]) < 0.25 < 0.5 < fmean(objections[False])


@pytest.mark.parametrize(
    ("said", "reason", "lapse"),
    [
        (["inform(name=cheap,price=18)"], None, None),
        (["inform(name=dear,price=21)"], "wrong entity", "wrong_offer"),
        (["inform(name=cheap,price=21)"], "wrong answer", None),
        (["inform(name=cheap,price<=20)"], "unanswered request", None),
        (["inform(name=none,price<19)", "inform(name=fair,price=20)"], "falsehood", None),
        (["inform(name=none,price<18)", "inform(name=fair,price=20)"], None, None),
    ],
)
def test_a_real_call_with_a_bound_that_is_not_round(table, said, reason, lapse):
    domain = table({"price": ["18", "20", "21"]}, price={"bound": "at_most"})
    domain = replace(domain, slots=(replace(domain.slots[0], values=("cheap", "fair", "dear")), domain.slots[1]))
    replies = ["inform(price<20.7)|request(price)", *["null()"] * (len(said) - 1), "bye()"]
    turns = [dg.Turn(*map(dg.Act.parse, pair)) for pair in zip(["hello()", *said], replies, strict=True)]
    scorer = dg.ActScorer(domain)
    assert scorer.score(dg.Transcript(turns)).reason == reason
    assert scorer.lapses(dg.Transcript(turns))[1] == lapse


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="needs many dialogues")
def test_errors_confuse_near_round_bounds():
    bounds, steps = wished_values(dg.load_domain(FERRIES).slots[3]), []
    for call in played(2000, error_model="speech", error_rate=0.4):
        for turn in call.turns:
            acts = [turn.user or (), *(act for act, _ in turn.nbest)]
            values = [item.value for act in acts for item in act if item.slot == "departure" and item.value]
            places = [bounds.index(value) for value in dict.fromkeys(values) if value != "dontcare"]
            steps += [abs(first - second) for first, second in pairwise(places[:2])]
    assert sum(step <= 4 for step in steps) > 0.3 * len(steps) > 10  # by chance it would be an eighth
