"""Dialogues with several domains."""

import copy
import csv
import json
import pickle
from collections import Counter
from itertools import pairwise
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from invented import same

import dialogue_gym as dg
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.domains.coded.codec import Codec, store_nbest
from dialogue_gym.domains.sets.coded import encode_set
from dialogue_gym.errors import InputError
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.system.routing.side import RoutedSystem

CITY, CROWD = "DialogueGym/City-Agenda-v2", "DialogueGym/City-Crowd-v2"
CLEAN = {"error_rate": 0, "attention": "perfect", "patience": None}
TABLES = Path(dg.__file__).parent / "domains" / "builtin" / "city"
OUTING = Path(__file__).parents[1] / "formats" / "domains-v1.yaml"


@pytest.fixture(scope="module")
def clean():
    return list(transcripts(*load_policy("handcrafted", CITY, **CLEAN), 1500, 0))


@pytest.fixture(scope="module")
def noisy():
    return list(transcripts(*load_policy("handcrafted", CITY), 500, 0))


def last_said(transcript, slot):
    said = [item.value for turn in transcript.turns for item in turn.system if item[:2] == ("inform", slot)]
    return next((value for value in reversed(said) if value != "none"), None)


def domains_of(act):
    return {item.slot.partition("-")[0] for item in act or () if item.slot and item.slot != "domain"}


def slots_of(act, kind):
    return {item.slot for item in act if item.type == kind}


def listener():
    """A system side with no user, and a function that lets it take an action and hear a list."""
    env = gym.make_vec(CITY, 1)
    users, forms = env._batch.users, env.options.forms()
    arrays = users.phase, users.calendars, users.channel.nbest, users.system_acts, users.topics
    system, codec = RoutedSystem(env.domain, *arrays, **forms), Codec(encode_set(env.domain)[0])

    def hear(nbest, action=None):
        system.phase[:] = START if action is None else TALK
        system.choose(np.array([system.actions.names.index(action or "repeat")]))
        system.expand()
        store_nbest(codec.encode_nbest(nbest), system.nbest[0])
        system.listen()
        lane = system.lanes[system.routers["focus"][0]]
        return lane.domain.name, {slot: next(iter(belief)) for slot, belief in lane.belief(0).items()}

    return system, hear


def test_the_handcrafted_policy_wins_without_errors(clean):
    assert np.mean([one.outcome.success for one in clean]) > 0.98


def test_goals_have_the_stated_shape(clean):
    sizes = Counter(len(one.goal.domains) for one in clean)
    assert [sizes[n] / len(clean) for n in (1, 2, 3)] == pytest.approx([0.215, 0.639, 0.146], abs=0.035)
    assert all((one.goal.domains[-1] == "taxi") == (len(one.goal.domains) == 3) for one in clean)
    visits = [[name for turn in one.turns for name in domains_of(turn.user)] for one in clean if one.goal.domains[1:]]
    returned = [names[0] in names[next(at for at, name in enumerate(names) if name != names[0]) :] for names in visits]
    assert np.mean(returned) == pytest.approx(dg.load_domain("city").goals.returns, abs=0.04)


def test_values_carry_over_outright_and_by_reference(clean):
    ways = Counter()
    for one in clean:
        for slot, source in one.goal.links.items():
            settled = last_said(one, source) if source.endswith("-name") else one.goal.constraints.get(source)
            ways["kept" if one.first_goal.constraints[slot] == settled else "changed later"] += 1
            ways["referred"] += f'{slot}="same as {source}"' in str(one)
    assert ways["kept"] > 500 and ways["changed later"] < 0.01 * ways["kept"]
    assert ways["referred"] / ways["kept"] == pytest.approx(0.5, abs=0.08)


def test_a_success_holds_against_the_tables(noisy):
    rows = {
        file.stem[:-1]: {row["name"]: row for row in csv.DictReader(file.read_text("utf-8").splitlines())}
        for file in TABLES.iterdir()
    }
    checked = 0
    for one in noisy:
        assert not one.outcome.success or all(one.outcome.by_domain.values())
        for slot, wanted in one.goal.constraints.items():
            domain, _, column = slot.partition("-")
            if one.outcome.by_domain[domain] and wanted[0] not in "<>":
                row = rows.get(domain, {}).get(last_said(one, f"{domain}-name"), {})
                found = row.get(column.replace("named", "name"))
                assert (found or last_said(one, slot)) == wanted
                assert found or last_said(one, f"{domain}-booking") == "final"
                checked += 1
        for slot in one.goal.requests if one.outcome.success else ():
            assert last_said(one, slot)
    assert checked > 1000


def test_the_system_can_get_the_domain_wrong_and_is_told(noisy):
    astray = [
        (one, turn)
        for one in noisy
        for turn in one.turns
        if domains_of(turn.system) - set(one.goal.domains) and turn.user
    ]
    assert len(astray) > 5 and any(one.outcome.success for one, _ in astray)
    for _, turn in astray:
        assert any(item.slot == "domain" for item in turn.user)
        offers = any(str(item.slot).endswith("-name") and item.value != "none" for item in turn.system)
        assert turn.lapse or not offers


def test_a_success_is_one_by_its_acts_alone(noisy):
    """Unless the acts do not show the goal: the user said yes to a wrong value."""
    scorer = dg.ActScorer(dg.load_domain("city"))
    for one in filter(lambda one: one.outcome.success, noisy):
        checks = [item for turn in one.turns if "affirm" in (turn.user or turn.system).types for item in turn.system]
        if any(item.type == "confirm" and one.goal.constraints.get(item.slot) != item.value for item in checks):
            continue
        assert scorer.score(one).success


def test_the_score_is_the_sum_of_the_turns(noisy):
    for one in noisy:
        lapses = Counter(turn.lapse for turn in one.turns if turn.lapse)
        assert lapses == +Counter(one.outcome.lapses) and one.outcome.turns == len(one.turns) - 1
        assert one.outcome.score <= one.outcome.classic_score - 3 * lapses.total() + 1e-9


def test_success_earns_its_bonus_for_each_domain(noisy):
    scorer, result = dg.ActScorer(dg.load_domain("city"), "turns"), dg.evaluate("handcrafted", CITY, len(noisy))
    expected = [20 * len(one.goal.domains) * one.outcome.success - one.outcome.turns for one in noisy]
    assert [one.outcome.classic_score for one in noisy] == expected
    assert dg.evaluate("handcrafted", CITY, len(noisy), scoring="turns").scores.max() > 40
    assert result.classic_score == pytest.approx(np.mean(expected)) and result.score > -1  # hanging up at once
    for one, score in zip(noisy[:50], expected, strict=False):
        judged = scorer.score(one)
        assert judged.score == score or judged.success != one.outcome.success


def test_a_turn_can_answer_and_ask_at_once(noisy):
    both = [
        (before.user, turn)
        for one in noisy
        for before, turn in pairwise(one.turns)
        if {"inform", "request"} <= set(turn.system.types) and turn.user and "request" in before.user.types
    ]
    answered = [turn for asked, turn in both if slots_of(asked, "request") <= slots_of(turn.system, "inform")]
    assert len(answered) > 10 and not any(turn.lapse == "ignored_request" for turn in answered)
    replied = [slots_of(turn.system, "request") <= slots_of(turn.user, "inform") for turn in answered]
    assert np.mean(replied) > 0.5


def test_nobody_leaves_when_the_very_booking_that_they_want_is_proposed():
    played = transcripts(*load_policy("handcrafted", CITY, error_rate=0, attention="perfect"), 500, 0)
    options = [
        turn
        for one in played
        for turn in one.turns
        if any(item.value == "option" for item in turn.system) and "bye" in turn.user.types
        if all(one.goal.constraints.get(item.slot, item.value) == item.value for item in turn.system)
    ]
    assert not options


def test_a_goodbye_after_one_domain_fails_the_rest():
    env = gym.make("DialogueGym/Dialogue-v2", domain=OUTING, user="agenda", reward="score", **CLEAN)
    names, ends = env.unwrapped.action_names, []
    for seed in range(20):
        observation, total, done = env.reset(seed=seed)[0], 0, False
        while not done:
            seen = dict(zip(env.unwrapped.observation_names, observation, strict=True))
            action = "bye" if seen["domain_moved"] and seen["dialogue_turn"] else "answer"
            observation, reward, done, _, info = env.step(names.index(action))
            total += reward
        ends.append(env.unwrapped.transcript.outcome)
        assert total == pytest.approx(info["score"])
    assert {(end.success, end.reason, *list(end.by_domain.values())[1:2]) for end in ends} == {
        (False, "no offer", False)
    }
    assert sum(next(iter(end.by_domain.values())) for end in ends) > 10


def test_the_domain_comes_from_its_name_or_from_what_fits():
    _, hear = listener()
    assert hear([("inform(area=north,stars=4)", 1)]) == ("hotel", {"area": "north", "stars": "4"})
    hear([("inform(domain=hotel)", 1)], "repeat")
    assert hear([("inform(food=Thai)", 0.9)], "repeat") == ("hotel", {"area": "north", "stars": "4"})
    assert hear([("inform(departure=Corvale,leave>=10:00)", 0.9)], "repeat")[0] == "train"
    assert hear([("inform(domain=attraction,area=east)", 0.7)], "repeat") == ("attraction", {"area": "east"})


def test_a_reference_means_what_the_system_believes():
    _, hear = listener()
    hear([("inform(domain=hotel,day=Friday)", 1)])
    said = 'inform(domain=train,day="same as hotel-day",people="same as hotel-people")'
    assert hear([(said, 1)], "repeat") == ("train", {"day": "Friday"})


def test_the_system_can_turn_to_a_domain_of_its_own_accord():
    system, hear = listener()
    hear([("inform(domain=restaurant,food=Thai,price=cheap)", 1)])
    hear([("inform(domain=hotel,stars=4)", 1)])
    system.turn_to(0, 0)
    assert hear([("inform(area=north)", 1)], "request(area)") == ("restaurant", {"area": "north"})


def test_observations_and_masks_follow_from_what_is_heard_alone():
    env, (system, _) = gym.make_vec(CITY, 1), listener()
    users, rng = env._batch.users, np.random.default_rng(0)
    (observations, info), actions, starts = env.reset(seed=0), np.zeros(1, np.int64), True
    for _ in range(400):
        system.phase[:], system.lanes[0].calendars[:] = START if starts else TALK, users.calendars
        system.choose(actions)
        system.expand()
        system.nbest[:] = users.channel.nbest
        system.listen()
        assert same((system.observe(), system.masks()), (observations, info["action_mask"]))
        starts, actions = users.results["done"][0], rng.integers(env.single_action_space.n, size=1)
        observations, *_, info = env.step(actions)


def test_the_checker_passes_and_a_copy_goes_on_alike():
    env = gym.make(CROWD)
    check_env(env.unwrapped)
    env.reset(seed=1)
    env.step(0)
    for twin in (pickle.loads(pickle.dumps(env)), copy.deepcopy(env)):
        assert same(twin.step(4), copy.deepcopy(env).step(4))


@pytest.mark.parametrize("tracker", ["focus", "his"])
def test_a_dialogue_is_the_same_alone_on_threads_and_from_a_saved_state(tracker):
    rows, (policy, _) = 300, load_policy("handcrafted", CROWD)
    env, threaded = (gym.make_vec(CROWD, rows, threads=n, tracker=tracker, render_mode="ansi") for n in (1, 2))
    single, rng = gym.make(CROWD, tracker=tracker), np.random.default_rng(0)
    assert same(env.reset(seed=5), threaded.reset(seed=5))
    single.reset(seed=5 + 7)
    policy.start(env._batch.system, None)
    ended = False
    for turn in range(60):
        env.action_masks()
        anything = rng.integers(env.single_action_space.n, size=rows)
        actions = np.where(rng.random(rows) < 0.2, anything, policy.act(env._batch.system))
        if turn % 20 == 10:
            threaded = gym.make_vec(CROWD, rows, threads=2, tracker=tracker, render_mode="ansi")
            threaded.set_state(env.get_state())
        step = env.step(actions)
        assert same(step, threaded.step(actions))
        assert same((single.reset() if ended else single.step(actions[7]))[0], step[0][7])
        assert ((step[0] >= 0) & (step[0] <= 1)).all()
        ended = step[2][7]
    assert env.get_attr("transcript")[:20] == threaded.get_attr("transcript")[:20]
    with pytest.raises(InputError, match="another domain"):
        gym.make_vec(CROWD, rows, domain=OUTING).set_state(env.get_state())


def test_a_seed_gives_the_same_first_goal_under_every_policy():
    played = [transcripts(*load_policy(policy, CITY), 30, 0) for policy in ("handcrafted", "random")]
    for one, other in zip(*played, strict=True):
        assert one.goal.domains == other.goal.domains and one.turns[0] == other.turns[0]


def test_an_evaluation_agrees_with_its_transcripts(noisy):
    result = dg.evaluate("handcrafted", CITY, len(noisy))
    for name, share in result.success_by_domain.items():
        assert share == np.mean([one.outcome.by_domain[name] for one in noisy if name in one.goal.domains])
    assert result.success < result.booking_rate < 1 and "switch_rate" in json.dumps(result.to_dict())
    assert result.confirmations.tolist() == [sum("confirm" in t.system.types for t in one.turns) for one in noisy]
    assert result.repeats.tolist() == [sum(a.system == b.system for a, b in pairwise(one.turns)) for one in noisy]
    assert result.errors_corrected > 0 and result.errors_uncorrected > 0 and result.lulls.any()
    assert not dg.evaluate("handcrafted", CITY, 100, **CLEAN).uncorrected.any()
    with pytest.raises(InputError, match="only with several domains"):
        _ = dg.evaluate("handcrafted", "TownInfo-Agenda-v2", 1).booking_rate


def test_the_wizard_plays_in_each_domain():
    assert dg.evaluate("wizard", CITY, 200, **CLEAN).success > 0.9


def test_a_simulated_corpus_reads_back(tmp_path):
    stored = dg.simulate("handcrafted", CITY, 20, out=tmp_path / "city.jsonl")
    assert list(stored) == list(dg.simulate("handcrafted", CITY, 20))


def test_stable_baselines_learns_on_it_and_is_scored():
    from sb3_contrib import MaskablePPO

    from dialogue_gym.sb3 import make_vec_env

    model = MaskablePPO("MlpPolicy", make_vec_env(CITY, 8, seed=0), n_steps=8, n_epochs=1).learn(64)
    assert dg.evaluate(model, CITY, 10).success_by_domain


def test_a_run_is_stored_with_its_set_and_fits_no_other(tmp_path):
    training = dg.train(domain=OUTING, user="agenda", steps=1024, out=tmp_path / "run")
    stored, live = (
        dg.evaluate(tmp_path / "run", dialogues=20),
        dg.evaluate(training.policy, None, 20, **vars(training.options)),
    )
    assert np.array_equal(stored.scores, live.scores) and stored.domains == ("cafe", "park", "taxi")
    dg.export(tmp_path / "run", tmp_path / "policy.onnx")
    assert np.array_equal(dg.evaluate(tmp_path / "policy.onnx", dialogues=20).scores, stored.scores)
    for other in (CITY, "TownInfo-Agenda-v2"):
        with pytest.raises(InputError, match="fits only the same set"):
            dg.evaluate(tmp_path / "run", other, 1)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: dg.train(CITY, algo="gp_sarsa"),
        lambda: dg.train(CITY, algo="raw_ppo"),
        lambda: dg.evaluate(dg.FullActionPolicy(lambda seen, masks: 0), CITY, 1, actions="full"),
        lambda: gym.make(CITY, scenario="S1"),
    ],
)
def test_what_takes_one_domain_says_so(attempt):
    with pytest.raises(InputError, match="'city' has several domains"):
        attempt()
