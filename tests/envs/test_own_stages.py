"""The caller's own tracker, error model, reward and observation."""

import copy
import re
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import SyncVectorEnv
from invented import IDS, cafes, random_actions, random_domain, same
from stable_baselines3.common import env_util

import dialogue_gym as dg
from dialogue_gym.fitted import load_fitted
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.system.trackers.model import SHIPPED, BayesModel

TOWN, SCHEDULE, QUERY = IDS[:12:4]
ROOT = Path(__file__).parents[2]
DOCUMENTED = {"np": np}
for source in re.findall(r"^(?:def|class) .*\n(?:    .*\n|\n)+", (ROOT / "docs/own-ideas.md").read_text("utf-8"), re.M):
    exec(source, DOCUMENTED)
focus, lose_items = DOCUMENTED["focus"], DOCUMENTED["lose_items"]
ALL_OWN = {"tracker": focus, "error_model": lose_items, "reward": DOCUMENTED["GrowingCost"]}
ALL_OWN |= {"observation": DOCUMENTED["few_features"], "reveal": True, "error_rate": (0.1, 0.5)}


def played(env_id, count=300, policy="handcrafted", **options):
    return list(transcripts(*load_policy(policy, env_id, **options), count, 0))


def spied(option, env_id=TOWN, answer=None, fields=(), **options):
    """An environment, and the list of the fields that its own stage was given, for its one dialogue."""
    seen = []

    def stage(turn):
        seen.append({name: getattr(turn, name)[0] for name in fields} | {"codes": turn.codes})
        return answer(turn)

    return gym.make(env_id, **{option: stage}, **options).unwrapped, seen


@pytest.mark.parametrize("env_id", [TOWN, SCHEDULE, QUERY])
@pytest.mark.parametrize("error_rate", [0.0, 0.3])
def test_focus_in_numpy_plays_the_same_dialogues(env_id, error_rate):
    assert played(env_id, tracker=focus, error_rate=error_rate) == played(env_id, error_rate=error_rate)


def test_focus_over_every_slot_gives_the_same_observations_and_masks():
    def everywhere(turn):
        assert (turn.slot.reshape(len(turn.rows), -1) == turn.codes.constraints).all()
        return focus(turn)

    everywhere.every_slot = True
    domain = random_domain(0, values=3)  # so that the built-in tracker has room for every value
    own, built_in = (gym.make_vec(TOWN, 32, domain=domain, tracker=tracker) for tracker in (everywhere, "focus"))
    assert same(own.reset(seed=0), built_in.reset(seed=0))
    assert all(same(own.step(actions), built_in.step(actions)) for actions in random_actions(own, 0, 40))


def test_a_tracker_may_loop_over_its_entries_and_one_with_state_sees_every_turn():
    def looping(turn):
        return np.stack(list(turn.evidence))  # which fails on no entries

    starts = []

    class Remembering:
        def __call__(self, turn):
            starts.extend(turn.rows[turn.start])
            return list(turn.evidence)

    assert played(TOWN, 20, tracker=partial(looping)) == played(TOWN, 20, tracker=Remembering)
    starts.clear()
    gym.make(TOWN, tracker=Remembering).reset(seed=0)
    assert starts == [0]


def test_the_system_goes_by_an_own_belief_and_keeps_all_of_it():
    def stubborn(turn):
        belief = np.zeros_like(turn.belief)
        belief[turn.slot == turn.codes.slot("c0"), 2:8] = [0.02, 0.03, 0.05, 0.1, 0.2, 0.6]
        return belief

    stubborn.every_slot = True
    options = {"domain": random_domain(0, values=6), "tracker": stubborn}
    env, seen = spied("observation", answer=lambda turn: turn.scores, fields=["belief", "top_values"], **options)
    mask = env.reset(seed=0)[1]["action_mask"]
    assert [mask[env.action_names.index(f"select({slot})")] for slot in ("c0", "c1")] == [True, False]
    env.step(env.action_names.index("select(c0)"))
    assert str(env.transcript.turns[-1].system) == "select(c0=v5,c0=v4)"
    assert seen[-1]["belief"][2, 2:].tolist() == pytest.approx([0.02, 0.03, 0.05, 0.1, 0.2, 0.6])
    assert seen[-1]["top_values"][2].tolist() == [7, 6, 5, 4]


def test_a_fitted_tracker_is_taken_as_an_object_or_a_file():
    fitted = load_fitted(SHIPPED, "tracker", BayesModel)
    bayes = played(TOWN, 30, tracker="bayes")
    assert played(TOWN, 30, tracker=fitted) == played(TOWN, 30, tracker=SHIPPED) == bayes
    assert played(TOWN, 30, tracker=ROOT / "tests/formats/tracker-v1.json") != bayes


@pytest.mark.parametrize("env_id", [TOWN, SCHEDULE, QUERY])
def test_an_error_model_that_changes_nothing_is_a_rate_of_zero(env_id):
    for dialogue in played(env_id, 50, error_model=lambda turn: (turn.user, np.ones(len(turn.rows)))):
        assert all(turn.nbest == [(turn.user, 1.0)] for turn in dialogue.turns if turn.user)


def test_hypotheses_are_sorted_and_cut_to_the_best():
    def guesses(turn):
        acts = np.repeat(np.zeros_like(turn.user)[:, None], 4, 1)
        acts.type[:, :, 5] = [turn.codes.type(name) for name in ("affirm", "negate", "ack", "help")]
        acts[:, 1, 0] = turn.codes.type("inform"), turn.codes.slot("area"), turn.codes.value("area", "south")
        return acts.astype(np.int64), np.tile([0.1, 0.4, 0.1, 0.0], (len(acts), 1))

    expected = [("negate(area=south)", 0.4), ("affirm()", 0.1), ("ack()", 0.1)]
    for n_best in 2, 5:
        reply = dg.SimulatedUser(cafes(), error_model=guesses, n_best=n_best).start(0)
        assert [(str(act), score) for act, score in reply.nbest] == expected[:n_best]


def test_an_own_error_model_is_given_the_rate_and_uniform_numbers():
    dialogues = played(TOWN, 400, error_model=lose_items, error_rate=0.25)
    turns = [turn for dialogue in dialogues for turn in dialogue.turns if turn.user and len(turn.user.items) == 1]
    single = [turn.nbest[0][1] == 0.5 for turn in turns if turn.user.items[0].type in ("inform", "request")]
    assert np.mean(single) == pytest.approx(0.25, abs=0.04)
    assert dg.evaluate("handcrafted", dialogues=20, error_model=lose_items, error_rate=None).success > 0.5


def test_a_reward_reads_the_turn_and_leaves_the_score_alone():
    fields = ("reward", "score", "done", "success", "reason", "number", "start", "goal", "requests", "told", "system")
    fields += ("user", "situation", "patience", "answered")
    env, seen = spied("reward", answer=lambda turn: 10.0 * turn.number, fields=fields, domain=cafes(), error_rate=0)
    env.reset(seed=0, options={"goal": dg.Goal({"area": "south", "price": "cheap"}, ("phone",))})
    steps = [env.step(env.action_names.index(name)) for name in ("request(area)", "bye")]
    assert [(step[1], step[4]["score"]) for step in steps] == [(10, -1), (20, -2)]
    first, last = seen
    codes = first["codes"]
    assert first["system"][0].tolist() == [codes.type("request"), codes.slot("area"), 0]
    assert [codes.type("inform"), codes.slot("area"), codes.value("area", "south")] in first["user"].tolist()
    assert (first["goal"].tolist(), first["requests"].tolist()) == ([0, 0, 3, 2, 0], [False] * 4 + [True])
    assert first["told"][codes.slot("area")] and first["situation"].startswith("asked")
    assert [first[name] for name in ("reward", "start", "done", "reason")] == [-1, True, False, ""]
    assert [last[name] for name in ("reward", "start", "done", "reason")] == [-24, False, True, "no offer"]


def test_an_observation_reads_the_belief_and_the_matches():
    def heard(turn):
        acts = np.zeros_like(turn.user)
        acts[:, 0] = turn.codes.type("inform"), turn.codes.slot("area"), turn.codes.value("area", "north")
        acts[:, 1] = turn.codes.type("request"), turn.codes.slot("phone"), 0
        return acts, np.full(len(acts), 0.5)

    fields = ("belief", "wanted", "matches", "match_count", "offered", "requested", "grounded", "nbest", "number")
    env, seen = spied("observation", TOWN, lambda turn: turn.features, fields, domain=cafes(), error_model=heard)
    built_in = gym.make(TOWN, domain=cafes(), error_model=heard)
    assert same(env.reset(seed=0), built_in.reset(seed=0))
    assert same(*(each.step(env.action_names.index("offer")) for each in (env, built_in)))
    before, after = seen[-2:]
    assert (before["belief"][2].tolist(), after["belief"][2, 2]) == ([0, 0, 0.5, 0, 0], 0.75)
    assert (before["wanted"].tolist(), before["requested"].tolist()) == ([0, 0, 2, 0, 0], [0, 0, 0, 0, 0.5])
    assert (before["matches"].tolist(), before["match_count"]) == ([True, True, False, True], 3)
    assert [(turn["offered"], turn["grounded"][2], turn["number"]) for turn in seen[-2:]] == [(-1, 0, 0), (0, 1, 1)]


def test_an_observation_can_be_a_dict_with_a_space_of_its_own():
    def parts(turn):
        return {"free": turn.calendar, "top": turn.top_values[:, turn.codes.constraints, 0]}

    parts.space = gym.spaces.Dict(free=gym.spaces.Box(0, 1, (28,), np.int8), top=gym.spaces.MultiDiscrete([40] * 5))
    env = gym.make(SCHEDULE, observation=parts).unwrapped
    check_env(env, skip_render_check=True)
    assert env.reset(seed=0)[0]["free"].sum() == len(env.transcript.system_calendar.free)


def test_with_every_stage_replaced_both_batches_equal_single_environments():
    check_env(gym.make(TOWN, **ALL_OWN).unwrapped, skip_render_check=True)
    for mode in "NextStep", "SameStep":
        native = gym.make_vec(TOWN, 3, autoreset_mode=mode, **ALL_OWN)
        singles = SyncVectorEnv([lambda: gym.make(TOWN, **ALL_OWN)] * 3, autoreset_mode=mode)
        assert same(native.reset(seed=5), singles.reset(seed=5))
        assert all(same(native.step(actions), singles.step(actions)) for actions in random_actions(native, 0, 40))
    twin = copy.deepcopy(native)
    assert all(same(native.step(actions), twin.step(actions)) for actions in random_actions(native, 1, 10))
    venv, dummy = dg.make_vec_env(TOWN, 3, 5, **ALL_OWN), env_util.make_vec_env(TOWN, 3, 5, env_kwargs=ALL_OWN)
    assert same(venv.reset(), dummy.reset())
    for actions in random_actions(native, 0, 40):
        steps = venv.step(actions), dummy.step(actions)
        for info in (*steps[0][3], *steps[1][3]):
            info.pop("episode", None)
        assert same(*steps) and same(venv.reset_infos, dummy.reset_infos)


def test_either_side_alone_takes_its_own_stages():
    def policy(observations, masks):
        return (masks * (1 + np.sin(observations.sum(1, keepdims=True) * 99 + np.arange(masks.shape[1])))).argmax(1)

    env = gym.make("DialogueGym/Dialogue-v2", **ALL_OWN).unwrapped
    user, manager = dg.SimulatedUser(**ALL_OWN), dg.DialogueManager(policy, **ALL_OWN)
    for seed in range(5):
        (observation, info), reply, _ = env.reset(seed=seed), user.start(seed), manager.start()
        while not reply.done:
            observation, reward, _, _, info = env.step(policy(observation[None], info["action_mask"][None])[0])
            reply = user.respond(manager.respond(reply.nbest))
            assert reward == user.reward
        assert user.transcript == env.transcript


def test_a_class_takes_its_settings_from_defaults_or_a_partial():
    class Flat:
        def __init__(self, cost=1.0, bonus=0.0):
            self.pay = bonus - cost

        def __call__(self, turn):
            return np.full(len(turn.rows), self.pay)

    for given, expected in (Flat, -1), (partial(Flat, cost=3), -3), (Flat(1, 5), 4):
        env = gym.make(TOWN, reward=given)
        env.reset(seed=0)
        assert env.step(0)[1] == expected


def changed(turn, part, code):
    acts = turn.user.astype(np.int64)
    acts[:, 0] = 1, 2, 2
    acts[:, 0, part] = code
    return acts, np.ones(len(acts))


def narrow(turn):
    return turn.scores + 1


narrow.space = gym.spaces.Box(0, 1, (3,))


@pytest.mark.parametrize(
    ("option", "code", "advice"),
    [
        ("reward", lambda turn: 1.0, r"shape \(4,\), not \(\)"),
        ("reward", lambda turn: None, "array of numbers, not NoneType"),
        ("reward", lambda turn: turn.reward * np.nan, "finite"),
        ("reward", type("Plain", (), {}), "needs a method __call__"),
        ("reward", type("Needy", (), {"__init__": lambda self, cost: None}), "needs __init__"),
        ("reward", DOCUMENTED["GrowingCost"](None, 4), "give its class"),
        ("observation", lambda turn: turn.number, "a row of features"),
        ("observation", lambda turn: np.zeros((1, 3)), r"shape \(4, 3\), not \(1, 3\)"),
        ("observation", lambda turn: turn.scores * np.nan, "finite"),
        ("observation", narrow, "outside its space"),
        ("tracker", lambda turn: turn.evidence[:, 1:], "the belief with the shape"),
        ("tracker", lambda turn: turn.evidence * 9, "add up to at most 1"),
        ("tracker", lambda turn: -turn.evidence, "from 0 up"),
        ("tracker", lambda turn: turn.evidence * np.nan, "from 0 up"),
        ("tracker", lambda turn: turn.belief * 0 + 0.01, "a value that .* lacks"),
        ("tracker", lambda turn: (turn.evidence, turn.doubt + 2), "doubt from 0 to 1"),
        ("error_model", lambda turn: turn.user, r"\(acts, scores\)"),
        ("error_model", lambda turn: (turn.user.type, np.ones(4)), "acts with the shape"),
        ("error_model", lambda turn: (turn.user * 1.0, np.ones(4)), "whole numbers"),
        ("error_model", lambda turn: (turn.user, np.full(4, 1.5)), "add up to at most 1"),
        ("error_model", lambda turn: (turn.user, np.full(4, np.nan)), "from 0 up"),
        ("error_model", lambda turn: changed(turn, 0, 19), "type 19"),
        ("error_model", lambda turn: changed(turn, 1, -1), "slot -1"),
        ("error_model", lambda turn: changed(turn, 2, 2**32 + 2), "values of slot 2"),
    ],
)
def test_a_mistake_in_a_stage_is_named(option, code, advice):
    with pytest.raises(dg.InputError, match=f"{option}=.*{advice}"):
        env = gym.make_vec(TOWN, 4, **{option: code})
        env.reset(seed=0)
        env.step([0] * 4)


@pytest.mark.parametrize("option", ["reward", "tracker", "error_model"])
def test_a_dialogue_whose_stage_raised_cannot_go_on_until_it_is_reset(option):
    works = {"reward": lambda turn: turn.reward, "tracker": focus, "error_model": lose_items}[option]
    failing = []
    env = gym.make(TOWN, **{option: lambda turn: 1 / 0 if failing else works(turn)})
    expected = env.reset(seed=0), env.step(0)
    failing.append(True)
    with pytest.raises(ZeroDivisionError):
        env.step(0)
    failing.clear()
    with pytest.raises(dg.InputError, match="start a new one"):
        env.step(0)
    assert same((env.reset(seed=0), env.step(0)), expected)
