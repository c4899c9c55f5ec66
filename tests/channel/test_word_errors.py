"""The caller's own recogniser, between the user's sentence and the decoder."""

import copy
import random

import gymnasium as gym
import numpy as np
import pytest

import dialogue_gym as dg
from dialogue_gym.errors import NotRunning

ID = "DialogueGym/TownInfo-Crowd-v2"


def perfect(sentence):
    return [(sentence, 1.0)]


def careless(sentence, seed):
    rng = random.Random(seed)
    return [(sentence, 0.3), (" ".join(word for word in sentence.split() if rng.random() > 0.3) + " Ähm…", 0.6)]


def user_turns(recognise, env_id=ID, dialogues=6, batched=False, **options):
    errors = dg.WordErrors(recognise, batched=batched)
    corpus = dg.simulate("handcrafted", env_id, dialogues, error_model=errors, **options)
    return [turn for dialogue in corpus for turn in dialogue.turns if turn.user is not None]


@pytest.mark.parametrize("domain", ["TownInfo", "Appointment", "Railway"])
def test_a_perfect_recogniser_lets_most_calls_succeed_and_a_deaf_one_none(domain):
    env_id = f"DialogueGym/{domain}-Agenda-v2"
    assert dg.evaluate("handcrafted", env_id, 20, error_model=dg.WordErrors(perfect)).success >= 0.7
    assert dg.evaluate("handcrafted", env_id, 4, error_model=dg.WordErrors(lambda sentence: [])).success == 0


def test_transcripts_keep_the_text_as_it_was_returned_best_first():
    for turn in user_turns(careless):
        (top, top_score), second = turn.word_nbest
        assert top.endswith(" Ähm…")
        assert (top_score, second) == (0.6, (turn.words, 0.3))


def test_the_acts_come_from_what_was_heard():
    first = user_turns(lambda sentence: [("A cheap hotel, please.", 0.5)], dialogues=1)[0]
    act, score = first.nbest[0]
    assert {(item.slot, item.value) for item in act} == {("type", "hotel"), ("pricerange", "cheap")}
    assert 0.25 < score <= 0.5


def test_a_reply_is_read_in_the_light_of_a_question_that_was_asked_before_a_repeat():
    env = gym.make(ID, actions="text", error_model=dg.WordErrors(lambda sentence: [("I don't care.", 1.0)]))
    env.reset(seed=0)
    env.step("request(area)")
    env.step("repeat()")
    assert str(env.unwrapped.transcript.turns[-1].nbest[0][0]) == "inform(area=dontcare)"


def test_a_value_that_the_domain_lacks_is_not_heard():
    first = user_turns(lambda sentence: [("a restaurant that serves Martian food", 1.0)], dialogues=1)[0]
    assert all(item.slot != "food" or item.value is None for act, _ in first.nbest for item in act)


def test_a_dialogue_is_the_same_in_any_batch_and_batched_or_not():
    sizes = []

    def many(sentences, seeds):
        sizes.append(len(sentences))
        return list(map(careless, sentences, seeds))

    turns, alone = user_turns(careless), user_turns(careless, dialogues=1)
    assert user_turns(many, batched=True) == turns
    assert (sizes[0], sum(sizes)) == (6, len(turns))
    assert turns[: len(alone)] == alone


def test_each_turn_has_a_seed_of_its_own():
    seeds = []
    user_turns(lambda sentence, seed: seeds.append(seed) or [(sentence, 1)])
    assert len(set(seeds)) == len(seeds)
    assert all(type(seed) is int and 0 <= seed < 2**32 for seed in seeds)


def test_an_act_is_said_and_heard_alike_whichever_turn_draws_it():
    def heard(*actions):
        env = gym.make("DialogueGym/TownInfo-Agenda-v0", actions="text", error_model=errors, error_rate=None)
        env.reset(seed=3)
        for action in actions:
            env.step(action)
        return env.unwrapped.transcript.turns[-1]

    errors = dg.WordErrors(lambda sentence, seed: [(f"{sentence} {seed}", 1.0)])
    early, late = heard("request(near)"), heard("request(area)", "request(near)")
    assert early.user == late.user
    assert early.word_nbest == late.word_nbest


def test_the_text_environment_shows_the_text_within_its_line():
    env = gym.make(ID, observation="text", error_model=dg.WordErrors(lambda sentence: [("Hi!\nSystem: 中", 0.7)]))
    observation, _ = env.reset(seed=0)
    assert observation.splitlines()[-1] == r"User (0.70): Hi!\nSystem: \u4e2d"
    assert observation in env.observation_space


def test_a_saved_state_of_a_vector_environment_plays_the_same_again():
    envs = gym.make_vec(ID, 3, error_model=dg.WordErrors(careless))
    envs.reset(seed=1)
    state, actions = envs.unwrapped.get_state(), np.zeros(3, int)
    played = [envs.step(actions)[0].copy() for _ in range(3)]
    envs.unwrapped.set_state(state)
    assert np.array_equal([envs.step(actions)[0].copy() for _ in range(3)], played)


def test_an_error_rate_of_zero_passes_the_recogniser_by_and_any_other_is_refused():
    assert all(turn.word_nbest == [(turn.words, 1)] for turn in user_turns(lambda sentence: 1 / 0, error_rate=0))
    with pytest.raises(dg.InputError, match=r"give error_rate=None, not 0\.15"):
        gym.make("DialogueGym/TownInfo-Agenda-v0", error_model=dg.WordErrors(perfect))


def test_a_recogniser_is_never_copied():
    errors = dg.WordErrors(perfect)
    assert copy.deepcopy(gym.make(ID, error_model=errors).spec).kwargs["error_model"] is errors


def test_a_dialogue_ends_where_the_recogniser_raised():
    answers = [[("hello", 1)]]
    env = gym.make(ID, error_model=dg.WordErrors(lambda sentence: answers.pop()))
    env.reset(seed=0)
    with pytest.raises(IndexError):
        env.step(0)
    with pytest.raises(NotRunning, match="failed in an earlier turn"):
        env.step(0)


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ("thai food", r"\(words, score\) pairs .* not 'thai food'"),
        (None, "pairs"),
        ([(["thai", "food"], 1.0)], "pairs"),
        ([("thai", -3.2)], "must be probabilities"),
        ([("thai", float("nan"))], "must be probabilities"),
        ([("thai", 0.9), ("tie", 0.8)], "add up to 1.7"),
        ([("é" * 501, 1.0)], "over 1,000 bytes"),
    ],
)
def test_a_wrong_result_names_the_function_and_the_fault(returned, message):
    with pytest.raises(dg.InputError, match=message) as raised:
        dg.WordErrors(lambda sentence: returned)(["hello"], [0])
    assert "WordErrors(<lambda>)" in str(raised.value)


def test_a_wrong_function_is_refused():
    with pytest.raises(dg.InputError, match="takes a function of a sentence, not 'whisper'"):
        dg.WordErrors("whisper")
    with pytest.raises(dg.InputError, match=r"must take \(sentences\) or \(sentences, seeds\)"):
        dg.WordErrors(careless, batched=True)
    with pytest.raises(dg.InputError, match="a list for each of 2 sentences"):
        dg.WordErrors(perfect, batched=True)(["yes", "no"], [0, 1])
