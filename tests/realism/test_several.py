"""Fits and realism on corpora of several domains."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from realism.test_refit import assert_same_parameters
from realism.writing import dialogue

import dialogue_gym as dg
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.corpus.memory import open_corpus
from dialogue_gym.domains.sets import goal_fit
from dialogue_gym.domains.sets.model import SetGoals
from dialogue_gym.errors import InputError
from dialogue_gym.estimation.refit import fit_user, open_corpora
from dialogue_gym.evaluation.realism.several import SetColumns
from dialogue_gym.fitted import read_fitted
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.tasks.inference.several import SetInference
from dialogue_gym.users.agenda.profile import Profile, load_profile
from dialogue_gym.users.legs import split_call
from dialogue_gym.users.lessons import Lessons
from dialogue_gym.users.loading import shipped_file

OUTING_FILE = Path(__file__).parents[1] / "formats" / "domains-v1.yaml"
OUTING = replace(dg.load_domain(OUTING_FILE), goals=SetGoals(returns=0))
GOAL = Goal({"cafe-area": "north", "park-area": "South"}, ("cafe-phone", "park-gate"), domains=("cafe", "park"))
EXCHANGES = (
    "null() > inform(cafe-area=north)",
    "inform(cafe-name=Alba,cafe-area=north) > request(cafe-phone)",
    'inform(cafe-phone="555 0101") > inform(park-area=South)',
    'inform(park-name="Long Meadow",park-area=South) > request(park-gate)',
    'inform(park-gate="Mill Lane") > thankyou()',
)
# It gives its wishes, asks, and leaves, and so says just what EXCHANGES has
MOVES = {"volunteer": 1e6, "request": 1e3, "bye": 1}
PLAIN = {name: MOVES if name.endswith(".move") else {"none": 1} for name in load_profile("standard").points}
PLAIN = {name: given for name, given in PLAIN.items() if ".move" in name or ".marker" in name}
PLAIN |= {f"any.more_{move}": 0 for move in ("restate", "request")} | {"greeted.move": {"volunteer": 1}}


def call(*exchanges, **fields):
    return dialogue(*(exchanges or EXCHANGES), **{"goal": GOAL} | fields)


def measured(*calls):
    user = dg.Fitted(kind="agenda", parameters=Profile(extends="standard", points=PLAIN))
    return dg.realism((OUTING, calls), user, samples=20, attention="perfect")


@pytest.fixture(scope="module")
def city_calls():
    return list(transcripts(*load_policy("handcrafted", "DialogueGym/City-Agenda-v2", error_rate=0), 400, 0))


@pytest.fixture(scope="module")
def multiwoz(real_data):
    with open_corpora(real_data) as corpora:
        yield open_corpus((corpora.multiwoz.domain, corpora.multiwoz))


def test_a_call_is_cut_into_legs():
    legs = split_call(SetInference(OUTING), call()).legs
    assert [[f"{turn.system} > {turn.user}" for turn in leg.turns][::2] for leg in legs.values()] == [
        ["hello() > inform(area=north)", 'inform(phone="555 0101") > bye()'],
        ["hello() > inform(area=South)", 'inform(gate="Mill Lane") > thankyou()|bye()'],
    ]
    assert legs["park"].first_goal == Goal({"area": "South"}, ("gate",))


def test_a_domain_may_be_written_in_any_case():
    shouted = [exchange.replace("cafe-", "CAFE-") for exchange in EXCHANGES]
    assert dg.ActScorer(OUTING).score(call(*shouted)).by_domain == {"cafe": True, "park": True}


def test_the_simulator_finds_the_next_domain_itself():
    result = measured(call())
    assert (result.user_turns, result.pooled_f_score, result.turn_accuracy) == (5, 1, 1)
    # This caller moves on before it has its answer, where the simulator asks again.
    hasty = measured(call(EXCHANGES[0], "inform(cafe-name=Alba,cafe-area=north) > inform(park-area=South)"))
    assert (hasty.pooled_f_score, hasty.turn_accuracy) == (0.5, 0.5)


@pytest.mark.parametrize(
    ("reply", "f_score", "accuracy"),
    [
        ("request(cafe-phone)|ack()", 1, 1),  # an item without a slot is dropped
        ("null()", 1, 1),  # and so is each of these three turns
        ("inform(domain=park)", 1, 1),
        ("request(park-gate)|thankyou()", 1, 1),
        ("request(park-phone)", 2 / 4, 1 / 2),
        ("request(cafe-phone,cafe-wifi)", 4 / 5, 1 / 2),
    ],
)
def test_the_measures_that_are_usual_on_multiwoz(reply, f_score, accuracy):
    result = measured(call(EXCHANGES[0], f"inform(cafe-name=Alba,cafe-area=north) > {reply}"))
    assert (result.pooled_f_score, result.turn_accuracy) == pytest.approx((f_score, accuracy))


def test_nothing_from_a_turn_or_a_later_one_reaches_its_prediction(multiwoz):
    columns = SetColumns(multiwoz.domain)

    def last_view(one, number):
        (turns,) = columns.real_turns([one])
        rows = turns.heard[number], turns.onward[number], turns.back[number]
        return [row >= 0 and (turns.lanes[row], pickle.dumps(turns.minds[row].item())) for row in rows]

    for one in multiwoz.transcripts[:15]:
        for number, turn in enumerate(one.turns[: one.user_turns]):
            other = replace(turn, user=dg.Act.parse("request(police-phone)"), goal_label=None, words=None)
            assert last_view(replace(one, turns=[*one.turns[:number], other]), number) == last_view(one, number)


def test_labels_without_a_yes_teach_nothing_about_confirmations():
    exchanges = EXCHANGES[0], "confirm(cafe-area=north) > inform(cafe-area=north)", "reqmore() > null()"
    for has_yes, shown in (True, [True, True, True]), (False, [True, False, False]):
        cafe, _ = Lessons(OUTING, [call(*exchanges, notes={"yes_labelled": has_yes})], "fitted")
        assert cafe.shown.tolist() == shown


@pytest.mark.parametrize("kind", ["agenda", "bn"])
def test_a_fit_shares_a_slot_between_domains_by_its_name(kind):
    """`gate` and `phone` have the same number in their domains, and only one is asked for beyond the goal."""
    cafe, park = (OUTING.domains[name] for name in ("cafe", "park"))
    slots = tuple(replace(slot, requestable=True) for slot in park.slots[1:])
    domains = replace(OUTING, domains={"cafe": cafe, "park": replace(park, slots=(park.slots[0], *slots))}, places=())
    goal = Goal({"park-area": "South"}, domains=("park",))
    calls = [call("null() > inform(park-area=South)", EXCHANGES[3], goal=goal)] * 30
    model = dg.fit(kind, (domains, calls)).parameters
    weights = model.points["request_other.slot"] if kind == "agenda" else model.tables["slot"]["ask yes"]
    assert weights.keys() == {"area", "gate"} and weights["gate"] > 3 * weights["area"]


def test_a_fit_predicts_its_own_kind_of_user_better_than_dstc2s_does(city_calls):
    city = dg.load_domain("city")
    fitted = dg.fit("agenda", (city, city_calls[:300]), (city, city_calls[300:]))
    own, other = (
        dg.realism((city, city_calls[300:]), user, samples=10) for user in (fitted, shipped_file("agenda", "dstc2"))
    )
    assert own.pooled_f_score > other.pooled_f_score + 0.03 and fitted.held_out["coverage"] > 0.9


def test_a_fit_of_goals_finds_those_that_were_drawn(city_calls):
    city = dg.load_domain("city")
    found, hotel = dg.fit("goals", (city, city_calls)).parameters, city.domains["hotel"].goals
    assert found.goals.sizes == pytest.approx(city.goals.sizes, abs=0.06)
    assert (found.goals.taxi, found.goals.returns) == pytest.approx((city.goals.taxi, city.goals.returns), abs=0.1)
    assert found.goals.weights == pytest.approx(city.goals.weights, abs=0.3)
    assert (found.domains["hotel"].books, found.domains["hotel"].named) == pytest.approx(
        (hotel.books, hotel.named), abs=0.1
    )


def test_a_set_takes_from_a_fit_what_its_file_leaves_out(run):
    dg.write_corpus("calls.jsonl", OUTING, [call(), call(goal=Goal({"cafe-area": "south"}))])
    assert run("fit goals calls.jsonl --out goals.json")[0] == 0
    text = OUTING_FILE.read_text().replace("sizes: [0, 1], ", "").replace(", chance: 1", "")
    Path("set.yaml").write_text(text + "fit: goals.json\n")
    found = dg.load_domain("set.yaml")
    assert (found.goals.sizes, found.goals.taxi, found.goals.weights["cafe"]) == ((0.5, 0.5), 0.5, 2)
    assert (found.links[0].chance, found.domains["park"].goals.requests) == (0, (1, 1))
    Path("set.yaml").write_text(text + "fit: multiwoz\n")
    with pytest.raises(InputError, match=r"fit: multiwoz was fitted to restaurant.*none of these"):
        dg.load_domain("set.yaml")


def test_the_command_compares_lengths_by_the_number_of_domains(run, city_calls):
    dg.write_corpus("calls.jsonl", dg.load_domain("city"), city_calls[:60])
    figures = json.loads(run("realism calls.jsonl --policy handcrafted --dialogues 60 --samples 5 --json")[1])
    two = np.mean([one.user_turns for one in city_calls[:60] if len(one.goal.domains) == 2])
    assert figures["whole_dialogues"]["real"]["length_by_domains"]["2"] == pytest.approx(two)
    assert 0 < figures["turn_accuracy"] < figures["pooled_f_score"] < 1


def test_the_shipped_fits_are_those_of_the_validation_set(multiwoz):
    assert_same_parameters(dg.fit("goals", multiwoz), goal_fit.SHIPPED, abs=1e-3)
    for kind in "agenda", "bn":
        assert_same_parameters(fit_user(kind, multiwoz), shipped_file(kind, "multiwoz"), rel=0.01, abs=1e-3)
    found = dg.fit("mlp", multiwoz, epochs=1, attention="perfect").training
    shipped = read_fitted(shipped_file("mlp", "multiwoz"))["training"]
    assert (found["coverage"], found["turns_added"]) == (shipped["coverage"], shipped["turns_added"])
    assert found["objective_by_epoch"][0] == pytest.approx(shipped["objective_by_epoch"][0], abs=0.01)
    assert dg.load_domain("city").goals.model_copy(update={"weights": {}}).model_dump() == SetGoals().model_dump()
