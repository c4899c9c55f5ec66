"""An agent's dialogues behind OpenEnv's protocol. Importing this needs the `serve` extra."""

import socket
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from ipaddress import ip_address
from typing import Any

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from openenv.core.env_server.types import ConcurrencyConfig, EnvironmentMetadata
from pydantic import BaseModel, ConfigDict, Field
from starlette.datastructures import URL, Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from dialogue_gym.envs.agents.dialogue import ToolDialogue
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError, NotRunning, unknown, whole_number

MOST_SESSIONS = 1024
MAX_MESSAGE_BYTES = 100_000
_PING_SECONDS = 20  # between pings, and to answer one
_UNATTENDED_SECONDS = 60  # for a session that was made over HTTP, and so has no connection to lose


class ToolCall(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    arguments: dict[str, Any] | str = ""


class Reply(Action):
    # verifiers takes a model's plain text only for an action with just one required field.
    reply: str | ToolCall = Field(description="Text whose last line is a call of a tool, or such a call as an object.")


class Heard(Observation):
    text: str = Field(description="The result of the call, or what the user was heard to say.")


class Opening(Heard):
    instructions: str = Field(description="The task, the slots and the tools, in words.")


class Progress(State):
    instructions: str = Field(description="The system message for a model that is given `tools`.")
    tools: list[dict[str, Any]] = Field(description="JSON schemas.")
    malformed: int
    outcome: dict[str, Any] | None = Field(description="Success, score, turns and lapses, once the dialogue has ended.")


class Session(Environment):
    """Each reward is the change in `ToolDialogue.reward`, so stopping gains nothing, even before the first step."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, options: Options) -> None:
        super().__init__()
        self._dialogue = ToolDialogue(**vars(options))
        self._is_started = False
        self._episode_id: str | None = None

    def reset(self, seed: int | None = None, episode_id: str | None = None, **others: Any) -> Opening:
        number = others.pop("evaluation_dialogue", None)
        if others:
            raise unknown("argument", next(iter(others))[:40], ["seed", "episode_id", "evaluation_dialogue"])
        if not isinstance(episode_id, str | None):
            raise InputError("episode_id must be text")
        text = self._dialogue.start(seed, number)
        self._is_started, self._episode_id = True, episode_id
        return Opening(text=text, instructions=self._dialogue.text_instructions, reward=self._dialogue.reward)

    def step(self, action: Reply, timeout_s: float | None = None, **others: Any) -> Heard:
        if not self._is_started:
            raise NotRunning("reset before the first step, on the same WebSocket: plain HTTP keeps no dialogue")
        dialogue, reply, before = self._dialogue, action.reply, self._dialogue.reward
        text = dialogue.reply(reply) if isinstance(reply, str) else dialogue.call(reply.name, reply.arguments)
        return Heard(text=text, reward=dialogue.reward - before, done=dialogue.done)

    # A turn is quicker than handing it to a thread, which OpenEnv does unless these two are overridden.
    async def reset_async(self, seed: int | None = None, episode_id: str | None = None, **others: Any) -> Opening:
        return self.reset(seed, episode_id, **others)

    async def step_async(self, action: Reply, timeout_s: float | None = None, **others: Any) -> Heard:
        return self.step(action)

    @property
    def state(self) -> Progress:
        dialogue = self._dialogue
        return Progress(
            episode_id=self._episode_id,
            step_count=dialogue.calls,
            instructions=dialogue.instructions,
            tools=dialogue.tools,
            malformed=dialogue.malformed,
            outcome=asdict(outcome) if (outcome := dialogue.outcome) else None,
        )

    def get_metadata(self) -> EnvironmentMetadata:
        description = "Serve a simulated caller by calling tools. The dialogue is scored exactly."
        return EnvironmentMetadata(name="dialogue_gym", description=description, version=version("dialogue-gym"))


def serve(options: Options, host: str, port: int, sessions: int, on_ready: Callable[[str], None]) -> None:
    """Run until interrupted. `on_ready` is given the address once it takes connections."""
    limits = ConcurrencyConfig(
        max_concurrent_envs=whole_number("sessions", sessions, 1, MOST_SESSIONS), session_timeout=_UNATTENDED_SECONDS
    )
    Session(options).reset()  # any fault in the options, and the compile, come before the first client
    app = create_fastapi_app(
        partial(Session, options),
        Reply,
        Heard,
        concurrency_config=limits,
        env_name="dialogue_gym",
        state_cls=Progress,
        reset_observation_cls=Opening,
        mode="simulation",
    )
    app.add_exception_handler(InputError, lambda request, error: PlainTextResponse(str(error), 400))
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_MESSAGE_BYTES)
    with _listening(host, whole_number("port", port, 0, 65535)) as listener:
        address, port = listener.getsockname()[:2]
        config = uvicorn.Config(
            _without_web_pages(app, ip_address(address).is_loopback),
            log_level="warning",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_ping_interval=_PING_SECONDS,
            ws_ping_timeout=_PING_SECONDS,
            timeout_graceful_shutdown=2,
        )
        on_ready(f"http://{f'[{address}]' if ':' in address else address}:{port}")
        uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    if not host:
        raise InputError("give a host, such as 127.0.0.1")  # to a socket, none means every interface
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise InputError(f"cannot listen on port {port} of {host}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _without_web_pages(app: ASGIApp, is_local: bool) -> ASGIApp:
    """A page in the owner's browser can reach loopback too, and could read the whole table through `search`.

    Its requests name its origin, or, if it has pointed its own name at loopback, that name as their host.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            host = headers.get("host", "")
            is_foreign = URL(headers.get("origin", f"//{host}")).netloc != host
            if is_foreign or (is_local and not _is_loopback(URL(f"//{host}").hostname)):
                return await PlainTextResponse("Requests from other sites are refused.", 403)(scope, receive, send)
        await app(scope, receive, send)

    return guarded


def _is_loopback(name: str | None) -> bool:
    try:
        return name == "localhost" or ip_address(name or "").is_loopback
    except ValueError:
        return False
