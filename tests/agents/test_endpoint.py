"""`evaluate --policy openai:MODEL`, against a server of the test's own."""

import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.cli.main import app
from dialogue_gym.datasets.messages import retold
from dialogue_gym.evaluation import endpoint
from dialogue_gym.evaluation.language_models import pass_k
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts

pytest.importorskip("openai")
KEY, DIALOGUES = "sk-test-not-a-real-key", 6


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"authorization": self.headers["Authorization"]})
        status, body = self.server.answer(request)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(endpoint, "RETRIES", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests = []
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture(scope="module")
def teacher():
    """Answers as the handcrafted policy does in the evaluation's dialogues, which it tells by what was heard."""
    dialogue, script = dg.ToolDialogue(), {}
    for number, transcript in enumerate(transcripts(*load_policy("handcrafted"), DIALOGUES, 0)):
        heard = (dialogue.start(0, number),)
        for message in retold(dialogue, transcript):
            if message["role"] == "tool":
                heard += (message["content"],)
            elif "tool_calls" in message:
                script[heard] = message["tool_calls"][0]["function"]

    def answer(request):
        name, arguments = script[tuple(message["content"] for message in request["messages"][1::2])].values()
        if "tools" in request:
            return completion(tool_calls=[call(name, json.dumps(arguments))])
        written = ", ".join(f"{key}={json.dumps(value)}" for key, value in arguments.items())
        return completion(content=f"Let me think.\nAction: {name}({written})")

    return answer


def call(name, arguments):
    return {"id": "a", "type": "function", "function": {"name": name, "arguments": arguments}}


def completion(finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}


def run(server, *flags):
    url = f"http://127.0.0.1:{server.server_port}/v1"
    command = ["evaluate", "--policy", "openai:mock", "--base-url", url, "--dialogues", str(DIALOGUES), *flags]
    return CliRunner().invoke(app, command)


def figures(server, *flags):
    result = run(server, "--json", *flags)
    assert result.exit_code == 0, result.exception
    return json.loads(result.stdout)


@pytest.mark.parametrize("flags", [(), ("--text-calls",)])
def test_a_model_that_acts_as_the_handcrafted_policy_gets_its_scores(server, teacher, flags, tmp_path):
    server.answer = teacher
    ours, theirs = figures(server, "--trials", "2", *flags), dg.evaluate("handcrafted", dialogues=DIALOGUES).to_dict()
    for name in ("success", "score", "classic_score", "turns", "lapses"):
        assert ours[name] == pytest.approx(theirs[name]) == ours["handcrafted"][name]
    assert (ours["pass_k"], ours["malformed_rate"]) == (theirs["success"], 0) and theirs["success"]
    assert (ours["prompt_tokens"], ours["completion_tokens"]) == (10 * len(server.requests), 2 * len(server.requests))
    assert server.requests[0]["authorization"] == f"Bearer {KEY}" and not [*tmp_path.iterdir()]


def test_pass_k_needs_every_trial_to_succeed(server, teacher):
    assert [pass_k([4, 2, 0], 4, k) for k in (1, 2, 4)] == pytest.approx([1 / 2, (1 + 1 / 6) / 3, 1 / 3])
    starts = Counter()

    def every_other_time(request):
        starts[heard := json.dumps(request["messages"][1:])] += len(request["messages"]) == 2
        return completion(content="bye()") if starts[heard] == 2 else teacher(request)

    server.answer = every_other_time
    ours = figures(server, "--trials", "2", "--parallel", "1")
    assert ours["pass_by_k"] == {"1": ours["handcrafted"]["success"] / 2, "2": 0} and ours["pass_k"] == 0


def test_several_dialogues_are_played_at_once(server):
    together = threading.Barrier(3, timeout=60)
    server.answer = lambda request: (together.wait(), completion(content="bye()"))[1]
    shown = run(server, "--parallel", "3").stdout
    assert "Failures: no offer (6)" in shown and "handcrafted" in shown and "Tokens: 60 read, 12 written" in shown


@pytest.mark.parametrize(
    "failure",
    [
        (401, {"error": {"message": f"Incorrect key {KEY}"}}),
        (500, b"down"),
        (200, b"<html>"),
        (200, {"choices": []}),
        completion("error", content=""),
    ],
)
def test_a_failed_request_is_not_scored_and_the_same_command_resumes(server, teacher, failure, tmp_path):
    server.answer = teacher
    whole, needed = figures(server), len(server.requests)
    server.requests.clear()
    server.answer = lambda request: failure if len(server.requests) == needed else teacher(request)
    failed = run(server, "--json", "--parallel", "1")
    assert isinstance(failed.exception, dg.InputError) and "5 finished trials" in str(failed.exception)
    [kept] = tmp_path.glob("*/trials.jsonl")
    assert not failed.stdout and KEY not in str(failed.exception) + failed.stderr + kept.read_text()
    kept.write_text(kept.read_text() + '{"dialogue": 5, "tri')
    server.requests.clear()
    server.answer = teacher
    assert figures(server) == whole and not [*tmp_path.iterdir()]
    assert sum(len(request["messages"]) == 2 for request in server.requests) == 1


def test_broken_calls_are_the_models_own_lapses(server):
    server.answer = lambda request: completion(tool_calls=[call("request", "{oops"), call("dance", "{}")])
    ours = figures(server, "--max-turns", "4", "--patience", "100")
    assert (ours["malformed_rate"], ours["success"], ours["lapses"]["silence"]) == (1, 0, ours["turns"])
    history = max(server.requests, key=lambda request: len(request["messages"]))["messages"]
    assert [message["role"] for message in history] == ["system", "user", "assistant", "tool", "tool"]
    assert history[2]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    "flags, cause",
    [("--policy openai:mock", "--base-url"), ("--trials 2", "need --policy openai:MODEL")],
)
def test_a_missing_flag_is_named(flags, cause):
    assert cause in str(CliRunner().invoke(app, f"evaluate {flags}").exception)
