from collections import Counter
from math import comb, exp, log

import numpy as np
import pytest
from realism.writing import ONTOLOGY_ONLY, dialogue

from dialogue_gym.acts.transcript import Goal
from dialogue_gym.compiled.records import allocate
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.realism import Bigram, DialogueSample, compare_dialogues, cross_validate, realism
from dialogue_gym.evaluation.realism.dialogues import cramer_von_mises
from dialogue_gym.evaluation.realism.items import Columns
from dialogue_gym.evaluation.realism.measures import interval
from dialogue_gym.evaluation.realism.predictions import _commonest
from dialogue_gym.tasks.state import CodedReply
from dialogue_gym.users.lessons import likelihood_figures
from dialogue_gym.users.simulator import Simulator

FOOD, AREA = 0b010, 0b100
HELD_ITEMS = 18 + 4 * 4


class Scripted(Simulator):
    """Informs the food in three replies of four, and the food and the area in the fourth."""

    def responder(self, phase, minds, replies):
        raise NotImplementedError

    def sample(self, minds, count, seed):
        replies = allocate(CodedReply, len(minds), count)
        replies["inform"] = np.where(np.arange(count) % 4, FOOD, FOOD | AREA)
        return replies

    def probability(self, minds, replies):
        return np.select([replies["inform"] == FOOD, replies["inform"] == FOOD | AREA], [0.75, 0.25])


def corpus(*replies, system="hello()"):
    return ONTOLOGY_ONLY, [dialogue(f"{system} > {reply}") for reply in replies]


def mixed(probability, size, items=HELD_ITEMS):
    return 0.95 * probability + 0.05 / 2 ** (size + 1) / comb(items, size)


@pytest.mark.parametrize(
    ("reply", "items"),
    [
        ("negate(food=thai)", "negate() inform(food)"),
        ("negate()|inform(FOOD=martian)", "negate() inform(food)"),
        ("deny(food=thai,food=italian)", "deny(food) inform(food)"),
        ("inform(=dontcare)", "inform(area)"),
        ("hello(=thai)", "hello() inform(food)"),
        ("inform(=martian)", "inform()"),
        ("inform(name=siam)|request(parking)", "inform(name) request(parking)"),
        ("null()", ""),
    ],
)
def test_a_turns_items(reply, items):
    (turns,) = Columns(ONTOLOGY_ONLY).real_turns(corpus(reply, system="request(area)")[1])
    assert {f"{kind}({slot})" for kind, slot in turns.user[0]} == set(items.split())


def test_a_worked_example():
    result = realism(corpus("inform(food=thai)", "inform(food=thai,area=north)", "null()"), Scripted())
    # Each turn has 1.25 predicted items, of which 1, 1.25 and 0 are right. The callers said 3.
    assert (result.precision, result.recall) == pytest.approx((2.25 / 3.75, 2.25 / 3))
    assert result.f_score == pytest.approx(2 / (1 / result.precision + 1 / result.recall))
    assert (result.likeliest_precision, result.likeliest_recall, result.coverage) == pytest.approx([2 / 3] * 3)
    assert result.perplexity == pytest.approx(exp(-log(mixed(0.75, 1) * mixed(0.25, 2) * mixed(0, 0)) / 3))
    real, own = (0.99 * np.array(shares) + 0.01 / (HELD_ITEMS + 2) for shares in ([0.5, 0.25, 0.25], [0.8, 0.2, 0]))
    assert result.kl == pytest.approx((real @ np.log(real / own) + own @ np.log(own / real)) / 2)


def test_the_divergence_weighs_each_context_by_its_turns():
    common, rare = "hello() > inform(food=thai)", "request(area) > inform(area=north)"

    def divergence(*exchanges):
        return realism((ONTOLOGY_ONLY, [dialogue(each) for each in exchanges]), Scripted()).kl

    assert divergence(common, common, common, rare) == pytest.approx(
        0.75 * divergence(common) + 0.25 * divergence(rare)
    )


def test_the_log_likelihood_is_the_mean_over_the_turns_that_are_covered():
    figures = likelihood_figures([np.array([0.5, 0]), np.array([0.125, 0, 0])])
    assert figures == pytest.approx({"user_turns": 5, "coverage": 0.4, "log_likelihood": log(0.25)})


def test_items_outside_the_ontology_count_against_recall_for_every_model():
    real = corpus("inform(food=thai,parking=yes)")
    for result in realism(real, Scripted()), realism(real, "bigram", train=corpus("inform(food=thai)")):
        assert (result.recall, result.coverage) == (0.5, 0)
        assert result.perplexity == pytest.approx(1 / mixed(0, 2, HELD_ITEMS + 1))
    assert realism(real, Scripted()).perplexity_in_ontology == pytest.approx(1 / mixed(0.75, 1))
    learnt = realism(real, "bigram", train=corpus("inform(food=thai,parking=yes)", "inform(food=thai)"))
    assert (learnt.recall, learnt.perplexity_in_ontology) == pytest.approx((0.75, 1 / mixed(1, 1)))


def test_the_bigram_backs_off_to_act_types_and_then_to_nothing():
    exchanges = ["request(food) > inform(food=thai)", "request(area) > inform(area=north)", *["hello() > hello()"] * 2]
    bigram = Bigram(ONTOLOGY_ONLY, [dialogue(*exchanges)])
    systems = "request(food)", "request(phone)", "reqmore()"
    assert [realism(corpus("inform(food=thai)", system=act), bigram).recall for act in systems] == [1, 0.5, 0.25]


def test_the_commonest_sample_is_found():
    masks = np.random.default_rng(0).integers(2, size=(3, 50, 40)).astype(np.uint64)
    for turn, chosen in enumerate(_commonest(masks)):
        counts = Counter(map(tuple, masks[:, turn].T.tolist()))
        assert counts[tuple(masks[:, turn, chosen].tolist())] == max(counts.values())


def test_intervals_resample_dialogues_rather_than_turns():
    talk = [dialogue(*[f"hello() > inform({said})"] * 9) for said in ["food=thai", "phone=1"] * 200]
    low, high = realism((ONTOLOGY_ONLY, talk), Scripted()).intervals["recall"]
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.008)


def test_an_interval_is_the_middle_95_percent_around_the_estimate():
    resampled = (np.linspace(0, 10, 1001) ** 2).tolist()  # the quantiles are 0.25, 5 and 9.75, squared
    assert interval(30, resampled) == pytest.approx((30 - 24.9375, 30 + 70.0625))
    assert interval(20, resampled)[0] == 0


def test_whole_dialogues_have_the_intervals_of_their_standard_errors():
    rng = np.random.default_rng(0)
    real, simulated = (
        DialogueSample(rng.normal(10, 2, n), rng.random(n) < 0.5, rng.normal(-5, 3, n), *np.zeros((3, n)), {}, {}, "")
        for n in (400, 1600)
    )
    figures = compare_dialogues(real, simulated)
    for (low, high), error in [
        (figures["real"]["score_interval"], 3 / 20),
        (figures["simulated"]["success_interval"], 0.5 / 40),
        (figures["length_ratio_interval"], np.hypot(0.2 / 20, 0.2 / 40)),
    ]:
        assert high - low == pytest.approx(2 * 1.96 * error, rel=0.13)


def test_a_simulator_never_sees_the_turn_that_it_predicts():
    goal = Goal({"food": "thai"}, ("phone",))
    first, second = (
        realism((ONTOLOGY_ONLY, [dialogue(f"hello() > {reply}", first_goal=goal)]), "standard")
        for reply in ("inform(food=italian)", "request(area)")
    )
    assert {name: own for name, (_, own) in first.items.items() if own} == {
        name: own for name, (_, own) in second.items.items() if own
    }


def test_cross_validation_predicts_each_fold_from_the_others():
    talk = [dialogue(f"hello() > {reply}", notes={"fold": fold}) for fold, reply in enumerate(["ack()", "help()"])]
    result = cross_validate(Bigram, (ONTOLOGY_ONLY, talk))
    assert (result.user_turns, result.f_score) == (2, 0)
    with pytest.raises(InputError, match="`fold` in the notes"):
        cross_validate(Bigram, corpus("ack()"))


def test_cramer_von_mises():
    scores = np.arange(10.0)
    assert cramer_von_mises(scores, np.tile(scores, 3)) == 0
    assert cramer_von_mises(scores, scores + 10) == pytest.approx(1)
    # At the real scores, the two distribution functions are 1/4 and 3/4, against 1/2 and 1.
    assert cramer_von_mises(np.array([0, 1]), np.array([0, 0])) == pytest.approx((24 / 15 * 2 / 16) ** 0.5)


def test_whole_dialogues():
    good = dialogue("hello() > request(phone)", "inform(name=siam,phone=1) > thankyou()|bye()")
    real, simulated = (DialogueSample.of(ONTOLOGY_ONLY, talk) for talk in ([good], [good, dialogue("hello() > bye()")]))
    figures = compare_dialogues(real, simulated)
    scores = [figures[side][name] for name in ("score", "classic_score") for side in ("real", "simulated")]
    assert (scores, figures["real"]["lapses"]["early_offer"], figures["length_ratio"]) == ([16, 8, 19, 9.5], 1, 0.75)
    assert figures["simulated"]["acts"] == {"bye": 2 / 3, "request": 1 / 3, "thankyou": 1 / 3}


def test_only_a_failure_on_an_entity_that_misses_the_goal_is_a_wrong_entity():
    wrong = dialogue("hello() > inform(food=thai)", "inform(name=roma,food=italian) > bye()")
    sample = DialogueSample.of(ONTOLOGY_ONLY, [wrong, dialogue("hello() > bye()")])
    assert (sample.successes.tolist(), sample.wrong_entities.tolist()) == ([0, 0], [1, 0])
