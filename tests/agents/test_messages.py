"""`simulate --format messages`."""

import json
from pathlib import Path

import pytest
from invented import DOMAINS, FERRIES, TABLES
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.cli.main import app

INNS = str(Path(__file__).parents[1] / "formats/domain-v2-booking.yaml")


@pytest.mark.parametrize("domain", [*DOMAINS, TABLES, INNS, FERRIES, "city"])
@pytest.mark.parametrize("policy, actions", [("handcrafted", "summary"), ("random", "summary"), ("random", "full")])
def test_the_calls_give_the_same_dialogue_again(domain, policy, actions, tmp_path):
    out, count = tmp_path / "chat.jsonl", 15
    flags = ["--domain", domain, "--policy", policy, "--actions", actions, "--dialogues", count, "--out", out]
    result = CliRunner().invoke(app, ["simulate", "--format", "messages", "--seed", "4", *map(str, flags)])
    assert result.exit_code == 0, result.exception
    environment = dg.tool_environment(domain=domain)()
    played = dg.simulate(policy, dialogues=count, seed=4, domain=domain, actions=actions)
    for row, transcript in zip(map(json.loads, out.read_text().splitlines()), played, strict=True):
        system, user, *exchanges, closing = row["messages"]
        assert (system["content"], user["content"]) == (environment.dialogue.instructions, environment.reset(**row))
        assert json.loads(row["tools"]) == environment.dialogue.tools and "tool_calls" not in closing
        shown = set()
        for asked, answered in zip(exchanges[::2], exchanges[1::2], strict=True):
            name, arguments = asked["tool_calls"][0]["function"].values()
            assert getattr(environment, name)(**arguments) == answered["content"]
            if name == "search":
                shown |= {match["name"] for match in json.loads(answered["content"])["matches"]}
            assert "name" not in arguments or arguments["name"] in shown
        again = environment.dialogue.transcript
        assert (again.turns, again.outcome, environment.dialogue.malformed) == (transcript.turns, transcript.outcome, 0)


def test_a_teacher_that_reads_one_match_names_no_other():
    rows, usual = dg.tool_demonstrations(dialogues=40, matches_read=1), dg.tool_demonstrations(dialogues=40)
    assert [row["success"] for row in rows] == [each.outcome.success for each in dg.simulate(dialogues=40)]
    assert sum(len(row["messages"]) for row in rows) > sum(len(row["messages"]) for row in usual)
    for row in rows:
        read = set()
        for message in row["messages"]:
            if message.get("name") == "search":
                read |= {match["name"] for match in json.loads(message["content"])["matches"][:1]}
            for call in message.get("tool_calls", []):
                assert call["function"]["arguments"].get("name") in {None, *read}
    with pytest.raises(dg.InputError, match="matches_read"):
        dg.tool_demonstrations(matches_read=6)
