"""The `dialogue-gym` command. Commands import what they need when they run, so that `--help` is instant."""

import sys

import typer

from dialogue_gym.cli import benchmark, bn, chat, corpus, domain, fit, paper, policies, realism, refit, simulate, train
from dialogue_gym.errors import InputError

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
        app()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
