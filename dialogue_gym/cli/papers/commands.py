"""`paper`: the experiments of the source papers, one command each."""

import typer

from dialogue_gym.cli.papers import bn, griol

app = typer.Typer(help="Repeat an experiment of the source papers.", no_args_is_help=True)
app.command("bn-tables")(bn.tables)
app.command("griol-states")(griol.states)
app.command("griol-strategy")(griol.strategy)
app.command("griol-simulation")(griol.simulation)
app.command("griol-evolution")(griol.evolution)
app.command("lengths")(griol.lengths)
