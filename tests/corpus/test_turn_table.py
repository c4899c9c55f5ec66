import csv
import json

import openpyxl
import pytest

import dialogue_gym as dg
from dialogue_gym.errors import InputError

HEADER = "dialogue_id,turn,speaker,text,act\n"
ROWS = [
    "a,0,system,Good day,hello()\n",
    'a,1,user,"Greek, and cheap","inform(food=greek,price=cheap)"\n',
    'a,2,system,Café Olé is Greek,"inform(name=""Café Olé"",food=greek)"\n',
    "a,3,user,Total,request(phone)\n",
    "a,4,system,Bye,bye()\n",
    "b,0,user,Any fish?,inform(food=fish)\n",
]
CLEAN = HEADER + "".join(ROWS)


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "calls.csv").write_text(text, encoding=encoding)
        notes = []
        return dg.read_turns(tmp_path / "calls.csv", notes=notes)[1], " ".join(notes)

    return run


def test_rows_become_turns(read):
    (first, second), notes = read(CLEAN)
    assert [
        (turn.system_words, str(turn.system), turn.words, turn.user and str(turn.user)) for turn in first.turns
    ] == [
        ("Good day", "hello()", "Greek, and cheap", "inform(food=greek,price=cheap)"),
        ("Café Olé is Greek", 'inform(name="Café Olé",food=greek)', "Total", "request(phone)"),
        ("Bye", "bye()", None, None),
    ]
    assert (first.id, second.id, str(second.turns[0].system), notes) == ("a", "b", "null()", "")


@pytest.mark.parametrize(
    ("text", "encoding", "note"),
    [
        (CLEAN, "utf-16", ""),
        (CLEAN.replace(HEADER, "Conversation ID,Turn No.,Role,Utterance,Dialogue act\n"), "utf-8-sig", ""),
        (CLEAN.replace(",user,", ",Customer:,").replace(",system,", ", AGENT ,"), "utf-8", ""),
        (CLEAN.replace('""Café Olé""', "“Café Olé”"), "cp1252", "Read the file as"),
        ("Calls in May\n\n" + CLEAN, "utf-8", "Calls in May"),
        (HEADER + "".join(ROWS[:5]) + "\n" + HEADER + ROWS[5], "utf-8", "copy of the header, in row 8"),
        (HEADER + "".join(ROWS[4::-1]) + ROWS[5], "utf-8", "in the order of their turn numbers"),
        (HEADER + ROWS[0] + "".join(row[1:] for row in ROWS[1:5]) + ROWS[5], "utf-8", "id above to rows 3-6"),
        (CLEAN.replace("a,4", "a,9"), "utf-8", "missing before row 6"),
        (CLEAN.replace("a,1", "a,0").replace("a,2", "a,1").replace("a,3", "a,1").replace("a,4", "a,2"), "utf-8", ""),
        (HEADER.replace("\n", ",email\n") + "".join(row[:-1] + ",x@y\n" for row in ROWS), "utf-8", "for: 'email'"),
    ],
)
def test_a_table_as_people_keep_one_gives_the_same_dialogues(read, text, encoding, note):
    dialogues, notes = read(text, encoding)
    assert dialogues == read(CLEAN)[0]
    assert note in notes if note else not notes


def test_a_workbook_gives_the_same_without_its_hidden_rows(read, tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader((CLEAN + "c,0,user,A secret,hello()\n").splitlines()):
        book.active.append([int(cell) if cell.isdecimal() else cell for cell in row])
    book.active.row_dimensions[8].hidden = True
    book.save(tmp_path / "calls.xlsx")
    notes = []
    assert dg.read_turns(tmp_path / "calls.xlsx", notes=notes)[1] == read(CLEAN)[0]
    assert notes == ["Skipped row 8 as hidden or filtered out."]


def test_one_speakers_rows_are_joined_and_an_empty_act_is_reported(read):
    rows = "a,0,system,Hi.,hello()\na,1,system,Where?,request(area)\na,2,user,Er,\n"
    (call,), notes = read(HEADER + rows)
    (turn,) = call.turns
    assert (str(turn.system), turn.system_words, str(turn.user)) == ("hello()|request(area)", "Hi. Where?", "null()")
    assert "empty act in row 4" in notes and "Joined row 3" in notes


def test_numbers_and_speakers_as_a_spreadsheet_or_a_wide_keyboard_writes_them(read):
    (call,), _ = read("dialogue_id,turn,speaker,act,rating\na,\uff11,\uff55\uff53\uff45\uff52,hello(),4.5E+00\n")
    assert (str(call.turns[0].user), call.notes) == ("hello()", {"rating": 4.5})


def test_slots_of_several_domains_are_not_silently_read_as_those_of_one(read):
    rows = "dialogue_id,speaker,act\na,user,inform(hotel-area=north)\na,system,request({})\n"
    assert "several domains (hotel, taxi)" in read(rows.format("taxi-time"))[1]
    assert not read(rows.format("time"))[1]


def test_a_dialogue_has_one_rating_and_one_verdict(read):
    table = 'call,who,act,rating,success\n1,s,hello(),,no\n1,u,bye(),"4,5",no\n'
    (call,), _ = read(table)
    assert (call.notes, call.outcome.success) == ({"rating": 4.5}, False)
    with pytest.raises(InputError, match="row 3: its success differs from that in row 2"):
        read(table.replace(",,no", ",,yes"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("request(phone)", "request(phone", "row 5: malformed act"),
        ("request(phone)", "reqest(phone)", "row 5: unknown act type 'reqest'; did you mean 'request'"),
        ("a,3,user", "a,3,Ann", "row 5: unknown speaker 'Ann'"),
        ("a,3,user", "a,3,", "row 5: it has no speaker"),
        ("a,3,", "a,x,", "row 5: its turn is 'x'"),
        ("a,3,", "a,1,", "row 5: turn 1 of 'a' is also in row 3"),
        ("b,0,", "a,0,", "row 7: turn 0 of 'a' is also in row 2"),
        ("a,0,", ",0,", "row 2: it has no dialogue id"),
        ('"inform(food=greek,price=cheap)"', "inform(food=greek,price=cheap)", "row 3"),
        (",act\n", ",intent\n", "no column act among .*'intent'"),
        ("dialogue_id,turn", "call,session", "'call' and 'session' could each be"),
    ],
)
def test_an_error_names_the_row(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN.replace(old, new))


def test_simulated_calls_come_back_from_a_table_and_serve_every_command(tmp_path, run_main):
    simulated, table, out, user = (tmp_path / name for name in ("s.jsonl", "t.csv", "t.jsonl", "user.json"))
    assert not run_main("simulate", "--policy", "handcrafted", "--dialogues", 40, "--out", simulated)[0]
    calls = list(dg.Corpus(simulated))
    with table.open("w", newline="") as file:
        rows = [
            (call.id, side, act)
            for call in calls
            for turn in call.turns
            for side, act in (("system", turn.system), ("user", turn.user))
            if act is not None
        ]
        csv.writer(file).writerows([("dialogue_id", "speaker", "act"), *rows])
    for domain in ((), ("--domain", "towninfo")):
        assert not run_main("corpus", "import", "csv", table, "--out", out, "--overwrite", *domain)[0]
        assert json.loads(run_main("corpus", "stats", out, "--json")[1])["user_turns"] == sum(
            call.user_turns for call in calls
        )
        assert not run_main("fit", "agenda", out, "--out", user, "--overwrite")[0]
        assert not run_main("realism", out, "--user", user)[0]
    scores = [json.loads(run_main("corpus", "score", file, "--json")[1])["success"] for file in (simulated, out)]
    assert scores[0] == scores[1] > 0.5


@pytest.mark.parametrize(
    "arguments",
    [
        ("corpus", "stats", "FILE"),
        ("fit", "agenda", "FILE", "--out", "OUT"),
        ("corpus", "import", "dstc2", "FILE", "--out", "OUT"),
        ("domain", "init", "FILE", "--out", "OUT"),
        ("domain", "check", "FILE"),
    ],
)
def test_another_command_names_the_importer(tmp_path, run_main, arguments):
    paths = {"FILE": tmp_path / "calls.csv", "OUT": tmp_path / "out.yaml"}
    paths["FILE"].write_text(CLEAN, encoding="utf-16")
    status, _, error = run_main(*(paths.get(argument, argument) for argument in arguments))
    assert status == 2 and "corpus import csv" in error


def test_a_table_of_talks_is_no_table_of_turns(tmp_path):
    (tmp_path / "talks.csv").write_text("name,session,speaker,text\nOn bees,am,Ash,user\nOn ants,pm,Elm,system\n")
    assert dg.draft_domain(tmp_path / "talks.csv").domain.slots[0].values == ("On bees", "On ants")
