"""Real bookings: the owner's callbacks, and what a person types."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from invented import TABLES

import dialogue_gym as dg

WISH = "a table at Old Kettle for four at 19:00 on Friday"
FRIDAY = {"day": "Friday", "time": "19:00", "people": "4"}


class Service:
    def __init__(self, *answers):
        self.answers, self.calls = list(answers), []

    def book(self, name, details):
        self.calls.append((name, details))
        answer = self.answers.pop(0) if self.answers else f"No. {len(self.calls)}"
        if isinstance(answer, Exception):
            raise answer
        return answer

    def cancel(self, reference):
        self.calls.append(reference)


def talk(domain, service, *texts, **callbacks):
    manager = dg.DialogueManager(domain=domain, **{"book": service.book, "cancel": service.cancel} | callbacks)
    manager.start()
    for text in texts:
        manager.respond_text(text)
    return manager


def test_it_books_once_after_a_yes_and_gives_the_owners_reference(tables):
    manager = talk(tables, service := Service(), WISH)
    assert manager.sentence.endswith("Shall I book Old Kettle on Friday at 19:00 for 4 people?")
    assert not service.calls
    assert dg.Item("inform", "reference", "No. 1") in manager.respond_text("yes please").items
    for text in ("yes", "book it", "Friday", "yes", "what was the reference again?"):
        manager.respond_text(text)
    assert manager.sentence == "I have booked Old Kettle on Friday at 19:00 for 4 people. Your reference is No. 1."
    assert service.calls == [("Old Kettle", FRIDAY)]
    assert manager.bookings == (dg.Booking("Old Kettle", FRIDAY, "No. 1"),)


@pytest.mark.parametrize(
    "text",
    [
        *("no", "don't book it", "ok but not yet", "I'm not sure", "yes, but at 17:15", "yes, on Monday", "thanks"),
        *("ok, hang on", "is that ok?", "how do I book?", "cancel", "start again", "yes if they have a terrace"),
    ],
)
def test_nothing_but_a_yes_books(tables, text):
    talk(tables, service := Service(), WISH, text, "goodbye")
    assert not service.calls


def test_a_yes_with_a_goodbye_books_and_says_so(tables):
    assert talk(tables, Service(), WISH, "yes, thanks, bye").sentence.endswith("Your reference is No. 1. Goodbye.")


def test_a_policy_that_books_at_once_cannot(tables):
    class Hasty(dg.Policy):
        def act(self, system):
            return np.array([system.actions.names.index("book")])

    service = Service()
    manager = dg.DialogueManager(Hasty(), tables, book=service.book)
    manager.start()
    for nbest in (
        [("inform(food=Thai,day=Friday,time=19:00,people=4)", 1)],
        [],
        [("affirm()", 0.4)],
        [("thankyou()", 1)],
    ):
        assert "booking=option" in str(manager.respond(nbest))
    assert not service.calls
    assert "booking=final" in str(manager.respond([("affirm()", 0.9)]))


def test_a_refusal_is_told_and_not_tried_again(tables):
    manager = talk(tables, service := Service(None), WISH, "yes")
    assert manager.sentence == "Sorry, Old Kettle is not free on Friday at 19:00 for 4 people."
    for text in ("ok", "yes", "how about 7:30", "yes"):
        manager.respond_text(text)
    assert [details["time"] for _, details in service.calls] == ["19:00", "19:30"]


@pytest.mark.parametrize("answer", [OSError("secret"), True, "", {}])
def test_a_failure_is_told_and_logged_and_needs_a_new_yes(tables, answer, caplog):
    manager = talk(tables, service := Service(answer), WISH, "yes")
    assert manager.sentence == "Sorry, something went wrong with the booking. Old Kettle is not booked."
    assert "booking Old Kettle failed" in caplog.text
    assert "booking=option" in str(manager.respond_text("try again"))
    assert len(service.calls) == 1
    assert "booking=final" in str(manager.respond_text("yes"))


def test_a_booking_is_cancelled_only_once_another_replaces_it(tables):
    manager = talk(tables, service := Service("A", None), WISH, "yes", "make it six people", "yes")
    assert manager.sentence.startswith("Your booking A at Old Kettle on Friday at 19:00 for 4 people still stands.")
    for text in ("Saturday then", "yes"):
        manager.respond_text(text)
    assert service.calls[2:] == [("Old Kettle", FRIDAY | {"day": "Saturday", "people": "6"}), "A"]
    assert manager.sentence.startswith("I have cancelled your booking A at Old Kettle. I have booked")


def test_a_booking_that_keeps_its_reference_is_not_cancelled(tables):
    talk(tables, service := Service("A", "A"), WISH, "yes", "make it six people", "yes")
    assert [details["people"] for _, details in service.calls] == ["4", "6"]


def test_a_caller_who_leaves_another_offer_open_is_reminded(tables):
    manager = talk(tables, service := Service(), WISH, "yes", "what about Petit Quai", "bye")
    assert manager.sentence.endswith("still stands. Goodbye.")
    assert len(service.calls) == 1


def test_cancelling_and_booking_again(tables):
    manager = talk(tables, service := Service(), WISH, "yes", "can I cancel later?", "don't cancel it")
    assert len(service.calls) == 1
    manager.respond_text("please cancel the booking")
    assert manager.sentence.startswith("I have cancelled your booking No. 1")
    for text in ("thanks", WISH, "yes"):
        manager.respond_text(text)
    assert service.calls == [("Old Kettle", FRIDAY), "No. 1", ("Old Kettle", FRIDAY)]


@pytest.mark.parametrize("cancel", [None, lambda _: False, lambda _: 1 / 0])
def test_a_booking_that_cannot_be_cancelled_is_said_to_stand(tables, cancel):
    assert "so it still stands" in talk(tables, Service(), WISH, "yes", "cancel it", cancel=cancel).sentence


def test_a_name_and_other_wishes_give_way_to_each_other(tables):
    manager = talk(tables, Service(), "Thai food in the south", "what's the phone number of Petit Quai?")
    assert "555 0125" in manager.sentence
    assert "name=none" not in str(manager.respond_text("I'd like Indian food"))


def test_an_entity_can_be_booked_by_name_where_no_goal_names_one(tmp_path):
    (tmp_path / "plain.yaml").write_text(Path(TABLES).read_text("utf-8").replace("goals:", "goals:\n  named: 0"))
    talk(tmp_path / "plain.yaml", service := Service(), WISH.replace("Old Kettle", "Petit Quai"), "book it", "yes")
    assert service.calls == [("Petit Quai", FRIDAY)]


def test_a_detail_that_is_not_listed_gets_the_choices(tables):
    assert talk(tables, Service(), "Old Kettle", "book it for 12 people").sentence.startswith(
        "For the people, you could"
    )


def test_the_callbacks_are_checked(tables):
    with pytest.raises(dg.InputError, match="give book="):
        dg.DialogueManager(domain=tables)
    with pytest.raises(dg.InputError, match="is a search task"):
        dg.DialogueManager(domain="towninfo", book=print)


def test_a_domain_can_word_its_bookings(tables):
    domain = replace(tables, templates={"refused": "$name: rien $details.", "phrase(day)": "le $value"})
    assert dg.sentence("inform(name=Alba,day=Friday,booking=refused)", domain) == "Alba: rien le Friday."
