"""What an exported file says of its policy, in the ONNX model's metadata."""

from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, JsonValue
from pydantic_core import from_json

from dialogue_gym.domains.sets.storing import any_from_data, any_to_data
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import FIRST_ID, preset
from dialogue_gym.envs.configuration.sources import File, domains_of
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError
from dialogue_gym.fitted import Strict
from dialogue_gym.policies.learning.runs.folder import absent, own_code_of
from dialogue_gym.reading.validation import refuse_newer, validate

FORMAT_VERSION = 3  # 3 added the options of the -v2 ids
FIRST_WITH_CHECKSUM = 2
METADATA_KEY = "dialogue_gym"
# The graph's inputs and outputs, each with a row for every dialogue. Memory goes in as zeros, and comes out as NEXT.
OBSERVATION, MASK, MEMORY, ACTION, NEXT = "observation", "mask", "memory.", "action", "next_"


class PolicyRecord(Strict):
    """All that it takes, besides the network, to hold a dialogue."""

    format: Literal["dialogue-gym policy"] = "dialogue-gym policy"
    version: int = Field(default=FORMAT_VERSION, ge=1)
    domain: dict[str, JsonValue]
    options: dict[str, JsonValue]  # all but the domain and own code, with the content of each fitted file
    own_code: dict[Literal["user", "error_model", "reward"], str] = Field(default_factory=dict)  # only their names
    observation_names: list[str]
    action_names: list[str]

    @classmethod
    def of(cls, options: Options, own_code: dict[str, str]) -> Self:
        """`own_code` has the names that a run gave to code for which `options` have only a stand-in."""
        plain, system = replace(options, domain="towninfo", render_mode=None).to_data(), system_side(options)
        return cls(
            domain=any_to_data(domains_of(options.domain)),
            options={name: value for name, value in plain.items() if name != "domain" and not callable(value)},
            own_code={name: own_code.get(name, code) for name, code in own_code_of(options).items()},  # type: ignore[misc]
            observation_names=list(system.observation.names),
            action_names=list(system.actions.names),
        )

    @classmethod
    def parse(cls, text: str, source: str) -> Self:
        """Of this or any earlier version. `source` names the file in errors."""
        try:
            data = from_json(text)
        except ValueError as error:
            raise InputError(f"{source}: damaged, as its metadata is not valid JSON: {error}") from None
        refuse_newer(data, FORMAT_VERSION, source)
        return validate(cls, data, source)

    def trained_options(self, source: str) -> dict[str, Any]:
        """They name no file, so nothing else is ever read."""
        options = preset(FIRST_ID) | self.options | {"domain": any_from_data(self.domain, source)}
        for name in self.own_code.keys() & {"user", "error_model"}:
            options[name] = absent(f"{source} was trained with {self.own_code[name]}; give that or another {name}")
        try:
            checked = Options.of(**options)
        except (InputError, TypeError) as error:
            raise InputError(f"{source}: {error}") from None
        if named := next((name for name, value in vars(checked).items() if _names_a_file(value)), None):
            raise InputError(f"{source}: its option {named} names another file, but an exported policy stands alone")
        return vars(checked) | {"render_mode": None}


def named_inputs(observations: Any) -> dict[str, Any]:
    """By the graph's names. The `acts` observation has several parts, as in `observation.score`."""
    if isinstance(observations, dict):
        return {f"{OBSERVATION}.{name}": part for name, part in observations.items()}
    return {OBSERVATION: observations}


def _names_a_file(value: Any) -> bool:
    return any(map(_names_a_file, value)) if isinstance(value, dict | list | tuple) else isinstance(value, File)
