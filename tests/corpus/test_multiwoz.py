import json
import zipfile
from collections import Counter

import pytest

import dialogue_gym as dg
from dialogue_gym.errors import InputError

CONTACT = {"address": "1 high st", "phone": "0100", "postcode": "ab1"}
INN = {"type": "guesthouse", "area": "north", "pricerange": "cheap", "stars": "3", "parking": "yes", "internet": "no"}
RIDE = {"departure": "ash", "destination": "elm", "price": "4.40 pounds", "duration": "20 minutes"}
DATABASES = {
    "hotel": [{"name": "the owl", **INN, **CONTACT}, {"name": "fox inn", **INN, **CONTACT, "parking": "no"}],
    "restaurant": [{"name": "fig tree", "food": "greek", "area": "north", "pricerange": "cheap", **CONTACT}],
    "attraction": [{"name": "old mill", "type": "museum", "area": "north", "entrance fee": "free", **CONTACT}],
    "train": [
        {"trainID": "TR1", "day": "monday", "leaveAt": "09:00", "arriveBy": "09:20", **RIDE},
        {"trainID": "TR1", "day": "friday", "leaveAt": "09:00", "arriveBy": "09:20", **RIDE},
        {"trainID": "TR2", "day": "friday", "leaveAt": "11:00", "arriveBy": "11:20", **RIDE},
    ],
    "hospital": [{"department": "eyes", **CONTACT}],
    "police": [{"name": "station", **CONTACT}],
    "taxi": {"taxi_colors": ["red"], "taxi_types": ["van"]},
}
STAY = {"day": "friday", "people": "2"}
GOAL = {
    "train": {
        "info": {"day": "friday", "leaveAt": "08:30"},
        "fail_info": {},
        "book": {"people": "2", "invalid": False},
    },
    "hotel": {
        "info": {"area": "north"},
        "fail_info": {"stars": "3"},  # it matches, so it is a leftover
        "book": {**STAY, "stay": "1", "pre_invalid": True},
        "fail_book": {"stay": "4"},
    },
    "taxi": {},
    "topic": {"taxi": False},
    "message": [
        "You are looking for a <span class='emphasis'>place to stay</span>",
        "You are also looking for a train. It should be on <span>the same day as the hotel booking</span>",
    ],
}
OWL = {"hotel": {"semi": {"area": "north"}, "book": {**STAY, "stay": "1", "booked": [{"name": "the owl"}]}}}
TRAIN = {"semi": {"day": "friday", "leaveAt": "8:30"}, "book": {"people": "2", "booked": [{"trainID": "TR1"}]}}
TALK = [
    ({"Hotel-Inform": [["none", "none"]]}, {}),
    ({"Hotel-Request": [["Area", "?"]]}, {}),
    ({"Hotel-Inform": [["Area", "north part of town"]]}, {}),
    ({"Hotel-Recommend": [["Name", "Owl"], ["Parking", "none"]], "Booking-Inform": [["none", "none"]]}, {}),
    ({"Hotel-Inform": [["Day", "Friday"], ["People", "two"], ["Stay", "4"]]}, {}),
    ({"Booking-NoBook": [["none", "none"]]}, {}),
    ({"Hotel-Inform": [["Stay", "1"]]}, {}),
    ({"Booking-Book": [["Ref", "AB12"]], "general-reqmore": [["none", "none"]]}, OWL),
    ({"Train-Inform": [["Day", "friday"], ["Leave", "8:30"], ["People", "2"]]}, {}),
    ({"Train-OfferBooked": [["Ref", "CD34"], ["Ticket", "8.8 GBP"], ["Leave", "9:00"]]}, OWL | {"train": TRAIN}),
    ({"Taxi-Inform": [["Depart", "the owl"], ["Dest", "old mill"], ["Arrive", "12:00"]]}, {}),
    ({"Taxi-Inform": [["Car", "Red Van"], ["Phone", "0777"]]}, {}),
    ({"general-thank": [["none", "none"]]}, {}),
    ({"general-welcome": [["none", "none"]], "general-bye": [["none", "none"]]}, {}),
]
LOG = [{"text": f"line {at}", "dialog_act": acts, "metadata": form} for at, (acts, form) in enumerate(TALK)]


@pytest.fixture
def download(write_files):
    """As in the original, the databases lie beside the dialogues."""
    files = {f"{name}_db.json": json.dumps(rows) for name, rows in DATABASES.items()}
    files["data.json"] = json.dumps({f"D{n}.json": {"goal": GOAL, "log": LOG} for n in range(4)}, indent=4)
    return write_files(files | {"valListFile.txt": "D1.json\r\n", "testListFile.json": "D2.json\n"})


def test_a_dialogue_of_three_domains(download):
    domains, (call,) = dg.read_multiwoz(download, download, "test")
    stay = "hotel-day=friday,hotel-people=2,hotel-stay"
    ride = 'taxi-departure="the owl",taxi-destination="old mill",taxi-time="arrive by 12:00"'
    assert [act for turn in call.turns for act in (turn.system, turn.user) if act is not None] == [
        dg.Act.parse(text)
        for text in (
            "null()",
            "inform(domain=hotel)",
            "request(hotel-area)",
            "inform(hotel-area=north)",
            'inform(hotel-name="the owl",hotel-parking=yes,hotel-booking=option)',
            f"inform({stay}=4)",
            f"inform({stay}=4,hotel-booking=refused)",
            "inform(hotel-stay=1)",
            f'inform(hotel-name="the owl",{stay}=1,hotel-reference=AB12,hotel-booking=final)|reqmore()',
            "inform(train-day=friday,train-leaveAt>=08:30,train-people=2)",
            'inform(train-name="TR1 (2)",train-total=8.8 GBP,train-leaveAt=09:00,train-people=2,train-reference=CD34,'
            "train-booking=final)",
            f"inform({ride})",
            f'inform(taxi-name="red van",{ride},taxi-phone=0777,taxi-booking=final)',
            "thankyou()",
            "bye()",
        )
    ]
    assert (call.id, call.turns[1].system_words, call.turns[1].words) == ("D2", "line 1", "line 2")
    assert (call.goal.domains, call.goal.links) == (("hotel", "train"), {"train-day": "hotel-day"})
    assert call.first_goal.constraints == call.goal.constraints | {"hotel-stay": "4"}
    assert call.goal.constraints["train-leaveAt"] == ">=08:30"
    scorer = dg.ActScorer(domains)
    outcome = scorer.score(call)
    assert (outcome.success, outcome.by_domain) == (True, {"hotel": True, "train": True, "taxi": True})
    assert not any(outcome.lapses.values())
    del call.notes["yes_labelled"]
    assert scorer.score(call).reason == "not agreed"


def test_the_list_files_give_the_splits_of_a_file_a_folder_or_a_zip(download, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for file in download.iterdir():
            archive.write(file, f"MultiWOZ_2.1/{file.name}")
        archive.writestr("__MACOSX/MultiWOZ_2.1/._data.json", b"\0\5")
    for source in (download, download / "data.json", tmp_path / "all.zip"):
        assert [call.id for call in dg.read_multiwoz(source, download, "train")[1]] == ["D0", "D3"]
    (download / "testListFile.json").unlink()
    with pytest.raises(InputError, match="need both valListFile and testListFile"):
        dg.read_multiwoz(download, download, "train")
    (download / "valListFile.txt").unlink()
    with pytest.raises(InputError, match="keep valListFile and testListFile beside"):
        dg.read_multiwoz(download, download, "train")


def test_the_commands(download, tmp_path, run_main):
    out, data = tmp_path / "m.jsonl", download / "data.json"
    assert not run_main("corpus", "import", "multiwoz", data, "--database", download, "--out", out)[0]
    figures = json.loads(run_main("corpus", "score", out, "--json")[1])
    assert (figures["dialogues"], figures["success_by_domain"]) == (4, {"hotel": 1, "taxi": 1, "train": 1})
    for other in (("corpus", "stats"), ("realism",), ("domain", "check")):
        assert "corpus import multiwoz" in run_main(*other, data)[2]
    assert "corpus import multiwoz" in run_main("corpus", "import", "unified", data, "--out", tmp_path / "x")[2]
    with pytest.raises(InputError, match="not MultiWOZ's folder of databases"):
        dg.read_multiwoz(data, tmp_path)


def test_a_version_without_user_acts_is_refused(download):
    (download / "data.json").write_text(json.dumps({"D0.json": {"goal": GOAL, "log": [{"text": "Hi"}]}}))
    with pytest.raises(InputError, match="no user turn is labelled"):
        dg.read_multiwoz(download, download)


def test_the_validation_set_has_the_known_shape(real_data):
    domains, calls = dg.read_multiwoz(real_data / "multiwoz/val.json.zip", real_data / "multiwoz/db")
    figures = dg.corpus_stats(domains, calls)
    assert (figures["dialogues"], figures["user_turns"]) == (999, 7365)
    assert figures["no_act"] == pytest.approx(0.08, abs=0.01)
    assert Counter(len(call.goal.domains) for call in calls) == {1: 204, 2: 646, 3: 149}
    assert all(call.goal.domains[2:] in ((), ("taxi",)) for call in calls)
    assert sum(bool(call.goal.links) for call in calls) == pytest.approx(370, abs=20)
    # Its instructions begin "should have a star of 4 and should be in the east", and its goal begins with the area.
    assert list(calls[0].first_goal.constraints)[:4] == ["hotel-stars", "hotel-area", "hotel-internet", "hotel-parking"]
    scorer = dg.ActScorer(domains)
    assert sum(scorer.score(call).success for call in calls[:300]) > 0.65 * 300


def test_the_unified_sample_is_read_with_or_without_its_databases(real_data, tmp_path):
    for database in (real_data / "multiwoz/db", None):
        domains, calls = dg.read_unified(real_data / "unified/multiwoz-sample.json", database=database)
        dg.write_corpus(tmp_path / "s.jsonl", domains, calls, overwrite=True)
        corpus = dg.Corpus(tmp_path / "s.jsonl")
        assert list(corpus) == calls and len(calls) == 10
        assert (calls[0].first_goal.constraints["hotel-stay"], calls[0].goal.constraints["hotel-stay"]) == ("3", "2")
        assert dg.ActScorer(corpus.domain).score(calls[2]).by_domain.keys() == {"train", "hotel"}
    with pytest.raises(InputError, match="needs a table"):
        dg.load_domain(corpus.domain)


def test_the_act_scorer_agrees_with_an_environment_of_several_domains():
    """It cannot know a wish that was never voiced, so it may pass a call that the environment fails."""
    corpus = dg.simulate("handcrafted", "City-Crowd-v2", dialogues=200, seed=4)
    scorer = dg.ActScorer(corpus.domain)
    pairs = [(call.outcome, scorer.score(call)) for call in corpus]
    assert sum(own.success and not judged.success for own, judged in pairs) <= 2
    assert sum(own.success == judged.success for own, judged in pairs) >= 180
    assert sum(own.lapses == judged.lapses for own, judged in pairs) >= 190
