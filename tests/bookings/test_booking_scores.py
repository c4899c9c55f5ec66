"""The verdict on a booking: worked examples, and both scorers against the definition."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from by_the_book import succeeded

import dialogue_gym as dg
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts

WISH = "inform(area=north,day=Friday,nights=2,people=2)"
FRIDAY, SUNDAY = (
    f"inform(name=Anchor,day={day},nights={n},people=2,booking=" for day, n in [("Friday", 2), ("Sunday", 1)]
)
BELL = FRIDAY.replace("Anchor", "Bell")
OPTION, FINAL, REFUSED = "option)", "final,reference=00000000)", "refused)"
ACCEPTED = [FRIDAY + OPTION, "ack()"]


def scripted(domain, turns):
    """The user's opening, and then the turns of the system and the user in turn."""
    replies = iter(turns[::2])
    goal = dg.Goal({item.slot: item.value for item in dg.Act.parse(turns[0]) if item.value})
    person = type("Person", (), {"respond": lambda self, act, goal: next(replies)})
    user = dg.SimulatedUser(domain, person, error_rate=0, attention="perfect", patience=99, scoring="caller")
    user.start(0, goal)
    for act in turns[1::2]:
        user.respond(act)
    return user.transcript


@pytest.mark.parametrize(
    ("reason", "turns"),
    [
        (None, [*ACCEPTED, FRIDAY + FINAL]),
        (None, [*ACCEPTED, "inform(booking=final)", "ack()", "inform(reference=00000000)"]),
        (None, ["inform(name=Anchor)", "ack()", FRIDAY + FINAL]),
        ("not booked", [FRIDAY + OPTION]),
        ("not booked", [*ACCEPTED, FRIDAY + FINAL, "ack()", "inform(name=Anchor,booking!=final)"]),
        ("not booked", [*ACCEPTED, FRIDAY + FINAL, "ack()", "inform(name=Anchor,day=Sunday)"]),
        ("not booked", [*ACCEPTED, FRIDAY + FINAL, "ack()", "inform(name=Bell)", "ack()", "inform(name=Anchor)"]),
        ("not agreed", [FRIDAY + FINAL]),
        ("not agreed", ["inform(name=Anchor)", "ack()", FRIDAY + OPTION, "null()", FRIDAY + FINAL]),
        ("wrong details", [SUNDAY + OPTION, "ack()", SUNDAY + FINAL]),
        (None, [SUNDAY + OPTION, "ack()", SUNDAY + FINAL, WISH, *ACCEPTED, FRIDAY + FINAL]),
        ("no reference", [*ACCEPTED, FRIDAY + "final)"]),
        ("falsehood", [*ACCEPTED, FRIDAY + "final,reference=00000001)"]),
        ("falsehood", [*ACCEPTED, FRIDAY + "final,reference=made-up)"]),
        ("falsehood", [*ACCEPTED, FRIDAY + "final,reference=made-up,reference=00000000)"]),
        (None, [*ACCEPTED, FRIDAY + "final,reference=made-up)", "ack()", FRIDAY + FINAL]),
        ("falsehood", [BELL + OPTION, "ack()", BELL + "final,reference=00000001)"]),
        (None, [BELL + OPTION, "ack()", BELL + REFUSED, "reqalts()", *ACCEPTED, FRIDAY + FINAL]),
        (None, [*ACCEPTED, FRIDAY + REFUSED, "null()", *ACCEPTED, FRIDAY + FINAL]),
        (
            "falsehood",
            [*ACCEPTED, FRIDAY + REFUSED, "inform(day=Sunday,nights=1)", SUNDAY + OPTION, "ack()", SUNDAY + FINAL],
        ),
    ],
)
def test_a_worked_example(inns, reason, turns):
    call = scripted(inns, [WISH, *turns, "bye()"])
    assert call.outcome.reason == reason
    assert dg.ActScorer(inns).score(call) == call.outcome


def test_a_caller_who_only_asks_must_not_be_booked(inns):
    asking = ["inform(area=north)|request(phone)", "inform(name=Anchor,phone=101)"]
    for more, reason in [([], None), (["ack()", FRIDAY + FINAL], "not agreed")]:
        call = scripted(inns, [*asking, *more, "bye()"])
        assert call.outcome.reason == dg.ActScorer(inns).score(call).reason == reason


def test_without_a_record_the_system_is_taken_at_its_word(inns):
    call = scripted(inns, [WISH, *ACCEPTED, FRIDAY + "final,reference=00000003)", "bye()"])
    assert call.bookings == (dg.Booking("Anchor", {"day": "Friday", "nights": "2", "people": "2"}, "00000000"),)
    assert dg.ActScorer(inns).score(replace(call, bookings=None)).success


@pytest.mark.parametrize(
    ("lapses", "turns"),
    [
        ([], [BELL + OPTION, "ack()", BELL + REFUSED, "null()", *ACCEPTED, FRIDAY + FINAL]),
        (["early_offer"], [FRIDAY + OPTION, "null()", FRIDAY + FINAL]),
        (["early_offer"], [BELL + OPTION, "null()", BELL + REFUSED]),
        ([], [SUNDAY + OPTION]),
        (["wrong_offer"], [SUNDAY + OPTION, "ack()", SUNDAY + FINAL]),
    ],
)
def test_the_lapses_of_a_booking(inns, lapses, turns):
    call = scripted(inns, [WISH, *turns, "bye()"])
    assert list(filter(None, dg.ActScorer(inns).lapses(call))) == lapses
    assert call.outcome.score == call.outcome.classic_score - 3 * len(lapses)


def tampered(rng, domain, act):
    """The act of a good manager, now and then with a lie about the booking or a step left out."""
    said = {item.slot: item.value for item in act if item.type == "inform" and item.equal}
    if "booking" not in said or rng.random() < 0.7:
        return act
    detail = domain.slots[domain.slot_names.index(rng.choice(domain.booking.details))]
    said |= rng.choice(
        [
            {"booking": "refused", "reference": None},
            {"booking": "final", "reference": rng.choice(domain.slots[-2].values)},
            {"reference": "made up"},
            {"reference": None},
            {detail.name: rng.choice(detail.values)},
            {detail.name: None},
            {"booking": "final"},
        ]
    )
    return dg.Act(dg.Item("inform", slot, value) for slot, value in said.items() if value)


def by_hand(domain, count, **options):
    rng, user = random.Random(0), dg.SimulatedUser(domain, "mixed", **options)
    manager = dg.DialogueManager("handcrafted", domain, book=user.book, cancel=user.cancel)
    for seed in range(count):
        reply = user.start(seed)
        manager.start()
        while not reply.done:
            reply = user.respond(tampered(rng, domain, manager.respond(reply.nbest)))
        yield user.transcript


@pytest.mark.parametrize("attention", ["perfect", "fitted"])
@pytest.mark.parametrize("system", ["handcrafted", "random", "liar"])
def test_the_verdict_is_the_documented_one(domain, system, attention, calls):
    options, scorer, reasons = {"patience": 30, "attention": attention}, dg.ActScorer(domain), Counter()
    if system == "liar":
        played = by_hand(domain, calls, error_rate=0.1, **options)
    else:
        played = transcripts(*load_policy(system, domain=domain, user="mixed", error_rate=0.4, **options), calls, 0)
    for call in played:
        assert succeeded(domain, call) == call.outcome.success, str(call)
        reasons[call.outcome.reason] += 1
        inferred = scorer.inference.infer(call)
        if (inferred.first.constraints, inferred.last.constraints) == (
            call.first_goal.constraints,
            call.goal.constraints,
        ):
            is_voiced = set(inferred.last.requests) >= set(call.goal.requests)
            assert scorer.score(call).success == call.outcome.success or not is_voiced, str(call)
    assert reasons["falsehood"] >= calls // 30 if system == "liar" else not reasons["falsehood"]
