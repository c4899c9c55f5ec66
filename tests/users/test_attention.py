"""Fallible users: what they can know, and whether their chances of noticing and leaving are what they claim."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from invented import cafes

import dialogue_gym as dg
from dialogue_gym.acts.coded import AFFIRM
from dialogue_gym.compiled.jit import START
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.tasks.state import DURATION_STARTS, STANDINGS, STAYING
from dialogue_gym.users.agenda.attention import LEAVE, NOTICE, Attention
from dialogue_gym.users.agenda.profile import load_profile
from dialogue_gym.users.attention.callers import Callers, CallerType
from dialogue_gym.users.bn.network import Network
from dialogue_gym.users.bn.nodes import NODES
from dialogue_gym.users.loading import load_simulator, shipped_file
from dialogue_gym.users.replay import replay

FALLIBLE = {"attention": "fitted", "patience": "fitted", "error_rate": 0}
SIMULATORS = ["agenda", "bn", "mlp"]
CHEAP_IN_THE_NORTH = dg.Goal({"area": "north", "price": "cheap"}, ("phone",))
ITEMS = ["types", "inform", "deny", "request", "confirm"]


def replies(simulator, acts, count=300, domain=None, **options):
    user = dg.SimulatedUser(domain or cafes(), simulator, **FALLIBLE | options)
    for seed in range(count):
        said = [user.start(seed, goal=CHEAP_IN_THE_NORTH)]
        for act in acts:
            said += [] if said[-1].done else [user.respond(act)]
        yield [reply.act for reply in said], user


def agenda_user(notice, leave, callers=None):
    points = dict.fromkeys(NOTICE, notice) | dict.fromkeys(LEAVE, leave)
    attention = Attention(points=points, callers=callers or Callers(thanks=0.7))
    profile = load_profile(shipped_file("agenda", "dstc2")).model_copy(update={"attention": attention})
    return dg.Fitted(kind="agenda", parameters=profile)


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_user_cannot_tell_a_wrong_entity_from_a_right_one_unless_it_is_told(simulator):
    right, wrong = ([said for said, _ in replies(simulator, [f"inform(name={name})"], 50)] for name in ("Alba", "Cora"))
    assert right == wrong


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_users_sometimes_settle_for_a_wrong_offer_and_the_scorer_does_not(simulator):
    acts = ["inform(name=Bruno,area=north,price=dear)", "inform(name=Bruno,phone=2)", "reqmore()"]
    ended = [user.outcome for _, user in replies(simulator, acts) if user.outcome and user.goal == CHEAP_IN_THE_NORTH]
    assert 30 < len(ended) < 270
    assert {outcome.reason for outcome in ended} == {"wrong entity"}
    assert not any(user.outcome and user.goal == CHEAP_IN_THE_NORTH and not user.outcome.success
                   for _, user in replies(simulator, acts, 50, attention="perfect", patience=1000))  # fmt: skip


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_users_sometimes_say_yes_to_a_wrong_confirmation(simulator):
    def yeses(**options):
        played = replies(simulator, ["confirm(price=dear)"], **options)
        return sum("affirm" in said[-1].types and len(said[-1].items) == 1 for said, _ in played)

    assert yeses(attention="perfect") == 0 < yeses() < 75


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_user_never_accepts_a_half_day_in_which_it_is_busy(simulator):
    user = dg.SimulatedUser("appointment", simulator, **FALLIBLE)
    for seed in range(100):
        user.start(seed)
        busy = min(set(user.system_calendar.free) - set(user.goal.calendar.free))
        assert not {"ack", "affirm"} & set(user.respond(f'inform(name="{busy}",booking=option)').act.types)


def test_attention_and_patience_are_separate_options():
    def leaves(act, **options):
        return {said[-1].types[-1:] == ("bye",) for said, _ in replies(agenda_user(0, 1), [act], 20, **options)}

    forgetting, giving_up = "inform(name=Alba,area=north,price=cheap)", "request(area)"
    assert leaves(giving_up, attention="perfect") == {True}
    assert leaves(giving_up, patience=1000) == {False}
    assert leaves(forgetting) == {True}
    assert leaves(forgetting, attention="perfect", patience=1000) == {False}


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_the_live_user_the_samples_and_the_probabilities_agree(simulator):
    """All three for the reply to a wrong offer, in the dialogues that began with the commonest opening."""
    played = [user.transcript for _, user in replies(simulator, ["inform(name=Bruno,price=dear)"], 4000)]
    opening = Counter(each.turns[0].user for each in played).most_common(1)[0][0]
    (part,) = replay(cafes(), [each for each in played if each.turns[0].user == opening], 4000)
    model, live = load_simulator(simulator, cafes(), 1), Counter(part.replies[1::2][ITEMS].tolist())
    chances = dict(
        zip(part.replies[1::2][ITEMS].tolist(), model.probability(part.minds, part.replies)[1::2], strict=True)
    )
    sampled = Counter(model.sample(part.minds[:2], 4000, 0)[1][ITEMS].tolist())
    for reply, count in live.most_common(5):
        assert count / live.total() == pytest.approx(chances[reply], abs=0.05)
        assert sampled[reply] / 4000 == pytest.approx(chances[reply], abs=0.03)


def replayed(*exchanges, goal=CHEAP_IN_THE_NORTH, domain=None):
    turns = [dg.Turn(*map(dg.Act.parse, exchange)) for exchange in exchanges]
    (part,) = replay(domain or cafes(), [dg.Transcript(turns, goal)])
    return part.minds, part.replies


def test_a_replayed_caller_leaves_by_its_types_odds_and_with_its_thanks():
    callers = Callers(thanks=0.9, types=[CallerType(noticing=0.1, leaving=4)])
    user = load_simulator(agenda_user(1, 0.2, callers), cafes(), 1)
    for goodbye, expected in ("thankyou()|bye()", 0.45), ("bye()", 0.05):  # odds of 1 to 4 become even
        minds, said = replayed(("hello()", "inform(area=north)"), ("request(price)", goodbye))
        assert user.probability(minds, said)[1] == pytest.approx(expected)
        assert (user.sample(minds, 4000, 0)[1]["types"] == said[1]["types"]).mean() == pytest.approx(expected, abs=0.03)


def test_a_replayed_caller_who_leaves_early_says_nothing_else():
    user = load_simulator(agenda_user(1, 1), cafes(), 1)
    minds, said = replayed(("hello()", "inform(area=north)"), ("request(price)", "inform(price=cheap)|bye()"))
    assert user.probability(minds, said)[1] == 0


def test_an_agenda_user_leaves_by_the_point_for_how_long_the_call_has_lasted():
    user, start = agenda_user(1, 0), DURATION_STARTS[1]
    user.parameters.attention.points |= {name: 1 for name in LEAVE if name.endswith(f".from_{start}")}
    assert {len(said) for said, _ in replies(user, ["request(area)"] * 12, 20)} == {start + 1}


def test_an_agenda_user_stacks_its_requests_then_its_constraints_then_a_correction():
    minds, said = replayed(("confirm(price=dear)", "null()"))
    user = load_simulator(agenda_user(1, 0), cafes(), 1)
    user.respond(np.array([START], np.int8), minds, said)
    [agenda] = user.agendas
    stack = [cafes().slot_names[slot] for slot in agenda["entries"]["slot"][: agenda["count"]]]
    assert stack == ["phone", "area", "price"]


def test_a_replayed_caller_notices_by_its_types_odds():
    def chance_of_a_yes(notice, **factors):
        user = load_simulator(agenda_user(notice, 0, Callers(types=[CallerType(**factors)])), cafes(), 1)
        return user.probability(*replayed(("hello()", "inform(area=north)"), ("confirm(area=south)", "affirm()")))[1]

    assert chance_of_a_yes(0.5, noticing=3, leaving=0.1) == pytest.approx(0.25 * chance_of_a_yes(0))
    assert chance_of_a_yes(0) > 0.5


def test_a_bn_user_gives_up_by_the_row_for_whether_it_has_been_served():
    rows = [row for row in NODES["give_up"].contexts() if row[0] != STANDINGS[STAYING]]
    once_served = {" ".join(row): float(row[-1] == "yes") for row in rows}
    user = dg.Fitted(kind="bn", parameters=Network(tables={"give_up": once_served}, callers=Callers()))
    simulated, left = dg.SimulatedUser("towninfo", user, **FALLIBLE), []
    for seed in range(100):
        simulated.start(seed, goal=dg.Goal({"type": "bar"}, ("phone", "addr")))
        reply = simulated.respond('inform(name="Carnaby Street",type=bar)')
        assert not reply.done
        if str(reply.act) == "request(phone)":
            left.append("bye" in simulated.respond('inform(name="Carnaby Street",phone=728-14-07)').act.types)
    assert len(left) > 10 and all(left)


def test_an_agenda_user_who_notices_a_wrong_value_answers_with_it():
    """The system also asks for the price, which must not come in its place."""
    last = [said[-1] for said, _ in replies(agenda_user(1, 0), ["confreq(area=south,price)"])]
    informed = [{item.slot for item in act if item.value} for act in last]
    assert sum("area" in slots for slots in informed) > 100
    assert {"price"} not in informed


def test_known_chances_of_noticing_and_leaving_are_recovered():
    from dialogue_gym.users.agenda.fitting import add_attention

    truth, town = agenda_user(0.6, 0.05), dg.load_domain("towninfo")
    options = FALLIBLE | {"user": truth, "error_rate": 0.3, "error_model": "dstc2"}
    played = list(transcripts(*load_policy("handcrafted", **options), 3000, 0))
    profile = truth.parameters.model_copy(update={"attention": Attention()})
    add_attention(profile, town, played)
    found = profile.attention
    for flaw in ("shown", "unshown", "untold", "at_the_end"):
        assert found.points[f"notice.{flaw}"] == pytest.approx(0.6, abs=0.07), flaw
    for standing in ("unasked", "let_down"):
        assert found.points[f"leave.{standing}.from_1"] == pytest.approx(0.05, abs=0.02)
    assert found.callers.thanks == pytest.approx(0.7, abs=0.06)
    assert len(found.callers.types) == 1


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_no_user_says_yes_to_a_value_and_changes_it_in_the_same_breath(simulator):
    """A yes would settle the old value. The task drops such a yes, so the stated chances would be wrong."""
    town, goal = dg.load_domain("towninfo"), dg.Goal({"type": "bar", "area": "north"}, ("phone",))
    minds, _ = replayed(
        ("hello()", "inform(type=bar,area=north)"),
        ('inform(name="Carnaby Street",type=bar,area=north)', "null()"),
        ("confirm(area=north)", "affirm()"),
        goal=goal,
        domain=town,
    )
    drawn = load_simulator(simulator, town, 1).sample(minds, 50_000, 0)[-1]
    changing = drawn[drawn["change"] & minds[-1]["heard"]["checked"] != 0]
    assert len(changing) and not (changing["types"] & (1 << AFFIRM)).any()


def test_a_callers_type_lasts_for_its_whole_dialogue():
    two_kinds = Callers(types=[CallerType(share=1, leaving=1e6), CallerType(share=3, leaving=1e-6)])
    lengths = Counter(len(said) for said, _ in replies(agenda_user(1, 0.5, two_kinds), ["request(area)"] * 4, 400))
    assert lengths.keys() == {2, 5}
    assert lengths[2] / 400 == pytest.approx(0.25, abs=0.07)


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_file_of_version_1_takes_noticing_and_leaving_from_the_shipped_fit(simulator):
    town = dg.load_domain("towninfo")
    old, shipped = (
        load_simulator(user, town, 1)
        for user in (Path(__file__).parents[1] / f"formats/{simulator}-v1.json", simulator)
    )
    assert old.callers == shipped.callers
    first = next(transcripts(*load_policy("random", **FALLIBLE), 1, 0))
    (part,) = replay(
        town, [replace(first, turns=[first.turns[0], dg.Turn(dg.Act.parse("reqmore()"), dg.Act.parse("bye()"))])]
    )
    np.testing.assert_allclose(*(user.probability(part.minds, part.replies)[1] for user in (old, shipped)), rtol=0.5)


def test_a_flood_of_facts_shows_a_user_nothing():
    def reply(user, seed, act):
        user.start(seed, goal=dg.Goal({"type": "bar", "area": "north"}, ("phone",)))
        return user.respond(act).act if "area" not in str(user.transcript.turns[0].user) else None

    user, bare = dg.SimulatedUser("towninfo", **FALLIBLE), 'inform(name="Carnaby Street"'
    flood = bare + ",area=south,pricerange=cheap,music=Folk,drinks=beer)"
    assert all(reply(user, seed, flood) == reply(user, seed, bare + ")") for seed in range(60))
