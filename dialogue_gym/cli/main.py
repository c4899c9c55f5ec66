"""The `dialogue-gym` command. Commands import what they need when they run, so that `--help` is instant."""

import codecs
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import typer

from dialogue_gym.cli import (
    benchmark,
    chat,
    corpus,
    decode,
    domain,
    export,
    fit,
    policies,
    realism,
    refit,
    serve,
    simulate,
    train,
)
from dialogue_gym.cli.papers import bn, commands
from dialogue_gym.errors import InputError
from dialogue_gym.files import protecting_inputs

_UsageError: Any = typer.BadParameter.__base__  # Typer does not export it
_OWN_SIGNS = str.maketrans({"±": "+/-", "…": "..."})

app = typer.Typer(
    help="Train and compare dialogue policies against simulated users.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("list")(policies.list_names)
app.command()(policies.demo)
app.command()(chat.chat)
app.command("decode")(decode.decode_text)
app.command()(train.train)
app.command()(policies.evaluate)
app.command()(export.export)
app.command()(benchmark.benchmark)
app.command()(simulate.simulate)
app.command()(serve.serve)
app.command()(realism.realism)
app.command()(refit.refit)
app.command()(bn.network)
corpus.app.command()(realism.score)
app.add_typer(domain.app, name="domain")
app.add_typer(corpus.app, name="corpus")
app.add_typer(fit.app, name="fit")
app.add_typer(commands.app, name="paper")


def main() -> None:
    """Run a command. A mistake of the caller's, or a fault of the machine's, gives one line and exit status 2."""
    _print_any_text()
    try:
        with protecting_inputs(), _unwinding_on_sigterm():
            status = app(standalone_mode=False)
            sys.stdout.flush()
        sys.exit(status or 0)
    except _UsageError as error:
        if type(error).__name__ == "NoArgsIsHelpError":  # the help has been printed
            sys.exit(2)
        _refuse(error.format_message() + (f" (see `{error.ctx.command_path} --help`)" if error.ctx else ""))
    except MemoryError as error:
        _refuse(f"out of memory; choose smaller settings. {error}")
    except (InputError, OSError) as error:
        can_print = _can_print()
        if isinstance(error, BrokenPipeError):  # as in `dialogue-gym list | head -1`
            sys.exit(1)
        _refuse(str(error) if can_print else f"cannot write the command's output: {error}")


def _can_print() -> bool:
    """If not, what is left is dropped, as Python would try to print it on its way out and fail again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    return True


def _print_any_text() -> None:
    """Where the output is not UTF-8, a character that it lacks is spelt out."""

    def spell(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        lacking = error.object[error.start : error.end].translate(_OWN_SIGNS)
        return lacking.encode("ascii", "backslashreplace").decode(), error.end

    codecs.register_error("dialogue_gym.spell", spell)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="dialogue_gym.spell")


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """By default SIGTERM ends Python on the spot, which would leave unfinished files and workers behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _refuse(message: str) -> NoReturn:
    """The message may quote a user's file, line breaks and terminal codes included."""
    from dialogue_gym.acts.transcript import printable

    print("error:", printable(message), file=sys.stderr)
    sys.exit(2)
