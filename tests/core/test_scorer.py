"""Worked dialogues. The user only ever says what the test tells it to, so the verdicts are the scorer's alone."""

from dataclasses import replace

import gymnasium as gym
import pytest
from by_the_book import is_denied
from invented import as_v0, cafes

import dialogue_gym as dg
from dialogue_gym.acts.transcript import Outcome

GOOD = "inform(name=Alba,area=north,price=cheap)"


def scripted(*replies, opening="inform(area=north,price=cheap)"):
    class Scripted:
        def start(self, domain, rng):
            self.left = [opening, *replies]

        def respond(self, system_act, goal):
            return self.left.pop(0) if self.left else "null()"

    return Scripted


def converse(*arguments, **options):
    return play(*arguments, **options).outcome


def play(acts, replies=(), task="search", **options):
    """The user's opening makes its goal a cheap cafe in the north: Alba or Dario."""
    user = dg.SimulatedUser(cafes(task), **as_v0(user=scripted(*replies), error_rate=0, **options))
    user.start(seed=0)
    for act in acts:
        user.respond(act)
    return user


@pytest.mark.parametrize(
    ("acts", "reason"),
    [
        ([GOOD, "inform(name=Alba,phone=1)"], None),
        ([GOOD, "inform(phone=1)"], None),
        (["inform(name=Dario,phone=4)"], None),
        ([], "no offer"),
        ([GOOD], "unanswered request"),
        ([GOOD, "inform(name=Alba,phone=2)"], "wrong answer"),
        ([GOOD, "inform(name=Alba,phone=1)", "reqmore()", "inform(name=Alba,phone=2)"], "wrong answer"),
        ([GOOD, "inform(name=Alba,phone=1,phone=2,phone=3)"], "wrong answer"),
        (["inform(name=Alba,phone=1)", "inform(name=Dario)"], "unanswered request"),
        (["inform(name=Bruno,phone=2)"], "wrong entity"),
        (["inform(name=Bruno,area=north,price=cheap,phone=2)"], "wrong entity"),
    ],
)
def test_search_verdicts(acts, reason):
    outcome = converse([*acts, "bye()"])
    turns = len(acts) + 1
    assert outcome == Outcome(reason is None, 20 * (reason is None) - turns, turns, reason)


@pytest.mark.parametrize("task", ["search", "query"])
def test_a_name_that_the_database_lacks_is_a_wrong_entity(task):
    names, *others = cafes().slots
    domain = replace(cafes(task), slots=(replace(names, values=(*names.values, "Eden")), *others))
    user = dg.SimulatedUser(domain, **as_v0(user=scripted(), error_rate=0))
    user.start(seed=0)
    user.respond("inform(name=Eden,area=north,price=cheap,phone=1)")
    user.respond("bye()")
    assert user.outcome.reason == "wrong entity"


def test_the_final_goal_counts():
    assert converse(["inform(name=Alba,phone=1)", "bye()"], ["inform(price=dear)"]).reason == "wrong entity"
    assert converse(
        ["inform(name=Alba,phone=1)", "inform(name=Bruno,phone=2)", "bye()"], ["inform(price=dear)"]
    ).success


@pytest.mark.parametrize(
    ("answer", "success"),
    [
        ("inform(name=Alba,area=north,price=cheap,phone=1)", True),
        ("inform(name=Alba,area=north,phone=1)", True),  # the lookup lacks a constraint that the cafe meets
        ("inform(name=Alba,phone=1)", True),
        ('inform(name=Alba,area=north,price="not available",phone=1)', False),
        ("inform(name=Alba,area=north,price=cheap,phone=3)", False),
        ("inform(name=Bruno,area=north,phone=2)", False),
        ("inform(name=Cora,area=south,price=cheap,phone=3)", False),
    ],
)
def test_a_query_is_judged_by_the_entity_and_the_facts(answer, success):
    user = play([answer, "bye()"], task="query")
    assert user.outcome.success == dg.ActScorer(cafes("query")).score(user.transcript).success == success


def test_the_answer_to_a_changed_query_stands_while_its_entity_fits():
    acts = ["inform(name=Alba,area=north,price=cheap,phone=1)", "bye()"]
    assert converse(acts, ["inform(price=dontcare)"], task="query").success
    assert converse(acts, ["inform(price=dear)"], task="query").reason == "wrong entity"


def test_the_answers_to_a_query_are_about_one_entity():
    assert (
        converse(["inform(name=Alba,phone=1)", "inform(name=Dario)", "bye()"], task="query").reason
        == "unanswered request"
    )


@pytest.mark.parametrize(
    ("question", "then", "reason"),
    [
        ("confirm(area=north)", ["affirm()"], None),
        ("confirm(area=north)", ["negate()"], "falsehood"),
        ("confirm(area=north)", ["negate()|inform(area=north)"], "falsehood"),
        ("confirm(area=north)", ["negate()", "affirm()"], None),
        ("confirm(area=north)", ["negate()", "inform(area=north)"], None),
        ("confirm(area=south)", ["affirm()"], "falsehood"),
        ("confirm(area=south)", ["negate()"], None),
        ("confirm(area=north,price=dear)", ["affirm()"], "falsehood"),
        ("confirm(area=north,price=dear)", ["negate()"], None),
        ("confirm(area=south)", ["affirm()|inform(name=Cora)", "inform(name=Alba)"], "falsehood"),
    ],
)
def test_a_yes_or_no_is_a_claim_about_the_entity_that_was_asked_about(question, then, reason):
    user = play(["inform(name=Alba,phone=1)", *then, "bye()"], [question] * len(then))
    assert user.outcome.reason == dg.ActScorer(cafes()).score(user.transcript).reason == reason


@pytest.mark.parametrize("simulator", ["agenda", "bn", "mlp"])
@pytest.mark.parametrize("condition", ["phone=2", "price!=cheap"])
def test_no_user_gives_up_a_wish_over_a_condition_that_it_never_set(simulator, condition):
    user = dg.SimulatedUser(cafes(changes=0), simulator, attention="fitted", error_rate=0)
    goal = dg.Goal({"area": "north", "price": "cheap"}, ("phone",))
    for seed in range(10):
        user.start(seed, goal)
        user.respond(f"inform(name=none,area=north,price=cheap,{condition})")
        assert user.goal.constraints == goal.constraints


def test_a_goal_that_breaks_only_with_is_refused():
    with pytest.raises(dg.InputError, match="stars applies only where type is hotel, and the goal wants bar"):
        dg.SimulatedUser("towninfo").start(0, dg.Goal({"type": "bar", "stars": "3"}, ("phone",)))


def test_a_goodbye_on_the_last_turn_can_succeed_but_running_out_cannot():
    acts = ["reqmore()", "inform(name=Alba,phone=1)"]
    assert converse(acts, ["null()", "bye()"], max_turns=2).success
    assert converse(acts, max_turns=2).reason == "turn limit"


def test_the_third_wrong_offer_ends_the_call():
    offers, corrections = ["inform(name=Bruno)", "inform(name=Cora)"], ["inform(price=cheap)", "inform(area=north)"]
    assert converse(offers, corrections) is None
    assert converse([*offers, "inform(name=Bruno)"], corrections).reason == "hung up"
    assert converse([*offers, "inform(name=Bruno)"], corrections, patience=7) is None


def test_a_wrong_offer_that_the_user_lets_pass_is_charged_once():
    assert converse(["inform(name=Bruno)", "inform(name=Bruno,phone=2)"] * 3, ["request(phone)"] * 6) is None


def test_the_second_repeat_ends_the_call_unless_the_user_was_silent():
    assert converse(["request(area)"] * 2, ["inform(area=north)"] * 3) is None
    assert converse(["request(area)"] * 3, ["inform(area=north)"] * 3).reason == "hung up"
    assert converse(["request(area)"] * 9) is None


def test_an_offer_in_other_words_is_a_repeat():
    assert (
        converse([GOOD, "inform(name=Alba)", "inform(name=Alba,area=north)"], ["request(phone)"] * 3).reason
        == "hung up"
    )


@pytest.mark.parametrize(("reward", "total"), [("forfeit", -25), ("score", -2)])
def test_a_failure_forfeits_the_turns_left(reward, total):
    env = gym.make("DialogueGym/TownInfo-Agenda-v0", reward=reward)
    env.reset(seed=0)
    steps = [env.step(env.unwrapped.action_names.index(name)) for name in ("request(area)", "bye")]
    assert sum(step[1] for step in steps) == total
    assert steps[-1][2:4] == (True, False)
    assert steps[-1][4]["score"] == -2


@pytest.mark.parametrize(
    ("acts", "reason"),
    [
        (["inform(name=Alba,price=dear,phone=1)"], "falsehood"),
        (["inform(name=Alba,price=dear,phone=1)", "inform(price=cheap)"], None),
        (["inform(name=Alba,phone=2,phone=1)"], "wrong answer"),
        (["inform(name=Alba,phone=1)", "inform(phone!=1)"], "wrong answer"),
        (["inform(name=Alba,phone=1,phone!=2)"], None),
        (["inform(name=Alba,phone=1)", "inform(name=Dario)", "inform(name=Alba)"], None),
        (["inform(name=Alba,area=south)", "inform(name=Dario)", "inform(name=Alba,phone=1)"], "falsehood"),
        (["inform(name=Alba,area=south)", "inform(name=Dario,phone=4)"], "falsehood"),
        (["inform(name=Alba,area=south)", "inform(area=north)", "inform(name=Dario,phone=4)"], None),
        (["inform(name=none,area=south)", "inform(name=Alba,phone=1)"], "falsehood"),
        (["inform(name=none,area=south)", "inform(name=Cora)", "inform(name=Alba,phone=1)"], None),
        (["inform(name=none,area=south,price=dear)", "inform(name=Alba,phone=1)"], None),
        (["inform(name=none,area=north)", "inform(name=none,area=north)", "inform(name=Alba,phone=1)"], None),
        (["inform(name=none,area=south)", "inform(name=none,area=north)", "inform(name=Alba,phone=1)"], "falsehood"),
        (["inform(name=Alba,phone=1)", "inform(name!=Alba)"], "falsehood"),
        (["inform(name=Alba,phone=1)", "inform(name=none,area=north)"], "falsehood"),
        (["inform(name=none,area=north)", "inform(name=Alba,phone=1)"], None),
        (["inform(name=Alba)", "inform(name=none,name!=Alba,price=cheap)", "inform(name=Alba,phone=1)"], "falsehood"),
    ],
)
def test_a_falsehood_counts_until_it_is_put_right(acts, reason):
    user = play([*acts, "bye()"], ["request(phone)"], patience=99)
    assert user.outcome.reason == dg.ActScorer(cafes()).score(user.transcript).reason == reason


@pytest.mark.parametrize(
    ("then", "replies", "reason"),
    [
        ([], ["reqalts()"], "not agreed"),
        ([], ["negate()"], "not agreed"),
        ([], ["deny(name=Alba)"], "not agreed"),
        (["inform(area=north)"], ["null()", "reqalts(area=north)"], "not agreed"),
        (["inform(area=north)"], ["reqalts(area=north)"], None),
        (["repeat()"], ["null()", "negate()"], "not agreed"),
        (["confirm(area=north)"], ["reqalts()", "ack()"], "not agreed"),
        (["reqmore()"], ["null()", "negate()"], None),
        (["reqmore()", "inform(phone=1)"], ["reqalts()", "request(phone)"], None),
        (["inform(name=none,name!=Alba,area=north,price=cheap)"], ["reqalts()"], "not agreed"),
        (["inform(name=none,name!=Alba,name!=Dario,area=north,price=cheap)"], ["reqalts()"], None),
    ],
)
def test_an_offer_that_the_user_turned_down_is_no_success(then, replies, reason):
    assert converse(["inform(name=Alba,phone=1)", *then, "bye()"], replies).reason == reason


@pytest.mark.parametrize(
    ("aside", "reason"),
    [("name=Bruno,phone=2", None), ("name=Bruno,phone=3", "falsehood"), ("name=none,area=south", "falsehood")],
)
def test_two_names_are_refused_in_a_dialogue_and_told_apart_in_a_recording(aside, reason):
    act, user = dg.Act.parse(f"inform({aside},name=Alba,phone=1)"), play([])
    with pytest.raises(dg.InputError, match="one name"):
        user.respond(act)
    talk = dg.Transcript([*user.transcript.turns, dg.Turn(act, dg.Act.parse("bye()"))])
    assert dg.ActScorer(cafes()).score(talk).reason == reason


def test_a_user_that_moves_on_without_a_word_has_been_misled_all_the_same():
    user = dg.SimulatedUser("appointment", scripted("null()", "null()", "ack()", opening="null()"), attention="fitted")
    lies = 0
    for seed in range(20):
        user.start(seed)
        wished, shared = user.goal.constraints, set(user.goal.calendar.free) & set(user.system_calendar.free)
        denial = [dg.Item("inform", *pair) for pair in {"name": "none", **wished}.items()]
        denied = {name for name in shared if is_denied(user.domain, user.transcript, name, denial)}
        if denied and shared - denied:
            lies += 1
            user.respond(dg.Act(denial))
            user.respond(f'inform(name="{min(denied)}")')
            for step in ("option", "final"):
                user.respond(f'inform(name="{min(shared - denied)}",booking={step})')
            user.respond("bye()")
            assert user.outcome.reason == "falsehood"
    assert lies > 5


def test_an_offer_made_with_the_goodbye_was_never_agreed_to():
    assert converse(["inform(name=Alba,phone=1)|bye()"]).reason == "not agreed"


@pytest.mark.parametrize("attention", ["fitted", "perfect"])
def test_a_goal_given_up_on_a_false_nothing_matches_is_no_success(attention):
    acts = ["inform(name=none,area=north,price=cheap)", "inform(name=Alba,phone=1)", "bye()"]
    assert converse(acts, ["inform(price=dontcare)"], attention=attention).reason == "falsehood"


def test_a_false_no_other_costs_what_a_false_nothing_matches_does():
    claims = ["inform(name=none,name!=Alba,area=north)", "inform(name=none,name!=Alba,price=cheap)"]
    assert converse([GOOD, *claims], ["reqalts()"] * 3, patience=4).reason == "hung up"


def test_a_flood_of_facts_is_not_taken_in():
    town, user = dg.load_domain("towninfo"), dg.SimulatedUser("towninfo", **as_v0(user=Silent, error_rate=0))
    flooded = 0
    for seed in range(20):
        user.start(seed)
        for cells in town.cells:
            facts = {slot.name: slot.values[cell] for slot, cell in zip(town.slots, cells, strict=True) if cell >= 0}
            if user.goal.constraints.items() <= facts.items() and set(user.goal.requests) <= facts.keys():
                user.respond(dg.Act(dg.Item("inform", *fact) for fact in facts.items()))
                user.respond("bye()")
                flooded += 1
                assert user.outcome.reason == "unanswered request"
                break
    assert flooded > 10


@pytest.mark.parametrize(("more", "reason"), [("", None), (",near=Cinema,pricerange=cheap,drinks=beer", "falsehood")])
def test_a_correction_in_a_flood_of_facts_puts_nothing_right(more, reason):
    user = dg.SimulatedUser("towninfo", **as_v0(user=Silent, error_rate=0))
    user.start(0, dg.Goal({"type": "bar"}, ("phone",)))
    for act in ('inform(name="Carnaby Street",phone=728-14-07,music=Folk)', f"inform(music=Pop{more})", "bye()"):
        user.respond(act)
    assert user.outcome.reason == reason


def book(steps, replies=(), seed=0, choose=set.intersection):
    user = dg.SimulatedUser("appointment", **as_v0(user=scripted(*replies, opening="null()"), error_rate=0))
    user.start(seed)
    name = min(choose(set(user.goal.calendar.free), set(user.system_calendar.free)))
    for step in steps:
        user.respond(step if "(" in step else f'inform(name="{name}",booking={step})')
    user.respond("bye()")
    return user.outcome.reason


@pytest.mark.parametrize("seed", range(5))
def test_a_booking_needs_two_steps_and_both_calendars(seed):
    assert book(["option", "final"], ["ack()"], seed) is None
    assert book(["option"], ["ack()"], seed) == book(["final"], ["ack()"], seed) == "not booked"
    assert book(["option", "final"], ["ack()"], seed, set.difference) == "wrong entity"
    assert book(["option", "final"], ["ack()"], seed, lambda user, system: system - user) == "wrong entity"


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        (["affirm()", "thankyou()"], None),
        (["negate()"], "not agreed"),
        (["reqalts()"], "not agreed"),
        (["null()"], "not agreed"),
        (["null()", "ack()"], "not agreed"),
        (["ack()", "negate()"], "not agreed"),
        (["ack()", "reqalts()"], "not agreed"),
    ],
)
def test_a_booking_needs_a_yes_that_has_not_been_taken_back(replies, reason):
    assert book(["option", "final"], replies) == reason


@pytest.mark.parametrize(
    ("then", "reason"),
    [
        ("inform(time={time})", None),
        ("inform(time!={time})", "falsehood"),
        ("inform(time=am,time=pm)", "falsehood"),
        ('inform(name!="{name}")', "falsehood"),
        ("inform(booking!=final)", "not booked"),
        ("inform(booking!=option)", "falsehood"),
    ],
)
def test_both_scorers_check_what_is_said_of_a_half_day(then, reason):
    user = dg.SimulatedUser("appointment", **as_v0(user=scripted("ack()", opening="null()"), error_rate=0))
    user.start(0)
    name = min(set(user.goal.calendar.free) & set(user.system_calendar.free))
    for act in ('inform(name="{name}",booking=option)', 'inform(name="{name}",booking=final)', then, "bye()"):
        user.respond(act.format(name=name, time=name[-2:]))
    assert user.outcome.reason == dg.ActScorer(dg.load_domain("appointment")).score(user.transcript).reason == reason


def test_naming_a_busy_half_day_does_not_put_a_false_nothing_matches_right():
    def reason(named):
        user = dg.SimulatedUser(
            "appointment",
            **as_v0(user=scripted("null()", "null()", "ack()", opening="null()"), error_rate=0, patience=99),
        )
        user.start(0)
        own, theirs = set(user.system_calendar.free), set(user.goal.calendar.free)
        morning = min(name for name in named(theirs, own) if name.endswith("am"))
        afternoon = min(name for name in theirs & own if name.endswith("pm"))
        user.respond("inform(name=none,time=am)")
        user.respond(f'inform(name="{morning}")')
        for step in "option", "final":
            user.respond(f'inform(name="{afternoon}",booking={step})')
        user.respond("bye()")
        return user.outcome.reason

    assert (reason(set.difference), reason(set.intersection)) == ("falsehood", None)


def test_the_acts_alone_show_that_a_booked_half_day_was_not_free():
    user = dg.SimulatedUser("appointment", **as_v0(user=scripted("ack()", opening="null()"), error_rate=0))
    user.start(0)
    name = min(set(user.goal.calendar.free) - set(user.system_calendar.free))
    for act in (f'inform(name="{name}",booking=option)', f'inform(name="{name}",booking=final)', "bye()"):
        user.respond(act)
    assert dg.ActScorer(dg.load_domain("appointment")).score(user.transcript).reason == "wrong entity"


def test_a_change_of_mind_takes_a_yes_back():
    assert book(["option", "reqmore()", "final"], ["ack()", "null()"]) is None
    assert book(["option", "reqmore()", "final"], ["ack()", "inform(time=am)|inform(time=pm)"]) == "not agreed"


def test_only_a_yes_to_the_option_itself_accepts_it():
    assert book(["option", "repeat()", "final"], ["null()", "affirm()"]) is None
    assert book(["option", "repeat()", "final"], ["ack()", "negate()"]) == "not agreed"
    for other in ("hello()", "reqmore()", "request(time)"):
        for reply in ("ack()", "request(booking)"):
            assert book(["option", other, "final"], ["null()", reply]) == "not agreed"
    assert book(["option", "final", "inform(booking!=final)"], ["ack()"]) == "not booked"


@pytest.mark.parametrize("simulator", ["agenda", "bn", "mlp"])
def test_users_object_to_a_booking_that_they_did_not_accept(simulator):
    user = dg.SimulatedUser("appointment", **as_v0(user=simulator, error_rate=0))
    for seed in range(10):
        user.start(seed)
        reply = user.respond(f'inform(name="{min(user.goal.calendar.free)}",booking=final)')
        assert "negate" in reply.act.types
        assert not {"ack", "affirm", "bye"} & set(reply.act.types)


class Silent:
    def respond(self, system_act, goal):
        return "null()"
