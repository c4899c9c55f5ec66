"""`serve`: an OpenEnv server."""

from typing import Annotated, Any

import typer

from dialogue_gym.cli.options import EnvId, with_env_options
from dialogue_gym.cli.output import describe
from dialogue_gym.errors import needs_extra


@with_env_options
def serve(
    env_id: EnvId = None,
    host: Annotated[str, typer.Option(help="The address to listen on. There is no password.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="With 0, any free one.")] = 8000,
    sessions: Annotated[int, typer.Option(help="How many clients may be connected at once.")] = 128,
    *,
    options: dict[str, Any],
) -> None:
    """Serve dialogues to language-model agents, by OpenEnv's protocol."""
    from dialogue_gym.envs.agents.dialogue import agent_options

    chosen = agent_options(env_id, options)
    with needs_extra("serve"):
        from dialogue_gym.envs.agents import openenv

    openenv.serve(chosen, host, port, sessions, lambda url: print(f"Serving {describe(chosen)} at {url}", flush=True))
