import json
import math
import shutil
from pathlib import Path

import pytest

from dialogue_gym import corpus_stats
from dialogue_gym.acts.transcript import Goal, Outcome
from dialogue_gym.corpus import Corpus, read_dstc2
from dialogue_gym.corpus.dstc2 import acts
from dialogue_gym.corpus.dstc2.files import OwnAct, read_download
from dialogue_gym.errors import InputError


def own(text):
    """'canthelp food=thai area=east; reqmore' as the corpus writes acts."""
    parts = [part.split() for part in text.split(";") if part]
    return [{"act": act, "slots": [pair.split("=") for pair in pairs]} for act, *pairs in parts]


def parsed(text):
    return tuple(OwnAct(act["act"], tuple(map(tuple, act["slots"]))) for act in own(text))


TURNS = [
    ("welcomemsg", "inform food=thai", {"food": "thai"}),
    ("canthelp food=thai", "negate; inform food=greek", {"food": "greek"}),
    ("request slot=area", "inform this=dontcare", {"food": "greek", "area": "dontcare"}),
    ("offer name=olive; inform postcode=x1", "thankyou; bye", {"food": "greek", "area": "dontcare"}),
]


@pytest.fixture
def download(write_files):
    def logged(system, user):
        hypotheses = [{"slu-hyp": own(user), "score": 0.75}, {"slu-hyp": [], "score": 0.25}]
        words = [{"asr-hyp": "tie", "score": math.log(0.1)}, {"asr-hyp": "thai", "score": math.log(0.4)}]
        live = {"slu-hyps": hypotheses, "asr-hyps": words}
        return {"output": {"dialog-acts": own(system)}, "input": {"live": live, "batch": {}}}

    log = {"session-id": "c1", "caller-id": "k", "turns": [logged(system, user) for system, user, _ in TURNS]}
    goal = {"constraints": [["area", "east"], ["food", "greek"]], "request-slots": ["postcode", "phone"]}
    label = {
        "turns": [
            {"semantics": {"json": own(user)}, "goal-labels": held, "transcription": "thai"} for _, user, held in TURNS
        ],
        "task-information": {"goal": goal, "feedback": {"success": False}},
    }
    informable = {"food": ["thai", "greek"], "name": ["fig", "olive"], "area": ["east"]}
    ontology = {"informable": informable, "requestable": ["phone", "postcode", "food", "name"]}
    return write_files(
        {
            "dstc2_test/data/set/c1/log.json": json.dumps(log | {"system-specific": {"acoustic-condition": 0}}),
            "dstc2_test/data/set/c1/label.json": json.dumps(label),
            "dstc2_test/scripts/config/dstc2_test.flist": "set/c1\n",
            "dstc2_test/scripts/config/ontology_dstc2.json": json.dumps(ontology),
        }
    )


def test_words_are_kept_with_probabilities(download):
    turn = read_dstc2(download, "test")[1][0].turns[0]
    assert (turn.words, turn.word_nbest) == ("thai", [("thai", 0.8), ("tie", 0.2)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("welcomemsg", "hello()"),
        ("inform food=thai; offer name=fig", "inform(name=fig,food=thai)"),
        ("canthelp food=thai area=east", "inform(name=none,food=thai,area=east)"),
        (
            "canthelp food=thai; canthelp.exception name=fig; canthelp.exception name=olive",
            "inform(name=none,name!=fig,name!=olive,food=thai)",
        ),
        ("expl-conf food=thai", "confirm(food=thai)"),
        ("request slot=area; impl-conf food=thai", "confreq(food=thai,area)"),
        ("impl-conf food=thai", "confreq(food=thai)"),
        ("select food=thai; select food=greek", "select(food=thai,food=greek)"),
        ("confirm-domain", "confirm()"),
        ("canthear", "repeat()"),
        ("inform count=12", "inform(count=12)"),
        ("", "null()"),
    ],
)
def test_system_acts(text, expected):
    assert str(acts.system_act(parsed(text))) == expected


@pytest.mark.parametrize(
    ("system", "slot"),
    [
        ("request slot=area; impl-conf food=thai", "area"),
        ("select food=thai; select food=greek", "food"),
        ("expl-conf food=thai", "food"),
        ("offer name=fig", ""),
    ],
)
def test_dontcare_takes_the_slot_asked_about(system, slot):
    act = acts.user_act(parsed("inform this=dontcare"), acts.asked_slot(parsed(system)))
    assert str(act) == f"inform({slot}=dontcare)"


def test_each_denial_rejects_its_value():
    assert [item.equal for item in acts.user_act(parsed("deny food=thai; deny area=east"), None)] == [False, False]


def test_a_call(download):
    domain, (call,) = read_dstc2(download, "test")
    assert (str(call.turns[1].user), call.turns[1].goal_label) == ("negate()|inform(food=greek)", {"food": "greek"})
    assert [(str(act), score) for act, score in call.turns[2].nbest] == [
        ("inform(area=dontcare)", 0.75),
        ("null()", 0.25),
    ]
    assert call.turns[3].label == "inform(postcode)|offer(name)"
    assert call.first_goal == Goal({"area": "dontcare", "food": "thai"}, ("postcode", "phone"))
    assert call.goal == Goal({"area": "east", "food": "greek"}, ("postcode", "phone"))
    assert (call.outcome, call.notes) == (Outcome(False), {"speaker": "k", "acoustic_condition": 0})
    assert domain.slot_names == ["name", "area", "food", "phone", "postcode"]
    assert len(domain.cells) == 0


def test_a_database_adds_rows_and_keeps_the_ontology(download, tmp_path):
    (tmp_path / "places.csv").write_text('Name,Food,Area,Postcode\nolive,greek,east,"x1, 2y"\n')
    domain, (call,) = read_dstc2(download, "test", tmp_path / "places.csv")
    assert [slot.values for slot in domain.slots] == [("olive", "fig"), ("east",), ("greek", "thai"), (), ("x1, 2y",)]
    assert domain.cells.tolist() == [[0, 0, 0, -1, 0]]
    assert str(call.turns[3].system) == 'inform(name=olive,postcode="x1, 2y")'


@pytest.mark.parametrize("kind", ["gztar", "xztar", "zip"])
def test_an_archive_gives_what_its_folder_gives(download, tmp_path, command, kind):
    archive = shutil.make_archive(str(tmp_path / "all"), kind, download)
    arguments = "import", "dstc2", archive, "--split", "test", "--out", tmp_path / "test.jsonl", "--json"
    status, out, _ = command(*arguments)
    assert (status, json.loads(out)["dialogues"], json.loads(out)["user_turns"]) == (0, 1, 4)
    assert list(Corpus(tmp_path / "test.jsonl")) == read_dstc2(download, "test")[1]
    assert "already exists" in command(*arguments)[2]


@pytest.mark.parametrize("kind", ["gztar", "xztar", "zip"])
def test_a_cut_archive_is_refused(download, tmp_path, kind):
    archive = Path(shutil.make_archive(str(tmp_path / "all"), kind, download))
    archive.write_bytes(archive.read_bytes()[:-300])
    with pytest.raises(InputError, match=r"damaged|not a folder"):
        read_dstc2(archive, "test")


def test_missing_parts_are_named(download):
    with pytest.raises(InputError, match="no train set; it has test"):
        read_dstc2(download, "train")
    label = download / "dstc2_test/data/set/c1/label.json"
    label.write_text("{}")
    with pytest.raises(InputError, match=r"set/c1/label\.json .*turns: this field is missing"):
        read_dstc2(download, "test")
    label.unlink()
    with pytest.raises(InputError, match=r"label\.json of set/c1"):
        read_dstc2(download, "test")


@pytest.mark.parametrize(
    ("split", "counts", "shares"),
    [
        ("train", (1612, 11677, 3.69), (0.185, 0.068, 0.832, 0.400, 0.933)),
        ("dev", (506, 3934, 3.94), (0.183, 0.095, 0.811, 0.370, 0.903)),
    ],
)
def test_real_counts(real_data, split, counts, shares):
    domain, calls = read_dstc2(real_data / "dstc2_traindev.tar.xz", split, real_data / "pydial/CamRestaurants-dbase.db")
    stats = corpus_stats(domain, calls)
    assert (stats["dialogues"], stats["user_turns"], round(stats["mean_list_length"], 2)) == counts
    keys = "several_act_types", "no_act", "mean_top_score", "goal_change", "success"
    assert tuple(round(stats[key], 3) for key in keys) == shares
    assert len(domain.cells) == 110
    assert stats["outside_ontology"]["system"] == {"slots": {}, "values": {}}


def test_real_accuracy_in_the_corpus_own_spelling(real_data):
    """With `this` left unresolved, the acts are equal exactly where the corpus's own are."""
    download = read_download(real_data / "dstc2_traindev.tar.xz")
    for split, expected in (("train", (0.625, 0.752)), ("dev", (0.582, 0.720))):
        right = [
            [acts.user_act(heard.acts, None) == acts.user_act(said.user, None) for heard in logged.hypotheses]
            for call in download.splits[split]
            for logged, said in zip(download.logs[call].turns, download.labels[call].turns, strict=True)
        ]
        top, anywhere = sum(ranks[0] for ranks in right), sum(map(any, right))
        assert (round(top / len(right), 3), round(anywhere / len(right), 3)) == expected
