"""Bounds in words: as people type them to a manager, and as simulated users say them."""

import random

import pytest
from by_the_book import is_true, true_values
from invented import FERRIES

import dialogue_gym as dg
from dialogue_gym.domains.sentences import offer_in
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts


@pytest.fixture(scope="module")
def manager():
    return dg.DialogueManager("handcrafted", FERRIES)


def offered(manager, wishes, asked="pier"):
    """The act that offers something, or says that nothing matches."""
    manager.start()
    act = manager.respond(wishes)
    return act if offer_in(act) else manager.respond(f"{wishes}|request({asked})")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("under 23 euros", "inform(price<23)"),
        ("after 10:17", "inform(departure>=10:17)"),
        ("more than 3 stars", "inform(stars>3)"),
        ("to Skarra on Friday after 10 for under €25", "inform(island=Skarra,day=Friday,departure>=10:00,price<25)"),
        ("I want to get there before noon", "inform(arrival<=12:00)"),
        ("leave after ten fifteen and arrive by 5 pm", "inform(departure>=10:15,arrival<=17:00)"),
        ("not before half past ten", "inform(departure>=10:30)"),
        ("arriving by 1 am", "inform(arrival<=25:00)"),
        ("I don't want to pay more than twenty five euros", "inform(price<=25)"),
        ("my budget is 20 euros", "inform(price<=20)"),
        ("it should not exceed 30 euros", "inform(price<=30)"),
        ("20 euros upwards", "inform(price>=20)"),
        ("4 stars or more", "inform(stars>=4)"),
        ("exactly 3 stars", "inform(stars=3)"),
        ("between 1 and 2 euros", "inform(price>=1,price<=2)"),
        ("from 2 to 4 pm", "inform(departure>=14:00,departure<=16:00)"),
        ("is it under 30 euros?", "confirm(price<30)"),
        ("under 25 euros, and what is the pier", "inform(price<25)|request(pier)"),
        ("anything cheaper?", "inform(price<20.50)"),
        ("too expensive", "inform(price<20.50)"),
        ("do you have something earlier", "inform(departure<12:40)"),
        ("a later one please", "inform(departure>12:40)"),
        ("one that arrives earlier", "inform(arrival<14:05)"),
        ("when does it leave", "request(departure)"),
        ("Friday is better for me", "inform(day=Friday)"),
        ("see you later", "bye()"),
        ("I am 25 and want to go to Tolm", "inform(island=Tolm)"),
    ],
)
def test_typed_text(manager, text, meant):
    offer = offered(manager, "inform(island=Tolm,departure>=12:00,price<=40)")
    assert offer_in(offer) == "Ferry 240"  # it leaves at 12:40, arrives at 14:05 and costs 20.50
    assert manager.understand(text)[0][0] == dg.Act.parse(meant)


def test_hours_for_a_slot_of_minutes_and_the_slot_that_later_means(table):
    columns = {"arrive": ["11:00", "12:30"], "leave": ["10:00", "11:00"], "duration": ["60 min", "90 min"]}
    at_most = {"bound": "at_most"}
    manager = dg.DialogueManager(
        "handcrafted", table(columns, arrive=at_most, leave={"bound": "at_least"}, duration=at_most)
    )
    offered(manager, "inform(leave>=09:00,duration<=60)", "arrive")
    for text, meant in {
        "less than an hour": "duration<60",
        "at most 2 hours": "duration<=120",
        "under an hour and a half": "duration<90",
        "within 1 hour 20 minutes": "duration<=80",
        "a later one": "leave>10:00",
    }.items():
        assert manager.understand(text)[0][0] == dg.Act.parse(f"inform({meant})")


def test_any_jumble_of_comparisons_gets_a_reply(manager):
    words = (
        "under over between and to - from not no than cheaper later more or at least most half past quarter an hour "
    )
    words += (
        "0 1 12 25 47 99:99 24:00 -3 1,2,3 4.5.6 10:15 1e+99 99999999999999999999999999999 2k \u0663 twenty hundred "
    )
    words += "million one € $ % + * <= > euros dollars stars pm am o'clock midnight leave price Tolm is it ? , &"
    rng = random.Random(0)
    for _ in range(500):
        manager.start()
        for _ in range(3):
            act = manager.respond_text(rng.choice([" ", " ", ""]).join(rng.choices(words.split(), k=rng.randint(1, 7))))
            assert manager.sentence
            if "bye" in act.types:
                break


def test_a_bare_time_is_left_to_a_slot_of_exact_times(table):
    domain = table({"closes": ["22:00", "23:00"], "sitting": ["19:00", "20:00"]}, closes={"bound": "at_least"})
    manager = dg.DialogueManager("handcrafted", domain)
    manager.start()
    assert manager.understand("19:00, closing after 10 pm")[0][0] == dg.Act.parse("inform(sitting=19:00,closes>=22:00)")


def test_the_belief_has_the_persons_own_bound(manager):
    offered(manager, "inform(island=Tolm,price<23.1)")
    assert list(manager.belief["price"]) == ["<23.1"]


def test_a_time_that_may_be_either_is_in_doubt(manager):
    manager.start()
    (first, score), (second, _) = manager.understand("10:30")[:2]
    assert score < 0.9 and first.items[0].slot != second.items[0].slot


def test_any_bound_or_range_gets_a_true_answer_in_the_persons_own_figures(manager):
    rng, domain, kinds = random.Random(0), manager.domain, set()
    for _ in range(60):
        low, width = rng.randrange(80, 400) / 10, rng.choice([0, 0.7, 3])
        bounds = [f">={low}", f"<{low + width:.1f}"] if width else [rng.choice(["<", "<=", ">", ">="]) + str(low)]
        wishes = [("island", "Tolm"), ("departure", f">={rng.randrange(10, 23)}:17"), *(("price", b) for b in bounds)]
        act = offered(manager, dg.Act(dg.Item("inform", *wish) for wish in wishes))
        names = [n for n in domain.slots[0].values if all(is_true(domain, dg.Transcript(), n, *w) for w in wishes)]
        assert offer_in(act) in (names or ["none"]), (wishes, act)
        said = {(item.slot, item.value.rstrip("0").rstrip(".")) for item in act}
        if names:
            assert all(i.value in true_values(domain, dg.Transcript(), offer_in(act), i.slot) for i in act)
        else:
            assert {(slot, value.rstrip("0").rstrip(".")) for slot, value in wishes} <= said
        kinds.add((bool(names), bool(width)))
    assert len(kinds) == 4


@pytest.mark.parametrize("act", ['inform(price<"20 dollars")', "inform(price=cheap)", "inform(day<=3)"])
def test_what_cannot_be_compared_gets_help_and_no_denial(manager, act):
    manager.start()
    assert manager.respond(act).types == ("help",)
    assert any(offer_in(manager.respond("inform(island=Tolm,price<=20)|request(pier)")) for _ in range(2))


def test_the_decoder_reads_what_simulated_users_say():
    calls = transcripts(*load_policy("handcrafted", domain=FERRIES, error_model="words", error_rate=0), 100, 0)
    read = [
        (item.slot, item.value) in {heard[1:3] for heard in turn.nbest[0][0]}
        for call in calls
        for turn in call.turns
        for item in turn.user or ()
        if item.value and item.value[0] in "<>"
    ]
    assert sum(read) > 0.95 * len(read) > 50
