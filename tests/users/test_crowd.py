"""The crowd: who is in it, and that each habit shows and can be served."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from invented import DOMAINS

import dialogue_gym as dg
from dialogue_gym.compiled.bits import mask_of
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play
from dialogue_gym.tasks.state import SITUATIONS
from dialogue_gym.users import loading
from dialogue_gym.users.agenda import habits, styled
from dialogue_gym.users.replay import replay

ITEMS = ["types", "inform", "deny", "request", "confirm"]


def played(user, domain="towninfo", dialogues=300, **options):
    policy = load_policy("handcrafted", "Dialogue-v2", domain=domain, user=user, error_rate=0, **options)
    drawn, calls = [], []
    for batch, used in play(*policy, dialogues, 0, logged=True):
        drawn += list(getattr(batch.users.simulator, "drawn", [])[:used])
        calls += [batch.log.transcript(row) for row in range(used)]
    return np.array(drawn), calls


@cache
def in_style(domain, *names, **options):
    """The calls of a crowd in which everyone has just these habits."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loading, "STYLED_SHARE", 1)
        patch.setattr(styled, "STYLES", np.array([mask_of(habits.HABITS.index(name) for name in names)]))
        return played("crowd", domain, **options)[1]


def replies(domain, calls, *situations):
    """What the users said in these situations, each with their state of mind."""
    (part,) = replay(dg.load_domain(domain), calls, attention="perfect")
    said = [turn.user for call in calls for turn in call.turns if turn.user is not None]
    pairs = zip(said, part.minds, strict=True)
    return [(act, mind) for act, mind in pairs if not situations or SITUATIONS[mind["situation"]] in situations]


def slots_in(act):
    return {item.slot for item in act.items if item.slot}


def gives_no_reason(act, mind):
    return str(act) in ("reqalts()", "negate()")


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize(
    ("habit", "situations", "shows", "least"),
    [
        ("bare_greeting", ["greeted"], lambda act, mind: str(act) == "hello()", 0.85),
        ("checking", ["offered"], lambda act, mind: "confirm(" in str(act), 0.8),
        ("acknowledging", ["offered", "asked"], lambda act, mind: "ack(" in str(act), 0.8),
        ("one_at_a_time", ["greeted"], lambda act, mind: len(slots_in(act)) <= 1, 1),
        ("all_at_once", ["greeted"], lambda act, mind: len(slots_in(act)) >= 3, 0.3),
    ],
)
def test_each_habit_shows_more_than_in_the_fitted_user(domain, habit, situations, shows, least):
    def share(*names):
        return np.mean([shows(*reply) for reply in replies(domain, in_style(domain, *names), *situations)])

    assert share(habit) >= least
    assert share(habit) > share() + 0.1


@pytest.mark.parametrize("domain", DOMAINS)
def test_bare_refusals_are_commoner_than_in_the_fitted_user(domain):
    def count(*names):
        return sum(gives_no_reason(*reply) for reply in replies(domain, in_style(domain, *names)))

    assert count("bare_refusal") > 1.5 * count()


@pytest.mark.parametrize("domain", ["towninfo", "railway"])  # a schedule has too few wrong offers
def test_a_user_who_refuses_without_a_reason_gives_one_in_the_end_and_still_answers_questions(domain):
    def said(names, situation):
        return replies(domain, in_style(domain, "bare_greeting", *names, attention="perfect"), situation)

    assert np.mean([gives_no_reason(*reply) for reply in said([], "wrong_offer")]) < 0.1
    assert 0.5 < np.mean([gives_no_reason(*reply) for reply in said(["bare_refusal"], "wrong_offer")]) < 0.95
    assert np.mean([bool(slots_in(act)) for act, _ in said(["bare_refusal"], "asked")]) > 0.8


def test_a_user_who_checks_asks_about_each_value_of_an_offer_once():
    checks = Counter()
    for call in in_style("towninfo", "checking"):
        offers = {item.value for turn in call.turns for item in turn.system.items if item.slot == "name"}
        if len(offers) == 1 and call.outcome.success and call.goal == call.first_goal:
            items = [item for turn in call.turns for item in turn.user.items]
            checked = [item.slot for item in items if item.type == "confirm"]
            assert len(checked) == len(set(checked))
            checks[set(checked) == set(call.goal.constraints)] += 1
    assert checks[True] > 3 * checks[False]


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("names", [*zip(habits.HABITS), tuple(habits.HABITS[:-1])], ids="+".join)
def test_every_style_is_served_if_the_user_is_attentive_and_waits(domain, names):
    calls = in_style(domain, *names, attention="perfect", patience=dg.Patience(100, 0, 0), max_turns=60)
    assert np.mean([call.outcome.success for call in calls]) > 0.95


def test_habits_are_independent_but_for_the_two_paces():
    having = habits.STYLES[:, None] >> np.arange(len(habits.HABITS)) & 1
    together = np.full((len(habits.HABITS),) * 2, 1 / 9)
    np.fill_diagonal(together, 1 / 3)
    together[habits.ONE_AT_A_TIME, habits.ALL_AT_ONCE] = together[habits.ALL_AT_ONCE, habits.ONE_AT_A_TIME] = 0
    np.testing.assert_allclose(having.T @ having / len(having), together)


def test_half_of_the_crowd_are_the_fitted_users_and_a_third_of_the_rest_have_a_habit():
    drawn, calls = played("crowd", dialogues=1000)
    np.testing.assert_allclose(np.bincount(drawn) / len(calls), [1 / 6, 1 / 6, 1 / 6, 1 / 2], atol=0.04)
    for number, user in enumerate(("agenda", "bn", "mlp")):
        alone = played(user, dialogues=100)[1]
        assert all(str(calls[row]) == str(alone[row]) for row in np.flatnonzero(drawn[:100] == number))
    greets = np.array([str(call.turns[0].user) == "hello()" for call in calls])
    assert greets[drawn == 3].mean() == pytest.approx(0.92 / 3, abs=0.06)


def test_the_crowd_can_be_part_of_a_mixture():
    shares = np.bincount(played({"crowd": 3, "unfriendly": 1}, dialogues=1000)[0]) / 1000
    np.testing.assert_allclose(shares, [1 / 8, 1 / 8, 1 / 8, 3 / 8, 1 / 4], atol=0.04)


def test_a_style_without_habits_is_the_fitted_agenda_user():
    assert list(map(str, in_style("towninfo"))) == list(map(str, played("agenda")[1]))


@pytest.mark.parametrize("attention", ["fitted", "perfect"])
def test_in_a_replay_samples_agree_with_chances_and_earlier_turns_reveal_the_style(attention):
    town, calls = dg.load_domain("towninfo"), in_style("towninfo", "checking", "acknowledging")[:12]
    (part,), crowd = replay(town, calls, attention=attention), loading.load_simulator("crowd", town, 1)
    chances, drawn = crowd.probability(part.minds, part.replies), crowd.sample(part.minds, 4000, 0)
    np.testing.assert_allclose((drawn[ITEMS] == part.replies[ITEMS][:, None]).mean(1), chances, atol=0.03)
    fitted = loading.load_simulator("mixed", town, 1).probability(part.minds, part.replies)
    late_checks = (part.replies["confirm"] != 0) & (part.minds["last"]["confirm"] != 0)
    assert chances[late_checks].mean() > 0.3 > 10 * fitted[late_checks].mean()
