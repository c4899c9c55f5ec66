"""What TRL's `GRPOTrainer` takes: an `environment_factory`, and a dataset. TRL itself is not imported."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from dialogue_gym.envs.agents.dialogue import ToolDialogue, agent_options
from dialogue_gym.envs.agents.tools import Tool, tools_of
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import whole_number

_SEEDS_APART = 2**32


class _Environment:
    """TRL takes every other public method of the class for a tool."""

    def __init__(self, dialogue: ToolDialogue) -> None:
        self.dialogue = dialogue

    def reset(self, seed: int | None = None, evaluation_dialogue: int | None = None, **columns: Any) -> str:
        """TRL passes a row of the dataset, and appends the result to the last message of its prompt."""
        return self.dialogue.start(seed, evaluation_dialogue)

    def get_reward(self) -> float:
        return self.dialogue.reward


def tool_environment(env_id: str | None = None, **options: Any) -> Callable[[], Any]:
    """An `environment_factory` for TRL's `GRPOTrainer`, to be used with `tool_dataset`.

    What it makes has `reset(seed=...)`, a method for each tool, `get_reward()`, and its `ToolDialogue` as `dialogue`.
    """
    return partial(_environment, agent_options(env_id, options))


def tool_dataset(
    env_id: str | None = None, dialogues: int = 1000, seed: int = 0, **options: Any
) -> list[dict[str, Any]]:
    """Rows for `datasets.Dataset.from_list`, each with a `prompt` and a `seed`. `evaluate` never meets these dialogues.

    Give it the same id and options as `tool_environment`. Datasets with different seeds share no row.
    """
    first = whole_number("seed", seed, 0, 2**31 - 1) * _SEEDS_APART
    seeds = range(first, first + whole_number("dialogues", dialogues, 1, _SEEDS_APART))
    instructions = ToolDialogue(env_id, **options).instructions
    return [{"prompt": opening(instructions, ""), "seed": each} for each in seeds]


def opening(instructions: str, heard: str) -> list[dict[str, Any]]:
    """The first two messages of a dialogue."""
    return [{"role": "system", "content": instructions}, {"role": "user", "content": heard}]


def _environment(options: Options) -> _Environment:
    return _class_with(tools_of(options.load_domains()))(ToolDialogue(**vars(options)))


@cache
def _class_with(tools: tuple[Tool, ...]) -> type[_Environment]:
    """Remembered, as TRL scores only the environments whose class is that of the first."""
    return type("DialogueTools", (_Environment,), {tool.name: _method(tool) for tool in tools})


def _method(tool: Tool) -> Callable[..., str]:
    """It shows the tool's signature but takes any arguments, so that wrong ones are a lapse and not an exception."""

    def method(self: _Environment, /, *placed: Any, **named: Any) -> str:
        return self.dialogue.call(tool.name, named, placed)

    kind, empty = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
    shown = [
        inspect.Parameter(each.name, kind, default=empty if each.required else None, annotation=each.hint)
        for each in tool.parameters
    ]
    described = "".join(f"\n    {each.name}: {each.description}" for each in tool.parameters)
    method.__name__ = method.__qualname__ = tool.name
    method.__doc__ = tool.description + (f"\n\nArgs:{described}" if described else "")
    method.__annotations__ = {each.name: each.hint for each in tool.parameters}
    vars(method)["__signature__"] = inspect.Signature([inspect.Parameter("self", kind), *shown])
    return method
