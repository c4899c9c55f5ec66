"""`list`, `demo` and `evaluate`."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialogue_gym.cli import language_models as models
from dialogue_gym.cli.options import EnvId, Json, PolicyName, Seed, with_env_options
from dialogue_gym.cli.output import conditions, describe, print_lapses, print_scores, print_table, progress_bar

if TYPE_CHECKING:
    from dialogue_gym.acts.act import Act
    from dialogue_gym.domains.domain import Domain
    from dialogue_gym.domains.sets.model import DomainSet
    from dialogue_gym.evaluation.scores import Evaluation


def list_names(as_json: Json = False) -> None:
    """Show the environment ids, and the names that the other commands take."""
    from dialogue_gym.channel.model import BUILT_IN_ERROR_MODELS
    from dialogue_gym.domains.loading import BUILT_IN_NAMES
    from dialogue_gym.envs.configuration.registration import PRESETS, SETTINGS, VERSIONS
    from dialogue_gym.policies.learning.settings import ALGORITHMS
    from dialogue_gym.policies.loading import POLICIES
    from dialogue_gym.users.loading import USERS

    names = {
        "domain": BUILT_IN_NAMES,
        "user": USERS,
        "error_model": tuple(BUILT_IN_ERROR_MODELS),
        "policy": POLICIES,
        "algo": ALGORITHMS,
    }
    if as_json:
        print(json.dumps({"ids": list(PRESETS), **names}))
        return
    newest = next(iter(VERSIONS))
    named = {f"DialogueGym/{name}-{newest}": given for name, given in SETTINGS.items()}
    ids = ([env_id, _flags(given) or "any domain and user"] for env_id, given in named.items() if env_id in PRESETS)
    print_table(None, ids, 2)
    print("\nEach id but Crowd has these versions. Their --user is for Dialogue, which names none:")
    print_table(None, ([f"-{version}", _flags(given)] for version, given in VERSIONS.items()), 2)
    print()
    print_table(None, ([_flag(name), ", ".join(values)] for name, values in names.items()), 2)


def _flags(options: dict[str, Any]) -> str:
    return " ".join(_with_value(name, value) for name, value in options.items())


def _with_value(option: str, value: Any) -> str:
    if isinstance(value, bool):
        return _flag(option if value else f"no_{option}")
    return f"{_flag(option)} {'none' if value is None else value}"


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


@with_env_options
def demo(
    env_id: EnvId = None,
    policy: PolicyName = "handcrafted",
    seed: Seed = 0,
    dialogue: Annotated[int, typer.Option(min=0, max=2**62, help="Which dialogue of `evaluate` with this seed.")] = 0,
    labels: Annotated[bool, typer.Option("--labels", help="Add each system act's three-level labels.")] = False,
    sentences: Annotated[bool, typer.Option("--sentences", help="Add each system act's sentence.")] = False,
    *,
    options: dict[str, Any],
) -> None:
    """Show one dialogue: the goal, the acts, what was recognised, and the outcome."""
    from dialogue_gym.acts.transcript import transcript_lines
    from dialogue_gym.policies.loading import load_policy
    from dialogue_gym.policies.playing import transcripts

    loaded, chosen = load_policy(policy, env_id, **options)
    gloss = _gloss(chosen.load_domains(), sentences, labels) if sentences or labels else None
    transcript = next(transcripts(loaded, chosen, 1, seed, dialogue))
    print("\n".join(transcript_lines(transcript, gloss)))


def _gloss(domain: "Domain | DomainSet", sentences: bool, labels: bool) -> "Callable[[Act], str]":
    from dialogue_gym.acts.labels import three_level_labels
    from dialogue_gym.domains.sentences import Voice
    from dialogue_gym.domains.sets.acts import slots_by_name

    requestable, voice = [name for name, slot in slots_by_name(domain).items() if slot.requestable], Voice(domain)
    return lambda act: " ".join([voice(act)] * sentences + [three_level_labels(act, requestable)] * labels)


@with_env_options
def evaluate(
    env_id: EnvId = None,
    policy: PolicyName = "handcrafted",
    dialogues: Annotated[int | None, typer.Option(help="How many to play: 10,000, or 100 for openai:MODEL.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
    base_url: models.BaseUrl = None,
    trials: models.Trials = None,
    parallel: models.Parallel = None,
    text_calls: models.TextCalls = False,
    *,
    options: dict[str, Any],
) -> None:
    """Score a policy on dialogues that training never meets. A run keeps its own options unless others are given."""
    from dialogue_gym.evaluation import scores
    from dialogue_gym.policies.loading import load_policy

    flags = models.Flags(base_url, trials, parallel, text_calls)
    if policy.startswith(models.PREFIX) or flags != models.Flags():
        return models.evaluate_endpoint(env_id, policy, dialogues, seed, as_json, flags, options)
    dialogues = scores.DEFAULT_DIALOGUES if dialogues is None else dialogues
    loaded, chosen = load_policy(policy, env_id, **options)
    with progress_bar() as show:
        played = 0

        def advance(count: int) -> None:
            nonlocal played
            played += count
            show("evaluating", played / dialogues, "")

        result = scores.evaluate(loaded, None, dialogues, seed, progress=advance, **vars(chosen))
    if as_json:
        print(json.dumps({"policy": policy, **conditions(chosen), "seed": seed, **result.to_dict()}))
        return
    print(f"{dialogues:,} dialogues: {describe(chosen)}")
    print_scores({policy: result})
    print_lapses(result.lapses)
    if result.domains:
        print(
            "Success by domain: " + ", ".join(f"{name} {share:.1%}" for name, share in result.success_by_domain.items())
        )
        if result.booking_rate is not None:
            print(f"Bookings made as wanted: {result.booking_rate:.1%}")
    else:
        _print_habits(result)
    if result.failures:
        print("Failures: " + ", ".join(f"{reason} ({count:,})" for reason, count in result.failures.items()))


def _print_habits(result: "Evaluation") -> None:
    print(
        f"Explicit confirmations: {result.confirmation_rate:.1%} of turns. Errors per dialogue: "
        f"{result.errors_corrected:.2f} corrected, {result.errors_uncorrected:.2f} uncorrected."
    )
    print(
        f"Repeats of the turn before: {result.repeat_rate:.1%} of turns, "
        f"in {result.dialogues_with_repeat:.1%} of dialogues."
    )
    print(f"Unasked switches to another offer: {result.switch_rate:.1%} of the turns after a silence or thanks.")
