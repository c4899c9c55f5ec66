"""Playing an evaluation's dialogues with a model behind an OpenAI-compatible endpoint."""

import asyncio
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from dialogue_gym.envs.agents.dialogue import ToolDialogue
from dialogue_gym.envs.agents.trl import opening
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError, needs_extra

RETRIES = 4
_SHORTEST_SECRET = 8  # a shorter key is a placeholder, which may well occur in any text
_OUTCOME = ("success", "score", "classic_score", "turns", "reason", "lapses")
Trial = tuple[int, int]  # the dialogue's number, and which try at it this is


class RequestFailed(InputError):
    """The endpoint gave no reply, which says nothing about the model."""


@dataclass(frozen=True)
class Endpoint:
    """Without `tool_calls`, the model is told of the tools in words and writes its calls as text."""

    model: str
    base_url: str
    tool_calls: bool = True


# What we read of a reply. The client itself checks nothing.
class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class _Call(BaseModel):
    id: str | None = None
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def play_trials(
    endpoint: Endpoint,
    options: Options,
    seed: int,
    trials: list[Trial],
    at_once: int,
    keep: Callable[[dict[str, Any]], None],
) -> None:
    """Give `keep` the figures of each as it ends. After a failed request, those under way are played to their end."""
    with needs_extra("openai"):
        import openai

    key = os.environ.get("OPENAI_API_KEY", "").strip() or "none"
    if not (key.isascii() and key.isprintable()):
        raise InputError("OPENAI_API_KEY holds a character that no key has")
    failures: list[Exception] = []

    async def work(client: Any, waiting: Iterator[Trial]) -> None:
        dialogue = ToolDialogue(**vars(options))
        try:
            while not failures and (trial := next(waiting, None)):
                heard = dialogue.start(seed, trial[0])
                keep({"dialogue": trial[0], "trial": trial[1]} | await _play(client, endpoint, dialogue, heard))
        except (openai.OpenAIError, RequestFailed) as error:
            failures.append(error)

    async def run() -> None:
        waiting = iter(trials)
        async with openai.AsyncOpenAI(base_url=endpoint.base_url, api_key=key, max_retries=RETRIES) as client:
            await asyncio.gather(*(work(client, waiting) for _ in trials[:at_once]))

    asyncio.run(run())
    if failures:
        cause = str(failures[0]).replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else str(failures[0])
        raise RequestFailed(f"a request failed: {cause[:500].rstrip('.')}")


async def _play(client: Any, endpoint: Endpoint, dialogue: ToolDialogue, heard: str) -> dict[str, Any]:
    messages = opening(dialogue.instructions if endpoint.tool_calls else dialogue.text_instructions, heard)
    tools = {"tools": dialogue.tools} if endpoint.tool_calls else {}
    usages = []
    while not dialogue.done:
        response = await client.chat.completions.with_raw_response.create(
            model=endpoint.model, messages=messages, **tools
        )
        completion = _completion(response.content)
        usages.append(completion.usage or _Usage())
        messages += _exchange(dialogue, completion.choices[0].message, len(messages))
    figures = {name: getattr(dialogue.outcome, name) for name in _OUTCOME}
    for name in _Usage.model_fields:
        counts = [getattr(usage, name) for usage in usages]
        figures[name] = None if None in counts else sum(counts)
    return figures | {"calls": dialogue.calls, "malformed": dialogue.malformed}


def _completion(body: bytes) -> _Completion:
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        raise RequestFailed("the server's answer is not a chat completion") from None
    if (reason := completion.choices[0].finish_reason) in ("error", "abort", "content_filter"):
        raise RequestFailed(f"the server broke off its answer ({reason})")
    return completion


def _exchange(dialogue: ToolDialogue, message: _Message, place: int) -> list[dict[str, Any]]:
    """The model's reply as it goes back into the history, and what answers it."""
    said: dict[str, Any] = {"role": "assistant", "content": message.content or ""}
    if not message.tool_calls:
        return [said, {"role": "user", "content": dialogue.reply(said["content"])}]
    calls, results = [], []
    for number, call in enumerate(message.tool_calls):
        name, arguments, label = call.function.name, call.function.arguments or "", call.id or f"call{place}x{number}"
        calls.append({"id": label, "type": "function", "function": {"name": name, "arguments": _as_json(arguments)}})
        results.append({"role": "tool", "tool_call_id": label, "content": dialogue.call(name, arguments)})
    return [said | {"tool_calls": calls}, *results]


def _as_json(arguments: str | dict[str, Any]) -> str:
    """Servers refuse a history whose arguments are no JSON object, and the model's mistake would then go unscored."""
    try:
        parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        parsed = None
    return json.dumps(parsed if isinstance(parsed, dict) else {})
