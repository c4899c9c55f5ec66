from datetime import date
from pathlib import Path

import gymnasium as gym
import pytest

import dialogue_gym as dg

parse = dg.Act.parse
OLD_RUN = Path(__file__).parents[1] / "formats" / "run-v1"
TOWN = dg.load_domain("towninfo")


def cell(name, slot):
    number = TOWN.slot_names.index(slot)
    return TOWN.slots[number].values[TOWN.cells[TOWN.slots[0].values.index(name), number]]


def started(policy="handcrafted", **options):
    manager = dg.DialogueManager(policy, **options)
    manager.start()
    return manager


@pytest.fixture(params=["handcrafted", "wizard", "random"])
def manager(request):
    return started(request.param)


def test_an_unknown_value_finds_no_match_and_the_rest_is_remembered(manager):
    assert manager.respond("inform(type=restaurant,food=Korean)") == parse("inform(name=none,food=Korean)")
    assert manager.sentence == "Sorry, I know of no place that is serving Korean food."
    assert list(manager.belief) == ["type"]


def test_an_unknown_value_lower_in_the_list_is_passed_over(manager):
    manager.respond([("inform(food=Thai)", 0.7), ("inform(food=Korean)", 0.3)])
    assert list(manager.belief["food"]) == ["Thai"]


def test_a_named_venue_is_answered_about_until_the_search_goes_on(manager):
    name = "The Silver Pepper"
    answer = manager.respond(f'inform(name="{name}")|request(phone)')
    assert answer == parse(f'inform(name="{name}",phone="{cell(name, "phone")}")')
    assert manager.respond("thankyou()") == parse("reqmore()")
    assert manager.respond("confirm(food=Korean)") == parse(f'inform(name="{name}",food="{cell(name, "food")}")')
    assert manager.respond('inform(name="The Golden Dragon")|request(phone)') == parse("inform(name=none)")


def test_repeat_and_help_leave_the_dialogue_as_it_was(manager):
    question = manager.respond("inform(area=north)")
    if "bye" not in question.types:
        belief = manager.belief
        assert manager.respond("repeat()") == question
        assert manager.respond("help()").types == ("help",)
        assert manager.belief == belief


def test_restart_forgets(manager):
    manager.respond("inform(food=Korean,area=north)")
    assert manager.respond("restart()") == parse("hello()") and manager.belief == {}
    manager.respond("restart()|inform(type=bar)")
    assert list(manager.belief) == ["type"]


def test_help_lists_the_values_in_question_and_the_question_stands():
    manager = started()
    assert manager.respond_text("hello") != parse("repeat()")
    assert "type" in str(manager.respond("inform(area=north)"))
    manager.respond("help()")
    assert manager.sentence == "For the type, you could say restaurant, bar or hotel."
    manager.respond_text("I don't mind")
    assert manager.belief["type"] == {"dontcare": pytest.approx(1, abs=0.05)}


def test_a_policy_with_a_memory_hears_the_turns_that_the_manager_answers():
    seen = []
    manager = started(lambda observations, masks: seen.append(observations.copy()) or [0])
    manager.respond("inform(type=restaurant,food=Martian)")
    manager.respond('inform(name="The Silver Pepper")')
    assert len(seen) == 2


def test_a_stored_run_gets_the_same_replies():
    manager = started(OLD_RUN)
    slot = next(slot.name for slot in manager.domain.slots if slot.constraint)
    assert manager.respond(f"inform({slot}=lunar)") == parse(f"inform(name=none,{slot}=lunar)")
    assert manager.respond_text("sorry, what did you say?") == parse(f"inform(name=none,{slot}=lunar)")


@pytest.mark.parametrize("act", ["inform(food=Korean", "inform(colour=red)", "greet()"])
def test_malformed_notation_and_unknown_slots_are_errors(manager, act):
    with pytest.raises(dg.InputError):
        manager.respond(act)


def test_a_typed_conversation():
    manager = started()
    offer = manager.respond_text("Somewhere cheap to have dinner, but no Italian")
    while offer.items[0].slot != "name":
        offer = manager.respond_text("I don't mind")
    name = offer.items[0].value
    assert cell(name, "type") == "restaurant" and cell(name, "food") != "Italian"
    assert manager.respond_text("qwrtzp") == parse("repeat()")
    assert manager.respond_text("zzxqj").types == ("help",)
    manager.respond_text([("what's the address", 0.7), ("what's the dress", 0.2)])
    assert manager.sentence == f"The address of {name} is {cell(name, 'addr')}."
    assert manager.respond_text("thanks") == parse("reqmore()")
    assert manager.respond_text("no") == parse("bye()")


def test_typed_text_is_never_read_as_notation():
    manager = started()
    assert manager.respond_text("restart(") == parse("hello()")
    manager.respond_text("$name {0.__class__} \x1b[2J food")
    assert "\x1b" not in manager.sentence


def replies(manager, *turns):
    return [manager.respond(turn) if "(" in turn else manager.respond_text(turn) for turn in turns]


def scheduling(*more, **options):
    manager = dg.DialogueManager("handcrafted", "appointment", **options)
    manager.start(dg.Calendar(date(2027, 1, 4), ("2027-01-05 am", "2027-01-06 pm", *more)))
    return manager


def test_a_greeting_or_a_bare_opening_is_not_asked_for_again():
    for manager in started(), started(domain="railway"), scheduling():
        assert parse("repeat()") not in replies(manager, "hello()", "restart()", "hi", "restart()", "I need something")


def test_acts_get_the_reply_of_the_callers_own_policy_unless_courtesy_is_asked_for():
    repeat = gym.make("DialogueGym/Dialogue-v1").unwrapped.action_names.index("repeat")
    manager = started(lambda observations, masks: [repeat])
    assert manager.respond([("hello()", 1.0)]) == manager.respond("hello()") == parse("repeat()")
    assert manager.respond("hello()", courteous=True) == manager.respond_text("hello") == parse("request(type)")


def test_an_offer_is_not_made_again_to_thanks_or_a_last_no():
    manager = started(scoring="turns")
    offer, *rest = replies(manager, "inform(type=restaurant,food=Thai,area=dontcare)", "any", "thankyou()", "negate()")
    assert offer.items[0].slot == "name"
    assert list(map(str, rest)) == ["reqmore()", "reqmore()", "bye()"]


@pytest.mark.parametrize("policy", ["handcrafted", "wizard"])
def test_a_question_after_nothing_matches_gets_that_answer_and_thanks_do_not(policy):
    wishes = "inform(type=hotel,stars=5,pricerange=cheap,area=north)"
    nothing, *answers, last = replies(started(policy), wishes, "the phone number?", "where is it?", "ok, thanks")
    assert nothing.items[0].value == "none" and answers == [nothing, nothing] and last == parse("reqmore()")


def test_someone_who_does_not_mind_about_a_required_slot_is_told_the_choices():
    manager = started()
    question, choices, again = replies(manager, "Italian food", "any", "sorry?")
    assert "type" in str(question) and choices == again == parse("help(type)")
    manager.respond_text("a restaurant")
    assert next(iter(manager.belief["type"])) == "restaurant"


def test_thanks_leave_an_option_open_and_a_booking_alone():
    option, still, booked, last = replies(scheduling(), "Tuesday morning", "thanks", "yes", "thanks")
    assert still == option and "booking=final" in str(booked) and last == parse("reqmore()")


def test_a_refused_option_does_not_come_back_on_a_second_no():
    option, no_other, last = replies(scheduling(), "Wednesday afternoon", "no", "no")
    assert "2027-01-06 pm" in str(option) and no_other.items[0].value == "none" and last == parse("reqmore()")


def test_a_new_date_replaces_the_old_one():
    manager = dg.DialogueManager("handcrafted", "appointment")
    manager.start(dg.Calendar(date(2027, 1, 4), ("2027-01-05 am", "2027-01-14 am")))
    assert "2027-01-05 am" in str(manager.respond_text("Tuesday morning"))
    assert "2027-01-14 am" in str(manager.respond_text("how about the 14th"))


def test_a_day_that_was_ruled_out_is_not_offered():
    manager = dg.DialogueManager("handcrafted", "appointment", scoring="turns")
    manager.start(dg.Calendar(date(2027, 1, 4), ("2027-01-04 am", "2027-01-11 am", "2027-01-12 am")))
    replies = [
        manager.respond(act, courteous=True)
        for act in ("deny(dayofweek=Monday)", "inform(time=am,dayofmonth=dontcare)")
    ]
    assert "2027-01-12 am" in str(replies[-1])


@pytest.mark.parametrize(
    ("turns", "offered"),
    [
        (["any day"], "05 am"),
        (["whenever"], "05 am"),
        (["as soon as possible"], "05 am"),
        (["when are you free?"], "05 am"),
        (["first available on Wednesday"], "06 pm"),
        (["Wednesday evening"], "06 pm"),
        (["at the weekend"], "09 am"),
        (["not Tuesday or Wednesday", "any time"], "09 am"),
        (["the 10th", "any day"], "05 am"),
        (["Sunday afternoon", "I don't mind"], "05 am"),
        (["any day", "no", "no", "the first one"], "05 am"),
        (["any day", "no", "no", "the previous one"], "06 pm"),
    ],
)
def test_ways_to_say_when(turns, offered):
    """Under the classic score, the handcrafted policy offers as soon as it can."""
    assert f"2027-01-{offered}" in str(replies(scheduling("2027-01-09 am", scoring="turns"), *turns)[-1])


@pytest.mark.parametrize("text", ["any day", "whenever", "as soon as possible", "when are you free?"])
def test_someone_who_does_not_mind_when_gets_an_offer(text):
    assert "2027-01-05 am" in str(scheduling("2027-01-09 am").respond_text(text))


def test_a_half_day_is_never_said_as_its_name():
    manager = scheduling(scoring="turns")
    replies(manager, "morning", "any day")
    assert manager.sentence == "Would Tuesday 5 January, in the morning, suit you?"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("any day", "inform(departure_date=dontcare)"),
        ("as soon as possible", "inform(departure_date=today)"),
        ("tonight", "inform(departure_date=today,departure_hour=evening)"),
    ],
)
def test_ways_to_answer_which_day(text, meant):
    manager = started(domain="railway")
    assert "departure_date" in str(manager.respond_text("to Madrid"))
    assert manager.understand(text)[0][0] == parse(meant)


@pytest.mark.parametrize(
    "text", ["no Italian", "no Italian or Thai", "neither Thai nor Italian", "not Thai or Italian"]
)
def test_values_that_are_ruled_out_are_not_wanted(text):
    items = started().understand(text)[0][0].items
    assert "Italian" in [item.value for item in items] and not any(item.equal for item in items)


def test_an_earlier_offer_can_be_asked_about():
    first, second, answer = replies(
        started(scoring="turns"),
        "inform(type=restaurant,food=Italian,area=dontcare)",
        "another",
        "the phone of the first one",
    )
    assert answer.items[0] == first.items[0] != second.items[0] and answer.items[1].slot == "phone"


def test_a_new_wish_after_nothing_matches_is_a_new_search():
    _, choices, question, reply = replies(
        started(error_rate=0.0, scoring="turns"), "Korean food", "help", "a restaurant", "no"
    )
    assert choices == parse("help(food)") and question == parse("reqmore()") and "bye" not in reply.types
