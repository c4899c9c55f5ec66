"""`evaluate --policy openai:MODEL`."""

import json
from dataclasses import asdict, replace
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

import typer

from dialogue_gym.cli.output import conditions, describe, print_lapses, print_scores, progress_bar
from dialogue_gym.errors import InputError

PREFIX = "openai:"
_PANEL = "For --policy openai:MODEL"
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="The endpoint. OPENAI_API_KEY holds any key.", rich_help_panel=_PANEL)
]
Trials = Annotated[int | None, typer.Option(help="How often to play each dialogue (1).", rich_help_panel=_PANEL)]
Parallel = Annotated[int | None, typer.Option(help="How many dialogues to play at once (8).", rich_help_panel=_PANEL)]
TextCalls = Annotated[
    bool, typer.Option("--text-calls", help="For a model without tool calls.", rich_help_panel=_PANEL)
]


class Flags(NamedTuple):
    base_url: str | None = None
    trials: int | None = None
    parallel: int | None = None
    text_calls: bool = False


def evaluate_endpoint(
    env_id: str | None,
    policy: str,
    dialogues: int | None,
    seed: int,
    as_json: bool,
    flags: Flags,
    options: dict[str, Any],
) -> None:
    """Score the model, and the handcrafted policy on the same goals."""
    from dialogue_gym.envs.agents.dialogue import agent_options
    from dialogue_gym.evaluation.endpoint import Endpoint
    from dialogue_gym.evaluation.language_models import evaluate_model
    from dialogue_gym.evaluation.scores import evaluate

    if not policy.startswith(PREFIX) or policy == PREFIX:
        raise InputError(f"--base-url, --trials, --parallel and --text-calls need --policy {PREFIX}MODEL")
    base_url, trials, parallel, text_calls = flags
    dialogues = 100 if dialogues is None else dialogues
    endpoint = Endpoint(policy.removeprefix(PREFIX), _checked(base_url), not text_calls)
    chosen, count = agent_options(env_id, options), 1 if trials is None else trials
    baseline = evaluate("handcrafted", None, dialogues, seed, **vars(replace(chosen, observation="belief")))
    with progress_bar() as show:

        def advance(finished: int, earlier: int) -> None:
            show("evaluating", finished / (dialogues * count), f"resumed after {earlier:,} trials" * bool(earlier))

        result = evaluate_model(endpoint, chosen, dialogues, count, seed, 8 if parallel is None else parallel, advance)
    if as_json:
        figures = asdict(result) | {"handcrafted": baseline.to_dict()}
        print(json.dumps({"policy": policy, **conditions(chosen), "seed": seed, **figures}))
        return
    print(f"{dialogues:,} dialogues{f', {count} trials of each' * (count > 1)}: {describe(chosen)}")
    print_scores({policy: result, "handcrafted": baseline})
    print_lapses(result.lapses)
    print(f"Malformed actions: {result.malformed_rate:.1%}")
    print(", ".join(f"pass^{k} {share:.1%}" for k, share in result.pass_by_k.items()))
    if result.prompt_tokens is not None and result.completion_tokens is not None:
        print(f"Tokens: {result.prompt_tokens:,} read, {result.completion_tokens:,} written")
    if result.failures:
        print("Failures: " + ", ".join(f"{reason} ({number:,})" for reason, number in result.failures.items()))


def _checked(base_url: str | None) -> str:
    try:
        parts = urlsplit(base_url or "")
        if base_url and base_url.isprintable() and parts.scheme in ("http", "https") and parts.hostname:
            _ = parts.port  # raises for one that is no number
            return base_url
    except ValueError:
        pass
    raise InputError("give the endpoint as --base-url, such as http://localhost:8000/v1")
