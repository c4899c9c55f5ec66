"""The `dialogue-gym` command. Commands import what they need when they run, so that `--help` is instant."""

import sys
from typing import Any, NoReturn

import typer

from dialogue_gym.cli import benchmark, bn, chat, corpus, domain, fit, paper, policies, realism, refit, simulate, train
from dialogue_gym.errors import InputError

_UsageError: Any = typer.BadParameter.__base__  # Typer does not export it

app = typer.Typer(
    help="Train and compare dialogue policies against simulated users.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("list")(policies.list_names)
app.command()(policies.demo)
app.command()(chat.chat)
app.command()(train.train)
app.command()(policies.evaluate)
app.command()(benchmark.benchmark)
app.command()(simulate.simulate)
app.command()(realism.realism)
app.command()(refit.refit)
app.command()(bn.network)
corpus.app.command()(realism.score)
app.add_typer(domain.app, name="domain")
app.add_typer(corpus.app, name="corpus")
fit.app.command("bn")(bn.fit)
app.add_typer(fit.app, name="fit")
app.add_typer(paper.app, name="paper")


def main() -> None:
    try:
        sys.exit(app(standalone_mode=False) or 0)
    except _UsageError as error:
        if type(error).__name__ == "NoArgsIsHelpError":  # the help has been printed
            sys.exit(2)
        _refuse(error.format_message() + (f" (see `{error.ctx.command_path} --help`)" if error.ctx else ""))
    except MemoryError as error:
        _refuse(f"out of memory; choose smaller settings. {error}")
    except (InputError, OSError) as error:
        _refuse(str(error))


def _refuse(message: str) -> NoReturn:
    """The message may quote a user's file, line breaks and terminal codes included."""
    from dialogue_gym.acts.display import printable

    print("error:", printable(message), file=sys.stderr)
    sys.exit(2)
