"""Lapses and unasked facts: worked dialogues, and the same count in an environment as from a transcript."""

import gymnasium as gym
import numba
import numpy as np
import pytest
from invented import DOMAINS, cafes

import dialogue_gym as dg
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.tasks.prices import SCORINGS

PRICES = SCORINGS["caller"]
CALLS = 5 if numba.config.DISABLE_JIT else 200
WISH = "hello() > inform(area=north)"


def call(*exchanges):
    turns = (exchange.split(" > ") for exchange in exchanges)
    return dg.Transcript([dg.Turn(*map(dg.Act.parse, turn)) for turn in turns])


@pytest.mark.parametrize(
    ("exchanges", "lapse"),
    [
        ([WISH, "null()"], "silence"),
        ([WISH, "silence()"], "silence"),
        ([WISH, "inform()"], "silence"),
        ([WISH, "inform(name)|thankyou()|ack()"], "silence"),
        ([WISH, "request(price) > inform(price=cheap)", "thankyou()|request(price)"], "repeat"),
        ([WISH, "inform(name=none,price=free) > ack()", "inform(name=none,price=free)|reqmore()"], "repeat"),
        ([WISH, "inform(name=Alba) > confirm(area=south)", "inform(name=Alba,area!=south)"], None),
        ([WISH, "inform(name=Alba) > request(phone)", "confirm(phone=2)"], "ignored_request"),
        ([WISH, "inform(name=Alba) > request(phone)", "inform(phone=dontcare)"], "ignored_request"),
        ([WISH, "reqmore() > restart()|inform(price=cheap)", "inform(name=Cora)"], None),
        ([WISH, "request(price) > inform(price=cheap)", "request(price)"], "repeat"),
        ([WISH, "repeat() > inform(area=north)", "repeat()"], "repeat"),
        ([WISH, "request(price) > null()", "request(price)"], None),
        ([WISH, "request(price) > repeat()", "request(price)"], None),
        ([WISH, "inform(name=Alba,phone=1) > request(phone)", "inform(name=Alba,phone=1)"], None),
        ([WISH, "inform(name=Alba,area=north) > thankyou()", "inform(name=Alba)"], "repeat"),
        ([WISH, "inform(name=Alba) > thankyou()", "inform(name=Alba,area=north)"], None),
        ([WISH, "inform(name=Alba,area=north) > inform(area=dontcare)", "inform(name=Alba)"], None),
        ([WISH, "inform(name=Alba,area=north) > thankyou()", "reqmore() > ack()", "inform(name=Alba)"], None),
        (["hello() > hello()", "inform(name=Alba)"], "early_offer"),
        (["hello() > request(phone)", "inform(name=Alba,phone=1)"], "early_offer"),
        (["hello() > hello()", "request(area) > inform(=dontcare)", "inform(name=Alba)"], None),
        (["hello() > hello()", "confirm(area=north) > affirm()", "inform(name=Alba)"], None),
        ([WISH, "inform(name=Cora)"], "wrong_offer"),
        ([WISH, "inform(name=Cora,area=south)"], "wrong_offer"),
        ([WISH, "inform(name=Cora,area=north)"], "wrong_offer"),
        ([WISH, "request(area) > inform(area=dontcare)", "inform(name=Cora)"], None),
        ([WISH, "confirm(area=north) > negate()", "inform(name=Cora)"], None),
        ([WISH, "confirm(area=south) > negate()", "inform(name=Cora)"], "wrong_offer"),
        ([WISH, "reqmore() > deny(area=north)", "inform(name=Cora)"], None),
        (["hello() > hello()", "confirm(area=north) > affirm()", "inform(name=Cora)"], "wrong_offer"),
        ([WISH, "inform(name=Alba) > inform(price=dear)", "inform(name=Alba,area=north)"], "wrong_offer"),
        ([WISH, "inform(name=Cora) > request(phone)", "inform(name=Cora,phone=3)"], None),
        ([WISH, "inform(name=Alba) > thankyou()", "inform(name=Dario)"], "switch"),
        ([WISH, "inform(name=Alba) > null()", "inform(name=Dario)"], "switch"),
        ([WISH, "inform(name=Alba) > inform(area=north)", "inform(name=Dario)"], "switch"),
        ([WISH, "inform(name=Alba) > request(phone)", "inform(name=Dario,phone=4)"], "switch"),
        ([WISH, "inform(name=Alba) > reqalts()", "inform(name=Dario)"], None),
        ([WISH, "inform(name=Alba) > negate()", "reqmore() > null()", "inform(name=Dario)"], None),
        ([WISH, "inform(name=Alba) > reqalts()", "reqmore() > request(phone)", "inform(name=Dario)"], "switch"),
        ([WISH, "inform(name=Alba) > inform(price=dear)", "inform(name=Bruno)"], None),
        ([WISH, "inform(name=Cora) > thankyou()", "inform(name=Alba)"], None),
        ([WISH, "inform(name=Alba) > request(phone)", "reqmore()"], "ignored_request"),
        ([WISH, "inform(name=Alba) > request(phone)", "inform(name=Alba,price=cheap)"], "ignored_request"),
        ([WISH, "inform(name=Alba) > request(phone)", "bye()"], "ignored_request"),
        ([WISH, "inform(name=Alba) > confirm(price=cheap)", "reqmore()"], "ignored_request"),
        ([WISH, "inform(name=Alba) > confirm(price=cheap)", "affirm()"], None),
        ([WISH, "inform(name=Alba) > request(phone)", "repeat()"], None),
        ([WISH, "inform(name=Alba) > request(phone)", "repeat() > request(phone)", "reqmore()"], None),
        ([WISH, "inform(name=Alba) > request(phone)|inform(price=dear)", "confirm(price=dear)"], None),
        (["hello() > request(phone)", "request(area)"], None),
        ([WISH, *["request(price) > null()"] * 2, "request(price)"], "third_ask"),
        ([WISH, *["request(price) > null()"] * 2, "select(price=cheap,price=dear)"], "third_ask"),
        ([WISH, *["confirm(price=dear) > null()"] * 2, "confirm(price=cheap)"], "third_ask"),
        ([WISH, *["request(price) > null()"] * 2, "confirm(price=cheap)"], None),
        ([WISH, *["request(price) > repeat()"] * 2, "request(price)"], None),
        ([WISH, *["request(price) > null()"] * 2, "inform(name=none,price=free) > null()", "request(price)"], None),
    ],
)
def test_the_last_turn_is_this_lapse(exchanges, lapse):
    assert dg.ActScorer(cafes()).lapses(call(*exchanges))[-1] == lapse


@pytest.mark.parametrize(
    ("exchanges", "values", "details"),
    [
        ([WISH, "inform(name=Alba,area=north)"], 0, 0),
        ([WISH, "inform(name=Alba,area=north,price=cheap,phone=1)"], 1, 1),
        ([WISH, "inform(name=Alba) > request(phone,price)", "inform(price=cheap,phone=1)"], 0, 0),
        ([WISH, "inform(name=Alba) > request(phone)", "inform(phone=1) > ack()", "inform(name=Alba,phone=1)"], 0, 1),
        ([WISH, "inform(name=Alba) > request(phone)", "inform(phone=1) > repeat()", "inform(phone=1)"], 0, 0),
        (
            [WISH, "inform(name=Alba) > request(phone)", "inform(phone=1) > reqalts()", "inform(name=Dario,phone=4)"],
            0,
            0,
        ),
        ([WISH, "inform(name=none,area=north,price=free)"], 0, 0),
        ([WISH, "inform(name=Alba,area=north) > request(phone)", "inform(name=Alba,area=north,phone=1)"], 1, 0),
        ([WISH, "inform(name=Alba,area=north) > inform(price=cheap)", "inform(area=north,price=cheap)"], 0, 0),
        ([WISH, "inform(name=Alba,area=north) > reqalts()", "inform(name=Dario,area=north)"], 0, 0),
        ([WISH, "request(price) > inform(price=dontcare)", "inform(name=Alba,area=north,price=cheap)"], 1, 0),
    ],
)
def test_a_fact_costs_its_time_unless_the_user_called_for_it(exchanges, values, details):
    outcome = dg.ActScorer(cafes()).score(call(*exchanges))
    assert not any(outcome.lapses.values())
    assert outcome.classic_score - outcome.score == pytest.approx(PRICES.value * values + PRICES.detail * details)


def test_the_score_is_the_classic_one_less_lapses_and_facts():
    talk = call(WISH, "inform(name=Cora) > inform(area=north)", "inform(name=Alba,price=cheap) > request(phone)")
    talk.turns += call("inform(phone=1) > bye()").turns
    caller, classic = (dg.ActScorer(cafes(), scoring).score(talk) for scoring in ("caller", "turns"))
    assert caller.classic_score == classic.score == 17
    assert caller.score == pytest.approx(17 - PRICES.lapse - PRICES.value)
    assert {kind for kind, count in classic.lapses.items() if count} == {"wrong_offer"}


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_transcript_is_charged_what_the_environment_charged(domain):
    scorer, kinds = dg.ActScorer(dg.load_domain(domain)), set()
    for talk in transcripts(*load_policy("random", "Dialogue-v2", domain=domain, user="mixed"), CALLS, 0):
        by_acts, outcome = scorer.score(talk), talk.outcome
        assert by_acts.lapses == outcome.lapses
        assert by_acts.classic_score - by_acts.score == pytest.approx(outcome.classic_score - outcome.score)
        kinds |= {kind for kind, count in outcome.lapses.items() if count}
    assert len(kinds) >= (1 if numba.config.DISABLE_JIT else 5)


def random_play(domain, **options):
    env, rng = gym.make("DialogueGym/Dialogue-v2", domain=domain, user="mixed", **options), np.random.default_rng(0)
    for seed in range(CALLS):
        (observation, info), done, steps = env.reset(seed=seed), False, []
        while not done:
            action = rng.choice(np.flatnonzero(info["action_mask"]))
            before, (observation, reward, done, _, info) = observation, env.step(action)
            steps.append((before, env.unwrapped.action_names[action], reward))
        yield env.unwrapped, steps, info


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_rewards_add_up_to_the_score(domain):
    for _, steps, info in random_play(domain, reward="score"):
        assert sum(reward for *_, reward in steps) == pytest.approx(info["score"])


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_observation_tells_which_actions_would_repeat_the_last_turn(domain):
    warnings, scorer = {"word for word": [], "no lapse": []}, dg.ActScorer(dg.load_domain(domain))
    for env, steps, _ in random_play(domain, error_rate=0):
        turns, lapses = env.transcript.turns, scorer.lapses(env.transcript)[1:]
        for (observation, action, _), last, turn, lapse in zip(steps, turns, turns[1:], lapses, strict=False):
            kind, _, slot = action.rstrip(")").partition("(")
            feature = f"belief.{slot}.{kind}_repeats" if slot else f"{kind}_repeats"
            if feature in env.observation_names and (turn.system == last.system or (not lapse and last.user.items)):
                warned = observation[env.observation_names.index(feature)]
                warnings["word for word" if turn.system == last.system else "no lapse"].append(warned)
    if not numba.config.DISABLE_JIT:
        assert np.mean(warnings["word for word"]) > 0.9
        assert np.mean(warnings["no lapse"]) < 0.05


def test_the_mask_lets_no_policy_ask_to_hear_a_clear_turn_again():
    env, seen = gym.make("DialogueGym/TownInfo-Crowd-v2").unwrapped, set()
    for seed in range(CALLS):
        allowed = env.reset(seed=seed)[1]["action_mask"][env.action_names.index("repeat")]
        top, score = env.transcript.turns[0].nbest[0]
        assert allowed == (not top.items or score < 0.8)
        seen.add(bool(allowed))
    assert len(seen) == 2 or numba.config.DISABLE_JIT


def test_describe_gives_every_attribute_of_the_offer():
    env = gym.make("DialogueGym/Dialogue-v2", domain=cafes(), error_rate=0, user="standard").unwrapped
    env.reset(seed=0, options={"goal": dg.Goal({"area": "south"}, ("phone",))})
    env.step(env.action_names.index("request(area)"))
    env.step(env.action_names.index("describe"))
    assert env.transcript.turns[-1].system == dg.Act.parse("inform(name=Cora,area=south,price=cheap)")


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("scoring", ["caller", "turns"])
@pytest.mark.parametrize("error_rate", [0, None])
def test_the_mask_allows_all_that_the_handcrafted_policy_does(domain, scoring, error_rate):
    policy, options = load_policy("handcrafted", "Dialogue-v2", domain=domain, scoring=scoring, error_rate=error_rate)

    class Watched(dg.Policy):
        start = policy.start

        def act(self, system):
            actions, rows = policy.act(system), np.flatnonzero(system.phase)
            assert system.masks()[rows, actions[rows]].all()
            return actions

    assert len(list(transcripts(Watched(), options, CALLS, 0))) == CALLS
