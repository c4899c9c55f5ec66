"""Reading a tool call, as a model gave it or as text. What is wrong is an `InputError`, in words for the agent."""

import ast
import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from dialogue_gym.envs.agents.tools import Parameter, Tool, Values
from dialogue_gym.envs.text.replies import action_in
from dialogue_gym.errors import InputError, whole_number

MAX_CALL_LENGTH = 10_000
_FORM = 'end with one tool call on a line of its own, such as request(slot="area") or reqmore()'


def call_in(reply: str) -> tuple[str, list[Any], dict[str, Any]]:
    """The name, and the arguments by position and by name, of the call that ends a reply. Nothing is evaluated."""
    text = action_in(reply, MAX_CALL_LENGTH)
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's, about odd escapes
            call = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(_FORM) from None
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
        raise InputError(_FORM)
    named = {str(each.arg): _literal(each.value, text) for each in call.keywords}
    return call.func.id, [_literal(each, text) for each in call.args], named


def arguments_for(tool: Tool, placed: Sequence[Any], named: Any) -> dict[str, Any]:
    """Checked against the tool's parameters. `named` may be JSON. A null counts as left out, and a number as text."""
    if isinstance(named, str):
        try:
            named = json.loads(named or "{}", parse_float=str)
        except (ValueError, RecursionError):
            raise InputError("the arguments are not JSON") from None
    parameters = {each.name: each for each in tool.parameters}
    given = dict(zip(parameters, placed, strict=False))
    if not isinstance(named, Mapping) or len(given) < len(placed) or not named.keys() <= parameters.keys() - given:
        raise InputError(f"call it as {tool.usage}")
    given = {name: value for name, value in (given | dict(named)).items() if value is not None}
    if missing := [each.name for each in tool.parameters if each.required and each.name not in given]:
        raise InputError(f"{tool.usage} needs {missing[0]}")
    return {name: _checked(parameters[name], value) for name, value in given.items()}


def _checked(parameter: Parameter, value: Any) -> Any:
    """`Values` become pairs of slot and value, with a pair for each value in a list."""
    name = parameter.name
    if parameter.hint is int:
        is_digits = isinstance(value, str) and value.isdecimal() and len(value) < 10
        return whole_number(name, int(value) if is_digits else value, 0)
    if parameter.hint == list[str]:
        return _texts(name, value)
    if parameter.hint != Values:
        return _text(name, value)
    if not isinstance(value, Mapping):
        raise InputError(f'{name} must be an object, such as {{"slot": "value"}}')
    return [(str(slot), text) for slot, one in value.items() if one is not None for text in _texts(name, one)]


def _texts(name: str, value: Any) -> list[str]:
    return [_text(name, one) for one in (value if isinstance(value, list) else [value])]


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise InputError(f"a value in {name} must be text")
    return str(value)


def _literal(node: ast.expr | None, text: str) -> Any:
    """A bare word or a number is the text that was written, so 25.50 keeps its last digit."""
    match node:
        case ast.Dict(keys, values):
            return {str(_literal(key, text)): _literal(value, text) for key, value in zip(keys, values, strict=True)}
        case ast.List(values):
            return [_literal(value, text) for value in values]
        case ast.Constant(None) | ast.Name("null"):
            return None
        case ast.Constant(str(value)):
            return value
        case ast.Constant() | ast.Name():
            return ast.get_source_segment(text, node)
    raise InputError("put each value in double quotes")
