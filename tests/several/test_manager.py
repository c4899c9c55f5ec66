"""`DialogueManager` with several domains."""

from pathlib import Path

import pytest

import dialogue_gym as dg
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts

CITY = "DialogueGym/City-Agenda-v2"
OUTING = Path(__file__).parents[1] / "formats" / "domains-v1.yaml"
HOTEL = 'inform(domain=hotel,name="Rowan Court",day=Friday,people=2,stay=3)'
FRIDAY = {"hotel-day": "Friday", "hotel-people": "2", "hotel-stay": "3"}


class Service:
    def __init__(self):
        self.calls = []

    def book(self, name, details, domain):
        self.calls.append((domain, name, details))
        return f"R{len(self.calls)}"

    def cancel(self, reference, domain):
        self.calls.append((domain, reference))


@pytest.fixture(scope="module")
def shared():
    service = Service()
    return dg.DialogueManager("handcrafted", "city", error_rate=0, book=service.book, cancel=service.cancel), service


@pytest.fixture
def talk(shared):
    """Takes turns, and returns the last sentence."""
    manager, service = shared
    manager.start()
    service.calls.clear()

    def say(*acts):
        for act in acts:
            say.act = manager.respond(act)
        return manager.sentence

    say.manager, say.calls = manager, service.calls
    return say


def test_it_answers_recorded_lists_as_the_environment_did():
    references = iter(())
    manager = dg.DialogueManager("handcrafted", "city", book=lambda name, details: next(references))
    same = total = 0
    for one in transcripts(*load_policy("handcrafted", CITY), 60, 0):
        manager.start()
        references = (booking.reference for booking in one.bookings)
        for turn, after in zip(one.turns, one.turns[1:], strict=False):
            if any("booking" in str(item.slot) for item in after.system):  # the desk has rules of its own
                break
            total += 1
            if manager.respond(turn.nbest) != after.system:
                break
            same += 1
    assert total > 300 and same > 0.97 * total


def test_a_train_on_the_same_day_as_the_hotel(talk):
    assert talk(HOTEL).endswith("Shall I book Rowan Court on Friday for 2 people for 3 nights?")
    assert talk("affirm()").endswith("Your reference is R1.")
    assert talk.calls == [("hotel", "Rowan Court", FRIDAY)]
    assert talk('inform(domain=train,day="same as hotel-day",destination=Corvale)').startswith("Now, the train.")
    assert talk.manager.belief["train-day"] == {"Friday": 1}
    assert talk.manager.bookings == (dg.Booking("Rowan Court", FRIDAY, "R1"),)


def test_a_reference_to_a_domain_that_never_came_up_means_the_one_that_did(talk):
    talk(HOTEL, "affirm()", 'inform(domain=train,day="same as restaurant-day")')
    assert talk.manager.belief["train-day"] == {"Friday": 1}


def test_a_taxi_between_two_places(talk):
    talk('inform(restaurant-name="Ash Table")', 'inform(attraction-name="Birch Park")')
    ends = 'departure="same as attraction-name",destination="same as restaurant-name"'
    assert "When would you like" in talk(f"inform(domain=taxi,{ends})")
    assert talk('inform(time="arrive by 19:00")').endswith("taxi from Birch Park to Ash Table to arrive by 19:00?")
    talk("affirm()")
    assert talk.calls[0][::2] == (
        "taxi",
        {"taxi-departure": "Birch Park", "taxi-destination": "Ash Table", "taxi-time": "arrive by 19:00"},
    )


def test_a_taxi_from_a_place_that_never_came_up_is_asked_for(talk):
    talk('inform(restaurant-name="Ash Table")', 'inform(domain=taxi,departure="same as hotel-name")')
    assert "taxi-departure" not in talk.manager.belief and "request" in talk.act.types


def test_going_back_finds_the_earlier_offer_and_its_booking(talk):
    talk(HOTEL, "affirm()", "inform(domain=train,destination=Corvale)")
    assert talk("request(phone)") == "Now, the hotel. The phone number of Rowan Court is 01632 960690."
    talk("inform(domain=train)")
    assert "cancelled your booking R1" in talk("deny(hotel-booking=final)")
    assert talk.calls[1:] == [("hotel", "R1")]


def test_a_yes_that_comes_with_a_move_books_first(talk):
    assert "Your reference is R1. Now, the train. " in talk(HOTEL, "affirm()|inform(domain=train)")


def test_a_proposal_that_was_left_is_not_booked_by_a_later_yes(talk):
    assert talk(HOTEL, "thankyou()|inform(domain=train)").startswith("Rowan Court is not booked. Now, the train.")
    talk("affirm()|inform(domain=hotel)", "inform(domain=train)", "affirm()", "affirm()|bye()")
    assert not talk.calls


def test_wishes_are_kept_while_the_domain_is_asked_for(talk):
    assert talk("inform(price=cheap,area=north)").startswith("Are you looking for a restaurant, a hotel")
    talk("inform(domain=hotel)")
    assert {slot: list(values) for slot, values in talk.manager.belief.items()} == {
        "domain": ["hotel"],
        "hotel-price": ["cheap"],
        "hotel-area": ["north"],
    }


def test_a_second_domain_in_one_turn_waits_for_the_first(talk):
    assert "train" not in talk("inform(attraction-type=park,attraction-area=centre,train-destination=Corvale)")
    assert talk("thankyou()").startswith("Now, the train.")
    assert talk.manager.belief["train-destination"] == {"Corvale": 1}


def test_help_repeat_and_restart(talk):
    assert talk("help()").startswith("Are you looking for")
    asked = talk("inform(domain=train,destination=Corvale)")
    assert talk("repeat()") == asked and "you could say" in talk("help()")
    assert talk("restart()") == "Hello. How may I help you?" and set(talk.manager.belief) == {"domain"}


def test_a_bad_act_is_refused_and_changes_nothing(talk):
    asked = talk("inform(domain=train,destination=Corvale)")
    with pytest.raises(dg.InputError, match="unknown slot 'hotel-food'"):
        talk("inform(hotel-food=Thai)")
    assert talk("repeat()") == asked


def test_the_callbacks_are_checked():
    with pytest.raises(dg.InputError, match="give book="):
        dg.DialogueManager(domain="city")


def test_a_run_folder_and_its_exported_file_serve_a_simulated_user_alike(tmp_path, monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.runs.curve.CURVE_DIALOGUES", 5)
    options = {"domain": OUTING, "user": "agenda", "error_rate": 0}
    config = {"imitation_dialogues": 300, "steps": 1}
    dg.train(config=config, warm_start="handcrafted", out=tmp_path / "run", progress=lambda *_: None, **options)
    dg.export(tmp_path / "run", tmp_path / "policy.onnx")
    user, played = dg.SimulatedUser(**options), []
    for policy in (tmp_path / "run", tmp_path / "policy.onnx", "handcrafted"):
        manager = dg.DialogueManager(policy, OUTING, book=user.book, cancel=user.cancel)
        played.append([])
        for seed in range(20):
            reply, _ = user.start(seed), manager.start()
            while not reply.done:
                reply = user.respond(manager.respond(reply.nbest))
            played[-1].append(user.transcript)
    assert played[0] == played[1] and sum(one.outcome.success for one in played[2]) >= 18
