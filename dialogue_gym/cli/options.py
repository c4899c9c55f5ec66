"""The arguments and flags that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from dialogue_gym.errors import InputError
from dialogue_gym.files import note_input, refuse_existing, user_path

EnvId = Annotated[
    str | None, typer.Argument(metavar="[ID]", help="An id from `list`. The default is TownInfo-Crowd-v2.")
]
PolicyName = Annotated[str, typer.Option("--policy", help="A name from `list`, a run folder or a fitted manager.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same dialogues.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON only.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]

_FLAGS: dict[str, tuple[Any, str, str]] = {
    "domain": (
        list[str] | None,
        "NAME|FILE",
        "towninfo, appointment, railway, a domain file, PyDial's X-rules.json or a corpus. `train` takes several.",
    ),
    "user": (str | None, "NAME|FILE", "A simulator from `list`, a fitted file, or your own as file.py:Class."),
    "error_rate": (
        str | None,
        "RATE",
        "The share of turns misheard, a range such as 0:0.4, or `none` (default) for the error model's own.",
    ),
    "error_model": (
        str | None,
        "NAME|FILE",
        "speech (default), another name from `list`, a fitted file, or file.py:name.",
    ),
    "n_best": (int | None, "N", "The longest n-best list (3)."),
    "observation": (str | None, "NAME", "belief (default), nbest, register, acts, text, or your own as file.py:name."),
    "actions": (str | None, "NAME", "summary (default), full or text."),
    "tracker": (
        str | None,
        "NAME|FILE",
        "The belief tracker: focus, bayes, his, buds, a fitted file, or your own as file.py:name.",
    ),
    "reward": (str | None, "NAME", "forfeit (default), score, or your own as file.py:name."),
    "max_turns": (int | None, "N", "The turn at which a dialogue fails. The default is the domain's."),
    "attention": (str | None, "NAME", "fitted (default): the user overlooks mistakes as people do. Or perfect."),
    "patience": (
        str | None,
        "N|NAME",
        "fitted (default): the user leaves as people do. Or a number of points, or `none` for the domain's.",
    ),
    "scoring": (str | None, "NAME", "caller, as on -v2: the classic score less lapses and unasked facts. Or turns."),
    "open_slots": (bool | None, "", "Whether a goal may leave out any slot that is not required, as on -v2."),
    "interface": (int | None, "N", "2, as on -v2, has the action describe, a wider mask and more features than 1."),
    "scenario": (str | None, "NAME", "S1 or S2: one or two objectives, in a query domain."),
}
_PLOT_FORMATS = (".png", ".svg", ".pdf")
_STAGES = ("error_model", "tracker", "observation", "reward")  # each can be the caller's class or function


def with_env_options(command: Callable[..., None], several_domains: bool = False) -> Callable[..., None]:
    """Replace a command's keyword-only parameter `options` by the environments' flags.

    The command receives a dict of only those that were given, ready for `Options.of` or `load_policy`.
    With `several_domains`, `--domain` may be repeated, and is then a list.
    """

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in _FLAGS}
        domains = flags.pop("domain") or []
        given = {name: value for name, value in flags.items() if value is not None}
        for name, value in (given | {"policy": arguments.get("policy")}).items():
            note_input(value, name.replace("_", " "))
        if len(domains) > 1 and not several_domains:
            raise InputError("only `train` takes several domains; give --domain once")
        for domain in domains:
            note_input(domain, "domain")
        if domains:
            given["domain"] = domains if len(domains) > 1 else domains[0]
        if "user" in given:
            given["user"] = resolve_user(given["user"])
        for name in given.keys() & _STAGES:
            given[name] = resolve_code(given[name], name.replace("_", " "))
        if "error_rate" in given:
            given["error_rate"] = _error_rate(given["error_rate"])
        if "patience" in given:
            given["patience"] = _patience(given["patience"])
        command(**arguments, options=given)

    parameters = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "options"]
    for name, (kind, metavar, text) in _FLAGS.items():
        flag = typer.Option(metavar=metavar, help=text, rich_help_panel="Environment", show_default=False)
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, flag])
        )
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def resolve_user(text: str) -> Any:
    """The simulator class that `text` names, or the text itself where it is a name or a file."""
    found = resolve_code(text, "simulator")
    if not isinstance(found, str | type):
        raise InputError(f"the simulator {text} must be a class, not a {type(found).__name__}")
    return found


def resolve_code(text: str, role: str) -> Any:
    """Import `module:name` or `path/to/file.py:name`. Any other text is a name or a file, and stays as it is."""
    if (bare := text.removesuffix(":")).endswith(".py"):
        raise InputError(f"{text}: name the {'class' if role == 'simulator' else 'function'}, as in {bare}:NAME")
    place, _, name = text.rpartition(":")
    if not place or not name.isidentifier() or Path(text).exists():
        return text
    file = user_path(place)
    folder, module = (file.parent, file.stem) if file.suffix == ".py" else (Path(), place)
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    before = sys.modules.keys() - {module}
    try:
        found = resolve_name(f"{module}:{name}")
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot import the {role} {text}: {error}") from None
    for imported in sys.modules.keys() - before:
        note_input(getattr(sys.modules[imported], "__file__", None), f"{role}'s code")
    if not callable(found):
        raise InputError(f"the {role} {text} must be a class or a function, not a {type(found).__name__}")
    return found


def check_plot(plot: Path | None, overwrite: bool, *corpora: Path | None) -> None:
    """Before the work on these corpora, so that a name that will not do is reported at once."""
    if plot is None:
        return
    if plot.suffix.lower() not in _PLOT_FORMATS or plot.is_dir():
        raise InputError(f"--plot {plot} must name a file that ends in {', '.join(_PLOT_FORMATS)}")
    for corpus in corpora:
        note_input(corpus, "corpus")
    refuse_existing(plot, overwrite)


def parse_pairs(texts: list[str] | None, advice: str) -> dict[str, str]:
    """Read arguments of the form NAME=VALUE, in which no name may stand twice."""
    pairs = {name: value for name, sign, value in (text.partition("=") for text in texts or ()) if sign}
    if len(pairs) < len(texts or ()):
        raise InputError(advice)
    return pairs


def _patience(text: str) -> int | str | None:
    if text.lower() in ("fitted", "none"):
        return "fitted" if text.lower() == "fitted" else None
    try:
        return int(text)
    except ValueError:
        raise InputError(f"--patience takes a number of points, `fitted` or `none`, not {text!r}") from None


def _error_rate(text: str) -> float | tuple[float, float] | None:
    if text.lower() == "none":
        return None
    try:
        low, sign, high = text.partition(":")
        return (float(low), float(high)) if sign else float(text)
    except ValueError:
        raise InputError(
            f"--error-rate takes a share such as 0.15, a range such as 0:0.4, or `none`, not {text!r}"
        ) from None
