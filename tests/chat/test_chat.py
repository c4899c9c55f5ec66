import json
import re
from datetime import date

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from typer.testing import CliRunner

from dialogue_gym import Act, Calendar, DialogueManager, Goal, InputError, load_domain
from dialogue_gym.chat.cards import goal_card
from dialogue_gym.chat.completion import ActCompleter
from dialogue_gym.chat.terminal import write
from dialogue_gym.cli.main import app
from dialogue_gym.corpus import Corpus


def chat(replies, *arguments):
    return CliRunner().invoke(app, ["chat", "--seed", "1", *map(str, arguments)], input="\n".join(replies))


@pytest.mark.parametrize("domain", ["towninfo", "appointment", "railway"])
def test_the_first_suggestions_lead_to_success_and_into_a_corpus(domain, tmp_path):
    file = tmp_path / "people.jsonl"
    results = [chat(["1"] * 30, "--domain", domain, "--corpus", file, "--json") for _ in range(2)]
    outcome, (first, second) = json.loads(results[0].stdout), Corpus(file)
    assert outcome["success"] and outcome["score"] == first.outcome.score <= 20 - (len(first.turns) - 1)
    assert first.turns == second.turns and first.id != second.id
    assert all(turn.nbest == [(turn.user, 1.0)] for turn in first.turns if turn.user)
    assert ("You are free" in results[0].stderr) == (domain == "appointment")


def test_a_malformed_reply_asks_again_and_costs_no_turn(tmp_path):
    mistakes = [
        "qwrtzp",
        "9",
        "x" * 1001,
        "inform(colour=red)",
        "inform(type)",
        "request()",
        "inform(type=bar",
    ]
    result = chat([*mistakes, "", "?", " Inform( type = BAR )", "bye"], "--corpus", tmp_path / "c.jsonl")
    assert result.stdout.count("Not understood") == len(mistakes)
    assert "Belief: type: bar 1.00" in result.stdout
    assert re.search(r"Failure \(.+\) after 1 system turn\.", result.stdout)
    (dialogue,) = Corpus(tmp_path / "c.jsonl")
    assert dialogue.notes["retries"] == len(mistakes)
    assert [turn.user for turn in dialogue.turns] == [Act.parse("inform(type=bar)"), Act.parse("bye()")]


def test_sentences_are_understood_and_kept(tmp_path):
    typed = ["Any Korean food (not too far)?", "ok, a pub then", "sorry, what was that?", "thanks, bye"]
    result = chat([line for words in typed for line in (words, "y")], "--corpus", tmp_path / "c.jsonl")
    assert "System: Sorry, I know of no place that is serving Korean food." in result.stdout
    (dialogue,) = Corpus(tmp_path / "c.jsonl")
    assert [turn.words for turn in dialogue.turns] == typed
    assert dialogue.turns[2].system == dialogue.turns[3].system


def read_as(monkeypatch, **readings):
    """A decoder that is certain of these readings, right or wrong."""
    monkeypatch.setattr(DialogueManager, "understand", lambda _, words: [(Act.parse(readings[words]), 1.0)])


def recorded(tmp_path, replies, *arguments):
    (file := tmp_path / "recorded.jsonl").unlink(missing_ok=True)
    result = chat(replies, "--corpus", file, *arguments)
    (dialogue,) = Corpus(file)
    return dialogue, result.stdout


# With seed 1 the card says type=restaurant, drinks=soft drinks and near=Station, and to ask for phone and music.
GOAL_CHANGES = {
    "inform(food=Italian)": "food=Italian as well",
    "negate(type=bar)": "type=bar in place of restaurant",
    "inform(near=dontcare)": "near=dontcare in place of Station",
    "inform(type=restaurant)|request(addr)": "ask for addr as well",
}


@pytest.mark.parametrize("reading", GOAL_CHANGES)
def test_only_a_yes_lets_a_reading_change_the_goal(reading, monkeypatch, tmp_path):
    read_as(monkeypatch, words=reading)
    for answers in ([], ["", "", ""], ["1", "inform(type=bar)", "words"], ["n"], ["n", "words", ""], ["n", "null()"]):
        dialogue, shown = recorded(tmp_path, ["words", *answers])
        assert dialogue.goal == dialogue.first_goal and f"change your goal: {GOAL_CHANGES[reading]}." in shown
        assert {str(turn.user) for turn in dialogue.turns} <= {"bye()", "null()", "None"}
        assert all(turn.words is None for turn in dialogue.turns if str(turn.user) != "null()")
    dialogue, _ = recorded(tmp_path, ["words", "?", "Y"])
    assert dialogue.goal != dialogue.first_goal and dialogue.turns[0].user == Act.parse(reading)
    assert "change your goal" in chat(["words"]).stdout


@pytest.mark.parametrize("noise", [0, 0.9])
@pytest.mark.parametrize("correction", [["deny(food=Italian)"], ["wrong", "n", "other", ""]], ids=str)
def test_the_system_answers_a_misreading_and_the_corpus_keeps_both(correction, noise, monkeypatch, tmp_path):
    read_as(monkeypatch, words="inform(food=Italian)", wrong="affirm()", other="deny(food=Italian)")
    dialogue, shown = recorded(tmp_path, ["words", "n", *correction, "bye"], "--error-rate", noise)
    turn = dialogue.turns[0]
    assert (turn.words, turn.user) == ("words", Act.parse("deny(food=Italian)"))
    assert turn.nbest == [(Act.parse("inform(food=Italian)"), 1.0)] and "Belief: food: Italian" in shown
    assert dialogue.goal == dialogue.first_goal and len(dialogue.turns) == 2


def test_an_offer_that_fits_only_the_misreading_is_no_success(monkeypatch):
    read_as(monkeypatch, words="inform(type=bar,drinks=beer,near=dontcare)")
    rest = [*["request(phone,music)"] * 3, "bye"]
    for answers, success in ((["y"], True), (["n", "1"], False)):
        assert json.loads(chat(["words", *answers, *rest], "--json").stdout)["success"] == success


@pytest.mark.parametrize(
    ("reading", "asks"),
    [
        ("hello(type=restaurant)|request(phone)", False),
        ("repeat()", False),
        ("affirm()", True),
        ("thankyou()|bye()", True),
        ("deny(type=restaurant)", True),
        ("inform(type!=restaurant)", True),
        ("affirm(type=restaurant)", True),
    ],
)
def test_a_reading_of_the_card_is_asked_about_only_for_a_corpus(reading, asks, monkeypatch, tmp_path):
    read_as(monkeypatch, words=reading)
    assert ("[Y/n]" in chat(["words"]).stdout) == asks
    assert recorded(tmp_path, ["words"])[0].turns[0].user == Act.parse("bye()")
    assert recorded(tmp_path, ["words", "", ""])[0].turns[0].user == Act.parse(reading)


def test_the_terminal_gets_joiners_but_no_controls(capsys):
    write("a\u200cb\x1b[2J\u202e")
    assert capsys.readouterr().out == "a\u200cb [2J \n"


def test_the_end_of_input_hangs_up(tmp_path):
    assert "Score: -1" in chat(["inform(type=bar)"]).stdout
    assert isinstance(chat([], "--corpus", tmp_path / "c.jsonl").exception, InputError)
    assert not (tmp_path / "c.jsonl").exists()


def test_patience_ends_a_call_only_when_asked_for(monkeypatch):
    read_as(monkeypatch, words="inform(type=hotel)|request(phone)")
    replies = ["words", "n", "inform(type=restaurant)"] * 5  # so the system keeps offering a hotel
    assert "You hang up" in chat(replies, "TownInfo-Agenda-v1").stdout
    assert "You hang up" not in chat(replies, "TownInfo-Agenda-v1", "--patience", 1).stdout


def test_the_goal_is_shown_again_only_when_it_changes():
    shown = chat(["inform(type=restaurant)", "inform(type=bar)", "request(phone)"]).stdout
    assert re.findall(r"You now want: (type=\w+)", shown) == ["type=bar"]


def test_the_calendar_begins_a_new_week_on_monday():
    goal = Goal({}, (), Calendar(date(2026, 2, 14), ("2026-02-16 pm",)))
    days = [" ".join(line.split()) for line in goal_card(goal, load_domain("appointment"))][2:5]
    assert days == ["week 1 Saturday 14 February -", "week 1 Sunday 15 February -", "week 2 Monday 16 February pm"]


def test_noise_is_shown():
    assert "Heard:" in chat(["1"], "--error-rate", 0.5).stdout
    assert "Heard:" not in chat(["1"]).stdout


def test_a_corpus_that_cannot_take_the_dialogue_is_refused_before_it(tmp_path):
    chat(["1"], "--domain", "railway", "--corpus", tmp_path / "c.jsonl")
    for path in (tmp_path / "c.jsonl", tmp_path / "c.jsonl" / "inside.jsonl", tmp_path):
        result = chat(["1"], "--corpus", path)
        assert isinstance(result.exception, InputError) and not result.stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("inf", ["inform("]),
        ("thankyou()|b", ["bye()"]),
        ("request(p", ["pricerange", "phone"]),
        ("inform(type=bar, p", ["pricerange="]),
        ("inform(type=", ["restaurant", "bar", "hotel", "dontcare"]),
        ("inform(drinks=SO", ['"soft drinks"']),
        ('inform(near="a,(b",drinks="soft d', ['"soft drinks"']),
        ("bye()", []),
    ],
)
def test_completion(typed, offered):
    completions = ActCompleter(load_domain("towninfo")).get_completions(Document(typed), CompleteEvent())
    assert [completion.text for completion in completions] == offered


def test_demo_shows_sentences():
    assert "Say> Hello, this is the town guide." in CliRunner().invoke(app, ["demo", "--sentences"]).stdout


@pytest.mark.parametrize("replies", [["under 107 pounds", "y"], ["inform(price<107)"]])
def test_bounds_are_shown_in_words_and_in_the_persons_own_figures(replies, tmp_path):
    rows = [{"name": f"Inn {price}", "price": f"£{price}", "phone": str(price)} for price in (65, 80, 101, 130, 175)]
    slots = {"price": {"constraint": True, "bound": "at_most", "step": 50}, "phone": {"requestable": True}}
    fields = {"version": 2, "entities": rows, "slots": slots, "goals": {"constraints": 1, "requests": 1}}
    (file := tmp_path / "inns.yaml").write_text(json.dumps(fields))
    shown = chat([*replies, "?", "bye()"], "--domain", file).stdout
    assert re.search(r"You want:  price at most £\d+0\n", shown)
    assert ("change your goal: price less than £107 in place of at most £" in shown) == ("y" in replies)
    assert "You want:  price less than £107\n" in shown and "<=101" not in shown and "most £101" not in shown
