"""The tools of a domain, as JSON schemas and in words."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args, get_origin

from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.acts import domains_in
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet

SEARCHES_PER_TURN = 3
MATCHES_SHOWN = 5
ASK_DOMAIN = "ask_domain"
Values = dict[str, str]

_SCHEMAS: dict[Any, dict[str, Any]] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    list[str]: {"type": "array", "items": {"type": "string"}},
    Values: {"type": "object", "additionalProperties": {"type": "string"}},
}


class Parameter(NamedTuple):
    """TRL parses descriptions out of docstrings, so no text from a domain may stand in one."""

    name: str
    hint: Any
    description: str
    required: bool = True

    @property
    def schema(self) -> dict[str, Any]:
        is_choice = get_origin(self.hint) is Literal
        kind = {"type": "string", "enum": list(get_args(self.hint))} if is_choice else _SCHEMAS[self.hint]
        return kind | {"description": self.description}


class Tool(NamedTuple):
    name: str
    description: str
    parameters: tuple[Parameter, ...] = ()

    @property
    def schema(self) -> dict[str, Any]:
        """Just what `transformers` makes of the tool's method, so that a model sees one prompt in SFT and in GRPO."""
        taken = {"type": "object", "properties": {each.name: each.schema for each in self.parameters}}
        if required := [each.name for each in self.parameters if each.required]:
            taken["required"] = required
        function = {"name": self.name, "description": self.description, "parameters": taken}
        return {"type": "function", "function": function}

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(each.name for each in self.parameters)})"

    @property
    def in_words(self) -> str:
        notes = (f" {each.name}{' (optional)' * (not each.required)}: {each.description}" for each in self.parameters)
        return f"{self.usage}: {self.description}{''.join(notes)}"


def tools_of(domain: Domain | DomainSet) -> tuple[Tool, ...]:
    """In the order of their names, as TRL lists them. With several domains, a tool is first told which it is about."""
    tools = _plain_tools(domains_in(domain), may_ask_too=isinstance(domain, DomainSet))
    if isinstance(domain, DomainSet):
        which = Parameter(DOMAIN_SLOT, _choice(domain.domains), "The domain that this is about.")
        tools = [tool._replace(parameters=(which, *tool.parameters)) if tool.parameters else tool for tool in tools]
        tools.append(Tool(ASK_DOMAIN, "Ask which domain the user means."))
    return tuple(sorted(tools, key=lambda tool: tool.name))


def _plain_tools(domains: list[Domain], may_ask_too: bool) -> list[Tool]:
    """Those that any of the domains has."""
    slot = Parameter("slot", _choice(s.name for domain in domains for s in domain.slots if s.constraint), "A SLOT.")
    ask = (Parameter("ask", slot.hint, "A SLOT to ask for in the same turn.", False),) * may_ask_too
    heard = Parameter("heard", Values, "A value of another SLOT to repeat in passing, as {SLOT: value}.", False)
    wishes = Parameter("wishes", Values, "All that the user wants, as {SLOT: value}.")
    name = Parameter("name", str, "As search gave it.")
    facts = Parameter("facts", Values, "What to say of it, as {SLOT or DETAIL: value}.", False)
    skip = Parameter("skip", int, "How many matches to pass over.", False)
    other_than = Parameter("other_than", str, "The name of the only match, to say that there is no other.", False)
    choices = Parameter("values", list[str], "A list of two of its values.")
    tools = [
        Tool("search", f"Get up to {MATCHES_SHOWN} matches from the database. It costs no turn.", (wishes, skip)),
        Tool("request", "Ask which value the user wants.", (slot, heard)),
        Tool("confirm", "Ask whether the user wants this value.", (slot, Parameter("value", str, "Its value."), heard)),
        Tool("select", "Let the user choose between two values.", (slot, choices)),
        Tool("offer", "Offer a match, with the facts that show that it fits.", (name, facts, *ask)),
        Tool("answer", "Give the facts that the user has asked for.", (name, facts._replace(required=True), *ask)),
        Tool("no_match", "Say that nothing fits.", (wishes, other_than)),
        Tool("repeat", "Ask the user to say it again."),
        Tool("reqmore", "Ask what else the user wants."),
        Tool("bye", "Hang up. It is safer to let the user do so."),
    ]
    if any(domain.traits.has_details for domain in domains):
        terms = Parameter("facts", Values, "All that the booking needs, as {SLOT: value}.")
        tools.append(Tool("book", "Try the booking that the user has accepted, and say how it went.", (name, terms)))
        tools.append(Tool("cancel", "Cancel the booking that was made.", (name, facts)))
    elif any(domain.traits.books for domain in domains):
        tools.append(Tool("book", "Book the offer, once the user has accepted it.", (name, facts)))
    confirming = [domain for domain in domains if domain.traits.confirms_requests]
    if details := [each.name for domain in confirming for each in domain.slots if each.requestable]:
        detail = Parameter("detail", _choice(details), "A DETAIL.")
        tools.append(Tool("confirm_request", "Ask whether the user wants to know this.", (detail,)))
    return tools


def _choice(names: Iterable[str]) -> Any:
    return Literal[tuple(names)]
