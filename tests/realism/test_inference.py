import pytest
from realism.writing import ONTOLOGY_ONLY, WITH_DATABASE, dialogue

from dialogue_gym.acts.transcript import Goal, Transcript
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.tasks.inference.agreement import score_corpus
from dialogue_gym.tasks.inference.goals import GoalInference
from dialogue_gym.tasks.inference.scorer import ActScorer
from dialogue_gym.users.replay import replay

CHANGING = (
    "hello() > inform(Food=Italian)",
    "request(area) > inform(=dontcare)",
    "inform(name=roma,food=italian) > reqalts(food=thai)",
    "confirm(area=north) > affirm()|request(phone)",
)
ASKING = "hello() > inform(food=thai)", "inform(name=siam,food=thai) > request(phone)"


def test_a_user_need_not_ask_for_what_it_was_told_and_had_no_wish_about():
    opening = "hello() > inform(food=thai)", "request(area) > inform(area=dontcare)"
    for facts, success in ("food=thai,area=north", True), ("food=thai", False):
        call = dialogue(*opening, f"inform(name=siam,{facts}) > bye()")
        assert ActScorer(WITH_DATABASE).score(call).success == success


def test_changes_of_mind_are_followed():
    goal = GoalInference(ONTOLOGY_ONLY).infer(dialogue(*CHANGING))
    assert goal.first == Goal({"food": "italian"}, ("phone",))
    assert goal.last == Goal({"food": "thai", "area": "north"}, ("phone",))
    assert goal.changes == [(2, "food", "italian", "thai"), (3, "area", "dontcare", "north")]
    assert goal.held[1] == {"food": "italian", "area": "dontcare"}


@pytest.mark.parametrize(
    ("exchange", "wanted"),
    [
        ("confirm(food=thai) > negate()", {}),
        ("confirm(food=italian) > negate()", {"food": "thai"}),
        ("confirm(food=thai,area=north) > negate()", {"food": "thai"}),
        ("reqmore() > deny(food=thai)", {}),
        ("confreq(food=italian,area) > affirm()", {"food": "thai"}),
        ("reqmore() > inform(food=Martian,parking=yes)", {"food": "martian"}),
    ],
)
def test_what_moves_a_constraint(exchange, wanted):
    assert GoalInference(ONTOLOGY_ONLY).infer(dialogue(ASKING[0], exchange)).last.constraints == wanted


@pytest.mark.parametrize("final", [None, Goal({"food": "thai"}, ("phone",))])
def test_replay_begins_from_the_first_goal_where_none_is_recorded(final):
    given = dialogue(*CHANGING, first_goal=Goal({"food": "italian"}, ("phone",)))
    (known,), (inferred,) = (replay(ONTOLOGY_ONLY, [talk]) for talk in (given, dialogue(*CHANGING, goal=final)))
    assert inferred.minds.tobytes() == known.minds.tobytes()
    assert inferred.replies["change"].tolist() == [0, 0, 0b010, 0]


@pytest.mark.parametrize(
    ("ending", "with_database", "without"),
    [
        (["inform(name=siam,phone=1) > bye()"], None, None),
        (["inform(phone=1) > thankyou()", "bye()"], None, None),
        (["inform(name=siam,phone=2) > bye()"], "wrong answer", None),
        (["inform(name=roma,phone=2) > bye()"], "wrong entity", None),
        (["inform(name=roma,food=italian,phone=2) > bye()"], "wrong entity", "wrong entity"),
        (["bye()"], "unanswered request", "unanswered request"),
        (["inform(name=siam,phone=1) > ack()"] * 24, "turn limit", "turn limit"),
    ],
)
def test_verdicts(ending, with_database, without):
    for domain, reason in (WITH_DATABASE, with_database), (ONTOLOGY_ONLY, without):
        outcome = ActScorer(domain).score(dialogue(*ASKING, *ending))
        assert (outcome.reason, outcome.classic_score) == (reason, 20 * (reason is None) - 1 - len(ending))


@pytest.mark.parametrize("domain", ["towninfo", "appointment", "railway"])
def test_it_agrees_with_the_scorer_that_knows_the_goal(domain):
    played = []
    for seed, (name, error_rate) in enumerate([("handcrafted", 0.15), ("wizard", 0.5), ("random", 0.15)]):
        policy, options = load_policy(name, domain=domain, error_rate=error_rate)
        played += transcripts(policy, options, 400, seed)
    acts_only = [Transcript(talk.turns, outcome=talk.outcome, system_calendar=talk.system_calendar) for talk in played]
    figures = score_corpus(options.load_domain(), acts_only)
    print(f"{domain}: agreement {figures['outcome_agreement']:.1%}, {figures['successes']}")
    assert 0.2 < figures["success"] < 0.85
    assert figures["outcome_agreement"] >= 0.93  # TownInfo's rate is 95%, with a standard error of 0.6 here


def test_it_agrees_with_dstc2(dstc2):
    figures = score_corpus(*dstc2("dev"))
    assert figures["label_agreement"] > 0.98
    assert figures["goal_change"] == pytest.approx(0.37, abs=0.005)
    assert figures["outcome_agreement"] > 0.85
