"""`serve`, through OpenEnv's own client and validator. It needs the `serve` extra, so only .ci/run runs it."""

import asyncio
import json
import socket
import struct
import subprocess
import sys
import time
from contextlib import ExitStack

import httpx
import pytest
from openenv.cli._validation import validate_running_environment
from openenv.core import GenericEnvClient
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import dialogue_gym as dg
from dialogue_gym.datasets.messages import retold
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts

ID, SESSIONS = "TownInfo-Agenda-v2", 64
COMMAND = [sys.executable, "-c", "from dialogue_gym.cli.main import main; main()", "serve", ID]


@pytest.fixture(scope="module")
def url():
    command = [*COMMAND, "--port", "0", "--sessions", str(SESSIONS)]
    with pytest.MonkeyPatch.context() as patch, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        patch.setenv("no_proxy", "127.0.0.1")
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            httpx.get(f"{address}/health", timeout=60)
            yield address
            assert server.poll() is None
        finally:
            server.terminate()


def opened(url, **options):
    return connect(url.replace("http", "ws") + "/ws", proxy=None, **options)


def ask(connection, kind, **data):
    connection.send(json.dumps({"type": kind} | ({"data": data} if kind != "state" else {})))
    return json.loads(connection.recv(30))["data"]


def all_places_are_free(url):
    """A place is given up a moment after its client has gone."""
    for _ in range(20):
        with ExitStack() as stack:
            try:
                if all("observation" in ask(stack.enter_context(opened(url)), "reset") for _ in range(SESSIONS)):
                    return json.loads(stack.enter_context(opened(url)).recv(30))["data"]["code"] == "CAPACITY_REACHED"
            except ConnectionClosed:
                pass
        time.sleep(0.2)
    return False


def test_sessions_at_once_each_get_their_own_dialogue(url):
    local, scripts = dg.ToolDialogue(ID), []
    for number, transcript in enumerate(transcripts(*load_policy("handcrafted", ID), SESSIONS, 0)):
        heard, messages = local.start(0, number), retold(local, transcript)
        calls = [each["tool_calls"][0]["function"] for each in messages if "tool_calls" in each]
        results = [each["content"] for each in messages if each["role"] == "tool"]
        scripts.append((heard, calls, results, local.reward, transcript.outcome.score))

    async def play(number, together, heard, calls, results, reward, score):
        async with GenericEnvClient(base_url=url) as client:
            result = await client.reset(seed=0, evaluation_dialogue=number)
            assert result.observation["text"] == heard and "search(" in result.observation["instructions"]
            await together.wait()
            total = result.reward
            for call, expected in zip(calls, results, strict=True):
                result = await client.step({"reply": call})
                assert result.observation == {"text": expected, "metadata": {}}
                total += result.reward
            assert result.done and total == pytest.approx(reward)
            assert (await client.state())["outcome"]["score"] == pytest.approx(score)

    async def play_all():
        together = asyncio.Barrier(SESSIONS)
        await asyncio.gather(*(play(number, together, *script) for number, script in enumerate(scripts)))

    asyncio.run(play_all())
    assert all_places_are_free(url)


def test_the_validator_accepts_it_and_plain_text_will_do(url):
    assert validate_running_environment(url, 30)["passed"]
    assert httpx.get(f"{url}/schema").json()["action"]["required"] == ["reply"]


def test_steps_earn_nothing_for_nonsense_and_more_for_a_near_miss(url):
    with opened(url) as client:
        assert ask(client, "reset", seed=1)["reward"] == -100
        assert ask(client, "step", reply="Hello!")["reward"] == 0
        assert ask(client, "step", reply='I should ask.\nrequest(slot="area")')["reward"] == 3
        state = ask(client, "state")
        assert (state["step_count"], state["malformed"], state["outcome"]) == (2, 1, None)
        assert state["tools"] == dg.ToolDialogue(ID).tools


def test_mistakes_are_named_and_the_dialogue_goes_on(url):
    with opened(url) as client:
        assert "reset before" in ask(client, "step", reply="repeat()")["message"]
        first = ask(client, "reset", seed=3)
        assert "seed must be" in ask(client, "reset", seed="three")["message"]
        assert "did you mean 'seed'" in ask(client, "reset", sed=3)["message"]
        assert ask(client, "step", reply=5)["code"] == ask(client, "step")["code"] == "VALIDATION_ERROR"
        client.send("{")
        assert json.loads(client.recv(30))["data"]["code"] == "INVALID_JSON"
        assert ask(client, "step", reply="repeat()")["observation"]["text"].startswith("Turn 1 ")
        assert ask(client, "reset", seed=3) == first
    assert "same WebSocket" in httpx.post(f"{url}/step", json={"action": {"reply": "repeat()"}}).text


def test_clients_that_vanish_or_send_nonsense_give_up_their_places(url):
    for nonsense in (b"\xff\x00", "[]", "null", "[" * 50_000, "x" * 100_001):
        with opened(url) as client, pytest.raises(ConnectionClosed):
            client.send(nonsense)
            while True:
                assert json.loads(client.recv(30))["type"] == "error"
    for _ in range(5):
        with opened(url) as client:
            ask(client, "reset")
            client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.socket.shutdown(socket.SHUT_RDWR)
    assert httpx.post(f"{url}/reset", json={"episode_id": "x" * 100_001}).status_code == 413
    assert all_places_are_free(url)


def test_web_pages_are_refused(url):
    with pytest.raises(InvalidStatus, match="403"):
        opened(url, origin="http://shop.example")
    assert httpx.get(f"{url}/state", headers={"host": "shop.example"}).status_code == 403
    assert httpx.get(f"{url}/state", headers={"origin": url}).status_code == 200


def test_a_port_in_use_is_named(url):
    port = url.rpartition(":")[2]
    done = subprocess.run([*COMMAND, "--port", port], capture_output=True, text=True, timeout=120)
    assert done.returncode == 2 and f"cannot listen on port {port}" in done.stderr
