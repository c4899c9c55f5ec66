"""Own stages, users, goals and systems, and the other forms of action and observation, on several domains."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from invented import same

import dialogue_gym as dg
from dialogue_gym.domains.coded.plain import Codes
from dialogue_gym.domains.sets.coded import encode_set
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts

CITY = "DialogueGym/City-Agenda-v2"
CLEAN = {"error_rate": 0, "attention": "perfect", "patience": None}
STAY = dg.Goal({"hotel-area": "north", "hotel-stars": "4"}, ("hotel-phone",))
OUTING = dg.Goal(
    {
        "attraction-type": "museum",
        "restaurant-area": "east",
        "taxi-departure": "Ivy Museum",
        "taxi-destination": "Ash Table",
        "taxi-time": "leave at 14:45",
    },
    ("attraction-phone", "restaurant-address"),
    links={"taxi-destination": "restaurant-name"},
)


@pytest.fixture(scope="module")
def codes():
    return Codes(encode_set(dg.load_domain("city"))[0])


def played(count=30, goals=None, **options):
    return list(transcripts(*load_policy("handcrafted", CITY, **options), count, 0, goals=goals))


def test_an_own_reward_sees_whole_dialogues_in_one_set_of_codes(codes):
    seen = []

    def reward(turn):
        seen.append((turn.start[0], turn.goal[0], turn.requests[0], turn.classic_score[0], turn.situation[0]))
        return turn.reward - 100 * (turn.system.slot == turn.codes.slot("area")).any(1)

    env, plain = gym.make(CITY, reward=reward, **CLEAN), gym.make(CITY, **CLEAN)
    for one in (env, plain):
        one.reset(seed=0, options={"goal": STAY})
    for action, cost in (("request(area)", 100), ("request(stars)", 0), ("ask_domain", 0)):
        number = env.unwrapped.action_names.index(action)
        assert env.step(number)[1] == plain.step(number)[1] - cost
    starts, goals, requests, classic, situations = zip(*seen, strict=True)
    assert starts == (True, False, False) and classic == (-1, -2, -3) and situations[-1] == "asked_again"
    wanted = {"domain": "hotel", "area": "north", "stars": "4", "price": "dontcare"}
    assert all(goals[0][codes.slot(slot)] == codes.value(slot, value) for slot, value in wanted.items())
    assert not goals[0][codes.slot("food")] and np.flatnonzero(requests[0]).tolist() == [codes.slot("phone")]


def test_reveal_shows_the_domain_that_the_user_has_in_mind(codes):
    env, (policy, _) = gym.make_vec(CITY, 20, reveal=True, render_mode="ansi"), load_policy("handcrafted", CITY)
    env.reset(seed=0)
    policy.start(env._batch.system, None)
    for _ in range(10):
        env.action_masks()
        info = env.step(policy.act(env._batch.system))[-1]
        for one, (wanted, _), act in zip(env.get_attr("transcript"), info["true_goal"], info["true_act"], strict=True):
            for item in one.turns[-1].user or ():
                name, _, slot = str(item.slot).partition("-")
                if item.type == "inform" and slot in ("area", "day", "people") and "same as" not in item.value:
                    assert wanted[codes.slot("domain")] == codes.value("domain", name)
                    assert wanted[codes.slot(slot)] == codes.value(slot, item.value)
                    assert [codes.type("inform"), codes.slot(slot), wanted[codes.slot(slot)]] in act.tolist()


def everything(turn):
    area, domain = turn.codes.slot("area"), turn.codes.slot("domain")
    parts = {"top": turn.top_values[:, [domain, area], 0], "wanted": turn.wanted[:, [domain, area]]}
    parts |= {"entities": np.column_stack([turn.focus, turn.matches.sum(1), turn.offered])}
    return parts | {"features": turn.features, "belief": turn.belief[:, domain, 2:7]}


def test_an_own_observation_shows_the_domain_in_focus(codes):
    env, plain = gym.make(CITY, observation=everything, **CLEAN), gym.make(CITY, **CLEAN)
    for one in (env, plain):
        one.reset(seed=0, options={"goal": STAY})
    for action in ("request(area)", "request(stars)", "offer"):
        seen, features = (one.step(env.unwrapped.action_names.index(action))[0] for one in (env, plain))
        assert same(seen["features"], features)
    hotels = env.unwrapped.domain.domains["hotel"]
    cells = [
        {slot.name: slot.values[n] for slot, n in zip(hotels.slots[:5], row, strict=False)} for row in hotels.cells
    ]
    fitting = [number for number, row in enumerate(cells) if (row["area"], row["stars"]) == ("north", "4")]
    assert seen["entities"].tolist() == [1, len(fitting), fitting[0]] and seen["belief"].argmax() == 1
    expected = [codes.value("domain", "hotel"), codes.value("area", "north")]
    assert seen["top"].tolist() == seen["wanted"].tolist() == expected
    assert same(pickle.loads(pickle.dumps(env)).step(0), env.step(0))


def test_an_own_tracker_serves_each_domain():
    met = set()

    def focus(turn):
        met.add(turn.domain.name)
        belief = turn.evidence + np.maximum(0, 1 - turn.evidence_total)[:, None] * turn.belief
        top = turn.belief.argmax(axis=1)
        support = turn.evidence[np.arange(len(top)), top]
        doubt = np.clip(turn.doubt - support + turn.denial * (turn.denied == top), 0, 1)
        return belief, doubt * (belief.argmax(axis=1) == top)

    own, built_in = (dg.evaluate("handcrafted", CITY, 100, tracker=tracker) for tracker in (focus, "focus"))
    assert np.mean(own.scores == built_in.scores) > 0.9 and len(met) == 5


def test_an_own_error_model_can_lose_the_domain():
    def without_domain(turn):
        heard = turn.user.copy()
        heard.type[heard.slot == turn.codes.slot("domain")] = 0
        return heard, np.ones(len(heard))

    turns = [turn for one in played(error_model=without_domain) for turn in one.turns if turn.user]
    assert "domain=" in str([turn.user for turn in turns]) and "domain=" not in str([turn.nbest for turn in turns])


class Blunt:
    fails = False

    def start(self, domain, rng):
        self.domain, self.told = domain, set()

    def respond(self, system_act, goal):
        if Blunt.fails:
            raise KeyError("mine")
        assert set(goal.constraints) <= set(self.domain.slot_names)
        self.told |= {item.slot for item in system_act if item.type == "inform"}
        if "name" not in self.told:
            return dg.Act(dg.Item("inform", slot, value) for slot, value in goal.constraints.items())
        return next((f"request({slot})" for slot in goal.requests if slot not in self.told), "bye()")


def test_an_own_user_goes_through_the_domains_and_a_turn_in_which_it_fails_is_taken_back(monkeypatch):
    goal = dg.Goal(STAY.constraints | {"attraction-type": "museum"}, ("hotel-phone", "attraction-address"))
    assert dg.evaluate("handcrafted", CITY, goals=[goal], user=Blunt, **CLEAN).success == 1
    env = gym.make(CITY, user=Blunt).unwrapped
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    twin.set_state(env.get_state())
    monkeypatch.setattr(Blunt, "fails", True)
    with pytest.raises(KeyError, match="mine"):
        env.step(env.action_names.index("reqmore"))
    monkeypatch.undo()
    assert same(env.step(0), twin.step(0)) and env.transcript == twin.transcript


def test_a_given_goal_is_played_with_its_links():
    for one in played(10, [OUTING], **CLEAN):
        eaten_at = [item.value for turn in one.turns for item in turn.system if item.slot == "restaurant-name"][-1]
        assert one.first_goal.constraints == OUTING.constraints | {"taxi-destination": eaten_at}
        assert one.goal.domains == ("attraction", "restaurant", "taxi") and one.goal.links == OUTING.links
        assert one.outcome.success and one.first_goal.requests == OUTING.requests


def test_the_goals_of_transcripts_can_be_played_again_and_hold_for_one_dialogue():
    before = played(60)
    for one, again in zip(before, played(60, [one.first_goal for one in before]), strict=True):
        first = f"{one.goal.domains[0]}-"
        assert again.goal.domains == one.goal.domains
        assert all(again.first_goal.constraints[s] == v for s, v in one.first_goal.constraints.items() if first in s)
    env, plain = gym.make(CITY), gym.make(CITY)
    env.reset(seed=1, options={"goal": OUTING})
    assert same(env.reset(seed=2), plain.reset(seed=2)) and env.unwrapped.transcript == plain.unwrapped.transcript


@pytest.mark.parametrize(
    ("goal", "problem"),
    [
        (dg.Goal({"area": "north"}), "under its domain"),
        (dg.Goal(), "needs 1 to 4 domains"),
        (dg.Goal({"hotel-area": "nowhere"}), "hotel: .*nowhere"),
        (dg.Goal(domains=("hotle",)), "hotle"),
        (dg.Goal(STAY.constraints, domains=("train",)), "not among its domains"),
        (dg.Goal(STAY.constraints, links={"hotel-area": "restaurant-area"}), "come first"),
        (dg.Goal(STAY.constraints, links={"hotel-stars": "restaurant-area"}), "no link"),
        (dg.Goal(domains=("restaurant", "hotel"), links={"hotel-area": "restaurant-area"}), "needs a value too"),
    ],
)
def test_a_goal_that_cannot_be_played_is_refused(goal, problem):
    with pytest.raises(dg.InputError, match=problem):
        dg.SimulatedUser("city", "agenda").start(0, goal)


def test_a_simulated_user_gives_the_dialogue_of_the_environment():
    env, user = gym.make(CITY, error_rate=0.3), dg.SimulatedUser("city", "agenda", error_rate=0.3)
    (policy, _), booked = load_policy("handcrafted", CITY), 0
    policy.start(env.unwrapped._system, None)
    for seed in range(15):
        env.reset(seed=seed)
        while not env.step(policy.act(env.unwrapped._system)[0])[2]:
            pass
        transcript = env.unwrapped.transcript
        replies = [user.start(seed), *(user.respond(turn.system) for turn in transcript.turns[1:])]
        assert user.transcript == transcript and (user.goal, user.outcome) == (transcript.goal, transcript.outcome)
        assert [reply[:2] for reply in replies] == [(turn.user, turn.nbest) for turn in transcript.turns]
        assert all(user.book(name, details) == reference for name, details, reference in transcript.bookings)
        booked += len(transcript.bookings)
    assert booked
    user.start(0)
    for act, problem in [("request(area)", "under its domain"), ("request(hotel-area,train-day)", "one domain")]:
        with pytest.raises(dg.InputError, match=problem):
            user.respond(act)


def test_full_actions_name_their_domain_and_values_in_the_codes_of_the_acts(codes):
    env = gym.make(CITY, observation="acts", actions="full", **CLEAN)
    seen, info = env.reset(seed=0, options={"goal": STAY})
    heard = dict(zip(seen["user_slot"].tolist(), seen["user_value"].tolist(), strict=True))
    assert heard[codes.slot("domain")] == codes.value("domain", "hotel") and seen["focus"].tolist() == [1]
    assert env.observation_space.contains(seen)
    assert info["action_mask"][env.action_space.nvec[:4].sum() + codes.value("domain", "hotel")]

    def say(kind, slot="name", value=None, second=0, **wanted):
        values = {codes.slot(name): codes.value(name, text) for name, text in wanted.items()}
        start = [env.unwrapped.action_names.index(kind), codes.slot(slot) - 1, codes.value(slot, value), second]
        env.step(np.array([*start, *(values.get(code, 0) for code in codes.constraints)]))
        return str(env.unwrapped.transcript.turns[-1].system)

    assert say("select", "type", "hotel", codes.value("type", "guesthouse")) == (
        "select(hotel-type=hotel,hotel-type=guesthouse)"
    )
    assert say("request", "food") == say("request", "domain") == "request(domain)"
    assert say("confirm", "type", "museum", domain="attraction") == "confirm(attraction-type=museum)"
    answer = say("answer", "phone", domain="hotel", area="north", stars="4", food="Thai")
    assert "hotel-area=north,hotel-stars=4,hotel-phone=" in answer and env.unwrapped.transcript.outcome.success


@pytest.mark.parametrize("observation", ["register", "acts"])
def test_any_full_action_is_safe_and_a_saved_state_goes_on_alike(observation):
    env, other = (gym.make_vec(CITY, 64, observation=observation, actions="full") for _ in range(2))
    env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(15):
        other.set_state(env.get_state())
        step = env.step(actions := env.action_space.sample())
        assert same(step, other.step(actions)) and env.observation_space.contains(step[0])
