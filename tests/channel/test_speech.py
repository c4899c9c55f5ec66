from collections import Counter

import numpy as np
import pytest
from channel.hearing import TOWN, Hearing, domain_of
from scipy.special import expit

import dialogue_gym as dg
from dialogue_gym.channel.fitting.speech import estimate_speech
from dialogue_gym.channel.model import Alike, Confusions, Misses, load_error_model
from dialogue_gym.channel.samples import Sample, Samples
from dialogue_gym.domains.domain import Slot
from dialogue_gym.fitted import CorpusNote

NEVER = -15


def model_with(act=None, same_again=0.0, edits=None, **weights):
    """The shipped lists with these weights alone. No false item comes by itself."""
    model = load_error_model("speech").model_copy(deep=True)
    model.speech.misses = Misses(act={"other": -1, "null_act": NEVER} | (act or {}), **weights)
    model.speech.same_again = same_again
    if edits:
        model.speech.talk.errors = Confusions(edits={"other": edits, "null_act": {"insert affirm": 1}}, dontcare=0)
    return model


@pytest.mark.parametrize(
    ("question", "answer", "log_odds"),
    [
        ("hello()", "inform(area=north)", -1),
        ("request(area)", "inform(area=north)", -1 - 0.5),
        ("confreq(food=f1,area)", "inform(area=dontcare)", -1 + 0.3),
        ("request(area)", "inform(food=f1)", -1 + 2),
        ("confirm(area=north)", "affirm()", 0.5 - 3),
        ("inform(name=anchor)", "affirm()", 0.5),
        ("inform(name=none)", "affirm()", 0.5 + 1),
    ],
)
def test_the_weights_that_apply_add_up(question, answer, log_odds):
    model = model_with(
        act={"affirm": 0.5},
        after={"affirm": {"confirm": -3, "no_match": 1}},
        answer={"value_asked": -0.5, "dontcare_asked": 0.3},
        values={"F1": 2},
    )
    hearing = Hearing([answer], 4000, model, None, 1).ask(question)
    assert hearing.top_errors().mean() == pytest.approx(expit(log_odds), abs=0.025)
    assert hearing.ask("repeat()").top_errors().mean() == pytest.approx(expit(log_odds), abs=0.025)


def test_a_miss_raises_the_odds_until_the_value_is_heard():
    hearing = Hearing(["inform(food=f1)"], 8000, model_with(value_again=[1, 2, 3]), None, 1)
    first, second, third = (hearing.top_errors() for _ in range(3))
    found = second[first].mean(), third[first & second].mean(), third[first & ~second].mean(), second[~first].mean()
    assert found == pytest.approx(expit([0, 1, -1, -1]), abs=0.04)


@pytest.mark.parametrize("rate", [None, 0.15, 0.3])
def test_saying_it_again_is_no_cheap_way_out(rate):
    hearing = Hearing(["inform(area=north)", "inform(food=f1)", "inform(food=f2)"], 6000, "speech", rate, 1)
    first, second = hearing.top_errors(), hearing.top_errors()
    assert second[first].mean() > 1.5 * first.mean()


def test_a_wrong_value_is_like_the_one_said_and_can_come_again():
    towns = ("Valencia", "Palencia", "Madrid", "Oviedo", "Burgos", "Toledo", "Gijon", "Huesca", "Lugo", "Soria", "Vigo")
    model = model_with(act={"inform": -NEVER}, same_again=1, edits={"value": 1})
    model.speech.alike = Alike(sharpness=20, errors=0.5, alternatives=0.5)
    hearing = Hearing(["inform(to=Valencia)"], 3000, model, None, 1, domain_of(Slot("to", towns, constraint=True)))
    heard = [nbest[0][0] for nbest in hearing.turn()]
    shares = {towns[top[0][2]]: count / len(heard) for top, count in Counter(heard).items()}
    assert shares == pytest.approx(dict.fromkeys(towns[2:], 0.05) | {"Palencia": 0.55}, abs=0.025)
    assert [nbest[0][0] for nbest in hearing.turn()] == heard


def test_an_offer_to_book_is_answered_as_a_confirmation_is():
    def missed(domain, offer):
        return Hearing(["ack()"], 2000, "speech", None, 1, domain).ask(offer).top_errors().mean()

    assert missed(dg.load_domain("appointment"), "inform(booking=option)") < 0.1
    assert missed(TOWN, "inform(name=anchor)") > 0.6


@pytest.mark.parametrize("domain", ["towninfo", "appointment", "railway"])
@pytest.mark.parametrize("rate", [0.15, 0.4])
def test_a_run_has_the_error_rate_asked_for(domain, rate):
    corpus = dg.simulate(domain=domain, error_model="speech", error_rate=rate, n_best=1, dialogues=1000)
    turns = [turn for dialogue in corpus for turn in dialogue.turns if turn.nbest]
    assert np.mean([turn.nbest[0][0] != turn.user for turn in turns]) == pytest.approx(rate, abs=0.02)


def test_known_parameters_are_recovered():
    known = model_with(
        act={"inform": -1, "request": -2},
        value_again=[0.7, 1.2, 1.5],
        caller_spread=0.8,
        values={"f12": 1.0},
        same_again=0.4,
        edits={"value": 1},
    )
    known.speech.alike = Alike(sharpness=8, errors=0.7, alternatives=0.2)
    hearing = Hearing([f"inform(food=f{n})|request(phone)" for n in range(10, 20)], 3000, known, None, 2)
    lists = zip(*(hearing.turn() for _ in range(5)), strict=True)
    dialogues = [
        [Sample(truth, *zip(*nbest, strict=True)) for nbest in turns]
        for truth, turns in zip(hearing.truths, lists, strict=True)
    ]
    found = estimate_speech(Samples(CorpusNote(name="known", dialogues=3000, user_turns=15_000), TOWN, dialogues))
    misses = found.misses
    request = misses.act["request"] + misses.after["request"]["other"] + misses.company["request"]["with_others"]
    assert request == pytest.approx(-2, abs=0.1)
    assert misses.values["f12"] - np.median(list(misses.values.values())) == pytest.approx(1, abs=0.2)
    assert misses.value_again == pytest.approx([0.7, 1.2, 1.5], abs=0.2)
    assert misses.caller_spread == pytest.approx(0.8, abs=0.1)
    assert (found.alike.errors, found.same_again) == pytest.approx((0.7, 0.4), abs=0.08)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"act": {"infrom": 1}}, "did you mean 'inform'"),
        ({"after": {"inform": {"ofer": 1}}}, "did you mean 'offer'"),
        ({"values": {"Thai": 1, "thai": 2}}, "letter case"),
        ({"value_again": [1]}, "at least 3"),
        ({"act": {"inform": 1e9}}, "less than or equal"),
    ],
)
def test_impossible_weights_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        model_with(**weights)
