"""Text, sentences and words with several domains."""

import copy
import pickle
import re
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.cli.main import app
from dialogue_gym.domains.sentences import Voice
from dialogue_gym.envs.text.lookups import argument

CITY = "DialogueGym/City-Agenda-v2"
TEXT = {"observation": "text", "actions": "text"}
CLEAN = {"error_rate": 0, "attention": "perfect", "patience": None}


@pytest.fixture(scope="module")
def env():
    return gym.make(CITY, **TEXT, **CLEAN).unwrapped


def lines(observation):
    return dict(line.partition(": ")[::2] for line in observation.splitlines())


def serve(env):
    """Play one dialogue from the user's acts, with text actions alone."""
    wishes, asked, name = defaultdict(dict), defaultdict(set), None
    while not env.transcript.outcome:
        turn = env.transcript.turns[-1]
        requests = []
        for item in turn.user:
            if item.slot == "domain":
                name = item.value
            elif item.slot:
                name, slot = item.slot.split("-")
                source, _, own = (item.value or "").removeprefix("same as ").partition("-")
                if item.value is None:
                    requests.append(slot)
                elif item.equal and item.type != "confirm":
                    value = wishes[source].get(own) if item.value.startswith("same as ") else item.value
                    wishes[name] |= {slot: value} if value else {}
        domain, held, said = env.domain.domains[name], wishes[name], {i.slot: i.value for i in turn.system}
        agrees = {"affirm", "ack"} & {*turn.user.types}
        books = agrees or name == "taxi" or "booking" in requests or held.keys() & {*domain.booking.details}
        needed = [slot.name for slot in domain.search_slots] + [*domain.booking.details] * bool(books)
        pairs = ", ".join(argument(slot, value) for slot, value in held.items() if slot != "name")
        if missing := [slot for slot in needed if slot not in {*held, *asked[name]} and "named" not in held]:
            action = f"request({name}-{missing[0]})"
            asked[name].add(missing[0])
        elif books and (missing := [slot for slot in domain.booking.details if slot not in held]):
            action = f"request(domain={name}, {missing[0]})"
        elif requests := [slot for slot in requests if slot != "booking"]:
            action = f"answer(domain={name}, {', '.join(requests)}, {pairs})"
        elif said.get(f"{name}-booking") == "option" and agrees:
            action = "book()"
        else:
            action = f"{'alternative' if 'reqalts' in turn.user.types else 'offer'}(domain={name}, {pairs})"
        observation, *_, info = env.step(action.replace(", )", ")"))
        assert not info["action_error"]
        for place, offer in re.findall(r'^Last offer \((\w+)\): name="?([^",]+)', observation, re.MULTILINE):
            wishes[place]["name"] = offer
    return env.transcript


def test_text_actions_are_enough_to_win(env):
    played = [(env.reset(seed=seed), serve(env))[1] for seed in range(60)]
    won = [one for one in played if one.outcome.success]
    assert len(won) >= 50 and {name for one in won for name in one.goal.domains} == set(env.domain.domains)


def test_an_action_chooses_its_domain_and_each_keeps_its_offer(env):
    env.reset(seed=0)
    assert "say which domain" in env.step("offer(area=north)")[4]["action_error"]
    assert lines(env.step("request(domain)")[0])["System"] == "request(domain)"
    first = lines(env.step("offer(domain=Hotel, stars=3, area=west)")[0])
    assert first["System"].startswith("inform(hotel-name=") and "stars=3" in first["Last offer (hotel)"]
    second = lines(env.step("offer(attraction-type=park)")[0])
    assert (
        second["Last offer (hotel)"] == first["Last offer (hotel)"] and "type=park" in second["Last offer (attraction)"]
    )
    assert "attraction-fee=" in lines(env.step("answer(fee)")[0])["System"]
    phone = re.search('phone=(".*?")', first["Last offer (hotel)"])[1]
    assert f"hotel-phone={phone}" in lines(env.step("answer(domain=hotel, phone)")[0])["System"]
    assert "Last offer" not in env.reset(seed=0)[0]
    assert "say which domain" in env.step("alternative()")[4]["action_error"]


@pytest.mark.parametrize(
    ("action", "error"),
    [
        ("offer(domain=hotle)", "unknown domain 'hotle'"),
        ("offer(hotel-area=north, train-day=Monday)", "about one domain"),
        ("request(domain=hotel, food)", "in the domain hotel, unknown slot 'food'"),
        ("book(domain=attraction)", "no action book"),
        ("confirm(domain=hotel)", "write request(domain)"),
    ],
)
def test_a_malformed_action_is_a_silence_with_its_cause(env, action, error):
    env.reset(seed=0)
    observation, *_, info = env.step(action)
    assert error in info["action_error"] and lines(observation)["System"] == "null()"


def test_only_what_is_heard_tells_of_the_users_domain(env):
    seen = set()
    for seed in range(12):
        first, info = env.reset(seed=seed)
        shown = [first, *(env.step(action)[0] for action in ("offer(area=north)", "offer(domain=hotel, area=north)"))]
        seen.add((info["instructions"], *(re.sub(r"\nUser \(.*", "", text) for text in shown)))
    assert len(seen) == 1


@pytest.mark.parametrize(
    "options", [TEXT | {"error_model": "words"}, {"observation": "text"}, {"actions": "text"}], ids=str
)
def test_a_batch_is_its_single_environments(options):
    singles = gym.make_vec(CITY, 2, "sync", {"autoreset_mode": "SameStep"}, max_turns=3, **options)
    native = gym.make_vec(CITY, 2, autoreset_mode="SameStep", max_turns=3, **options)
    assert data_equivalence(native.reset(seed=4)[0], singles.reset(seed=4)[0])
    native.action_space.seed(0)
    texts = ("offer(domain=hotel)", "what?", "request(train-day)", "alternative()", "request(domain)") * 3
    for turn in range(8):
        actions = texts[turn : turn + 2] if "actions" in options else native.action_space.sample()
        ours, theirs = native.step(actions), singles.step(actions)
        assert ours[0] in native.observation_space and data_equivalence(ours[:4], theirs[:4])


def test_the_checker_passes(env):
    check_env(env, skip_render_check=True)


def test_a_copy_and_a_saved_state_go_on_alike(env):
    env.reset(seed=3)
    env.step("offer(domain=restaurant, area=north)")
    state, others = env.get_state(), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = env.step("alternative()")[0]
    env.reset(seed=5)
    env.set_state(state)
    assert [one.step("alternative()")[0] for one in (env, *others)] == [expected] * 3


def test_reading_text_changes_no_dialogue():
    plain, read = (dg.evaluate("handcrafted", CITY, 20, **options) for options in ({}, {"observation": "text"}))
    assert np.array_equal(plain.scores, read.scores)


def test_words_are_said_misheard_and_kept():
    played = list(dg.simulate("handcrafted", CITY, 60, error_model="words", **CLEAN))
    assert all(turn.words is not None for one in played for turn in one.turns if turn.user is not None)
    assert np.mean([one.outcome.success for one in played]) > 0.93


def test_a_sentence_names_its_domain_when_that_changes():
    city = dg.load_domain("city")
    acts = "request(domain)", "request(hotel-stay)", "request(hotel-day)", "repeat()", "request(train-destination)"
    assert list(map(Voice(city), map(dg.Act.parse, acts))) == [
        "Are you looking for a restaurant, a hotel, an attraction, a train or a taxi?",
        "Now, the hotel. For how many nights?",
        "For which day?",
        "Sorry, could you say that again?",
        "Now, the train. Where are you going?",
    ]
    assert dg.sentence("request(hotel-day)", city) == "Now, the hotel. For which day?"
    assert dg.sentence(
        "inform(hotel-name=Alba,hotel-type=hotel,hotel-area=west,hotel-parking=no)", city, topic="hotel"
    ) == ("How about Alba? It is a hotel in the west of town and has no parking.")


def test_simulate_and_demo_give_both_sides_words(tmp_path):
    file, words = tmp_path / "city.jsonl", ["--sentences", "--error-model", "words"]
    CliRunner().invoke(app, ["simulate", CITY, "--dialogues", "3", "--out", str(file), *words])
    dialogues = list(dg.Corpus(file))
    assert len(dialogues) == 3
    for one in dialogues:
        assert one.turns[0].words and [turn.system_words for turn in one.turns] == [
            *map(Voice(dg.load_domain("city")), (turn.system for turn in one.turns))
        ]
    shown = CliRunner().invoke(app, ["demo", CITY, "--labels", *words]).stdout
    assert "Say> Now, the " in shown and "Wrd> " in shown


def test_the_hotel_is_a_place_only_after_from_or_to():
    turns = [turn for one in dg.simulate("handcrafted", CITY, 150, error_model="words", **CLEAN) for turn in one.turns]

    def read_as_a_place(start):
        read = [
            str(turn.nbest[0][0]) for turn in turns if re.search(start + " the (hotel|restaurant)", turn.words or "")
        ]
        return np.mean(['-name"' in act for act in read])

    assert read_as_a_place("^(about|as for|regarding)") == 0 and read_as_a_place(r"\b(from|to)") > 0.9
