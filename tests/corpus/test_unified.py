import json
import zipfile

import pytest

import dialogue_gym as dg
from dialogue_gym.errors import InputError
from dialogue_gym.reading import json_streams

CAFES = [
    {
        "name": "the blue jug",
        "food": "greek",
        "pricerange": "cheap",
        "phone": "01 234",
        "address": "4 Mill Lane Old Town",
    },
    {"name": "tin cup", "food": "greek", "pricerange": "dear", "phone": "05 678", "address": "9 Quay"},
]
TALK = [
    ("Cheap Thai food", "inform food=Thai; inform price range=cheap"),
    ("There is none.", "nooffer "),
    ("Greek then", "inform food=greek"),
    ("Blue Jug is Greek. Want the phone?", "inform food=Greek; inform name=Blue Jug; request phone"),
    ("Yes, and where?", "request phone; request address"),
    ("01234, at 4 Mill Lane.", "inform phone=01234; inform address=4 Mill Lane"),
    ("Thanks, goodbye", ""),
    ("Goodbye!", ""),
]


def dialogue(number, split, talk=TALK):
    def acts(labels):
        parts = (label.lstrip().partition(" ") for label in labels.split(";") if label)
        return [
            {"intent": intent, "domain": "cafe", "slot": slot} | ({"value": value} if value else {})
            for intent, _, rest in parts
            for slot, _, value in [rest.partition("=")]
        ]

    turns = [
        {"speaker": ("user", "system")[at % 2], "utterance": words, "dialogue_acts": {"binary": acts(labels)}}
        for at, (words, labels) in enumerate(talk)
    ]
    turns[0]["state"] = {"cafe": {"food": "thai", "price range": "cheap", "name": ""}}
    wishes = {"cafe": {"food": "thai|greek", "price range": "cheap"}}
    goal = {"description": "If there is no such cafe, try Greek", "inform": wishes, "request": {"cafe": {"phone": ""}}}
    return {"dataset": "cafes", "data_split": split, "dialogue_id": f"c{number}", "goal": goal, "turns": turns}


@pytest.fixture
def download(tmp_path):
    with zipfile.ZipFile(tmp_path / "cafes.zip", "w") as archive:
        dialogues = [dialogue(number, split) for number, split in enumerate(("train", "train", "validation"))]
        archive.writestr("data/dialogues.json", json.dumps(dialogues, indent=2))
        archive.writestr("data/CafeDB.json", json.dumps(CAFES))
    return tmp_path / "cafes.zip"


def read(tmp_path, talk, **options):
    (tmp_path / "d.json").write_text(json.dumps([dialogue(0, "train", talk)]), "utf-8-sig")
    (tmp_path / "db.json").write_text(json.dumps(CAFES))
    return dg.read_unified(tmp_path / "d.json", database=tmp_path / "db.json", **options)


def test_labels_become_acts_in_the_databases_spelling(download):
    domain, (call,) = dg.read_unified(download, "dev", download)
    assert [(str(turn.system), turn.user and str(turn.user)) for turn in call.turns] == [
        ("null()", 'inform(food=thai,"price range"=cheap)'),
        ('inform(name=none,food=thai,"price range"=cheap)', "inform(food=greek)"),
        ('inform(name="the blue jug",food=greek)|confirm(phone)', "request(phone,address)"),
        ('inform(phone="01 234",address="4 Mill Lane Old Town")', "thankyou()|bye()"),
        ("bye()", None),
    ]
    assert (call.turns[0].words, call.turns[1].system_words) == ("Cheap Thai food", "There is none.")
    assert call.first_goal == dg.Goal({"food": "thai", "price range": "cheap"}, ("phone",))
    assert call.goal == dg.Goal({"food": "greek", "price range": "cheap"}, ("phone",))
    assert call.turns[0].goal_label == call.first_goal.constraints
    assert [slot.name for slot in domain.slots if slot.constraint] == ["food", "price range"]
    assert dg.ActScorer(domain).score(call).success


@pytest.mark.parametrize(
    ("at", "labels", "reason"),
    [
        (5, "inform phone=01235; inform address=4 Mill Lane", "wrong answer"),
        (5, "inform phone=01234; inform address=5 Mill Lane", "wrong answer"),
        (3, "inform name=Tin Cup", "wrong entity"),
        (3, "inform food=greek", None),  # only one cafe fits
    ],
)
def test_a_wizards_mistake_is_not_spelt_away(tmp_path, at, labels, reason):
    talk = [*TALK[:at], ("...", labels), *TALK[at + 1 :]]
    domain, (call,) = read(tmp_path, talk[:4] + talk[6:] if "Tin" in labels else talk)
    assert dg.ActScorer(domain).score(call).reason == reason


def test_what_is_said_of_several_entities_is_no_offer_and_unknown_labels_are_counted(tmp_path):
    notes = []
    several = "inform choice=2; inform food=greek; inform price range=cheap; inform price range=dear; joke "
    _, (call,) = read(tmp_path, [("Greek", "inform food=greek"), ("Two", several)], notes=notes)
    expected = 'confreq(food=greek,"price range"=cheap)|select("price range"=dear)|inform(count=2)'
    assert call.turns[1].system == dg.Act.parse(expected)
    assert notes == ["Left out the labels that no act stands for: cafe-joke (1)."]


def test_the_command_reads_a_zip_or_its_folder_and_names_the_splits(download, tmp_path, command):
    zipfile.ZipFile(download).extractall(tmp_path / "cafes")
    for number, source in enumerate((download, tmp_path / "cafes")):
        figures = json.loads(command("import", "unified", source, "--out", tmp_path / f"{number}.jsonl", "--json")[1])
        assert (figures["name"], figures["dialogues"]) == ("cafes-all", 3)
        assert "train (2), validation (1)" in figures["notes"][0]
    assert list(dg.Corpus(tmp_path / "0.jsonl")) == list(dg.Corpus(tmp_path / "1.jsonl"))
    with pytest.raises(InputError, match=r"no dialogues of the split 'test'; it has train \(2\)"):
        dg.read_unified(download, "test")


@pytest.mark.parametrize("other", [("stats",), ("import", "csv"), ("import", "dihana"), ("import", "multiwoz")])
def test_another_command_names_the_importer(download, tmp_path, command, other):
    more = ("--out", tmp_path / "o") * (other[0] == "import") + ("--database", tmp_path) * ("multiwoz" in other)
    status, _, error = command(*other, download, *more)
    assert status == 2 and "corpus import unified" in error


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-40], "not valid JSON"),
        (lambda text: text + "x", "expected the end of the file"),
        (lambda text: "[]", "no dialogues"),
        (lambda text: "[" * 100_000, "nested too deeply"),
        (lambda text: text.replace('"c1"', '"c0"'), "'c0' twice"),
        (lambda text: text.replace('"system"', '"robot"'), "dialogue 1: unknown speaker 'robot'"),
        (lambda text: text.replace('"utterance"', '"text"'), "dialogue 1: turns.0.utterance: this field is missing"),
    ],
)
def test_a_faulty_file_is_refused_by_name(tmp_path, change, message):
    (tmp_path / "d.json").write_text(change(json.dumps([dialogue(0, "train"), dialogue(1, "train")])))
    with pytest.raises(InputError, match=message):
        dg.read_unified(tmp_path / "d.json")


@pytest.mark.parametrize("chunk", [1, 7, 1000])
def test_entries_are_the_same_wherever_the_chunks_end(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(json_streams, "_CHUNK", chunk)
    data = {"a": {"b": ["é", "]},", None]}, 'q"': [], "c": {}}
    (tmp_path / "d.json").write_text(json.dumps(data, indent=1, ensure_ascii=False), "utf-8")
    assert dict(json_streams.read_entries(tmp_path / "d.json")) == data
    (tmp_path / "d.json").write_text('[{"a": 1},\n{"a": 2},\n{"a" 3}]')
    with pytest.raises(InputError, match="line 3: not valid JSON: Expecting ':'"):
        list(json_streams.read_entries(tmp_path / "d.json"))


def test_camrest_is_read_whole_and_can_be_fitted(real_data):
    archive = real_data / "unified/camrest.zip"
    domain, calls = dg.read_unified(archive, database=archive)
    splits = {name: [call for call in calls if call.notes["split"] == name] for name in ("train", "validation", "test")}
    assert [len(part) for part in splits.values()] == [406, 135, 135]
    assert (len(domain.cells), sum(call.user_turns for call in calls)) == (110, 2744)
    assert all(turn.words for call in calls for turn in call.turns if turn.user)
    scorer = dg.ActScorer(domain)
    assert sum(scorer.score(call).success for call in calls) > 0.75 * len(calls)
    train, test = (domain, splits["train"]), (domain, splits["test"])
    assert dg.realism(test, dg.fit("agenda", train)).to_dict()["f_score"] > 0.4


def test_a_domain_is_one_however_it_is_spelt(tmp_path):
    text = json.dumps([dialogue(0, "train")])
    (tmp_path / "clean.json").write_text(text)
    (tmp_path / "typed.json").write_text(text.replace('"domain": "cafe"', '"domain": " Cafe"', 1))
    assert dg.read_unified(tmp_path / "typed.json")[1] == dg.read_unified(tmp_path / "clean.json")[1]
