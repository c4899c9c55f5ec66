import json
import os
import re
import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path
from threading import Thread

import numpy as np
import pytest

from dialogue_gym import corpus_stats
from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Calendar, Goal, Outcome, Transcript, Turn
from dialogue_gym.corpus import Corpus, append_dialogue, records, write_corpus
from dialogue_gym.domains.domain import MAX_PATIENCE, MAX_TURNS, Patience
from dialogue_gym.domains.loading import load_domain, save_domain
from dialogue_gym.domains.storing import domain_to_data
from dialogue_gym.errors import InputError

SAMPLE = Path(__file__).parents[1] / "formats" / "corpus-v1.jsonl"
WITH_WORDS = SAMPLE.with_name("corpus-v2.jsonl")
DOCS = Path(__file__).parents[2] / "docs" / "corpora.md"
HEADER = '{"version": 1}'
SHORT = '{"turns": [{"system": "hello()", "user": "bye()"}]}'


@pytest.fixture
def corpus_of(tmp_path):
    def write(*lines):
        path = tmp_path / "calls.jsonl"
        path.write_text("\n".join(lines), encoding="utf-8")
        return Corpus(path)

    return write


def test_version_1_opens():
    corpus = Corpus(SAMPLE)
    first, second = corpus
    assert (corpus.name, corpus.source, first.id) == ("help line", "invented", "call-1")
    assert first.notes == {"speaker": "a", "fold": 1}
    thai = Act.parse("inform(food=thai)")
    assert first.turns[0] == Turn(Act.parse("hello()"), thai, [(thai, 0.8), (Act(), 0.2)], "greeting", {"food": "thai"})
    assert first.turns[-1] == Turn(Act.parse("bye()"))
    assert (first.first_goal, first.goal) == (Goal({"food": "thai"}, ("phone",)), Goal({"food": "greek"}, ("phone",)))
    assert (first.outcome, second.outcome) == (Outcome(True, 16.0, 4), Outcome(False, reason="hung up"))
    assert second.goal.calendar == Calendar(date(2010, 1, 11), ("2010-01-18 pm",))
    assert second.system_calendar == Calendar(date(2010, 1, 11), ())


def test_version_2_opens_with_its_words():
    (dialogue,) = Corpus(WITH_WORDS)
    assert dialogue.turns[0].words == "Thai food, please"
    assert dialogue.turns[0].word_nbest == [("tie food please", 0.7), ("thai food please", 0.3)]
    assert 'Wrd> "Thai food, please"\nAsr> "tie food please" {0.70}' in str(dialogue)


def test_words_added_to_a_version_1_file_raise_its_version(tmp_path):
    path, (spoken,) = Path(shutil.copy(SAMPLE, tmp_path)), Corpus(WITH_WORDS)
    append_dialogue(path, load_domain("towninfo"), spoken)
    assert (Corpus(path).version, Corpus(path).source) == (3, "invented")
    assert list(Corpus(path)) == [*Corpus(SAMPLE), spoken]


def test_the_longest_simulated_dialogue_can_be_read(tmp_path):
    act = Act.parse('inform(type=restaurant,area=riverside,near="Main Square",pricerange=moderate,food=Russian)')
    words = "i am looking for a moderately priced restaurant near the main square that serves russian food"
    turn = Turn(act, act, [(act, 0.0912345678901234)] * 10, words=words, word_nbest=[(words, 0.1)] * 10)
    domain = replace(load_domain("towninfo"), max_turns=MAX_TURNS, patience=Patience(MAX_PATIENCE))
    write_corpus(tmp_path / "long.jsonl", domain, [Transcript([turn] * (MAX_TURNS + 1))])
    corpus = Corpus(tmp_path / "long.jsonl")
    assert (corpus.domain.max_turns, corpus.domain.patience.points) == (MAX_TURNS, MAX_PATIENCE)
    assert [len(dialogue.turns) for dialogue in corpus] == [MAX_TURNS + 1]


def test_a_corpus_that_was_rewritten_while_open_is_refused(corpus_of):
    corpus = corpus_of(HEADER, SHORT, SHORT)
    corpus_of(HEADER, SHORT)
    with pytest.raises(InputError, match="changed after"):
        list(corpus)


def test_an_overlong_line_is_refused(corpus_of, monkeypatch):
    monkeypatch.setattr(records, "MAX_DIALOGUE_BYTES", 2**20)
    with pytest.raises(InputError, match=r"line 2: .*limit of 1 MiB"):
        list(corpus_of(HEADER, "x" * (2**20 + 1)))


def test_the_example_in_the_docs_opens(corpus_of):
    corpus = corpus_of(re.search(r"```json\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.S)[1])
    assert corpus_stats(corpus.domain, corpus)["dialogues"] == 2


@pytest.mark.parametrize("name", ["towninfo", "appointment"])
def test_dialogues_and_domain_come_back_as_written(tmp_path, name):
    domain = load_domain(name)
    assert write_corpus(tmp_path / "copy.jsonl", domain, Corpus(SAMPLE)) == 2
    copy = Corpus(tmp_path / "copy.jsonl")
    assert list(copy) == list(copy) == list(Corpus(SAMPLE))
    assert (copy.name, domain_to_data(copy.domain)) == ("copy", domain_to_data(domain))


def test_numpy_numbers_are_written(tmp_path):
    turn = Turn(Act(), Act(), [(Act(), np.float32(0.5))])
    transcript = Transcript([turn], outcome=Outcome(np.True_, np.float32(19), np.int64(1)))
    write_corpus(tmp_path / "a.jsonl", load_domain("towninfo"), [transcript])
    assert list(Corpus(tmp_path / "a.jsonl")) == [transcript]


def test_ontology_is_gathered_from_acts_and_goals():
    assert [(slot.name, slot.values, slot.constraint, slot.requestable) for slot in Corpus(SAMPLE).domain.slots] == [
        ("name", ("Café Olympus",), False, False),
        ("food", ("creole", "greek", "thai"), True, False),
        ("phone", ("555-0100",), False, True),
        ("area", (), True, False),
    ]


def test_letter_case_makes_no_new_slots_or_values(corpus_of):
    turns = [{"system": "hello()", "user": act} for act in ("inform(food=Thai)", "inform(Food=thai,food=DontCare)")]
    corpus = corpus_of(HEADER, json.dumps({"turns": turns}))
    assert [(slot.name, slot.values) for slot in corpus.domain.slots] == [("name", ()), ("food", ("Thai",))]
    assert corpus_stats(corpus.domain, corpus)["outside_ontology"]["user"] == {"slots": {}, "values": {}}


def test_header_names_a_built_in_domain_or_a_file_beside_it(corpus_of, tmp_path):
    assert corpus_of('{"version": 1, "domain": "TownInfo"}').domain.name == "towninfo"
    save_domain(load_domain("appointment"), tmp_path / "mine.json")
    assert corpus_of('{"version": 1, "domain": "mine.json"}').domain.task == "schedule"
    with pytest.raises(InputError, match=r"header of .*did you mean 'towninfo'"):
        _ = corpus_of('{"version": 1, "domain": "townifo"}').domain


def test_files_as_people_save_them(corpus_of):
    lines = SAMPLE.read_text(encoding="utf-8").splitlines()
    assert list(corpus_of("\ufeff" + "\r\n \r\n".join(lines), "", "")) == list(Corpus(SAMPLE))


def test_numbers_stand_for_text_and_lists_are_sorted(corpus_of):
    turn = {"system": "hello()", "user": "ack()", "nbest": [["bye()", 0.3], ["ack()", 0.7]]}
    (dialogue,) = corpus_of(HEADER, json.dumps({"id": 7, "turns": [turn], "goal": {"constraints": {"stars": 3}}}))
    assert (dialogue.id, dialogue.goal.constraints) == ("7", {"stars": "3"})
    assert dialogue.turns[0].nbest == [(Act.parse("ack()"), 0.7), (Act.parse("bye()"), 0.3)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"turns": [', "Invalid JSON"),
        ('{"turns": [], "system_calendar": {"start": "11/01/2010", "free": []}}', "year-month-day"),
        ("[]", "should be an object"),
        ("{}", "turns: this field is missing"),
        ('{"turns": []}', "at least one turn"),
        ('{"turns": [{"sytem": "hello()"}]}', "turns.0: unknown field 'sytem'; did you mean 'system'"),
        ('{"turns": [{"system": "hello()", "user": "inform(a"}]}', r"turns.0.user.*malformed act"),
        ('{"turns": [{"system": "greet()"}]}', "unknown act type 'greet'"),
        ('{"turns": [{"system": "hello()"}, {"system": "bye()"}]}', "has no 'user'"),
        ('{"turns": [{"system": "hello()", "user": "ack()", "nbest": [["ack()", 80]]}]}', "less than or equal to 1"),
        ('{"turns": [{"system": "hello()", "user": "ack()", "nbest": [["ack()", NaN]]}]}', "finite"),
        ('{"turns": [{"system": "ack()", "user": "ack()", "nbest": [["ack()", 0.9], ["bye()", 0.8]]}]}', "sum to 1.7"),
        pytest.param("[" * 100_000, "recursion limit", id="deep"),
    ],
)
def test_a_bad_line_is_reported_by_number_after_the_good_ones(corpus_of, line, cause):
    dialogues = iter(corpus_of(HEADER, SHORT, "", line))
    assert len(next(dialogues).turns) == 1
    with pytest.raises(InputError, match=f"calls.jsonl, line 4: .*{cause}"):
        next(dialogues)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("", "is empty"), (SHORT, "header line"), ("id,turn", "JSON Lines"), ('{"version": 4, "new": 0}', "version 4")],
)
def test_a_bad_header_is_named(corpus_of, line, cause):
    with pytest.raises(InputError, match=cause):
        corpus_of(line)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    with pytest.raises(InputError, match="already exists"):
        write_corpus(path, load_domain("towninfo"), [])
    with pytest.raises(InputError, match="dialogue 3"):
        write_corpus(path, load_domain("towninfo"), [*Corpus(SAMPLE), Transcript()], overwrite=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [SAMPLE.read_bytes()]


def test_append_starts_and_extends_a_corpus_of_one_domain(tmp_path):
    path = tmp_path / "chats.jsonl"
    dialogues = list(Corpus(SAMPLE))
    for dialogue in dialogues:
        append_dialogue(path, load_domain("towninfo"), dialogue)
        path.write_bytes(path.read_bytes().rstrip())
    with pytest.raises(InputError, match="domain 'towninfo'"):
        append_dialogue(path, load_domain("appointment"), dialogues[0])
    assert list(Corpus(path)) == dialogues


def test_stats_of_the_sample(command):
    status, out, _ = command("stats", SAMPLE, "--json")
    stats = json.loads(out)
    expected = {
        **{"dialogues": 2, "user_turns": 6, "system_turns": 7, "several_act_types": 1 / 6, "no_act": 1 / 6},
        **{"top_accuracy": 0.5, "oracle_accuracy": 1, "mean_list_length": 2, "mean_top_score": 0.7},
        **{"calibration_error": (0.2 + 0.6) / 2, "goal_change": 1, "success": 0.5},
    }
    assert status == 0
    assert {key: stats[key] for key in expected} == pytest.approx(expected)


def test_stats_count_what_is_rare_or_outside_the_ontology(corpus_of, command):
    odd = '{"turns": [{"system": "inform(name=none,count=3)", "user": "help()|inform(food=[b]lunar,area=dontcare)"}]}'
    corpus = corpus_of('{"version": 1, "domain": "towninfo"}', odd, *[SHORT] * 200)
    stats = corpus_stats(corpus.domain, corpus)
    assert stats["rare_acts"] == {"system": {"inform": 1}, "user": {"help": 1, "inform": 1}}
    assert stats["outside_ontology"]["system"] == {"slots": {"count": 1}, "values": {}}
    assert stats["outside_ontology"]["user"] == {"slots": {}, "values": {"food=[b]lunar": 1}}
    assert "food=[b]lunar (1)" in command("stats", corpus.path)[1]


def test_a_mistake_is_one_line(command, tmp_path):
    assert command("stats", tmp_path / "no.jsonl") == (2, "", f"error: {tmp_path / 'no.jsonl'} does not exist\n")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_corpus_from_a_pipe_can_be_read_twice_and_leaves_no_copy(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    os.mkfifo(pipe := tmp_path / "pipe")
    Thread(target=pipe.write_bytes, args=[SAMPLE.read_bytes()], daemon=True).start()
    corpus = Corpus(pipe)
    assert list(corpus) == list(corpus) == list(Corpus(SAMPLE))
    del corpus
    assert list(tmp_path.iterdir()) == [pipe]


def test_a_corpus_holds_several_domains(tmp_path, run_main):
    stored = Corpus(SAMPLE.with_name("corpus-v3-domains.jsonl"))
    (call,) = stored
    assert (call.goal.domains, call.goal.links) == (("hotel", "train"), {"train-day": "hotel-day"})
    assert call.outcome.by_domain == {"hotel": False, "train": False}
    for _ in range(2):
        append_dialogue(tmp_path / "c.jsonl", stored.domain, call)
    again = Corpus(tmp_path / "c.jsonl")
    assert (list(again), list(again.domain.domains)) == ([call, call], list(stored.domain.domains))
    outside = json.loads(run_main("corpus", "stats", again.path, "--json")[1])["outside_ontology"]
    assert not any(found["slots"] or found["values"] for found in outside.values())
    assert "several domains" in run_main("corpus", "track", again.path)[2]
